"""Gives the parts of instances ordinary references, which stay whatever else changes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import count

from copperhead.design.blocks.resolution import Use
from copperhead.design.circuit import natural_key

_REFERENCE = re.compile(r"(?P<letters>.*?)(?P<number>\d{0,9})")
_RANGE = 100  # of numbers for each instance, as KiCad gives each sheet: R101, R201


def assign_references(
    uses: Iterable[Use], stored: Mapping[str, str], taken: Collection[str]
) -> dict[str, str]:
    """Maps each part's path, such as CH1/R1, to its reference. `taken` are those of the intent's own parts.

    What is stored for an instance that is gone is kept, so that no other part takes its place on the board.
    """
    parts = {
        top.path: [(f"{use.path}/{part.ref}", part.ref) for use in top.walk() for part in use.block.parts]
        for top in sorted(uses, key=lambda use: natural_key(use.path))
    }
    paths = {path for own in parts.values() for path, _ in own}
    found = {path: ref for path, ref in stored.items() if path in paths or ref not in taken}
    used = {ref.casefold() for ref in (*taken, *found.values())}
    for name, own in parts.items():
        known = [_split(ref)[1] // _RANGE for path, ref in found.items() if path.startswith(f"{name}/")]
        ranges = {_split(ref)[1] // _RANGE for ref in used}
        base = _RANGE * (min(known) if known else next(each for each in count(1) if each not in ranges))
        for path, local in sorted(own, key=lambda pair: (pair[0].count("/"), natural_key(pair[0]))):
            if path not in found:
                letters, number = _split(local)
                numbers = count(base + (number if 0 < number < _RANGE and path.count("/") == 1 else 1))
                found[path] = next(ref for n in numbers if (ref := f"{letters}{n}").casefold() not in used)
                used.add(found[path].casefold())
    return dict(sorted(found.items(), key=lambda pair: natural_key(pair[0])))


def _split(ref: str) -> tuple[str, int]:
    match = _REFERENCE.fullmatch(ref)
    return (match["letters"], int(match["number"] or 0)) if match else (ref, 0)
