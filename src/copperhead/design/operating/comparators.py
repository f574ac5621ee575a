"""Tells which of a network's states its comparators allow. The solver tries each output both ways."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.models import AmplifierUnit, list_amplifier_units
from copperhead.design.operating.signals import Network, State
from copperhead.design.operating.surroundings import Surroundings


class Allowed(NamedTuple):
    states: list[State]  # with the rails at their upper ends
    is_open: bool  # a comparator's output may be either way


def find_allowed_states(
    around: Surroundings, network: Network, network_of: Mapping[str, Network], rails: Mapping[str, float]
) -> Allowed:
    """Leaves out each state in which a comparator's output is at odds with its inputs."""

    def list_volts(net: str, state: State) -> list[float]:
        if not (own := network_of.get(net)):
            return [rails[net]] if net in rails else []
        states = [state] if own is network else [each for each in own.states if each.at_most]
        is_known = not own.unmodelled and all(net in each.volts for each in states)
        return [each.volts[net] for each in states] if is_known else []

    def is_at_odds(unit: AmplifierUnit, state: State) -> bool:
        plus, minus = list_volts(unit.plus.net, state), list_volts(unit.minus.net, state)
        if not plus or not minus or unit.output not in state.levels:
            return False
        return max(plus) < min(minus) if state.levels[unit.output] else min(plus) > max(minus)

    units = [
        unit
        for pin in (driver.pin for driver in network.drivers)
        if around.facts(pin.device).kind is PartKind.COMPARATOR
        for unit in list_amplifier_units(pin.device)
        if unit.output == pin
    ]
    states = [state for state in network.states if state.at_most]
    allowed = [state for state in states if not any(is_at_odds(unit, state) for unit in units)]
    # An oscillator has no steady state, and two comparators that differ have no idle one among those tried.
    states = allowed if any(state.is_idle for state in allowed) else states
    is_open = any({True, False} <= {state.levels.get(unit.output) for state in states} for unit in units)
    return Allowed(states, is_open)
