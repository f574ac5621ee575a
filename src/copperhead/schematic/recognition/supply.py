"""Finds the supply line: the way that power takes from a connector through protection and regulators.

Elsewhere each pin on a rail gets its own power symbol. Along this line the rail is a wire, as in a datasheet.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field

from copperhead.design.analysis.analysis import Analysis
from copperhead.design.analysis.parts.roles import Role, infer_polarity
from copperhead.design.analysis.parts.values import parse_farads, parse_ohms
from copperhead.design.analysis.supply_stages import list_supply_steps
from copperhead.design.analysis.support_parts import BULK_FARADS
from copperhead.geometry import LEFT, UP
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.decoupling_bank import is_decoupling
from copperhead.schematic.patterns.element import Element, Members, group_by_net

_LONGEST_PATH = 6
_LARGEST_REGULATOR = 24  # pins
_MOST_CAPACITORS = 6
_MOST_SERIES_OHMS = 220
_PASSING = {Role.FUSE, Role.INDUCTOR, Role.DIODE, Role.SWITCH, Role.JUMPER, Role.RESISTOR, Role.TRANSISTOR}


@dataclass
class SupplyLine:
    terminals: set[UnitTerminal] = field(default_factory=set)  # of the parts that carry the current
    shunts: set[UnitTerminal] = field(default_factory=set)  # on a rail, of the parts that hang from the line
    entries: set[UnitTerminal] = field(default_factory=set)  # regulators' inputs on top or below
    regulators: list[Element] = field(default_factory=list)
    made: set[DrawnNet] = field(default_factory=set)  # rails that have their source in this group
    divided: set[DrawnNet] = field(default_factory=set)  # those of them that a divider makes, as a bias
    stages: dict[str, int] = field(default_factory=dict)  # of parts that power passes, how far from an inlet


def trace_supply(elements: list[Element], group: str, analysis: Analysis) -> SupplyLine:
    """Finds the group's supply line, and what hangs from it."""
    members = group_by_net(elements)
    line = SupplyLine(regulators=[each for each in elements if _is_drawn_in_line(each, analysis)])
    line.stages = _count_stages(members, line.regulators, analysis)
    for regulator in line.regulators:
        line.terminals |= _find_side_pins(regulator, analysis)
        line.entries |= _find_entries(regulator, analysis)
    line.terminals |= {terminal for terminal in line.entries if terminal.net.level}
    for rail in (net for net in members if net.level and net.is_rail):
        for path in _paths(rail, members, line.regulators, []):
            line.terminals.update(path)
    for rail in members:
        if feeders := find_feeders(rail, members, line.terminals):
            # A supply that also has a regulator on it is drawn with that, and comes here by its symbol.
            inlets = (t for each in feeders for t in each.terminals if t.net is not rail and t.net.is_rail)
            line.terminals -= {t for t in inlets if any(each in line.regulators for each in members[t.net])}
    for rail in dict.fromkeys(
        t.net for e in elements for t in e.terminals if t in line.terminals and t.net.is_rail
    ):
        if rail.flag_group == group or group in rail.driver_groups:
            line.made.add(rail)
        line.shunts |= _find_shunts(rail, members, line, analysis.circuit.serves)
    for rail in (net for net in members if net.level and net.flag_group == group and net not in line.made):
        if divider := _divider(rail, members[rail]):
            line.divided.add(rail)
            line.shunts |= divider
    return line


def find_feeders(
    rail: DrawnNet, members: Members, carriers: Set[UnitTerminal]
) -> tuple[Element, Element] | None:
    """Finds a power path: a diode into the rail, and another or a transistor that its anode turns off."""
    on_line = [each for each in members[rail] if any(t.net is rail and t in carriers for t in each.terminals)]
    diodes = [e for e in on_line if e.poles and Role.DIODE in e.roles and e.pole_on(rail).pin.name == "K"]
    anodes = {each.far_net(rail) for each in diodes}
    switches = [
        each
        for each in on_line
        if each.roles == {Role.TRANSISTOR}
        and len(each.terminals) == len(each.nets) == 3
        and any(terminal.is_input and terminal.net in anodes for terminal in each.terminals)
    ]
    feeders = diodes + switches
    is_path = len(feeders) == 2 and len(anodes) == len(diodes) and not any(net.is_ground for net in anodes)
    return (feeders[0], feeders[1]) if is_path and rail.level > 0 else None


