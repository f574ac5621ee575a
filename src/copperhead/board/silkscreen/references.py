"""Prints each part's reference where it can be read once the board is assembled.

Needs: placed parts.
Ensures: each of the given references is beside its part, upright or reading from the right, inside the
board and clear of pads, bodies and other ink. One that has no such place is hidden, as is a mounting
hole's. Nothing else on the board changes.
"""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from copperhead.board.connectivity import groups
from copperhead.board.silkscreen.room import Room, is_mechanical, side_of
from copperhead.board.silkscreen.spots import STROKE, Spots, spots_of
from copperhead.design.circuit import natural
from copperhead.design.roles import letters
from copperhead.geometry import Point
from copperhead.kicad.board_items import Board, PlacedFootprint, Text
from copperhead.kicad.board_rules import Rules
from copperhead.kicad.footprint_placing import with_field

_SIZES = ((1.0, 1.0), (0.8, 0.8), (0.65, 0.8))  # a letter's width and height, the best first
_MOST_ODD = 0.1  # the share of references that may miss the largest size before all give it up
_ROW_PITCH = 26.0  # mm, the most between neighbours in a row; keys are 19.05 apart
_IN_STEP = 2.0  # what it is worth to match the rest of a row
_MISSING = 8.0  # what a row pays for a member that cannot match
_WORD_GAP = 0.45  # mm between labels that follow each other, or they would read as one


def with_readable_references(board: Board, refs: frozenset[str], rules: Rules) -> Board:
    least = rules.limits.min_text_height
    sizes = list(dict.fromkeys((w * max(least / h, 1), max(h, least)) for w, h in _SIZES))
    wanted = {id(part) for part in board.footprints if part.ref in refs and printed_reference(part)}
    texts: dict[int, Text] = {}
    for side in sorted({side_of(part) for part in board.footprints if id(part) in wanted}):
        room = Room(board, rules, side, refs)
        labelled = [pair for pair in room.bodies if id(pair[0]) in wanted and not is_mechanical(pair[0])]
        labelled.sort(key=lambda pair: natural(pair[0].ref))
        for spots, index in _chosen([spots_of(*pair, room, sizes) for pair in labelled], room.gap):
            texts[id(spots.part)] = _text(spots, index, sizes[spots.size[index]])

    def relabelled(part: PlacedFootprint) -> PlacedFootprint:
        if id(part) not in wanted or not (old := printed_reference(part)):
            return part
        return with_field(part, texts.get(id(part)) or replace(old, hidden=True))

    return replace(board, footprints=tuple(map(relabelled, board.footprints)))


def printed_reference(part: PlacedFootprint) -> Text | None:
    shown = (text for text in part.texts if text.layer.endswith(".SilkS") and not text.hidden)
    return next((text for text in shown if text.name == "Reference"), None)


def _text(spots: Spots, index: int, size: Point) -> Text:
    left, top, right, bottom = spots.boxes[index].tolist()
    return Text(
        text=spots.part.ref,
        layer=f"{side_of(spots.part)}.SilkS",
        at=(round((left + right) / 2, 3), round((top + bottom) / 2, 3)),
        angle=0 if spots.upright[index] else 90,
        size=size,
        thickness=STROKE,
        justify=frozenset({"mirror"} if spots.part.pose.back else ()),
        name="Reference",
    )


def _chosen(parts: list[Spots], gap: float) -> list[tuple[Spots, int]]:
    chosen = _Choice(parts, gap).made()
    odd = len(parts) - sum(spots.size[index] == 0 for spots, index in chosen)
    if odd <= _MOST_ODD * len(parts) or not any(spots.size.any() for spots in parts):
        return chosen
    return _Choice([replace(s, cost=np.where(s.size == 0, math.inf, s.cost)) for s in parts], gap).made()


