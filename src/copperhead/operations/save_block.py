"""`blocks save`: makes a block of one of a project's groups, with the layout that the board gives it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from copperhead.board.blocks.extraction import extract_layout
from copperhead.design.blocks.from_group import Cut, cut_group, escape_formulas
from copperhead.design.blocks.layout import BlockLayout
from copperhead.design.blocks.resolution import BlockError, read_block
from copperhead.design.blocks.schema import SUFFIX
from copperhead.design.blocks.shelf import FOLDER, BlockFile
from copperhead.design.circuit import OWN_LIBRARY, natural_key
from copperhead.design.importing.description import describe
from copperhead.design.intent.groups import find_group
from copperhead.errors import CopperheadError, SetupError
from copperhead.gates.schematic.freshness import explain_missing_schematic
from copperhead.kicad.library.footprints import Footprint
from copperhead.kicad.pcb.footprint_extracting import extract_footprint
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import read_board
from copperhead.operations.block_libraries import BlockLibraries, has_same_pads
from copperhead.operations.schematic.rescue import RescuingLibraries, require_annotated
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.circuit import load_circuit, load_intent
from copperhead.project.project import Project
from copperhead.project.storage import files
from copperhead.words import join_and, join_list, pluralise

Json = dict[str, Any]


@dataclass(frozen=True)
class SavedBlock:
    file: str
    group: str
    references: dict[str, str]  # the block's for each of the project's
    ports: list[str]
    layout: Json | None  # what it holds and needs
    carried: list[str]  # the symbols and footprints that went into its libraries
    written: list[str]
    warnings: list[str]

    def as_json(self) -> Json:
        return {"ok": True, **vars(self)}

    def as_text(self) -> str:
        parts = pluralise(len(self.references), "part")
        lines = [
            f"Saved {self.group} as {self.file}: {parts}.",
            f"Ports: {join_list(self.ports, 200) or 'none'}",
        ]
        if layout := self.layout:
            held = [pluralise(layout[f"{word}s"], word) for word in ("track", "via", "pour")]
            needs = [f"{layout['layers']} layers"]
            needs += [f"{word} of {layout[key]:g} mm" for key, word in _LEAST.items() if layout[key]]
            lines.append(f"Its layout has {join_and(held)}. It needs {join_and(needs)}.")
        if self.carried:
            lines.append(
                f"KiCad does not ship {join_and(self.carried, limit=6)} in this form, so they are in "
                "libraries beside the block. Copy those along with it."
            )
        lines += [f"warning: {warning}" for warning in self.warnings]
        return "\n".join([*lines, f"`copperhead blocks show {self.file}` says how to use it."])


_LEAST = {"leastTrack": "tracks", "leastDrill": "holes"}


def save_block(
    project: Project, group: str, output: Path | None = None, *, force: bool = False
) -> SavedBlock:
    """Takes the circuit from the sheets, and the groups from the intent if there is one."""
    if not project.schematic.exists():
        raise explain_missing_schematic(project)
    intent, libraries = _describe(project)
    group, members = _find_members(intent, group)
    path = _choose_path(project, group, output, force)
    board = read_board(project.board) if files.hash_file(project.board) else Board()
    own, warnings = BlockLibraries(path.name.removesuffix(SUFFIX)), list[str]()
    cut = cut_group(intent, members)
    layout = _take_layout(board, cut, warnings)
    footprints = ProjectLibraries(project)
    for ref, part in zip(cut.refs, cut.data["parts"], strict=True):
        if symbol := libraries.symbol(part["libId"]):  # or else it is an inline one
            part["libId"] = own.take_symbol(symbol)
        laid = layout["parts"].get(part["ref"], {}) if layout else {}
        fp_id = laid.get("footprint") or part.get("footprint", "")
        if found := _choose_footprint(
            footprints.footprint(fp_id), extract_footprint(board, fp_id, project.board)
        ):
            part["footprint"] = laid["footprint"] = own.take_footprint(found)
        elif fp_id:
            warnings.append(
                f"No library has {fp_id}, the footprint of {ref}. Another project will lack it too."
            )
    about = {"version": 1, "title": group, "status": f"Saved from {project.schematic.name}."}
    text = _format(escape_formulas(about | cut.data), layout)
    try:
        block = read_block(BlockFile(path.name, text), {})[1]
    except BlockError as error:
        raise CopperheadError("\n".join([f"{group} makes no valid block:", *error.problems])) from None
    written = _write(project, {**own.plan_writes(path.parent), path: text})
    summary = _summarise(block.layout) if block.layout else None
    shown = [*map(project.relative, written)]
    return SavedBlock(
        project.relative(path), group, cut.refs, block.ports, summary, own.names, shown, warnings
    )


def _describe(project: Project) -> tuple[Json, RescuingLibraries]:
    """The sheets as an intent, with what only the project's own intent knows of each part."""
    sheets, libraries = kicad_cache.get_sheets(project.schematic), RescuingLibraries(project.schematic.parent)
    require_annotated(sheets)
    data = describe(sheets, kicad_cache.get_netlist(project.schematic), libraries.finder)
    if not (intent := load_intent(project)):
        return data, libraries
    stated, drawn = (
        intent.model_dump(mode="json", by_alias=True, exclude_unset=True),
        load_circuit(project).part,
    )
    known = {part["ref"]: part for part in stated["parts"]}
    for part in (part for part in data["parts"] if part["ref"] in known):
        own, on_sheet = known[part["ref"]], drawn[part["ref"]]
        part |= {"group": on_sheet.group} | {key: own[key] for key in ("note", "facts") if own.get(key)}
        if on_sheet.symbol.lib_id.startswith(f"{OWN_LIBRARY}:"):  # the next draft makes it again
            part["libId"] = own["libId"].removeprefix(f"{OWN_LIBRARY}:")
    return data | {key: stated[key] for key in ("symbols", "hints") if key in stated}, libraries


