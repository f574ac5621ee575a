"""A change under way: what follows from it with no author, and the one test of whether it is done."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from copperhead.board.changes import summarise_board_changes
from copperhead.design.changes import list_changes
from copperhead.design.intent.json_input import load_object
from copperhead.design.merging.annotations import list_annotation_changes
from copperhead.errors import CopperheadError, SetupError
from copperhead.gates.check import check
from copperhead.gates.regressions import find_new_warnings, find_regression, list_errors
from copperhead.gates.result import GateResult, raise_if_unequipped
from copperhead.gates.schematic.erc import judge_erc
from copperhead.gates.schematic.footprints import find_footprint_mismatches
from copperhead.gates.schematic.freshness import DraftState, judge_freshness, read_draft_status
from copperhead.gates.stages import firmware
from copperhead.gates.stages.outputs import find_package_fault
from copperhead.gates.stages.sign_off import find_blockers
from copperhead.gates.stages.unmet import Unmet, require_pass
from copperhead.kicad.cli.kicad_cli import KicadError
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import read_board
from copperhead.operations.board.fields import copy_fields, copy_title, read_title_entries
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.intent import digest_intent
from copperhead.project.project import Project
from copperhead.project.state.board_record import is_untouched
from copperhead.project.state.manifest import locate_manifest
from copperhead.project.storage import files
from copperhead.words import indent, join_list, pluralise

NO_CIRCUIT = (
    "There is no schematic to change. Adopt a KiCad project with `copperhead init`, or start one with "
    "`copperhead create --brief FILE`."
)

_FIX = "Fix its cause, or take the change back."
_BOARD_GATES = ("drc", "layout", "physics")


class PendingChange:
    """Made before the first edit, since it notes how the project stood."""

    def __init__(
        self, project: Project, progress: Callable[[str], None] = lambda line: None, *, board: bool = True
    ) -> None:
        """Without `board`, the board is neither updated nor judged."""
        self.project, self._progress, self._with_board = project, progress, board
        self.drafted = read_draft_status(project).state is DraftState.DRAFTED
        self._netlist = self._on_board = kicad_cache.get_netlist(project.schematic)
        self._before = self._after = check(project)
        raise_if_unequipped(self._before.gates.values())
        self._intent = digest_intent(project) if project.intent.is_file() else None
        self._stated = project.intent.read_text("utf-8", "replace") if self._intent else ""
        self._constraints = files.hash_file(project.layout_intent)
        self._title = read_title_entries(project)
        self._board_digest = files.hash_file(project.board)
        self._board = self._read_laid_out_board() if board else None
        for key, result in self._before.gates.items():
            if isinstance(result.failure, KicadError) and (self._board or key not in _BOARD_GATES):
                raise result.failure  # no change could pass, so no model is paid for one
        self._package_was_current = not self._package_fault()
        self._board_notes: tuple[str, ...] = ()

    @property
    def inherited(self) -> list[str]:
        """The errors that the project had before."""
        return list(list_errors(self._before))

    def settle(self) -> list[Unmet]:
        """Brings along all that needs no author. Empty if the change has brought no error."""
        try:
            self._follow_intent()
            # No board is routed for a circuit that has to change again.
            if unmet := list(self._require_no_regression("erc", judge_erc(self.project))):
                return unmet
            self._follow_schematic()
            self._follow_title()
            self._after = check(self.project)
            if not (unmet := list(self._regressions())):
                self._refresh()
        except SetupError:
            raise
        except CopperheadError as error:
            return [Unmet("draft", str(error), _FIX)]
        return unmet

    def blames_board(self, unmet: list[Unmet]) -> bool:
        """Tells whether the board alone stands in the way."""
        return bool(self._board) and all(each.condition in _BOARD_GATES for each in unmet)

    def describe(self) -> list[str]:
        """Lists what has changed in the circuit and on the board."""
        lines = [*map(str, list_changes(self._netlist, kicad_cache.get_netlist(self.project.schematic)))]
        with suppress(
            CopperheadError, AttributeError, TypeError, ValueError
        ):  # the draft names what is wrong with an intent
            before, after = load_object(self._stated), load_object(files.read_text(self.project.intent))
            lines += map(str, list_annotation_changes(before, after))
        if files.hash_file(self.project.board) != self._board_digest and (
            board := self._read_laid_out_board()
        ):
            lines.append(f"Board: {'; '.join(summarise_board_changes(self._board, board))}")
        return lines

    def list_notes(self) -> Iterator[str]:
        """Yields what the user should know of a change that is settled."""
        yield from self._board_notes
        if not self._with_board and self._circuit_changed() and self._read_laid_out_board():
            yield "The board is out of date. Run `copperhead draft pcb`, or update it in KiCad."
        yield from (line.strip() for line in indent([*find_new_warnings(self._before, self._after)]))
        was, now = self._before.legibility, self._after.legibility
        if was and now and (more := now.count_errors_since(was)):
            yield f"The sheets have {pluralise(more, 'new legibility error')}; `copperhead check` lists them."
        if self._with_board and (left := list(list_errors(self._after))):
            yield f"`copperhead check` still fails, as it did before the change: {join_list(left, 3, ' ')}"
        if locate_manifest(self.project).exists() and (fault := self._package_fault()):
            yield f"The fab package is stale. {fault} Run `copperhead export fab` before you order."
        if (header := firmware.locate_header(self.project)).is_file():
            netlist = kicad_cache.get_netlist(self.project.schematic)
            if faults := list(firmware.find_header_faults(files.read_text(header), netlist)):
                yield f"{self.project.relative(header)} is stale: {join_list(faults, 4, '; ')}."

    def _follow_intent(self) -> None:
        project = self.project
        if (digest_intent(project) if project.intent.is_file() else None) == self._intent:
            return
        # Sheets that follow no intent are not judged for freshness, and the draft says what to do about that.
        if (freshness := judge_freshness(project)).skipped or not freshness.ok:
            from copperhead.operations.schematic.draft import draft_schematic

            self._progress("Drafting the schematic")
            draft_schematic(project)

    def _follow_schematic(self) -> None:
        project = self.project
        netlist = kicad_cache.get_netlist(project.schematic)
        constraints = files.hash_file(project.layout_intent)
        if not self._board or (netlist, constraints) == (self._on_board, self._constraints):
            return
        self._progress("Updating the board")
        same_copper = (_copper(netlist), constraints) == (_copper(self._on_board), self._constraints)
        if same_copper and not is_untouched(project):
            copy_fields(
                project, [ref for ref, part in netlist.parts.items() if part != self._on_board.parts[ref]]
            )
        else:
            from copperhead.board.job import Scope
            from copperhead.operations.board.draft import draft_pcb

            scope = Scope.ALL if is_untouched(project) else Scope.CHANGE
            report = draft_pcb(project, scope=scope, progress=self._progress)
            self._board_notes = (*report.describe_moves(), *report.notes)
        self._on_board, self._constraints = netlist, constraints

    def _follow_title(self) -> None:
        project, title = self.project, read_title_entries(self.project)
        if not self._board or title == self._title:
            return
        if is_untouched(project):  # by a draft, so that the board stays the engine's
            from copperhead.operations.board.draft import draft_pcb

            draft_pcb(project, progress=self._progress)
        else:
            self._board_notes += (*copy_title(project, self._title),)
        self._title = title

    def _regressions(self) -> Iterator[Unmet]:
        blank_board = not self._board and files.hash_file(self.project.board) == self._board_digest
        for key, result in self._after.gates.items():
            if not (blank_board and key in _BOARD_GATES):
                yield from self._require_no_regression(key, result)
        netlist = kicad_cache.get_netlist(self.project.schematic)
        known = {ref: part.footprint for ref, part in self._netlist.parts.items()}
        fitted = {ref: part for ref, part in netlist.parts.items() if known.get(ref) != part.footprint}
        if not self._board and "" in known.values():  # as in a circuit that is only simulated
            fitted = {ref: part for ref, part in fitted.items() if part.footprint or known.get(ref)}
        found = find_footprint_mismatches(replace(netlist, parts=fitted), ProjectLibraries(self.project))
        yield from require_pass("footprints", GateResult("footprints", tuple(found)), _FIX)

    def _require_no_regression(self, key: str, result: GateResult) -> Iterator[Unmet]:
        return require_pass(key, find_regression(self._before.gates[key], result), _FIX)

    def _refresh(self) -> None:
        project = self.project
        if firmware.locate_header(project).is_file() and self._circuit_changed():
            from copperhead.operations.export.firmware import start_firmware

            start_firmware(project)
        # An edit in KiCad leaves the package stale before the change that follows it begins.
        changed = self._circuit_changed() or files.hash_file(project.board) != self._board_digest
        is_due = self._package_was_current or (changed and locate_manifest(project).exists())
        if is_due and not any(find_blockers(self._after.gates)) and self._package_fault():
            from copperhead.operations.export.fab import export_fab

            self._progress("Exporting the fab package")
            export_fab(project)

    def _circuit_changed(self) -> bool:
        return kicad_cache.get_netlist(self.project.schematic) != self._netlist

    def _package_fault(self) -> str:
        try:
            return find_package_fault(self.project)
        except CopperheadError as error:
            return str(error)

    def _read_laid_out_board(self) -> Board | None:
        """KiCad gives every new project an empty board, which nobody has asked to have filled."""
        path = self.project.board
        board = read_board(path) if path.exists() and path.read_bytes().strip() else None
        return board if board and board.footprints else None


def _copper(netlist: Netlist) -> object:
    """All that a board's pads and tracks depend on."""
    return netlist.nets, {ref: (part.footprint, part.on_board) for ref, part in netlist.parts.items()}
