"""The design checks. A finding is an error only where confirmed figures prove the fault."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from copperhead.design.analysis.parts.sourcing import normalise_field_name
from copperhead.design.circuit import Circuit
from copperhead.design.electrical_rules.engine import NOT_CHECKED, RuleReport, check_electrical_rules
from copperhead.design.electrical_rules.packages import Catalogue
from copperhead.design.electrical_rules.reporting import report_fault
from copperhead.design.electrical_rules.stand_ins import check_stand_ins
from copperhead.errors import FormatError
from copperhead.findings import DESIGN, Finding
from copperhead.gates.acceptance.adoption import run_new_check
from copperhead.gates.result import Coverage, GateResult, run_gate
from copperhead.gates.schematic.parts import judge_parts
from copperhead.project.documents import docs
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.circuit import load_circuit
from copperhead.project.loading.statement import load_operating_points
from copperhead.project.project import Project


def judge_design(project: Project) -> GateResult:
    """Judges the circuit by the electrical rules, and its symbols by their packages."""

    reports: list[RuleReport] = []

    def judge(root: Path) -> Iterable[Finding]:
        reports.append(check_electrical_rules(load_operating_points(project, root)))
        return [*_stand_ins(project, load_circuit(project, root)), *reports[-1].findings]

    result = run_gate(DESIGN, lambda: run_new_check(project, judge))
    if result.failure:
        return result
    faults = sum(finding.kind != NOT_CHECKED for finding in reports[0].findings)
    coverage = Coverage(len(reports[0].passed) + faults, len(reports[0].not_checked))
    return replace(result, coverage=coverage, passed=tuple(reports[0].passed))


def _stand_ins(project: Project, circuit: Circuit) -> list[Finding]:
    catalogue = Catalogue(ProjectLibraries(project))
    try:
        found = list(check_stand_ins(circuit, catalogue, _mpns(project)))
    except FormatError as error:
        return [
            report_fault("pinouts-not-checked", "", (), f"Symbols were not compared with packages. {error}")
        ]
    if any(each.kind == "other-part" for each in found):
        # Where the parts gate proves a number wrong, a doubt about it adds nothing.
        proved = {each.refs for each in judge_parts(project).errors if each.kind == "wrong-part-number"}
        return [each for each in found if each.kind != "other-part" or each.refs not in proved]
    return found


def _mpns(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for ref, part in kicad_cache.get_netlist(project.schematic).parts.items():
        found[ref] += [text for name, text in part.fields.items() if normalise_field_name(name) == "mpn"]
    with contextlib.suppress(FormatError):  # the drift gate names a damaged BOM.md
        for row in docs.read_bom(project):
            for ref in row.refs:
                found[ref].append(row.mpn.text)
    return found
