"""Finds ladders: like parts from tap to tap, as over battery cells, in a resistor string or an R-2R DAC."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Set
from itertools import pairwise

from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import natural_key
from copperhead.schematic.figures.units import Unit
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members, group_by_net
from copperhead.schematic.patterns.ladder import Ladder, Tap

_LEAST_RUNGS, _MOST_RUNGS = 3, 18  # the most is what a page holds
_RUNGS = {Role.RESISTOR, Role.CAPACITOR, Role.DIODE, Role.BATTERY}


def find_ladders(singles: list[Element], gone: Set[Unit]) -> Iterator[Element]:
    """Finds the ladders among the units that have not gone."""
    members = group_by_net(singles)
    links = [
        each for each in singles if each.poles and len(each.terminals) == 2 and each.units[0] not in gone
    ]
    free = set(links)
    alike: dict[Hashable, list[Element]] = defaultdict(list)
    for link in (each for each in links if each.roles <= _RUNGS):
        alike[link.units[0].part.symbol.lib_id, link.units[0].part.value].append(link)
    for same in alike.values():
        for nodes in _find_paths([each for each in same if each in free]):
            if ladder := _build_ladder(_extend(nodes, members, free), members, free):
                free -= {each for each in links if each.units[0] in ladder.units}
                yield ladder


def _find_paths(links: list[Element]) -> Iterator[list[DrawnNet]]:
    """The nets along each line of these parts that does not branch."""
    members = group_by_net(each for each in links if not any(net.is_rail for net in each.nets))
    ends: set[DrawnNet] = set()
    for start in (net for net in members if len(members[net]) == 1 and net not in ends):
        nodes, link = [start], members[start][0]
        while len(listed := members[far := link.far_net(nodes[-1])]) == 2:
            nodes.append(far)
            link = listed[listed[0] is link]
        ends.add(far)
        if len(listed) == 1 and len(nodes) > 1:
            yield [*nodes, far]


def _extend(nodes: list[DrawnNet], members: Members, free: Set[Element]) -> list[DrawnNet]:
    """Adds the rail at either end, and puts the highest net first."""
    role = next(each for each in members[nodes[1]] if nodes[0] in each.nets).roles
    for _ in range(2):
        onward = (
            each.far_net(nodes[-1]) for each in members[nodes[-1]] if each in free and each.roles == role
        )
        nodes = [*nodes, *[net for net in onward if net.is_rail and net not in nodes][:1]][::-1]

    def measure_height(net: DrawnNet) -> tuple[float, tuple[object, ...]]:
        return net.level if net.is_rail else 0.5, natural_key(net.name)

    return nodes if measure_height(nodes[0]) >= measure_height(nodes[-1]) else nodes[::-1]


def _build_ladder(nodes: list[DrawnNet], members: Members, free: Set[Element]) -> Ladder | None:
    rungs = [[each for each in members[a] if each in free and b in each.nets] for a, b in pairwise(nodes)]
    used = {each for rung in rungs for each in rung}
    signals = [net for net in nodes if not net.is_rail]
    rest = {net: [each for each in members[net] if each not in used] for net in signals}
    arms = {
        net: [each for each in rest[net] if each in free and _is_arm(each, net, nodes)] for net in signals
    }
    uses = Counter(each.units[0].part.value for own in arms.values() for each in own)
    arm = {
        net: max(own, key=lambda each: uses[each.units[0].part.value], default=None)
        for net, own in arms.items()
    }
    inner = nodes[1:-1]
    # A filter's sections, with their shunts, read better along the signal.
    tapped = all((rest[n] or len(n.groups) > 1) and not any(e.poles for e in rest[n]) for n in inner)
    if not (_LEAST_RUNGS <= len(rungs) <= _MOST_RUNGS and all(rungs)) or not (
        tapped or all(map(arm.get, inner))
    ):
        return None
    if tapped and len(rungs) == _LEAST_RUNGS:
        return None  # a divider, which stands at its chip
    taps = [
        Tap(net, arm.get(net), not net.is_rail and (len(net.groups) > 1 or len(rest[net]) > bool(arm[net])))
        for net in nodes
    ]
    return Ladder(taps, rungs)


def _is_arm(link: Element, node: DrawnNet, nodes: list[DrawnNet]) -> bool:
    far = link.far_net(node)
    return link.roles == {Role.SWITCH} if far.is_rail else far not in nodes
