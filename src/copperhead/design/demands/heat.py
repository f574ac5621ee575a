"""The parts that dissipate, and those that must not be warmed.

A loss is that which the electrical rules judge. Where they know none, the part's current gives an estimate.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set

from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.demands.currents import Currents
from copperhead.design.demands.ledger import NEARLY_PROVEN
from copperhead.design.demands.loads import Consumer
from copperhead.design.demands.model import HeatSource
from copperhead.design.demands.routes import list_crossings, list_parts
from copperhead.design.electrical_rules.ratings.diodes import find_mean_current
from copperhead.design.electrical_rules.ratings.resistors import find_power
from copperhead.design.electrical_rules.ratings.stress import Stress, from_load
from copperhead.design.electrical_rules.ratings.transistors import compute_on_loss, find_transistor_load
from copperhead.design.facts.figure import Figure
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.contacts import is_thyristor
from copperhead.design.operating.losses import compute_chip_loss, compute_heating_amps, has_own_loss
from copperhead.design.operating.models import find_forward_drop
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import Current
from copperhead.design.operating.transistors import read_transistor

_LEAST_WATTS = 0.15  # any package sheds less than this through its tracks
_LEAST_WARMTH = 0.005  # W, which warms a small board by a tenth of a kelvin
_GUESSED_RISE = 60.0  # K: a load that is only assumed is taken to suit the package

# Model-written.
_DRIVER_OHMS = 0.25  # of each switch in a driver chip
_JUNCTION_DROP = 1.1  # V, of a Darlington output or a triac
_SCHOTTKY_DROP, _SILICON_DROP = 0.45, 0.9  # V
_LINEAR_AMPLIFIER_LOSS = 0.14  # of the supply times the RMS current, for each output of class AB
_BIPOLAR_DRIVER = r"darlington|L29[38]|SN75441|ULN2"
_TEMPERATURE_SENSOR = r"^Sensor_(Temperature|Humidity):|(temperature|humidity).{0,25}sensor|\bBM[EP][26]8\d"
_ESTIMATE = Figure(0, 0, ("an estimate from the part's current",), False)


def list_heat_sources(modes: Sequence[Currents], amps: Mapping[Device, Current]) -> Iterator[HeatSource]:
    """Yields each part that dissipates, in its worst mode. `amps` is the RMS current through each part."""
    losses: dict[Device, list[Stress]] = {}
    for mode in modes:
        for device, loss in (*_list_chip_losses(mode), *_list_discrete_losses(mode.point, amps)):
            losses.setdefault(device, []).append(loss)
    for device in modes[0].point.analysis.devices:
        watts = max(losses.get(device, ()), key=lambda each: each.likely, default=None)
        if watts and watts.likely >= _LEAST_WATTS:
            facts = modes[0].point.facts(device)
            figure = watts.basis.with_range(round(min(watts.proven, watts.likely), 3), round(watts.likely, 3))
            figure = figure if watts.proven >= NEARLY_PROVEN * watts.likely else figure.as_estimate()
            yield HeatSource(device.ref, figure, *map(facts.figure, ("max_junction", "theta_jc", "theta_ja")))


def list_warmth(modes: Sequence[Currents], but: Set[str]) -> Iterator[HeatSource]:
    """Yields the other chips that dissipate at all, by their loss and typical draw in the worst mode."""
    most: dict[str, float] = {}
    for mode in modes:
        point, losses = mode.point, dict(_list_chip_losses(mode))
        for chip in (each for each in point.analysis.devices if each.is_chip and each.ref not in but):
            draws = ((point.find_volts(net), amps) for net, amps in point.power.find_draws(chip.ref).items())
            watts = sum(abs(volts.mid) * amps.typical for volts, amps in draws if volts)
            most[chip.ref] = max(
                most.get(chip.ref, 0), watts + (losses[chip].likely if chip in losses else 0)
            )
    for ref, watts in most.items():
        if watts >= _LEAST_WARMTH:
            yield HeatSource(ref, _ESTIMATE.with_range(0, round(watts, 3)))


def list_temperature_sensors(point: OperatingPoint) -> Iterator[str]:
    """Yields the chips that measure the air. A thermistor may just as well be there to watch a hot part."""
    for chip in (each for each in point.analysis.devices if each.is_chip and not each.is_processor):
        if chip.says(_TEMPERATURE_SENSOR) and not chip.says("thermocouple|RTD|^Sensor_Motion|^Timer"):
            yield chip.ref


def _list_chip_losses(mode: Currents) -> Iterator[tuple[Device, Stress]]:
    point, summed = mode.point, dict[Device, Stress]()
    # A controller has a pin on its switch node, and yet its transistors take the loss.
    discrete = {
        c.converter for c in mode.cells if not any(each.is_chip for each in list_parts(c.high, c.low))
    }
    for stage in (each for each in point.power.stages if has_own_loss(point, each)):
        if stage.converter in discrete - {None} or not mode.routes.is_supply(stage.output):
            continue
        current = point.power.find_output_current(stage)
        known = compute_chip_loss(point, stage, amps := compute_heating_amps(current))
        delivered = mode.flow.deliveries[stage].amps.peak if stage in mode.flow.deliveries else 0
        if known:
            watts = Stress(known.high, known.high * current.proven / amps if amps else 0, known)
            if delivered > current.peak * 1.1 and (assumed := compute_chip_loss(point, stage, delivered)):
                watts = _take_guess(point, stage.device, watts, assumed.high)
            # A charger with a power path has two stages.
            before = summed.get(stage.device, Stress(0, 0, known))
            summed[stage.device] = watts._replace(likely=watts.likely + before.likely)
    yield from summed.items()
    for loads in mode.turns:
        yield from ((chip, Stress(watts, 0, _ESTIMATE)) for chip, watts in _sum_outputs(point, loads).items())
    for chip, guessed in _sum_outputs(point, mode.assumed).items():
        yield chip, _take_guess(point, chip, Stress(0, 0, _ESTIMATE), guessed)


def _sum_outputs(point: OperatingPoint, loads: Sequence[Consumer]) -> dict[Device, float]:
    """Adds up what driver chips lose in the outputs that some loads pass."""
    found: dict[Device, float] = {}
    for load in loads:
        amps, supply = load.amps.typical, point.find_volts(load.rail)
        for crossing in list_crossings(load.feed, load.drain):
            if not (chip := crossing.device).is_chip or chip.is_module or chip.is_processor:
                continue
            if chip.says(_BIPOLAR_DRIVER):
                drop = _JUNCTION_DROP
            elif chip.says("amplifier") and not chip.says(r"class.?D\b"):
                drop = _LINEAR_AMPLIFIER_LOSS * (supply.peak if supply else 0)
            elif point.facts(chip).kind is PartKind.RELAY or chip.says("^Relay:|^Sensor_Current:"):
                continue
            else:
                drop = amps * point.facts(chip).value("ohms", _DRIVER_OHMS)
            found[chip] = found.get(chip, 0) + amps * drop
    return found


def _list_discrete_losses(
    point: OperatingPoint, amps: Mapping[Device, Current]
) -> Iterator[tuple[Device, Stress]]:
    for device in point.analysis.devices:
        known = _find_known_loss(point, device, amps.get(device)) or Stress(0, 0, _ESTIMATE)
        if known.likely < _LEAST_WATTS / 3 and device in amps:
            guessed = _compute_loss(point, device, from_load(amps[device]))
            is_proven = amps[device].proven > 0
            if guessed:
                known = (
                    guessed._replace(proven=0)
                    if is_proven
                    else _take_guess(point, device, known, guessed.likely)
                )
        yield device, known


def _find_known_loss(point: OperatingPoint, device: Device, amps: Current | None) -> Stress | None:
    if device.ohms and not device.says("thermistor|varistor|[NP]TC"):
        return find_power(point, device)
    if transistor := read_transistor(point, device):
        return find_transistor_load(point, transistor)[1]
    if amps and point.facts(device).kind is PartKind.DIODE and (mean := find_mean_current(point, device)):
        return _compute_loss(point, device, mean)
    return None


def _compute_loss(point: OperatingPoint, device: Device, amps: Stress) -> Stress | None:
    facts = point.facts(device)
    if transistor := read_transistor(point, device):
        return compute_on_loss(transistor, amps)
    if device.ohms:
        return amps.convert(lambda each: each**2 * (device.ohms or 0))
    if device.is_led:
        return amps.convert(lambda each: each * find_forward_drop(facts)[0], _ESTIMATE)
    if is_thyristor(device):
        return amps.convert(lambda each: each * _JUNCTION_DROP, _ESTIMATE)
    if device.role is Role.DIODE or device.is_bridge:
        drop = facts.figure("forward_volts")
        usual = _SCHOTTKY_DROP if device.says("schottky") else _SILICON_DROP
        volts = (drop.high if drop else usual) * (2 if device.is_bridge else 1)
        return amps.convert(lambda each: each * volts, drop or _ESTIMATE)
    return None


def _take_guess(point: OperatingPoint, device: Device, known: Stress, watts: float) -> Stress:
    facts = point.facts(device)
    most = _GUESSED_RISE / theta if (theta := facts.value("theta_ja")) else facts.value("watts", 1.0)
    return known._replace(likely=max(known.likely, min(watts, most)))
