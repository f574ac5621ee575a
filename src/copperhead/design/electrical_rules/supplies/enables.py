"""Whether each regulator can start: the lockout that a divider sets, and a rail that enables itself.

Not reported: a lockout in the lower half of a battery's range, and a latch with a button or a diode.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.facts.schema import PinRole
from copperhead.design.operating.dividers import find_divider, list_meddlers
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_paths import (
    is_inner,
    is_on_battery,
    list_downstream,
)
from copperhead.design.operating.power_stages import StageKind
from copperhead.findings import Finding
from copperhead.words import join_and

_TOPIC = "start-up voltage"
_ENABLE = r"EN|ENA|ENABLE|CE|ON|RUN|EN/UVLO|UVLO/EN"
_USUAL_THRESHOLD = Figure(0.9, 1.3, (f"{MODEL_WRITTEN}: a usual enable threshold",), False)
_SLACK = 1.02


def check_enables(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each enable and lockout pin."""
    outputs = {
        stage.device: stage.output
        for stage in point.power.stages
        if stage.kind not in (StageKind.LINK, StageKind.DIODE) and not is_inner(point, stage)
    }
    for chip in (device for device in point.analysis.devices if device.is_chip):
        facts = point.facts(chip)
        for pin in (pin for pin in chip.pins if pin.net and not point.analysis.is_ground(pin.net)):
            threshold, needs = facts.figure_of_pin(pin, "threshold"), facts.get_of_pin(pin, "needs")
            if (needs and needs.value == "low") or "OV" in pin.name:
                continue
            is_enable = chip in outputs and bool(
                needs or (re.fullmatch(_ENABLE, pin.name) and not _is_barred(pin))
            )
            if is_enable and (fault := _find_self_enable(point, pin, outputs[chip])):
                yield fault
            elif threshold or is_enable:
                yield from _judge_lockout(point, pin, threshold or _USUAL_THRESHOLD)


def _is_barred(pin: DevicePin) -> bool:
    return any("~" in each.name for each in pin.device.part.symbol.pins if each.number == pin.number)


def _find_self_enable(point: OperatingPoint, pin: DevicePin, output: str) -> Finding | None:
    chip, facts = pin.device, point.facts(pin.device)
    dead = set(list_downstream(point, output))
    if any(
        point.rails[net].sources
        or any(s.device is not chip and s.input not in dead for s in point.rails[net].fed_by)
        for net in dead
    ):
        return None
    parts: list[Device] = []
    if pin.net not in dead:
        pull = facts.get_of_pin(pin, "pull")
        if pin.net in point.rails:
            return None
        divider = find_divider(point, pin.net, point.is_fixed)
        tops = [net for net in divider.shares if not point.analysis.is_ground(net)] if divider else []
        drivers = [each.device for each in list_meddlers(point, pin, point.is_fixed)]
        is_pulled_up = (pull and pull.value == "up") or facts.get_of_pin(pin, "pull_amps")
        is_held_low = (
            divider.ohms < 200e3 if divider and is_pulled_up else divider or (pull and not is_pulled_up)
        )
        if not is_held_low or not (tops or drivers) or not dead.issuperset(tops):
            return None
        if not all(_lives_on(point, driver, dead) for driver in drivers):
            return None
        parts = [*(divider.resistors if divider else ()), *drivers]
    through = f" through {join_and([part.ref for part in parts])}" if parts else ""
    detail = (
        f"{pin} can only go high from {chip.ref}'s own output {output}{through}, so it never starts. "
        "Pull it up to the input."
    )
    needs = facts.get_of_pin(pin, "needs")
    refs = (chip.ref, *(part.ref for part in parts))
    return report_by_figures(
        "self-enabled-rail",
        chip.ref,
        refs,
        detail,
        needs.basis if needs else None,
        proved=bool(needs) and not parts,
    )


def _lives_on(point: OperatingPoint, device: Device, rails: set[str]) -> bool:
    supplies = {pin.net for pin in point.facts(device).list_pins(PinRole.SUPPLY) if pin.net}
    return device.is_chip and bool(supplies) and supplies <= rails


def _judge_lockout(point: OperatingPoint, pin: DevicePin, threshold: Figure) -> Iterator[Outcome]:
    chip, analysis = pin.device, point.analysis
    divider = None if pin.net in point.rails else find_divider(point, pin.net, point.is_fixed)
    tops = [net for net in divider.shares if not analysis.is_ground(net)] if divider else []
    if not divider or len(divider.shares) < 2 or not tops:
        return
    meddlers = list_meddlers(point, pin, point.is_fixed)
    # An open drain, a button or a clamp can only pull the pin lower.
    if any(each.device.is_chip or each.device.is_connector for each in meddlers):
        return
    # A resistor from the output only adds hysteresis once the rail is up.
    top = max(tops, key=divider.shares.__getitem__)
    if not (volts := point.rails[top].volts):
        yield NotChecked(chip, _TOPIC, 'the voltage of the rail ("sources" in the conditions)')
        return
    pull = point.facts(chip).figure_of_pin(pin, "pull_amps")
    lift = pull.mid * divider.ohms if pull else 0
    least, usual = ((level - lift) / divider.shares[top] for level in (threshold.low, threshold.mid))
    on_battery = is_on_battery(point, top)  # a lockout is there to stop before a battery is flat
    offered = volts.mid if on_battery else volts.low
    is_guess = threshold is _USUAL_THRESHOLD
    if volts.low < 0 or (least if is_guess else usual) <= offered * _SLACK:
        lack = 'the enable threshold ("threshold" under "pins")'
        is_open = is_guess and offered * divider.shares[top] < 2
        yield (
            NotChecked(chip, _TOPIC, lack)
            if is_open
            else Passed(chip, _TOPIC, usual, offered, "V", (threshold, pull, volts))
        )
        return
    refs = tuple(part.ref for part in divider.resistors)
    detail = (
        f"{join_and(refs)} bring {pin} to its threshold of {format_quantity(threshold.mid, 'V')} only when "
        f"{top} "
        f"reaches {format_quantity(usual, 'V')}, and {top} has {volts.format('V')}. Raise the lower resistor."
    )
    proved = least > offered * (1 + 2 * divider.tolerance) * _SLACK and not meddlers
    yield report_by_figures(
        "lockout-above-input",
        f"{chip.ref} {pin.name}",
        (*refs, chip.ref),
        detail,
        threshold,
        volts,
        pull,
        divider.basis,
        proved=proved,
    )
