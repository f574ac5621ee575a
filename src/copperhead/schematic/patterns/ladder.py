"""A ladder: taps in even rows, each with its arm on the left, and rungs that stand between the rows."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from copperhead.geometry import DOWN, LEFT, RIGHT
from copperhead.schematic.figures.cells import minus, plus
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.marks import draw_global_label, draw_local_label, measure_label
from copperhead.schematic.figures.shape import DrawingContext, Shape, TextSide
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element


class Tap(NamedTuple):
    net: DrawnNet
    arm: Element | None
    leaves: bool  # it goes on to other parts


class Ladder(Element):
    """It labels its own lines, so it has no ports. Each rung is some links in parallel."""

    def __init__(self, taps: list[Tap], rungs: list[list[Element]]) -> None:
        self.taps, self.rungs = taps, rungs
        self.parts = [*(tap.arm for tap in taps if tap.arm), *(link for rung in rungs for link in rung)]
        super().__init__((unit for part in self.parts for unit in part.units), [])

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws it from the top down."""
        signals = [tap.net for tap in self.taps if not tap.net.is_rail]
        context = replace(
            context, wired={t for part in self.parts for t in part.terminals if t.net in signals}
        )
        arms = {
            net: arm.draw_along(arm.pole_on(net), LEFT, TextSide.ABOVE, context)
            for net, arm, _ in self.taps
            if arm
        }
        rungs = [
            (place, link.draw_along(link.pole_on(tap.net), DOWN, TextSide.RIGHT, context))
            for tap, rung in zip(self.taps, self.rungs, strict=False)
            for place, link in enumerate(sorted(rung, key=lambda link: link.units[0].role))
        ]
        standing = [(place, shape) for place, shape in rungs if shape]
        lying = {net: shape for net, shape in arms.items() if shape}
        if len(standing) < len(rungs) or len(lying) < len(arms):
            return []
        between = [shape for _, shape in standing if len(shape.ports) > 1]
        pitch = max(shape.bounds[3] - shape.bounds[1] + 2 for shape in (*between, *lying.values()))
        width = max(shape.bounds[2] - shape.bounds[0] for _, shape in standing) + 3
        rows = {tap.net: row * pitch for row, tap in enumerate(self.taps)}
        figure, reach = Figure(), dict.fromkeys(signals, 0)
        for place, shape in standing:
            first = shape.ports[0]
            shift = minus((place * width, rows[first.net] - first.outward[1]), first.at)
            figure.add(shape.figure, shift)
            for port in shape.ports:
                figure.wire(port.net.name, plus(port.at, shift), (place * width, rows[port.net]))
                reach[port.net] = max(reach[port.net], place * width)
        left = (
            min(figure.bounds[0], 0)
            - 2
            - max((s.bounds[2] - s.port(n).at[0] for n, s in lying.items()), default=0)
        )
        right = max(reach.values()) + 4
        for net, _, leaves in (tap for tap in self.taps if not tap.net.is_rail):
            y, end = rows[net], reach[net]
            if net in lying:
                figure.add(lying[net].figure, minus((left, y), lying[net].port(net).at))
            if leaves:
                end = right
                figure.add(draw_global_label(net, (end, y), RIGHT, context.choose_label_shape(net)))
            elif net.named:
                end = right + measure_label(net)
                figure.add(draw_local_label(net, (right, y), RIGHT))
            figure.wire(net.name, (left if net in lying else 0, y), (end, y))
        return [Shape(figure)]
