"""The current and the reverse voltage of diodes and bridges, and the power of zeners."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.converters import Converter
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.electrical_rules.ratings.stress import (
    CURRENT,
    POWER,
    VOLTAGE,
    Stress,
    find_current,
    from_load,
    from_volts,
    judge,
    measure,
)
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, report_by_figures
from copperhead.design.electrical_rules.wiring.polarity import describe_reversal
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.influence import list_neighbours, list_stages
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_stages import Stage

_DERATING = 0.9
_SLOW_RECTIFIER = r"\b(1N400\d|1N540\d|1N539\d|SM400\d|M[1-7]|S[1-3][ABDGJKM])\b"
_KNEE_MARGIN = 1.05  # a zener only leaks up to about here
UNDER_PWM = "a load under PWM, the worst for a flyback diode"
_FLYBACK_DUTY = 0.5  # the most of a load's current that its diode carries on average


def check_diodes(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each rectifier's mean current and reverse voltage."""
    converters = {each.diode: each for each in point.analysis.converters}
    for device in point.analysis.devices:
        if device.says("bridge") and device.prefix in ("D", "BR") and (plus := device.named(r"\+")):
            yield from _check_bridge(point, device, plus[0].net)
        elif point.facts(device).kind is not PartKind.DIODE or describe_reversal(point.analysis, device):
            continue
        elif device in converters:
            yield from _check_rectifier(point, device, converters[device])
        elif len(device.junctions) == 1 and all(pin.net for pin in device.junctions[0]):
            anode, cathode = device.junctions[0]
            yield from judge(point, device, CURRENT, find_mean_current(point, device))
            reverse = from_volts(_find_reverse_volts(point, anode, cathode))
            yield from judge(point, device, VOLTAGE, reverse, derating=_DERATING, note=" in reverse")


