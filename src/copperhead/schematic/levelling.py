"""Sets each panel in its box, so that a line which leaves one box goes on at the same height in the next."""

from __future__ import annotations

from copperhead.geometry import LEFT, RIGHT, UP, Direction
from copperhead.schematic.figure import Cell, LabelMark, PowerMark, size
from copperhead.schematic.packing import CAPTION_HEIGHT, PADDING, Panel
from copperhead.schematic.paging import Tile

_NEAR_EDGE = 22  # steps from a panel's side within which a mark still counts as the end of a line


def origins(tiles: list[Tile]) -> list[Cell]:
    """Where each panel's top left corner goes. A panel with no line to follow is centred."""
    highest = [tile.box[1] + CAPTION_HEIGHT + PADDING for tile in tiles]
    lowest = [top + size(tile.box)[1] - tile.panel.height for top, tile in zip(highest, tiles, strict=True)]
    runs: list[dict[int, int]] = []  # panels that move together: index -> offset from the first
    for index, tile in enumerate(tiles):
        step = _step(tiles[index - 1], tile) if index else None
        run = {} if step is None else runs[-1] | {index: runs[-1][index - 1] + step}
        if run and max(highest[i] - run[i] for i in run) <= min(lowest[i] - run[i] for i in run):
            runs[-1] = run
        else:
            runs.append({index: 0})
    found = []
    for run in runs:
        first, last = max(highest[i] - run[i] for i in run), min(lowest[i] - run[i] for i in run)
        for index, offset in run.items():
            box, panel = tiles[index].box, tiles[index].panel
            found.append(
                ((box[0] + box[2] - panel.content[0]) // 2, first + (last - first) * 2 // 5 + offset)
            )
    return found


def _step(before: Tile, after: Tile) -> int | None:
    """How much lower than its left neighbour a panel has to stand."""
    if before.box[2] != after.box[0]:
        return None
    leaving, entering = _line_ends(before.panel, RIGHT), _line_ends(after.panel, LEFT)
    return next((leaving[net] - entering[net] for net in leaving if net in entering), None)


def _line_ends(panel: Panel, side: Direction) -> dict[str, int]:
    """The height of each line that ends at that side of the panel, labels first."""
    edge = panel.content[0] if side == RIGHT else 0
    near = [mark for mark in panel.figure.marks if abs(mark.at[0] - edge) <= _NEAR_EDGE]
    near.sort(key=lambda mark: -abs(mark.at[0] - edge))
    ends = {m.net: m.at[1] for m in near if isinstance(m, LabelMark) and m.shape and m.direction == side}
    level = {(wire.net, wire.a[1]) for wire in panel.figure.wires if wire.a[1] == wire.b[1]}
    for mark in near:
        if isinstance(mark, PowerMark) and mark.glyph == "Rail" and mark.direction == UP:
            rows = [y for y in range(mark.at[1], mark.at[1] + 4) if (mark.net, y) in level]
            ends |= {mark.net: rows[0]} if rows else {}
    return ends
