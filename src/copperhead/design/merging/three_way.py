"""Joins what the intent and the sheets have each changed since they last agreed.

They conflict where both changed, differently, a part's value, field or symbol, a pin's net, a net's name or a
new reference; and where one removed a part or a net that the other changed.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from copperhead.design.circuit import natural_key
from copperhead.design.merging.snapshot import (
    FIELD,
    SYMBOL,
    Snapshot,
    Wiring,
    match_nets,
)

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Merge:
    circuit: Snapshot  # of no use if there are conflicts
    conflicts: list[str]


def find_renumbered(base: Snapshot, drawn: Snapshot) -> dict[str, str]:
    """Maps the former reference of each part that has another on the sheets to that one.

    A removed part whose reference went to another makes way, so that nothing said of it passes to that one.
    """
    uses = Counter(drawn.uuids.values())
    now = {uuid: ref for ref, uuid in drawn.uuids.items() if uses[uuid] == 1}
    moved = {ref: now[uuid] for ref, uuid in base.uuids.items() if now.get(uuid, ref) != ref}
    displaced = (ref for ref in moved.values() if ref in base.parts and base.uuids.get(ref) not in uses)
    return moved | {ref: f"former_{ref}" for ref in displaced}


def merge(base: Snapshot, stated: Snapshot, drawn: Snapshot) -> Merge:
    """`stated` is the intent's circuit, and `drawn` that of the sheets."""
    if base in (stated, drawn):
        return Merge(drawn if base == stated else stated, [])
    was, ours, theirs = (_Side(base, side) for side in (base, stated, drawn))
    parts = {}
    conflicts: list[str] = []
    for ref in sorted(stated.parts.keys() | drawn.parts.keys(), key=natural_key):
        conflicts += _find_part_conflicts(ref, was, ours, theirs)
        old, first, second = (side.parts.get(ref) for side in (base, stated, drawn))
        if old and first and second:
            picked = {key: _pick(old.get(key), first.get(key), second.get(key)) for key in first | second}
            parts[ref] = {key: text for key, text in picked.items() if text}
        elif not old:
            parts[ref] = second or first or {}
    members: dict[Wiring, set[str]] = defaultdict(set)
    for pin in sorted(ours.net_at.keys() | theirs.net_at.keys() | was.net_at.keys(), key=natural_key):
        if pin.partition(".")[0] in parts:
            conflicts += _find_pin_conflicts(pin, was, ours, theirs)
            if net := _pick(was.net_at.get(pin), ours.net_at.get(pin), theirs.net_at.get(pin)):
                members[net].add(pin)
    return Merge(Snapshot(parts, _name_nets(members, ours, theirs, conflicts)), conflicts)


def _name_nets(
    members: dict[Wiring, set[str]], ours: _Side, theirs: _Side, conflicts: list[str]
) -> frozenset[Wiring]:
    nets = []
    for net, pins in members.items():
        ours_name, theirs_name = (side.now.get(net, net).name for side in (ours, theirs))
        if _clash(net.name, ours_name, theirs_name):
            conflicts.append(_contrast(f"The name of {net.title}", ours_name, theirs_name))
        if (name := _pick(net.name, ours_name, theirs_name)) or len(pins) > 1:
            nets.append(Wiring(name, frozenset(pins)))
    for name, uses in Counter(net.name for net in nets if net.name).items():
        if uses > 1:
            conflicts.append(f"The intent and the sheets each give the name {name} to a different net.")
    return frozenset(nets)


class _Side:
    """One version of the circuit. A net that the base has too is known by its form there."""

    def __init__(self, base: Snapshot, version: Snapshot) -> None:
        origin = match_nets(base.nets, version.nets)
        self.parts = version.parts
        self.now = {origin.get(net, net): net for net in version.nets}
        self.net_at = {pin: known for known, net in self.now.items() for pin in net.pins}
        self.wired: dict[str, dict[str, Wiring]] = defaultdict(dict)
        for pin, known in self.net_at.items():
            self.wired[pin.partition(".")[0]][pin] = known

    def has_rewired(self, ref: str, base: _Side) -> bool:
        """A pin that was only left open does not count: its neighbour's removal does that."""
        return not self.wired[ref].items() <= base.wired[ref].items()

    def place(self, pin: str) -> str:
        if not (known := self.net_at.get(pin)):
            return "open"
        net = self.now[known]
        return f"on {Wiring(net.name, net.pins - {pin} or net.pins).title}"


def _pick(base: _Value, stated: _Value, drawn: _Value) -> _Value:
    return stated if drawn == base else drawn


def _clash(base: object, stated: object, drawn: object) -> bool:
    return base not in (stated, drawn) and stated != drawn


def _contrast(subject: str, stated: str | None, drawn: str | None) -> str:
    return f'{subject} is "{stated or ""}" in the intent and "{drawn or ""}" on the sheets.'


def _find_part_conflicts(ref: str, was: _Side, ours: _Side, theirs: _Side) -> Iterator[str]:
    old, stated, drawn = (side.parts.get(ref) for side in (was, ours, theirs))
    if not old:
        if stated and drawn and not stated.items() <= drawn.items():
            yield f"{ref} was added to the intent and to the sheets, as different parts. Renumber one."
        return
    sides = (ours, "in the intent"), (theirs, "on the sheets")
    for (side, where), (other, elsewhere) in (sides, sides[::-1]):
        mine, kept = side.parts.get(ref), other.parts.get(ref)
        if kept and not mine and (kept != old or other.has_rewired(ref, was)):
            yield f"{ref} was removed {where} and changed {elsewhere}."
        elif kept and mine and kept[SYMBOL] == old[SYMBOL] != mine[SYMBOL] and other.has_rewired(ref, was):
            yield f"{ref} got another symbol {where} and was rewired {elsewhere}."
    if stated and drawn:
        for key in stated | drawn:
            if _clash(old.get(key), stated.get(key), drawn.get(key)):
                yield _contrast(f"{ref}'s {key.removeprefix(FIELD)}", stated.get(key), drawn.get(key))


def _find_pin_conflicts(pin: str, was: _Side, ours: _Side, theirs: _Side) -> Iterator[str]:
    old, stated, drawn = (side.net_at.get(pin) for side in (was, ours, theirs))
    if _clash(old, stated, drawn):
        yield f"{pin} is {ours.place(pin)} in the intent and {theirs.place(pin)} on the sheets."
    elif stated != old and stated in was.now and stated not in theirs.now:
        yield f"The intent puts {pin} {ours.place(pin)}, which the sheets no longer have."
    elif drawn != old and drawn in was.now and drawn not in ours.now:
        yield f"The sheets put {pin} {theirs.place(pin)}, which the intent no longer has."