def _find_members(intent: Json, wanted: str) -> tuple[str, list[str]]:
    groups = sorted({part["group"] for part in intent["parts"]}, key=natural_key)
    if not (group := find_group(wanted, groups)):
        raise SetupError(
            f'There is no group "{wanted}". The groups are {join_and(groups, limit=30) or "none"}.'
        )
    return group, [part["ref"] for part in intent["parts"] if part["group"] == group]


def _choose_path(project: Project, group: str, output: Path | None, force: bool) -> Path:
    name = re.sub(r"[^\w+]+", "-", group.lower()).strip("-")[:60] or "block"
    path = Path(os.path.abspath(output or project.intent.parent / FOLDER / (name + SUFFIX)))
    if not path.name.endswith(SUFFIX) or path.is_dir():
        raise SetupError(f"{output} is not the name of a block's file. Give one such as {name}{SUFFIX}.")
    if path.exists() and not force:
        raise CopperheadError(
            f"{project.relative(path)} exists, so nothing was changed. Name another file with --output, or "
            "replace it with --force."
        )
    return path


def _take_layout(board: Board, cut: Cut, warnings: list[str]) -> Json | None:
    """None unless the board has the group as the sheets do."""
    wanted = [ref for ref, part in zip(cut.refs, cut.data["parts"], strict=True) if part.get("onBoard", True)]
    parts = [part for part in board.footprints if part.ref in wanted]
    pins = ((f"{part.ref}.{pad.number}", pad.net) for part in parts for pad in part.pads)
    pairs = {(net, cut.nets[pin]) for pin, net in pins if pin in cut.nets}
    if not board.footprints or not wanted:
        warnings.append("No board has its parts, so the block has no layout.")
    elif sorted(part.ref for part in parts) != sorted(wanted) or not (
        len(pairs) == len(dict(pairs)) == len({name for _, name in pairs})
    ):
        warnings.append(
            "The board's parts or nets differ from the sheets', so the block has no layout. "
            "Run `copperhead draft pcb`, and save it again."
        )
    else:
        try:
            layout = extract_layout(board, cut.refs, dict(pairs))
            return layout.model_dump(mode="json", by_alias=True, exclude_none=True)
        except ValidationError as error:
            fault = error.errors()[0]
            warnings.append(
                f"The block has no layout, since none can hold its {fault['loc'][0]}: {fault['msg']}."
            )
    return None


def _choose_footprint(in_library: Footprint | None, on_board: Footprint | None) -> Footprint | None:
    """The board's bears that board's lettering, so it is taken only for its pads."""
    return on_board if on_board and not (in_library and has_same_pads(in_library, on_board)) else in_library


def _format(data: Json, layout: Json | None) -> str:
    """With a line to each track too."""
    text = files.format_intent(data)
    if not layout:
        return text
    nested = files.format_intent(layout).rstrip().replace("\n", "\n  ")
    return text.removesuffix("\n}\n") + f',\n  "layout": {nested}\n}}\n'


def _summarise(layout: BlockLayout) -> Json:
    return {
        "layers": layout.layers,
        "tracks": len(layout.tracks),
        "vias": len(layout.vias),
        "pours": len(layout.pours),
        "leastTrack": min((track.width for track in layout.tracks), default=None),
        "leastDrill": min((via.drill for via in layout.vias), default=None),
    }


def _write(project: Project, changes: Mapping[Path, str]) -> list[Path]:
    """Within the project, what is replaced is kept as a backup."""
    if not all(path.is_relative_to(project.root) for path in changes):
        for path, text in changes.items():
            files.write_atomic(path, text)
        return [*changes]
    replaced = [path for path, text in changes.items() if path.exists() and files.differs_from(path, text)]
    return [
        path for path in project.write_all({**changes, **project.plan_backup(replaced)}) if path in changes
    ]
