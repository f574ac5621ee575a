"""Every gate at once: what `copperhead check` reports."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

from copperhead.errors import FormatError, SetupError
from copperhead.gates.board.drc import judge_drc
from copperhead.gates.board.layout import judge_layout
from copperhead.gates.board.physics import judge_physics
from copperhead.gates.budgets import judge_budgets
from copperhead.gates.config import judge_config
from copperhead.gates.result import GateResult
from copperhead.gates.schematic.drift import judge_drift
from copperhead.gates.schematic.electrical import judge_design
from copperhead.gates.schematic.erc import judge_erc
from copperhead.gates.schematic.freshness import explain_missing_schematic, judge_freshness
from copperhead.gates.schematic.legibility import assess_legibility, format_assessment
from copperhead.gates.schematic.parts import judge_parts
from copperhead.gates.schematic.rails import judge_rails
from copperhead.gates.schematic.simulation import judge_simulation
from copperhead.gates.schematic.variants import judge_variants
from copperhead.legibility.check import Assessment
from copperhead.project.project import Project

BOARD_GATES = ("drc", "layout", "physics")  # those whose findings lie on the board

# The key in JSON -> the name in text, and the gate.
_SCHEMATIC_GATES: dict[str, tuple[str, Callable[[Project], GateResult]]] = {
    "erc": ("ERC", judge_erc),
    "rails": ("rails", judge_rails),
    "drift": ("drift", judge_drift),
    "parts": ("parts", judge_parts),
    "design": ("design", judge_design),
    "simulation": ("simulation", judge_simulation),
    "variants": ("variants", judge_variants),
}


@dataclass(frozen=True)
class CheckReport:
    gates: dict[str, GateResult]
    legibility: Assessment | None  # None without a schematic that loads

    @property
    def ok(self) -> bool:
        return all(result.ok for result in self.gates.values())

    @property
    def unequipped(self) -> bool:
        """A gate could not run for want of a prerequisite."""
        return any(isinstance(result.failure, SetupError) for result in self.gates.values())

    def as_json(self) -> dict[str, Any]:
        gates = {key: result.as_json() for key, result in self.gates.items()}
        return {"ok": self.ok, **gates, "legibility": self.legibility and self.legibility.as_json()}

    def as_text(self, everything: bool = False) -> str:
        lines: list[str] = []
        told: set[str] = set()
        for result in self.gates.values():
            repeats = result.failure is not None and str(result.failure) in told
            lines.append(
                f"{result.name}: could not run, for the same reason"
                if repeats
                else result.as_text(everything)
            )
            told.add(str(result.failure))
        if self.legibility:
            lines.append(format_assessment(self.legibility, everything))
        failed = [result.name for result in self.gates.values() if not result.ok]
        return "\n".join([*lines, f"Not passed: {', '.join(failed)}." if failed else "Passed."])


def check(project: Project) -> CheckReport:
    """Runs every gate, and meanwhile judges legibility."""
    if not project.schematic.exists():
        return CheckReport(run_gates(project), None)
    with ThreadPoolExecutor(1) as pool:
        assessment = pool.submit(_assess_if_readable, project)
        return CheckReport(run_gates(project), assessment.result())


def run_gates(project: Project) -> dict[str, GateResult]:
    """Runs all that decides the verdict, by the gates' keys in JSON."""

    @cache
    def judge_circuit() -> dict[str, GateResult]:
        if project.schematic.exists():
            return {key: gate(project) for key, (_, gate) in _SCHEMATIC_GATES.items()}
        return _run_board_gates(project)

    drc = judge_drc(project, meanwhile=judge_circuit)  # KiCad's DRC takes longest
    return judge_circuit() | {
        "freshness": judge_freshness(project),
        "drc": drc,
        "layout": judge_layout(project),
        "physics": judge_physics(project),
        "constraints": judge_budgets(project),
        "config": judge_config(project),
    }


def _run_board_gates(project: Project) -> dict[str, GateResult]:
    names = {key: name for key, (name, _) in _SCHEMATIC_GATES.items()}
    if project.config.schematic or project.intent.exists():
        return {
            key: GateResult(name, failure=explain_missing_schematic(project)) for key, name in names.items()
        }
    if project.board.exists():
        return {key: GateResult(name, skipped="no schematic is configured") for key, name in names.items()}
    raise SetupError(
        f"{project.root} has no schematic or board that copperhead knows of. Go to the project's folder, "
        "adopt a KiCad project with `copperhead init`, or start one with `copperhead create --brief FILE`."
    )


def _assess_if_readable(project: Project) -> Assessment | None:
    try:
        return assess_legibility(project)
    except FormatError:
        return None  # ERC names the sheet that is at fault
