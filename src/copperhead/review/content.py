"""Gathers what the page says. Whatever cannot be read becomes a notice, and the rest is still shown."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from copperhead.errors import CopperheadError, SetupError
from copperhead.fab.parts import BomPart
from copperhead.gates.check import CheckReport
from copperhead.gates.result import raise_if_unequipped
from copperhead.gates.stages.assumptions import find_assumptions
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.schematic.reader import Sheet
from copperhead.legibility.display import Display, resolve_text
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.board_inputs import has_schematic
from copperhead.project.loading.purchases import list_purchases
from copperhead.project.project import Project
from copperhead.project.storage import git
from copperhead.review import history, parts
from copperhead.review.comparison import Comparison, compare
from copperhead.review.nets import describe_nets
from copperhead.review.proof import Proof, collect_proof
from copperhead.review.unadopted import run_review_check
from copperhead.review.views import View, plot_board_views, plot_sheet_views
from copperhead.words import join_list

_Result = TypeVar("_Result")
_LIMITS = "Nothing on this page was measured, and only the stated expectations were simulated."


@dataclass(frozen=True)
class Content:
    title: str
    origin: list[str]  # the company and the revision, where given
    report: CheckReport
    board: Board | None
    views: list[View]
    nets: list[dict[str, Any]]
    parts: list[parts.PartRow]
    doubts: list[str]
    proof: Proof
    comparison: Comparison | None
    notices: list[str]  # what is missing from the page, and why


def collect_content(project: Project, since: str | None, progress: Callable[[str], None]) -> Content:
    """Checks and plots the design, and with `since` compares it with that commit."""
    notices: list[str] = []

    def try_reading(what: str, read: Callable[[], _Result]) -> _Result | None:
        try:
            return read()
        except SetupError:
            raise
        except CopperheadError as error:
            notices.append(f"{what} cannot be shown. {error}")
            return None

    drawn = has_schematic(project)
    before = None if since is None else git.find_commit(project.root, since)
    progress("Checking the design")
    report = run_review_check(project)
    raise_if_unequipped(report.gates.values())
    progress("Plotting")
    sheets = (
        try_reading("The schematic", lambda: kicad_cache.get_sheets(project.schematic)) if drawn else None
    ) or []
    board = try_reading("The board", lambda: read_board(project.board)) if project.board.exists() else None
    with ThreadPoolExecutor(1) as pool:
        sides = pool.submit(
            try_reading, "The board", lambda: plot_board_views(project.board, board) if board else []
        )
        pages = try_reading(
            "The schematic", lambda: plot_sheet_views(project.schematic, sheets) if sheets else []
        )
        views = [*(pages or []), *(sides.result() or [])]
    notices += _find_unplotted(sheets, pages) if pages is not None else []

    circuit = history.derive_board_netlist(board) if board and not drawn else None
    if sheets:
        circuit = try_reading("The parts", lambda: kicad_cache.get_netlist(project.schematic))
    to_buy = None
    with suppress(CopperheadError):  # a notice names the file already
        to_buy = list_purchases(project).parts
    comparison = None
    if before and circuit:
        comparison = compare(project, before, circuit)
        notices += comparison.notices
        views += comparison.list_lost_sheets(views)
    elif before:
        notices.append(f"The changes since {before.short} cannot be shown until the design loads.")

    title, origin = _title_block(sheets[0]) if sheets else ("", [])
    return Content(
        title=title or project.root.name,
        origin=origin,
        report=report,
        board=board,
        views=views,
        nets=describe_nets(project, circuit, sheets, board),
        parts=parts.build_part_rows(circuit, to_buy) if circuit else [],
        doubts=[*find_assumptions(project), *_find_unsourced(to_buy or ()), _LIMITS],
        proof=collect_proof(project, report),
        comparison=comparison,
        notices=notices,
    )


def _title_block(top: Sheet) -> tuple[str, list[str]]:
    variables = {"PROJECTNAME": top.file.stem, **Display.of_project(top.file).variables}
    block = top.title_block
    texts = block.title, block.company, block.revision and f"rev {block.revision}"
    title, *origin = (unescape_text(resolve_text(text, variables)).strip() for text in texts)
    return title, [*filter(None, origin)]


def _find_unplotted(sheets: list[Sheet], views: list[View]) -> list[str]:
    drawn = {view.name for view in views}
    names = list(dict.fromkeys(sheet.name for sheet in sheets if sheet.name not in drawn))
    advice = "KiCad names each plot after its sheet, so give each sheet a plain name of its own."
    return [f"The sheet {join_list(names)} cannot be shown. {advice}"] if names else []


def _find_unsourced(to_buy: tuple[BomPart, ...]) -> Iterator[str]:
    reasons: dict[str, list[str]] = {}
    for part in to_buy:
        if part.sourcing.doubts:
            reasons.setdefault("A part number is unverified or in doubt for", []).append(part.ref)
        elif not part.sourcing.numbers:
            reasons.setdefault("There is no checked part number for", []).append(part.ref)
    return (f"{reason} {join_list(refs, 40)}." for reason, refs in reasons.items())
