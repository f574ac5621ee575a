"""Transistors as switches: which way round they are, and whether their drive turns them on and off.

Not reported: no base resistor on a follower or a pre-biased transistor, and weak drive from an op-amp.
"""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.protection.channel import describe_wrong_channel
from copperhead.design.electrical_rules.ratings.stress import measure_current
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.wiring.leds import is_port
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.influence import (
    Control,
    cross_resistance,
    find_control,
    list_lasting_states,
    list_neighbours,
    list_stages,
    walk,
)
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.transistors import (
    Transistor,
    is_bootstrapped,
    list_drives,
    list_transistors,
    read_transistor,
)
from copperhead.findings import Finding

_USUAL = (f"{MODEL_WRITTEN}: usual for its kind",)
_USUAL_THRESHOLD, _BASE_THRESHOLD = Figure(1, 2, _USUAL, False), Figure(0.6, 0.6, _USUAL, False)
_USUAL_GAIN, _DARLINGTON_GAIN = Figure(100, 100, _USUAL, False), Figure(1000, 1000, _USUAL, False)
_LIGHT_LOAD_AMPS = 0.1  # any MOSFET above its threshold carries this
_SLIGHT_AMPS = 0.005


def check_transistor_switches(point: OperatingPoint) -> Iterator[Outcome]:
    """Reports the first fault of each transistor, since the others follow from it."""
    for transistor in list_transistors(point):
        control = find_control(point, transistor.gate.net, transistor.device)
        faults = (
            check(point, transistor, control)
            for check in (
                _check_channel,
                _check_base_resistor,
                _check_follower,
                _check_floating,
                _check_drive,
                _check_at_reset,
            )
        )
        if fault := next(filter(None, faults), None):
            yield fault
        elif control.is_solved and not is_bootstrapped(point, transistor):
            yield Passed(transistor.device, "drive")
        else:
            yield NotChecked(transistor.device, "drive", 'what drives its gate or base ("conditions")')


def _report(
    point: OperatingPoint,
    kind: str,
    transistor: Transistor,
    detail: str,
    *basis: Figure | None,
    proved: bool = False,
) -> Finding:
    device = transistor.device
    refs = (*list_neighbours(point, transistor.gate), *list_neighbours(point, transistor.drain)[:4])
    return report_by_figures(
        kind, device.ref, refs, f"{device.ref} ({device.value}) {detail}", *basis, proved=proved
    )


def _check_channel(point: OperatingPoint, transistor: Transistor, control: Control) -> Finding | None:
    detail = describe_wrong_channel(point, transistor, control)
    return _report(point, "reversed-transistor", transistor, detail) if detail else None


def _check_base_resistor(point: OperatingPoint, transistor: Transistor, control: Control) -> Finding | None:
    base, emitter, analysis = transistor.gate.net, transistor.source.net, point.analysis
    if transistor.is_fet or transistor.is_pre_biased or point.find_network(emitter):
        return None
    if not point.find_network(base):
        across = point.find_across(base, emitter)
        is_hard = across and min(transistor.sign * across.low, transistor.sign * across.high) > 1.5
        feeders = [base] if is_hard and not list_stages(point, transistor.device) else []
    else:
        # A port beside a resistor that could drive the base may only be listening.
        is_fed = any(end != emitter for _, end in analysis.resistors(base) if not point.find_network(end))
        feeders = [
            str(pin)
            for pin in walk(
                point, base, lambda pin: pin.device.across(pin) if pin.device.ohms == 0 else []
            ).pins
            if _drives_hard(point, transistor, pin)
            and not (is_fed and pin.type == "bidirectional" and transistor.sign > 0)
        ]
    if not feeders:
        return None
    return _report(
        point,
        "missing-base-resistor",
        transistor,
        f"has its base directly on {feeders[0]} and its emitter on {emitter}, so nothing limits the base "
        "current. Put a resistor in series, for about a tenth of the collector current.",
    )


def _drives_hard(point: OperatingPoint, transistor: Transistor, pin: DevicePin) -> bool:
    if other := read_transistor(point, pin.device):
        far = other.source.net
        is_opposite = other.sign != transistor.sign and pin is other.drain
        return is_opposite and not point.find_network(far) and far != transistor.source.net
    if pin.device.role is Role.SWITCH:
        ends = {far.net for far in pin.device.across(pin) if far.net and not point.find_network(far.net)}
        return bool(ends - {transistor.source.net})
    is_open_drain = point.facts(pin.device).role_of(pin) is PinRole.OPEN_DRAIN
    is_output = is_port(pin) or (pin.device.is_processor and pin.type == "bidirectional")
    return pin in point.signals or (is_output and not (is_open_drain and transistor.sign > 0))


