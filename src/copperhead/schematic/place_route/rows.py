"""Like circuits on neighbouring pins, as one even stack. The wires fan out if the pins are too close."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, groupby, pairwise
from typing import NamedTuple

from copperhead.design.analysis.parts.roles import Role
from copperhead.geometry import LEFT, RIGHT, Direction, reverse_direction
from copperhead.schematic.figures.cells import measure, minus
from copperhead.schematic.figures.figure import Figure, Wire
from copperhead.schematic.figures.shape import DrawingContext, Port, Shape
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.place_route.problem import ClusterProblem
from copperhead.schematic.place_route.spanning_tree import SpanningTree, build_tree
from copperhead.schematic.weights import SchematicWeights

_HANGING_ROOM = 14
_FAR = 14  # steps up or down that put a part out of sight of its pin


class _Pin(NamedTuple):
    y: int
    net: DrawnNet
    element: Element | None


class _Row(NamedTuple):
    element: Element
    pins: list[_Pin]


class Stack(Element):
    in_line = True

    def __init__(self, parts: list[Element], drawn: list[Shape]) -> None:
        units = (unit for each in parts for unit in each.units)
        super().__init__(units, (terminal for each in parts for terminal in each.terminals))
        self.drawn = drawn

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Gives the shapes that were drawn with it."""
        return self.drawn


def merge_stacks(problem: ClusterProblem, root: Element) -> ClusterProblem:
    """Makes one element of each run of like circuits on a hub's neighbouring pins."""
    tree = build_tree(root, problem.members, problem.context.carriers, problem.weights)
    for hub in list(filter(_has_a_row_of_pins, problem.shapes)):
        for side in (LEFT, RIGHT):
            terminals = [t for t in hub.terminals if t.pin.outward == side and t in problem.context.wired]
            firsts = {
                t.net: t.at[1] for t in sorted(terminals, key=lambda t: -t.at[1]) if t.net in problem.members
            }
            pins = [_Pin(y, net, _find_candidate(problem, tree, hub, net)) for net, y in firsts.items()]
            pins.sort(key=lambda pin: pin.y)
            for run in _find_runs(pins, problem.weights):
                parts = [row.element for row in run]
                drawn = [shape for way in (LEFT, RIGHT) for shape in _draw_stacks(problem, run, way)]
                # Flat rows that have to fan out jog at every pin, where nested shunts turn once.
                fans_out = len(drawn) > 2 and len(run) <= problem.weights.max_nested
                if drawn and not ((len(run) == 2 or fans_out) and _can_hang(run, pins)):
                    problem = problem.with_one(Stack(parts, drawn), drawn, parts)
    return problem


def _has_a_row_of_pins(element: Element) -> bool:
    plug = element.roles == {Role.CONNECTOR} and len(element.units) == 1 and element.units[0].pin_count > 2
    return element.is_hub or plug


def _find_candidate(
    problem: ClusterProblem, tree: SpanningTree, hub: Element, net: DrawnNet
) -> Element | None:
    """The part that the pin's line runs into, rather than one that hangs from it on the way."""
    if tree.opener[net] is not hub or net.is_rail or net in problem.stems:
        return None
    others = [each for each in problem.members[net] if each is not hub]
    alone = len(others) == 1 and net in problem.whole
    onward = [
        each
        for each in others
        if each in tree.stem
        and not each.is_hub
        and not (each.is_passive and sum(tree.opener[other] is hub for other in problem.nets(each)) > 1)
        and (each.poles or tree.opener[tree.stem[each]] is hub)
        and (alone or not each.only_hangs)
    ]
    return onward[0] if len(onward) == 1 else None


def _find_runs(pins: list[_Pin], weights: SchematicWeights) -> Iterator[list[_Row]]:
    runs: list[list[_Row]] = [[]]
    for element, own in groupby(pins, key=lambda pin: pin.element):
        row = _Row(element, list(own)) if element else None
        if row and len(row.pins) < sum(pin.element is element for pin in pins):
            row = None
        if not (
            row and runs[-1] and len(runs[-1]) < weights.max_stack and _follows(runs[-1][-1], row, weights)
        ):
            runs.append([])
        runs[-1] += [row] if row else []
    return (run for run in runs if len(run) > 1)


def _follows(last: _Row, row: _Row, weights: SchematicWeights) -> bool:
    close = row.pins[0].y - last.pins[-1].y <= weights.max_stack_gap * (1 if row.element.is_passive else 2)
    return close and last.element.kind == row.element.kind


