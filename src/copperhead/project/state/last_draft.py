"""What a draft of the board would answer as long as nothing changes. No gate reads this.

It lies in the user's cache, so that a project from elsewhere cannot bring an answer of its own.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from copperhead.errors import CopperheadError
from copperhead.kicad import install
from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.library.index import find_cache_folder
from copperhead.kicad.library.libraries import Libraries
from copperhead.project.project import Project
from copperhead.project.state.board_record import locate_unjudged_mark
from copperhead.project.state.manifest import locate_manifest
from copperhead.project.storage import files

Inputs = dict[str, str | None]  # by path or name, a mark that changes with the input


class DraftAnswer(NamedTuple):
    ok: bool
    data: dict[str, Any]  # for --json
    text: str


def recall_draft(project: Project) -> DraftAnswer | None:
    """Gives the stored answer, if every input is as it was then."""
    with suppress(CopperheadError, OSError, KeyError, TypeError):
        stored = files.read_object(_locate(project))
        inputs = mark_inputs(project, map(Path, stored["sheets"]))
        if stored["inputs"] == _hash(inputs) and stored["kicad"] == kicad_cli.read_version():
            return DraftAnswer(*stored["answer"])
    return None


def remember_draft(
    project: Project, answer: DraftAnswer, sheets: list[Path], before: Inputs, kicad_version: str
) -> None:
    """Stores the answer, unless someone else has changed an input since `before` was taken."""
    with suppress(CopperheadError, OSError):
        inputs, own = mark_inputs(project, sheets), {*map(str, project.written)}
        if all(inputs.get(name) == before.get(name) for name in {*inputs, *before} - own):
            stored = {"sheets": [*map(str, sheets)], "inputs": _hash(inputs), "kicad": kicad_version}
            files.write_atomic(_locate(project), json.dumps(stored | {"answer": answer}))


def mark_inputs(project: Project, sheets: Iterable[Path]) -> Inputs:
    """Marks all that a draft reads: the project's files by their content, and the rest by size and date."""
    marks: Inputs = {str(path): files.hash_file(path) for path in (*sheets, *_list_own_files(project))}
    stock = install.find_stock_folder("footprints")  # an upgrade replaces its files, which dates their folder
    for folder in {project.schematic.parent, project.board.parent}:
        for index, library in enumerate(Libraries(folder).listed("footprints")):
            marks[f"library {index} of {folder}"] = f"{library} {library.problem}"
            if library.path.is_relative_to(project.root):
                marks |= {str(path): files.hash_file(path) for path in library.path.glob("*")}
            elif library.path.parent == stock:
                marks[str(library.path)] = _stamp(library.path)
            else:
                marks |= {str(path): _stamp(path) for path in library.path.glob("*")}
    sources = (
        f"{folder} {name} {_stamp(os.path.join(folder, name))}"
        for folder, _, names in os.walk(Path(__file__).parents[2])
        if not folder.endswith("__pycache__")
        for name in names
    )
    return marks | {
        "copperhead": files.hash_content("\n".join(sorted(sources))),
        "kicad-cli": " ".join(install.find_command()),
        "open in KiCad": str(files.is_open_in_kicad(project.board)),
    }


def _list_own_files(project: Project) -> Iterator[Path]:
    for drawing in (project.schematic, project.board):
        yield from (drawing, drawing.with_suffix(".kicad_pro"), drawing.with_suffix(".kicad_dru"))
    yield from (project.intent, project.conditions, project.parts_lock, project.layout_intent)
    yield from (locate_manifest(project), locate_unjudged_mark(project))
    yield from project.state_dir.glob("*.json")
    yield from project.docs_dir.glob("*.md")
    yield from project.schematic.parent.glob("parts/*.parts.json")
    if files.read_object(project.intent).get("instances"):
        yield from project.intent.parent.rglob("*.block.json")
    outline = files.read_object(project.layout_intent).get("outline")
    if isinstance(outline, dict) and isinstance(dxf := outline.get("dxf"), str):
        yield project.resolve(dxf.replace("\\", "/"))


def _stamp(path: Path | str) -> str | None:
    with suppress(OSError):
        status = os.stat(path)
        return f"{status.st_size} {status.st_mtime_ns}"
    return None


def _hash(inputs: Inputs) -> str:
    return files.hash_content(json.dumps(inputs, sort_keys=True))


def _locate(project: Project) -> Path:
    return find_cache_folder() / "drafts" / f"{files.hash_content(str(project.root))[:32]}.json"
