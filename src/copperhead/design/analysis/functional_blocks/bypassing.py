"""Shares a rail's capacitors out among the blocks on it.

Ensures: the intent's hints hold, twins get the same, each regulator has one at each end before any chip has,
and each chip has one before another has two.
"""

from __future__ import annotations

from collections import Counter, defaultdict

from copperhead.design.analysis.functional_blocks.partition import Partition, is_hub
from copperhead.design.analysis.parts.devices import Device
from copperhead.design.circuit import natural_key

_REGULATOR_FARADS = 0.9e-6  # the least that a regulator asks for
_PORT = 8  # pins of a connector that powers a module
_BANK = 6  # so many that no pin asks for stand in a block of their own


def share_out(partition: Partition, rail: str, capacitors: list[Device], source: Device | None) -> None:
    """Puts the capacitors into blocks. `source` is a part of the block where the rail enters or is made."""
    shares = _Shares(partition, rail, capacitors)
    shares.follow_hints()
    shares.serve_twins()
    shares.serve_regulators(source)
    shares.serve_inlet(source)
    shares.serve_chips()
    shares.serve_ports(source)
    shares.follow_numbers()
    shares.place_rest(source)
    for capacitor, host in shares.given.items():
        partition.join([partition.of[host], partition.of[capacitor]])


def _is_large(capacitor: Device) -> bool:
    return (capacitor.farads or 0) >= _REGULATOR_FARADS or capacitor.poles is not None


class _Shares:
    def __init__(self, partition: Partition, rail: str, capacitors: list[Device]) -> None:
        self.partition, self.rail = partition, rail
        self.capacitors = sorted(capacitors, key=lambda each: each.farads or 0)
        self.users = [part for part in partition.parts_on(rail) if not part.is_capacitor]
        self.stages = [chip for chip, nets in partition.stages.items() if rail in nets[0] + nets[1]]
        self.chips = [
            part for part in self.users if (part.is_chip or is_hub(part)) and part not in self.stages
        ]
        self.given: dict[Device, Device] = {}

    @property
    def free(self) -> list[Device]:
        return [each for each in self.capacitors if each not in self.given]

    def follow_hints(self) -> None:
        analysis = self.partition.analysis
        for each in self.capacitors:
            chip = analysis.device.get(analysis.circuit.serves.get(each.ref, ""))
            if chip and chip in self.partition.of:
                self.given[each] = chip

    def serve_twins(self) -> None:
        """Capacitors of which there are just as many as channels are one to a channel."""
        twins = [block.lead for block in self.partition.blocks_on(self.rail) if block.is_fixed]
        alike: dict[str, list[Device]] = defaultdict(list)
        for each in self.free:
            alike[each.value] += [] if each.poles else [each]
        for own in alike.values():
            if len(own) == len(twins) > 1:
                self.given |= zip(own, twins, strict=True)

    def serve_regulators(self, source: Device | None) -> None:
        """The largest goes to the output that makes the rail, and the least that will do to each input."""
        for chip in sorted(self.stages, key=lambda chip: chip is not source):
            spare = [each for each in self.free if _is_large(each)] or self.free
            if spare and chip not in self.given.values():
                self.given[max(spare, key=lambda each: each.farads or 0) if chip is source else spare[0]] = (
                    chip
                )

    def serve_inlet(self, source: Device | None) -> None:
        """The bulk capacitor stands where the rail enters."""
        large = [each for each in self.free if _is_large(each)]
        if source and source not in self.stages and large:
            self.given[max(large, key=lambda each: each.farads or 0)] = source

    def serve_chips(self) -> None:
        """One for each supply pin, the smallest first, and in the order of the references."""
        had = Counter(self.given.values())
        pins = Counter(pin.device for pin in self.partition.analysis.on(self.rail))
        turns = [(n, chip) for chip in self.chips for n in range(had[chip], pins[chip])]
        takes_large = not self.stages or any(map(is_hub, self.chips))
        ceramic = [each for each in self.free if not each.poles and (takes_large or not _is_large(each))]
        takers = [chip for _, chip in sorted(turns, key=lambda turn: turn[0])][: len(ceramic)]
        small = sum(not _is_large(each) for each in ceramic)
        self.given |= zip(
            ceramic, sorted(takers[:small], key=self.chips.index) + takers[small:], strict=False
        )

    def serve_ports(self, source: Device | None) -> None:
        """Like connectors that power modules get a spare small one each, and share the large ones."""
        ports = [
            part
            for part in self.users
            if part.is_connector
            and part is not source
            and not is_hub(part)
            and (part.says("usb") or (len(part.pins) >= _PORT and part.named("V(CC|DD)")))
        ]
        kinds = Counter(port.part.symbol.lib_id for port in ports)
        ports = [port for port in ports if kinds[port.part.symbol.lib_id] > 1]
        for is_large in (False, True):
            spare = [each for each in self.free if _is_large(each) == is_large and not each.poles]
            rounds = max(1, len(spare) // len(ports)) if is_large and ports else 1
            self.given |= zip(spare, ports * rounds, strict=False)

    def follow_numbers(self) -> None:
        """Authors number a part's capacitors in a run, so a spare large one goes where its neighbour is."""
        every = sorted(
            (part for part in self.partition.parts if part.is_capacitor), key=lambda p: natural_key(p.ref)
        )
        for at, each in enumerate(every):
            if each in self.free and _is_large(each) and not each.poles:
                near = every[at + 1 : at + 2] + every[max(at - 1, 0) : at]
                if hosts := [self.given[other] for other in near if other in self.given]:
                    self.given[each] = max(hosts, key=lambda host: host in self.stages)

    def place_rest(self, source: Device | None) -> None:
        """Large ones go to a converter on the rail or to its source, small ones to the largest chip."""
        busiest = max(self.chips, key=lambda chip: len(chip.pins), default=None)
        converters = [each.chip for each in self.partition.analysis.converters if each.chip in self.stages]
        is_private = not self.chips and not any(self.partition.of[part].is_fixed for part in self.users)
        takers = self.stages if is_private and source not in self.stages else []
        maker = next(
            filter(None, [source if source in self.stages else None, *converters, *takers, source]), None
        )
        for is_large, hosts in ((True, (maker, busiest)), (False, (busiest, maker))):
            rest = [each for each in self.free if _is_large(each) == is_large]
            host = next(filter(None, (*hosts, *self.users, *rest)), None)
            if host:
                is_bank = len(rest) >= _BANK and not is_hub(host) and host not in converters
                self.given |= dict.fromkeys(rest, rest[0] if is_bank else host)
