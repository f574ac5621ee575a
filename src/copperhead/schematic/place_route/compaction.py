"""Takes up the slack in a placed cluster, first across and then down.

Needs: rigid figures, the first of which stays put, and the wires that were routed between them.
Ensures: no wire gets longer, nothing changes sides, and no gap closes below a comfortable one.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

import numpy as np

from copperhead.grouping import label_components
from copperhead.schematic.figures.cells import Cell, Rect, span
from copperhead.schematic.figures.figure import Figure, LabelMark, PowerMark, UnitMark, Wire
from copperhead.schematic.weights import SchematicWeights

_NO_RULE = 1 << 14

Rule = tuple[int, int, int]  # the second body moves at least as far as the first, plus this


def compact(
    figures: list[Figure], wires: list[Wire], weights: SchematicWeights
) -> tuple[list[Figure], list[Wire]]:
    """Moves the figures together, and gives them with their shortened wires."""
    for axis in (0, 1):
        if wires:
            figures, wires = _Bodies(figures, wires, axis, weights.min_spacing[axis]).compact()
    return figures, wires


def _holds(rect: Rect, cell: Cell) -> bool:
    return rect[0] <= cell[0] <= rect[2] and rect[1] <= cell[1] <= rect[3]


class _Bodies:
    """What moves as one along the axis: figures, wires that run across it, and points where wires meet."""

    def __init__(self, figures: list[Figure], wires: list[Wire], axis: int, spacing: tuple[int, ...]) -> None:
        self.figures, self.wires, self.axis, self.spacing = figures, wires, axis, spacing
        self.rects: list[tuple[Rect, bool, int]] = [
            (rect, is_box, index)
            for index, figure in enumerate(figures)
            for rects, is_box in ((figure.boxes, True), (figure.lines + figure.fences, False))
            for rect in rects
        ]
        self.points: dict[tuple[str, Cell], int] = {}
        for index, figure in enumerate(figures):
            for mark in figure.marks if not figure.wires else ():
                if isinstance(mark, LabelMark):  # a name that lies on someone else's wire
                    self.points[mark.net, mark.at] = index
                    self.rects.append((span(mark.at, mark.at), False, index))
        self.count = len(figures)  # of the figures and the points, which are numbered after them
        self.united: list[tuple[int, int]] = []
        for net, a, b in wires:
            first, second = self._point(net, a), self._point(net, b)
            if a[axis] == b[axis]:
                self.rects.append((span(a, b), False, first))
                self.united.append((first, second))
        self._keep_alignments()

    def _point(self, net: str, cell: Cell) -> int:
        if (net, cell) not in self.points:
            self.points[net, cell] = self.count
            self.rects.append((span(cell, cell), False, self.count))
            self.count += 1
        return self.points[net, cell]

    def _keep_alignments(self) -> None:
        """Aligned grounds and labels stay so, and like parts in a line stay in it."""
        lines: dict[Hashable, int] = {}
        for index, figure in enumerate(self.figures):
            for mark in figure.marks:
                if isinstance(mark, PowerMark) and self.axis == 1:
                    self.united.append((lines.setdefault((mark.at[1], mark.direction), index), index))
                elif isinstance(mark, LabelMark) and mark.shape and len(figure.marks) == 1 and not self.axis:
                    self.united.append((lines.setdefault((mark.at[0], mark.direction), index), index))
                elif isinstance(mark, UnitMark):
                    key = (mark.at[self.axis], mark.orientation, mark.ref[:1], len(figure.marks))
                    self.united.append((lines.setdefault(key, index), index))

    def _gap_rules(self) -> Iterator[Rule]:
        table = np.array([(*rect, is_box, index) for rect, is_box, index in self.rects], np.int16)
        low, high = table[:, self.axis], table[:, self.axis + 2]
        start, stop = table[:, 1 - self.axis], table[:, 3 - self.axis]
        sideways = np.maximum(start[:, None] - stop, start - stop[:, None])
        gap = low - high[:, None]
        is_box, owner = table[:, 4], table[:, 5]
        others = owner[:, None] != owner
        touching = np.nonzero(others & (sideways <= 0) & (gap <= 0) & (gap.T <= 0))
        self.united += set(zip(owner[touching[0]].tolist(), owner[touching[1]].tolist(), strict=True))
        first, second = np.nonzero(others & (sideways <= 1) & (gap > 0))
        comfort = np.array(self.spacing)[is_box[first] + is_box[second]]
        slack = np.maximum(gap[first, second] - comfort, 0)
        least = np.full((self.count,) * 2, _NO_RULE)
        np.minimum.at(least, (owner[first], owner[second]), slack)
        first, second = np.nonzero(least < _NO_RULE)
        return zip(first.tolist(), second.tolist(), (-least[first, second]).tolist(), strict=True)

    def _length_rules(self) -> Iterator[Rule]:
        on_net: dict[str, list[Cell]] = defaultdict(list)
        for net, cell in self.points:
            on_net[net].append(cell)
        for wire in self.wires:
            if wire.a[self.axis] != wire.b[self.axis]:
                stops = sorted(cell for cell in on_net[wire.net] if _holds(wire.rect, cell))
                for a, b in pairwise(stops):
                    yield self.points[wire.net, b], self.points[wire.net, a], 0
        for figure in self.figures:
            if not figure.wires and figure.boxes and self.axis == 0:
                yield from self._name_rules(figure, on_net)

    def _name_rules(self, name: Figure, on_net: dict[str, list[Cell]]) -> Iterator[Rule]:
        """The wire under a name keeps its length."""
        mark, (left, _, right, _) = name.marks[0], name.boxes[0]
        if isinstance(mark, LabelMark):
            own = self.points[mark.net, mark.at]
            for x, y in on_net[mark.net]:
                if y == mark.at[1] and x > mark.at[0]:
                    yield own, self.points[mark.net, (x, y)], min(0, right + 1 - x)
                elif y == mark.at[1] and x < mark.at[0]:
                    yield self.points[mark.net, (x, y)], own, min(0, x + 1 - left)

    def compact(self) -> tuple[list[Figure], list[Wire]]:
        found = [*self._gap_rules(), *self._length_rules()]
        body = label_components(self.count, self.united)
        rules: dict[tuple[int, int], int] = {}
        for a, b, least in found:
            if body[a] != body[b]:
                rules[body[a], body[b]] = max(least, rules.get((body[a], body[b]), least))
        place: dict[int, int] = {}
        for rect, _, index in self.rects:
            place.setdefault(body[index], rect[self.axis])
        # What lies after the first figure comes back towards it, and then what lies before it.
        back = _solve_moves(rules, {each for each in place if place[each] <= place[0]})
        rest = {(b, a): least + back.get(a, 0) - back.get(b, 0) for (a, b), least in rules.items()}
        forth = _solve_moves(rest, {each for each in place if place[each] >= place[0]})

        def by(index: int) -> Cell:
            move = back.get(body[index], 0) - forth.get(body[index], 0)
            return (0, move) if self.axis else (move, 0)

        def moved(net: str, cell: Cell) -> Cell:
            shift = by(self.points[net, cell])
            return cell[0] + shift[0], cell[1] + shift[1]

        figures = [
            each.moved(by(index)) if any(by(index)) else each for index, each in enumerate(self.figures)
        ]
        return figures, [Wire(net, moved(net, a), moved(net, b)) for net, a, b in self.wires]


def _solve_moves(rules: dict[tuple[int, int], int], fixed: set[int]) -> dict[int, int]:
    """How far back each body can go. No rule asks for more than 0, so staying put always obeys them."""
    after: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for (a, b), least in rules.items():
        after[a].append((b, least))
    moves: dict[int, int] = {}
    waiting = [(0, body) for body in sorted(fixed)]
    while waiting:
        distance, body = heapq.heappop(waiting)
        if body not in moves:
            moves[body] = -distance
            for other, least in after[body]:
                heapq.heappush(waiting, (distance - least, other))
    return moves
