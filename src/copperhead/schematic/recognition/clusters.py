"""Splits a group into clusters that each read as one circuit, and decides which terminals get wires.

Ensures: a small part is in the cluster of a pin that it serves. The elements of a cluster hang together by
wired terminals.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Set
from dataclasses import dataclass
from itertools import combinations, pairwise

from copperhead.design.analysis.parts.roles import Role
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members, group_by_net, is_driver
from copperhead.schematic.recognition.splitting import find_bypass_terminals, find_twin_terminals
from copperhead.schematic.weights import SchematicWeights

Pins = dict[DrawnNet, dict[Element, list[UnitTerminal]]]


@dataclass
class Cluster:
    elements: list[Element]
    wired: set[UnitTerminal]

    @property
    def bulk(self) -> int:
        return sum(element.bulk for element in self.elements)

    @property
    def members(self) -> Members:
        """The elements that each net's wires join."""
        return {net: list(listed) for net, listed in _group_terminals(self.elements, self.wired).items()}


class _DisjointSets:
    def __init__(self, elements: list[Element], most: float) -> None:
        self.of = {element: [element] for element in elements}
        self.most = most

    def hubs(self, element: Element) -> list[Element]:
        return [each for each in self.of[element] if each.is_hub]

    def join(self, a: Element, b: Element, spare: float = 1) -> None:
        first, second = self.of[a], self.of[b]
        if first is not second and sum(each.bulk for each in first + second) <= self.most * spare:
            first += second
            self.of.update(dict.fromkeys(second, first))

    def all(self) -> list[list[Element]]:
        distinct = {id(members): members for members in self.of.values()}
        return [sorted(members, key=lambda element: element.order) for members in distinct.values()]


def find_wirable_terminals(singles: list[Element]) -> set[UnitTerminal]:
    """Finds the terminals on signals, less those that read better with a label or a power symbol."""
    found: set[UnitTerminal] = set()
    for net, members in group_by_net(singles).items():
        if net.is_bias:
            sources = [each for each in members if any(other.is_rail for other in each.nets) and each.poles]
            sources += [
                each for each in members if each.is_stage and sum(t.net is net for t in each.terminals) > 1
            ]
            members = members if len(members) - len(sources) <= 1 + bool(sources) else sources
        own = [(each, t) for each in members for t in each.terminals if t.net is net and net.is_wired]
        # A supply's filter would not fit among an IC's top pins, and a capacitor would need a U-turn.
        smalls = [each for each in members if not each.is_hub]
        capacitors = sum(each.only_hangs and Role.CAPACITOR in each.roles for each in smalls)
        if capacitors > 1 or (net.is_local_supply and (capacitors or len(smalls) > 1)):
            rest = [(each, t) for each, t in own if not (each.is_hub and t.pin.outward[1])]
            if len(rest) < len(own) and not net.is_rail:  # straps and pull-ups would drag it among the pins
                rest = [(each, t) for each, t in rest if _supplies(each, t)]
            own = rest if len(rest) > 1 else []
        found.update(t for _, t in own)
    return found - find_bypass_terminals(singles) - find_twin_terminals(singles)


def _supplies(element: Element, terminal: UnitTerminal) -> bool:
    """Whether it feeds or smooths the supply at this terminal, rather than only drawing on it."""
    if element.is_hub:
        return terminal.pin.type in ("output", "power_out")
    return element.only_hangs or not element.roles <= {Role.RESISTOR, Role.CAPACITOR}


def find_clusters(
    elements: list[Element], wirable: Set[UnitTerminal], most: float, weights: SchematicWeights
) -> list[Cluster]:
    """Splits the elements into clusters. `most` limits a cluster's bulk."""
    pins = _group_terminals(elements, wirable - {t for element in elements for t in element.unwired})
    hubs = {net: _rank_hubs(listed) for net, listed in pins.items()}
    sets = _DisjointSets(elements, most)
    # If a line of stages has to be broken, then at an output. Otherwise nets with few parts bind tightest.
    for net in sorted(
        pins, key=lambda net: (net.is_rail, any(is_driver(e, net) for e in pins[net]), len(pins[net]))
    ):
        if len(hubs[net]) < 2 or net.is_rail:
            for a, b in pairwise(element for element in pins[net] if not element.is_hub):
                sets.join(a, b)
    for members in sets.all():
        if not members[0].is_hub and (hub := _choose_hub(members, hubs, weights)):
            sets.join(hub, members[0], spare=weights.hub_overfill)
    _join_hubs(sets, pins, hubs, weights)
    wired = {terminal for members in sets.all() for terminal in _choose_wired(members, pins, hubs, weights)}
    return _split_connected(elements, wired, sets)


def _group_terminals(elements: list[Element], terminals: Set[UnitTerminal]) -> Pins:
    pins: Pins = {}
    for element in elements:
        for terminal in element.terminals:
            if terminal in terminals:
                pins.setdefault(terminal.net, {}).setdefault(element, []).append(terminal)
    return pins


def _rank_hubs(listed: dict[Element, list[UnitTerminal]]) -> list[Element]:
    """A pull-up or a filter belongs to the input that it serves, and to an IC sooner than to a header."""

    def claim(hub: Element) -> tuple[bool, bool, int]:
        types = {terminal.pin.type for terminal in listed[hub]}
        return "input" not in types, types == {"passive"}, len(hub.terminals)

    return sorted((element for element in listed if element.is_hub), key=claim)


