"""KiCad's design rule check, with the board's parity with its schematic."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from copperhead.errors import CopperheadError
from copperhead.gates import readings
from copperhead.gates.result import Finding, GateResult, attempt, finding_id, from_violation, with_waivers
from copperhead.kicad.board_items import Board
from copperhead.kicad.board_reading import read_board
from copperhead.kicad.reports import Violation
from copperhead.project import git
from copperhead.project.project import Project


def drc(project: Project) -> GateResult:
    shown = project.relative(project.board)
    if project.board.exists():
        return attempt("DRC", lambda: with_waivers(project, _findings(project)))
    if project.config.board and _once_existed(project):
        advice = 'Restore it, or remove "board" from .copperhead/config.json if it is no longer wanted.'
        return GateResult("DRC", (Finding("missing", f"{shown} existed and is gone. {advice}"),))
    return GateResult("DRC", skipped=f"{shown} has not been drafted")


def _once_existed(project: Project) -> bool:
    exported = (project.outputs_dir / "manifest.json").exists()
    return exported or git.ever_committed(project.root, project.relative(project.board))


def _findings(project: Project) -> Iterator[Finding]:
    board = read_board(project.board)
    report = readings.drc(project.board, _counterpart(project))
    owner = {pad.uuid: footprint for footprint in board.footprints for pad in footprint.pads}

    def within_one_footprint(violation: Violation) -> bool:
        owners = [owner.get(item.uuid) for item in violation.items]
        return len(owners) == 2 and owners[0] is not None and owners[0] is owners[1]

    if not board.footprints:
        yield Finding("empty_board", f"{project.board.name} has no footprint.")
    for violation in report.violations:
        # No placement or routing can widen the gap between the pads of one footprint.
        given = violation.type in ("clearance", "hole_clearance") and within_one_footprint(violation)
        yield from_violation("drc", violation, "warning" if given else None)
    # KiCad ranks a difference from the schematic as a mere warning.
    yield from (from_violation("drc", found, "error") for found in report.unconnected + report.parity)
    yield from _off_board(board)


def _counterpart(project: Project) -> Path | None:
    """The schematic to compare the board with. A project may be a board alone."""
    schematic = project.schematic
    if not project.config.schematic and not schematic.exists():
        return None
    if project.board.with_suffix(".kicad_sch") != schematic:
        raise CopperheadError(
            f"KiCad compares {project.relative(project.board)} only with a schematic of the same name and "
            f"folder, and the configured one is {project.relative(schematic)}. Rename one of them."
        )
    return schematic


def _off_board(board: Board) -> Iterator[Finding]:
    """KiCad says nothing about a part that lies wholly beside the board."""
    if (box := board.extent) is None:
        return
    left, top, right, bottom = (round(side, 3) for side in box)
    for footprint in board.footprints:
        centres = ((round(x, 3), round(y, 3)) for x, y in (pad.at for pad in footprint.pads))
        if not all(left <= x <= right and top <= y <= bottom for x, y in centres):
            detail = f"{footprint.ref} has a pad outside the board's outline. Move it onto the board."
            yield Finding("outside_outline", detail, id=finding_id("drc", "outside_outline", footprint.ref))
