"""Each chip's supply: that it is wired, and that it lies within the chip's range.

Not reported: an open supply pin of a module, a backup input, and 1-Wire parasite power.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.voltages import parse_named_volts
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.facts.lookup import PartFacts
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_paths import (
    REGULATING,
    is_on_battery,
    list_setters,
    list_upstream,
)
from copperhead.findings import Finding

_TOPIC = "supply voltage"
_MAIN_SUPPLY = r"[ADP]?V(CC|DD)[AD]?|IOVDD|VDDIO|VCCIO|V\+|VS|VM|P?VIN|VI"
_SLACK = 0.015  # rounding, and the tolerance of a rail that is meant to sit at the limit
_BATTERY_SLACK = 0.12  # a board may stop a little before its battery is flat
_CLEAR = 0.1  # beyond a working limit by this much, no estimated drop explains it
_NO_VOLTS = 0.3
_LOW_VOLTAGE_CHIPS = r"^(MCU_|CPU|FPGA|Memory_|RF:|Interface_USB|Timer_RTC|Sensor_(Humidity|Motion|Optical))"
_LOW_VOLTAGE_LIMIT = Figure(7, 7, (f"{MODEL_WRITTEN}: the most for such chips",), False)


def check_chip_supplies(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each supply of each chip."""
    for chip in (device for device in point.analysis.devices if device.is_chip):
        facts = point.facts(chip)
        supplies = facts.list_pins(PinRole.SUPPLY)
        if not supplies or not any(pin.net for pin in chip.pins) or facts.kind is PartKind.SHUNT_REFERENCE:
            continue
        if fault := _find_miswiring(point, facts, supplies):
            yield fault
            continue
        outcomes = [
            _judge(point, facts, pin)
            for pin in {(pin.name, pin.net): pin for pin in reversed(supplies)}.values()
            if pin.net and not _is_unused(point, facts, pin)
        ]
        faults = {each.kind: each for each in outcomes if isinstance(each, Finding) and not each.marks}
        faults |= {each.kind: each for each in outcomes if isinstance(each, Finding) and each.marks}
        yield from faults.values() or outcomes


def _is_unused(point: OperatingPoint, facts: PartFacts, pin: DevicePin) -> bool:
    """A spare supply, such as a backup input, may be tied to the return."""
    lower = _find_lower(point, facts, pin)
    return lower is not None and (pin.net == lower or (not lower and point.analysis.is_ground(pin.net)))


def _find_lower(point: OperatingPoint, facts: PartFacts, pin: DevicePin) -> str | None:
    """The net that a supply counts from: empty for ground, and None if that cannot be told."""
    grounds, negatives = (
        {each.net for each in facts.list_pins(role) if each.net}
        for role in (PinRole.GROUND, PinRole.NEGATIVE_SUPPLY)
    )
    if facts.value("floating_reference") and not any(map(point.analysis.is_ground, grounds)):
        nets = {each.net for each in facts.list_pins(PinRole.POWER_OUTPUT) if each.net}
    elif facts.kind in (PartKind.OP_AMP, PartKind.COMPARATOR):
        nets = negatives or grounds
    else:
        nets = grounds or negatives
    if nets and all(point.analysis.is_ground(net) and net not in point.rails for net in nets):
        return ""
    return nets.pop() if len(nets) == 1 else None


def _find_miswiring(point: OperatingPoint, facts: PartFacts, supplies: list[DevicePin]) -> Finding | None:
    chip, analysis = facts.device, point.analysis
    returns = facts.list_pins(PinRole.GROUND, PinRole.NEGATIVE_SUPPLY)
    main = [pin for pin in supplies if re.fullmatch(_MAIN_SUPPLY, pin.name)]
    wired = {pin.name for pin in chip.pins if pin.net}
    takes_power_elsewhere = chip.is_module or chip.says("1-?wire|DS18|DS24")
    for pin in [] if takes_power_elsewhere else main:
        needed = facts.figure_of_pin(pin, "volts")
        is_sole = len({each.name for each in supplies}) == 1
        if needed and needed.low <= 0 and not is_sole:
            continue
        if pin.name not in wired and (is_sole or needed or pin.is_supply):
            state = "is not connected"
        elif pin.net and _is_unused(point, facts, pin) and (is_sole or pin.is_supply):
            state = f"is on {pin.net}, as the chip's return is"
        else:
            continue
        detail = f"The supply pin {pin} {state}, so it gets no power. Connect it to its rail."
        return report_by_figures(
            "unpowered-chip", chip.ref, (chip.ref,), detail, needed, proved=is_sole and needed is not None
        )
    if returns and not any(pin.net for pin in returns) and any(pin.net for pin in supplies):
        detail = f"{returns[0]} is not connected, so the chip's supply has no return. Connect it."
        return report_by_figures("unpowered-chip", chip.ref, (chip.ref,), detail, proved=False)
    grounds = facts.list_pins(PinRole.GROUND)
    for pin in (pin for pin in grounds if pin.net in point.rails and pin.is_return):
        volts = point.rails[pin.net].volts
        twins = [each for each in grounds if each.name == pin.name and analysis.is_ground(each.net)]
        if volts and volts.low > _NO_VOLTS and (twins or any(pin.net == each.net for each in supplies)):
            detail = f"The ground pin {pin} is on {pin.net}, at {volts.format('V')}. Connect it to ground."
            return report_by_figures(
                "unpowered-chip", chip.ref, (chip.ref,), detail, volts, proved=bool(twins)
            )
    return None


