"""A piece of drawing and the room that it takes, in whole steps of the 1.27 mm grid.

A box owns the grid points that its ink comes near. Two boxes are clear of each other when a free point lies
between them, and a wire is clear of a box when it uses none of its points.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from copperhead.geometry import Box, Direction, Orientation, Point

STEP = 1.27
_INK_MARGIN = 0.2  # mm

Cell = tuple[int, int]
Rect = tuple[int, int, int, int]  # left, top, right, bottom, all included


class Text(NamedTuple):
    """A field's place, in steps from its symbol's origin."""

    offset: Point
    justify: str = "center"
    upright: bool = False


class UnitMark(NamedTuple):
    at: Cell
    ref: str
    unit: int
    orientation: Orientation
    reference: Text
    value: Text
    note: tuple[tuple[str, Text], ...] = ()


class PowerMark(NamedTuple):
    at: Cell
    net: str
    glyph: str  # Rail, Ground or PWR_FLAG
    direction: Direction
    text: Text


class LabelMark(NamedTuple):
    at: Cell
    net: str
    direction: Direction
    shape: str  # a global label's outline; empty for a local label


class NoConnectMark(NamedTuple):
    at: Cell


Mark = UnitMark | PowerMark | LabelMark | NoConnectMark


class Wire(NamedTuple):
    net: str
    a: Cell
    b: Cell

    @property
    def rect(self) -> Rect:
        return spanning(self.a, self.b)


@dataclass
class Figure:
    marks: list[Mark] = field(default_factory=list)
    wires: list[Wire] = field(default_factory=list)
    boxes: list[Rect] = field(default_factory=list)  # bodies and text
    posts: list[Rect] = field(default_factory=list)  # pins: like wires that cannot be crossed
    fences: list[Rect] = field(default_factory=list)  # outlines that may touch each other, but nothing else

    def add(self, other: Figure, by: Cell = (0, 0)) -> Figure:
        if by != (0, 0):
            other = other.moved(by)
        self.marks += other.marks
        self.wires += other.wires
        self.boxes += other.boxes
        self.posts += other.posts
        self.fences += other.fences
        return self

    def wire(self, net: str, *points: Cell) -> Figure:
        self.wires += (Wire(net, a, b) for a, b in pairwise(points) if a != b)
        return self

    def moved(self, by: Cell) -> Figure:
        return Figure(
            [mark._replace(at=plus(mark.at, by)) for mark in self.marks],
            [Wire(net, plus(a, by), plus(b, by)) for net, a, b in self.wires],
            *([shifted(rect, by) for rect in rects] for rects in (self.boxes, self.posts, self.fences)),
        )

    @property
    def lines(self) -> list[Rect]:
        return self.posts + [wire.rect for wire in self.wires]

    @property
    def bounds(self) -> Rect:
        return around(self.boxes + self.lines + self.fences)

    def clear_of(self, other: Figure, net: str | None = None) -> bool:
        """Whether the two can stand together. Wires of `net` may meet."""
        theirs = other.posts + [wire.rect for wire in other.wires if wire.net != net]
        return not (
            meet([grown(box, 1) for box in self.boxes], other.boxes)
            or meet(self.boxes, other.fences)
            or meet(self.boxes + self.fences, other.lines)
            or meet(self.fences, other.boxes)
            or meet(self.lines, theirs + other.boxes + other.fences)
        )

    def lets_through(self, wire: Wire) -> bool:
        """Whether the wire keeps clear of it, but for crossing other wires at a right angle."""
        level = wire.a[1] == wire.b[1]
        others = [other for other in self.wires if other.net != wire.net]
        points = [end for other in others for end in (other.a, other.b)] + [
            mark.at for mark in self.marks if isinstance(mark, LabelMark)
        ]
        parallel = [other.rect for other in others if (other.a[1] == other.b[1]) == level]
        solid = self.boxes + self.fences + self.posts + parallel + [(*at, *at) for at in points]
        return not meet([wire.rect], solid) and not meet(
            [(*wire.b, *wire.b)], [other.rect for other in others]
        )


def meet(these: Iterable[Rect], those: Sequence[Rect]) -> bool:
    for left, top, right, bottom in these:
        for other in those:
            if other[1] <= bottom and top <= other[3] and other[0] <= right and left <= other[2]:
                return True
    return False


def plus(cell: Cell, by: Cell, times: int = 1) -> Cell:
    return cell[0] + by[0] * times, cell[1] + by[1] * times


def minus(cell: Cell, other: Cell) -> Cell:
    return cell[0] - other[0], cell[1] - other[1]


def dot(cell: Cell, direction: Direction) -> int:
    return cell[0] * direction[0] + cell[1] * direction[1]


def across(direction: Direction) -> Direction:
    """Down for a level direction, right for an upright one."""
    return abs(direction[1]), abs(direction[0])


def heading(a: Cell, b: Cell) -> Direction:
    return (b[0] > a[0]) - (b[0] < a[0]), (b[1] > a[1]) - (b[1] < a[1])


def walk(a: Cell, b: Cell) -> Iterator[Cell]:
    """Each cell of a straight run, both ends included."""
    direction = heading(a, b)
    return (plus(a, direction, step) for step in range(dot(minus(b, a), direction) + 1))


def spanning(a: Cell, b: Cell) -> Rect:
    (x, y), (u, v) = a, b
    if x <= u:
        return (x, y, u, v) if y <= v else (x, v, u, y)
    return (u, y, x, v) if y <= v else (u, v, x, y)


def around(rects: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def grown(rect: Rect, by: int) -> Rect:
    return rect[0] - by, rect[1] - by, rect[2] + by, rect[3] + by


def shifted(rect: Rect, by: Cell) -> Rect:
    return rect[0] + by[0], rect[1] + by[1], rect[2] + by[0], rect[3] + by[1]


def size(rect: Rect) -> Cell:
    return rect[2] - rect[0], rect[3] - rect[1]


def owned(ink: Box) -> Rect:
    """The grid points that ink of this extent, in mm, keeps to itself."""
    left, top = (math.ceil((edge - _INK_MARGIN) / STEP) for edge in ink[:2])
    right, bottom = (math.floor((edge + _INK_MARGIN) / STEP) for edge in ink[2:])
    return spanning((left, top), (right, bottom))
