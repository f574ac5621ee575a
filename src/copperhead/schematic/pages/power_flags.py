"""Stands each rail's power flag on a wire of that rail, near to where it enters or is made.

Ensures: a flag touches its rail at one tee, and nothing else. With no room, it stays a block of its own.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from copperhead.geometry import DOWN, LEFT, RIGHT, UP
from copperhead.schematic.figures.cells import Cell, enclose, inflate, measure, overlaps, plus, span
from copperhead.schematic.figures.figure import Block, BlockKind, Figure, PowerMark
from copperhead.schematic.figures.marks import draw_power_flag
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.weights import SchematicWeights

_RISES = (1, 2, 3)  # steps from a horizontal wire
_REACHES = range(4, 11)  # steps sideways from a vertical one


def seat_flags(blocks: list[Block], nets: list[DrawnNet], weights: SchematicWeights) -> list[Block]:
    """Gives a group's blocks with the flags in its circuits. The supply line is first, from the left.

    Twins get no flag, so that they stay alike.
    """
    kinds = Counter(block.kind for block in blocks)
    seated = [block for block in blocks if block.kind != BlockKind.FLAG]
    hosts = [n for n, block in enumerate(seated) if block.kind is None or kinds[block.kind] == 1]
    lones = [block for block in blocks if block.kind == BlockKind.FLAG]
    flags = [(net, lone) for lone in lones for net in nets if net.name in lone.figure.named_nets]
    for net, lone in sorted(flags, key=lambda pair: pair[0].is_ground):
        seats = [
            (seat, n) for n in hosts if net.is_rail and (seat := _find_seat(seated[n].figure, net, weights))
        ]
        if seats:
            (_, flag), index = min(seats, key=lambda pair: pair[0][0] + pair[1] * weights.flag_elsewhere)
            seated[index] = seated[index]._replace(figure=Figure().add(seated[index].figure).add(flag))
        else:
            seated.append(lone)
    return seated


def _find_seat(figure: Figure, net: DrawnNet, weights: SchematicWeights) -> tuple[float, Figure] | None:
    own = [wire for wire in figure.wires if wire.net == net.name]
    ends = Counter(end for wire in own for end in (wire.a, wire.b))
    symbols = {mark.at for mark in figure.marks if isinstance(mark, PowerMark)}
    sideways = [mark.at for mark in figure.marks if isinstance(mark, PowerMark) and mark.direction[0]]
    bounds, options = figure.bounds, []
    for wire in own:
        left, top, right, bottom = wire.rect
        for at in ((x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)):
            away = (at[0] - bounds[0]) / weights.flag_detour
            crowded = sum(ends[plus(at, way)] > 1 for way in (LEFT, RIGHT, UP, DOWN))
            away += weights.flag_crowding * any(
                y == at[1] and abs(x - at[0]) < _REACHES[0] for x, y in sideways
            )
            if ends[at] < 3 and not overlaps([span(plus(at, LEFT), plus(at, RIGHT))], figure.fences):
                options += [
                    (away + cost + weights.flag_detour * (crowded + (at in symbols)), path)
                    for cost, path in _list_paths(at, top == bottom, net, weights)
                ]
    best: tuple[float, Figure] | None = None
    for cost, path in sorted(options):
        if best and cost >= best[0]:
            break
        flag = draw_power_flag(net, path[-1], UP if path[-1][1] < path[-2][1] else DOWN).wire(net.name, *path)
        cost += sum(measure(enclose([bounds, flag.bounds]))) - sum(measure(bounds))
        if (not best or cost < best[0]) and _has_room(figure, flag, path):
            cost += weights.flag_crowding * _count_crowding(figure, flag, path, weights)
            best = (cost, flag) if not best or cost < best[0] else best
    return best


def _list_paths(
    at: Cell, is_level: bool, net: DrawnNet, weights: SchematicWeights
) -> Iterator[tuple[float, tuple[Cell, ...]]]:
    """The wires from a point to a flag. It points as its rail's symbol does, if it can."""
    for way in (UP, DOWN):
        cost = weights.flag_reversed * ((way == UP) != (net.level > 0))
        if is_level:
            yield from ((cost + rise, (at, plus(at, way, rise))) for rise in _RISES)
        for corner in (plus(at, side, reach) for side in (LEFT, RIGHT) for reach in _REACHES):
            yield cost + weights.flag_detour * abs(corner[0] - at[0]), (at, corner, plus(corner, way))


def _count_crowding(figure: Figure, flag: Figure, path: tuple[Cell, ...], weights: SchematicWeights) -> int:
    """Counts the things near to the flag's name, and a wire that runs close beside its spur."""
    air = [inflate(flag.boxes[1], weights.flag_air)]
    beside = [inflate(span(corner, corner), weights.flag_air) for corner in path[1:-1]]
    return sum(overlaps(air, [box]) for box in figure.boxes) + overlaps(beside, figure.lines)


def _has_room(figure: Figure, flag: Figure, path: tuple[Cell, ...]) -> bool:
    (x, y), (to_x, to_y) = path[:2]
    start = x + (to_x > x) - (to_x < x), y + (to_y > y) - (to_y < y)
    beyond = Figure(boxes=flag.boxes, fences=flag.fences, posts=[(*start, *start)]).wire("", start, *path[1:])
    roomy = [inflate(box, 1) for box in flag.boxes[1:]]  # its name
    return beyond.is_clear_of(figure) and not overlaps(roomy, figure.lines + figure.fences)
