"""Recognises small circuits by their structure and makes one element of each.

Needs: one element for each unit of a group.
Ensures: every unit is in exactly one element.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Set
from functools import partial

from copperhead.design.analysis.parts.roles import Role
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.crystal import Resonator
from copperhead.schematic.patterns.element import Element, Matches, Members, group_by_net, list_elements
from copperhead.schematic.patterns.parallel import Parallel
from copperhead.schematic.patterns.series import Column, Series, Step
from copperhead.schematic.patterns.single import Single
from copperhead.schematic.patterns.tone_control import Band, PotTrack, ToneNetwork, match_track
from copperhead.schematic.recognition.bridges import match_bridges
from copperhead.schematic.recognition.differential_pairs import match_differential_pairs
from copperhead.schematic.recognition.filters import match_sallen_keys
from copperhead.schematic.recognition.legs import match_legs
from copperhead.schematic.recognition.supply import SupplyLine
from copperhead.schematic.recognition.supply_parts import (
    match_power_paths,
    match_regulators,
    match_shunt_rows,
    match_trimmed_dividers,
)
from copperhead.schematic.weights import SchematicWeights


def reduce_elements(
    elements: list[Element], supply: SupplyLine, height: Mapping[DrawnNet, float], weights: SchematicWeights
) -> list[Element]:
    """Replaces each small circuit that a recogniser matches by one element."""
    series, parallel = partial(_match_series, weights=weights), partial(_match_parallel, weights=weights)
    recognisers: list[Callable[[Members], Matches]] = [
        _match_resonators,
        lambda _: match_regulators(supply),
        lambda members: match_power_paths(members, supply),
        *(series, parallel, series, parallel),  # twice, as each makes work for the other
        lambda members: _match_tone_controls(members, weights),
        lambda members: match_sallen_keys(members, weights),
        lambda members: match_bridges(members, height, weights),
        lambda members: match_differential_pairs(members, height, weights),
        lambda members: match_legs(members, supply.terminals, height, weights),
        lambda members: _match_columns(members, supply),
        match_trimmed_dividers,
        lambda members: match_shunt_rows(members, supply),
    ]
    for recognise in recognisers:
        elements = _apply(recognise, elements)
    return elements


def _apply(recognise: Callable[[Members], Matches], elements: list[Element]) -> list[Element]:
    gone: set[Element] = set()
    made: list[Element] = []
    for old, new in recognise(group_by_net(elements)):
        if gone.isdisjoint(old):
            gone.update(old)
            made += new
    return sorted([element for element in elements if element not in gone] + made, key=lambda e: e.order)


def _list_two_terminals(members: Members) -> list[Element]:
    return [element for element in list_elements(members) if element.poles]


def _match_resonators(members: Members) -> Matches:
    for crystal in _list_two_terminals(members):
        nets = [pole.net for pole in crystal.poles or ()]
        if crystal.roles == {Role.CRYSTAL} and not any(net.is_rail for net in nets):
            one, other = (_find_load(net, members) for net in nets)
            if one and other and set(one.nets) & set(other.nets):
                yield [crystal, one, other], [Resonator(crystal, [one, other])]


def _find_load(net: DrawnNet, members: Members) -> Element | None:
    capacitors = (each for each in members[net] if each.roles == {Role.CAPACITOR} and each.poles)
    return next((each for each in capacitors if each.far_net(net).is_ground), None)


def _is_joint(net: DrawnNet, listed: list[Element]) -> bool:
    private = not net.is_rail and len(net.groups) == 1 and len(listed) == 2
    return private and all(each.poles and Role.BATTERY not in each.roles for each in listed)


def _match_series(members: Members, weights: SchematicWeights) -> Matches:
    joints = {net for net, listed in members.items() if _is_joint(net, listed)}
    for link in _list_two_terminals(members):
        assert link.poles
        for pole in link.poles:
            if pole.net in joints:
                continue
            line: list[Step] = [(link, pole)]
            while (net := line[-1][0].other_pole(line[-1][1]).net) in joints:
                onward = next(each for each in members[net] if each is not line[-1][0])
                line.append((onward, onward.pole_on(net)))
            for start in range(0, len(line) - 1, weights.max_series):
                run = line[start : start + weights.max_series]
                if run[0][1].net is not run[-1][0].other_pole(run[-1][1]).net:
                    yield [each for each, _ in run], [Series(run)]


def _match_parallel(members: Members, weights: SchematicWeights) -> Matches:
    sharing: dict[frozenset[DrawnNet], list[Element]] = defaultdict(list)
    for link in _list_two_terminals(members):
        if not any(net.is_rail for net in link.nets):
            sharing[frozenset(link.nets)].append(link)
    for links in sharing.values():
        rungs = [rung for link in links for rung in (link.links if isinstance(link, Parallel) else [link])]
        if len(links) > 1 and len(rungs) <= weights.max_parallel:
            yield links, [Parallel(rungs)]


def _match_tone_controls(members: Members, weights: SchematicWeights) -> Matches:
    networks: dict[frozenset[DrawnNet], list[tuple[list[Element], Band]]] = defaultdict(list)
    for pot in list_elements(members):
        if (track := match_track(pot)) and (found := _match_band(track, members)):
            networks[frozenset(pole.net for pole in found[1].poles)].append(found)
    for bands in networks.values():
        old = [element for parts, _ in bands for element in parts]
        if len(set(old)) == len(old) and len(bands) <= weights.max_parallel:
            yield old, [ToneNetwork([band for _, band in bands])]


def _match_band(track: PotTrack, members: Members) -> tuple[list[Element], Band] | None:
    """A potentiometer between two links of its own, perhaps bridged, all between two signals."""
    ends, wiper = [pole.net for pole in track.poles], track.wiper.net
    bridges = [each for each in members[ends[0]] if each.poles and set(each.nets) == set(ends)]
    arms = [[each for each in members[net] if each is not track.pot and each not in bridges] for net in ends]
    if any(net.is_rail or len(net.groups) > 1 for net in ends) or any(
        len(a) != 1 or not a[0].poles for a in arms
    ):
        return None
    before, after = arms[0][0], arms[1][0]
    far = {before.far_net(ends[0]), after.far_net(ends[1])}
    if len(far | {wiper}) < 3 or any(net.is_rail for net in (*far, wiper)):
        return None
    tails = [each for each in members[wiper] if each is not track.pot]
    own = len(tails) == 1 and tails[0].poles and len(wiper.groups) == 1 and not wiper.named
    tails = tails if own and not any(net.is_rail or net in far for net in tails[0].nets) else []
    middle = Parallel([track, *bridges]) if bridges else track
    first = (before, before.other_pole(before.pole_on(ends[0])))
    steps = [first, (middle, track.poles[0]), (after, after.pole_on(ends[1]))]
    return [track.pot, before, after, *bridges, *tails], Band(steps, track.wiper, next(iter(tails), None))


def _match_columns(members: Members, supply: SupplyLine) -> Matches:
    """A link down from a rail and a link on down to ground, perhaps with one between two pins of an IC."""
    nodes = [
        net
        for net, listed in members.items()
        if (not net.is_rail and _takes_a_tap(net, listed)) or net in supply.divided
    ]
    ends = {
        net: [_find_link_to_rail(net, members[net], high, supply.terminals) for high in (True, False)]
        for net in nodes
    }
    for net, (top, bottom) in ends.items():
        if top and bottom and bottom.roles == {Role.SWITCH} and len(members[net]) + len(net.groups) <= 4:
            continue  # a button that ends the line lies in it
        if top and bottom:
            yield [top, bottom], [_build_column(top, [(bottom, net)])]
        elif top:
            for rung in (each for each in members[net] if each.poles and Role.RESISTOR in each.roles):
                lower = rung.far_net(net)
                above, foot = ends.get(lower, (None, None))
                if foot and not above and _shares_ic(members[net], members[lower]):
                    yield [top, rung, foot], [_build_column(top, [(rung, net), (foot, lower)])]


def _build_column(top: Element, below: list[tuple[Element, DrawnNet]]) -> Column:
    steps = [
        (top, top.other_pole(top.pole_on(below[0][1]))),
        *((link, link.pole_on(net)) for link, net in below),
    ]
    return Column(steps, {net for _, net in below})


def _takes_a_tap(net: DrawnNet, listed: list[Element]) -> bool:
    """A transistor's channel is itself part of a vertical line."""
    stages = (each for each in listed if Role.TRANSISTOR in each.roles)
    return all(terminal.is_input for each in stages for terminal in each.terminals if terminal.net is net)


def _find_link_to_rail(
    net: DrawnNet, listed: list[Element], high: bool, on_supply_line: Set[UnitTerminal]
) -> Element | None:
    liked = [Role.RESISTOR, Role.OTHER, Role.DIODE, Role.CAPACITOR, Role.SWITCH]
    options = [
        link
        for link in listed
        if link.poles
        and (far := link.far_net(net)).is_rail
        and (far.level > 0) == high
        and link.pole_on(net) not in on_supply_line
        and link.roles.intersection(liked)
    ]
    return min(options, key=lambda e: min(liked.index(r) for r in e.roles if r in liked), default=None)


def _shares_ic(these: list[Element], those: list[Element]) -> bool:
    return any(
        isinstance(e, Single) and e.unit.role == Role.IC and not e.is_amplifier for e in these if e in those
    )
