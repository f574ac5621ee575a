"""Finds daisy chains of like chips, such as addressable LEDs, and breaks them into even rows."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.roles import Role
from copperhead.geometry import LEFT, RIGHT
from copperhead.grouping import split_evenly
from copperhead.schematic.patterns.chain import Chain
from copperhead.schematic.patterns.element import Element, Members, group_by_net

_LEAST = 5  # a shorter chain is wired to what drives it
_TILE = (8, 9)  # rows, and chips in a row, that one page holds
_MOST_PINS = 8


def find_chains(singles: list[Element]) -> Iterator[Element]:
    """Finds the chains among a group's units."""
    members = group_by_net(singles)
    following = {each: other for each in singles if (other := _find_next(each, members))}
    followers = set(following.values())
    for first in (each for each in following if each not in followers):
        chain = [first]
        while chain[-1] in following and following[chain[-1]] not in chain:
            chain.append(following[chain[-1]])
        if len(chain) >= _LEAST:
            yield from map(Chain, split_evenly(split_evenly(chain, _TILE[1]), _TILE[0]))


def _find_next(chip: Element, members: Members) -> Element | None:
    """The like chip whose left pins take all the signals of this one's right pins, straight across."""
    unit = chip.units[0]
    if unit.role != Role.IC or unit.pin_count > _MOST_PINS or not any(net.is_rail for net in chip.nets):
        return None
    leaving = [t for t in chip.terminals if t.pin.outward == RIGHT and not t.net.is_rail]
    if not leaving or any(len(members[t.net]) != 2 or len(t.net.groups) > 1 for t in leaving):
        return None
    other = next(each for each in members[leaving[0].net] if each is not chip)
    entering = [t for t in other.terminals if t.pin.outward == LEFT and not t.net.is_rail]
    straight = {(t.net, t.at[1]) for t in leaving} == {(t.net, t.at[1]) for t in entering}
    once = all(sum(t.net is end.net for t in (*chip.terminals, *other.terminals)) == 2 for end in leaving)
    return other if straight and once and other.units[0].part.symbol is unit.part.symbol else None
