"""Breaks a line of stages in two, at an output that no feedback loop spans."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members, is_driver
from copperhead.schematic.recognition.clusters import Cluster

_LEAST_SHARE = 0.25  # of the bulk, for the shorter row


class Fold(NamedTuple):
    net: DrawnNet
    before: Cluster
    after: Cluster


def find_fold(cluster: Cluster) -> Fold | None:
    """Finds the break that gives the most even rows, if there is any."""
    even = (fold for fold in _list_folds(cluster) if _measure_shorter(fold) >= _LEAST_SHARE * cluster.bulk)
    return max(even, key=_measure_shorter, default=None)


def _measure_shorter(fold: Fold) -> int:
    return min(fold.before.bulk, fold.after.bulk)


def _list_folds(cluster: Cluster) -> Iterator[Fold]:
    members = cluster.members
    for net, listed in members.items():
        for driver in (each for each in listed if not net.is_rail and is_driver(each, net)):
            before = _reach([driver, *(each for each in listed if each.only_hangs)], members, net)
            after = [each for each in cluster.elements if each not in before]
            yield Fold(net, _take(cluster, before, net), _take(cluster, after, net))


def _reach(starts: list[Element], members: Members, cut: DrawnNet) -> list[Element]:
    """What is wired to the elements by other nets than `cut`."""
    found = list(starts)
    for element in found:
        nets = (net for net in element.nets if net is not cut and element in members.get(net, ()))
        found += dict.fromkeys(each for net in nets for each in members[net] if each not in found)
    return found


def _take(cluster: Cluster, elements: list[Element], cut: DrawnNet) -> Cluster:
    wired = {terminal for each in elements for terminal in each.terminals if terminal in cluster.wired}
    ends = {terminal for terminal in wired if terminal.net is cut}
    if len(ends) == 1 and not any(ends.intersection(each.joined) for each in elements):
        wired -= ends
    return Cluster([each for each in cluster.elements if each in elements], wired)
