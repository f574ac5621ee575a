"""Prints the board's name and revision, where there is room to spare.

Needs: the references in their places.
Ensures: one more text on the front or else on the back, or the same board if neither has room.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import shapely

from copperhead.board.geometry.lattice import build_lattice
from copperhead.board.geometry.shapes import build_outline_shape, build_pad_shape, build_text_shape
from copperhead.board.silkscreen.candidates import STROKE
from copperhead.board.silkscreen.free_space import FreeSpace, build_body_shape, measure_ink
from copperhead.board.silkscreen.weights import DEFAULT_WEIGHTS, SilkscreenWeights
from copperhead.geometry import Box, Point
from copperhead.kicad.markup import escape_text, unescape_text
from copperhead.kicad.pcb.items import Board, Text
from copperhead.kicad.project.rules import Rules
from copperhead.kicad.sexpr import Quoted, node

_WAYS = (("F", 1.5), ("F", 1.2), ("B", 1.5), ("B", 1.2), ("F", 1.0), ("B", 1.0))  # a side and a size
_UNNAMED = "board"  # the stem of a new project's files, which stands in for a title
_STEPS = 80  # places tried along the board


def place_title(
    board: Board, title: str, revision: str, rules: Rules, weights: SilkscreenWeights = DEFAULT_WEIGHTS
) -> Board:
    """Prints the title and revision in the roomiest place."""
    words = _compose(title, revision)
    if not words or board.extent is None or any(text.text == words for text in board.texts):
        return board
    rooms = {side: FreeSpace(board, rules, side) for side in "FB"}
    for side, size in _WAYS:
        size = max(size, rules.limits.min_text_height)
        stroke = round(STROKE * size, 3)
        if at := _find_roomiest(rooms[side], board.extent, measure_ink(words, (size, size), stroke), weights):
            mirror = frozenset({"mirror"} if side == "B" else ())
            text = Text(words, f"{side}.SilkS", at, size=(size, size), thickness=stroke, justify=mirror)
            return replace(board, texts=(*board.texts, text))
    return board


def update_title(before: Board, board: Board, title: str, revision: str, rules: Rules) -> Board:
    """Prints the title elsewhere, if it has come to lie under a part or off the board."""
    if not (old := next((text for text in board.texts if text.text == _compose(title, revision)), None)):
        return board
    if _is_clear(old, board) or not _is_clear(old, before):  # a person has put it there
        return board
    bare = replace(board, texts=tuple(text for text in board.texts if text is not old))
    return place_title(bare, title, revision, rules)


def retitle(board: Board, entries: Mapping[str, str], rules: Rules) -> Board:
    """Sets entries of the title block, as the file spells them. A title that was printed follows."""
    old = block = board.source.child("title_block") or node("title_block")
    for head, text in entries.items():
        if old.value(head) != text:
            block = block.with_child(node(head, Quoted(text)))
    if block is old:
        return board
    board = replace(board, source=board.source.with_child(block, before=("layers",)))
    was, now = ([unescape_text(each.value(head)) for head in ("title", "rev")] for each in (old, block))
    printed = next((text for text in board.texts if text.text == _compose(*was)), None)
    if not printed or was == now:
        return board
    others = tuple(text for text in board.texts if text is not printed)
    if len(words := _compose(*now)) == len(printed.text):
        return replace(board, texts=(*others, replace(printed, text=words)))
    return place_title(replace(board, texts=others), now[0], now[1], rules)


def _is_clear(text: Text, board: Board) -> bool:
    ink, back = build_text_shape(text), text.layer.startswith("B.")
    covers = [build_body_shape(part) for part in board.footprints if part.pose.back == back]
    covers += [build_pad_shape(pad) for pad in board.pads if pad.drill]
    return build_outline_shape(board).covers(ink) and not any(map(ink.intersects, covers))


def _compose(title: str, revision: str) -> str:
    title = "" if title == _UNNAMED else title
    words = "  ".join(filter(None, (" ".join(title.split()), revision.strip() and f"rev {revision.strip()}")))
    return escape_text(words)


def _find_roomiest(room: FreeSpace, extent: Box, ink: Point, weights: SilkscreenWeights) -> Point | None:
    places = build_lattice(extent, max(extent.width, extent.height) / _STEPS, extent.centre)
    half = np.array(ink) / 2 + weights.title_margin
    boxes = np.hstack([places - half, places + half])
    free = room.are_free(boxes)
    if not free.any():
        return None
    places, boxes = places[free], boxes[free]
    air = np.minimum(
        np.minimum(boxes[:, :2] - extent[:2], extent[2:] - boxes[:, 2:]).min(axis=1), weights.title_room
    )
    (near, _), gaps = room.taken.query_nearest(
        shapely.box(*boxes.T), weights.title_room, return_distance=True
    )
    np.minimum.at(air, near, gaps)
    off_centre = abs(places - extent.centre) @ weights.title_off_centre
    x, y = places[
        (off_centre - air + weights.title_via * room.count_vias_under(boxes)).round(6).argmin()
    ].tolist()
    return x, y
