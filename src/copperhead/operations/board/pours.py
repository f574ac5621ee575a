"""Has KiCad fill what a draft has changed in a person's pours, and says what became of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from copperhead.board.job import BoardJob, Scope
from copperhead.board.physics.narrowing import Narrowings
from copperhead.board.sync.ripup import without_dangling
from copperhead.board.zones.authorship import find_proven_zone, is_persons_pour
from copperhead.board.zones.foreign_fills import list_refilled_pours, with_foreign_fills
from copperhead.errors import CopperheadError
from copperhead.kicad.cli import interruption
from copperhead.kicad.cli.zone_filling import find_filler
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.writer import write_board
from copperhead.project.project import Project
from copperhead.words import indent, join_and, pluralise

OWN_FILLER = "copperhead"


class PourReport(NamedTuple):
    """Of a person's pours."""

    patched: int
    filled: int  # for the first time
    kept: int
    filler: str = OWN_FILLER  # or KiCad's program, with its version
    reason: str = ""  # why it was not KiCad's

    def as_json(self) -> dict[str, Any]:
        return self._asdict()

    def __str__(self) -> str:
        counts = {
            "refilled only around the changes": self.patched,
            "filled for the first time": self.filled,
            "left unchanged": self.kept,
        }
        told = join_and([f"{count} {what}" for what, count in counts.items() if count])
        by = f"copperhead's: {self.reason}" if self.filler == OWN_FILLER else f"KiCad's ({self.filler})."
        return f"Your pours: {told}. The filler was {by}"


def fill_with_kicad(
    project: Project, board: Board, job: BoardJob, settings: str | None
) -> tuple[Board, PourReport | None]:
    """Gives the board with KiCad's fills, or as it is. `settings` is the project file's next text, if any."""
    if job.scope is Scope.SYNC or not list_refilled_pours(board):
        return board, None
    paths = map(project.board.with_suffix, (".kicad_pro", ".kicad_dru"))
    beside = {path.suffix: path.read_bytes() for path in paths if path.is_file()}
    beside |= {".kicad_pro": settings.encode()} if settings else {}
    try:
        filler = find_filler()
        job.progress("Filling your pours with KiCad's filler")
        zones = filler.fill(write_board(board), beside)
    except CopperheadError as error:
        if interruption.requested.is_set():
            raise
        return board, _report(board, OWN_FILLER, str(error))
    if (filled := with_foreign_fills(board, job.rules, zones)) is None:
        return board, _report(board, OWN_FILLER, "KiCad's would have left connections open.")
    return without_dangling(filled), _report(filled, filler.name)


def describe_copper(pours: PourReport | None, narrowings: Narrowings) -> Iterator[str]:
    """Says what a draft did to a person's pours, and which connections it made narrower."""
    if pours:
        yield str(pours)
    if narrowings.found:
        yield f"{pluralise(len(narrowings.found), 'connection')} got narrower. Look there in KiCad:"
        yield from indent(narrowings.found)
    if nets := narrowings.unmeasured:
        yield f"Not checked for narrower connections, since the copper is too intricate: {join_and(nets)}."


def _report(board: Board, filler: str, reason: str = "") -> PourReport | None:
    if not (changed := list_refilled_pours(board)):
        return None
    patched = sum(find_proven_zone(zone, board) is not None for zone in changed)
    kept = sum(map(is_persons_pour, board.all_zones)) - len(changed)
    return PourReport(patched, len(changed) - patched, kept, filler, reason)
