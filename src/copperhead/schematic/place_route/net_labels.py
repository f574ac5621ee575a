"""The shapes that name a drawn wire: a label, a power symbol, a flag."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction, reverse_direction
from copperhead.schematic.figures.cells import Cell, minus, overlaps, plus, span, walk
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.marks import (
    draw_global_label,
    draw_local_label,
    draw_power_flag,
    draw_power_symbol,
    get_rail_direction,
    measure_label,
)
from copperhead.schematic.figures.occupancy import BOX, BY_BOX, FENCE, HORIZONTAL, VERTICAL, Lane
from copperhead.schematic.figures.shape import DrawingContext, Port, Shape
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.place_route.placing import ElementPlacement
from copperhead.schematic.place_route.problem import TagKind
from copperhead.schematic.place_route.state import LayoutState, WireIsland, trace_straight
from copperhead.schematic.weights import SchematicWeights

_ORIGIN: Cell = (0, 0)


def _put_on_stub(net: DrawnNet, figure: Figure, direction: Direction, cost: int) -> Shape:
    back = reverse_direction(direction)
    return Shape(figure.wire(net.name, _ORIGIN, back), [Port(net, back, back)], cost)


def draw_tags(net: DrawnNet, kind: TagKind, context: DrawingContext) -> list[Shape]:
    """Draws a tag in each direction that it may point."""
    if kind == TagKind.NAME:
        return _draw_names(net)
    if kind == TagKind.LABEL:
        return _draw_labels(net, context)
    return _draw_rails(net, context.weights) if kind == TagKind.RAIL else _draw_flags(net, context.weights)


def _draw_labels(net: DrawnNet, context: DrawingContext) -> list[Shape]:
    wrong = RIGHT if net in context.inputs else LEFT if net in context.outputs else None
    costs = {RIGHT: 0, LEFT: 0} | dict.fromkeys((UP, DOWN), context.weights.vertical_label)
    if wrong:
        costs[wrong] += context.weights.label_against_flow
    shape = context.choose_label_shape(net)
    found = []
    for way, cost in costs.items():
        label = draw_global_label(net, _ORIGIN, way, shape)
        if way[0]:  # the outline's lower corner, which a name on the next wire would touch
            label.fences.append(span(DOWN, minus(DOWN, way)))
        found.append(_put_on_stub(net, label, way, cost))
    return found


def _draw_rails(net: DrawnNet, weights: SchematicWeights) -> list[Shape]:
    ways = [(get_rail_direction(net), 0), *((way, weights.sideways_rail_tag) for way in (LEFT, RIGHT))]
    return [_put_on_stub(net, draw_power_symbol(net, _ORIGIN, way), way, cost) for way, cost in ways]


def _draw_flags(net: DrawnNet, weights: SchematicWeights) -> list[Shape]:
    return [
        _put_on_stub(net, draw_power_flag(net, _ORIGIN, way), way, cost)
        for way, cost in ((UP, 0), (DOWN, weights.hanging_flag))
    ]


def _draw_names(net: DrawnNet) -> list[Shape]:
    """A name on a run of wire of its own, from whose far end the net may go on."""
    found = []
    for way in (RIGHT, LEFT):
        end = plus(_ORIGIN, way, measure_label(net) + 2)
        figure = draw_local_label(net, plus(end, way, -1), reverse_direction(way)).wire(
            net.name, _ORIGIN, end
        )
        found.append(Shape(figure, [Port(net, _ORIGIN, reverse_direction(way))], open_ends=[end]))
    return found


def place_in_line(
    state: LayoutState, island: WireIsland, shapes: list[Shape], steps: int
) -> ElementPlacement | None:
    """Puts a tag straight ahead of a pin's line, if there is room. A row of pins so gets a column of them."""
    net, way = island.port.net, island.port.outward
    start = trace_straight(island, island.port.at, way)[-1]
    if not way[0] or start not in state.sources([island]):
        return None
    shape = next(each for each in shapes if each.ports[0].outward == reverse_direction(way))
    end = plus(start, way, steps)
    at = minus(end, shape.ports[0].at)
    figure = shape.figure.moved(at).wire(net.name, plus(start, way), end)
    solid = BOX | FENCE | HORIZONTAL | VERTICAL
    state.grid.reserve(figure.bounds)
    if (
        not _is_free(state, figure)
        or any(state.grid.any(line, solid) for line in [*figure.lines, span(end, end)])
        or any(state.grid.any(fence, solid & ~FENCE) for fence in figure.fences)
    ):
        return None
    return ElementPlacement(0, shape, at, {net: list(walk(end, start))})


def place_local_label(
    state: LayoutState, island: WireIsland, lanes: list[Lane], overhang: float
) -> Figure | None:
    """Puts a name on wire that is there already. `overhang` is the share of it that may stick out."""
    net = island.port.net
    kept = [lane.rect for lane in lanes]
    for _, cell, way in sorted(_list_label_positions(state, island, overhang)):
        label = draw_local_label(net, cell, way)
        if _is_free(state, label) and not overlaps(label.boxes, kept):
            return label
    return None


def _is_free(state: LayoutState, label: Figure) -> bool:
    return not any(state.grid.any(box, BY_BOX | FENCE | HORIZONTAL | VERTICAL) for box in label.boxes)


def _list_label_positions(
    state: LayoutState, island: WireIsland, overhang: float
) -> Iterator[tuple[float, Cell, Direction]]:
    length = measure_label(island.port.net)
    for cell, arms in state.sources([island]).items():
        distance = abs(cell[0] - island.port.at[0]) + abs(cell[1] - island.port.at[1])
        for way in (RIGHT, LEFT):
            under = next(
                (n for n in range(length) if way not in island.cells.get(plus(cell, way, n), ())), length
            )
            dotted = any(len(island.cells.get(plus(cell, way, n), ())) > 2 for n in range(1, length + 1))
            if length - under <= overhang * length and (overhang == 1 or not dotted):
                penalty = (
                    3 * (length - under) + (way == LEFT) + (4 if len(arms) > 2 else 0) + (12 if dotted else 0)
                )
                yield penalty + 0.1 * distance, cell, way
