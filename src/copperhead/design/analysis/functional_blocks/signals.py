"""Gathers a group's parts along their signals.

Ensures: small parts that share a signal are in one block, and so is a channel or a block's instance.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable

from copperhead.design.analysis.functional_blocks.partition import (
    Gathering,
    Partition,
    is_analogue,
    is_anchor,
    is_hub,
    is_lamp,
)
from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role

_LARGE_CHANNEL = 7  # parts that are worth a block for each channel
_STAGE = 4  # parts round a transistor that are a function of their own
_NETWORK = 8  # likewise, with switches or LEDs
_SMALL_CONNECTOR = 6  # pins
_WIRED_SIGNALS = 10  # a connector with no more is drawn with its circuit
_LONGEST_CHAIN = 40  # parts
_FEW = 4  # parts: a block with no more joins its like
_START_UP = re.compile(r"RST|RESET|BOOT|\bRUN\b|MCLR|^EN$|CHIP_PU", re.IGNORECASE)


def gather_by_signals(partition: Partition) -> None:
    """Gives each small part that has a signal to the chip or connector that it serves."""
    _keep_repeats_whole(partition)
    for net in partition.analysis.nets:
        small = [partition.of[part] for part in partition.parts_on(net) if not is_anchor(part)]
        loose = [block for block in small if not block.is_fixed]
        if loose and not partition.is_rail(net):
            partition.join(loose)
    networks = [block for block in partition.blocks if not block.anchors and not block.is_fixed]
    hosts = [(host, block) for block in networks if (host := _choose_host(partition, block))]
    controls: dict[Role | None, list[Gathering]] = defaultdict(list)
    for host, block in hosts:
        controls[_sort_control(partition, host, block)].append(block)
    apart = [
        each
        for kind, each in controls.items()
        if kind
        and (len(each) > 1 or sum(len(part.pins) for part in each[0].parts) > _FEW + 2 * (kind is Role.LED))
    ]
    for host, block in hosts:
        partition.join(next((each for each in apart if block in each), [host, block]))
    _join_chains(partition)
    _mend_cuts(partition)


def _keep_repeats_whole(partition: Partition) -> None:
    analysis = partition.analysis

    def list_own(runs: Iterable[Iterable[str]]) -> list[list[Device]]:
        devices = ([analysis.device[ref] for ref in refs] for refs in runs)
        return [parts for parts in devices if parts and all(part in partition.of for part in parts)]

    instances = list_own(each.parts.values() for each in analysis.circuit.instances)
    channels = [parts for each in analysis.channels if len(own := list_own(each)) > 1 for parts in own]
    stated = {part for parts in instances for part in parts}
    for parts in instances + channels:
        if parts in instances or stated.isdisjoint(parts):
            partition.join(partition.of[part] for part in parts)
            block = partition.of[parts[0]]
            is_active = bool(block.chips or block.count(Role.TRANSISTOR))
            block.is_fixed |= is_active and len(parts) >= _LARGE_CHANNEL


def _choose_host(partition: Partition, network: Gathering) -> Gathering | None:
    """The block that some small parts serve. None if they have none, or are a function of their own."""
    votes: dict[Gathering, float] = defaultdict(float)
    for net in partition.signals(network):
        hosts = [block for block in partition.blocks_on(net) if block.anchors or block.is_fixed]
        # What twins share goes to none of them, if another will have it.
        for voted in [each for each in hosts if not each.is_fixed or len(hosts) <= 2] or hosts:
            votes[voted] += 1 / len(hosts) ** 2
    protects = any(part.is_protection or part.role is Role.FUSE for part in network.parts)
    has_clock, starts = network.count(Role.CRYSTAL) > 0, _starts_up(partition, network)

    def claim(host: Gathering) -> tuple[bool, float, int]:
        lead = host.lead
        share = 0.3 if is_hub(lead) else 0.25 if lead.is_terminal else 1
        is_due = protects if lead.is_terminal else has_clock or starts
        return is_due, votes[host] * share, -len(lead.pins)

    host = max(votes, key=claim, default=None)
    is_panel = network.count(Role.SWITCH) or any(map(is_lamp, network.parts))
    least = _STAGE if network.count(Role.TRANSISTOR) else _NETWORK if is_panel else math.inf
    if host and len(network.parts) >= least and not claim(host)[0]:
        is_wide = host.lead.is_terminal and len(host.lead.pins) > _SMALL_CONNECTOR
        if is_hub(host.lead) or (is_wide and not host.lead.says("usb")):
            return None
    return host


def _starts_up(partition: Partition, network: Gathering) -> bool:
    """Whether it is on a controller's reset or boot pin."""
    pins = (pin for pin in partition.analysis.on(*partition.signals(network)) if is_hub(pin.device))
    return any(
        pin.device in partition.of and (_START_UP.search(pin.name) or "BOOT" in pin.net.upper())
        for pin in pins
    )


