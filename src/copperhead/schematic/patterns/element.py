"""What every element has."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import natural_key
from copperhead.geometry import Direction
from copperhead.schematic.figures.shape import DrawingContext, Shape, TextSide
from copperhead.schematic.figures.units import Unit, UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet


class Element(ABC):
    in_line = False  # it carries lines on, rather than joining them or hanging from them

    def __init__(self, units: Iterable[Unit], terminals: Iterable[UnitTerminal]) -> None:
        self.units = list(units)
        self.terminals = list(terminals)  # those that have to do with the rest of the circuit
        self.unwired: set[UnitTerminal] = set()  # those of them that it gives a label or a power symbol

    @abstractmethod
    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws it in each acceptable way, with a port for each net of its wired terminals."""

    @property
    def poles(self) -> tuple[UnitTerminal, UnitTerminal] | None:
        """The two ends, if the element is a plain link between two nets."""
        return None

    def draw_along(
        self, first: UnitTerminal, direction: Direction, text: TextSide, context: DrawingContext
    ) -> Shape | None:
        """Draws a link drawn from pole `first` in `direction`, with its text in the given place."""
        return None

    @cached_property
    def nets(self) -> list[DrawnNet]:
        return list(dict.fromkeys(terminal.net for terminal in self.terminals))

    @cached_property
    def joined(self) -> list[UnitTerminal]:
        """The terminals that it wires to each other, whatever is decided about their net."""
        counts = Counter(terminal.net for terminal in self.terminals if terminal.net.is_wired)
        return [terminal for terminal in self.terminals if len(self.units) > 1 and counts[terminal.net] > 1]

    @cached_property
    def roles(self) -> set[Role]:
        return {unit.role for unit in self.units}

    @cached_property
    def order(self) -> tuple[object, ...]:
        return min((natural_key(unit.part.ref), unit.number) for unit in self.units)

    @cached_property
    def kind(self) -> Hashable:
        """Equal for elements that should be drawn alike."""
        rails = tuple(terminal.net.level if terminal.net.is_rail else None for terminal in self.terminals)
        return type(self).__name__, tuple(unit.part.symbol.lib_id for unit in self.units), rails

    @property
    def is_hub(self) -> bool:
        """An IC or a many-pin connector: small parts gather round it, and labels join it to its like."""
        return False

    @property
    def is_stage(self) -> bool:
        """An op-amp, a gate or a transistor: the signal has a way through it."""
        return False

    @property
    def is_passive(self) -> bool:
        """It has no pins worth growing from, and is placed once its nets are there."""
        return True

    @property
    def only_hangs(self) -> bool:
        """A shunt or a test point: no signal goes on through it."""
        if self.is_passive:
            return any(net.is_rail for net in self.nets)
        return len(self.terminals) == 1 and not self.is_hub

    @cached_property
    def bulk(self) -> int:
        """Roughly the paper that it takes, in small parts."""
        return sum(1 + unit.pin_count // 4 for unit in self.units)

    def listens_at(self, terminal: UnitTerminal) -> bool:
        """Tells whether the signal comes in by this terminal."""
        return terminal.is_input

    def other_pole(self, pole: UnitTerminal) -> UnitTerminal:
        """Gives a link's opposite end."""
        assert self.poles
        return self.poles[self.poles[0] is pole]

    def pole_on(self, net: DrawnNet) -> UnitTerminal:
        """Gives a link's end on the net."""
        assert self.poles
        return self.poles[self.poles[0].net is not net]

    def far_net(self, net: DrawnNet) -> DrawnNet:
        """Tells where a link leads from `net`."""
        return self.other_pole(self.pole_on(net)).net

    def __repr__(self) -> str:
        return "+".join(unit.part.ref for unit in self.units)


Members = dict[DrawnNet, list[Element]]  # what is on each net
Matches = Iterator[tuple[list[Element], list[Element]]]  # the elements that go, and those that replace them


def is_driver(element: Element, net: DrawnNet) -> bool:
    """Tells whether the element is a stage with an output on the net."""
    return element.is_stage and any(t.net is net and not element.listens_at(t) for t in element.terminals)


def group_by_net(elements: Iterable[Element]) -> Members:
    """Lists the elements on each net."""
    members: Members = {}
    for element in elements:
        for net in element.nets:
            members.setdefault(net, []).append(element)
    return members


def list_elements(members: Members) -> list[Element]:
    """Lists each element once."""
    return list(dict.fromkeys(element for listed in members.values() for element in listed))
