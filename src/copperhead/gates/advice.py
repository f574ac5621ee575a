"""The design checks. Their findings are warnings, so they fail nothing."""

from __future__ import annotations

from copperhead.design.advice import advise
from copperhead.design.from_netlist import circuit_from
from copperhead.gates import readings
from copperhead.gates.accepted import with_waivers
from copperhead.gates.result import DESIGN, Finding, GateResult, attempt, finding_id
from copperhead.project.project import Project


def advice(project: Project) -> GateResult:
    """An id comes from the kind and the part or net at fault, so a waiver outlasts any redrawing."""

    def judge() -> list[Finding]:
        circuit = circuit_from(readings.netlist(project.schematic), readings.sheets(project.schematic))
        findings = (
            Finding(
                each.kind, each.detail, "warning", finding_id(DESIGN, each.kind, each.subject), refs=each.refs
            )
            for each in advise(circuit)
        )
        return with_waivers(project, findings)

    return attempt(DESIGN, judge)
