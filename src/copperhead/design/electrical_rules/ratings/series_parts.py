"""Parts that carry a supply's current: fuses, inductors, beads, connectors, switches and relays."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from copperhead.design.analysis.converters import Converter
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.parts.values import parse_quantity
from copperhead.design.electrical_rules.ratings.stress import (
    CURRENT,
    VOLTAGE,
    Stress,
    find_current,
    find_driven_current,
    from_load,
    from_volts,
    get_likely,
    judge,
)
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import Figure
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.influence import list_neighbours, list_stages
from copperhead.design.operating.models import find_coil
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import USUAL_EFFICIENCY, USUAL_RIPPLE

_HOLD_LOSS_PER_KELVIN, _HOLD_RATED_AT = 0.01, 24  # a resettable fuse's usual curve
_PULL_IN, _MOST_COIL = 0.75, 1.35  # usual shares of a coil's voltage


def check_fuses(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that each fuse holds its load, and can break its supply."""
    for fuse in (each for each in point.analysis.devices if each.role is Role.FUSE):
        share, note = 1.0, ""
        if fuse.says("poly|PTC|resettable") and point.ambient.high > _HOLD_RATED_AT + 1:
            share = max(1 - _HOLD_LOSS_PER_KELVIN * (point.ambient.high - _HOLD_RATED_AT), 0.2)
            note = f" at {point.ambient.format('°C')}, where a resettable fuse holds less"
        yield from judge(point, fuse, CURRENT, find_current(point, fuse), derating=share, note=note)
        if point.facts(fuse).figure("volts"):
            supplies = filter(None, (from_volts(point.find_volts(pin.net)) for pin in fuse.pins))
            volts = max(supplies, key=get_likely, default=None)
            yield from judge(point, fuse, VOLTAGE, volts, note=" once it has opened")


def check_inductors(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks the current of each bead and inductor; in a converter, the peak."""
    converters = {each.inductor: each for each in point.analysis.converters}
    for device in (each for each in point.analysis.devices if each.role is Role.INDUCTOR):
        if converter := converters.get(device):
            blame = (converter.chip.ref,) if converter.chip else ()
            amps = find_peak_current(point, converter)
            yield from judge(point, device, CURRENT, amps, note=" at the peak of its ripple", blame=blame)
        elif amps := find_current(point, device):
            yield from judge(point, device, CURRENT, amps)


def check_contacts(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks the connectors of sources and loads, their relays, and the power switches."""
    carried: dict[Device, list[Stress]] = defaultdict(list)
    for source in point.power.sources:
        if source.pin.net in point.rails and source.volts:
            carried[source.pin.device].append(
                _share(source.pin, from_load(point.rails[source.pin.net].current))
            )
    for load in point.loads:
        volts = point.find_volts(load.pin.net)
        if not load.amps and (driven := find_driven_current(point, load.pin.device)):
            carried[load.pin.device].append(_share(load.pin, driven))
        elif amps := load.amps or (volts.peak / load.ohms if volts and load.ohms else 0):
            carried[load.pin.device].append(_share(load.pin, Stress(amps, amps, Figure(0, 0))))
            for pin in point.analysis.on(load.pin.net, load.returns):
                facts = point.facts(pin.device)
                is_private = pin.net not in point.rails or not point.rails[pin.net].fed_by
                if facts.kind is PartKind.RELAY and is_private and pin not in (find_coil(facts) or ()):
                    carried[pin.device].append(_share(pin, Stress(amps, 0, Figure(0, 0))))
    for device in point.analysis.devices:
        if device in carried and (device.is_connector or point.facts(device).kind is PartKind.RELAY):
            amps_of_pin = max(carried[device], key=get_likely)
            yield from judge(point, device, CURRENT, amps_of_pin, note=" on one contact")
        elif device.role is Role.SWITCH and list_stages(point, device):
            yield from judge(point, device, CURRENT, find_current(point, device))


def check_relay_coils(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that each relay's coil suits its supply."""
    for relay in point.analysis.devices:
        facts = point.facts(relay)
        if facts.kind is not PartKind.RELAY or not (coil := find_coil(facts)):
            continue
        rated, volts = facts.figure("coil_volts"), _find_coil_volts(point, *coil)
        if not rated or not volts:
            yield NotChecked(relay, "coil voltage", 'the coil\'s voltage ("coilVolts"), or its supply')
        elif volts.low < rated.low * _PULL_IN or volts.high > rated.high * _MOST_COIL:
            is_low = volts.low < rated.low * _PULL_IN
            yield report_by_figures(
                "coil-voltage",
                relay.ref,
                list_neighbours(point, *coil),
                f"{relay.ref} has a {rated.format('V')} coil and gets {volts.format('V')}, so it "
                f"{'may not pull in' if is_low else 'overheats'}. Choose the coil for that supply.",
                rated,
                volts,
                proved=volts.high < rated.low * 0.6 or volts.low > rated.high * 1.8,
            )
        else:
            yield Passed(relay, "coil voltage", volts.high, rated.high * _MOST_COIL, "V", (rated,))


def _share(pin: DevicePin, amps: Stress) -> Stress:
    count = Counter(each.net for each in pin.device.pins)[pin.net]
    return amps.convert(lambda each: each / count)


def _find_coil_volts(point: OperatingPoint, first: DevicePin, second: DevicePin) -> Figure | None:
    """With no resistor in line, the coil gets its rail."""
    pins = point.analysis.on(*(pin.net for pin in (first, second) if point.find_network(pin.net)))
    if any(pin.device.is_resistor and (pin.device.ohms or 0) < 500 for pin in pins):
        across = point.find_across(first.net, second.net) if point.facts(first.device).get("ohms") else None
        return (
            across.with_range(across.peak, across.peak).as_estimate() if across and across.peak > 1 else None
        )
    rails = [point.rails[pin.net].volts for pin in (first, second) if pin.net in point.rails]
    if not rails:
        feeds = (
            far.net for pin in pins if pin.device.role is Role.TRANSISTOR for far in pin.device.across(pin)
        )
        rails = [point.rails[net].volts for net in feeds if net in point.rails]
    return rails[0] if len(rails) == 1 and rails[0] and rails[0].low > 0 else None


def find_peak_current(point: OperatingPoint, converter: Converter) -> Stress | None:
    """Works out the peak current in a converter's inductor."""
    supply, output = point.find_volts(converter.input), point.find_volts(converter.output)
    if not supply or not output or min(supply.low, output.low) <= 0 or converter.output not in point.rails:
        return None
    amps = from_load(point.rails[converter.output].current)
    low, high = (supply.low, output.mid) if converter.steps_up else (output.mid, supply.high)
    if converter.steps_up:
        amps = amps.convert(lambda each: each * max(high / low, 1), supply, output)
        amps = amps._replace(likely=amps.likely / USUAL_EFFICIENCY.mid)
    hertz = point.facts(converter.chip).figure("hertz") if converter.chip else None
    henries = parse_quantity(converter.inductor.value.replace("_", " "))
    ripple = amps.likely * USUAL_RIPPLE
    if hertz and hertz.high and henries and 0 < henries.amount < 0.1:
        ripple = max(low * (1 - low / high), 0) / (float(henries.amount) * hertz.high)
    # At a light load the current falls to zero in each cycle, and its peak is lower.
    peak = amps.likely + ripple / 2 if ripple < 2 * amps.likely else (2 * amps.likely * ripple) ** 0.5
    return amps._replace(likely=peak)
