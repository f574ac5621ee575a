"""A project's intent, with its blocks expanded."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from copperhead.design.blocks.expansion import Expansion, expand
from copperhead.design.blocks.shelf import Shelf
from copperhead.design.intent.json_input import load_object
from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.design.intent.schematic_schema import Intent
from copperhead.errors import CopperheadError, FormatError
from copperhead.project.project import Project
from copperhead.project.state import records
from copperhead.project.storage import files

VERSION = 1


class Expanded(NamedTuple):
    expansion: Expansion
    shelf: Shelf


def open_shelf(project: Project) -> Shelf:
    """Gives the blocks that the project's intent can use."""
    return Shelf(project.intent.parent, files.read_text)


def expand_intent(
    project: Project, data: dict[str, Any], stored: Mapping[str, str] | None = None
) -> Expanded:
    """Expands an intent's data, with the references that its parts have had unless others are given."""
    shelf = open_shelf(project)
    if stored is None:
        stored = read_references(project) if data.get("instances") else {}
    return Expanded(expand(data, shelf, stored), shelf)


def read_intent(project: Project, text: str | None = None) -> Intent:
    """Parses the project's intent, or another text in its place. Raises IntentError."""
    text = files.read_text(project.intent) if text is None else text
    if '"instances"' not in text:
        return parse_intent(text)
    return parse_expansion(expand_intent(project, load_object(text)).expansion)


def parse_expansion(expansion: Expansion) -> Intent:
    """Parses a flat intent."""
    return parse_intent(json.dumps(expansion.data)).note_expansion(expansion.instances, expansion.origins)


def digest_intent(project: Project, text: str | None = None) -> str:
    """Hashes an intent with all that its blocks bring, so that a change to one of them shows."""
    text = files.read_text(project.intent) if text is None else text
    with contextlib.suppress(CopperheadError):  # the draft names what is wrong
        if '"instances"' in text and (data := load_object(text)).get("instances"):
            flat = expand_intent(project, data).expansion.data
            ordered = sorted(flat["instances"], key=lambda each: str(each["name"]))
            return records.hash_intent(json.dumps(flat | {"instances": ordered}))
    return records.hash_intent(text)


def list_intent_files(project: Project) -> list[Path]:
    """Lists the intent, and the files that say what its instances are."""
    found = [project.intent]
    with contextlib.suppress(CopperheadError):
        if '"instances"' in (text := files.read_text(project.intent)):
            found += [_locate_references(project), *expand_intent(project, load_object(text)).shelf.used]
    return found


def plan_block_writes(project: Project, text: str) -> dict[Path, str]:
    """Plans the project's copies of the blocks in use, and the record of their parts' references."""
    if not (data := load_object(text)).get("instances"):
        return {}
    expansion, shelf = expand_intent(project, data)
    return shelf.copies | plan_references_write(project, expansion.references)


def read_references(project: Project) -> dict[str, str]:
    """Reads the reference of each part of an instance, by its path."""
    path = _locate_references(project)
    stored = files.read_versioned(path, VERSION).get("references", {})
    if not isinstance(stored, dict) or not all(isinstance(ref, str) for ref in stored.values()):
        raise FormatError(f"{project.relative(path)} is damaged. Restore it from git.")
    return stored


def plan_references_write(project: Project, references: Mapping[str, str]) -> dict[Path, str]:
    """Plans the write that stores them."""
    return {_locate_references(project): files.format_json({"version": VERSION, "references": references})}


def _locate_references(project: Project) -> Path:
    return project.state_dir / "references.json"
