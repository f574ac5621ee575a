"""Lays a run of panels out on one page, around the title block.

Ensures: the boxes share their edges and keep out of the title block.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations, pairwise, permutations

from copperhead.schematic.figures.cells import Rect, measure, translate
from copperhead.schematic.pages.alignment import find_aligning_drop, find_shared_lines
from copperhead.schematic.pages.panel import Tile
from copperhead.schematic.pages.paper import ORIGIN, Paper
from copperhead.schematic.pages.tiling import Division, PanelRun, Region, Tiler, clamp_with_margin
from copperhead.schematic.weights import SchematicWeights

_LARGE = 1.5  # A4 areas


def fits(tiler: Tiler, run: PanelRun) -> bool:
    """Tells whether the panels fit one page in this order."""
    if sum(panel.width * panel.height for panel in run) > measure_area(tiler.paper):
        return False
    return any(_list_divisions(tiler, run))


def list_orders(run: PanelRun, weights: SchematicWeights) -> list[PanelRun]:
    """Lists the flow order, then those in which a group that connects to nothing has moved."""
    movable = [panel for panel in run if panel.isolated]
    if not movable or len(run) > weights.max_reordered:
        return [run]
    rest = tuple(panel for panel in run if panel is not movable[-1])
    places = [n for n in range(1, len(run)) if n == len(rest) or not find_shared_lines(rest[n - 1], rest[n])]
    return list(dict.fromkeys([run, *((*rest[:n], movable[-1], *rest[n:]) for n in places if n > 1)]))


def lay_out(tiler: Tiler, runs: list[PanelRun]) -> list[Tile]:
    """Tiles a page. `runs` are orders of the same panels, the preferred first; one has to fit."""
    divisions = (
        list(_list_islands(tiler, runs[0]))
        or list(_list_corners(tiler, runs))
        or [
            division._replace(cost=division.cost + (tiler.weights.moved_panel if run is not runs[0] else 0))
            for run in runs
            for division in _list_divisions(tiler, run)
        ]
    )
    tiles = tiler.choose(divisions, tiler.weights.divisions_followed if len(runs[0]) <= 9 else 5).tiles
    for axis in (0, 1):
        tiles = _align_edges(tiles, axis, tiler.paper, tiler.weights)
    return [Tile(panel, translate(box, (ORIGIN, ORIGIN))) for panel, box in tiles]


def _list_islands(tiler: Tiler, run: PanelRun) -> Iterator[Division]:
    """A small design is one rectangle of boxes in the middle of the page."""
    wide, low = tiler.paper.width, tiler.paper.height_above_title
    if tiler.area(run) >= tiler.weights.sparse_page * wide * low:
        return
    shapes = list(tiler.find_shapes(run))
    if any(panel.sheets for panel in run):  # a block diagram reads from left to right
        shapes = sorted((each for each in shapes if each[0] <= wide), key=lambda each: each[1])[:1]
    for least in shapes:
        if least[0] <= wide and least[1] <= low:
            width, height = (round(extent * tiler.weights.sparse_stretch) + 8 for extent in least)
            width, height = wide if width > 0.85 * wide else width, low if height > 0.85 * low else height
            left, top = (wide - width) // 2, (low - height) // 2
            cost = width * height * 0.5 * abs(math.log(width * low / (height * wide)))
            yield Division(cost, [(run, (left, top, left + width, top + height))])


def _list_corners(tiler: Tiler, runs: list[PanelRun]) -> Iterator[Division]:
    """Boxes that need only a part of a large page stay close to their contents, from its top left."""
    paper, weights = tiler.paper, tiler.weights
    for run in runs if paper.a4s > _LARGE else ():
        for least in (each for each in tiler.find_shapes(run) if paper.holds(*each)):
            is_wide = least[1] <= paper.height_above_title
            most = (
                (paper.width, paper.height_above_title)
                if is_wide
                else (paper.width_beside_title, paper.height)
            )
            width, height = (
                limit if extent + 2 * weights.snug_margin > limit else extent + weights.snug_margin
                for extent, limit in zip(least, most, strict=True)
            )
            if width * height <= weights.snug_page * measure_area(paper):
                skew = abs(math.log(width / height / weights.aspect))
                cost = width * height * skew / 4 / paper.a4s + weights.moved_panel * (run is not runs[0])
                yield Division(cost, [(run, (0, 0, width, height))])


def _list_divisions(tiler: Tiler, run: PanelRun) -> Iterator[Division]:
    paper = tiler.paper
    for box in (
        (0, 0, paper.width, paper.height_above_title),
        (0, 0, paper.width_beside_title, paper.height),
    ):
        if tiler.measure_least(run, 1, box[2]) <= box[3]:
            yield Division(_score_bare_paper([(run, box)], paper, tiler.weights), [(run, box)])
    for first, second in combinations(range(len(run)), 2):
        for axis in (1, 0):
            if parts := _round_the_corner(tiler, (run[:first], run[first:second], run[second:]), axis):
                column_first = tiler.weights.column_first if (axis == 0) == (first > 0) else 0
                yield Division(_score_bare_paper(parts, paper, tiler.weights) + column_first, parts)


def _round_the_corner(tiler: Tiler, runs: tuple[PanelRun, PanelRun, PanelRun], axis: int) -> list[Region]:
    """For axis 1: a band across the top, which may be empty, then what stands beside the title block, then
    what stands above it. For axis 0 the same, with rows and columns exchanged."""
    (band, long, short), paper = runs, tiler.paper
    full, cut = (paper.width, paper.height), (paper.width_beside_title, paper.height_above_title)
    other = 1 - axis
    need = tiler.measure_least(band, axis, full[other])
    if need >= cut[axis]:
        return []
    split = min(cut[other], full[other] - tiler.measure_least(short, other, cut[axis] - need))
    if split <= 0:
        return []
    most = min(
        full[axis] - tiler.measure_least(long, axis, split),
        cut[axis] - tiler.measure_least(short, axis, full[other] - split),
    )
    if most < need:
        return []
    line = 0
    if band:
        share = tiler.area(band) / sum(map(tiler.area, runs))
        line = clamp_with_margin(
            need, most, (share * measure_area(paper) / full[other] + (need + most) / 2) / 2
        )
    boxes = (0, 0, full[other], line), (0, line, split, full[axis]), (split, line, full[other], cut[axis])
    return [(run, box if axis else _transpose(box)) for run, box in zip(runs, boxes, strict=True) if run]


def _transpose(box: Rect) -> Rect:
    return box[1], box[0], box[3], box[2]


def measure_area(paper: Paper) -> int:
    """Measures the room for boxes on a page."""
    below = paper.height - paper.height_above_title
    return paper.width * paper.height_above_title + paper.width_beside_title * below


def _score_bare_paper(parts: list[Region], paper: Paper, weights: SchematicWeights) -> float:
    """Bare paper above the title block looks like an oversight; beside it, more like a margin."""
    bare = measure_area(paper) - sum(math.prod(measure(box)) for _, box in parts)
    margin = len(parts) == 1 and parts[0][1][2] == paper.width
    return (min(weights.title_hole, 6 * bare) + bare / paper.a4s) * (1.1 if margin else 1.5)


def _align_edges(tiles: list[Tile], axis: int, paper: Paper, weights: SchematicWeights) -> list[Tile]:
    """Makes one line of two edges that miss each other by a little."""
    edges = sorted({tile.box[side] for tile in tiles for side in (axis, axis + 2)})
    fixed = {edges[0], edges[-1], (paper.width_beside_title, paper.height_above_title)[axis]}
    fixed |= {tile.box[side] for tile in tiles if tile.panel.family for side in (axis, axis + 2)}
    gone: set[int] = set()
    for old, new in sorted(permutations(edges, 2), key=lambda pair: abs(pair[0] - pair[1])):
        if abs(old - new) > weights.edge_snap:
            break
        if old not in fixed and gone.isdisjoint((old, new)):
            moved = [Tile(panel, _move_edge(box, axis, old, new)) for panel, box in tiles]
            if all(_holds(tile, paper) for tile in moved) and _count_aligned_lines(
                moved
            ) >= _count_aligned_lines(tiles):
                tiles = moved
                gone.add(old)
    return tiles


def _move_edge(box: Rect, axis: int, old: int, new: int) -> Rect:
    left, top, right, bottom = (new if n % 2 == axis and edge == old else edge for n, edge in enumerate(box))
    return left, top, right, bottom


def _holds(tile: Tile, paper: Paper) -> bool:
    width, height = measure(tile.box)
    return width >= tile.panel.width and height >= tile.panel.height and paper.holds(*tile.box[2:])


def _count_aligned_lines(tiles: list[Tile]) -> int:
    return sum(
        find_aligning_drop(a, b, find_shared_lines(a.panel, b.panel)) is not None for a, b in pairwise(tiles)
    )
