"""The nets that a bus's name stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from copperhead.kicad.schematic.reader import Sheet

MAX_MEMBERS = 4096

_VECTOR = re.compile(r"(?P<stem>[^\s\[]*)\[(?P<first>\d{1,6})\.\.(?P<last>\d{1,6})\](?P<end>[-+PN}]*)")
_GROUP = re.compile(r"(?P<prefix>(?:[~_^]\{[^{}]*\}|[^\s{}])*?)(?<![~_^$])\{(?P<members>.*)\}")

Aliases = Mapping[str, Sequence[str]]


def read_aliases(sheets: Iterable[Sheet]) -> Aliases:
    """Gives the members of each bus alias. One that any sheet defines holds on all."""
    defined = (alias for sheet in sheets for alias in sheet.source.children("bus_alias"))
    return {alias.atom(1): [*map(str, alias.child("members")[1:])] for alias in defined}


def list_members(name: str, aliases: Aliases) -> Iterator[tuple[int | str, str]]:
    """Yields each net of a bus, after what pairs it with a net of another bus: its place, or its own name."""
    if group := _GROUP.fullmatch(name):
        prefix = f"{group['prefix']}." if group["prefix"] else ""
        for word in re.split(r"[\s,]+", group["members"].strip()):
            for member in aliases.get(word, [word]):
                yield from ((net, prefix + net) for net in _expand_vector(member) or [member])
    else:
        yield from enumerate(_expand_vector(name))


def _expand_vector(name: str) -> list[str]:
    if not (vector := _VECTOR.fullmatch(name)):
        return []
    low, high = sorted((int(vector["first"]), int(vector["last"])))
    return [f"{vector['stem']}{index}{vector['end']}" for index in range(low, high + 1)[:MAX_MEMBERS]]
