"""The findings that a report lists, each with a name that lasts from one run to the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from copperhead.design.electrical_rules.engine import NOT_CHECKED
from copperhead.findings import Finding, Severity, derive_finding_id
from copperhead.gates.acceptance.waivers import number_marks
from copperhead.gates.result import GateResult

_UNJUDGED = (NOT_CHECKED, "unchecked")  # the second is the budgets' word


class Entry(NamedTuple):
    finding: Finding
    fingerprint: str

    @property
    def excuse(self) -> str:
        """Why a person lets it pass, if one does."""
        if self.finding.severity == Severity.BASELINE:
            return "in the baseline: the project had it when it was adopted"
        return f"waived: {self.finding.reason}" if self.finding.severity == Severity.WAIVED else ""


def list_entries(key: str, result: GateResult) -> Iterator[Entry]:
    """Lists a gate's findings, less the notes of what is in order."""
    seen: Counter[str] = Counter()
    for found in result.findings:
        if found.severity != Severity.NOTE or found.kind in _UNJUDGED:
            # A file's name may hold what UTF-8 cannot encode.
            name = found.id or derive_finding_id(key, *map(ascii, found.known_by))
            yield Entry(found, number_marks(name, seen))
