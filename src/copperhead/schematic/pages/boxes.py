"""Takes each group's drawn blocks through the steps that make them panels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from copperhead.schematic.figures.figure import Block
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.pages.buses import pack_with_buses
from copperhead.schematic.pages.division import DividedCircuit
from copperhead.schematic.pages.fitting import fit_blocks
from copperhead.schematic.pages.notes import add_notes
from copperhead.schematic.pages.packing import pack
from copperhead.schematic.pages.panel import Panel
from copperhead.schematic.pages.paper import Paper
from copperhead.schematic.pages.power_flags import seat_flags
from copperhead.schematic.weights import SchematicWeights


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
    circuit, headings = divided

    def box(group: str, tuned: SchematicWeights) -> list[Panel]:
        panels = add_notes(pack(group, blocks[group], papers, tuned), circuit.notes, papers, tuned)
        return [replace(panel, heading=headings.get(group)) for panel in panels]

    def list_shapes(first: Panel) -> list[Panel]:
        tunings = (
            replace(weights, aspect=aspect, box_skew=skew, array_skew=skew, single_line_array=1)
            for aspect, skew in weights.other_shapes
        )
        others = (panels[0] for tuned in tunings if len(panels := box(first.group, tuned)) == 1)
        found = {first.content: first}
        for other in others:
            found.setdefault(other.content, other)
        return list(found.values())

    found: list[Panel] = []
    for _, run in groupby((panel for group in blocks for panel in box(group, weights)), lambda p: p.owner):
        own = list(run)
        is_free = all(panel.heading and panel.caption == panel.group for panel in own)
        found += fit_blocks(own, list_shapes, papers, weights) if is_free else own
    return found
