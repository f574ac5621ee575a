"""Links in series, drawn in one line. With taps at its joints a chain is a divider or a timing column."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import count

from copperhead.geometry import DOWN, LEFT, RIGHT, Direction
from copperhead.schematic.elements.element import Element
from copperhead.schematic.elements.link import link_shapes
from copperhead.schematic.figure import Cell, Figure, minus, plus
from copperhead.schematic.marks import local_label, name_length
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.shape import Port, Shape, Wiring
from copperhead.schematic.units import Terminal

Step = tuple[Element, Terminal]  # a link, and the pole by which the line enters it


class Chain(Element):
    """Its joints belong to it alone."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = list(steps)
        self.first, self.last = steps[0][1], steps[-1][0].other_pole(steps[-1][1])
        joints = {pole.net for _, pole in steps[1:]}
        terminals = (
            terminal for link, _ in steps for terminal in link.terminals if terminal.net not in joints
        )
        super().__init__((unit for link, _ in steps for unit in link.units), terminals)

    @cached_property
    def poles(self) -> tuple[Terminal, Terminal]:
        return self.first, self.last

    def steps_from(self, pole: Terminal) -> list[Step]:
        return self.steps if pole is self.first else [(e, e.other_pole(p)) for e, p in reversed(self.steps)]

    def shapes(self, wiring: Wiring) -> list[Shape]:
        return link_shapes(self, wiring)

    def along(self, first: Terminal, direction: Direction, text: str, wiring: Wiring) -> Shape | None:
        return _line(self.steps_from(first), direction, text, wiring, None)


class Column(Element):
    """Runs from a rail down to a lower one, and each of its joints is tapped."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = list(steps)
        super().__init__(
            (unit for link, _ in steps for unit in link.units),
            (terminal for link, _ in steps for terminal in link.terminals),
        )

    def shapes(self, wiring: Wiring) -> list[Shape]:
        found = []
        for tap in (LEFT, RIGHT):
            for text, cost in (("right", 0), ("left", 25)):
                if shape := _line(self.steps, DOWN, text, wiring, tap):
                    shape.cost += cost
                    found.append(shape)
        return found


def _line(
    steps: list[Step], way: Direction, text: str, wiring: Wiring, tap: Direction | None
) -> Shape | None:
    joints = [pole.net for _, pole in steps[1:]]
    wiring = wiring.also(
        *(terminal for link, _ in steps for terminal in link.terminals if terminal.net in joints)
    )
    whole = Shape(Figure())
    end: Cell = (0, 0)
    for index, (link, pole) in enumerate(steps):
        if not (shape := link.along(pole, way, text, wiring)):
            return None
        shift: Cell = (0, 0)
        if index:
            if tap:
                end = _tap(whole, pole.net, end, tap)
            elif pole.net.named:
                end = _name(whole.figure, pole.net, end, way, LEFT if text == "left" else RIGHT)
            shift = _join(whole.figure, pole.net, end, way, shape)
        whole.figure.add(shape.figure, shift)
        whole.cost += shape.cost
        whole.ports += [port.moved(shift) for port in shape.ports if port.net not in joints]
        if index < len(joints):
            end = plus(shape.port(joints[index]).at, shift)
    return whole


def _tap(whole: Shape, net: DrawnNet, end: Cell, side: Direction) -> Cell:
    joint = plus(end, DOWN)
    whole.figure.wire(net.name, end, joint, plus(joint, side))
    whole.ports.append(Port(net, plus(joint, side), side))
    whole.figure.wire(net.name, joint, plus(joint, DOWN))
    return plus(joint, DOWN)


def _name(figure: Figure, net: DrawnNet, end: Cell, way: Direction, side: Direction) -> Cell:
    """Lengthens the joint until the net's name has room on it."""
    for reach in count(0 if way[0] else 1):
        at = plus(end, way, reach)
        if (label := local_label(net, at, way if way[0] else side)).clear_of(figure):
            break
    stop = plus(at, way, name_length(net) if way[0] else 1)
    figure.add(label).wire(net.name, end, stop)
    return stop


def _join(figure: Figure, net: DrawnNet, end: Cell, way: Direction, shape: Shape) -> Cell:
    for gap in count():
        shift = minus(plus(end, way, gap), shape.port(net).at)
        if shape.figure.moved(shift).clear_of(figure, net.name):
            break
    figure.wire(net.name, end, plus(end, way, gap))
    return shift
