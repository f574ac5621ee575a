"""A transistor seen as a link from the top of its channel to the bottom, so that it can stand in a column."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from copperhead.design.analysis.parts.roles import Role, infer_polarity
from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction
from copperhead.schematic.figures.fields import place_fields
from copperhead.schematic.figures.shape import DrawingContext, Shape, TextSide
from copperhead.schematic.figures.symbol_stubs import draw_stubs
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.patterns.single import ORIENTATIONS


class Channel(Element):
    def __init__(self, transistor: Element, high: UnitTerminal, low: UnitTerminal) -> None:
        super().__init__(transistor.units, transistor.terminals)
        self.transistor, self.high, self.low = transistor, high, low
        self.control = next(terminal for terminal in self.terminals if terminal.is_input)

    @cached_property
    def poles(self) -> tuple[UnitTerminal, UnitTerminal]:
        return self.high, self.low

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws the transistor on its own."""
        return self.transistor.draw_shapes(context)

    def draw_along(
        self, first: UnitTerminal, direction: Direction, text: TextSide, context: DrawingContext
    ) -> Shape | None:
        """Draws it vertical, with its base away from the text."""
        wanted = (UP, LEFT if text == TextSide.RIGHT else RIGHT)
        turn = next(
            t
            for t in ORIENTATIONS
            if (t.apply(first.pin.outward), t.apply(self.control.pin.outward)) == wanted
        )
        reach = dict.fromkeys((UP, DOWN), len(self.units[0].note))
        return place_fields(
            self.units[0], turn, draw_stubs(self.units[0], turn, context, reach), context.weights, text
        )


def match_channel(element: Element, height: Mapping[DrawnNet, float]) -> Channel | None:
    """Sees a transistor as a channel, with its higher end on top; None for anything else."""
    unit = element.units[0]
    ends = {terminal.pin.outward: terminal for terminal in element.terminals if not terminal.is_input}
    if unit.role != Role.TRANSISTOR or len(element.terminals) != 3 or set(ends) != {UP, DOWN}:
        return None
    if not any(terminal.is_input for terminal in element.terminals):
        return None
    high, low = ends[UP], ends[DOWN]
    is_valve = low.pin.name.upper().startswith("K")
    if (high.at[0] != low.at[0] and not is_valve) or len(element.nets) < 2 or high.net is low.net:
        return None
    if is_valve:  # it conducts one way only
        return Channel(element, high, low)
    fall = height.get(high.net, 0) - height.get(low.net, 0)
    known = (
        high.net in height and low.net in height and abs(fall) > (0.3 if infer_polarity(unit.part) else 0.02)
    )
    reversed_by_name = (high.pin.name[:1].upper() in ("E", "S")) != (infer_polarity(unit.part) == "P")
    return Channel(element, *((low, high) if (fall < 0 if known else reversed_by_name) else (high, low)))
