"""The bias current of each shunt reference, such as a TL431 or an LM4040.

The bias of one that drives an optocoupler is not judged.
"""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.electrical_rules.supplies.set_points import compare_with_name
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.facts.lookup import PartFacts
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.dividers import find_divider
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import SetPoint
from copperhead.design.operating.power_paths import (
    list_downstream,
)
from copperhead.words import join_and

_TOPIC = "bias current"
_USUAL = f"{MODEL_WRITTEN}: a usual shunt reference"
_ADJUSTABLE_AMPS = Figure(4e-4, 0.1, (_USUAL,), False)
_FIXED_AMPS = Figure(5e-5, 0.015, (_USUAL,), False)


def check_shunt_references(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks the current that its series resistor leaves to each, over the range of the supply."""
    for device in point.analysis.devices:
        facts = point.facts(device)
        cathodes, anodes = device.named(r"K|C|CATHODE|\+"), device.named("A|ANODE|-")
        if facts.kind is not PartKind.SHUNT_REFERENCE or not cathodes or not anodes or not cathodes[0].net:
            continue
        if _is_swapped(point, cathodes[0]):
            detail = (
                f"{device.ref} ({device.value}) has its cathode on the divider and its reference pin on "
                "what it should control, so the loop is open. Swap the two; makers' pinouts differ."
            )
            yield report_by_figures("reference-bias", device.ref, (device.ref,), detail, proved=False)
            continue
        aim = _find_aim(point, facts, cathodes[0]) if point.analysis.is_ground(anodes[0].net) else None
        if aim:
            yield compare_with_name(point, device, cathodes[0].net, aim)
        outcome = _judge(point, facts, cathodes[0], aim.volts) if aim else None
        yield outcome or NotChecked(device, _TOPIC, "its voltage, or that of a supply behind one resistor")


def find_least_bias(facts: PartFacts, cathode: DevicePin) -> Figure:
    """Gives the current that a shunt reference needs to regulate, as the low end of a figure."""
    return facts.figure_of_pin(cathode, "draws") or _get_usual_amps(facts)


def _get_usual_amps(facts: PartFacts) -> Figure:
    return _ADJUSTABLE_AMPS if facts.device.named("REF|R") else _FIXED_AMPS


def _is_swapped(point: OperatingPoint, cathode: DevicePin) -> bool:
    """Its cathode is on a bare divider, while its reference pin has a load and no divider."""
    analysis, taps = point.analysis, cathode.device.named("REF|R")
    if (
        not taps
        or taps[0].net == cathode.net
        or not all(point.find_network(p.net) for p in (cathode, taps[0]))
    ):
        return False
    is_bare, is_divided = [], []
    for pin in (cathode, taps[0]):
        others = (each.device for each in analysis.on(pin.net) if each is not pin)
        is_bare.append(all(each.is_resistor or each.is_capacitor for each in others))
        is_divided.append(any(analysis.is_ground(end) for _, end in analysis.resistors(pin.net)))
    return is_bare == is_divided == [True, False]


def _find_aim(point: OperatingPoint, facts: PartFacts, cathode: DevicePin) -> SetPoint | None:
    taps = [pin for pin in facts.device.named("REF|R|FB|ADJ") if pin.net]
    own = facts.figure("reference_volts") or facts.figure("output_volts")
    if not own or not taps or taps[0].net == cathode.net:
        return SetPoint(own) if own else None
    analysis = point.analysis
    divider = find_divider(point, taps[0].net, lambda net: net == cathode.net or analysis.is_rail(net))
    if not divider or not all(net == cathode.net or analysis.is_ground(net) for net in divider.shares):
        return None
    share = divider.shares.get(cathode.net)
    return (
        SetPoint(own.with_range(own.low / share, own.high / share, divider.basis), divider) if share else None
    )


def _judge(point: OperatingPoint, facts: PartFacts, cathode: DevicePin, volts: Figure) -> Outcome | None:
    device, analysis, net = facts.device, point.analysis, cathode.net
    rail = point.rails.get(net)
    feeds = [
        (part.ohms, part, supply)
        for part, end in analysis.resistors(net)
        if part.ohms
        and end in point.rails
        and (supply := point.rails[end].volts)
        and end not in list_downstream(point, net)
    ]
    if not feeds:
        is_stiff = rail and (
            rail.sources or any(s.device is not device and not s.device.is_resistor for s in rail.fed_by)
        )
        if not rail or not is_stiff or not rail.volts or rail.volts.high <= volts.high * 1.05:
            return None
        detail = (
            f"{device.ref} holds {volts.format('V')}, and sits on {net} ({rail.volts.format('V')}) with no "
            "series resistor. Add one."
        )
        return report_by_figures(
            "reference-bias", device.ref, (device.ref,), detail, volts, rail.volts, proved=False
        )
    if any(pin.device.role is Role.DIODE and pin.device is not device for pin in analysis.on(net)):
        return None
    least = sum((supply.low - volts.mid) / ohms for ohms, _, supply in feeds)
    most = sum((supply.high - volts.mid) / ohms for ohms, _, supply in feeds)
    least -= sum(
        volts.mid / part.ohms
        for part, end in analysis.resistors(net)
        if part.ohms and analysis.is_ground(end)
    )
    if rail:
        chips = (load for load in rail.loads if len(load.refs) == 1 and load.refs != (device.ref,))
        least -= sum(load.current.typical for load in chips if not analysis.device[load.refs[0]].is_resistor)
    needed, rated = find_least_bias(facts, cathode), facts.figure("amps") or _get_usual_amps(facts)
    if needed.low <= least and most <= rated.high:
        return Passed(device, _TOPIC, most, rated.high, "A", (rated,))
    refs = tuple(part.ref for _, part, _ in feeds)
    if most > rated.high:
        fault = f"up to {format_quantity(most, 'A')}, and it takes {format_quantity(rated.high, 'A')}. Raise"
    else:
        fault = (
            f"{format_quantity(max(least, 0), 'A')}, and it needs {format_quantity(needed.low, 'A')} to "
            "regulate. Lower"
        )
    detail = f"Through {join_and(refs)}, {device.ref} ({device.value}) gets {fault} the resistance."
    basis = (volts, rated if most > rated.high else needed, *(supply for *_, supply in feeds))
    return report_by_figures(
        "reference-bias",
        device.ref,
        (*refs, device.ref),
        detail,
        *basis,
        proved=most > rated.high and not rail,
    )
