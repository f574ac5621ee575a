"""The root of a design on several sheets."""

from __future__ import annotations

import math
from typing import NamedTuple

from copperhead.kicad.font import text_width
from copperhead.schematic import syntax
from copperhead.schematic.figure import STEP
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.packing import Panel
from copperhead.schematic.paper import ORIGIN, Paper, paper_for


class Child(NamedTuple):
    name: str
    file: str
    uuid: str
    panels: list[Panel]


def overview(children: list[Child], nets: list[DrawnNet], project: str, root: str) -> tuple[Paper, list[str]]:
    width = max([30, *(math.ceil(text_width(child.file, 1.8) / STEP) for child in children)])
    columns = max(1, math.ceil(math.sqrt(len(children) * 0.7)))
    items = []
    for index, child in enumerate(children):
        x, y = ORIGIN + 4 + index % columns * (width + 8), ORIGIN + 6 + index // columns * 22
        items.append(
            syntax.sheet_box(
                (x, y, x + width, y + 12), child.name, child.file, child.uuid, project, root, index + 2
            )
        )
    return paper_for(columns * (width + 8), 6 + 22 * math.ceil(len(children) / columns)), items
