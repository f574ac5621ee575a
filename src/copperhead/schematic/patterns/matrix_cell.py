"""One crossing of a matrix: its keys, whatever their symbol, enter from the column and drop to the row."""

from __future__ import annotations

from itertools import count
from typing import NamedTuple

from copperhead.geometry import DOWN, LEFT, RIGHT, UP
from copperhead.schematic.figures.cells import Cell, minus, plus
from copperhead.schematic.figures.fields import place_fields
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.marks import draw_local_label, measure_label
from copperhead.schematic.figures.shape import DrawingContext, Shape, TextSide
from copperhead.schematic.figures.symbol_stubs import draw_stubs, find_lanes
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.patterns.single import ORIENTATIONS

_TEXT_SIDES = (TextSide.ABOVE, TextSide.TOP_CORNER, TextSide.BELOW, TextSide.OUTSIDE)


class Branch(NamedTuple):
    """Keys in parallel from the line `near` to `joint`, and perhaps a diode from there to the line `far`."""

    keys: list[Element]
    near: DrawnNet
    joint: DrawnNet
    diode: Element | None
    far: DrawnNet

    @property
    def parts(self) -> list[Element]:
        return [*self.keys, *([self.diode] if self.diode else [])]


class DrawnCell(NamedTuple):
    """It is entered from the left at the origin, and left downwards at each drop."""

    figure: Figure
    drops: list[Cell]


def draw_cell(branches: list[Branch], column: DrawnNet, context: DrawingContext) -> DrawnCell | None:
    """Draws the branches side by side. The column's wire reaches a further one over the top."""
    drawn = [cell for branch in branches if (cell := _draw_branch(branch, column, context))]
    if len(drawn) < len(branches):
        return None
    figure, drops = drawn[0]
    top, last = min(each.figure.bounds[1] for each in drawn) - 2, 0
    for other in drawn[1:]:
        x = figure.bounds[2] + 4 - other.figure.bounds[0]
        figure.wire(column.name, (last, 0 if not last else top), (last, top), (x, top), (x, 0))
        figure.add(other.figure, (x, 0))
        drops, last = [*drops, *(plus(drop, (x, 0)) for drop in other.drops)], x
    return DrawnCell(figure, drops)


def _draw_branch(branch: Branch, column: DrawnNet, context: DrawingContext) -> DrawnCell | None:
    diode, joint = branch.diode, branch.joint
    ends = (branch.near, joint) if branch.near is column else (joint, branch.near)
    if not (keys := _draw_keys(branch.keys, *ends, context)):
        return None
    figure, (end,) = keys
    if not diode:
        return keys
    if branch.near is not column:
        if not (lying := diode.draw_along(diode.pole_on(column), RIGHT, TextSide.ABOVE, context)):
            return None
        whole = lying.figure.moved(minus((0, 0), lying.port(column).at))
        start = minus(lying.port(joint).at, lying.port(column).at)
        at = (whole.bounds[2] + 1 - figure.bounds[0], 0)
        if joint.named:
            whole.add(draw_local_label(joint, at, RIGHT))
            at = plus(at, RIGHT, measure_label(joint) + 2)
        return DrawnCell(whole.wire(joint.name, start, at).add(figure, at), [plus(end, at)])
    if not (standing := diode.draw_along(diode.pole_on(joint), DOWN, TextSide.LEFT, context)):
        return None
    for fall in count():
        at = plus(end, DOWN, fall + joint.named)
        shift = minus(at, standing.port(joint).at)
        piece = standing.figure.moved(shift).wire(joint.name, end, at)
        if joint.named:
            piece.add(draw_local_label(joint, plus(at, UP), RIGHT))
        if piece.is_clear_of(figure, joint.name):
            return DrawnCell(figure.add(piece), [plus(standing.port(branch.far).at, shift)])
        if at[1] > figure.bounds[3] + 4:
            break
    return None


def _draw_keys(
    keys: list[Element], start: DrawnNet, stop: DrawnNet, context: DrawingContext
) -> DrawnCell | None:
    """One below the other, between two bars."""
    figure = Figure()
    entries: list[Cell] = []
    exits: list[Cell] = []
    for key in keys:
        if not (shape := _draw_key(key, start, context)):
            return None
        shift = (-shape.bounds[0], figure.bounds[3] + 2 - shape.bounds[1] if entries else 0)
        figure.add(shape.figure, shift)
        for port in shape.ports:
            (entries if port.net is start else exits).append(plus(port.at, shift))
    left, right = -1, max(figure.bounds[2], *(box[2] + 2 for box in figure.boxes))
    for net, x, ends in ((start, left, entries), (stop, right, exits)):
        for end in ends:
            figure.wire(net.name, end, (x, end[1]))
        figure.wire(net.name, *sorted({(x, y) for _, y in ends}))
    origin = (left, min(y for _, y in entries))
    drop = (right, max(y for _, y in exits))
    return DrawnCell(figure.moved(minus((0, 0), origin)), [minus(drop, origin)])


def _draw_key(key: Element, start: DrawnNet, context: DrawingContext) -> Shape | None:
    """Turns it so that the pins on `start` have a free way to the left, and the others to the right."""
    unit = key.units[0]
    for turn in ORIENTATIONS:
        bare = draw_stubs(unit, turn, context)
        ports = [port._replace(outward=LEFT if port.net is start else RIGHT) for port in bare.ports]
        taken = Figure().add(bare.figure)
        for port, lane in zip(ports, find_lanes(ports), strict=True):
            if not Figure().wire(port.net.name, lane[:2], lane[2:]).is_clear_of(taken, port.net.name):
                break
            taken.wire(port.net.name, lane[:2], lane[2:])
        else:
            if shape := place_fields(unit, turn, Shape(bare.figure, ports), context.weights, *_TEXT_SIDES):
                return shape
    return None
