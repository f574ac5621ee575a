"""The floating high side of a gate driver: its MOSFET, its bootstrap supply and its drive.

The bootstrap capacitor is held to the gate's charge, and not to the longest on-time.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.electrical_rules.ratings.stress import VOLTAGE, from_volts, judge
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.influence import cross_resistance
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.transistors import Transistor, read_transistor

_OUTPUT, _BOOT, _RETURN = "HO|HG|GH|UGATE|DRVH|HDRV", "VB|HB|BOOT|BST", "VS|HS|SH|SW|PH|PHASE"
_MOST_SERIES_OHMS = 470
_DIODE_VOLTS = 0.7
_MOST_DROOP = 0.2  # of the drive


class _HighSide(NamedTuple):
    output: DevicePin
    boot: DevicePin
    returns: DevicePin
    switches: list[Transistor]


def check_high_sides(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each floating output that drives a MOSFET."""
    for side in _list_high_sides(point):
        if fault := _check_return(point, side):
            yield fault
        elif not point.is_fixed(side.returns.net) and not point.is_fixed(side.boot.net):
            diodes = _list_diodes(point, side)
            yield from _check_diodes(point, side, diodes)
            supply = _find_supply(point, side, diodes)
            if supply and supply.low > _DIODE_VOLTS:
                drive = supply.with_range(supply.low - _DIODE_VOLTS, supply.high - _DIODE_VOLTS)
                yield from _check_capacitor(point, side, drive)
                yield from (_check_drive(side, switch, drive) for switch in side.switches)
            else:
                yield NotChecked(side.output.device, "high-side drive", 'its supply ("conditions")')


def _list_high_sides(point: OperatingPoint) -> Iterator[_HighSide]:
    for chip in (each for each in point.analysis.devices if each.is_chip and not each.is_processor):
        for output in chip.named(rf"({_OUTPUT})_?[1-3ABC]?"):
            suffix = re.sub(rf"^({_OUTPUT})_?", "", output.name)
            boots, returns = (chip.named(rf"({names})_?{suffix}") for names in (_BOOT, _RETURN))
            if not boots or not returns or not boots[0].net or not returns[0].net:
                continue
            pins = point.analysis.on(*_list_near(point, output.net))
            gated = (read_transistor(point, pin.device) for pin in pins if pin.name == "G")
            if switches := [each for each in gated if each and each.is_fet]:
                yield _HighSide(output, boots[0], returns[0], switches)


def _list_near(point: OperatingPoint, net: str) -> list[str]:
    """Lists a net and those behind its series resistors."""

    def passes(pin: DevicePin) -> bool:
        ends = cross_resistance(pin)
        is_small = (pin.device.ohms or 0) <= _MOST_SERIES_OHMS
        return bool(ends) and is_small and not any(point.is_fixed(end.net) for end in ends)

    return [net] if point.is_fixed(net) else point.analysis.reach(net, passes)


def _check_return(point: OperatingPoint, side: _HighSide) -> Outcome | None:
    near, chip = _list_near(point, side.returns.net), side.output.device
    for switch in side.switches:
        # Other rules report a reversed MOSFET and crossed outputs.
        if switch.source.net in near or switch.drain.net in near:
            continue
        if point.analysis.is_ground(side.returns.net) and switch.drain.net not in point.rails:
            continue  # it serves as a second low side
        return report_by_figures(
            "gate-driver-wiring",
            f"{chip.ref}.{side.output.number}",
            (chip.ref, switch.device.ref, *(r.ref for r, _ in point.analysis.resistors(side.output.net))),
            f"{side.output} swings about {side.returns} on {side.returns.net}, and drives "
            f"{switch.device.ref}, whose source is on {switch.source.net}. Wire the two together.",
            proved=False,
        )
    return None


def _list_diodes(point: OperatingPoint, side: _HighSide) -> list[tuple[DevicePin, DevicePin]]:
    """Lists each diode's pin at the bootstrap capacitor, and its far one."""
    return [
        (pin, far)
        for pin in point.analysis.on(*_list_near(point, side.boot.net))
        if point.facts(pin.device).kind is PartKind.DIODE
        for pair in pin.device.junctions
        for far in pair
        if pin in pair and far is not pin and far.net and far.net != side.returns.net
    ]


def _find_supply(
    point: OperatingPoint, side: _HighSide, diodes: list[tuple[DevicePin, DevicePin]]
) -> Figure | None:
    nets = [far.net for _, far in diodes] or [pin.net for pin in side.output.device.named("VCC|VDD")]
    nets += [end for _, end in point.analysis.resistors(*(net for net in nets if not point.is_fixed(net)))]
    return next((point.rails[net].volts for net in nets if net in point.rails), None)


