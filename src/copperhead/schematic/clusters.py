"""Splits a group into clusters that each read as one circuit, and decides which terminals get wires.

Ensures: a small part is in the cluster of a pin that it serves. Within a cluster, the wired terminals of a
net are two or more.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from itertools import combinations, pairwise

from copperhead.schematic.elements.element import Element
from copperhead.schematic.elements.single import Single
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.units import Terminal

_LARGE = 5  # signal nets, from which on a part is joined to its like by labels
_MOST_LINKS = 4  # wires between two large parts
_MOST_LARGE = 4

Pins = dict[DrawnNet, dict[Element, list[Terminal]]]


@dataclass
class Cluster:
    elements: list[Element]
    wired: set[Terminal]


def is_large(element: Element) -> bool:
    return isinstance(element, Single) and sum(net.is_wired for net in element.nets) >= _LARGE


def bulk(element: Element) -> int:
    """Roughly the paper that it takes, in small parts."""
    return sum(1 + unit.pin_count // 4 for unit in element.units)


class _Sets:
    def __init__(self, elements: list[Element], most: int) -> None:
        self.of = {element: [element] for element in elements}
        self.most = most

    def large(self, element: Element) -> int:
        return sum(map(is_large, self.of[element]))

    def join(self, a: Element, b: Element, spare: float = 1) -> None:
        first, second = self.of[a], self.of[b]
        fits = sum(map(bulk, first + second)) <= self.most * spare
        if first is not second and fits:
            first += second
            self.of.update(dict.fromkeys(second, first))


def clusters_of(elements: list[Element], wirable: Set[Terminal], most: int) -> list[Cluster]:
    """`most` limits a cluster's bulk."""
    pins: Pins = defaultdict(lambda: defaultdict(list))
    for element in elements:
        for terminal in element.terminals:
            if terminal in wirable:
                pins[terminal.net][element].append(terminal)
    # Nets with few parts bind them most tightly.
    nets = sorted(pins, key=lambda net: (net.is_rail, len(pins[net])))
    sets = _Sets(elements, most)
    for net in nets:
        for a, b in pairwise(element for element in pins[net] if not is_large(element)):
            sets.join(a, b)
    for net in nets:
        hosts = sorted(filter(is_large, pins[net]), key=lambda host: _claim(host, pins[net][host]))
        for small in (element for element in pins[net] if hosts and not is_large(element)):
            if not sets.large(small):
                sets.join(hosts[0], small, spare=1.5)
    _join_large(sets, pins)
    groups = {id(sets.of[element]): sets.of[element] for element in elements}
    return [_cluster(sorted(group, key=lambda element: element.order), pins) for group in groups.values()]


def _claim(host: Element, terminals: list[Terminal]) -> tuple[bool, bool, int]:
    """A pull-up or a filter belongs to the input that it serves, and to an IC sooner than to a header."""
    return (
        all(terminal.pin.type != "input" for terminal in terminals),
        all(terminal.pin.type == "passive" for terminal in terminals),
        len(host.terminals),
    )


def _join_large(sets: _Sets, pins: Pins) -> None:
    """Two clusters become one where a few wires would do, and a label would cut off a small part."""
    links: dict[tuple[Element, Element], list[DrawnNet]] = defaultdict(list)
    for net, listed in pins.items():
        heads = sorted({sets.of[element][0] for element in listed}, key=lambda element: element.order)
        for pair in combinations(heads, 2):
            links[pair].append(net)

    def worth(pair: tuple[Element, Element]) -> float:
        return sum(
            (1 if any(not is_large(each) for each in pins[net]) else 0.2) / max(1, len(pins[net]) - 3)
            for net in links[pair]
        )

    for a, b in sorted(links, key=worth, reverse=True):
        if worth((a, b)) >= 0.5 and sets.large(a) + sets.large(b) <= _MOST_LARGE:
            sets.join(a, b)


def _cluster(elements: list[Element], pins: Pins) -> Cluster:
    inside = set(elements)
    wired: set[Terminal] = set()
    direct: dict[tuple[Element, ...], list[DrawnNet]] = defaultdict(list)
    for net in dict.fromkeys(net for element in elements for net in element.nets if net in pins):
        here = {element: terminals for element, terminals in pins[net].items() if element in inside}
        terminals = [terminal for listed in here.values() for terminal in listed]
        if all(map(is_large, here)) and not net.is_rail:
            direct[tuple(here)].append(net)
        elif len(terminals) > 1 and (len(here) > 1 or not net.is_rail):
            wired.update(terminals)
    for parts, nets in direct.items():
        whole = [net for net in nets if len(pins[net]) == len(parts) and len(net.groups) == 1]
        if len(parts) <= 2 and len(nets) <= _MOST_LINKS:
            wired.update(terminal for net in whole for part in parts for terminal in pins[net][part])
    return Cluster(elements, wired)
