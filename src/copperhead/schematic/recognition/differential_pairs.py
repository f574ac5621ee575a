"""Finds two like transistors that share a tail, with the loads on them."""

from __future__ import annotations

from collections.abc import Mapping

from copperhead.design.analysis.parts.roles import Role, infer_polarity
from copperhead.geometry import DOWN, UP
from copperhead.schematic.figures.shape import DrawingContext
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.channel import Channel
from copperhead.schematic.patterns.differential_pair import DifferentialPair
from copperhead.schematic.patterns.element import Element, Matches, Members, list_elements
from copperhead.schematic.patterns.series import Step
from copperhead.schematic.recognition.legs import find_conductors, take_path
from copperhead.schematic.weights import SchematicWeights


def match_differential_pairs(
    members: Members, height: Mapping[DrawnNet, float], weights: SchematicWeights
) -> Matches:
    """Matches each pair with its tail and its loads, if they all reach their rails."""
    conductors = find_conductors(list_elements(members), height)
    for net in (net for net in members if not net.is_rail):
        arms = [
            arm
            for each in members[net]
            if each in conductors and (arm := _enter(each, net, members, conductors))
        ]
        channels = [link for arm in arms for link, _ in arm if isinstance(link, Channel)]
        kinds = {(len(arm), infer_polarity(arm[-1][0].units[0].part)) for arm in arms}
        if len(arms) != 2 or len(kinds) != 1 or channels[0].control.net is channels[1].control.net:
            continue
        upward = kinds.pop()[1] != "P"
        taken = {part.units[0] for arm in arms for part, _ in arm}
        free = {each: link for each, link in conductors.items() if each.units[0] not in taken}
        passed = {end for arm in arms for link, pole in arm for end in (pole.net, link.other_pole(pole).net)}
        passed = {each for each in passed if not each.is_rail}
        tail = take_path(net, not upward, members, free, set(passed), weights, to_rail=True)
        arms.sort(key=lambda arm: (_is_fed_back(arm[-1][0], members), arm[-1][0].order))
        for arm in arms:
            arm += take_path(_get_end(arm), upward, members, free, set(passed), weights, to_rail=True)
        if tail and all(_get_end(line).is_rail for line in (tail, *arms)):
            pair = DifferentialPair(arms, tail, DOWN if upward else UP, members)
            if pair.draw_shapes(DrawingContext(weights)):
                yield pair.parts, [pair]


def _enter(first: Element, net: DrawnNet, members: Members, conductors: dict[Element, Element]) -> list[Step]:
    """The way from `net` into an emitter, directly or through a resistor of its own."""
    link = conductors[first]
    steps: list[Step] = []
    if link.roles == {Role.RESISTOR}:
        steps, net = [(link, link.pole_on(net))], link.far_net(net)
        beyond = [each for each in members[net] if each is not first and each in conductors]
        if net.is_rail or len(beyond) != 1:
            return []
        link = conductors[beyond[0]]
    if not isinstance(link, Channel):
        return []
    emitter = link.high if infer_polarity(link.units[0].part) == "P" else link.low
    return [*steps, (link, emitter)] if emitter.net is net and len(link.nets) == 3 else []


def _get_end(steps: list[Step]) -> DrawnNet:
    return steps[-1][0].other_pole(steps[-1][1]).net


def _is_fed_back(transistor: Element, members: Members) -> bool:
    """A resistor leads to its base from another transistor's channel."""
    base = next(terminal.net for terminal in transistor.terminals if terminal.is_input)
    sources = (each.far_net(base) for each in members[base] if each.poles and Role.RESISTOR in each.roles)
    return any(
        terminal.net is net and not terminal.is_input
        for net in sources
        for each in members[net]
        for terminal in each.terminals
        if each.is_stage and not net.is_rail
    )
