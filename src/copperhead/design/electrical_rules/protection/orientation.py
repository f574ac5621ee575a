"""LEDs that no state can light, and single diodes that face against their like.

Not reported: a key matrix with all of its diodes reversed, which the firmware can scan.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.wiring.polarity import describe_reversal
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.influence import cross_resistance, list_neighbours, walk
from copperhead.design.operating.models import list_emitters, list_optocouplers
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.transistors import read_transistor

_MOST_ON_A_CHANNEL = 6  # pins on a net that is a channel's own


def check_dark_leds(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that something can feed each LED's anode, and that something can sink its cathode."""
    for device in point.analysis.devices:
        emitters = [pair for pair in list_emitters(point.facts(device)) if pair[0].net and pair[1].net]
        if not emitters or describe_reversal(point.analysis, device) or device.says("revers|polarity|fault"):
            continue
        is_dead = {
            pin: not _can_pass(point, pin, upward=pin is pair[0])
            for pair in dict.fromkeys(emitters)
            for pin in pair
        }
        dark = [
            pair
            for pair in emitters
            if (is_dead[pair[0]] or is_dead[pair[1]]) and not _is_opposed(point, *pair)
        ]
        if not dark:
            yield Passed(device, "polarity")
            continue
        anode, cathode = dark[0]
        end, name, verb = (anode, "anode", "feed") if is_dead[anode] else (cathode, "cathode", "sink")
        fix = "Use the part with the other common electrode" if emitters[1:] else "Swap the two connections"
        yield report_by_figures(
            "reversed-polarity",
            device.ref,
            list_neighbours(point, end),
            f"Nothing can {verb} the {name} of {device.ref} ({device.value}) on {end.net}, so its LED never "
            f"lights. {fix}, or correct what drives it.",
            proved=False,
        )


