"""A copy of a project to work in, whose changes then reach the project as a whole or not at all."""

from __future__ import annotations

import codecs
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from copperhead.errors import CopperheadError, SetupError
from copperhead.kicad.library import tables
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.schematic.reader import load_sheets
from copperhead.project.project import Project
from copperhead.project.storage import files

MAX_BYTES = 2 * 10**9

_NOT_STATE = ("backups", "local", "runs")
_JUDGED_SUFFIXES = (".kicad_sch", ".kicad_pcb", ".kicad_pro", ".kicad_dru")


class Scratch:
    def __init__(self, original: Project, folder: Path) -> None:
        """The copy lies as deep in `folder` as the project in its disk, so that `../` leads somewhere."""
        self.original, self._folder = original, folder.resolve()
        found = list(self._files())
        if sum(path.lstat().st_size for path in found) > MAX_BYTES:
            raise SetupError(
                f"A change is made in a copy of the project, and {original.root} holds more than "
                f"{MAX_BYTES // 10**9} GB. Give the design a folder of its own."
            )
        for path in found:
            self._copy(path)
        for path in self._neighbours():
            self._copy_if_lacking(path)
        self.copy = Project(self._mirror(original.root))
        self._was = {path: files.hash_file(self._mirror(path)) for path in found if not path.is_symlink()}

    def collect_changes(self) -> dict[Path, bytes | None]:
        """Gives what has changed in the copy, by its paths in the project. None removes a file."""
        found: dict[Path, bytes | None] = {}
        for written in sorted(self.copy.written):
            path = self.original.root / self.copy.relative(written)
            is_backup = written.is_relative_to(self.copy.state_dir / "backups")
            if not is_backup and files.hash_file(written) != self._was.get(path):
                found[path] = _match_encoding(path, written.read_bytes()) if written.exists() else None
        return found

    def find_saved_meanwhile(self) -> list[Path]:
        """Finds files that changed in the project, and that the copy changed too or was judged with."""
        project = self.original
        judged = {project.intent, project.layout_intent, project.doc("BOM.md"), project.doc("PINOUT.md")}
        judged |= {path for path in self._was if path.suffix in _JUDGED_SUFFIXES}
        return sorted(
            path
            for path in {*judged, *self.collect_changes()}
            if files.hash_file(path) != self._was.get(path)
        )

    def to_project_paths(self, text: str) -> str:
        """Replaces the copy's paths in a message by the project's."""
        return text.replace(str(self.copy.root), str(self.original.root))

    def _mirror(self, path: Path) -> Path:
        return self._folder.joinpath(*path.parts[1:])

    def _files(self) -> Iterator[Path]:
        """Links too. Hidden files stay behind: they are git's, an editor's, or hold keys."""
        state = self.original.state_dir
        for parent, folders, names in os.walk(self.original.root):
            here = Path(parent)
            folders[:] = [
                name
                for name in folders
                if here / name == state
                or not (
                    name.startswith(".") or name == "node_modules" or (here == state and name in _NOT_STATE)
                )
            ]
            yield from (here / name for name in folders if (here / name).is_symlink())
            for name in names:
                if (here == state or not name.startswith(".")) and (here / name).is_file():
                    yield here / name

    def _copy(self, path: Path) -> None:
        copy = self._mirror(path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink():
            target = path.resolve()
            inside = target.is_relative_to(self.original.root)
            copy.symlink_to(self._mirror(target) if inside else target, target.is_dir())
        else:
            shutil.copyfile(path, copy)

    def _neighbours(self) -> Iterator[Path]:
        """Sheets and libraries that the project names from where it lies, such as `${KIPRJMOD}/../parts`."""
        folder = self.original.schematic.parent
        if self.original.schematic.exists():
            yield from (sheet.file for sheet in load_sheets(self.original.schematic))
        for kind in tables.FILE_NAME:
            with suppress(CopperheadError):  # the gates report a damaged table
                named = (library.path for library in Libraries(folder).listed(kind))
                yield from (path for path in named if path.is_relative_to(folder))

    def _copy_if_lacking(self, named: Path) -> None:
        copy = Path(os.path.normpath(self._mirror(named)))
        if named.exists() and not copy.exists() and copy.is_relative_to(self._folder):
            copy.parent.mkdir(parents=True, exist_ok=True)
            if named.is_dir():
                shutil.copytree(
                    named, copy, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns(".*")
                )
            else:
                shutil.copyfile(named, copy)


def _match_encoding(path: Path, content: bytes) -> bytes:
    """A text file keeps its byte-order mark and its Windows line ends, so that only the change shows."""
    earlier = path.read_bytes() if path.is_file() else b""
    if b"\0" in content:
        return content
    if 0 < earlier.count(b"\r\n") == earlier.count(b"\n"):
        content = content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    if earlier.startswith(codecs.BOM_UTF8):
        content = codecs.BOM_UTF8 + content.removeprefix(codecs.BOM_UTF8)
    return content
