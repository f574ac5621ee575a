"""Gathers everything that is wrong with an intent, so that its author can fix it in one go."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from copperhead.errors import CopperheadError
from copperhead.words import join_and, pluralise

Place = tuple[str | int, ...]  # the keys and list positions that lead to a value
# For a part or a net that a block brought, by its place: its instance's place, and its path.
Origins = dict[Place, tuple[Place, str]]

_SHOWN = 200


class IntentFault(NamedTuple):
    place: Place
    message: str  # what is wrong, then the fix
    owner: str = ""  # the reference or name by which the author knows that place

    def __str__(self) -> str:
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.place)
        owner = f" ({self.owner})" if self.owner else ""
        return f"{path.removeprefix('.')}{owner}: {self.message}" if path else self.message


class IntentError(CopperheadError):
    """`faults` holds each fault as a line of text; the message numbers them."""

    def __init__(self, faults: Iterable[IntentFault]) -> None:
        self.faults = [str(fault) for fault in faults]
        count = len(self.faults)
        lines = [f"{number}. {fault}" for number, fault in enumerate(self.faults[:_SHOWN], 1)]
        if count > _SHOWN:
            lines.append(f"... and {count - _SHOWN} more.")
        heading = f"The intent has {pluralise(count, 'fault')}:"
        super().__init__("\n".join([heading, *lines, "Fix the intent and draft again."]))


class Faults:
    """Keeps one fault for a place: whatever else is found at or below it would only follow from that one."""

    def __init__(self, known: Iterable[IntentFault] = ()) -> None:
        self._found = {fault.place: fault for fault in known}

    def add(self, place: Place, message: str, owner: str = "") -> None:
        """Records a fault, unless its place or one around it has one already."""
        if not any(place[:depth] in self._found for depth in range(1, len(place) + 1)):
            self._found[place] = IntentFault(place, message, owner)

    @property
    def fill_the_message(self) -> bool:
        """Any more are only counted, so a slow search for their fix would be wasted."""
        return len(self._found) >= _SHOWN

    def raise_any(self, origins: Origins | None = None) -> None:
        """Raises IntentError if any fault was recorded. One in a block is laid to its instance."""

        def trace(fault: IntentFault) -> IntentFault:
            if not origins or fault.place[:2] not in origins:
                return fault
            place, path = origins[fault.place[:2]]
            key = next((step for step in fault.place[2:3]), "")
            return IntentFault(place, fault.message, f"{key} of {path}" if key else path)

        if self._found:
            raise IntentError(map(trace, self._found.values()))


def find_nearest(word: str, choices: Iterable[str], limit: int = 3, least: int = 60) -> list[str]:
    """Finds the choices that are at least `least` per cent like the word, the best first."""
    from rapidfuzz import fuzz, process, utils  # slow to import, and a sound intent never needs it

    matches = process.extract(
        word,
        sorted(set(choices)),
        scorer=fuzz.ratio,
        processor=utils.default_process,
        score_cutoff=least,
        limit=limit,
    )
    return [match[0] for match in matches]


def format_suggestions(words: Sequence[str]) -> str:
    """Words a "Did you mean" for a message, or nothing if there are no words."""
    return f" Did you mean {join_and(words, 'or')}?" if words else ""
