"""Switched coils, and the path that their current needs when the switch opens.

Not reported: piezo sounders, and a connector whose value names no coil, unless a like one has a diode.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.wiring.polarity import describe_reversal
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.influence import walk
from copperhead.design.operating.models import find_coil
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.transistors import read_transistor

_TOPIC = "flyback protection"
_INDUCTIVE = r"motor|solenoid|valve|(?<![a-z])coil|pump|magnet|(?<![a-z])lock|strike|actuator|stepper|relay"
_NO_COIL = r"piezo|active|PS1[2-7]\d\d|PKM|PKLCS|servo|BLDC|brushless"
_MOST_SERIES_OHMS = 100


def check_flyback_diodes(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each relay, motor, solenoid and magnetic buzzer that a semiconductor switches."""
    clamped = {_name_channel(each) for each in point.analysis.devices if _has_flyback_diode(point, each)}
    for load in point.analysis.devices:
        outcomes = [
            outcome
            for pin in _list_coil_pins(point, load, clamped)
            if not point.analysis.is_ground(pin.net) and (outcome := _check_end(point, pin))
        ]
        yield from sorted(outcomes, key=lambda each: isinstance(each, Passed))[:1]


def _name_channel(connector: Device) -> str:
    return re.sub(r"[\W_]*\d+$", "", connector.value)


def _has_flyback_diode(point: OperatingPoint, connector: Device) -> bool:
    """One of several numbered outputs shows by its diode what the others are for."""
    nets = {pin.net for pin in connector.pins}
    if not connector.is_connector or len(nets) != 2 or connector.value == connector.part.symbol.name:
        return False
    pins = point.analysis.on(*(net for net in nets if point.find_network(net)))
    diodes = (pin.device for pin in pins if point.facts(pin.device).kind is PartKind.DIODE)
    return any({pin.net for pin in diode.pins} == nets for diode in diodes)


def _list_coil_pins(point: OperatingPoint, load: Device, clamped: set[str]) -> list[DevicePin]:
    if re.search(_NO_COIL, f"{load.value} {load.part.footprint} {load.part.mpn}", re.IGNORECASE):
        return []
    if load.is_connector:
        is_named = re.search(_INDUCTIVE, load.value, re.IGNORECASE) or _name_channel(load) in clamped
        return [pin for pin in load.pins if pin.net] if is_named and len(load.pins) <= 6 else []
    if load.prefix == "LA" or (load.prefix == "LS" and not load.says("buzzer|magnetic")):
        return []
    pins = load.pins if load.says("solenoid|electromagnet") else find_coil(point.facts(load)) or ()
    return [pin for pin in pins if pin.net]


def _check_end(point: OperatingPoint, end: DevicePin) -> Outcome | None:
    load, analysis = end.device, point.analysis
    if rail := point.rails.get(end.net):
        is_switched = any(stage.device.role is Role.TRANSISTOR for stage in rail.fed_by)
        if not is_switched or any(p.device.is_capacitor or p.device.is_chip for p in analysis.on(end.net)):
            return None
    pins = analysis.on(end.net) if rail else walk(point, end.net, _cross_series).pins
    switches = [
        transistor
        for pin in pins
        if (transistor := read_transistor(point, pin.device)) and pin is not transistor.gate
    ]
    nets = {pin.net for pin in pins}
    is_low_side = any(each.upper.net in nets for each in switches)
    is_high_side = any(each.lower.net in nets for each in switches)
    if not switches:
        return _check_chip(point, end, pins)
    # In a bridge each MOSFET's body diode serves the other, and a follower clamps its own emitter.
    if (is_low_side and is_high_side and all(each.is_fet for each in switches)) or all(
        each.source.net in nets and each.drain.net not in nets for each in switches
    ):
        return Passed(load, _TOPIC)
    if load.is_connector and not _has_return(point, end, is_low_side) and not (is_low_side and is_high_side):
        return None
    return _check_clamp(point, end, pins, switches[0].device, is_low_side)


def _has_return(point: OperatingPoint, end: DevicePin, is_low_side: bool) -> bool:
    """A connector's pin may only carry a signal to a load with a driver of its own."""
    nets = {pin.net for pin in end.device.pins}
    supplied, grounded = (
        any(net in point.rails for net in nets - {end.net}),
        any(map(point.analysis.is_ground, nets)),
    )
    return not (supplied and grounded) and (supplied if is_low_side else grounded)


def _check_chip(point: OperatingPoint, end: DevicePin, pins: list[DevicePin]) -> Outcome | None:
    load = end.device
    for pin in pins:
        chip, facts = pin.device, point.facts(pin.device)
        role = facts.role_of(pin)
        if not chip.is_chip or role not in (PinRole.OUTPUT, PinRole.OPEN_DRAIN, PinRole.GPIO):
            continue
        common = chip.named("COM|CLAMP|CD\\+?") if role is PinRole.OPEN_DRAIN else []
        if common and not any(_clamps(point, each, is_low_side=True) for each in pins):
            return _check_common(point, end, common[0])
        has_diodes = facts.value("flyback")
        if has_diodes or common:
            return Passed(load, _TOPIC)
        is_relay = point.facts(load).kind is PartKind.RELAY
        if has_diodes is False or (is_relay and (chip.is_processor or chip.is_logic or chip.says("555"))):
            return _check_clamp(point, end, pins, chip, is_low_side=None)
        if not chip.is_processor and not chip.is_logic:
            return NotChecked(load, _TOPIC, 'whether its driver has clamp diodes ("flyback")')
    return None


