"""Grows a cluster from its main part, one element at a time, each where it is cheapest.

Needs: a cluster whose elements hang together by wired terminals.
Ensures: each net's wired terminals are joined, or every piece of it is labelled; nothing collides.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction
from copperhead.schematic import tags
from copperhead.schematic.canvas import BOX, FENCE, LEVEL, UPRIGHT, Lane
from copperhead.schematic.clusters import is_large
from copperhead.schematic.elements.chain import Column
from copperhead.schematic.elements.element import Element
from copperhead.schematic.elements.single import Single
from copperhead.schematic.figure import Cell, Figure, dot, minus, plus, spanning
from copperhead.schematic.marks import name_length
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.placing import Placement, Request, join, place
from copperhead.schematic.scene import Piece, Scene
from copperhead.schematic.shape import Shape, Wiring
from copperhead.schematic.taste import Likings
from copperhead.schematic.tree import is_active, spread
from copperhead.schematic.units import Terminal

_WORTH_SMALL, _WORTH_LARGE, _WORTH_TIE = 2200, 900, 1100
_LANE_PRICE = 55
_FAILURE = 3000


class StuckError(Exception):
    """A piece of this net has no room left for its label."""

    def __init__(self, net: DrawnNet) -> None:
        self.net = net


@dataclass
class Brief:
    """All that is known of a cluster before it is drawn."""

    members: dict[DrawnNet, list[Element]]  # of each wired net
    shapes: dict[Element, list[Shape]]
    wiring: Wiring
    carriers: Set[Terminal]  # on the supply line
    whole: Set[DrawnNet]  # nets that have all their pins here
    flags: Set[DrawnNet]


class Task(NamedTuple):
    """An element to place, or else a tag for the net."""

    weight: float
    element: Element | None = None
    tag: str = ""


@dataclass
class Grown:
    figure: Figure
    cost: int
    troubles: dict[Element, int] = field(default_factory=dict)  # what each element's place cost


class Grower:
    def __init__(self, brief: Brief, root: Element, shape: Shape, urgent: Set[Element] = frozenset()) -> None:
        self.brief, self.urgent = brief, urgent
        self.scene, self.likings = Scene(), Likings()
        self.tree = spread(root, brief.members, brief.carriers)
        self.waiting = {element: self._nets(element) for element in brief.shapes if element is not root}
        self.tasks: dict[DrawnNet, list[Task]] = defaultdict(list)
        self.small_ports: set[Piece] = set()
        self.result = Grown(self.scene.figure, shape.cost)
        for element in self.waiting:
            if element in self.tree.stem and not self._closes(element):
                self.tasks[self.tree.stem[element]].append(Task(self._weight(element), element))
        for net in brief.members:
            self.tasks[net] += self._tag_tasks(net)
            self.tasks[net].sort(key=lambda task: task.weight)
        self._commit(root, Placement(0, shape, (0, 0), {}))

    def grow(self, limit: float) -> Grown | None:
        """Gives up once the drawing costs more than `limit`."""
        while self.waiting or any(self.tasks[net] for net in self.scene.pieces):
            if self.result.cost > limit:
                return None
            if closer := self._next_closer():
                self._place(closer)
            elif net := self._next_net():
                task = self.tasks[net].pop(0)
                self._place(task.element) if task.element else self._tag(
                    net, self.scene.pieces[net], task.tag
                )
            else:
                self._place(max(self.waiting, key=lambda each: sum(map(self._is_drawn, self.waiting[each]))))
        for net, pieces in self.scene.pieces.items():
            self._tie(net, _WORTH_TIE if self._worth(net) == _WORTH_SMALL else _WORTH_LARGE)
            for piece in list(pieces):
                if not piece.tagged and (len(pieces) > 1 or self._tag_kind(net) != "name" or net.named):
                    self._tag(net, [piece], self._tag_kind(net), last_chance=True)
            self.result.cost += (len(pieces) - 1) * _WORTH_TIE
        return self.result

    def _nets(self, element: Element) -> list[DrawnNet]:
        return [net for net in element.nets if element in self.brief.members.get(net, ())]

    def _is_drawn(self, net: DrawnNet) -> bool:
        return bool(self.scene.pieces.get(net))

    def _closes(self, element: Element) -> bool:
        """It runs between nets that other elements begin, so it waits for them."""
        passive = element.poles or not isinstance(element, Single)
        return (
            bool(passive)
            and sum(self.tree.opener.get(net) is not element for net in self.waiting[element]) > 1
        )

    def _weight(self, element: Element) -> float:
        if len(self.waiting[element]) > 1:
            return 2 + self.tree.weight[element]
        if any(net.is_rail and net not in self.waiting[element] for net in element.nets):
            return 1 + 0.01 * len(element.units)
        return 1.3 if self.brief.wiring.outputs.intersection(element.nets) - {*self.waiting[element]} else 1.2

    def _tag_kind(self, net: DrawnNet) -> str:
        return "rail" if net.is_rail else "name" if net in self.brief.whole else "label"

    def _tag_tasks(self, net: DrawnNet) -> list[Task]:
        kind = self._tag_kind(net)
        found = [Task(1.4, tag="flag")] if net in self.brief.flags else []
        if kind != "name":
            return [*found, Task(1.5, tag=kind)]
        return [*found, Task(0, tag=kind)] if net.named else found

    def _next_closer(self) -> Element | None:
        ready = (e for e, nets in self.waiting.items() if self._closes(e) and all(map(self._is_drawn, nets)))
        # One that ends on a rail comes after the rail's capacitors, as in a datasheet.
        free = (e for e in ready if not any(n.is_rail and self._has_shunts(n) for n in self.waiting[e]))
        return min(free, key=self._span, default=None)

    def _has_shunts(self, net: DrawnNet) -> bool:
        return net in self.brief.wiring.inputs and any(task.weight < 1.2 for task in self.tasks[net])

    def _span(self, element: Element) -> int:
        cells = [self.scene.pieces[net][0].port.at for net in self.waiting[element]]
        return sum(max(cell[axis] for cell in cells) - min(cell[axis] for cell in cells) for axis in (0, 1))

    def _next_net(self) -> DrawnNet | None:
        nets = [net for net, pieces in self.scene.pieces.items() if pieces and self.tasks[net]]

        def rank(net: DrawnNet) -> tuple[bool, int, float, int]:
            task = self.tasks[net][0]
            calm = not any(each.element in self.urgent for each in self.tasks[net])
            return calm, self._in_the_way(net, task, nets), task.weight, self.scene.pieces[net][0].port.at[1]

        return min(nets, key=rank, default=None)

    def _in_the_way(self, net: DrawnNet, task: Task, others: list[DrawnNet]) -> int:
        """How many unfinished lines a shunt would hang across. Taking the fewest first makes them nest."""
        port = self.scene.pieces[net][0].port
        if not task.element or not port.outward[0]:
            return 0
        ways = {
            UP if each.level > 0 else DOWN for each in task.element.nets if each.is_rail and each is not net
        }
        ports = (self.scene.pieces[other][0].port for other in others)
        gaps = [minus(each.at, port.at) for each in ports if each.outward == port.outward]
        reach = 6 + 8 * len(task.element.units)
        return sum(0 < dot(gap, way) <= reach and abs(gap[0]) <= 6 for gap in gaps for way in ways)

    def _lanes(self, own: Set[DrawnNet]) -> list[Lane]:
        awaited = {net for nets in self.waiting.values() for net in nets}
        lanes = []
        for net, pieces in self.scene.pieces.items():
            tasks = self.tasks[net]
            if tasks or (net not in own and (net in awaited or len(pieces) > 1)):
                parts = [task for task in tasks if task.element]
                length = 26 if parts else name_length(net) + 6 if tasks else 14 if net in awaited else 4
                for piece in pieces:
                    lanes += self._piece_lanes(piece, length, net in own)
        return lanes

    def _piece_lanes(self, piece: Piece, length: int, own: bool) -> list[Lane]:
        net, start, outward = piece.port
        ways = [(outward, length)] if outward[0] else [] if own else [(outward, min(length, 10))]
        goes_on = any(task.weight > 1.1 for task in self.tasks[net])
        if not outward[0] and goes_on and piece in self.small_ports:
            ways.append((LEFT if self._is_upstream(net) else RIGHT, length // 2))
        return [lane for way, steps in ways if (lane := self._ray(piece, start, way, steps))]

    def _is_upstream(self, net: DrawnNet) -> bool:
        return net in self.brief.wiring.inputs

    def _ray(self, piece: Piece, cell: Cell, way: Direction, steps: int) -> Lane | None:
        while way in piece.cells[cell]:
            cell = plus(cell, way)
        stop = BOX | FENCE | (LEVEL if way[0] else UPRIGHT)
        free = next((n for n in range(steps) if self.scene.canvas.at(plus(cell, way, n + 1)) & stop), steps)
        return (
            Lane(piece.port.net.name, spanning(plus(cell, way), plus(cell, way, free)), way, _LANE_PRICE)
            if free
            else None
        )

    def _worth(self, net: DrawnNet) -> int:
        return _WORTH_LARGE if all(map(is_large, self.brief.members[net])) else _WORTH_SMALL

    def _place(self, element: Element) -> None:
        nets = self.waiting.pop(element)
        for net in nets:
            self.tasks[net] = [task for task in self.tasks[net] if task.element is not element]
        joins = {net: self.scene.pieces[net] for net in nets if self._is_drawn(net)}
        shapes = self.brief.shapes[element]
        taste = self.likings.taste(self.scene, element, joins)
        worth = {net: self._worth(net) for net in joins}
        request = Request(shapes, joins, frozenset(nets), self._lanes(joins.keys()), taste, worth)
        self._commit(element, (place(self.scene, request) if joins else None) or self._apart(shapes))

    def _apart(self, shapes: list[Shape]) -> Placement:
        """Beside everything else, to be joined by labels."""
        shape = min(shapes, key=lambda each: each.cost)
        _, top, right, _ = self.scene.bounds or (0, 0, 0, 0)
        return Placement(_FAILURE, shape, minus((right + 16, top), shape.bounds[:2]), {})

    def _commit(self, element: Element, placement: Placement) -> None:
        self.likings.note(self.scene, element, placement)
        pieces = self._draw(placement)
        self.result.troubles[element] = placement.cost
        if not is_large(element):
            self.small_ports.update(pieces)
        if is_active(element) or element.poles or isinstance(element, Column):
            for net in dict.fromkeys(piece.port.net for piece in pieces):
                if sum(piece.port.net is net for piece in pieces) > 1:
                    self._tie(net, _WORTH_TIE)

    def _draw(self, placement: Placement) -> list[Piece]:
        pieces = self.scene.put(placement.shape, placement.at)
        for net, path in placement.paths.items():
            self.scene.connect(net, path)
        self.result.cost += placement.cost
        return pieces

    def _tie(self, net: DrawnNet, worth: int) -> None:
        for piece in self.scene.pieces[net][:0:-1]:
            if piece in self.scene.pieces[net] and len(self.scene.pieces[net]) > 1:
                self.result.cost += join(self.scene, net, piece, self._lanes({net}), worth)

    def _tag(self, net: DrawnNet, pieces: list[Piece], kind: str, last_chance: bool = False) -> None:
        lanes = self._lanes({net})
        if kind == "name":
            if self._name(pieces, lanes, 0.25):
                return
            lanes = [lane for lane in lanes if lane.net != net.name]
            if not last_chance and not pieces[0].port.outward[0]:
                return  # an upright line is named at the end, where there is room beside it
            if last_chance and self._name(pieces, lanes, 1):
                return
        shapes = tags.shapes(net, kind, self.brief.wiring)
        taste = self.likings.tag_taste(self.scene, pieces[0].port, kind)
        request = Request(shapes, {net: pieces}, frozenset(), lanes, taste, {net: _WORTH_SMALL})
        if placement := place(self.scene, request):
            end = placement.paths[net][-1]
            self._draw(placement)
            next(piece for piece in self.scene.pieces[net] if end in piece.cells).tagged |= kind != "flag"
        elif last_chance or kind == "flag":
            raise StuckError(net)

    def _name(self, pieces: list[Piece], lanes: list[Lane], overhang: float) -> bool:
        for piece in pieces:
            if label := tags.name_on_wire(self.scene, piece, lanes, overhang):
                self.scene.draw(label)
                piece.tagged = True
                return True
        return False
