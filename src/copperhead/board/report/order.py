"""Tells where a new part stands out of turn in a numbered row, as VALVE 4 does before VALVE 1."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Set

from copperhead.board.silkscreen.references import has_legend
from copperhead.design.circuit import natural_key
from copperhead.kicad.pcb.items import Board, PlacedFootprint
from copperhead.words import join_and

_IN_LINE = 1.0  # mm
_SHORTEST_ROW = 3  # two parts are in order one way or the other


def explain_broken_rows(board: Board, added: Set[str]) -> Iterator[str]:
    """An update keeps the old parts where they are, so a new one may find room only at the wrong end."""
    alike: dict[tuple[str, str], list[PlacedFootprint]] = defaultdict(list)
    for part in filter(has_legend, board.footprints):
        if numbered := re.fullmatch(r"(\D+)\d+", part.value):
            alike[part.fp_id, numbered[1]].append(part)
    for parts in alike.values():
        new = sorted((part.ref for part in parts if part.ref in added), key=natural_key)
        if new and len(parts) >= _SHORTEST_ROW and (values := _read_row(parts)):
            counted = sorted(values, key=natural_key)
            if values not in (counted, counted[::-1]):
                yield (
                    f"With {join_and(new)}, the row reads {', '.join(values)}, which invites a mistake. "
                    "Lay the board out afresh to put it in order."
                )


def _read_row(parts: list[PlacedFootprint]) -> list[str]:
    """Their values from the left or from the top. Nothing, unless they stand in one line."""
    for across in (0, 1):
        places = [part.pose.at[across] for part in parts]
        if max(places) - min(places) < _IN_LINE:
            return [part.value for part in sorted(parts, key=lambda part: part.pose.at[1 - across])]
    return []