def check_zeners(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that something limits each zener's current to what it can dissipate."""
    for device in point.analysis.devices:
        facts = point.facts(device)
        if facts.kind is not PartKind.ZENER or len(device.junctions) != 1:
            continue
        anode, cathode = device.junctions[0]
        if not anode.net or not cathode.net or describe_reversal(point.analysis, device):
            continue
        if not (zener := facts.figure("zener_volts")):
            yield NotChecked(device, "power rating", 'the zener voltage (in the value, or "zenerVolts")')
        elif point.find_network(anode.net) or point.find_network(cathode.net):
            yield from _check_clamp(point, anode, cathode, zener)
        else:
            yield from _check_on_rail(point, anode, cathode, zener)


def find_mean_current(point: OperatingPoint, diode: Device) -> Stress | None:
    """Gives the mean forward current of a converter's rectifier, a flyback diode or a diode in series."""
    if converter := next((each for each in point.analysis.converters if each.diode is diode), None):
        return _find_rectified_current(point, converter)
    flyback = _find_flyback_current(point, *diode.junctions[0]) if len(diode.junctions) == 1 else None
    return flyback or find_current(point, diode)


def find_dropper_current(point: OperatingPoint, stage: Stage) -> Stress | None:
    """Gives the current of a resistor that feeds a rail which a zener holds."""
    supply, held = (point.rails[net].volts for net in (stage.input, stage.output))
    if not supply or not held or not stage.device.ohms or stage.device.is_link:
        return None
    kinds = {point.facts(pin.device).kind for pin in point.analysis.on(stage.output)}
    if kinds.isdisjoint((PartKind.ZENER, PartKind.SHUNT_REFERENCE)):
        return None
    amps = max(supply.peak - held.peak, 0) / stage.device.ohms
    return Stress(amps, amps, supply.with_range(0, 0, held))


def _check_clamp(
    point: OperatingPoint, anode: DevicePin, cathode: DevicePin, zener: Figure
) -> Iterator[Outcome]:
    watts = measure(point, cathode, lambda state: max(state.amps.get(cathode, 0), 0) * zener.mid)
    yield from judge(point, anode.device, POWER, watts, derating=0.8)
    forward = measure(point, anode, lambda state: max(state.amps.get(anode, 0), 0))
    reverse = point.find_across(cathode.net, anode.net)
    is_shunt = not point.find_network(anode.net) or not point.find_network(cathode.net)
    if is_shunt and forward and forward.likely > 1e-6 and reverse and reverse.high < 0.1:
        yield report_by_figures(
            "reversed-polarity",
            anode.device.ref,
            list_neighbours(point, anode, cathode),
            f"The zener {anode.device.ref} has its anode on {anode.net} and its cathode on {cathode.net}, so "
            f"it conducts forwards and holds 0.7 V, not {format_quantity(zener.mid, 'V')}. "
            "Swap the two connections.",
            proved=False,
        )


def _check_on_rail(
    point: OperatingPoint, anode: DevicePin, cathode: DevicePin, zener: Figure
) -> Iterator[Outcome]:
    device = anode.device
    rail = point.rails.get(cathode.net) or point.rails.get(anode.net)
    across = point.find_across(cathode.net, anode.net)
    for stage in rail.fed_by if rail else ():
        if rail and (amps := find_dropper_current(point, stage)):
            spare = amps._replace(proven=0 if rail.current.unknown else amps.proven - rail.current.peak)
            spare = spare._replace(likely=max(amps.likely - rail.current.proven, 0))
            yield from judge(point, device, POWER, spare.convert(zener.mid.__mul__, zener), derating=0.8)
            return
    if across and across.high > zener.mid * _KNEE_MARGIN:
        yield report_by_figures(
            "zener-conducts",
            device.ref,
            list_neighbours(point, anode, cathode),
            f"The zener {device.ref} conducts from {format_quantity(zener.mid, 'V')}, and lies across "
            f"{across.format('V')} ({cathode.net}) with no resistor in series, so it burns. "
            "Choose a zener above that voltage, or feed it through a resistor.",
            zener,
            across,
            proved=across.high > zener.high * _KNEE_MARGIN,
        )
    else:
        yield from judge(point, device, POWER, Stress(0, 0, across) if across else None)


def _check_bridge(point: OperatingPoint, device: Device, plus: str) -> Iterator[Outcome]:
    rail = point.rails.get(plus)
    yield from judge(point, device, CURRENT, from_load(rail.current) if rail else None)
    yield from judge(point, device, VOLTAGE, from_volts(point.find_volts(plus)), derating=_DERATING)


def _find_rectified_current(point: OperatingPoint, converter: Converter) -> Stress | None:
    supply, output = point.find_volts(converter.input), point.find_volts(converter.output)
    if not (rail := point.rails.get(converter.output)):
        return None
    if converter.steps_up:
        return from_load(rail.current)
    if not supply or not output or not supply.peak:
        return None
    off = max(1 - output.mid / supply.peak, 0) if output.mid > 0 else 1
    return from_load(rail.current).convert(lambda each: each * off, supply, output)


def _check_rectifier(point: OperatingPoint, diode: Device, converter: Converter) -> Iterator[Outcome]:
    supply, output = point.find_volts(converter.input), point.find_volts(converter.output)
    blame = (converter.chip.ref,) if converter.chip else ()
    amps = _find_rectified_current(point, converter)
    reverse = from_volts(output if converter.steps_up else supply)
    yield from judge(point, diode, CURRENT, amps, note=" on average", blame=blame)
    yield from judge(point, diode, VOLTAGE, reverse, derating=_DERATING, note=" in reverse", blame=blame)
    if converter.chip and converter.chip.is_regulator and diode.says(_SLOW_RECTIFIER):
        yield report_by_figures(
            "slow-rectifier",
            diode.ref,
            (diode.ref, *blame),
            f"{diode.ref} ({diode.value}) is a mains rectifier, which takes microseconds to turn off and "
            f"overheats on the switch node of {converter.chip.ref}. Use a Schottky or an ultrafast diode.",
            proved=False,
        )


def _find_flyback_current(point: OperatingPoint, anode: DevicePin, cathode: DevicePin) -> Stress | None:
    for load in point.loads:
        if {load.pin.net, load.returns} == {anode.net, cathode.net} and load.amps:
            switched = [net for net in (anode.net, cathode.net) if point.find_network(net)]
            if switched:
                return Stress(load.amps * _FLYBACK_DUTY, 0, Figure(0, 0, (UNDER_PWM,)))
    return None


def _find_reverse_volts(point: OperatingPoint, anode: DevicePin, cathode: DevicePin) -> Figure | None:
    """A series diode is there to block its supply when that is reversed or absent."""
    for stage in list_stages(point, anode.device):
        return (volts := point.find_volts(stage.input)) and volts.as_estimate()
    across = point.find_across(cathode.net, anode.net)
    return across and across.with_range(0, max(across.high, 0))
