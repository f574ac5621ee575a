"""The order in which a cluster's nets come into being: a tree that spreads from its main part along the flow.

Ensures: an output's net is begun by the part that drives it, so a feedback part finds both its ends drawn.
"""

from __future__ import annotations

import heapq
from collections.abc import Set
from dataclasses import dataclass, field
from itertools import count

from copperhead.design.roles import Role
from copperhead.schematic.clusters import bulk
from copperhead.schematic.elements.chain import Column
from copperhead.schematic.elements.element import Element
from copperhead.schematic.elements.single import Single
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.units import Terminal

Members = dict[DrawnNet, list[Element]]


@dataclass
class Tree:
    stem: dict[Element, DrawnNet] = field(default_factory=dict)  # the net that an element hangs from
    opener: dict[DrawnNet, Element] = field(default_factory=dict)
    weight: dict[Element, int] = field(default_factory=dict)  # the bulk of all that hangs from it


def is_active(element: Element) -> bool:
    return isinstance(element, Single) and (element.is_amplifier or element.unit.role == Role.TRANSISTOR)


def is_input(terminal: Terminal) -> bool:
    return terminal.pin.type == "input" or terminal.pin.name.upper() in ("B", "G")


def _drives(element: Element, net: DrawnNet) -> bool:
    return is_active(element) and any(t.net is net and not is_input(t) for t in element.terminals)


def spread(root: Element, members: Members, carriers: Set[Terminal]) -> Tree:
    tree, tick = Tree(), count()
    reached: list[Element] = []
    waiting: list[tuple[float, int, Element, DrawnNet | None, bool]] = [(0, next(tick), root, None, True)]
    while waiting:
        distance, _, element, net, entering = heapq.heappop(waiting)
        if entering and element not in tree.weight:
            reached.append(element)
            tree.weight[element] = bulk(element)
            tree.stem |= {element: net} if net else {}
            for onward in (each for each in element.nets if element in members.get(each, ())):
                toll = 0 if element is root else _exit_toll(element, onward, members, carriers)
                heapq.heappush(waiting, (distance + toll, next(tick), element, onward, False))
        elif net and not entering and net not in tree.opener:
            tree.opener[net] = element
            for member in members[net]:
                toll = (3 if Role.IC in member.roles else 1) * _drives(member, net)
                heapq.heappush(waiting, (distance + toll, next(tick), member, net, True))
    for element in reversed(reached[1:]):
        tree.weight[tree.opener[tree.stem[element]]] += tree.weight[element]
    return tree


def _exit_toll(element: Element, net: DrawnNet, members: Members, carriers: Set[Terminal]) -> float:
    if net.is_rail and not any(t.net is net and t in carriers for t in element.terminals):
        return 12
    if isinstance(element, Column):
        return 5
    if element.poles:
        return 1 + 4 * any(_drives(other, net) for other in members[net])
    return 0.5
