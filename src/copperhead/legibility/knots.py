"""What the score measures of tangles: wires that wander, and parts that huddle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from copperhead.geometry import Box, Point
from copperhead.legibility.metrics import Ratio, find_bends
from copperhead.legibility.page import DrawnPage
from copperhead.legibility.spatial import SpatialIndex, measure_extent, measure_manhattan
from copperhead.legibility.wiring import WireRun

_MOST_BENDS = 3  # from one end of a wire to the next
_HOOK = 10.2  # mm of detour that leaving two pins may take
_LOOP = 40.0  # mm of detour that the eye follows no longer
_ELBOW_ROOM = 12.7  # mm round a part
_CROWD = 8  # other parts and corners of wire in that room


def measure_knots(page: DrawnPage) -> Ratio:
    """Counts the wires between parts that bend often, loop, or go round a chip, out of all connections."""
    runs = (run for run in page.wiring.runs if run.wires and len({part for part, _ in run.terminals}) > 1)
    nets = (net for net in page.wiring.nets if sum(len(run.terminals) for run in net.runs) > 1)
    return sum(map(_rate_knot, runs)), len([*nets])


def _rate_knot(run: WireRun) -> float:
    ends = Counter(end for wire in run.wires for end in wire)
    stops = {at for _, at in run.terminals} | {end for end, count in ends.items() if count == 1}
    detour = sum(measure_manhattan(*wire) for wire in run.wires) - sum(_list_shortest_links(sorted(stops)))
    spare_bends = len(find_bends(run.wires)) - _MOST_BENDS - max(0, len(stops) - 2)
    loop = min(1.0, max(0.0, detour - _HOOK) / _LOOP)
    return max(loop, float(spare_bends > 0), float(_circles_chip(run)))


def _list_shortest_links(points: list[Point]) -> Iterator[float]:
    """Yields the lengths in a minimum spanning tree."""
    gaps = {point: measure_manhattan(points[0], point) for point in points[1:]}
    while gaps:
        nearest = min(gaps, key=gaps.__getitem__)
        yield gaps.pop(nearest)
        gaps = {point: min(gap, measure_manhattan(nearest, point)) for point, gap in gaps.items()}


def _circles_chip(run: WireRun) -> bool:
    """It leaves a chip on one side and ends beyond the other. An amplifier's feedback is meant to."""
    reach = Box.around(end for wire in run.wires for end in wire)
    chips = (part.bulk for part, _ in run.terminals if len(part.pins) > 5)
    return not run.powered and any(reach.left < chip.left and chip.right < reach.right for chip in chips)


def measure_congestion(page: DrawnPage) -> Ratio:
    """Counts the small parts that stand in a thicket of other parts and of wires' corners."""
    corners = (corner for run in page.wiring.runs if not run.powered for corner in find_bends(run.wires))
    points = [*corners, *(part.centre for part in page.parts)]
    things = SpatialIndex((measure_extent((point, point)), point) for point in points)
    small = [part for part in page.parts if part.is_small]
    rooms = (measure_extent((part.centre, part.centre)).grown(_ELBOW_ROOM) for part in small)
    return sum(len([*things.touching(room)]) > _CROWD for room in rooms), len(small)
