"""The part of a circuit that one expectation needs.

The core is what acts on the measured nets, as far as the rails. Around it lie the stages that feed those
rails with their controls, and then the other loads on the rails, of which nothing has to be known.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.operating.models import find_coil
from copperhead.simulation.bench import Bench
from copperhead.simulation.blocks import GROUND, Block

_MOST_LOADS = 100  # on one rail; more are lumped, so that a deck does not grow with the board


class Scope:
    def __init__(
        self,
        bench: Bench,
        nets: Iterable[str],
        probed: Device | None = None,
        driven: str = "",
        is_dc: bool = False,
    ) -> None:
        """`probed` is the part whose current is measured, and `driven` the net where a signal is put in."""
        self.bench, self._driven, self._is_dc = bench, driven, is_dc
        self._measured = [net for net in nets if bench.nodes[net] != GROUND]
        self._probed = probed
        self.probes: dict[str, str] = {}
        self._own: list[Block] = []
        if probed:
            writer = bench.write_part(probed, probed=True)
            self._own, self.probes = writer.blocks, writer.probes
            if find_coil(writer.facts) and self._own[0].cards:  # a relay's current is its coil's
                self._own = self._own[:1]
                self.probes = {
                    net: node for net, node in self.probes.items() if node in self._own[0].cards[0].split()
                }
            self._measured += [net for block in self._own for net in (*block.joins, *block.needs) if net]
        self.ammeters = list(self.probes.values())  # those that are read
        self._blocks: dict[Block, None] = dict.fromkeys(self._own)
        self._nets: dict[str, None] = {}
        self._spread(self._measured, stop=driven)
        self.core, self.core_nets = list(self._blocks), list(self._nets)
        self._spread([driven] if driven else [], again=True)
        self._add_feeds()
        self.fed = list(self._blocks)  # the core with its feeds
        rails = (bench.point.rails[net] for net in self._measured if net in bench.point.rails)
        feeders = (
            d for r in rails for d in (*(s.pin.device for s in r.sources), *(s.device for s in r.fed_by))
        )
        carries_loads = any(each is probed for each in feeders)
        self._add_loads(switching=carries_loads)
        self.blocks = list(self._blocks)
        if carries_loads:
            self.fed = self.blocks

    def measure_only(self, net: str) -> None:
        """Narrows the probed part's current to that of its pins on one net."""
        self.ammeters = [self.probes[net]] if net in self.probes else []

    def find_gap(self) -> str:
        """Says what unknown thing decides the figure, if anything does."""
        rails = self.bench.point.rails
        is_on_rail = all(net in self.bench.rails for net in self._measured)
        for block in self.fed:
            if block.gap and block.stands_in and (not block.sweep or (is_on_rail and self._is_dc)):
                return block.gap
            unfed = any(net in rails and not (rails[net].fed_by or rails[net].sources) for net in block.joins)
            if block.gap and not block.stands_in and unfed and not block.blocks_dc:
                return block.gap
        inner = {net for net in self.core_nets if net not in self.bench.rails and net != self._driven}
        found = (b.gap for b in self.core if b.gap and (b in self._own or inner.intersection(b.joins)))
        return next(found, "")

    def list_caveats(self) -> list[str]:
        """Lists what is assumed or unknown near enough to explain a miss."""
        held = {"", self._driven, *self.bench.rails}
        found = (
            block.caveat or (block.gap if not held.issuperset(block.joins) else "") for block in self.fed
        )
        return list(dict.fromkeys(filter(None, found)))

    def list_pumped_nets(self) -> list[str]:
        """Lists the nets from which a capacitor leads to a diode, which would rectify their waveform."""
        analysis, rails = self.bench.point.analysis, self.bench.rails
        diodes = (block for block in self.fed if analysis.device[block.ref].role is Role.DIODE)
        nets = {net for block in diodes for net in block.joins} - {"", *self.bench.switch_nodes}
        ends = (
            far.net
            for pin in analysis.on(*sorted(nets))
            if pin.device.is_capacitor
            for far in pin.device.across(pin)
        )
        return [
            net
            for net in ends
            if net not in (*rails, *self.bench.switch_nodes) and self.bench.nodes[net] != GROUND
        ]

    def is_biased_from_outside(self) -> bool:
        """Tells whether an amplifier takes its bias from a connector or processor with no stated signal."""
        analysis = self.bench.point.analysis
        group = [self._driven]
        for net in group:
            joined = (far for block in self._list_joining(net) if not block.blocks_dc for far in block.joins)
            group += [far for far in dict.fromkeys(joined) if far and far not in (*group, *self.bench.rails)]
        is_stated = any(block.sweep and block.sweep.net in group for block in self.fed)
        is_amplified = any(pin.net in group for block in self.core for pin in block.inputs)
        return (
            is_amplified
            and not is_stated
            and any(pin.device.is_terminal or pin.device.is_processor for pin in analysis.on(self._driven))
        )

    def find_floating(self, net: str) -> list[str]:
        """Lists the nets that are joined to this one at direct current, if nothing gives them a voltage."""
        group = [net]
        for each in group:
            if (
                not each
                or each == self._driven
                or self.bench.nodes[each] == GROUND
                or each in self.bench.rails
            ):
                return []
            for block in (block for block in self._list_joining(each) if not block.blocks_dc):
                if block.drives or block.gap or block.caveat or block.port:
                    return []
                group += [far for far in block.joins if far not in group]
        return group

    def _list_joining(self, net: str) -> Iterator[Block]:
        for block in self.bench.joining.get(net, ()):
            if not self._probed or block.ref != self._probed.ref:
                yield block
        yield from (block for block in self._own if net in block.joins)

    def _add(self, block: Block) -> list[str]:
        if block in self._blocks or (self._is_dc and block.blocks_dc):
            return []
        self._blocks[block] = None
        return [*block.joins, *block.needs]

    def _spread(
        self, nets: Iterable[str], stop: str = "", again: bool = False, switching: bool = True
    ) -> None:
        waiting = list(nets)
        starts = set(waiting) if again else set()
        for net in waiting:
            if not net or self.bench.nodes[net] == GROUND or (net in self._nets and net not in starts):
                continue
            starts.discard(net)
            self._nets[net] = None
            if net not in self.bench.rails and net != stop:
                for block in self._list_joining(net):
                    waiting += self._add(block) if switching or not block.states else []

    def _walk_rails(self) -> Iterator[str]:
        """Yields each rail in the scope once, also those that join meanwhile."""
        done: set[str] = set()
        while waiting := [net for net in self._nets if net in self.bench.rails and net not in done]:
            done.update(waiting)
            yield from waiting

    def _add_feeds(self) -> None:
        for net in self._walk_rails():
            rail = self.bench.point.rails.get(net)
            feeding = {stage.device.ref for stage in rail.fed_by} if rail else set()
            is_plain = bool(rail and (rail.fed_by or rail.sources))
            for block in self._list_joining(net):
                # Where the power tree has found no feed, any part on the rail may be one.
                if (
                    block.drives
                    or block.stands_in
                    or (block.caveat and len(block.joins) == 1)
                    or (block.ref in feeding and not block.unknown_draw)
                    or not is_plain
                ):
                    self._spread(self._add(block))

    def _add_loads(self, switching: bool) -> None:
        """An oscillator among the loads would slow the run, so `switching` blocks are optional."""
        for net in self._walk_rails():
            joining = list(self._list_joining(net))
            is_stiff = any(block.sweep and "" in block.joins and block not in self._own for block in joining)
            if (
                not is_stiff
                and not switching
                and len(joining) > _MOST_LOADS
                and net in self.bench.point.rails
            ):
                self._add(self.bench.write_other_loads(net, {block.ref for block in self._blocks}))
            elif not is_stiff or (
                self._probed and any(block.sweep and net in block.joins for block in self._own)
            ):
                for block in joining:
                    self._spread(
                        self._add(block) if switching or not block.states else [], switching=switching
                    )
                for stage in rail.feeds if (rail := self.bench.point.rails.get(net)) else ():
                    self._spread([stage.output])
            else:
                for block in (block for block in joining if block.sweep):
                    self._spread(self._add(block))
