"""Draws one net as two or more that share its name, where wires would only be in the way."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import replace
from itertools import combinations

from copperhead.design.analysis.parts.roles import Role
from copperhead.schematic.figures.units import Unit, UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.decoupling_bank import is_decoupling
from copperhead.schematic.patterns.element import Element, group_by_net
from copperhead.schematic.recognition.legs import find_coupled_pin
from copperhead.schematic.recognition.supply import SupplyLine, find_feeders
from copperhead.schematic.weights import SchematicWeights

_LEAST_TWIN_LINES = 3


def split_passing_lines(units: list[Unit], weights: SchematicWeights) -> None:
    """Lets a line that passes through a part, as USB does through its ESD diodes, go on from the far pin."""
    done: set[str] = set()
    for unit in units:
        if unit.role == Role.IC and unit.pin_count <= weights.max_pass_through_pins:
            for near, far in _find_opposite_pairs(unit):
                if near.net.name not in done:
                    done.add(near.net.name)
                    plugs = {t for each in units if each.role == Role.CONNECTOR for t in each.terminals}
                    on_net = {t for each in units for t in each.terminals if t.net is near.net}
                    before = (on_net & plugs) | {near}
                    _move(units, before, replace(near.net, named=True, is_passing=True))
                    _move(units, on_net - before, replace(far.net, named=True, flag_group=None))


def _find_opposite_pairs(unit: Unit) -> list[tuple[UnitTerminal, UnitTerminal]]:
    horizontal = [
        t for t in unit.terminals if t.pin.outward[0] and not t.net.is_rail and t.pin.type != "input"
    ]
    return [
        (a, b)
        for a in horizontal
        for b in horizontal
        if a.net is b.net and a.at[1] == b.at[1] and a.at[0] < b.at[0]
    ]


def find_bypass_terminals(singles: list[Element]) -> set[UnitTerminal]:
    """Finds a bypass switch's or a header's pins at both ends of an amplifier, which wires would circle."""
    members, found = group_by_net(singles), set[UnitTerminal]()
    transistors = {t for each in singles if each.roles == {Role.TRANSISTOR} for t in each.terminals}
    for hub in (each for each in singles if each.is_hub and each.roles <= {Role.SWITCH, Role.CONNECTOR}):
        met = {t: find_coupled_pin(t.net, members) for t in hub.terminals if not t.net.is_rail}
        if not any(Role.CONNECTOR in each.roles for terminal in met for each in members[terminal.net]):
            continue
        is_switch = Role.SWITCH in hub.roles
        ends = {
            t: pin
            for t, (pin, blocked) in met.items()
            if pin and (is_switch or (blocked and pin in transistors))
        }
        if len({pin.is_input for pin in ends.values()}) == 2:
            found.update(ends)
    return found


def find_twin_terminals(singles: list[Element]) -> set[UnitTerminal]:
    """Finds where stages meet connectors that carry the same signals, whose wires would cross each other."""
    members, found = group_by_net(singles), set[UnitTerminal]()
    plugs = [each for each in singles if each.is_hub and each.roles == {Role.CONNECTOR}]
    for one, other in combinations(plugs, 2):
        shared = [net for net in one.nets if not net.is_rail and net in other.nets]
        if len(shared) >= _LEAST_TWIN_LINES:
            staged = [net for net in shared if find_coupled_pin(net, members)[0]]
            found.update(t for t in (*one.terminals, *other.terminals) if t.net in staged)
    return found


def split_forked_rails(singles: list[Element], line: SupplyLine, serves: Mapping[str, str]) -> bool:
    """Gives each regulator at a fork its own line and some capacitors. Tells whether any got one."""
    changed = False
    by_net = group_by_net(singles)
    for rail, members in by_net.items():
        carriers = [each for each in members if rail.is_rail and _is_on_line(each, rail, line.terminals)]
        if feeders := find_feeders(rail, by_net, line.terminals):
            carriers = [each for each in carriers if each is not feeders[1]]  # a power path is one source
        fed = [each for each in carriers if each in line.regulators and not _feeds(each, rail)]
        others = [
            each
            for each in carriers
            if each not in fed and not any(set(each.nets) <= set(r.nets) for r in fed)
        ]
        if len(fed) + len(others) <= 2:
            continue
        capacitors = [each for each in members if is_decoupling(each)]
        for regulator in fed[len(others) < 2 :]:
            ref = regulator.units[0].part.ref
            own = [each for each in capacitors if serves.get(each.units[0].part.ref) == ref]
            free = [each for each in capacitors if each.units[0].part.ref not in serves]
            own = own or free[len(free) - max(1, len(free) // (len(fed) + 1)) :]
            capacitors = [each for each in capacitors if each not in own]
            private = {net for net in regulator.nets if not net.is_rail and len(net.groups) == 1}
            moving = [regulator, *own, *(each for each in members if private.intersection(each.nets))]
            terminals = {t for each in moving for t in each.terminals if t.net is rail}
            _move([unit for each in moving for unit in each.units], terminals, replace(rail, flag_group=None))
            changed = True
    return changed


def _is_on_line(element: Element, rail: DrawnNet, line: Set[UnitTerminal]) -> bool:
    return any(terminal.net is rail and terminal in line for terminal in element.terminals)


def _feeds(regulator: Element, rail: DrawnNet) -> bool:
    return any(
        t.net is rail and (t.pin.type == "power_out" or t.pin.outward[0] > 0) for t in regulator.terminals
    )


def _move(units: list[Unit], terminals: Set[UnitTerminal], net: DrawnNet) -> None:
    for unit in units:
        unit.terminals = [replace(each, net=net) if each in terminals else each for each in unit.terminals]
