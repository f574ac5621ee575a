"""Gathers the symbols and footprints of a block that KiCad does not ship, into its own libraries."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

from copperhead.design.importing.symbols import is_alike, to_library_name
from copperhead.kicad import install
from copperhead.kicad.library.footprints import Footprint
from copperhead.kicad.library.libraries import FOOTPRINT_SUFFIX, Libraries, Library
from copperhead.kicad.library.symbol_syntax import dump_library, rename_symbol
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.sexpr import Node, Quoted, dump
from copperhead.project.libraries import BLOCK_LIBRARY


class BlockLibraries:
    def __init__(self, block: str) -> None:
        self.nickname = BLOCK_LIBRARY + to_library_name(block)
        self._stock = Libraries()
        self._symbols: dict[str, Symbol] = {}
        self._footprints: dict[str, Footprint] = {}

    @property
    def names(self) -> list[str]:
        """Of the symbols and the footprints that it has taken in."""
        return [*self._symbols, *self._footprints]

    def take_symbol(self, symbol: Symbol) -> str:
        """Gives the id by which any project finds it."""
        stock = self._stock.symbol(symbol.lib_id)
        if stock and _is_stock(self._stock.symbol_origin(symbol.lib_id)) and is_alike(stock, symbol):
            return symbol.lib_id
        known = (name for name, each in self._symbols.items() if each.lib_id == symbol.lib_id)
        name = next(known, "") or _choose_name(symbol.name, self._symbols)
        self._symbols[name] = symbol
        return f"{self.nickname}:{name}"

    def take_footprint(self, footprint: Footprint) -> str:
        """Likewise. One whose pads differ from KiCad's is taken in too, since the layout is made for it."""
        stock = self._stock.footprint(footprint.fp_id)
        is_shipped = stock and _is_stock(self._stock.footprint_origin(footprint.fp_id))
        if stock and is_shipped and has_same_pads(stock, footprint):
            return footprint.fp_id
        known = (name for name, each in self._footprints.items() if each.fp_id == footprint.fp_id)
        name = next(known, "") or _choose_name(footprint.name or footprint.fp_id, self._footprints)
        self._footprints[name] = footprint
        return f"{self.nickname}:{name}"

    def plan_writes(self, folder: Path) -> dict[Path, str]:
        """Plans its files, beside the block's."""
        symbols = [
            Symbol(f"{self.nickname}:{name}", rename_symbol(symbol.source, name))
            for name, symbol in self._symbols.items()
        ]
        writes = {folder / f"{self.nickname}.kicad_sym": dump_library(symbols)} if symbols else {}
        for name, footprint in self._footprints.items():
            renamed = Node([footprint.source[0], Quoted(name), *footprint.source[2:]])
            writes[folder / f"{self.nickname}.pretty" / (name + FOOTPRINT_SUFFIX)] = dump(renamed) + "\n"
        return writes


def has_same_pads(one: Footprint, other: Footprint) -> bool:
    """Tells whether a layout for the one suits the other."""
    return sorted(_list_pads(one)) == sorted(_list_pads(other))


def _is_stock(library: Library | None) -> bool:
    """Whichever table names it."""
    folders = install.find_stock_folder("symbols"), install.find_stock_folder("footprints")
    return library is not None and library.path.parent in folders


def _choose_name(wanted: str, taken: Collection[str]) -> str:
    stem = to_library_name(wanted)
    names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name.casefold() not in map(str.casefold, taken))


def _list_pads(footprint: Footprint) -> Iterator[tuple[str, str, list[float]]]:
    for pad in footprint.pads:
        size = pad.size[::-1] if round(pad.angle) % 180 == 90 else pad.size
        yield pad.number, pad.type, [round(value, 3) for value in (*pad.at, *size)]
