"""Notes from what the `physics` gate has measured."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from copperhead.board.physical_rules.reporting import Measurement
from copperhead.board.report.notes import make_note
from copperhead.design.electrical_rules.engine import NOT_CHECKED
from copperhead.findings import Finding

_MOST_OF_A_TOPIC = 8


def report_physics(findings: Sequence[Finding], measurements: Sequence[Measurement]) -> Iterator[Finding]:
    """Reports every shortfall and gap, and the first few measurements of each topic that passed."""
    for found in findings:
        topic = "Not checked" if found.kind == NOT_CHECKED else f"{found.severity.capitalize()}: {found.kind}"
        yield make_note(topic, found.detail, False)
    passed = defaultdict(list)
    for each in measurements:
        if each.is_judged and not each.shortfall:
            passed[each.topic.capitalize()].append(each.text)
    for topic, texts in passed.items():
        yield from (make_note(topic, text, True) for text in texts[:_MOST_OF_A_TOPIC])
        if more := len(texts[_MOST_OF_A_TOPIC:]):
            yield make_note(topic, f"{more} more passed. The check lists them with --all.", True)
