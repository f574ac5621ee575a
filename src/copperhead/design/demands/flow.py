"""Carries the loads' currents up the power tree to their sources, and their returns back.

Ensures: each way into a rail carries all of its load, in a case of its own.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.demands.ledger import Ledger, Shares, share_equally, take_larger
from copperhead.design.demands.loads import Consumer, connect, pick_parallel_pins
from copperhead.design.demands.routes import TERMINAL, Crossing, Pins, Routes, Step
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import Current, add_currents
from copperhead.design.operating.power_stages import Stage, StageKind

Ends = dict[Pins, Current]


class Demand(NamedTuple):
    """What is asked of a rail: the pins that take from it, and those that give that current back."""

    takers: Ends
    returns: Ends

    @property
    def total(self) -> Current:
        return add_currents(self.takers.values())


class Inlet(NamedTuple):
    pins: Pins
    returns: Pins


class Delivery(NamedTuple):
    """What a regulator hands to its loads."""

    amps: Current
    returns: Ends


class Flow:
    def __init__(self, point: OperatingPoint, routes: Routes, ledger: Ledger) -> None:
        self._point, self._routes, self._ledger = point, routes, ledger
        self.deliveries: dict[Stage, Delivery] = {}  # the largest so far
        self._steps = {stage: self._find_step(stage) for stage in point.power.stages}
        self._inlets = {net: self._list_inlets(net) for net in point.rails}

    def add_routes(self, case: str, consumer: Consumer) -> None:
        """Adds the current between a load and the rails."""
        entry, leaving, amps, feed, drain, head, tail = consumer
        volts = self.find_volts(consumer.rail)
        self._ledger.add_route(case, {head: 1}, feed, {entry: 1}, amps, volts)
        self._ledger.add_route(case, {leaving: 1}, drain, {tail: 1}, amps, volts)

    def carry(
        self, case: str, consumers: Iterable[Consumer], limits: Mapping[str, float] | None = None
    ) -> None:
        """Adds the currents that loads cause together on the rails. No rail gives more than its limit."""
        demands: dict[str, Demand] = defaultdict(lambda: Demand({}, {}))
        for each in (each for each in consumers if not each.head):
            takers = share_equally(c.entry for c in each.feed[0]) if each.feed else {each.entry: 1}
            givers = share_equally(c.exit for c in each.drain[-1]) if each.drain else {each.exit: 1}
            rail = each.rail or next((net for net, inlets in self._inlets.items() if inlets), "")
            _add_shares(demands[rail].takers, takers, each.amps)
            _add_shares(demands[rail].returns, {} if each.tail else givers, each.amps)
        for net in self._point.power.list_rails_upward():
            if demand := demands.get(net):
                share = (limits or {}).get(net, math.inf) / (demand.total.peak or 1)
                self._serve(case, net, _scale(demand, share) if share < 1 else demand, demands)

    def find_volts(self, net: str) -> float | None:
        """Gives the least voltage of a supply."""
        volts = self._point.rails[net].volts if net in self._point.rails else None
        return (min(abs(volts.low), abs(volts.high)) or None) if volts else None

    def list_charges(self) -> list[Consumer]:
        """Adds the current from each charger to its battery, and lists what that takes from their inputs."""
        power, routes, found = self._point.power, self._routes, []
        for stage in filter(power.is_charging, power.stages):
            rated = self._point.facts(stage.device).value("amps", 0)
            amps = take_larger(power.find_output_current(stage), Current())
            amps = amps if amps.peak else Current(0, rated, rated)
            battery, step = self._find_battery(stage.output), self._steps[stage]
            if not step or not battery:
                continue
            route = routes.find_between(stage.output, battery.pins[0].net) or ()
            case = f"{self._point.mode} {stage.device.ref} charging".strip()
            self._ledger.add_route(
                case, {step[0].exit: 1}, route, {battery.pins: 1}, amps, self.find_volts(stage.output)
            )
            self._deliver(stage, Demand({battery.pins: amps}, {battery.returns: amps}))
            found.append(connect(routes, step[0].entry, battery.returns, self._convert(stage, amps)))
        return found

    def _serve(self, case: str, net: str, demand: Demand, demands: dict[str, Demand]) -> None:
        power, volts = self._point.power, self.find_volts(net)
        stages = [stage for stage in self._point.rails[net].fed_by if not power.is_charging(stage)]
        ways: list[Inlet | Stage] = [*self._inlets[net], *(stage for stage in stages if self._steps[stage])]
        for index, way in enumerate(ways):
            own = f"{case}, supply {index + 1}" if index else case
            givers = (
                {way.pins: 1.0} if isinstance(way, Inlet) else share_equally(c.exit for c in self._steps[way])
            )
            for taker, amps in demand.takers.items():
                self._ledger.add_route(own, givers, (), {taker: 1}, amps, volts)
            if isinstance(way, Inlet):
                self._add_returns(f"{case}, to {way.pins[0].device.ref}", demand.returns, way.returns, volts)
            else:
                self._pass_on(case, way, demand, demands)

    def _pass_on(self, case: str, stage: Stage, demand: Demand, demands: dict[str, Demand]) -> None:
        device, total, above = stage.device, demand.total, demands[stage.input]
        self._deliver(stage, demand)
        drawn = self._convert(stage, total)
        _add_shares(above.takers, share_equally(each.entry for each in self._steps[stage]), drawn)
        if device.is_bridge or (stage.kind is StageKind.SWITCHING and not self._has_inductor(stage)):
            # A module or a rectifier takes the load's current back itself.
            pins = [pin for pin in device.pins if self._routes.is_return(pin.net)]
            nets = {end[0].net for end in demand.returns if end}
            inner = next((pin for pin in pins if pin.net in nets), None)
            outer = next((pin for pin in pins if pin.net not in nets), inner)
            self._add_returns(
                f"{case}, to {device.ref}", demand.returns, self._pick(inner), self.find_volts(stage.output)
            )
            _add_shares(above.returns, {self._pick(outer): 1}, drawn)
        else:
            # A buck's rectifier takes the rest back, and a boost's switch adds to it.
            share = min(drawn.peak / (total.peak or 1), 1)
            for end, amps in demand.returns.items():
                _add_shares(above.returns, {end: share}, amps)
            if drawn.peak > total.peak:
                _add_shares(above.returns, {self._find_low_side(stage): 1 - total.peak / drawn.peak}, drawn)
        self._draw_from_battery(stage, demand, demands)

    def _draw_from_battery(self, stage: Stage, demand: Demand, demands: dict[str, Demand]) -> None:
        """A charger with a power path feeds its system rail from the battery too."""
        charger = stage.device
        cells = dict.fromkeys(pin.net for pin in charger.named("V?BAT.*") if charger.is_chip)
        for net in (net for net in cells if net not in (stage.input, stage.output) and self._inlets.get(net)):
            if charger.says("^Battery_Management:") or self._point.facts(charger).kind is PartKind.CHARGER:
                _add_shares(demands[net].takers, {self._routes.pick_pins(charger, net): 1}, demand.total)
                for end, amps in demand.returns.items():
                    _add_shares(demands[net].returns, {end: 1}, amps)

    def _add_returns(self, case: str, returns: Ends, sink: Pins, volts: float | None) -> None:
        for end, amps in returns.items():
            route = self._routes.find_between(end[0].net, sink[0].net) if end and sink else None
            if route is not None:
                self._ledger.add_route(case, {end: 1}, route, {sink: 1}, amps, volts)

    def _deliver(self, stage: Stage, demand: Demand) -> None:
        known = self.deliveries.get(stage)
        if not known or take_larger(known.amps, demand.total) != known.amps:
            self.deliveries[stage] = Delivery(demand.total, dict(demand.returns))

    def _convert(self, stage: Stage, amps: Current) -> Current:
        if stage.kind is not StageKind.SWITCHING:
            return amps
        drawn = self._point.power.convert_current(stage, amps)
        steps_up = stage.converter and stage.converter.steps_up
        return drawn if drawn.peak else amps.scaled(2 if steps_up else 1, 0)  # a voltage is not known

    def _has_inductor(self, stage: Stage) -> bool:
        return bool(stage.converter) or any(
            each.chip is stage.device for each in self._point.analysis.converters
        )

    def _find_low_side(self, stage: Stage) -> Pins:
        route = self._routes.find_downstream(stage.converter.switch_node) if stage.converter else None
        return route[-1][0].exit if route else self._routes.pick_return(stage.device)

    def _pick(self, pin: DevicePin | None) -> Pins:
        return self._routes.pick_pins(pin.device, pin.net) if pin else ()

    def _find_step(self, stage: Stage) -> Step:
        """Where a stage takes its input and gives its output, with the parts that lie in parallel."""
        routes, converter = self._routes, stage.converter
        if stage.kind in (StageKind.LINK, StageKind.DIODE):
            route = routes.find_between(stage.input, stage.output)
            if route and len(route) == 1 and any(each.device is stage.device for each in route[0]):
                return route[0]
        entry, leaving = (routes.pick_pins(stage.device, net) for net in (stage.input, stage.output))
        if converter and converter.steps_up:
            high = routes.find_between(converter.switch_node, stage.output)
            entry = routes.pick_pins(converter.inductor, stage.input)
            leaving = high[-1][0].exit if high else leaving
        elif converter:
            high = routes.find_between(stage.input, converter.switch_node)
            entry = high[0][0].entry if high else entry
            leaving = routes.pick_pins(converter.inductor, stage.output)
        return (Crossing(entry, leaving),) if leaving else ()

    def _list_inlets(self, net: str) -> list[Inlet]:
        point, routes, found = self._point, self._routes, []
        for source in point.rails[net].sources:
            device, amps = source.pin.device, source.amps.high if source.amps else None
            pins = pick_parallel_pins(point, source.pin, amps)
            if source not in point.sources:
                pins = routes.pick_pins(device, source.pin.net)
            returns = pick_parallel_pins(point, source.return_pin, amps) or self._find_source_return(
                source.pin, source.returns
            )
            found += [Inlet(pins, returns) if source.pin.net == net else Inlet(returns, pins)] if pins else []
        if not found and any(map(point.power.is_charging, point.rails[net].fed_by)):
            found += filter(None, [self._find_battery(net)])
        return [each for each in found if each.pins]

    def _find_source_return(self, pin: DevicePin, net: str) -> Pins:
        device, routes = pin.device, self._routes
        others = {each.net for each in device.pins if each.net} - {pin.net}
        net = net or (others.pop() if len(others) == 1 else "")
        if own := routes.pick_pins(device, net) or routes.pick_return(device):
            return own
        grounds = filter(self._point.analysis.is_ground, self._point.analysis.nets)
        return routes.pick_terminal(next(grounds, ""))

    def _find_battery(self, net: str) -> Inlet | None:
        route = () if self._routes.pick_terminal(net) else self._routes.find_downstream(net, TERMINAL)
        if route is None:
            return None
        end = route[-1][0].exit[0].net if route else net
        sources = (each.pin for each in self._point.power.sources if each.pin.net == end)
        pins = self._pick(next(sources, None)) or self._routes.pick_terminal(end)
        return Inlet(pins, self._find_source_return(pins[0], ""))


def _add_shares(ends: Ends, shares: Shares, amps: Current) -> None:
    for pins, share in shares.items():
        ends[pins] = add_currents([ends.get(pins, Current()), amps.scaled(share)])


def _scale(demand: Demand, share: float) -> Demand:
    return Demand(*({pins: amps.scaled(share) for pins, amps in ends.items()} for ends in demand))
