"""Keeps each subsystem in one region, and the stages of the supply in the order in which power passes them.

Ensures: every part belongs to one subsystem.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set

from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.problem import Attractions, PartPoint, Proximity
from copperhead.board.placement.weights import PlacementWeights
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.supply_stages import list_supply_steps
from copperhead.design.demands.ledger import to_endpoints
from copperhead.design.demands.taps import find_output_capacitor

_LARGEST_GROUP = 30  # parts; a larger one is more than one subsystem
_SURROUND = 1.5  # mm that a part adds to its length and its width, for tracks and its reference
_MATE_PULL, _MATE_REACH = 3.0, 4.0  # cost per mm, and the mm within which nothing pulls


def assign_subsystems(netlist: PadNetlist, found: Attractions) -> dict[str, str]:
    """Names each part's subsystem: its group, or where groups say little, the part that it serves."""
    sizes = Counter(netlist.group[ref] for ref in netlist.refs if netlist.pins[ref])
    subsystems = {}
    for ref in netlist.refs:
        group, head = netlist.group[ref], ref
        while head in found.parent:
            head = found.parent[head]
        subsystems[ref] = group if len(sizes) > 1 and sizes[group] <= _LARGEST_GROUP else f"{group}: {head}"
    return subsystems


def pull_subsystems(
    netlist: PadNetlist, found: Attractions, at_edge: Set[str], weights: PlacementWeights
) -> Iterator[Proximity]:
    """Draws each part that strays from its subsystem's region toward the main part."""
    members: dict[str, list[str]] = defaultdict(list)
    # A temperature sensor belongs away from the heat of its neighbours.
    for ref in netlist.refs:
        if netlist.pins[ref] and ref not in netlist.demands.temperature_sensors:
            members[found.subsystem[ref]].append(ref)
    for refs in members.values():
        boxes = {ref: netlist.geometry[ref].extent for ref in refs}
        areas = {ref: (box.width + _SURROUND) * (box.height + _SURROUND) for ref, box in boxes.items()}
        head = _choose_head(areas, netlist)
        reach = weights.subsystem_reach * math.sqrt(sum(areas.values()))
        for ref in refs:
            if ref != head and ref not in found.at_pins and not {ref, head} <= at_edge:
                pull = weights.subsystem_pull * (1 if netlist.is_small(ref) else 2)
                yield Proximity(PartPoint(ref), PartPoint(head), pull, distance=round(reach, 2))


def pull_mates(netlist: PadNetlist, movable: Set[str]) -> Iterator[Proximity]:
    """Among placed parts, draws together two that share a net with no other, as a LED and its resistor do."""
    if 2 * len(movable) < len(netlist.refs):
        for pins in netlist.on.values():
            if len(pins) == 2 and len({pin.ref for pin in pins} & movable) == 2:
                a, b = (PartPoint(pin.ref, pin.pad) for pin in pins)
                yield Proximity(a, b, _MATE_PULL, distance=_MATE_REACH)


def _choose_head(areas: Mapping[str, float], netlist: PadNetlist) -> str:
    return max(areas, key=lambda ref: (netlist.role[ref] == Role.IC, len(netlist.pins[ref]), areas[ref]))


def pull_supply_stages(netlist: PadNetlist, weights: PlacementWeights) -> Iterator[Proximity]:
    """Draws inlet, protection and regulator together, each to the next. A converter ends at its capacitor."""
    for step in list_supply_steps(netlist.analysis):
        source, sink = to_endpoints(tuple(step))
        source = find_output_capacitor(netlist.demands, [source], step[0].net) or source
        ends = [
            next((PartPoint(pin.ref, pin.pad) for pin in netlist.pads_at([end])), None)
            for end in (source, sink)
        ]
        if ends[0] and ends[1]:
            yield Proximity(ends[0], ends[1], weights.supply_pull, distance=weights.supply_reach)
