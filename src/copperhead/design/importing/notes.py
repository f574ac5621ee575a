"""Reads a sheet's free text, text boxes and tables as the notes of its groups and parts."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from copperhead.design.importing.grouping import find_caption, find_group_tag
from copperhead.design.intent.groups import to_group_key
from copperhead.design.intent.note_schema import (
    MAX_CELL_TEXT,
    MAX_COLUMNS,
    MAX_LINES,
    MAX_NOTE_TEXT,
    MAX_NOTES,
    tidy_lines,
)
from copperhead.design.schema import CONTROL
from copperhead.geometry import Box, Point, Segment, merge_boxes
from copperhead.grouping import find_representatives
from copperhead.kicad.markup import SOFT_BREAK, unescape_text
from copperhead.kicad.schematic.items import PlacedSymbol, SheetText
from copperhead.kicad.schematic.reader import Sheet

_LINE, _DROP = 2.54, 0.254  # mm from a part's value to each line of its note, and to the text's anchor
_TITLE_REACH = 2  # mm above a table
_CAPTION_REACH = 6  # mm from a box's top left corner
_SEQUEL = re.compile(r" \(\d+\)$")  # ends the caption of a group's further box


class SheetNote(NamedTuple):
    text: str
    table: tuple[tuple[str, ...], ...]
    at: Point
    texts: tuple[SheetText, ...]  # that show it, in text boxes too
    rules: tuple[Segment, ...] = ()


def describe_notes(sheets: Sequence[Sheet], groups: Mapping[str, Sequence[str]]) -> list[dict[str, Any]]:
    """Builds the intent's `notes`, each with the group that it stands in or nearest to."""
    group_of = {ref: group for group, refs in groups.items() for ref in refs}
    found: dict[str, list[dict[str, Any]]] = {group: [] for group in groups}
    for sheet in sheets if groups else ():
        for note in find_notes(sheet):
            group = _find_group(sheet, note.at, group_of)
            found[group] += ({"group": group, **piece} for piece in _split_to_limits(note))
    return [note for notes in found.values() for note in notes][:MAX_NOTES]


def describe_part_notes(sheets: Sequence[Sheet]) -> dict[str, str]:
    """Gives the `note` of each part under whose value the engine has written one."""
    return {
        part.ref: re.sub(r"(?<=\w-)\n", "", "\n".join(_read(line) for line in lines)).replace("\n", " ")
        for sheet in sheets
        for part, lines in _find_part_notes(sheet).items()
    }


def find_notes(sheet: Sheet) -> list[SheetNote]:
    """Finds the notes on a sheet, column by column. Captions and the notes of parts are none of them."""
    taken = {line for lines in _find_part_notes(sheet).values() for line in lines}
    taken |= {caption for box in sheet.rectangles if (caption := _find_box_caption(sheet, box))}
    taken |= {tag for box in sheet.rectangles if (tag := find_group_tag(sheet, box))}
    free = [text for text in sheet.texts if text not in taken and not _is_in_block_diagram(sheet, text)]
    tables = list(_find_ruled_tables(sheet, free))
    tabled = {text for table in tables for text in table.texts}
    plain = [SheetNote(_read(text), (), text.at, (text,)) for text in free if text not in tabled]
    notes = [*tables, *plain, *_find_boxed_notes(sheet)]
    return sorted((note for note in notes if note.text or any(map(any, note.table))), key=lambda n: n.at)


def _read(text: SheetText) -> str:
    lines = tidy_lines(unescape_text(text.text.replace(SOFT_BREAK, ""))).split("\n")
    return "\n".join(CONTROL.sub("", line) for line in lines)


def _round(point: Point) -> Point:
    return round(point[0], 2), round(point[1], 2)


def _find_part_notes(sheet: Sheet) -> dict[PlacedSymbol, list[SheetText]]:
    italic = {_round(text.at): text for text in sheet.texts if text.style.italic}
    found: dict[PlacedSymbol, list[SheetText]] = defaultdict(list)
    for part in sheet.parts if italic else ():
        for x, y in (field.text.at for field in part.fields if field.name == "Value"):
            while line := italic.get(_round((x, (y := y + _LINE) + _DROP))):
                found[part].append(line)
    return found


def _find_box_caption(sheet: Sheet, box: Box) -> SheetText | None:
    """A box with no part has a caption only as the engine writes one: bold, in its corner."""
    bold = (t for t in sheet.texts if t.style.bold and math.dist(t.at, box[:2]) < _CAPTION_REACH)
    drawn = next((text for text in bold if text.style.baseline == "center"), None)
    return drawn or (find_caption(sheet, box) if any(box.holds(part.at) for part in sheet.parts) else None)


def _is_in_block_diagram(sheet: Sheet, text: SheetText) -> bool:
    """The engine works those words out from the circuit. KiCad's editor anchors a new text otherwise."""
    is_diagram = sheet.sheet_symbols and not sheet.parts and not sheet.wires
    return bool(is_diagram) and (text.style.align, text.style.baseline) == ("left", "center")


