"""Draws small circuits on their own first: an op-amp with its feedback, a driver with its resistors.

Each then moves as one element, so there is room for all of it, and its repeats come out alike.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from copperhead.schematic.agenda import Brief, Strategy
from copperhead.schematic.elements.element import Element
from copperhead.schematic.figure import Figure, plus
from copperhead.schematic.growing import Grower, StuckError
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.roots import distinct
from copperhead.schematic.scene import Scene, straight_run
from copperhead.schematic.shape import Port, Shape, Wiring
from copperhead.schematic.tree import spread

_MOST_ELEMENTS = 12
_VARIANTS = 3
_NEARLY_AS_GOOD = 220


class Twig(Element):
    """Drawn already. The first of its parts holds the terminals by which it meets the rest."""

    def __init__(self, parts: list[Element], stems: list[DrawnNet], drawn: list[Shape]) -> None:
        rails = [t for part in parts for t in part.terminals if t.net.is_rail and t.net not in stems]
        own = [terminal for terminal in parts[0].terminals if terminal.net in stems]
        super().__init__((unit for part in parts for unit in part.units), own + rails)
        self.parts, self.drawn = parts, drawn

    def shapes(self, wiring: Wiring) -> list[Shape]:
        return self.drawn

    @cached_property
    def kind(self) -> Hashable:
        return tuple(part.kind for part in self.parts)

    @property
    def is_stage(self) -> bool:
        return any(part.is_stage for part in self.parts)

    @property
    def is_passive(self) -> bool:
        return False


def with_loops(brief: Brief) -> Brief:
    """Each stage takes in the parts that run from one of its pins to another."""
    for amplifier in [
        each for each in brief.shapes if each.is_stage and brief.wiring.carriers.isdisjoint(each.terminals)
    ]:
        nets = brief.nets(amplifier)
        beside = dict.fromkeys(each for net in nets for each in brief.members[net] if each.poles)
        feedback = [each for each in beside if all(pole.net in nets for pole in each.poles or ())]
        feedback = [each for each in feedback if not any(net.is_rail for net in each.nets)]
        follows = sum(not port.spare for port in brief.shapes[amplifier][0].ports) > len(nets)
        if feedback or follows:
            brief = _grafted(brief, [amplifier, *feedback], nets)
    return brief


def with_twigs(brief: Brief, root: Element) -> Brief:
    """Each stage that hangs from one pin of a hub takes in all that hangs from it."""
    tree = spread(root, brief.members, brief.wiring.carriers)
    for top, stem in tree.stem.items():
        if (
            top in brief.shapes
            and tree.opener[stem].is_hub
            and brief.wiring.carriers.isdisjoint(top.terminals)
        ):
            parts = tree.branch(top)
            if 1 < len(parts) <= _MOST_ELEMENTS and any(part.is_stage for part in parts):
                inner = {net for part in parts for net in brief.nets(part) if net is not stem}
                closed = all(each in parts for net in inner for each in brief.members[net])
                if closed and not tree.awaits.get(top) and sum(stem in part.nets for part in parts) == 1:
                    brief = _grafted(brief, parts, [stem])
    return brief


def _grafted(brief: Brief, parts: list[Element], stems: list[DrawnNet]) -> Brief:
    nets = dict.fromkeys(net for part in parts for net in brief.nets(part))
    members = {net: [each for each in brief.members[net] if each in parts] for net in nets}
    own = replace(
        brief, members=members, shapes={part: brief.shapes[part] for part in parts}, stems=set(stems)
    )
    starts = distinct(brief.shapes[parts[0]], _NEARLY_AS_GOOD)[:_VARIANTS]
    drawn = [shape for start in starts if (shape := _draw(own, parts[0], start, stems))]
    if not drawn:
        return brief
    least = min(shape.cost for shape in drawn)
    drawn = [replace(shape, cost=shape.cost - least) for shape in drawn]
    return brief.with_one(Twig(parts, stems, drawn), drawn, parts)


def _draw(brief: Brief, top: Element, start: Shape, stems: list[DrawnNet]) -> Shape | None:
    with suppress(StuckError):
        grower = Grower(brief, top, start, Strategy())
        grown = grower.grow(math.inf)
        ports = [_way_out(grower.scene, net) for net in stems]
        if grown and not grown.cut_off and all(ports):
            return Shape(grower.scene.figure, [port for port in ports if port], grown.cost)
    return None


def _way_out(scene: Scene, net: DrawnNet) -> Port | None:
    """Carries the net's first stub on past whatever has branched from it."""
    piece = scene.pieces[net][0]
    end = straight_run(piece, piece.port.at, piece.port.outward)[-1]
    at = plus(end, piece.port.outward, len(piece.cells[end]) > 1)
    stub = Figure().wire(net.name, end, plus(at, piece.port.outward))
    if len(scene.pieces[net]) > 1 or not stub.clear_of(scene.figure, net.name):
        return None
    if at != end:
        scene.draw(Figure().wire(net.name, end, at))
    return piece.port._replace(at=at, terminals=tuple(piece.terminals))
