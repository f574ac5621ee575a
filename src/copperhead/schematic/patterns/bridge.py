"""Half and full bridges, as the datasheets of their drivers show them."""

from __future__ import annotations

import math
from collections.abc import Set
from dataclasses import dataclass, field

from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction, reverse_direction
from copperhead.schematic.figures.cells import Cell
from copperhead.schematic.figures.shape import Shape, TextSide
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.channel import Channel
from copperhead.schematic.patterns.element import Element, Members
from copperhead.schematic.patterns.template import Canvas, NoRoomError, Template, list_rails


@dataclass
class Switch:
    channel: Channel
    series: Element | None  # the gate resistor
    pulls: list[Element]  # from the gate to a rail, or to the channel's lower end

    @property
    def gate(self) -> DrawnNet:
        return self.channel.control.net

    @property
    def drive(self) -> DrawnNet:
        return self.series.far_net(self.gate) if self.series else self.gate

    @property
    def parts(self) -> list[Element]:
        return [self.channel.transistor, *filter(None, [self.series]), *self.pulls]


@dataclass
class BridgeLeg:
    high: Switch
    low: Switch
    clamps: list[Element]  # from the phase to a rail
    driver: Element | None = None
    bootstrap: list[Element] = field(default_factory=list)  # the capacitor, then what charges it

    @property
    def phase(self) -> DrawnNet:
        return self.high.channel.low.net

    @property
    def foot(self) -> DrawnNet:
        return self.low.channel.low.net

    @property
    def parts(self) -> list[Element]:
        return [
            *filter(None, [self.driver]),
            *self.high.parts,
            *self.low.parts,
            *self.clamps,
            *self.bootstrap,
        ]


class Bridge(Template):
    """One leg, or two that face each other across their load. The spacing is that of gates and phase."""

    spacings = (8, 10, 12, 14, 16)

    def __init__(
        self,
        legs: list[BridgeLeg],
        load: Element | None,
        shunt: Element | None,
        members: Members,
        labelled: Set[DrawnNet],
    ) -> None:
        self.legs, self.load, self.shunt = legs, load, shunt
        parts = [*(part for leg in legs for part in leg.parts), *filter(None, [load, shunt])]
        super().__init__(parts, members, list_rails(parts) - {leg.phase for leg in legs} | labelled)
        if driver := legs[0].driver:
            self.unwired -= {t for t in driver.terminals if t.pin.outward != RIGHT}

    @property
    def is_hub(self) -> bool:
        return self.legs[0].driver is not None

    @property
    def is_stage(self) -> bool:
        return not self.is_hub

    def set_out(self, canvas: Canvas, spacing: int) -> None:
        """The phase is on row 0, and the first leg on column 0."""
        first, foot = self.legs[0], self.legs[0].foot
        x, bottom = _draw_leg(canvas, first, 0, RIGHT, spacing)
        middle = 0
        if len(self.legs) == 1:
            canvas.end(first.phase, (x, 0), RIGHT, canvas.bounds[2] - x + 2)
        else:
            right = self._draw_second_leg(canvas, x, spacing, bottom)
            middle = right // 2
        if self.shunt:
            shape = canvas.draw(self.shunt, self.shunt.pole_on(foot), DOWN, TextSide.RIGHT, hanging=True)
            canvas.put(shape, shape.port(foot).at, (middle, bottom + 2))
            canvas.wire(foot, (middle, bottom), (middle, bottom + 2))
            canvas.end(foot, (2 * middle, bottom), RIGHT, 4)
        else:
            canvas.end(foot, (middle, bottom), DOWN)

    def _draw_second_leg(self, canvas: Canvas, x: int, spacing: int, bottom: int) -> int:
        """Gives its column."""
        first, second = self.legs
        edge = canvas.bounds[2]
        if self.load:
            start = (x + 3 + canvas.name(first.phase, (x + 2, 0), RIGHT), 0)
            shape = canvas.draw(self.load, self.load.pole_on(first.phase), RIGHT, TextSide.ABOVE)
            start = (max(start[0], edge - shape.bounds[0] + shape.port(first.phase).at[0] + 2), 0)
            shape = canvas.put(shape, shape.port(first.phase).at, start)
            canvas.wire(first.phase, (x, 0), start)
            stop = shape.port(second.phase).at
            right = stop[0] + start[0] + spacing - self.spacings[0]
        else:
            canvas.end(first.phase, (x, 0), RIGHT)
            right = 2 * canvas.bounds[2] + spacing
        near, lowest = _draw_leg(canvas, second, right, LEFT, spacing)
        if self.load:
            canvas.name(second.phase, (near - 2, 0), LEFT)
            canvas.wire(second.phase, stop, (near, 0))
        else:
            canvas.end(second.phase, (near, 0), LEFT)
        canvas.wire(first.foot, (0, bottom), (right, bottom), (right, lowest))
        return right


