"""Draws a cluster a few times, from different starts, and keeps the best. Falls back on labels if it must.

Ensures: some drawing always comes back, and the number of attempts depends on the circuit alone.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Set
from dataclasses import replace

from copperhead.design.roles import Role
from copperhead.schematic.clusters import Cluster, bulk
from copperhead.schematic.elements.element import Element
from copperhead.schematic.elements.single import Single
from copperhead.schematic.figure import Figure
from copperhead.schematic.growing import Brief, Grower, Grown, StuckError
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.shape import Shape, Wiring
from copperhead.schematic.supply import SupplyLine
from copperhead.schematic.tree import is_active, is_input

_ROOT_SHAPES = 2
_NEARLY_AS_GOOD = 70
_TROUBLE = 520
_REPAIRS = 2


def draw_cluster(
    cluster: Cluster, wiring: Wiring, supply: SupplyLine, whole: Set[DrawnNet], flags: Set[DrawnNet]
) -> Figure:
    """Raises StuckError if every attempt leaves some net without room for its label."""
    wiring = replace(wiring, wired=cluster.wired)
    members: dict[DrawnNet, list[Element]] = defaultdict(list)
    for element in cluster.elements:
        for net in dict.fromkeys(terminal.net for terminal in element.terminals if terminal in cluster.wired):
            members[net].append(element)
    root = _root(cluster.elements, members, wiring, supply)
    free = replace(wiring, facing=wiring.hinted)
    shapes = {element: element.shapes(wiring if element is root else free) for element in cluster.elements}
    starts = sorted(shapes[root], key=lambda shape: shape.cost)
    if not members:
        return starts[0].figure
    brief = Brief(dict(members), shapes, wiring, supply.terminals, whole, flags)
    attempts = _Attempts(brief, root)
    for shape in _distinct(starts)[:_ROOT_SHAPES]:
        attempts.run(shape, frozenset())
    urgent: set[Element] = set()
    for _ in range(_REPAIRS):
        if not attempts.best:
            break
        grown, shape = attempts.best
        troubled = [e for e, cost in grown.troubles.items() if cost > _TROUBLE and e not in urgent]
        if not troubled:
            break
        urgent.update(
            sorted(troubled, key=lambda element: -grown.troubles[element])[: 1 + len(troubled) // 3]
        )
        attempts.run(shape, frozenset(urgent))
    if not attempts.best:
        raise attempts.stuck[0]
    return attempts.best[0].figure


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


def _distinct(shapes: list[Shape]) -> list[Shape]:
    """The cheapest shape for each way that the ports can point, if it is nearly as good as the best."""
    found: dict[tuple[object, ...], Shape] = {}
    for shape in shapes:
        if shape.cost <= shapes[0].cost + _NEARLY_AS_GOOD:
            found.setdefault(tuple((port.net, port.outward) for port in shape.ports), shape)
    return list(found.values())


def _root(
    elements: list[Element], members: dict[DrawnNet, list[Element]], wiring: Wiring, supply: SupplyLine
) -> Element:
    """The largest IC, else the first amplifying stage, else what stands at the start of the flow."""

    def wired(element: Element) -> list[DrawnNet]:
        return [net for net in element.nets if element in members.get(net, ())]

    def depth(element: Element) -> float:
        return min((wiring.depth.get(net, math.inf) for net in wired(element)), default=math.inf)

    singles = [element for element in elements if isinstance(element, Single) and not element.poles]
    ics = [each for each in singles if each.unit.role == Role.IC and not is_active(each)]
    plugs = [each for each in singles if each.unit.role == Role.CONNECTOR]
    stages = [each for each in singles if is_active(each) and supply.terminals.isdisjoint(each.terminals)]
    if ics and (not stages or max(len(wired(each)) for each in ics) > 2 or len(stages) < 3):
        return max(
            [*ics, *(each for each in plugs if each.unit.pin_count > 8)],
            key=lambda e: (len(wired(e)), bulk(e)),
        )
    if stages:
        return max(stages, key=lambda stage: _downstream(stage, members))
    sources = plugs or [each for each in elements if Role.BATTERY in each.roles]
    if sources:
        return min(sources, key=depth)
    series = [each for each in elements if sum(net.is_wired or net in members for net in each.nets) > 1]
    return min(
        series or elements,
        key=lambda each: (
            sum(wiring.depth.get(n, 0) for n in each.nets) > 0,
            -len(wired(each)),
            -len(each.units),
            depth(each),
        ),
    )


def _downstream(stage: Element, members: dict[DrawnNet, list[Element]]) -> int:
    """How many stages the signal reaches from this one."""
    seen, waiting, nets = {stage}, [stage], {t.net for t in stage.terminals if is_input(t)}
    while waiting:
        element = waiting.pop()
        for net in (net for net in element.nets if net in members and net not in nets and not net.is_rail):
            if is_active(element) and all(is_input(t) for t in element.terminals if t.net is net):
                continue
            nets.add(net)
            for other in members[net]:
                enters = not is_active(other) or any(is_input(t) for t in other.terminals if t.net is net)
                if enters and other not in seen:
                    seen.add(other)
                    waiting.append(other)
    return sum(map(is_active, seen))
