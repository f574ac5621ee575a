"""Finds a library id for each part's symbol as its sheet holds it, which is what the netlist rests on."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

from copperhead.design.circuit import OWN_LIBRARY
from copperhead.errors import FormatError
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.library.symbol_syntax import convert_to_kicad_8, rename_symbol
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.schematic.items import PlacedSymbol
from copperhead.kicad.sexpr import Node, Quoted, node

IMPORTED_LIBRARY = "imported"


class SymbolFinder:
    """A symbol that no library has in this very form goes into `rescued`, for a library of the project's."""

    def __init__(self, libraries: Libraries, earlier: Sequence[Symbol]) -> None:
        """`earlier` are the symbols of that library, which a sheet may be using."""
        self._libraries = libraries
        self.rescued = {symbol.name: symbol for symbol in earlier}
        self._found: dict[object, Symbol] = {}

    def find(self, units: Sequence[PlacedSymbol]) -> Symbol:
        """Finds the symbol for the units of one part."""
        alternates = {number: name for unit in units for number, name in unit.alternates.items()}
        key = tuple((unit.unit, unit.symbol) for unit in units), tuple(sorted(alternates.items()))
        if key not in self._found:
            drawn = _as_drawn(units, alternates)
            self._found[key] = self._in_library(drawn) or self._rescue(drawn)
        return self._found[key]

    def _in_library(self, drawn: Symbol) -> Symbol | None:
        nickname = drawn.lib_id.partition(":")[0]
        with contextlib.suppress(FormatError):  # a damaged library is as good as gone
            found = None if nickname == OWN_LIBRARY else self._libraries.symbol(drawn.lib_id)
            # KiCad looks no further than the first library of a nickname, unless that is a draft's copy.
            first = next(iter(self._libraries.named("symbols", nickname)), None)
            if found and first == self._libraries.symbol_origin(drawn.lib_id) and is_alike(found, drawn):
                return found
        return None

    def _rescue(self, drawn: Symbol) -> Symbol:
        stem = to_library_name(drawn.name)
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if name not in self.rescued or is_alike(self.rescued[name], drawn))
        return self.rescued.setdefault(
            name, Symbol(f"{IMPORTED_LIBRARY}:{name}", rename_symbol(drawn.source, name))
        )


def to_library_name(name: str) -> str:
    """Spells a symbol's name as a library can hold it."""
    return re.sub(r'[:/\\"<>{}\s]', "_", name) or "Symbol"


def is_alike(one: Symbol, other: Symbol) -> bool:
    """Tells whether two symbols have the same pins and the same drawing."""

    def looks(symbol: Symbol) -> object:
        lines = [sorted(symbol.outlines(unit)) for unit in symbol.units]
        return Counter(symbol.pins), lines, symbol.is_power

    return looks(one) == looks(other)


def _as_drawn(units: Sequence[PlacedSymbol], alternates: Mapping[str, str]) -> Symbol:
    """Each unit may have been edited on its own, and a pin may have been given another of its functions."""
    first = units[0].symbol
    edited = {unit.unit: unit.symbol for unit in units if unit.symbol.source != first.source}
    source = first.source.without("power")
    if edited:
        source = source.without("symbol")
        source += [section for unit, section in first.sections if unit not in edited]
        source += [part for n, symbol in edited.items() for unit, part in symbol.sections if unit == n]

    def chosen(item: Node) -> Node:
        if item.atom(0) == "symbol":
            return item.map_children(chosen)
        wanted = alternates.get(item.value("number")) if item.atom(0) == "pin" else None
        if other := next((one for one in item.children("alternate") if one.atom(1) == wanted), None):
            pin = Node(["pin", *other[2:4], *(part for part in item[3:] if part is not other)])
            return pin.with_child(node("name", Quoted(other.atom(1)), *item.child("name")[2:]))
        return item

    return Symbol(first.lib_id, convert_to_kicad_8(source.map_children(chosen)))
