"""Look-ups in the symbol and footprint libraries that the project sees, and in the parts catalogue."""

from __future__ import annotations

from pydantic import Field

from copperhead.agent.pins import format_pins
from copperhead.agent.tools.tool import Answer, Arguments, ToolContext, tool
from copperhead.errors import CopperheadError
from copperhead.kicad.library import search
from copperhead.operations import blocks, catalogues, part_search
from copperhead.project.libraries import ProjectLibraries

_MATCHES = 12


class Query(Arguments):
    query: str = Field(min_length=1)
    """A part number, or a few words such as "ldo 3.3V SOT-23"."""


@tool
def search_symbols(context: ToolContext, arguments: Query) -> Answer:
    """Find schematic symbols, best match first. A near match is another part, and its pins may differ."""
    matches = search.search_symbols(ProjectLibraries(context.project), arguments.query, _MATCHES)
    return _list_matches(
        matches, "Try fewer words. A part that no library has is defined under `symbols` in the intent."
    )


@tool
def search_footprints(context: ToolContext, arguments: Query) -> Answer:
    """Find footprints, best match first."""
    matches = search.search_footprints(ProjectLibraries(context.project), arguments.query, _MATCHES)
    return _list_matches(matches, 'Try the name of the package, such as "SOIC-8" or "R 0603".')


class PartQuery(Arguments):
    query: str = Field(min_length=1)
    """An MPN, an LCSC number, or words such as "10uF 25V 0805" or "LDO 3.3V SOT-23-5"."""


@tool
def search_parts(context: ToolContext, arguments: PartQuery) -> Answer:
    """Find parts that can be bought, with class, stock, price, symbol and footprint. Prefer the first."""
    if not (loaded := catalogues.list_catalogues()).sources:  # the model made no mistake, and cannot load one
        return Answer(loaded.as_text())
    return Answer(part_search.search_parts(context.project, arguments.query, _MATCHES).as_text())


class BlockQuery(Arguments):
    query: str = ""
    """A few words, such as "usb-c" or "3.3 V regulator". Left out, all blocks are listed."""


@tool
def search_blocks(context: ToolContext, arguments: BlockQuery) -> Answer:
    """Find checked, reusable circuits for the intent's `instances`. Prefer one to writing its parts."""
    return Answer(blocks.list_blocks(context.project, arguments.query).as_text())


class BlockName(Arguments):
    name: str = Field(min_length=1)
    """As search_blocks gives it, or the path of a .block.json file."""


@tool
def show_block(context: ToolContext, arguments: BlockName) -> Answer:
    """Show a block's ports with their limits, its parameters and its parts."""
    return Answer(blocks.show_block(context.project, arguments.name).as_text())


class SymbolPins(Arguments):
    lib_id: str = Field(min_length=1)
    """Library:Name, as search_symbols gives it."""


@tool
def symbol_pins(context: ToolContext, arguments: SymbolPins) -> Answer:
    """List the real pins of a library symbol: number, name and electrical type."""
    libraries = ProjectLibraries(context.project)
    if symbol := libraries.symbol(arguments.lib_id.strip()):
        return Answer(format_pins(symbol))
    similar = search.find_similar_symbols(libraries, arguments.lib_id)
    nearest = (
        f" The nearest are {', '.join(similar)}; take one only if it is the same part." if similar else ""
    )
    raise CopperheadError(f"No library has {arguments.lib_id}.{nearest} search_symbols finds more.")


def _list_matches(matches: list[search.Match], advice: str) -> Answer:
    lines = (
        f"{match.id} - {match.description}" + (f" [footprint {match.footprint}]" if match.footprint else "")
        for match in matches
    )
    return Answer("\n".join(lines) or f"Nothing matches. {advice}")
