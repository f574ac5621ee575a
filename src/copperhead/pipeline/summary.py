"""`summary.md`: what a run did, how the schematic scores, and what a person still has to verify."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from copperhead.agent.outcome import Usage
from copperhead.errors import CopperheadError
from copperhead.gates.board.physics import judge_physics
from copperhead.gates.result import GateResult
from copperhead.gates.schematic.electrical import judge_design
from copperhead.gates.schematic.legibility import assess_legibility, count_by_kind, format_finding
from copperhead.gates.schematic.simulation import judge_simulation
from copperhead.gates.stages import contracts
from copperhead.gates.stages.assumptions import find_assumptions
from copperhead.legibility.check import Assessment
from copperhead.pipeline.run import PipelineRun
from copperhead.project.project import Project
from copperhead.project.reports.power import report_power


def format_summary(project: Project, run: PipelineRun) -> str:
    """Formats a run's `summary.md`."""
    sections = {
        "Notices": [format_item(notice) for notice in run.notices],
        "Stages": list(_stages(run)),
        "What is unmet": list(_halt(run)),
        "Schematic score": list(_schematic(project)),
        "Design checks": list(_verdicts(project, judge_design, "They")),
        "Simulation": list(_verdicts(project, judge_simulation, "It")),
        "Physics of the board": list(_verdicts(project, judge_physics, "It")),
        "Power": _power(project),
        "Assumed or unverified": [format_item(doubt) for doubt in _doubts(project, run)],
        "What was said of the work": [
            format_item(f"{record.name}: {record.account}")
            for record in run.stages.values()
            if record.account
        ],
        "The instruction": quote_block((run.halted and run.halted.instruction) or ""),
    }
    lines = [f"# copperhead run {run.folder.name}", "", _verdict(run), f"Model: {run.model or 'none'}."]
    return join_sections(lines, sections)


def join_sections(opening: list[str], sections: dict[str, list[str]]) -> str:
    """Joins opening lines and the sections that have a body into a Markdown document."""
    lines = list(opening)
    for title, body in sections.items():
        lines += ["", f"## {title}", "", *body] if body else []
    return "\n".join(lines) + "\n"


def _verdict(run: PipelineRun) -> str:
    if run.fault or not (run.halted or run.completed):
        return f"The run was cut short: {escape_inline(run.fault or 'no stage had begun.')}"
    return f"Halted at `{run.halted.stage}`." if run.halted else f"Complete through `{run.completed[-1]}`."


def _stages(run: PipelineRun) -> Iterator[str]:
    yield "| stage | outcome | turns | tokens in | tokens out | time | commit |"
    yield "|---|---|--:|--:|--:|--:|---|"
    for record in run.stages.values():
        usage = record.usage
        cells = (record.name, record.outcome, usage.turns, usage.input_tokens, usage.output_tokens)
        yield f"| {' | '.join(map(str, cells))} | {record.seconds:.1f} s | {(record.commit or '')[:7]} |"
    if used := [record.usage for record in run.stages.values() if record.usage.turns]:
        yield from ("", format_cost(used))


def format_cost(used: list[Usage]) -> str:
    """Says how many tokens were used, and what they cost."""
    prices = [usage.dollars for usage in used]
    tokens = sum(usage.input_tokens + usage.output_tokens for usage in used)
    price = "is unknown" if None in prices else f"at list prices is about ${sum(filter(None, prices)):.2f}"
    return f"{tokens:,} tokens in all. The cost {price}."


def _halt(run: PipelineRun) -> Iterator[str]:
    if run.halted:
        yield from (format_item(found.as_text()) for found in run.halted.unmet)
        yield from ("", *quote_block(run.halted.hint))


def _schematic(project: Project) -> Iterator[str]:
    try:
        if project.schematic.exists():
            yield from _score(assess_legibility(project))
    except CopperheadError as error:
        yield f"The schematic could not be judged: {escape_inline(str(error))}"


def _verdicts(project: Project, judge: Callable[[Project], GateResult], subject: str) -> Iterator[str]:
    if project.schematic.exists():
        result = judge(project)
        if result.skipped:
            yield f"Skipped: {result.skipped}."
        elif result.failure:
            yield f"{subject} {escape_inline(result.headline)}"
        else:
            yield from (
                f"{subject} {result.headline}.",
                "",
                *(format_item(str(found)) for found in result.findings),
            )


def _power(project: Project) -> list[str]:
    try:
        return quote_block(report_power(project).as_text()) if project.schematic.exists() else []
    except CopperheadError as error:
        return [f"The power tree could not be worked out: {escape_inline(str(error))}"]


def _score(assessment: Assessment) -> Iterator[str]:
    score = assessment.score
    capped = f", capped at {score.cap:g} by error findings" if score.cap is not None else ""
    yield from (f"Score composite: {score.composite:g} of 100{capped}.", "")
    yield from ("| metric | raw | score | weight | contribution |", "|---|--:|--:|--:|--:|")
    for metric in score.metrics:
        figures = (metric.raw, metric.score, metric.weight, metric.contribution)
        yield f"| {metric.name} | {' | '.join(f'{figure:g}' for figure in figures)} |"
    for severity, title in (("error", "Errors"), ("advisory", "Advisories")):
        yield from ("", f"{title}: {count_by_kind(assessment, severity) or 'none'}.")
        yield from (
            format_item(format_finding(found)) for found in assessment.findings if found.severity == severity
        )


def _doubts(project: Project, run: PipelineRun) -> Iterator[str]:
    yield from find_assumptions(project)
    for stage in run.completed:
        yield from contracts.list_remarks(project, stage)


def format_item(text: str) -> str:
    """Formats an item of a Markdown list."""
    return f"- {escape_inline(text)}"


def escape_inline(text: str) -> str:
    """Escapes other people's words, so that they make no tag, link, picture or new block."""
    return re.sub(r"<(?=[A-Za-z/!?])|(?<=\])\(", r"\\\g<0>", " ".join(text.split()))


def quote_block(text: str) -> list[str]:
    """Indents text as a Markdown code block."""
    return [f"    {line}".rstrip() for line in text.splitlines()]
