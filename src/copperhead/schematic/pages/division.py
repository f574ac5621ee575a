"""Makes each functional block of a large group a group of its own, for the length of one draft.

Ensures: a group's blocks take its place in the order, and no block is called as another group is.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.functional_blocks.division import divide_group
from copperhead.design.circuit import Circuit, Note, natural_key
from copperhead.schematic.nets.net_styles import classify_nets
from copperhead.schematic.pages.group_order import order_groups
from copperhead.schematic.pages.panel import Heading
from copperhead.schematic.weights import SchematicWeights


class DividedCircuit(NamedTuple):
    circuit: Circuit
    headings: dict[str, Heading]  # of the groups that are blocks
    ordered: tuple[str, ...]  # the author's groups whose order the author chose


def divide_groups(
    circuit: Circuit, weights: SchematicWeights, kept: Collection[str] = (), *, is_design: bool = True
) -> DividedCircuit:
    """Gives the circuit as it is drawn. The `kept` groups stay whole. A shared sheet is no whole design."""
    blocks = {
        group: [] if group in kept else divide_group(analyse(circuit), group) for group in circuit.groups
    }
    if not any(blocks.values()):
        return DividedCircuit(circuit, {}, circuit.group_order)
    headings: dict[str, Heading] = {}
    homes: dict[str, str] = {}
    order: list[str] = []
    for group in order_groups(circuit, dict.fromkeys(classify_nets(circuit, weights).values())):
        order += [] if blocks[group] else [group]
        for block in blocks[group]:
            name = f"{group}: {block.name}"
            while name in circuit.groups or name in headings:
                name += "'"
            headings[name] = Heading(group, block.name, len(circuit.groups) > 1 or not is_design)
            homes |= dict.fromkeys(block.refs, name)
            order.append(name)

    def move(note: Note) -> Note:
        """To the block whose parts it mentions most, or else the largest."""
        words = set(re.findall(r"\w+", note.words))
        own = (block.refs for block in blocks.get(note.group, ()))
        refs = max(own, key=lambda refs: (len(words.intersection(refs)), len(refs)), default=())
        return replace(note, group=homes[refs[0]]) if refs else note

    outlets = [ref for own in blocks.values() for block in own for ref in block.outlets]
    divided = replace(
        circuit,
        parts=tuple(replace(part, group=homes.get(part.ref, part.group)) for part in circuit.parts),
        groups=tuple(sorted(order, key=natural_key)),
        group_order=tuple(order),
        sides=dict.fromkeys(outlets, "right") | circuit.sides,
        notes=tuple(map(move, circuit.notes)),
    )
    return DividedCircuit(divided, headings, circuit.group_order)
