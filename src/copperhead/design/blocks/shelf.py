"""Finds a block's file: in the project, among its copies, or among the shipped ones."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from copperhead.design.blocks.schema import SUFFIX
from copperhead.design.intent.faults import find_nearest, format_suggestions
from copperhead.errors import FormatError

SHIPPED = Path(__file__).with_name("library")
FOLDER = "blocks"  # beside the intent


class BlockFile(NamedTuple):
    path: str  # from the intent's folder
    text: str

    @property
    def name(self) -> str:
        return posixpath.basename(self.path).removesuffix(SUFFIX)


def list_shipped() -> list[str]:
    """Lists the names of the blocks that come with copperhead."""
    return sorted(path.name.removesuffix(SUFFIX) for path in SHIPPED.glob(f"*{SUFFIX}"))


class Shelf:
    """`copies` gathers the files that the project needs, so as to hold every block that was asked for."""

    def __init__(self, folder: Path, read: Callable[[Path], str]) -> None:
        self._folder, self._read = folder, read
        self.copies: dict[Path, str] = {}
        self.used: dict[Path, None] = {}

    def find(self, wanted: str, user: BlockFile | None = None) -> BlockFile:
        """Finds a block by its name, or by its path from the folder of the block that uses it."""
        wanted = wanted.strip().replace("\\", "/")
        if re.fullmatch(r"[\w+-]+", wanted):
            return self._find_named(wanted)
        if not wanted.endswith(SUFFIX):
            raise FormatError(f'"{wanted}" is no block. Give the path of a {SUFFIX} file, or a shipped name.')
        folders = dict.fromkeys([posixpath.dirname(user.path) if user else "", ""])
        paths = [posixpath.normpath(posixpath.join(folder, wanted)) for folder in folders]
        for path in paths:
            if (text := self._take(self._folder / path, self._locate_copy(path))) is not None:
                return BlockFile(path, text)
        near = [path.relative_to(self._folder).as_posix() for path in self._list_own()]
        meant = format_suggestions(find_nearest(paths[0], near, 1))
        raise FormatError(f"there is no file {paths[0]}.{meant} A path starts at the intent's folder.")

    def _find_named(self, name: str) -> BlockFile:
        """The project's copy wins, so that an upgrade changes no circuit."""
        path = f"{FOLDER}/{name.lower()}{SUFFIX}"
        own = self._folder / path
        source = own if own.is_file() else SHIPPED / own.name
        if (text := self._take(source, own)) is None:
            known = [*list_shipped(), *(each.name.removesuffix(SUFFIX) for each in self._list_own())]
            meant = format_suggestions(find_nearest(name, known))
            raise FormatError(f"there is no block {name}.{meant} `copperhead blocks` lists them.")
        return BlockFile(path, text)

    def _locate_copy(self, path: str) -> Path:
        if not (path.startswith("../") or Path(path).is_absolute()):
            return self._folder / path
        digest = hashlib.sha256(path.encode()).hexdigest()[:8]
        return self._folder / FOLDER / "copies" / f"{digest}-{posixpath.basename(path)}"

    def _take(self, source: Path, copy: Path) -> str | None:
        if not (found := next((path for path in (source, copy) if path.is_file()), None)):
            return None
        text = self._read(found)
        self.used[found] = None
        if found != copy:
            self.copies[copy] = text
        return text

    def _list_own(self) -> list[Path]:
        return sorted((self._folder / FOLDER).glob(f"*{SUFFIX}"))
