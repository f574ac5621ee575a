"""The root of a design on several sheets: a block diagram.

Its lines are only drawn; global labels make the connections.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from copperhead.design.circuit import Circuit
from copperhead.kicad.sexpr import Node
from copperhead.schematic.figures.cells import Cell, find_heading, plus, translate
from copperhead.schematic.hierarchy.diagram_plan import DiagramPlan, plan_diagram
from copperhead.schematic.hierarchy.sheet_links import find_links, summarise_sheets
from copperhead.schematic.hierarchy.sheet_names import ChildSheet
from copperhead.schematic.hierarchy.sheet_routes import LINE, LinkRoute
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.output import syntax
from copperhead.schematic.output.syntax import derive_uuid
from copperhead.schematic.pages.panel import Tile
from copperhead.schematic.pages.paper import ORIGIN, Paper
from copperhead.schematic.weights import SchematicWeights

_BUNDLE = 4  # signals from which a line is drawn thick


def draw_block_diagram(
    circuit: Circuit,
    children: list[ChildSheet],
    nets: list[DrawnNet],
    papers: Sequence[Paper],
    project: str,
    weights: SchematicWeights,
) -> tuple[Paper, list[Node], list[Tile]]:
    """Draws the root sheet: gives its paper, its items, and the boxes for the panels that stand on it."""
    if not children:
        return papers[0], [], []
    links = find_links(circuit, children, nets)
    paper, plan = plan_diagram(children, summarise_sheets(circuit, children, nets), links, papers, weights)
    width, height = plan.diagram.size
    origin = ORIGIN + (paper.width - width) // 2, ORIGIN + (paper.height_above_title - height) // 2
    items = [
        item
        for index, child in enumerate(children)
        if child.file
        for item in _draw_sheet_symbol(children, index, plan, origin, project)
    ]
    for route in plan.diagram.routes:
        key = (children[route.link.first].name, children[route.link.second].name)
        draw = _draw_ribbon if plan.style.itemised else _draw_route
        items += draw(route, plan.captions[route.link], origin, derive_uuid("link", key))
    boxes = {index: translate(box, origin) for index, box in plan.diagram.boxes.items()}
    return (
        paper,
        items,
        [Tile(child.panels[0], boxes[n]) for n, child in enumerate(children) if not child.file],
    )


def _draw_sheet_symbol(
    children: list[ChildSheet], index: int, plan: DiagramPlan, origin: Cell, project: str
) -> Iterator[Node]:
    child, box = children[index], translate(plan.diagram.boxes[index], origin)
    yield syntax.build_sheet_symbol(
        box, child.name, child.file, child.uuid, project, index + 2, brief=plan.style.brief
    )
    for row, (words, letters) in enumerate(plan.texts[index]):
        at = (box[0] + 2, box[1] + plan.style.head + row * LINE + 0.2)
        yield syntax.build_text(words, at, "left", derive_uuid(child.uuid, row), style=letters)


def _draw_ribbon(route: LinkRoute, caption: list[str], origin: Cell, uuid: str) -> Iterator[Node]:
    """A line for each row of the caption. A row that is not one signal stands for several."""
    link, driven = route.link, dict(route.link.driven)
    for row, words in enumerate(caption):
        signals = (words,) if words in link.signals else (words,) * _BUNDLE
        rise = (0, (row + 1 - len(caption)) * LINE)
        line = route._replace(
            link=link._replace(signals=signals, source=driven.get(words, link.source)),
            points=[plus(point, rise) for point in route.points],
            caption_at=plus(route.caption_at, (0, row * LINE)),
        )
        yield from _draw_route(line, [words], origin, derive_uuid(uuid, "row", row))


def _draw_route(route: LinkRoute, caption: list[str], origin: Cell, uuid: str) -> Iterator[Node]:
    points = [plus(point, origin) for point in route.points]
    width = 0.5 if len(route.link.signals) >= _BUNDLE else 0.2
    yield syntax.build_polyline(points, width, uuid)
    if route.link.source is not None:
        before, tip = points[-2:] if route.link.source == route.start else points[1::-1]
        dx, dy = find_heading(before, tip)
        wings = [(tip[0] - 1.4 * dx + side * dy, tip[1] - 1.4 * dy + side * dx) for side in (-0.7, 0.7)]
        yield syntax.build_polyline([wings[0], tip, wings[1]], width, derive_uuid(uuid, "arrow"))
    x, y = plus(route.caption_at, origin)
    lower = 1 if points[0][1] == points[1][1] else 0  # close above a horizontal line
    for row, words in enumerate(caption):
        yield syntax.build_text(words, (x, y + row * LINE + lower), "left", derive_uuid(uuid, row))
