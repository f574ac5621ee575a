"""A USB connector's power pins, and the data lines from it to a chip.

Not reported: a power-only port's data pins.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from copperhead.design.analysis.interfaces import trace_line
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.electrical_rules.reporting import Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.signals.functions import get_functions, list_other_pins, list_pins_for
from copperhead.design.electrical_rules.signals.pins import is_fixed
from copperhead.design.electrical_rules.signals.standards import load_standard
from copperhead.design.facts.figure import format_quantity
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding
from copperhead.words import join_and

_LINES = ("USB_DP", "USB_DM")


def check_usb_ports(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each USB connector's VBUS and ground, and its data lines if a chip is on them."""
    for port in (each for each in point.analysis.devices if each.is_connector and each.named("VBUS.*")):
        pins = list_pins_for(point, port, *_LINES)
        ends = {pin: _list_ends(point, pin) for pin in pins}
        faults: list[Outcome] = list(_judge_power(point, port))
        if any(end.device.is_chip for each in ends.values() for end in each):
            faults += _judge_continuity(point, port, ends) or [
                fault
                for pin in {pin.net: pin for pin in pins}.values()
                for fault in _judge_parts(point, pin, ends[pin])
            ]
        yield from faults or [Passed(port, "USB wiring")]


def _list_ends(point: OperatingPoint, pin: DevicePin) -> list[DevicePin]:
    others = list_other_pins(point, pin, trace_line(point.analysis, pin, math.inf))
    return [each for each in others if each.device.is_chip and get_functions(point, each) & {*_LINES}]


def _judge_power(point: OperatingPoint, port: Device) -> Iterator[Finding]:
    analysis = point.analysis
    buses, grounds = port.named("VBUS"), port.named("GND")
    fed = {pin.net for pin in buses if pin.net}
    if any(map(analysis.is_ground, fed)) or any(pin.net in fed for pin in grounds):
        fault = "has VBUS on ground"
    elif high := [pin.net for pin in grounds if pin.net and analysis.is_positive(pin.net)]:
        fault = f"has its ground pin on {high[0]}"
    elif fed and grounds and not any(len(analysis.on(pin.net)) > len(grounds) for pin in grounds):
        fault = "has its ground pin open"
    else:
        return
    yield report_by_figures(
        "usb-power-pins",
        port.ref,
        (port.ref,),
        f"The USB connector {port.ref} {fault}. VBUS carries 5 V, and GND belongs on ground.",
        proved=False,
    )


def _judge_continuity(
    point: OperatingPoint, port: Device, ends: dict[DevicePin, list[DevicePin]]
) -> list[Finding]:
    analysis = point.analysis
    plus, minus = (list_pins_for(point, port, line) for line in _LINES)
    joined = {
        net
        for pin in plus
        for net in analysis.reach(
            pin.net, lambda p: p.device.is_protection or (p.device.is_link and len(p.device.pins) == 2)
        )
    }
    dead = [pin for pin, found in ends.items() if not found and not _leads_on(point, pin)]
    names = join_and([*map(str, dead)])
    if any(pin.net in joined for pin in minus):
        fault = "D+ and D- are joined. Keep them apart, also through a flow-through ESD array."
    elif not dead or any(
        pin.name[-1].isdigit() for pin in dead
    ):  # a stacked socket's other port may be spare
        return []
    elif any(all(pin in dead for pin in line) for line in (plus, minus)):
        fault = f"{names} reaches no USB pin, so no host will see the device. Wire both D+ and D-."
    else:
        fault = (
            f"{names} is left out, so data works with the plug one way up only. Join A6 to B6, and A7 to B7."
        )
    near = analysis.on(*(pin.net for pin in ends if not is_fixed(point, pin.net)))
    refs = [each.device.ref for each in (*near, *(end for found in ends.values() for end in found))]
    return [
        report_by_figures(
            "usb-data-line",
            port.ref,
            (port.ref, *refs),
            f"On the USB connector {port.ref}, {fault}",
            proved=False,
        )
    ]


def _leads_on(point: OperatingPoint, pin: DevicePin) -> bool:
    """A switch or a multiplexer may take the line further."""
    others = list_other_pins(point, pin, trace_line(point.analysis, pin))
    return any(each.device.is_chip and not each.device.is_processor for each in others)


def _judge_parts(point: OperatingPoint, pin: DevicePin, ends: list[DevicePin]) -> Iterator[Finding]:
    if not ends:
        return
    line, chip = trace_line(point.analysis, pin, math.inf), ends[0].device
    series, most = [part for part in line[ends[0].net] if part.ohms], load_standard("usb_series_ohms")
    if (ohms := sum(part.ohms or 0 for part in series)) > most.high and not chip.says(
        r"\bPD\b|power.delivery|charg"
    ):
        yield report_by_figures(
            "usb-resistor",
            series[0].ref,
            (*(part.ref for part in series), chip.ref, pin.device.ref),
            f"{join_and([part.ref for part in series])} puts {format_quantity(ohms, 'Ω')} in series "
            f"with {pin}, "
            f"which spoils the signal. Use what the {chip.value}'s datasheet asks for: 0 to 33 Ω.",
            most,
        )
    for resistor, rail in point.analysis.resistors(*line):
        if (
            is_fixed(point, rail)
            and resistor.ohms is not None
            and not _is_usual_pull(point, ends[0], resistor.ohms, rail)
        ):
            yield report_by_figures(
                "usb-resistor",
                resistor.ref,
                (resistor.ref, chip.ref, pin.device.ref),
                f"{resistor.ref} ({resistor.value}) pulls {pin} to {rail}, so the other end misreads "
                "the speed or "
                "misses the device. A full-speed device has 1.5k from D+ to 3.3 V, often inside its "
                "chip, and a "
                "host 15k from each line to ground.",
                load_standard("usb_pull_up_ohms"),
            )


def _is_usual_pull(point: OperatingPoint, end: DevicePin, ohms: float, rail: str) -> bool:
    if point.analysis.is_ground(rail):
        return ohms >= load_standard("usb_pull_down_ohms").low
    span, volts = load_standard("usb_pull_up_ohms"), point.find_volts(rail)
    is_speed_mark = span.low <= ohms <= span.high and not (volts and volts.low > 3.7)
    return ohms >= 100e3 or (
        is_speed_mark and ("USB_DP" in get_functions(point, end) or end.device.says("low.?speed"))
    )
