"""Recognises what stands on the supply line: power paths, and rows of clamps and capacitors."""

from __future__ import annotations

from copperhead.design.analysis.parts.roles import Role
from copperhead.geometry import UP
from copperhead.schematic.patterns.element import Element, Matches, Members
from copperhead.schematic.patterns.power_path import PowerPath
from copperhead.schematic.patterns.regulator import TopFedRegulator
from copperhead.schematic.patterns.shunt_row import ShuntRow
from copperhead.schematic.recognition.supply import SupplyLine, find_feeders, measure_farads


def match_regulators(line: SupplyLine) -> Matches:
    """Matches the regulators that the line enters from above."""
    for regulator in line.regulators:
        if any(terminal in line.terminals and terminal.pin.outward == UP for terminal in regulator.terminals):
            yield [regulator], [TopFedRegulator(regulator.units[0])]


def match_power_paths(members: Members, line: SupplyLine) -> Matches:
    """Matches the two ways by which a rail is fed."""
    for rail in members:
        if feeders := find_feeders(rail, members, line.terminals):
            yield [*feeders], [PowerPath(*feeders, rail, members)]


def match_shunt_rows(members: Members, line: SupplyLine) -> Matches:
    """Matches a rail's shunts to ground: clamps first, towards the inlet, then capacitors from the largest."""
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
        if len(shunts) > 1 and rail.level > 0 and rail not in line.divided:
            yield shunts, [ShuntRow(rail, sorted(shunts, key=_rank))]


def _rank(shunt: Element) -> tuple[bool, float]:
    return (False, 0) if Role.DIODE in shunt.roles else (True, -measure_farads(shunt))
