"""What KiCad says about a design, asked once per process for each content.

Contracts are asked many times in one run, and each call of kicad-cli takes half a second or more.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from copperhead.errors import CopperheadError
from copperhead.kicad import install
from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.cli.forced_drc import run_forced_drc
from copperhead.kicad.cli.reports import DrcReport, ErcReport
from copperhead.kicad.library import tables
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.pcb.netlist import BoardNetlist
from copperhead.kicad.schematic.reader import Sheet, load_sheets
from copperhead.legibility.check import Assessment, Settings, assess
from copperhead.project.storage.files import hash_file, read_object

_KEPT = 64
_SHEETS_KEPT = 2  # the schematic before an edit, and after it
_Answer = TypeVar("_Answer")

_answers: dict[Hashable, Any] = {}
_answers_lock = threading.Lock()
_last_loaded: list[tuple[Path, Hashable, list[Sheet]]] = []


def get_sheets(root: Path) -> list[Sheet]:
    """Loads the sheets. Raises FormatError for a missing or damaged child, which KiCad takes for empty."""
    loaded = next(_recall_sheets(root), None) or load_sheets(root)
    key = root.name, _contents(root.parent, _files(loaded))
    others = [entry for entry in _last_loaded if entry[1] != key]
    _last_loaded[:] = [(root.parent, key, loaded), *others][:_SHEETS_KEPT]
    for file in _files(loaded):
        kicad_cli.refuse_byte_order_mark(file)
    return loaded


def _recall_sheets(root: Path) -> Iterator[list[Sheet]]:
    for folder, key, loaded in list(_last_loaded):
        if folder != root.parent:  # a draft is proved in a temporary folder, and need not be parsed again
            loaded = [
                replace(sheet, file=root.parent / sheet.file.relative_to(folder))
                for sheet in loaded
                if sheet.file.is_relative_to(folder)
            ]
        if key == (root.name, _contents(root.parent, _files(loaded))):
            yield loaded


def get_netlist(root: Path) -> Netlist:
    """Exports the netlist."""
    return get_netlist_of_files(root, _files(get_sheets(root)))


def get_netlist_of_files(root: Path, files: Iterable[Path]) -> Netlist:
    """Exports the netlist for a caller that has just written the sheets, and need not read them."""
    return get_cached(("netlist", _schematic_key(root, files)), lambda: kicad_cli.export_netlist(root))


def get_board_netlist(root: Path, files: Iterable[Path]) -> BoardNetlist:
    """Exports what a board takes from the sheets in `files`."""
    key = "board netlist", str(root), _schematic_key(root, files)
    return get_cached(key, lambda: kicad_cli.export_board_netlist(root))


def get_erc_report(root: Path) -> ErcReport:
    """Runs ERC, and exports the netlist meanwhile: whoever wants the one wants the other next."""
    files = _files(get_sheets(root))
    key = "erc", _schematic_key(root, files), _libraries_key(root.parent)
    with ThreadPoolExecutor(1) as pool:
        exported = pool.submit(get_netlist_of_files, root, files)
        report = get_cached(key, lambda: kicad_cli.run_erc(root))
        exported.result()
    return report


def get_drc_report(board: Path, schematic: Path | None) -> DrcReport:
    """Runs DRC, with parity if there is a schematic."""
    beside = (board.with_suffix(suffix) for suffix in (".kicad_pcb", ".kicad_pro", ".kicad_dru"))
    files = _files(get_sheets(schematic)) if schematic else set()
    drawn = schematic and _schematic_key(schematic, files)
    kicad_cli.refuse_byte_order_mark(board)
    key = "drc", _contents(board.parent, beside), drawn, _libraries_key(board.parent)
    return get_cached(key, lambda: run_forced_drc(board, files, read_object(board.with_suffix(".kicad_pro"))))


def get_assessment(root: Path, settings: Settings) -> Assessment:
    """Judges legibility, which each stage's re-check would otherwise repeat."""
    key = "legibility", derive_schematic_key(root), repr(settings)
    return get_cached(key, lambda: assess(root, settings, get_sheets(root)))


def get_cached(key: Hashable, ask: Callable[[], _Answer]) -> _Answer:
    """Asks only if the key is new."""
    key = key, tuple(install.find_command())
    if (answer := _answers.get(key)) is None:
        answer = ask()
        with _answers_lock:
            _answers[key] = answer
            if len(_answers) > _KEPT:
                del _answers[next(iter(_answers))]
    return cast(_Answer, answer)


def derive_schematic_key(root: Path) -> Hashable:
    """Derives a key that changes with any sheet."""
    return _schematic_key(root, _files(get_sheets(root)))


def _files(loaded: list[Sheet]) -> set[Path]:
    return {sheet.file for sheet in loaded}


def _schematic_key(root: Path, files: Iterable[Path]) -> Hashable:
    return root.name, _contents(root.parent, [*files, root.with_suffix(".kicad_pro")])


def _libraries_key(folder: Path) -> Hashable:
    """The tables, and the libraries within the project, whose warnings an author can cause and cure."""
    homes = filter(None, (folder, install.find_settings_folder()))
    files = [home / name for home in homes for name in tables.FILE_NAME.values()]
    libraries = Libraries(folder)
    for kind in tables.FILE_NAME:
        with contextlib.suppress(CopperheadError):  # KiCad reports a damaged table in its own words
            own = [found.path for found in libraries.listed(kind) if found.path.is_relative_to(folder)]
            files += [file for path in own for file in (path.iterdir() if path.is_dir() else [path])]
    return _contents(folder, files)


def _contents(folder: Path, files: Iterable[Path]) -> Hashable:
    """Names count from `folder`, so a draft that was checked elsewhere is known again in its project."""
    return frozenset((str(file).removeprefix(str(folder)), hash_file(file)) for file in files)
