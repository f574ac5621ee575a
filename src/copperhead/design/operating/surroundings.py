"""The stated conditions of one mode, with their pins looked up on the circuit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from copperhead.design.analysis.analysis import Analysis
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.facts.figure import Figure
from copperhead.design.facts.from_order import NOTHING_LOCKED, Locked
from copperhead.design.facts.library import PartLibrary, load_packaged_library
from copperhead.design.facts.lookup import PartFacts
from copperhead.design.facts.schema import Facts
from copperhead.design.intent.conditions_schema import Load, Mode, Statement
from copperhead.design.intent.conditions_schema import Source as StatedSource
from copperhead.design.intent.endpoints import PinResolver

ROOM_TEMPERATURE = 25.0


class Source(NamedTuple):
    pin: DevicePin
    returns: str  # a net; empty for ground
    volts: Figure | None
    amps: Figure | None = None
    capacity: Figure | None = None
    return_pin: DevicePin | None = None  # where it is stated


class OutsideLoad(NamedTuple):
    pin: DevicePin
    returns: str
    amps: float | None
    ohms: float | None
    return_pin: DevicePin | None = None  # where it is stated


class Surroundings:
    """A pin or a part that the circuit lacks is left out, and named in `unknown`."""

    def __init__(
        self,
        analysis: Analysis,
        statement: Statement,
        libraries: Sequence[PartLibrary] = (),
        mode: str = "",
        locked: Locked | None = NOTHING_LOCKED,
    ) -> None:
        self.analysis, self.mode, self._locked = analysis, mode, locked
        self.unknown: list[str] = [ref for ref in statement.facts if ref not in analysis.device]
        self._stated, self._libraries = statement.facts, [*libraries, load_packaged_library()]
        self._facts: dict[Device, PartFacts] = {}
        conditions = statement.conditions
        own = conditions.modes.get(mode) or Mode.model_validate({})
        ambient = ROOM_TEMPERATURE if conditions.ambient is None else conditions.ambient
        self.ambient = Figure(
            ambient, ambient, ("room temperature" if conditions.ambient is None else "the conditions",)
        )
        absent = len(self.unknown)
        self.sources = [
            source
            for each in (conditions.sources if own.sources is None else own.sources)
            if (source := self._find_source(each))
        ]
        self.loads = [
            load
            for each in (conditions.loads if own.loads is None else own.loads)
            if (load := self._find_load(each))
        ]
        self.unknown_pins = self.unknown[absent:]  # of the sources and the loads
        self.signals = {
            pin: volts
            for each in (conditions.signals if own.signals is None else own.signals)
            if (pin := self.find_pin(each.pin)) and (volts := _state(each.volts, pin))
        }
        self.draws, self.share = own.draws, own.share
        self.settings = conditions.settings | own.settings
        self.unknown += [ref for ref in (*self.draws, *self.settings) if ref not in analysis.device]
        for ref, setting in self.settings.items():
            device = analysis.device.get(ref)
            if device and isinstance(setting, list):
                for word in setting:
                    self.find_pin(f"{ref}.{word}")

    def facts(self, device: Device) -> PartFacts:
        """Gives what is known of a part."""
        if device not in self._facts:
            stated: Facts | None = self._stated.get(device.ref)
            self._facts[device] = PartFacts(device, stated, self._libraries, self._locked)
        return self._facts[device]

    def find_pin(self, text: str) -> DevicePin | None:
        """Finds a pin such as `J1.1` or `U1.VCC`. An open pin is found too."""
        ref, _, word = text.partition(".")
        device = self.analysis.device.get(ref.strip()) or self.analysis.device.get(ref.strip().upper())
        found = PinResolver(device.part.symbol).find_pins(word.strip()) if device else []
        if not device or not found:
            self.unknown.append(text)
            return None
        return next(pin for pin in device.pins if pin.number == found[0].number)

    def find_amount(self, device: Device) -> float | None:
        """Gives a setting that is a number: a wiper's fraction of the way from pin 1, or a photocurrent."""
        setting = self.settings.get(device.ref)
        return None if isinstance(setting, list) else setting

    def list_closed(self, switch: Device) -> list[DevicePin] | None:
        """Lists the pins that a switch, a jumper or a relay joins. None if its position is not known."""
        if isinstance(setting := self.settings.get(switch.ref), list):
            return [
                pin for pin in switch.pins if pin.number in setting or pin.name in map(str.upper, setting)
            ]
        if switch.role is not Role.JUMPER:
            return None
        words = f"{switch.part.symbol.name} {switch.part.footprint}"
        if "Bridged12" in words and "Bridged123" not in words:
            return [pin for pin in switch.pins if pin.number in ("1", "2")]
        return switch.pins if "Bridged" in words or "Tie" in words else None

    def _find_load(self, load: Load) -> OutsideLoad | None:
        pin, returns = self.find_pin(load.pin), self.find_pin(load.returns) if load.returns else None
        if pin and returns and self.analysis.is_ground(pin.net):  # it hangs on a negative rail
            pin, returns = returns, pin
        return (
            OutsideLoad(pin, returns.net if returns else "", load.amps, load.ohms, returns) if pin else None
        )

    def _find_source(self, source: StatedSource) -> Source | None:
        if not (pin := self.find_pin(source.pin)):
            return None
        returns = self.find_pin(source.returns) if source.returns else None
        volts, amps, capacity = (_state(each, pin) for each in (source.volts, source.amps, source.capacity))
        if volts and source.ac:
            volts = volts.with_range(-volts.peak * math.sqrt(2), volts.peak * math.sqrt(2))
        return Source(pin, returns.net if returns else "", volts, amps, capacity, returns)


def _state(amount: float | tuple[float, float] | None, pin: DevicePin) -> Figure | None:
    if amount is None:
        return None
    low, high = amount if isinstance(amount, tuple) else (amount, amount)
    return Figure(low, high, (f"{pin.device.ref} in the conditions",))
