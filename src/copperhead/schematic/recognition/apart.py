"""Takes out of a group what is drawn on its own and joined by labels: matrices, ladders, chains, repeats."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.channels import is_reversible
from copperhead.design.circuit import Circuit
from copperhead.schematic.figures.units import Unit
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, group_by_net
from copperhead.schematic.patterns.single import Single
from copperhead.schematic.recognition.chains import find_chains
from copperhead.schematic.recognition.flow import find_boundary_nets
from copperhead.schematic.recognition.ladders import find_ladders
from copperhead.schematic.recognition.matrices import find_matrices
from copperhead.schematic.recognition.prototypes import Prototype, build_prototypes, find_outputs
from copperhead.schematic.recognition.repeats import APART, find_repeats, list_leaving
from copperhead.schematic.recognition.supply import SupplyLine
from copperhead.schematic.weights import SchematicWeights


class Apart(NamedTuple):
    rest: list[Unit]  # a net that they share with what has gone leads to the group `APART`
    grids: list[Element]  # each labels its own lines
    repeats: list[list[Prototype]]
    flags: list[DrawnNet]  # of the nets that only such parts are on, unless a prototype has the flag


def set_apart(
    units: list[Unit], circuit: Circuit, group: str, order: list[str], weights: SchematicWeights, arrays: bool
) -> Apart:
    """Divides a group's units."""
    singles: list[Element] = [Single(unit) for unit in units]
    outputs = find_boundary_nets(singles, group, order, SupplyLine())[1]
    grids = list(find_matrices(singles))
    grids += find_ladders(singles, {unit for grid in grids for unit in grid.units})
    grids += find_chains(singles)
    gone = {unit for grid in grids for unit in grid.units}
    if gone:
        units = _lead_out([unit for unit in units if unit not in gone], _list_nets(gone), set())
        singles = [Single(unit) for unit in units]
    members, devices = group_by_net(singles), analyse(circuit).device
    reversible = {unit.part.ref for unit in units if is_reversible(devices[unit.part.ref])}
    found = find_repeats(singles, circuit, weights) if arrays else []
    repeats = [list(build_prototypes(each, members, reversible, circuit.sides, outputs)) for each in found]
    copies = [parts for each in found for parts in each]
    leaving = {net for parts in copies for net in list_leaving(parts, members)}
    driven = {net for parts in copies for net in find_outputs(parts, members, outputs)}
    copied = {each.units[0] for parts in copies for each in parts}
    rest = _lead_out([unit for unit in units if unit not in copied], leaving, driven)
    labelled = _list_nets(gone) | leaving | {net for net in _list_nets(copied) if net.is_rail}
    kept = {net.name for net in _list_nets(set(rest))}
    flags = {net.name: net for net in labelled if net.flag_group == group and net.name not in kept}
    return Apart(rest, grids, repeats, [flags[name] for name in sorted(flags)])


def _list_nets(units: set[Unit]) -> set[DrawnNet]:
    return {terminal.net for unit in units for terminal in unit.terminals}


def _lead_out(units: list[Unit], nets: set[DrawnNet], driven: set[DrawnNet]) -> list[Unit]:
    changed = {
        net: replace(
            net,
            groups=net.groups | {APART},
            driver_groups=frozenset([APART]) if net in driven else net.driver_groups,
        )
        for net in nets
        if not net.is_rail
    }
    return [
        replace(unit, terminals=[replace(t, net=changed.get(t.net, t.net)) for t in unit.terminals])
        for unit in units
    ]
