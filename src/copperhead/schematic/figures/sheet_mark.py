"""The symbol of a sheet that is used several times."""

from __future__ import annotations

from typing import NamedTuple

from copperhead.schematic.figures.cells import Cell


class SheetPin(NamedTuple):
    text: str
    shape: str
    offset: Cell  # on the left edge or the right


class SheetMark(NamedTuple):
    at: Cell  # its top left corner
    size: Cell
    name: str
    file: str
    pins: tuple[SheetPin, ...]
    refs: tuple[str, ...]  # of the parts on it
