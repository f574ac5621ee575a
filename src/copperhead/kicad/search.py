"""Finds symbols and footprints by words, best match first."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from copperhead.kicad.index import Entry, entries, footprint_names
from copperhead.kicad.libraries import Libraries

_WORD = re.compile(r"[^\s,;:]+")
_TOKEN = re.compile(r"[^\W_]+(?:\.\d+[a-z]*)?")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_LEAST_FAMILY = 4  # characters that a name must share with a longer part number


@dataclass(frozen=True)
class Match:
    id: str  # Library:Name
    description: str
    footprint: str = ""  # a symbol's own, if it has one


def search_symbols(libraries: Libraries, words: str, limit: int = 20) -> list[Match]:
    return _search(entries(libraries, "symbols"), words, limit)


def search_footprints(libraries: Libraries, words: str, limit: int = 20) -> list[Match]:
    return _search(entries(libraries, "footprints"), words, limit)


def similar_symbols(libraries: Libraries, lib_id: str, limit: int = 3) -> list[str]:
    """What an id that does not exist may have meant. These are for the author to judge, never to stand in."""
    candidates = entries(libraries, "symbols")
    name = lib_id.rpartition(":")[2].casefold()
    # A guess such as Device:Resistor is often the description of what was meant.
    described = [entry.id for entry in candidates if name and entry.description.casefold() == name]
    return list(dict.fromkeys(described[:1] + _similar([entry.id for entry in candidates], lib_id, limit)))[
        :limit
    ]


def similar_footprints(libraries: Libraries, fp_id: str, limit: int = 3) -> list[str]:
    return _similar(footprint_names(libraries), fp_id, limit)


def _search(candidates: list[Entry], query: str, limit: int) -> list[Match]:
    words = [_Word(word) for word in dict.fromkeys(_WORD.findall(_spaced(query[:200])))]
    ranked = []
    for entry in candidates:
        name, about = (
            _spaced(entry.name),
            f"{entry.library} {entry.description} {entry.keywords}".casefold(),
        )
        scores = [word.score(name, about) for word in words]
        if any(scores):
            whole = 100 * (query.strip().casefold() in (entry.name.casefold(), entry.id.casefold()))
            ranked.append((scores.count(0), -sum(scores) - whole - _plainness(entry, words), entry.id, entry))
    # Those that meet the most words push out the rest.
    fewest = min((row[0] for row in ranked), default=0)
    best = [row[-1] for row in sorted(ranked) if row[0] == fewest][:limit]
    if not best and words:
        by_id = {entry.id: entry for entry in candidates}
        best = [by_id[found] for found in _similar(by_id, query.strip()[:200], limit)]
    return [Match(entry.id, entry.description, entry.footprint) for entry in best]


def _spaced(text: str) -> str:
    """MountingHole is two words."""
    return _HUMP.sub("_", text).casefold()


class _Word:
    def __init__(self, text: str) -> None:
        self.text = text
        pieces = [re.escape(piece) for piece in _TOKEN.findall(text)] or [re.escape(text)]
        # USB-C finds USB_C, and op-amp finds opamp.
        self._clue = max(_TOKEN.findall(text) or [text], key=len)
        spelling = r"[\W_]?".join(pieces)
        self._anywhere = re.compile(spelling)
        self._alone = re.compile(rf"(?<![^\W_]){spelling}(?![^\W_])")
        self._leading = re.compile(rf"(?<![^\W_]){spelling}")

    def score(self, name: str, about: str) -> float:
        if self._clue in name:
            if self._anywhere.fullmatch(name):
                return 20
            if self._alone.search(name):
                return 12 + 2 * name.startswith(self._clue)
            if len(self.text) > 2 and self._anywhere.search(name):
                return 10 if self._anywhere.match(name) else 6
        if self._clue in about:
            if self._alone.search(about):
                return 12 if self._alone.match(about.partition(" ")[2]) else 7
            if len(self.text) > 2 and self._leading.search(about):
                return 4
        return 9 + len(name) / len(self.text) if name[:3] == self.text[:3] and _covers(name, self.text) else 0


def _covers(name: str, number: str) -> bool:
    """Whether an order number is of the family that a name stands for: STM32F103C8Tx for STM32F103C8T6."""
    pattern = re.escape(name).replace("x", ".")
    return len(name) >= _LEAST_FAMILY and any(map(str.isdigit, name)) and bool(re.match(pattern, number))


def _plainness(entry: Entry, words: list[_Word]) -> float:
    """Among equals, the generic part comes before its variants."""
    generic = entry.library in ("Device", "Connector", "Connector_Generic", "Switch", "Mechanical")
    in_library = any(word.text in entry.library.casefold().split("_") for word in words)
    return 3 * generic + in_library - min(len(entry.name), 60) / 10 + (entry.description.count(" ") < 3)


def _similar(ids: Iterable[str], wanted: str, limit: int) -> list[str]:
    from rapidfuzz import fuzz

    nickname, _, name = wanted.casefold().strip().rpartition(":")
    nickname = re.sub(r"\.(pretty|kicad_sym)$", "", nickname)
    name = name.removesuffix(".kicad_mod")
    ranked = []
    for candidate in ids:
        library, _, own = candidate.casefold().partition(":")
        score = fuzz.ratio(name, own)
        if (
            own != name
            and own[:3] == name[:3]
            and len(name) > 2
            and (own.startswith(name) or _covers(own, name))
        ):
            score = 85 + score / 10
        if score >= 70:
            ranked.append((own != name, -score - fuzz.ratio(nickname, library) / 20, candidate))
    ranked.sort()
    same_name = [candidate for differs, _, candidate in ranked if not differs]
    return (same_name or [candidate for _, _, candidate in ranked])[:limit]
