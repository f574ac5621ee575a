"""Gives each family its files, and its sheet symbols a group on the root.

Ensures: uses share a file only if their parts are the same in all but their references.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple

from copperhead.design.circuit import BlockInstance, Circuit, Endpoint, natural_key
from copperhead.schematic.hierarchy.families import Family, describe_contents
from copperhead.schematic.hierarchy.listing import collapse_ranges, format_list
from copperhead.schematic.hierarchy.sheet_circuit import SheetCircuit
from copperhead.schematic.hierarchy.sheet_names import name_file
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.pages.paging import TiledPage

_CAPTION_ROOM = 30  # mm at the usual text size


class SharedSheet(NamedTuple):
    family: Family
    inside: SheetCircuit
    nets: list[DrawnNet]
    page: TiledPage
    files: dict[str, str]  # of each use, by its path


def assign_files(circuit: Circuit, family: Family, stem: str, taken: list[str]) -> dict[str, str]:
    """Names the file of each use. Other values need another file, and the rarer ones get the number."""
    files: dict[object, str] = {}
    contents = {use.path: describe_contents(circuit, use) for use in family.uses}
    for parts, _ in Counter(contents.values()).most_common():
        names = (name_file(stem, family.name, number) for number in count(1))
        files[parts] = next(name for name in names if name not in {*taken, *files.values()})
    return {path: files[parts] for path, parts in contents.items()}


def regroup(circuit: Circuit, families: list[Family]) -> tuple[Circuit, list[str]]:
    """Moves the families' parts to groups that hold nothing else, and gives each family's."""
    if not families:
        return circuit, []
    moved = {ref for family in families for use in family.uses for ref in use.parts.values()}
    staying = {part.group for part in circuit.parts if part.ref not in moved}
    groups = []
    group_of: dict[str, str] = {}
    heirs: dict[str, list[str]] = {}
    for family in families:
        refs = [ref for use in family.uses for ref in use.parts.values()]
        hosts = list(dict.fromkeys(circuit.part[ref].group for ref in refs))
        group = hosts[0] if len(hosts) == 1 and hosts[0] not in staying else _caption(family.uses, staying)
        groups.append(group)
        group_of |= dict.fromkeys(refs, group)
        for host in hosts:
            heirs.setdefault(host, [host] if host in staying else []).append(group)
    order = (group for host in circuit.group_order for group in heirs.get(host, [host]))
    uses = [use for family in families for use in family.uses if use not in circuit.instances]
    regrouped = replace(
        circuit,
        parts=tuple(replace(part, group=group_of.get(part.ref, part.group)) for part in circuit.parts),
        groups=tuple(sorted({*staying, *groups}, key=natural_key)),
        group_order=tuple(dict.fromkeys(order)),
        notes=tuple(replace(note, group=heirs.get(note.group, [note.group])[0]) for note in circuit.notes),
        instances=(*circuit.instances, *uses),
    )
    return regrouped, groups


def move_flags(
    net_at: dict[Endpoint, DrawnNet], homes: list[str], order: list[str]
) -> dict[Endpoint, DrawnNet]:
    """Moves the power flags from the sheet symbols' groups to the first that has a part on their nets."""

    @cache
    def move(net: DrawnNet) -> DrawnNet:
        others = net.groups.difference(homes) if net.flag_group in homes else None
        return replace(net, flag_group=min(others, key=order.index)) if others else net

    return {pin: move(net) for pin, net in net_at.items()}


def face_partners(
    order: list[str], homes: Iterable[tuple[SharedSheet, str]], nets: Iterable[DrawnNet]
) -> list[str]:
    """Moves each group of sheet symbols to just before what it feeds, or else just after what feeds it."""
    signals = {net.name: net.groups for net in nets if not net.is_rail}
    for sheet, home in homes:
        rest = [group for group in order if group != home]
        places: tuple[list[int], list[int]] = [], []
        for port in sheet.inside.ports:
            groups = {group for net in port.outer if net for group in signals.get(net.name, ())}
            places[port.leaves].extend(map(rest.index, groups - {home}))
        after, before = max(places[0], default=-1) + 1, min(places[1], default=len(rest))
        if any(places) and after <= before:
            place = before if places[1] else after
            order = [*rest[:place], home, *rest[place:]]
    return order


def _caption(uses: Iterable[BlockInstance], taken: set[str]) -> str:
    caption = format_list(collapse_ranges(use.path for use in uses), _CAPTION_ROOM)[0]
    while caption in taken:
        caption += " sheets"
    return caption
