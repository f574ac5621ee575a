"""Arranges the gates' answers for reading: the worst gate first, and findings of one kind together."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from copperhead.findings import Finding, Severity
from copperhead.gates.check import BOARD_GATES, CheckReport
from copperhead.gates.result import GateResult, GateStatus
from copperhead.legibility.check import Assessment
from copperhead.review.places import Place, ViewIndex
from copperhead.words import pluralise

MOST_OF_A_KIND = 200

_SEVERITIES = (Severity.ERROR, Severity.WARNING, Severity.BASELINE, Severity.NOTE, Severity.WAIVED)
_STATES = ("not-run", "failed", "warned", "passed", "skipped")
_PLACE_IN_WORDS = re.compile(r" at \([-\d.]+, [-\d.]+\) mm( on sheet /.*/$)?")


class FindingEntry(NamedTuple):
    finding: Finding
    places: list[Place]


class FindingGroup(NamedTuple):
    kind: str
    severity: Severity
    total: int  # may exceed the entries
    entries: list[FindingEntry]


@dataclass(frozen=True)
class GateSection:
    name: str
    state: str  # one of _STATES
    headline: str
    reason: str  # why it was skipped or could not run
    groups: list[FindingGroup]

    def count(self, severity: Severity) -> int:
        """Counts the findings of one severity."""
        return sum(group.total for group in self.groups if group.severity == severity)


def build_sections(report: CheckReport, index: ViewIndex) -> list[GateSection]:
    """Builds a section for each gate and one for legibility, the worst first."""
    found = [
        _section(result, index, "board" if key in BOARD_GATES else "sheet")
        for key, result in report.gates.items()
    ]
    if report.legibility:
        found.append(_legibility(report.legibility, index))
    else:
        found.append(_section(replace(report.gates["erc"], name="legibility", findings=()), index, "sheet"))
    return sorted(found, key=lambda section: _STATES.index(section.state))


def _section(result: GateResult, index: ViewIndex, kind: str) -> GateSection:
    warned = result.status is GateStatus.PASSED and (result.warnings or result.in_baseline)
    state = "warned" if warned else result.status
    groups = _group_findings(result.findings, index, kind)
    headline = "could not run" if result.failure else _tally(groups) or result.status
    return GateSection(_title(result.name), state, headline, str(result.failure or result.skipped), groups)


def _legibility(assessment: Assessment, index: ViewIndex) -> GateSection:
    """Legibility never fails `check`, so even its errors are warnings here."""
    findings = [
        replace(found, severity=Severity.WARNING if found.severity == Severity.ERROR else Severity.NOTE)
        for found in assessment.findings
    ]
    totals = {kind: count for kinds in assessment.by_kind.values() for kind, count in kinds.items()}
    findings += [
        Finding("not judged", f"{item.kind}: {item.reason}", Severity.NOTE) for item in assessment.skipped
    ]
    groups = [
        group._replace(total=totals.get(group.kind, group.total))
        for group in _group_findings(tuple(findings), index, "sheet")
    ]
    state = "warned" if assessment.counts["error"] else "passed"
    return GateSection("Legibility", state, _tally(groups) or "passed", "", groups)


def _group_findings(findings: tuple[Finding, ...], index: ViewIndex, view_kind: str) -> list[FindingGroup]:
    def entry(finding: Finding) -> FindingEntry:
        places = index.locate_finding(finding, view_kind)
        detail = _PLACE_IN_WORDS.sub("", finding.detail) if finding.at and places else finding.detail
        return FindingEntry(replace(finding, detail=detail), places)

    alike = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: _SEVERITIES.index(finding.severity)):
        alike[finding.kind, finding.severity].append(finding)
    return [
        FindingGroup(kind, severity, len(found), [*map(entry, found[:MOST_OF_A_KIND])])
        for (kind, severity), found in alike.items()
    ]


def _tally(groups: list[FindingGroup]) -> str:
    totals: dict[str, int] = defaultdict(int)
    for group in groups:
        totals[group.severity] += group.total
    nouns = {"baseline": "baseline error", "waived": "waived finding"}
    return ", ".join(pluralise(count, nouns.get(severity, severity)) for severity, count in totals.items())


def _title(name: str) -> str:
    return name[0].upper() + name[1:]
