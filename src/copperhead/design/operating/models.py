"""A part at direct current, as elements for the solver. Where a fact is missing, a usual figure stands in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.facts.lookup import PartFacts
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.facts.usual import load_usual_tables
from copperhead.design.operating.dividers import list_resistances
from copperhead.design.operating.solver import (
    Amplifier,
    Bipolar,
    CurrentSource,
    Diode,
    Mosfet,
    PwlElement,
    Resistor,
)
from copperhead.design.operating.surroundings import Surroundings

_LEDS = load_usual_tables()["leds"]


class PartModel(NamedTuple):
    element: PwlElement
    pins: tuple[DevicePin, ...]  # one for each of its nodes


class AmplifierUnit(NamedTuple):
    plus: DevicePin
    minus: DevicePin
    output: DevicePin


class OptocouplerUnit(NamedTuple):
    anode: DevicePin
    collector: DevicePin
    emitter: DevicePin
    cathode: DevicePin


def build_models(device: Device, surroundings: Surroundings) -> Iterator[PartModel]:
    """Yields a part's elements. A capacitor, a connector and a digital chip have none."""
    facts = surroundings.facts(device)
    for first, second, ohms in list_resistances(device, surroundings):
        yield PartModel(Resistor((first.net, second.net), ohms), (first, second))
    if (coil := find_coil(facts)) and (ohms := facts.value("ohms")):
        yield PartModel(Resistor((coil[0].net, coil[1].net), ohms), coil)
    if facts.kind is not PartKind.SUPPRESSOR:
        for anode, cathode in _list_diodes(device):
            knee, ohms = find_forward_drop(facts)
            breakdown = zener.mid if (zener := facts.figure("zener_volts")) else float("inf")
            yield PartModel(Diode((anode.net, cathode.net), knee, ohms, breakdown), (anode, cathode))
    couplers = list(list_optocouplers(device))
    for anode, cathode in () if device.junctions or couplers else list_emitters(facts):
        yield PartModel(
            Diode((anode.net, cathode.net), _LEDS["couplerKnee"], _LEDS["ohms"]), (anode, cathode)
        )
    if (lit := find_phototransistor(device)) and (amps := surroundings.find_amount(device)) is not None:
        yield PartModel(CurrentSource((lit[0].net, lit[1].net), amps), lit)
        yield PartModel(Diode((lit[1].net, lit[0].net), 0.0, 1.0), (lit[1], lit[0]))  # it saturates
    elif device.role is Role.TRANSISTOR:
        yield from _build_transistor(facts)
    if facts.kind is PartKind.SHUNT_REFERENCE:
        yield from _build_shunt_reference(facts)
    for coupler in couplers:
        gain = facts.figure("gain")
        yield PartModel(Bipolar(tuple(p.net for p in coupler), 1, gain.mid if gain else 1, 1.1, 20), coupler)
    if facts.kind is PartKind.OP_AMP:
        lower = facts.list_pins(PinRole.NEGATIVE_SUPPLY, PinRole.GROUND)[:1]
        upper = facts.list_pins(PinRole.SUPPLY)[:1]
        for unit in list_amplifier_units(device) if lower and upper else ():
            pins = (*unit, *lower, *upper)
            yield PartModel(
                Amplifier(tuple(p.net for p in pins), facts.value("output_headroom", (0.05, 0.05))), pins
            )


def find_forward_drop(facts: PartFacts) -> tuple[float, float]:
    """Gives a diode's knee and its slope."""
    device, span = facts.device, facts.value("forward_volts")
    if span:
        rated = facts.value("amps") or (0.02 if device.is_led else 0.2)
        return span[0], max((span[1] - span[0]) / rated, 0.02)
    if device.is_led:
        knee = next((row["knee"] for row in _LEDS["knees"] if device.says(row["words"])), _LEDS["knee"])
        # A larger die reaches the same drop at a higher current.
        return knee, min(_LEDS["riseVolts"] / (facts.value("amps") or 0.02), _LEDS["ohms"])
    return (0.25 if device.says("schottky") else 0.6), 1.0


def find_coil(facts: PartFacts) -> tuple[DevicePin, DevicePin] | None:
    """Finds the two pins of a relay's coil, a motor, a speaker or a buzzer."""
    device = facts.device
    named = [pin for name in facts.value("coil_pins", ()) for pin in facts.find_pins(name)]
    if not named and device.prefix in ("K", "RL", "RLY"):
        named = facts.find_pins("A1 A2") or _find_drawn_coil(device)
    pins = named or (device.pins if device.is_load else [])
    return (pins[0], pins[1]) if len(pins) == 2 else None


def find_terminals(facts: PartFacts) -> tuple[DevicePin, DevicePin, DevicePin] | None:
    """Finds a single transistor's gate, drain and source, or its base, collector and emitter."""
    device = facts.device
    if device.role is not Role.TRANSISTOR or not facts.value("polarity"):
        return None
    letters = {PartKind.BJT: "BCE", PartKind.MOSFET: "GDS"}.get(facts.kind or PartKind.CHIP, "")
    named = [device.named(letter) for letter in letters]
    if not named or any(len({pin.net for pin in pins}) != 1 for pins in named):
        return None
    return named[0][0], named[1][0], named[2][0]


