"""A piece of drawing and the room that it takes, in whole steps of the 1.27 mm grid.

A box owns the grid points that its ink comes near. Two boxes are clear of each other when a free point lies
between them, and a wire is clear of a box when it uses none of its points.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from copperhead.design.circuit import Note
from copperhead.geometry import Direction, Orientation, Point
from copperhead.schematic.figures.cells import Cell, Rect, enclose, inflate, overlaps, plus, span, translate


class TextPlace(NamedTuple):
    """A field's place, in steps from its symbol's origin."""

    offset: Point
    justify: str = "center"
    upright: bool = False


class UnitMark(NamedTuple):
    at: Cell
    ref: str
    unit: int
    orientation: Orientation
    reference: TextPlace
    value: TextPlace
    note: tuple[tuple[str, TextPlace], ...] = ()


class PowerMark(NamedTuple):
    at: Cell
    net: str
    glyph: str  # one of the three in `marks`
    direction: Direction
    text: TextPlace


class LabelMark(NamedTuple):
    at: Cell
    net: str
    direction: Direction
    shape: str  # a global label's outline; empty for a local label


class BusMark(NamedTuple):
    at: Cell  # of its global label, from which the rest is measured
    text: str
    direction: Direction
    shape: str
    line: tuple[tuple[Cell, Cell], ...]
    entries: tuple[tuple[Cell, Cell], ...]  # each from a wire's end to the line


class NoConnectMark(NamedTuple):
    at: Cell


class NoteMark(NamedTuple):
    at: Cell  # its top left corner
    note: Note


class SheetPin(NamedTuple):
    text: str
    shape: str
    offset: Cell  # on the left edge or the right


class SheetMark(NamedTuple):
    """One use of a sheet that is used several times."""

    at: Cell  # its top left corner
    size: Cell
    name: str
    file: str
    pins: tuple[SheetPin, ...]
    refs: tuple[str, ...]  # of the parts on it


Mark = UnitMark | PowerMark | LabelMark | BusMark | NoConnectMark | NoteMark | SheetMark


class Wire(NamedTuple):
    net: str
    a: Cell
    b: Cell

    @property
    def rect(self) -> Rect:
        return span(self.a, self.b)


@dataclass
class Figure:
    marks: list[Mark] = field(default_factory=list)
    wires: list[Wire] = field(default_factory=list)
    boxes: list[Rect] = field(default_factory=list)  # bodies and text
    posts: list[Rect] = field(default_factory=list)  # pins: like wires that cannot be crossed
    fences: list[Rect] = field(default_factory=list)  # outlines that may touch each other, but nothing else

    def add(self, other: Figure, by: Cell = (0, 0)) -> Figure:
        """Adds another figure, moved, and returns this one."""
        if by != (0, 0):
            other = other.moved(by)
        self.marks += other.marks
        self.wires += other.wires
        self.boxes += other.boxes
        self.posts += other.posts
        self.fences += other.fences
        return self

    def wire(self, net: str, *points: Cell) -> Figure:
        """Adds a wire through the points, and returns this figure."""
        self.wires += (Wire(net, a, b) for a, b in pairwise(points) if a != b)
        return self

    def moved(self, by: Cell) -> Figure:
        """Makes a translated copy."""
        return Figure(
            [mark._replace(at=plus(mark.at, by)) for mark in self.marks],
            [Wire(net, plus(a, by), plus(b, by)) for net, a, b in self.wires],
            *([translate(rect, by) for rect in rects] for rects in (self.boxes, self.posts, self.fences)),
        )

    @property
    def lines(self) -> list[Rect]:
        return self.posts + [wire.rect for wire in self.wires]

    @property
    def bounds(self) -> Rect:
        return enclose(self.boxes + self.lines + self.fences)

    @property
    def named_nets(self) -> set[str]:
        """Those that have a label, a power symbol or a flag in it."""
        return {mark.net for mark in self.marks if isinstance(mark, LabelMark | PowerMark)}

    def is_clear_of(self, other: Figure, net: str | None = None) -> bool:
        """Tells whether the two can stand together. Wires of `net` may meet."""
        theirs = other.posts + [wire.rect for wire in other.wires if wire.net != net]
        return not (
            overlaps([inflate(box, 1) for box in self.boxes], other.boxes)
            or overlaps(self.boxes, other.fences)
            or overlaps(self.boxes + self.fences, other.lines)
            or overlaps(self.fences, other.boxes)
            or overlaps(self.lines, theirs + other.boxes + other.fences)
        )

    def lets_through(self, wire: Wire) -> bool:
        """Tells whether the wire keeps clear of it, but for crossing other wires at a right angle."""
        horizontal = wire.a[1] == wire.b[1]
        others = [other for other in self.wires if other.net != wire.net]
        points = [end for other in others for end in (other.a, other.b)] + [
            mark.at for mark in self.marks if isinstance(mark, LabelMark)
        ]
        parallel = [other.rect for other in others if (other.a[1] == other.b[1]) == horizontal]
        solid = self.boxes + self.fences + self.posts + parallel + [(*at, *at) for at in points]
        return not overlaps([wire.rect], solid) and not overlaps(
            [(*wire.b, *wire.b)], [other.rect for other in others]
        )


class BlockKind(StrEnum):
    CIRCUIT = "circuit"
    BANK = "bank"
    FLAG = "flag"


class Block(NamedTuple):
    """A finished figure, which place and route hands to the pages."""

    figure: Figure
    kind: Hashable = None  # twins share one; None for a decoupling bank, BlockKind.FLAG for a power flag
