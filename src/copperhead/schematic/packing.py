"""Packs a group's blocks into its box, or into several boxes if one page cannot hold them.

Needs: blocks in reading order.
Ensures: blocks keep clear of each other and of the caption. The result depends on this group alone.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from copperhead.kicad.font import text_width
from copperhead.schematic.figure import STEP, Cell, Figure, Rect, UnitMark, around, minus, shifted, size
from copperhead.schematic.paper import Paper

CAPTION_SIZE = 2.54
CAPTION_HEIGHT = 5
PADDING = 3
_GAP = 5
_TWIN_GAP = 3
_ASPECT = 1.6
_WIDTHS_TRIED = 14


class Block(NamedTuple):
    figure: Figure
    kind: Hashable = None  # neighbours of one kind are set out in an even array


@dataclass(frozen=True)
class Panel:
    """A group's box at its least size. The figure's top left corner is at the origin."""

    group: str
    caption: str
    figure: Figure
    content: Cell

    @property
    def width(self) -> int:
        return max(self.content[0], math.ceil(text_width(self.caption, CAPTION_SIZE) / STEP)) + 2 * PADDING

    @property
    def height(self) -> int:
        return self.content[1] + CAPTION_HEIGHT + 2 * PADDING


class _Packed(NamedTuple):
    places: dict[int, Cell]  # by the index of the block
    size: Cell


def room_on(paper: Paper) -> Cell:
    return paper.width - 2 * PADDING, paper.height_above_title - CAPTION_HEIGHT - 2 * PADDING


def pack(group: str, blocks: list[Block], papers: Sequence[Paper]) -> list[Panel]:
    """`papers` runs from the preferred size to the largest."""
    figures = _arrays(blocks, room_on(papers[0]))
    panels: list[Panel] = []
    while figures:
        bounds = [figure.bounds for figure in figures]
        packed = _best([size(rect) for rect in bounds], papers)
        whole = Figure()
        for index, place in packed.places.items():
            whole.add(figures[index], minus(place, bounds[index][:2]))
        panels.append(Panel(group, f"{group} ({len(panels) + 1})" if panels else group, whole, packed.size))
        figures = [figure for index, figure in enumerate(figures) if index not in packed.places]
    return panels


def _best(sizes: list[Cell], papers: Sequence[Paper]) -> _Packed:
    in_order = list(range(len(sizes)))
    tall_first = sorted(in_order, key=lambda index: -sizes[index][1])
    widest = max(width for width, _ in sizes)
    for paper in papers:
        most = min(room_on(paper)[0], sum(width + _GAP for width, _ in sizes))
        widths = {widest + (most - widest) * step // _WIDTHS_TRIED for step in range(_WIDTHS_TRIED + 1)}
        options = [
            (_bulk(packed.size) * handicap, packed)
            for order, handicap in ((in_order, 1.0), (tall_first, 1.2))
            for width in sorted(widths)
            if width >= widest and _fits(paper, (packed := _skyline(sizes, order, width, math.inf)).size)
        ]
        if options:
            return min(options, key=lambda option: option[0])[1]
    pages = (_skyline(sizes, order, *room_on(papers[-1])) for order in (in_order, tall_first))
    fullest = max(pages, key=lambda page: sum(math.prod(sizes[index]) for index in page.places))
    return fullest if fullest.places else _Packed({0: (0, 0)}, sizes[0])


def _fits(paper: Paper, content: Cell) -> bool:
    return paper.holds(content[0] + 2 * PADDING, content[1] + CAPTION_HEIGHT + 2 * PADDING)


def _bulk(content: Cell) -> float:
    width, height = content[0] + 2 * PADDING, content[1] + CAPTION_HEIGHT + 2 * PADDING
    return width * height * (1 + 0.25 * abs(math.log(width / height / _ASPECT)))


def _skyline(sizes: list[Cell], order: list[int], most_width: int, most_height: float) -> _Packed:
    """Sets each block as high, then as far left, as it will go. Leaves out those that do not fit."""
    floor = [0] * (most_width + _GAP + 1)
    starts = {0}
    places: dict[int, Cell] = {}
    for index in order:
        width, height = sizes[index]
        spots = [(max(floor[x : x + width + _GAP]), x) for x in starts if x + width <= most_width]
        if spots and min(spots)[0] + height <= most_height:
            y, x = min(spots)
            places[index] = (x, y)
            floor[x : x + width + _GAP] = [y + height + _GAP] * (width + _GAP)
            starts.add(x + width + _GAP)
    far = [(x + sizes[index][0], y + sizes[index][1]) for index, (x, y) in places.items()] or [(0, 0)]
    return _Packed(places, (max(x for x, _ in far), max(y for _, y in far)))


def _arrays(blocks: list[Block], room: Cell) -> list[Figure]:
    first: dict[Hashable, int] = {}
    keyed = [
        (index if b.kind is None else first.setdefault(b.kind, index), b) for index, b in enumerate(blocks)
    ]
    figures: list[Figure] = []
    for _, twins in groupby(sorted(keyed, key=lambda item: item[0]), key=lambda item: item[0]):
        figures += _array([block.figure for _, block in twins], room)
    return figures


def _array(twins: list[Figure], room: Cell) -> list[Figure]:
    """Repeated circuits at one pitch: flat ones one below the other, upright ones side by side."""
    if len(twins) == 1:
        return twins
    origins = [next((mark.at for mark in twin.marks if isinstance(mark, UnitMark)), (0, 0)) for twin in twins]
    cell: Rect = around(
        shifted(twin.bounds, minus((0, 0), at)) for twin, at in zip(twins, origins, strict=True)
    )
    width, height = size(cell)
    gap = _TWIN_GAP if len(twins[0].marks) < 8 else _GAP
    pitch = (width + gap, height + gap)
    most = (max(1, (room[0] + gap) // pitch[0]), max(1, (room[1] + gap) // pitch[1]))
    found = []
    for start in range(0, len(twins), most[0] * most[1]):
        count = min(len(twins) - start, most[0] * most[1])
        columns = min(
            (columns for columns in range(1, most[0] + 1) if math.ceil(count / columns) <= most[1]),
            key=lambda columns: _array_bulk(count, columns, pitch),
        )
        rows, figure = math.ceil(count / columns), Figure()
        for index in range(count):
            row, column = divmod(index, columns) if height >= width else divmod(index, rows)[::-1]
            place = minus((column * pitch[0], row * pitch[1]), origins[start + index])
            figure.add(twins[start + index], place)
        found.append(figure)
    return found


def _array_bulk(count: int, columns: int, pitch: Cell) -> float:
    rows = math.ceil(count / columns)
    width, height = columns * pitch[0], rows * pitch[1]
    one_line = 1 in (rows, columns)
    return width * height * (1 + 0.25 * abs(math.log(width / height / _ASPECT))) * (0.85 if one_line else 1)
