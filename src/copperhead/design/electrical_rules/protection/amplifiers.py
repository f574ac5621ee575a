"""Op-amps: their feedback, the bias of their inputs, and where they rest.

Not reported: Schmitt triggers, oscillators, and the range of an input from a connector with no stated signal.
"""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.influence import Reach, cross_resistance, find_control, is_coupling, walk
from copperhead.design.operating.models import AmplifierUnit, list_amplifier_units
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.transistors import read_transistor
from copperhead.findings import Finding

_AMPLIFIERS = (PartKind.OP_AMP, PartKind.COMPARATOR)
_SLACK_VOLTS = 0.1
_LEAST_HYSTERESIS_RATIO = 3  # of the feedback resistor to the input's
_RINGS_FROM, _RINGS_UP_TO = 2e-9, 4e-6  # F
_LEAST_SWING_SHARE = 0.15  # of the supply, on either side of an AC amplifier's bias


def check_amplifiers(point: OperatingPoint) -> Iterator[Outcome]:
    """Reports the first fault of each amplifier that is in use."""
    for device in point.analysis.devices:
        kind = point.facts(device).kind
        if kind not in _AMPLIFIERS or device.says("^Amplifier_(Current|Instr|Diff|Audio|Video)|transconduct"):
            continue
        for unit in list_amplifier_units(device):
            loads = (pin for pin in point.analysis.on(unit.output.net) if pin not in unit)
            if not any(loads):
                continue
            fault = _check_bias_path(point, unit)
            if kind is PartKind.OP_AMP:
                fault = fault or _check_feedback(point, unit) or _check_load(point, unit)
            else:
                fault = fault or _check_hysteresis(point, unit)
            yield fault or _check_levels(point, unit)


def _report(
    point: OperatingPoint, kind: str, unit: AmplifierUnit, detail: str, *basis: Figure | None
) -> Finding:
    near = (pin for end in unit[:2] for pin in walk(point, end.net, cross_resistance).pins)
    biased = (
        pin for end in unit[:2] for pin in find_control(point, end.net).reach.pins if pin.device.is_resistor
    )
    refs = (unit.output.device.ref, *(pin.device.ref for pin in (*near, *biased)))
    subject = f"{unit.output.device.ref}.{unit.output.number}"
    return report_by_figures(kind, subject, tuple(dict.fromkeys(refs))[:16], detail, *basis, proved=False)


def _check_bias_path(point: OperatingPoint, unit: AmplifierUnit) -> Finding | None:
    for pin in unit[:2]:
        reach = walk(point, pin.net, cross_resistance)
        if not reach.ends and all(_only_listens(point, each) for each in reach.pins):
            left_off = point.analysis.left_off(reach.nets, lambda device: device.is_resistor)
            return _report(
                point,
                "no-bias-path",
                unit,
                f"{pin} has no path for direct current, so its bias current drives the output to a rail."
                f"{left_off} Add a resistor to "
                f"{'the reference voltage' if pin is unit.plus else 'the output, as feedback'}.",
            )
    return None


def _only_listens(point: OperatingPoint, pin: DevicePin) -> bool:
    device = pin.device
    is_input = pin.type == "input" and point.facts(device).kind in _AMPLIFIERS
    return is_input or device.is_capacitor or device.role is Role.TEST_POINT or bool(cross_resistance(pin))


def _trace_feedback(point: OperatingPoint, unit: AmplifierUnit) -> Reach:
    """Follows the output through all that passes direct current on without inverting it."""

    def cross(pin: DevicePin) -> list[DevicePin]:
        if transistor := read_transistor(point, pin.device):
            return [transistor.source] if pin is transistor.gate else []
        passes = pin.device.role in (Role.DIODE, Role.LED, Role.SWITCH)
        return pin.device.across(pin) if passes else cross_resistance(pin)

    return walk(point, unit.output.net, cross)


