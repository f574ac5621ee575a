"""The libraries as an author should see them."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from copperhead.design.circuit import OWN_LIBRARY
from copperhead.errors import FormatError
from copperhead.kicad.install import Kind
from copperhead.kicad.library.footprints import Footprint
from copperhead.kicad.library.libraries import Libraries, Library
from copperhead.kicad.pcb.footprint_extracting import extract_footprint
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import read_board
from copperhead.project.project import Project

# In KiCad a cut-down copy hides its original, which a draft therefore lists again with this ending.
WHOLE = "_stock"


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
