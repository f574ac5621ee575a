"""The voltage, current, gate voltage and heat of transistors."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.converters import Converter
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.ratings.stress import (
    CURRENT,
    POWER,
    VOLTAGE,
    Stress,
    find_driven_current,
    find_returned_current,
    from_load,
    from_volts,
    judge,
    measure,
    measure_current,
)
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.operating.influence import cross_resistance, list_neighbours, list_stages, walk
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.signals import State
from copperhead.design.operating.transistors import (
    Transistor,
    find_half_bridge,
    is_bootstrapped,
    list_drives,
    list_transistors,
)

_DERATING = 0.9
_USUAL_GATE_VOLTS = Figure(20, 20, (f"{MODEL_WRITTEN}: the most for usual MOSFETs",), False)
_USUAL_MAX_JUNCTION = Figure(150, 150, (f"{MODEL_WRITTEN}: a usual junction limit",), False)
_SATURATION_VOLTS, _JUNCTION_VOLTS = 0.2, 0.7
_MOST_SENSE_OHMS = 10
_HOT_RESISTANCE = 1.3  # a warm channel's, over its figure at 25 °C


def check_transistors(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each transistor against its ratings."""
    converters = {each.switch_node: each for each in point.analysis.converters}
    for device in point.analysis.devices:
        if device.role is Role.TRANSISTOR and not point.facts(device).value("polarity"):
            yield NotChecked(device, "ratings", 'its type ("kind", "polarity")')
    for transistor in list_transistors(point):
        device = transistor.device
        converter = converters.get(transistor.drain.net) or converters.get(transistor.source.net)
        volts = from_volts(_find_blocked_volts(point, transistor, converter))
        yield from judge(point, device, VOLTAGE, volts, derating=_DERATING, note=" while it is off")
        amps, watts = find_transistor_load(point, transistor)
        outcomes = list(judge(point, device, CURRENT, amps))
        yield from outcomes
        if all(isinstance(each, Passed | NotChecked) for each in outcomes):
            yield from _check_heat(point, transistor, watts)
        if transistor.is_fet:
            yield from _check_gate(point, transistor)


def _find_blocked_volts(
    point: OperatingPoint, transistor: Transistor, converter: Converter | None
) -> Figure | None:
    if converter:
        return point.find_volts(converter.output if converter.steps_up else converter.input)
    for stage in list_stages(point, transistor.device):
        return point.find_volts(stage.input)
    if transistor.is_fet and (leg := find_half_bridge(point, transistor)):
        return point.find_volts(leg.supply)
    across = point.find_across(transistor.upper.net, transistor.lower.net)
    if across and across.high > 1:
        return across.with_range(0, across.high)
    # A load with no model still leads to its supply.
    loads = (pin.device for pin in walk(point, transistor.drain.net, cross_resistance).pins)
    nets = [pin.net for load in loads if not load.is_chip and len(load.pins) <= 8 for pin in load.pins]
    supplies = [point.rails[net].volts for net in (*nets, transistor.upper.net) if net in point.rails]
    top = max(filter(None, supplies), key=lambda volts: volts.peak, default=None)
    return top.as_estimate() if top else across


def _is_in_bridge(point: OperatingPoint, transistor: Transistor) -> bool:
    """The solver knows the losses of any other, which may not be fully on."""
    return is_bootstrapped(point, transistor) or bool(find_half_bridge(point, transistor))


def _find_pass_load(point: OperatingPoint, transistor: Transistor) -> tuple[Stress, Stress] | None:
    """A discrete regulator's pass transistor carries its rail's load, across the whole drop."""
    net = transistor.lower.net
    legs = point.analysis.resistors(net) if point.find_network(net) else ()
    ends = (net, *(end for part, end in legs if (part.ohms or 0) <= _MOST_SENSE_OHMS))
    rails = (point.rails[end] for end in ends if end in point.rails and not point.rails[end].sources)
    rail = next((r for r in rails if all(stage.device is transistor.device for stage in r.fed_by)), None)
    supply = point.rails[transistor.upper.net].volts if transistor.upper.net in point.rails else None
    if not rail or not rail.volts or not supply or not 0 < rail.volts.high < supply.high - 1:
        return None
    amps, drop = from_load(rail.current), supply.high - rail.volts.high
    return amps, amps.convert(lambda each: each * drop, supply, rail.volts)


