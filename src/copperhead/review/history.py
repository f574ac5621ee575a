"""The project as a commit has it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from copperhead.design.blocks.schema import SUFFIX
from copperhead.errors import FormatError
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.netlist import Netlist, NetlistNet, NetlistPart, NetlistPin
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import read_board
from copperhead.project.history import check_out
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.board_inputs import has_schematic
from copperhead.project.project import Project
from copperhead.project.storage import git

_INPUTS = (
    *("*.kicad_sch", "*.kicad_pcb", "*.kicad_pro", "*.kicad_dru", "*.kicad_wks"),
    *("*.kicad_sym", "*.kicad_mod", "*-lib-table", "*.dxf", "*.lib", "*.sub", "*.cir"),
    *(f"*{SUFFIX}", "*.parts.json", ":(glob).copperhead/*.json"),
    *(":(exclude)outputs", ":(exclude)*_autosave-*", ":(exclude).history"),
)


class _Earlier(Project):
    """Looks for its files where today's project has them."""

    def __init__(self, root: Path, today: Project) -> None:
        super().__init__(root)
        self._today = today

    def _stored_config(self) -> dict[str, Any]:
        return self._today._stored_config()


def list_input_patterns(project: Project) -> list[str]:
    """Lists git's patterns for the files that the page rests on."""
    named = (f":(literal){project.relative(path)}" for path in _list_stated(project))
    return [*_INPUTS, *named, f":(glob){project.relative(project.doc('*.md'))}"]


def _list_stated(project: Project) -> list[Path]:
    return [
        project.intent,
        project.conditions,
        project.layout_intent,
        project.parts_lock,
        project.doc("BOM.md"),
    ]


@contextmanager
def open_earlier(project: Project, commit: git.Commit) -> Iterator[tuple[Project, Netlist | None]]:
    """Yields a copy of the commit's project, and its circuit if it has the design."""
    drawn = has_schematic(project)
    source = project.schematic if drawn else project.board
    others = [project.relative(path) for path in (project.board, *_list_stated(project)) if path != source]
    others += [
        name
        for name in git.list_at_commit(project.root, commit)
        if name.endswith((SUFFIX, "references.json"))
    ]
    try:
        with check_out(project, source, commit, others) as copy:
            circuit = None
            if copy.exists():
                circuit = kicad_cache.get_netlist(copy) if drawn else derive_board_netlist(read_board(copy))
            yield _Earlier(copy.parents[project.relative(source).count("/")], project), circuit
    except FormatError as error:
        raise FormatError(f"{error} Give --since another commit.") from None


def derive_board_netlist(board: Board) -> Netlist:
    """Derives what a board knows of its circuit."""
    parts = {
        part.ref: NetlistPart(part.ref, unescape_text(part.value), part.fp_id, dnp="dnp" in part.attributes)
        for part in board.footprints
    }
    pins = defaultdict(list)
    for part in board.footprints:
        for pad in (pad for pad in part.pads if pad.net):
            pins[unescape_text(pad.net)].append(NetlistPin(part.ref, pad.number))
    return Netlist(parts, tuple(NetlistNet(name, tuple(on), name) for name, on in pins.items()))
