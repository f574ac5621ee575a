"""Straight lanes from a hub's pins to their labels, laid before the pull-ups and shunts that hang from them.

Ensures: the lanes of a few neighbouring pins end in one column. Many are nested, so that nothing crosses.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import accumulate

from copperhead.geometry import LEFT, RIGHT
from copperhead.schematic.figures.cells import Rect, dot, measure, minus
from copperhead.schematic.figures.marks import measure_label
from copperhead.schematic.figures.shape import Port
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.place_route.problem import ClusterProblem

_SHUNT_HEIGHT = 14
_LABEL_OUTLINE = 5  # steps that a label and the gap after it take, besides its text


def plan_lanes(
    problem: ClusterProblem, shunts: Mapping[Port, list[Element]], hub: Rect
) -> Iterator[tuple[Port, int]]:
    """Gives each port the steps to its label. `hub` is the outline that the parts have to clear."""
    weights = problem.weights
    widths = {port: sum(_measure_width(problem, each) for each in shunts[port]) for port in shunts}
    for side, corner in ((LEFT, hub[:2]), (RIGHT, hub[2:])):
        runs: list[list[Port]] = []
        for port in sorted((port for port in shunts if port.outward == side), key=lambda port: port.at[1]):
            if not runs or port.at[1] - runs[-1][-1].at[1] > weights.max_stack_gap:
                runs.append([])
            runs[-1].append(port)
        for run in runs:
            start = max(dot(minus(corner, port.at), side) for port in run) + weights.comb_margin
            rails = [net for port in run for each in shunts[port] for net in each.nets if net.is_rail]
            rising = {net.level > 0 for net in rails}
            if len(run) <= weights.max_comb or len(rising) != 1:
                # The next run's shunts may stand in the way. Compaction takes back what is not needed.
                top, bottom = run[0].at[1] - _SHUNT_HEIGHT, run[-1].at[1] + _SHUNT_HEIGHT
                room = sum(
                    widths[each] for each in shunts if each.outward == side and top <= each.at[1] <= bottom
                )
                yield from ((port, start + room) for port in run)
            else:
                nested = run if rising.pop() else run[::-1]
                steps = (max(widths[port], measure_label(port.net) + _LABEL_OUTLINE) for port in nested)
                yield from zip(nested, (start + reach for reach in accumulate(steps)), strict=True)


def _measure_width(problem: ClusterProblem, element: Element) -> int:
    shape = min(problem.shapes[element], key=lambda shape: shape.cost)
    return measure(shape.bounds)[0] + problem.weights.min_spacing[0][2]
