"""Tiles the groups' boxes onto pages in flow order.

Ensures: the boxes of a page share their edges, keep out of the title block, and each holds its panel.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from copperhead.schematic.figure import Cell, Rect, size
from copperhead.schematic.packing import Panel
from copperhead.schematic.paper import ORIGIN, Paper, paper_for

_MOST_ON_A_PAGE = 16
_PAGE_COST = 0.3  # in A4s: what it is worth to have one sheet fewer
_MOST_STRETCH = 1.5  # spare paper stays empty rather than making huge boxes round small circuits


class Tile(NamedTuple):
    panel: Panel
    box: Rect


@dataclass(frozen=True)
class Page:
    paper: Paper
    tiles: list[Tile]


class _Tiling(NamedTuple):
    cost: float
    tiles: list[Tile]


def paginate(panels: list[Panel], papers: Sequence[Paper]) -> list[Page]:
    tiler = _Tiler(panels, papers[-1])
    best: list[tuple[float, list[tuple[int, int, Paper]]]] = [(0, [])]
    for stop in range(1, len(panels) + 1):
        options = []
        for start in range(stop - 1, max(-1, stop - 1 - _MOST_ON_A_PAGE), -1):
            paper = next((paper for paper in papers if any(tiler.divisions(start, stop, paper))), None)
            if paper is None and start < stop - 1:
                break
            paper = paper or paper_for(panels[start].width, panels[start].height)
            cost, pages = best[start]
            # A second sheet brings a root sheet with it.
            options.append(
                (cost + paper.a4s + _PAGE_COST + (len(pages) == 1), [*pages, (start, stop, paper)])
            )
        best.append(min(options, key=lambda option: option[0]))
    return [Page(paper, tiler.page(start, stop, paper)) for start, stop, paper in best[-1][1]]


class _Tiler:
    """Cuts a rectangle in two again and again, each part taking a run of consecutive panels."""

    def __init__(self, panels: list[Panel], largest: Paper) -> None:
        self.panels = panels
        self.limit = (largest.width, largest.height)
        self.sizes = cache(self._sizes)
        self.tile = cache(self._tile)

    def _sizes(self, start: int, stop: int) -> list[Cell]:
        """The least rectangles that hold the run, narrowest first."""
        if stop - start == 1:
            return [(self.panels[start].width, self.panels[start].height)]
        found = set()
        for cut in range(start + 1, stop):
            for first_width, first_height in self.sizes(start, cut):
                for width, height in self.sizes(cut, stop):
                    found.add((first_width + width, max(first_height, height)))
                    found.add((max(first_width, width), first_height + height))
        least: list[Cell] = []
        for width, height in sorted(found):
            if width <= self.limit[0] and height < (least[-1][1] if least else self.limit[1] + 1):
                least.append((width, height))
        return least

    def _least(self, start: int, stop: int, axis: int, other: int) -> float:
        """The least extent along `axis` when the other extent is given."""
        return min(
            (each[axis] for each in self.sizes(start, stop) if each[1 - axis] <= other), default=math.inf
        )

    def _area(self, start: int, stop: int) -> int:
        return sum(panel.width * panel.height for panel in self.panels[start:stop])

    def _share(self, start: int, cut: int, stop: int, extent: int, first: float, second: float) -> int:
        fair = extent * self._area(start, cut) / self._area(start, stop)
        even = extent * first / (first + second)
        return round(min(max((fair + even) / 2, first), extent - second))

    def divisions(self, start: int, stop: int, paper: Paper) -> Iterator[list[tuple[int, int, Rect]]]:
        """The ways to give runs the rectangles that the title block leaves."""
        wide, narrow = paper.width, paper.width_beside_title
        high, low = paper.height, paper.height_above_title
        if self._least(start, stop, 1, wide) <= low:
            yield [(start, stop, (0, 0, wide, low))]
        if self._least(start, stop, 1, narrow) <= high:
            yield [(start, stop, (0, 0, narrow, high))]
        for cut in range(start + 1, stop):
            first, second = self._least(start, cut, 1, wide), self._least(cut, stop, 1, narrow)
            if first <= low and first + second <= high:
                y = min(low, int(high - second))
                yield [(start, cut, (0, 0, wide, y)), (cut, stop, (0, y, narrow, high))]
            first, second = self._least(start, cut, 0, high), self._least(cut, stop, 0, low)
            if first <= narrow and first + second <= wide:
                x = min(narrow, self._share(start, cut, stop, wide, first, second))
                yield [(start, cut, (0, 0, x, high)), (cut, stop, (x, 0, wide, low))]

    def page(self, start: int, stop: int, paper: Paper) -> list[Tile]:
        options = list(self.divisions(start, stop, paper))
        if len(options[0]) == 1 and options[0][0][2][2] == paper.width:
            options = [option for option in options if len(option) == 2] + self._modest(start, stop, paper)
        best = min(([self.tile(*run) for run in option] for option in options), key=_total)
        return [
            Tile(panel, (box[0] + ORIGIN, box[1] + ORIGIN, box[2] + ORIGIN, box[3] + ORIGIN))
            for tiling in best
            for panel, box in tiling.tiles
        ]

    def _modest(self, start: int, stop: int, paper: Paper) -> list[list[tuple[int, int, Rect]]]:
        wide, low = paper.width, paper.height_above_title
        if self._area(start, stop) * _MOST_STRETCH**2 * 1.5 >= wide * low:
            return [[(start, stop, (0, 0, wide, low))]]
        return [
            [(start, stop, (0, 0, min(wide, int(w * _MOST_STRETCH)), min(low, int(h * _MOST_STRETCH))))]
            for w, h in self.sizes(start, stop)
            if w <= wide and h <= low
        ]

    def _tile(self, start: int, stop: int, box: Rect) -> _Tiling:
        width, height = size(box)
        if stop - start == 1:
            panel = self.panels[start]
            stretch = math.log(width / panel.width) ** 2 + math.log(height / panel.height) ** 2
            return _Tiling(stretch * math.sqrt(width * height), [Tile(panel, box)])
        options = []
        for cut in range(start + 1, stop):
            for axis, extent, other in ((1, height, width), (0, width, height)):
                first, second = self._least(start, cut, axis, other), self._least(cut, stop, axis, other)
                if first + second <= extent:
                    line = box[axis] + self._share(start, cut, stop, extent, first, second)
                    options.append(((first + second) / extent, cut, axis, line))
        # Only the roomiest cuts are followed, or a page of many groups would take too long.
        followed = sorted(options)[: 8 if stop - start <= 6 else 3 if stop - start <= 9 else 2]
        return min(
            (self._cut(start, cut, stop, box, axis, line) for _, cut, axis, line in followed), key=_cost
        )

    def _cut(self, start: int, cut: int, stop: int, box: Rect, axis: int, line: int) -> _Tiling:
        left, top, right, bottom = box
        first = self.tile(start, cut, (left, top, right, line) if axis else (left, top, line, bottom))
        second = self.tile(cut, stop, (left, line, right, bottom) if axis else (line, top, right, bottom))
        # The eye reads on to the right, so a step downward before the row is full costs a little.
        drop = 6 * (axis == 1 and first.tiles[-1].box[2] - left < self.limit[0] / 2)
        return _Tiling(first.cost + second.cost + drop, first.tiles + second.tiles)


def _cost(tiling: _Tiling) -> float:
    return tiling.cost


def _total(tilings: list[_Tiling]) -> float:
    return sum(map(_cost, tilings))