def _sort_control(partition: Partition, host: Gathering, network: Gathering) -> Role | None:
    """Tells the user's lamps and buttons from a chip's own reset and straps, and from a power switch."""
    if network.count(Role.SWITCH):
        is_power = not partition.analysis.supply_nets.isdisjoint(partition.signals(network))
        is_free = is_hub(host.lead) or host.lead.is_connector
        return Role.SWITCH if is_free and not is_power and not _starts_up(partition, network) else None
    return Role.LED if is_hub(host.lead) and any(map(is_lamp, network.parts)) else None


def _join_chains(partition: Partition) -> None:
    """Joins the stages of an analogue chain, and gives a connector to the one circuit that it has."""
    for net in (net for net in partition.analysis.nets if not partition.is_rail(net)):
        blocks = partition.blocks_on(net)
        # The analysis finds each stage of a long channel apart, if a shared package lies between them.
        is_channel = len({block.lead.value for block in blocks}) == len(blocks) == 2
        if not (is_channel and all(block.is_fixed for block in blocks)):
            blocks = [block for block in blocks if not block.is_fixed]
        stages = [block for block in blocks if _is_stage(block)]
        if stages and sum(len(block.parts) for block in stages) <= _LONGEST_CHAIN:
            partition.join(stages)
        if gates := [block for block in blocks if _is_gates(block) and not block.count(Role.CRYSTAL)]:
            partition.join(gates)
    for block in partition.blocks:
        others = [each for each in partition.neighbours(block) if each.chips or _is_stage(each)]
        is_plug = block.lead.is_terminal and len(partition.signals(block)) <= _WIRED_SIGNALS
        if len(others) == 1 and (is_plug or _is_stage(block)) and not block.is_fixed:
            is_aerial = is_plug and len(partition.signals(block)) == 1 and block.lead.says("coax|antenna")
            is_inlet = is_plug and block.lead.says("usb") and partition.rails(block)
            is_shared = is_plug and 2 * len({*partition.signals(block)} - {*others[0].nets}) > len(block.nets)
            if is_aerial or not (is_hub(others[0].lead) or is_inlet or is_shared):
                partition.join([others[0], block])


def _mend_cuts(partition: Partition) -> None:
    """Joins two blocks if labels between them would say nothing, or would part a driver from its load.

    A large chip's pins are a good boundary, whatever their nets are called.
    """
    nets = partition.analysis.nets
    links: dict[tuple[Gathering, ...], list[str]] = defaultdict(list)
    for net in nets:
        if not partition.is_rail(net) and len(pair := partition.blocks_on(net)) == 2:
            links[tuple(sorted(pair, key=lambda block: block.lead.ref))].append(net)
    unnamed = {ends: sum(not nets[net].named for net in own) for ends, own in links.items()}
    for ends in sorted(links, key=lambda ends: -unnamed[ends]):
        pair = [partition.of[block.parts[0]] for block in ends]
        series = [far for _, far in partition.analysis.resistors(*links[ends]) if not partition.is_rail(far)]
        is_apart = any(block.is_fixed or is_hub(block.lead) for block in pair)
        is_apart |= any(map(partition.is_supply, pair)) and all(block.chips for block in pair)
        is_small = sum(len(block.parts) for block in pair) <= _LONGEST_CHAIN
        if (unnamed[ends] or len(series) >= _FEW) and is_small and not is_apart:
            partition.join(pair)


def _is_gates(block: Gathering) -> bool:
    return block.lead.is_logic and len(block.lead.part.symbol.units) > 1


def _is_stage(block: Gathering) -> bool:
    return is_analogue(block.lead) if block.chips else block.count(Role.TRANSISTOR) > 0


def join_alike(partition: Partition, inlets: list[Gathering]) -> None:
    """Makes one block of a bank of like chips, and gives a few stray parts to their nearest neighbour."""
    banks: dict[Hashable, list[Gathering]] = defaultdict(list)
    for block in partition.blocks:
        lead = block.lead
        is_bare = sum(not part.is_capacitor for part in block.parts) <= _FEW and not block.count(Role.CRYSTAL)
        is_taken = block.is_fixed or block in inlets or partition.is_supply(block) or lead.is_processor
        if block.chips and is_bare and not is_taken:
            banks["" if lead.is_logic and not lead.says("shift|counter") else lead.value].append(block)
        elif block.chips and len(block.parts) <= _NETWORK and not is_taken:
            banks[lead.value, *sorted(part.role for part in block.parts)].append(block)
    for bank in banks.values():
        partition.join(bank)
    for block in filter(_is_stray, partition.blocks):
        rarest = sorted(block.nets, key=lambda net: len(partition.analysis.on(net)))
        near = (each for each in partition.blocks_on(*rarest) if each.anchors and not each.is_fixed)
        if host := next(near, None):
            partition.join([host, block])


def _is_stray(block: Gathering) -> bool:
    has_name = block.count(Role.SWITCH, Role.TRANSISTOR, Role.MECHANICAL)
    return not (block.anchors or has_name or any(map(is_lamp, block.parts))) and len(block.parts) < _FEW
