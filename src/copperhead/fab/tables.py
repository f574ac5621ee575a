"""What the suppliers' lists have in common: equal parts on one line, quantities, and safe CSV."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from copperhead.fab.parts import Part

Row = Sequence[str | int | Decimal]


@dataclass(frozen=True)
class Batch:
    boards: int = 1
    spares: Decimal = Decimal(0)  # per cent

    def quantity(self, per_board: int) -> int:
        return math.ceil(per_board * self.boards * (100 + self.spares) / 100)


def grouped(parts: Iterable[Part], number: Callable[[Part], Hashable]) -> list[list[Part]]:
    """Parts are equal if they have one number to order by, or else one value and footprint."""
    groups: dict[Hashable, list[Part]] = {}
    for part in parts:
        groups.setdefault(number(part) or (part.value, part.footprint, part.sourcing), []).append(part)
    return list(groups.values())


def designators(parts: Iterable[Part]) -> str:
    """Each in full, since an assembler does not read a range such as C1-C16."""
    return ",".join(part.ref for part in parts)


def description(equal: Sequence[Part]) -> str:
    """One part may go by several values, such as BOOT and RESET for a switch."""
    values = " / ".join(dict.fromkeys(part.value for part in equal))
    return f"{values} {equal[0].package}".strip()


def csv_text(header: Sequence[str], rows: Iterable[Row]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([header, *(map(_cell, row) for row in rows)])
    # Without a byte-order mark, Excel garbles µ and Ω.
    return "\ufeff" * (not out.getvalue().isascii()) + out.getvalue()


def without_quantities(text: str) -> list[dict[str, str]]:
    rows = csv.DictReader(text.removeprefix("\ufeff").splitlines())
    return [{key: cell for key, cell in row.items() if not str(key).startswith("Quantity")} for row in rows]


def _cell(content: str | int | Decimal) -> str:
    if not isinstance(content, str):
        return str(content)
    text = " ".join(content.split())
    return "'" * text.startswith(("=", "+", "-", "@")) + text  # which a spreadsheet would compute