def compute_on_loss(transistor: Transistor, amps: Stress) -> Stress | None:
    """Gives what a transistor dissipates while it is fully on."""
    if not transistor.is_fet:
        return amps.convert(lambda each: each * _SATURATION_VOLTS)
    ohms = transistor.facts.figure("ohms")
    return amps.convert(lambda each: each**2 * ohms.high * _HOT_RESISTANCE, ohms) if ohms else None


def find_transistor_load(
    point: OperatingPoint, transistor: Transistor
) -> tuple[Stress | None, Stress | None]:
    """Gives a transistor's current and its loss."""
    if passed := _find_pass_load(point, transistor):
        return passed
    stages = list_stages(point, transistor.device)
    amps = (
        from_load(point.rails[stages[0].output].current)
        if stages
        else find_returned_current(point, transistor.device)
    )
    if not amps and transistor.is_fet and _is_in_bridge(point, transistor):
        amps = find_driven_current(point, transistor.device)
    if amps:
        supply, gate = (point.find_volts(pin.net) for pin in (transistor.drain, transistor.gate))
        if (
            stages
            and stages[0].output == transistor.source.net
            and supply
            and gate
            and gate.low > 1
            and gate.peak < supply.peak - 1
            and transistor.sign > 0
        ):
            drop = supply.peak - gate.peak + _JUNCTION_VOLTS  # a follower, as in a discrete regulator
            return amps, amps.convert(lambda each: each * drop, supply, gate)
        return amps, compute_on_loss(transistor, amps)
    upper, lower = transistor.upper, transistor.lower

    def compute_watts(state: State) -> float:
        drop = state.volts.get(upper.net, 0) - state.volts.get(lower.net, 0)
        return drop * state.amps.get(transistor.drain, 0)

    amps = measure_current(point, transistor.drain)
    if amps and not amps.basis.confirmed and amps.likely < CURRENT.slight:
        return None, None  # its load has no model
    if amps:  # a switch is there to be on
        amps = amps._replace(proven=max(amps.proven, amps.likely / 2))
    has_model = not transistor.is_fet or transistor.facts.figure("ohms")
    return amps, measure(point, transistor.drain, compute_watts) if has_model else None


def _check_heat(point: OperatingPoint, transistor: Transistor, watts: Stress | None) -> Iterator[Outcome]:
    device, facts = transistor.device, transistor.facts
    theta = facts.figure("theta_ja")
    if not watts and transistor.is_fet and not facts.figure("ohms"):
        yield NotChecked(device, "power rating", 'its on-resistance ("ohms")')
        return
    if not watts or not theta:
        yield from judge(point, device, POWER, watts)
        return
    limit = facts.figure("max_junction") or _USUAL_MAX_JUNCTION
    junction, most = point.ambient.high + watts.likely * theta.high, limit.high
    if junction <= most:
        yield Passed(device, "junction temperature", junction, most, "°C", (limit, theta))
        return
    yield report_by_figures(
        "power-rating",
        device.ref,
        list_neighbours(point, *device.pins),
        f"{device.ref} ({device.value}) dissipates {format_quantity(watts.likely, 'W')}. At "
        f"{theta.high:g} K/W and with no heat sink its junction reaches {junction:.0f} °C, and {most:g} °C "
        "is the most. Drive it harder, or use a larger part or a heat sink.",
        theta,
        watts.basis,
        proved=False,
    )


def _check_gate(point: OperatingPoint, transistor: Transistor) -> Iterator[Outcome]:
    device, gate, source = transistor.device, transistor.gate, transistor.source
    volts = point.find_across(gate.net, source.net)
    network = point.find_network(gate.net)
    if network and (drives := list_drives(point, transistor)):
        found = point.summarise(network, (drive for drive, _ in drives))
        volts = found and found.with_range(found.low, found.high, volts)
    if not volts or is_bootstrapped(point, transistor):
        yield NotChecked(device, "gate voltage", 'what drives the gate ("conditions")')
        return
    rated = transistor.facts.figure("gate_volts")
    limit = rated or _USUAL_GATE_VOLTS
    if volts.peak > limit.high * 1.005:
        yield report_by_figures(
            "gate-voltage",
            device.ref,
            list_neighbours(point, gate),
            f"{device.ref} ({device.value}) sees {format_quantity(volts.peak, 'V')} between gate and source, "
            f"and stands {format_quantity(limit.high, 'V')}. Clamp the gate with a zener behind a resistor, "
            "or divide its drive.",
            limit,
            volts,
        )
    elif rated or volts.peak < 8:
        yield Passed(device, "gate voltage", volts.peak, rated.high if rated else None, "V", (rated,))
    else:
        yield NotChecked(device, "gate voltage", 'the rating ("gateVolts")')
