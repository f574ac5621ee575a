"""Copies the symbols and footprints in use into the project, so that it opens alike on any machine.

A copy has its original's nickname, and a row in the project's table, which KiCad prefers to the user's.
"""

from __future__ import annotations

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from copperhead.design.circuit import OWN_LIBRARY
from copperhead.kicad import install
from copperhead.kicad.install import Kind
from copperhead.kicad.library import tables
from copperhead.kicad.library.libraries import FOOTPRINT_SUFFIX, Libraries
from copperhead.kicad.library.symbol_files import SymbolFile
from copperhead.kicad.library.symbol_syntax import dump_library
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.sexpr import Node
from copperhead.project.libraries import WHOLE
from copperhead.project.storage import files

FOLDER = "copperhead-libraries"

_SUFFIX = {"symbols": ".kicad_sym", "footprints": ".pretty"}
# Later versions of KiCad resolve an older version's variables to their own folders.
_STOCK_FOLDER = {"symbols": "${KICAD8_SYMBOL_DIR}", "footprints": "${KICAD8_FOOTPRINT_DIR}"}


@dataclass
class Copies:
    copies: dict[Path, str] = field(default_factory=dict)
    tables: dict[Path, str] = field(default_factory=dict)
    # Footprints that an earlier draft copied keep that hash, so that an edit is still known for one.
    as_copied: dict[Path, str] = field(default_factory=dict)
    obsolete: list[Path] = field(default_factory=list)
    sources: set[Path] = field(default_factory=set)  # symbol files of the project's own that are in use
    edited: list[Path] = field(default_factory=list)  # copies that hold a person's work, which would be lost
    warnings: list[str] = field(default_factory=list)

    def remove_empty_folders(self) -> None:
        """Removes the libraries that have lost their last footprint."""
        for path in self.obsolete:
            with contextlib.suppress(OSError):
                path.parent.rmdir()


def plan_copies(
    folder: Path,
    libraries: Libraries,
    symbols: Collection[Symbol],
    footprint_ids: Collection[str],
    earlier: Mapping[Path, str],
) -> Copies:
    """`earlier` has the hashes of the last draft's copies; those that are unused and unchanged go."""
    plan = Copies()
    _copy_symbols(plan, folder, libraries, symbols)
    _copy_footprints(plan, folder, libraries, footprint_ids)
    plan.as_copied = {
        path: earlier[path]
        for path in plan.copies
        if path.suffix == FOOTPRINT_SUFFIX and path in earlier and path.is_file()
    }
    unused = (path for path in earlier if path not in plan.copies and path.is_relative_to(folder / FOLDER))
    plan.obsolete = [path for path in unused if files.hash_file(path) in (None, earlier[path])]
    plan.edited = [
        path
        for path, text in plan.copies.items()
        if files.hash_file(path) not in (None, earlier.get(path), files.hash_content(text))
    ]
    used = {
        "symbols": {_nickname(symbol.lib_id) for symbol in symbols},
        "footprints": set(map(_nickname, footprint_ids)),
    }
    for kind in tables.FILE_NAME:
        _update_table(plan, folder, libraries, kind, used[kind])
    return plan


def plan_additions(
    folder: Path,
    libraries: Libraries,
    symbols: Collection[Symbol],
    footprint_ids: Collection[str],
    may_copy: Callable[[Kind, str], bool],
) -> Copies:
    """Adds to the copies that are there. Another library is copied only if `may_copy` its nickname.

    A cut-down copy hides its original, in which KiCad would then not find a person's other parts.
    """

    def is_copied(kind: Kind, lib_id: str) -> bool:
        nickname = _nickname(lib_id)
        return nickname == OWN_LIBRARY or _place(folder, nickname, kind).exists() or may_copy(kind, nickname)

    wanted = {symbol.lib_id: symbol for symbol in symbols if is_copied("symbols", symbol.lib_id)}
    for nickname in sorted(set(map(_nickname, wanted))):
        if (place := _place(folder, nickname, "symbols")).is_file():
            held = read_symbols(place, nickname)
            if {lib_id for lib_id in wanted if _nickname(lib_id) == nickname} <= held.keys():
                wanted = {lib_id: each for lib_id, each in wanted.items() if lib_id not in held}
            else:
                wanted |= held
    footprints = [fp_id for fp_id in footprint_ids if is_copied("footprints", fp_id)]
    return plan_copies(folder, libraries, wanted.values(), footprints, {})


def read_symbols(path: Path, nickname: str) -> dict[str, Symbol]:
    """Reads a library that copperhead wrote, whose symbols extend no others, by their ids."""
    library = SymbolFile(path)
    names = [header.atom(1) for header in library.headers()]
    symbols = (Symbol(f"{nickname}:{name}", library.source(name) or Node()) for name in names)
    return {symbol.lib_id: symbol for symbol in symbols}


