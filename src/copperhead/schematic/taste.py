"""What makes one free place nicer than another: a compact outline, level grounds, and twins drawn alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np

from copperhead.schematic.elements.element import Element
from copperhead.schematic.figure import Cell, PowerMark, Rect, minus
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.placing import Numbers, Placement, Taste
from copperhead.schematic.scene import Piece, Scene
from copperhead.schematic.shape import Port, Shape

_GROWTH = 2  # for each step that the outline grows
_UNEVEN = 35
_UNLIKE, _OUT_OF_LINE, _OTHER_OFFSET = 45, 45, 25
_NEIGHBOURHOOD = 36
_TAG_PULL = 3


class _Twin(NamedTuple):
    look: Hashable
    at: Cell


def _look(shape: Shape) -> Hashable:
    return tuple(
        (mark.at, mark[3:])
        for mark in shape.figure.marks
        if not isinstance(mark, PowerMark) and len(mark) > 4
    )


class Likings:
    def __init__(self) -> None:
        self.twins: dict[Hashable, list[_Twin]] = defaultdict(list)
        self.symbols: list[PowerMark] = []

    def note(self, scene: Scene, element: Element, placement: Placement) -> None:
        self.twins[element.kind].append(_Twin(_look(placement.shape), placement.at))
        marks = placement.shape.figure.moved(placement.at).marks
        self.symbols += [mark for mark in marks if isinstance(mark, PowerMark) and mark.direction[1]]

    def taste(self, scene: Scene, element: Element, joins: Mapping[DrawnNet, list[Piece]]) -> Taste:
        here = next((pieces[0].port.at for pieces in joins.values()), (0, 0))
        twins = [twin for twin in self.twins[element.kind] if _is_near(twin.at, here)]
        symbols = [mark for mark in self.symbols if _is_near(mark.at, here)]

        def cost(shape: Shape, xs: Numbers, ys: Numbers) -> Numbers:
            total = _growth(scene.bounds, shape.bounds, xs, ys)
            if twins:
                look = _look(shape)
                alike = [twin.at for twin in twins if twin.look == look]
                in_line = np.zeros(len(xs), bool)
                for x, y in alike[-4:]:
                    in_line |= (xs == x) | (ys == y)
                total += _UNLIKE * (not alike) + _OUT_OF_LINE * ~in_line
            level = np.zeros(len(xs), bool)
            for own in (mark for mark in shape.figure.marks if isinstance(mark, PowerMark)):
                for y in {mark.at[1] for mark in symbols if mark.direction == own.direction}:
                    level |= ys + own.at[1] == y
            return total + _UNEVEN * ~level

        return cost

    def tag_taste(self, scene: Scene, port: Port, kind: str) -> Taste:
        """A rail's symbol goes to the far end of its wire."""
        pull = _TAG_PULL * (kind == "rail") * port.outward[0]

        def cost(shape: Shape, xs: Numbers, ys: Numbers) -> Numbers:
            return _growth(scene.bounds, shape.bounds, xs, ys) // 2 + np.maximum(
                0, 40 * abs(pull) - pull * (xs - port.at[0])
            )

        return cost


def _is_near(a: Cell, b: Cell) -> bool:
    return max(map(abs, minus(a, b))) <= _NEIGHBOURHOOD


def _growth(outline: Rect | None, added: Rect, xs: Numbers, ys: Numbers) -> Numbers:
    left, top, right, bottom = outline or added
    wider = np.maximum(left - added[0] - xs, 0) + np.maximum(xs + added[2] - right, 0)
    higher = np.maximum(top - added[1] - ys, 0) + np.maximum(ys + added[3] - bottom, 0)
    grown: Numbers = _GROWTH * (wider + higher)
    return grown
