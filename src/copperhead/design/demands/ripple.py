"""The RMS currents in a switching cell.

The inductor's ripple is a usual share of its current. Each figure is taken at its worst input voltage.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

from copperhead.design.analysis.parts.devices import Device
from copperhead.design.demands.flow import Delivery
from copperhead.design.demands.ledger import Ledger, Shares, share_equally
from copperhead.design.demands.loads import Consumer, connect
from copperhead.design.demands.routes import Pins, Route, Routes
from copperhead.design.demands.switching import Cell, list_capacitors
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import USUAL_EFFICIENCY, USUAL_RIPPLE, Current
from copperhead.design.operating.power_stages import Stage

_USUAL_STEP_UP = 2.0  # where a voltage is not known
_LEAST_SHARE = 0.1  # of the largest capacitance: a smaller capacitor takes no ripple to speak of


class Ripple:
    """Adds the currents that switching causes to a ledger."""

    def __init__(self, point: OperatingPoint, routes: Routes, ledger: Ledger) -> None:
        self._point, self._routes, self._ledger = point, routes, ledger

    def add_converter(self, cell: Cell, stage: Stage, delivery: Delivery) -> Current:
        """Adds a converter's currents, and gives that of its inductor."""
        assert cell.converter
        routes, inductor = self._routes, cell.converter.inductor
        least, most, gain = self._find_duty(cell, stage)
        amps = delivery.amps.scaled(gain / USUAL_EFFICIENCY.mid, gain) if gain > 1 else delivery.amps
        coil = routes.pick_pins(inductor, cell.node)
        name = f"{self._point.mode} {inductor.ref}".strip()
        # A capacitor's ripple is largest where the duty is nearest to a half.
        duty = min(max(least, 0.5), most) if cell.kind == "buck" else least
        ripple = amps.scaled(math.sqrt(duty * (1 - duty)))
        self._ledger.add_route(f"{name} high", {}, cell.high, {coil: 1}, amps.scaled(math.sqrt(most)))
        self._ledger.add_route(f"{name} low", {coil: 1}, cell.low, {}, amps.scaled(math.sqrt(1 - least)))
        self._add_capacitors(f"{name} ripple", cell, ripple)
        if cell.kind == "buck":
            rectifier = share_equally(each.exit for each in cell.low[-1])
            for end, returned in delivery.returns.items():
                self._ledger.add_route(
                    f"{name} low", {end: 1}, (), rectifier, returned.scaled(math.sqrt(1 - least))
                )
        far = next((pin.net for pin in inductor.pins if pin.net != cell.node), "")
        smoothing = list_capacitors(self._point, far, cell.returns, cell.converter.chip or inductor)
        for pins, share in self._share(smoothing, far).items():
            smoothed = amps.scaled(share * USUAL_RIPPLE / math.sqrt(12), 0)
            self._ledger.add(f"{name} ripple", routes.pick_pins(inductor, far), pins, smoothed)
        return amps

    def add_led_driver(self, cell: Cell, string: Route, amps: Current) -> Consumer:
        """Adds the currents of a converter that feeds a string of LEDs, and gives it as its supply's load."""
        assert cell.converter
        routes, ledger, inductor = self._routes, self._ledger, cell.converter.inductor
        name = f"{self._point.mode} {inductor.ref} string".strip()
        coil = routes.pick_pins(inductor, cell.node)
        far = tuple(pin for pin in inductor.pins if pin.net != cell.node)
        # The string ends at the inductor in a buck, and behind the diode in a boost.
        is_boost = string[-1][0].exit[0].net == cell.supply
        switched = amps.scaled(_USUAL_STEP_UP if is_boost else 1, 0)
        top, bottom = cell.high[0][0].entry, cell.low[-1][0].exit
        start = top if string[0][0].entry[0].net == cell.supply else bottom
        ledger.add_route(name, {start: 1}, string, {top if is_boost else far: 1}, amps)
        ledger.add_route(f"{name} high", {}, cell.high, {coil: 1}, switched)
        ledger.add_route(f"{name} low", {coil: 1}, cell.low, {}, switched)
        self._add_capacitors(f"{name} ripple", cell, switched.scaled(0.5))
        inlet = far if is_boost else string[0][0].entry if start is top else top
        if start is top and (terminal := routes.pick_terminal(cell.supply)):
            # The power tree takes a buck that stands on its supply for a boost, and so misses its inlet.
            return Consumer(inlet, bottom, amps, head=terminal, tail=routes.pick_return(terminal[0].device))
        return connect(routes, inlet, bottom, switched)

    def add_bridge(self, cell: Cell, amps: Current) -> None:
        """Adds a half bridge's ripple: half of its load at half duty, which firmware may never set."""
        self._add_capacitors(f"{self._point.mode} {cell.node} ripple".strip(), cell, amps.scaled(0.5, 0))

    def _add_capacitors(self, case: str, cell: Cell, amps: Current) -> None:
        high, low = share_equally(c.entry for c in cell.high[0]), share_equally(c.exit for c in cell.low[-1])
        ceramic = tuple(each for each in cell.capacitors if not each.poles and (each.farads or 0) >= 1e-6)
        banks = [(case, cell.capacitors, amps)]
        if ceramic and len(ceramic) < len(cell.capacitors):
            # Which of them takes it depends on their impedances, which are not known.
            is_fast = cell.kind != "bridge"
            banks = [
                (case, ceramic, amps.scaled(1 if is_fast else 0.5)),
                (f"{case}, bulk", cell.capacitors, amps.scaled(0.5 if is_fast else 1, 0)),
            ]
        for name, bank, each in banks:
            self._ledger.add_route(name, self._share(bank, cell.supply), (), high, each)
            self._ledger.add_route(name, low, (), self._share(bank, cell.returns), each)

    def _share(self, capacitors: tuple[Device, ...], net: str) -> Shares:
        farads: dict[Pins, float] = {
            self._routes.pick_pins(each, net): each.farads or 1e-6 for each in capacitors
        }
        least = _LEAST_SHARE * max(farads.values(), default=0)
        total = sum(each for each in farads.values() if each >= least)
        return {pins: each / total for pins, each in farads.items() if each >= least}

    def _find_duty(self, cell: Cell, stage: Stage) -> tuple[float, float, float]:
        """Gives the least and the most of the time for which the high side conducts, and the step-up."""
        supply, output = (self._point.find_volts(net) for net in (stage.input, stage.output))
        if not supply or not output or min(supply.low, output.mid) <= 0:
            return (0.0, 1.0, 1.0) if cell.kind == "buck" else (1 / _USUAL_STEP_UP, 1.0, _USUAL_STEP_UP)
        gain = max(output.mid / supply.low, 1) if cell.kind == "boost" or not stage.converter else 1
        if cell.kind == "boost":
            return 1 / gain, 1 / gain, gain
        return min(output.mid / supply.high, 1), min(output.mid / supply.low, 1), gain


def find_stage(cell: Cell, deliveries: Mapping[Stage, Delivery]) -> Stage | None:
    """Finds the most loaded stage of the power tree that a converter's cell serves."""
    chip = cell.converter.chip if cell.converter else None
    own = [s for s in deliveries if s.converter is cell.converter and s.converter]
    return max(
        own or [s for s in deliveries if s.device is chip],
        key=lambda s: deliveries[s].amps.peak,
        default=None,
    )
