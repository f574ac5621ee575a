"""Holds the voltage on each signal pin to its limits: too high, negative, out of range, or a weak high.

Not reported: tolerant pins, and a sensor's analog output.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.signals.functions import get_functions
from copperhead.design.electrical_rules.signals.pins import (
    HIGH,
    find_ground_volts,
    find_high_threshold,
    find_pulled_volts,
    find_supply_volts,
    get_rail_level,
    is_fixed,
    list_chips,
    list_movers,
    trace_wiring,
)
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, enclose, format_quantity
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.dividers import find_divider
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.solver import Amplifier
from copperhead.findings import Finding
from copperhead.words import join_and

_LIMITS, _HIGHS = "pin voltages", "logic levels"
_USUAL = Figure(0, 0, (f"{MODEL_WRITTEN}: a usual chip's limits",), False)
_JUNCTION_VOLTS = 0.7
_LIMITING_OHMS, _HARMLESS_OHMS = 900, 470e3  # behind these, a pin's clamp takes little or next to no current
_SIGNAL_ROLES = (PinRole.INPUT, PinRole.ANALOG, PinRole.GPIO, PinRole.OUTPUT)
_POWER_ROLES = (PinRole.SUPPLY, PinRole.NEGATIVE_SUPPLY, PinRole.GROUND, PinRole.SWITCH, PinRole.POWER_OUTPUT)
_NEVER_AT_SUPPLY = {"I2C_SDA", "I2C_SCL", "USB_DP", "USB_DM", "CAN_H", "CAN_L", "RS485_A", "RS485_B"}
_TOLERANT_CHIP = (
    r"^(Regulator|Power_|Driver|Battery|Isolator|Relay|Transistor|Comparator|Reference|Valve|Simul)|current|shunt"
    r"|tolerant|translat|level.?shift|74(LVC|AHC|VHC|LCX|AUP|LV)|40(49|50)|RS.?(232|485|422)|monitor|supervis"
)
_TOLERANT_PIN = re.compile(r"VBUS|SENSE|SNS|^V|BOOT|BST|^CC\d|CAN[HL]|^LIN$|^DIS")
_ANALOG_CHIP = (
    r"analog (out|temp)|amplifier|\bDAC\b|reference|ratiometric|linear.*(hall|sensor)|^Sensor_Current"
)
_CMOS_INPUTS = r"74A?H?C\d|74A?HC1G|^4xxx|\b(CD|HEF)4\d{3}|WS281[12]|SK6812"


class _Reading(NamedTuple):
    """A voltage that a pin gets from outside its chip."""

    volts: Figure
    drivers: tuple[DevicePin, ...] = ()  # those that are high for it
    by_firmware: bool = False


def check_pin_limits(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each signal pin against its absolute maxima, and an analog input against its range."""
    for chip in list_chips(point):
        facts, ground = point.facts(chip), find_ground_volts(point, chip)
        pins = {pin.net: pin for pin in chip.pins[::-1] if pin.net and facts.role_of(pin) not in _POWER_ROLES}
        for pin in pins.values():
            network = point.find_network(pin.net)
            if not ground or not (network.states if network else point.find_volts(pin.net)):
                yield NotChecked(chip, _LIMITS, 'the voltage of a rail ("sources")')
            elif readings := _list_readings(point, pin):
                yield from _judge_limits(point, pin, readings, ground)
            if network and _is_open_to_outside(point, pin):
                yield NotChecked(chip, "voltages from outside on pins", 'what a connector brings ("signals")')