class _Choice:
    """Gives each part one of its spots, so that no two labels meet."""

    def __init__(self, parts: list[Spots], gap: float) -> None:
        self._parts = parts
        self._costs = [spots.cost.copy() for spots in parts]
        self._claims = [_claims(spots, gap) for spots in parts]
        self._taken = np.full((len(parts), 4), math.nan)
        self._choice: dict[int, int] = {}
        for row in _rows(parts):
            self._favour_one_spot(row)

    def made(self) -> list[tuple[Spots, int]]:
        order = sorted(range(len(self._parts)), key=lambda part: np.isfinite(self._costs[part]).sum())
        for part in order:
            self._settle(part)
        for part in order * 2:
            self._improve(part)
        return [(self._parts[part], index) for part, index in sorted(self._choice.items())]

    def _favour_one_spot(self, row: list[int]) -> None:
        costs = np.array([self._costs[part] for part in row])
        for (at, a), (_, b) in combinations(enumerate(row), 2):
            if math.dist(self._parts[a].centre, self._parts[b].centre) < 8:
                costs[at, _meet(self._claims[a], self._claims[b])] = math.inf
        lowest = np.where(np.isfinite(costs), costs, math.inf).min(initial=math.inf)
        best = int(np.minimum(costs, lowest + _MISSING).sum(axis=0).argmin())
        for part in row:
            self._costs[part][best] -= _IN_STEP

    def _settle(self, part: int) -> float:
        """Moves the label to its best free spot, and returns the cost of that."""
        self._put(part, None)
        usable, meets = self._meetings(part)
        if not len(free := usable[~meets.any(axis=1)]):
            return math.inf
        self._put(part, int(free[self._costs[part][free].argmin()]))
        return self._cost(part)

    def _improve(self, part: int) -> None:
        """Tries the better spots that one other label is in the way of, if that can go elsewhere."""
        now = self._settle(part)
        usable, meets = self._meetings(part)
        meets[:, part] = False
        hopeful = np.flatnonzero((meets.sum(axis=1) == 1) & (self._costs[part][usable] < now - 0.2))
        for at in hopeful[np.argsort(self._costs[part][usable[hopeful]], kind="stable")][:12]:
            other = int(meets[at].argmax())
            before, total = (self._choice.get(part), self._choice[other]), now + self._cost(other)
            self._put(part, int(usable[at]))
            if self._settle(other) + self._cost(part) < total:
                return
            self._put(part, before[0])
            self._put(other, before[1])

    def _meetings(self, part: int) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        usable = np.flatnonzero(np.isfinite(self._costs[part]))
        return usable, _meet(self._claims[part][usable, None], self._taken[None])

    def _cost(self, part: int) -> float:
        return float(self._costs[part][self._choice[part]])

    def _put(self, part: int, index: int | None) -> None:
        self._choice.pop(part, None)
        self._taken[part] = math.nan if index is None else self._claims[part][index]
        if index is not None:
            self._choice[part] = index


def _claims(spots: Spots, gap: float) -> NDArray[np.float64]:
    word = max(_WORD_GAP, gap)
    margins = np.where(spots.upright[:, None], (word / 2, gap / 2), (gap / 2, word / 2))
    return spots.boxes + np.hstack([-margins, margins])


def _meet(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.bool_]:
    return (
        (a[..., 0] < b[..., 2]) & (b[..., 0] < a[..., 2]) & (a[..., 1] < b[..., 3]) & (b[..., 1] < a[..., 3])
    )


def _rows(parts: list[Spots]) -> list[list[int]]:
    """Like parts that stand in line, or in a grid."""
    kinds: dict[tuple[str, str, float], list[int]] = defaultdict(list)
    for index, spots in enumerate(parts):
        kinds[spots.part.fp_id, letters(spots.part.ref), round(spots.part.pose.angle % 180, 1)].append(index)

    def in_line(pair: tuple[int, int]) -> bool:
        across, along = sorted(abs(np.subtract(parts[pair[0]].centre, parts[pair[1]].centre)))
        return bool(across < 0.1 and along < _ROW_PITCH)

    rows: dict[int, list[int]] = defaultdict(list)
    pairs = (pair for kind in kinds.values() for pair in combinations(kind, 2))
    for index, leader in enumerate(groups(len(parts), filter(in_line, pairs))):
        rows[leader].append(index)
    return [row for row in rows.values() if len(row) > 1]
