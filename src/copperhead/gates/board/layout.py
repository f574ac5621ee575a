"""Holds the board to the layout constraints of `layout.intent.json`."""

from __future__ import annotations

from copperhead.board.constraints.heights import find_unchecked_heights
from copperhead.board.constraints.violations import find_violations
from copperhead.board.geometry.shapes import build_outline_shape
from copperhead.board.placement.flush import find_set_back_sockets
from copperhead.board.sync.ownership import is_at_recorded_place
from copperhead.board.sync.unplaced import explain_parking, is_beside
from copperhead.findings import Finding
from copperhead.gates.acceptance.waivers import apply_acceptances
from copperhead.gates.result import GateResult, run_gate
from copperhead.kicad.pcb.reader import read_board
from copperhead.project.loading.board_inputs import load_layout_constraints
from copperhead.project.project import Project
from copperhead.project.state.board_record import read_board_record


def judge_layout(project: Project) -> GateResult:
    """Verifies the layout constraints, whose keys are the findings' kinds, and that no part is parked."""
    if not project.board.exists():
        return GateResult("layout", skipped=f"{project.relative(project.board)} has not been drafted")
    result = run_gate("layout", lambda: apply_acceptances(project, _find_faults(project), "layout"))
    if project.layout_intent.exists() or result.findings:
        return result
    return GateResult("layout", skipped=f"there is no {project.relative(project.layout_intent)}")


def _find_faults(project: Project) -> list[Finding]:
    places = read_board_record(project).places
    if not places and not project.layout_intent.exists():
        return []
    board = read_board(project.board)
    constraints = load_layout_constraints(project, board)
    outline = build_outline_shape(board)
    parked = [p.ref for p in board.footprints if is_at_recorded_place(p, places) and is_beside(p, outline)]
    return [
        *(Finding("parked", explain_parking([ref], constraints), refs=(ref,)) for ref in parked),
        *find_violations(board, constraints),
        *find_unchecked_heights(board, constraints),
        *find_set_back_sockets(board),
    ]
