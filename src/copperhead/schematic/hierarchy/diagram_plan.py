"""Decides what a block diagram says and how it is laid out, so that it fits its page."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from copperhead.kicad.font import SIZE, measure_text_width
from copperhead.kicad.markup import escape_text
from copperhead.schematic.figures.cells import STEP, Cell
from copperhead.schematic.hierarchy.listing import clip_text, collapse_ranges, format_list
from copperhead.schematic.hierarchy.sheet_columns import assign_columns
from copperhead.schematic.hierarchy.sheet_links import SheetLink, SheetSummary, find_backbone
from copperhead.schematic.hierarchy.sheet_names import ChildSheet
from copperhead.schematic.hierarchy.sheet_routes import (
    LINE,
    Diagram,
    count_crossings,
    draw_diagram,
    filter_reachable,
)
from copperhead.schematic.output.syntax import SHEET_NAME_SIZE
from copperhead.schematic.pages.paper import Paper, choose_paper
from copperhead.schematic.weights import SchematicWeights

_MARGIN = 1
_MOST_TO_ITEMISE = 6  # sheets; the links of more do not all run straight
_TRACKS = 8  # steps that a gutter is likely to need beyond its captions


class DiagramStyle(NamedTuple):
    box_width: int
    caption_width: int
    caption_lines: int
    list_lines: int
    brief: bool = False
    itemised: bool = False  # a line for each signal or bus, with `caption_lines` of them at most

    @property
    def gap(self) -> int:
        """Between two boxes of a column."""
        return (1 if self.itemised else self.caption_lines) * LINE + (2 if self.brief else 4)

    @property
    def head(self) -> int:
        """From a box's top to its first line of text."""
        return 4 if self.brief else 6


_STYLES = (DiagramStyle(40, 26, 3, 3), DiagramStyle(36, 22, 2, 2), DiagramStyle(30, 22, 1, 1, brief=True))
_ITEMISED = tuple(DiagramStyle(width, 26, 36, 6, itemised=True) for width in (44, 34))
TextLine = tuple[str, str]  # words, and the style of their letters


class DiagramPlan(NamedTuple):
    style: DiagramStyle
    diagram: Diagram
    texts: list[list[TextLine]]  # by sheet
    captions: dict[SheetLink, list[str]]
    faults: float


