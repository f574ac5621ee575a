"""JLCPCB's two files for assembly: the BOM and the placement file, which list the same parts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

from copperhead.design.analysis.parts.roles import get_ref_prefix
from copperhead.fab.parts import BomPart, PartPosition
from copperhead.fab.rotations import find_usual_offset
from copperhead.fab.tables import (
    Batch,
    append_ratings,
    format_csv,
    group_lines,
    join_designators,
    name_part,
)

_MOST_ON_A_LINE = 200  # designators; JLCPCB warns that it may drop the rest
_EITHER_WAY = {"R", "L", "F", "FB"}
_CERAMIC = re.compile(r"^C_(?!Elec)|(?<!\d)(0201|0402|0603|0805|1206|1210|1005|1608|2012)(?!\d)")
_POLARISED = re.compile(r"Polari[sz]ed|Tant|:CP", re.IGNORECASE)


def get_order_number(part: BomPart) -> str:
    """Gives the LCSC number."""
    return part.sourcing.lcsc


def format_bom(parts: Sequence[BomPart], batch: Batch) -> str:
    """Formats the BOM for one board, whatever the batch: JLCPCB multiplies it and adds its own spares."""
    rows = []
    for equal in group_lines(parts, lambda part: get_order_number(part) or part.sourcing.mpn):
        first = equal[0]
        # With no LCSC number, JLCPCB searches its stock for the comment.
        by_mpn = first.sourcing.mpn and not get_order_number(first)
        comment = first.sourcing.mpn if by_mpn else append_ratings(name_part(equal), equal)
        for start in range(0, len(equal), _MOST_ON_A_LINE):
            some = equal[start : start + _MOST_ON_A_LINE]
            rows.append((comment, join_designators(some), first.package, get_order_number(first)))
    return format_csv(("Comment", "Designator", "Footprint", "LCSC Part #"), rows)


def format_placement(parts: Sequence[BomPart]) -> str:
    """Formats the placement (CPL) file."""
    rows = (
        (
            part.ref,
            *map(_figure, (*position.centre, _rotation(part, position))),
            "Bottom" if position.back else "Top",
        )
        for part in parts
        if (position := part.position)
    )
    return format_csv(("Designator", "Mid X", "Mid Y", "Rotation", "Layer"), rows)


def find_unchecked_rotations(parts: Sequence[BomPart]) -> list[BomPart]:
    """Finds the parts that could be fitted the wrong way, and whose offset no person has recorded."""
    return [
        part
        for part in parts
        if part.position and part.sourcing.rotation_offset is None and is_polarised(part)
    ]


def is_polarised(part: BomPart) -> bool:
    """Tells whether it matters which way round the part is fitted."""
    ceramic = _CERAMIC.search(part.package) and not _POLARISED.search(f"{part.symbol} {part.footprint}")
    either_way = get_ref_prefix(part.ref) in _EITHER_WAY or (get_ref_prefix(part.ref) == "C" and ceramic)
    return not (either_way and part.position and part.position.two_pads_in_line)


def _rotation(part: BomPart, position: PartPosition) -> float:
    """Anticlockwise as seen from the part's own side, while KiCad's angle is seen from the front."""
    offset = part.sourcing.rotation_offset
    if offset is None:
        offset = find_usual_offset(part.package)
    return round((180 - position.angle if position.back else position.angle) + offset, 4) % 360


def _figure(value: float) -> Decimal:
    return Decimal(f"{value + 0.0:.4f}".rstrip("0").rstrip("."))
