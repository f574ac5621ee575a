"""The names and descriptions in every library, kept on disk until the library changes."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from copperhead.errors import FormatError
from copperhead.kicad.install import Kind, find_stock_folder
from copperhead.kicad.library.libraries import FOOTPRINT_SUFFIX, Libraries, Library
from copperhead.kicad.library.symbol_files import open_library
from copperhead.kicad.sexpr import parse

CACHE_VARIABLE = "COPPERHEAD_CACHE_DIR"

_VERSION = 2
_HEAD = 4096  # bytes; a footprint's description and tags come first in its file
_ABOUT = re.compile(r'\((?:descr|tags)\s+(?:"(?:[^"\\]|\\.)*"|[^\s()"]+)\s*\)')

_Row = list[str]  # an entry without its library's nickname, which differs between projects


class IndexEntry(NamedTuple):
    library: str
    name: str
    description: str
    keywords: str
    footprint: str
    filters: str  # a symbol's footprint filters

    @property
    def id(self) -> str:
        return f"{self.library}:{self.name}"


# Like the files that a `Libraries` reads, these are listed once for it.
_entries: WeakKeyDictionary[Libraries, dict[Kind, list[IndexEntry]]] = WeakKeyDictionary()
_footprint_names: WeakKeyDictionary[Libraries, set[str]] = WeakKeyDictionary()


def list_entries(libraries: Libraries, kind: Kind) -> list[IndexEntry]:
    """Lists each id once, as a look-up would find it. A damaged library is passed over."""
    known = _entries.setdefault(libraries, {})
    if kind not in known:
        found: dict[tuple[str, str], IndexEntry] = {}
        folder = find_cache_folder() / "libraries"
        for library in libraries.listed(kind):
            if not library.problem:
                with contextlib.suppress(FormatError, OSError):
                    # A project's libraries are small, and would leave a file in the cache for every project.
                    path, own = library.path, library.scope == "project"
                    for row in _read(path, kind) if own else _load_cached(path, kind, folder):
                        found.setdefault((library.nickname, row[0]), IndexEntry(library.nickname, *row))
        known[kind] = list(found.values())
    return known[kind]


def list_footprint_names(libraries: Libraries) -> set[str]:
    """Lists every footprint's id, which takes no more than listing the folders."""
    if libraries not in _footprint_names:
        _footprint_names[libraries] = _footprint_ids(libraries.listed("footprints"))
    return _footprint_names[libraries]


def map_stock_footprints() -> Mapping[str, str]:
    """Gives the library of each of KiCad's own footprints by its name, whichever table lists it."""
    stock = find_stock_folder("footprints")
    return _map_footprints(stock) if stock else {}


@cache
def _map_footprints(folder: Path) -> Mapping[str, str]:
    """A run judges its design many times, and the installation has thousands of footprints."""
    ids = _footprint_ids(Library(path.stem, path, "stock") for path in folder.iterdir())
    return {fp_id.rpartition(":")[2]: fp_id.partition(":")[0] for fp_id in sorted(ids)}


def _footprint_ids(libraries: Iterable[Library]) -> set[str]:
    return {
        f"{library.nickname}:{name.removesuffix(FOOTPRINT_SUFFIX)}"
        for library in libraries
        if library.path.is_dir()
        for name in os.listdir(library.path)
        if name.endswith(FOOTPRINT_SUFFIX)
    }


def _load_cached(path: Path, kind: Kind, folder: Path) -> list[_Row]:
    file = folder / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:24]}.json"
    stamp = _stamp(path)
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(file.read_bytes())
        if stored["version"] == _VERSION and stored["stamp"] == stamp:
            return list(stored["rows"])
    rows = _read(path, kind)
    with contextlib.suppress(OSError):  # without a cache, searching is only slower
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, file.name)
            draft.write_text(
                json.dumps({"version": _VERSION, "stamp": stamp, "rows": rows}), encoding="ascii"
            )
            draft.replace(file)
    return rows


def find_cache_folder() -> Path:
    """Gives copperhead's folder in the user's cache, which need not exist."""
    from platformdirs import user_cache_path

    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("copperhead", appauthor=False))


def _stamp(path: Path) -> str:
    files: list[Path | os.DirEntry[str]] = [*os.scandir(path)] if path.is_dir() else [path]
    facts = sorted((file.name, (status := file.stat()).st_mtime_ns, status.st_size) for file in files)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _read(path: Path, kind: Kind) -> list[_Row]:
    return list(_symbol_rows(path) if kind == "symbols" else _footprint_rows(path))


def _symbol_rows(path: Path) -> Iterator[_Row]:
    for header in open_library(path).headers():
        fields = header.properties()
        description = fields.get("Description") or fields.get("ki_description", "")
        name = header.atom(1).rpartition(":")[2]
        others = (fields.get(key, "") for key in ("ki_keywords", "Footprint", "ki_fp_filters"))
        yield [name, description, *others]


def _footprint_rows(path: Path) -> Iterator[_Row]:
    for file in sorted(path.glob(f"*{FOOTPRINT_SUFFIX}")):
        with file.open("rb") as stream:
            head = parse(f"({' '.join(_ABOUT.findall(stream.read(_HEAD).decode(errors='replace')))})")
        # Addresses of datasheets would match words by chance.
        description = re.sub(r"[ ,(]*https?://\S*", "", head.value("descr")).strip()
        yield [file.stem, description, head.value("tags"), "", ""]
