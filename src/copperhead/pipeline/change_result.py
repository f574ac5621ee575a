"""What `do` tells its user, and keeps as the run's summary."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from copperhead.agent.outcome import Usage
from copperhead.gates.stages.unmet import Unmet
from copperhead.pipeline.delivery import list_files
from copperhead.pipeline.summary import format_cost, format_item, join_sections, quote_block
from copperhead.words import indent, pluralise

_SHOWN_CHANGES = 60


@dataclass(kw_only=True)
class ChangeReport:
    """What `do` and `edit` both tell of a change."""

    changes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    diff: str = ""
    notes: list[str] = field(default_factory=list)
    unmet: list[Unmet] = field(default_factory=list)
    error: str | None = None

    @property
    def ok(self) -> bool:
        return self.error is None


@dataclass
class ChangeResult(ChangeReport):
    request: str
    dry_run: bool
    model: str
    summary: Path
    usage: Usage = field(default_factory=Usage)
    answer: str = ""  # the model's last words
    applied: bool = False
    commit: str | None = None
    attempt: Path | None = None  # the changed copy, where the project did not take it

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "applied": self.applied,
            "commit": self.commit,
            "answer": self.answer,
            "changes": self.changes,
            "files": self.files,
            "diff": self.diff,
            "notes": self.notes,
            "unmet": [found.as_json() for found in self.unmet],
            "error": self.error,
            "attempt": self.attempt and str(self.attempt),
            "summary": str(self.summary),
        }

    def as_text(self) -> str:
        heading = "Changed:" if self.applied else "Would change:" if self.ok else "The attempt changed:"
        changed = [heading, *indent(self.changes, _SHOWN_CHANGES), f"  Files: {list_files(self.files)}"]
        unmet = [found.as_text() for found in self.unmet]
        paragraphs = [
            [self.diff.rstrip("\n")] if self.dry_run else [],
            [self.answer],
            changed if self.files else [],
            [f"Note: {note}" for note in self.notes],
            [self._verdict(), *indent(unmet), *self._places(), f"Summary: {self.summary}"],
        ]
        return "\n\n".join(filter(None, map("\n".join, paragraphs)))

    def as_summary(self) -> str:
        """Formats the run's `summary.md`."""
        sections = {
            "Request": quote_block(self.request),
            "What is unmet": [format_item(found.as_text()) for found in self.unmet],
            "What was said of the work": quote_block(self.answer),
            "Changes": [*map(format_item, self.changes)],
            "Files": [*map(format_item, self.files)],
            "Notices": [*map(format_item, self.notes)],
        }
        used = f"Model: {self.model}, for {pluralise(self.usage.turns, 'turn')}. {format_cost([self.usage])}"
        lines = [f"# copperhead run {self.summary.parent.name}", ""]
        lines += map(format_item, [self._verdict(), *self._places(), used])
        return join_sections(lines, sections)

    def _verdict(self) -> str:
        if self.error:
            return self.error
        if not self.files:
            return "Nothing was changed."
        if self.dry_run:
            return "The change brings no new error. This was a dry run, so the project is as it was."
        return f"Committed as {self.commit[:7]}." if self.commit else "Saved. Git had nothing to commit."

    def _places(self) -> list[str]:
        if self.ok or self.applied:
            return [f"The changed copy, to open in KiCad: {self.attempt}"] if self.attempt else []
        kept = f" The attempt is kept in {self.attempt}" if self.attempt else ""
        return [f"The project is as it was.{kept}"]
