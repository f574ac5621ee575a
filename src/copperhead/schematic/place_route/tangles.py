"""Finds the wires of a finished drawing that a label would tell better, and the pins that should have one.

Ensures: a part that only hangs from a pin keeps its wire for as long as any other wire can go instead.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from copperhead.geometry import Direction
from copperhead.schematic.figures.cells import Cell, dot, minus, plus
from copperhead.schematic.figures.figure import Figure, UnitMark, Wire
from copperhead.schematic.figures.junctions import find_arms, is_corner
from copperhead.schematic.figures.marks import get_rail_direction
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.place_route.routing import doubles_back
from copperhead.schematic.weights import SchematicWeights

Owners = Mapping[UnitTerminal, Element]  # of the wired terminals, as recognition made them
_Arms = Mapping[Cell, Set[Direction]]


class _Pin(NamedTuple):
    terminal: UnitTerminal
    element: Element
    tip: Cell
    outward: Direction


class _Link(NamedTuple):
    """An edge of the shortest tree over a net's pins, along its wires."""

    ends: tuple[_Pin, _Pin]
    cells: list[Cell]  # none, if the placer found no wire


class _Verdict(NamedTuple):
    is_tangled: bool
    crossings: int
    sides: list[list[_Pin]]


class Tangles(NamedTuple):
    wires: int
    terminals: set[UnitTerminal]  # to be labelled


def find_tangles(figure: Figure, owners: Owners, weights: SchematicWeights) -> Tangles:
    """Finds the wires that circle a chip, wander, bend often or cross several others."""
    wires: dict[str, list[Wire]] = defaultdict(list)
    for wire in figure.wires:
        wires[wire.net].append(wire)
    arms = {net: find_arms(own) for net, own in wires.items()}
    users = Counter(cell for cells in arms.values() for cell in cells)
    # The wires between two parts are judged together, as a half-labelled port is worse than either.
    bundles: dict[frozenset[Element], list[_Verdict]] = defaultdict(list)
    for net, pins in _locate_pins(figure, owners).items():
        links = list(_list_links(pins, arms[net.name]))
        for link in links:
            a, b = (pin.element for pin in link.ends)
            if a is not b or a.is_hub:
                crossings = sum(users[cell] > 1 for cell in link.cells)
                is_tangled = not link.cells or _is_tangled(link, pins, arms[net.name], crossings, weights)
                bundles[frozenset((a, b))].append(_Verdict(is_tangled, crossings, _split(links, link)))
    count = 0
    cuts: dict[bool, set[UnitTerminal]] = {False: set(), True: set()}
    for pair, bundle in bundles.items():
        tangled = [each for each in bundle if each.is_tangled]
        is_twisted = all(each.is_hub for each in pair) and (
            sum(each.crossings for each in bundle) > weights.max_crossings
        )
        if len(pair) > 1 and (is_twisted or len(tangled) >= weights.tangled_share * len(bundle)):
            tangled = bundle
        count += len(tangled)
        for *_, sides in tangled:
            strands = any(all(pin.element.only_hangs for pin in side) for side in sides)
            cuts[strands] |= _choose_labelled(sides)
    return Tangles(count, cuts[False] or cuts[True])


def _locate_pins(figure: Figure, owners: Owners) -> dict[DrawnNet, list[_Pin]]:
    marks = {(mark.ref, mark.unit): mark for mark in figure.marks if isinstance(mark, UnitMark)}
    found: dict[DrawnNet, list[_Pin]] = defaultdict(list)
    for element in dict.fromkeys(owners.values()):
        for unit in element.units:
            if mark := marks.get((unit.part.ref, unit.number)):
                turn = mark.orientation.apply
                for each in filter(owners.__contains__, unit.terminals):
                    tip = plus(mark.at, turn(each.at))
                    found[each.net].append(_Pin(each, element, tip, turn(each.pin.outward)))
    return found


