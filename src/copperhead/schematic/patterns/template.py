"""What the datasheet shapes share: parts and wires are set out by rule, and the result is checked.

Ensures: a shape has no collision, its nets meet only in crossings, and each piece of a net has a way to the
others.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction, reverse_direction
from copperhead.schematic.figures.cells import Cell, Rect, enclose, minus, overlaps, plus
from copperhead.schematic.figures.figure import Figure, LabelMark, PowerMark
from copperhead.schematic.figures.junctions import find_arms, find_connected, split_at_junctions
from copperhead.schematic.figures.marks import (
    draw_global_label,
    draw_local_label,
    draw_power_symbol,
    get_rail_direction,
    measure_label,
)
from copperhead.schematic.figures.shape import DrawingContext, Port, Shape, TextSide
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members

_CROSSING = ([{LEFT, RIGHT}, {UP, DOWN}], [{UP, DOWN}, {LEFT, RIGHT}])


class NoRoomError(Exception):
    """Something is in the way at this spacing."""


class Template(Element):
    """`labelled` nets leave it by a label or a power symbol, and never by a wire."""

    spacings: Sequence[int] = (0,)  # in steps, tried in turn

    def __init__(self, parts: Sequence[Element], members: Members, labelled: Set[DrawnNet]) -> None:
        self.parts, self.labelled = list(parts), labelled
        terminals = [terminal for part in parts for terminal in part.terminals]
        self.private = {
            net
            for net in {terminal.net for terminal in terminals}
            if not (net.is_rail or net.flag_group or len(net.groups) > 1) and {*members[net]} <= {*parts}
        }
        units = (unit for part in parts for unit in part.units)
        super().__init__(units, (terminal for terminal in terminals if terminal.net not in self.private))
        self.unwired = {terminal for terminal in self.terminals if terminal.net in labelled}

    @cached_property
    def joined(self) -> list[UnitTerminal]:
        return []  # it labels a net itself if that is not wired

    @property
    def is_passive(self) -> bool:
        return False

    @abstractmethod
    def set_out(self, canvas: Canvas, spacing: int) -> None:
        """Draws it, or raises NoRoomError."""

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws it at the closest spacing that has room."""
        for spacing in self.spacings if len(set(self.parts)) == len(self.parts) else ():
            with suppress(NoRoomError):
                canvas = Canvas(self, context)
                self.set_out(canvas, spacing)
                return [canvas.finish()]
        return []