def find_phototransistor(device: Device) -> tuple[DevicePin, DevicePin] | None:
    """Finds the collector and the emitter of an NPN phototransistor whose base is open."""
    collectors, emitters = device.named("C"), device.named("E")
    is_alone = sum(bool(pin.net) for pin in device.pins) == 2
    if collectors and emitters and is_alone and device.says("photo") and not device.says("PNP"):
        return collectors[0], emitters[0]
    return None


def list_emitters(facts: PartFacts) -> list[tuple[DevicePin, DevicePin]]:
    """Lists the anode and cathode of each LED in a part, which may be an optocoupler."""
    device = facts.device
    if device.is_led:
        return device.junctions
    if couplers := list(list_optocouplers(device)):
        return [(each.anode, each.cathode) for each in couplers]
    if not device.says(r"^(Isolator|Relay_SolidState):.*(opto|photo)") or device.says(r"\bAC\b|dual|quad"):
        return []
    anodes, cathodes = device.named("A|ANODE"), device.named("[CK]|CATHODE")
    if not any(pin.name not in ("", "NC") for pin in device.pins) and len(device.pins) <= 6:
        anodes, cathodes = facts.find_pins("1"), facts.find_pins("2") or facts.find_pins("3")
    return [(anodes[0], cathodes[0])] if len(anodes) == len(cathodes) == 1 else []


def list_amplifier_units(device: Device) -> list[AmplifierUnit]:
    """Lists the inputs and the output of each op-amp or comparator in a package."""
    found = []
    for unit in device.part.symbol.units:
        numbers = {pin.number for pin in device.part.symbol.unit_pins(unit)}
        pins = [pin for pin in device.pins if pin.number in numbers]
        plus, minus = ([p for p in pins if p.name in (sign, f"IN{sign}", f"{sign}IN")] for sign in "+-")
        outputs = [pin for pin in pins if pin.type in ("output", "open_collector")]
        if plus and minus and outputs:
            found.append(AmplifierUnit(plus[0], minus[0], outputs[0]))
    return found


def list_optocouplers(device: Device) -> Iterator[OptocouplerUnit]:
    """Yields each LED and its phototransistor. KiCad names none of their pins, but draws them all alike."""
    if not device.says("opto.?coupler") or device.is_powered or device.says(r"\bAC\b|triac|MOSFET|relay"):
        return
    by_number = {pin.number: pin for pin in device.pins}
    for unit in device.part.symbol.units:
        drawn = [
            pin for pin in device.part.symbol.unit_pins(unit) if pin.name.upper() != "NC" and not pin.hidden
        ]
        drawn.sort(key=lambda pin: pin.at[1])
        left, right = ([by_number[p.number] for p in drawn if p.at[0] * side > 0] for side in (-1, 1))
        if len(left) == 2 and len(right) in (2, 3):
            yield OptocouplerUnit(left[0], right[-2], right[-1], left[1])


def _list_diodes(device: Device) -> list[tuple[DevicePin, DevicePin]]:
    """Two in series have their middle on a pin of its own."""
    if len(device.junctions) == 1 and len(device.pins) == 3 and (middle := device.named("COM(MON)?")):
        return [(device.junctions[0][0], middle[0]), (middle[0], device.junctions[0][1])]
    return device.junctions


def _find_drawn_coil(relay: Device) -> list[DevicePin]:
    """KiCad draws the coil at the left, between the two leftmost pins."""
    leftmost = min((pin.at[0] for pin in relay.part.symbol.pins), default=0)
    numbers = {pin.number for pin in relay.part.symbol.pins if pin.at[0] == leftmost}
    return [pin for pin in relay.pins if pin.number in numbers]


def _build_shunt_reference(facts: PartFacts) -> Iterator[PartModel]:
    """It sinks current once its reference pin passes a threshold, as a MOSFET does."""
    volts = facts.figure("reference_volts") or facts.figure("output_volts")
    anodes, cathodes = facts.find_pins("A ANODE -"), facts.find_pins("K C CATHODE +")
    if volts and anodes and cathodes:
        pins = ((facts.find_pins("REF R") or cathodes)[0], cathodes[0], anodes[0])
        yield PartModel(Mosfet(tuple(pin.net for pin in pins), 1, volts.mid, 1.0, 3.0), pins)


def _build_transistor(facts: PartFacts) -> Iterator[PartModel]:
    if not (pins := find_terminals(facts)):
        return
    device, sign = facts.device, 1 if facts.value("polarity") == "N" else -1
    nodes = tuple(pin.net for pin in pins)
    if facts.kind is PartKind.BJT:
        gain = facts.figure("gain")
        knee = 1.3 if device.says("darlington") else 0.65
        yield PartModel(
            Bipolar(nodes, sign, gain.mid if gain else 150, knee, 0.2 / (facts.value("amps") or 0.2)), pins
        )
        return
    threshold = facts.figure("threshold_volts")
    ohms = max(facts.value("ohms") or 0.5, 0.005)
    yield PartModel(Mosfet(nodes, sign, threshold.mid if threshold else 1.5, ohms, 1 / ohms), pins)
    body = pins[:0:-1] if sign > 0 else pins[1:]
    yield PartModel(Diode(tuple(pin.net for pin in body), 0.7, 1.0), body)
