"""Repeated subcircuits: parts that are wired alike, such as four inputs or the LED branches of a bar graph.

Two like parts are matched, then their like neighbours, net by net. A part that two channels share, such as a
driver or a quad amplifier, belongs to neither, and nor does one that only some of them have.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Set
from copy import copy
from dataclasses import replace

from copperhead.design.analysis.graph import CircuitGraph
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.voltages import UNKNOWN, parse_named_level
from copperhead.design.circuit import natural_key

_MOST_PINS = 8  # a larger part is more likely the hub that the channels hang on
_MOST_ON_A_NET = 12  # more pins make it a shared line
_PASSIVE = (Role.RESISTOR, Role.CAPACITOR, Role.INDUCTOR, Role.FUSE)
_NAMED_BY_USE = (Role.CONNECTOR, Role.LED, Role.SWITCH, Role.JUMPER, Role.TEST_POINT)  # such as IN1, or Red

UnitKey = tuple[str, int]  # a reference, and a unit's number
Match = dict[Device, Device]  # from the parts of one instance to those of another


def find_channels(graph: CircuitGraph) -> list[list[tuple[str, ...]]]:
    """Finds each circuit that occurs more than once. Its instances list their parts in matching order.

    A connector comes first, and the instances are in the order of their first parts.
    """
    found = []
    for instances in _match_all(_Matcher(graph, graph.devices, exact=True), graph.devices):
        refs = (tuple(part.ref for part in parts) for parts in instances)
        found.append(sorted(refs, key=lambda refs: natural_key(refs[0])))
    return sorted(found, key=lambda instances: natural_key(instances[0][0]))


def find_unit_channels(
    graph: CircuitGraph, units: Iterable[UnitKey], lines: Set[str]
) -> list[list[list[UnitKey]]]:
    """Finds the repeats among some units, as a drawing has them.

    Each gate or amplifier of a package is a part of its own, and only a chip's value counts.
    A channel ends at the `lines`.
    """
    keys = {_cut_to_unit(graph.device[ref], number): (ref, number) for ref, number in units}
    found = _match_all(_Matcher(graph, list(keys), exact=False, lines=lines), list(keys))
    return [[[keys[part] for part in parts] for parts in instances] for instances in found]


def _cut_to_unit(part: Device, number: int) -> Device:
    """Its pins are numbered by their places, which like units share."""
    if len(part.part.symbol.units) == 1:
        return part
    unit, nets = copy(part), {pin.number: pin for pin in part.pins}
    pins = sorted(part.part.symbol.unit_pins(number), key=lambda pin: pin.at)
    unit.pins = [replace(nets[pin.number], device=unit, number=str(pin.at)) for pin in pins]
    return unit


def _match_all(matcher: _Matcher, parts: list[Device]) -> Iterator[list[list[Device]]]:
    for seed in sorted(parts, key=_rank_seed):
        if seed not in matcher.taken and (matches := matcher.find_copies(seed)):
            own = sorted(matches[0], key=lambda part: (not part.is_connector, natural_key(part.ref)))
            instances = [own, *([match[part] for part in own] for match in matches)]
            matcher.taken.update(part for parts in instances for part in parts)
            yield instances


def is_reversible(part: Device) -> bool:
    """Tells whether its two ends are alike."""
    return part.role in _PASSIVE and len(part.pins) == 2 and not part.poles


def _rank_seed(part: Device) -> tuple[bool, bool, bool]:
    """What tells most about a channel comes first, and what channels may share comes last."""
    is_hub = len(part.pins) > _MOST_PINS or (len(part.part.symbol.units) > 1 and _is_whole(part))
    return is_hub, part.role in _PASSIVE, not part.is_connector


def _is_whole(part: Device) -> bool:
    return len(part.pins) >= len({pin.number for pin in part.part.symbol.pins})


def _list_common_rails(graph: CircuitGraph) -> set[str]:
    """All rails but those that are numbered by channel, as VOUT1 and VOUT2 are."""
    series = {net: re.sub(r"\d+", "0", net) for net in graph.nets if graph.is_rail(net)}
    counts = Counter(series.values())
    return {net for net, name in series.items() if counts[name] < 2 or parse_named_level(net) != UNKNOWN}


class _Matcher:
    def __init__(
        self, graph: CircuitGraph, parts: list[Device], exact: bool, lines: Set[str] = frozenset()
    ) -> None:
        self.taken: set[Device] = set()
        self._rails = _list_common_rails(graph)
        self._kind = {part: self._describe(part, exact) for part in parts}
        on: dict[str, list[DevicePin]] = defaultdict(list)
        for pin in (pin for part in parts for pin in part.pins if pin.net and pin.net not in self._rails):
            on[pin.net].append(pin)
        self._on = {net: self._sort_pins(pins) for net, pins in on.items() if net not in lines}
        self._wired_alike: dict[Hashable, list[Device]] = defaultdict(list)
        for part in parts:
            for link in self._list_links(part):
                self._wired_alike[link].append(part)

    def find_copies(self, seed: Device) -> list[Match]:
        """Matches the channel that a part is in to each of its copies, taking in the most parts."""
        alike = dict.fromkeys(part for link in self._list_links(seed) for part in self._wired_alike[link])
        others = [part for part in alike if part is not seed and part not in self.taken]
        trials = [self._grow(seed, other, set()) for other in others]
        hubs = {hub for match, shared in trials if len(match) > 1 for hub in shared}
        matches = [self._grow(seed, other, hubs)[0] for other in others]
        extents = dict.fromkeys(frozenset(match) for match in matches if len(match) > 1)
        choices = (list(_pick_disjoint(matches, extent)) for extent in extents)
        return max(choices, key=lambda copies: sum(map(len, copies)), default=[])

    def _describe(self, part: Device, exact: bool) -> Hashable:
        rails = sorted((_name_pin(pin), pin.net) for pin in part.pins if pin.net in self._rails)
        value = "" if part.role in _NAMED_BY_USE or not (exact or part.role is Role.IC) else part.value
        return part.part.symbol.lib_id, part.part.footprint if exact else len(part.pins), value, *rails

    def _sort_pins(self, pins: list[DevicePin]) -> dict[Hashable, list[DevicePin]]:
        """Groups a net's like pins. A shared line, such as a matrix's row, gets none."""
        alike: dict[Hashable, list[DevicePin]] = defaultdict(list)
        for pin in pins:
            alike[self._kind[pin.device], _name_pin(pin)].append(pin)
        if len(pins) > _MOST_ON_A_NET or any(map(_is_shared, alike.values())):
            return {}
        return {sort: sorted(each, key=_get_passive_value) for sort, each in alike.items()}

    def _list_links(self, part: Device) -> list[Hashable]:
        """Two parts can start a match only if they have one of these in common."""
        return [
            (self._kind[part], _name_pin(pin), sort)
            for pin in part.pins
            for sort, pins in self._on.get(pin.net, {}).items()
            if any(other.device is not part for other in pins)
        ]

    def _pair_nets(self, a: Device, b: Device, known: tuple[str, str]) -> Iterator[tuple[str, str]]:
        """The nets that correspond, given one pair that does."""
        nets = [[pin.net for pin in part.pins] for part in (a, b)]
        if is_reversible(a):
            for own, first in zip(nets, known, strict=True):
                own.sort(key=(first, *self._rails).__contains__)
        return ((x, y) for x, y in zip(*nets, strict=False) if x != y and x in self._on)

    def _grow(self, a: Device, b: Device, hubs: Set[Device]) -> tuple[Match, set[Device]]:
        """Matches all that it can reach from two like parts, and finds the parts that both sides reach."""
        match, used, shared = {a: b}, {a, b}, set()
        nets = list(self._pair_nets(a, b, ("", "")))
        for here, there in nets:
            shared |= self._list_parts(here) & self._list_parts(there)
            for sort, pins in self._on[here].items():
                ends = (pins, self._on.get(there, {}).get(sort, []))
                ours, theirs = ([pin.device for pin in end if pin.device not in used] for end in ends)
                for x, y in zip(ours, theirs, strict=False):
                    if x is not y and not any({x, y} & each for each in (shared, hubs, self.taken)):
                        match[x] = y
                        used |= {x, y}
                        nets += [pair for pair in self._pair_nets(x, y, (here, there)) if pair not in nets]
        # Stages of a chain are wired to each other, which channels are not.
        chained = any(part in used and part not in match for net, _ in nets for part in self._list_parts(net))
        return ({}, set()) if chained or self._goes_on(match, used, nets) else (match, shared)

    def _goes_on(self, match: Match, used: Set[Device], nets: list[tuple[str, str]]) -> bool:
        """Tells whether the match is only a stretch of a longer chain, with one more like stage beside it."""
        stages = Counter(self._kind[part] for part in match if part.role in (Role.IC, Role.TRANSISTOR))
        beside = (part for pair in nets for net in pair for part in self._list_parts(net) - used)
        return any(stages[self._kind[part]] > (part.role is Role.IC) for part in beside)

    def _list_parts(self, net: str) -> set[Device]:
        return {pin.device for pins in self._on.get(net, {}).values() for pin in pins}


def _is_shared(alike: list[DevicePin]) -> bool:
    """Three resistors of different values on one node may still be one filter."""
    return len(alike) > 3 or (len(alike) == 3 and len(set(map(_get_passive_value, alike))) == 1)


def _get_passive_value(pin: DevicePin) -> str:
    return pin.device.value if pin.device.role in _PASSIVE else ""


def _name_pin(pin: DevicePin) -> str:
    return "" if is_reversible(pin.device) else pin.number


def _pick_disjoint(matches: list[Match], extent: frozenset[Device]) -> Iterator[Match]:
    """Those that cover `extent`, cut down to it, and share no part with an earlier one."""
    used = set(extent)
    for match in (match for match in matches if extent <= match.keys()):
        if used.isdisjoint(twins := [match[part] for part in extent]):
            used.update(twins)
            yield {part: match[part] for part in extent}
