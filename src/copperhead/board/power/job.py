"""What the steps of power copper work from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from copperhead.board.power.weights import POWER_WEIGHTS, PowerWeights
from copperhead.board.routing.weights import ROUTING_WEIGHTS, RoutingWeights
from copperhead.board.zones.weights import ZONE_WEIGHTS, ZoneWeights
from copperhead.design.demands.model import Demands
from copperhead.design.intent.layout_schema import LayoutIntent, NetConstraint, find_nets
from copperhead.geometry import Point
from copperhead.kicad.pcb.items import BoardPad
from copperhead.kicad.project.rules import Rules

Spot = tuple[str, Point]  # a pad's net and place


@dataclass(frozen=True)
class PowerJob:
    demands: Demands
    names: Mapping[str, str]  # the board's name for each of the circuit's nets
    rules: Rules
    constraints: LayoutIntent = field(default_factory=lambda: LayoutIntent.model_validate({}))
    routing_weights: RoutingWeights = ROUTING_WEIGHTS
    zone_weights: ZoneWeights = ZONE_WEIGHTS
    weights: PowerWeights = POWER_WEIGHTS
    stamped: Mapping[Spot, int] = field(
        default_factory=dict
    )  # one number for pads that a block's layout joins

    def is_stamped(self, pads: Iterable[BoardPad]) -> bool:
        """Tells whether a block's layout has joined these pads already."""
        numbers = {self.stamped.get((pad.net, pad.at)) for pad in pads}
        return len(numbers) == 1 and None not in numbers

    def find_constraint(self, net: str) -> NetConstraint:
        """Finds what the layout intent states for one of the board's nets."""
        stated = (each for name, each in self.constraints.nets.items() if net in find_nets(name, self.nets))
        return next(stated, NetConstraint.model_validate({}))

    @property
    def nets(self) -> set[str]:
        return set(self.names.values())

    def get_clearance(self, *nets: str) -> float:
        """Returns the gap between a pour and other copper, given the nets that are known."""
        return max(self.zone_weights.clearance, *map(self.rules.clearance, nets))
