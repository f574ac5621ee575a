"""Writes into a footprint's source what "Update PCB from Schematic" would copy from its symbol, but nets."""

from __future__ import annotations

from copperhead.kicad.library.symbols import INHERITED_FIELDS
from copperhead.kicad.pcb.dialect import Dialect, derive_uuid
from copperhead.kicad.pcb.graphics import OLDER_FIELDS, read_angle
from copperhead.kicad.pcb.items import BACK, Text
from copperhead.kicad.pcb.netlist import Component
from copperhead.kicad.pcb.reader import read_uuid
from copperhead.kicad.pcb.syntax import build_effects
from copperhead.kicad.sexpr import Node, Quoted, node

_BODY = ("attr", "fp_text", "fp_line", "fp_rect", "fp_circle", "fp_arc", "fp_poly", "pad", "zone", "model")
_AFTER_FIELDS = ("path", "sheetname", "sheetfile", *_BODY)
_FILTERS = "ki_fp_filters"


def link_footprint(source: Node, component: Component, dialect: Dialect) -> Node:
    """Links a footprint to its symbol, keeping other fields. Gives `source` itself if nothing changes."""
    result = Node([source[0], Quoted(component.fp_id), *source[2:]])
    for name, text in _fields(component, dialect).items():
        result = _with_field(result, name, text, dialect)
    if component.paths and result.value("path") not in component.paths:
        result = result.with_child(node("path", Quoted(component.paths[0])), _AFTER_FIELDS)
    if dialect.shows_fields:
        result = result.with_child(node("sheetname", Quoted(component.sheet_name)), ("sheetfile", *_BODY))
        result = result.with_child(node("sheetfile", Quoted(component.sheet_file)), _BODY)
    result = _with_attributes(result, component)
    result = result.map_children(lambda item: _pad(item, component) if item.atom(0) == "pad" else item)
    return source if result == source else result


def as_board_only(source: Node) -> Node:
    """Tells KiCad that no symbol is missing for it."""
    return source.with_child(node("attr", *source.child("attr")[1:], "board_only"), _BODY)


def _fields(component: Component, dialect: Dialect) -> dict[str, str]:
    fields = {"Reference": component.ref, "Value": component.value, **component.fields}
    if not dialect.shows_fields:
        fields = {name: text for name, text in fields.items() if name not in INHERITED_FIELDS}
        fields |= {"Sheetfile": component.sheet_file, "Sheetname": component.sheet_name.split("/")[-2]}
    return fields | ({_FILTERS: component.filters} if component.filters and dialect.shows_fields else {})


def _with_field(source: Node, name: str, text: str, dialect: Dialect) -> Node:
    for index, item in enumerate(source):
        if type(item) is Node and _field_name(item) == name:
            return Node([*source[:index], Node([*item[:2], Quoted(text), *item[3:]]), *source[index + 1 :]])
    heads = [item.atom(0) if type(item) is Node else "" for item in source]
    index = next((index for index, head in enumerate(heads) if head in _AFTER_FIELDS), len(source))
    return Node([*source[:index], dialect.spell(_new_field(source, name, text)), *source[index:]])


def _field_name(item: Node) -> str | None:
    if item.atom(0) == "fp_text":
        return OLDER_FIELDS.get(item.atom(1))
    return item.atom(1) if item.atom(0) == "property" else None


def _new_field(source: Node, name: str, text: str) -> Node:
    if name == _FILTERS:
        return node("property", _FILTERS, Quoted(text))
    back = source.value("layer") == BACK
    look = Text(text, "B.Fab" if back else "F.Fab", (0, 0), justify=frozenset(["mirror"] if back else []))
    return node(
        "property",
        Quoted(name),
        Quoted(text),
        node("at", 0, 0, read_angle(source)),
        node("layer", Quoted(look.layer)),
        node("hide", True),
        node("uuid", derive_uuid(read_uuid(source), name)),
        build_effects(look),
    )


def _with_attributes(source: Node, component: Component) -> Node:
    wanted = {"exclude_from_bom": not component.in_bom, "dnp": component.dnp, "board_only": False}
    words = [word for word in source.child("attr")[1:] if wanted.get(word, True)]
    words += [word for word, on in wanted.items() if on and word not in words]
    return source.with_child(node("attr", *words), _BODY) if words else source.without("attr")


def _pad(pad: Node, component: Component) -> Node:
    pin = component.pins.get(pad.atom(1))
    for head, text in (("pinfunction", pin and pin.pin_name), ("pintype", pin and pin.pin_type)):
        after = ("pintype", "uuid", "tstamp")
        pad = pad.with_child(node(head, Quoted(text)), after) if text else pad.without(head)
    return pad
