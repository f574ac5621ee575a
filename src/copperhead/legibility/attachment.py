"""Whether small parts are drawn on the pins that they serve."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from copperhead.geometry import Box
from copperhead.legibility.figures import Figure
from copperhead.legibility.findings import Fault
from copperhead.legibility.page import Page
from copperhead.legibility.settings import Settings
from copperhead.legibility.spatial import distance
from copperhead.legibility.wiring import Run, Terminal

_CONNECTOR = re.compile(r"(J|P|CN|CON|TP)\d")


class Tie(NamedTuple):
    """How one signal pin of a small part reaches the rest of its net."""

    wire: float | None  # mm to the nearest other part that a wire joins it to
    label: str
    partner: Figure | None  # a part of its own group that only the label joins it to


def ties(page: Page) -> dict[Figure, list[Tie]]:
    """For each small part, its pins that are on a signal net."""
    found = defaultdict(list)
    for net in page.wiring.nets:
        if not net.is_signal:
            continue
        mates: dict[Box | None, list[Figure]] = defaultdict(list)
        for part, _ in (terminal for run in net.runs for terminal in run.terminals):
            mates[page.group_of[part]].append(part)
        for run in net.runs:
            for terminal in run.terminals:
                if terminal.part.is_small and (
                    tie := _tie(terminal, run, mates[page.group_of[terminal.part]])
                ):
                    found[terminal.part].append(tie)
    return found


def _tie(terminal: Terminal, run: Run, mates: list[Figure]) -> Tie | None:
    wire = min(
        (distance(terminal.at, at) for part, at in run.terminals if part is not terminal.part), default=None
    )
    if wire is not None or run.led_away:
        return Tie(wire or 0.0, "", None)
    if not run.names:
        return None
    others = (mate for mate in mates if mate is not terminal.part)
    return Tie(None, run.names[0], max(others, key=lambda mate: mate.shape.pin_count, default=None))


def is_adrift(part: Figure, pins: list[Tie]) -> bool:
    """No signal pin is wired. That is how connectors and test points are meant to be drawn."""
    by_custom = part.shape.pin_count < 2 or _CONNECTOR.match(part.ref)
    return not by_custom and all(tie.wire is None for tie in pins)


def detached_parts(page: Page, settings: Settings) -> Iterator[Fault]:
    for part, pins in ties(page).items():
        served = next((tie for tie in pins if tie.partner), None)
        if served and served.partner and is_adrift(part, pins):
            what = f"{part.ref} is tied to {served.partner.ref} only by the label {served.label!r}"
            yield Fault(part.centre, (part.ref, served.partner.ref), what)
