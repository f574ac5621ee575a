"""Draws a wire between two pieces, or a label or a power symbol on one, where there is room."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Box, Direction, Point, reverse_direction
from copperhead.kicad.markup import escape_net_name
from copperhead.kicad.schematic.connectivity import is_on_segment
from copperhead.kicad.schematic.items import Label
from copperhead.kicad.schematic.reader import read_label, read_symbol
from copperhead.kicad.sexpr import Node, Quoted
from copperhead.revision.drawing.habits import LabelStyle, PowerStyle
from copperhead.revision.drawing.ink import Ink, measure_label, measure_symbol
from copperhead.revision.drawing.room import Exits, Room, count_overlaps, measure_page
from copperhead.revision.model.document import Document
from copperhead.revision.model.page import Item, Page
from copperhead.revision.model.pieces import add_wire, find_piece, mend_junction, split_wires
from copperhead.schematic.figures.cells import STEP, Cell, plus, walk
from copperhead.schematic.place_route.routing import BLOCKED, CostField, score_junction

Style = LabelStyle | PowerStyle
_MOST_STUBS = 12  # tried for each pose
_SMALLER = 0.7  # of its size, for a name that has no room


class Pose(NamedTuple):
    way: Direction
    cost: int
    aside: int = 0


def draw_wire(document: Document, page: Page, a: Point, b: Point, limit: float) -> bool:
    """Joins the pieces at two points, unless that costs more than `limit`."""
    pieces, weights = (find_piece(page, a), find_piece(page, b)), document.weights
    first, second = (Box.around(piece.points) for piece in pieces)
    reach = limit / weights.drafting.wire * STEP
    if not first.grown(reach).overlaps(second):
        return False
    near = [
        Box(*map(max, one[:2], other.grown(reach)[:2]), *map(min, one[2:], other.grown(reach)[2:]))
        for one, other in ((first, second), (second, first))
    ]
    window = Box.around(corner for box in near for corner in box.corners).grown(weights.reach)
    room = Room(document, page, window, pieces[0].find_grid_point(a))
    start, goal = (Exits(room, [piece]) for piece in pieces)
    if shared := sorted(start.arms.keys() & goal.arms.keys() & (start.stubs.keys() | goal.stubs.keys())):
        cells = shared[:1]
    else:
        field = start.spread(goal.arms)
        costs = {
            cell: field.cheapest(cell, arms)[0] + goal.penalties.get(cell, 0)
            for cell, arms in goal.arms.items()
        }
        if not costs or costs[end := min(costs, key=costs.__getitem__)] > limit:
            return False
        cells = field.route(end, goal.arms[end])[1]
        cells = cells[max(index for index, cell in enumerate(cells) if cell in goal.arms) :]
    cells = _drop_loops(goal.complete(start.complete(cells)[::-1]))
    add_wire(page, start.to_corners(cells), pieces)
    return True


def _drop_loops(cells: list[Cell]) -> list[Cell]:
    """A path may run back over a stub that it is to end with."""
    kept: list[Cell] = []
    for cell in cells:
        kept = kept[: kept.index(cell)] if cell in kept else kept
        kept.append(cell)
    return kept


def list_poses(document: Document, style: Style) -> list[Pose]:
    """Lists the ways that a name may stand, the most usual first."""
    weights = document.weights
    if isinstance(style, LabelStyle):
        return [Pose(RIGHT, 0), Pose(LEFT, 0), *(Pose(way, weights.vertical_label) for way in (UP, DOWN))]
    upright = [Pose(style.pointing, abs(side) * weights.text_aside, side) for side in (0, 1, -1)]
    sideways = [Pose(way, weights.sideways_power_symbol) for way in (RIGHT, LEFT)]
    return [*upright, *sideways, Pose(reverse_direction(style.pointing), weights.reversed_power_symbol)]


def _build(style: Style, at: Point, pose: Pose) -> Node:
    if isinstance(style, LabelStyle):
        return style.build(at, pose.way)
    return style.build(at, pose.way, pose.aside)


def measure_name(document: Document, page: Page, style: Style, at: Point, pose: Pose) -> list[Box]:
    """Measures a name that is not drawn yet."""
    built = _build(style, at, pose)
    if isinstance(style, LabelStyle):
        return measure_label(page, read_label(built), document.display).boxes
    return measure_symbol(page, read_symbol(built, style.symbol, Node()), document.display).boxes


def draw_name(document: Document, page: Page, at: Point, style: Style, *, insist: bool = True) -> bool:
    """Puts a label or a power symbol on the piece at a point. If it must, it does so even with no room."""
    if isinstance(style, LabelStyle) and _reuse_label(document, page, at, style):
        return True
    piece = find_piece(page, at)
    exits = Exits(
        Room(document, page, Box(*at, *at).grown(1.5 * document.weights.reach), piece.find_grid_point(at)),
        [piece],
    )
    for fitted in (style, _shrink(style))[: 1 + insist]:
        if found := min(_list_places(document, page, exits, fitted), default=None):
            _, pose, cells = found
            add_wire(page, exits.to_corners(_drop_loops(exits.complete(cells))), [piece])
            _add_name(document, page, fitted, exits.room.get_point(cells[0]), pose)
            return True
    if insist:
        near = [*(item for item, _ in piece.pins), *document.former_neighbours.get((page, at), ())]
        small = (item for item in near if len(item.value[0].symbol.pins) <= document.weights.small_part_pins)
        nearest = min(
            (item for item in small if item.origin),
            key=lambda item: math.dist(item.value[0].at, at),
            default=None,
        )
        document.boxed_in += [{placed.ref for placed in nearest.value}] if nearest else []
        outward = next((pin.outward for _, pin in piece.pins if pin.at == at), RIGHT)
        _add_name(document, page, _shrink(style), at, Pose(outward, 0))
        document.warn(
            "no-room",
            f"There is no room for the name {style.text} at ({at[0]:g}, {at[1]:g}) in {page.file.name}, "
            "so it touches what is there. Move things apart in KiCad.",
        )
    return insist


def _shrink(style: Style) -> Style:
    if isinstance(style, LabelStyle):
        return replace(style, size=round(style.size * _SMALLER, 2))
    return replace(style, style=style.style._replace(height=round(style.style.height * _SMALLER, 2)))


def _list_places(
    document: Document, page: Page, exits: Exits, style: Style
) -> Iterator[tuple[float, Pose, list[Cell]]]:
    """Yields the best places for each pose, with the cells of the stub from there to the piece."""
    room, weights, field = exits.room, document.weights, exits.spread()
    is_local = isinstance(style, LabelStyle) and style.kind == "label"
    empty, away = room.find_empty(), abs(room.xs - room.origin[0]) + abs(room.ys - room.origin[1])
    for pose in list_poses(document, style):
        boxes, way = measure_name(document, page, style, (0, 0), pose), pose.way
        free = room.find_free(boxes, weights.text_clearance)
        # A local label lies along its wire, so the stub goes on under it, and it reads back from the end.
        length = math.ceil(max(boxes[0].width, boxes[0].height) / STEP + 0.5) if is_local and boxes else 0
        lane = Box.around((way[0] * steps * STEP, way[1] * steps * STEP) for steps in (1, length))
        open_ahead = free & room.find_free([lane], weights.part_clearance) if length else free
        places: list[tuple[float, list[Cell]]] = []
        arriving = np.where(open_ahead & empty, field.arrival(reverse_direction(way), False) + away, BLOCKED)
        places += islice(_list_stubs(room, field, arriving, way, boxes), 1)
        for cell, arms in exits.arms.items():
            index = room.grid.index(cell)
            cost = exits.penalties.get(cell, 0) + away[index]
            if way not in arms and open_ahead[index]:
                places.append((cost + score_junction(arms, abs(way[1]), weights.drafting), [cell]))
            elif is_local and free[index]:
                bare = sum(way not in exits.arms.get(plus(cell, way, step), ()) for step in range(length))
                overhang = weights.label_overhang * bare / max(length, 1)
                yield cost + weights.label_on_wire + overhang + pose.cost, pose, [cell]
        for cost, cells in places:
            under = list(walk(plus(cells[0], way, length), cells[0]))[:-1]
            read = pose._replace(way=reverse_direction(way)) if under else pose
            yield cost + pose.cost + weights.drafting.wire * length, read, [*under, *cells]


def _list_stubs(
    room: Room, field: CostField, costs: NDArray[np.float64], way: Direction, boxes: list[Box]
) -> Iterator[tuple[float, list[Cell]]]:
    """Yields the cheapest stubs that do not run through the name that they lead to."""
    for _ in range(_MOST_STUBS):
        cost, end = room.find_cheapest(costs)
        if cost >= room.weights.max_stub:
            return
        cells = field.route(end, {way})[1]
        corners = [((x - end[0]) * STEP, (y - end[1]) * STEP) for x, y in cells]
        if not count_overlaps(boxes, Ink(lines=list(pairwise(corners))), room.weights.text_clearance):
            yield cost, cells
        costs[room.grid.index(end)] = BLOCKED


def _add_name(document: Document, page: Page, style: Style, at: Point, pose: Pose) -> None:
    built = _build(style, at, pose)
    if isinstance(style, LabelStyle):
        page.add(built)
        return
    split_wires(page, page.wires, at)
    symbols = (item for item in page.removed if item.node.atom(0) == "symbol" and item.value[0].is_power)
    former = next((item for item in symbols if any(pin.at == at for pin in item.value[0].pins)), None)
    refs = document.number_power_symbols(page, style.prefix)
    reference = built.child("property")
    named = built.with_child(Node([*reference[:2], Quoted(refs[0]), *reference[3:]]))
    page.add_symbol(named, style.symbol, refs, former)
    mend_junction(page, at)


def with_text(label: Node, text: str) -> Node:
    """Gives a label or a sheet pin another name."""
    return Node([label[0], Quoted(escape_net_name(text)), *label[2:]])


def list_former_labels(page: Page, at: Point) -> list[Item[Label]]:
    """Lists the labels that were taken off the piece at a point."""
    piece = find_piece(page, at)
    lines = [*(wire.value for wire in piece.wires), *((tip, tip) for tip in piece.tips)]
    labels = (item for item in page.removed if isinstance(item.value, Label))
    return [item for item in labels if any(is_on_segment(item.value.text.at, line) for line in lines)]


def _reuse_label(document: Document, page: Page, at: Point, style: LabelStyle) -> bool:
    """Puts back a label that the piece had under another name, so that only its text changes."""
    for item in list_former_labels(page, at):
        renamed = with_text(item.node, style.text)
        if item.value.kind == style.kind and not is_more_crowded(document, page, item.node, renamed):
            page.change(page.restore(item), renamed)
            return True
    return False


def is_more_crowded(document: Document, page: Page, label: Node, renamed: Node) -> bool:
    """Tells whether a label's new text touches more than its old one."""
    ink = measure_page(document, page, [item for item in page.labels if item.node is label])
    before, after = (
        count_overlaps(measure_label(page, read_label(each), document.display).boxes, ink, 0.05)
        for each in (label, renamed)
    )
    return after > before