def _count_stages(members: Members, regulators: list[Element], analysis: Analysis) -> dict[str, int]:
    steps = [(feeder.device.ref, fed.device.ref) for feeder, fed in list_supply_steps(analysis)]
    # The analysis knows no inlet that brings two rails, or alternating current.
    for regulator in regulators:
        ref = regulator.units[0].part.ref
        is_rectifier = analysis.device[ref].is_bridge
        entries = (
            t for t in regulator.terminals if (not t.net.is_rail if is_rectifier else t.pin.outward == LEFT)
        )
        for net in (terminal.net for terminal in entries if not terminal.net.driver_groups):
            plugs = (each for each in members[net] if each.roles == {Role.CONNECTOR})
            steps += [
                (plug.units[0].part.ref, ref)
                for plug in plugs
                if is_rectifier or (net.level and all(each.is_rail for each in plug.nets))
            ]
    steps = [(b, a) if analysis.circuit.sides.get(a) == "right" else (a, b) for a, b in steps]  # an outlet
    stages = {ref: 0 for step in steps for ref in step}
    for _ in range(_LONGEST_PATH):
        for feeder, fed in steps:
            stages[fed] = max(stages[fed], stages[feeder] + 1)
    return stages


def _find_side_pins(regulator: Element, analysis: Analysis) -> set[UnitTerminal]:
    """Those on a supply. A buck only senses its output, whose line goes on from the inductor."""
    ref = regulator.units[0].part.ref
    sensed = {c.output for c in analysis.converters if c.chip and c.chip.ref == ref and not c.steps_up}
    own = (t for t in regulator.terminals if t.net.level and t.pin.outward[0])
    return {t for t in own if t.net.name not in sensed or not t.net.is_rail or t.pin.type == "power_out"}


def _find_entries(regulator: Element, analysis: Analysis) -> set[UnitTerminal]:
    """Its supply pins on top, unless the supply also enters at a side; or a rectifier's two."""
    ref = regulator.units[0].part.ref
    if analysis.device[ref].is_bridge:
        return {t for t in regulator.terminals if t.pin.outward[1] and not t.net.is_rail}
    inputs = {each.input for each in analysis.converters if each.chip and each.chip.ref == ref}
    inputs.update(analysis.supply_chips[ref].inputs if ref in analysis.supply_chips else ())
    own = [t for t in regulator.terminals if t.net.name in inputs and t.net.level > 0]
    is_sideways = any(t.pin.outward[0] and not t.is_input for t in own)
    return set() if is_sideways else {terminal for terminal in own if terminal.pin.outward == UP}


def _divider(rail: DrawnNet, members: list[Element]) -> set[UnitTerminal]:
    links = {each.pole_on(rail): each for each in members if each.poles}
    far = {pole: link.other_pole(pole).net for pole, link in links.items()}
    feeds = [pole for pole in links if far[pole].level > 0 and links[pole].roles == {Role.RESISTOR}]
    drains = [pole for pole in links if far[pole].is_ground]
    divides = any(links[pole].roles != {Role.CAPACITOR} for pole in drains)
    return {feeds[0], *drains[:4]} if feeds and divides else set()


def _is_drawn_in_line(element: Element, analysis: Analysis) -> bool:
    """A chip or a rectifier that the supply passes through, if it is small and has the supply at a side."""
    unit = element.units[0]
    switches = any(
        converter.chip and converter.chip.ref == unit.part.ref for converter in analysis.converters
    )
    sideways = (terminal for terminal in element.terminals if terminal.pin.outward[0])
    is_stage = unit.part.ref in analysis.supply_chips or analysis.device[unit.part.ref].is_bridge
    passes = is_stage and any(terminal.net.level or terminal.pin.type == "power_out" for terminal in sideways)
    return unit.pin_count <= _LARGEST_REGULATOR and (switches or passes)


def _through(element: Element, net: DrawnNet) -> list[tuple[UnitTerminal, UnitTerminal]]:
    """The pairs of terminals by which supply current may pass from `net` through the part."""
    unit = element.units[0]
    if unit.role not in _PASSING or unit.pin_count > 6:
        return []
    resistance = parse_ohms(unit.part.value)
    if unit.role == Role.RESISTOR and (resistance is None or resistance > _MOST_SERIES_OHMS):
        return []
    channel = [t for t in element.terminals if unit.role != Role.TRANSISTOR or not t.is_input]
    return [
        (a, b) for a in channel if a.net is net for b in channel if b.net is not net and not b.net.is_ground
    ]


def _paths(
    net: DrawnNet, members: Members, regulators: list[Element], way: list[UnitTerminal]
) -> Iterator[list[UnitTerminal]]:
    """Each run of series parts from a rail to another rail, a regulator, a battery or a power connector."""
    if way and net.is_rail:
        if net.level * way[0].net.level > 0:
            yield way
        return
    if way and _is_signal(net, members[net], regulators, way):
        return
    for element in members[net]:
        own = [terminal for terminal in element.terminals if terminal.net is net]
        if (_is_source(element, own, bool(way)) and not _follows(way, members)) or (
            way and element in regulators and any(terminal.pin.outward[0] for terminal in own)
        ):
            yield way + own
    if len(way) < 2 * _LONGEST_PATH:
        for element in members[net]:
            for entry, leaving in _through(element, net):
                if all(leaving.net is not passed.net for passed in way) and entry not in way:
                    yield from _paths(leaving.net, members, regulators, [*way, entry, leaving])


