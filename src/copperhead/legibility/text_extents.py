"""Finds the ink of every text on a sheet.

The tests hold it against the plots of KiCad 9, for Latin, Greek, Cyrillic and common signs. Other glyphs are
estimated.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from copperhead.geometry import LEFT, RIGHT, UP, Box, Orientation, Point, merge_boxes
from copperhead.kicad.library.symbols import Pin, Symbol
from copperhead.kicad.schematic.items import (
    Label,
    PlacedSymbol,
    SheetField,
    SheetSymbol,
    SheetText,
    TextBox,
    TextStyle,
)
from copperhead.kicad.schematic.reader import Sheet
from copperhead.legibility.display import Display, resolve_text
from copperhead.legibility.text_layout import PEN, compute_pen_width, find_field_centre, set_text, wrap_text

_NOTE_RISE = 0.25  # KiCad lifts free text by this much, whichever way it runs
_PIN_TEXT_GAP = 0.1016 + PEN


class TextExtent(NamedTuple):
    """One line of text, or a whole field."""

    text: str
    box: Box
    upright: bool  # it reads from the bottom up
    kind: str  # field, label, note, or "pin" for what a library symbol itself writes
    ref: str = ""  # of the symbol that it belongs to
    face: str = ""  # an outline font, for which `box` is only a guess
    paragraph: str = ""  # shared by the lines of one note


def measure_sheet_texts(sheet: Sheet, display: Display) -> list[TextExtent]:
    """Measures fields, labels and notes: the texts that the sheet's author placed."""
    variables = display.sheet_variables(sheet)
    found: list[TextExtent] = []
    for placed in sheet.symbols:
        found += _symbol_fields(placed, variables)
    for label in sheet.labels:
        found += measure_label(label, display, variables)
    for box in sheet.sheet_symbols:
        found += _measure_sheet_symbol(box, display, variables)
    for note in sheet.texts:
        at = note.at[0], note.at[1] - _NOTE_RISE
        lines = _lines(resolve_text(note.text, variables), note.style, at, _is_upright(note), "note")
        # A part's note is drafted as one italic text for each line, all at one x.
        paragraph = str(at[0] if note.style.italic else at)
        found += (line._replace(paragraph=paragraph) for line in lines)
    for text_box in sheet.text_boxes:
        found += _measure_text_box(text_box, variables)
    return found


def _is_upright(text: SheetText) -> bool:
    return text.angle % 180 == 90


def _lines(
    text: str, style: TextStyle, at: Point, upright: bool, kind: str, ref: str = ""
) -> Iterator[TextExtent]:
    if style.hidden or style.height <= 0 or (text == "~" and kind != "field"):  # a lone ~ stands for no text
        return
    x, y = at
    for line, (left, top, right, bottom) in set_text(text, style):
        if upright:
            left, top, right, bottom = top, -right, bottom, -left
        yield TextExtent(line, Box(x + left, y + top, x + right, y + bottom), upright, kind, ref, style.face)


def _rotate(text: SheetText, words: str, turn: Orientation, kind: str, ref: str = "") -> Iterator[TextExtent]:
    """Text that follows its symbol round, yet is never drawn mirrored or upside down."""
    dx, dy = turn.apply(Orientation(text.angle).apply(find_field_centre(words, text.style)))
    centred = text.style._replace(align="center", baseline="center")
    upright = (text.angle + turn.angle) % 180 == 90
    if lines := list(_lines(words, centred, (text.at[0] + dx, text.at[1] + dy), upright, kind, ref)):
        yield lines[0]._replace(text=words, box=merge_boxes(line.box for line in lines))


def _measure_named(field: SheetField, words: str) -> str:
    return f"{field.name}: {words}" if field.shows_name else words


def _loose_field(field: SheetField, words: str) -> Iterator[TextExtent]:
    """A field of a sheet symbol or a label, neither of which turns its fields."""
    return _lines(
        _measure_named(field, words), field.text.style, field.text.at, _is_upright(field.text), "field"
    )


def _symbol_fields(placed: PlacedSymbol, variables: dict[str, str]) -> Iterator[TextExtent]:
    for field in placed.fields:
        if field.text.style.hidden:
            continue
        words = field.text.text
        if field.name == "Reference":
            words = placed.ref + (_unit_letters(placed.unit) if len(placed.symbol.units) > 1 else "")
        own = {name.upper(): text for name, text in placed.properties.items()} if "${" in words else {}
        words = _measure_named(field, resolve_text(words, ChainMap(own, variables)))
        yield from _rotate(field.text, words, placed.orientation, "field", placed.ref)


def _unit_letters(unit: int) -> str:
    rounds, letter = divmod(unit - 1, 26)
    return (_unit_letters(rounds) if rounds > 0 else "") + chr(ord("A") + letter)


