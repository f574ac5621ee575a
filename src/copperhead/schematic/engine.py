"""From a circuit to its sheets. docs/engine.md explains the phases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from copperhead.design.circuit import Circuit
from copperhead.kicad.library.symbols import Symbol
from copperhead.schematic import workers
from copperhead.schematic.figures.figure import PowerMark
from copperhead.schematic.figures.marks import FLAG
from copperhead.schematic.hierarchy.block_diagram import draw_block_diagram
from copperhead.schematic.hierarchy.sheet_names import build_title_block, name_children
from copperhead.schematic.nets.net_styles import DrawnNet, classify_nets
from copperhead.schematic.output import syntax
from copperhead.schematic.output.syntax import FIRST_PAGE, ROOT, derive_uuid
from copperhead.schematic.output.writer import SheetOutput, Writer
from copperhead.schematic.pages.alignment import place_panels
from copperhead.schematic.pages.division import divide_groups
from copperhead.schematic.pages.group_order import order_groups
from copperhead.schematic.pages.notes import add_notes
from copperhead.schematic.pages.packing import measure_room, pack
from copperhead.schematic.pages.paging import TiledPage, paginate
from copperhead.schematic.pages.panel import Panel
from copperhead.schematic.pages.paper import PAPERS, USUAL, Paper
from copperhead.schematic.place_route.drafter import plan_jobs
from copperhead.schematic.recognition.group import recognise_group
from copperhead.schematic.result import Draft
from copperhead.schematic.weights import DEFAULT_WEIGHTS, SchematicWeights


def draft(circuit: Circuit, name: str, weights: SchematicWeights = DEFAULT_WEIGHTS) -> Draft:
    """Draws the circuit. `name` is the root sheet's file name without its suffix."""
    circuit, headings = divide_groups(circuit, weights)
    net_at = classify_nets(circuit, weights)
    nets = list(dict.fromkeys(net_at.values()))
    order = order_groups(circuit, nets)
    papers = (PAPERS[circuit.paper],) if circuit.paper in PAPERS else USUAL
    room = measure_room(papers[-1])
    jobs = {
        group: plan_jobs(recognise_group(circuit, group, net_at, order, weights), room) for group in order
    }
    drawn = iter(workers.run([job for group in order for job in jobs[group]]))
    blocks = {group: [block for _ in jobs[group] for block in next(drawn)] for group in order}
    packed = (pack(group, blocks[group], papers, weights) for group in order)
    panels = [panel for own in packed for panel in add_notes(own, circuit.notes, papers, weights)]
    panels = [replace(panel, heading=headings.get(panel.group)) for panel in panels]
    return _write(circuit, nets, paginate(circuit, panels, papers, weights), papers, name, weights)


def _write(
    circuit: Circuit,
    nets: list[DrawnNet],
    pages: list[TiledPage],
    papers: Sequence[Paper],
    name: str,
    weights: SchematicWeights,
) -> Draft:
    writer, root_file = Writer(circuit, nets, name), f"{name}.kicad_sch"
    files, sizes = {}, {}
    symbols: dict[str, Symbol] = {}
    if len(pages) == 1:
        targets = [(root_file, ROOT, circuit.title_block, SheetOutput(f"/{ROOT}"), [FIRST_PAGE])]
    else:
        children = name_children(pages, name)
        paper, items = draw_block_diagram(circuit, children, nets, papers, name, weights)
        files[root_file] = syntax.write_sheet(ROOT, paper, circuit.title_block, [], [*items, FIRST_PAGE])
        sizes[root_file] = paper.name
        targets = [
            (
                child.file,
                derive_uuid("file", child.name),
                build_title_block(child, circuit.title_block),
                SheetOutput(f"/{ROOT}/{child.uuid}"),
                [],
            )
            for child in children
        ]
    for page, (file, uuid, title, sheet, ending) in zip(pages, targets, strict=True):
        for tile, origin in zip(page.tiles, place_panels(page.tiles, weights), strict=True):
            writer.write(tile, origin, sheet)
        files[file] = syntax.write_sheet(
            uuid, page.paper, title, _sort_by_id(sheet.symbols), sheet.items + ending
        )
        sizes[file] = page.paper.name
        symbols |= sheet.symbols
    panels = [tile.panel for page in pages for tile in page.tiles]
    marks = [mark for panel in panels for mark in panel.figure.marks]
    flags = sorted(mark.net for mark in marks if isinstance(mark, PowerMark) and mark.glyph == FLAG)
    return Draft(
        files,
        _sort_by_id(symbols),
        _list_references(panels),
        sizes,
        writer.wires,
        writer.labels,
        tuple(flags),
    )


def _sort_by_id(symbols: dict[str, Symbol]) -> tuple[Symbol, ...]:
    return tuple(symbols[lib_id] for lib_id in sorted(symbols))


def _list_references(panels: list[Panel]) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for panel in panels:
        found.setdefault(panel.owner, {}).update(dict.fromkeys(panel.refs))
    return {group: list(refs) for group, refs in found.items()}
