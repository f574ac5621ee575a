"""Draws a new board's edge."""

from __future__ import annotations

import cmath
import math
from itertools import pairwise

from copperhead.geometry import Point, arc_points
from copperhead.kicad.board_items import EDGE, Graphic

CORNER_RADIUS = 2.0
_LINE_WIDTH = 0.05


def rectangle(size: Point) -> list[Point]:
    return [(0, 0), (size[0], 0), size, (0, size[1])]


def edge_graphics(corners: list[Point], radius: float, origin: Point) -> tuple[Graphic, ...]:
    """Lines and arcs. A corner is rounded less where its sides are too short."""
    left, top = (min(corner[axis] for corner in corners) for axis in (0, 1))
    points = [complex(x - left + origin[0], y - top + origin[1]) for x, y in corners]
    points = [point for index, point in enumerate(points) if point != points[index - 1]]
    bends = [
        _bend(points[index - 1], point, points[(index + 1) % len(points)], radius)
        for index, point in enumerate(points)
    ]
    runs = [(a[-1], b[0]) for a, b in pairwise([*bends, bends[0]]) if math.dist(a[-1], b[0]) > 1e-5]
    return tuple(Graphic(EDGE, run, _LINE_WIDTH) for run in [*runs, *bends] if len(run) > 1)


def _bend(before: complex, corner: complex, after: complex, radius: float) -> tuple[Point, ...]:
    back, on = (before - corner) / abs(before - corner), (after - corner) / abs(after - corner)
    half = abs(cmath.phase(on / back)) / 2
    if not radius or not 0.01 < half < math.pi / 2 - 0.01:
        return (_point(corner),)
    reach = min(radius / math.tan(half), abs(before - corner) / 2, abs(after - corner) / 2)
    middle = corner + (back + on) / abs(back + on) * reach * math.tan(half) * (1 / math.sin(half) - 1)
    return arc_points(_point(corner + back * reach), _point(middle), _point(corner + on * reach))


def _point(at: complex) -> Point:
    return round(at.real, 6), round(at.imag, 6)
