"""Finds a group's repeated circuits, and chooses those that stand apart in an array, joined by labels.

The others stay with their hub: a few in a row of its pins, which is drawn as an even stack, or those that
labels would tear from a larger circuit.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.channels import find_unit_channels
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import Circuit, natural_key
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members, group_by_net
from copperhead.schematic.weights import SchematicWeights

_SUPPORT = {Role.RESISTOR, Role.CAPACITOR, Role.INDUCTOR, Role.DIODE, Role.FUSE, Role.TEST_POINT}

APART = "\0"  # the group of what stands apart, as its nets have it. No real group has this name

Copies = list[list[Element]]  # the units of each in matching order, then any that it alone has


def find_repeats(singles: list[Element], circuit: Circuit, weights: SchematicWeights) -> list[Copies]:
    """Lists the repeats that stand apart. Each copy starts with its main part."""
    members = group_by_net(singles)
    free = {(each.units[0].part.ref, each.units[0].number): each for each in singles}
    found = list(_find_instances(singles, circuit))
    taken = {each for copies in found for parts in copies for each in parts}
    analysis = analyse(circuit)
    lines = {net.name for net in members if APART in net.groups}
    channels = find_unit_channels(analysis, (key for key, each in free.items() if each not in taken), lines)
    matched = [_put_main_first([[free[key] for key in own] for own in keys]) for keys in channels]
    matched.sort(key=lambda copies: -len(copies) * len(copies[0]))
    for copies in (*matched, *_find_lone_controls(singles, members)):
        converts = any(each.units[0].part.ref in analysis.supply_chips for each in copies[0])
        if converts or any(each in taken for parts in copies for each in parts):
            continue
        grown: Copies = []
        for parts in copies:
            grown.append([*parts, *_find_extras(parts, taken.union(*copies, *grown), members, weights)])
        if _stands_apart(copies, grown, members, weights):
            found.append(_sort_copies(grown, members))
            taken.update(*grown)
    return found


def list_leaving(parts: list[Element], members: Members) -> list[DrawnNet]:
    """Lists the signals that join some parts to the rest of the circuit."""
    nets = dict.fromkeys(net for each in parts for net in each.nets if not net.is_rail)
    return [net for net in nets if len(net.groups) > 1 or any(each not in parts for each in members[net])]


def _find_instances(singles: list[Element], circuit: Circuit) -> Iterator[Copies]:
    """The uses of one block, the outermost blocks first."""
    units: dict[str, list[Element]] = defaultdict(list)
    for each in singles:
        units[each.units[0].part.ref].append(each)
    uses: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for use in sorted(circuit.instances, key=lambda use: (use.path.count("/"), natural_key(use.path))):
        uses[use.block, *sorted(use.parts)].append([use.parts[own] for own in sorted(use.parts)])
    for listed in uses.values():
        whole = [refs for refs in listed if refs and all(ref in units for ref in refs)]
        if len(whole) > 1:
            yield _put_main_first([[each for ref in refs for each in units.pop(ref)] for refs in whole])


def _find_lone_controls(singles: list[Element], members: Members) -> list[Copies]:
    """Like buttons or jumpers that each tie one pin to a rail, with no other part."""
    alike: dict[Hashable, Copies] = defaultdict(list)
    for each in (each for each in singles if each.roles <= {Role.SWITCH, Role.JUMPER}):
        signals = [net for net in each.nets if not net.is_rail]
        if len(signals) == 1 < len(each.nets) and all(e.is_hub or e is each for e in members[signals[0]]):
            alike[each.units[0].part.symbol.lib_id, frozenset(each.nets).difference(signals)].append([each])
    return [copies for copies in alike.values() if len(copies) > 1]


def _put_main_first(copies: Copies) -> Copies:
    first = copies[0]
    main = max(first, key=lambda each: (not each.roles <= _SUPPORT, sum(net.is_wired for net in each.nets)))
    index = first.index(main)
    return [[*parts[index : index + 1], *parts[:index], *parts[index + 1 :]] for parts in copies]


def _find_extras(
    parts: list[Element], taken: set[Element], members: Members, weights: SchematicWeights
) -> list[Element]:
    """The few small parts that this copy alone has, such as a pull-up, which would else be stranded."""
    extras: list[Element] = []
    for net in list_leaving(parts, members):
        found = [each for each in members[net] if each not in parts and each not in extras]
        for each in found:
            if each.is_hub or each in taken or len(found) > weights.max_repeat_extras:
                break
            onward = (members[far] for far in each.nets if not far.is_rail)
            near = [listed for listed in onward if not any(e.is_hub and e not in parts for e in listed)]
            found += dict.fromkeys(e for listed in near for e in listed if e not in (*parts, *found, *extras))
        else:
            extras += found
    return extras


def _stands_apart(copies: Copies, grown: Copies, members: Members, weights: SchematicWeights) -> bool:
    inside = {each for parts in grown for each in parts}
    leaving = [list_leaving(parts, members) for parts in grown]
    uses = Counter(net for nets in leaving for net in nets)
    outside = {net: [each for each in members[net] if each not in inside] for net in uses}
    shared = [net for net in uses if uses[net] > 1]
    # Labels are usual at a hub, but between small parts they tear a circuit.
    torn = [net for net in uses if len(net.groups) == 1 and not any(e.is_hub for e in outside[net])]
    if not any(outside.values()) and not torn:
        return True
    first, many = copies[0], len(copies) > 2
    if any(_is_summing_node(net, outside[net]) for net in shared):
        return False
    if any(_leads_to_stage(outside[net], members) for net in torn if net not in shared):
        return False
    if all(each.roles <= _SUPPORT for each in first):
        # Only like filters on several lines are a bank. Other such parts each serve their own pin.
        values = {tuple(each.units[0].part.value for each in parts) for parts in copies}
        if not many or torn or len(values) > 1 or len(leaving[0]) < 2:
            return False
    elif len([net for net in torn if not (many and net in shared)]) > (len(copies) if many else 0):
        return False
    passive = all(each.is_passive for each in first)
    if passive and not many:
        return False
    in_line = passive and all(
        len(listed) <= (1 if net in uses else 2)
        for net, listed in group_by_net(grown[0]).items()
        if not net.is_rail
    )
    hubs = dict.fromkeys(each for listed in outside.values() for each in listed if each.is_hub)
    small = not passive and len(hubs) == 1 and len(copies) <= weights.max_wired_repeats
    stacks = (in_line or (small and len(first) <= weights.max_wired_repeat_parts)) and not shared
    gap = weights.max_stack_gap * (1 if passive else 2)
    return not (stacks and any(_is_row(hub, leaving, gap) for hub in hubs))


def _is_summing_node(net: DrawnNet, others: list[Element]) -> bool:
    pins = (t.pin.name for each in others if each.is_stage for t in each.terminals if t.net is net)
    return "-" in pins and not net.driver_groups


def _leads_to_stage(others: list[Element], members: Members) -> bool:
    """Tells whether one of the parts is a stage, or a link to one, whose chain or loop a label would cut."""
    onward = (members[net] for each in others if each.poles for net in each.nets if not net.is_rail)
    return any(each.is_stage for listed in (others, *onward) for each in listed)


def _is_row(hub: Element, leaving: list[list[DrawnNet]], gap: int) -> bool:
    """Tells whether the copies meet neighbouring pins on one side of the hub, one after another."""
    pins = [[each for each in hub.terminals if each.net in nets] for nets in leaving]
    sides = {each.pin.outward for own in pins for each in own}
    if not all(pins) or len(sides) > 1 or not sides.pop()[0]:
        return False
    rows = sorted(sorted(each.at[1] for each in own) for own in pins)
    others = [t.at[1] for t in hub.terminals if t.pin.outward == pins[0][0].pin.outward]
    return all(
        0 < lower[0] - upper[-1] <= gap and not any(upper[-1] < y < lower[0] for y in others)
        for upper, lower in pairwise(rows)
    )


def _sort_copies(copies: Copies, members: Members) -> Copies:
    """By the numbers in their signals' names, if they have such, and else by their main parts."""
    leaving = [list_leaving(parts, members) for parts in copies]
    uses = Counter(net for nets in leaving for net in nets)
    names = [[net.name for net in nets if net.named and uses[net] == 1] for nets in leaving]
    numbered = [min((natural_key(name) for name in own), default=()) for own in names]
    series = {"".join(filter(str.isalpha, min(own, key=natural_key, default=""))) for own in names}
    if all(names) and len(series) == 1:
        return [parts for _, parts in sorted(zip(numbered, copies, strict=True), key=lambda pair: pair[0])]
    return sorted(copies, key=lambda parts: parts[0].order)