def plan_diagram(
    children: list[ChildSheet],
    summaries: list[SheetSummary],
    links: list[SheetLink],
    papers: Sequence[Paper],
    weights: SchematicWeights,
) -> tuple[Paper, DiagramPlan]:
    """Plans the wordiest diagram on the smallest paper; the brief style is a last resort."""
    for style in _ITEMISED if len(children) <= _MOST_TO_ITEMISE else ():
        plans_of_style = _Planner(children, summaries, links, style, weights).plans_on(papers[0])
        if plan := next((each for each in plans_of_style if _has_ribbons(each, links)), None):
            return papers[0], plan
    tries = [(paper, style) for paper in papers for style in _STYLES[:-1]] + [(papers[-1], _STYLES[-1])]
    for paper, style in tries:
        planner = _Planner(children, summaries, links, style, weights)
        if plans := list(planner.plans_on(paper)):
            return paper, min(plans, key=lambda plan: plan.faults)
    count = max(2, math.isqrt(sum(planner.heights) // 36))
    plan = planner.plan(count, (10**6, sum(planner.heights) * 3 // 2 // count))
    return choose_paper(*(extent + 2 * _MARGIN for extent in plan.diagram.size)), plan


def _has_ribbons(plan: DiagramPlan, links: list[SheetLink]) -> bool:
    """Whether every link runs straight across, with all its rows facing both boxes."""
    boxes, routes, _ = plan.diagram
    return len(routes) == len(links) and all(
        len({y for _, y in route.points}) == 1
        and all(boxes[sheet][1] <= route.caption_at[1] for sheet in route.link[:2])
        for route in routes
    )


def _itemise(signals: Sequence[str], width: float, most: int) -> list[str]:
    entries = collapse_ranges(signals)
    if len(entries) <= most:
        return [clip_text(name, width) for name in entries]
    more = sum(list(entries.values())[most - 1 :])
    return [*(clip_text(name, width) for name in list(entries)[: most - 1]), f"+{more} more"]


class _Planner:
    def __init__(
        self,
        children: list[ChildSheet],
        summaries: list[SheetSummary],
        links: list[SheetLink],
        style: DiagramStyle,
        weights: SchematicWeights,
    ) -> None:
        self.weights = weights
        self.children, self.summaries, self.links, self.style = children, summaries, links, style
        self.backbone = find_backbone(links)
        extra = [link for link in links if link not in self.backbone][: self.weights.extra_links]
        self.shown = [link for link in links if link in self.backbone or link in extra]
        width = style.caption_width * STEP
        self.captions = {
            link: _itemise(link.signals, width, style.caption_lines)
            if style.itemised
            else format_list(collapse_ranges(link.signals), width, style.caption_lines)
            for link in self.shown
        }
        self._text = cache(self._lines)
        degree = Counter(sheet for link in self.shown for sheet in link[:2])
        ports = (1 if style.itemised else style.caption_lines) * LINE + 2
        # What each sheet is likely to take of its column.
        self.heights = [
            max(self._size(sheet, text)[1], ports * degree[sheet] // 2) + style.gap
            for sheet, text in enumerate(self._texts(self.shown))
        ]

    def plans_on(self, paper: Paper) -> Iterator[DiagramPlan]:
        width, height = paper.width - 2 * _MARGIN, paper.height_above_title - 2 * _MARGIN
        gutter = self.style.caption_width + _TRACKS
        most = min((width + gutter) // (self.style.box_width + gutter), len(self.children))
        most = min(most, max(3, math.isqrt(2 * len(self.children))))
        for count in range(most, max(0, most - 2), -1):
            if sum(self.heights) <= count * (height + self.style.gap):
                plan = self.plan(count, (width, height))
                if plan.diagram.size[0] <= width and plan.diagram.size[1] <= height:
                    yield plan

    def plan(self, count: int, room: Cell) -> DiagramPlan:
        """Links that tangle the diagram or make it too large give way, one by one, to a note."""
        columns = assign_columns(self.heights, self.shown, count, room[1] + self.style.gap, self.weights)
        drawn = filter_reachable(columns, self.shown)
        extents = {
            link: (max(map(_measure_text, lines)), len(lines)) for link, lines in self.captions.items()
        }
        while True:
            texts = self._texts(drawn)
            sizes = [self._size(sheet, text) for sheet, text in enumerate(texts)]
            own = {link: extents[link] for link in drawn}
            diagram = draw_diagram(columns, sizes, own, self.style.gap, room[1], itemised=self.style.itemised)
            crossed = count_crossings(diagram.routes)
            too_large = diagram.size[0] > room[0] or diagram.size[1] > room[1]
            spare = [link for link in drawn if link not in self.backbone or self.style.brief]
            tangled = [link for link in spare if crossed[link] > self.weights.max_link_crossings]
            culprits = spare if too_large else tangled
            if not culprits:
                faults = crossed.total() / 2 + sum(
                    self._loss(link) for link in self.links if link not in drawn
                )
                faults += sum(len(route.points) > 2 for route in diagram.routes) / 4
                return DiagramPlan(self.style, diagram, texts, self.captions, faults)
            drawn.remove(max(culprits, key=lambda link: (crossed[link] + 0.5) / self._loss(link)))

    def _loss(self, link: SheetLink) -> float:
        """What the reader misses if the link has no line."""
        return (1 + math.log(len(link.signals))) * (3 if link in self.backbone else 1)

    def _texts(self, drawn: list[SheetLink]) -> list[list[TextLine]]:
        others: list[list[int]] = [[] for _ in self.children]
        have_lines = {link[:2] for link in drawn}
        for first, second in (link[:2] for link in self.links if link[:2] not in have_lines):
            others[first].append(second)
            others[second].append(first)
        return [self._text(sheet, tuple(noted)) for sheet, noted in enumerate(others)]

    def _lines(self, sheet: int, noted: tuple[int, ...]) -> list[TextLine]:
        """`noted` are the sheets that this one shares signals with, but no line."""
        if not self.children[sheet].file:
            return []
        summary, width, most = self.summaries[sheet], (self.style.box_width - 4) * STEP, self.style.list_lines
        groups = [] if summary.groups == [self.children[sheet].name] else summary.groups
        few = min(2, most)
        holds = [(line, "bold") for line in format_list(groups, width, most)]
        holds += [(line, "") for line in format_list(summary.parts, width, most)]
        rails = format_list(summary.makes, width, few, "Supplies ") + format_list(
            summary.uses, width, few, "Uses "
        )
        also = format_list([self.children[other].name for other in noted], width, few, "Also to ")
        if self.style.brief:
            holds, rails = holds[:1], rails[:1]
        return holds + [(line, "italic") for line in rails + also]

    def _size(self, sheet: int, text: list[TextLine]) -> Cell:
        child, style = self.children[sheet], self.style
        if not child.file:
            return child.panels[0].width, child.panels[0].height
        if style.brief:
            return max(style.box_width, _measure_text(child.name) + 4), style.head + len(text) * LINE
        widest = max(_measure_text(child.name, SHEET_NAME_SIZE), _measure_text(f"File: {child.file}"))
        return max(style.box_width, widest + 4), style.head + len(text) * LINE + 4


def _measure_text(words: str, size: float = SIZE) -> int:
    return math.ceil(measure_text_width(escape_text(words), size) / STEP)
