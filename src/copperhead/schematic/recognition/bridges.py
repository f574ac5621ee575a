"""Gathers the legs of a bridge, each with its gate parts, driver and bootstrap, and their load and shunt."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from copperhead.design.analysis.parts.roles import Role, infer_polarity
from copperhead.geometry import RIGHT
from copperhead.schematic.figures.shape import DrawingContext
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.bridge import Bridge, BridgeLeg, Switch
from copperhead.schematic.patterns.channel import Channel, match_channel
from copperhead.schematic.patterns.element import Element, Matches, Members
from copperhead.schematic.weights import SchematicWeights

_MOST_PULLS = 2  # on one gate
_MOST_CLAMPS = 4  # on one phase


def match_bridges(members: Members, height: Mapping[DrawnNet, float], weights: SchematicWeights) -> Matches:
    """Matches two legs across a load as a full bridge, and any other leg of FETs as a half bridge."""
    legs = [leg for net in members if net.is_wired and (leg := _match_leg(net, members, height))]
    taken: set[Element] = set()
    for bridge in _list_bridges(legs, members):
        if taken.isdisjoint(bridge.parts) and bridge.draw_shapes(DrawingContext(weights)):
            taken.update(bridge.parts)
            yield bridge.parts, [bridge]


def _list_bridges(legs: list[BridgeLeg], members: Members) -> Iterator[Bridge]:
    """From the most complete way to draw a leg to the least."""
    # Several legs would tangle with what they share, so they meet it by name.
    drives = {switch.drive for leg in legs for switch in (leg.high, leg.low)}
    shared = {net for net in drives if any(each.is_hub for each in members[net])}
    shared |= {net for leg in legs for net in (leg.phase, leg.foot)}
    for first in (leg for leg in legs if not leg.driver):
        across = [each for each in members[first.phase] if each.poles or Role.CONNECTOR in each.roles]
        mates = [
            (leg, load)
            for leg in legs
            for load in across
            if leg is not first and leg.phase in load.nets and leg.foot is first.foot and not leg.driver
        ]
        if len({id(leg) for leg, _ in mates}) == 1:
            pair, load = [first, mates[0][0]], next((load for _, load in mates if load.poles), None)
            parts = {part for leg in pair for part in leg.parts} | {load}
            if not all(parts.issuperset(members[leg.phase]) and leg.phase.is_local for leg in pair):
                load = None
            pair.sort(key=lambda leg: leg.high.channel.order)
            yield Bridge(pair, load, _find_shunt(pair, legs, members), members, shared - {first.foot})
    for leg in (leg for leg in legs if leg.low.channel.control.pin.name.upper() == "G"):
        shunt = _find_shunt([leg], legs, members)
        for variant in (leg, replace(leg, driver=None, bootstrap=[])):
            yield Bridge([variant], None, shunt, members, shared if len(legs) > 1 else set())


def _match_leg(phase: DrawnNet, members: Members, height: Mapping[DrawnNet, float]) -> BridgeLeg | None:
    channels = [channel for each in members[phase] if (channel := match_channel(each, height))]
    highs = [each for each in channels if each.low.net is phase]
    lows = [each for each in channels if each.high.net is phase]
    if (
        len(highs) != 1
        or len(lows) != 1
        or highs[0].high.net.level <= 0
        or len(highs[0].nets + lows[0].nets) < 6
    ):
        return None
    foot = lows[0].low.net
    grounded = foot.is_rail or not foot.is_local or any(_is_shunt(each, foot) for each in members[foot])
    polarities = [infer_polarity(each.units[0].part) for each in (*highs, *lows)]
    if not grounded or polarities not in (["N", "N"], ["P", "N"]):
        return None
    high, low = _match_switch(highs[0], members), _match_switch(lows[0], members)
    if high.drive is low.drive:
        return None
    links = [each for each in members[phase] if each.poles and each not in high.pulls]
    clamps = [each for each in links if not each.far_net(phase).is_wired and Role.INDUCTOR not in each.roles]
    leg = BridgeLeg(high, low, clamps[:_MOST_CLAMPS])
    _add_driver(leg, members)
    return leg


def _match_switch(channel: Channel, members: Members) -> Switch:
    gate = channel.control.net
    links = [each for each in members[gate] if each.poles and not gate.is_rail]
    pulls = [each for each in links if each.far_net(gate).is_rail or channel.low.net in each.nets]
    rest = [each for each in links if each not in pulls]
    alone = len(members[gate]) == len(links) + 1 and len(gate.groups) == 1 and not gate.flag_group
    in_series = alone and len(rest) == 1 and len(pulls) <= _MOST_PULLS
    return Switch(channel, rest[0] if in_series else None, pulls[:_MOST_PULLS])


def _add_driver(leg: BridgeLeg, members: Members) -> None:
    """A chip is the leg's own if its right side serves nothing else."""
    drives = (leg.high.drive, leg.low.drive)
    parts = leg.parts
    chips = {each for net in drives for each in members[net] if each not in parts}
    chip = chips.pop() if len(chips) == 1 else None
    if not chip or chip.roles != {Role.IC} or not all(net.is_local and net in chip.nets for net in drives):
        return
    bootstrap: list[Element] = []
    for link in (each for each in members[leg.phase] if each.poles and Role.CAPACITOR in each.roles):
        boot = link.far_net(leg.phase)
        if boot in chip.nets and boot.is_wired and link not in parts and not bootstrap:
            feeds = [each for each in members[boot] if each.poles and each is not link]
            bootstrap = [link, *[each for each in feeds if each.far_net(boot).is_rail][:1]]
    own = {*drives, leg.phase, *(net for link in bootstrap[:1] for net in link.nets)}
    if all((t.net in own) == (t.pin.outward == RIGHT) for t in chip.terminals if t.net.is_wired):
        leg.driver, leg.bootstrap = chip, bootstrap


def _find_shunt(own: list[BridgeLeg], legs: list[BridgeLeg], members: Members) -> Element | None:
    """The resistor that these legs stand on, if no others do."""
    foot = own[0].foot
    if foot.is_rail or sum(leg.foot is foot for leg in legs) > len(own):
        return None
    return next((each for each in members[foot] if _is_shunt(each, foot)), None)


def _is_shunt(link: Element, foot: DrawnNet) -> bool:
    return bool(link.poles) and link.roles == {Role.RESISTOR} and link.far_net(foot).is_ground