def _find_ruled_tables(sheet: Sheet, texts: list[SheetText]) -> Iterator[SheetNote]:
    """Lines that span each other as a grid, with no part in it and one text in a cell at most."""
    across: dict[tuple[float, float], list[Segment]] = defaultdict(list)
    down: dict[tuple[float, float], list[Segment]] = defaultdict(list)
    for line in sheet.lines:
        box = Box.around(line)
        if not box.height:
            across[box.left, box.right].append(line)
        elif not box.width:
            down[box.top, box.bottom].append(line)
    for (left, right), level in across.items():
        heights = {line[0][1] for line in level}
        for top, bottom in (span for span in down if heights.issuperset(span)):
            box = Box(left, top, right, bottom)
            uprights = [line for line in down[top, bottom] if left <= line[0][0] <= right]
            xs, ys = (
                sorted({line[0][0] for line in uprights}),
                sorted(y for y in heights if top <= y <= bottom),
            )
            if xs[:1] + xs[-1:] != [left, right] or any(box.holds(part.at) for part in sheet.symbols):
                continue
            inside = [text for text in texts if box.holds(text.at)]
            cells = [
                [[t for t in inside if a <= t.at[0] < b and c < t.at[1] <= d] for a, b in pairwise(xs)]
                for c, d in pairwise(ys)
            ]
            if inside and sum(bool(cell) for row in cells for cell in row) == len(inside):
                title = [t for t in texts if t.at[0] == left and 0 < top - t.at[1] < _TITLE_REACH][:1]
                table = tuple(tuple("".join(map(_read, cell)) for cell in row) for row in cells)
                rules = (*uprights, *(line for line in level if top <= line[0][1] <= bottom))
                yield SheetNote("".join(map(_read, title)), table, (left, top), (*title, *inside), rules)


def _find_boxed_notes(sheet: Sheet) -> Iterator[SheetNote]:
    """The cells of KiCad's tables are text boxes that share their corners."""
    corners = [
        [_round((x, y)) for x in (box.left, box.right) for y in (box.top, box.bottom)]
        for _, box, _ in sheet.text_boxes
    ]
    leader = find_representatives((own[0], corner) for own in corners for corner in own)
    joined = defaultdict(list)
    for item, own in zip(sheet.text_boxes, corners, strict=True):
        joined[leader[own[0]]].append(item)
    for items in joined.values():
        extent = merge_boxes(item.box for item in items)
        if len(items) == 1 or any(extent.holds(part.at) for part in sheet.parts):
            yield from (SheetNote(_read(text), (), box.corners[0], (text,)) for text, box, _ in items)
            continue
        cells = {_round(box.corners[0]): _read(text) for text, box, _ in items}
        xs, ys = (sorted({at[axis] for at in cells}) for axis in (0, 1))
        table = tuple(tuple(cells.get((x, y), "") for x in xs) for y in ys)
        yield SheetNote("", table, extent.corners[0], tuple(item.text for item in items))


def _find_group(sheet: Sheet, at: Point, group_of: Mapping[str, str]) -> str:
    """A note on a sheet with no part goes with the first group."""
    parts = [part for part in sheet.parts if part.ref in group_of]
    by_key = {to_group_key(group): group for group in group_of.values()}
    for box in sorted((box for box in sheet.rectangles if box.holds(at)), key=lambda b: b.width * b.height):
        if caption := find_group_tag(sheet, box) or _find_box_caption(sheet, box):
            inside = Counter(group_of[part.ref] for part in parts if box.holds(part.at))
            named = by_key.get(to_group_key(_SEQUEL.sub("", caption.text)))
            if named and (named in inside or not inside or _SEQUEL.search(caption.text)):
                return named
            if inside:
                return inside.most_common(1)[0][0]
    nearest = min(parts, key=lambda part: math.dist(part.at, at), default=None)
    return group_of[nearest.ref] if nearest else next(iter(group_of.values()))


def _split_to_limits(note: SheetNote) -> Iterator[dict[str, Any]]:
    """A table that an intent cannot hold becomes text, a row to a line."""
    text, table = note.text, note.table
    cells = [cell for row in table for cell in row]
    if table and (
        len(table[0]) > MAX_COLUMNS
        or any(len(c) > MAX_CELL_TEXT or c.count("\n") >= MAX_LINES for c in cells)
    ):
        text, table = tidy_lines("\n".join([text, *map(" | ".join, table)])), ()
    pieces: list[dict[str, Any]] = []
    while text:
        head = "\n".join(text[:MAX_NOTE_TEXT].split("\n")[:MAX_LINES])
        pieces += [{"text": words}] if (words := tidy_lines(head)) else []
        text = text[len(head) :].lstrip("\n")
    for start in range(0, len(table), MAX_LINES):
        title = pieces.pop() if pieces and not start else {}
        pieces.append(title | {"table": [list(row) for row in table[start : start + MAX_LINES]]})
    yield from pieces
