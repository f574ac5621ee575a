"""What describing sheets as an intent takes: a library for their own symbols, and a proof of the result."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from copperhead.design.circuit import natural_key
from copperhead.design.comparison import find_differences
from copperhead.design.importing.symbols import IMPORTED_LIBRARY, SymbolFinder
from copperhead.design.intent.schematic_parser import IntentError, parse_intent
from copperhead.design.intent.validation import build_circuit
from copperhead.errors import CopperheadError
from copperhead.gates.schematic.erc import find_annotation_errors
from copperhead.kicad.library import tables
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.library.symbol_syntax import dump_library
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.schematic.reader import Sheet
from copperhead.operations.schematic.library_copies import read_symbols
from copperhead.words import indent, join_list

_LIBRARY_FILE = f"{IMPORTED_LIBRARY}.kicad_sym"
_ROW = tables.TableRow(
    IMPORTED_LIBRARY, f"${{KIPRJMOD}}/{_LIBRARY_FILE}", description="Taken from the sheets"
)


class RescuingLibraries(Libraries):
    """The project's libraries as they will be once the symbols that none of them has are written."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._file, self._table_file = folder / _LIBRARY_FILE, folder / tables.FILE_NAME["symbols"]
        self._earlier = [*read_symbols(self._file, IMPORTED_LIBRARY).values()] if self._file.exists() else []
        self.finder = SymbolFinder(Libraries(folder), self._earlier)

    def symbol(self, lib_id: str) -> Symbol | None:
        """Finds a symbol, among the rescued ones too."""
        nickname, _, name = lib_id.partition(":")
        return (nickname == IMPORTED_LIBRARY and self.finder.rescued.get(name)) or super().symbol(lib_id)

    def changes(self) -> dict[Path, str]:
        """Plans the writes of the library and its row."""
        if not self.finder.rescued:
            return {}
        if any(
            row.nickname == _ROW.nickname and row.uri != _ROW.uri for row in tables.read(self._table_file)
        ):
            raise CopperheadError(
                f"sym-lib-table has a library called {IMPORTED_LIBRARY}, the name that the imported symbols "
                "need. Nothing was changed. Give yours another nickname."
            )
        table = self._table_file.read_bytes().decode("utf-8-sig") if self._table_file.exists() else ""
        grown = len(self.finder.rescued) > len(self._earlier)
        library = {self._file: dump_library(self.finder.rescued.values())} if grown else {}
        return {**library, self._table_file: tables.merge(table, "symbols", [_ROW])}


def prove_intent(text: str, libraries: Libraries, netlist: Netlist) -> None:
    """Compares parts and connections. Names may have been made unique, and values put on one line."""
    try:
        circuit = build_circuit(parse_intent(text), libraries, title="")
    except IntentError as error:
        raise CopperheadError(
            f"No intent can describe this schematic, so nothing was changed. {error}"
        ) from None
    nameless = replace(circuit, nets=tuple(replace(net, named=False) for net in circuit.nets))
    # A pin that several units share counts as wired if any of its copies is.
    wired = {(pin.ref, pin.number) for net in netlist.nets if not net.unconnected for pin in net.pins}
    nets = (net for net in netlist.nets if not net.unconnected or net.pins[0][:2] not in wired)
    parts = {
        ref: replace(part, value=circuit.part[ref].value)
        for ref, part in netlist.parts.items()
        if ref in circuit.part
    }
    if wrong := find_differences(nameless, Netlist(netlist.parts | parts, tuple(nets))):
        advice = "Make each pin of a part lie in one net, and each sheet load in KiCad without a message."
        heading = "No intent can describe this schematic, so nothing was changed:"
        raise CopperheadError("\n".join([heading, *indent(wrong), advice]))


def require_annotated(sheets: list[Sheet]) -> None:
    """Refuses sheets on which a part has no reference of its own."""
    if faults := [finding.detail for finding in find_annotation_errors(sheets)]:
        raise CopperheadError("\n".join(["The parts cannot be told apart:", *indent(faults)]))


def warn_of_unmarked_pins(netlist: Netlist, known: Collection[str] = ()) -> Iterator[str]:
    """Names the open pins that bear no mark, but for the `known` ones."""
    unmarked = {
        str(pin)
        for net in netlist.nets
        for pin in net.pins
        if net.unconnected and not pin.no_connect and pin.type not in ("no_connect", "free")
    } - {*known}
    if unmarked:
        yield (
            f"{join_list(sorted(unmarked, key=natural_key))}: open with no mark on the sheet, and listed in "
            "noConnect, where ERC accepts it. Check that no wire is missing."
        )