def _judge(point: OperatingPoint, facts: PartFacts, pin: DevicePin) -> Outcome:
    chip, lower = facts.device, _find_lower(point, facts, pin)
    working, most = facts.figure_of_pin(pin, "volts"), facts.figure_of_pin(pin, "abs_max")
    volts = None if lower is None else point.find_across(pin.net, lower)
    if not working and not most:
        is_low_voltage = re.fullmatch("A?V(CC|DD)A?", pin.name) and chip.says(_LOW_VOLTAGE_CHIPS)
        # A family's limit can show a fault, but never that there is none.
        if not (is_low_voltage and not chip.is_module and volts and volts.high > _LOW_VOLTAGE_LIMIT.high):
            return NotChecked(chip, _TOPIC, 'the range of a supply pin ("volts" under "pins")')
        most = _LOW_VOLTAGE_LIMIT
    if not volts:
        return NotChecked(chip, _TOPIC, 'the voltage of the rail ("sources" in the conditions)')
    if any(limit and limit.high <= 0 for limit in (working, most, facts.figure("output_volts"))) or (
        volts.high < 0 and chip.says("negative")
    ):
        volts, working, most = (
            _strip_sign(volts),
            working and _strip_sign(working),
            most and _strip_sign(most),
        )
    volts = volts.as_estimate() if _is_assumed(point, pin.net) else volts
    rail = f"{pin.net} against {lower}" if lower else pin.net
    opening = f"{pin} of the {chip.value} gets {volts.format('V')} from {rail}"
    refs = (chip.ref, *list_setters(point, pin.net), *list_setters(point, lower or ""))
    subject = f"{chip.ref} {pin.name}"
    excesses = []
    fix = "Use a part that takes this voltage, or a lower rail."
    if most and volts.high > most.high * 1.001:
        detail = f"{opening}, above its absolute maximum of {most.format('V')}. {fix}"
        is_clear = volts.low > most.high or volts.high > most.high * 1.03
        excesses.append(
            report_by_figures("supply-too-high", subject, refs, detail, volts, most, proved=is_clear)
        )
    if working and volts.high > working.high * (1 + _SLACK):
        detail = f"{opening}, and works up to {format_quantity(working.high, 'V')}. {fix}"
        is_clear = volts.high > working.high * (1 + _CLEAR)
        excesses.append(
            report_by_figures("supply-too-high", subject, refs, detail, volts, working, proved=is_clear)
        )
    if excesses:
        return max(excesses, key=lambda finding: bool(finding.marks))
    if working and (proved := _judge_shortfall(point, pin, volts, working.low)) is not None:
        detail = (
            f"{opening}, and needs at least {format_quantity(working.low, 'V')}. "
            "Use a part that works at this voltage, or a higher rail."
        )
        # A module or a chip with several inlets may be powered by another.
        proved = proved and (
            not chip.is_module or len({p.name for p in facts.list_pins(PinRole.SUPPLY)}) == 1
        )
        return report_by_figures("supply-too-low", subject, refs, detail, volts, working, proved=proved)
    return Passed(chip, _TOPIC, volts.high, (working or most or volts).high, "V", (working or most,))


def _is_assumed(point: OperatingPoint, net: str) -> bool:
    """A selector may stand the other way, and a transistor into a rail of another name may regulate it."""
    for rail in map(point.rails.__getitem__, list_upstream(point, net, lambda s: s.kind not in REGULATING)):
        for device in (stage.device for stage in rail.fed_by):
            is_selector = device.role in (Role.SWITCH, Role.JUMPER) and point.list_closed(device) is None
            if is_selector and (len(device.pins) > 2 or device.role is Role.JUMPER):
                return True
            named = parse_named_volts(rail.net)
            if device.role is Role.TRANSISTOR and named and rail.volts and rail.volts.peak > named * 1.2:
                return True
    return False


def _judge_shortfall(point: OperatingPoint, pin: DevicePin, volts: Figure, least: float) -> bool | None:
    """None if the supply is high enough, and otherwise whether the shortfall is certain."""
    if volts.high < least * (1 - _SLACK):
        return pin.net in point.rails and volts.high < least * (1 - _CLEAR / 2)
    if pin.net not in point.rails:  # a port pin or a transistor switches it off on purpose
        return None
    slack = _BATTERY_SLACK if is_on_battery(point, pin.net) else 2 * _SLACK
    return False if volts.low < least * (1 - slack) else None


def _strip_sign(figure: Figure) -> Figure:
    return figure.with_range(abs(figure.low), abs(figure.high))
