"""Takes each group's drawn blocks through the steps that make them panels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

from copperhead.schematic.figures.figure import Block
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.pages.buses import pack_with_buses
from copperhead.schematic.pages.division import DividedCircuit
from copperhead.schematic.pages.fitting import fit_page
from copperhead.schematic.pages.notes import add_notes
from copperhead.schematic.pages.packing import pack
from copperhead.schematic.pages.panel import Panel, add_padding
from copperhead.schematic.pages.paper import Paper, build_paper
from copperhead.schematic.pages.power_flags import seat_flags
from copperhead.schematic.weights import SchematicWeights

_LESS = 6  # steps by which one shape is narrower or lower than the last, at the least


def build_panels(
    divided: DividedCircuit,
    blocks: Mapping[str, list[Block]],
    nets: list[DrawnNet],
    papers: Sequence[Paper],
    weights: SchematicWeights,
    *,
    buses: bool = False,
) -> list[Panel]:
    """Lists the panels in flow order, which is the order of `blocks`."""
    seated = {group: seat_flags(own, nets, weights) for group, own in blocks.items()}
    box = partial(_box_groups, divided, papers, weights)
    return pack_with_buses(divided.circuit, nets, seated, box, papers, weights) if buses else box(seated)


def _box_groups(
    divided: DividedCircuit,
    papers: Sequence[Paper],
    weights: SchematicWeights,
    blocks: Mapping[str, list[Block]],
) -> list[Panel]:
    circuit, headings, ordered = divided

    def box(group: str, room: Sequence[Paper]) -> list[Panel]:
        panels = add_notes(pack(group, blocks[group], room, weights), circuit.notes, room, weights)
        return [replace(panel, heading=headings.get(group)) for panel in panels]

    @cache
    def list_shapes(first: Panel) -> list[Panel]:
        """Ever narrower ones, and ever lower ones."""
        found = {first.content: first}
        for axis in (0, 1) if len(blocks[first.group]) > 1 else ():
            last = first
            for _ in range(weights.other_shapes):
                width, height = add_padding(last.content)
                room = (width - _LESS, papers[0].height) if axis == 0 else (papers[0].width, height - _LESS)
                panels = box(first.group, [build_paper(*room)])
                if len(panels) > 1 or panels[0].content[axis] >= last.content[axis]:
                    break
                last = found.setdefault(panels[0].content, panels[0])
        return list(found.values())

    whole = [panel for group in blocks for panel in box(group, papers)]
    if len({panel.owner for panel in whole}) > 1 and all(
        p.caption == p.group and not p.sheets for p in whole
    ):
        fixed = [group for group in ordered if any(p.owner == group and p.figure.wires for p in whole)]
        if fitted := fit_page(whole, list_shapes, papers, weights, fixed):
            return fitted
    found: list[Panel] = []
    for _, run in groupby(whole, lambda p: p.owner):
        own = list(run)
        is_free = all(panel.heading and panel.caption == panel.group for panel in own)
        found += (is_free and fit_page(own, list_shapes, papers, weights)) or own
    return found
