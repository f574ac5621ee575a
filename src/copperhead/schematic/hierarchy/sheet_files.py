"""Writes the files of a design: its root, the sheets under it, and those that it uses several times.

A board knows a part of a shared sheet by its instance's name, its file and its reference in the block, so
other instances can come and go. A part that moves to another file is found by its reference.
"""

from __future__ import annotations

from collections.abc import Sequence

from copperhead.design.circuit import Circuit, TitleBlock
from copperhead.kicad.library.symbols import Symbol
from copperhead.schematic.figures.figure import PowerMark
from copperhead.schematic.figures.marks import FLAG
from copperhead.schematic.hierarchy.block_diagram import draw_block_diagram
from copperhead.schematic.hierarchy.shared_sheets import SharedSheet
from copperhead.schematic.hierarchy.sheet_names import ChildSheet, build_title_block, name_children
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.output import syntax
from copperhead.schematic.output.syntax import FIRST_PAGE, ROOT, derive_sheet_uuid, derive_uuid
from copperhead.schematic.output.writer import Sharing, SheetOutput, Tally, Writer
from copperhead.schematic.pages.alignment import place_panels
from copperhead.schematic.pages.paging import TiledPage, paginate
from copperhead.schematic.pages.panel import Panel
from copperhead.schematic.pages.paper import Paper
from copperhead.schematic.result import Draft
from copperhead.schematic.weights import SchematicWeights


def write_sheets(
    circuit: Circuit,
    nets: list[DrawnNet],
    panels: list[Panel],
    shared: list[SharedSheet],
    papers: Sequence[Paper],
    name: str,
    weights: SchematicWeights,
) -> Draft:
    """Lays the panels out and writes them. Sheet symbols stay on the root, so no path depends on paper."""
    files, root_file = _Files(name, weights), f"{name}.kicad_sch"
    writer, root = Writer(circuit, nets, name, files.tally), SheetOutput([f"/{ROOT}"])
    pages = paginate(circuit, panels, papers, weights)
    children: list[ChildSheet] = []
    stacks = [panel for panel in panels if panel.sheets]
    if len(pages) == 1:
        paper = pages[0].paper
        files.fill(root, pages[0], writer)
    else:
        if stacks:
            pages = paginate(circuit, [panel for panel in panels if not panel.sheets], papers, weights)
        children = name_children(pages, name, [mark for panel in stacks for mark in panel.sheets], weights)
        boxes = [*children, *(ChildSheet(panel.caption, "", "", [panel]) for panel in stacks)]
        paper, root.items, tiles = draw_block_diagram(circuit, boxes, nets, papers, name, weights)
        files.tally.pages += len(children)
        files.fill(root, TiledPage(paper, tiles), writer)
    root.items.append(FIRST_PAGE)
    files.add(root_file, ROOT, paper, circuit.title_block, root)
    for child, page in zip(children, pages, strict=False):
        sheet = files.fill(SheetOutput([f"/{ROOT}/{child.uuid}"]), page, writer)
        title = build_title_block([panel.title for panel in child.panels], circuit.title_block)
        files.add(child.file, derive_uuid("file", child.name), page.paper, title, sheet)
    for each in shared:
        for file in dict.fromkeys(each.files.values()):
            _write_shared(circuit, each, file, files)
    drawn = [*(tile.panel for page in pages for tile in page.tiles), *stacks]
    marks = [mark for panel in panels for mark in panel.figure.marks]
    flags = sorted(mark.net for mark in marks if isinstance(mark, PowerMark) and mark.glyph == FLAG)
    return Draft(
        files.texts,
        _sort_by_id(files.symbols),
        _list_references(drawn),
        files.papers,
        files.tally.wires,
        files.tally.labels,
        tuple(flags),
    )


class _Files:
    def __init__(self, project: str, weights: SchematicWeights) -> None:
        self.project, self.weights, self.tally = project, weights, Tally()
        self.texts: dict[str, str] = {}
        self.papers: dict[str, str] = {}
        self.symbols: dict[str, Symbol] = {}

    def fill(self, sheet: SheetOutput, page: TiledPage, writer: Writer) -> SheetOutput:
        for tile, origin in zip(page.tiles, place_panels(page.tiles, self.weights), strict=True):
            writer.write(tile, origin, sheet)
        return sheet

    def add(self, file: str, uuid: str, paper: Paper, title: TitleBlock, sheet: SheetOutput) -> None:
        self.texts[file] = syntax.write_sheet(uuid, paper, title, _sort_by_id(sheet.symbols), sheet.items)
        self.papers[file] = paper.name
        self.symbols |= sheet.symbols


def _write_shared(whole: Circuit, shared: SharedSheet, file: str, files: _Files) -> None:
    inside, uses = shared.inside, [use for use in shared.family.uses if shared.files[use.path] == file]
    sharing = Sharing(
        scope=file.removeprefix(files.project),
        keys=inside.keys,
        parts={ref: [whole.part[use.parts[key]] for use in uses] for ref, key in inside.keys.items()},
        ports={port.net: port.shape for port in inside.ports},
    )
    sheet = SheetOutput([f"/{ROOT}/{derive_sheet_uuid(use.path)}" for use in uses], sharing)
    files.fill(sheet, shared.page, Writer(inside.circuit, shared.nets, files.project, files.tally))
    title = build_title_block([shared.family.name], whole.title_block)
    files.add(file, derive_uuid("shared file", sharing.scope), shared.page.paper, title, sheet)


def _sort_by_id(symbols: dict[str, Symbol]) -> tuple[Symbol, ...]:
    return tuple(symbols[lib_id] for lib_id in sorted(symbols))


def _list_references(panels: list[Panel]) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for panel in panels:
        found.setdefault(panel.owner, {}).update(dict.fromkeys(panel.refs))
    return {group: list(refs) for group, refs in found.items()}
