"""Gathers what a board's parts are made from, and refuses before layout begins if something is missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from copperhead.board.sync.matching import find_parts_to_embed, with_namesakes_kept
from copperhead.board.sync.parts import Changes, with_parts
from copperhead.design.circuit import natural_key
from copperhead.errors import CopperheadError
from copperhead.gates.schematic.footprints import find_footprint_mismatches
from copperhead.gates.schematic.freshness import explain_missing_schematic
from copperhead.kicad.pcb.items import Board
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project
from copperhead.words import indent, join_list


class SchematicParts:
    def __init__(self, project: Project) -> None:
        root = project.schematic
        if not root.exists():
            raise explain_missing_schematic(project)
        sheets = kicad_cache.get_sheets(root)
        units = Counter((part.ref, part.unit) for sheet in sheets for part in sheet.parts if part.on_board)
        ambiguous = {ref for (ref, _), uses in units.items() if uses > 1 or "?" in ref}
        if unclear := sorted(ambiguous, key=natural_key):
            raise CopperheadError(
                f"Each part needs a reference of its own, and {join_list(unclear)} is not one. "
                "Nothing was changed. Run Tools > Annotate Schematic in KiCad."
            )
        with ThreadPoolExecutor(1) as pool:
            exported = pool.submit(kicad_cache.get_board_netlist, root, {sheet.file for sheet in sheets})
            self._netlist = kicad_cache.get_netlist(root)
            self._components = exported.result()
        if not self._components:
            raise CopperheadError(
                f"{project.relative(root)} has no part for a board. Nothing was changed. "
                "Draw the circuit first, with `copperhead draft schematic`."
            )
        self._libraries = ProjectLibraries(project)

    def put_on(
        self, board: Board, *, persons: bool = False, outdated: Collection[str] = ()
    ) -> tuple[Board, Changes]:
        """Gives each symbol its footprint. Those whose uuids are `outdated` come from the library again."""
        components = with_namesakes_kept(board, self._components) if persons else self._components
        needed = find_parts_to_embed(board, components, outdated)
        parts = {part.ref: self._netlist.parts[part.ref] for part in needed}
        mismatches = find_footprint_mismatches(replace(self._netlist, parts=parts), self._libraries)
        if faults := [found.detail for found in mismatches]:
            heading = "The board cannot be laid out, and nothing was changed:"
            advice = "Fix the schematic and draft again. `copperhead search footprints WORDS` helps."
            raise CopperheadError("\n".join([heading, *indent(faults, len(faults)), advice]))
        library = {part.fp_id: found for part in needed if (found := self._libraries.footprint(part.fp_id))}
        return with_parts(board, components, library, outdated, persons=persons)