def _check_feedback(point: OperatingPoint, unit: AmplifierUnit) -> Finding | None:
    plus, minus, output = unit
    fed = _trace_feedback(point, unit)
    at_plus, at_minus = (walk(point, pin.net, cross_resistance) for pin in (plus, minus))
    if minus.net in (*fed.nets, output.net):
        return None
    if plus.net in (*fed.nets, output.net):
        if _is_schmitt_trigger(point, unit, at_minus):
            return None
        return _report(
            point,
            "positive-feedback",
            unit,
            f"The feedback from {output} goes to {plus}, and none to {minus}, so the output latches at a "
            "rail. If this is an amplifier, swap its two inputs.",
        )
    # With a gain leg but no feedback resistor, all that the inverting input sees is ground.
    is_gain_leg = len(at_minus.ends) == 1 and point.analysis.is_ground(at_minus.ends[0]) and at_minus.nets
    is_alone = all(_only_listens(point, pin) and not is_coupling(point, pin) for pin in at_minus.pins)
    is_ac = any(is_coupling(point, pin) for pin in point.analysis.on(output.net)) and any(
        is_coupling(point, pin) for pin in (*at_plus.pins, *at_minus.pins)
    )
    is_understood = all(_only_listens(point, pin) or pin.type == "output" for pin in at_minus.pins)
    is_integrator = any(
        far.net in at_minus.nets
        for pin in fed.pins
        if pin.device.is_capacitor
        for far in pin.device.across(pin)
    )
    if (is_gain_leg and is_alone and not any(pin.type == "output" for pin in at_minus.pins)) or (
        is_ac and is_understood and not is_integrator
    ):
        return _report(
            point,
            "no-feedback",
            unit,
            f"Nothing leads from {output} back to {minus}, so it runs at its open-loop gain and sits at a "
            "rail. If this is an amplifier, add the feedback resistor.",
        )
    return None


def _check_hysteresis(point: OperatingPoint, unit: AmplifierUnit) -> Finding | None:
    """An oscillator feeds both inputs, and a comparator that serves as an amplifier has a capacitor."""
    plus, minus, output = unit
    if not point.find_network(minus.net) or point.analysis.list_shunt_capacitors(output.net):
        return None
    legs = list(point.analysis.resistors(minus.net))
    back = [each for each, end in legs if end == output.net]
    others = [each.ohms for each, end in legs if end != output.net and each.ohms]
    if not back or not others or (back[0].ohms or 0) < _LEAST_HYSTERESIS_RATIO * min(others):
        return None
    if any(end == output.net for _, end in point.analysis.resistors(plus.net)):
        return None
    return _report(
        point,
        "negative-feedback",
        unit,
        f"{back[0].ref} feeds the comparator's output back to {minus}, so it chatters at its threshold. "
        f"Hysteresis goes to {plus}: swap the two inputs, or move the resistor.",
    )


def _check_load(point: OperatingPoint, unit: AmplifierUnit) -> Finding | None:
    """An electrolytic's own resistance damps the loop, and so does a very large capacitance."""
    output = unit.output
    capacitors = point.analysis.list_shunt_capacitors(output.net)
    farads = sum(each.farads or 0 for each in capacitors)
    if not _RINGS_FROM < farads < _RINGS_UP_TO or any(each.poles for each in capacitors):
        return None
    if unit.minus.net not in walk(point, output.net, cross_resistance).nets or output.device.says(
        "capacitive"
    ):
        return None
    return report_by_figures(
        "capacitive-load",
        f"{output.device.ref}.{output.number}",
        (*(each.ref for each in capacitors), output.device.ref),
        f"{output} drives {format_quantity(farads, 'F')} directly, which makes most op-amps ring or "
        "oscillate. Put 50 to 500 Ω between the output and the capacitor.",
        proved=False,
    )


def _is_schmitt_trigger(point: OperatingPoint, unit: AmplifierUnit, at_minus: Reach) -> bool:
    """It feeds back a small share, onto a threshold, and its output goes to nothing linear."""
    analysis, output = point.analysis, unit.output.net
    if unit.plus.net == output:
        return False
    legs = list(analysis.resistors(unit.plus.net))
    back = [each.ohms or 0 for each, end in legs if end == output]
    others = [(each.ohms or 0, end) for each, end in legs if end != output]
    beyond = walk(point, output, lambda pin: [] if pin.net == unit.plus.net else cross_resistance(pin)).pins
    if any(
        far.net in at_minus.nets and pin.device.is_resistor
        for pin in beyond
        for far in pin.device.across(pin)
    ):
        return True
    is_linear = any(is_coupling(point, pin) for pin in analysis.on(output)) or any(
        "ADC" in pin.name and "/" not in pin.name for pin in beyond
    )
    has_threshold = any(not analysis.is_ground(end) for _, end in others) or any(
        analysis.level(pin.net).high < 0 for pin in unit.output.device.pins
    )
    before = walk(
        point, unit.plus.net, lambda pin: [far for far in cross_resistance(pin) if far.net != output]
    )
    is_held = bool(before.ends) or not all(_only_listens(point, pin) for pin in before.pins)
    is_difference = bool(back) and any(
        each.ohms == back[0] for each, _ in analysis.resistors(unit.minus.net) if at_minus.nets
    )
    is_small = bool(back and others) and back[0] > min(ohms for ohms, _ in others)
    return is_small and has_threshold and is_held and not is_linear and not is_difference


