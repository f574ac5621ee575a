"""Two transistors that face away from each other over their tail, with their loads or their mirror."""

from __future__ import annotations

from copperhead.geometry import DOWN, LEFT, RIGHT, Direction, reverse_direction
from copperhead.schematic.figures.cells import Cell, plus
from copperhead.schematic.figures.figure import UnitMark
from copperhead.schematic.figures.shape import Shape, TextSide
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.channel import Channel
from copperhead.schematic.patterns.element import Element, Members
from copperhead.schematic.patterns.series import Step
from copperhead.schematic.patterns.template import Canvas, NoRoomError, Template, list_rails

_JOINTS = (2, 5)  # steps from a link to its tap, in the left and the right arm
_GAP = 7  # steps between links that have taps between them


class DifferentialPair(Template):
    """The arms and the tail are listed from where they meet. `sink` is the way that the tail goes."""

    spacings = range(16, 50, 4)

    def __init__(self, arms: list[list[Step]], tail: list[Step], sink: Direction, members: Members) -> None:
        self.arms, self.tail, self.sink = arms, tail, sink
        links = [link for steps in (*arms, tail) for link, _ in steps]
        parts = [link.transistor if isinstance(link, Channel) else link for link in links]
        super().__init__(parts, members, list_rails(parts))

    @property
    def is_stage(self) -> bool:
        return True

    def set_out(self, canvas: Canvas, spacing: int) -> None:
        """The arms meet on row 0. A base that both arms share faces inward."""
        left, right = (
            {link.control.net for link, _ in arm if isinstance(link, Channel)} for arm in self.arms
        )
        bases: dict[DrawnNet, list[Cell]] = {net: [] for net in left if net in right}
        away, common = reverse_direction(self.sink), self.tail[0][1].net
        tops = [
            self._draw_line(canvas, arm, (x, 0), away, side, bases, spacing)
            for arm, x, side in zip(self.arms, (0, spacing), (LEFT, RIGHT), strict=True)
        ]
        canvas.wire(common, (0, 0), (spacing, 0))
        canvas.end(common, (spacing, 0), RIGHT)
        foot = self._draw_line(canvas, self.tail, (spacing // 2, 0), self.sink, LEFT, {}, spacing // 2)
        canvas.end(*foot, self.sink, 1)
        for net, at in tops:
            canvas.end(net, at, away, 1)
        tapped = {pole.net for arm in self.arms for _, pole in arm}
        for net, (a, b) in bases.items():
            canvas.wire(net, a, (spacing // 2, a[1]), (spacing // 2, b[1]), b)
            if net not in tapped:
                canvas.end(net, (spacing // 2, a[1]), self.sink, 4)

    def _draw_line(
        self,
        canvas: Canvas,
        steps: list[Step],
        at: Cell,
        way: Direction,
        side: Direction,
        shared: dict[DrawnNet, list[Cell]],
        right: int,
    ) -> tuple[DrawnNet, Cell]:
        """Draws links from `at`, with bases towards `side` and taps past column `right`. Gives the end."""
        for index, (link, pole) in enumerate(steps):
            net = pole.net
            is_tapped = index > 0 and any(
                n not in self.private or n.named for n in self._list_joints(index, steps)
            )
            if is_tapped:
                tap = plus(at, way, _JOINTS[side == RIGHT])
                canvas.end(net, tap, RIGHT, right - at[0] + 2)
            inward = isinstance(link, Channel) and link.control.net in shared
            shape = _draw_link(canvas, link, pole, way, side, inward)
            is_tied = isinstance(link, Channel) and link.control.net is net  # which lengthens its stub
            start = plus(at, way, (_GAP if is_tapped else 2) - is_tied)
            shape = canvas.put(shape, shape.port(net, reverse_direction(way)).at, start)
            canvas.wire(net, at, start)
            at = shape.port(link.other_pole(pole).net, way).at
            if isinstance(link, Channel) and inward:
                shared[link.control.net].append(_find_base(shape, link))
            elif isinstance(link, Channel) and len(link.nets) == 3:
                canvas.end(link.control.net, _find_base(shape, link), side)
        if any(len(ends) > 2 for ends in shared.values()):
            raise NoRoomError
        return steps[-1][0].other_pole(steps[-1][1]).net, at

    def _list_joints(self, index: int, steps: list[Step]) -> list[DrawnNet]:
        """The nets at one height, so that the arms stay level."""
        lines = [steps] if steps is self.tail else self.arms
        return [line[index][1].net for line in lines if index < len(line)]


def _draw_link(
    canvas: Canvas, link: Element, pole: UnitTerminal, way: Direction, side: Direction, inward: bool
) -> Shape:
    """A transistor has its text away from its base; other parts have theirs outside."""
    towards = reverse_direction(side) if isinstance(link, Channel) and not inward else side
    top = pole if way == DOWN else link.other_pole(pole)
    return canvas.draw(link, top, DOWN, TextSide.LEFT if towards == LEFT else TextSide.RIGHT)


def _find_base(shape: Shape, transistor: Channel) -> Cell:
    """The end of the base's stub, which has no port if it is tied to the collector."""
    mark = next(mark for mark in shape.figure.marks if isinstance(mark, UnitMark))
    tip = plus(mark.at, mark.orientation.apply(transistor.control.at))
    return next(wire.b for wire in shape.figure.wires if wire.a == tip)
