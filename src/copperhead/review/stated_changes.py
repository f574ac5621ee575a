"""What differs between two projects beside their drawings: part numbers, cost, and all that they state."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from copperhead.design.changes import Change, describe_edits
from copperhead.design.circuit import natural_key
from copperhead.design.intent.json_input import load_object
from copperhead.design.merging.annotations import list_annotation_changes
from copperhead.parts.cost import USUAL_BOARDS
from copperhead.project.documents import docs
from copperhead.project.loading.order import compute_project_cost
from copperhead.project.loading.statement import load_statement
from copperhead.project.project import Project
from copperhead.project.state.parts_lock import read_parts_lock
from copperhead.project.storage import files
from copperhead.words import join_and, pluralise

_Fields = Mapping[str, Mapping[str, str]]  # by reference
_TITLES = {"conditions": "Conditions", "expect": "Expectation", "variants": "Variant", "facts": "Facts of"}
_NAMING_KEYS = ("name", "pin", "part", "parts", "net", "nets")


def list_bom_changes(before: Project, after: Project) -> Iterator[Change]:
    """Compares the cells of the parts that BOM.md has in both."""

    def read(project: Project) -> _Fields:
        rows = docs.read_bom(project) if project.doc("BOM.md").exists() else []
        return {
            ref: {f"{name} in BOM.md": text for name, text in row.fields.items()}
            for row in rows
            for ref in row.refs
        }

    was, now = read(before), read(after)
    return _field_changes(
        {ref: was[ref] for ref in was if ref in now}, {ref: now[ref] for ref in now if ref in was}
    )


def list_lock_changes(before: Project, after: Project) -> Iterator[Change]:
    """Compares the locked part numbers."""

    def read(project: Project) -> _Fields:
        return {
            ref: {"locked part": " ".join(filter(None, (part.listing.mpn, part.listing.lcsc)))}
            for part in read_parts_lock(project)
            for ref in part.refs
        }

    return _field_changes(read(before), read(after))


def list_cost_changes(before: Project, after: Project) -> Iterator[Change]:
    """Compares what the parts cost by each project's own lock."""

    def word(project: Project) -> str:
        if not (project.parts_lock.exists() and project.schematic.exists()):
            return "unknown"
        cost = compute_project_cost(project, USUAL_BOARDS)
        unpriced = f" with {pluralise(len(cost.unpriced), 'part')} unpriced" if cost.unpriced else ""
        return f"${cost.per_board:.2f}{unpriced}"

    if (was := word(before)) != (now := word(after)):
        yield Change("changed", (), f"Cost of parts per board, for {USUAL_BOARDS} boards: {now}, was {was}")


def list_statement_changes(before: Project, after: Project) -> Iterator[Change]:
    """Compares conditions, expectations, variants, stated facts, and the intent's notes and title block."""
    was, now = (
        load_statement(project).model_dump(mode="json", by_alias=True, exclude_defaults=True)
        for project in (before, after)
    )
    for key, title in _TITLES.items():
        yield from _compare(title, was.get(key, {}), now.get(key, {}))
    if before.intent.exists() and after.intent.exists():
        yield from list_annotation_changes(*(_read_json(each.intent) for each in (before, after)))


def list_constraint_changes(before: Project, after: Project) -> Iterator[Change]:
    """Compares the layout constraints."""
    was, now = (_read_json(each.layout_intent) | {"version": 1, "$schema": ""} for each in (before, after))
    return _compare("Layout constraint", was, now)


def _read_json(path: Path) -> dict[str, Any]:
    return load_object(files.read_stated(path))


def _field_changes(before: _Fields, after: _Fields) -> Iterator[Change]:
    """Parts with the same edit share a line."""
    refs = defaultdict(list)
    for ref in sorted(before.keys() | after.keys(), key=natural_key):
        for edit in describe_edits(before.get(ref, {}), after.get(ref, {})):
            refs[edit].append(ref)
    return (Change("changed", tuple(alike), f"{join_and(alike)}: {edit}") for edit, alike in refs.items())


def _compare(path: str, old: Any, new: Any) -> Iterator[Change]:
    if old == new:
        return
    was, now = _list_entries(old), _list_entries(new)
    if was is not None and now is not None and (was or now):
        for key in was | now:
            yield from _compare(f"{path} {key}", was.get(key), now.get(key))
    elif old is None:
        yield Change("added", (), f"{path} added: {_show(new)}")
    elif new is None:
        yield Change("removed", (), f"{path} removed: {_show(old)}")
    else:
        yield Change("changed", (), f"{path} changed from {_show(old)} to {_show(new)}")


def _list_entries(value: Any) -> dict[str, Any] | None:
    """An entry of a list is known by what it is about, so that their order does not count."""
    if isinstance(value, dict):
        return value
    if not (isinstance(value, list) and all(isinstance(entry, dict) for entry in value)):
        return None
    entries: dict[str, Any] = {}
    for entry in value:
        key = next((key for key in _NAMING_KEYS if key in entry), None)
        name = f"({_show(entry[key]) if key else len(entries) + 1})"
        while name in entries:
            name += " again"
        entries[name] = {other: entry[other] for other in entry if other != key}
    return entries


def _show(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_show(each)}" for key, each in value.items())
    if isinstance(value, list):
        return f"[{', '.join(map(_show, value))}]"
    if isinstance(value, float):
        return f"{value:.12g}"
    return value if isinstance(value, str) else json.dumps(value)
