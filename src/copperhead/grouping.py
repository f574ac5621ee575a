"""Sorts things into groups: by what links them, in pairs, or into runs of even length."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from itertools import groupby
from typing import TypeVar

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


def label_components(count: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    """Labels each of `count` things with the lowest index that the pairs connect it to."""
    leader = list(range(count))

    def find(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    for pair in pairs:
        low, high = sorted(map(find, pair))
        leader[high] = low
    return [find(index) for index in range(count)]


def find_representatives(links: Iterable[tuple[_Key, _Key]]) -> dict[_Key, _Key]:
    """Maps each thing that is linked to the one that stands for all that it is linked to."""
    number: dict[_Key, int] = {}
    pairs = [(number.setdefault(a, len(number)), number.setdefault(b, len(number))) for a, b in links]
    members = list(number)
    return {
        member: members[group]
        for member, group in zip(members, label_components(len(members), pairs), strict=True)
    }


def match_greedily(ranked: Iterable[tuple[_Key, _Key]]) -> dict[_Key, _Key]:
    """Takes each pair, best first, of which neither side is matched yet."""
    matched: dict[_Key, _Key] = {}
    taken: set[_Key] = set()
    for left, right in ranked:
        if left not in matched and right not in taken:
            matched[left] = right
            taken.add(right)
    return matched


def find_consecutive(numbers: Iterable[int]) -> list[list[int]]:
    """Splits rising numbers at each gap."""
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    return [[number for _, number in pairs] for _, pairs in runs]


def split_evenly(items: list[_Item], longest: int) -> list[list[_Item]]:
    """Splits items into as few even runs as it takes: nine in runs of at most eight make five and four."""
    length = math.ceil(len(items) / math.ceil(len(items) / longest))
    return [items[start : start + length] for start in range(0, len(items), length)]
