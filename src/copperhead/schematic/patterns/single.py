"""One unit of one part, in each way that it may be turned."""

from __future__ import annotations

import math
from collections.abc import Hashable
from functools import cached_property

from copperhead.design.analysis.parts.roles import Role, infer_polarity
from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction, Orientation, reverse_direction
from copperhead.schematic.figures.cells import dot, get_cross_axis, minus
from copperhead.schematic.figures.fields import place_fields
from copperhead.schematic.figures.marks import measure_text
from copperhead.schematic.figures.shape import DrawingContext, Shape, TextSide
from copperhead.schematic.figures.symbol_stubs import draw_stubs
from copperhead.schematic.figures.units import Unit, UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.patterns.orientation_cost import score_orientation
from copperhead.schematic.patterns.two_terminal import draw_two_terminal
from copperhead.schematic.weights import SchematicWeights

# From the least to the most disturbing.
ORIENTATIONS = [
    Orientation(*turn)
    for turn in ((0, ""), (0, "y"), (0, "x"), (180, ""), (90, ""), (270, ""), (90, "x"), (90, "y"))
]
_AROUND = (
    TextSide.ABOVE,
    TextSide.TOP_CORNER,
    TextSide.BOTTOM_CORNER,
    TextSide.BELOW,
    TextSide.RIGHT,
    TextSide.LEFT,
)


