"""Lays out one channel as a narrow board of its own, and copies that layout for the others.

Ensures: the edge is the line y = 0, the first part opens toward it, and the others lie behind. A copy has
each net's pads where the original has them.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from copperhead.board.placement.annealing.flatten import PlacementProblem
from copperhead.board.placement.annealing.multistart import search_placement
from copperhead.board.placement.model.boxes import transform_box, transform_point
from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.problem import (
    BOARD,
    BOTTOM_RIGHT,
    TOP_LEFT,
    Align,
    Macro,
    Member,
    PartPoint,
    Proximity,
    Relation,
    Variant,
)
from copperhead.board.placement.model.region import PlacementRegion
from copperhead.board.placement.planning.channel_detection import Channel
from copperhead.board.placement.planning.edges import EdgeSlot
from copperhead.board.placement.planning.macros import (
    Style,
    add_label,
    arrange_part,
    measure_style,
    turn_member,
)
from copperhead.board.placement.planning.variants import build_free_macro
from copperhead.design.analysis.channels import is_reversible
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.intent.layout_schema import MAX_LENGTH
from copperhead.geometry import DOWN, merge_boxes
from copperhead.kicad.pcb.items import Pose

_RIM = 0.25  # mm from a part to the side of its channel
_ASPECT = 3.0  # of a channel's depth to its width, where nothing else decides
_LEAST_WIDTH = 4.5  # mm, for a small part with its reference beside it
_SURROUND = 1.5  # mm that a part adds to its length and its width, for tracks and its reference


def stand_at_edge(ref: str, slot: EdgeSlot, pitch: float | None, board: PlacementProblem) -> Member:
    """Centres a part on x = 0, at the edge. A header lies along it, unless the pitch is too small."""
    part = board.netlist.geometry[ref]
    lengthwise = max(part.box.width, part.box.height) <= (pitch or math.inf)
    upright = part.box.height > part.box.width + 1
    angle = (slot.opening.angle + 180) % 360 if slot.opening else 90 * (upright == lengthwise)
    box = transform_box(part.extent, Pose(angle=angle))
    y = slot.opening.edge if slot.opening else board.region.rim - box.top
    return add_label(part, Pose((-box.centre[0], y), angle), DOWN)


def lay_out_cell(
    parts: Channel,
    lead: Member | None,
    pitch: float | None,
    widest: float,
    board: PlacementProblem,
    rigid: Sequence[Macro] = (),
) -> Style | None:
    """Places a channel's parts behind `lead`, or all of them. None if they do not fit at the pitch."""
    netlist, weights = board.netlist, board.weights
    width = pitch or max(
        [_choose_width(parts, lead, widest, board), *(_measure(it, netlist) for it in rigid)]
    )
    single = (ref for ref in parts[bool(lead) :] if not any(ref in macro.refs for macro in rigid))
    macros = [*rigid, *(build_free_macro(arrange_part(ref, netlist, weights)) for ref in single)]
    depth = 1.0
    if lead:
        depth = math.ceil(transform_box(netlist.geometry[lead.ref].box, lead.pose).bottom)
        x, y = width / 2, lead.pose.at[1]
        held = Variant((turn_member(lead, 0, (0, -y)),), aligns=(Align.AT, Align.AT), insets=(x, y))
        macros.append(Macro((held,)))
    own = [each for each in board.attractions.proximities if {each.a.ref, each.b.ref} <= {*parts}]
    problem = replace(
        board,
        region=PlacementRegion((0, 0), None, (width, MAX_LENGTH), _RIM, ()),
        macros=macros,
        tabs=(0, 0),
        attractions=replace(board.attractions, proximities=[*own, *_pull_ports(parts, bool(lead), board)]),
        weights=replace(
            weights, area=weights.channel_area, elongation=0, portrait=0, aisle=0, askew=2 * weights.askew
        ),
    )
    placement = search_placement(problem, (width, depth), [problem.region.most], 0, weights.channel_effort)
    if not placement.is_legal:
        return None
    members = {
        member.ref: turn_member(member, 0, (x - width / 2, y))
        for macro, ((x, y), variant) in zip(macros, placement.places, strict=True)
        for member in macro.variants[variant].members
    }
    return tuple(members[ref] for ref in parts)


def _choose_width(parts: Channel, lead: Member | None, widest: float, board: PlacementProblem) -> float:
    boxes = [board.netlist.geometry[ref].spaced_box for ref in parts]
    widths = [min(box.width, box.height) for box in boxes]
    widths += [transform_box(boxes[0], lead.pose).width] if lead else []
    area = sum((box.width + _SURROUND) * (box.height + _SURROUND) for box in boxes)
    least = math.ceil(max(max(widths) + 4 * _RIM, _LEAST_WIDTH))
    depth = min(math.sqrt(_ASPECT * area), min(board.region.most) / 2)
    return max(least, math.floor(min(area / max(depth, 1), widest)))


def _measure(macro: Macro, netlist: PadNetlist) -> float:
    """The width of a channel that holds it."""
    box = merge_boxes([measure_style(macro.variants[0].members, netlist), *macro.variants[0].reserved])
    return math.ceil(min(box.width, box.height) + 4 * _RIM)


def _pull_ports(parts: Channel, at_edge: bool, board: PlacementProblem) -> Iterator[Proximity]:
    """Signals leave at the inner end. A channel with no connector takes its source's at the other."""
    netlist, pull = board.netlist, board.weights.channel_port_pull
    ports = {
        net: outside
        for ref in parts
        for net in netlist.nets(ref, "signal")
        if (outside := [other for other in netlist.parts_on(net) if other not in parts])
    }
    hubs = [hub for each in ports.values() for hub in each]
    source = None if at_edge else min(hubs, key=lambda hub: netlist.role[hub] != Role.CONNECTOR, default=None)
    for net, outside in ports.items():
        pins = [pin for pin in netlist.on[net] if pin.ref in parts]
        for pad in (PartPoint(pin.ref, pin.pad) for pin in pins):
            ends = (pad, PartPoint(BOARD, TOP_LEFT)), (PartPoint(BOARD, BOTTOM_RIGHT), pad)
            yield Proximity(*ends[source not in outside], pull / len(pins), Relation.ABOVE)


def copy_cell(cell: Style, parts: Channel, netlist: PadNetlist) -> Style:
    """Gives another channel the same layout. A resistor that is wired the other way round is turned."""
    original = tuple(member.ref for member in cell)
    copies = []
    for member, ref in zip(cell, parts, strict=True):
        pose, ends = member.pose, _describe_ends(member.ref, original, netlist)
        reverse = ends != ends[::-1] and ends[::-1] == _describe_ends(ref, parts, netlist)
        if reverse and is_reversible(netlist.analysis.device[ref]):
            middle = transform_point(netlist.geometry[ref].copper.centre, pose)
            at = (2 * middle[0] - pose.at[0], 2 * middle[1] - pose.at[1])
            pose = Pose(at, (pose.angle + 180) % 360, pose.back)
        copies.append(Member(ref, pose, member.label))
    return tuple(copies)


def _describe_ends(ref: str, parts: Channel, netlist: PadNetlist) -> list[tuple[str, list[bool]]]:
    """For each pad, its kind of net and which of the channel's parts are on that."""
    return [
        (netlist.kind[pin.net], [other in netlist.parts_on(pin.net) for other in parts])
        for pin in netlist.pins[ref]
    ]
