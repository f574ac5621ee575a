"""A group's drawing, ready for a box on a page."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from copperhead.kicad.font import measure_text_width
from copperhead.kicad.markup import escape_text
from copperhead.schematic.figures.cells import STEP, Cell, Rect
from copperhead.schematic.figures.figure import Figure, SheetMark, UnitMark

CAPTION_SIZE = 2.54
CAPTION_HEIGHT = 4
PADDING = 3  # above and below; like the next, it is the least, for a page that is full
_SIDE_PADDING = 2


class LineEnd(NamedTuple):
    """Where a label or a rail's symbol ends a horizontal line, with nothing beyond it."""

    net: str
    y: int
    is_rail: bool


class Heading(NamedTuple):
    """What a functional block's box says: its name as the caption, and its group's in the other corner."""

    group: str
    block: str
    is_tagged: bool = True  # the only group of a design goes without saying


@dataclass(frozen=True, eq=False)
class Panel:
    """The figure's top left corner is at the origin. `width` and `height` are those of its least box."""

    group: str
    caption: str
    figure: Figure
    content: Cell
    entering: tuple[LineEnd, ...] = ()
    leaving: tuple[LineEnd, ...] = ()
    isolated: bool = False  # connects to nothing but ground, so it has no place in the flow
    family: str = ""  # shared by groups that are copies of each other
    heading: Heading | None = None  # if `group` is a block of one of the author's groups

    @property
    def owner(self) -> str:
        """The author's group."""
        return self.heading.group if self.heading else self.group

    @property
    def title(self) -> str:
        """The caption as it is written."""
        return self.heading.block + self.caption.removeprefix(self.group) if self.heading else self.caption

    @cached_property
    def width(self) -> int:
        tag = (
            measure_text_width(escape_text(f"  {self.owner}"))
            if self.heading and self.heading.is_tagged
            else 0
        )
        caption = math.ceil((measure_text_width(escape_text(self.title), CAPTION_SIZE) + tag) / STEP)
        return max(add_padding(self.content)[0], caption + 2 * PADDING)

    @cached_property
    def height(self) -> int:
        return add_padding(self.content)[1]

    @cached_property
    def refs(self) -> list[str]:
        own = dict.fromkeys(mark.ref for mark in self.figure.marks if isinstance(mark, UnitMark))
        return [*own, *(ref for sheet in self.sheets for ref in sheet.refs)]

    @cached_property
    def sheets(self) -> list[SheetMark]:
        return [mark for mark in self.figure.marks if isinstance(mark, SheetMark)]


class Tile(NamedTuple):
    panel: Panel
    box: Rect


def add_padding(content: Cell) -> Cell:
    """Gives the size of the least box round this content."""
    return content[0] + 2 * _SIDE_PADDING, content[1] + CAPTION_HEIGHT + 2 * PADDING


def strip_padding(box: Cell) -> Cell:
    """Gives the size of the largest content of this box."""
    return box[0] - 2 * _SIDE_PADDING, box[1] - CAPTION_HEIGHT - 2 * PADDING
