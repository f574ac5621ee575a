"""Finds a group for each part that was added on the sheets."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from copperhead.design.intent.groups import find_group
from copperhead.kicad.schematic.reader import Sheet


def choose_groups(
    described: Mapping[str, Any], sheets: Sequence[Sheet], grouped: Mapping[str, str]
) -> dict[str, str]:
    """`described` is the intent that `import` would write, and `grouped` has the groups of the known parts.

    A part goes with the nearest one that it is wired to in its box or on its sheet, or else with the nearest
    one there. A new box or sheet is a new group.
    """
    region = {part["ref"]: part["group"] for part in described["parts"]}
    signals = [
        {pin.partition(".")[0] for pin in net["pins"]} for net in described["nets"] if "kind" not in net
    ]
    chosen: dict[str, str] = {}
    for sheet in sheets:
        known = [part for part in sheet.parts if part.ref in grouped]
        added = [part for part in sheet.parts if part.ref in region and part.ref not in grouped]
        for part in added:
            fellows = [other for other in known if region[other.ref] == region[part.ref]]
            if not fellows and not any(box.holds(part.at) for box in sheet.rectangles):
                fellows = known
            wired = {ref for refs in signals if part.ref in refs for ref in refs}
            ranked = [(other.ref not in wired, math.dist(other.at, part.at), other.ref) for other in fellows]
            own = find_group(region[part.ref], [*grouped.values()]) or region[part.ref]
            chosen.setdefault(part.ref, grouped[min(ranked)[2]] if ranked else own)
    return chosen