def _is_digital(point: OperatingPoint, control: Control) -> bool:
    is_analog = any(point.facts(pin.device).kind is PartKind.OP_AMP for pin in control.reach.pins)
    return control.is_solved and control.is_switched and not control.is_ac_coupled and not is_analog


def _check_follower(point: OperatingPoint, transistor: Transistor, control: Control) -> Finding | None:
    supply, source = point.rails.get(transistor.drain.net), transistor.source.net
    if transistor.sign < 0 or not supply or not supply.volts or not _is_digital(point, control):
        return None
    others = (
        read_transistor(point, pin.device) for pin in point.analysis.on(source) if source not in point.rails
    )
    is_buffer = any(
        other and other.device is not transistor.device and other.source.net == source for other in others
    )
    is_fed = source in point.rails and not any(
        s.output == source for s in list_stages(point, transistor.device)
    )
    gate = point.find_volts(transistor.gate.net)
    if (
        not gate
        or is_buffer
        or is_fed
        or point.analysis.is_ground(source)
        or is_bootstrapped(point, transistor)
    ):
        return None
    threshold = (
        (transistor.facts.figure("threshold_volts") or _USUAL_THRESHOLD)
        if transistor.is_fet
        else _BASE_THRESHOLD
    )
    reaches = gate.high - threshold.mid
    if reaches > supply.volts.high - (0.5 if transistor.is_fet else 2):
        return None
    return _report(
        point,
        "high-side-follower",
        transistor,
        f"is an N type between {supply.net} ({supply.volts.format('V')}) and its load, and its "
        f"{transistor.words[0]} reaches only {format_quantity(gate.high, 'V')}, so the load gets about "
        f"{format_quantity(max(reaches, 0), 'V')}. Use a P type here, or switch the load's low side.",
        gate,
    )


def _check_drive(point: OperatingPoint, transistor: Transistor, control: Control) -> Finding | None:
    if not control.is_solved or control.is_ac_coupled or is_bootstrapped(point, transistor):
        return None
    is_digital = _is_digital(point, control)
    source = transistor.source.net
    if point.find_network(source) and not any(
        resistor.is_link and point.analysis.is_ground(end)
        for resistor, end in point.analysis.resistors(source)
    ):
        return None
    if not is_digital:
        return _check_fixed_drive(point, transistor, control)
    if not (drives := list_drives(point, transistor)):
        return None
    return _check_turn_off(point, transistor, control) or (
        _check_gate_drive(point, transistor, max((v for v, s in drives if not s.at_most), default=99))
        if transistor.is_fet
        else _check_base_drive(point, transistor, max(volts for volts, _ in drives))
    )


def _check_fixed_drive(point: OperatingPoint, transistor: Transistor, control: Control) -> Finding | None:
    """One that is always on, as against a reversed supply, has its gate towards ground."""
    if not transistor.is_fet or not list_stages(point, transistor.device):
        return None
    channel = {transistor.drain.net, transistor.source.net}
    if not all(point.analysis.is_ground(end) or end in channel for end in control.reach.ends):
        return None
    if any(
        pin.device.is_chip or pin.device.role is Role.TRANSISTOR
        for pin in control.reach.pins
        if pin is not transistor.gate
    ):
        return None
    across = point.find_across(transistor.gate.net, transistor.source.net)
    drives = [volts for volts, _ in list_drives(point, transistor)]
    drives = drives or ([transistor.sign * across.low, transistor.sign * across.high] if across else [])
    return _check_gate_drive(point, transistor, min(drives)) if drives else None