def check_high_levels(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that the highest voltage which reaches a logic input reads as high."""
    for chip in list_chips(point):
        facts, ground = point.facts(chip), find_ground_volts(point, chip)
        for pin in facts.list_pins(PinRole.INPUT, PinRole.GPIO) if ground and not ground.peak else ():
            best = max(_list_readings(point, pin), key=lambda each: each.volts.high, default=None)
            if best and best.volts.high > 0.9 and _is_logic_high(point, pin, best):
                yield from _judge_high(point, pin, best)


def is_analog_output(point: OperatingPoint, pin: DevicePin) -> bool:
    """Tells whether an output need not swing to its supply."""
    chip = pin.device
    if not chip.is_chip or chip.is_processor or point.facts(chip).role_of(pin) is not PinRole.OUTPUT:
        return bool(chip.is_chip and re.match("X(TAL|OUT|O$)|OSC", pin.name))
    by_kind = point.facts(chip).kind in (PartKind.CURRENT_SENSOR, PartKind.REFERENCE, PartKind.OP_AMP)
    by_chip = (by_kind or chip.says(_ANALOG_CHIP)) and not get_functions(point, pin)
    return by_chip or bool(re.match(r"V|A_?OUT|[XYZ]OUT|OSC|XTAL|REF|COMP", pin.name))


def _list_readings(point: OperatingPoint, pin: DevicePin) -> list[_Reading]:
    if not (network := point.find_network(pin.net)):
        return [_Reading(volts)] if (volts := point.find_volts(pin.net)) else []
    exact = all(each.device.is_connector or each is pin for each in network.unmodelled)
    basis = network.basis if exact else network.basis.as_estimate()
    found = []
    for state in (each for each in network.states if pin.net in each.volts and pin not in each.levels):
        high = tuple(driver for driver, level in state.levels.items() if level)
        if all(_reaches_supply(point, driver, pin) for driver in high):
            level = round(state.volts[pin.net], 6)
            by_firmware = not state.is_idle and not state.closed
            found.append(_Reading(basis.with_range(level, level), high, by_firmware))
    # A network has one driver on each net, and none whose supply is in doubt.
    solved = {each.pin for each in network.drivers if each.high}
    outputs = _list_drivers(point, pin, PinRole.OUTPUT, PinRole.OPEN_DRAIN)
    is_output = point.facts(pin.device).role_of(pin) in (PinRole.OUTPUT, PinRole.OPEN_DRAIN)
    for other in outputs or ([] if is_output else _list_drivers(point, pin, PinRole.GPIO)):
        role = point.facts(other.device).role_of(other)
        if other not in solved and role is not PinRole.OPEN_DRAIN and _reaches_supply(point, other, pin):
            supply = find_supply_volts(point, other)
            found += [_Reading(supply, (other,), role is PinRole.GPIO)] if supply else []
    if _is_released_by_coupler(point, pin) and (pulled := find_pulled_volts(point, pin)):
        found.append(_Reading(pulled))
    return found


def _is_released_by_coupler(point: OperatingPoint, pin: DevicePin) -> bool:
    """An optocoupler is also off at times, though a stated source keeps it on in every solved state."""
    if point.facts(pin.device).kind is PartKind.OPTOCOUPLER:
        return False
    others = [each.device for each in trace_wiring(point, pin).others if not each.device.is_capacitor]
    return bool(others) and all(point.facts(each).kind is PartKind.OPTOCOUPLER for each in others)


def _list_drivers(point: OperatingPoint, pin: DevicePin, *roles: PinRole) -> list[DevicePin]:
    others = (each for each in point.analysis.on(pin.net) if each.device is not pin.device)
    return [each for each in others if point.facts(each.device).role_of(each) in roles]


def _reaches_supply(point: OperatingPoint, driver: DevicePin, pin: DevicePin) -> bool:
    """Tells whether a driver's high is real: a port on a line that is pulled up only lets go of it."""
    role = point.facts(driver.device).role_of(driver)
    if driver in point.signals or role is PinRole.OPEN_DRAIN:
        return True
    if is_analog_output(point, driver) or not find_supply_volts(point, driver):
        return False
    if any(not each.device.is_processor and _is_bus_pin(point, each) for each in (driver, pin)):
        return False
    if role is PinRole.GPIO and not pin.device.is_processor and "SPI_MISO" in get_functions(point, pin):
        return False
    if role is PinRole.GPIO and point.facts(pin.device).role_of(pin) is not PinRole.INPUT:
        return not any(get_rail_level(point, net) == HIGH for _, net in trace_wiring(point, driver).pulls)
    return True


def _is_bus_pin(point: OperatingPoint, pin: DevicePin) -> bool:
    functions = get_functions(point, pin)
    if any(each.startswith("SPI") for each in functions):  # it is on I2C only if the line is pulled up
        return bool(functions & _NEVER_AT_SUPPLY) and bool(trace_wiring(point, pin).pulls)
    return bool(functions & _NEVER_AT_SUPPLY)


def _is_open_to_outside(point: OperatingPoint, pin: DevicePin) -> bool:
    plugs = [each for each in point.analysis.on(pin.net) if each.device.is_connector]
    listens = point.facts(pin.device).role_of(pin) in (PinRole.INPUT, PinRole.ANALOG, PinRole.GPIO)
    return listens and bool(plugs) and not any(p in point.signals or get_functions(point, p) for p in plugs)


def _find_limits(
    point: OperatingPoint, pin: DevicePin, ground: Figure
) -> tuple[Figure | None, Figure | None]:
    """Gives the least and the most that a pin takes. Without facts, a junction beyond all its supplies."""
    chip, facts = pin.device, point.facts(pin.device)
    stated, supply = facts.get_first_of_pin(pin, "abs_max", "above_supply"), find_supply_volts(point, pin)
    rails = [point.find_volts(each.net) for each in facts.list_pins(PinRole.SUPPLY) if each.net]
    highest = enclose(filter(None, rails)) if rails and all(rails) else None
    is_plain = facts.role_of(pin) in _SIGNAL_ROLES and not _TOLERANT_PIN.search(pin.name)
    is_plain = is_plain and not chip.says(_TOLERANT_CHIP)
    tops = []
    if fact := stated.get("abs_max"):
        tops.append(ground.with_range(ground.high + fact.value, ground.high + fact.value, fact.basis))
    if (fact := stated.get("above_supply")) and (base := supply or highest):
        tops.append(base.with_range(base.high + fact.value, base.high + fact.value, fact.basis))
    if not stated and is_plain and highest:
        tops.append(
            highest.with_range(highest.high + _JUNCTION_VOLTS, highest.high + _JUNCTION_VOLTS, _USUAL)
        )
    least = facts.figure_of_pin(pin, "abs_min")
    if not least and (is_plain or "above_supply" in stated):
        least = _USUAL.with_range(-_JUNCTION_VOLTS, -_JUNCTION_VOLTS)
    floor = least and least.with_range(ground.low + least.low, ground.low + least.low, ground)
    return floor, min(tops, key=lambda each: each.high, default=None)


def _judge_limits(
    point: OperatingPoint, pin: DevicePin, readings: list[_Reading], ground: Figure
) -> Iterator[Outcome]:
    floor, ceiling = _find_limits(point, pin, ground)
    top = max(readings, key=lambda each: (round(each.volts.high, 1), not each.by_firmware))
    bottom = min(readings, key=lambda each: each.volts.low)
    if ceiling and top.volts.high > ceiling.high + 0.02 and not _is_clamped(point, pin, top, ceiling):
        yield from _report_excess(point, pin, top, top.volts.high, ceiling)
    elif floor and bottom.volts.low < floor.low - 0.02 and not _is_clamped(point, pin, bottom, floor):
        yield from _report_excess(point, pin, bottom, bottom.volts.low, floor)
    elif fault := _judge_range(point, pin, top, ground):
        yield fault
    elif ceiling:
        yield Passed(pin.device, _LIMITS)
    elif top.volts.high > ground.high + 3.6 and not _is_on_own_supply(point, pin, top):
        yield NotChecked(pin.device, _LIMITS, 'a pin\'s limit ("absMax" or "aboveSupply")')


def _is_on_own_supply(point: OperatingPoint, pin: DevicePin, reading: _Reading) -> bool:
    rails = (point.find_volts(each.net) for each in point.facts(pin.device).list_pins(PinRole.SUPPLY))
    return any(volts and volts.high + 0.1 >= reading.volts.high for volts in rails)


def _is_clamped(point: OperatingPoint, pin: DevicePin, reading: _Reading, limit: Figure) -> bool:
    """The model of a diode is too coarse for the last tenths of a volt, and a suppressor has none."""
    others = [each.device for each in point.analysis.on(pin.net) if not is_fixed(point, pin.net)]
    near = min(abs(reading.volts.high - limit.high), abs(reading.volts.low - limit.low)) < 0.5
    for part in (each for each in others if each.role is Role.DIODE or each.is_protection):
        facts = point.facts(part)
        is_modelled = part.junctions and facts.kind is not PartKind.SUPPRESSOR
        if facts.kind is PartKind.ZENER and not facts.get("zener_volts"):
            return True
        if (
            near
            if is_modelled
            else not part.is_protection and _find_source_ohms(point, pin)[0] > _LIMITING_OHMS
        ):
            return True
    return False


def _find_source_ohms(point: OperatingPoint, pin: DevicePin) -> tuple[float, int]:
    """Gives the resistance behind a pin, and how many sources it leads to."""

    def is_driven(net: str) -> bool:
        others = (each for each in point.analysis.on(net) if each.device is not pin.device)
        return is_fixed(point, net) or any(
            each in point.signals or point.facts(each.device).role_of(each) in (PinRole.OUTPUT, PinRole.GPIO)
            for each in others
            if net != pin.net or each in point.signals or not _is_bus_pin(point, each)
        )

    is_port = any(each.device.is_processor for each in point.analysis.on(pin.net) if each is not pin)
    if is_fixed(point, pin.net) or (is_driven(pin.net) and not is_port):
        return 0, 1
    divider = find_divider(point, pin.net, is_driven)
    return (divider.ohms, len(divider.shares)) if divider else (0, 1)


def _list_blamed(point: OperatingPoint, pin: DevicePin, reading: _Reading) -> tuple[str, ...]:
    wiring = trace_wiring(point, pin)
    sources = [*reading.drivers, *(each for each in wiring.others if not each.device.is_capacitor)][:8]
    return (*(each.ref for each in wiring.parts[:8]), pin.device.ref, *(each.device.ref for each in sources))


def _word_origin(point: OperatingPoint, pin: DevicePin, reading: _Reading) -> str:
    wiring = trace_wiring(point, pin)
    rails = [net for _, net in wiring.pulls if not point.analysis.is_ground(net)]
    origins = [*map(str, reading.drivers)] or rails or [pin.net]
    through = f" through {join_and([each.ref for each in wiring.parts], limit=4)}" if wiring.parts else ""
    return f"from {join_and([*dict.fromkeys(origins)], limit=3)}{through}"


def _report_excess(
    point: OperatingPoint, pin: DevicePin, reading: _Reading, volts: float, limit: Figure
) -> Iterator[Outcome]:
    ohms, ends = (
        (0.0, 1)
        if any(each.net == pin.net for each in reading.drivers if _pushes(point, each))
        else _find_source_ohms(point, pin)
    )
    if ohms >= _HARMLESS_OHMS and ends == 1:
        yield Passed(pin.device, _LIMITS)
        return
    is_over = volts > limit.high
    injected = format_quantity(abs(volts - limit.high) / max(ohms, 1), "A")
    clamp = f" Up to {injected} flows in the pin's clamp, if it has one." if ohms >= _LIMITING_OHMS else ""
    fix = (
        "Use the chip's own supply, a divider or a level shifter." if is_over else "Bias or clamp the signal."
    )
    is_bipolar = any(each.device.says(r"74(LS|F|ALS)?\d|555") for each in reading.drivers)
    yield report_by_figures(
        "pin-overvoltage" if is_over else "pin-undervoltage",
        f"{pin.device.ref}.{pin.number}",
        _list_blamed(point, pin, reading),
        f"{pin} gets {format_quantity(volts, 'V')} {_word_origin(point, pin, reading)}, and takes "
        f"{'at most' if is_over else 'no less than'} {limit.format('V')}.{clamp} {fix}",
        reading.volts,
        limit,
        proved=ohms < _LIMITING_OHMS and not reading.by_firmware and not is_bipolar,
    )


def _pushes(point: OperatingPoint, driver: DevicePin) -> bool:
    return point.facts(driver.device).role_of(driver) is not PinRole.OPEN_DRAIN


def _judge_range(point: OperatingPoint, pin: DevicePin, top: _Reading, ground: Figure) -> Finding | None:
    facts = point.facts(pin.device)
    role, limit = facts.role_of(pin), facts.figure_of_pin(pin, "volts")
    is_adc = "ADC" in get_functions(point, pin) or bool(re.search(r"(?<![A-Z])(ADC|AIN)\d*$", pin.name))
    if is_adc and (role is PinRole.ANALOG or _is_measured(point, pin, top)):
        references = (point.find_volts(each.net) for each in pin.device.named(r"AREF|VREF[+P]?|ADC_VREF"))
        reference = next((each for each in references if each and each.low > 0.9), None)
        limit = reference or limit or find_supply_volts(point, pin)
    elif role is not PinRole.ANALOG or facts.kind in (PartKind.OP_AMP, PartKind.COMPARATOR):
        return None
    if (
        not limit
        or top.volts.high - ground.high <= limit.high * 1.02
        or (is_adc and is_fixed(point, pin.net))
    ):
        return None
    return report_by_figures(
        "input-range",
        f"{pin.device.ref}.{pin.number}",
        _list_blamed(point, pin, top),
        f"{pin} gets {format_quantity(top.volts.high, 'V')} {_word_origin(point, pin, top)}, and measures "
        f"only up to {format_quantity(limit.high, 'V')}. Divide the signal further.",
        top.volts,
        limit,
        proved=False,
    )


def _is_measured(point: OperatingPoint, pin: DevicePin, top: _Reading) -> bool:
    """A port is taken for an analog input behind an amplifier, or a divider that no logic drives."""
    network = point.find_network(pin.net)
    if not network or top.by_firmware or any(each not in point.signals for each in top.drivers):
        return False
    if any(isinstance(model.element, Amplifier) for model in network.models):
        return True
    wiring = trace_wiring(point, pin)
    is_divided = len(wiring.parts) > 1 and any(point.analysis.is_ground(net) for _, net in wiring.pulls)
    return is_divided and not any("VBUS" in net.upper() for _, net in wiring.pulls)


def _is_logic_high(point: OperatingPoint, pin: DevicePin, best: _Reading) -> bool:
    """Tells whether the best reading is meant as a high, and nothing unknown could give a better one."""
    facts, network, wiring = point.facts(pin.device), point.find_network(pin.net), trace_wiring(point, pin)
    if facts.get_of_pin(pin, "threshold") or facts.get_of_pin(pin, "strap"):
        return False
    if network and any(isinstance(model.element, Amplifier) for model in network.models):
        return False
    if any(part.role is Role.POTENTIOMETER or part.says("therm|photo|[NP]TC") for part in wiring.parts):
        return False
    movers = [each for each in list_movers(point, wiring.others, HIGH) if each not in point.signals]
    chips = [each for each in movers if each.device.is_chip and not _is_bus_pin(point, each)]
    if any(is_analog_output(point, each) or not find_supply_volts(point, each) for each in chips):
        return False
    if (
        not best.drivers
        and any(each.device.role is not Role.SWITCH for each in movers)
        and not _is_on_bus(point, [pin, *movers])
    ):
        return False
    if facts.role_of(pin) is PinRole.INPUT and not pin.device.is_processor:
        return True
    # A port may be an analog input, or the one that drives.
    by_logic = any(point.facts(each.device).role_of(each) is PinRole.OUTPUT for each in best.drivers)
    has_adc = any("ADC" in get_functions(point, each) for each in pin.device.pins)
    is_digital = has_adc and "ADC" not in get_functions(point, pin) and not best.by_firmware
    return by_logic or is_digital or _is_on_bus(point, [pin, *movers]) or bool(facts.get_of_pin(pin, "needs"))


def _is_on_bus(point: OperatingPoint, pins: list[DevicePin]) -> bool:
    return any(
        not pin.device.is_processor and get_functions(point, pin) & {"I2C_SDA", "I2C_SCL"} for pin in pins
    )


def _judge_high(point: OperatingPoint, pin: DevicePin, best: _Reading) -> Iterator[Outcome]:
    chip: Device = pin.device
    needed, supply = find_high_threshold(point, pin), find_supply_volts(point, pin)
    if not needed and supply and chip.says(_CMOS_INPUTS):
        needed = supply.with_range(0.7 * supply.low, 0.7 * supply.high, _USUAL)
    if not needed:
        if best.volts.high < 0.8 * (supply.low if supply else math.inf) and best.drivers:
            yield NotChecked(chip, _HIGHS, 'what an input reads as high ("highFrom")')
    elif best.volts.high >= needed.mid - 0.01:
        yield Passed(chip, _HIGHS)
    else:
        yield report_by_figures(
            "weak-high",
            f"{chip.ref}.{pin.number}",
            _list_blamed(point, pin, best),
            f"{pin} gets at most {format_quantity(best.volts.high, 'V')} "
            f"{_word_origin(point, pin, best)}, and "
            f"needs {format_quantity(needed.mid, 'V')} to read it as high. Raise the level, as with a 74AHCT "
            "buffer or a stronger pull-up, or use a chip with a lower threshold.",
            best.volts,
            needed,
            proved=best.volts.high < 0.95 * needed.low and point.facts(chip).role_of(pin) is PinRole.INPUT,
        )
