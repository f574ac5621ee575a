"""Transistors whose channel is the wrong way round, or of the wrong type for its place.

Not reported: MOSFETs under a controller.
"""

from __future__ import annotations

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.facts.schema import PinRole
from copperhead.design.operating.influence import Control, cross_resistance, find_control, list_stages, walk
from copperhead.design.operating.models import find_coil, list_emitters
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_stages import StageKind
from copperhead.design.operating.transistors import (
    Transistor,
    find_half_bridge,
    is_bootstrapped,
    read_transistor,
)


def describe_wrong_channel(point: OperatingPoint, transistor: Transistor, control: Control) -> str:
    """Says what is wrong and how to fix it, after the part's name, or nothing."""
    if detail := _describe_bridge_half(point, transistor):
        return detail
    upper, lower = transistor.upper, transistor.lower
    is_grounded = point.analysis.is_ground(upper.net) or _is_behind_shunt(point, upper.net)
    if is_grounded and not point.analysis.is_ground(lower.net) and _is_fed(point, transistor):
        return _describe(transistor, is_swapped=transistor.sign > 0)
    if _is_positive_rail(point, lower.net) and _is_backwards_switch(point, transistor, control):
        return _describe(transistor, is_swapped=transistor.sign < 0)
    if _guards_nothing(point, transistor, control):
        return (
            f"has its source at the input ({transistor.source.net}) and is always on, so its body diode "
            "passes a reversed supply. Against reverse polarity the drain goes to the input: swap the two."
        )
    if detail := _describe_level_shifter(point, transistor):
        return detail
    if _is_driven_at_source(point, transistor):
        gate, _, source = transistor.words
        return f"has its {gate} on ground and its drive on its {source}, so it never turns on. Swap the two."
    if _is_driven_at_drain(point, transistor, control):
        gate, drain, _ = transistor.words
        return (
            f"has its drive on its {drain}, and its load on its {gate}. Check its pins against the datasheet."
        )
    return ""


def _describe(transistor: Transistor, is_swapped: bool) -> str:
    _, drain, source = transistor.words
    outcome = (
        "its body diode conducts all the time"
        if transistor.is_fet
        else "it runs backwards, with hardly any gain"
    )
    other = ("a PNP", "a P channel") if transistor.sign > 0 else ("an NPN", "an N channel")
    fix = f"Swap {drain} and {source}" if is_swapped else f"This place needs {other[transistor.is_fet]}"
    return (
        f"has its {drain} on {transistor.drain.net} and its {source} on {transistor.source.net}, so "
        f"{outcome}. {fix}."
    )


def _describe_bridge_half(point: OperatingPoint, transistor: Transistor) -> str:
    """An N channel suits the high side only where a driver floats on the leg."""
    leg = find_half_bridge(point, transistor) if transistor.is_fet else None
    if not leg or not _is_positive_rail(point, leg.supply):
        return ""
    if transistor.upper in leg.highs:
        floats = any(pin.device.is_chip for pin in point.analysis.on(*leg.nets))
        return _describe(transistor, is_swapped=transistor.sign < 0 or floats)
    return _describe(transistor, is_swapped=transistor.sign > 0) if transistor.lower in leg.lows else ""


def _is_behind_shunt(point: OperatingPoint, net: str) -> bool:
    resistors = point.analysis.resistors(net) if point.find_network(net) else ()
    return any(resistor.is_link and point.analysis.is_ground(end) for resistor, end in resistors)


def _is_positive_rail(point: OperatingPoint, net: str) -> bool:
    volts = point.find_volts(net)
    return net in point.rails and (volts.high > 0 if volts else point.analysis.is_positive(net))


def _is_fed(point: OperatingPoint, transistor: Transistor) -> bool:
    """Tells whether a load leads from the channel's lower end up to something positive."""
    net = transistor.lower.net
    if net in point.power.returns or _is_positive_rail(point, net):
        return not _has_partner(point, transistor, transistor.upper) and not is_bootstrapped(
            point, transistor
        )

    def cross_load(pin: DevicePin) -> list[DevicePin]:
        facts = point.facts(pin.device)
        if pin in (coil := find_coil(facts) or ()):
            return list(coil)
        if pin.device.is_connector:
            return pin.device.pins if len(pin.device.pins) <= 3 else []
        return [anode for anode, cathode in list_emitters(facts) if cathode is pin] or cross_resistance(pin)

    reach = walk(point, net, cross_load)
    if any(point.analysis.level(end).high < 0 for end in reach.ends) or _has_partner(
        point, transistor, transistor.lower
    ):
        return False
    is_lit = any(pin.device.is_led for pin in reach.pins)
    return any(_is_positive_rail(point, end) for end in reach.ends) or (is_lit and not reach.ends)