def _draw_leg(canvas: Canvas, leg: BridgeLeg, x: int, way: Direction, pitch: int) -> Cell:
    """Draws a leg that is driven towards `way`. Gives the column where its phase ends, and its foot's row."""
    text = TextSide.RIGHT if way == RIGHT else TextSide.LEFT
    high, low = (
        _put_switch(canvas, switch, (x, y), text) for switch, y in ((leg.high, -pitch), (leg.low, pitch))
    )
    canvas.wire(leg.phase, high.port(leg.phase).at, low.port(leg.phase).at)
    supply = leg.high.channel.high.net
    canvas.end(supply, high.port(supply).at, UP, 1)
    bottom = low.port(leg.foot).at[1] + 1
    if not leg.foot.is_rail and any(leg.foot in pull.nets for pull in leg.low.pulls):
        bottom = max(bottom, 2 * pitch)
    canvas.wire(leg.foot, low.port(leg.foot).at, (x, bottom))
    ends = [
        _draw_gate(canvas, switch, shape.port(switch.gate).at, reverse_direction(way), source)
        for switch, shape, source in ((leg.high, high, (x, 0)), (leg.low, low, (x, bottom)))
    ]
    edge = min((end[0] for end in ends), key=lambda at: at * way[0])
    for switch, end in zip((leg.high, leg.low), ends, strict=True):
        canvas.wire(switch.drive, end, (edge, end[1]))
        if not leg.driver:
            canvas.end(switch.drive, (edge, end[1]), reverse_direction(way))
    if leg.driver:
        _draw_driver(canvas, leg, leg.driver, edge, pitch)
    outer = max(abs(shape.bounds[2 if way == RIGHT else 0] - x) for shape in (high, low))
    reach, lowest = 0, bottom
    for index, side in enumerate((UP, DOWN)):
        at = outer
        for clamp in (each for each in leg.clamps if (each.far_net(leg.phase).level > 0) != bool(index)):
            shape = canvas.draw(clamp, clamp.pole_on(leg.phase), side, text, hanging=True)
            reach, tip = max(reach, at + 4), (x + way[0] * (at + 4), side[1] * (pitch - 4))
            shape = canvas.put(shape, shape.port(leg.phase).at, tip)
            canvas.wire(leg.phase, (x, 0), (tip[0], 0), tip)
            at, lowest = abs(shape.bounds[2 if way == RIGHT else 0] - x), max(lowest, shape.bounds[3] + 2)
    canvas.wire(leg.foot, (x, bottom), (x, lowest))
    return x + way[0] * reach, lowest


def _put_switch(canvas: Canvas, switch: Switch, at: Cell, text: TextSide) -> Shape:
    """With its channel on the column of `at`, and its gate on the row."""
    shape = canvas.draw(switch.channel, switch.channel.high, DOWN, text)
    anchor = shape.port(switch.channel.high.net).at[0], shape.port(switch.gate).at[1]
    return canvas.put(shape, anchor, at)


