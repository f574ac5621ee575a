"""What a symbol says about its package, and how two symbols' pinouts compare."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property

from copperhead.design.circuit import OWN_LIBRARY, natural_key
from copperhead.kicad.library.footprint_filters import match_filters
from copperhead.kicad.library.footprints import Pad
from copperhead.kicad.library.index import IndexEntry, list_entries, map_stock_footprints
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.library.part_numbers import is_in_family
from copperhead.kicad.library.symbols import Symbol

_PIN_NUMBER = re.compile(r"[1-9]\d*|(?!S|M|EP|TP|PE)[A-Z]{1,2}[1-9]\d*")  # not MP, SH1 or 0
_PLACEHOLDER = re.compile(r"(PIN|P)?_?\d*|N/?C\d*|N\.C\.?|DNC")
_SYNONYMS = {"VI": "IN", "VIN": "IN", "VO": "OUT", "VOUT": "OUT", "VSS": "GND", "VDD": "VCC"}
_DUAL_ROW = re.compile(r"[A-Z]*(DIP|DIL|SOP)|SO|SOIC")


class Catalogue:
    """The libraries as these checks ask about them. The index is read only once a part gives cause."""

    def __init__(self, libraries: Libraries) -> None:
        self._libraries = libraries

    def pads(self, fp_id: str) -> list[Pad]:
        """Gives the pads that are numbered like pins; none for a footprint that cannot be found."""
        footprint = self._libraries.footprint(fp_id)
        pads = footprint.pads if footprint else ()
        return [pad for pad in pads if pad.type != "np_thru_hole" and _PIN_NUMBER.fullmatch(pad.number)]

    def pad_numbers(self, fp_id: str) -> set[str]:
        """Gives the numbers of those pads."""
        return {pad.number for pad in self.pads(fp_id)}

    def stock_library(self, fp_id: str) -> str:
        """Names KiCad's library that has a footprint of this name. People's own names prove nothing."""
        return self._stock_footprints.get(strip_nickname(fp_id), "")

    def is_drawn_for(self, symbol: Symbol, fp_id: str) -> bool:
        """Tells whether this is the symbol's own footprint, or one in its filters with the same pads."""
        default = get_default_footprint(symbol)
        if default and strip_nickname(default) == strip_nickname(fp_id):
            return True
        if not match_filters(fp_id, get_footprint_filters(symbol)) or not (pads := self.pad_numbers(fp_id)):
            return False
        return pads in (
            self.pad_numbers(default),
            set(filter(_PIN_NUMBER.fullmatch, list_pin_numbers(symbol))),
        )

    def is_foreign(self, symbol: Symbol, fp_id: str) -> bool:
        """Tells whether this is one of KiCad's footprints, of a package that the symbol does not name.

        Old symbols name footprints that no library has any more, which says nothing about this one.
        """
        default, filters = get_default_footprint(symbol), get_footprint_filters(symbol)
        if not self.stock_library(fp_id) or match_filters(fp_id, filters) or _is_of_its_family(symbol, fp_id):
            return False
        if default:
            return bool(self.stock_library(default) or self.pads(default))
        return any(match_filters(name, filters) for name in self._stock_footprints)

    def siblings(self, symbol: Symbol) -> Iterator[Symbol]:
        """Finds the other symbols of the same part, the nearest name first."""
        name = strip_hash(symbol)
        if stem := _stem(name):
            found = [entry for entry in self._symbols if entry.name != name and _stem(entry.name) == stem]
            found.sort(key=lambda entry: (-_shared_start(entry.name, name), len(entry.name), entry.id))
            yield from self._loaded(found)

    def named_by(self, number: str) -> list[Symbol]:
        """Finds the symbols whose name covers the most of a part number."""
        found = [entry for entry in self._symbols if is_in_family(entry.name, number)]
        longest = max((len(entry.name) for entry in found), default=0)
        return list(self._loaded([entry for entry in found if len(entry.name) == longest]))

    def _loaded(self, found: list[IndexEntry]) -> Iterator[Symbol]:
        return filter(None, (self._libraries.symbol(entry.id) for entry in found))

    @cached_property
    def _symbols(self) -> list[IndexEntry]:
        return list_entries(self._libraries, "symbols")

    @cached_property
    def _stock_footprints(self) -> Mapping[str, str]:
        return map_stock_footprints()


def strip_nickname(fp_id: str) -> str:
    """Drops the nickname, since people archive footprints under their own."""
    return fp_id.rpartition(":")[2]


def strip_hash(symbol: Symbol) -> str:
    """Gives the name without the hash that a draft adds when it redraws a library's symbol."""
    is_ours = symbol.lib_id.startswith(f"{OWN_LIBRARY}:")
    return re.sub(r"_[0-9a-f]{8}$", "", symbol.name) if is_ours else symbol.name


def get_default_footprint(symbol: Symbol) -> str:
    """Gives the footprint that the symbol's library names for it, if any."""
    return symbol.properties.get("Footprint", "").strip("~ ")


def get_footprint_filters(symbol: Symbol) -> str:
    """Gives the symbol's footprint filters, with spaces between them."""
    return symbol.properties.get("ki_fp_filters", "").strip()


def list_pin_numbers(symbol: Symbol) -> set[str]:
    """Gives the numbers of all pins, hidden and unconnected ones too."""
    return {pin.number for pin in symbol.pins if pin.number}


def map_pin_functions(symbol: Symbol) -> dict[str, set[str]]:
    """Gives the pin numbers of each name that says what a pin does."""
    found: dict[str, set[str]] = defaultdict(set)
    for pin in symbol.pins:
        name = re.sub(r"[~{}_]", "", pin.name).upper()
        if pin.type != "no_connect" and not _PLACEHOLDER.fullmatch(name):
            found[_SYNONYMS.get(name, name)].add(pin.number)
    return found


def describe_moved_pins(symbol: Symbol, other: Symbol) -> list[str]:
    """Describes each function that the two symbols have on different pins."""
    own, theirs = map_pin_functions(symbol), map_pin_functions(other)
    return [
        f"{name} on pin {min(theirs[name], key=natural_key)}, not {min(own[name], key=natural_key)}"
        for name in sorted(own.keys() & theirs.keys())
        if own[name].isdisjoint(theirs[name])
    ]


def _is_of_its_family(symbol: Symbol, fp_id: str) -> bool:
    """Tells whether a footprint outside the symbol's filters is only another size of its package."""
    package = _package(strip_nickname(fp_id))
    if default := get_default_footprint(symbol):
        return package == _package(strip_nickname(default))
    # Logic and op-amp symbols serve every dual-row package, though their filters may name only one.
    family = re.split(r"[^A-Z]", package)[0]
    listed = [
        re.split(r"[^A-Z]", each.upper().lstrip("*"))[0] for each in get_footprint_filters(symbol).split()
    ]
    if _DUAL_ROW.fullmatch(family):
        return any(map(_DUAL_ROW.fullmatch, listed))
    return family in listed and family not in ("TO", "SOT")  # whose number, not their letters, is the family


def _package(name: str) -> str:
    """SOIC-8 for SOIC-8_3.9x4.9mm_P1.27mm."""
    return name.upper().partition("_")[0]


@cache
def _stem(name: str) -> tuple[str, ...]:
    """The letters that a name begins with, and all its figures: what a package's suffix leaves alone."""
    name = name.partition("_")[0]  # as in L78L05_TO92
    match = re.match(r"\d*\D*\d\d", name)
    return (match[0].casefold(), *re.findall(r"\d+", name)) if match else ()


def _shared_start(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(other))
