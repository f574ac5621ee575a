"""The one type for what a check finds, from an electrical rule to KiCad's DRC."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from copperhead.geometry import Point

DESIGN = "design"  # the gate whose warnings a person is meant to fix or waive, and so show their ids
SIMULATION = "simulation"  # likewise
PHYSICS = "physics"  # likewise
PARTS = "parts"


class Severity(StrEnum):
    """In the order in which a gate lists its findings. Only an error fails it."""

    ERROR = "error"
    BASELINE = "baseline"  # an error that the project had when it was adopted
    WAIVED = "waived"
    WARNING = "warning"
    ADVISORY = "advisory"  # legibility's word for a warning
    NOTE = "note"


class FormerId(NamedTuple):
    """An id that a stored waiver may have for a finding."""

    id: str
    words: str = ""  # if others had that id too: what the waiver's text has to hold


@dataclass(frozen=True)
class Finding:
    """One thing that a check found. `detail` says what is wrong, why it matters, and the fix."""

    kind: str
    detail: str
    severity: Severity = Severity.ERROR
    id: str = ""  # what a waiver names; empty if it cannot be waived
    reason: str = ""  # why it was waived
    refs: tuple[str, ...] = ()  # the parts concerned
    sheet: str = ""  # "/" for the root, "/Power/" for a child; empty for a place on the board
    at: Point | None = None  # mm, on that sheet or on the board
    sources: tuple[str, ...] = ()  # where its figures come from
    marks: tuple[str, ...] = ()  # what a baseline knows it by: it is old if the baseline has them all
    former_ids: tuple[FormerId, ...] = ()
    far_end: Point | None = None  # of an open connection that begins at `at`

    @property
    def known_by(self) -> tuple[str, ...]:
        """Its marks, or else its words less any line numbers."""
        return self.marks or (f"{self.kind}: {re.sub(r' line [0-9]+', '', self.detail)}",)

    def as_json(self) -> dict[str, Any]:
        place = {"refs": list(self.refs), "at": self.at and {"x": self.at[0], "y": self.at[1]}}
        shown = vars(self) | place | {"marks": None, "former_ids": None, "far_end": None}
        return {key: value for key, value in shown.items() if value}

    def __str__(self) -> str:
        pressing = self.severity != Severity.WARNING or self.id.startswith((DESIGN, SIMULATION, PHYSICS))
        waivable = f" [{self.id}]" if self.id and pressing else ""
        because = f" (reason: {self.reason})" if self.reason else ""
        return f"{self.severity} {self.kind}: {self.detail}{waivable}{because}"


def derive_finding_id(gate: str, *identity: str) -> str:
    """Derives the id by which a waiver names a finding."""
    return f"{gate}-{hashlib.sha256(chr(0).join(identity).encode()).hexdigest()[:8]}"
