"""Applies a patch to an intent's data. Whether the result is a sound circuit is for the validation to say."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import NamedTuple

from copperhead.design.analysis.parts.sourcing import normalise_field_name
from copperhead.design.circuit import natural_key
from copperhead.design.editing.patch import Json, Patch
from copperhead.design.editing.wiring import IntentWiring
from copperhead.design.intent.groups import find_group
from copperhead.design.merging.annotations import read_note
from copperhead.design.merging.mentions import prune_mentions
from copperhead.design.merging.snapshot import Snapshot
from copperhead.errors import CopperheadError
from copperhead.kicad.library.libraries import Libraries


class Patched(NamedTuple):
    intent: Json
    remarks: list[str]  # what followed from the patch without being asked for


def apply_patch(intent: Json, patch: Patch, libraries: Libraries) -> Patched:
    """Gives a patched copy. Raises CopperheadError for a removal of something that is not there."""
    result = deepcopy(intent)
    with _refusing_wrong_shapes():
        return Patched(result, list(_apply(result, patch.model_copy(deep=True), libraries)))


def change_instances(intent: Json, patch: Patch) -> Json:
    """Gives a copy with the patch's instances. The rest of the patch applies to the flat form of that."""
    result = deepcopy(intent)
    with _refusing_wrong_shapes():
        for change in deepcopy(patch.instances):
            _merge(_entry(result.setdefault("instances", []), "name", change.get("name")), change)
    return result


@contextmanager
def _refusing_wrong_shapes() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError):
        raise CopperheadError(
            "The patch cannot be applied: it, or the intent, is not of the right shape. Parts and nets are "
            "objects, and pins are lists of strings. Fix the patch, or send the whole intent."
        ) from None


def _apply(intent: Json, patch: Patch, libraries: Libraries) -> Iterator[str]:
    for key in ("parts", "nets"):
        intent.setdefault(key, [])
    refs = [part.get("ref") for part in intent["parts"]]
    groups = _list_groups(intent)
    _change_parts(intent, patch)
    wiring = IntentWiring(intent, libraries)
    before = Snapshot({ref: {} for ref in refs}, wiring.snapshot().nets, {})
    _rewire(wiring, patch)
    yield from wiring.tie_off()
    after = wiring.snapshot()
    for part in intent["parts"]:
        if "group" not in part and (group := _infer_group(part["ref"], intent, after)):
            part["group"] = group
            yield f"{part['ref']} is in the group {group}."
    yield from _change_notes(intent, patch, groups)
    _apply_statements(intent, patch)
    # What was wrong before the patch is a fault to report, and nothing to drop.
    if patch.remove_parts or before.nets != after.nets:
        yield from prune_mentions(intent, before, after, wiring.pinouts)


def _list_groups(intent: Json) -> list[str]:
    return [part["group"] for part in intent["parts"] if "group" in part]


def _change_parts(intent: Json, patch: Patch) -> None:
    for ref in patch.remove_parts:
        kept = [part for part in intent["parts"] if part.get("ref") != ref]
        if len(kept) == len(intent["parts"]):
            raise CopperheadError(f"removeParts: the intent has no part {ref}. Read it for the references.")
        intent["parts"] = kept
    for change in patch.parts:
        part = _entry(intent["parts"], "ref", change.get("ref"))
        _merge(part, change)
        _use_own_number_fields(part, change)
    for symbol in patch.symbols:
        _merge(_entry(intent.setdefault("symbols", []), "name", symbol.get("name")), symbol)


def _use_own_number_fields(part: Json, change: Json) -> None:
    """A person's part may have its MPN under another name, such as `Part Number`."""
    fields = part.get("fields", {})
    for name in list(fields):
        if (key := normalise_field_name(name)) in ("mpn", "lcsc") and key in change:
            _merge(fields, {name: change[key] or None})
            part.pop(key, None)


def _rewire(wiring: IntentWiring, patch: Patch) -> None:
    for ref in patch.remove_parts:
        wiring.remove_part(ref)
    for name in patch.remove_nets:
        wiring.remove_net(name)
    for pin in patch.disconnect:
        wiring.disconnect(pin)
    wiring.rename(patch.rename_nets)
    for change in patch.nets:
        wiring.connect(change)
    wiring.leave_open(patch.no_connect)


def _infer_group(ref: str, intent: Json, wired: Snapshot) -> str:
    """That of the part which the smallest nets lead to, and of the first part if none does."""
    groups: dict[str, str] = {part["ref"]: part["group"] for part in intent["parts"] if "group" in part}
    members = [{pin.partition(".")[0] for pin in net.pins} for net in wired.nets]
    members.sort(key=lambda refs: (len(refs), sorted(refs)))
    reached = {ref}
    while joined := next((refs for refs in members if refs & reached and refs - reached), None):
        if known := joined & groups.keys():
            return groups[min(known, key=natural_key)]
        reached |= joined
    return next(iter(groups.values()), "")


def _change_notes(intent: Json, patch: Patch, former_groups: list[str]) -> Iterator[str]:
    notes = intent.get("notes", [])
    for start in patch.remove_notes:
        found = [note for note in notes if read_note(note).words.startswith(" ".join(start.split()))]
        found = [note for note in found if read_note(note).words == start] or found
        if not found or any(note != found[0] for note in found):
            what = "several notes start" if found else "no note starts"
            raise CopperheadError(f'removeNotes: {what} with "{start}". Give its first words in full.')
        notes.remove(found[0])
    groups = _list_groups(intent)
    for note in notes if groups else ():
        if find_group(note["group"], former_groups) and not find_group(note["group"], groups):
            yield f"The group {note['group']} has no part left, so a note of it is now in {groups[0]}."
            note["group"] = groups[0]
    _merge(intent, {"notes": notes + patch.notes or None})


def _apply_statements(intent: Json, patch: Patch) -> None:
    for key, changes in (
        ("hints", patch.hints),
        ("conditions", patch.conditions),
        ("variants", patch.variants),
    ):
        if changes:
            _merge(intent.setdefault(key, {}), changes)
    if absent := set(patch.remove_expect) - {each.get("name") for each in intent.get("expect", [])}:
        raise CopperheadError(
            f"removeExpect: nothing is called {', '.join(sorted(absent))}. Read the intent."
        )
    if patch.remove_expect:
        intent["expect"] = [each for each in intent["expect"] if each.get("name") not in patch.remove_expect]
    for expectation in patch.expect:
        _merge(_entry(intent.setdefault("expect", []), "name", expectation.get("name")), expectation)


def _entry(entries: list[Json], key: str, value: object) -> Json:
    """The entry with that value, added if there is none."""
    if not value:
        raise CopperheadError(f'An entry of the patch has no "{key}". Give one.')
    for entry in entries:
        if entry.get(key) == value:
            return entry
    entries.append({key: value})
    return entries[-1]


def _merge(target: Json, changes: Json) -> None:
    for key, value in changes.items():
        if value is None:
            target.pop(key, None)
        else:
            target[key] = value
