"""A motor driver's sense resistors and current limit, against the stated loads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.electrical_rules.ratings.stress import Stress
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.dividers import find_divider
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.programming import find_programmed
from copperhead.design.operating.surroundings import OutsideLoad

_SENSE_PIN = r"[AB]?ISEN[AB]?|LSS|SENSE_?[AB12]?"
_TOPIC = "current limit"


def check_current_limits(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that each driver's limit lies above its load. A stepper's is meant to be reached."""
    for chip in (each for each in point.analysis.devices if _is_driver(point, each)):
        if chip.says("(micro)?stepp(er|ing)") and not chip.says("H.bridge"):
            continue
        for pin in (*chip.named(_SENSE_PIN), *chip.named("ILIM")):
            amps = max((load.amps or 0 for load in _list_loads(point, pin)), default=0)
            if not amps or not pin.net or point.is_fixed(pin.net):
                continue
            if not (limit := _find_limit(point, pin)):
                yield NotChecked(chip, _TOPIC, 'where it trips ("senseVolts", or "gain" from VREF)')
            elif limit.high >= amps:
                yield Passed(chip, _TOPIC, amps, limit.high, "A", (limit,))
            else:
                nets = (each.net for each in (pin, *chip.named(".?VREF|REF")) if not point.is_fixed(each.net))
                yield report_by_figures(
                    "current-limit",
                    f"{chip.ref}.{pin.number}",
                    (*(part.ref for part, _ in point.analysis.resistors(*nets)), chip.ref),
                    f"{chip.ref} ({chip.value}) limits its current to {limit.format('A')}, and the load is "
                    f"{format_quantity(amps, 'A')}. Lower the resistance on {pin}.",
                    limit,
                    proved=False,
                )


def find_sensed_current(point: OperatingPoint, resistor: Device) -> Stress | None:
    """Gives the current in a driver's sense resistor: the load's, as far as the limit lets it through."""
    nets = [pin.net for pin in resistor.pins if not point.is_fixed(pin.net)]
    for pin in point.analysis.on(*nets) if len(nets) == 1 and resistor.is_link else ():
        if not _is_driver(point, pin.device) or not re.fullmatch(_SENSE_PIN, pin.name):
            continue
        amps = max((_compute_amps(point, pin.device, load) for load in _list_loads(point, pin)), default=0)
        if amps and (ohms := _find_sense_ohms(point, pin)) and resistor.ohms:
            limit = _find_limit(point, pin)
            # The duty is the firmware's, so nothing is proven.
            return Stress(min(amps, limit.high if limit else amps) * ohms / resistor.ohms, 0, Figure(0, 0))
    return None


def _is_driver(point: OperatingPoint, chip: Device) -> bool:
    return chip.is_chip and (point.facts(chip).kind is PartKind.MOTOR_DRIVER or chip.says("^Driver_Motor:"))


def _list_loads(point: OperatingPoint, sense: DevicePin) -> list[OutsideLoad]:
    """Lists the stated loads on the bridge that a pin serves."""
    chip = sense.device
    outputs = [pin for pin in chip.pins if "OUT" in pin.name]
    if len({pin.net for pin in chip.named(_SENSE_PIN)}) > 1:
        tag = re.sub("ISEN|SENSE_?", "", sense.name)
        own = [pin for pin in outputs if pin.name.startswith((f"{tag}OUT", f"OUT{tag}"))]
        outputs = own or chip.named("OUT[12]" if tag == "A" else "OUT[34]")
    reached = (point.analysis.reach(pin.net, lambda each: each.device.is_link) for pin in outputs)
    nets = {net for each in reached for net in each}
    return [load for load in point.loads if not nets.isdisjoint((load.pin.net, load.returns))]


def _compute_amps(point: OperatingPoint, chip: Device, load: OutsideLoad) -> float:
    supplies = (point.find_volts(pin.net) for pin in point.facts(chip).list_pins(PinRole.SUPPLY))
    volts = max((each.peak for each in supplies if each), default=0)
    return load.amps or (volts / load.ohms if load.ohms else 0)


def _find_sense_ohms(point: OperatingPoint, pin: DevicePin) -> float | None:
    divider = find_divider(point, pin.net, point.is_fixed)
    return divider.ohms if divider else None


def _find_limit(point: OperatingPoint, pin: DevicePin) -> Figure | None:
    if programmed := find_programmed(point, pin):
        return programmed.figure
    facts = point.facts(pin.device)
    trip, gain = facts.figure("sense_volts"), facts.figure("gain")
    references = (point.find_volts(each.net) for each in pin.device.named(".?VREF|REF"))
    if gain and gain.low > 0 and (volts := next(filter(None, references), None)):
        trip = volts.with_range(volts.low / gain.high, volts.high / gain.low, gain)
    ohms = _find_sense_ohms(point, pin)
    return trip.with_range(trip.low / ohms, trip.high / ohms) if trip and ohms else None
