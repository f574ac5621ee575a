"""`.copperhead/records.json`: what was drafted from what, so that later changes can be told apart."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from copperhead.errors import FormatError
from copperhead.project.project import Project
from copperhead.project.storage import files

VERSION = 1
USUAL_BRIEF = "brief.md"


@dataclass(frozen=True)
class DraftRecord:
    """Paths are relative to the project, and the values beside them are from `files.hash_content`."""

    root: str
    intent: str
    sheets: dict[str, str]
    libraries: dict[str, str] = field(default_factory=dict)  # the project's symbol files that it drew from
    copies: dict[str, str] = field(default_factory=dict)  # the symbols and footprints that it copied in
    kept: bool = False  # a person has since taken the sheets over


def read_entry(project: Project, key: str) -> Any:
    """Reads one entry, or gives None."""
    return _read(project).get(key)


def plan_entry_write(project: Project, key: str, value: object) -> dict[Path, str]:
    """Plans the write that stores one entry and keeps all others."""
    return {_path(project): files.format_json({"version": VERSION, **_read(project), key: value})}


def read_draft_record(project: Project) -> DraftRecord | None:
    """Reads the last draft of the configured schematic, if there was one."""
    stored = read_entry(project, "schematic")
    if stored is None:
        return None
    try:
        record = DraftRecord(
            stored["root"],
            stored["intent"],
            dict(stored["sheets"]),
            dict(stored.get("libraries", {})),
            dict(stored.get("copies", {})),
            bool(stored.get("kept")),
        )
    except (KeyError, TypeError, ValueError):
        raise FormatError(
            f"{project.relative(_path(project))} is damaged. Restore it from git, or remove it and run "
            "`copperhead draft schematic`."
        ) from None
    return record if record.root == project.relative(project.schematic) else None


def plan_draft_record_write(project: Project, record: DraftRecord) -> dict[Path, str]:
    """Plans the write that stores the record."""
    return plan_entry_write(project, "schematic", asdict(record))


def read_brief_record(project: Project) -> dict[str, str] | None:
    """Reads the `path` and `hash` of the brief that the project was started from."""
    stored = read_entry(project, "brief")
    return stored if isinstance(stored, dict) else None


def locate_brief(project: Project) -> Path:
    """Gives the place of the project's brief, which need not exist."""
    return project.resolve((read_brief_record(project) or {}).get("path", USUAL_BRIEF))


def record_brief(project: Project, path: str, text: str) -> None:
    """Records the brief's path and hash."""
    project.write_all(plan_entry_write(project, "brief", {"path": path, "hash": files.hash_content(text)}))


def hash_intent(text: str) -> str:
    """Hashes an intent, whatever the file's layout and the order of its parts, nets and pins.

    It is taken from the JSON alone, so that it stays the same from one release to the next.
    """
    try:
        intent = json.loads(text)
    except (ValueError, RecursionError):
        return files.hash_content(text)
    if isinstance(intent, dict):
        for key in ("$schema", "conditions", "expect", "variants"):  # these have no part in the drawing
            intent.pop(key, None)
        for part in _list_at(intent, "parts"):
            if isinstance(part, dict):
                part.pop("facts", None)
        for net in _list_at(intent, "nets"):
            _list_at(net, "pins").sort(key=_canonical)
        for key in ("parts", "nets", "noConnect"):
            _list_at(intent, key).sort(key=_canonical)
    return files.hash_content(_canonical(intent))


def _list_at(holder: Any, key: str) -> list[Any]:
    found = holder.get(key) if isinstance(holder, dict) else None
    return found if isinstance(found, list) else []


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _path(project: Project) -> Path:
    return project.state_dir / "records.json"


def _read(project: Project) -> dict[str, Any]:
    return files.read_versioned(_path(project), VERSION)
