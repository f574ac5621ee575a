"""Discrete regulators: a follower whose base a resistor feeds, and a zener or a shunt reference holds."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.supplies.references import find_least_bias
from copperhead.design.facts.figure import format_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import Rail
from copperhead.design.operating.transistors import Transistor, read_transistor

_TOPIC = "bias current"
_JUNCTION_VOLTS = 0.65
_MOST_FOLLOWERS, _MOST_SENSE_OHMS = 3, 100


def check_follower_bias(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that the resistor feeds both the base and the reference, at the lowest input and full load."""
    for device in point.analysis.devices:
        if point.facts(device).kind in (PartKind.ZENER, PartKind.SHUNT_REFERENCE):
            cathodes = [pin for pin in device.named("K|C|CATHODE") if point.find_network(pin.net)]
            is_grounded = any(point.analysis.is_ground(pin.net) for pin in device.named("A|ANODE"))
            if cathodes and is_grounded and (outcome := _judge(point, cathodes[0])):
                yield outcome


def _trace_followers(point: OperatingPoint, net: str) -> tuple[list[Transistor], str]:
    """Gives the followers from a base on, and the rail that the last one feeds."""
    chain: list[Transistor] = []
    while len(chain) < _MOST_FOLLOWERS and not point.is_fixed(net):
        bases = (read_transistor(point, pin.device) for pin in point.analysis.on(net) if pin.name == "B")
        found = next(
            (each for each in bases if each and each.sign > 0 and each.drain.net in point.rails), None
        )
        if not found:
            break
        chain.append(found)
        net = found.source.net
    if chain and not point.is_fixed(net):
        ends = point.analysis.resistors(net)
        net = next((end for part, end in ends if (part.ohms or 0) <= _MOST_SENSE_OHMS), net)
    return chain, net


def _check_limit(point: OperatingPoint, emitter: str, rail: Rail) -> Outcome | None:
    """A transistor across the sense resistor takes the drive away. A divider at its base is a foldback."""
    legs = list(point.analysis.resistors(emitter)) if emitter != rail.net else []
    senses = {part: part.ohms for part, end in legs if end == rail.net and part.ohms}
    bases = [emitter, *(end for _, end in legs if len(list(point.analysis.resistors(end))) == 1)]
    gated = (read_transistor(point, pin.device) for pin in point.analysis.on(*bases) if pin.name == "B")
    limiter = next((each for each in gated if each and each.source.net == rail.net), None)
    most = sum(_JUNCTION_VOLTS / ohms for ohms in senses.values())
    if not limiter or not senses or rail.current.typical <= most:
        return None
    return report_by_figures(
        "current-limit",
        limiter.device.ref,
        (*(each.ref for each in senses), limiter.device.ref),
        f"{limiter.device.ref} limits {rail.net} to about {format_quantity(most, 'A')}, and its load is "
        f"{format_quantity(rail.current.typical, 'A')}. Lower {next(iter(senses)).ref}.",
        proved=False,
    )


def _judge(point: OperatingPoint, cathode: DevicePin) -> Outcome | None:
    device, facts = cathode.device, point.facts(cathode.device)
    chain, output = _trace_followers(point, cathode.net)
    feeds = [(part, end) for part, end in point.analysis.resistors(cathode.net) if end in point.rails]
    others = (pin.device for pin in point.analysis.on(cathode.net) if pin.device is not device)
    if not chain or output not in point.rails or len(feeds) != 1 or any(each.is_chip for each in others):
        return None
    resistor, rail = feeds[0][0], point.rails[output]
    if fault := _check_limit(point, chain[-1].source.net, rail):
        return fault
    supply, zener = point.rails[feeds[0][1]].volts, facts.figure("zener_volts")
    gains = [each.facts.figure("gain") for each in chain]
    held = zener or rail.volts
    if not supply or not held or not resistor.ohms or not all(gains):
        return NotChecked(device, _TOPIC, 'the voltages of its regulator, or the pass transistor\'s "gain"')
    base_volts = held.mid if zener else held.mid + _JUNCTION_VOLTS * len(chain)
    if zener and supply.low <= base_volts:
        return None  # it only clamps a surge
    needed = rail.current.typical
    for gain in filter(None, gains):
        needed /= gain.mid + 1
    needed += 0 if zener else find_least_bias(facts, cathode).low
    amps = max(supply.low - base_volts, 0) / resistor.ohms
    if amps >= needed:
        return Passed(device, _TOPIC, needed, amps, "A", (supply, held, *gains))
    return report_by_figures(
        "reference-bias",
        device.ref,
        (resistor.ref, device.ref, *(each.device.ref for each in chain)),
        f"From {format_quantity(supply.low, 'V')}, {resistor.ref} gives {format_quantity(amps, 'A')}. "
        f"{device.ref} ({device.value}) and the base of {chain[0].device.ref} need "
        f"{format_quantity(needed, 'A')}, so {output} sags. Lower the resistance, or raise the input.",
        supply,
        held,
        *gains,
        proved=False,
    )
