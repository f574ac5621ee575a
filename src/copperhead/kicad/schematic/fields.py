"""Changes symbols' fields in the text of a sheet, and leaves every other byte as it is."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from copperhead.kicad.lossless import rewrite
from copperhead.kicad.schematic.dialect import FIRST_FREE_ID, KICAD_8
from copperhead.kicad.sexpr import Node, Quoted, node, parse


def with_fields(text: str, edits: Mapping[int, Mapping[str, str]]) -> str:
    """Sets fields by name, for each symbol by its index in the sheet. A missing field is added, hidden."""
    top = parse(text.removeprefix("\ufeff"))
    symbols, version = top.children("symbol"), top.child("version").number(1)
    changed = {id(symbols[index]): edit_fields(symbols[index], new, version) for index, new in edits.items()}
    return rewrite(text, top, top.map_children(lambda item: changed.get(id(item), item)), one_line=True)


def with_listed_fields(root_text: str, refs: Collection[str], fields: Mapping[str, str]) -> str:
    """Sets values and footprints in KiCad 6's list in the root sheet, which outranks the symbols' own."""

    def edit(entry: Node) -> Node:
        return _edit_instance(entry, fields) if entry.value("reference") in refs else entry

    top = parse(root_text.removeprefix("\ufeff"))
    return rewrite(root_text, top, _map_path(top, ("symbol_instances", "path"), edit))


def edit_fields(symbol: Node, fields: Mapping[str, str], version: float) -> Node:
    """Sets fields by name, in a file of this version. A missing field is added, hidden."""

    def edit(field: Node) -> Node:
        for name, old in node("symbol", field).properties().items():
            if fields.get(name, old) != old:
                last = max(index for index, item in enumerate(field) if type(item) is not Node)
                return Node([*field[:last], Quoted(fields[name]), *field[last + 1 :]])
        return field

    edited = _map_path(symbol, ("property",), edit)
    for name, text in fields.items():
        if text and name not in symbol.properties():
            last = edited.children("property")[-1:]
            after = edited.index(last[0]) + 1 if last else len(edited)
            edited.insert(after, _build_hidden_field(edited, name, text, version))
    return _map_path(edited, ("instances", "project", "path"), lambda use: _edit_instance(use, fields))


def with_reference(symbol: Node, id_path: str, ref: str, shown: str) -> Node:
    """Sets the reference of one use of a symbol, and the one that its field shows."""

    def edit(use: Node) -> Node:
        return use.with_child(node("reference", Quoted(ref))) if use.atom(1) == id_path else use

    return _map_path(
        edit_fields(symbol, {"Reference": shown}, KICAD_8), ("instances", "project", "path"), edit
    )


def _build_hidden_field(symbol: Node, name: str, text: str, version: float) -> Node:
    ids = [round(found.number(1)) for field in symbol.children("property") if (found := field.child("id"))]
    number = node("id", max(max(ids) + 1, FIRST_FREE_ID)) if ids else None
    at = node("at", symbol.child("at").atom(1, "0"), symbol.child("at").atom(2, "0"), 0)
    hide = node("hide", True) if version >= KICAD_8 else "hide"
    effects = node("effects", node("font", node("size", 1.27, 1.27)), hide)
    return node("property", Quoted(name), Quoted(text), number, at, effects)


def _edit_instance(instance: Node, fields: Mapping[str, str]) -> Node:
    for name in ("Value", "Footprint"):
        if name in fields and instance.child(name.lower()):
            instance = instance.with_child(node(name.lower(), Quoted(fields[name])))
    return instance


def _map_path(item: Node, heads: tuple[str, ...], edit: Callable[[Node], Node]) -> Node:
    """Edits each list that is reached by way of `heads`."""
    if not heads:
        return edit(item)
    return item.map_children(
        lambda each: _map_path(each, heads[1:], edit) if each.atom(0) == heads[0] else each
    )