def _check_turn_off(point: OperatingPoint, transistor: Transistor, control: Control) -> Finding | None:
    """A port that is released is still clamped to its own supply, unless it is tolerant."""
    source = point.find_volts(transistor.source.net)
    clamped = [
        driver.pin
        for driver in control.drivers
        if driver.role is PinRole.GPIO
        and not (
            (most := point.facts(driver.pin.device).figure_of_pin(driver.pin, "abs_max"))
            and source
            and most.high >= source.peak
        )
    ]
    drives = list_drives(point, transistor)
    network = point.find_network(transistor.gate.net)
    if not network or len(drives) < len(network.states):  # in some state nothing pulls it on
        return None
    # A base that is let go still rests at its knee.
    conducting = [(v if abs(s.amps.get(transistor.gate, 1)) > 1e-6 else 0, s) for v, s in drives]
    least = min(
        (
            v
            for v, s in (drives if transistor.is_fet else conducting)
            if s.at_most and all(pin in s.levels for pin in clamped)
        ),
        default=0,
    )
    threshold = (
        (transistor.facts.figure("threshold_volts") or _USUAL_THRESHOLD)
        if transistor.is_fet
        else _BASE_THRESHOLD
    )
    # With several drivers, the state that turns it off may not be among those solved.
    is_unmoved = len(control.drivers) > 1 and max(volts for volts, _ in drives) - least < 1e-6
    if least <= max(threshold.low, 0.6) or is_unmoved:
        return None
    gate, _, low_end = transistor.words
    fix = (
        "Drive it through an N transistor, with a pull-up to its"
        if transistor.sign < 0
        else "Let the driver take it to its"
    )
    return _report(
        point,
        "never-off",
        transistor,
        f"cannot be turned off: its driver leaves at least {format_quantity(least, 'V')} between its {gate} "
        f"and its {low_end} on {transistor.source.net}. {fix} {low_end}.",
        threshold,
        source,
    )


def _check_gate_drive(point: OperatingPoint, transistor: Transistor, drive: float) -> Finding | None:
    rated = transistor.facts.figure("threshold_volts")
    threshold, full = rated or _USUAL_THRESHOLD, transistor.facts.figure("on_volts")
    if drive < threshold.high:
        needed = threshold
        detail = f"its threshold is up to {format_quantity(threshold.high, 'V')}"
    elif full and drive < full.high * 0.85 and _is_power_switch(point, transistor):
        needed = full
        detail = f"its resistance is specified only from {full.format('V')}"
    else:
        return None
    gate = point.find_volts(transistor.gate.net)
    return _report(
        point,
        "weak-drive",
        transistor,
        f"gets {format_quantity(max(drive, 0), 'V')} from gate to source to turn it on, and {detail}. "
        + ("Check its type and its pins." if drive < 0.3 else "Use a logic-level part, or raise the drive."),
        needed,
        gate,
        proved=gate is not None and 0.3 < drive < threshold.low,
    )


def _is_power_switch(point: OperatingPoint, transistor: Transistor) -> bool:
    for stage in list_stages(point, transistor.device):
        current = point.rails[stage.output].current
        return current.peak > _LIGHT_LOAD_AMPS or bool(current.unknown)
    amps = measure_current(point, transistor.drain)
    return (amps is not None and amps.likely > _LIGHT_LOAD_AMPS) or transistor.facts.value("amps", 0) >= 2


def _check_base_drive(point: OperatingPoint, transistor: Transistor, drive: float) -> Finding | None:
    if transistor.is_pre_biased:
        return None
    if drive < _BASE_THRESHOLD.low:
        return _report(
            point,
            "weak-drive",
            transistor,
            f"never gets more than {format_quantity(max(drive, 0), 'V')} from base to emitter, so it stays "
            "off. Check its type, its pins and the divider at its base.",
        )
    usual = _DARLINGTON_GAIN if transistor.device.says("darlington") else _USUAL_GAIN
    gain = transistor.facts.figure("gain") or usual
    base, load = _find_switched_currents(point, transistor)
    if load < _SLIGHT_AMPS or load < 0.98 * base * gain.low:
        return None
    return _report(
        point,
        "weak-drive",
        transistor,
        f"gets {format_quantity(base, 'A')} into its base for a load of "
        f"{format_quantity(load, 'A')}, and its "
        f"gain may be only {gain.low:g}, so it does not saturate. Lower the base resistor, for "
        f"{format_quantity(load / gain.low * 5, 'A')}.",
        gain,
    )