def _has_partner(point: OperatingPoint, transistor: Transistor, end: DevicePin) -> bool:
    """Two MOSFETs back to back block both ways."""
    pins = point.analysis.on(end.net) if not point.analysis.is_ground(end.net) else []
    others = (read_transistor(point, pin.device) for pin in pins if pin.name == end.name and pin is not end)
    return transistor.is_fet and any(
        other and other.sign == transistor.sign and other.gate.net == transistor.gate.net for other in others
    )


def _is_backwards_switch(point: OperatingPoint, transistor: Transistor, control: Control) -> bool:
    upper, lower = transistor.upper.net, transistor.lower.net
    if _has_partner(point, transistor, transistor.upper) or is_bootstrapped(point, transistor):
        return False
    if point.analysis.is_ground(upper):
        return True
    if rail := point.rails.get(upper):
        if not any(stage.device is transistor.device for stage in rail.fed_by) or len(rail.fed_by) > 1:
            # Another supply lifts the far side, and the body diode feeds this one from it.
            top, bottom = rail.volts, point.find_volts(lower)
            is_lifted = top and bottom and bottom.high > top.high + 0.3 and bottom.sources != top.sources
            return bool(rail.sources and is_lifted and transistor.is_fet)
        return control.is_switched or (transistor.sign > 0 and control.is_solved)
    pulled = walk(point, upper, cross_resistance).ends
    is_pulled_up = any(end != lower and end in point.rails for end in pulled)
    return control.is_switched and not is_pulled_up


def _guards_nothing(point: OperatingPoint, transistor: Transistor, control: Control) -> bool:
    stage = next(iter(list_stages(point, transistor.device)), None)
    if not stage or not transistor.is_fet or transistor.sign > 0 or stage.input != transistor.source.net:
        return False
    # A capacitor at the gate makes it an inrush limiter.
    is_plain = all(
        pin is transistor.gate or pin.device.is_resistor or pin.device.role is Role.DIODE
        for pin in control.reach.pins
    )
    ends = set(control.reach.ends) - {transistor.source.net, transistor.drain.net}
    if not is_plain or not ends or not all(map(point.analysis.is_ground, ends)):
        return False
    rail = point.rails[stage.input]
    while len(rail.fed_by) == 1 and rail.fed_by[0].kind is StageKind.LINK:
        if rail.fed_by[0].device.role is Role.TRANSISTOR:
            return False
        rail = point.rails[rail.fed_by[0].input]
    return bool(rail.sources)


def _describe_level_shifter(point: OperatingPoint, transistor: Transistor) -> str:
    if not transistor.is_fet or transistor.sign < 0 or transistor.gate.net not in point.rails:
        return ""
    gate = point.find_volts(transistor.gate.net)
    drain, source = (_find_pull_up(point, pin.net) for pin in (transistor.drain, transistor.source))
    if not gate or not drain or not source:
        return ""
    if source > drain + 1:
        return (
            "shifts a level with its source on the higher side, so its body diode lifts the lower one. "
            "Swap drain and source."
        )
    if drain > source + 1 and gate.mid > source + 1:
        return (
            f"shifts a level with its gate on {transistor.gate.net}, so it lifts the lower side. Put "
            f"the gate on the lower supply."
        )
    return ""


def _find_pull_up(point: OperatingPoint, net: str) -> float | None:
    ends = [end for _, end in point.analysis.resistors(net)] if point.find_network(net) else []
    return max(
        (volts.mid for end in ends if end in point.rails and (volts := point.find_volts(end))), default=None
    )


def _is_driven_at_source(point: OperatingPoint, transistor: Transistor) -> bool:
    if transistor.sign < 0 or not point.analysis.is_ground(transistor.gate.net):
        return False
    control = find_control(point, transistor.source.net, transistor.device)
    volts = point.find_volts(transistor.source.net)
    return control.is_solved and bool(control.drivers) and volts is not None and volts.low > -0.3


def _is_driven_at_drain(point: OperatingPoint, transistor: Transistor, control: Control) -> bool:
    if control.is_switched or point.find_network(transistor.source.net):
        return False
    at_gate = point.analysis.on(transistor.gate.net) if point.find_network(transistor.gate.net) else []
    is_loaded = any(pin in (find_coil(point.facts(pin.device)) or ()) or pin.device.is_led for pin in at_gate)
    reach = walk(point, transistor.drain.net, cross_resistance)
    is_driven = any(point.facts(p.device).role_of(p) in (PinRole.GPIO, PinRole.OUTPUT) for p in reach.pins)
    return is_loaded and is_driven and not any(end in point.rails for end in reach.ends)
