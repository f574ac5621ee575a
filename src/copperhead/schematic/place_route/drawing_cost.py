"""Prices a finished cluster, so that attempts which went about it in different ways can be compared."""

from __future__ import annotations

from collections import defaultdict

from copperhead.schematic.figures.cells import Cell, measure, minus, plus, walk
from copperhead.schematic.figures.figure import Figure, UnitMark, Wire
from copperhead.schematic.figures.junctions import is_corner
from copperhead.schematic.figures.occupancy import BY_BOX
from copperhead.schematic.figures.units import Unit
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.place_route.state import LayoutState
from copperhead.schematic.weights import SchematicWeights


def score_drawing(state: LayoutState, figure: Figure, routed: list[Wire]) -> int:
    """Prices wirelength, bends, crossings and size. `figure` and `routed` are those after compaction."""
    weights = state.weights
    lengths = [sum(measure(wire.rect)) for wire in routed]
    ways = (
        ways for islands in state.islands.values() for island in islands for ways in island.cells.values()
    )
    bends = sum(map(is_corner, ways))
    hugging = sum(
        bool(state.grid.at(cell) & BY_BOX) for wire in state.routed for cell in walk(wire.a, wire.b)
    )
    return (
        weights.wire * sum(length + max(0, length - weights.long_wire) for length in lengths) * 2 // 3
        + weights.bend * bends
        + weights.crossing * _count_crossings(figure.wires)
        + weights.hugging * hugging
        + weights.outline * sum(measure(figure.bounds))
    )


def score_remote_pins(figure: Figure, units: list[Unit], weights: SchematicWeights) -> int:
    """Prices small parts' pins that are out of sight of every other pin of their net."""
    marks = {(mark.ref, mark.unit): mark for mark in figure.marks if isinstance(mark, UnitMark)}
    tips: dict[DrawnNet, list[tuple[Unit, Cell]]] = defaultdict(list)
    for unit in units:
        mark = marks[unit.part.ref, unit.number]
        for terminal in (terminal for terminal in unit.terminals if terminal.net.is_wired):
            tips[terminal.net].append((unit, plus(mark.at, mark.orientation.apply(terminal.at))))
    return weights.out_of_sight * sum(
        all(other is unit or sum(map(abs, minus(at, there))) > weights.sight for other, there in listed)
        for listed in tips.values()
        for unit, at in listed
        if unit.pin_count <= 3
    )


def _count_crossings(wires: list[Wire]) -> int:
    vertical: dict[int, list[Wire]] = defaultdict(list)
    for wire in wires:
        if wire.a[0] == wire.b[0]:
            vertical[wire.a[0]].append(wire)
    return sum(
        other.net != wire.net and other.rect[1] < wire.a[1] < other.rect[3]
        for wire in wires
        if wire.a[1] == wire.b[1]
        for x in range(wire.rect[0] + 1, wire.rect[2])
        for other in vertical.get(x, ())
    )
