"""Works out the next board in memory: a new one, or the one that is there with what has to change."""

from __future__ import annotations

import json
from collections.abc import Callable, Set
from dataclasses import dataclass, replace

from copperhead.board import engine
from copperhead.board.blocks.notes import explain_instances
from copperhead.board.constraints.violations import breaks_outline, find_misplacements
from copperhead.board.escape_rules import explain_rule_set
from copperhead.board.geometry import fiducials
from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.job import BoardJob, Revision, Scope
from copperhead.board.limits import refuse_oversize
from copperhead.board.report.order import explain_broken_rows, find_strays
from copperhead.board.rules.stackups import with_chosen_stackup
from copperhead.board.silkscreen.title import retitle
from copperhead.board.sync.area_ids import with_own_area_ids
from copperhead.board.sync.conflicting_copper import without_outdated_copper
from copperhead.board.sync.left_open import find_left_open
from copperhead.board.sync.nets import with_copper_carried
from copperhead.board.sync.ownership import explain_holds, find_ownership, list_own_places, list_places
from copperhead.board.sync.parts import Changes
from copperhead.board.sync.planes import with_layer_count
from copperhead.board.sync.unplaced import find_unplaced
from copperhead.design.intent.layout_schema import DrawnOutline, LayoutIntent
from copperhead.errors import CopperheadError
from copperhead.gates.board.library_changes import find_changed_footprints
from copperhead.kicad.library.footprints import Footprint
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.setup import create_board, with_copper_layers
from copperhead.operations.board.fields import read_title_entries
from copperhead.operations.board.parts import SchematicParts
from copperhead.operations.board.pours import PourReport, fill_with_kicad
from copperhead.operations.board.settings import RULE_CONSTRAINTS, BoardSettings, plan_settings
from copperhead.project.loading.board_inputs import (
    has_schematic,
    load_board_circuit,
    load_demands,
    load_layout_constraints,
    load_rules,
)
from copperhead.project.project import Project
from copperhead.project.state.board_record import BoardOrigin, BoardRecord, is_untouched, read_board_record
from copperhead.project.state.records import hash_intent
from copperhead.project.storage import files

# Hashed apart from the other constraints.
_FUNDAMENTAL = ("layers", "stackup", "copper_weight", *RULE_CONSTRAINTS)


@dataclass(frozen=True)
class BoardPlan:
    board: Board
    job: BoardJob
    settings: BoardSettings
    record: BoardRecord
    changes: Changes | None = None  # None for a new layout
    afresh: bool = False  # nothing of the earlier file is in it
    parked: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
    pours: PourReport | None = None