def _check_diodes(
    point: OperatingPoint, side: _HighSide, diodes: list[tuple[DevicePin, DevicePin]]
) -> Iterator[Outcome]:
    chip, bus = side.output.device, point.rails.get(side.switches[0].drain.net)
    charging = [pin.device for pin, far in diodes if (far, pin) in pin.device.junctions]
    if diodes and not charging:
        diode = diodes[0][0].device
        yield report_by_figures(
            "reversed-polarity",
            diode.ref,
            (diode.ref, chip.ref),
            f"The bootstrap diode {diode.ref} has its anode at {side.boot}, so the high side gets no supply. "
            "Swap the two connections.",
            proved=False,
        )
    for diode in charging if bus else ():
        volts = from_volts(bus.volts if bus else None)
        yield from judge(point, diode, VOLTAGE, volts, note=" while the high side is on")
    inner = point.facts(chip).get("bootstrap_diode")
    feeds = (pin.device for pin in point.analysis.on(side.boot.net) if pin is not side.boot)
    if inner and not inner.value and all(device.is_capacitor for device in feeds):
        yield report_by_figures(
            "bootstrap-supply",
            f"{chip.ref}.{side.boot.number} diode",
            (chip.ref,),
            f"Nothing charges the capacitor at {side.boot}, and {chip.value} has no diode inside. Add a fast "
            "diode from its supply.",
            inner.basis,
        )


def _check_capacitor(point: OperatingPoint, side: _HighSide, drive: Figure) -> Iterator[Outcome]:
    chip, near = side.output.device, _list_near(point, side.returns.net)
    capacitors: list[Device] = [
        pin.device
        for pin in point.analysis.on(*_list_near(point, side.boot.net))
        if pin.device.is_capacitor and any(far.net in near for far in pin.device.across(pin))
    ]
    charges = [switch.facts.figure("gate_coulombs") for switch in side.switches]
    if not all(charges) or not capacitors or not all(each.farads for each in capacitors):
        yield NotChecked(chip, "bootstrap capacitor", 'its value, or the gate charge ("gateCoulombs")')
        return
    charge, farads = sum(each.high for each in charges if each), sum(each.farads or 0 for each in capacitors)
    # A gate takes less charge from a lower drive than the 10 V for which it is given.
    charge *= min(drive.low / 10, 1)
    if charge / farads <= _MOST_DROOP * drive.low:
        topic = f"bootstrap droop at pin {side.boot.number}"
        yield Passed(chip, topic, charge / farads, _MOST_DROOP * drive.low, "V", (drive, *charges))
        return
    yield report_by_figures(
        "bootstrap-supply",
        f"{chip.ref}.{side.boot.number}",
        (*(each.ref for each in capacitors), chip.ref, side.switches[0].device.ref),
        f"{capacitors[0].ref} holds {format_quantity(farads * drive.low, 'C')}, and the gate of "
        f"{side.switches[0].device.ref} takes {format_quantity(charge, 'C')} of it, so the high side's "
        f"supply sags. Use {format_quantity(20 * charge / drive.low, 'F')} or more.",
        *charges,
        proved=False,
    )


def _check_drive(side: _HighSide, switch: Transistor, drive: Figure) -> Outcome:
    device, facts, chip = switch.device, switch.facts, side.output.device
    most, full = facts.figure("gate_volts"), facts.figure("on_volts")
    gets = f"{device.ref} ({device.value}) gets {drive.format('V')} at its gate from {chip.ref}"
    if switch.sign < 0:
        kind, limit, detail = (
            "reversed-transistor",
            None,
            "and is a P channel. This place needs an N channel.",
        )
    elif most and drive.high > most.high:
        kind, limit, detail = (
            "gate-voltage",
            most,
            f"and stands {most.format('V')}. Lower the driver's supply.",
        )
    elif full and drive.low < full.high * 0.8:
        kind, limit = "weak-drive", full
        detail = f"and its resistance is specified only from {full.format('V')}. Raise the driver's supply."
    elif most and full:
        return Passed(device, "high-side drive", drive.high, most.high, "V", (most,))
    else:
        return NotChecked(device, "high-side drive", 'its gate\'s figures ("gateVolts", "onVolts")')
    return report_by_figures(
        kind, device.ref, (device.ref, chip.ref), f"{gets}, {detail}", limit, proved=False
    )
