"""Sorts the parts of a schematic into groups: by sheet, by the boxes drawn on it, or by their wiring."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from copperhead.design.analysis.parts.roles import Role, infer_role_from_prefix
from copperhead.design.circuit import natural_key
from copperhead.design.intent.groups import to_group_key
from copperhead.geometry import Box
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.schematic.items import PlacedSymbol, SheetText
from copperhead.kicad.schematic.reader import Sheet

_READ_AT_A_GLANCE = 30  # parts; a sheet with no more stays one group
_LEAST = 5  # parts that are worth a box, unless one of them is large
_LARGE = 20  # pins
_LONGEST_CAPTION = 40
_CAPTION_REACH = 6  # mm around a box

_Parts = dict[str, PlacedSymbol]


def group_parts(sheets: list[Sheet], netlist: Netlist, supplies: Collection[str]) -> dict[str, list[str]]:
    """Lists each group's references, in the order of the sheets. `supplies` are pins such as `U1.8`."""
    signals = [
        {pin.ref for pin in net.pins} for net in netlist.nets if net.pins and str(net.pins[0]) not in supplies
    ]
    homes: dict[str, tuple[Sheet, PlacedSymbol]] = {}
    for sheet, part in sorted(((s, p) for s in sheets for p in s.parts), key=lambda pair: pair[1].unit):
        homes.setdefault(part.ref, (sheet, part))
    titles = _titles(sheets)
    groups: dict[str, list[str]] = {}
    for sheet in sheets:
        parts = {ref: part for ref, (home, part) in homes.items() if home is sheet and ref in netlist.parts}

        for caption, refs in _on_sheet(sheet, parts, signals):
            title = titles[sheet.name]
            name = caption or title
            # The engine takes two spellings of a name for one group.
            taken = set(map(to_group_key, groups))
            names = [name, f"{title} {name}", *(f"{name} {n}" for n in range(2, len(groups) + 3))]
            groups[next(one for one in names if to_group_key(one) not in taken)] = sorted(
                refs, key=natural_key
            )
    return groups


def _titles(sheets: list[Sheet]) -> dict[str, str]:
    paths = {sheet.name: [_words(name) for name in sheet.name.strip("/").split("/")] for sheet in sheets}
    uses = Counter(path[-1] for path in paths.values())
    return {
        name: " ".join(path[-1:] if uses[path[-1]] == 1 else path) or "Main" for name, path in paths.items()
    }


def _words(text: str) -> str:
    return " ".join(re.sub(r"[_#*`]", " ", unescape_text(text).removesuffix(".kicad_sch")).split())


def _on_sheet(sheet: Sheet, parts: _Parts, signals: list[set[str]]) -> Iterator[tuple[str, list[str]]]:
    """A group with no caption takes the sheet's name."""
    left = dict(parts)
    for box in sorted(sheet.rectangles, key=lambda box: box.width * box.height):
        inside = [ref for ref, part in left.items() if box.holds(part.at)]
        if inside and (caption := find_caption(sheet, box)):
            yield _words(caption.text), inside
            left = {ref: part for ref, part in left.items() if ref not in inside}
    hardware = [
        ref for ref in left if infer_role_from_prefix(ref) is Role.MECHANICAL or not left[ref].symbol.pins
    ]
    if hardware and len(left) > _READ_AT_A_GLANCE:
        yield "Mechanical", hardware
        left = {ref: part for ref, part in left.items() if ref not in hardware}
    clusters = _clusters(left, signals) if len(left) > _READ_AT_A_GLANCE else {}
    if len(clusters) > 1:
        for hub in sorted(clusters, key=lambda hub: left[hub].at):
            yield f"{hub} {_words(left[hub].value)}"[:_LONGEST_CAPTION].strip(), clusters[hub]
    elif left:
        yield "", list(left)


def find_caption(sheet: Sheet, box: Box) -> SheetText | None:
    """Finds the largest short text near the box's top left corner."""
    texts = [
        text
        for text in sheet.texts
        if box.grown(_CAPTION_REACH).holds(text.at) and 0 < len(text.text) <= _LONGEST_CAPTION
        if "${" not in text.text and to_group_key(text.text)
    ]
    return min(texts, key=lambda text: (-text.style.height, math.dist(text.at, box[:2])), default=None)


def _clusters(parts: _Parts, signals: list[set[str]]) -> dict[str, list[str]]:
    """Small parts go with the chip or connector that they are wired to, or else drawn beside."""
    links: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for net in signals:
        here = sorted(net & parts.keys())
        for one, other in ((one, other) for one in here for other in here if one != other):
            links[one][other] += 1 / (len(here) - 1)
    pins = {ref: len(part.symbol.pins) for ref, part in parts.items()}
    owner = {ref: ref for ref in sorted(parts, key=natural_key) if _is_hub(ref, pins[ref])}
    if not owner:
        return {}

    def apart(one: str, other: str) -> float:
        return math.dist(parts[one].at, parts[other].at)

    waiting = [ref for ref in sorted(parts, key=natural_key) if ref not in owner]
    while waiting:
        wired = [(ref, other) for ref in waiting for other in links[ref] if other in owner]
        pairs = wired or [(ref, other) for ref in waiting for other in owner]
        ref, other = min(pairs, key=lambda pair: apart(*pair))
        owner[ref] = owner[other]
        waiting.remove(ref)
    clusters: dict[str, list[str]] = defaultdict(list)
    for ref, hub in owner.items():
        clusters[hub].append(ref)
    for hub in sorted(clusters, key=lambda hub: (pins[hub], natural_key(hub))):
        if len(clusters[hub]) < _LEAST and pins[hub] < _LARGE and len(clusters) > 1:
            members = clusters.pop(hub)
            ranks = {
                other: (
                    -sum(links[ref].get(end, 0) for ref in members for end in refs),
                    min(apart(hub, ref) for ref in refs),
                )
                for other, refs in clusters.items()
            }
            clusters[min(ranks, key=lambda other: ranks[other])] += members
    return dict(clusters)


def _is_hub(ref: str, pins: int) -> bool:
    role = infer_role_from_prefix(ref)
    return (role is None and pins > 2) or (role is Role.CONNECTOR and pins > 4)
