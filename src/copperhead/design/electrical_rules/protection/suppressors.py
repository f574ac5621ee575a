"""Transient suppressors and ESD arrays against the lines that they guard."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.wiring.polarity import describe_reversal
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.influence import list_neighbours
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Severity

_TOPIC = "standoff voltage"
_USB_VOLTS = 5.5  # a 5 V suppressor is made for a line that may reach this
_JUNCTION_VOLTS = 0.8
_NEXT_STANDOFF = 1.1  # the step from one part of a series to the next


def check_suppressors(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that each suppressor is the right way round, and idle at its line's highest voltage."""
    for device in point.analysis.devices:
        if point.facts(device).kind is not PartKind.SUPPRESSOR or describe_reversal(point.analysis, device):
            continue
        if len(device.pins) != 2:
            yield from _check_array(point, device)
        elif all(pin.net for pin in device.pins):
            # KiCad names both pins A, and the band of the footprint is at pin 1.
            anode, cathode = next(iter(device.junctions), sorted(device.pins, key=lambda p: p.number)[::-1])
            yield _check_direction(point, anode, cathode) or _check_standoff(
                point, cathode, point.find_across(cathode.net, anode.net)
            )
            yield from _check_guarded(point, cathode)


def _check_direction(point: OperatingPoint, anode: DevicePin, cathode: DevicePin) -> Outcome | None:
    device, analysis = anode.device, point.analysis
    both_ways = point.facts(device).get("bidirectional")
    across = point.find_across(anode.net, cathode.net)
    is_forward = (
        across.high > _JUNCTION_VOLTS
        if across
        else analysis.is_ground(cathode.net) and analysis.is_positive(anode.net)
    )
    if not both_ways or both_ways.value or not is_forward:
        return None
    return report_by_figures(
        "reversed-polarity",
        device.ref,
        (device.ref,),
        f"{device.ref} ({device.value}) is unidirectional, and has its cathode, pin {cathode.number}, on "
        f"{cathode.net} and its anode on {anode.net}, so it shorts that line. Swap the two connections, or "
        "use the bidirectional part.",
        both_ways.basis,
        across,
        proved=across is not None and not device.part.symbol.name.startswith("D_TVS"),
    )


def _check_standoff(point: OperatingPoint, pin: DevicePin, line: Figure | None) -> Outcome:
    device, facts = pin.device, point.facts(pin.device)
    standoff, breakdown = facts.figure("standoff_volts"), facts.figure("zener_volts")
    if not standoff or not line:
        return NotChecked(device, _TOPIC, 'the rating ("standoffVolts"), or the voltage of its line')
    if line.peak <= standoff.high * 1.02 or (standoff.high >= 5 and line.peak <= _USB_VOLTS):
        return Passed(device, _TOPIC, line.peak, max(standoff.high, line.peak), "V", (standoff,))
    conducts = breakdown is not None and line.peak > breakdown.low
    is_far_over = line.peak > standoff.high * 1.5  # beyond the breakdown of any part
    return report_by_figures(
        "suppressor-standoff",
        device.ref,
        list_neighbours(point, *device.pins),
        f"{device.ref} ({device.value}) stands off {standoff.format('V')}, and its line reaches "
        f"{format_quantity(line.peak, 'V')}, so it "
        f"{'conducts and burns' if conducts else 'leaks or conducts'}"
        f". Use one that stands off {format_quantity(line.peak, 'V')} or more.",
        standoff,
        line,
        breakdown if conducts and not is_far_over else None,
        proved=conducts or is_far_over,
    )


