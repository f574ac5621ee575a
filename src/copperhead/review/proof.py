"""What was worked out beside the findings: the power tree, margins, simulations, cost, and the gaps."""

from __future__ import annotations

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from copperhead.design.circuit import natural_key
from copperhead.design.electrical_rules.reporting import Passed
from copperhead.design.facts.figure import format_quantity
from copperhead.errors import CopperheadError
from copperhead.findings import Finding
from copperhead.gates.check import CheckReport
from copperhead.gates.result import GateResult
from copperhead.gates.stages.sign_off import is_not_checked
from copperhead.project.loading.outcomes import load_outcomes
from copperhead.project.project import Project
from copperhead.project.reports.cost import CostReport, price_parts
from copperhead.project.reports.power import PowerReport, report_power
from copperhead.simulation.plots import draw_plot

_Report = TypeVar("_Report")


class Margin(NamedTuple):
    ref: str
    title: str
    figures: str
    share: float  # of the limit
    confirmed: bool
    sources: tuple[str, ...]


class Simulation(NamedTuple):
    finding: Finding
    verdict: str  # passed, failed or not checked
    plot: str  # a data URL; empty where nothing was simulated


class Gap(NamedTuple):
    gate: str
    detail: str
    refs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proof:
    """A report that cannot be made is the reason why."""

    power: PowerReport | str
    cost: CostReport | str
    exceeded: list[Finding]
    margins: list[Margin]  # the least first
    simulations: list[Simulation]
    gaps: list[Gap]


def collect_proof(project: Project, report: CheckReport) -> Proof:
    """Gathers what `check` has worked out, and what `power` and `parts cost` would say."""
    design = report.gates["design"]
    exceeded = [found for found in design.findings if found.kind.endswith("-rating")]
    return Proof(
        power=design.skipped or _try_report(report_power, project),
        cost=design.skipped or _try_report(price_parts, project),
        exceeded=exceeded,
        margins=_list_margins(design, exceeded),
        simulations=_list_simulations(project, report.gates["simulation"]),
        gaps=[gap for gate in report.gates.values() for gap in _list_gaps(gate)],
    )


def _try_report(make: Callable[[Project], _Report], project: Project) -> _Report | str:
    try:
        return make(project)
    except CopperheadError as error:
        return str(error)


def _list_margins(design: GateResult, exceeded: list[Finding]) -> list[Margin]:
    # A rating that holds in one mode may be exceeded in another.
    failed = {(found.refs[0], found.kind.replace("-", " ")) for found in exceeded if found.refs}
    held = (each for each in design.passed if (each.device.ref, each.topic) not in failed)
    return sorted(filter(None, map(_word_margin, held)), key=lambda it: (-it.share, natural_key(it.ref)))


def _word_margin(check: Passed) -> Margin | None:
    if check.actual is None or check.limit is None or check.share is None:
        return None
    amounts = check.actual, check.limit, abs(check.limit) - abs(check.actual)
    figures = "{} of {}, margin {}".format(*(format_quantity(round(it, 9), check.unit) for it in amounts))
    ref = check.device.ref
    title = f"{ref} ({check.device.value}): {check.topic}"
    return Margin(ref, title, figures, check.share, check.confirmed, check.sources)


def _list_simulations(project: Project, gate: GateResult) -> list[Simulation]:
    found = []
    for outcome, finding in zip(load_outcomes(project) if gate.findings else (), gate.findings, strict=False):
        verdict = (
            "passed" if finding.kind == "met" else "not checked" if is_not_checked(finding) else "failed"
        )
        plot = base64.b64encode(draw_plot(outcome).encode()).decode() if outcome.cases else ""
        found.append(Simulation(finding, verdict, plot and f"data:image/svg+xml;base64,{plot}"))
    return found


def _list_gaps(gate: GateResult) -> list[Gap]:
    if gate.failure or gate.skipped:
        return [Gap(gate.name, f"The {gate.name} gate {'' if gate.failure else 'was '}{gate.headline}")]
    return [Gap(gate.name, found.detail, found.refs) for found in gate.findings if is_not_checked(found)]
