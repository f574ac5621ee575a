"""Names the sheets of a design that takes several.

Ensures: no two sheets share a name in any letter case, a file or a UUID.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from copperhead.design.circuit import TitleBlock
from copperhead.kicad.font import measure_text_width
from copperhead.schematic.figures.figure import SheetMark
from copperhead.schematic.hierarchy.listing import format_list
from copperhead.schematic.output.syntax import derive_sheet_uuid
from copperhead.schematic.pages.paging import TiledPage
from copperhead.schematic.pages.panel import Panel

_LONGEST_NAME = 40
_TITLE_ROOM = 60  # mm at the usual text size, which the title block's larger letters turn into its width


class ChildSheet(NamedTuple):
    name: str
    file: str  # none for a panel of sheet symbols, which stands on the root itself
    uuid: str
    panels: list[Panel]


def name_children(pages: list[TiledPage], stem: str, others: Sequence[SheetMark] = ()) -> list[ChildSheet]:
    """Names each sheet after its first large group, so small ones come and go without changing its UUID."""
    children: list[ChildSheet] = []
    for page in pages:
        panels = [tile.panel for tile in page.tiles]
        largest = max(panel.width * panel.height for panel in panels)
        chief = next(panel for panel in panels if 2 * panel.width * panel.height >= largest)
        is_spread = any(
            tile.panel.owner == chief.owner for each in pages if each is not page for tile in each.tiles
        )
        caption = chief.title if is_spread else chief.owner
        words = " ".join(re.sub(r"[^\w().+-]+", " ", caption).split())[:_LONGEST_NAME].strip() or "Sheet"
        taken: list[SheetMark | ChildSheet] = [*others, *children]
        name, file, count = words, name_file(stem, words), 1
        while any(other.file == file or other.name.casefold() == name.casefold() for other in taken):
            count += 1
            name, file = f"{words} {count}", name_file(stem, words, count)
        children.append(ChildSheet(name, file, derive_sheet_uuid(name), panels))
    return children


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
