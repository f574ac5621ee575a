"""Gives the parts that hang on rails alone to a block.

Ensures: protection stands at its inlet, a filter with its one load, and a capacitor with a chip of its rail.
"""

from __future__ import annotations

from collections import defaultdict

from copperhead.design.analysis.functional_blocks.bypassing import share_out
from copperhead.design.analysis.functional_blocks.partition import Gathering, Partition
from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.supply_stages import is_inlet
from copperhead.design.analysis.voltages import is_supply_name

_BARE_INLET = 4  # parts: with no more, an inlet is drawn with the one regulator that it feeds
_SMALL_INLET = 6  # pins


class Supplies:
    def __init__(self, partition: Partition) -> None:
        self.partition, self.analysis = partition, partition.analysis
        # A part of the block where each rail is made or enters.
        self.source = {net: chip for chip, (_, made) in partition.stages.items() for net in made if net}
        self._inlets: list[Device] = []
        self.outlets: list[Device] = []  # connectors at the end of a stage that no supply line reaches

    @property
    def inlets(self) -> list[Gathering]:
        return list(dict.fromkeys(self.partition.of[part] for part in self._inlets))

    def gather(self) -> None:
        """Places all that is still loose and has a rail."""
        partition = self.partition
        plugs = [part for part in partition.parts if part.is_terminal and self._may_feed(part)]
        for plug in sorted(
            plugs, key=lambda part: (not self._feeds_stage(part), not part.says("barrel|usb"))
        ):
            if not self._feeds_stage(plug):
                self._follow_series_parts()
            self._enter(plug)
        self._follow_series_parts()
        capacitors: dict[str, list[Device]] = defaultdict(list)
        for block in self._list_loose():
            rails = partition.rails(block)
            if len(block.parts) == 1 and block.lead.is_capacitor:
                capacitors[rails[0]].append(block.lead)
            elif host := self._find_host(block, rails):
                partition.join([host, block])
        self._join_loads()
        for inlet in self.inlets:
            self._join_regulator(inlet)
        for rail, own in capacitors.items():
            share_out(partition, rail, own, self.source.get(rail))

    def measure_depth(self, block: Gathering) -> int:
        """Counts the supply stages before a block."""
        seen = [block]
        for each in seen:
            taken = self.partition.stages.get(each.lead, ((), ()))[0]
            before = (self.partition.of[self.source[net]] for net in taken if net in self.source)
            seen += [other for other in before if other not in seen][:1]
        return len(seen)

    def _feeds_stage(self, plug: Device) -> bool:
        taken = {net for nets, _ in self.partition.stages.values() for net in nets}
        made = {net for _, nets in self.partition.stages.values() for net in nets}
        return not (taken - made).isdisjoint(self.partition.rails(self.partition.of[plug]))

    def _may_feed(self, plug: Device) -> bool:
        nets = [pin.net for pin in plug.pins if pin.net]
        rails = self.partition.rails(self.partition.of[plug])
        is_power_only = self.analysis.supply_nets.issuperset(nets)
        is_live = not all(self.analysis.is_ground(net) for net in nets if net in self.analysis.supply_nets)
        is_live = is_live or plug.says("barrel") or any(map(is_supply_name, nets))
        is_small = len(plug.pins) <= _SMALL_INLET and self._feeds_stage(plug)
        return bool(rails) and is_live and (is_power_only or is_small or is_inlet(self.analysis, plug))

    def _enter(self, plug: Device) -> None:
        """A connector on a rail that is made here is an outlet, or a charger's battery."""
        partition, block = self.partition, self.partition.of[plug]
        rails = partition.rails(block)
        made = [self.source[net] for net in rails if net in self.source]
        is_alone = not block.chips and not partition.neighbours(block)
        if not made and not self._is_outlet(plug, rails):
            self._inlets.append(plug)
            self.source |= dict.fromkeys(rails, plug)
        elif len(made) == len(rails) and is_alone and (len(rails) == 1 or not partition.signals(block)):
            last = max((partition.of[part] for part in made), key=self.measure_depth)
            partition.join([last, block])
            self.outlets += [plug] if rails[1:] else []

    def _join_loads(self) -> None:
        """A small connector stands with the regulator that is there for it alone."""
        partition = self.partition
        for chip, (_, made) in partition.stages.items():
            loads = [each for each in partition.blocks_on(*filter(None, made)) if each.anchors]
            loads = [each for each in loads if each is not partition.of[chip]]
            for load in loads if len(loads) == 1 else ():
                is_small = len(load.lead.pins) <= _SMALL_INLET and len(load.parts) <= _BARE_INLET
                if is_small and not (load.chips or load.is_fixed or load in self.inlets):
                    self.outlets.append(load.lead)
                    partition.join([partition.of[chip], load])

    def _is_outlet(self, plug: Device, rails: list[str]) -> bool:
        """By its value, or since another group or a large chip makes its rail."""
        made = {net for each in self.analysis.supply_chips.values() for net in each.outputs}
        made |= {each.output for each in self.analysis.converters}
        return plug.is_connector and (not made.isdisjoint(rails) or "OUT" in plug.value.upper())

    def _list_loose(self) -> list[Gathering]:
        partition = self.partition
        return [
            block
            for block in partition.blocks
            if not (block.anchors or block.is_fixed or block.count(Role.MECHANICAL))
            and partition.rails(block)
            and not partition.neighbours(block)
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
            # A power path between an inlet and a charger's battery is the charger's.
            block, rails, source = min(
                (
                    (block, rails, self.source[net])
                    for block, rails in links
                    for net in rails
                    if net in self.source
                ),
                key=lambda link: not partition.is_supply(partition.of[link[2]]),
            )
            beyond = [net for net in rails if net not in self.source]
            loads = [each for each in partition.blocks_on(*beyond) if each.anchors]
            is_filter = not block.count(Role.FUSE, Role.DIODE, Role.TRANSISTOR, Role.SWITCH)
            host = loads[0] if len(loads) == 1 and loads[0].chips and is_filter else partition.of[source]
            partition.join([host, block])
            self.source |= dict.fromkeys(beyond, block.lead)

    def _find_host(self, block: Gathering, rails: list[str]) -> Gathering | None:
        partition = self.partition
        if self._leaves_group(block):
            return None
        if len(block.parts) == 1 and block.lead.is_resistor:  # it pulls a gate that the rail drives
            for pin in self.analysis.on(*rails):
                if pin.device in partition.of and pin.device.role is Role.TRANSISTOR and pin.name == "G":
                    return partition.of[pin.device]
        if source := next((self.source[net] for net in rails if net in self.source), None):
            return partition.of[source]
        rarest = min(rails, key=lambda net: len(self.analysis.on(net)))
        users = [each for each in partition.blocks_on(rarest) if each.anchors]
        return max(users, key=lambda each: (partition.is_supply(each), len(each.parts)), default=None)

    def _join_regulator(self, inlet: Gathering) -> None:
        partition = self.partition
        fed = [chip for chip, (taken, _) in partition.stages.items() if {*taken} & {*inlet.nets}]
        is_bare = len(inlet.parts) <= _BARE_INLET and not partition.neighbours(inlet)
        if len(fed) == 1 and is_bare and len(partition.of[fed[0]].parts) <= _BARE_INLET:
            partition.join([partition.of[fed[0]], inlet])
