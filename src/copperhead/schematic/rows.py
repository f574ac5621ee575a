"""Like circuits on neighbouring pins of a hub, as one even stack. The wires fan out if the pins are too close."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, groupby, pairwise
from typing import NamedTuple

from copperhead.design.roles import Role
from copperhead.geometry import LEFT, RIGHT, Direction, opposite
from copperhead.schematic.agenda import Brief
from copperhead.schematic.elements.element import Element
from copperhead.schematic.figure import Figure, minus, size
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.shape import Port, Shape, Wiring
from copperhead.schematic.tree import Tree, spread

_WIDEST_GAP = 6  # steps from pin to pin
_LONGEST = 16
_HANGING_ROOM = 14
_HEIGHT_COST = 130
_FAR, _OUT_OF_SIGHT = 14, 170


class _Row(NamedTuple):
    y: int
    net: DrawnNet
    element: Element | None


class Stack(Element):
    in_line = True

    def __init__(self, parts: list[Element], drawn: list[Shape]) -> None:
        super().__init__(
            (u for each in parts for u in each.units), (t for each in parts for t in each.terminals)
        )
        self.drawn = drawn

    def shapes(self, wiring: Wiring) -> list[Shape]:
        return self.drawn


def with_stacks(brief: Brief, root: Element) -> Brief:
    tree = spread(root, brief.members, brief.wiring.carriers)
    for hub in [
        element
        for element in brief.shapes
        if element.is_hub or (Role.CONNECTOR in element.roles and element.units[0].pin_count > 2)
    ]:
        for side in (LEFT, RIGHT):
            terminals = [t for t in hub.terminals if t.pin.outward == side and t in brief.wiring.wired]
            firsts = {t.net: t.at[1] for t in sorted(terminals, key=lambda t: -t.at[1])}
            rows = sorted(
                (_Row(y, net, _candidate(brief, tree, hub, net)) for net, y in firsts.items()),
                key=lambda row: row.y,
            )
            for run in _runs(rows):
                parts = [row.element for row in run if row.element]
                drawn = [shape for way in (LEFT, RIGHT) for shape in _stacks(brief, run, way)]
                brief = brief.with_one(Stack(parts, drawn), drawn, parts) if drawn else brief
    return brief


def _candidate(brief: Brief, tree: Tree, hub: Element, net: DrawnNet) -> Element | None:
    """The part that the pin's line runs into, rather than one that hangs from it on the way."""
    if tree.opener[net] is not hub or net.is_rail:
        return None
    others = [each for each in brief.members[net] if each is not hub]
    alone = len(others) == 1 and net in brief.whole
    onward = [
        each
        for each in others
        if (tree.stem.get(each) is net or each.poles)
        and not each.is_hub
        and all(other is net or tree.opener[other] is not hub for other in brief.nets(each))
        and (alone or not each.is_passive or not any(other.is_rail for other in each.nets))
    ]
    return onward[0] if len(onward) == 1 else None


def _runs(rows: list[_Row]) -> Iterator[list[_Row]]:
    for kind, alike in groupby(rows, key=lambda row: row.element and row.element.kind):
        runs: list[list[_Row]] = []
        for row in alike if kind else ():
            close = runs and row.y - runs[-1][-1].y <= _WIDEST_GAP and len(runs[-1]) < _LONGEST
            if close:
                runs[-1].append(row)
            else:
                runs.append([row])
        yield from (run for run in runs if len(run) > 2 or (len(run) == 2 and not _can_hang(run, rows)))


def _can_hang(pair: list[_Row], rows: list[_Row]) -> bool:
    """Two shunts stand upright, unless they would cross other pins' lines."""
    element = pair[0].element
    rails = [net for net in element.nets if net.is_rail] if element and element.poles else []
    if not rails:
        return False
    edge, way = (pair[0].y, -1) if rails[0].level > 0 else (pair[-1].y, 1)
    return not any(0 < (row.y - edge) * way <= _HANGING_ROOM for row in rows)


def _stacks(brief: Brief, run: list[_Row], way: Direction) -> Iterator[Shape]:
    lying = [_lying(brief.shapes[row.element], row.net, way) for row in run if row.element]
    drawn = [shape for shape in lying if shape]
    if len(drawn) < len(run):
        return
    pitch = max(_pitch(upper, lower) for upper, lower in pairwise(drawn))
    fits = all(lower.y - upper.y >= pitch for upper, lower in pairwise(run))
    spare = (len(run) - 1) * pitch - (run[-1].y - run[0].y)
    if fits:
        yield _fanned(run, drawn, [row.y for row in run], way, 0)
        return

    def cost(lift: int) -> int:
        """Centred if it can be, but with as few parts as possible out of sight of their pins."""
        drops = [abs(run[0].y - lift + index * pitch - row.y) for index, row in enumerate(run)]
        return 8 * abs(2 * lift - spare) + _OUT_OF_SIGHT * sum(drop > _FAR for drop in drops)

    for lift in dict.fromkeys((min(range(spare + 1), key=cost, default=0), 0, max(spare, 0))):
        heights = [run[0].y - lift + index * pitch for index in range(len(run))]
        yield _fanned(run, drawn, heights, way, min(cost(lift) - cost(spare // 2), 120))


def _lying(shapes: list[Shape], net: DrawnNet, way: Direction) -> Shape | None:
    """The flattest good shape, entered from the side at the origin, with any other ports on the far side."""
    options = []
    for shape in shapes:
        ports = [port for port in shape.ports if not port.spare]
        entry = shape.port(net)
        if entry.outward != way and all(port is entry or port.outward == way for port in ports):
            left, _, right, _ = shape.bounds
            corner = entry.at
            start = ((left if way == RIGHT else right), corner[1])
            lead = Figure().wire(net.name, corner, start)
            if lead.clear_of(shape.figure, net.name):
                shift = minus((0, 0), start)
                onward = [port.moved(shift) for port in ports if port is not entry]
                figure = lead.add(shape.figure).moved(shift)
                detour = abs(start[0] - corner[0]) * 30 * abs(entry.outward[1])
                options.append(
                    Shape(
                        figure,
                        [entry._replace(at=(0, 0), outward=opposite(way)), *onward],
                        shape.cost + detour,
                    )
                )
    return min(options, key=lambda shape: shape.cost + _HEIGHT_COST * size(shape.bounds)[1], default=None)


def _pitch(upper: Shape, lower: Shape) -> int:
    least = next(step for step in count(2) if lower.figure.moved((0, step)).clear_of(upper.figure))
    return least if size(upper.bounds)[1] <= 4 else max(least, upper.bounds[3] - lower.bounds[1] + 1)


def _fanned(run: list[_Row], drawn: list[Shape], heights: list[int], way: Direction, cost: int) -> Shape:
    rising = [index for index, row in enumerate(run) if heights[index] < row.y]
    falling = [index for index, row in enumerate(run) if heights[index] > row.y][::-1]
    # The outermost wire turns first, so that none cross.
    turns = {index: 1 + 2 * order for listed in (rising, falling) for order, index in enumerate(listed)}
    reach = max((turn + 2 for turn in turns.values()), default=0) * way[0]
    figure = Figure()
    ports: list[Port] = []
    for index, (row, shape, y) in enumerate(zip(run, drawn, heights, strict=True)):
        x = turns.get(index, 0) * way[0]
        figure.add(shape.figure, (reach, y)).wire(row.net.name, (0, row.y), (x, row.y), (x, y), (reach, y))
        ports += [shape.ports[0].moved((0, row.y)), *(port.moved((reach, y)) for port in shape.ports[1:])]
    return Shape(figure, ports, cost)
