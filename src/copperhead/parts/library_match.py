"""The KiCad symbol and footprint for a listed part. Where none surely fits, it names none."""

from __future__ import annotations

import re

from copperhead.design.facts.packages import are_different_packages, is_same_package, read_package
from copperhead.design.facts.specification import Category
from copperhead.kicad.library.footprint_filters import match_filters
from copperhead.kicad.library.index import IndexEntry, list_entries, list_footprint_names
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.library.part_numbers import is_in_family, is_part_number
from copperhead.parts.listing import Listing

# The symbol, and how the ids of its footprints begin.
_PASSIVES = {
    Category.RESISTOR: ("Device:R", "Resistor_SMD:R_"),
    Category.CERAMIC: ("Device:C", "Capacitor_SMD:C_"),
    Category.FILM: ("Device:C", "Capacitor_SMD:C_"),
    Category.TANTALUM: ("Device:C_Polarized", "Capacitor_Tantalum_SMD:CP_"),
    Category.ELECTROLYTIC: ("Device:C_Polarized", "Capacitor_SMD:CP_Elec_"),
    Category.INDUCTOR: ("Device:L", "Inductor_SMD:L_"),
    Category.BEAD: ("Device:FerriteBead", "Inductor_SMD:L_"),
}
# By the description, for a package with two pads.
_TWO_PADS = {
    r"light emitting|\bLED\b": ("Device:LED", "LED_SMD:LED_"),
    r"schottky": ("Device:D_Schottky", "Diode_SMD:D_"),
    r"zener": ("Device:D_Zener", "Diode_SMD:D_"),
    r"switching diode|rectifier|diodes - general": ("Device:D", "Diode_SMD:D_"),
    r"resettable fuse": ("Device:Polyfuse", "Fuse:Fuse_"),
    r"\bfuses?\b": ("Device:Fuse", "Fuse:Fuse_"),
}
_TWO_PAD_PACKAGE = re.compile(r"\d{4}|SOD-\d+\w*|SM[ABC]")
# Serial memories and logic have the same pins whoever makes them.
_STANDARD_NUMBER = re.compile(r"[A-Z]{0,3}((?:24|25|74|93)[A-Z]+\d+)")
_PUSH_BUTTON = re.compile(r"Button_Switch_\w+:SW_(Push_1P1T|SPST)_")
_LEAST_NAME = 7  # characters; a shorter word of a footprint's name may be a whole series


def match_libraries(libraries: Libraries, listing: Listing) -> tuple[str, str]:
    """Gives the ids of a symbol and a footprint for a part. Either is empty if none is known to fit."""
    category, package = listing.specification.category, listing.specification.package
    generic = _PASSIVES.get(category)
    if not generic and _TWO_PAD_PACKAGE.fullmatch(package):
        generic = next(
            (ids for word, ids in _TWO_PADS.items() if re.search(word, listing.description, re.I)), None
        )
    if generic:
        return generic[0], _find_footprint(libraries, generic[1], package)
    symbol = _find_symbol(libraries, listing.mpn, package)
    if symbol and _shares_package(symbol, package):
        return symbol.id, symbol.footprint
    if not symbol and (twin := _find_second_source(libraries, listing.mpn, package)):
        return twin
    footprint = _find_footprint(libraries, ("Package_TO_SOT_SMD:", "Diode_SMD:D_"), package)
    footprint = footprint or _find_named_footprint(libraries, listing.mpn)
    if not symbol and _PUSH_BUTTON.match(footprint) and re.search("tactile", listing.description, re.I):
        return "Switch:SW_Push", footprint
    return symbol.id if symbol else "", footprint


def _find_second_source(libraries: Libraries, mpn: str, package: str) -> tuple[str, str] | None:
    """Another maker's symbol for a standard number, if its filters leave one footprint in that package."""
    if not (own := _STANDARD_NUMBER.match(mpn)) or not re.fullmatch(r"[A-Z]+-\d+", package):
        return None
    for entry in list_entries(libraries, "symbols"):
        if (other := _STANDARD_NUMBER.fullmatch(entry.name)) and other[1] == own[1]:
            fitting = [
                each
                for each in list_footprint_names(libraries)
                if match_filters(each, entry.filters) and is_same_package(read_package(each), package)
            ]
            if len(fitting) == 1:
                return entry.id, fitting[0]
    return None


def _find_named_footprint(libraries: Libraries, mpn: str) -> str:
    """The one footprint that is named after a part. An x in a name stands for any character."""
    named = [
        (len(word), each)
        for each in list_footprint_names(libraries)
        if mpn[:2].upper() in each
        for word in each.rpartition(":")[2].split("_")
        if len(word) >= _LEAST_NAME and is_part_number(word)
        if is_in_family(word, mpn[: len(word)] if "x" in word else mpn)
    ]
    best = [each for length, each in named if length == max(named)[0]]
    return best[0] if len(best) == 1 else ""


def _find_symbol(libraries: Libraries, mpn: str, package: str) -> IndexEntry | None:
    """The symbol that spells most of the number. One for another package may have other pins."""
    named = [
        entry
        for entry in list_entries(libraries, "symbols")
        if entry.name[:2] == mpn[:2].upper()
        and (entry.name.casefold() == mpn.casefold() or is_in_family(entry.name, mpn))
        and not are_different_packages(read_package(entry.footprint), package)
        and not re.match(r"-\d\.?\d", mpn[len(entry.name) :])  # a voltage that has no symbol of its own
    ]
    return max(named, key=lambda entry: len(entry.name), default=None)


def _shares_package(symbol: IndexEntry, package: str) -> bool:
    own = read_package(symbol.footprint)
    return is_same_package(own, package) or bool(package and own.startswith(package))


def _find_footprint(libraries: Libraries, start: str | tuple[str, ...], package: str) -> str:
    """The plainest that has the package's name."""
    name = re.sub(r"(?<=SOT-23)-3L?$", "", package)
    fitting = [
        each
        for each in list_footprint_names(libraries)
        if each.startswith(start) and read_package(each) == name
    ]
    return min(fitting, key=lambda each: (len(each), each), default="")
