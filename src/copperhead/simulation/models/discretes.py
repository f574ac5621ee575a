"""Passives, switches and diodes."""

from __future__ import annotations

import math

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.parts.values import parse_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.dividers import WIRE_OHMS, list_resistances
from copperhead.design.operating.models import find_coil, find_forward_drop, find_phototransistor
from copperhead.design.operating.point import OperatingPoint
from copperhead.simulation.blocks import BlockWriter
from copperhead.simulation.models.transistors import write_transistors

_THERMAL_VOLTS = 0.025865  # at ngspice's 27 °C
_KNEE_AMPS = 1e-3
_SATURATION_VOLTS = 0.1
_DARK_OHMS = 1e10
_LEAST_POWER_LED_AMPS = 0.1


def write_discrete(writer: BlockWriter, point: OperatingPoint) -> None:
    """Writes any part that is no chip."""
    device = writer.device
    if device.is_terminal or device.role in (Role.TEST_POINT, Role.MECHANICAL):
        return
    if device.is_capacitor:
        _write_capacitor(writer)
    elif lit := find_phototransistor(device):
        _write_phototransistor(writer, *lit, point.find_amount(device))
    elif device.role is Role.TRANSISTOR:
        _write_transistor(writer)
    elif writer.facts.kind is PartKind.SUPPRESSOR:
        _write_suppressor(writer)
    elif device.junctions:
        for anode, cathode in device.junctions:
            _write_diode(writer, anode, cathode)
    elif device.says("bridge") and len(device.pins) == 4 and device.named(r"\+") and device.named("-"):
        for pin in (pin for pin in device.pins if pin.name not in ("+", "-")):
            _write_diode(writer, pin, device.named(r"\+")[0])
            _write_diode(writer, device.named("-")[0], pin)
    elif device.role in (Role.SWITCH, Role.JUMPER) and point.list_closed(device) is None:
        _write_unset_switch(writer, point)
    elif device.role is Role.INDUCTOR and not device.is_ferrite:
        _write_inductor(writer)
    else:
        _write_resistances(writer, point)


def _write_resistor(
    writer: BlockWriter, first: DevicePin | str, second: DevicePin | str, ohms: float | str
) -> None:
    writer.begin([first, second])
    writer.add("R", writer.get_node(first), writer.get_node(second), ohms)


def _write_transistor(writer: BlockWriter) -> None:
    if not write_transistors(writer):
        writer.add_gap(writer.device.pins, describe_lack_of_model(writer))


def _write_phototransistor(
    writer: BlockWriter, collector: DevicePin, emitter: DevicePin, amps: float | None
) -> None:
    if amps is None:
        gap = f'the light on {writer.device.ref} is not known. State its photocurrent in A in "settings"'
        writer.add_gap([collector, emitter], gap)
        return
    _write_resistor(writer, collector, emitter, _DARK_OHMS)
    top, bottom = writer.get_node(collector), writer.get_node(emitter)
    writer.add_current(top, bottom, f"{amps:.9g}*tanh(max(V({top})-V({bottom}),0)/{_SATURATION_VOLTS})")


def _write_resistances(writer: BlockWriter, point: OperatingPoint) -> None:
    device, facts = writer.device, writer.facts
    for first, second, ohms in list_resistances(device, point):
        _write_resistor(writer, first, second, min(device.ohms or ohms, ohms))
        if device.role is Role.POTENTIOMETER and point.find_amount(device) is None:
            writer.block.caveat = f'{device.ref} is taken at mid travel. State its position in "settings"'
    coil = find_coil(facts)
    if coil and (resistance := facts.figure("ohms")):
        writer.begin(coil)
        writer.add("R", *map(writer.get_node, coil), f"{{{writer.add_parameter('resistance', resistance)}}}")
    elif coil:
        writer.add_gap(coil, f'the resistance of {device.ref} is not known. State its fact "ohms"')
    if point.list_closed(device) is not None:
        return
    if coil:
        contacts = [pin for pin in device.pins if pin not in coil]
        writer.add_gap(contacts, f'the position of {device.ref} is not known. State it in "settings"')
    elif not writer.blocks:
        writer.add_gap(device.pins, describe_lack_of_model(writer))


def describe_lack_of_model(writer: BlockWriter) -> str:
    """Words the gap that a part with no model leaves."""
    return f'{writer.device.ref} ({writer.device.value}) has no model. State its facts, or a model as "spice"'


