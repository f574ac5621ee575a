"""Finds the vertical legs of a discrete circuit: each transistor with its loads, from rail to rail."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Set
from typing import cast

from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.parts.values import parse_ohms
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.channel import Channel, match_channel
from copperhead.schematic.patterns.element import Element, Matches, Members, list_elements
from copperhead.schematic.patterns.parallel import Parallel
from copperhead.schematic.patterns.series import Column, Step, reverse_steps
from copperhead.schematic.weights import SchematicWeights

_MOST_LINKS_IN_A_ROW = 2


def match_legs(
    members: Members, carriers: Set[UnitTerminal], height: Mapping[DrawnNet, float], weights: SchematicWeights
) -> Matches:
    """Matches each transistor with the links above and below it."""
    free = find_conductors([e for e in list_elements(members) if carriers.isdisjoint(e.terminals)], height)
    for transistor in [each for each in free if isinstance(free[each], Channel)]:
        if not isinstance(free.get(transistor), Channel):
            continue
        channel = cast(Channel, free.pop(transistor))
        passed = {channel.high.net, channel.low.net}
        above = take_path(channel.high.net, True, members, free, passed, weights)
        below = take_path(channel.low.net, False, members, free, passed, weights)
        steps = [*reverse_steps(above), (channel, channel.high), *below]
        if len(steps) > 1:
            old = [link.transistor if isinstance(link, Channel) else link for link, _ in steps]
            joints = (pole.net for _, pole in steps[1:])
            tapped = [net for net in joints if not _is_private(net, members)]
            alone = sum(isinstance(link, Channel) for link, _ in steps) == 1 and len(channel.nets) == 3
            onward = dict(_list_couplings(channel, tapped, members)) if alone else {}
            outlet = next((net for net, blocked in onward.items() if blocked), None)
            yield old, [Column(steps, set(tapped), outlet, drives=bool(onward))]


def _list_couplings(
    stage: Channel, taps: list[DrawnNet], members: Members
) -> Iterator[tuple[DrawnNet, bool]]:
    """The taps that drive a further stage, and if by a capacitor. A multivibrator has no further stage."""
    for net in taps:
        pin, blocked = find_coupled_pin(net, members, stage.transistor)
        if pin and pin.is_input:
            driven = next(each for each in members[pin.net] if pin in each.terminals)
            outputs = (t.net for t in driven.terminals if not t.is_input and not t.net.is_rail)
            if all(find_coupled_pin(each, members, driven) != (stage.control, blocked) for each in outputs):
                yield net, blocked


def find_conductors(elements: list[Element], height: Mapping[DrawnNet, float]) -> dict[Element, Element]:
    """Gives each element that can carry direct current as a link."""
    links: dict[Element, Element] = {each: each for each in elements if _conducts(each)}
    return links | {each: channel for each in elements if (channel := match_channel(each, height))}


def find_coupled_pin(
    net: DrawnNet, members: Members, behind: Element | None = None
) -> tuple[UnitTerminal | None, bool]:
    """Finds the nearest pin of a stage through small parts, and whether a capacitor is among those.

    The search keeps away from the stage `behind`.
    """
    reached, avoided = [(net, False)], {net, *(behind.nets if behind else ())}
    for here, blocked in reached:
        stages = (each for each in members[here] if each.is_stage and each is not behind)
        if pin := next((t for each in stages for t in each.terminals if t.net is here), None):
            return pin, blocked
        for part in (each for each in members[here] if each.is_passive or each.roles == {Role.POTENTIOMETER}):
            onward = [far for far in part.nets if not far.is_rail and far not in avoided]
            avoided.update(onward)
            reached += [(far, blocked or Role.CAPACITOR in part.roles) for far in onward]
    return None, False


def _is_private(net: DrawnNet, members: Members) -> bool:
    controlled = any(t.is_input for each in members[net] for t in each.terminals if t.net is net)
    return len(net.groups) == 1 and len(members[net]) == 2 and not controlled and not net.flag_group


def _conducts(element: Element) -> bool:
    """A capacitor beside a resistor does not stop it; one in series does."""
    if not element.poles or element.roles & {Role.CRYSTAL, Role.BATTERY}:
        return False
    links = element.links if isinstance(element, Parallel) else [element]
    return any(Role.CAPACITOR not in link.roles for link in links)


def take_path(
    net: DrawnNet,
    upward: bool,
    members: Members,
    free: dict[Element, Element],
    passed: set[DrawnNet],
    weights: SchematicWeights,
    to_rail: bool = False,
) -> list[Step]:
    """Takes the best way on from a transistor's pin, whose elements are then no longer free."""
    paths = _list_paths(net, upward, members, free, passed, [], weights)
    way = min(
        (path for path in paths if not to_rail or _reaches_rail(path)),
        key=lambda path: _score_path(path, weights),
        default=[],
    )
    for link, pole in way:
        del free[link.transistor if isinstance(link, Channel) else link]
        passed.add(link.other_pole(pole).net)
    return way


def _list_paths(
    net: DrawnNet,
    upward: bool,
    members: Members,
    free: dict[Element, Element],
    passed: Set[DrawnNet],
    way: list[Step],
    weights: SchematicWeights,
) -> Iterator[list[Step]]:
    if net.is_rail:
        yield from [way] if (net.level > 0) == upward or not way else []
        return
    if way and isinstance(way[-1][0], Channel):
        yield way
    # A wire to an IC's pin ends the leg: what else hangs there belongs to that pin.
    loads = (t for each in members[net] if each.is_hub for t in each.terminals if t.net is net)
    if any(terminal.pin.outward[1] for terminal in loads):
        return
    if len(way) == weights.max_leg_length or (
        way and any(each.is_hub or Role.IC in each.roles for each in members[net])
    ):
        return
    for link in (free[each] for each in members[net] if each in free):
        if isinstance(link, Channel):
            if (link.low if upward else link.high).net is not net:
                continue
        elif len(way) >= _MOST_LINKS_IN_A_ROW and not any(isinstance(each, Channel) for each, _ in way[-2:]):
            continue
        pole = link.pole_on(net)
        if (onward := link.other_pole(pole).net) not in passed and not _is_reversed(link, pole, upward):
            yield from _list_paths(
                onward, upward, members, free, {*passed, onward}, [*way, (link, pole)], weights
            )


def _is_reversed(link: Element, pole: UnitTerminal, upward: bool) -> bool:
    """A clamp or a flyback diode carries no current at rest."""
    return link.roles == {Role.DIODE} and pole.pin.name.upper() == ("A" if upward else "K")


def _score_path(way: list[Step], weights: SchematicWeights) -> float:
    """Prefers a way that reaches a rail, then transistors, then few and low resistors."""
    resistors = (
        parse_ohms(unit.part.value) or 1
        for link, _ in way
        for unit in link.units
        if unit.role == Role.RESISTOR
    )
    links = sum(weights.leg_transistor if isinstance(link, Channel) else 1 for link, _ in way)
    cost = links + weights.leg_resistance * math.log10(max(sum(resistors), 1))
    return cost if _reaches_rail(way) else cost + weights.leg_open_end


def _reaches_rail(way: list[Step]) -> bool:
    return not way or way[-1][0].other_pole(way[-1][1]).net.is_rail
