"""What a project states about its circuit, and the operating points that follow."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from copperhead.design.facts.from_order import LockedRatings
from copperhead.design.facts.library import PartLibrary
from copperhead.design.facts.schema import PartFile
from copperhead.design.intent.conditions_schema import Statement
from copperhead.design.intent.json_input import list_faults
from copperhead.design.operating.point import OperatingPoint
from copperhead.errors import FormatError
from copperhead.parts.discretes import read_discrete
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.circuit import load_circuit
from copperhead.project.loading.intent import list_intent_files, read_intent
from copperhead.project.loading.variants import load_overrides
from copperhead.project.project import Project
from copperhead.project.state.parts_lock import index_parts_lock
from copperhead.project.storage import files
from copperhead.words import join_list

_Model = TypeVar("_Model", bound=BaseModel)


def load_statement(project: Project) -> Statement:
    """Reads `conditions.json` and the intent. What both state is taken from the intent."""
    own = (
        _read(Statement, project.conditions) if project.conditions.exists() else Statement.model_validate({})
    )
    if not project.intent.exists():
        return own
    intent = read_intent(project)
    # A limit that could not be read must not pass for one that was never stated.
    if faults := [
        fault
        for fault in intent.faults
        if {"conditions", "expect", "facts"} & {*fault.place} or len(fault.place) == 1
    ]:
        raise FormatError(f"In {project.intent.name}, {join_list(faults, 5, ' ')}")
    conditions = {name: getattr(intent.conditions, name) for name in intent.conditions.model_fields_set}
    return own.model_copy(
        update={
            "conditions": own.conditions.model_copy(update=conditions),
            "expect": [*intent.expect, *own.expect],
            "facts": own.facts | {part.ref: part.facts for part in intent.parts if part.facts},
        }
    )


def load_part_files(project: Project) -> PartLibrary:
    """Reads the project's own facts about parts."""
    entries = []
    for path in _list_part_files(project):
        for part in _read(PartFile, path).parts:
            facts = [each.model_copy(update={"source": each.source or path.name}) for each in part.facts]
            entries.append(part.model_copy(update={"facts": facts}))
    return PartLibrary(entries)


def load_operating_points(
    project: Project, root: Path | None = None, *, as_ordered: bool = True
) -> dict[str, OperatingPoint]:
    """Works out the general mode, called "", and each named one. Older sheets get no statement.

    Unless `as_ordered`, the ratings of the lock and of decoded MPNs are left out, so that they bind no pick.
    """
    circuit, is_own = load_circuit(project, root), root in (None, project.schematic)

    def work_out() -> dict[str, OperatingPoint]:
        statement = load_statement(project) if is_own else Statement.model_validate({})
        statement = _drop_replaced_facts(project, statement)
        libraries = [load_part_files(project)] if is_own else []
        locked = {
            number: LockedRatings(found[0].specification, read_discrete(found[0].description))
            for number, found in index_parts_lock(project).items()
        }
        return {
            mode: OperatingPoint(circuit, statement, libraries, mode, locked if as_ordered else None)
            for mode in ("", *statement.conditions.modes)
        }

    stated = [
        *list_intent_files(project),
        project.conditions,
        project.doc("BOM.md"),
        project.parts_lock,
        *_list_part_files(project),
    ]
    key = (
        "operating",
        project.variant,
        kicad_cache.derive_schematic_key(root or project.schematic),
        is_own,
        as_ordered,
        *map(files.hash_file, stated),
    )
    return kicad_cache.get_cached(key, work_out)


def _drop_replaced_facts(project: Project, statement: Statement) -> Statement:
    """What is stated of a part does not hold for another that a variant puts in its place."""
    parts = kicad_cache.get_netlist(project.schematic).parts if project.variant else {}
    gone = {ref for ref, override in load_overrides(project).items() if override.replaces(parts[ref])}
    return statement.model_copy(
        update={"facts": {ref: it for ref, it in statement.facts.items() if ref not in gone}}
    )


def _list_part_files(project: Project) -> list[Path]:
    return sorted(project.schematic.parent.glob("parts/*.parts.json"))


def _read(model: type[_Model], path: Path) -> _Model:
    data = files.read_versioned(path, 1)
    if faults := list_faults(model, data):
        raise FormatError(f"In {path.name}, {join_list(faults, 5, ' ')}")
    return model.model_validate(data)
