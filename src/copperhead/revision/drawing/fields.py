"""Changes a placed symbol's fields, and moves one aside that has grown into its neighbours."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from copperhead.geometry import Box, Orientation, snap
from copperhead.kicad.schematic.fields import edit_fields
from copperhead.kicad.schematic.items import PlacedSymbol, SheetField
from copperhead.kicad.sexpr import Node, node
from copperhead.revision.drawing.ink import Ink, measure_symbol, measure_texts, merge_ink
from copperhead.revision.drawing.room import count_overlaps, measure_page
from copperhead.revision.model.document import Document
from copperhead.revision.model.page import Page, Placed

_NUDGE = 0.635  # mm
_SHIFTS = sorted(product(range(-24, 25), range(-16, 17)), key=lambda by: (abs(by[0]) + 1.5 * abs(by[1]), by))


def set_fields(document: Document, page: Page, item: Placed, fields: Mapping[str, str]) -> None:
    """Sets fields to texts as the file spells them."""
    before = item.value[0]
    page.change(item, edit_fields(item.node, fields, page.version))
    clear_fields(document, page, item, before)


def clear_fields(document: Document, page: Page, item: Placed, before: PlacedSymbol) -> None:
    """Moves each field that touches more than it did on the symbol as it was."""
    for index, (old, new) in enumerate(zip(before.fields, item.value[0].fields, strict=False)):
        if new.text.style.hidden or (old == new and before.symbol is item.value[0].symbol):
            continue
        around = measure_page(document, page, [item])
        (was, rest_was), (now, rest) = (
            (_measure(document, page, placed, field), _without(placed, field))
            for placed, field in ((before, old), (item.value[0], new))
        )
        allowed = count_overlaps(
            was, merge_ink([around, measure_symbol(page, rest_was, document.display)]), 0
        )
        ink = merge_ink([around, measure_symbol(page, rest, document.display)])
        if count_overlaps(now, ink, 0) <= allowed:
            continue
        near = Ink([box for box in ink.extents if now[0].grown(30 * _NUDGE).overlaps(box)])
        for dx, dy in ((x * _NUDGE, y * _NUDGE) for x, y in _SHIFTS):
            if not count_overlaps([box.moved(dx, dy) for box in now], near, document.weights.text_clearance):
                page.change(item, _move_field(item.node, index, dx, dy))
                break


def turn_fields(
    document: Document, page: Page, symbol: Node, before: PlacedSymbol, turn: Orientation
) -> Node:
    """Keeps each field where it is and as it reads, on a symbol that is given another orientation."""
    fields = iter(before.fields)

    def keep(child: Node) -> Node:
        if child.atom(0) != "property" or not (
            boxes := _measure(document, page, before, field := next(fields))
        ):
            return child
        angle = (field.text.angle + before.orientation.angle + turn.angle) % 180
        centred = child.with_child(child.child("effects").without("justify"))
        return centred.with_child(node("at", *snap(boxes[0].centre), angle))

    return symbol if turn == before.orientation else symbol.map_children(keep)


def _measure(document: Document, page: Page, placed: PlacedSymbol, field: SheetField) -> list[Box]:
    return measure_texts(page, document.display, symbols=[replace(placed, fields=(field,))])


def _without(placed: PlacedSymbol, field: SheetField) -> PlacedSymbol:
    return replace(placed, fields=tuple(each for each in placed.fields if each is not field))


def _move_field(symbol: Node, index: int, dx: float, dy: float) -> Node:
    field = symbol.children("property")[index]
    at = field.child("at")
    moved = field.with_child(node("at", at.number(1) + dx, at.number(2) + dy, *at[3:]))
    return symbol.map_children(lambda each: moved if each is field else each)
