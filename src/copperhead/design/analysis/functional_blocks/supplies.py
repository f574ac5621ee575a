"""Gives the parts that hang on rails alone to a block.

Ensures: protection stands at its inlet, a filter with its one load, and a capacitor with a chip of its rail.
"""

from __future__ import annotations

from collections import defaultdict

from copperhead.design.analysis.functional_blocks.partition import Gathering, Partition, is_hub
from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.supply_stages import is_inlet
from copperhead.design.analysis.support_parts import BULK_FARADS

_BARE_INLET = 4  # parts: with no more, an inlet is drawn with the one regulator that it feeds
_REGULATOR_FARADS = 0.9e-6  # the least that a regulator asks for


class Supplies:
    def __init__(self, partition: Partition) -> None:
        self.partition, self.analysis = partition, partition.analysis
        # A part of the block where each rail is made or enters, and the stages that lie before it.
        self.source = {net: chip for chip, (_, made) in partition.stages.items() for net in made if net}
        self._inlets: list[Device] = []

    @property
    def inlets(self) -> list[Gathering]:
        return list(dict.fromkeys(self.partition.of[part] for part in self._inlets))

    def gather(self) -> None:
        """Places all that is still loose and has a rail."""
        partition = self.partition
        for block in partition.blocks:
            if partition.is_supply(block):
                self.source = dict.fromkeys(self._list_passed(block), block.lead) | self.source
        self._follow_series_parts()
        plugs = [part for part in partition.parts if part.is_terminal and self._may_feed(part)]
        for plug in sorted(plugs, key=lambda part: not part.says("barrel|jack|usb")):
            self._enter(plug)
            self._follow_series_parts()
        capacitors: dict[str, list[Device]] = defaultdict(list)
        for block in self._list_loose():
            rails = partition.rails(block)
            if len(block.parts) == 1 and block.lead.is_capacitor:
                capacitors[rails[0]].append(block.lead)
            elif host := self._find_host(block, rails):
                partition.join([host, block])
        for inlet in self.inlets:
            self._join_regulator(inlet)
        for rail, own in capacitors.items():
            self._share_out(rail, own)

    def measure_depth(self, block: Gathering) -> int:
        """Counts the supply stages before a block."""
        seen = [block]
        for each in seen:
            taken = self.partition.stages.get(each.lead, ((), ()))[0]
            before = (self.partition.of[self.source[net]] for net in taken if net in self.source)
            seen += [other for other in before if other not in seen][:1]
        return len(seen)

    def _list_passed(self, block: Gathering) -> list[str]:
        """The rails that a block's own series parts lead to."""
        taken = self.partition.stages.get(block.lead, ((), ()))[0]
        series = [part for part in block.parts if part.role in (Role.INDUCTOR, Role.DIODE, Role.TRANSISTOR)]
        return [net for net in self.partition.rails(Gathering(series)) if net not in taken and not taken]

    def _may_feed(self, plug: Device) -> bool:
        rails = (pin.net for pin in plug.pins if pin.net in self.analysis.supply_nets)
        is_power_only = all(pin.net in self.analysis.supply_nets for pin in plug.pins if pin.net)
        is_live = not all(map(self.analysis.is_ground, rails))
        return is_live and (is_power_only or is_inlet(self.analysis, plug))

    def _enter(self, plug: Device) -> None:
        """A connector on a rail that is made here is an outlet, or a charger's battery."""
        partition, block = self.partition, self.partition.of[plug]
        rails = partition.rails(block)
        made = [self.source[net] for net in rails if net in self.source]
        if not made:
            self._inlets.append(plug)
            self.source |= dict.fromkeys(rails, plug)
        elif not block.chips and not partition.blocks_on(*partition.signals(block))[1:]:
            partition.join([partition.of[made[0]], block])

    def _list_loose(self) -> list[Gathering]:
        partition = self.partition
        return [
            block
            for block in partition.blocks
            if not (block.anchors or block.is_fixed or block.count(Role.MECHANICAL))
            and partition.rails(block)
            and not partition.blocks_on(*partition.signals(block))[1:]
            and (len(block.parts) <= _BARE_INLET or not self._leaves_group(block))
        ]

    def _leaves_group(self, block: Gathering) -> bool:
        pins = self.analysis.on(*self.partition.signals(block))
        return any(pin.device not in self.partition.of for pin in pins)

    def _follow_series_parts(self) -> None:
        """Passes from each rail with a source through fuses, diodes and filters to the rails beyond."""
        partition = self.partition
        while links := [
            (block, rails)
            for block in self._list_loose()
            if len(rails := partition.rails(block)) > 1 and any(net in self.source for net in rails)
        ]:
            block, rails = links[0]
            source = next(self.source[net] for net in rails if net in self.source)
            beyond = [net for net in rails if net not in self.source]
            loads = [each for each in partition.blocks_on(*beyond) if each.anchors]
            protects = source.is_terminal and not all(part.is_ferrite for part in block.parts)
            host = loads[0] if len(loads) == 1 and loads[0].chips and not protects else partition.of[source]
            partition.join([host, block])
            self.source |= dict.fromkeys(beyond, block.lead)

    def _find_host(self, block: Gathering, rails: list[str]) -> Gathering | None:
        partition = self.partition
        if self._leaves_group(block):
            return None
        if source := next((self.source[net] for net in rails if net in self.source), None):
            return partition.of[source]
        rarest = min(rails, key=lambda net: len(self.analysis.on(net)))
        users = [each for each in partition.blocks_on(rarest) if each.anchors]
        return max(users, key=lambda each: (partition.is_supply(each), len(each.parts)), default=None)

    def _join_regulator(self, inlet: Gathering) -> None:
        partition = self.partition
        fed = [chip for chip, (taken, _) in partition.stages.items() if {*taken} & {*inlet.nets}]
        is_bare = len(inlet.parts) <= _BARE_INLET and not partition.blocks_on(*partition.signals(inlet))[1:]
        if len(fed) == 1 and is_bare and len(partition.of[fed[0]].parts) <= _BARE_INLET:
            partition.join([partition.of[fed[0]], inlet])

    def _share_out(self, rail: str, capacitors: list[Device]) -> None:
        """Regulators get a large one each, and chips the small ones, in the order of their references."""
        partition, hints = self.partition, self.analysis.circuit.serves
        users = partition.parts_on(rail)
        stages = [chip for chip, nets in partition.stages.items() if rail in nets[0] + nets[1]]
        chips = [part for part in users if part.is_chip and part not in stages]
        given = {each: self.analysis.device[hints[each.ref]] for each in capacitors if each.ref in hints}
        given = {each: chip for each, chip in given.items() if chip in partition.of}
        free = [each for each in capacitors if each not in given]
        large = [each for each in free if (each.farads or 0) >= _REGULATOR_FARADS or each.poles]
        source = self.source.get(rail)
        for chip in sorted(stages, key=lambda chip: chip is not source):
            if chip not in given.values() and (spare := large or free):
                bulk = [each for each in spare if (each.farads or 0) >= BULK_FARADS] or spare
                given[bulk[0]] = chip
                free, large = ([each for each in own if each not in given] for own in (free, large))
        small = [each for each in free if each not in large]
        wants = {chip: len({pin.number for pin in chip.pins if pin.net == rail}) for chip in chips}
        for chip in given.values():
            wants[chip] = wants.get(chip, 0) - 1
        turns = sorted(((n, chip) for chip in chips for n in range(wants[chip])), key=lambda turn: turn[0])
        takers = [chip for _, chip in turns][: len(small) + sum(not each.poles for each in large)]
        ceramic = small + sorted((each for each in large if not each.poles), key=lambda c: c.farads or 0)
        if stages and not any(map(is_hub, chips)):
            takers = takers[: len(small)]
        given |= zip(ceramic, sorted(takers, key=chips.index), strict=False)
        busiest = max(chips, key=lambda chip: len(chip.pins), default=None)
        maker = source if source in stages else next(iter(stages), source)
        other = next((part for part in users if not part.is_capacitor), None)
        for each in capacitors:
            first, second = (maker, busiest) if each in large else (busiest, maker)
            if host := given.get(each) or first or second or other:
                partition.join([partition.of[host], partition.of[each]])