def _write_unset_switch(writer: BlockWriter, point: OperatingPoint) -> None:
    device = writer.device
    advice = 'State its position in "settings"'
    stages = [stage for stage in point.power.stages if stage.device is device]
    if len(stages) == 1:
        _write_resistor(writer, stages[0].input, stages[0].output, WIRE_OHMS)
        writer.block.caveat = f"{device.ref} is taken as closed. {advice}"
    elif len({pin.net for pin in device.pins if pin.net}) > 2:
        writer.add_gap(device.pins, f"the position of {device.ref} is not known. {advice}")
    elif not device.says("push|tactile|button"):
        writer.begin(device.pins).caveat = f"{device.ref} is taken as open. {advice}"


def _write_capacitor(writer: BlockWriter) -> None:
    device = writer.device
    if device.farads is None or len(device.pins) != 2:
        writer.add_gap(device.pins, describe_lack_of_model(writer))
    else:
        writer.begin(device.pins)
        writer.add("C", *map(writer.get_node, device.pins), device.farads)
    writer.block.blocks_dc = len(device.pins) == 2


def _write_inductor(writer: BlockWriter) -> None:
    device, value = writer.device, parse_quantity(writer.device.value.replace("_", " "))
    if len(device.pins) != 2:
        writer.add_gap(device.pins, describe_lack_of_model(writer))
        return
    first, second = map(writer.get_node, device.pins)
    writer.begin(device.pins)
    if value and (value.unit == "H" or (not value.unit and value.amount < 1)):
        writer.add("L", first, first := writer.make_name("x"), float(value.amount))
    else:
        writer.add_gap(device.pins, f"the inductance of {device.ref} cannot be read from its value")
        writer.block.blocks_dc = True
        writer.begin(device.pins)
    writer.add("R", first, second, writer.facts.value("ohms") or WIRE_OHMS)


def _write_diode(writer: BlockWriter, anode: DevicePin, cathode: DevicePin) -> None:
    facts, device = writer.facts, writer.device
    zener, forward = facts.figure("zener_volts"), facts.figure("forward_volts")
    if facts.kind is PartKind.ZENER and not zener:
        writer.add_gap(
            [anode, cathode], f'the voltage of {device.ref} is not known. State its fact "zenerVolts"'
        )
    knee, ohms = find_forward_drop(facts)
    rated = facts.value("amps") or (0.02 if device.is_led else 0.2)
    amps = max(_KNEE_AMPS, rated / 20) if device.is_led and rated >= _LEAST_POWER_LED_AMPS else _KNEE_AMPS
    if forward and forward.low == forward.high:  # datasheets give a lone figure at the rated current
        amps = min(rated, 0.02) if device.is_led else rated
    emission = max(2, knee / 1.1) if device.is_led else max(1, knee / 0.45)
    if forward:  # the junction itself accounts for a part of the slope
        ohms = max(ohms - emission * _THERMAL_VOLTS * math.log(rated / amps) / rated, 0.01)
    writer.begin([anode, cathode])
    # A green LED may drop 2 V or 3 V, and one whose colour is not said, anything between.
    doubt = 1.6 if device.is_led and not forward and not device.says("red|white|blue") else 1.25
    volts = writer.add_parameter("forward voltage", forward and forward.with_range(knee, knee), knee, doubt)
    slope = writer.add_parameter(
        "series resistance", forward and forward.with_range(ohms, ohms), ohms, 2 if forward else 20
    )
    card = f"IS={{{amps:g}*exp(-{volts}/{emission * _THERMAL_VOLTS:g})}} N={emission:g} RS={{{slope}}} CJO=2p"
    if zener:
        card += f" BV={{{writer.add_parameter('Zener voltage', zener, doubt=1.25)}}} IBV=5m"
    writer.add("D", writer.get_node(anode), writer.get_node(cathode), writer.add_model("D", card))


def _write_suppressor(writer: BlockWriter) -> None:
    """One whose breakdown voltage is not known is taken to stay below it."""
    device, breakdown = writer.device, writer.facts.figure("zener_volts")
    for index, pin in enumerate(device.pins):
        for far in (far for far in device.across(pin) if far in device.pins[:index] and len(device.pins) > 2):
            _write_resistor(writer, pin, far, WIRE_OHMS)
    if len(device.pins) != 2:
        return
    if device.junctions and not writer.facts.value("bidirectional"):
        _write_diode(writer, *device.junctions[0])
    elif breakdown:
        writer.begin(device.pins)
        limit, volts = writer.add_parameter("breakdown voltage", breakdown), writer.format_volts(*device.pins)
        first, second = map(writer.get_node, device.pins)
        writer.add_current(first, second, f"max({volts}-{limit},0)+min({volts}+{limit},0)")
