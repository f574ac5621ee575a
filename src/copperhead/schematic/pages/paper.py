"""Paper sizes, and the room that KiCad's default frame and title block leave on them."""

from __future__ import annotations

import math
from typing import NamedTuple

from copperhead.schematic.figures.cells import STEP

ORIGIN = 11  # steps from the page's top left corner to the first box
_FRAME, _TITLE_WIDTH, _TITLE_HEIGHT = 13.5, 121.5, 45.5  # mm from the page's edges, with a little air


class Paper(NamedTuple):
    name: str
    width_mm: float
    height_mm: float

    @property
    def width(self) -> int:
        return _to_steps(self.width_mm - _FRAME)

    @property
    def height(self) -> int:
        return _to_steps(self.height_mm - _FRAME)

    @property
    def width_beside_title(self) -> int:
        return _to_steps(self.width_mm - _TITLE_WIDTH)

    @property
    def height_above_title(self) -> int:
        return _to_steps(self.height_mm - _TITLE_HEIGHT)

    @property
    def a4s(self) -> float:
        return self.width_mm * self.height_mm / (297 * 210)

    def holds(self, width: int, height: int) -> bool:
        """Tells whether a box of this size fits above the title block or beside it."""
        above = width <= self.width and height <= self.height_above_title
        return above or (width <= self.width_beside_title and height <= self.height)


def _to_steps(mm: float) -> int:
    return math.floor(mm / STEP) - ORIGIN


PAPERS = {
    paper.name: paper
    for paper in (
        Paper("A5", 210, 148),
        Paper("A4", 297, 210),
        Paper("A3", 420, 297),
        Paper("A2", 594, 420),
        Paper("A1", 841, 594),
        Paper("A0", 1189, 841),
        Paper("A", 279.4, 215.9),
        Paper("B", 431.8, 279.4),
        Paper("C", 558.8, 431.8),
        Paper("D", 863.6, 558.8),
        Paper("E", 1117.6, 863.6),
        Paper("USLetter", 279.4, 215.9),
        Paper("USLegal", 355.6, 215.9),
        Paper("USLedger", 431.8, 279.4),
    )
}
USUAL = (PAPERS["A4"], PAPERS["A3"])


def choose_paper(width: int, height: int) -> Paper:
    """Chooses the smallest paper for something that cannot be divided."""
    for name in ("A4", "A3", "A2", "A1", "A0"):
        if PAPERS[name].holds(width, height):
            return PAPERS[name]
    wide, high = (math.ceil((steps + ORIGIN + 1) * STEP) for steps in (width, height))
    return Paper("User", max(297, wide + _FRAME), max(210, high + _TITLE_HEIGHT))


class _PlainPaper(Paper):
    """With no title block."""

    @property
    def width_beside_title(self) -> int:
        return self.width

    @property
    def height_above_title(self) -> int:
        return self.height


def build_paper(width: int, height: int) -> Paper:
    """Makes up a paper that holds no larger box than this."""
    wide, high = ((steps + ORIGIN + 0.5) * STEP + _FRAME for steps in (width, height))
    return _PlainPaper("User", wide, high)