class Single(Element):
    def __init__(self, unit: Unit) -> None:
        super().__init__([unit], unit.terminals)
        self.unit = unit
        self._bare: dict[Hashable, Shape] = {}

    @cached_property
    def poles(self) -> tuple[UnitTerminal, UnitTerminal] | None:
        if self.unit.role in (Role.IC, Role.TRANSISTOR, Role.CONNECTOR) or self.unit.pin_count > 4:
            return None
        for a in self.terminals:
            for b in self.terminals:
                in_line = not dot(minus(a.at, b.at), get_cross_axis(a.pin.outward))
                if in_line and a.pin.outward == reverse_direction(b.pin.outward) and a.net is not b.net:
                    rest = [other.net for other in self.terminals if other not in (a, b)]
                    if self._needs_no_wire(rest, a, b):
                        return a, b
        return None

    def _needs_no_wire(self, nets: list[DrawnNet], a: UnitTerminal, b: UnitTerminal) -> bool:
        """A crystal's case and a rheostat's wiper leave it a plain link."""
        if self.unit.role == Role.CRYSTAL:
            return all(net.is_ground for net in nets)
        return not nets or (self.unit.role == Role.POTENTIOMETER and nets[0] in (a.net, b.net))

    @cached_property
    def is_hub(self) -> bool:
        many = self.unit.pin_count > (3 if self.unit.role == Role.CONNECTOR else 4)
        return not self.is_stage and (many or self.unit.role == Role.IC)

    @cached_property
    def is_stage(self) -> bool:
        return self.is_amplifier or self.unit.role == Role.TRANSISTOR

    @cached_property
    def loop(self) -> list[UnitTerminal]:
        """A follower's output and the input that it is tied to."""
        outputs = [t for t in self.terminals if t.pin.type == "output" and self.is_amplifier]
        tied = [t for t in self.terminals if t.pin.outward == LEFT and any(t.net is o.net for o in outputs)]
        return outputs + tied if tied else []

    @cached_property
    def joined(self) -> list[UnitTerminal]:
        return self.loop  # even if it makes a rail

    @property
    def is_passive(self) -> bool:
        return self.poles is not None

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws each orientation that suits the unit's role."""
        found = draw_two_terminal(self, context) if self.poles else self._draw_orientations(context)
        if not found:
            shape = place_fields(
                self.unit,
                ORIENTATIONS[0],
                draw_stubs(self.unit, ORIENTATIONS[0], context),
                context.weights,
                TextSide.OUTSIDE,
            )
            found = [shape] if shape else []
        return found

    def draw_along(
        self, first: UnitTerminal, direction: Direction, text: TextSide, context: DrawingContext
    ) -> Shape | None:
        """Draws the cheapest orientation that runs this way."""
        turns = [
            turn for turn in ORIENTATIONS if turn.apply(first.pin.outward) == reverse_direction(direction)
        ]
        if len(self.terminals) == 2:
            turns = turns[:1]
        shapes = (
            place_fields(self.unit, turn, self._draw_bare(turn, text, context), context.weights, text)
            for turn in turns
        )
        return min(filter(None, shapes), key=lambda shape: shape.cost, default=None)

    def _draw_bare(self, turn: Orientation, text: TextSide, context: DrawingContext) -> Shape:
        """The stubs are made long enough for text that lies on them, and for a note beside them."""
        reach = dict.fromkeys((UP, DOWN), len(self.unit.note))
        if text == TextSide.INLINE:
            reach = {
                LEFT: math.ceil(self.unit.reference_width),
                RIGHT: math.ceil(measure_text(self.unit.part.value)) + 1,
            }
        key = turn, text == TextSide.INLINE, tuple(terminal in context.wired for terminal in self.terminals)
        if key not in self._bare:
            self._bare[key] = draw_stubs(self.unit, turn, context, reach, in_line=text == TextSide.INLINE)
        return self._bare[key]

    def _draw_orientations(self, context: DrawingContext) -> list[Shape]:
        found = []
        for turn, cost in self._score_orientations(context).items():
            bare = draw_stubs(self.unit, turn, context)
            for extra, places in enumerate(self._list_text_sides(turn)):
                if shape := place_fields(self.unit, turn, bare, context.weights, *places):
                    shape.cost += cost + context.weights.text_second_choice * extra
                    if self.unit.pin_count <= 3 and self.unit.role not in (Role.CONNECTOR, Role.IC):
                        pins = [(each.net, turn.apply(each.pin.outward)) for each in self.terminals]
                        shape.cost += score_orientation(shape, pins, context)
                    found.append(shape)
        return found

    def _score_orientations(self, context: DrawingContext) -> dict[Orientation, int]:
        weights = context.weights
        role, pins = self.unit.role, self.unit.pin_count
        plain, mirrored, flipped, upside_down = ORIENTATIONS[:4]
        if not self.terminals:
            return {plain: 0}
        if role == Role.CONNECTOR:
            mirror, flip = weights.mirrored_connector, weights.flipped_connector
            costs = {plain: 0, mirrored: mirror}
            if pins <= 2:
                costs |= {flipped: flip, upside_down: flip + mirror}
            wanted = context.facing.get(self.unit.part.ref)
            return {
                turn: cost + (weights.connector_facing_away if self._faces_away(turn, wanted) else 0)
                for turn, cost in costs.items()
            }
        on_line = not context.carriers.isdisjoint(self.terminals)
        if role == Role.TRANSISTOR:
            return self._score_transistor(on_line, weights)
        if self.is_amplifier:
            return {plain: 0, flipped: weights.flipped_amplifier, mirrored: weights.reversed_ic}
        if role == Role.IC or pins > 4:
            wired = any(terminal in context.wired for terminal in self.terminals)
            mirror = weights.reversed_ic if on_line else weights.mirrored_ic
            if on_line and any(t.net.is_ground and t.pin.outward == UP for t in self.terminals):
                return {flipped: 0}  # a negative regulator, like the positive one
            return {plain: 0, mirrored: mirror} if wired else {plain: 0}
        clamps = sum(net.is_rail for net in self.nets) > 1
        rotated = weights.rotated_potentiometer if role == Role.POTENTIOMETER else weights.rotated_part
        turned = weights.rotated_clamp if clamps else rotated
        return {
            turn: (0, *weights.flipped_part, *[turned] * 4)[index] for index, turn in enumerate(ORIENTATIONS)
        }

    def _score_transistor(self, on_line: bool, weights: SchematicWeights) -> dict[Orientation, int]:
        """Vertical with its current flowing down, unless it passes the supply along."""
        costs = {}
        high = {"P": "ES", "N": "CD"}.get(infer_polarity(self.unit.part), "A")  # a valve's anode
        for turn in ORIENTATIONS:
            ways = {t.pin.name[:1].upper(): turn.apply(t.pin.outward) for t in self.terminals}
            control = next((turn.apply(t.pin.outward) for t in self.terminals if t.is_input), LEFT)
            if on_line:
                costs[turn] = {DOWN: 0, UP: weights.pass_gate_up}.get(control, weights.pass_gate_sideways)
            else:
                uphill = any(ways.get(name) == DOWN for name in high)
                costs[turn] = {LEFT: 0, RIGHT: weights.base_right}.get(control, weights.base_vertical) + (
                    weights.transistor_uphill if uphill else 0
                )
        return costs

    def _faces_away(self, turn: Orientation, wanted: Direction | None) -> bool:
        return wanted is not None and sum(dot(turn.apply(t.pin.outward), wanted) for t in self.terminals) < 0

    @cached_property
    def is_amplifier(self) -> bool:
        """An op-amp, a comparator or a gate: up to three inputs on the left, one output on the right."""
        # Open pins for offset or compensation leave it an amplifier.
        spare = [pin for pin in self.unit.unused if pin.outward != RIGHT or pin.type == "output"]
        pins = [terminal.pin for terminal in self.terminals] + spare
        left, right = ([pin for pin in pins if pin.outward == side] for side in (LEFT, RIGHT))
        driven = bool(left) and all(pin.type == "input" for pin in left)
        driven &= len(spare) == len(self.unit.unused) or {"+", "-"} <= {pin.name for pin in left}
        return self.unit.role == Role.IC and driven and len(left) <= 3 and len(right) == 1

    def _list_text_sides(self, turn: Orientation) -> list[tuple[TextSide, ...]]:
        """Lists of places, each of which makes one variant."""
        used = {turn.apply(terminal.pin.outward) for terminal in self.terminals}
        if self.is_amplifier:
            # The feedback loop goes round the side of the inverting input.
            minus_high = any(t.pin.name == "-" and turn.apply(t.at)[1] < 0 for t in self.terminals)
            return [(TextSide.BELOW, TextSide.BOTTOM_CORNER, *_AROUND) if minus_high else _AROUND]
        if self.unit.pin_count <= 3 and used and used <= {UP, DOWN, LEFT} and used != {LEFT}:
            return [(TextSide.RIGHT, *_AROUND)]
        if self.unit.pin_count <= 3 and used == {UP, DOWN, RIGHT}:
            return [(TextSide.LEFT, *_AROUND), (TextSide.TOP_CORNER,)]
        if self.unit.pin_count <= 4 and self.unit.role != Role.IC and used:
            return [_AROUND, (TextSide.BELOW, TextSide.BOTTOM_CORNER)]
        return [_AROUND]
