"""Keeps the notes and the title block in step. They are no part of the circuit, so they never conflict."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from copperhead.design.changes import Change
from copperhead.design.circuit import Circuit, Note
from copperhead.design.intent.note_schema import IntentNote
from copperhead.design.merging.intent_update import Json

_TITLE_KEYS = ("title", "date", "revision", "company")
_SHOWN = 50  # characters of a note


class Annotations(NamedTuple):
    title: Mapping[str, str] = {}
    notes: tuple[str, ...] = ()  # each by `hash_note`


def hash_note(note: Note) -> str:
    """Hashes a note's words, whichever group it is in. Stored agreements hold these."""
    return hashlib.sha256(json.dumps([note.text, note.table]).encode()).hexdigest()[:16]


def read_note(entry: Mapping[str, Any]) -> Note:
    """Reads one of a valid intent's notes."""
    return IntentNote.model_validate(entry).as_note()


def read_annotations(data: Json) -> Annotations:
    """Takes those of a valid intent's data."""
    hints = data.get("hints", {})
    title = {key: " ".join(str(hints[key]).split()) for key in _TITLE_KEYS if hints.get(key)}
    return Annotations(title, tuple(sorted(hash_note(read_note(each)) for each in data.get("notes", ()))))


def keep_changed(circuit: Circuit, base: Annotations, stated: Annotations) -> tuple[Circuit, list[str]]:
    """Gives the circuit with only the notes and title fields `stated` since `base`, and the notes gone."""
    block, left = circuit.title_block, Counter(base.notes)
    old: dict[str, Any] = {
        key: "" for key in _TITLE_KEYS if stated.title.get(key) in (None, base.title.get(key))
    }
    new = tuple(note for note in circuit.notes if not _take(left, note))
    return replace(circuit, title_block=replace(block, **old), notes=new), list(left.elements())


def take_in_annotations(data: Json, base: Annotations, drawn: Json) -> None:
    """Gives the intent's data what changed in `drawn`, the sheets' `hints` and `notes`, since `base`."""
    stated, shown = read_annotations(data), read_annotations(drawn)
    for key, text in shown.title.items():
        if text != base.title.get(key) == stated.title.get(key):
            data.setdefault("hints", {})[key] = text
    gone = Counter(base.notes) - Counter(shown.notes)
    new = Counter(shown.notes) - (Counter(base.notes) | Counter(stated.notes))
    for entry in [each for each in data.get("notes", ()) if _take(gone, read_note(each))]:
        data["notes"].remove(entry)
    for entry in [each for each in drawn.get("notes", ()) if _take(new, read_note(each))]:
        data.setdefault("notes", []).append(entry)


def list_annotation_changes(before: Json, after: Json) -> Iterator[Change]:
    """Lists how the notes and the title block differ between two valid intents."""
    was, now = read_annotations(before), read_annotations(after)
    for key, text in now.title.items():
        if text != was.title.get(key):
            yield Change("changed", (), f'Title block: {key} set to "{text}"')
    for data, others, added in ((before, Counter(now.notes), False), (after, Counter(was.notes), True)):
        notes = map(read_note, data.get("notes", ()))
        yield from (_describe_note(note, added=added) for note in notes if not _take(others, note))


def _describe_note(note: Note, *, added: bool) -> Change:
    words = note.words if len(note.words) <= _SHOWN else f"{note.words[: _SHOWN - 3]}..."
    return Change("added" if added else "removed", (), f'Note {"added" if added else "removed"}: "{words}"')


def _take(hashes: Counter[str], note: Note) -> bool:
    """Counts the note off, if it is among them."""
    if found := hashes[key := hash_note(note)] > 0:
        hashes[key] -= 1
    return found
