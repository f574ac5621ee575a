"""Fits the panels of a design or of a divided group to the least paper, by other shapes and order.

Ensures: the first block stays first, twins stay side by side and alike, a group's blocks stay together, and
panels that fit as they are stay as they are.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import count, groupby, permutations

from copperhead.schematic.pages.page_plan import fits, measure_area
from copperhead.schematic.pages.panel import Panel
from copperhead.schematic.pages.paper import Paper
from copperhead.schematic.pages.tiling import PanelRun, Tiler
from copperhead.schematic.weights import SchematicWeights

_GROWTH = 0.015  # of a page's sides, from one measure of excess to the next
_MEASURES = 20
_MOST_SHRINKING = 1.1  # factor on area that other shapes may save

_Plan = tuple[tuple[int, int], ...]  # in order, each set of twins and its shape


def fit_page(
    panels: list[Panel],
    list_shapes: Callable[[Panel], list[Panel]],
    papers: Sequence[Paper],
    weights: SchematicWeights,
    fixed: Sequence[str] = (),
) -> list[Panel]:
    """Chooses among each block's shapes, of which the first is the best by itself, and orders them.

    The `fixed` groups keep their order. Gives nothing if no page holds them all.
    """
    area = sum(panel.width * panel.height for panel in panels)
    if len(panels) > weights.max_panels or area > _MOST_SHRINKING * measure_area(papers[-1]):
        return []
    if fits(Tiler(papers[0], weights), tuple(panels)):
        return panels
    shapes = [list_shapes(panel) for panel in panels]
    sets = groupby(
        shapes,
        key=lambda own: [(panel.content, len(panel.refs), panel.heading and panel.owner) for panel in own],
    )
    choices = [list(zip(*twins, strict=True)) for _, twins in sets]
    least = sum(min(panel.width * panel.height for panel in own) for own in shapes)
    for paper in papers:
        if fits(Tiler(paper, weights), tuple(panels)):
            return panels
        if least <= weights.fullest_page * measure_area(paper) and (
            run := _search(choices, paper, weights, fixed)
        ):
            return list(run)
    return []


def _search(
    choices: list[list[PanelRun]], paper: Paper, weights: SchematicWeights, fixed: Sequence[str]
) -> PanelRun:
    """Goes on from the plan that overflows the page least, and of those from the one nearest to the flow."""
    widest = Tiler(_enlarge(paper, _MEASURES), weights)
    tilers = [copy(widest) for _ in range(_MEASURES)]  # they share what has been worked out
    for size, tiler in enumerate(tilers):
        tiler.paper = _enlarge(paper, size)

    def build(plan: _Plan) -> PanelRun:
        return tuple(panel for index, shape in plan for panel in choices[index][shape])

    def measure(plan: _Plan, most: int) -> int:
        run = build(plan)
        return next((size + 1 for size in reversed(range(most)) if not fits(tilers[size], run)), 0)

    def is_allowed(plan: _Plan) -> bool:
        owners = [owner for owner, _ in groupby(panel.owner for panel in build(plan))]
        return len(owners) == len(set(owners)) and [each for each in owners if each in fixed] == [*fixed]

    start = tuple((index, 0) for index in range(len(choices)))
    best, serial = measure(start, _MEASURES), count()
    waiting = [(best, 0.0, next(serial), start)]
    seen = {start}
    trials = weights.fitting_work // len(build(start)) ** 2
    while best and waiting and len(seen) < trials:
        plan = heapq.heappop(waiting)[3]
        changes = filter(is_allowed, set(_list_changes(plan, choices)) - seen)
        for other in sorted(changes, key=lambda p: (_count_disorder(p), p)):
            seen.add(other)
            excess = measure(other, min(best + 1, _MEASURES))
            heapq.heappush(waiting, (excess, _count_disorder(other), next(serial), other))
            if excess < best or len(seen) >= trials:
                best = min(best, excess)
                heapq.heappush(waiting, (best + 1, _count_disorder(plan), next(serial), plan))
                break
    return () if best else build(waiting[0][3])


def _enlarge(paper: Paper, size: int) -> Paper:
    factor = 1 + size * _GROWTH
    return paper._replace(width_mm=paper.width_mm * factor, height_mm=paper.height_mm * factor)


def _list_changes(plan: _Plan, choices: list[list[PanelRun]]) -> Iterator[_Plan]:
    for at, (index, _) in enumerate(plan):
        yield from ((*plan[:at], (index, shape), *plan[at + 1 :]) for shape in range(len(choices[index])))
    for old, new in permutations(range(1, len(plan)), 2):
        rest = plan[:old] + plan[old + 1 :]
        yield (*rest[:new], plan[old], *rest[new:])


def _count_disorder(plan: _Plan) -> float:
    """Two blocks out of order count the more, the nearer they are to the supply."""
    swapped = (later for at, (index, _) in enumerate(plan) for later, _ in plan[at:] if later < index)
    return sum(3 / later for later in swapped) + sum(shape > 0 for _, shape in plan) / 4
