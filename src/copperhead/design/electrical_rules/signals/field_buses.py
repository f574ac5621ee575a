"""Termination of CAN and RS-485, and an RS-485 transceiver's bias and direction pins.

Not reported: a missing terminator on a bus with two connectors, or with a DNP resistor for one.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from copperhead.design.analysis.interfaces import list_onward_pins, trace_line
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.signals.functions import (
    find_peripherals,
    list_other_pins,
)
from copperhead.design.electrical_rules.signals.pins import (
    HIGH,
    LOW,
    OPEN,
    find_held_level,
    find_rest,
    get_rail_level,
    is_fixed,
    list_movers,
    trace_wiring,
)
from copperhead.design.electrical_rules.signals.standards import load_standard
from copperhead.design.facts.figure import format_quantity
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding
from copperhead.words import join_and

_SERIES_OHMS = 47
_LEAST_BIAS_OHMS = 300
_LONGEST_PATH = 6  # two halves, each with a jumper and a series part


def check_terminations(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks the resistors across each bus, and those from its lines to the rails."""
    analysis = point.analysis
    seen: set[str] = set()
    for bus, functions in (("CAN", ("CAN_H", "CAN_L")), ("RS-485", ("RS485_A", "RS485_B"))):
        for plus, minus in find_peripherals(point, *functions):
            upper, lower = (trace_line(analysis, pin, _SERIES_OHMS) for pin in (plus, minus))
            if not upper or not lower or plus.net in seen:
                continue
            seen.update(upper)
            yield from _judge_bias(point, bus, plus, upper, lower)
            terminators = dict.fromkeys(map(_list_terminators, _find_paths(point, plus.net, minus.net, ())))
            yield from _judge_termination(point, bus, plus, [*upper, *lower], list(terminators))


