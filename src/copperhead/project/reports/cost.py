"""`parts cost`: what the project's parts cost, by its lock file."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from copperhead.parts.cost import USUAL_BOARDS, Cost, Line
from copperhead.project.loading.order import compute_project_cost
from copperhead.project.project import Project
from copperhead.words import join_and, join_list, pluralise


@dataclass(frozen=True)
class CostReport:
    cost: Cost
    oldest: date | None  # of the prices
    age: int | None  # in days

    def as_json(self) -> dict[str, Any]:
        """Gives the report in the form of `--json`, with prices in US dollars."""
        cost = self.cost
        return {
            "ok": True,
            "boards": cost.boards,
            "currency": "USD",
            "lines": [_describe_line(line) for line in cost.lines],
            "parts": round(cost.parts, 2),
            "fees": round(cost.fees, 2),
            "total": round(cost.total, 2),
            "perBoard": round(cost.per_board, 2),
            "unpriced": list(cost.unpriced),
            "dataDate": self.oldest and self.oldest.isoformat(),
            "dataAgeDays": self.age,
        }

    def as_text(self) -> str:
        """Gives a line for each part with a price, then the sums and what they leave out."""
        return "\n".join([*self._format_table(), *self.list_remarks()])

    @property
    def priced(self) -> list[Line]:
        return [line for line in self.cost.lines if line.unit_price is not None or line.fee]

    def _format_table(self) -> Iterator[str]:
        if priced := self.priced:
            yield f"{'number':<20} {'class':<10} {'quantity':>8} {'each':>9} {'price':>9} {'fee':>6}  parts"
            for line in priced:
                each = "?" if line.unit_price is None else f"{line.unit_price:.4f}"
                yield (
                    f"{line.listing.lcsc or line.listing.mpn:<20} {line.listing.part_class or '':<10} "
                    f"{line.quantity:>8} {each:>9} {line.price:>9.2f} {line.fee:>6.2f}  "
                    + join_list(line.refs)
                )
            yield ""

    def list_remarks(self) -> Iterator[str]:
        """Words the sums, what they leave out, and the stock that falls short."""
        cost = self.cost
        if self.priced:
            least = "at least " if cost.unpriced else ""
            yield (
                f"For {pluralise(cost.boards, 'board')}: {least}${cost.total:.2f}, or ${cost.per_board:.2f}"
                f" each. Parts are ${cost.parts:.2f}, and fees for extended parts ${cost.fees:.2f}."
            )
            yield "The bare boards, soldering, set-up, shipping and tax are not counted."
        for line in (each for each in cost.lines if each.is_short):
            yield (
                f"Short stock: {line.listing.lcsc or line.listing.mpn} ({join_list(line.refs)}) had "
                f"{line.listing.stock}, and the order takes {line.quantity}."
            )
        if cost.unpriced:
            yield (
                f"No price is known for {join_and(cost.unpriced, limit=200)}. Load a catalogue that lists "
                "them with `copperhead parts update`, then run `copperhead parts pick`."
            )
        elif not cost.lines:
            yield "The design has no part to buy."
        if self.oldest and self.age is not None:
            yield f"The oldest prices and stock are of {self.oldest}, {pluralise(self.age, 'day')} ago."


def price_parts(project: Project, boards: int = USUAL_BOARDS) -> CostReport:
    """Prices the parts for a number of boards. It reads no catalogue."""
    cost, dates = compute_project_cost(project, boards), []
    for line in cost.lines:
        with suppress(ValueError):  # a made number has no date
            dates.append(date.fromisoformat(line.listing.date))
    oldest = min(dates, default=None)
    return CostReport(cost, oldest, max((date.today() - oldest).days, 0) if oldest else None)


def _describe_line(line: Line) -> dict[str, Any]:
    return {
        "refs": list(line.refs),
        "mpn": line.listing.mpn,
        "lcsc": line.listing.lcsc,
        "class": line.listing.part_class,
        "quantity": line.quantity,
        "unitPrice": line.unit_price,
        "price": None if line.unit_price is None else round(line.price, 4),
        "fee": line.fee,
        "stock": line.listing.stock,
        "shortStock": line.is_short,
    }
