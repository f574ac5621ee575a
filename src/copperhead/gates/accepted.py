"""Sets aside the findings that a person has accepted: by a waiver, or in the baseline."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from copperhead.gates.result import Finding
from copperhead.project.baseline import read_baseline
from copperhead.project.project import Project
from copperhead.project.waivers import read_waivers


def with_waivers(project: Project, findings: Iterable[Finding]) -> list[Finding]:
    reasons = read_waivers(project)
    waived = (
        replace(found, severity="waived", reason=reasons[found.id]) if found.id in reasons else found
        for found in findings
    )
    return with_baseline(project, waived)


def with_baseline(project: Project, findings: Iterable[Finding]) -> list[Finding]:
    """An error that brings no marks is known by its words, less any line numbers."""
    known = read_baseline(project)

    def judged(found: Finding) -> Finding:
        marks = found.marks or (f"{found.kind}: {re.sub(r' line [0-9]+', '', found.detail)}",)
        return replace(found, marks=marks, severity="baseline" if known.issuperset(marks) else "error")

    return [judged(found) if found.severity == "error" else found for found in findings]


def numbered(mark: str, seen: Counter[str]) -> str:
    """Tells equal marks apart, so that one old error does not cover a second of its kind."""
    seen[mark] += 1
    return mark if seen[mark] == 1 else f"{mark} #{seen[mark]}"
