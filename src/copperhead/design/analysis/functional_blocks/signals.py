"""Gathers a group's parts along their signals.

Ensures: small parts that share a signal are in one block, and so is a channel or a block's instance.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from copperhead.design.analysis.functional_blocks.partition import (
    Gathering,
    Partition,
    is_analogue,
    is_anchor,
    is_hub,
)
from copperhead.design.analysis.parts.roles import Role

_LARGE_CHANNEL = 7  # parts that are worth a block for each channel
_STAGE = 4  # parts round a transistor that are a function of their own
_NETWORK = 8  # likewise, with no transistor
_SMALL_CONNECTOR = 6  # pins
_LONGEST_CHAIN = 40  # parts
_FEW = 4  # parts: a block with no more joins its like
_START_UP = r"(?i).*(RST|RESET|BOOT|RUN|MCLR|\bEN\b|CHIP_PU).*"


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
    panel: dict[str, list[Gathering]] = defaultdict(list)
    for host, block in hosts:
        if is_hub(host.lead):
            panel[_name_control(partition, block)].append(block)
    apart = [each for kind, each in panel.items() if kind and sum(len(b.parts) for b in each) >= _FEW]
    for host, block in hosts:
        partition.join(next((each for each in apart if block in each), [host, block]))
    _join_chains(partition)


def _keep_repeats_whole(partition: Partition) -> None:
    analysis = partition.analysis
    instances = [tuple(each.parts.values()) for each in getattr(analysis.circuit, "instances", ())]
    for refs in [*instances, *(refs for channels in analysis.channels for refs in channels)]:
        parts = [part for ref in refs if (part := analysis.device[ref]) in partition.of]
        if len(parts) == len(refs) > 0:
            partition.join(partition.of[part] for part in parts)
            block = partition.of[parts[0]]
            is_active = bool(block.chips or block.count(Role.TRANSISTOR))
            block.is_fixed |= is_active and (refs in instances or len(parts) >= _LARGE_CHANNEL)


def _choose_host(partition: Partition, network: Gathering) -> Gathering | None:
    """The block that some small parts serve. None if they have none, or are a function of their own."""
    votes: dict[Gathering, float] = defaultdict(float)
    for net in partition.signals(network):
        hosts = [block for block in partition.blocks_on(net) if block.anchors or block.is_fixed]
        for host in hosts:
            votes[host] += 1 / len(hosts) ** 2
    protects = any(part.is_protection or part.role is Role.FUSE for part in network.parts)
    has_clock = network.count(Role.CRYSTAL) > 0

    def claim(host: Gathering) -> tuple[bool, float, int]:
        lead = host.lead
        share = 0.3 if is_hub(lead) else 0.25 if lead.is_terminal else 1
        return (
            (protects and lead.is_terminal) or (has_clock and lead.is_chip),
            votes[host] * share,
            -len(lead.pins),
        )

    host = max(votes, key=claim, default=None)
    least = _STAGE if network.count(Role.TRANSISTOR) else _NETWORK
    if host and len(network.parts) >= least and not claim(host)[0]:
        is_wide = host.lead.is_terminal and len(host.lead.pins) > _SMALL_CONNECTOR
        if is_hub(host.lead) or (is_wide and not host.lead.says("usb")):
            return None
    return host


def _name_control(partition: Partition, network: Gathering) -> str:
    """Tells lamps and buttons from a chip's own reset and straps."""
    if network.count(Role.SWITCH):
        pins = [pin for pin in partition.analysis.on(*partition.signals(network)) if is_hub(pin.device)]
        starts = any(pin in pin.device.named(_START_UP) or "BOOT" in pin.net.upper() for pin in pins)
        return "" if starts else "switch"
    return "lamp" if any(part.is_led for part in network.parts) else ""


def _join_chains(partition: Partition) -> None:
    """Joins the stages of an analogue chain, and gives a small connector to the one circuit that it has."""
    for net in (net for net in partition.analysis.nets if not partition.is_rail(net)):
        stages = [block for block in partition.blocks_on(net) if _is_stage(block)]
        if stages and sum(len(block.parts) for block in stages) <= _LONGEST_CHAIN:
            partition.join(stages)
    for block in partition.blocks:
        others = [each for each in partition.blocks_on(*partition.signals(block)) if each is not block]
        is_plug = block.lead.is_terminal and len(block.lead.pins) <= _SMALL_CONNECTOR
        if len(others) == 1 and (is_plug or _is_stage(block)) and not block.is_fixed:
            (other,) = others
            is_coaxial = is_plug and len(partition.signals(block)) == 1 and block.lead.says("coax|antenna")
            if is_coaxial or not (is_hub(other.lead) or (other.lead.is_terminal and not is_plug)):
                partition.join([other, block])


def _is_stage(block: Gathering) -> bool:
    if block.is_fixed:
        return False
    return is_analogue(block.lead) if block.chips else block.count(Role.TRANSISTOR) > 0


def join_alike(partition: Partition, inlets: list[Gathering]) -> None:
    """Makes one block of a bank of like parts, and one each of the bare connectors and the hardware."""
    banks: dict[Hashable, list[Gathering]] = defaultdict(list)
    for block in partition.blocks:
        if not (block.is_fixed or block in inlets or partition.is_supply(block)):
            banks[_sort(partition, block) or block].append(block)
    for bank in banks.values():
        partition.join(bank)


def _sort(partition: Partition, block: Gathering) -> Hashable:
    lead = block.lead
    if block.count(Role.MECHANICAL) or not any(part.pins for part in block.parts):
        return Role.MECHANICAL
    if block.count(Role.TEST_POINT) == len(block.parts):
        return Role.TEST_POINT
    if lead.is_terminal and lead.says("usb"):
        return lead.part.symbol.lib_id
    if lead.is_terminal:
        is_bare = sum(not part.is_capacitor for part in block.parts) < _FEW
        return Role.CONNECTOR if is_bare else tuple(sorted(part.part.symbol.lib_id for part in block.parts))
    if block.chips:
        is_bare = sum(not part.is_capacitor for part in block.parts) <= _FEW
        return lead.value if is_bare and not lead.is_processor else None
    if len(block.parts) < _NETWORK and not block.count(Role.TRANSISTOR):
        return Role.SWITCH if block.count(Role.SWITCH) else any(p.is_led for p in block.parts) and Role.LED
    return tuple(sorted(part.part.symbol.lib_id for part in block.parts))
