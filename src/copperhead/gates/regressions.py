"""Tells what a change has brought from what was there before it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from copperhead.gates.check import CheckReport
from copperhead.gates.result import Finding, GateResult, Severity


def new_findings(before: GateResult, after: GateResult, severity: Severity = "error") -> list[Finding]:
    known = Counter(_identity(found) for found in before.findings if found.severity == severity)
    new = []
    for found in (found for found in after.findings if found.severity == severity):
        known[_identity(found)] -= 1
        if known[_identity(found)] < 0:
            new.append(found)
    return new


def regression(before: GateResult, after: GateResult) -> GateResult:
    """The gate's result without the errors that it had before, nor a failure to run that it had before."""
    failure = None if before.failure and str(before.failure) == str(after.failure) else after.failure
    return GateResult(after.name, tuple(new_findings(before, after)), failure=failure)


def errors_of(report: CheckReport) -> Iterator[str]:
    for result in report.gates.values():
        if result.failure:
            yield f"{result.name} {result.headline}"
        yield from (f"{result.name}: {found.kind}: {found.detail}" for found in result.errors)


def _identity(finding: Finding) -> tuple[str, ...]:
    # From run to run KiCad names other items for the same open connection, but the same net.
    if finding.kind == "unconnected_items":
        return finding.kind, *re.findall(r"\[(.*?)\]", finding.detail)[:1]
    # A row that is added to a table moves those below it.
    return finding.kind, finding.id or re.sub(r" line \d+", "", finding.detail)