class Planner:
    def __init__(
        self,
        project: Project,
        constraints_text: str | None,
        progress: Callable[[str], None],
        scope: Scope = Scope.ALL,
    ) -> None:
        self._scope = scope
        self._project, self._constraints_text, self._progress = project, constraints_text, progress
        self._parts = SchematicParts(project) if has_schematic(project) else None
        self._circuit = load_board_circuit(project)
        self._demands = load_demands(project)
        self._record = read_board_record(project)
        self._persons = self._record.origin == BoardOrigin.PERSON

    def plan(self, before: Board | None) -> BoardPlan:
        """Updates the board that is there. Only what no update can give is laid out afresh."""
        if before is None or not (before.footprints or before.tracks):
            return self._plan_new(before)
        ours = bool(self._parts) and is_untouched(self._project)
        plan = self._plan_update(before, ours)
        is_met = _hash_constraints(plan.job.constraints) == _get_hashes(self._record)
        if not ours or is_met or self._scope is Scope.SYNC:
            return plan
        if breaks_outline(plan.board, plan.job.constraints):
            reason = "The parts did not fit the new outline where they were"
        elif not plan.parked and not self._has_parked(before) and _is_open(plan.board) and _is_open(before):
            reason = "The board could not be routed as it was placed"
        else:
            return plan
        note = f"{reason}, so it was laid out afresh."
        self._progress(note)
        return replace(self._plan_new(None), notes=(note,))

    def _plan_new(self, blank: Board | None) -> BoardPlan:
        assert self._parts, "a board alone has parts"
        bare = blank or create_board(2)
        board, _ = self._parts.put_on(bare)
        constraints = load_layout_constraints(self._project, board, self._constraints_text)
        if (
            "layers" in constraints.model_fields_set
            and len(bare.copper_layers) != constraints.layers
            and not bare.zones
        ):
            # The parts again, since a drilled pad is on every layer that its board has.
            board, _ = self._parts.put_on(with_copper_layers(bare, constraints.layers))
        board = with_chosen_stackup(board, constraints, new=True)
        job, settings = self._make_job(board, constraints, new=True)
        drawn_on = blank and (blank.graphics or blank.zones or blank.texts)
        board = engine.lay_out_board(board, job)
        if any(each.clearance > job.rules.default.clearance for each in job.rules.classes.values()):
            # A constraint may have put pads closer than their voltage asks, which the gate then reports.
            job, settings = self._make_job(board, constraints, new=True, placed=True)
        board, pours = fill_with_kicad(self._project, board, job, settings.text)
        origin = BoardOrigin.EDITED if drawn_on else BoardOrigin.ENGINE
        record = replace(settings.record, origin=origin, places=list_own_places(bare, board, {}))
        record, notes = _stamp_record(record, constraints), explain_rule_set(constraints, board, job.rules)
        if self._scope is Scope.SYNC:
            record = _leave_unfinished(record)
        notes += self._explain_instances(board, job, self._circuit.part.keys())
        return BoardPlan(board, job, settings, record, afresh=blank is None, notes=notes, pours=pours)

    def _plan_update(self, before: Board, ours: bool) -> BoardPlan:
        board, changes = self._follow_schematic(with_own_area_ids(before))
        constraints = load_layout_constraints(self._project, board, self._constraints_text)
        sync_only = self._scope is Scope.SYNC  # changed constraints wait for a whole draft
        hashes = _get_hashes(self._record) if sync_only else _hash_constraints(constraints)
        if hashes[0] != self._record.fundamental_constraints and not self._persons:
            board = _with_layers(board, constraints, ours)
        if not sync_only:
            board = with_chosen_stackup(board, constraints, new=board.copper_layers != before.copper_layers)
        job, settings = self._make_job(board, constraints, new=False)
        if sync_only:
            settings = replace(settings, text=None, record=self._record)
            job = replace(job, rules=load_rules(self._project, board))
        elif self._scope is Scope.CHANGE:
            job = replace(job, left_open=find_left_open(before, board))
        if ours:
            board = retitle(board, read_title_entries(self._project), job.rules)
        board = with_copper_carried(before, board, job.rules)
        if new_constraints := hashes != _get_hashes(self._record):
            board = without_outdated_copper(board, constraints, load_rules(self._project, before), job.rules)
        # The record of an earlier release has no places, but says whether all of them are the engine's.
        places = list_places(before) if ours else self._record.places
        ownership = find_ownership(board, places, changes.added)
        edited = self._record.hash not in ("", files.hash_file(self._project.board))
        board = engine.update_board(before, board, Revision(changes, ownership, edited, new_constraints), job)
        board, pours = fill_with_kicad(self._project, board, job, settings.text)
        origin = BoardOrigin.ENGINE if ours else BoardOrigin.PERSON if self._persons else BoardOrigin.EDITED
        record = replace(settings.record, origin=origin, places=list_own_places(before, board, places))
        faults = find_misplacements(board, constraints)
        left = {ref: ownership.held[ref] for fault in faults for ref in fault.refs if ref in ownership.held}
        if sync_only:
            record = record if board.pads == before.pads else _leave_unfinished(record)
        elif not any(part.locked for part in board.footprints if part.ref in left):  # or else it is yet to do
            record = _stamp_record(record, constraints)
        parked = find_unplaced(board, Changes(), self._circuit.part.keys(), ownership.held)
        notes = tuple(explain_holds(left, ownership, breaks_outline(board, constraints)))
        notes += self._explain_instances(board, job, {*changes.added, *changes.replaced})
        added = {*changes.added}
        strays = find_strays(board, added, job.circuit, constraints) if ours and added else []
        notes += tuple(explain_broken_rows(board, added, strays))
        if {zone.uuid for zone in with_own_area_ids(before).zones} != {zone.uuid for zone in before.zones}:
            notes += ("A rule area had another zone's uuid, which misleads KiCad's DRC. It now has its own.",)
        return BoardPlan(board, job, settings, record, changes, parked=parked, notes=notes, pours=pours)

    def _explain_instances(self, board: Board, job: BoardJob, arrived: Set[str]) -> tuple[str, ...]:
        if not arrived or self._scope is Scope.SYNC:
            return ()
        return tuple(explain_instances(board, job.circuit, job.constraints, job.rules, arrived))

    def _follow_schematic(self, board: Board) -> tuple[Board, Changes]:
        if not self._parts:
            return board, Changes()
        changed = find_changed_footprints(self._project, board).values()
        outdated = {part.uuid for parts in changed for part in parts}
        return self._parts.put_on(board, persons=self._persons, outdated=outdated)

    def _has_parked(self, board: Board) -> bool:
        return bool(find_unplaced(board, Changes(), self._circuit.part.keys(), ()))

    def _make_job(
        self, board: Board, constraints: LayoutIntent, *, new: bool, placed: bool = False
    ) -> tuple[BoardJob, BoardSettings]:
        refuse_oversize(board)
        settings = plan_settings(
            self._project,
            board,
            self._circuit,
            constraints,
            self._record,
            self._demands,
            new=new,
            placed=placed,
        )
        fiducial = self._load_fiducial() if constraints.fiducials else None
        job = BoardJob(
            self._circuit,
            constraints,
            settings.rules,
            self._progress,
            fiducial=fiducial,
            demands=self._demands,
            scope=self._scope,
        )
        return job, settings

    def _load_fiducial(self) -> Footprint:
        if found := Libraries(self._project.board.parent).footprint(fiducials.FOOTPRINT):
            return found
        raise CopperheadError(
            f"Fiducials need KiCad's footprint {fiducials.FOOTPRINT}, and no library has it. Nothing was "
            'changed. Install the footprint libraries, or take "fiducials" out of layout.intent.json.'
        )