def _find_switched_currents(point: OperatingPoint, transistor: Transistor) -> tuple[float, float]:
    """Gives the base's current when it is on, and what the load would draw from a closed switch."""
    supply = point.find_volts(transistor.source.net)
    for stage in list_stages(point, transistor.device):
        feeds = point.analysis.resistors(transistor.gate.net)
        ohms = min((each.ohms or 0 for each, end in feeds if end != transistor.source.net), default=0)
        if supply and ohms:
            return max(supply.peak - 0.7, 0) / ohms, point.rails[stage.output].current.typical
    network = point.find_network(transistor.gate.net)
    states = [s for s in (list_lasting_states(point, network) if network else []) if s.at_most]
    most = max((abs(state.amps.get(transistor.gate, 0)) for state in states), default=0)
    on = [state for state in states if most and abs(state.amps.get(transistor.gate, 0)) > 0.8 * most]
    if not on:
        return 0, 0
    state = max(on, key=lambda each: abs(each.amps.get(transistor.drain, 0)))
    upper, lower = transistor.upper.net, transistor.lower.net
    left = state.volts.get(upper, 0) - state.volts.get(lower, 0)
    off = point.find_across(upper, lower)
    starved = off.high / (off.high - left) if off and 0.5 < left < off.high * 0.999 else 1
    return most, abs(state.amps.get(transistor.drain, 0)) * starved


def _check_floating(point: OperatingPoint, transistor: Transistor, control: Control) -> Finding | None:
    reach = walk(point, transistor.gate.net, cross_resistance)
    if not transistor.is_fet or reach.ends or transistor.source.net in reach.nets:
        return None
    ways = [way for pin in reach.pins for way in _list_pulls(point, pin)]
    if {"high", "low"} <= {*ways} or ways.count("high") + ways.count("low") > 1:
        return None
    if ways and not control.is_switched and any(pin.device.junctions for pin in reach.pins):
        return None  # a current source into a zener
    if "port" in ways:
        if point.find_network(transistor.source.net) or not _has_power_load(point, transistor):
            return None
        when = " while the processor is in reset, so its load can turn on"
    else:
        when = " once its driver lets go, so it does not turn off" if ways else ""
    left_off = point.analysis.left_off(reach.nets, lambda device: device.is_resistor)
    return _report(
        point,
        "floating-gate",
        transistor,
        f"has a gate that floats{when}.{left_off} Put 10k to 100k from its gate to its source.",
    )


def _has_power_load(point: OperatingPoint, transistor: Transistor) -> bool:
    loads = (pin.device for pin in point.analysis.on(transistor.drain.net))
    is_outside = any(each.is_connector or each.is_load or each.prefix == "K" for each in loads)
    return is_outside or bool(list_stages(point, transistor.device))


def _check_at_reset(point: OperatingPoint, transistor: Transistor, control: Control) -> Finding | None:
    """A low-side switch whose gate is pulled up runs its load until the firmware takes over."""
    reach = walk(point, transistor.gate.net, cross_resistance)
    is_port = [driver.role for driver in control.drivers] == [PinRole.GPIO] and control.drivers[
        0
    ].pin in reach.pins
    if (
        not is_port
        or transistor.sign < 0
        or not transistor.is_fet
        or not point.analysis.is_ground(transistor.source.net)
    ):
        return None
    amps, gate = measure_current(point, transistor.drain), point.find_volts(transistor.gate.net, idle=True)
    is_heavy = amps is not None and amps.likely > _SLIGHT_AMPS * 5
    if not is_heavy or not gate or gate.low < _USUAL_THRESHOLD.high or not _has_power_load(point, transistor):
        return None
    return _report(
        point,
        "on-at-reset",
        transistor,
        f"has its gate pulled to {gate.format('V')}, so its load runs while the processor is in reset. Pull "
        "the gate to its source.",
    )


def _list_pulls(point: OperatingPoint, pin: DevicePin) -> tuple[str, ...]:
    """Says which ways a pin can take its net. What is not understood may take it both ways."""
    device, facts = pin.device, point.facts(pin.device)
    if other := read_transistor(point, device):
        return () if pin is other.gate else ("low",) if pin is other.upper else ("high",)
    if device.is_chip:
        pull, role = facts.get_of_pin(pin, "pull"), facts.role_of(pin)
        if role is PinRole.GPIO and device.is_processor and not (pull and pull.value != "none"):
            return ("port",)
        return ("low",) if role is PinRole.OPEN_DRAIN and not pull else ("high", "low")
    if device.role is Role.SWITCH and len({each.net for each in device.pins if each.net}) == 2:
        return ("low",)
    is_shunt = facts.kind in (PartKind.ZENER, PartKind.SUPPRESSOR) or device.is_capacitor
    return () if is_shunt or cross_resistance(pin) or device.role is Role.TEST_POINT else ("high", "low")
