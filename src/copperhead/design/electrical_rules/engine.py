"""Runs every electrical rule in every mode, and counts what was and was not checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from copperhead.design.circuit import natural_key
from copperhead.design.electrical_rules import protection, ratings, signals, supplies, wiring
from copperhead.design.electrical_rules.block_limits import check_block_limits
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_fault
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding, Severity
from copperhead.words import join_and

Rule = Callable[[OperatingPoint], Iterable[Outcome]]

NOT_CHECKED = "not-checked"

_RULES: tuple[Rule, ...] = (
    *supplies.RULES,
    *ratings.RULES,
    *protection.RULES,
    *signals.RULES,
    *wiring.RULES,
    check_block_limits,
)


class RuleReport(NamedTuple):
    findings: list[Finding]  # faults, then a note for each kind of thing that was not checked
    passed: list[Passed]  # each where its margin is least
    not_checked: list[NotChecked]


def check_electrical_rules(points: Mapping[str, OperatingPoint]) -> RuleReport:
    """Judges a circuit. A fault that shows in several modes is reported once, at its worst."""
    faults: dict[str, Finding] = {}
    passed: dict[tuple[str, str], Passed] = {}
    open_checks: dict[tuple[str, str], NotChecked] = {}
    for mode, point in points.items():
        for outcome in (each for rule in (_check_statement, *_RULES) for each in rule(point)):
            if isinstance(outcome, Passed):
                key = outcome.device.ref, outcome.topic
                passed[key] = max(passed.get(key, outcome), outcome, key=lambda each: each.share or 0)
            elif isinstance(outcome, NotChecked):
                open_checks.setdefault((outcome.device.ref, outcome.topic), outcome)
            elif outcome.id not in faults or (outcome.severity, faults[outcome.id].severity) == (
                Severity.ERROR,
                Severity.WARNING,
            ):
                faults[outcome.id] = (
                    replace(outcome, detail=f"In the mode {mode}: {outcome.detail}") if mode else outcome
                )
    made = [each for key, each in passed.items() if key not in open_checks]
    return RuleReport([*faults.values(), *_note(open_checks.values())], made, list(open_checks.values()))


def _check_statement(point: OperatingPoint) -> Iterator[Finding]:
    for name in dict.fromkeys(point.unknown):
        detail = f"The conditions or the facts name {name}, which the circuit lacks. Correct that."
        yield report_fault("unknown-in-conditions", name, (), detail, Severity.ERROR)


def _note(open_checks: Iterable[NotChecked]) -> Iterator[Finding]:
    alike = defaultdict(list)
    for each in open_checks:
        alike[each.topic, each.lack].append(each.device.ref)
    for (topic, lack), found in alike.items():
        refs = tuple(sorted(found, key=natural_key))
        detail = f"{topic[0].upper()}{topic[1:]} of {join_and(refs, limit=12)}. Not known: {lack}."
        yield Finding(NOT_CHECKED, detail, Severity.NOTE, refs=refs)
