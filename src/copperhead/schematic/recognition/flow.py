"""Reads the direction of things in a group: which way signals run, and which nets rest higher."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable

from copperhead.design.analysis.parts.roles import Role
from copperhead.geometry import LEFT, RIGHT, Direction
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.recognition.repeats import APART
from copperhead.schematic.recognition.supply import SupplyLine

_CONDUCTING = {Role.RESISTOR, Role.POTENTIOMETER, Role.DIODE, Role.LED, Role.INDUCTOR, Role.TRANSISTOR}
_ROUNDS = 40

Neighbours = dict[DrawnNet, list[DrawnNet]]


def find_boundary_nets(
    elements: list[Element], group: str, order: list[str], supply: SupplyLine
) -> tuple[set[DrawnNet], set[DrawnNet]]:
    """Finds the nets that come into the group, and those that leave it."""
    inputs: set[DrawnNet] = set()
    outputs: set[DrawnNet] = set()
    for terminal in (
        terminal for element in elements for unit in element.units for terminal in unit.terminals
    ):
        net = terminal.net
        if net.is_rail and terminal in supply.terminals:
            (outputs if net in supply.made else inputs).add(net)
        elif net.is_wired and len(net.groups) > 1:
            source = min(net.driver_groups or net.groups - net.listener_groups or net.groups, key=order.index)
            (outputs if source == group else inputs).add(net)
    return inputs, outputs


def measure_depths(
    elements: list[Element], inputs: set[DrawnNet], outputs: set[DrawnNet], supply: SupplyLine
) -> dict[DrawnNet, float]:
    """Counts small parts back from what leaves the group or, where nothing does, on from what enters it."""
    neighbours: Neighbours = defaultdict(list)
    plugs: list[DrawnNet] = []
    for element in elements:
        nets = [t.net for t in element.terminals if t.net.is_wired or t in supply.terminals]
        if element.roles & {Role.CONNECTOR, Role.BATTERY}:
            plugs += nets
        elif len(nets) <= 4 or element in supply.regulators:
            for net in nets:
                neighbours[net] += nets
    feeders = {net for net in outputs if net.is_rail}
    # Of the rails that the group makes, only the last is the end of the line.
    from_start = _measure_distances([*(net for net in inputs if net.is_rail), *plugs], neighbours)
    depth = {net: float(distance) for net, distance in from_start.items()} if feeders else {}
    for starts, sign in ((outputs, -1), (inputs, 1), (plugs[:1], 1)):
        reached = _measure_distances([net for net in starts if net not in depth], neighbours)
        depth = {net: float(sign * distance) for net, distance in reached.items()} | depth
    return depth


def _measure_distances(starts: Iterable[DrawnNet], neighbours: Neighbours) -> dict[DrawnNet, int]:
    found = dict.fromkeys(starts, 0)
    waiting = deque(found)
    while waiting:
        net = waiting.popleft()
        for other in neighbours[net]:
            if other not in found:
                found[other] = found[net] + 1
                waiting.append(other)
    return found


def estimate_heights(singles: list[Element], leak: float = 0) -> dict[DrawnNet, float]:
    """Estimates each net's resting voltage, as if every part that conducts were the same resistor.

    With a `leak`, a net rises with its distance from ground even where no current flows.
    """
    neighbours: Neighbours = defaultdict(list)
    clamps = _find_clamps(singles)
    for element in (each for each in singles if each not in clamps):
        unit = element.units[0]
        if unit.role in _CONDUCTING or (unit.role == Role.OTHER and element.poles):
            ends = [t.net for t in element.terminals if not (t.is_input and element.is_stage)]
            for net in ends:
                neighbours[net] += [other for other in ends if other is not net]
    height = {net: float(net.level) for element in singles for net in element.nets if net.is_rail}
    free = [net for net in neighbours if not net.is_rail]
    for _ in range(_ROUNDS):
        for net in free:
            if known := [height[other] for other in neighbours[net] if other in height]:
                height[net] = (sum(known) + leak / 2) / (len(known) + leak)
    return height


def _find_clamps(singles: list[Element]) -> set[Element]:
    """The pairs of diodes that keep a signal between two rails. They carry no current at rest."""
    blocking: dict[DrawnNet, dict[bool, Element]] = defaultdict(dict)
    for diode in (each for each in singles if each.roles == {Role.DIODE}):
        for pole in diode.poles or ():
            signal, is_upper = diode.far_net(pole.net), pole.net.level > 0
            if (
                pole.net.is_rail
                and not signal.is_rail
                and pole.pin.name.upper() == ("K" if is_upper else "A")
            ):
                blocking[signal][is_upper] = diode
    return {diode for pair in blocking.values() if len(pair) == 2 for diode in pair.values()}


def find_facings(
    singles: list[Element], supply: SupplyLine, upstream: bool, inputs: set[DrawnNet], outputs: set[DrawnNet]
) -> dict[str, Direction]:
    """Turns each connector's pins towards the circuit. One that feeds the board stands on the left."""
    found = {}
    for plug in (single for single in singles if single.roles == {Role.CONNECTOR}):
        feeds = bool(supply.made) and not supply.terminals.isdisjoint(plug.terminals)
        supplies = any(terminal.pin.type == "power_out" for terminal in plug.terminals)
        driven = any(net.driver_groups for net in plug.nets if net.is_rail) and not supplies
        # Where arrays stand between connectors, each has its own end of the flow.
        balance = sum((net in outputs) - (net in inputs) for net in plug.nets if APART in net.groups)
        leads = balance > 0 if abs(balance) > 1 else upstream
        source = (feeds and not driven) or supplies or leads or supply.stages.get(plug.units[0].part.ref) == 0
        found[plug.units[0].part.ref] = RIGHT if source else LEFT
    return found
