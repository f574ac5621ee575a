"""Draws one unit with its stubs, labels, power symbols and no-connect marks.

Ensures: nothing in the figure collides, and each port has a free lane ahead of it. Room for a label or a
power symbol in line with its pin is held until a better place is found, so there always is a place.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from copperhead.design.analysis.parts.roles import Role
from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction, Orientation, reverse_direction
from copperhead.schematic.figures.cells import Cell, Rect, dot, get_cross_axis, minus, overlaps, plus, span
from copperhead.schematic.figures.figure import Figure, NoConnectMark
from copperhead.schematic.figures.marks import draw_global_label, draw_power_symbol, get_rail_direction
from copperhead.schematic.figures.shape import DrawingContext, Port, Shape
from copperhead.schematic.figures.units import Unit, UnitTerminal, locate_tip, measure_body
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.weights import SchematicWeights

_WIDEST_BAR_GAP = 6
_HORIZONTAL_LANE, _VERTICAL_LANE = 60, 8

# Ways for a vertical rail to dodge its neighbours, the least conspicuous first: (rise, shift, justify).
_RAIL_OFFSETS = sorted(
    (
        (rise, shift, justify)
        for rise in range(0, 14, 2)
        for shift in range(-10, 11)
        for justify in ("center", "left", "right")
        if abs(shift) != 1 and (justify == "center" or not shift)
    ),
    key=lambda way: way[0] * 1.3 + abs(way[1]) + (2 if way[1] else 0) + (2 if way[2] != "center" else 0),
)


@dataclass
class _PinGroup:
    """Neighbouring terminals of one net, joined by a bar whose ends are `exits`."""

    terminals: list[UnitTerminal]
    outward: Direction
    exits: list[Cell]
    wired: bool

    @property
    def net(self) -> DrawnNet:
        return self.terminals[0].net


def draw_stubs(
    unit: Unit,
    orientation: Orientation,
    context: DrawingContext,
    reach: Mapping[Direction, int] | None = None,
    in_line: bool = False,
) -> Shape:
    """Draws the unit at the origin, without text. `reach` lengthens stubs; `in_line` lays rails sideways."""
    shape = Shape(Figure().add(measure_body(unit.part.symbol, unit.number, orientation)))
    for pin in unit.unused:
        at = orientation.apply(locate_tip(pin))
        shape.figure.posts.append(span(at, plus(at, orientation.apply(pin.outward))))
        shape.figure.marks += [NoConnectMark(at)] if pin.type != "no_connect" else []
    groups = [
        group
        for side in (LEFT, RIGHT, UP, DOWN)
        for group in _draw_side(unit, orientation, side, context, shape.figure, (reach or {}).get(side, 0))
    ]
    if unit.pin_count == 3 and unit.role != Role.IC:
        _tie_wiper(groups, shape.figure)
    shape.ports = [Port(b.net, b.exits[0], b.outward, tuple(b.terminals)) for b in groups if b.wired]
    _terminate([group for group in groups if not group.wired], shape, context, in_line)
    # A wire that slips between a pin and its label is hard to follow.
    open_nets = {port.net.name for port in shape.ports}
    finished = [group for group in groups if group.net.name not in open_nets and group.outward[0]]
    shape.figure.posts += [span(plus(b.exits[0], b.outward, -1), b.exits[0]) for b in finished]
    return shape


def find_lanes(ports: list[Port]) -> list[Rect]:
    """Finds the room ahead of the ports that has to stay free for their wires."""
    return [
        span(plus(at, outward), plus(at, outward, _HORIZONTAL_LANE if outward[0] else _VERTICAL_LANE))
        for _, at, outward, *_ in ports
    ]


def _draw_side(
    unit: Unit, turn: Orientation, side: Direction, context: DrawingContext, figure: Figure, reach: int
) -> list[_PinGroup]:
    along = get_cross_axis(side)
    terminals = [terminal for terminal in unit.terminals if turn.apply(terminal.pin.outward) == side]
    terminals.sort(key=lambda terminal: dot(turn.apply(terminal.at), along))
    reach += 1 if unit.pin_count <= 3 else 2
    ends = [_draw_stub(terminal, turn.apply(terminal.at), side, reach, figure) for terminal in terminals]
    ends = _fan_out(terminals, ends, side, figure)
    groups: list[_PinGroup] = []
    for terminal, end in zip(terminals, ends, strict=True):
        wired = terminal in context.wired
        last = groups[-1] if groups else None
        if last and last.net is terminal.net and last.wired == wired and _draw_bar(last, end, figure):
            last.exits[1:] = [end]
            last.terminals.append(terminal)
        else:
            groups.append(_PinGroup([terminal], side, [end], wired))
    for group in groups:
        if len(group.exits) > 1 and (group.wired or not group.net.is_rail):
            start, group.exits = group.exits[0], [plus(group.exits[0], side)]
            figure.wire(group.net.name, start, group.exits[0])
    return groups


def _draw_stub(terminal: UnitTerminal, start: Cell, side: Direction, reach: int, figure: Figure) -> Cell:
    end = plus(start, side, reach)
    while overlaps([span(end, end)], figure.boxes):
        end = plus(end, side)
    figure.wire(terminal.net.name, start, end)
    return end


def _fan_out(terminals: list[UnitTerminal], ends: list[Cell], side: Direction, figure: Figure) -> list[Cell]:
    """Fans out pins that are only one step apart, which leaves no room for a label."""
    along = get_cross_axis(side)
    neighbours = pairwise(zip(terminals, ends, strict=True))
    if all(dot(minus(b, a), along) != 1 or one.net is other.net for (one, a), (other, b) in neighbours):
        return ends
    depth, row = max(dot(end, side) for end in ends), dot(ends[0], along) - 2
    spread = []
    for index, (terminal, end) in enumerate(zip(terminals, ends, strict=True)):
        row = max(row + 2, dot(end, along))
        corner = plus(end, side, depth - dot(end, side) + len(ends) - index)
        turned = plus(corner, along, row - dot(end, along))
        spread.append(plus(turned, side, index + 1))
        figure.wire(terminal.net.name, end, corner, turned, spread[-1])
    return spread


def _draw_bar(group: _PinGroup, end: Cell, figure: Figure) -> bool:
    gap = minus(end, group.exits[-1])
    if dot(gap, group.outward) or dot(gap, get_cross_axis(group.outward)) > _WIDEST_BAR_GAP:
        return False
    return _add_if_clear(Figure().wire(group.net.name, group.exits[-1], end), group.net, figure)


def _add_if_clear(piece: Figure, net: DrawnNet, figure: Figure) -> bool:
    if fits := piece.is_clear_of(figure, net.name):
        figure.add(piece)
    return fits


def _tie_wiper(groups: list[_PinGroup], figure: Figure) -> None:
    """Joins a side pin round the corner to the end pin on its net, as on a rheostat."""
    for wiper in groups:
        if any(other.outward == reverse_direction(wiper.outward) for other in groups):
            continue
        for end in groups:
            if end.net is wiper.net and not dot(end.outward, wiper.outward):
                start, stop = wiper.exits[0], end.exits[0]
                corner = plus(start, end.outward, dot(minus(stop, start), end.outward))
                onward = plus(stop, end.outward)
                if _add_if_clear(Figure().wire(end.net.name, start, corner, stop, onward), end.net, figure):
                    end.exits, end.wired = [onward], end.wired or wiper.wired
                    groups.remove(wiper)
                    return


def _terminate(groups: list[_PinGroup], shape: Shape, context: DrawingContext, in_line: bool) -> None:
    weights = context.weights
    waiting = []
    for group in groups:
        piece = _draw_in_line(group, context)
        if group.outward[0] and (in_line or not group.net.is_rail):
            shape.figure.add(piece)
            if group.net.is_rail:
                shape.cost += weights.sideways_rail
        else:
            waiting.append((group, piece))
    # The outermost go first: they can move aside and so make room for the others.
    waiting.sort(key=lambda item: abs(dot(item[0].exits[0], get_cross_axis(item[0].outward))))
    while waiting:
        group, plain = waiting.pop()
        held = Figure(posts=find_lanes(shape.ports)).add(shape.figure)
        for _, piece in waiting:
            held.add(piece)
        if group.net.is_rail and group.outward[1]:  # air between its name and a neighbour's wire
            beside = find_lanes([port for port in shape.ports if port.outward == group.outward])
            held.posts += [(left - 1, top + 2, right + 1, bottom - 2) for left, top, right, bottom in beside]
        ways = (
            _list_rail_options(group, weights) if group.net.is_rail else _list_label_options(group, context)
        )
        last_resort = (
            weights.sideways_rail if group.outward[0] else weights.vertical_pin_label + weights.reversed_rail
        )
        piece, cost = next(
            (way for way in ways if way[0].is_clear_of(held, group.net.name)), (plain, last_resort)
        )
        shape.figure.add(piece)
        shape.cost += cost


def _draw_in_line(group: _PinGroup, context: DrawingContext) -> Figure:
    net, start = group.net, group.exits[0]
    at = plus(start, group.outward, len(group.exits) - 1)
    if net.is_rail:
        return draw_power_symbol(net, at, group.outward, "inline").wire(net.name, start, at)
    return draw_global_label(
        net, at, group.outward, context.choose_label_shape(net, group.terminals[0].pin.type)
    )


def _list_rail_options(group: _PinGroup, weights: SchematicWeights) -> Iterator[tuple[Figure, int]]:
    net, outward, wanted = group.net, group.outward, get_rail_direction(group.net)
    if outward[0]:
        start = group.exits[-1 if wanted == DOWN else 0]
        # A supply's name is wider than its symbol, and would crowd a small part's own text.
        is_near_text = wanted == UP and group.terminals[0].pin.type == "passive"
        for reach in (2, 3, 4, 1, 0) if is_near_text else range(5):
            corner = plus(start, outward, reach)
            at = plus(corner, wanted)
            yield draw_power_symbol(net, at, wanted).wire(net.name, start, corner, at), weights.turned_rail
    elif outward == wanted:
        for rise, shift, justify in _RAIL_OFFSETS:
            start = group.exits[-1 if shift > 0 or justify == "left" else 0]
            corner = plus(start, RIGHT, shift)
            at = plus(corner, outward, rise + bool(shift or len(group.exits) > 1))
            yield draw_power_symbol(net, at, wanted, justify).wire(net.name, start, corner, at), 0
    else:
        for shift in sorted((shift for shift in range(-10, 11) if abs(shift) > 2), key=abs):
            start = group.exits[-1 if shift > 0 else 0]
            at = plus(start, RIGHT, shift)
            yield draw_power_symbol(net, at, wanted).wire(net.name, start, at), weights.reversed_rail
        yield draw_power_symbol(net, group.exits[0], outward), weights.reversed_rail


def _list_label_options(group: _PinGroup, context: DrawingContext) -> Iterator[tuple[Figure, int]]:
    """A label on a top or bottom pin turns a corner to lie horizontally."""
    net, start = group.net, group.exits[0]
    first = RIGHT if start[0] > 0 or (start[0] == 0 and net in context.outputs) else LEFT
    for rise in range(12):
        for direction in (first, reverse_direction(first)):
            corner = plus(start, group.outward, rise)
            at = plus(corner, direction, 2)
            label = draw_global_label(
                net, at, direction, context.choose_label_shape(net, group.terminals[0].pin.type)
            )
            yield label.wire(net.name, start, corner, at), context.weights.bend