def check_bypassed_leds(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that a diode across an LED faces against it."""
    for device in point.analysis.devices:
        for anode, cathode in list_emitters(point.facts(device)):
            net = min(anode.net, cathode.net, key=point.is_fixed)
            for diode in (pin.device for pin in point.analysis.on(net) if not point.is_fixed(net)):
                is_parallel = any((a.net, k.net) == (anode.net, cathode.net) for a, k in diode.junctions)
                if is_parallel and point.facts(diode).kind is PartKind.DIODE:
                    yield report_by_figures(
                        "reversed-polarity",
                        diode.ref,
                        (diode.ref, device.ref),
                        f"{diode.ref} lies across the LED of {device.ref} and faces the same way, so it "
                        "takes all the current. Swap the two connections of the one that is reversed.",
                        proved=False,
                    )


def check_key_matrix(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that each key's diode points the same way as the others on its row and its column."""
    keys = {diode: ends for diode in point.analysis.devices if (ends := _trace_key(point, diode))}
    starts, stops = (Counter(ends[side] for ends in keys.values()) for side in (0, 1))
    for diode, (start, stop, switch) in keys.items():
        if (
            starts[start] == stops[stop] == 1
            and min(stops[start], starts[stop]) >= 1
            and stops[start] + starts[stop] > 2
        ):
            yield report_by_figures(
                "reversed-polarity",
                diode.ref,
                (diode.ref, switch),
                f"{diode.ref} conducts from {start} to {stop}, against the other diodes of the matrix, so "
                f"{switch} never registers. Swap the two connections.",
                proved=False,
            )
        else:
            yield Passed(diode, "polarity")


def check_repeated_diodes(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that diodes with like parts at their two ends all face the same way."""
    groups: dict[tuple[str, Hashable, Hashable], list[Device]] = defaultdict(list)
    for device in point.analysis.devices:
        if len(device.junctions) == 1 and all(pin.net for pin in device.junctions[0]):
            anode, cathode = device.junctions[0]
            if not _trace_key(point, device) and not _is_opposed(point, anode, cathode):
                groups[device.value, _describe_end(point, anode), _describe_end(point, cathode)].append(
                    device
                )
    for (value, at_anode, at_cathode), (diode, *others) in groups.items():
        opposite = groups.get((value, at_cathode, at_anode), [])
        if not others and len(opposite) >= 2 and not describe_reversal(point.analysis, diode):
            yield report_by_figures(
                "reversed-polarity",
                diode.ref,
                (diode.ref,),
                f"{diode.ref} faces the other way than {opposite[0].ref} and {opposite[1].ref}, which are "
                "wired alike. Swap the two connections.",
                proved=False,
            )


def check_clamp_diodes(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that a diode from a stated signal to ground or to a supply does not conduct at rest."""
    for pin, volts in point.signals.items():
        reach = walk(point, pin.net, cross_resistance)
        if volts.high - volts.low < 1.5 or not any(each.device.is_chip for each in reach.pins):
            continue
        for each in (each for each in reach.pins if point.facts(each.device).kind is PartKind.DIODE):
            diode = each.device
            if len(diode.pins) != 2 or not diode.junctions or _is_opposed(point, *diode.junctions[0]):
                continue
            anode, cathode = diode.junctions[0]
            supply = point.find_volts(anode.net) if anode.net in point.rails else None
            is_shorted = point.analysis.is_ground(cathode.net) and volts.low >= 0
            if is_shorted or (supply and supply.low > volts.low + 1.5):
                yield report_by_figures(
                    "reversed-polarity",
                    diode.ref,
                    (diode.ref,),
                    f"The clamp diode {diode.ref} conducts from {anode.net} to {cathode.net}, and holds the "
                    f""
                    f"signal from {pin}. Swap the two connections.",
                    proved=False,
                )


def check_phototransistors(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that each optocoupler's collector is above its emitter."""
    for device in point.analysis.devices:
        for unit in list_optocouplers(device):
            across = (
                point.find_across(unit.emitter.net, unit.collector.net)
                if unit.emitter.net and unit.collector.net
                else None
            )
            is_grounded = point.analysis.is_ground(unit.collector.net) and not _has_negative_rail(point)
            if is_grounded or (across and across.high > 1 and across.low > -0.1):
                yield report_by_figures(
                    "reversed-transistor",
                    f"{device.ref}.{unit.collector.number}",
                    (device.ref,),
                    f"{device.ref} ({device.value}) has its emitter, pin {unit.emitter.number}, above its "
                    f"collector, pin {unit.collector.number}, so it has hardly any gain. Swap the two.",
                    proved=False,
                )


def _has_negative_rail(point: OperatingPoint) -> bool:
    return any(
        rail.volts.low < 0 if rail.volts else point.analysis.level(net).high < 0
        for net, rail in point.rails.items()
    )


def _can_pass(point: OperatingPoint, start: DevicePin, upward: bool) -> bool:
    """Follows the current's path away from an LED. What is not understood may pass it."""

    def cross(pin: DevicePin) -> list[DevicePin]:
        device = pin.device
        if transistor := read_transistor(point, device):
            return [each for each in (transistor.drain, transistor.source) if pin is not transistor.gate]
        if emitters := list_emitters(point.facts(device)):
            return [a if upward else k for a, k in emitters if pin is (k if upward else a)]
        return cross_resistance(pin)

    def may_drive(pin: DevicePin) -> bool:
        device, facts = pin.device, point.facts(pin.device)
        if cross(pin) or read_transistor(point, device) or any(pin in pair for pair in list_emitters(facts)):
            return False
        if device.is_chip and facts.role_of(pin) is PinRole.OPEN_DRAIN:
            return not upward
        return device.role is not Role.TEST_POINT

    reach = walk(point, start.net, cross)
    analysis = point.analysis
    if upward:
        has_end = any(not analysis.is_ground(end) or _has_negative_rail(point) for end in reach.ends)
    else:  # into a supply the current can come only from a higher one
        tops = (point.find_volts(end) for end in reach.ends)
        has_end = any(
            not volts or volts.high < point.highest_volts - 1.5 or volts.high <= 0 for volts in tops
        )
    return has_end or any(map(may_drive, reach.pins)) or (not reach.ends and len(reach.pins) < 2)


def _is_opposed(point: OperatingPoint, anode: DevicePin, cathode: DevicePin) -> bool:
    net = min(anode.net, cathode.net, key=lambda net: len(point.analysis.nets[net].pins))
    pairs = (
        pair
        for pin in point.analysis.on(net)
        if pin.device.is_led == anode.device.is_led
        for pair in pin.device.junctions
    )
    return any((k.net, a.net) == (anode.net, cathode.net) for a, k in pairs)


def _trace_key(point: OperatingPoint, diode: Device) -> tuple[str, str, str] | None:
    """Gives the lines from which and to which a key conducts, and its switch."""
    if diode.role is not Role.DIODE or len(diode.junctions) != 1:
        return None
    anode, cathode = diode.junctions[0]
    for pin in (pin for pin in (anode, cathode) if point.find_network(pin.net)):
        others = [each for each in point.analysis.on(pin.net) if each is not pin]
        if len(others) == 1 and others[0].device.role is Role.SWITCH:
            switch = others[0].device
            lines = {each.net for each in switch.pins} - {"", pin.net}
            if len(lines) == 1:
                return (
                    (lines.pop(), cathode.net, switch.ref)
                    if pin is anode
                    else (anode.net, lines.pop(), switch.ref)
                )
    return None


def _describe_end(point: OperatingPoint, pin: DevicePin) -> Hashable:
    reach = walk(point, pin.net, cross_resistance)
    if len(reach.pins) > 2 * _MOST_ON_A_CHANNEL:
        return pin.net
    parts = (
        (
            each.device.part.symbol.lib_id,
            each.name if each.device.role is Role.TRANSISTOR else "",
            each.net == pin.net,
        )
        for each in reach.pins
        if each is not pin
    )
    return tuple(sorted(parts)), tuple(sorted(reach.ends))
