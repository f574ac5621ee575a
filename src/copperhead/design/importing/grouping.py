"""Sorts the parts of a schematic into groups: by sheet, and by the boxes drawn on it."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator

from copperhead.design.circuit import natural_key
from copperhead.design.intent.groups import to_group_key
from copperhead.geometry import Box
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.schematic.items import PlacedSymbol, SheetText
from copperhead.kicad.schematic.reader import Sheet

_MAIN = "Main"
_LONGEST_CAPTION = 40
_CAPTION_REACH = 6  # mm around a box


def group_parts(sheets: list[Sheet], netlist: Netlist) -> dict[str, list[str]]:
    """Lists each group's references, in the order of the sheets."""
    homes: dict[str, tuple[Sheet, PlacedSymbol]] = {}
    for sheet, part in sorted(((s, p) for s in sheets for p in s.parts), key=lambda pair: pair[1].unit):
        homes.setdefault(part.ref, (sheet, part))
    titles = _titles(sheets)
    tags = (find_group_tag(sheet, box) for sheet in sheets for box in sheet.rectangles)
    divided = {_words(tag.text) for tag in tags if tag}  # a revision may have added a plain box to one
    divided |= {_MAIN for sheet in sheets if any(map(is_block_caption, sheet.texts))}
    groups: dict[str, list[str]] = {}
    for sheet in sheets:
        parts = {ref: part for ref, (home, part) in homes.items() if home is sheet and ref in netlist.parts}
        for caption, refs in _on_sheet(sheet, parts):
            title = titles[sheet.name]
            name = caption or title
            if name not in divided:
                # The engine takes two spellings of a name for one group.
                taken = set(map(to_group_key, groups))
                names = [name, f"{title} {name}", *(f"{name} {n}" for n in range(2, len(groups) + 3))]
                name = next(one for one in names if to_group_key(one) not in taken)
            groups[name] = sorted([*groups.get(name, ()), *refs], key=natural_key)
    return groups


def _titles(sheets: list[Sheet]) -> dict[str, str]:
    paths = {sheet.name: [_words(name) for name in sheet.name.strip("/").split("/")] for sheet in sheets}
    uses = Counter(path[-1] for path in paths.values())
    return {
        name: " ".join(path[-1:] if uses[path[-1]] == 1 else path) or _MAIN for name, path in paths.items()
    }


def _words(text: str) -> str:
    return " ".join(re.sub(r"[_#*`]", " ", unescape_text(text).removesuffix(".kicad_sch")).split())


def _on_sheet(sheet: Sheet, parts: dict[str, PlacedSymbol]) -> Iterator[tuple[str, list[str]]]:
    """A group with no caption takes the sheet's name."""
    left = dict(parts)
    for box in sorted(sheet.rectangles, key=lambda box: box.width * box.height):
        inside = [ref for ref, part in left.items() if box.holds(part.at)]
        if inside and (caption := find_group_tag(sheet, box) or find_caption(sheet, box)):
            yield _MAIN if is_block_caption(caption) else _words(caption.text), inside
            left = {ref: part for ref, part in left.items() if ref not in inside}
    if left:
        yield "", list(left)


def find_group_tag(sheet: Sheet, box: Box) -> SheetText | None:
    """Finds the group's name in a functional block's box, as the engine writes it: top right, in italics."""
    tags = (text for text in sheet.texts if text.style.italic and text.style.align == "right")
    corner = box.right, box.top
    return next((t for t in tags if box.holds(t.at) and math.dist(t.at, corner) < _CAPTION_REACH), None)


def is_block_caption(text: SheetText) -> bool:
    """Tells whether it is written as the engine captions the blocks of a design's only group."""
    style = text.style
    return style.bold and style.italic and (style.align, style.baseline) == ("left", "center")


def find_caption(sheet: Sheet, box: Box) -> SheetText | None:
    """Finds the largest short text near the box's top left corner."""
    texts = [
        text
        for text in sheet.texts
        if box.grown(_CAPTION_REACH).holds(text.at) and 0 < len(text.text) <= _LONGEST_CAPTION
        if "${" not in text.text and to_group_key(text.text)
    ]
    return min(texts, key=lambda text: (-text.style.height, math.dist(text.at, box[:2])), default=None)
