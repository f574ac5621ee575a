"""Chooses wires or labels once for a whole bus, differential pair or serial interface."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Set
from itertools import permutations

from copperhead.design.analysis.analysis import Analysis
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.patterns.element import Element, group_by_net

Bundles = Mapping[str, str]  # for the name of each net that is in one, the name of its bundle


def find_bundles(analysis: Analysis) -> Bundles:
    """Names each net's bundle. A pair binds tighter than an interface, and that tighter than a bus."""
    found = {net: bus[0] for bus in analysis.buses for net in bus}
    found |= {net: line.protocol for line in analysis.lines for net in line.nets}
    return found | {net: pair[0] for pair in analysis.pairs for net in pair}


def find_odd_wires(elements: list[Element], wired: Set[UnitTerminal], bundles: Bundles) -> set[UnitTerminal]:
    """Finds the hubs' pins that are wired, though a label makes the same link for another line of the bundle.

    Of two hubs the smaller lets go, so that a pull-up stays with the larger.
    """
    members = group_by_net(elements)
    links: dict[Hashable, list[tuple[list[UnitTerminal], bool]]] = defaultdict(list)
    for net in (net for net in members if net.name in bundles):
        ends = {each: [t for t in each.terminals if t.net is net and t in wired] for each in members[net]}
        for hub, other in permutations(ends, 2):
            if hub.is_hub and not (other.is_hub and (other.bulk, other.order) < (hub.bulk, hub.order)):
                link = hub, bundles[net.name], other if other.is_hub else other.kind
                links[link].append((ends[hub], bool(ends[hub] and ends[other])))
    mixed = (lines for lines in links.values() if not all(is_wired for _, is_wired in lines))
    return {
        terminal for lines in mixed for terminals, is_wired in lines if is_wired for terminal in terminals
    }