def _can_hang(run: list[_Row], pins: list[_Pin]) -> bool:
    """Shunts stand vertical, unless they would cross other pins' lines."""
    rails = [net for net in run[0].element.nets if net.is_rail and run[0].element.poles]
    if not rails:
        return False
    edge, way = (run[0].pins[0].y, -1) if rails[0].level > 0 else (run[-1].pins[0].y, 1)
    return not any(0 < (pin.y - edge) * way <= _HANGING_ROOM for pin in pins)


def _draw_stacks(problem: ClusterProblem, run: list[_Row], way: Direction) -> Iterator[Shape]:
    weights = problem.weights
    options = ([_lay_flat(shape, row, way, weights) for shape in problem.shapes[row.element]] for row in run)

    def score(shape: Shape) -> int:
        return shape.cost + weights.stack_height * measure(shape.bounds)[1]

    lying = [min(filter(None, each), key=score, default=None) for each in options]
    drawn = [shape for shape in lying if shape]
    if len(drawn) < len(run):
        return
    pitch = max(_measure_pitch(upper, lower) for upper, lower in pairwise(drawn))
    ys = [row.pins[0].y for row in run]
    if all(lower - upper >= pitch for upper, lower in pairwise(ys)):
        yield _fan_out(run, drawn, ys, way, 0)
        return
    spare = (len(run) - 1) * pitch - (ys[-1] - ys[0])

    def cost(lift: int) -> int:
        """Centred if it can be, but with as few parts as possible out of sight of their pins."""
        drops = [abs(ys[0] - lift + index * pitch - y) for index, y in enumerate(ys)]
        return weights.stack_off_centre * abs(2 * lift - spare) + weights.out_of_sight * sum(
            drop > _FAR for drop in drops
        )

    for lift in dict.fromkeys((min(range(spare + 1), key=cost, default=0), 0, max(spare, 0))):
        heights = [ys[0] - lift + index * pitch for index in range(len(run))]
        yield _fan_out(run, drawn, heights, way, min(cost(lift) - cost(spare // 2), 120))


def _lay_flat(shape: Shape, row: _Row, way: Direction, weights: SchematicWeights) -> Shape | None:
    """The shape entered from the side, first at the origin, if its other ports are on the far side."""
    entries = [shape.port(pin.net) for pin in row.pins]
    onward = [port for port in shape.ports if not port.spare and port not in entries]
    in_order = all(upper.at[1] + 2 <= lower.at[1] for upper, lower in pairwise(entries))
    if not in_order or any(port.outward == way for port in entries) or any(p.outward != way for p in onward):
        return None
    edge = shape.bounds[0 if way == RIGHT else 2] - (way[0] if len(entries) > 1 else 0)
    leads = [Wire(port.net.name, port.at, (edge, port.at[1])) for port in entries if port.at[0] != edge]
    if not all(map(shape.figure.lets_through, leads)):
        return None
    shift = minus((0, 0), (edge, entries[0].at[1]))
    figure = Figure(wires=leads).add(shape.figure).moved(shift)
    ports = [port._replace(at=(0, port.at[1] + shift[1]), outward=reverse_direction(way)) for port in entries]
    detour = sum(weights.stack_detour * abs(edge - port.at[0]) for port in entries if port.outward[1])
    return Shape(figure, ports + [port.moved(shift) for port in onward], shape.cost + detour)


def _measure_pitch(upper: Shape, lower: Shape) -> int:
    """Flat parts may interlock. Whole circuits keep out of each other's rows."""
    least = 2 if measure(upper.bounds)[1] <= 4 else upper.bounds[3] - lower.bounds[1] + 3
    return next(step for step in count(least) if lower.figure.moved((0, step)).is_clear_of(upper.figure))


def _fan_out(run: list[_Row], drawn: list[Shape], heights: list[int], way: Direction, cost: int) -> Shape:
    lines = [
        (pin.y, height + port.at[1], port)
        for row, shape, height in zip(run, drawn, heights, strict=True)
        for pin, port in zip(row.pins, shape.ports, strict=False)
    ]
    rising = [start for start, stop, _ in lines if stop < start]
    falling = [start for start, stop, _ in lines if stop > start][::-1]
    # The outermost wire turns first, so that none cross.
    turns = {start: 1 + 2 * order for listed in (rising, falling) for order, start in enumerate(listed)}
    reach = max((turn + 2 for turn in turns.values()), default=0) * way[0]
    figure = Figure()
    ports: list[Port] = []
    for start, stop, port in lines:
        x = turns.get(start, 0) * way[0]
        figure.wire(port.net.name, (0, start), (x, start), (x, stop), (reach, stop))
        ports.append(port._replace(at=(0, start)))
    for row, shape, height in zip(run, drawn, heights, strict=True):
        figure.add(shape.figure, (reach, height))
        ports += [port.moved((reach, height)) for port in shape.ports[len(row.pins) :]]
    return Shape(figure, ports, cost)
