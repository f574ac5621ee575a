"""The current of a chip's outputs, one by one and together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.ratings.leds import is_set_by_resistor
from copperhead.design.electrical_rules.ratings.stress import MODEL_ERROR, is_left_to_firmware
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.wiring.leds import is_port
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.influence import (
    cross_resistance,
    list_lasting_states,
    list_neighbours,
    walk,
)
from copperhead.design.operating.models import find_coil, list_emitters
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.signals import Driver, Network

_USUAL_PORT_AMPS = Figure(0.04, 0.04, (f"{MODEL_WRITTEN}: the most for usual ports",), False)
_SLIGHT_AMPS = 0.004


def check_pin_currents(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks what each output has to source or sink, and the sums through each chip's supply and ground."""
    totals: dict[tuple[Device, bool], list[tuple[float, list[DevicePin], Network]]] = defaultdict(list)
    for network in point.networks:
        drivers = [each for each in network.drivers if each.pin.device.is_chip and _is_loaded(point, each)]
        states = list_lasting_states(point, network) if drivers else []
        for driver in drivers if states else ():
            amps = max(abs(state.amps.get(driver.pin, 0)) for state in states)
            yield from _check_pin(point, network, driver, max(amps, _find_stated_amps(point, driver)))
        for chip in dict.fromkeys(driver.pin.device for driver in drivers if states):
            pins = [driver.pin for driver in drivers if driver.pin.device is chip]
            for sign in (1, -1):
                amps = max(sum(max(sign * state.amps.get(pin, 0), 0) for pin in pins) for state in states)
                if amps > _SLIGHT_AMPS / 4:
                    totals[chip, sign > 0].append((amps, pins, network))
    for (chip, sinks), loads in totals.items():
        yield from _check_total(point, chip, sinks, loads)
    yield from _check_bare_coils(point)


def _is_loaded(point: OperatingPoint, driver: Driver) -> bool:
    """A port that only resistors load may be an input. An LED with no resistor is reported as that."""
    pins = walk(point, driver.pin.net, cross_resistance).pins
    if any(pin.device.is_led and not is_set_by_resistor(point, pin) for pin in pins):
        return False
    stated = {load.pin for load in point.loads}
    return driver.role is not PinRole.GPIO or any(
        pin in stated
        or (pin.device.role is Role.TRANSISTOR and pin.name == "B")
        or list_emitters(point.facts(pin.device))
        or pin in (find_coil(point.facts(pin.device)) or ())
        for pin in pins
    )


def _find_stated_amps(point: OperatingPoint, driver: Driver) -> float:
    """A power output has far less resistance than the one that its model assumes."""
    net, found = driver.pin.net, 0.0
    for load in (each for each in point.loads if net in (each.pin.net, each.returns)):
        supplies = (point.find_volts(end) for end in (load.pin.net, driver.high) if end in point.rails)
        volts = next(filter(None, supplies), None)
        is_power = not driver.pin.device.is_processor and not driver.pin.device.is_logic
        found += load.amps or (volts.peak / load.ohms if volts and load.ohms and is_power else 0)
    return found


def _check_pin(point: OperatingPoint, network: Network, driver: Driver, amps: float) -> Iterator[Outcome]:
    pin, chip = driver.pin, driver.pin.device
    facts = point.facts(chip)
    rated = facts.figure_of_pin(pin, "amps") or (
        facts.figure("amps") if facts.kind is PartKind.MOTOR_DRIVER else None
    )
    is_logic = chip.is_processor or (chip.is_logic and is_port(pin) and driver.role is not PinRole.OPEN_DRAIN)
    limit = rated or (_USUAL_PORT_AMPS if is_logic else None)
    if limit and amps > limit.high * 1.05:
        # Where the chip's own resistance sets the current, that rests on a guess.
        supply = max((volts.peak for net in network.rails if (volts := point.find_volts(net))), default=0)
        is_set_outside = amps * driver.ohms < supply / 2
        yield report_by_figures(
            "pin-current",
            f"{chip.ref}.{pin.number}",
            list_neighbours(point, pin),
            f"{pin} has to carry about {format_quantity(amps, 'A')}, and is rated {limit.format('A')}. "
            "Raise the resistance of its load, or switch that with a transistor.",
            limit,
            point.summarise(network, [amps]),
            proved=is_set_outside and amps > limit.high * MODEL_ERROR and not is_left_to_firmware(point, pin),
        )
    elif rated:
        yield Passed(chip, f"current of pin {pin.number}", amps, rated.high, "A", (rated,))
    elif amps > _SLIGHT_AMPS:
        yield NotChecked(chip, "output current", 'the rating of its pins ("amps" under "pins")')


def _check_total(
    point: OperatingPoint, chip: Device, sinks: bool, loads: list[tuple[float, list[DevicePin], Network]]
) -> Iterator[Outcome]:
    limit = point.facts(chip).figure("total_amps")
    # Of a counter's or a decoder's outputs only one is active.
    is_one_hot = chip.says(r"4017|4022|decade|decoder|demultiplex") and not chip.says("segment")
    amps = (max if is_one_hot else sum)([each for each, _, _ in loads])
    if not limit:
        if amps > 0.05:
            yield NotChecked(chip, "total output current", 'the rating ("totalAmps")')
    elif amps > limit.high * 1.05:
        near = (list_neighbours(point, pin)[1:3] for _, pins, _ in loads for pin in pins)
        yield report_by_figures(
            "total-current",
            chip.ref,
            (chip.ref, *(ref for refs in near for ref in refs)),
            f"With all its loads on, {chip.ref} {'sinks' if sinks else 'sources'} "
            f"{format_quantity(amps, 'A')}, and its {'ground' if sinks else 'supply'} pin is rated "
            f"{limit.format('A')}. Raise the series resistors, or add a driver.",
            limit,
            *(network.basis for _, _, network in loads),
            proved=False,
        )
    else:
        yield Passed(chip, f"total current {'sunk' if sinks else 'sourced'}", amps, limit.high, "A", (limit,))


def _check_bare_coils(point: OperatingPoint) -> Iterator[Outcome]:
    """A coil whose resistance is not known has no model, but no port can drive a relay or a motor."""
    for load in point.analysis.devices:
        facts = point.facts(load)
        if load.prefix not in ("K", "RL", "RLY", "M") or facts.get("ohms"):
            continue
        nets = [pin.net for pin in find_coil(facts) or () if point.find_network(pin.net)]
        for pin in point.analysis.on(*nets):
            if pin.device.is_processor and is_port(pin):
                yield report_by_figures(
                    "pin-current",
                    f"{pin.device.ref}.{pin.number}",
                    (pin.device.ref, load.ref),
                    f"{pin} drives the coil of {load.ref} directly, which usually takes far more than a port "
                    "can give. Switch it with a transistor, and add a flyback diode.",
                    proved=False,
                )
