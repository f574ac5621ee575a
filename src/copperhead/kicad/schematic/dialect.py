"""Spells an item, built as KiCad 8 writes it, for the version of the sheet that it goes into."""

from __future__ import annotations

from itertools import count

from copperhead.kicad.sexpr import Node, Quoted, node

# The first version of the file format with each feature.
INSTANCES_IN_SYMBOLS = 20221002  # until then, the root sheet lists every reference
KICAD_7 = 20230121  # rectangles and DNP; fields have no numbers
POWER_BY_VALUE = 20230221  # until then, a power symbol's pin names the net
KICAD_8 = 20231120  # `hide` is `(hide yes)`
_TILDE_IS_TEXT = 20250318  # until then, a lone tilde stands for no text

FIRST_FREE_ID = 4  # KiCad 6 numbers fields, and keeps the lower numbers for its own
_FIELD_IDS = {"Reference": 0, "Value": 1, "Footprint": 2, "Datasheet": 3}
_NEW_IN_7 = ("dnp", "show_name", "do_not_autoplace")


def convert_item(item: Node, version: float) -> Node:
    """Converts a placed or an embedded item."""
    converted = item.map_children(lambda child: convert_item(child, version))
    if version >= _TILDE_IS_TEXT and item.atom(0) in ("name", "number", "property"):
        return Node(Quoted("") if atom == "~" else atom for atom in converted)
    if version < KICAD_8:
        converted = converted.without("exclude_from_sim")
        if item.atom(0) == "effects" and item.flag("hide"):
            converted = node(*converted.without("hide"), "hide")
        if item.atom(0) == "font":
            styles = [style for style in ("bold", "italic") if item.flag(style)]
            converted = node(*converted.without("bold", "italic"), *styles)
    if version < INSTANCES_IN_SYMBOLS:
        converted = converted.without("instances")
    if version < KICAD_7 and item.atom(0) in ("symbol", "property"):
        converted = _number_fields(converted.without(*_NEW_IN_7))
    return converted


def _number_fields(symbol: Node) -> Node:
    free = count(FIRST_FREE_ID)

    def number(item: Node) -> Node:
        if item.atom(0) != "property":
            return item
        own = _FIELD_IDS[item.atom(1)] if item.atom(1) in _FIELD_IDS else next(free)
        return item.with_child(node("id", own), before=("at",))

    return symbol.map_children(number)
