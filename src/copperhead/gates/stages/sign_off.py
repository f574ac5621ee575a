"""What stands between a design and its fab package. The export and the `outputs` stage both ask here."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from copperhead.design.electrical_rules.engine import NOT_CHECKED
from copperhead.findings import DESIGN, Finding, Severity
from copperhead.gates.result import GateResult
from copperhead.gates.schematic.drift import SYNC
from copperhead.gates.schematic.parts import FIX_NUMBER
from copperhead.gates.schematic.simulation import FIX_EXPECTATION
from copperhead.gates.stages.unmet import Unmet, require_pass
from copperhead.words import join_list, pluralise

DRAFT = "`copperhead draft schematic` (the draft_schematic tool)"
DRAFT_PCB = "`copperhead draft pcb` (the draft_pcb tool)"
FIX_PHYSICS = (
    'Give the copper more room in layout.intent.json ("size", "layers", "copperWeight") and lay the board '
    f"out afresh with {DRAFT_PCB}, or correct it in KiCad. Change a condition only if it misstates the brief."
)

_CIRCUIT = (
    f"Correct the circuit: in the intent and then with {DRAFT}, or in KiCad if the sheets are a person's."
)
_FIXES = {
    "simulation": f"{_CIRCUIT} {FIX_EXPECTATION}",
    "drift": f"Make BOM.md, PINOUT.md and the schematic agree. {SYNC}",
    "variants": 'Correct the variant, under "variants" or in KiCad.',
    "parts": FIX_NUMBER,
    "freshness": f"Bring the schematic into line with its intent, then run {DRAFT_PCB}.",
    "drc": (
        f"Run {DRAFT_PCB}, which keeps what is on the board, follows the schematic and routes what is open. "
        "Fix the rest in the intents or in KiCad."
    ),
    "layout": f"Run {DRAFT_PCB}, or correct layout.intent.json. `--force` lays the board out afresh.",
    "physics": FIX_PHYSICS,
    "constraints": "Change the design to meet the budget. Only a person may change a budget.",
    "config": "A person has to correct .copperhead/config.json.",
}


def judge_for_manufacture(results: Mapping[str, GateResult]) -> dict[str, GateResult]:
    """Takes the results of `check` without the board's baseline: an old short is made like a new one."""
    return {**results, "drc": results["drc"].without_baseline}


def find_blockers(results: Mapping[str, GateResult]) -> Iterator[Unmet]:
    """Yields a condition, named after its gate, for each gate that forbids a package."""
    told = set()
    for key, result in judge_for_manufacture(results).items():
        if result.failure is None or str(result.failure) not in told:
            yield from require_pass(key, result, _FIXES.get(key, _CIRCUIT))
        told.add(str(result.failure))


def is_not_checked(found: Finding) -> bool:
    """Tells whether a finding only says that a check could not be made."""
    return found.kind in ("unchecked", NOT_CHECKED)


def list_cautions(results: Mapping[str, GateResult]) -> Iterator[str]:
    """Yields all that was let pass, for whoever pays for the boards."""
    for key, result in results.items():
        for found in result.findings:
            if found.severity == Severity.WAIVED:
                yield f"Waived in {result.name}, {found.kind}: {found.detail} (reason: {found.reason})"
            elif found.severity == Severity.BASELINE:
                yield f"{result.name} error in the baseline, {found.kind}: {found.detail}"
            elif is_not_checked(found):
                yield f"Not checked: {found.detail}"
            elif found.severity == Severity.WARNING and (
                key not in ("erc", "drc") or found.kind == "ignored_check"
            ):
                yield f"{'Design' if key == DESIGN else result.name} warning, {found.kind}: {found.detail}"
        if key in ("erc", "drc") and result.warnings:
            kinds = join_list(sorted({found.kind for found in result.warnings}))
            tally = pluralise(len(result.warnings), "warning")
            yield f"{result.name} has {tally} ({kinds}). `copperhead check --all` lists them."
