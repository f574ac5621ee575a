"""Puts the stages of a transistor amplifier under one rail, and their grounds on one level.

Ensures: a power symbol moves only along its own axis, and only where its way is free.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from copperhead.design.analysis.parts.roles import Role
from copperhead.schematic.figures.cells import Cell, inflate, overlaps, plus, span
from copperhead.schematic.figures.figure import Figure, PowerMark, UnitMark
from copperhead.schematic.figures.marks import draw_power_symbol, get_rail_direction
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.weights import SchematicWeights


def draw_rail_lines(figure: Figure, elements: Sequence[Element], weights: SchematicWeights) -> Figure:
    """Gives the cluster's figure with its rails drawn, if it is made of transistor stages."""
    stages = [each for each in elements if each.is_stage and Role.TRANSISTOR in each.roles]
    refs = {(u.part.ref, u.number) for each in stages for u in each.units if u.role == Role.TRANSISTOR}
    if len(refs) < 2 or any(each.is_hub and Role.IC in each.roles for each in elements):
        return figure
    xs = [mark.at[0] for mark in figure.marks if isinstance(mark, UnitMark) and mark[1:3] in refs]
    left, right = min(xs) - weights.rail_overhang, max(xs) + weights.rail_overhang
    for rail in dict.fromkeys(net for each in stages for net in each.nets if net.is_rail):
        points = [
            mark.at
            for mark in figure.marks
            if isinstance(mark, PowerMark)
            and left <= mark.at[0] <= right
            and mark == draw_power_symbol(rail, mark.at, get_rail_direction(rail)).marks[0]
        ]
        if len(points) > 1:
            figure = _level(figure, rail, sorted(points), weights) or figure
    return figure


def _level(figure: Figure, rail: DrawnNet, points: list[Cell], weights: SchematicWeights) -> Figure | None:
    way = get_rail_direction(rail)
    row = max((y for _, y in points), key=lambda y: y * way[1])
    for extra in (0,) if rail.is_ground else range(1, weights.rail_rise // 2):
        y = row + way[1] * extra
        near = [at for at in points if abs(y - at[1]) <= weights.rail_rise // (2 if rail.is_ground else 1)]
        moved = [at for at in near if _is_free(_without_symbols(figure, rail, [at]), rail, at, y)]
        if len(moved) < 2:
            return None
        if not rail.is_ground and any(moved[0] < at < moved[-1] and at not in moved for at in points):
            return None  # the rail would pass over a symbol of its own
        rest, added = _without_symbols(figure, rail, moved), Figure()
        ends = [(x, y) for x, _ in moved]
        for at, end in zip(moved, ends, strict=True):
            added.wire(rail.name, at, end)
        line = [] if rail.is_ground else [span(ends[0], ends[-1])]
        if line:
            added.wire(rail.name, *ends, ends[0], plus(ends[0], way))
        symbols = [draw_power_symbol(rail, at, way) for at in ([plus(ends[0], way)] if line else ends)]
        crowded = any(not a.is_clear_of(b) for a, b in pairwise(symbols))
        crowded = crowded or overlaps([inflate(rect, 1) for rect in line], rest.boxes)
        for symbol in symbols:
            added.add(symbol)
        if not crowded and added.is_clear_of(rest, rail.name):
            return rest.add(added)
    return None


def _is_free(rest: Figure, rail: DrawnNet, at: Cell, y: int) -> bool:
    way = get_rail_direction(rail)
    moved = draw_power_symbol(rail, (at[0], y), way) if rail.is_ground else Figure()
    return y == at[1] or moved.wire(rail.name, plus(at, way), (at[0], y)).is_clear_of(rest)


def _without_symbols(figure: Figure, rail: DrawnNet, points: list[Cell]) -> Figure:
    rest = Figure().add(figure)
    for symbol in (draw_power_symbol(rail, at, get_rail_direction(rail)) for at in points):
        rest.marks.remove(symbol.marks[0])
        rest.boxes = [box for box in rest.boxes if box not in symbol.boxes]
        rest.fences = [fence for fence in rest.fences if fence not in symbol.fences]
    return rest
