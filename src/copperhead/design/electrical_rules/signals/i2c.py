"""Addresses on an I2C bus, and the strength of its pull-ups. `wiring.i2c` finds those that are missing.

Not reported: addresses that jumpers set, unless `settings` states them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from copperhead.design.analysis.interfaces import trace_line
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.signals.functions import (
    find_peripherals,
    list_other_pins,
    list_pins_for,
)
from copperhead.design.electrical_rules.signals.pins import (
    HIGH,
    LOW,
    OPEN,
    find_held_level,
    get_rail_level,
    is_fixed,
    list_movers,
    trace_wiring,
)
from copperhead.design.electrical_rules.signals.standards import load_standard
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding
from copperhead.words import join_and

_ADDRESS, _PULLS = "I2C address", "I2C pull-ups"
_ADDRESS_PIN = r"(.*/)?(A[0-5]|ADD?R?\d?|SA0|SDO|E[0-2]|ADDRESS|ASEL)(/.*)?"
_LOW_VOLTS = 0.4


class _Target(NamedTuple):
    chip: Device
    refs: tuple[str, ...]  # of the parts that set its address
    basis: Figure | None


def check_addresses(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that address pins are held, and that no two chips on a bus have one address."""
    buses: dict[tuple[str, str], list[_Target]] = defaultdict(list)
    for data, clock in _find_targets(point):
        chip, facts = data.device, point.facts(data.device)
        fact = facts.get("i2c")
        named = (
            [(pin, adds) for name, adds in fact.value.pins.items() for pin in facts.find_pins(name)[:1]]
            if fact
            else []
        )
        pins = dict(named) if fact else {pin: {} for pin in chip.named(_ADDRESS_PIN)}
        levels = {pin: _read_address_pin(point, pin, data, clock) for pin in pins}
        floating = [pin for pin, adds in pins.items() if levels[pin] == OPEN and OPEN not in adds]
        if fact and floating:
            yield report_by_figures(
                "floating-address-pin",
                chip.ref,
                (chip.ref,),
                f"Nothing holds {join_and([*map(str, floating)])}, so the {chip.value}'s I2C address "
                "is left to "
                "chance. Tie each address pin to ground or to the supply.",
                fact.basis,
                proved=False,
            )
            continue
        if not fact or not all(levels.values()) or len(pins) < len(fact.value.pins):
            yield NotChecked(chip, _ADDRESS, 'the address ("i2c"), or a jumper\'s position ("settings")')
        else:
            yield Passed(chip, _ADDRESS)
        if (
            all(levels.values())
            and not _can_be_parked(point, chip)
            and len(pins) >= len(fact.value.pins if fact else ())
        ):
            address = (
                f"the address that a {chip.value} has with its pins "
                f"{' '.join(levels.values()) or 'as they are'}"
            )
            if fact:
                address = (
                    f"0x{fact.value.base + sum(adds.get(levels[pin], 0) for pin, adds in pins.items()):02X}"
                )
            refs = tuple(
                ref for pin in pins if levels[pin] in (HIGH, LOW) for ref in trace_wiring(point, pin).refs
            )
            bus = (
                min(trace_line(point.analysis, data, shifted=True))
                + " "
                + min(trace_line(point.analysis, clock, shifted=True))
            )
            buses[bus, address].append(_Target(chip, refs, fact and fact.basis))
    for (_, address), targets in buses.items():
        if len(refs := tuple(each.chip.ref for each in targets)) > 1:
            yield report_by_figures(
                "i2c-address-conflict",
                " ".join(refs),
                (*refs[::-1], *(ref for each in targets for ref in each.refs)),
                f"{join_and(refs)} are on one I2C bus and all answer at {address}. Tie an address pin "
                "the other "
                "way, or use another bus.",
                *(each.basis for each in targets),
                proved=all(each.basis for each in targets),
            )


