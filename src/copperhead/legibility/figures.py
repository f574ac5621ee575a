"""What a placed symbol draws. The work is done once for each library symbol and orientation."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from copperhead.geometry import Box, Point, Segment, merge_boxes
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.schematic.items import PlacedPin, PlacedSymbol
from copperhead.legibility.spatial import measure_extent
from copperhead.legibility.text_extents import TextExtent, measure_symbol_texts

_SMALL = 3  # a small part has at most this many pins


class SymbolGraphics(NamedTuple):
    """Measured from the symbol's origin."""

    body: Box | None
    strokes: list[Segment]  # the outline and the pins
    ink: list[TextExtent]
    reach: Box  # around all of these
    pin_count: int  # of the whole package


@dataclass(frozen=True, eq=False)
class DrawnSymbol:
    placed: PlacedSymbol
    shape: SymbolGraphics
    body: Box | None
    reach: Box
    pins: list[PlacedPin]  # those that a reader sees, and a power symbol's own

    @property
    def ref(self) -> str:
        return self.placed.ref

    @property
    def name(self) -> str:
        """A power symbol is known by its net, since its reference is never shown."""
        return f"the {self.placed.value} symbol" if self.placed.is_power else self.ref

    @property
    def bulk(self) -> Box:
        return self.body or self.reach

    @property
    def centre(self) -> Point:
        return self.bulk.centre

    @property
    def is_small(self) -> bool:
        return self.shape.pin_count <= _SMALL


_shapes: WeakKeyDictionary[Symbol, dict[tuple[object, ...], SymbolGraphics]] = WeakKeyDictionary()


def draw_symbol(placed: PlacedSymbol) -> DrawnSymbol:
    """Measures what a placed symbol draws."""
    known = _shapes.setdefault(placed.symbol, {})
    key = placed.unit, placed.orientation, placed.is_power, *placed.alternates.items()
    if key not in known:
        known[key] = _shape(placed)
    shape = known[key]
    pins = [pin for pin in placed.pins if placed.is_power or not pin.pin.hidden]
    body = shape.body and shape.body.moved(*placed.at)
    return DrawnSymbol(placed, shape, body, shape.reach.moved(*placed.at), pins)


def list_part_refs(figures: Iterable[DrawnSymbol]) -> tuple[str, ...]:
    """Lists each reference once, leaving out power symbols."""
    return tuple(dict.fromkeys(figure.ref for figure in figures if not figure.placed.is_power))


def _shape(placed: PlacedSymbol) -> SymbolGraphics:
    symbol, unit, turn = placed.symbol, placed.unit, placed.orientation
    outlines = [[turn.apply(point) for point in line] for line in symbol.outlines(unit)]
    strokes = [stroke for line in outlines for stroke in pairwise(line)]
    pins = (pin for pin in symbol.unit_pins(unit) if placed.is_power or not pin.hidden)
    body = Box.around(point for line in outlines for point in line) if outlines else None
    legs = [(turn.apply(pin.at), turn.apply(pin.root)) for pin in pins]
    ink = list(measure_symbol_texts(symbol, unit, turn, placed.alternates))
    boxes = [*([body] if body else []), *map(measure_extent, legs), *(line.box for line in ink)]
    reach = merge_boxes(boxes) if boxes else Box(0, 0, 0, 0)
    return SymbolGraphics(body, strokes + legs, ink, reach, len({pin.number for pin in symbol.pins}))
