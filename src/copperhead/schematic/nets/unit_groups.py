"""Which group each unit is drawn in: its part's, unless all that it works with is in another."""

from __future__ import annotations

from collections import defaultdict

from copperhead.design.circuit import Circuit, Endpoint, Part
from copperhead.schematic.weights import SchematicWeights


def choose_group(circuit: Circuit, part: Part, unit: int, weights: SchematicWeights) -> str:
    """Puts the second half of a dual op-amp with its own feedback parts. The first unit never moves."""
    if unit == 1 or len(pins := part.symbol.unit_pins(unit)) > weights.max_moved_unit_pins:
        return part.group
    in_blocks = {ref for instance in circuit.instances for ref in instance.parts.values()}
    if part.ref in in_blocks:  # a block's drawing is the same in every use, so no unit leaves or enters it
        return part.group
    votes: dict[str, float] = defaultdict(float)
    for pin in pins:
        net = circuit.net_at.get(Endpoint(part.ref, pin.number))
        if net and net.kind == "signal" and pin.unit and len(net.pins) <= weights.max_voting_net_pins:
            for other in (circuit.part[each.ref] for each in net.pins if each.ref != part.ref):
                votes[other.group] += len(other.symbol.pins) <= 3 and other.ref not in in_blocks
    best = max(votes, key=lambda group: votes[group], default=part.group)
    return best if votes[best] >= 2 and votes[best] > 2 * votes[part.group] else part.group
