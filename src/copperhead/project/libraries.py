"""The libraries as an author should see them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from copperhead.design.blocks.shelf import FOLDER
from copperhead.design.circuit import OWN_LIBRARY
from copperhead.errors import CopperheadError, FormatError
from copperhead.kicad.install import Kind
from copperhead.kicad.library.footprints import Footprint
from copperhead.kicad.library.libraries import Libraries, Library
from copperhead.kicad.pcb.footprint_extracting import extract_footprint
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import read_board
from copperhead.project.project import Project
from copperhead.project.storage import files

# In KiCad a cut-down copy hides its original, which a draft therefore lists again with this ending.
WHOLE = "_stock"
BLOCK_LIBRARY = "block_"  # begins the name of one that lies beside a saved block


class ProjectLibraries(Libraries):
    """Searches and suggestions leave out what a draft added for KiCad's sake. Ids still find it."""

    def __init__(self, project: Project) -> None:
        super().__init__(project.schematic.parent)
        self._project = project
        self._extracted: dict[str, Footprint | None] = {}

    def footprint(self, fp_id: str) -> Footprint | None:
        """Finds a footprint in the libraries, or else on the board. That one has no origin."""
        if found := super().footprint(fp_id):
            return found
        if fp_id and fp_id not in self._extracted:
            self._extracted[fp_id] = extract_footprint(self._board, fp_id, self._project.board)
        return self._extracted.get(fp_id)

    @cached_property
    def _board(self) -> Board:
        with suppress(FormatError):  # DRC names a board that is missing or damaged
            return read_board(self._project.board)
        return Board()

    def listed(self, kind: Kind) -> list[Library]:
        """Lists the libraries, without those that a draft added."""
        return [
            library
            for library in super().listed(kind)
            if library.nickname not in (OWN_LIBRARY, library.path.stem + WHOLE)
        ]

    def named(self, kind: Kind, nickname: str) -> list[Library]:
        """Finds the libraries of a nickname, even those that a draft added."""
        return [library for library in super().listed(kind) if library.nickname == nickname]

    def _discover(self, kind: Kind) -> Iterator[Library]:
        yield from super()._discover(kind)
        suffix = ".kicad_sym" if kind == "symbols" else ".pretty"
        for folder in self._list_block_folders():
            for path in sorted(folder.glob(f"{BLOCK_LIBRARY}*{suffix}")):
                yield Library(path.stem, path, "user")

    def _list_block_folders(self) -> list[Path]:
        home, named = self._project.intent.parent, list[str]()
        with suppress(CopperheadError, KeyError, TypeError):  # a draft names what is wrong with the intent
            named = [str(each["block"]) for each in files.read_object(self._project.intent)["instances"]]
        paths = (Path(os.path.normpath(home / name.strip().replace("\\", "/"))) for name in named)
        return [*dict.fromkeys([home / FOLDER, *(path.parent for path in paths)])]
