"""`summary.md`: what a run did, how the schematic scores, and what a person still has to verify."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from copperhead.agent.outcome import Usage
from copperhead.design.intent import parse_intent
from copperhead.errors import CopperheadError
from copperhead.gates import stages
from copperhead.gates.legibility import by_kind, finding_text, legibility
from copperhead.legibility.check import Assessment
from copperhead.pipeline.run import Run
from copperhead.project import files
from copperhead.project.constraints import read_constraints
from copperhead.project.project import Project

_DOCUMENTS = ("SPEC.md", "SUBSYSTEMS.md", "DECISIONS.md", "BOM.md", "PINOUT.md", "LAYOUT.md")


def summary_text(project: Project, run: Run) -> str:
    sections = {
        "Notices": [_item(notice) for notice in run.notices],
        "Stages": list(_stages(run)),
        "What is unmet": list(_halt(run)),
        "Schematic score": list(_schematic(project)),
        "Assumed or unverified": [_item(doubt) for doubt in _doubts(project, run)],
        "What was said of the work": [
            _item(f"{record.name}: {record.account}") for record in run.stages.values() if record.account
        ],
        "The instruction": _quoted(run.halted.instruction) if run.halted and run.halted.instruction else [],
    }
    lines = [f"# copperhead run {run.folder.name}", "", _verdict(run), f"Model: {run.model or 'none'}."]
    for title, body in sections.items():
        lines += ["", f"## {title}", "", *body] if body else []
    return "\n".join(lines) + "\n"


def _verdict(run: Run) -> str:
    if run.fault:
        return f"The run was cut short: {_inline(run.fault)}"
    return f"Halted at `{run.halted.stage}`." if run.halted else f"Complete through `{run.completed[-1]}`."


def _stages(run: Run) -> Iterator[str]:
    yield "| stage | outcome | turns | tokens in | tokens out | time | commit |"
    yield "|---|---|--:|--:|--:|--:|---|"
    for record in run.stages.values():
        usage = record.usage
        cells = (record.name, record.outcome, usage.turns, usage.input_tokens, usage.output_tokens)
        yield f"| {' | '.join(map(str, cells))} | {record.seconds:.1f} s | {(record.commit or '')[:7]} |"
    if used := [record.usage for record in run.stages.values() if record.usage.turns]:
        yield from ("", _cost(used))


def _cost(used: list[Usage]) -> str:
    prices = [usage.dollars for usage in used]
    tokens = sum(usage.input_tokens + usage.output_tokens for usage in used)
    cost = "is unknown" if None in prices else f"at list prices is about ${sum(filter(None, prices)):.2f}"
    return f"{tokens:,} tokens in all. The cost {cost}."


def _halt(run: Run) -> Iterator[str]:
    if run.halted:
        yield from (_item(f"{item.condition}: {item.detail}") for item in run.halted.unmet)
        yield from ("", *_quoted(run.halted.hint))


def _schematic(project: Project) -> Iterator[str]:
    try:
        if project.schematic.exists():
            yield from _score(legibility(project))
    except CopperheadError as error:
        yield f"The schematic could not be judged: {_inline(str(error))}"


def _score(assessment: Assessment) -> Iterator[str]:
    score = assessment.score
    capped = f", capped at {score.cap:g} by error findings" if score.cap is not None else ""
    yield from (f"Score composite: {score.composite:g} of 100{capped}.", "")
    yield from ("| metric | raw | score | weight | contribution |", "|---|--:|--:|--:|--:|")
    for metric in score.metrics:
        figures = (metric.raw, metric.score, metric.weight, metric.contribution)
        yield f"| {metric.name} | {' | '.join(f'{figure:g}' for figure in figures)} |"
    for severity, title in (("error", "Errors"), ("advisory", "Advisories")):
        yield from ("", f"{title}: {by_kind(assessment, severity) or 'none'}.")
        yield from (_item(finding_text(found)) for found in assessment.findings if found.severity == severity)


def _doubts(project: Project, run: Run) -> Iterator[str]:
    for name in _DOCUMENTS:
        # The BOM's unverified part numbers come as one remark, below.
        marks = "ASSUMED" if name == "BOM.md" else "ASSUMED|UNVERIFIED"
        with suppress(CopperheadError):
            for number, line in enumerate((project.read_doc(name) or "").splitlines(), 1):
                if re.search(marks, line):
                    cells = (cell.strip() for cell in line.lstrip("-*# ").split("|"))
                    yield f"{name} line {number}: {', '.join(filter(None, cells))}"
    with suppress(CopperheadError):
        yield from (
            f"The constraint {found.name} is assumed."
            for found in read_constraints(project)
            if "ASSUMED" in found.source
        )
    with suppress(CopperheadError):
        for symbol in parse_intent(files.read_text(project.intent)).symbols:
            yield f"The symbol {symbol.name} is defined in the intent, and its pins are UNVERIFIED."
    for stage in run.completed:
        yield from stages.remarks(project, stage)


def _item(text: str) -> str:
    return f"- {_inline(text)}"


def _inline(text: str) -> str:
    """Other people's words stay words: no tag, link or picture, and no new block."""
    return re.sub(r"<(?=[A-Za-z/!?])|(?<=\])\(", r"\\\g<0>", " ".join(text.split()))


def _quoted(text: str) -> list[str]:
    return [f"    {line}".rstrip() for line in text.splitlines()]