class Canvas:
    def __init__(self, template: Template, context: DrawingContext) -> None:
        self.template, self.context = template, context
        self.pieces: list[Figure] = []
        self.ports: list[Port] = []

    @property
    def bounds(self) -> Rect:
        return enclose(piece.bounds for piece in self.pieces)

    def draw(
        self, link: Element, first: UnitTerminal, way: Direction, text: TextSide, hanging: bool = False
    ) -> Shape:
        """Draws a link with a port for each pin. A `hanging` one has its rail's symbol at the far end."""
        wired = {terminal for terminal in link.terminals if not hanging or terminal.net is first.net}
        if not (shape := link.draw_along(first, way, text, replace(self.context, wired=wired))):
            raise NoRoomError
        return shape

    def put(self, shape: Shape, anchor: Cell, at: Cell) -> Shape:
        """Adds the shape with its point `anchor` at `at`, and gives it as it lies there."""
        shift = minus(at, anchor)
        self.pieces.append(shape.figure.moved(shift))
        return Shape(self.pieces[-1], [port.moved(shift) for port in shape.ports])

    def wire(self, net: DrawnNet, *points: Cell) -> None:
        """Adds a wire through the points."""
        self._add(Figure().wire(net.name, *points))

    def name(self, net: DrawnNet, at: Cell, way: Direction) -> int:
        """Writes a private net's name on a horizontal wire from `at` on. Gives the steps that it takes."""
        if not net.named or net not in self.template.private:
            return 0
        self._add(draw_local_label(net, at, way))
        return measure_label(net) + 1

    def end(self, net: DrawnNet, at: Cell, way: Direction, reach: int = 2) -> None:
        """Leads a net out from a point on its wire: to a port, a power symbol, a label, or not at all."""
        stop = plus(at, way, reach)
        own = tuple(t for t in self.template.terminals if t.net is net and t in self.context.wired)
        if own and net not in self.template.labelled:
            self.ports.append(Port(net, stop, way, own))
            self.wire(net, at, stop)
        elif net.is_rail:
            wanted = get_rail_direction(net)
            tip = plus(stop, wanted) if way[0] else stop
            self._add(draw_power_symbol(net, tip, wanted if way[0] else way).wire(net.name, at, stop, tip))
        elif net not in self.template.private:
            side = way if way[0] else RIGHT
            tip = plus(stop, side, 0 if way[0] else 2)
            label = draw_global_label(net, tip, side, self.context.choose_label_shape(net))
            self._add(label.wire(net.name, at, stop, tip))
        elif net.named:
            side = way if way[0] else RIGHT
            tip = plus(stop, side, measure_label(net))
            self._add(draw_local_label(net, tip, reverse_direction(side)).wire(net.name, at, stop, tip))

    def finish(self) -> Shape:
        """Gives the whole, or raises NoRoomError."""
        figure = Figure()
        for piece in self.pieces:
            figure.add(piece)
        if any(_collide(a, b) for a, b in combinations(self.pieces, 2)) or not self._is_sound(figure):
            raise NoRoomError
        return Shape(_join_at_crossings(figure), self.ports)

    def _add(self, piece: Figure) -> None:
        if piece.wires or piece.boxes:
            self.pieces.append(piece)

    def _is_sound(self, figure: Figure) -> bool:
        meetings: dict[Cell, list[set[Direction]]] = defaultdict(list)
        for net in {wire.net for wire in figure.wires}:
            arms = find_arms(wire for wire in figure.wires if wire.net == net)
            if not self._is_joined(net, arms, figure):
                return False
            for cell, ways in arms.items():
                meetings[cell].append(ways)
        labels = {mark.at for mark in figure.marks if isinstance(mark, LabelMark)}
        return all(
            len(ways) == 1 or (ways in _CROSSING and at not in labels) for at, ways in meetings.items()
        )

    def _is_joined(self, net: str, arms: dict[Cell, set[Direction]], figure: Figure) -> bool:
        """Each island of the net has one port or a name, unless it is all that there is of the net."""
        marks = (
            m for m in figure.marks if isinstance(m, PowerMark) or (isinstance(m, LabelMark) and m.shape)
        )
        names = {mark.at for mark in marks}
        is_open = any(each.name == net for each in self.template.nets)
        left = set(arms)
        while left:
            island = find_connected(min(left), arms)
            ports = sum(port.at in island for port in self.ports if port.net.name == net)
            if ports > 1 or (not ports and names.isdisjoint(island) and (is_open or len(island) < len(arms))):
                return False
            left -= island.keys()
        return True


def _join_at_crossings(figure: Figure) -> Figure:
    """A pin's stub may end just where another net crosses, and there a wire has to run through."""
    ends = {
        end
        for wire in figure.wires
        for end in (wire.a, wire.b)
        if not overlaps([(*end, *end)], [other.rect for other in figure.wires if other.net != wire.net])
    }
    return replace(figure, wires=split_at_junctions(figure.wires, ends, set())[0])


def _collide(a: Figure, b: Figure) -> bool:
    """Wires may cross wires, but nothing else."""
    return not replace(a, wires=[]).is_clear_of(b) or overlaps(
        (wire.rect for wire in a.wires), b.boxes + b.fences + b.posts
    )


def list_rails(parts: Iterable[Element]) -> set[DrawnNet]:
    """Lists the rails that the parts are on."""
    return {net for part in parts for net in part.nets if net.is_rail}
