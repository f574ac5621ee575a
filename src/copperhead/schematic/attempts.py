"""Draws a cluster a few times, from different starts, and keeps the best.

Ensures: the number of attempts depends on the circuit alone, never on the clock.
"""

from __future__ import annotations

import math
from collections.abc import Set
from dataclasses import replace

from copperhead.schematic.agenda import Brief
from copperhead.schematic.clusters import Cluster
from copperhead.schematic.elements.element import Element
from copperhead.schematic.growing import Grower, Grown, StuckError
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.roots import distinct, main_part
from copperhead.schematic.rows import with_stacks
from copperhead.schematic.shape import Shape, Wiring
from copperhead.schematic.tree import Members
from copperhead.schematic.twigs import with_loops, with_twigs

_STARTS = 2
_NEARLY_AS_GOOD = 70
_TROUBLE = 800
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
    attempts = _Attempts(brief, root)
    for shape in starts:
        attempts.run(shape, frozenset())
    if not attempts.best:
        raise attempts.stuck[0]
    attempts.repair()
    return attempts.best[0]


class _Attempts:
    def __init__(self, brief: Brief, root: Element) -> None:
        self.brief, self.root = brief, root
        self.best: tuple[Grown, Shape] | None = None
        self.stuck: list[StuckError] = []

    def run(self, shape: Shape, urgent: Set[Element]) -> None:
        limit = self.best[0].cost if self.best else math.inf
        try:
            grown = Grower(self.brief, self.root, shape, urgent).grow(limit)
        except StuckError as error:
            self.stuck.append(error)
        else:
            self.best = (grown, shape) if grown and grown.cost < limit else self.best

    def repair(self) -> None:
        """Lets the elements that fared worst choose their places earlier."""
        urgent: set[Element] = set()
        for _ in range(_REPAIRS):
            assert self.best
            grown, shape = self.best
            troubled = [e for e, cost in grown.troubles.items() if cost > _TROUBLE and e not in urgent]
            if not troubled or grown.cut_off:
                return
            urgent.update(sorted(troubled, key=lambda e: -grown.troubles[e])[: 1 + len(troubled) // 3])
            self.run(shape, frozenset(urgent))