def _choose_hub(
    smalls: list[Element], hubs: dict[DrawnNet, list[Element]], weights: SchematicWeights
) -> Element | None:
    votes: dict[Element, float] = defaultdict(float)
    for net in dict.fromkeys(net for small in smalls for net in small.nets if net in hubs):
        for rank, hub in enumerate(hubs[net]):
            votes[hub] += (weights.rail_vote if net.is_rail else 1) / len(hubs[net]) ** 2 - 0.001 * rank
    # Protection stands at the connector. Otherwise the smaller hub has more room for company.
    clamps = all(small.roles == {Role.DIODE} for small in smalls)
    return max(
        votes,
        key=lambda hub: (
            round(votes[hub] + (0.01 if clamps and Role.CONNECTOR in hub.roles else 0), 4),
            -hub.bulk,
        ),
        default=None,
    )


def _join_hubs(
    sets: _DisjointSets, pins: Pins, hubs: dict[DrawnNet, list[Element]], weights: SchematicWeights
) -> None:
    """Two clusters become one where a few wires will do, and labels would break up one circuit."""
    links: dict[tuple[Element, Element], list[DrawnNet]] = defaultdict(list)
    for net, listed in pins.items():
        heads = sorted({sets.of[element][0] for element in listed}, key=lambda element: element.order)
        for pair in combinations(heads, 2):
            links[pair].append(net)
    gain = {pair: _score_merge(pair, nets, pins, hubs, weights) for pair, nets in links.items()}
    # Like circuits round one hub are all wired or all labelled.
    families: dict[Hashable, list[tuple[Element, Element]]] = defaultdict(list)
    for pair in sorted((pair for pair in links if gain[pair] > 0), key=lambda pair: -gain[pair]):
        little, large = sorted(pair, key=lambda head: head.bulk)
        families[large, little.kind, len(sets.of[little])].append(pair)
    for family in families.values():
        together = {hub for pair in family for head in pair for hub in sets.hubs(head)}
        big = sum(hub.units[0].pin_count > weights.small_hub_pins for hub in together)
        if big <= weights.max_large_hubs and len(together) <= weights.max_hubs:
            for a, b in family:
                sets.join(a, b)


def _score_merge(
    pair: tuple[Element, Element],
    nets: list[DrawnNet],
    pins: Pins,
    hubs: dict[DrawnNet, list[Element]],
    weights: SchematicWeights,
) -> float:
    """The labels that joining would save on small parts and supply lines, less the tangle that it risks."""
    if any(net.is_rail for net in nets):
        return 10
    tight = [net for net in nets if len(hubs[net]) <= 2]
    with_parts = [net for net in tight if len(pins[net]) > len(hubs[net])]
    little = any(not each.is_hub or each.units[0].pin_count <= weights.small_hub_pins for each in pair)
    if len(nets) <= weights.max_hub_links:
        private = [net for net in tight if net.is_local] if little else []
        return len(with_parts) + (
            weights.private_net_merge * len(private) if len(private) == len(nets) else 0
        )
    sides = Counter((hub, t.pin.outward) for net in with_parts for hub in hubs[net] for t in pins[net][hub])
    in_a_row = len(sides) == 1 and len(with_parts) == len(nets) <= weights.max_row_links
    return len(with_parts) if in_a_row else 0


def _choose_wired(
    members: list[Element], pins: Pins, hubs: dict[DrawnNet, list[Element]], weights: SchematicWeights
) -> set[UnitTerminal]:
    inside = set(members)
    wired: set[UnitTerminal] = set()
    direct: dict[tuple[Element, ...], list[DrawnNet]] = defaultdict(list)
    for net in dict.fromkeys(net for element in members for net in element.nets if net in pins):
        smalls = [each for each in pins[net] if each in inside and not each.is_hub]
        here = [hub for hub in hubs[net] if hub in inside]
        if smalls or net.is_rail:
            joined = smalls + (here if len(hubs[net]) <= 2 or net.is_rail else here[:1])
            terminals = [terminal for each in joined for terminal in pins[net][each]]
            inner = any(terminal in each.joined for each in joined for terminal in pins[net][each])
            wired.update(terminals if inner or len(joined if net.is_rail else terminals) > 1 else ())
        else:
            direct[tuple(sorted(here, key=lambda hub: hub.order))].append(net)
    for parts, nets in direct.items():
        if len(parts) <= 2 and len(nets) <= weights.max_hub_links:
            whole = [net for net in nets if len(pins[net]) == len(parts) and net.is_local]
            for terminals in ([t for part in parts for t in pins[net][part]] for net in whole):
                wired.update(terminals if len(terminals) > 1 else ())
    return wired


def _split_connected(
    elements: list[Element], wired: set[UnitTerminal], planned: _DisjointSets
) -> list[Cluster]:
    sets = _DisjointSets(elements, float("inf"))
    for listed in _group_terminals(elements, wired).values():
        last: dict[int, Element] = {}
        for element in listed:
            sets.join(last.setdefault(id(planned.of[element]), element), element)
    return [
        Cluster(members, {t for each in members for t in each.terminals if t in wired})
        for members in sets.all()
    ]
