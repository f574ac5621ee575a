"""The shape of a note in `schematic.intent.json`: free text or a small table, for a group's box."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from copperhead.design.circuit import Note
from copperhead.design.schema import CONTROL, Prose, Strict

MAX_NOTES = 1_000
MAX_NOTE_TEXT = 4_000
MAX_LINES = 80  # of a text, and rows of a table
MAX_COLUMNS = 12
MAX_CELL_TEXT = 200


def tidy_lines(text: str) -> str:
    """Drops what leaves no ink: blank lines around the text, and spaces at the ends of its lines."""
    return "\n".join(line.expandtabs(4).rstrip() for line in text.splitlines()).strip("\n")


def _tidy(value: object) -> object:
    return tidy_lines(value) if isinstance(value, str) else value


def _check_lines(text: str) -> str:
    if found := CONTROL.search(text.replace("\n", "")):
        raise ValueError(f"holds the control character U+{ord(found[0]):04X}. Take it out")
    if text.count("\n") >= MAX_LINES:
        raise ValueError(f"has more than {MAX_LINES} lines, which is the limit. Make two notes of it")
    return text


_Lines = Annotated[str, Field(max_length=MAX_NOTE_TEXT), BeforeValidator(_tidy), AfterValidator(_check_lines)]
_Cell = Annotated[str, Field(max_length=MAX_CELL_TEXT), BeforeValidator(_tidy), AfterValidator(_check_lines)]


class IntentNote(Strict):
    """Words for the reader of the sheet. They change nothing in the circuit."""

    group: Prose = Field(description="The group in whose box it is drawn.")
    text: _Lines = Field("", description="Long lines are wrapped. With a table, it stands above it.")
    table: list[Annotated[list[_Cell], Field(max_length=MAX_COLUMNS)]] = Field(
        [], max_length=MAX_LINES, description="Rows of cells. The first row is the heading."
    )

    def as_note(self) -> Note:
        """Fills short rows up. A table with no word in it is none."""
        columns = max(map(len, self.table)) if any(map(any, self.table)) else 0
        rows = ((*row, *[""] * (columns - len(row))) for row in self.table if columns)
        return Note(self.group, self.text, tuple(rows))
