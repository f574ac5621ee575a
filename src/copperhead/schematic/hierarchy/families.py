"""Finds the circuits that are drawn once, on a sheet that is used several times.

Ensures: the uses of a family have the same symbols under the same keys, no part is in two uses, and each
use's name can be a sheet's.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from copperhead.design.circuit import BlockInstance, Circuit, Endpoint, Net, Part, natural_key
from copperhead.schematic.weights import SchematicWeights

_SHEET_NAME = re.compile(r"\w([\w ().+-]*[\w).+-])?")


class SheetNet(NamedTuple):
    """Pins that are joined in every use."""

    pins: tuple[Endpoint, ...]  # by the keys of `BlockInstance.parts`
    nets: tuple[Net | None, ...]  # what they are on in each use
    is_closed: bool  # in no use does the net have other pins


class Family(NamedTuple):
    uses: tuple[BlockInstance, ...]  # in natural order
    nets: tuple[SheetNet, ...]

    @property
    def name(self) -> str:
        return self.uses[0].block

    def find_inner_name(self, net: SheetNet) -> str | None:
        """Gives X for the nets CH1/X and CH2/X, "" for unnamed ones, and None for a port."""
        if not net.is_closed or None in net.nets:
            return None
        named = [(use, each) for use, each in zip(self.uses, net.nets, strict=True) if each and each.named]
        if not named:
            return ""
        name = named[0][1].name.removeprefix(f"{named[0][0].path}/")
        agreed = sum(each.name == f"{use.path}/{name}" for use, each in named) == len(self.uses)
        return name if agreed else None


def find_families(circuit: Circuit, weights: SchematicWeights) -> list[Family]:
    """Finds the larger blocks that are used more than once, and a large design's groups that are copies."""
    instances = [each for each in circuit.instances if len(each.parts) >= weights.min_sheet_parts]
    found = list(_gather(circuit, instances))
    if len(circuit.parts) >= weights.min_hierarchy_parts:
        copies = _gather(circuit, list(_list_groups(circuit, weights)))
        found += (_name_copies(family) for family in copies if _keeps_its_names(family))
    names = [use.path.casefold() for family in found for use in family.uses]
    return [family for family in found if all(names.count(use.path.casefold()) == 1 for use in family.uses)]


def describe_contents(circuit: Circuit, use: BlockInstance) -> tuple[Part, ...]:
    """Gives what two uses have to agree in to share a file."""
    return tuple(replace(circuit.part[ref], ref="", group="") for _, ref in sorted(use.parts.items()))


def _gather(circuit: Circuit, candidates: list[BlockInstance]) -> Iterator[Family]:
    kinds: dict[Hashable, list[BlockInstance]] = {}
    for use in sorted(candidates, key=lambda use: natural_key(use.path)):
        if _SHEET_NAME.fullmatch(use.path):  # nor is a nested instance's: it is drawn within its parent
            parts = [circuit.part[ref] for ref in use.parts.values()]
            looks = [(part.symbol.lib_id, part.note) for part in parts]
            # Groups have no block to vouch for them, so they have to be the same in everything.
            kind = (use.block, *sorted(zip(use.parts, looks, strict=True)))
            kinds.setdefault(kind if use.block else _describe_group(circuit, use), []).append(use)
    for uses in (uses for uses in kinds.values() if len(uses) > 1):
        if not uses[0].block:
            uses = [replace(use, parts=dict(zip(uses[0].parts, use.parts, strict=True))) for use in uses]
        yield Family(tuple(uses), tuple(_find_nets(circuit, uses)))


def _find_nets(circuit: Circuit, uses: list[BlockInstance]) -> Iterator[SheetNet]:
    joined: dict[tuple[str, ...], list[Endpoint]] = {}
    for key in sorted(uses[0].parts, key=natural_key):
        for number in dict.fromkeys(pin.number for pin in circuit.part[uses[0].parts[key]].symbol.pins):
            nets = [circuit.net_at.get(Endpoint(use.parts[key], number)) for use in uses]
            if any(nets):
                names = tuple(net.name if net else "" for net in nets)
                joined.setdefault(names, []).append(Endpoint(key, number))
    for names, pins in joined.items():
        nets = [circuit.net.get(name) for name in names]
        yield SheetNet(tuple(pins), tuple(nets), all(len(net.pins) == len(pins) for net in nets if net))


def _list_groups(circuit: Circuit, weights: SchematicWeights) -> Iterator[BlockInstance]:
    """Each larger group, as if it were an instance of a block without a name."""
    in_blocks = {ref for each in circuit.instances for ref in each.parts.values()}
    for group in circuit.groups:
        refs = [part.ref for part in circuit.parts if part.group == group]
        if len(refs) >= weights.min_copied_parts and in_blocks.isdisjoint(refs):
            parts = {ref: ref for ref in refs}
            yield BlockInstance(path=group, block="", variant="", parts=parts, ports={}, nets={}, layout=None)


def _describe_group(circuit: Circuit, group: BlockInstance) -> Hashable:
    """Equal for groups whose parts, in the order of their references, are the same and are wired alike."""
    parts = [circuit.part[ref] for ref in group.parts]
    nets = [circuit.net_at.get(Endpoint(part.ref, pin.number)) for part in parts for pin in part.symbol.pins]
    numbers: dict[str, int] = {}
    wiring = [numbers.setdefault(net.name, len(numbers)) if net else None for net in nets]
    return *(replace(part, ref="", group="") for part in parts), *wiring


def _keeps_its_names(family: Family) -> bool:
    """A net with a name of its own in each copy would have to leave the sheet only to be named."""
    return all(family.find_inner_name(net) is not None for net in family.nets if net.is_closed)


def _name_copies(family: Family) -> Family:
    columns = zip(*(use.path for use in family.uses), strict=False)
    common = "".join(letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, columns))
    stem = words if len(words := common.rstrip(" _-(.0123456789")) > 2 else "Channel"
    nets = [
        {n.name: n.name for n in own if n} for own in zip(*(net.nets for net in family.nets), strict=True)
    ]
    pairs = zip(family.uses, nets or [{}] * len(family.uses), strict=True)
    return family._replace(uses=tuple(replace(use, block=stem, nets=own) for use, own in pairs))
