"""How a physical rule reports: a measurement with any shortfall, or what it could not measure."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from copperhead.board.geometry.measures import format_position
from copperhead.design.electrical_rules.reporting import report_by_figures
from copperhead.design.facts.figure import Figure
from copperhead.findings import PHYSICS, Finding
from copperhead.geometry import Point


class Shortfall(NamedTuple):
    """It is an error if it is `proved` and all of its `basis` is confirmed, and otherwise a warning."""

    kind: str
    advice: str  # what is wrong with the figure, and what to do
    proved: bool = False
    basis: tuple[Figure | None, ...] = ()


@dataclass(frozen=True)
class Measurement:
    topic: str
    subject: str  # the pins, part or nets by which waivers and baselines know it
    text: str
    figures: Mapping[str, float | None] = field(default_factory=dict)  # by their keys in JSON
    refs: tuple[str, ...] = ()
    at: Point | None = None
    shortfall: Shortfall | None = None
    repeats: bool = False  # another measurement has reported the same shortfall
    is_judged: bool = True  # if not, no limit is known, and an `Unmeasured` says so

    def as_finding(self) -> Finding | None:
        if self.shortfall is None or self.repeats:
            return None
        kind, advice, proved, basis = self.shortfall
        detail = f"{self.text} {advice}"
        found = report_by_figures(kind, self.subject, self.refs, detail, *basis, proved=proved, gate=PHYSICS)
        return replace(found, at=self.at)

    def as_json(self) -> dict[str, Any]:
        return {
            "topic": self.topic,
            "subject": self.subject,
            "ok": self.shortfall is None if self.is_judged else None,
            "detail": self.text,
            "figures": {key: it and float(f"{it:.4g}") for key, it in self.figures.items()},
            "refs": list(self.refs),
            "at": self.at and {"x": self.at[0], "y": self.at[1]},
        }


class Unmeasured(NamedTuple):
    """Those with the same topic and the same reason make one note."""

    topic: str
    subject: str
    reason: str  # a clause


Outcome = Measurement | Unmeasured


def format_place(at: Point) -> str:
    """Words a place on the board."""
    return f"at {format_position(at)} mm"
