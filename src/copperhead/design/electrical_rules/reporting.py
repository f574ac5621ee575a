"""How an electrical rule reports: a fault, a check that passed, or one that could not be made."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from copperhead.design.analysis.parts.devices import Device
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure
from copperhead.findings import DESIGN, Finding, Severity, derive_finding_id


class Passed(NamedTuple):
    """With figures, it is a margin: `actual` is what the circuit asks, and `limit` what the part allows."""

    device: Device
    topic: str  # such as "voltage rating"
    actual: float | None = None
    limit: float | None = None
    unit: str = ""
    basis: tuple[Figure | None, ...] = ()  # the limit, and the part's other figures that the margin rests on

    @property
    def confirmed(self) -> bool:
        """A limit that names no basis is not."""
        return any(self.basis) and all(figure.confirmed for figure in self.basis if figure)

    @property
    def sources(self) -> tuple[str, ...]:
        return _list_sources(self.basis)

    @property
    def share(self) -> float | None:
        """How much of the limit is used."""
        return abs(self.actual / self.limit) if self.actual is not None and self.limit else None


class NotChecked(NamedTuple):
    """Those with the same topic and the same lack make one note."""

    device: Device
    topic: str
    lack: str  # completes "Not known: ", and names the key that would state it: 'the rating ("volts")'


Outcome = Finding | Passed | NotChecked


def report_fault(
    kind: str,
    subject: str,
    refs: tuple[str, ...],
    detail: str,
    severity: Severity = Severity.WARNING,
    gate: str = DESIGN,
) -> Finding:
    """Makes a finding, known to waivers by its kind and `subject`: a part, a pin or a named net."""
    marks = (f"{gate} {kind}: {subject}",) if severity == Severity.ERROR else ()
    return Finding(kind, detail, severity, derive_finding_id(gate, kind, subject), refs=refs, marks=marks)


def report_by_figures(
    kind: str,
    subject: str,
    refs: tuple[str, ...],
    detail: str,
    *basis: Figure | None,
    proved: bool = True,
    gate: str = DESIGN,
) -> Finding:
    """Makes an error if the fault is `proved` and all of its basis is confirmed, and otherwise a warning."""
    figures = [figure for figure in basis if figure]
    sources = _list_sources(basis)
    severity = Severity.ERROR if proved and all(figure.confirmed for figure in figures) else Severity.WARNING
    said = f"{detail} Figures from: {'; '.join(sources)}." if sources else detail
    return replace(
        report_fault(kind, subject, tuple(dict.fromkeys(refs)), said, severity, gate), sources=sources
    )


def _list_sources(basis: tuple[Figure | None, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_word_source(source) for each in basis if each for source in each.sources))


def _word_source(source: str) -> str:
    return f"{MODEL_WRITTEN}, unconfirmed facts" if source.lower().startswith(MODEL_WRITTEN) else source
