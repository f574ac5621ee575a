"""Finds the instances that can share one placement, and those on a board that do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from copperhead.board.blocks.stamps import carry_pose, is_same_pose
from copperhead.design.circuit import Circuit, natural_key
from copperhead.kicad.pcb.footprint_placing import Move
from copperhead.kicad.pcb.items import PlacedFootprint

Twins = dict[str, tuple[str, ...]]  # each instance's path, and its parts in matching order


class Likeness(NamedTuple):
    move: Move  # from the one instance to the other
    places: frozenset[int]  # of the parts that it carries onto their fellows


def list_twins(circuit: Circuit, parts: Mapping[str, PlacedFootprint]) -> list[Twins]:
    """Lists the uses of each block that have the same footprints, whatever their values. Outer first."""
    sorts: dict[Hashable, Twins] = defaultdict(dict)
    for instance in sorted(circuit.instances, key=lambda each: natural_key(each.path)):
        own = sorted((name for name, ref in instance.parts.items() if ref in parts), key=natural_key)
        refs = tuple(instance.parts[name] for name in own)
        sorts[instance.block, *own, *(parts[ref].fp_id for ref in refs)][instance.path] = refs
    found = [twins for twins in sorts.values() if len(twins) > 1 and len(next(iter(twins.values()))) > 1]
    return sorted(found, key=lambda twins: -len(next(iter(twins.values()))))


def iter_outermost(found: Sequence[Twins], taken: set[str]) -> Iterator[Twins]:
    """Leaves out each instance that has a part in `taken`, to which the caller may add meanwhile."""
    for twins in found:
        if len(free := {path: refs for path, refs in twins.items() if taken.isdisjoint(refs)}) > 1:
            yield free


def compare(one: Sequence[PlacedFootprint], other: Sequence[PlacedFootprint]) -> Likeness:
    """Finds the move that carries most parts of one instance onto those of another."""
    pairs = [(a.pose, b.pose) for a, b in zip(one, other, strict=True)]
    best = Likeness(Move(pairs[0][0], pairs[0][0]), frozenset())
    for place, (old, new) in enumerate(pairs):
        if place not in best.places and old.back == new.back:
            move = Move(old, new)
            alike = frozenset(at for at, (a, b) in enumerate(pairs) if is_same_pose(carry_pose(a, move), b))
            best = Likeness(move, alike) if len(alike) > len(best.places) else best
    return best


def find_alike(twins: Twins, parts: Mapping[str, PlacedFootprint]) -> tuple[str, dict[str, Likeness]]:
    """Chooses the instance that the others are most like, and gives the likeness of each, itself too."""
    placed = {path: [parts[ref] for ref in refs] for path, refs in twins.items()}
    choices = (
        (lead, {path: compare(placed[lead], own) for path, own in placed.items()}) for lead in [*placed][:2]
    )
    return max(choices, key=lambda choice: sum(len(each.places) for each in choice[1].values()))


def map_nets(one: Sequence[PlacedFootprint], other: Sequence[PlacedFootprint]) -> dict[str, str]:
    """Gives each net of one instance its fellow in another. One that is two nets there has none."""
    found: dict[str, set[str]] = defaultdict(set)
    for a, b in zip(one, other, strict=True):
        nets = {pad.number: pad.net for pad in b.pads}
        for pad in (pad for pad in a.pads if pad.net):
            found[pad.net].add(nets.get(pad.number, ""))
    return {net: min(fellows) for net, fellows in found.items() if len(fellows) == 1 and min(fellows)}
