"""The voltages and currents of a circuit in one mode. The electrical rules ask here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.circuit import Circuit
from copperhead.design.facts.figure import Figure
from copperhead.design.facts.from_order import NOTHING_LOCKED, Locked
from copperhead.design.facts.library import PartLibrary
from copperhead.design.facts.schema import PartKind
from copperhead.design.intent.conditions_schema import Statement
from copperhead.design.operating.bridges import find_driven_loads
from copperhead.design.operating.comparators import find_allowed_states
from copperhead.design.operating.power_flow import Current, Load, PowerFlow
from copperhead.design.operating.power_stages import StageKind
from copperhead.design.operating.signals import Network, NetworkSolver, State
from copperhead.design.operating.surroundings import Surroundings


class OperatingPoint(Surroundings):
    def __init__(
        self,
        circuit: Circuit,
        statement: Statement,
        libraries: Sequence[PartLibrary] = (),
        mode: str = "",
        locked: Locked | None = NOTHING_LOCKED,
    ) -> None:
        super().__init__(analyse(circuit, as_built=True), statement, libraries, mode, locked)
        self.power = PowerFlow(self)
        self.rails = self.power.rails
        # The signals hang on the rails, which they load: so once for the loads, and again under the drops.
        self.power.apply_loads({})
        self.networks = self._solve_networks()
        self._driven = list(find_driven_loads(self, self.rails))
        before = {net: rail.volts for net, rail in self.rails.items()}
        self.power.apply_loads(self._find_hanging_loads())
        if any(
            a and (b := self.rails[net].volts) and abs(a.low - b.low) > 0.02 * a.peak
            for net, a in before.items()
        ):
            self.networks = self._solve_networks()
        self._network_of = {net: network for network in self.networks for net in network.nets}
        self._carrying: dict[DevicePin, list[Network]] = defaultdict(list)
        for network in self.networks:
            for pin in dict.fromkeys(pin for state in network.states for pin in state.amps):
                self._carrying[pin].append(network)
            for pin in (
                pin for model in network.models for pin in model.pins if network not in self._carrying[pin]
            ):
                self._carrying[pin].append(network)

    def is_fixed(self, net: str) -> bool:
        """Tells a rail or a ground, where a divider ends."""
        return net in self.rails or self.analysis.is_ground(net)

    @cached_property
    def highest_volts(self) -> float:
        """The widest span between the board's rails and stated signals, as far as they are known."""
        known = [*filter(None, (rail.volts for rail in self.rails.values())), *self.signals.values()]
        return max([0, *(each.high for each in known)]) - min([0, *(each.low for each in known)])

    @cached_property
    def driven_amps(self) -> dict[Device, Figure]:
        """The current that a load on a high side draws through each switch, shunt and connector."""
        found: dict[Device, Figure] = {}
        for each in self._driven:
            for device, amps in (*each.list_currents(), (each.load.pin.device, each.amps.high)):
                if device not in found or amps > found[device].high:
                    found[device] = each.amps.with_range(amps, amps)
        return found

    def find_network(self, net: str) -> Network | None:
        """Gives the network of a net that is neither a rail nor a ground."""
        return self._network_of.get(net)

    def list_networks(self, pin: DevicePin) -> list[Network]:
        """Lists the networks in which a pin carries current. A chip's supply pin may be in many."""
        return self._carrying.get(pin, [])

    def find_volts(self, net: str, idle: bool = False) -> Figure | None:
        """Gives a net's range over all states, or over those at start-up. None if it is unknown or floats."""
        return self.find_across(net, "", idle)

    def find_across(self, net: str, reference: str, idle: bool = False) -> Figure | None:
        """Gives the range of one net's voltage over another's, each state taken by itself."""
        networks = list(dict.fromkeys(filter(None, map(self.find_network, (net, reference)))))
        if len(networks) == 1 and all(
            not n or n in (*networks[0].nets, *networks[0].rails) for n in (net, reference)
        ):
            states = [state for state in networks[0].states if state.is_idle or not idle]
            found = [
                s.volts[net] - s.volts.get(reference, 0)
                for s in states
                if {net, reference or net} <= s.volts.keys()
            ]
            return self.summarise(networks[0], found)
        if not reference:
            return self._find_fixed(net)
        top, bottom = self.find_volts(net, idle), self.find_volts(reference, idle)
        if not top or not bottom:
            return None
        if net == reference:
            return top.with_range(0, 0)
        # Two rails of one source rise and fall together.
        if top.sources == bottom.sources:
            return top.with_range(top.low - bottom.low, top.high - bottom.high, bottom)
        return top.with_range(top.low - bottom.high, top.high - bottom.low, bottom)

    def find_amps(self, pin: DevicePin, idle: bool = False) -> Figure | None:
        """Gives the range of the current into a pin of a part that is no stage of the power tree."""
        networks = self.list_networks(pin)
        if len(networks) != 1:
            return None
        return self.summarise(
            networks[0], [s.amps.get(pin, 0) for s in networks[0].states if s.is_idle or not idle]
        )

    def summarise(self, network: Network, amounts: Iterable[float]) -> Figure | None:
        """Makes a figure of amounts from a network's states. An unmodelled pin makes it an estimate."""
        if not (found := [round(amount, 9) for amount in amounts]):
            return None
        figure = network.basis.with_range(min(found), max(found))
        return figure.as_estimate() if network.unmodelled else figure

    def _find_fixed(self, net: str) -> Figure | None:
        if net in self.rails:
            return self.rails[net].volts
        return Figure(0, 0) if self.analysis.is_ground(net) or net in self.power.returns else None

    def _solve_networks(self) -> list[Network]:
        analysis = self.analysis
        fixed = (net for net in analysis.nets if net in self.rails or self._find_fixed(net))
        rails = {net: self._find_fixed(net) for net in fixed}
        rails |= {each.switch_node: None for each in analysis.converters}
        taken = {
            stage.device for stage in self.power.stages if stage.kind in (StageKind.LINK, StageKind.DIODE)
        }
        taken |= {part for each in analysis.converters for part in (each.inductor, each.diode) if part}
        # A zener behind a resistor has set its rail's voltage already.
        dropped = (s.output for s in self.power.stages if s.device.is_resistor and not s.device.is_link)
        taken |= {pin.device for pin in analysis.on(*dropped) if self._is_shunt_zener(pin.device)}
        networks = NetworkSolver(self, rails, taken).solve_all()
        for network in filter(self._regulates, networks):
            network.basis = network.basis.as_estimate()
        return networks

    def _regulates(self, network: Network) -> bool:
        """A discrete regulator is solved against its rail's name, and so its currents mean little."""
        return any(self._find_delivered(state) for state in network.states)

    def _is_unfed(self, net: str) -> bool:
        """Tells a rail that no source and no stage feeds, as behind a discrete regulator."""
        return net in self.rails and not (self.rails[net].fed_by or self.rails[net].sources)

    def _find_delivered(self, state: State) -> dict[str, float]:
        found: dict[str, float] = defaultdict(float)
        for pin, amps in state.amps.items():
            if self._is_unfed(pin.net) and amps * state.volts[pin.net] < -0.01:
                found[pin.net] += abs(amps)
        return found

    def _is_shunt_zener(self, device: Device) -> bool:
        is_grounded = any(self.analysis.is_ground(pin.net) for pin in device.pins)
        return is_grounded and self.facts(device).kind is PartKind.ZENER

    def _find_hanging_loads(self) -> dict[str, list[Load]]:
        stated = {load.pin for load in self.loads}
        found = defaultdict(list)
        network_of = {net: network for network in self.networks for net in network.nets}
        tops = {net: volts.high for net in self.analysis.nets if (volts := self._find_fixed(net))}
        for network in (each for each in self.networks if each.states):
            allowed, is_open = find_allowed_states(self, network, network_of, tops)
            for rail in (net for net in network.rails if net in self.rails):
                drawn = [(state, self._sum_drawn(state, rail, stated)) for state in allowed]
                steady = min((amps for state, amps in drawn if state.is_idle), default=0)
                most = max((amps for state, amps in drawn if not state.closed), default=steady)
                peak = max(self._sum_drawn(state, rail, stated) for state in network.states if state.at_most)
                if peak > 1e-8:
                    refs = (pin.device.ref for s in network.states for pin in s.amps if pin.net == rail)
                    sure = network.basis.confirmed and not network.unmodelled
                    current = Current(steady if sure else 0, steady, peak)
                    found[rail].append(Load(tuple(dict.fromkeys(refs)), current, most - steady, is_open))
        for rail, load in self._find_unsolved_loads(network_of):
            found[rail].append(load)
        return found

    def _find_unsolved_loads(self, network_of: Mapping[str, Network]) -> Iterator[tuple[str, Load]]:
        """Yields what the networks left out of a driven load. A leg feeds one winding at a time."""
        counted: set[str] = set()
        for load, legs, amps in self._driven:
            states = network_of[load.pin.net].states if load.pin.net in network_of else []
            carried = max((abs(state.amps.get(load.pin, 0)) for state in states), default=0)
            if carried < amps.high / 2 and not (legs[1].supply and counted.intersection(legs[0].nets)):
                counted.update(*(leg.nets for leg in legs))
                left = amps.high - carried
                current = Current(left if amps.confirmed else 0, left, left)
                yield legs[0].supply, Load((load.pin.device.ref,), current)

    def _sum_drawn(self, state: State, rail: str, stated: set[DevicePin]) -> float:
        sign = -1 if state.volts[rail] < 0 else 1
        drawn = sign * sum(amps for pin, amps in state.amps.items() if pin.net == rail and pin not in stated)
        # What a discrete regulator passes on is its load, whatever the solver made of it.
        for net, amps in self._find_delivered(state).items():
            if net != rail and drawn >= 0.9 * amps and self.rails[net].current.typical:
                drawn += self.rails[net].current.typical - amps
        return max(drawn, 0)
