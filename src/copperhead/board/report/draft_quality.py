"""The text under `## Draft quality` in LAYOUT.md."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from copperhead.board.constraints.heights import find_unchecked_heights
from copperhead.board.constraints.violations import find_violations, list_stated_kinds
from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.part_geometry import PartGeometry
from copperhead.board.report import copper, parts
from copperhead.board.report.notes import format_note, make_note
from copperhead.board.report.spec_requirements import SpecRequirement, report_requirements
from copperhead.design.circuit import Circuit
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.findings import Finding, Severity
from copperhead.kicad.pcb.items import Board
from copperhead.words import join_and

_MOST_BROKEN = 6  # shown of one kind


def report_draft_quality(
    board: Board,
    constraints: LayoutIntent,
    circuit: Circuit,
    requirements: Sequence[SpecRequirement] = (),
    physics: Iterable[Finding] = (),
) -> str:
    """Writes the report, the gravest first. With an empty circuit, it says nothing of what parts are for."""
    netlist = PadNetlist({part.ref: PartGeometry(part) for part in board.footprints}, circuit)
    notes = [
        *_report_size(board),
        *copper.report_connections(board),
        *_report_constraints(board, constraints),
        *physics,
        *parts.report_decoupling(netlist),
        *parts.report_crystals(board, netlist),
        *copper.report_ground_plane(board, netlist),
        *copper.report_holes(board),
        *parts.report_connectors(board, netlist),
        *parts.report_slots(board),
        *parts.report_references(board),
    ]
    sections = (
        _format_section("To check or redo", [note for note in notes if note.severity != Severity.NOTE]),
        report_requirements(board, constraints, requirements),
        _format_section("Fine", [note for note in notes if note.severity == Severity.NOTE]),
    )
    return "\n".join(filter(None, sections))


def _format_section(heading: str, notes: list[Finding]) -> str:
    return "\n".join([f"### {heading}", "", *map(format_note, notes), ""]) if notes else ""


def _report_size(board: Board) -> Iterator[Finding]:
    if not (extent := board.extent):
        yield make_note("Outline", "The board has none. Draw one on Edge.Cuts.", False)
        return
    count, back = len(board.footprints), sum(part.pose.back for part in board.footprints)
    size = f"{round(extent.width, 1):g} x {round(extent.height, 1):g} mm on {len(board.copper_layers)} layers"
    yield make_note("Size", f"{size}; of {count} footprints, {back or 'none'} on the back.", True)


def _report_constraints(board: Board, constraints: LayoutIntent) -> Iterator[Finding]:
    broken, met = find_violations(board, constraints), []
    for kind in list_stated_kinds(constraints):
        if details := [constraint.detail for constraint in broken if constraint.kind == kind]:
            more = f" And {len(details) - _MOST_BROKEN} more." if len(details) > _MOST_BROKEN else ""
            yield make_note(f"Constraint not met: {kind}", " ".join(details[:_MOST_BROKEN]) + more, False)
        elif kind == "heightLimits" and (doubts := find_unchecked_heights(board, constraints)):
            yield make_note(f"Constraint not checked: {kind}", doubts[0].detail, False)
        else:
            met.append(kind)
    if met:
        yield make_note("Constraints", f"Measured and met: {join_and(met, limit=len(met))}.", True)