def _check_guarded(point: OperatingPoint, pin: DevicePin) -> Iterator[Outcome]:
    """Holds a suppressor on a supply against the weakest chip behind it."""
    device, facts = pin.device, point.facts(pin.device)
    standoff, clamp = facts.figure("standoff_volts"), facts.figure("clamp_volts")
    net = next((each.net for each in device.pins if each.net in point.rails), "")
    line = point.find_volts(net) if net else None
    if not standoff or not line or not (weakest := _find_weakest(point, net, line)):
        return
    guarded, most = weakest
    refs = device.ref, guarded.device.ref
    advice = f"Use one that stands off just over {format_quantity(line.peak, 'V')}"
    if standoff.high >= 2 * line.peak and standoff.high > most.high:
        yield report_by_figures(
            "suppressor-standoff",
            device.ref,
            refs,
            f"{device.ref} ({device.value}) does nothing up to {standoff.format('V')}, and {guarded} "
            f"stands {most.format('V')}. {advice}.",
            standoff,
            most,
            proved=False,
        )
    # No suppressor holds a logic supply under its chips' limits, so there this would tell nothing.
    elif clamp and clamp.high > most.high and line.peak > _USB_VOLTS:
        would_hold = clamp.high * line.peak / standoff.high * _NEXT_STANDOFF <= most.high
        found = report_by_figures(
            "suppressor-clamp",
            device.ref,
            refs,
            f"{device.ref} ({device.value}) clamps at about {clamp.high:.0f} V at its full surge current, "
            f"and {guarded} stands {most.format('V')}. "
            + (f"{advice}." if would_hold else "If such surges are expected, use a chip that stands more."),
            clamp,
            most,
            proved=False,
        )
        yield found if would_hold else replace(found, severity=Severity.NOTE)


def _find_weakest(point: OperatingPoint, net: str, line: Figure) -> tuple[DevicePin, Figure] | None:
    """The chip's pin with the lowest limit, on a rail or behind its fuses and switches."""
    nets = [net]
    for each in nets:
        nets += [s.output for s in point.rails[each].feeds if not s.device.is_chip and s.output not in nets]
    limits = (
        (pin, most)
        for pin in point.analysis.on(*nets)
        if pin.device.is_chip and (most := point.facts(pin.device).figure_of_pin(pin, "abs_max"))
        if most.high >= line.peak
    )
    return min(limits, key=lambda each: each[1].high, default=None)


def _check_array(point: OperatingPoint, device: Device) -> Iterator[Outcome]:
    analysis = point.analysis
    upper = next((pin for pin in device.named(r"VBUS|VCC|VDD|VP|V\+|REF2") if pin.net), None)
    lower = next((pin for pin in device.named(r"GND|VSS|VN|V-|REF1") if pin.net), None)
    if not lower:
        yield NotChecked(device, _TOPIC, "which of its pins is the ground")
        return
    is_lifted = lower.net in point.rails and not analysis.level(lower.net).high <= 0
    if is_lifted or (upper and analysis.is_ground(upper.net) and analysis.is_ground(lower.net)):
        volts = point.find_volts(lower.net)
        wrong = " and ".join(f"{pin} on {pin.net}" for pin in (upper, lower) if pin)
        yield report_by_figures(
            "reversed-polarity",
            device.ref,
            (device.ref,),
            f"The ESD array {device.ref} has {wrong}, so its diodes conduct and short the supply or the "
            "lines. Put its ground pin on ground, and its supply pin on the supply.",
            volts,
            proved=volts is not None and volts.low > 2 * _JUNCTION_VOLTS,
        )
        return
    lines = [(volts, pin) for pin in device.pins if pin.net and (volts := point.find_volts(pin.net))]
    if not lines:
        yield NotChecked(device, _TOPIC, 'the rating ("standoffVolts"), or the voltage of its line')
        return
    line, pin = max(lines, key=lambda each: each[0].peak)
    rail = point.find_volts(upper.net) if upper and upper.net in point.rails else None
    if upper and rail and line.high > rail.high + _JUNCTION_VOLTS:
        yield report_by_figures(
            "suppressor-standoff",
            device.ref,
            (device.ref,),
            f"{pin} reaches {format_quantity(line.high, 'V')}, and {device.ref} clamps it to {upper.net} "
            f"({rail.format('V')}). Put {upper} on a supply as high as the line.",
            line,
            rail,
            proved=False,
        )
    else:
        yield _check_standoff(point, pin, line.as_estimate())