def measure_label(label: Label, display: Display, variables: Mapping[str, str]) -> Iterator[TextExtent]:
    """Measures a label. Its angle gives only the axis; its alignment says which way the name runs."""
    text, style = label.text, label.text.style
    along, across = 0.0, 0.0
    if label.kind == "label":
        across = -display.text_offset * style.height - compute_pen_width(style, style.width / 8)
    elif label.kind == "global_label":
        pointed = label.shape in ("input", "bidirectional", "tri_state")
        along, across = (display.label_margin + 0.75 * pointed) * style.height, 0.0715 * style.height
    else:
        along = display.text_offset * style.height + style.width
    style = style._replace(baseline="bottom" if label.kind == "label" else "center")
    upright = _is_upright(text)
    dx, dy = Orientation(90 if upright else 0).apply((-along if style.align == "right" else along, across))
    if label.kind != "netclass_flag":
        at = text.at[0] + dx, text.at[1] + dy
        yield from _lines(resolve_text(text.text, variables), style, at, upright, "label")
    for field in label.fields:
        if "${INTERSHEET_REFS}" not in field.text.text:  # page numbers, which KiCad hides by default
            yield from _loose_field(field, resolve_text(field.text.text, variables))


def _measure_sheet_symbol(
    box: SheetSymbol, display: Display, variables: Mapping[str, str]
) -> Iterator[TextExtent]:
    for field in box.fields:
        is_file = field.text.text == box.file and field.name != "Sheetname"
        prefix = "File: " if is_file and not field.shows_name else ""
        yield from _loose_field(field, prefix + resolve_text(field.text.text, variables))
    for pin in box.pins:
        inward = pin.text.style._replace(align="right" if pin.text.angle in (0, 90) else "left")
        yield from measure_label(pin._replace(text=pin.text._replace(style=inward)), display, variables)


def _measure_text_box(item: TextBox, variables: Mapping[str, str]) -> Iterator[TextExtent]:
    style, upright = item.text.style, _is_upright(item.text)
    room = Orientation(270 if upright else 0).apply_box(item.box.grown(-item.margin))
    x = {"left": room.left, "center": room.centre[0], "right": room.right}[style.align]
    y = {"top": room.top, "center": room.centre[1], "bottom": room.bottom}[style.baseline]
    words = wrap_text(resolve_text(item.text.text, variables), style, room.width)
    return _lines(words, style, Orientation(90 if upright else 0).apply((x, y)), upright, "note")


def measure_symbol_texts(
    symbol: Symbol, unit: int, turn: Orientation, alternates: Mapping[str, str]
) -> Iterator[TextExtent]:
    """Measures pin names, pin numbers and the symbol's own texts, from its origin."""
    for pin in symbol.unit_pins(unit):
        if not pin.hidden:
            yield from _measure_pin_texts(symbol, pin, alternates.get(pin.number, pin.name), turn)
    for item in symbol.unit_items(unit, "text"):
        if not item.flag("private"):
            x, y = item.point("at")
            angle = 90 if item.child("at").number(3) else 0  # in tenths of a degree here
            text = SheetText(item.atom(1), turn.apply((x, -y)), angle, TextStyle.of(item))
            yield from _rotate(text, resolve_text(text.text, {}), turn, "pin")


def _measure_pin_texts(symbol: Symbol, pin: Pin, name: str, turn: Orientation) -> Iterator[TextExtent]:
    outward, tip, root = turn.apply(pin.outward), turn.apply(pin.at), turn.apply(pin.root)
    upright = outward not in (LEFT, RIGHT)
    name = resolve_text(name, {}) if symbol.shows_pin_names else ""
    offset = symbol.pin_name_offset

    def beside(words: str, size: float, baseline: str) -> Iterator[TextExtent]:
        gap = _PIN_TEXT_GAP if baseline == "top" else -_PIN_TEXT_GAP
        x, y = (tip[0] + root[0]) / 2, (tip[1] + root[1]) / 2
        at = (x + gap, y) if upright else (x, y + gap)
        return _lines(words, TextStyle(size, size, "center", baseline), at, upright, "pin")

    if offset > 0:
        at = root[0] - outward[0] * offset, root[1] - outward[1] * offset
        align = "right" if outward in (RIGHT, UP) else "left"
        yield from _lines(name, TextStyle(pin.name_size, pin.name_size, align), at, upright, "pin")
    else:
        yield from beside(name, pin.name_size, "bottom")
    if symbol.shows_pin_numbers:
        yield from beside(
            resolve_text(pin.number, {}), pin.number_size, "top" if name and offset <= 0 else "bottom"
        )