def _draw_gate(canvas: Canvas, switch: Switch, start: Cell, way: Direction, source: Cell) -> Cell:
    """Draws the gate's pulls and resistor, away from the transistor. Gives the end of that line."""
    (x, y), gate = start, switch.gate
    side = 0 if way == LEFT else 2
    for pull in switch.pulls:
        far = pull.far_net(gate)
        hangs = far in list_rails([pull]) and {*pull.terminals} & canvas.template.unwired
        towards = UP if hangs and far.level > 0 else DOWN
        text = TextSide.LEFT if way == LEFT else TextSide.RIGHT
        shape = canvas.draw(pull, pull.pole_on(gate), towards, text, hanging=bool(hangs))
        shape = canvas.put(shape, shape.port(gate).at, (x + 2 * way[0], y))
        if not hangs:
            stop = shape.port(far).at
            if stop[1] > source[1]:
                raise NoRoomError
            canvas.wire(far, stop, (stop[0], source[1]), source)
        x = shape.bounds[side]
    if switch.series:
        x += way[0] * (1 + canvas.name(gate, (x + way[0], y), way))
    canvas.wire(gate, start, (x, y))
    if not switch.series:
        return x, y
    shape = canvas.draw(switch.series, switch.series.pole_on(gate), way, TextSide.ABOVE)
    shape = canvas.put(shape, shape.port(gate).at, (x, y))
    canvas.wire(switch.drive, shape.port(switch.drive).at, (shape.bounds[side], y))
    return shape.bounds[side], y


def _draw_driver(canvas: Canvas, leg: BridgeLeg, driver: Element, edge: int, pitch: int) -> None:
    """Draws the bootstrap and the driver, to the left of column `edge`."""
    rows = {leg.high.drive: -pitch, leg.phase: 0, leg.low.drive: pitch}
    outputs = [terminal for terminal in driver.terminals if terminal.pin.outward == RIGHT]
    own = [t for t in outputs if t.net in rows or any(t.net in each.nets for each in leg.bootstrap[:1])]
    facing = (
        shape
        for shape in driver.draw_shapes(canvas.context.with_wired(*own))
        if all(shape.port(terminal.net).outward == RIGHT for terminal in own)
    )
    if not (chip := min(facing, key=lambda shape: shape.cost, default=None)):
        raise NoRoomError
    x = edge - 1 - max(canvas.name(net, (edge, rows[net]), LEFT) for net in (leg.high.drive, leg.low.drive))
    starts = {leg.high.drive: edge, leg.low.drive: edge, leg.phase: 0}
    turns = {}  # of each line, the column that it has to leave its pin's row by
    if leg.bootstrap:
        boot = leg.bootstrap[0].far_net(leg.phase)
        rows[boot] = -pitch - 2
        x = starts[boot] = _draw_bootstrap(canvas, leg, edge, x, rows[boot])
        turns[boot] = x - 1 - canvas.name(boot, (x - 1, rows[boot]), LEFT)
    rows = {net: row for net, row in rows.items() if any(terminal.net is net for terminal in own)}
    drops = {net: row - chip.port(net).at[1] for net, row in rows.items()}
    drop = min(drops.values(), key=lambda each: sum(math.sqrt(abs(other - each)) for other in drops.values()))
    # The outermost lines turn nearest to the chip, so that none cross.
    for net in sorted((net for net in rows if drops[net] != drop), key=lambda net: abs(rows[net])):
        x = turns[net] = min(x - 3, turns.get(net, x))
    placed = canvas.put(chip, (chip.bounds[2], 0), (min([x - 2, *turns.values()]) - 1, drop))
    for net, row in rows.items():
        pin, turn = placed.port(net).at, turns.get(net, x)
        canvas.wire(net, pin, (turn, pin[1]), (turn, row), (starts[net], row))
    canvas.ports += [port for port in placed.ports if not any(terminal in own for terminal in port.terminals)]


def _draw_bootstrap(canvas: Canvas, leg: BridgeLeg, edge: int, most: int, row: int) -> int:
    """The capacitor stands on the phase, and its diode above it. Gives their column, `most` at most."""
    capacitor, *feeds = leg.bootstrap
    boot = capacitor.far_net(leg.phase)
    shapes = [(canvas.draw(capacitor, capacitor.pole_on(boot), DOWN, TextSide.RIGHT), leg.phase, 0)]
    shapes += [(canvas.draw(each, each.pole_on(boot), UP, TextSide.RIGHT, True), boot, row) for each in feeds]
    x = min(most, edge - 1 - max(shape.bounds[2] - shape.port(boot).at[0] for shape, _, _ in shapes))
    for shape, net, y in shapes:
        canvas.wire(boot, canvas.put(shape, shape.port(net).at, (x, y)).port(boot).at, (x, row))
    if boot not in canvas.template.private:
        canvas.end(boot, (x, row), RIGHT)
    return x
