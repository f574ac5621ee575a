"""Makes one circuit that stands for all the like copies of a repeat, with the longest of their texts.

Ensures: a prototype, renamed for a copy, has exactly that copy's connections.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set
from dataclasses import replace
from typing import NamedTuple

from copperhead.geometry import Orientation
from copperhead.schematic.figures.cells import get_cross_axis, plus
from copperhead.schematic.figures.copying import Copy, UnitCopy
from copperhead.schematic.figures.marks import measure_text
from copperhead.schematic.figures.units import Unit, UnitTerminal, locate_tip, measure_body
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members
from copperhead.schematic.patterns.single import ORIENTATIONS
from copperhead.schematic.recognition.repeats import APART, Copies, list_leaving


class Prototype(NamedTuple):
    units: list[Unit]
    copies: list[Copy]


class _Reading(NamedTuple):
    """One copy, in an order that does not depend on its names or on which way round its resistors are."""

    rank: int
    parts: list[Element]
    nets: list[DrawnNet]
    swapped: list[bool]
    leaving: list[DrawnNet]


def build_prototypes(
    copies: Copies, members: Members, reversible: Set[str], sides: Mapping[str, str], outputs: Set[DrawnNet]
) -> Iterator[Prototype]:
    """Yields one for each set of copies that are wired exactly alike. `outputs` leave the group."""
    alike: dict[Hashable, list[_Reading]] = defaultdict(list)
    for rank, parts in enumerate(copies):
        reading = _read(rank, parts, reversible, list_leaving(parts, members))
        alike[_describe(reading, sides)].append(reading)
    for readings in alike.values():
        yield _merge(readings, members, outputs)


def find_outputs(parts: list[Element], members: Members, outputs: Set[DrawnNet]) -> set[DrawnNet]:
    """Finds the signals that leave a copy, as against those that enter it."""
    terminals = [terminal for each in parts for terminal in each.terminals]
    inputs = {t.net for t in terminals if t.is_input}
    driven = [t.net for t in terminals if t.pin.type in ("output", "tri_state", "open_collector")]
    driven += [t.net for each in parts if each.is_stage for t in each.terminals if not t.is_input]
    for net in driven:
        links = (each for each in members[net] if each.poles and each in parts and not net.is_rail)
        driven += [far for each in links if (far := each.far_net(net)) not in driven and far not in inputs]
    leaving = list_leaving(parts, members)
    if driven:
        return set(leaving).intersection(driven)
    heard = (
        t.net
        for net in leaving
        for each in members[net]
        if each not in parts
        for t in each.terminals
        if t.net is net and t.is_input
    )
    return {*heard, *(net for net in leaving if net in outputs)} - inputs


def _read(rank: int, parts: list[Element], reversible: Set[str], leaving: list[DrawnNet]) -> _Reading:
    free = [_is_symmetrical(each) and each.units[0].part.ref in reversible for each in parts]
    places: dict[DrawnNet, list[tuple[int, int]]] = defaultdict(list)
    for index, each in enumerate(parts):
        for pin, terminal in enumerate(each.terminals):
            places[terminal.net].append((index, 0 if free[index] else pin))
    nets = sorted(places, key=lambda net: (places[net], net.is_rail, net.level))
    swapped = [
        turns and nets.index(each.terminals[0].net) > nets.index(each.terminals[1].net)
        for each, turns in zip(parts, free, strict=True)
    ]
    return _Reading(rank, parts, nets, swapped, leaving)


def _is_symmetrical(single: Element) -> bool:
    """Tells whether a mirror puts each of its two pins where the other was."""
    return (
        bool(single.poles)
        and len(single.terminals) == 2
        and plus(single.terminals[0].at, single.terminals[1].at) == (0, 0)
    )


def _describe(reading: _Reading, sides: Mapping[str, str]) -> Hashable:
    def describe_unit(unit: Unit, swapped: bool) -> Hashable:
        nets = [reading.nets.index(terminal.net) for terminal in unit.terminals]
        return (
            unit.part.symbol.lib_id,
            measure_body(unit.part.symbol, unit.number, ORIENTATIONS[0]).boxes[0],
            tuple((terminal.at, terminal.pin.outward) for terminal in unit.terminals),
            tuple((locate_tip(pin), pin.type) for pin in unit.unused),
            tuple(nets[::-1] if swapped else nets),
            tuple(unit.note),
            sides.get(unit.part.ref),
        )

    units = (
        describe_unit(e.units[0], swapped) for e, swapped in zip(reading.parts, reading.swapped, strict=True)
    )
    nets = (
        (
            net.is_rail,
            net.is_local_supply,
            net.is_ground,
            net.level,
            net in reading.leaving,
            _keeps_flag(net, reading),
        )
        for net in reading.nets
    )
    return tuple(units), tuple(nets)


def _keeps_flag(net: DrawnNet, reading: _Reading) -> bool:
    return net.flag_group is not None and not net.is_rail and net not in reading.leaving


def _merge(readings: list[_Reading], members: Members, outputs: Set[DrawnNet]) -> Prototype:
    # Pins' numbers take room too.
    model = max(readings, key=lambda r: sum(len(t.pin.number) for each in r.parts for t in each.terminals))
    driven = find_outputs(model.parts, members, outputs)
    nets: dict[DrawnNet, DrawnNet] = {}
    for net, *twins in zip(model.nets, *(reading.nets for reading in readings), strict=True):
        nets[net] = replace(
            net,
            text=max((twin.text for twin in twins), key=measure_text),
            named=any(twin.named for twin in twins),
            flag_group=APART if _keeps_flag(net, model) else None,
        )
        if net in model.leaving:
            drivers = frozenset([APART if net in driven else min(net.groups - {APART})])
            nets[net] = replace(nets[net], groups=net.groups | {APART}, driver_groups=drivers)
    units = []
    for single, *others in zip(model.parts, *(reading.parts for reading in readings), strict=True):
        unit, value = single.units[0], max((each.units[0].part.value for each in others), key=measure_text)
        terminals = [replace(terminal, net=nets[terminal.net]) for terminal in unit.terminals]
        units.append(replace(unit, part=replace(unit.part, value=value), terminals=terminals))
    return Prototype(units, [_build_copy(model, reading) for reading in readings])


def _build_copy(model: _Reading, reading: _Reading) -> Copy:
    units = {}
    for index, (single, twin) in enumerate(zip(model.parts, reading.parts, strict=True)):
        old, new = single.units[0], twin.units[0]
        turns = _swap_ends(old.terminals[0]) if model.swapped[index] != reading.swapped[index] else {}
        units[old.part.ref, old.number] = UnitCopy(new.part.ref, new.number, turns)
    return Copy(reading.rank, units, {a.name: b.name for a, b in zip(model.nets, reading.nets, strict=True)})


def _swap_ends(end: UnitTerminal) -> dict[Orientation, Orientation]:
    """For each orientation, its mirror image along the part."""
    across = get_cross_axis(end.pin.outward)
    return {
        turn: other
        for turn in ORIENTATIONS
        for other in ORIENTATIONS
        if other != turn and other.apply(across) == turn.apply(across)
    }
