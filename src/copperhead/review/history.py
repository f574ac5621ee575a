"""The circuit as a commit has it, read into a temporary folder."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from copperhead.errors import FormatError
from copperhead.gates import readings
from copperhead.kicad.board_items import Board
from copperhead.kicad.board_reading import read_board
from copperhead.kicad.markup import as_typed
from copperhead.kicad.netlist import Netlist, NetlistNet, NetlistPart, NetlistPin
from copperhead.kicad.temporary import temporary_folder
from copperhead.project import git
from copperhead.project.project import Project

_CHILD = re.compile(r'"(\$\{KIPRJMOD\}/)?([^"\n]+\.kicad_sch)"')


@dataclass(frozen=True)
class Earlier:
    commit: git.Commit
    circuit: Netlist | None  # None if the commit does not have the file


def earlier(project: Project, source: Path, ref: str) -> Earlier:
    """`source` is the root sheet, or the board of a project that has no schematic."""
    commit = git.find_commit(project.root, ref)
    name = git.folder_in_repository(project.root) + project.relative(source)
    with temporary_folder() as folder:
        _copy(project, commit, name, Path(folder))
        if not (copy := Path(folder, name)).exists():
            return Earlier(commit, None)
        try:
            is_board = copy.suffix == ".kicad_pcb"
            return Earlier(commit, circuit_of(read_board(copy)) if is_board else readings.netlist(copy))
        except FormatError as error:
            cause = str(error).replace(str(Path(folder)), "").lstrip("/\\").split(". ")[0]
            raise FormatError(f"In commit {commit.short}, {cause}. Give --since another commit.") from None


def circuit_of(board: Board) -> Netlist:
    """What a board knows of its circuit."""
    parts = {
        part.ref: NetlistPart(part.ref, as_typed(part.value), part.fp_id, dnp="dnp" in part.attributes)
        for part in board.footprints
    }
    pins = defaultdict(list)
    for part in board.footprints:
        for pad in (pad for pad in part.pads if pad.net):
            pins[as_typed(pad.net)].append(NetlistPin(part.ref, pad.number))
    return Netlist(parts, tuple(NetlistNet(name, tuple(on), name) for name, on in pins.items()))


def _copy(project: Project, commit: git.Commit, root: str, folder: Path) -> None:
    """The root, its project file, and each sheet that a copied one names."""
    names = [root, posixpath.splitext(root)[0] + ".kicad_pro"]
    for name in names:
        if name.startswith(("../", "/")) or (text := git.text_at(project.root, commit, name)) is None:
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
        for from_root, child in _CHILD.findall(text):
            home = posixpath.dirname(root if from_root else name)
            if (path := posixpath.normpath(posixpath.join(home, child.replace("\\", "/")))) not in names:
                names.append(path)
