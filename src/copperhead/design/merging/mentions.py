"""Follows a circuit's changes in the rest of an intent: its hints, conditions, expectations and variants."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from copperhead.design.intent.groups import find_group
from copperhead.design.merging.intent_update import Json, Pinouts
from copperhead.design.merging.snapshot import Snapshot, match_nets, renumber

# The keys that hold references or pins.
_NAMING = ("ref", "pins", "noConnect", "pin", "returns", "part", "from", "dnp", "fit")
_LAYOUT_NAMING = ("part", "parts", "pin", "of")
_LAYOUT_KEYED = ("faces", "edges", "fixed", "heights")  # by reference


def renumber_intent(data: Json, refs: Mapping[str, str]) -> None:
    """Gives parts their new references wherever the intent names them."""

    def follow(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(follow, value)]
        return renumber(value, refs) if isinstance(value, str) else value

    entries = [entry for _, entry in _list_measuring(data)]
    for holder in (data, *data["parts"], *data.get("nets", []), *entries, *data.get("variants", {}).values()):
        holder.update({key: follow(holder[key]) for key in _NAMING if key in holder})
    for _, holder, key in _list_keyed(data):
        follows = key in ("serves", "settings")
        holder[key] = {follow(ref): follow(value) if follows else value for ref, value in holder[key].items()}


def renumber_layout(data: Json, refs: Mapping[str, str]) -> Json:
    """Gives a layout intent with the parts' new references. What has the wrong shape is left as it is."""

    def follow(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [follow(key, each) for each in value]
        if not isinstance(value, dict):
            return renumber(value, refs) if key in _LAYOUT_NAMING and isinstance(value, str) else value
        if key in _LAYOUT_KEYED:
            return {refs.get(ref, ref): each for ref, each in value.items()}
        return {name: follow(name, each) for name, each in value.items()}

    return {key: value if key == "keepOuts" else follow(key, value) for key, value in data.items()}


def prune_mentions(data: Json, before: Snapshot, after: Snapshot, pinouts: Pinouts) -> list[str]:
    """Drops the hints and settings of parts that are gone, and says so. Measurements are only named."""
    gone = before.parts.keys() - after.parts.keys()
    notes = []

    def drop(place: str, holder: Json, key: str, is_void: Callable[[str], bool]) -> None:
        for name in [*filter(is_void, holder.get(key, ()))]:
            notes.append(f"{name} was taken out of {place}.{key}.")
            holder[key].remove(name) if isinstance(holder[key], list) else holder[key].pop(name)

    for place, holder, key in _list_keyed(data):
        drop(place, holder, key, gone.__contains__)
    for name, variant in data.get("variants", {}).items():
        for key in ("dnp", "fit"):
            drop(f"variants.{name}", variant, key, gone.__contains__)
    hints, groups = data.get("hints", {}), [part["group"] for part in data["parts"]]
    members = [{pin.partition(".")[0] for pin in net.pins} for net in after.nets]
    drop("hints", hints, "serves", lambda ref: not any({ref, hints["serves"][ref]} <= on for on in members))
    if gone:
        drop("hints", hints, "groupOrder", lambda group: not find_group(group, groups))
    for index, note in enumerate(data.get("notes", ())):
        if groups and not find_group(note["group"], groups):
            notes.append(f"notes[{index}] moved to {groups[0]}, since {note['group']} has no part left.")
            note["group"] = groups[0]
    return [*notes, *_find_outdated_measurements(data, before, after, pinouts)]


def _find_outdated_measurements(
    data: Json, before: Snapshot, after: Snapshot, pinouts: Pinouts
) -> Iterator[str]:
    gone = before.parts.keys() - after.parts.keys()
    origin = match_nets(before.nets, after.nets)
    was = {pin: net for net in before.nets for pin in net.pins}
    now = {pin: origin.get(net, net) for net in after.nets for pin in net.pins}
    for place, entry in _list_measuring(data):
        for text in (str(entry[key]) for key in _NAMING if key in entry):
            if text.partition(".")[0] in gone:
                yield f"{place} names {text}, which is gone. Name another, or remove the entry."
            elif any(pin in was and was[pin] != now.get(pin) for pin in pinouts.resolve(text)):
                yield f"{place} names {text}, which is now on another net. Check that it still holds."


def _list_modes(data: Json) -> list[tuple[str, Json]]:
    conditions = data.get("conditions", {})
    modes = ((f"conditions.modes.{name}", mode) for name, mode in conditions.get("modes", {}).items())
    return [("conditions", conditions), *modes]


def _list_measuring(data: Json) -> Iterator[tuple[str, Json]]:
    for place, mode in _list_modes(data):
        for key in ("sources", "loads", "signals"):
            yield from ((f"{place}.{key}[{index}]", entry) for index, entry in enumerate(mode.get(key) or ()))
    yield from ((f"expect[{index}]", entry) for index, entry in enumerate(data.get("expect", ())))


def _list_keyed(data: Json) -> list[tuple[str, Json, str]]:
    """The objects whose keys are references, each by its place, its holder and its key there."""
    holders = [("hints", data.get("hints", {})), *_list_modes(data)]
    holders += [(f"variants.{name}", variant) for name, variant in data.get("variants", {}).items()]
    keys = ("serves", "sides", "settings", "draws", "values", "fields")
    return [(place, holder, key) for place, holder in holders for key in keys if key in holder]
