"""All that is known of a cluster before it is drawn."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from copperhead.schematic.figures.shape import DrawingContext, Shape
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members
from copperhead.schematic.weights import SchematicWeights


class TagKind(StrEnum):
    """What names a wire."""

    RAIL = auto()  # a power symbol
    NAME = auto()  # a local label
    LABEL = auto()  # a global label
    FLAG = auto()


@dataclass
class ClusterProblem:
    members: Members  # of each wired net
    shapes: dict[Element, list[Shape]]
    context: DrawingContext
    whole: Set[DrawnNet]  # nets that have all their pins here
    flags: Set[DrawnNet]
    stems: Set[DrawnNet] = frozenset()  # nets that are left open, for the drawing to be joined by

    # The element that recognition gave each wired terminal to, before any were merged.
    owners: Mapping[UnitTerminal, Element] = field(default_factory=dict)

    @property
    def weights(self) -> SchematicWeights:
        return self.context.weights

    def nets(self, element: Element) -> list[DrawnNet]:
        """Lists the element's wired nets."""
        return [net for net in element.nets if element in self.members.get(net, ())]

    def with_one(self, whole: Element, shapes: list[Shape], parts: list[Element]) -> ClusterProblem:
        """Makes the same problem with one element in place of several."""
        open_nets = {port.net for port in shapes[0].ports}
        members = {
            net: list(dict.fromkeys(whole if each in parts else each for each in listed))
            for net, listed in self.members.items()
            if net in open_nets or not any(each in parts for each in listed)
        }
        kept = {each: listed for each, listed in self.shapes.items() if each not in parts}
        return replace(self, members=members, shapes=kept | {whole: shapes})

    def choose_tag_kind(self, net: DrawnNet) -> TagKind:
        """Chooses what names the net in this cluster."""
        return TagKind.RAIL if net.is_rail else TagKind.NAME if net in self.whole else TagKind.LABEL
