"""The last resort of a draft: what KiCad's DRC faults in the drafted copper is routed again."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from copperhead.board.drc_feedback import (
    CopperFault,
    KeepOff,
    find_copper_faults,
    plan_keep_offs,
    route_around,
    spares_proven_fills,
)
from copperhead.board.geometry.connectivity import OpenConnection, find_open_connections
from copperhead.board.job import BoardJob
from copperhead.errors import CopperheadError
from copperhead.gates.board.drc import fetch_drc_report
from copperhead.gates.result import GateResult
from copperhead.kicad.cli.temporary import open_temporary_folder
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import build_board, read_board, read_board_with_text
from copperhead.kicad.pcb.writer import rewrite_board
from copperhead.kicad.sexpr import parse
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project
from copperhead.words import join_list, pluralise

_ROUNDS = 4


class _Attempt(NamedTuple):
    board: Board
    text: str
    faults: list[CopperFault]
    open: list[OpenConnection]


def mend_board(project: Project, job: BoardJob, before: Board | None) -> tuple[Board, str] | None:
    """Gives a board with fewer faults and no more open connections, and its text, if it finds one.

    It writes nothing. The gate asks for the same DRC, so a clean board costs no run of its own.
    """
    try:
        board, text = read_board_with_text(project.board)
        if not (faults := find_copper_faults(board, fetch_drc_report(project))):
            return None
        first = _Attempt(board, text, faults, find_open_connections(board))
        best = min(
            _try_rounds(project, first, job, before or Board()), key=lambda attempt: len(attempt.faults)
        )
    except CopperheadError:  # the gate says why KiCad cannot judge the board
        return None
    return None if best is first else (best.board, best.text)


def _try_rounds(project: Project, last: _Attempt, job: BoardJob, before: Board) -> Iterator[_Attempt]:
    yield last
    earlier: list[KeepOff] = []
    hopeless: set[str] = set()  # nets that have no other way
    # Each round would search again for the connections that are open, which is what takes longest.
    for _ in range(1 if last.open else _ROUNDS):
        faults = [fault for fault in last.faults if fault.culprit.net not in hopeless]
        new = [one for one in plan_keep_offs(last.board, faults) if spares_proven_fills(one, before)]
        if not new:
            return
        job.progress(f"Routing again where DRC finds {pluralise(len(faults), 'error')}")
        routed = route_around(last.board, new, earlier, job)
        if len(missing := find_open_connections(routed)) > len(last.open):
            hopeless |= {link.net for link in missing} & (nets := {one.culprit.net for one in new}) or nets
            continue
        if (text := rewrite_board(routed, last.board.source, last.text)) == last.text:
            return
        board = build_board(parse(text))
        last, earlier = _Attempt(board, text, _judge_copy(project, board, text), missing), earlier + new
        yield last


def _judge_copy(project: Project, board: Board, text: str) -> list[CopperFault]:
    with open_temporary_folder() as folder:
        copy = Path(folder, project.board.name)
        copy.write_bytes(text.encode())
        for rules in map(project.board.with_suffix, (".kicad_pro", ".kicad_dru")):
            if rules.is_file():
                shutil.copyfile(rules, copy.with_suffix(rules.suffix))
        return find_copper_faults(board, kicad_cache.get_drc_report(copy, None))


def explain_errors(project: Project, verdict: GateResult) -> Iterator[str]:
    """Tells the errors in drafted copper from those that no routing causes or cures."""
    errors = [found for found in verdict.errors if found.kind != "unconnected_items"]
    if not errors:
        return
    faults = find_copper_faults(read_board(project.board), fetch_drc_report(project))
    ours = [found for found in errors if any(found.detail.startswith(str(one.violation)) for one in faults)]
    rest = "the parts, their places, the outline or what was drawn by hand"
    if not ours:
        yield f"No DRC error involves a drafted track, via or pour. They lie in {rest}."
        return
    kinds = join_list(sorted({found.kind for found in ours}))
    others = f" The rest lie in {rest}." if len(ours) < len(errors) else ""
    yield f"Drafted tracks, vias or pours have a part in {len(ours)} of DRC's errors ({kinds}).{others}"
