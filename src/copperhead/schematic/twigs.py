"""Draws a small stage that hangs from one pin of a hub on its own first, such as a driver with its resistors.

The stage then moves as one element, so there is room for all of it, and its repeats come out alike.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from copperhead.schematic.agenda import Brief
from copperhead.schematic.elements.element import Element
from copperhead.schematic.growing import Grower, StuckError
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.roots import distinct
from copperhead.schematic.shape import Shape, Wiring
from copperhead.schematic.tree import spread

_MOST_ELEMENTS = 12
_VARIANTS = 2


class Twig(Element):
    def __init__(self, parts: list[Element], stem: DrawnNet, drawn: list[Shape]) -> None:
        rails = (t for part in parts for t in part.terminals if t.net is stem or t.net.is_rail)
        super().__init__((unit for part in parts for unit in part.units), rails)
        self.parts, self.drawn = parts, drawn

    def shapes(self, wiring: Wiring) -> list[Shape]:
        return self.drawn

    @cached_property
    def kind(self) -> Hashable:
        return tuple(part.kind for part in self.parts)


def with_twigs(brief: Brief, root: Element) -> Brief:
    tree = spread(root, brief.members, brief.wiring.carriers)
    taken: set[Element] = set()
    for top, stem in tree.stem.items():
        if (
            top in taken
            or not tree.opener[stem].is_hub
            or not brief.wiring.carriers.isdisjoint(top.terminals)
        ):
            continue
        parts = tree.branch(top)
        if not 1 < len(parts) <= _MOST_ELEMENTS or not any(part.is_stage for part in parts):
            continue
        inner = dict.fromkeys(net for part in parts for net in brief.nets(part) if net is not stem)
        closed = all(each in parts for net in inner for each in brief.members[net])
        if (
            closed
            and sum(stem in part.nets for part in parts) == 1
            and (drawn := _draw(brief, parts, stem, list(inner)))
        ):
            twig = Twig(parts, stem, drawn)
            members = {net: listed for net, listed in brief.members.items() if net not in inner}
            members[stem] = [twig if each is top else each for each in members[stem]]
            shapes = {each: listed for each, listed in brief.shapes.items() if each not in parts}
            brief = replace(brief, members=members, shapes=shapes | {twig: drawn})
            taken.update(parts)
    return brief


def _draw(brief: Brief, parts: list[Element], stem: DrawnNet, inner: list[DrawnNet]) -> list[Shape]:
    top = parts[0]
    members = {net: brief.members[net] for net in inner} | {stem: [top]}
    own = replace(brief, members=members, shapes={part: brief.shapes[part] for part in parts}, stem=stem)
    drawn = []
    single_port = [shape for shape in brief.shapes[top] if sum(port.net is stem for port in shape.ports) == 1]
    for start in distinct(single_port, 140)[:_VARIANTS] if single_port else []:
        with suppress(StuckError):
            grown = Grower(own, top, start).grow(math.inf)
            if grown and not grown.cut_off:
                drawn.append(Shape(grown.figure, [start.port(stem)], grown.cost))
    least = min((shape.cost for shape in drawn), default=0)
    return [replace(shape, cost=shape.cost - least) for shape in drawn]
