"""Each crystal's load capacitors, and its frequency against what its chip takes.

Not reported: missing capacitors on a watch crystal, or on a chip that may have them inside.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.parts.values import parse_quantities
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.facts.usual import load_usual_tables
from copperhead.design.operating.point import OperatingPoint
from copperhead.words import join_and

_LOAD, _FREQUENCY = "crystal load", "crystal frequency"
# Model-written: the pins' and the tracks' capacitance, and the load capacitors that oscillators work with.
_STRAY_FARADS = load_usual_tables()["crystal"]["strayFarads"]
_PLAUSIBLE_FARADS = load_usual_tables()["crystal"]["plausibleFarads"]
_FATAL_FARADS = 470e-12
_SLACK = 1.2
_WATCH_HERTZ = 200e3  # below it, a crystal is a tuning fork
_MOST_DAMPING_OHMS = 500e3
_HAS_INNER_CAPACITORS = (
    r"nRF|^RF|CC[12]\d{3}|EF[RM]32|STM32W|Kinetis|MK[\dLEW]|MSP430|CH5\d\d|Dialog|SiliconLabs"
)
_WATCH_PIN = r"OSC32|32K|RTC|LSE|SOSC|^XL[12]|^PC1[45]\b"


def check_crystals(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each crystal that a chip drives."""
    analysis = point.analysis
    for crystal in (each for each in analysis.devices if each.role is Role.CRYSTAL and not each.is_powered):
        case = re.search(r"GND(\d+)", crystal.part.symbol.name)
        nets = [pin.net for pin in crystal.pins if not (case and pin.number in case[1])]
        nets = nets if len(nets) == 2 else [net for net in nets if net and not analysis.is_rail(net)]
        if len(nets) != 2:
            continue
        sides = [_list_side(point, net, nets) for net in nets]
        pins = [pin for side in sides for pin in analysis.on(*side) if pin.device.is_chip]
        if not pins:
            continue
        chip, hertz = pins[0].device, _read_hertz(crystal)
        if not all(sides) or nets[0] == nets[1]:
            if chip.is_processor:
                detail = (
                    f"{crystal.ref} is not between two pins of {chip.ref}, so it cannot oscillate. Check "
                    "its pins."
                )
                yield report_by_figures(
                    "crystal-load", crystal.ref, (crystal.ref, chip.ref), detail, proved=False
                )
            continue
        yield _judge_frequency(point, crystal, pins, hertz)
        if "resonator" not in crystal.part.symbol.name.lower():  # that has its capacitors inside
            yield _judge_load(point, crystal, chip, sides, hertz)


def _list_side(point: OperatingPoint, net: str, terminals: list[str]) -> list[str]:
    """A terminal's net, and the one beyond its damping resistor."""
    analysis = point.analysis
    if not net or analysis.is_rail(net):
        return []
    ends = (end for part, end in analysis.resistors(net) if (part.ohms or 0) < _MOST_DAMPING_OHMS)
    return [net, *(end for end in ends if end not in terminals and not analysis.is_rail(end))]


def _read_hertz(crystal: Device) -> float | None:
    figures = parse_quantities(crystal.value.replace("_", " "))
    found = (float(amount) for amount, unit in figures if unit == "Hz" or (not unit and 3e4 < amount < 2e8))
    hertz = next(found, None)
    return hertz * 1e9 if hertz and hertz < 1 else hertz  # people type 16mhz


