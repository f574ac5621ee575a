"""The real pins of the parts that an author chose, so that it never has to guess one."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress

from copperhead.design.circuit import natural_key
from copperhead.errors import CopperheadError
from copperhead.kicad.library.index import list_entries
from copperhead.kicad.library.symbols import Symbol
from copperhead.project.documents import docs, markdown
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading.intent import read_intent
from copperhead.project.project import Project


def format_pins(symbol: Symbol) -> str:
    """Lists a symbol's pins, a unit to a line."""
    footprint = symbol.properties.get("Footprint")
    lines = [symbol.lib_id + (f" (its own footprint is {footprint})" if footprint else "")]
    pins = sorted({pin.number: pin for pin in symbol.pins}.values(), key=lambda pin: natural_key(pin.number))
    for unit in sorted({pin.unit for pin in pins}):
        label = "" if len(symbol.units) == 1 else f"unit {unit}: " if unit else "every unit: "
        each = (" ".join(filter(None, (pin.number, pin.name, pin.type))) for pin in pins if pin.unit == unit)
        lines.append(f"  {label}{'; '.join(each)}")
    return "\n".join(lines if pins else [*lines, "  no pins"])


def describe_chosen_pins(project: Project) -> str:
    """Lists each part's pins, by the intent's symbol, else the BOM's, else its value's or MPN's namesake."""
    try:
        rows = docs.read_bom(project)
    except CopperheadError:
        return ""
    libraries = ProjectLibraries(project)
    stated = _bom_symbols(project) | _intent_symbols(project)
    by_name: dict[str, list[str]] = defaultdict(list)
    if any(ref not in stated for row in rows for ref in row.refs):
        for entry in list_entries(libraries, "symbols"):
            by_name[entry.name.casefold()].append(entry.id)
    users: dict[Symbol | None, list[str]] = defaultdict(list)
    for row in rows:
        names = (*row.mpn.text.split()[:1], row.value.text)
        namesakes = [found[0] for name in names if len(found := by_name[name.casefold()]) == 1]
        for ref in row.refs:
            symbol = libraries.symbol(stated.get(ref) or next(iter(namesakes), ""))
            users[None if symbol and symbol.is_power else symbol].append(ref)
    lines = [f"- {', '.join(refs)}: {format_pins(symbol)}" for symbol, refs in users.items() if symbol]
    if unknown := users.get(None):
        lines.append(f"- {', '.join(unknown)}: no library symbol is named. Look each one up, or define it.")
    return "\n".join(lines)


def _bom_symbols(project: Project) -> dict[str, str]:
    found: dict[str, str] = {}
    for table in markdown.parse_tables(project.read_doc("BOM.md") or ""):
        symbol, reference = _column(table.header, "symbol|lib.?id"), _column(table.header, "ref|designator")
        if symbol is not None and reference is not None:
            for row in table.rows:
                if lib_id := markdown.strip_markup(row.typed[symbol]):
                    refs = docs.expand_references(markdown.strip_markup(row.typed[reference]))
                    found |= dict.fromkeys(refs, lib_id)
    return found


def _column(header: list[str], pattern: str) -> int | None:
    return next(
        (index for index, title in enumerate(header) if re.search(pattern, title, re.IGNORECASE)), None
    )


def _intent_symbols(project: Project) -> dict[str, str]:
    with suppress(CopperheadError):
        return {part.ref: part.lib_id for part in read_intent(project).parts}
    return {}
