"""What a gate answers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from copperhead.errors import CopperheadError, SetupError
from copperhead.findings import DESIGN, Finding, FormerId, Severity, derive_finding_id
from copperhead.kicad.cli.reports import Violation
from copperhead.words import pluralise

if TYPE_CHECKING:
    from copperhead.board.physical_rules.reporting import Measurement
    from copperhead.design.electrical_rules.reporting import Passed

_WARNINGS_OF_A_KIND = 10  # KiCad may warn of each symbol's library


class GateStatus(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    NOT_RUN = "not-run"


class Coverage(NamedTuple):
    checked: int
    not_checked: int


@dataclass(frozen=True)
class GateResult:
    name: str
    findings: tuple[Finding, ...] = ()
    skipped: str = ""  # why there was nothing to judge
    failure: CopperheadError | None = None  # why it could not run
    coverage: Coverage | None = None
    advice: str = ""  # shown after the errors, if there are any
    measurements: tuple[Measurement, ...] | None = None  # of a gate that gives figures, good and bad
    passed: tuple[Passed, ...] = field(default=(), compare=False, repr=False)  # of the design checks

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == Severity.ERROR]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == Severity.WARNING]

    @property
    def in_baseline(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == Severity.BASELINE]

    @property
    def without_baseline(self) -> GateResult:
        """For whoever judges the design itself, and not what has changed since it was adopted."""
        found = (
            replace(one, severity=Severity.ERROR) if one.severity == Severity.BASELINE else one
            for one in self.findings
        )
        return replace(self, findings=tuple(found))

    @property
    def ok(self) -> bool:
        return self.failure is None and not self.errors

    @property
    def status(self) -> GateStatus:
        if self.failure:
            return GateStatus.NOT_RUN
        return GateStatus.SKIPPED if self.skipped else GateStatus.PASSED if self.ok else GateStatus.FAILED

    @property
    def headline(self) -> str:
        if self.failure:
            return f"could not run: {self.failure}"
        if self.skipped:
            return f"skipped: {self.skipped}"
        tally = [pluralise(len(found), found[0].severity) for found in (self.errors, self.warnings) if found]
        old = f"; the baseline holds {pluralise(len(self.in_baseline), 'error')}" if self.in_baseline else ""
        covered = "; {} checks made, {} not checked".format(*self.coverage) if self.coverage else ""
        return self.status + (f" with {' and '.join(tally)}" if tally else "") + old + covered

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "status": self.status,
            "reason": str(self.failure or self.skipped) or None,
            "errors": len(self.errors),
            "warnings": len(self.warnings),
            "findings": [finding.as_json() for finding in self.findings],
            **(
                {"coverage": dict(zip(("checked", "notChecked"), self.coverage, strict=True))}
                if self.coverage
                else {}
            ),
            **(
                {}
                if self.measurements is None
                else {"measurements": [it.as_json() for it in self.measurements]}
            ),
        }

    def as_text(self, everything: bool = False) -> str:
        """Lists every finding, but of KiCad's warnings only the first of each kind unless `everything`.

        `everything` also lists the measurements that passed.
        """
        lines = [f"{self.name}: {self.headline}"]
        warnings: Counter[str] = Counter()
        for finding in sorted(self.findings, key=lambda finding: [*Severity].index(finding.severity)):
            capped = finding.severity == Severity.WARNING and self.name != DESIGN and not everything
            warnings[finding.kind] += 1 if capped else 0
            if not capped or warnings[finding.kind] <= _WARNINGS_OF_A_KIND:
                lines.append(f"  {finding}")
        for kind, count in warnings.items():
            if count > _WARNINGS_OF_A_KIND:
                more = pluralise(count - _WARNINGS_OF_A_KIND, f"more {kind} warning")
                lines.append(f"  and {more}; `copperhead check --all` lists them")
        if everything:
            lines += (f"  measured: {it.text}" for it in self.measurements or () if not it.shortfall)
        if self.errors and self.advice:
            lines.append(f"  {self.advice}")
        return "\n".join(lines)


def run_gate(name: str, judge: Callable[[], Iterable[Finding]]) -> GateResult:
    """Runs a gate. Whatever stops it makes a result that has not passed."""
    try:
        return GateResult(name, tuple(judge()))
    except CopperheadError as error:
        return GateResult(name, failure=error)


def raise_if_unequipped(results: Iterable[GateResult]) -> None:
    """Raises for a missing prerequisite, which is no fault of the design and which no author can fix."""
    for result in results:
        if isinstance(result.failure, SetupError):
            raise result.failure


def derive_violation_id(gate: str, violation: Violation) -> str:
    """Derives an id from the items' uuids, so that a waiver survives their being moved."""
    items = sorted(item.uuid or item.description for item in violation.items)
    return derive_finding_id(gate, violation.type, violation.sheet, *items)


def with_id(finding: Finding, new: str, words: str = "") -> Finding:
    """Gives a finding another id, while waivers that name the one it has go on covering it."""
    return replace(finding, id=new, former_ids=(*finding.former_ids, FormerId(finding.id, words)))


def convert_violation(
    gate: str, violation: Violation, refs: Iterable[str], severity: Severity | None = None
) -> Finding:
    """Makes a finding of what KiCad reported."""
    place = "".join(f" at ({item.at[0]:g}, {item.at[1]:g}) mm" for item in violation.items[:1])
    sheet = f" on sheet {violation.sheet}" if violation.sheet not in ("", "/") else ""
    found = Finding(
        violation.type,
        f"{violation}{place}{sheet}",
        severity or (Severity.ERROR if violation.severity == "error" else Severity.WARNING),
        derive_violation_id(gate, violation),
        refs=tuple(dict.fromkeys(refs)),
        sheet=violation.sheet,
        at=violation.items[0].at if violation.items else None,
    )
    return (
        replace(found, severity=Severity.WAIVED, reason="excluded in KiCad") if violation.excluded else found
    )