def _judge_frequency(
    point: OperatingPoint, crystal: Device, pins: list[DevicePin], hertz: float | None
) -> Outcome:
    chip = pins[0].device
    allowed = point.facts(chip).figure("hertz")
    if any(re.search(_WATCH_PIN, pin.name) for pin in pins) and not chip.says("STM32[GC]0"):
        allowed = Figure(32e3, 33e3, (f"{MODEL_WRITTEN}: by the name of {pins[0]}",), False)
    elif (
        hertz
        and hertz < _WATCH_HERTZ
        and allowed
        and allowed.low > _WATCH_HERTZ
        and allowed.low < allowed.high
    ):
        allowed = None  # many oscillators have a mode for a watch crystal
    if not hertz or not allowed:
        return NotChecked(crystal, _FREQUENCY, 'its frequency, or those that the chip takes ("hertz")')
    if allowed.low * 0.999 <= hertz <= allowed.high * 1.001:
        return Passed(crystal, _FREQUENCY)
    detail = (
        f"{crystal.ref} runs at {format_quantity(hertz, 'Hz')}, and {chip.ref} ({chip.value}) takes "
        f"{allowed.format('Hz')} on these pins. Use such a crystal."
    )
    proved = hertz > _WATCH_HERTZ
    return report_by_figures(
        "crystal-frequency", crystal.ref, (crystal.ref, chip.ref), detail, allowed, proved=proved
    )


def _judge_load(
    point: OperatingPoint, crystal: Device, chip: Device, sides: list[list[str]], hertz: float | None
) -> Outcome:
    analysis = point.analysis
    capacitors = [
        [
            pin.device
            for pin in analysis.on(*side)
            if pin.device.is_capacitor and any(analysis.is_rail(far.net) for far in pin.device.across(pin))
        ]
        for side in sides
    ]
    parts = [part for side in capacitors for part in side]
    refs = (*(part.ref for part in parts), crystal.ref, chip.ref)
    is_fast = hertz is not None and hertz > _WATCH_HERTZ
    low, high = _PLAUSIBLE_FARADS
    high *= 1 if hertz is None or not _WATCH_HERTZ < hertz < 2e6 else 7  # slow resonators take 100 to 470 pF
    if odd := [part for part in parts if part.farads and not low <= part.farads <= high]:
        values = join_and([f"{part.ref} ({part.value})" for part in odd])
        detail = (
            f"With {values} as its load, {crystal.ref} will not start or keep its frequency. Use about 10 "
            "to 33 pF."
        )
        # A bare figure, or a trimmer's 5/30pF, may be meant in pF.
        if all(re.match(r"[\d.]+($|[/-])", part.value) for part in odd):
            return NotChecked(crystal, _LOAD, "the unit of its capacitors' values")
        proved = any((part.farads or 0) > max(_FATAL_FARADS, high) for part in odd)
        return report_by_figures(
            "crystal-load", crystal.ref, (*(p.ref for p in odd), *refs), detail, proved=proved
        )
    if not all(capacitors):
        needs_them = chip.is_processor and not chip.says(_HAS_INNER_CAPACITORS) and is_fast
        if not needs_them and not (parts and is_fast):
            return NotChecked(crystal, _LOAD, "whether the chip has load capacitors inside")
        bare = [side[0] for side, found in zip(sides, capacitors, strict=True) if not found]
        left_off = analysis.left_off(bare, lambda device: device.is_capacitor)
        detail = (
            f"{crystal.ref} has no load capacitor on {join_and(bare)}. Add one from each side to "
            f"ground.{left_off}"
        )
        return report_by_figures("crystal-load", crystal.ref, (crystal.ref, *refs), detail, proved=False)
    rated = point.facts(crystal).figure("load_farads")
    if not rated or not all(part.farads for part in parts):
        return NotChecked(
            crystal, _LOAD, 'the load that it is cut for ("loadFarads", or a value such as 16MHz 12pF)'
        )
    series = 1 / sum(1 / sum(part.farads or 0 for part in side) for side in capacitors)
    load = Figure(series + _STRAY_FARADS[0], series + _STRAY_FARADS[1])
    if load.low / _SLACK <= rated.mid <= load.high * _SLACK:
        return Passed(crystal, _LOAD)
    each = max(2 * (rated.mid - sum(_STRAY_FARADS) / 2), low)
    detail = (
        f"{crystal.ref} is cut for {rated.format('F')}, and {join_and(refs[:-2])} load it with "
        f"{load.format('F')}, "
        "strays included, so it runs off frequency or may not start. Use about "
        f"{format_quantity(each, 'F')} each."
    )
    return report_by_figures("crystal-load", crystal.ref, refs, detail, rated, proved=False)
