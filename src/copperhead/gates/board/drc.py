"""KiCad's design rule check, with the board's parity with its schematic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

from copperhead.errors import CopperheadError
from copperhead.findings import Finding, Severity
from copperhead.gates.acceptance.waivers import apply_acceptances
from copperhead.gates.board.drc_extra import (
    advise_on_pours,
    find_missing_outline,
    find_parts_beyond_outline,
    find_unfilled_zones,
)
from copperhead.gates.board.drc_fingerprint import DrcMarks
from copperhead.gates.board.drc_ids import DrcIds
from copperhead.gates.board.library_changes import find_outdated_footprints, is_cut_silkscreen
from copperhead.gates.disabled_checks import find_disabled_drc_checks
from copperhead.gates.locations import BoardLocator
from copperhead.gates.result import GateResult, convert_violation, run_gate
from copperhead.gates.schematic.erc import find_annotation_errors
from copperhead.kicad.cli.reports import DrcReport, Violation
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.project.severities import ESSENTIAL
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.board_inputs import has_schematic
from copperhead.project.project import Project
from copperhead.project.state.board_record import read_board_record
from copperhead.project.storage import git

_TOO_CLOSE = ("clearance", "hole_clearance", "shorting_items", "copper_edge_clearance")
_BETWEEN_PADS = ("clearance", "hole_clearance", "hole_to_hole", "hole_near_hole")
# Only KiCad 10 compares descriptions, part numbers and the like. The parts lists take the schematic's.
_FIELDS_DIFFER = "footprint_symbol_field_mismatch"
_SYNC = "`copperhead draft pcb` updates the board."


def judge_drc(project: Project, meanwhile: Callable[[], object] = lambda: None) -> GateResult:
    """Runs KiCad's DRC with schematic parity, and the checks of the board that KiCad lacks."""
    shown = project.relative(project.board)
    if project.board.exists():
        return run_gate("DRC", lambda: apply_acceptances(project, _find_faults(project, meanwhile)))
    if project.config.board and _once_existed(project):
        advice = (
            "Restore it, make a new one with `copperhead draft pcb`, "
            'or remove "board" from .copperhead/config.json if it is no longer wanted.'
        )
        return GateResult("DRC", (Finding("missing", f"{shown} existed and is gone. {advice}"),))
    if (beside := project.schematic.with_suffix(".kicad_pcb")).exists():
        detail = (
            f"{shown} does not exist, and {project.relative(beside)}, which does, was not checked. "
            'Correct "board" in .copperhead/config.json.'
        )
        return GateResult("DRC", (Finding("missing", detail),))
    return GateResult("DRC", skipped=f"{shown} has not been drafted")


def _once_existed(project: Project) -> bool:
    exported = (project.outputs_dir / "manifest.json").exists()
    drafted = bool(read_board_record(project).hash)
    return drafted or exported or git.was_ever_committed(project.root, project.relative(project.board))


def fetch_drc_report(project: Project) -> DrcReport:
    """Gives KiCad's own report, of the same run that the gate judges."""
    schematic = None if _explain_no_parity(project) else _find_parity_schematic(project)
    return kicad_cache.get_drc_report(project.board, schematic)


