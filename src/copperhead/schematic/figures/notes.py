"""Sets a note's text in lines, and its table in rows and columns. The top left corner is at the origin."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from copperhead.design.circuit import Note
from copperhead.geometry import Point
from copperhead.kicad.font import LINE_PITCH, measure_text_width
from copperhead.kicad.markup import SOFT_BREAK
from copperhead.schematic.figures.cells import STEP, Cell

_TEXT_WIDTH, _CELL_WIDTH = 90, 50  # mm
_TABLE_WIDTH = 220  # mm; the cells of a table that would be wider are wrapped sooner
_MARKED = r"[~_^]\{[^{}]{0,40}\}"  # an overbar or a subscript ends with its line, so it is not broken
_WORD = re.compile(rf"(?:{_MARKED}|\S)+\s*|\s+")
_LETTER = re.compile(rf"{_MARKED}|.")


class NoteText(NamedTuple):
    words: str
    at: Point
    justify: str
    style: str = ""


class SetNote(NamedTuple):
    size: Cell
    texts: tuple[NoteText, ...]
    rules: tuple[tuple[Cell, Cell], ...] = ()


@lru_cache(maxsize=1024)
def set_note(note: Note) -> SetNote:
    """Typesets a note. The text of one with a table ends just above it, by which an import knows it."""
    words = _wrap(note.text, _TEXT_WIDTH)
    width, top = _measure(words) if words else (0, 0)
    if not note.table:
        return SetNote((width, top), (NoteText(words, (0, 0), "left top"),))
    texts = [NoteText(words, (0, top), "left bottom")] if words else []
    top += bool(words)
    most = min(_CELL_WIDTH, _TABLE_WIDTH / len(note.table[0]))
    rows = [[_wrap(cell, most) for cell in row] for row in note.table]
    widths = (max(_measure(cell)[0] for cell in column) + 2 for column in zip(*rows, strict=True))
    xs = list(accumulate(widths, initial=0))
    ys = list(accumulate((max(_measure(cell)[1] for cell in row) + 1 for row in rows), initial=top))
    for row, (high, low) in zip(rows, pairwise(ys), strict=True):
        style = "bold" if high == top and len(rows) > 1 else ""
        texts += [
            NoteText(cell, (x + 1, (high + low) / 2), "left", style)
            for cell, x in zip(row, xs, strict=False)
            if cell
        ]
    rules = [*(((0, y), (xs[-1], y)) for y in ys), *(((x, top), (x, ys[-1])) for x in xs)]
    return SetNote((max(width, xs[-1]), ys[-1]), tuple(texts), tuple(rules))


def _measure(words: str) -> Cell:
    lines = words.split("\n")
    return math.ceil(max(map(measure_text_width, lines)) / STEP), math.ceil(LINE_PITCH * len(lines))


def _wrap(text: str, width: float) -> str:
    return "\n".join(SOFT_BREAK.join(_break_line(line, width)) for line in text.split("\n"))


def _break_line(line: str, width: float) -> Iterator[str]:
    """Breaks after spaces, and within a word that is longer than a line. No character is dropped."""
    filled = ""
    for word in _WORD.findall(line):
        for piece in _LETTER.findall(word) if measure_text_width(word) > width else [word]:
            if filled and measure_text_width((filled + piece).rstrip()) > width:
                yield filled
                filled = ""
            filled += piece
    yield filled
