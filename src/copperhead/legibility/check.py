"""Judges a schematic from its files: the findings on every sheet, and the score."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from copperhead.findings import Finding, Severity
from copperhead.geometry import Point
from copperhead.kicad.schematic.reader import Sheet, load_sheets, name_file_in_errors
from copperhead.legibility import attachment, collisions, standard
from copperhead.legibility.display import Display
from copperhead.legibility.findings import Defect, describe_defect
from copperhead.legibility.page import DrawnPage
from copperhead.legibility.score import Score, score_pages
from copperhead.legibility.settings import ADVISORY, ERROR, KINDS, OFF, Settings

__all__ = ["Assessment", "Score", "Settings", "assess"]

_RULES: dict[str, Callable[[DrawnPage, Settings], Iterator[Defect]]] = {
    "off-grid": standard.find_off_grid,
    "symbol-overlap": collisions.find_symbol_overlaps,
    "text-collision": collisions.find_text_collisions,
    "wire-through-symbol": collisions.find_wires_through_symbols,
    "out-of-frame": collisions.find_out_of_frame,
    "ungrouped-symbol": standard.find_ungrouped_symbols,
    "unlabeled-group": standard.find_unlabeled_groups,
    "group-overlap": standard.find_group_overlaps,
    "empty-title-block": standard.check_title_block,
    "label-orientation": collisions.find_vertical_labels,
    "low-utilization": standard.check_utilization,
    "crowding": collisions.find_crowding,
    "cross-group-wire": standard.find_cross_group_wires,
    "detached-part": attachment.find_detached_parts,
}
_DEFAULTS = Settings()


class Skipped(NamedTuple):
    """Something on a sheet that a rule could not judge."""

    kind: str
    sheet: str
    reason: str


class Suppressed(NamedTuple):
    """Findings past `familyCap`: counted, but not listed."""

    kind: str
    sheet: str
    hidden: int


@dataclass(frozen=True)
class Assessment:
    findings: list[Finding]  # errors first; at most `familyCap` of a kind on a sheet
    by_kind: dict[str, dict[str, int]]  # severity -> kind -> how many there are, listed or not
    skipped: list[Skipped]
    disabled: list[str]
    suppressed: list[Suppressed]
    score: Score

    @property
    def counts(self) -> dict[str, int]:
        return {severity: sum(kinds.values()) for severity, kinds in self.by_kind.items()}

    def count_errors_since(self, before: Assessment) -> int:
        """Counts the new errors. On sheets whose parts are in no boxes, a new part needs none either."""
        was = Counter(before.by_kind[ERROR])
        more = Counter(self.by_kind[ERROR]) - was
        return sum(count for kind, count in more.items() if kind != "ungrouped-symbol" or not was[kind])

    def as_json(self) -> dict[str, Any]:
        return {
            "findings": [_as_json(finding) for finding in self.findings],
            "counts": self.counts,
            "skipped": [item._asdict() for item in self.skipped],
            "disabled": self.disabled,
            "suppressed": [{"kind": kind, "sheet": sheet, "count": n} for kind, sheet, n in self.suppressed],
            "score": self.score.as_json(),
        }


def _as_json(finding: Finding) -> dict[str, Any]:
    x, y = finding.at or (0, 0)
    place = {"sheet": finding.sheet, "at": {"x": round(x, 2), "y": round(y, 2)}, "refs": list(finding.refs)}
    return {"kind": finding.kind, "severity": finding.severity, **place, "detail": finding.detail}


def assess(root: Path, settings: Settings = _DEFAULTS, sheets: Sequence[Sheet] = ()) -> Assessment:
    """Checks and scores a schematic, whose `sheets` are loaded unless given. Raises FormatError."""
    pages = list(read_pages(root, sheets))
    findings, suppressed = [], []
    by_kind: dict[str, Counter[str]] = {ERROR: Counter(), ADVISORY: Counter()}
    for severity, tally in by_kind.items():
        for kind in (kind for kind in KINDS if settings.severity_of(kind) == severity):
            seen: set[tuple[Path, Point]] = set()  # a sheet that is used again shows the same faults again
            for page in pages:
                sheet = page.sheet
                faults = sorted(
                    one for one in _RULES[kind](page, settings) if (sheet.file, one.at) not in seen
                )
                if severity == ADVISORY:
                    seen.update((sheet.file, fault.at) for fault in faults)
                tally.update(kind for _ in faults)
                for fault in faults[: settings.family_cap]:
                    words = describe_defect(kind, fault, drafted=sheet.generator == "copperhead")
                    findings.append(
                        Finding(
                            kind, words, Severity(severity), refs=fault.refs, sheet=sheet.name, at=fault.at
                        )
                    )
                if len(faults) > settings.family_cap:
                    suppressed.append(Suppressed(kind, sheet.name, len(faults) - settings.family_cap))
    disabled = [kind for kind in KINDS if settings.severity_of(kind) == OFF]
    return Assessment(
        findings=findings,
        by_kind={severity: dict(tally) for severity, tally in by_kind.items()},
        skipped=[item for page in pages for item in _skipped(page) if item.kind not in disabled],
        disabled=disabled,
        suppressed=suppressed,
        score=score_pages(pages, by_kind[ERROR]),
    )


def read_pages(root: Path, sheets: Sequence[Sheet] = ()) -> Iterator[DrawnPage]:
    """Measures what each sheet draws."""
    display = Display.of_project(root)
    for sheet in sheets or load_sheets(root):
        with name_file_in_errors(sheet.file):
            page = DrawnPage(sheet, display)
        yield page


def _skipped(page: DrawnPage) -> Iterator[Skipped]:
    name = page.sheet.name
    if faces := sorted({ink.face for ink in page.ink if ink.face}):
        reason = f"Text in {', '.join(faces)} was not measured; only KiCad's own font is."
        yield Skipped("text-collision", name, reason)
    if blank := sorted({figure.ref for figure in page.figures if not figure.placed.symbol.source}):
        reason = f"The sheet holds no drawing of {', '.join(blank)}. Update the symbols from their libraries."
        yield Skipped("symbol-overlap", name, reason)
    if page.display.own_frame:
        reason = "The project's own drawing sheet was not read; KiCad's default frame stood in for it."
        yield Skipped("out-of-frame", name, reason)
