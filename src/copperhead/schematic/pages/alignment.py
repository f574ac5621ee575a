"""Sets each panel in its box, so that a line which leaves one box goes on at the same height in the next."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from copperhead.geometry import LEFT, RIGHT, UP
from copperhead.schematic.figures.cells import Cell, Rect
from copperhead.schematic.figures.figure import Figure, LabelMark, PowerMark
from copperhead.schematic.figures.marks import RAIL
from copperhead.schematic.pages.panel import CAPTION_HEIGHT, PADDING, LineEnd, Panel, Tile
from copperhead.schematic.weights import SchematicWeights

_FLOW = {"input": LEFT, "output": RIGHT}  # the side that a label belongs to, whichever way it was drawn
_RISER = 4  # the most steps between a rail's symbol and its line
_OVERHANG = 12  # how far a last capacitor and its text may stand beyond a rail's symbol
_MOST_SHIFT = 16  # steps that two panels leave their middles for a rail or a bus, which shows little flow
_LEAST_LINE = 5  # a shorter run is only the stub of a supply pin


class SharedLines(NamedTuple):
    drops: tuple[int, ...]  # for each shared line, how much lower the second panel stands if it is straight
    signals: int  # how many of the lines are not rails
    area: int  # of the smaller panel

    def weigh(self, weights: SchematicWeights) -> float:
        """Rates the lines: one or two signals are a path to follow; a bus, a rail or a tiny group less so."""
        kind = 1.0 if not self.signals else weights.signal_path if self.signals <= 2 else weights.bus_path
        return kind * min(1, self.area / weights.min_stage)


def find_line_ends(figure: Figure, ink: list[Rect]) -> tuple[tuple[LineEnd, ...], tuple[LineEnd, ...]]:
    """Finds the lines that enter at the left, and those that leave at the right. Labels come first."""
    rows: dict[int, Cell] = {}

    def span(y: int) -> Cell:
        if y not in rows:
            on_row = [rect for rect in ink if rect[1] <= y <= rect[3]] or [(0, y, 0, y)]
            rows[y] = min(rect[0] for rect in on_row), max(rect[2] for rect in on_row)
        return rows[y]

    ends: dict[Cell, list[LineEnd]] = {LEFT: [], RIGHT: []}
    for mark in figure.marks:
        if isinstance(mark, LabelMark) and mark.shape and mark.direction in ends:
            (x, y), way = mark.at, mark.direction
            if abs(span(y)[way == RIGHT] - x) <= len(mark.net) + _OVERHANG:
                ends[way].append(LineEnd(mark.net, y, is_rail=False))
            if _FLOW.get(mark.shape, way) != way:
                ends[_FLOW[mark.shape]].append(LineEnd(mark.net, y, is_rail=False))
    for net, (x, y) in _find_rail_feet(figure):
        left, right = x - span(y)[0], span(y)[1] - x
        if min(left, right) <= _OVERHANG and max(left, right) >= _LEAST_LINE:
            ends[LEFT if left < right else RIGHT].append(LineEnd(net, y, is_rail=True))
    return tuple(ends[LEFT]), tuple(ends[RIGHT])


def _find_rail_feet(figure: Figure) -> Iterator[tuple[str, Cell]]:
    """Where a rail's symbol stands on a horizontal wire."""
    for mark in figure.marks:
        if isinstance(mark, PowerMark) and mark.glyph == RAIL and mark.direction == UP:
            x, top = mark.at
            horizontal = [
                wire.rect for wire in figure.wires if wire.net == mark.net and wire.a[1] == wire.b[1]
            ]
            if rows := [
                y for left, y, right, _ in horizontal if left <= x <= right and 0 <= y - top <= _RISER
            ]:
                yield mark.net, (x, min(rows))


def find_shared_lines(before: Panel, after: Panel) -> SharedLines | None:
    """Finds the lines that leave one panel and enter the next."""
    entering = {end.net: end.y for end in after.entering}
    shared = [end for end in before.leaving if end.net in entering]
    if not shared:
        return None
    signals = sum(not end.is_rail for end in shared)
    drops = dict.fromkeys(end.y - entering[end.net] for end in shared)
    return SharedLines(tuple(drops), signals, min(panel.width * panel.height for panel in (before, after)))


def find_aligning_drop(before: Tile, after: Tile, line: SharedLines | None) -> int | None:
    """Finds the drop that makes a line straight, if the boxes are neighbours and have the room for it."""
    if line is None or before.box[2] != after.box[0]:
        return None
    (high, low), (next_high, next_low) = _find_top_range(before), _find_top_range(after)
    possible = [drop for drop in line.drops if next_high - low <= drop <= next_low - high]
    return min(possible, key=lambda drop: measure_off_centre(before, after, drop), default=None)


def measure_off_centre(before: Tile, after: Tile, drop: int) -> float:
    """Measures how far, between them, the two panels have to leave the middles of their boxes."""
    return abs(drop - (sum(_find_top_range(after)) - sum(_find_top_range(before))) / 2)


def _find_top_range(tile: Tile) -> Cell:
    """The highest and the lowest place for the top of the panel."""
    return tile.box[1] + CAPTION_HEIGHT + PADDING, tile.box[3] - PADDING - tile.panel.content[1]


def place_panels(tiles: list[Tile], weights: SchematicWeights) -> list[Cell]:
    """Finds each panel's top left corner. A panel with no line to follow is about centred."""
    play = [_find_top_range(tile) for tile in tiles]

    def limits(run: dict[int, int]) -> Cell:
        return max(play[i][0] - run[i] for i in run), min(play[i][1] - run[i] for i in run)

    # Panels that move together, as each one's offset from the first. The weightiest lines are joined first.
    run_of = {index: {index: 0} for index in range(len(tiles))}
    lines = [(find_shared_lines(a.panel, b.panel), index) for index, (a, b) in enumerate(pairwise(tiles))]
    for line, index in sorted(lines, key=lambda pair: -pair[0].weigh(weights) if pair[0] else 0):
        drop = find_aligning_drop(tiles[index], tiles[index + 1], line)
        if (
            drop is not None
            and line
            and (
                0 < line.signals <= 2
                or measure_off_centre(tiles[index], tiles[index + 1], drop) <= _MOST_SHIFT
            )
        ):
            shift = run_of[index][index] + drop
            run = run_of[index] | {later: offset + shift for later, offset in run_of[index + 1].items()}
            if limits(run)[0] <= limits(run)[1]:
                run_of |= dict.fromkeys(run, run)
    found = []
    for index, (panel, box) in enumerate(tiles):
        first, last = limits(run_of[index])
        top = first + (last - first) * 2 // 5 + run_of[index][index]
        found.append(((box[0] + box[2] - panel.content[0]) // 2, top))
    return found
