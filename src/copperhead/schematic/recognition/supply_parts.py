"""Recognises what stands on the supply line: power paths, and rows of clamps and capacitors."""

from __future__ import annotations

from copperhead.design.analysis.parts.roles import Role
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Matches, Members, list_elements
from copperhead.schematic.patterns.power_path import PowerPath
from copperhead.schematic.patterns.regulator import Regulator
from copperhead.schematic.patterns.series import Column
from copperhead.schematic.patterns.shunt_row import ShuntRow
from copperhead.schematic.patterns.tone_control import match_track
from copperhead.schematic.recognition.supply import SupplyLine, find_feeders, measure_farads


def match_regulators(line: SupplyLine) -> Matches:
    """Matches the regulators that the line enters from above or below."""
    for regulator in line.regulators:
        if entries := line.entries.intersection(regulator.terminals):
            yield [regulator], [Regulator(regulator.units[0], entries)]


def match_power_paths(members: Members, line: SupplyLine) -> Matches:
    """Matches the two ways by which a rail is fed."""
    for rail in members:
        if feeders := find_feeders(rail, members, line.terminals):
            diode, other = feeders
            anode = diode.other_pole(diode.pole_on(rail))
            loads = (
                e for e in members[anode.net] if e.poles and e.roles == {Role.RESISTOR} and not other.poles
            )
            pull = next((each for each in loads if each.far_net(anode.net).is_ground), None)
            labelled = set() if anode in line.terminals else {anode.net}
            path = PowerPath(diode, other, pull, rail, members, labelled)
            yield path.parts, [path]


def match_trimmed_dividers(members: Members) -> Matches:
    """Matches a potentiometer that has a link of its own to a rail at each end, as one column."""
    for pot in list_elements(members):
        if not (track := match_track(pot)):
            continue
        for high in track.poles:
            low = track.other_pole(high)
            top, foot = (_find_end_link(pole.net, pot, members) for pole in (high, low))
            if top and foot and top.far_net(high.net).level > 0 >= foot.far_net(low.net).level:
                steps = [
                    (top, top.other_pole(top.pole_on(high.net))),
                    (track, high),
                    (foot, foot.pole_on(low.net)),
                ]
                yield [top, pot, foot], [Column(steps, set())]


def _find_end_link(net: DrawnNet, pot: Element, members: Members) -> Element | None:
    others = [each for each in members[net] if each is not pot]
    if net.is_rail or len(net.groups) > 1 or net.flag_group or len(others) != 1 or not others[0].poles:
        return None
    return others[0] if others[0].roles == {Role.RESISTOR} and others[0].far_net(net).is_rail else None


def match_shunt_rows(members: Members, line: SupplyLine) -> Matches:
    """Matches a rail's shunts to ground: clamps towards the inlet, then capacitors from the largest."""
    for rail, listed in members.items():
        shunts = [
            each
            for each in listed
            if each.poles
            and len(each.terminals) == 2
            and each.pole_on(rail) in line.shunts
            and each.far_net(rail).is_ground
            and each.roles in ({Role.CAPACITOR}, {Role.DIODE})
        ]
        if len(shunts) > 1 and rail not in line.divided:
            yield shunts, [ShuntRow(rail, sorted(shunts, key=_rank))]


def _rank(shunt: Element) -> tuple[bool, float]:
    return (False, 0) if Role.DIODE in shunt.roles else (True, -measure_farads(shunt))
