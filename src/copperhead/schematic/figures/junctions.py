"""Turns a figure's wires into the segments and dots that KiCad needs.

Ensures: segments never overlap, and one ends wherever a pin or another wire of its net meets it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Set
from itertools import pairwise

from copperhead.geometry import DOWN, RIGHT, Direction, reverse_direction
from copperhead.schematic.figures.cells import Cell, find_heading, plus, walk
from copperhead.schematic.figures.figure import Wire


def find_arms(wires: Iterable[Wire]) -> dict[Cell, set[Direction]]:
    """Finds, for each cell of one net's wires, the directions in which wire leaves it."""
    found: dict[Cell, set[Direction]] = defaultdict(set)
    for wire in wires:
        forward = find_heading(wire.a, wire.b)
        backward = reverse_direction(forward)
        for a, b in pairwise(walk(wire.a, wire.b)):
            found[a].add(forward)
            found[b].add(backward)
    return found


def find_connected(start: Cell, cells: dict[Cell, set[Direction]]) -> dict[Cell, set[Direction]]:
    """Finds the cells, with their arms, that wire joins to `start`."""
    found, waiting = {start: cells[start]}, [start]
    while waiting:
        cell = waiting.pop()
        for onward in (plus(cell, way) for way in sorted(cells[cell])):
            if onward not in found:
                found[onward] = cells[onward]
                waiting.append(onward)
    return found


def split_at_junctions(
    wires: list[Wire], pins: Set[Cell], labels: Set[Cell]
) -> tuple[list[Wire], list[Cell]]:
    """Merges and splits wires into segments, and finds the junctions between them."""
    by_net: dict[str, list[Wire]] = defaultdict(list)
    for wire in wires:
        by_net[wire.net].append(wire)
    segments, dots = [], []
    for net, own in by_net.items():
        cells = _trim_stubs(find_arms(own), pins, labels)
        stops = {cell for cell, ways in cells.items() if cell in pins or not _is_straight(ways)}
        for start in stops:
            dots += [start] if len(cells[start]) + (start in pins) > 2 else []
            for direction in cells[start] & {RIGHT, DOWN}:
                end = plus(start, direction)
                while end not in stops:
                    end = plus(end, direction)
                segments.append(Wire(net, start, end))
    return sorted(segments), sorted(dots)


def _trim_stubs(cells: dict[Cell, set[Direction]], *held: Set[Cell]) -> dict[Cell, set[Direction]]:
    """Without the ends of stubs that a wire met short of their port."""
    for cell in list(cells):
        while len(cells.get(cell, ())) == 1 and not any(cell in each for each in held):
            way = cells.pop(cell).pop()
            cell = plus(cell, way)
            cells[cell].discard(reverse_direction(way))
    return cells


def _is_straight(ways: set[Direction]) -> bool:
    return len(ways) == 2 and reverse_direction(min(ways)) in ways


def is_corner(arms: Set[Direction]) -> bool:
    """Tells whether a wire with these arms bends, with no branch."""
    return len(arms) == 2 and sum(way[0] != 0 for way in arms) == 1
