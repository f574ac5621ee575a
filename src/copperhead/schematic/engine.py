"""From a circuit to its sheets. docs/engine.md explains the phases."""

from __future__ import annotations

import re
from dataclasses import replace

from copperhead.design.circuit import Circuit
from copperhead.schematic import syntax
from copperhead.schematic.figure import PowerMark, UnitMark
from copperhead.schematic.group import draw_group
from copperhead.schematic.group_order import flow_order
from copperhead.schematic.levelling import origins
from copperhead.schematic.marks import FLAG
from copperhead.schematic.nets import classify_nets
from copperhead.schematic.overview import Child, overview
from copperhead.schematic.packing import Panel, pack, room_on
from copperhead.schematic.paging import Page, paginate
from copperhead.schematic.paper import PAPERS, USUAL
from copperhead.schematic.result import Draft
from copperhead.schematic.syntax import identity
from copperhead.schematic.writing import Sheet, Writer

_LONGEST_SHEET_NAME = 40


def draft(circuit: Circuit, name: str) -> Draft:
    """Draws the circuit. `name` is the root sheet's file name without its suffix."""
    net_at = classify_nets(circuit)
    nets = list(dict.fromkeys(net_at.values()))
    order = flow_order(circuit, nets)
    papers = (PAPERS[circuit.paper],) if circuit.paper in PAPERS else USUAL
    panels = [
        panel
        for group in order
        for panel in pack(group, draw_group(circuit, group, net_at, order, room_on(papers[-1])), papers)
    ]
    pages = paginate(panels, papers)

    writer, root = Writer(circuit, nets, name), identity("root")
    files, sizes, symbols = {}, {}, {}
    children = _children(pages, name) if len(pages) > 1 else []
    if len(pages) != 1:
        paper, items = overview(children, nets, name, root)
        files[f"{name}.kicad_sch"] = syntax.sheet(
            root, paper, circuit.title_block, [], [*items, syntax.FIRST_PAGE]
        )
        sizes[f"{name}.kicad_sch"] = paper.name
    for page, child in zip(pages, children or [None] * len(pages), strict=True):
        sheet = Sheet(f"/{root}/{child.uuid}" if child else f"/{root}")
        for tile, origin in zip(page.tiles, origins(page.tiles), strict=True):
            writer.write(tile, origin, sheet)
        file, uuid = (child.file, identity("file", child.name)) if child else (f"{name}.kicad_sch", root)
        title = replace(circuit.title_block)
        items = sheet.items + ([] if child else [syntax.FIRST_PAGE])
        files[file] = syntax.sheet(
            uuid, page.paper, title, (s for _, s in sorted(sheet.symbols.items())), items
        )
        sizes[file] = page.paper.name
        symbols |= sheet.symbols
    marks = [mark for panel in panels for mark in panel.figure.marks]
    flags = sorted(mark.net for mark in marks if isinstance(mark, PowerMark) and mark.glyph == FLAG)
    used = tuple(symbol for _, symbol in sorted(symbols.items()))
    return Draft(files, used, _references(panels), sizes, writer.wires, writer.labels, tuple(flags))


def _children(pages: list[Page], stem: str) -> list[Child]:
    children: list[Child] = []
    for page in pages:
        captions = [tile.panel.caption for tile in page.tiles]
        words = re.sub(r"[^\w ()+-]+", " ", captions[0]).strip()[:_LONGEST_SHEET_NAME].strip() or "Sheet"
        slug = re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-") or "sheet"
        while any(child.file == f"{stem}-{slug}.kicad_sch" or child.name == words for child in children):
            words, slug = f"{words} {len(children) + 1}", f"{slug}-{len(children) + 1}"
        panels = [tile.panel for tile in page.tiles]
        children.append(Child(words, f"{stem}-{slug}.kicad_sch", identity("sheet", words), panels))
    return children


def _references(panels: list[Panel]) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for panel in panels:
        refs = (mark.ref for mark in panel.figure.marks if isinstance(mark, UnitMark))
        found.setdefault(panel.group, {}).update(dict.fromkeys(refs))
    return {group: list(refs) for group, refs in found.items()}