def check_rs485_controls(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that a transceiver can send if its DI is driven, and receive if its RO is read."""
    for bus_pin, data_in, data_out in find_peripherals(point, "RS485_A", "UART_RX", "UART_TX"):
        chip = bus_pin.device
        held = {
            pin.name.strip("N_/"): (pin, find_held_level(point, pin)) for pin in chip.named("DE|/?N?RE(_?N)?")
        }
        sends, listens = (
            bool(list_other_pins(point, pin, trace_line(point.analysis, pin, 2200)))
            for pin in (data_in, data_out)
        )
        stops = {
            ("DE", LOW): "send" if sends else "",
            ("DE", HIGH): "receive" if listens and not chip.named("[YZ]") else "",
            ("RE", HIGH): "receive" if listens else "",
            ("DE", OPEN): "be sure of its direction",
            ("RE", OPEN): "be sure to receive" if listens else "",
        }
        faults = [
            (pin, level, stop) for name, (pin, level) in held.items() if (stop := stops.get((name, level)))
        ]
        for pin, level, stop in faults[:1]:
            yield report_by_figures(
                "rs485-direction",
                chip.ref,
                (chip.ref, *trace_wiring(point, pin).refs),
                f"{pin} is always {level}, so the {chip.value} can never {stop}. Drive DE and RE from "
                "a port: "
                "high to send, low to receive.",
                proved=False,
            )
        if held and not faults:
            is_shared = listens and not chip.named("[YZ]")
            jam = _judge_idle_driver(point, held["DE"][0]) if is_shared and "DE" in held else None
            yield jam or Passed(chip, "RS-485 direction")


def _judge_idle_driver(point: OperatingPoint, enable: DevicePin) -> Finding | None:
    """A transistor that switches the direction by itself needs its pull-up, so only ports count."""
    wiring = trace_wiring(point, enable)
    movers = list_movers(point, wiring.others)
    if not movers or not all(each.device.is_processor for each in movers):
        return None
    if find_rest(point, enable).level != HIGH or not wiring.pulls:
        return None
    return report_by_figures(
        "rs485-direction",
        enable.device.ref,
        (*wiring.refs, enable.device.ref),
        f"{enable} rests high, so the {enable.device.value} jams the bus while {movers[0].device.ref} is in "
        "reset or has no program. Pull DE low with 10k.",
        proved=False,
    )


def _find_paths(
    point: OperatingPoint, net: str, goal: str, path: tuple[Device, ...]
) -> Iterator[tuple[Device, ...]]:
    if net == goal:
        yield path
    elif not is_fixed(point, net) and len(path) < _LONGEST_PATH:
        for pin in (
            each for each in point.analysis.on(net) if each.device not in path or len(each.device.pins) == 4
        ):
            for end in _list_ends(point, pin) if pin.device not in path[-1:] else ():
                yield from _find_paths(point, end, goal, (*path, pin.device))


def _list_ends(point: OperatingPoint, pin: DevicePin) -> list[str]:
    device = pin.device
    passes = (
        device.is_resistor
        or device.role in (Role.JUMPER, Role.SWITCH)
        or (device.is_connector and len(device.pins) == 2 and not device.says("terminal"))
    )
    ends = device.across(pin) if passes else list_onward_pins(point.analysis, pin)
    return list(dict.fromkeys(far.net for far in ends if far.net and far.net != pin.net))


def _list_terminators(path: tuple[Device, ...]) -> tuple[Device, ...]:
    """Small resistors at both ends of a longer path are in series with the transceiver."""
    found = tuple(part for part in path if part.is_resistor)
    has_series = len(found) > 2 and all((part.ohms or 0) <= _SERIES_OHMS for part in (found[0], found[-1]))
    return found[1:-1] if has_series else found


def _judge_termination(
    point: OperatingPoint, bus: str, pin: DevicePin, nets: list[str], terminators: list[tuple[Device, ...]]
) -> Iterator[Outcome]:
    chip, span = pin.device, load_standard("termination_ohms")
    fix = (
        "Each end of the bus needs 120 Ω across its lines, or two of 60 Ω with a capacitor from their "
        "middle to ground."
    )
    found = {
        parts: sum(part.ohms or 0 for part in parts)
        for parts in terminators
        if any(p.ohms != 0 for p in parts)
    }
    plugs = {each.device for each in list_other_pins(point, pin, nets) if each.device.is_connector}
    if wrong := [
        parts
        for parts, ohms in found.items()
        if not span.low <= ohms <= span.high and all(p.ohms is not None for p in parts)
    ]:
        refs = [part.ref for part in wrong[0]]
        said = f"has {format_quantity(found[wrong[0]], 'Ω')} across it ({join_and(refs)})"
    elif found:
        yield Passed(chip, "bus termination")
        return
    elif len(plugs) == 1 and not point.analysis.left_off(nets, lambda device: device.is_resistor):
        refs, said = (
            [part.ref for part, _ in point.analysis.resistors(*nets)],
            "has no terminator, nor a place for one",
        )
    else:
        yield NotChecked(chip, "bus termination", "whether the board is at an end of the bus")
        return
    yield report_by_figures(
        "bus-termination", chip.ref, (*refs, chip.ref), f"The {bus} bus of {chip.ref} {said}. {fix}", span
    )


def _judge_bias(
    point: OperatingPoint, bus: str, pin: DevicePin, upper: Collection[str], lower: Collection[str]
) -> Iterator[Finding]:
    pulls = [
        (part, rail, idle)
        for nets, idle in ((upper, HIGH), (lower, LOW))
        for part, rail in point.analysis.resistors(*nets)
        if is_fixed(point, rail) and part.ohms is not None
    ]
    reversed_ = [
        part for part, rail, idle in pulls if bus != "CAN" and get_rail_level(point, rail) not in (idle, "")
    ]
    strong = [part for part, _, _ in pulls if (part.ohms or 0) < _LEAST_BIAS_OHMS]
    if parts := reversed_ or strong:
        fault = "idles at the level of a start bit" if reversed_ else "is loaded too heavily"
        fix = (
            "Terminate it across its lines only."
            if bus == "CAN"
            else "Pull A up and B down, with 560 Ω or more."
        )
        refs = [part.ref for part in parts]
        yield report_by_figures(
            "bus-bias",
            pin.device.ref,
            (*refs, pin.device.ref),
            f"With {join_and(refs)}, the {bus} bus of {pin.device.ref} {fault}. {fix}",
            proved=False,
        )
