"""The gates, one at a time. A finding is an answer; only a gate that could not run is a failure."""

from __future__ import annotations

import json

from copperhead.agent.tools.drafting import REPAIR, WEIGH
from copperhead.agent.tools.inspection import require_schematic
from copperhead.agent.tools.tool import Answer, Arguments, ToolContext, tool
from copperhead.gates.board.drc import judge_drc
from copperhead.gates.board.physics import judge_physics
from copperhead.gates.result import GateResult, raise_if_unequipped
from copperhead.gates.schematic import electrical as design_checks
from copperhead.gates.schematic.drift import judge_drift
from copperhead.gates.schematic.erc import judge_erc
from copperhead.gates.schematic.freshness import DraftState, read_draft_status
from copperhead.gates.schematic.legibility import assess_legibility, format_assessment
from copperhead.gates.schematic.parts import judge_parts
from copperhead.gates.schematic.rails import judge_rails
from copperhead.gates.schematic.simulation import FIX_EXPECTATION, judge_simulation
from copperhead.gates.stages.sign_off import FIX_PHYSICS
from copperhead.operations import simulate as simulation
from copperhead.operations.documents import sync
from copperhead.project.reports.power import report_power


class SyncDocs(Arguments):
    dry_run: bool = False
    """Only say what would change."""


@tool
def run_erc(context: ToolContext, arguments: Arguments) -> Answer:
    """Run KiCad's electrical rule check on the schematic, and look for rails that nothing feeds."""
    require_schematic(context)
    return _report([judge_erc(context.project), judge_rails(context.project)], _suggest_repair(context))


@tool
def check_drift(context: ToolContext, arguments: Arguments) -> Answer:
    """Compare BOM.md and PINOUT.md with the schematic, and each part number with its part."""
    require_schematic(context)
    advice = "Correct whichever is wrong: the tables with sync_docs, or the intent with draft_schematic."
    return _report([judge_drift(context.project), judge_parts(context.project)], advice)


@tool
def sync_docs(context: ToolContext, arguments: SyncDocs) -> Answer:
    """Bring BOM.md and PINOUT.md into line with the schematic, and keep their prose. A part that has
    changed loses its part numbers, and a new row has no rationale yet."""
    require_schematic(context)
    report = sync.sync_docs(context.project, dry_run=arguments.dry_run)
    return Answer(report.as_text(), wrote=bool(report.files) and not arguments.dry_run)


@tool
def check_design(context: ToolContext, arguments: Arguments) -> Answer:
    """Check the circuit electrically under the intent's conditions: ratings, supplies, set points, logic
    levels, interfaces, start-up and protection. It also lists what was not checked, and why."""
    require_schematic(context)
    result = design_checks.judge_design(context.project)
    raise_if_unequipped([result])
    lines = [result.as_text(), WEIGH] if result.warnings or result.errors else [result.as_text()]
    return Answer("\n".join(lines), failed=bool(result.failure))


@tool
def power(context: ToolContext, arguments: Arguments) -> Answer:
    """Give the power tree in each mode of the conditions: each rail's voltage, source, load, margin and
    losses, whose draw is unknown, and the battery's life."""
    require_schematic(context)
    return Answer(report_power(context.project).as_text())


@tool
def simulate(context: ToolContext, arguments: Arguments) -> Answer:
    """Simulate the circuit with ngspice, and judge each figure under "expect" at both ends of each source's
    range. In a stage, plots and SPICE decks go into simulation/."""
    require_schematic(context)
    advice = f"{_suggest_repair(context)}\n{FIX_EXPECTATION}"
    if context.change:  # the plots of a trial are no part of the change, and must not be committed as one
        return _report([judge_simulation(context.project)], advice)
    report = simulation.simulate(context.project)
    return Answer(f"{report.as_text()}\n{advice}" if report.result.errors else report.as_text())


@tool
def check_legibility(context: ToolContext, arguments: Arguments) -> Answer:
    """Judge how the schematic reads. Errors block the stage and advisories do not."""
    assessment = assess_legibility(context.project, require_schematic(context))
    advice = [_suggest_repair(context)] if assessment.counts["error"] else []
    return Answer("\n".join([format_assessment(assessment), *advice]))


@tool
def score_schematic(context: ToolContext, arguments: Arguments) -> Answer:
    """Give the schematic's score from 0 to 100, and what each metric adds to it."""
    return Answer(json.dumps(assess_legibility(context.project, require_schematic(context)).score.as_json()))


@tool
def run_drc(context: ToolContext, arguments: Arguments) -> Answer:
    """Run KiCad's design rule check on the board, and compare the board with the schematic."""
    return _report(
        [judge_drc(context.project)], "A person fixes the board in KiCad. Name these in LAYOUT.md."
    )


@tool
def check_physics(context: ToolContext, arguments: Arguments) -> Answer:
    """Measure the board's copper under the conditions: each current path's neck and drop, temperatures, hot
    loops, sensing, spacing, impedance, pairs and return paths. It lists what passed, too."""
    result = judge_physics(context.project)
    raise_if_unequipped([result])
    text = result.as_text(everything=True)
    return Answer(f"{text}\n{FIX_PHYSICS}" if result.errors else text, failed=bool(result.failure))


def _suggest_repair(context: ToolContext) -> str:
    if read_draft_status(context.project).state is DraftState.DRAFTED:
        return REPAIR
    return "A person has drawn on this sheet, and has to fix it in KiCad. Stop here, and say what is wrong."


def _report(results: list[GateResult], advice: str) -> Answer:
    raise_if_unequipped(results)
    lines = [result.as_text() for result in results]
    if any(result.errors for result in results):
        lines.append(advice)
    return Answer("\n".join(lines), failed=any(result.failure for result in results))
