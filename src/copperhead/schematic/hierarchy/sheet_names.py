"""Names the sheets of a design that takes several.

Ensures: no two sheets share a name in any letter case, a file or a UUID.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from copperhead.design.circuit import TitleBlock
from copperhead.kicad.font import measure_text_width
from copperhead.schematic.figures.figure import SheetMark
from copperhead.schematic.hierarchy.listing import format_list
from copperhead.schematic.output.syntax import derive_sheet_uuid
from copperhead.schematic.pages.paging import TiledPage, measure_groups
from copperhead.schematic.pages.panel import Panel
from copperhead.schematic.weights import DEFAULT_WEIGHTS, SchematicWeights

_LONGEST_NAME = 40
_TITLE_ROOM = 60  # mm at the usual text size, which the title block's larger letters turn into its width


class ChildSheet(NamedTuple):
    name: str
    file: str  # none for a panel of sheet symbols, which stands on the root itself
    uuid: str
    panels: list[Panel]


def name_children(
    pages: list[TiledPage],
    stem: str,
    others: Sequence[SheetMark] = (),
    weights: SchematicWeights = DEFAULT_WEIGHTS,
) -> list[ChildSheet]:
    """Names each sheet after its groups. Trifling ones come and go without changing its UUID."""
    children: list[ChildSheet] = []
    sheets = Counter(group for page in pages for group in {tile.panel.owner for tile in page.tiles})
    for page in pages:
        panels = [tile.panel for tile in page.tiles]
        sizes = measure_groups([panel for panel in panels if not panel.isolated] or panels)
        groups = [group for group in sizes if sizes[group] > weights.trifling_group] or [*sizes]
        caption = _join_names(
            [_name_portion(group, panels) if sheets[group] > 1 else group for group in groups]
        )
        words = " ".join(re.sub(r"[^\w(),.+-]+", " ", caption).split())[:_LONGEST_NAME].strip() or "Sheet"
        taken: list[SheetMark | ChildSheet] = [*others, *children]
        name, file, count = words, name_file(stem, words), 1
        while any(other.file == file or other.name.casefold() == name.casefold() for other in taken):
            count += 1
            name, file = f"{words} {count}", name_file(stem, words, count)
        children.append(ChildSheet(name, file, derive_sheet_uuid(name), panels))
    return children


def _name_portion(group: str, panels: list[Panel]) -> str:
    """A group on several sheets is named with the first large block that each has."""
    own = [panel for panel in panels if panel.owner == group]
    largest = max(panel.width * panel.height for panel in own)
    chief = next(panel for panel in own if 2 * panel.width * panel.height >= largest)
    is_tagged = chief.heading and chief.heading.is_tagged
    return f"{group} - {chief.title}" if is_tagged else chief.title


def _join_names(names: list[str]) -> str:
    for shown in range(len(names), 0, -1):
        text = ", ".join(names[:shown]) + (f" +{len(names) - shown} more" if names[shown:] else "")
        if len(text) <= _LONGEST_NAME:
            return text
    return names[0]


def name_file(stem: str, words: str, count: int = 1) -> str:
    """Names the file of a sheet. `count` tells those of one name apart."""
    slug = re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-") or "sheet"
    return f"{stem}-{slug}{f'-{count}' if count > 1 else ''}.kicad_sch"


def build_title_block(captions: list[str], whole: TitleBlock) -> TitleBlock:
    """Adds what the sheet holds to the title or, after a long title, as a comment."""
    room = _TITLE_ROOM - measure_text_width(f"{whole.title}: ")
    if room >= min(_TITLE_ROOM / 2, measure_text_width(", ".join(captions))):
        return replace(whole, title=f"{whole.title}: {format_list(captions, room)[0]}")
    if len(whole.comments) < 4:
        return replace(whole, comments=(*whole.comments, *format_list(captions, _TITLE_ROOM)))
    return whole