def check_pull_strength(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks the resistors on each I2C line."""
    seen: set[str] = set()
    for pins in _find_targets(point):
        lines = [trace_line(point.analysis, pin) for pin in pins]
        pulls = [
            [each for each in point.analysis.resistors(*line) if is_fixed(point, each[1])] for line in lines
        ]
        for pin, line, own, other in zip(pins, lines, pulls, pulls[::-1], strict=True):
            if pin.net not in seen:
                seen.update(line)
                yield from _judge_pulls(point, pin, list(line), own, bool(other))


def _find_targets(point: OperatingPoint) -> Iterator[tuple[DevicePin, DevicePin]]:
    for data, clock in find_peripherals(point, "I2C_SDA", "I2C_SCL"):
        selects = list_pins_for(point, data.device, "SPI_CS")
        on_spi = any(not find_held_level(point, pin) for pin in selects)
        is_wired = all(pin.net and not point.analysis.is_rail(pin.net) for pin in (data, clock))
        if (
            is_wired
            and not on_spi
            and list_other_pins(point, data, trace_line(point.analysis, data, shifted=True))
        ):
            yield data, clock


def _read_address_pin(point: OperatingPoint, pin: DevicePin, data: DevicePin, clock: DevicePin) -> str:
    if pin.net in (data.net, clock.net):
        return "SDA" if pin.net == data.net else "SCL"
    level = find_held_level(point, pin)
    return level if level in (HIGH, LOW, OPEN) else ""


def _can_be_parked(point: OperatingPoint, chip: Device) -> bool:
    """Firmware can wake such chips one at a time, and give each another address."""
    pins = chip.named(r"XSHUT|LPN|GPIO0/CE|CE")
    return any(list_movers(point, trace_wiring(point, pin).others) for pin in pins)


def _judge_pulls(
    point: OperatingPoint, pin: DevicePin, nets: list[str], pulls: list[tuple[Device, str]], other_has: bool
) -> Iterator[Outcome]:
    def report(parts: list[Device], fault: str, *basis: Figure | None) -> Finding:
        refs = (*(part.ref for part in parts), pin.device.ref)
        detail = f"The I2C line of {pin} {fault}. Use one pull-up of 2.2k to 10k to the bus's supply."
        return report_by_figures(
            "i2c-pull-up", f"{pin.device.ref}.{pin.number}", refs, detail, *basis, proved=False
        )

    ups = [(part, rail) for part, rail in pulls if get_rail_level(point, rail) != LOW]
    downs = [part for part, rail in pulls if (part, rail) not in ups and (part.ohms or 0) < 100e3]
    others = [each.device for each in list_other_pins(point, pin, nets)]
    # Without these, `missing-pull-up` has the line.
    may_be_pulled = any(each.is_connector or (each.is_module and not each.is_processor) for each in others)
    if downs and (ups or may_be_pulled):
        yield report(downs, f"is pulled down by {join_and([part.ref for part in downs])}")
    elif not ups:
        is_bare = not any(point.analysis.resistors(*nets)) and len(
            trace_line(point.analysis, pin, shifted=True)
        ) == len(nets)
        if may_be_pulled and other_has and is_bare:
            yield report([], "has no pull-up, though the bus's other line has one")
        elif may_be_pulled:
            yield NotChecked(pin.device, _PULLS, "what is plugged into the bus")
    elif not all(part.ohms is not None and point.find_volts(rail) for part, rail in ups):
        yield NotChecked(pin.device, _PULLS, 'the voltage of a rail ("sources")')
    else:
        parts, volts = [part for part, _ in ups], point.find_volts(ups[0][1])
        ohms = 1 / sum(1 / max(part.ohms or 0, 1) for part in parts)
        amps = ((volts.mid if volts else 0) - _LOW_VOLTS) / ohms
        most, weakest = load_standard("i2c_amps"), load_standard("i2c_pull_up_ohms")
        said = f"has {format_quantity(ohms, 'Ω')} to {ups[0][1]} ({join_and([part.ref for part in parts])})"
        if amps > 1.2 * most.high:
            yield report(
                parts,
                f"{said}, so a pin has to sink {format_quantity(amps, 'A')}, and need manage only "
                f"{format_quantity(most.high, 'A')}",
                most,
                volts,
            )
        elif ohms > weakest.high:
            yield report(parts, f"{said}, so it rises too slowly", weakest)
        else:
            yield Passed(pin.device, _PULLS, amps, most.high, "A", (most,))