def _check_levels(point: OperatingPoint, unit: AmplifierUnit) -> Outcome:
    plus, minus, output = unit
    device, facts = output.device, point.facts(output.device)
    lows, highs = facts.list_pins(PinRole.NEGATIVE_SUPPLY, PinRole.GROUND), facts.list_pins(PinRole.SUPPLY)
    controls = [find_control(point, pin.net) for pin in (plus, minus)]
    is_known = all(
        each.is_solved and all(d.pin in point.signals or d.role is PinRole.GPIO for d in each.drivers)
        for each in controls
    )
    room = [point.find_across(plus.net, pins[0].net, idle=True) if pins else None for pins in (lows, highs)]
    if not is_known or not room[0] or not room[1]:
        return NotChecked(device, "input and output range", 'the voltages at its inputs ("conditions")')
    fed = _trace_feedback(point, unit)
    is_linear = facts.kind is PartKind.OP_AMP and minus.net in walk(point, output.net, cross_resistance).nets
    headroom = facts.get("input_headroom")
    # A comparator decides rightly while one input is in range, and that is the fixed one.
    judged = [plus] if is_linear else [p for p, c in zip(unit[:2], controls, strict=True) if not c.drivers]
    outside = [
        pin for pin in judged if headroom and _is_out_of_range(point, pin, lows[0], highs[0], headroom.value)
    ]
    if headroom and outside and (is_linear or len(outside) == len(judged)):
        volts = point.find_volts(outside[0].net, idle=True)
        return _report(
            point,
            "common-mode-range",
            unit,
            f"{outside[0]} is at {volts.format('V') if volts else 'a level'}, and {device.value} works "
            f"only from "
            f"{headroom.value[0]:g} V above {lows[0].net} to {headroom.value[1]:g} V below {highs[0].net}. "
            "Move the bias, or use a part with rail-to-rail inputs.",
            headroom.basis,
            volts,
        )
    is_plain = (
        not any(pin.device.junctions for pin in fed.pins if pin.net == minus.net) and plus.net not in fed.nets
    )
    fault = _check_rest(point, unit, lows[0], highs[0]) if is_linear and is_plain else None
    return fault or Passed(device, f"range of pin {output.number}")


def _is_out_of_range(
    point: OperatingPoint, pin: DevicePin, lower: DevicePin, upper: DevicePin, headroom: tuple[float, float]
) -> bool:
    above, below = (
        point.find_across(pin.net, lower.net, idle=True),
        point.find_across(upper.net, pin.net, idle=True),
    )
    return bool(above and below and min(above.low - headroom[0], below.low - headroom[1]) < -_SLACK_VOLTS)


def _check_rest(
    point: OperatingPoint, unit: AmplifierUnit, lower: DevicePin, upper: DevicePin
) -> Finding | None:
    plus, minus, output = unit
    error, volts = point.find_across(plus.net, minus.net, idle=True), point.find_volts(output.net, idle=True)
    above, below = (
        point.find_across(output.net, lower.net, idle=True),
        point.find_across(upper.net, output.net, idle=True),
    )
    if not error or not volts or not above or not below:
        return None
    is_driven = bool(find_control(point, plus.net).drivers) or any(
        driver.pin in point.signals for driver in find_control(point, minus.net).drivers
    )
    supply = above.low + below.low
    # A signal may well start at the lower rail, which the output cannot quite reach.
    is_stuck = error.high > _SLACK_VOLTS / 5 or error.low < -max(_SLACK_VOLTS, above.low) - _SLACK_VOLTS / 2
    inputs = (pin for end in (plus, minus) for pin in walk(point, end.net, cross_resistance).pins)
    is_ac = not is_driven and any(
        is_coupling(point, pin) and not any(far.net == output.net for far in pin.device.pins)
        for pin in inputs
    )
    if is_stuck:
        detail = f"{output} is driven into a rail ({volts.format('V')}). Correct the bias, or lower the gain."
    elif is_ac and min(above.high, below.high) < _LEAST_SWING_SHARE * supply:
        detail = (
            f"{output} rests at {volts.format('V')}, only {format_quantity(min(above.low, below.low), 'V')} "
            "from a rail, so it clips one half of its signal. Bias it at the middle of its supply."
        )
    else:
        return None
    return _report(point, "output-at-rail", unit, detail, volts)