def _copy_symbols(plan: Copies, folder: Path, libraries: Libraries, symbols: Iterable[Symbol]) -> None:
    taken = _users_own(folder, "symbols")
    wanted: dict[str, list[Symbol]] = defaultdict(list)
    for symbol in symbols:
        nickname = _nickname(symbol.lib_id)
        if nickname not in taken:
            wanted[nickname].append(symbol)
        elif (origin := libraries.symbol_origin(symbol.lib_id)) and origin.scope == "project":
            if origin.path.is_relative_to(folder) and origin.path.is_file():
                plan.sources.add(origin.path)
        else:
            plan.warnings.append(_explain_hidden(symbol.lib_id, "symbols"))
    for nickname, members in wanted.items():
        plan.copies[_place(folder, nickname, "symbols")] = dump_library(members)


def _copy_footprints(plan: Copies, folder: Path, libraries: Libraries, footprint_ids: Iterable[str]) -> None:
    taken = _users_own(folder, "footprints")
    for fp_id in sorted(footprint_ids):
        footprint, origin = libraries.footprint(fp_id), libraries.footprint_origin(fp_id)
        if footprint and origin and origin.nickname not in taken:
            place = _place(folder, origin.nickname, "footprints")
            plan.copies[place / (footprint.name + FOOTPRINT_SUFFIX)] = footprint.text
        elif origin and origin.scope != "project":
            plan.warnings.append(_explain_hidden(fp_id, "footprints"))


def _update_table(plan: Copies, folder: Path, libraries: Libraries, kind: Kind, used: set[str]) -> None:
    filled = {*plan.copies, *(path.parent for path in plan.copies)}
    rows = []
    for nickname in sorted(used):
        if _place(folder, nickname, kind) in filled:
            rows.append(
                tables.TableRow(nickname, _uri(nickname, kind), description="The parts that are in use")
            )
            if any(found.path == _stock_place(nickname, kind) for found in libraries.named(kind, nickname)):
                rows.append(_whole_row(nickname, kind))
    path = folder / tables.FILE_NAME[kind]
    gone = {row for row in _find_emptied_rows(plan, folder, kind, filled) if row.nickname not in used}
    text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    if rows or gone:
        plan.tables[path] = tables.merge(text, kind, rows, gone)


def _find_emptied_rows(
    plan: Copies, folder: Path, kind: Kind, filled: set[Path]
) -> Iterable[tables.TableRow]:
    """The rows that an earlier draft added for a library of which nothing will be left."""
    for row in tables.read(folder / tables.FILE_NAME[kind]):
        place = _place(folder, row.nickname, kind)
        if row.uri == _uri(row.nickname, kind) and place not in filled:
            left = place.iterdir() if place.is_dir() else filter(Path.exists, [place])
            if all(path in plan.obsolete for path in left):
                yield from (row, _whole_row(row.nickname, kind))


def _users_own(folder: Path, kind: Kind) -> set[str]:
    rows = tables.read(folder / tables.FILE_NAME[kind])
    return {row.nickname for row in rows if row.uri != _uri(row.nickname, kind)}


def _stock_place(nickname: str, kind: Kind) -> Path | None:
    stock = install.find_stock_folder(kind)
    return stock and stock / (nickname + _SUFFIX[kind])


def _whole_row(nickname: str, kind: Kind) -> tables.TableRow:
    uri = f"{_STOCK_FOLDER[kind]}/{nickname}{_SUFFIX[kind]}"
    return tables.TableRow(nickname + WHOLE, uri, description=f"All of KiCad's {nickname}")


def _nickname(lib_id: str) -> str:
    return lib_id.partition(":")[0]


def _file_name(nickname: str, kind: Kind) -> str:
    safe = re.sub(r"[^A-Za-z0-9_.+-]", "_", nickname)
    return (safe if safe == nickname else f"{safe}-{files.hash_content(nickname)[:6]}") + _SUFFIX[kind]


def _place(folder: Path, nickname: str, kind: Kind) -> Path:
    return folder / FOLDER / _file_name(nickname, kind)


def _uri(nickname: str, kind: Kind) -> str:
    return f"${{KIPRJMOD}}/{FOLDER}/{_file_name(nickname, kind)}"


def _explain_hidden(lib_id: str, kind: Kind) -> str:
    return (
        f"KiCad will not find {lib_id}: {tables.FILE_NAME[kind]} gives the nickname {_nickname(lib_id)} to a "
        "library that lacks it. Add it to that library, or give that library another nickname."
    )
