"""Links in series, drawn in one line. Vertical and tapped, they are a divider or a transistor stage."""

from __future__ import annotations

from collections.abc import Sequence, Set
from functools import cached_property
from itertools import count

from copperhead.design.analysis.parts.roles import Role
from copperhead.geometry import DOWN, LEFT, RIGHT, Direction, reverse_direction
from copperhead.schematic.figures.cells import Cell, minus, plus
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.marks import draw_local_label, measure_label
from copperhead.schematic.figures.shape import DrawingContext, Port, Shape, TextSide
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.patterns.two_terminal import draw_two_terminal

Step = tuple[Element, UnitTerminal]  # a link, and the pole by which the line enters it


class SeriesLine(Element):
    """The joints that are not tapped are its own affair."""

    def __init__(self, steps: Sequence[Step], tapped: Set[DrawnNet]) -> None:
        self.steps = list(steps)
        self.tapped = tapped
        private = {pole.net for _, pole in steps[1:]} - tapped
        terminals = (t for link, _ in steps for t in link.terminals if t.net not in private)
        super().__init__((unit for link, _ in steps for unit in link.units), terminals)

    def draw(
        self, steps: list[Step], way: Direction, text: TextSide, context: DrawingContext, tap: Direction
    ) -> Shape | None:
        """Draws the steps one after another, with taps towards `tap`."""
        joints = [pole.net for _, pole in steps[1:]]
        context = context.with_wired(*(t for link, _ in steps for t in link.terminals if t.net in joints))
        whole = Shape(Figure())
        end: Cell = (0, 0)
        for index, (link, pole) in enumerate(steps):
            if not (shape := link.draw_along(pole, way, text, context)):
                return None
            shift: Cell = (0, 0)
            used = [shape.port(pole.net, reverse_direction(way))] if index else []
            if used:
                if pole.net in self.tapped:
                    end = _draw_tap(whole, pole.net, end, tap)
                elif pole.net.named:
                    end = _draw_label(
                        whole.figure, pole.net, end, way, LEFT if text == TextSide.LEFT else RIGHT
                    )
                shift = _join(whole.figure, used[0], end, shape)
            if index < len(joints):
                used.append(shape.port(joints[index], way))
                end = plus(used[-1].at, shift)
            whole.figure.add(shape.figure, shift)
            whole.cost += shape.cost
            left = (
                port for port in shape.ports if port not in used and not (port.spare and port.net in joints)
            )
            whole.ports += [port.moved(shift) for port in left]
        return whole


class Series(SeriesLine):
    """Its joints belong to it alone."""

    def __init__(self, steps: Sequence[Step]) -> None:
        super().__init__(steps, frozenset())

    @cached_property
    def poles(self) -> tuple[UnitTerminal, UnitTerminal]:
        return self.steps[0][1], self.steps[-1][0].other_pole(self.steps[-1][1])

    def steps_from(self, pole: UnitTerminal) -> list[Step]:
        """Lists the steps, starting from this end."""
        return self.steps if pole is self.poles[0] else reverse_steps(self.steps)

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws it in each direction."""
        return draw_two_terminal(self, context)

    def draw_along(
        self, first: UnitTerminal, direction: Direction, text: TextSide, context: DrawingContext
    ) -> Shape | None:
        """Draws the links in one line."""
        return self.draw(self.steps_from(first), direction, text, context, RIGHT)


class Column(SeriesLine):
    """One path of direct current, from its highest net down."""

    def __init__(
        self,
        steps: Sequence[Step],
        tapped: Set[DrawnNet],
        outlet: DrawnNet | None = None,
        drives: bool = False,
    ) -> None:
        super().__init__(steps, tapped)
        self.drives = drives  # a further stage, which has to come on its right
        self.outlet = outlet  # the tap that does so through a capacitor

    @cached_property
    def joined(self) -> list[UnitTerminal]:
        return [terminal for terminal in self.terminals if terminal.net in self.tapped]

    @cached_property
    def is_stage(self) -> bool:
        return Role.TRANSISTOR in self.roles

    @property
    def is_passive(self) -> bool:
        return not self.is_stage

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws it with taps to either side. A transistor's text goes on the side away from its base."""
        left = context.weights.mirrored_stage if self.is_stage else context.weights.column_text_left
        ways = [(RIGHT, TextSide.RIGHT, 0)] + ([] if self.drives else [(LEFT, TextSide.LEFT, left)])
        if not self.is_stage:
            ways += [(LEFT, TextSide.RIGHT, 0), (RIGHT, TextSide.LEFT, left)]
        found = []
        for tap, text, cost in ways:
            if shape := self.draw(self.steps, DOWN, text, context, tap):
                found.append(Shape(shape.figure, self._return_to_baseline(shape), shape.cost + cost))
        return found

    def _return_to_baseline(self, shape: Shape) -> list[Port]:
        """Leads the outlet past the text to the row of the base, where the next stage will stand."""
        base = next((port for port in shape.ports if any(t.is_input for t in port.terminals)), None)
        if not self.outlet or not base or base.outward != LEFT:
            return shape.ports
        tap, x = shape.port(self.outlet), shape.figure.bounds[2] + 2
        end = (x + 1, base.at[1])
        shape.figure.wire(tap.net.name, tap.at, (x, tap.at[1]), (x, end[1]), end)
        return [port._replace(at=end) if port is tap else port for port in shape.ports]


def reverse_steps(steps: Sequence[Step]) -> list[Step]:
    """Gives the same line, entered from its other end."""
    return [(link, link.other_pole(entry)) for link, entry in reversed(steps)]


def _draw_tap(whole: Shape, net: DrawnNet, end: Cell, side: Direction) -> Cell:
    joint = plus(end, DOWN)
    whole.figure.wire(net.name, end, joint, plus(joint, side)).wire(net.name, joint, plus(joint, DOWN))
    whole.ports += [Port(net, plus(joint, side), side), Port(net, joint, reverse_direction(side), spare=True)]
    return plus(joint, DOWN)


def _draw_label(figure: Figure, net: DrawnNet, end: Cell, way: Direction, side: Direction) -> Cell:
    """Lengthens the joint until the net's name has room on it."""
    for reach in count(0 if way[0] else 1):
        at = plus(end, way, reach)
        if (label := draw_local_label(net, at, way if way[0] else side)).is_clear_of(figure):
            break
    stop = plus(at, way, measure_label(net) if way[0] else 1)
    figure.add(label).wire(net.name, end, stop)
    return stop


def _join(figure: Figure, port: Port, end: Cell, shape: Shape) -> Cell:
    for gap in count():
        at = plus(end, port.outward, -gap)
        if shape.figure.moved(minus(at, port.at)).is_clear_of(figure, port.net.name):
            break
    figure.wire(port.net.name, end, at)
    return minus(at, port.at)