def _is_signal(
    net: DrawnNet, members: list[Element], regulators: list[Element], way: list[UnitTerminal]
) -> bool:
    """An IC listens to it, or diodes clamp it between two rails."""
    listened = any(
        Role.IC in each.roles and each not in regulators and not _fed(each, net) for each in members
    )
    # A stage's output is drawn on towards the opposite rail.
    loaded = any(
        any(far.level * way[0].net.level < 0 for far in each.nets)
        for each in members
        if each.roles <= {Role.RESISTOR, Role.TRANSISTOR}
    )
    fused = any(Role.FUSE in each.roles for each in members)
    diodes = (
        e for e in members if e.roles == {Role.DIODE} and any(t.pin.name in ("A", "K") for t in e.terminals)
    )
    clamps = {rail for each in diodes for rail in each.nets if rail.is_rail and not fused}
    return (
        listened
        or loaded
        or (
            len(clamps) > 1
            and not any(each in regulators for each in members)
            and way[-1].pin.name in ("A", "K")
        )
    )


def _follows(way: list[UnitTerminal], members: Members) -> bool:
    """A follower from the rail to a connector is an output stage, not a switch in the supply."""
    first = (each for each in members[way[0].net] if way[0] in each.terminals) if way else ()
    return any(
        e.roles == {Role.TRANSISTOR} and (infer_polarity(e.units[0].part) == "P") != (way[0].net.level > 0)
        for e in first
    )


def _fed(element: Element, net: DrawnNet) -> bool:
    return all(t.pin.type == "power_in" for t in element.terminals if t.net is net)


def _is_source(element: Element, own: list[UnitTerminal], through_parts: bool) -> bool:
    unit = element.units[0]
    if unit.role == Role.BATTERY:
        return True
    grounded = any(net.is_ground for net in element.nets)
    only_power = sum(not net.is_ground for net in element.nets) == 1
    marked = any(terminal.pin.type == "power_out" or "BUS" in terminal.pin.name for terminal in own)
    return (
        unit.role == Role.CONNECTOR
        and grounded
        and (only_power or marked or (through_parts and unit.pin_count <= 4))
    )


def _find_shunts(
    rail: DrawnNet, members: Members, line: SupplyLine, serves: Mapping[str, str]
) -> set[UnitTerminal]:
    """The rail's own capacitors and clamps, and the parts that tie it to the line's control pins."""
    carriers = [each for each in members[rail] if not line.terminals.isdisjoint(each.terminals)]
    loads = [
        e for e in members[rail] if e.roles == {Role.IC} and e not in line.regulators and e not in carriers
    ]
    refs = {each.units[0].part.ref for each in carriers}
    controls = {
        net
        for each in [*line.regulators, *(each for each in carriers if each.roles == {Role.TRANSISTOR})]
        for net in each.nets
        if not net.is_rail
    }
    trimmers = [each for net in controls for each in members[net] if each.roles == {Role.POTENTIOMETER}]
    controls |= {net for each in trimmers for net in each.nets if not net.is_rail}
    capacitors = [e for e in members[rail] if is_decoupling(e) and any(net.is_ground for net in e.nets)]
    chosen = [each for each in capacitors if serves.get(each.units[0].part.ref) in refs]
    free = [each for each in capacitors if each.units[0].part.ref not in serves]
    free.sort(key=lambda each: -measure_farads(each))
    # Each load keeps a capacitor, but a regulator has first call on a large one.
    regulated = not chosen and any(each in line.regulators for each in carriers)
    spare = max(len(free) - len(loads), sum(regulated and measure_farads(e) >= BULK_FARADS for e in free[:1]))
    chosen += free[: min(spare, 2 if loads else _MOST_CAPACITORS)]
    for each in members[rail]:
        if each.poles and each not in carriers and each not in capacitors:
            far = each.far_net(rail)
            lamp = not loads and len(members[far]) == 2 and any(Role.LED in e.roles for e in members[far])
            lamp = lamp and any(net.is_ground for e in members[far] for net in e.nets)
            if far.is_ground or lamp or (far in controls and not _is_pull_up(far, members, line)):
                chosen.append(each)
    return {each.pole_on(rail) for each in chosen}


def measure_farads(capacitor: Element) -> float:
    """Gives its capacitance, or 0 if the value does not say."""
    return parse_farads(capacitor.units[0].part.value) or 0


def _is_pull_up(net: DrawnNet, members: Members, line: SupplyLine) -> bool:
    return len(net.groups) > 1 or any(e.roles == {Role.IC} and e not in line.regulators for e in members[net])
