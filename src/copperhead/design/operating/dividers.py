"""What a network of resistors makes of the voltages at its ends."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.parts.values import parse_ohms
from copperhead.design.facts.figure import Figure
from copperhead.design.operating.surroundings import Surroundings

WIRE_OHMS = 0.01
_MOST_NETS = 40


class Resistance(NamedTuple):
    first: DevicePin
    second: DevicePin
    ohms: float


class Divider(NamedTuple):
    """The tap's voltage is the sum of each end's times its share, behind `ohms`."""

    shares: dict[str, float]  # by the net at that end
    ohms: float
    resistors: tuple[Device, ...]
    tolerance: float  # the widest among them
    basis: Figure  # unconfirmed if a wiper's position had to be assumed


def list_resistances(
    device: Device, surroundings: Surroundings, wiper: float | None = None
) -> Iterator[Resistance]:
    """Yields the resistances between a part's pins. `wiper` stands in for a position that is not stated."""
    pins = sorted(device.pins, key=lambda pin: pin.number)
    if device.role is Role.POTENTIOMETER and (total := parse_ohms(device.value)) and len(pins) >= 3:
        share = surroundings.find_amount(device)
        share = share if share is not None else 0.5 if wiper is None else wiper
        for start in range(0, len(pins) - 2, 3):  # a dual one has two tracks
            yield Resistance(pins[start], pins[start + 1], max(total * share, WIRE_OHMS))
            yield Resistance(pins[start + 1], pins[start + 2], max(total * (1 - share), WIRE_OHMS))
    elif device.ohms is not None or device.role in (Role.FUSE, Role.INDUCTOR):
        ohms = device.ohms if device.ohms is not None else surroundings.facts(device).value("ohms", 0)
        ends = ((pin, far) for pin in pins for far in device.across(pin) if len(device.across(pin)) == 1)
        for first, second in {frozenset(pair): pair for pair in ends}.values():
            yield Resistance(first, second, max(ohms, WIRE_OHMS))
    elif closed := surroundings.list_closed(device):
        yield from (Resistance(closed[0], other, WIRE_OHMS) for other in closed[1:])


def find_divider(
    surroundings: Surroundings, tap: str, is_end: Callable[[str], bool], wiper: float | None = None
) -> Divider | None:
    """Solves the resistors around a net. None if none leads to an end, or one's value cannot be read."""
    nets, found = [tap], {}
    for net in nets:
        for device in dict.fromkeys(pin.device for pin in surroundings.analysis.on(net)):
            if (device.is_resistor and device.ohms is None) or len(nets) > _MOST_NETS:
                return None
            for each in list_resistances(device, surroundings, wiper):
                if net in (ends := (each.first.net, each.second.net)) and all(ends):
                    found[each.first, each.second] = each
                    nets += [end for end in ends if end not in nets and not is_end(end)]
    outer = sorted({pin.net for pins in found for pin in pins} - {*nets})
    if not outer:
        return None
    index = {net: number for number, net in enumerate([*nets, *outer])}
    conductance = np.zeros((len(index), len(index)))
    for each in found.values():
        a, b = index[each.first.net], index[each.second.net]
        np.add.at(conductance, ([a, b, a, b], [a, b, b, a]), np.array([1, 1, -1, -1]) / each.ohms)
    inverse = np.linalg.inv(conductance[: len(nets), : len(nets)])[0]
    shares = -inverse @ conductance[: len(nets), len(nets) :]
    parts = tuple(
        dict.fromkeys(
            pin.device for pin, _ in found if pin.device.role in (Role.RESISTOR, Role.POTENTIOMETER)
        )
    )
    assumed = any(
        each.role is Role.POTENTIOMETER and surroundings.find_amount(each) is None for each in parts
    )
    return Divider(
        dict(zip(outer, shares.tolist(), strict=True)),
        float(inverse[0]),
        parts,
        max((surroundings.facts(each).value("tolerance", 0.01) for each in parts), default=0),
        Figure(0, 0, (), not assumed),
    )


def list_meddlers(
    surroundings: Surroundings, tap: DevicePin, is_end: Callable[[str], bool]
) -> list[DevicePin]:
    """Lists the other pins in the resistors around a pin that may move its voltage, as a transistor's may."""
    nets, found = [tap.net], []
    for net in nets:
        for pin in surroundings.analysis.on(net):
            device = pin.device
            if device.is_resistor or device.role is Role.POTENTIOMETER:
                ends = dict.fromkeys(far.net for far in device.across(pin) if far.net)
                nets += [end for end in ends if end not in nets and not is_end(end)]
            elif pin is not tap and not device.is_capacitor and device.role is not Role.TEST_POINT:
                found += [] if device.is_chip and pin.type == "input" else [pin]
    return found
