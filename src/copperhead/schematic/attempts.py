"""Draws a cluster a few times, from different starts, and keeps the best.

Ensures: the number of attempts depends on the circuit alone, never on the clock.
"""

from __future__ import annotations

import math
from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

from copperhead.schematic.agenda import Brief, Strategy
from copperhead.schematic.clusters import Cluster
from copperhead.schematic.elements.element import Element
from copperhead.schematic.growing import Grower, Grown, StuckError
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.roots import distinct, main_part
from copperhead.schematic.rows import with_stacks
from copperhead.schematic.shape import Shape, Wiring
from copperhead.schematic.tree import Members, Tree, spread
from copperhead.schematic.twigs import with_loops, with_twigs

_STARTS = 2
_NEARLY_AS_GOOD = 70
_UNEASY, _TROUBLE = 420, 750
_PATIENCE = 1.5
_REPAIRS = 2


class ShapelessError(Exception):
    """A small circuit cannot be drawn in its customary way, as its text is in the way."""

    def __init__(self, element: Element) -> None:
        self.element = element


def draw_cluster(cluster: Cluster, wiring: Wiring, whole: Set[DrawnNet], flags: Set[DrawnNet]) -> Grown:
    """Raises StuckError if every attempt leaves some net without room for its label."""
    wiring = replace(wiring, wired=cluster.wired)
    members: Members = {}
    for element in cluster.elements:
        for net in dict.fromkeys(terminal.net for terminal in element.terminals if terminal in cluster.wired):
            members.setdefault(net, []).append(element)
    root = main_part(cluster.elements, members, wiring)
    free = replace(wiring, facing=wiring.hinted)
    shapes = {element: element.shapes(wiring if element is root else free) for element in cluster.elements}
    if shapeless := next((element for element in shapes if not shapes[element]), None):
        raise ShapelessError(shapeless)
    if not members:
        shape = min(shapes[root], key=lambda each: each.cost)
        return Grown(shape.figure, shape.cost)
    brief = with_loops(Brief(members, shapes, wiring, whole, flags))
    root = next(each for each in brief.shapes if root.units[0] in each.units)
    brief = with_stacks(with_twigs(brief, root), root)
    starts = distinct(brief.shapes[root], _NEARLY_AS_GOOD)[:_STARTS]
    return _Attempts(brief, root).best_of(starts)


class _Attempt(NamedTuple):
    grown: Grown
    start: Shape
    strategy: Strategy


class _Attempts:
    def __init__(self, brief: Brief, root: Element) -> None:
        self.brief, self.root = brief, root
        self.best: _Attempt | None = None
        self.stuck: list[StuckError] = []

    def best_of(self, starts: list[Shape]) -> Grown:
        for start in starts:
            self._run(start, Strategy())
        if not self.best:
            self._run(starts[0], Strategy(line_first=True))
        if not self.best:
            raise self.stuck[0]
        if self._troubled(_UNEASY) and len(self.brief.shapes) > 2:
            self._run(self.best.start, Strategy(line_first=True))
            if self._tree(by_inputs=True) != self._tree(by_inputs=False):
                self._run(self.best.start, self.best.strategy._replace(by_inputs=False))
        urgent: frozenset[Element] = frozenset()
        for _ in range(_REPAIRS):
            if worst := [element for element in self._troubled(_TROUBLE) if element not in urgent]:
                urgent = urgent.union(worst[: 1 + len(worst) // 3])
                self._run(self.best.start, self.best.strategy._replace(urgent=urgent))
        return self.best.grown

    def _tree(self, by_inputs: bool) -> Tree:
        return spread(self.root, self.brief.members, self.brief.wiring.carriers, by_inputs)

    def _troubled(self, least: int) -> list[Element]:
        """The elements whose places cost more than `least`, the worst first."""
        troubles = self.best.grown.troubles if self.best and not self.best.grown.cut_off else {}
        return sorted((each for each in troubles if troubles[each] > least), key=lambda each: -troubles[each])

    def _run(self, start: Shape, strategy: Strategy) -> None:
        limit = self.best.grown.effort * _PATIENCE if self.best else math.inf
        try:
            grown = Grower(self.brief, self.root, start, strategy).grow(limit)
        except StuckError as error:
            self.stuck.append(error)
        else:
            if grown and (not self.best or grown.cost < self.best.grown.cost):
                self.best = _Attempt(grown, start, strategy)
