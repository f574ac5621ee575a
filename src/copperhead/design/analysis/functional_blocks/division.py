"""Divides a large group into functional blocks.

Ensures: each part is in one block, no two blocks share a name, and they are listed in flow order.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from copperhead.design.analysis.analysis import Analysis
from copperhead.design.analysis.functional_blocks.naming import Place, name_block, name_connector, name_part
from copperhead.design.analysis.functional_blocks.partition import Gathering, Partition
from copperhead.design.analysis.functional_blocks.signals import gather_by_signals, join_alike
from copperhead.design.analysis.functional_blocks.supplies import Supplies
from copperhead.design.circuit import natural_key

_LEAST = 12  # parts; with fewer, even a controller and its supply stay in one box
_BUSY = 16  # parts; likewise, a controller and another chip
_READ_AT_A_GLANCE = 20  # parts; any other group with no more stays whole
_ONE_PATH = 40  # parts; likewise, one function between its connectors
_WORTH_A_BOX = 12  # pins; a group needs two blocks with as many
_MOSTLY = 0.85  # share of the parts: a group with as many in one block is that function


class FunctionalBlock(NamedTuple):
    name: str
    refs: tuple[str, ...]
    outlets: tuple[str, ...] = ()  # connectors by which its supply leaves the board


def divide_group(analysis: Analysis, group: str) -> list[FunctionalBlock]:
    """Lists a group's blocks. A group that is small, or has one function, has none."""
    parts = [part for part in analysis.devices if part.part.group == group]
    if len(parts) < _LEAST:
        return []
    partition = Partition(analysis, parts)
    gather_by_signals(partition)
    supplies = Supplies(partition)
    supplies.gather()
    join_alike(partition, supplies.inlets)
    named = _name_blocks(partition, supplies.inlets)
    working = [block for block, (place, _) in named.items() if place is not Place.HARDWARE]
    sizes = [len(block.parts) for block in working]
    worthy = sum(sum(len(part.pins) for part in block.parts) >= _WORTH_A_BOX for block in working)
    places = {place for place, _ in named.values()}
    has_peripheral = len(parts) >= _BUSY and sum(bool(block.chips) for block in working) > 1
    is_board = Place.CONTROLLER in places and (min(places) <= Place.SUPPLY or has_peripheral)
    is_large = len(parts) > _READ_AT_A_GLANCE and worthy > 1 and max(sizes) < _MOSTLY * sum(sizes)
    ends = [block for block in working if block.lead.is_terminal and named[block][0] is not Place.INLET]
    is_large &= len(parts) > _ONE_PATH or len(working) - len(ends) > 1
    if not (is_large or (is_board and len(working) > 2)):
        return []
    order = sorted(named, key=lambda b: (named[b][0], supplies.measure_depth(b), natural_key(b.lead.ref)))
    names = _tell_apart({block: named[block][1] for block in order})
    return [
        FunctionalBlock(
            names[block],
            tuple(part.ref for part in block.parts),
            tuple(part.ref for part in block.parts if part in supplies.outlets),
        )
        for block in order
    ]


def _name_blocks(partition: Partition, inlets: list[Gathering]) -> dict[Gathering, tuple[Place, str]]:
    """Blocks with no chip become one if they are called alike, in the singular or the plural."""
    alike: dict[str, list[Gathering]] = defaultdict(list)
    named = {block: name_block(partition, block, block in inlets) for block in partition.blocks}
    uses = Counter(named.values())
    for block, (place, name) in named.items():
        if not (block.chips or block.is_fixed):
            is_bare = place is Place.CONNECTOR and len(block.parts) == len(block.anchors) == 1
            is_bare &= uses[place, name] == 1
            alike[f"{place} {'Connector' if is_bare else re.sub('(?<=ch)es$|s$| ports$', '', name)}"].append(
                block
            )
    fed = [block.lead for block in inlets]
    for blocks in alike.values():
        partition.join(blocks)
    inlets = [partition.of[part] for part in fed]
    return {block: name_block(partition, block, block in inlets) for block in partition.blocks}


def _tell_apart(names: dict[Gathering, str]) -> dict[Gathering, str]:
    """Blocks of one name get their main part's value, or else its reference."""
    names = {
        block: name_connector(block.lead) or name if name == "Connector" else name
        for block, name in names.items()
    }
    for by_value in (True, False):
        uses = Counter(names.values())
        values = Counter((name, block.lead.value) for block, name in names.items())
        for block, name in names.items():
            if uses[name] > 1 and not by_value:
                names[block] = f"{name} ({block.lead.ref})"
            elif uses[name] > 1 and block.chips and values[name, block.lead.value] == 1:
                names[block] = f"{name} ({name_part(block.lead)})"
    return names
