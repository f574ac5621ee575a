"""Gives the sheets of a block diagram their boxes, and runs the links through the gutters between them.

A link starts at the right side of a box, under its caption, and turns only beyond the captions of that
gutter. So no line meets a text. Lines start on even rows and, unless straight, end on odd ones, so no two
run along each other.

Ensures: no line enters a box, and each joins the boxes of its link.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from copperhead.schematic.figures.cells import Cell, Rect, span
from copperhead.schematic.hierarchy.sheet_columns import Columns
from copperhead.schematic.hierarchy.sheet_links import SheetLink

LINE = 2  # steps from one line of text to the next
_TRACK = 2
_LEAST_GUTTER = 16
_END_PITCH = 4


class LinkRoute(NamedTuple):
    link: SheetLink
    start: int  # the sheet that it starts from
    points: list[Cell]
    caption_at: Cell  # where the caption's first line begins


class Diagram(NamedTuple):
    boxes: dict[int, Rect]
    routes: list[LinkRoute]
    size: Cell


class _Leg(NamedTuple):
    link: SheetLink
    start: int
    end: int
    loops: bool  # back to the column that it starts from
    rows: int = 0  # of a ribbon of lines, of which its own is the lowest


def filter_reachable(columns: Columns, links: list[SheetLink]) -> list[SheetLink]:
    """Keeps the links that stay in a column or go to the next."""
    column_of = {sheet: x for x, column in enumerate(columns) for sheet in column}
    return [link for link in links if abs(column_of[link.first] - column_of[link.second]) <= 1]


def count_crossings(routes: list[LinkRoute]) -> Counter[SheetLink]:
    """Counts how often each link is crossed."""
    runs = [(route.link, span(a, b)) for route in routes for a, b in pairwise(route.points)]
    verticals = [(link, run) for link, run in runs if run[0] == run[2]]
    found: Counter[SheetLink] = Counter()
    for link, (left, y, right, _) in runs:
        for other, (x, top, _, bottom) in verticals:
            if left < x < right and top < y < bottom:
                found.update((link, other))
    return found


def draw_diagram(
    columns: Columns,
    sizes: Sequence[Cell],
    captions: dict[SheetLink, Cell],
    gap: int,
    room: int,
    *,
    itemised: bool = False,
) -> Diagram:
    """Places the boxes and routes the links in `captions`, which gives each one's width and lines.

    An `itemised` link is to have a line under each row of its caption, so it needs that room at both ends.
    """
    where = {sheet: (x, row) for x, column in enumerate(columns) for row, sheet in enumerate(column)}
    vertical, legs = [], []
    for link in captions:
        start, end = sorted(link[:2], key=where.__getitem__)
        if where[end] == (where[start][0], where[start][1] + 1):
            vertical.append(_Leg(link, start, end, loops=False))
        else:
            rows = captions[link][1] if itemised else 0
            legs.append(_Leg(link, start, end, where[start][0] == where[end][0], rows))
    needs = [max(size[1], _measure_ports(sheet, legs, captions)) for sheet, size in enumerate(sizes)]
    spans = _place_spans(columns, needs, legs, gap, room)
    boxes: dict[int, Rect] = {}
    routes: list[LinkRoute] = []
    left = 0
    for column in columns:
        right = left + max(sizes[sheet][0] for sheet in column)
        boxes |= {sheet: (left, spans[sheet][0], right, spans[sheet][1]) for sheet in column}
        for leg in (leg for leg in vertical if leg.start in column):
            x = max(left + 2, min((left + right) // 2, right - captions[leg.link][0] - 2))
            top, bottom = spans[leg.start][1], spans[leg.end][0]
            caption_at = x + 2, (top + bottom) // 2 - (captions[leg.link][1] - 1) * LINE // 2
            routes.append(LinkRoute(leg.link, leg.start, [(x, top), (x, bottom)], caption_at))
        crossing, left = _route_gutter([leg for leg in legs if leg.start in column], spans, captions, right)
        routes += crossing
    width = max([right, *(x for route in routes for x, _ in route.points)])
    return Diagram(boxes, routes, (width, max(bottom for _, bottom in spans.values())))


def _measure_headroom(leg: _Leg, captions: dict[SheetLink, Cell]) -> int:
    return captions[leg.link][1] * LINE + 2


def _measure_ports(sheet: int, legs: list[_Leg], captions: dict[SheetLink, Cell]) -> int:
    right = sum(_measure_headroom(leg, captions) for leg in legs if leg.start == sheet)
    ends = [leg.loops for leg in legs if leg.end == sheet]
    ribbons = sum(leg.rows * LINE for leg in legs if leg.end == sheet)
    return max(right + _END_PITCH * sum(ends), _END_PITCH * ends.count(False) + ribbons) + 4


def _place_spans(
    columns: Columns, needs: list[int], legs: list[_Leg], gap: int, room: int
) -> dict[int, Cell]:
    """The top and bottom of each box. The columns are equally high, and busy sheets take the spare room."""
    needs = [need + need % 2 for need in needs]
    least = [sum(needs[sheet] + gap for sheet in column) - gap for column in columns]
    height = max(*least, min(room, max(least) * 3 // 2))
    spans = {}
    for column, used in zip(columns, least, strict=True):
        claims = [1 + 2 * sum(sheet in (leg.start, leg.end) for leg in legs) for sheet in column]
        extras = [(height - used) * claim // sum(claims) // 2 * 2 for claim in claims]
        extras = [min(e, needs[s] * (c // 2) + 4) for e, s, c in zip(extras, column, claims, strict=True)]
        top = (height - used - sum(extras)) // 4 * 2
        for sheet, extra in zip(column, extras, strict=True):
            spans[sheet] = top, top + needs[sheet] + extra
            top = spans[sheet][1] + gap
    return spans


def _route_gutter(
    legs: list[_Leg], spans: dict[int, Cell], captions: dict[SheetLink, Cell], left: int
) -> tuple[list[LinkRoute], int]:
    """The routes that start from one column, and where the next column may begin."""
    if not legs:
        return [], left + _LEAST_GUTTER
    rows = _assign_port_rows(legs, spans, captions)
    first_track = left + max(captions[leg.link][0] for leg in legs) + 5

    def inner_first(leg: _Leg) -> tuple[int, int]:
        start, end = rows[leg]
        return (0, end - start) if leg.loops else (1, -start) if end > start else (2, start)

    tracks: dict[_Leg, int] = {}
    for leg in sorted((leg for leg in legs if rows[leg][0] != rows[leg][1]), key=inner_first):
        top, bottom = sorted(rows[leg])
        beside = (
            x for other, x in tracks.items() if min(rows[other]) - 2 < bottom and top < max(rows[other]) + 2
        )
        tracks[leg] = max(beside, default=first_track - _TRACK) + _TRACK
    right = max(tracks.values(), default=first_track - 4) + 4
    right = max(right, left + _LEAST_GUTTER)
    routes = []
    for leg in legs:
        start, end = rows[leg]
        turns = [(tracks[leg], start), (tracks[leg], end)] if leg in tracks else []
        points = [(left, start), *turns, (left if leg.loops else right, end)]
        routes.append(
            LinkRoute(leg.link, leg.start, points, (left + 3, start - captions[leg.link][1] * LINE))
        )
    return routes, right


def _assign_port_rows(
    legs: list[_Leg], spans: dict[int, Cell], captions: dict[SheetLink, Cell]
) -> dict[_Leg, Cell]:
    """The rows at which each leg starts and ends."""

    def facing(leg: _Leg, sheet: int) -> tuple[int, int]:
        """The row nearest to the other box, and what orders the legs that ask for the same row."""
        own, other = spans[sheet], spans[leg.start + leg.end - sheet]
        if leg.loops:
            return (own[1], 10**6 - other[0]) if other > own else (own[0], -(10**6) - other[0])
        middle = (max(own[0], other[0]) + min(own[1], other[1])) // 2 + 1 + leg.rows * LINE // 2
        return min(max(middle, own[0]), own[1]), other[0]

    near: dict[tuple[_Leg, int], int] = {}  # on the right sides of this column
    for sheet in dict.fromkeys(s for leg in legs for s in (leg.start, leg.end)[: 1 + leg.loops]):
        own = [leg for leg in legs if leg.start == sheet or (leg.loops and leg.end == sheet)]
        own.sort(key=lambda leg: facing(leg, sheet))
        above = [_measure_headroom(leg, captions) if leg.start == sheet else _END_PITCH for leg in own]
        rows = _spread([facing(leg, sheet)[0] for leg in own], above, spans[sheet])
        near |= {(leg, sheet): row for leg, row in zip(own, rows, strict=True)}
    found = {leg: (near[leg, leg.start], near[leg, leg.end]) for leg in legs if leg.loops}
    for sheet in dict.fromkeys(leg.end for leg in legs if not leg.loops):
        own = sorted(
            (leg for leg in legs if leg.end == sheet and not leg.loops), key=lambda g: near[g, g.start]
        )
        starts = [near[leg, leg.start] for leg in own]
        rows = _spread(starts, [_END_PITCH] * len(own), spans[sheet])
        found |= {leg: (y, row - (row != y)) for leg, y, row in zip(own, starts, rows, strict=True)}
    return found


def _spread(targets: list[int], above: list[int], span: Cell) -> list[int]:
    """Even rows inside the span, near the targets and in their order, each with its room above it."""
    rows, last = [], span[0]
    for target, room in zip(targets, above, strict=True):
        last = max(target - target % 2, last + room)
        rows.append(last)
    limit = span[1] - 2
    for index in reversed(range(len(rows))):
        rows[index] = min(rows[index], limit)
        limit = rows[index] - above[index]
    return rows
