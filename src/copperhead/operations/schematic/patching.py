"""Patches a project's intent, whoever drew its sheets. `edit`, the agent and MCP all go through here."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.editing.patch import Json, Patch
from copperhead.design.editing.patching import Patched, apply_patch, change_instances
from copperhead.errors import CopperheadError
from copperhead.gates.schematic.freshness import DraftState, read_draft_status
from copperhead.operations.schematic.flat_editing import FlatIntent
from copperhead.operations.schematic.import_ import import_schematic
from copperhead.operations.schematic.part_numbers import FieldChange, find_outdated_numbers
from copperhead.operations.schematic.take_in import update_intent
from copperhead.project.documents.bom_editing import set_bom_cells
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.project import Project
from copperhead.project.storage import files
from copperhead.project.storage.json_edit import rewrite_json
from copperhead.words import join_list

_NUMBERS = {"mpn": "MPN", "lcsc": "LCSC"}
_FIELDS = {"value": "Value", "footprint": "Footprint", **_NUMBERS}


def catch_up_with_sheets(project: Project) -> list[str]:
    """Gives the intent what a person has drawn, so that a patch starts from that. Says what it did."""
    state, name = read_draft_status(project).state, project.relative(project.intent)
    if state is DraftState.PERSONS and not project.intent.exists():
        import_schematic(project, project.schematic)
        return [f"The sheets were first imported as {name}."]
    if not project.intent.exists():
        raise CopperheadError(f"There is no {name}. Restore it, or write a new one with `copperhead import`.")
    if state not in (DraftState.PERSONS, DraftState.EDITED):
        return []
    report = update_intent(project)
    taken = join_list([*map(str, report.changes)], 6, "; ")
    return [f"The intent took in what was changed on the sheets: {taken}.", *report.warnings] if taken else []


def patch_intent(project: Project, intent: Json, patch: Patch, *, check_numbers: bool) -> Patched:
    """Gives the patched intent, and writes nothing. With `check_numbers`, no order number may be outdated."""
    libraries, flat = ProjectLibraries(project), FlatIntent(project, change_instances(intent, patch))
    known = {each.path: each for each in flat.expansion.instances}
    if absent := [name for name in patch.remove_instances if name not in known or "/" in name]:
        raise CopperheadError(f"removeInstances: the intent has no instance {join_list(absent)}.")
    gone = [ref for name in patch.remove_instances for ref in known[name].parts.values()]
    patch, before = patch.model_copy(update={"remove_parts": [*patch.remove_parts, *gone]}), flat.copy()
    patched = apply_patch(before, patch, libraries)
    if check_numbers and (faults := [*find_outdated_numbers(project, _list_field_changes(before, patch))]):
        raise CopperheadError("\n".join(["Nothing was changed.", *faults]))
    return patched._replace(intent=flat.fold(patched.intent, libraries))


def format_patched(project: Project, intent: Json) -> str:
    """Writes a patched intent in the layout of the saved one, so that only the change shows."""
    return rewrite_json(files.read_as_saved(project.intent), intent)


def update_bom_numbers(project: Project, patch: Patch, *, is_persons: bool = False) -> None:
    """Empties the cells of the numbers that a patch clears, which BOM.md would otherwise go on stating.

    A person's numbers go into their cells too. A model's may be only recalled, so UNVERIFIED stays.
    """
    for part in patch.parts if project.read_doc("BOM.md") else ():
        stated = {name: str(part[key] or "") for key, name in _NUMBERS.items() if key in part}
        if cells := {name: number for name, number in stated.items() if is_persons or not number}:
            text = files.read_as_saved(project.doc("BOM.md"))
            project.write(project.doc("BOM.md"), set_bom_cells(text, [part["ref"]], cells))


def _list_field_changes(intent: Json, patch: Patch) -> Iterator[FieldChange]:
    kept = {part["ref"]: part for part in intent["parts"] if part["ref"] not in patch.remove_parts}
    for change in (change for change in patch.parts if change["ref"] in kept):
        before = kept[change["ref"]]
        dropped = dict.fromkeys(before.get("fields", {}) if "fields" in change else (), "")
        yield FieldChange(change["ref"], _list_fields(before), dropped | _list_fields(change))


def _list_fields(part: Json) -> dict[str, str]:
    further = part["fields"] if isinstance(part.get("fields"), dict) else {}
    own = {name: part[key] for key, name in _FIELDS.items() if key in part}
    return {name: str(text or "") for name, text in (further | own).items()}
