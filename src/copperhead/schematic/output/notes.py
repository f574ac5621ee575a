"""Writes a note as free text and graphic lines, since KiCad 8 has no table."""

from __future__ import annotations

from copperhead.design.circuit import Note
from copperhead.kicad.sexpr import Node
from copperhead.schematic.figures.cells import Cell, Rect, plus
from copperhead.schematic.figures.notes import set_note
from copperhead.schematic.output import syntax
from copperhead.schematic.output.syntax import derive_uuid

_RULE_WIDTH = 0.15  # mm


def draw_note(note: Note, at: Cell, uuid: str) -> tuple[list[Node], Rect]:
    """Gives the items of a note whose top left corner is `at`, and its extent, in steps of the grid."""
    size, texts, rules = set_note(note)
    items = [
        syntax.build_text(words, (at[0] + x, at[1] + y), justify, derive_uuid(uuid, index), style=style)
        for index, (words, (x, y), justify, style) in enumerate(texts)
    ]
    items += [
        syntax.build_polyline([plus(end, at) for end in rule], _RULE_WIDTH, derive_uuid(uuid, rule))
        for rule in rules
    ]
    return items, (*at, *plus(at, size))
