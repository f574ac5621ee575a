"""A list for Mouser's BOM tool, with the column names of its templates."""

from __future__ import annotations

from collections.abc import Sequence

from copperhead.fab.parts import Part
from copperhead.fab.tables import Batch, csv_text, description, designators, grouped

_HEADER = (
    "Manufacturer Part Number",
    "Mouser Part Number",
    "Manufacturer Name",
    "Description",
    "Quantity 1",
    "Customer Part Number",
)


def number(part: Part) -> str:
    return part.sourcing.mouser or part.sourcing.mpn


def bom(parts: Sequence[Part], batch: Batch) -> str:
    rows = []
    for equal in grouped(parts, number):
        source = equal[0].sourcing
        numbers = source.mpn, source.mouser, source.manufacturer
        rows.append((*numbers, description(equal), batch.quantity(len(equal)), designators(equal)))
    return csv_text(_HEADER, rows)
