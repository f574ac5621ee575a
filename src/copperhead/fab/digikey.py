"""A list for DigiKey's myLists, with the column names of its own exports."""

from __future__ import annotations

from collections.abc import Sequence

from copperhead.fab.parts import Part
from copperhead.fab.tables import Batch, csv_text, description, designators, grouped

_HEADER = (
    "Digi-Key Part Number",
    "Manufacturer",
    "Manufacturer Part Number",
    "Customer Reference",
    "Quantity",
    "Description",
)


def number(part: Part) -> str:
    return part.sourcing.digikey or part.sourcing.mpn


def bom(parts: Sequence[Part], batch: Batch) -> str:
    rows = []
    for equal in grouped(parts, number):
        source = equal[0].sourcing
        numbers = source.digikey, source.manufacturer, source.mpn
        rows.append((*numbers, designators(equal), batch.quantity(len(equal)), description(equal)))
    return csv_text(_HEADER, rows)
