"""The intent of a schematic, as the data of its JSON file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from copperhead.design.circuit import natural_key
from copperhead.design.importing.grouping import group_parts
from copperhead.design.importing.nets import describe_nets
from copperhead.design.importing.notes import describe_notes, describe_part_notes
from copperhead.design.importing.symbols import SymbolFinder
from copperhead.design.schema import MAX_TEXT
from copperhead.errors import FormatError
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.netlist import Netlist, NetlistPart
from copperhead.kicad.schematic.items import PlacedSymbol
from copperhead.kicad.schematic.reader import Sheet

_HAVE_KEYS = ("MPN", "LCSC")
_NO_FIELDS = ("reference", "value", "footprint", "")


def describe(sheets: list[Sheet], netlist: Netlist, finder: SymbolFinder) -> dict[str, Any]:
    """Builds the intent's JSON data. Each part must have a reference of its own."""
    units: dict[str, list[PlacedSymbol]] = defaultdict(list)
    for placed in (placed for sheet in sheets for placed in sheet.symbols if placed.ref in netlist.parts):
        if not placed.symbol.source:
            raise FormatError(
                f"The schematic does not hold the symbol {placed.lib_id} of {placed.ref}, so its pins are "
                "unknown. In KiCad, run Tools > Update Symbols from Library and save."
            )
        units[placed.ref].append(placed)
    symbols = {ref: finder.find(units[ref]) for ref in sorted(units, key=natural_key)}
    rails = {unescape_text(placed.value) for sheet in sheets for placed in sheet.symbols if placed.is_power}
    wired = describe_nets(netlist, symbols, rails)
    groups = group_parts(sheets, netlist)
    remarks = describe_part_notes(sheets)
    parts = [
        describe_part(netlist.parts[ref], symbols[ref], group) | _given({"note": _line(remarks.get(ref, ""))})
        for group, refs in groups.items()
        for ref in refs
    ]
    notes = _given({"notes": describe_notes(sheets, groups)})
    return {"version": 1, "parts": parts, **wired, **notes, "hints": describe_hints(sheets[0])}


def describe_part(part: NetlistPart, symbol: Symbol, group: str) -> dict[str, Any]:
    """Builds one entry of the intent's `parts`."""
    fields = {_line(name): _line(text) for name, text in part.fields.items() if text.strip()}
    inherited = {name: _line(unescape_text(text)) for name, text in symbol.inherited_fields.items()}
    optional = {
        "footprint": _line(part.footprint),
        **{name.lower(): fields.get(name) for name in _HAVE_KEYS},
        "dnp": part.dnp,
        "fields": {
            name: text
            for name, text in fields.items()
            if name.casefold() not in _NO_FIELDS and name not in _HAVE_KEYS and text != inherited.get(name)
        },
    }
    return {
        "ref": part.ref,
        "libId": symbol.lib_id,
        "value": _line(part.value),
        "group": group,
        **_given(optional),
        **({} if part.in_bom == symbol.in_bom else {"inBom": part.in_bom}),
        **({} if part.on_board else {"onBoard": False}),
    }


def describe_hints(root: Sheet) -> dict[str, Any]:
    """Builds the `hints` that stand for a title block."""
    block = root.title_block
    texts = {"title": block.title, "date": block.date, "revision": block.revision, "company": block.company}
    # A drawn sheet would show a variable's name and not its text.
    hints = {key: _line(unescape_text(text)) for key, text in texts.items() if "${" not in text}
    comments = [_line(unescape_text(text)) for text in block.comments if text.strip() and "${" not in text]
    return _given({**hints, "comments": comments[:4]})


def _given(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


def _line(text: str) -> str:
    return " ".join(text.replace("\t", " ").splitlines()).strip()[:MAX_TEXT]
