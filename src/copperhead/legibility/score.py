"""One figure from 0 to 100 for how well a schematic reads, and what it is made of.

The weights are a model's judgement. They were held against a model's choice, by eye, in 19 pairs of drawings:
a KiCad demo beside a redraw, or an example with and without its groups. Four were ties; docs/legibility.md
has the outcome. The score underrates long, orderly wires.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from copperhead.legibility import knots, metrics, order
from copperhead.legibility.page import DrawnPage

_HIGHEST_CAP, _LOWEST_CAP = 95, 40
# How much of a part one error makes hard to read. The other kinds break the standard, but hide nothing.
_HARM = {"symbol-overlap": 2, "wire-through-symbol": 1, "out-of-frame": 0.5, "text-collision": 0.25}


class _Scale(NamedTuple):
    """A raw figure scores 100 at `best` and 0 at `worst`, and falls evenly between."""

    name: str
    measure: Callable[[DrawnPage], metrics.Ratio]
    weight: float
    best: float
    worst: float


# A sheet of labels has no crossings, bends or knots, so drawing the connections must outweigh those.
_SCALES = (
    _Scale("wired-parts", metrics.measure_wired_parts, 0.21, best=1, worst=0),
    _Scale("label-reliance", metrics.measure_label_reliance, 0.14, best=0, worst=0.5),
    _Scale("crossings", metrics.measure_crossings, 0.03, best=0.1, worst=1.5),
    _Scale("bends", metrics.measure_bends, 0.07, best=0.5, worst=2.5),
    _Scale("wire-length", metrics.measure_wire_length, 0.03, best=10, worst=40),
    _Scale("alignment", metrics.measure_alignment, 0.04, best=1, worst=0),
    _Scale("power-direction", metrics.measure_power_direction, 0.04, best=1, worst=0),
    _Scale("level-text", metrics.measure_horizontal_text, 0.02, best=1, worst=0.5),
    _Scale("page-use", metrics.measure_page_use, 0.03, best=1, worst=0),
    _Scale("knots", knots.measure_knots, 0.10, best=0, worst=0.35),
    _Scale("congestion", knots.measure_congestion, 0.05, best=0, worst=0.3),
    _Scale("block-size", order.measure_block_size, 0.05, best=0, worst=0.6),
    _Scale("flow", order.measure_flow, 0.06, best=1, worst=0.5),
    _Scale("repeats", order.measure_repeats, 0.08, best=1, worst=0),
    _Scale("support-parts", order.measure_support_parts, 0.05, best=1, worst=0),
)


@dataclass(frozen=True)
class Metric:
    name: str
    raw: float
    score: float
    weight: float
    contribution: float


@dataclass(frozen=True)
class Score:
    metrics: tuple[Metric, ...]
    cap: float | None  # set while there are error findings

    @property
    def uncapped(self) -> float:
        return round(sum(metric.contribution for metric in self.metrics), 2)

    @property
    def composite(self) -> float:
        return self.uncapped if self.cap is None else min(self.uncapped, self.cap)

    def as_json(self) -> dict[str, Any]:
        return {"composite": self.composite, "metrics": list(map(asdict, self.metrics)), "cap": self.cap}


def score_pages(pages: list[DrawnPage], errors: Mapping[str, int]) -> Score:
    """Scores all pages together. `errors`, counted by kind, cap the score."""
    return Score(
        tuple(_metric(scale, pages) for scale in _SCALES), _find_cap(pages, errors) if errors else None
    )


def _find_cap(pages: list[DrawnPage], errors: Mapping[str, int]) -> float:
    harm = sum(_HARM.get(kind, 0) * count for kind, count in errors.items())
    share = min(1, harm / max(1, sum(len(page.parts) for page in pages)))
    return float(round(_HIGHEST_CAP - share * (_HIGHEST_CAP - _LOWEST_CAP)))


def _metric(scale: _Scale, pages: list[DrawnPage]) -> Metric:
    """With nothing to measure a metric is met, but a schematic with no parts earns nothing."""
    amount, base = map(sum, zip(*map(scale.measure, pages), strict=True))
    raw = float(amount / base if base else scale.best)
    if not any(page.parts for page in pages):
        raw = float(scale.worst)
    score = round(100 * min(1.0, max(0.0, (raw - scale.worst) / (scale.best - scale.worst))), 1)
    return Metric(scale.name, round(raw, 3), score, scale.weight, round(score * scale.weight, 2))