def _find_faults(project: Project, meanwhile: Callable[[], object]) -> Iterator[Finding]:
    board = read_board(project.board)
    hindrance = _explain_no_parity(project)
    schematic = None if hindrance else _find_parity_schematic(project)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(kicad_cache.get_drc_report, project.board, schematic)
        meanwhile()
        report = running.result()
    netlist = kicad_cache.get_netlist(project.schematic) if has_schematic(project) else None
    marks = DrcMarks(board, report, netlist)
    places, ids = BoardLocator(board), DrcIds(board, report, project.board, marks.islands)
    pours = {zone.uuid for zone in board.all_zones if zone.fills}
    advise = cache(lambda: advise_on_pours(project, board))
    refs = {footprint.ref for footprint in board.footprints}
    owner = {pad.uuid: footprint for footprint in board.footprints for pad in footprint.pads}

    def within_one_footprint(violation: Violation) -> bool:
        owners = [owner.get(item.uuid) for item in violation.items]
        return len(owners) == 2 and owners[0] is not None and owners[0] is owners[1]

    def convert(violation: Violation, severity: Severity | None) -> Finding:
        finding = convert_violation("drc", violation, violation.find_refs(refs), severity)
        islands = marks.islands.get(next(iter(violation.nets), ""), ())
        at, far_end = places.find_ends(violation, islands, ids.get_cut_off(violation))
        finding = ids.assign(replace(finding, at=at, far_end=far_end), violation)
        return (
            replace(finding, marks=marks.derive(violation)) if finding.severity == Severity.ERROR else finding
        )

    yield from find_disabled_drc_checks(project)
    if hindrance:
        yield Finding("not_compared", hindrance, marks=(f"drc not_compared: {marks.wiring}",))
    if not board.footprints:
        yield Finding("empty_board", f"{project.board.name} has no footprint.")
    for violation in (each for each in report.violations if not is_cut_silkscreen(each, project, board)):
        # No placement or routing can widen the gap between the pads of one footprint.
        given = violation.type in _BETWEEN_PADS and within_one_footprint(violation)
        essential = Severity.ERROR if violation.type in ESSENTIAL else None
        finding = convert(violation, Severity.WARNING if given else essential)
        pour = next((item.uuid for item in violation.items if item.uuid in pours), None)
        stale = violation.type in _TOO_CLOSE and pour
        yield replace(finding, detail=f"{finding.detail}. {advise()[stale]}") if stale else finding
    # KiCad ranks a difference from the schematic as a mere warning.
    for found in report.unconnected + report.parity:
        harmless = found.type == _FIELDS_DIFFER or _differs_only_in_library(found, board, schematic)
        finding = convert(found, Severity.WARNING if harmless else Severity.ERROR)
        yield (
            replace(finding, detail=f"{finding.detail}. {_SYNC}") if found.type == "net_conflict" else finding
        )
    yield from marks.report_unlisted()
    yield from find_outdated_footprints(project, board)
    yield from find_missing_outline(board, report)
    yield from find_parts_beyond_outline(board)
    yield from find_unfilled_zones(project, board)


def _explain_no_parity(project: Project) -> str:
    """An adopted project may have come this way, and its board is then checked without its schematic."""
    if project.config.origin != "init" or not has_schematic(project):
        return ""
    try:
        _find_parity_schematic(project)
    except CopperheadError as error:
        return str(error)
    if any(find_annotation_errors(kicad_cache.get_sheets(project.schematic))):
        return "KiCad compares the board with the schematic only once each part has a reference of its own."
    return ""


def _find_parity_schematic(project: Project) -> Path | None:
    """The schematic to compare the board with. A project may be a board alone."""
    if not has_schematic(project):
        return None
    schematic = project.schematic
    if project.board.with_suffix(".kicad_sch") != schematic:
        raise CopperheadError(
            f"KiCad compares {project.relative(project.board)} only with a schematic of the same name and "
            f"folder, and the configured one is {project.relative(schematic)}. Rename one of them."
        )
    return schematic


def _differs_only_in_library(violation: Violation, board: Board, schematic: Path | None) -> bool:
    """Projects often keep their footprints in a library of their own, and leave the symbols as they were."""
    if violation.type != "footprint_symbol_mismatch" or schematic is None:
        return False
    uuids, parts = {item.uuid for item in violation.items}, kicad_cache.get_netlist(schematic).parts
    for footprint in (one for one in board.footprints if one.uuid in uuids and one.ref in parts):
        ids = footprint.fp_id, parts[footprint.ref].footprint
        same_name = len({fp_id.rpartition(":")[2] for fp_id in ids}) == 1
        return same_name and all(fp_id in violation.description for fp_id in ids)
    return False
