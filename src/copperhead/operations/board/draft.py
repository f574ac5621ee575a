"""From the schematic and the layout constraints to a board on disk, and a report on it in LAYOUT.md."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from copperhead.board.blockages.diagnosis import explain_open_connections
from copperhead.board.constraints.heights import find_unchecked_heights
from copperhead.board.constraints.violations import find_violations
from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.geometry.shapes import has_closed_outline
from copperhead.board.job import Scope
from copperhead.board.physics.narrowing import Narrowings, find_narrowings
from copperhead.board.report.draft_quality import report_draft_quality
from copperhead.board.report.physics import report_physics
from copperhead.board.report.spec_requirements import SpecRequirement
from copperhead.board.sync.differences import Differences, find_differences
from copperhead.board.sync.moves import find_moves, find_outline_change
from copperhead.board.sync.unplaced import explain_parking
from copperhead.design.circuit import natural_key
from copperhead.errors import CopperheadError, SetupError
from copperhead.gates.board.drc import judge_drc
from copperhead.gates.board.library_changes import hash_footprints
from copperhead.gates.board.physics import judge_physics
from copperhead.gates.result import GateResult, raise_if_unequipped
from copperhead.gates.schematic.freshness import judge_freshness
from copperhead.kicad.cli.temporary import open_temporary_folder
from copperhead.kicad.pcb.dialect import KICAD_6, Dialect
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import read_board, read_board_with_text
from copperhead.kicad.pcb.writer import rewrite_board, write_board
from copperhead.operations.board.mending import explain_errors, mend_board
from copperhead.operations.board.plan import BoardPlan, Planner
from copperhead.operations.board.report import BoardReport
from copperhead.project.documents.layout_doc import set_draft_quality
from copperhead.project.documents.spec_requirements import find_layout_requirements, find_names
from copperhead.project.loading.board_inputs import has_schematic
from copperhead.project.project import Project
from copperhead.project.scratch import Scratch
from copperhead.project.state.board_record import (
    BoardOrigin,
    BoardRecord,
    locate_unjudged_mark,
    plan_board_record_write,
    read_board_record,
)
from copperhead.project.storage import files
from copperhead.words import join_list, pluralise


def draft_pcb(
    project: Project,
    *,
    force: bool = False,
    constraints_text: str | None = None,
    scope: Scope = Scope.ALL,
    dry_run: bool = False,
    progress: Callable[[str], None] = lambda line: None,
) -> BoardReport:
    """Makes or updates the board. A draft that is refused leaves every file as it was.

    `constraints_text` becomes the project's layout intent, together with the board. A dry run drafts a copy.
    """
    if not dry_run:
        return _draft(project, force, constraints_text, scope, progress)
    with open_temporary_folder() as folder:
        scratch = Scratch(project, Path(folder))
        try:
            report = _draft(scratch.copy, force, constraints_text, scope, progress)
        except CopperheadError as error:
            error.args = (scratch.to_project_paths(str(error)),)
            raise
    wanted = (*report.written, *([".copperhead/backups/"] if report.backups else []))
    return replace(report, dry_run=True, would_write=wanted, written=(), backups=())


def _draft(
    project: Project, force: bool, constraints_text: str | None, scope: Scope, progress: Callable[[str], None]
) -> BoardReport:
    with project.lock():
        watched = project.board, project.board.with_suffix(".kicad_pro")
        found = [*map(files.hash_file, watched)]
        before, text = _read_earlier_board(project, force)
        plan = Planner(project, constraints_text, progress, scope).plan(before)
        text = (
            rewrite_board(plan.board, before.source, text)
            if before and not plan.afresh
            else write_board(plan.board)
        )
        if found != [*map(files.hash_file, watched)]:
            raise CopperheadError(
                "The board or its project file was saved while it was being drafted, so nothing was changed. "
                "Draft it again."
            )
        changes = _plan_writes(project, plan, text, constraints_text)
        saved = project.plan_backup([project.board] if _loses_something(project, plan, before, text) else [])
        kept = saved | ({} if constraints_text is None else project.plan_intent_backup(project.layout_intent))
        mark = locate_unjudged_mark(project)
        written = project.write_all(changes | kept | {mark: files.hash_content(text)})
        progress("Running KiCad's DRC")
        report = _judge_draft(project, plan, before)
        may_mend = report.drc.errors and project.board in written and scope is not Scope.SYNC
        mended = mend_board(project, plan.job, before) if may_mend else None
        if mended and files.hash_file(project.board) == files.hash_content(text):
            plan, text = replace(plan, board=mended[0]), mended[1]
            record = plan_board_record_write(project, _record(project, plan, text))
            project.write_all({project.board: text, **record, mark: files.hash_content(text)})
            report = _judge_draft(project, plan, before)
        written += project.write_all({**_plan_layout_doc_write(project, plan, report), mark: None})
    written = [path for path in written if path != mark and path not in kept]
    return replace(
        report, written=tuple(map(project.relative, written)), backups=tuple(map(project.relative, saved))
    )


def _read_earlier_board(project: Project, force: bool) -> tuple[Board | None, str]:
    shown = project.relative(project.board)
    there = project.board.exists() and bool(project.board.read_bytes().strip())
    before, text = read_board_with_text(project.board) if there and not force else (None, "")
    if before and Dialect.of(before.source).version < KICAD_6:
        raise CopperheadError(
            f"{shown} is from KiCad 5 or earlier. Open it in KiCad and save it, then draft again."
        )
    if has_schematic(project):
        return before, text
    if force and there:
        raise SetupError(f"There is no schematic to make {shown} afresh from. Leave out --force to route it.")
    if not before or not before.footprints:
        raise SetupError(
            f"There is neither a schematic nor a board with parts at {shown}. Run `copperhead draft "
            'schematic`, or name your files as "schematic" and "board" in .copperhead/config.json.'
        )
    return before, text


def _plan_writes(
    project: Project, plan: BoardPlan, text: str, constraints_text: str | None
) -> dict[Path, str | bytes]:
    shown = project.relative(project.board)
    optional = {
        project.board.with_suffix(".kicad_pro"): plan.settings.text,
        project.layout_intent: constraints_text,
    }
    return {
        project.board: text,
        **{path: content for path, content in optional.items() if content is not None},
        **({} if project.config.board else project.plan_config_write({"board": shown})),
        **plan_board_record_write(project, _record(project, plan, text)),
    }


def _record(project: Project, plan: BoardPlan, text: str) -> BoardRecord:
    record = replace(plan.record, path=project.relative(project.board), hash=files.hash_content(text))
    # The record of an earlier release gains its hashes and places only with a change to the board.
    if record.hash == plan.record.hash and not read_board_record(project).places:
        record = replace(record, places={})
    if not has_schematic(project) or (record.hash == plan.record.hash and not record.footprints):
        return record
    return replace(record, footprints=hash_footprints(project, plan.board, afresh=plan.changes is None))


def _loses_something(project: Project, plan: BoardPlan, before: Board | None, text: str) -> bool:
    if not files.differs_from(project.board, text):
        return False
    parts_gone = bool(plan.changes and (plan.changes.removed or plan.changes.replaced))
    moved = bool(before and (find_moves(before, plan.board) or find_outline_change(before, plan.board)))
    return plan.afresh or parts_gone or moved or bool(_count_removed_copper(before, plan))


def _count_removed_copper(before: Board | None, plan: BoardPlan) -> int:
    if before is None or plan.afresh:
        return 0
    kept = {item.uuid for items in (plan.board.tracks, plan.board.vias) for item in items}
    return sum(item.uuid not in kept for items in (before.tracks, before.vias) for item in items)


def _judge_draft(project: Project, plan: BoardPlan, before: Board | None) -> BoardReport:
    verdict = judge_drc(project, meanwhile=lambda: judge_physics(project))  # its measurements are kept
    raise_if_unequipped([verdict])
    board, job = read_board(project.board), plan.job
    errors = verdict.without_baseline.errors
    unconnected = verdict.failure or any(found.kind == "unconnected_items" for found in errors)
    moves, parked = find_moves(before, plan.board) if before else [], sorted(plan.parked, key=natural_key)
    unparked = [move.ref for move in moves if move.from_beside and move.ref not in parked]
    missing = find_open_connections(board) if unconnected else []
    placed = [link for link in missing if not any(end.rpartition(".")[0] in parked for end in link.ends)]
    sync_only = job.scope is Scope.SYNC
    lasting = (
        *(() if sync_only else explain_errors(project, verdict)),
        *_lasting_notes(project, plan, board),
    )
    return BoardReport(
        path=project.relative(project.board),
        board=board,
        changes=plan.changes,
        removed_copper=_count_removed_copper(before, plan),
        open=tuple(missing),
        blockages=explain_open_connections(board, job.rules, placed) if job.scope is Scope.ALL else {},
        differences=find_differences(before, plan.board) if before and plan.changes else Differences(),
        sync_only=sync_only,
        drc=verdict,
        physics=judge_physics(project),
        violations=tuple(find_violations(board, job.constraints)),
        moves=tuple(move for move in moves if move.ref not in {*unparked, *parked}),
        outline=find_outline_change(before, plan.board) if before else None,
        unparked=tuple(unparked),
        parked=tuple(parked),
        parking_advice=explain_parking(parked, job.constraints) if parked else "",
        notes=(*plan.notes, *_renewal_notes(before, plan), *_ground_notes(plan), *lasting),
        lasting_notes=lasting,
        pours=plan.pours,
        narrowings=find_narrowings(before, plan.board) if before and not plan.afresh else Narrowings(),
    )


def _renewal_notes(before: Board | None, plan: BoardPlan) -> Iterator[str]:
    if before is None or plan.changes is None or plan.record.origin == BoardOrigin.ENGINE:
        return
    earlier = {(part.uuid, part.fp_id) for part in before.footprints}
    replaced = (part for part in plan.board.footprints if part.ref in plan.changes.replaced)
    if refs := [part.ref for part in replaced if (part.uuid, part.fp_id) in earlier]:
        yield (
            f"{join_list(refs, 40)}: the footprint has changed in its library, and the board has followed. "
            "Any edit that you made to it on the board is now only in the backup."
        )


def _ground_notes(plan: BoardPlan) -> Iterator[str]:
    grounds = [net.name for net in plan.job.circuit.nets if net.kind == "ground"]
    if plan.changes is None and len(grounds) > 1:
        yield (
            f"Of the grounds {join_list(grounds)}, the largest is poured over the whole board. "
            "If they are to be isolated, split the pour in KiCad."
        )


def _lasting_notes(project: Project, plan: BoardPlan, board: Board) -> Iterator[str]:
    yield from (found.detail for found in find_unchecked_heights(board, plan.job.constraints))
    if not has_closed_outline(board):
        yield "The board has no closed outline, so copper may lie beyond its edge. Draw one on Edge.Cuts."
    if unread := plan.settings.unread:
        yield f"The engines did not obey the custom rules {join_list(unread)}. DRC has checked them."
    if has_schematic(project) and any(found.kind == "stale" for found in judge_freshness(project).findings):
        yield "The board follows a schematic that is older than its intent. Run `copperhead draft schematic`."
    if files.is_open_in_kicad(project.board):
        yield "KiCad has the board open. Use File > Revert there before you save."


def _plan_layout_doc_write(project: Project, plan: BoardPlan, report: BoardReport) -> dict[Path, str]:
    job = plan.job
    requirements = [
        SpecRequirement(text, find_names(text))
        for text in find_layout_requirements(project.read_doc("SPEC.md") or "")
    ]
    physics = report_physics(report.physics.findings, report.physics.measurements or ())
    measured = report_draft_quality(report.board, job.constraints, job.circuit, requirements, physics)
    text = f"{_verdict(report.drc)}\n\n{measured}"
    return {project.doc("LAYOUT.md"): set_draft_quality(project.read_doc("LAYOUT.md"), text)}


def _verdict(result: GateResult) -> str:
    if result.failure:
        return "**KiCad's DRC could not run on this board.** Run `copperhead check` to see why."
    kinds = sorted({found.kind for found in result.errors or result.warnings})
    which = f" ({join_list([f'`{kind}`' for kind in kinds])}); `copperhead check` lists them"
    if result.errors:
        return f"**KiCad's DRC finds {pluralise(len(result.errors), 'error')}**{which}."
    warnings = pluralise(len(result.warnings), "warning") + which if kinds else "no warning"
    return f"KiCad's DRC finds no error and {warnings}."
