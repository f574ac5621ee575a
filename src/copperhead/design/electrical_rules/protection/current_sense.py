"""Current-sense amplifiers against their shunt: direction, common-mode voltage and full scale.

With a raised reference the current may flow either way, so the direction is not judged.
"""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.electrical_rules.ratings.stress import find_current
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import format_quantity
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.influence import list_stages
from copperhead.design.operating.point import OperatingPoint

_TOPIC = "sense range"
_MOST_SHUNT_OHMS, _MOST_FILTER_OHMS = 10, 1000


def check_current_sensors(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each amplifier whose two inputs lead to one shunt."""
    for chip in point.analysis.devices:
        if point.facts(chip).kind is not PartKind.CURRENT_SENSOR and not chip.says("^Amplifier_Current:"):
            continue
        plus, minus = (chip.named(rf"(V?IN|RS|SENSE)?[{sign}]") for sign in ("+P", "NM-"))
        if len(plus) != 1 or len(minus) != 1:
            continue
        if fault := _check_common_mode(point, plus[0]):
            yield fault
            continue
        tops, bottoms = (_list_sensed(point, pins[0]) for pins in (plus, minus))
        near = point.analysis.resistors(min(tops[-1:] + bottoms[-1:] or [""], key=point.analysis.is_ground))
        shunts = [r for r, _ in near if r.ohms and r.ohms <= _MOST_SHUNT_OHMS and _spans(r, tops, bottoms)]
        if not shunts:
            yield NotChecked(chip, _TOPIC, "which resistor is its shunt")
            continue
        shunt = min(shunts, key=lambda each: each.ohms or 0)
        yield _check_direction(point, plus[0], shunt, tops) or _check_scale(point, plus[0], shunt)


def _check_common_mode(point: OperatingPoint, plus: DevicePin) -> Outcome | None:
    chip, volts = plus.device, point.find_volts(plus.net)
    allowed = point.facts(chip).figure_of_pin(plus, "volts")
    if not allowed or not volts or not point.analysis.is_grounded(chip):
        return None
    if volts.high <= allowed.high and volts.high >= allowed.low - 0.1:
        return None
    return report_by_figures(
        "common-mode-range",
        f"{chip.ref}.{plus.number}",
        (chip.ref,),
        f"{plus} is at {volts.format('V')}, and {chip.value} senses only at {allowed.format('V')}. Choose a "
        "part for that voltage, or move the shunt to the other side of the load.",
        allowed,
        volts,
    )


def _list_sensed(point: OperatingPoint, pin: DevicePin) -> list[str]:
    """The pin's net, or the one behind its filter resistor."""
    if not point.find_network(pin.net):
        return [pin.net] if pin.net else []
    resistors = list(point.analysis.resistors(pin.net))
    is_filter = len(resistors) == 1 and 1 < (resistors[0][0].ohms or 0) <= _MOST_FILTER_OHMS
    return [pin.net, resistors[0][1]] if is_filter else [pin.net]


def _spans(resistor: Device, tops: list[str], bottoms: list[str]) -> bool:
    nets = {pin.net for pin in resistor.pins}
    return tops[-1] in nets and bottoms[-1] in nets if tops and bottoms else False


def _check_direction(
    point: OperatingPoint, plus: DevicePin, shunt: Device, tops: list[str]
) -> Outcome | None:
    chip, analysis = plus.device, point.analysis
    stages = list_stages(point, shunt)
    is_reversed = analysis.is_ground(tops[-1]) or (len(stages) == 1 and stages[0].output == tops[-1])
    if not stages and not is_reversed:
        is_reversed = tops[-1] not in point.rails and any(pin.net in point.rails for pin in shunt.pins)
    is_offset = any(pin.net and not analysis.is_ground(pin.net) for pin in chip.named(r"REF\d?"))
    is_return = any(pin.net in point.power.returns and not analysis.is_ground(pin.net) for pin in shunt.pins)
    if not is_reversed or is_offset or is_return or len(shunt.pins) != 2:
        return None
    return report_by_figures(
        "reversed-sense",
        chip.ref,
        (chip.ref, shunt.ref),
        f"{plus} is at the lower end of the shunt {shunt.ref}, so {chip.ref} reads zero or a negative "
        "current. Swap its two inputs.",
        proved=False,
    )


def _check_scale(point: OperatingPoint, plus: DevicePin, shunt: Device) -> Outcome:
    chip, facts = plus.device, point.facts(plus.device)
    amps, gain = find_current(point, shunt), facts.figure("gain")
    supply = next((point.find_volts(pin.net) for pin in facts.list_pins(PinRole.SUPPLY)), None)
    most = facts.figure("sense_volts")
    if not most and gain and supply:
        offset = any(pin.net and not point.analysis.is_ground(pin.net) for pin in chip.named(r"REF\d?"))
        full_scale = supply.low / (2 if offset else 1) / gain.mid
        most = gain.with_range(full_scale, full_scale, supply)
    if not amps or not most:
        return NotChecked(chip, _TOPIC, 'its full scale ("gain" or "senseVolts"), or the current')
    volts = amps.likely * (shunt.ohms or 0)
    if volts <= most.high * 1.02:
        return Passed(chip, _TOPIC, volts, most.high, "V", (most,))
    return report_by_figures(
        "sense-range",
        chip.ref,
        (shunt.ref, chip.ref),
        f"{format_quantity(amps.likely, 'A')} makes {format_quantity(volts, 'V')} across {shunt.ref}, and "
        f"{chip.ref} ({chip.value}) reaches its full scale at {most.format('V')}. Use "
        f"{format_quantity(most.high / amps.likely, 'Ω')} or less, or a lower gain.",
        most,
        amps.basis,
        proved=amps.proven * (shunt.ohms or 0) > most.high * 1.1,
    )