def _list_links(pins: list[_Pin], arms: _Arms) -> Iterator[_Link]:
    """Prim's tree."""
    waiting, nearest = pins[1:], dict[_Pin, _Link]()
    last = pins[0]
    while waiting:
        before, reached = {last.tip: last.tip}, [last.tip]
        for cell in reached:
            for onward in (plus(cell, way) for way in sorted(arms.get(cell, ()))):
                if onward not in before:
                    before[onward] = cell
                    reached.append(onward)
        for pin in (pin for pin in waiting if pin.tip in before):
            cells = [pin.tip]
            while cells[-1] != last.tip:
                cells.append(before[cells[-1]])
            if pin not in nearest or len(cells) < len(nearest[pin].cells):
                nearest[pin] = _Link((pin, last), cells)
        last = min(nearest, key=lambda pin: len(nearest[pin].cells), default=waiting[0])
        waiting.remove(last)
        yield nearest.pop(last, _Link((last, pins[0]), []))


def _is_tangled(
    link: _Link, pins: list[_Pin], arms: _Arms, crossings: int, weights: SchematicWeights
) -> bool:
    a, b = link.ends
    # Round a regulator or an amplifier the loops are the circuit, and a label would hide it.
    hubs = [pin for pin in pins if pin.element.is_hub]
    if not (a in hubs and b in hubs and a.element is not b.element):
        hubs = [pin for pin in hubs if pin.element.units[0].pin_count > weights.small_hub_pins]
    allowance = 0 if hubs else weights.loop_allowance
    bends = sum(is_corner(arms[cell]) for cell in link.cells)
    detour = len(link.cells) - 1 - sum(map(abs, minus(a.tip, b.tip)))
    is_strap = a.element is b.element and a.outward == b.outward
    return (
        any(_circles(hub, link, weights) for hub in hubs)
        or (any(hub.outward[0] for hub in hubs) and any(_hooks(pin, link, bends) for pin in link.ends))
        or bends > weights.max_bends + allowance
        or crossings > weights.max_crossings + allowance
        or bends + crossings > weights.max_bends + 1 + 2 * allowance
        or (bool(hubs) and bends > 1 and len(link.cells) > weights.max_bent_wire)
        or detour > (weights.max_strap_detour if is_strap else weights.max_detour * (1 + allowance))
    )


def _circles(hub: _Pin, link: _Link, weights: SchematicWeights) -> bool:
    """Whether the wire goes from before the hub's pin to well behind it."""
    setbacks = [dot(minus(hub.tip, cell), hub.outward) for cell in link.cells]
    return min(setbacks) <= weights.max_setback < max(setbacks)


def _hooks(pin: _Pin, link: _Link, bends: int) -> bool:
    """Whether the pin is a shunt's that stands on its head, or is reached by a U-turn."""
    rails = [net for net in pin.element.nets if net.is_rail and net is not pin.terminal.net]
    if not (rails and pin.element.poles):
        return False
    # The way to a part that stands beside it goes up and down again, and is no hook.
    usual = 2 if link.ends[0].outward == link.ends[1].outward else 1
    return pin.outward == get_rail_direction(rails[0]) or (bends > usual and doubles_back(link.cells))


def _split(links: list[_Link], cut: _Link) -> list[list[_Pin]]:
    """The pins on each side of a link."""
    sides = [[pin] for pin in cut.ends]
    for side in sides:
        for pin in side:
            near = (each for link in links if link is not cut and pin in link.ends for each in link.ends)
            side += [each for each in near if each not in side]
    return sides


def _choose_labelled(sides: list[list[_Pin]]) -> set[UnitTerminal]:
    """The smaller side gives up its wire. Its small parts stay with the net, if it has any other pin."""
    served = [pin for side in sides for pin in side if not pin.element.only_hangs]
    if len(served) == 1 and served[0].element.is_hub:
        return {served[0].terminal}  # a filter or a reset circuit moves away in one piece
    for side in sorted(sides, key=lambda side: (len(side), sum(pin.element.is_passive for pin in side))):
        free = [pin for pin in side if pin.terminal not in pin.element.joined]
        if chosen := [pin for pin in free if not pin.element.is_passive] or free:
            return {pin.terminal for pin in chosen}
    return set()
