"""`.copperhead/waivers.json`: single findings that a person has accepted, each with a reason.

The agent's file tools refuse that folder and none of its tools calls `add_waivers`, so a model cannot waive.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from copperhead.errors import FormatError
from copperhead.project.project import Project
from copperhead.project.storage import files

VERSION = 1


class Waiver(NamedTuple):
    id: str
    reason: str
    finding: str  # its kind and detail at the time; empty if a person wrote the entry without


def read_waivers(project: Project) -> list[Waiver]:
    """Reads the project's waivers."""
    entries = _entries(project).items()
    return [Waiver(key, entry["reason"], str(entry.get("finding", ""))) for key, entry in entries]


def add_waivers(project: Project, waivers: Iterable[Waiver]) -> None:
    """Adds or replaces waivers, in one write."""
    entries = _entries(project) | {it.id: {"finding": it.finding, "reason": it.reason} for it in waivers}
    project.write(_path(project), files.format_json({"version": VERSION, "waivers": entries}))


def _path(project: Project) -> Path:
    return project.state_dir / "waivers.json"


def _entries(project: Project) -> dict[str, Any]:
    entries = files.read_versioned(_path(project), VERSION).get("waivers", {})
    if not isinstance(entries, dict):
        raise FormatError('"waivers" in waivers.json is not an object. Write {"ID": {"reason": "..."}}.')
    for finding_id, entry in entries.items():
        reason = entry.get("reason") if isinstance(entry, dict) else None
        if not isinstance(reason, str) or not reason.strip():
            raise FormatError(
                f'The waiver {finding_id} in waivers.json has no "reason". Give one or remove it.'
            )
    return entries