def _with_layers(board: Board, constraints: LayoutIntent, ours: bool) -> Board:
    """A person may have set the count in KiCad, which only a stated one overrules."""
    return (
        with_layer_count(board, constraints.layers)
        if ours or "layers" in constraints.model_fields_set
        else board
    )


def _is_open(board: Board) -> bool:
    return bool(find_open_connections(board))


def _stamp_record(record: BoardRecord, constraints: LayoutIntent) -> BoardRecord:
    fundamental, others = _hash_constraints(constraints)
    return replace(record, fundamental_constraints=fundamental, other_constraints=others)


def _leave_unfinished(record: BoardRecord) -> BoardRecord:
    """The next draft then goes over the constraints and the heavy paths."""
    return replace(record, other_constraints="")


def _get_hashes(record: BoardRecord) -> tuple[str, str]:
    return record.fundamental_constraints, record.other_constraints


def _hash_constraints(constraints: LayoutIntent) -> tuple[str, str]:
    """Only of what departs from the defaults, so that a new kind of constraint changes neither."""
    stated = constraints.model_dump(mode="json", exclude_defaults=True, exclude={"schema_address"})
    if isinstance(constraints.outline, DrawnOutline):
        points = [
            at for contour in constraints.outline.drawing.list_contours() for run in contour for at in run
        ]
        stated["drawing"] = [(round(x, 3), round(y, 3)) for x, y in points]
    fundamental = {key: stated.pop(key) for key in _FUNDAMENTAL if key in stated}
    return hash_intent(json.dumps(fundamental)), hash_intent(json.dumps(stated))