def _check_common(point: OperatingPoint, end: DevicePin, common: DevicePin) -> Outcome:
    supplies = (point.find_volts(pin.net) for pin in end.device.pins if pin.net in point.rails)
    coil = find_coil(point.facts(end.device))
    if coil:
        supplies = (point.find_volts(pin.net) for pin in coil if pin.net in point.rails)
    supply, level = next(supplies, None), point.find_volts(common.net) if common.net in point.rails else None
    is_open = len(point.analysis.on(common.net)) < 2
    if not (
        is_open or point.analysis.is_ground(common.net) or (supply and level and level.high < supply.low - 1)
    ):
        return Passed(end.device, _TOPIC)
    outcome = (
        "is open, so nothing clamps" if is_open else f"is on {common.net}, so its diodes keep a current in"
    )
    return report_by_figures(
        "missing-flyback",
        common.device.ref,
        (common.device.ref, end.device.ref),
        f"{common} {outcome} the coil of {end.device.ref}. Join the pin to the coil's supply.",
        proved=False,
    )


def _check_clamp(
    point: OperatingPoint, end: DevicePin, pins: list[DevicePin], switch: Device, is_low_side: bool | None
) -> Outcome | None:
    load = end.device
    diodes = [pin.device for pin in pins if pin.device.role is Role.DIODE]
    if any(describe_reversal(point.analysis, diode) for diode in diodes):
        return None
    if any(_clamps(point, pin, is_low_side) for pin in pins if pin.device is not load):
        return Passed(load, _TOPIC)
    ends = {pin.net for pin in load.pins} - {end.net}
    if across := [diode for diode in diodes if any(pin.net in ends for pin in diode.pins)]:
        return report_by_figures(
            "reversed-polarity",
            across[0].ref,
            (across[0].ref, load.ref, switch.ref),
            f"The flyback diode {across[0].ref} shorts the supply whenever {switch.ref} switches "
            f"{load.ref} on. Swap the two connections.",
            proved=False,
        )
    left_off = point.analysis.left_off([end.net], lambda device: device.role is Role.DIODE)
    return report_by_figures(
        "missing-flyback",
        load.ref,
        (load.ref, switch.ref, *(diode.ref for diode in diodes)),
        f"{switch.ref} switches the coil at {load.ref} ({load.value}), and nothing takes its current at "
        f"turn-off, so the spike can destroy {switch.ref}.{left_off} Put a diode across the coil, with its "
        "cathode to the positive end.",
        proved=point.facts(load).kind is PartKind.RELAY and _is_bare_bjt(point, switch),
    )


def _is_bare_bjt(point: OperatingPoint, switch: Device) -> bool:
    """A MOSFET may be rated for the avalanche, and a pre-biased driver may have a clamp inside."""
    transistor = read_transistor(point, switch)
    return bool(transistor and not transistor.is_fet and not switch.says("darlington|driver|bias|digital"))


def _clamps(point: OperatingPoint, pin: DevicePin, is_low_side: bool | None) -> bool:
    device, kind = pin.device, point.facts(pin.device).kind
    if kind is PartKind.SUPPRESSOR or device.says("varistor|bridge.*(diode|rectifier)|diode.bridge"):
        return True
    if device.is_capacitor or device.is_resistor:  # a snubber, or a resistor across a buzzer
        beyond = [far.net for far in device.across(pin) if point.find_network(far.net)]
        others = [each.device for each in point.analysis.on(*beyond) if each.device is not device]
        is_snubber = (
            len(others) == 1
            and device.is_capacitor != others[0].is_capacitor
            and (others[0].is_resistor or others[0].is_capacitor)
        )
        buzzers = (each.device for each in point.analysis.on(pin.net) if each.device.prefix in ("BZ", "LS"))
        nets = {each.net for each in device.pins}
        return is_snubber or any({each.net for each in buzzer.pins} == nets for buzzer in buzzers)
    if device.role is not Role.DIODE:
        return False
    if len(device.junctions) != 1 or is_low_side is None:
        return True
    anode, cathode = device.junctions[0]
    if kind is PartKind.ZENER and pin is cathode and point.analysis.is_ground(anode.net):
        return True
    return pin is anode and not point.analysis.is_ground(cathode.net) if is_low_side else pin is cathode


def _cross_series(pin: DevicePin) -> list[DevicePin]:
    device = pin.device
    passes = device.is_link or (device.ohms is not None and device.ohms <= _MOST_SERIES_OHMS)
    return device.across(pin) if passes else []
