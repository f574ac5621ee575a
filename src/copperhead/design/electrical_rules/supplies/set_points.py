"""What each regulator is set to, against the name of its rail, and what programming resistors set.

Not reported: 3.3 V on a rail named 3V, a rail behind a diode, and feedback through an LED, a transistor or a
chip.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from copperhead.design.analysis.converters import Converter
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.voltages import parse_named_level, parse_named_volts
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.dividers import find_divider, list_meddlers
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import SetPoint
from copperhead.design.operating.power_paths import (
    REGULATING,
    is_inner,
    list_downstream,
    list_upstream,
)
from copperhead.design.operating.power_stages import Stage
from copperhead.design.operating.programming import find_programmed
from copperhead.findings import Finding
from copperhead.words import join_and

_TOPIC = "set point"
_TOLERANCE = 0.06
_CLEAR = 0.12  # further off than this, a name is no mere rounding
_USUAL_REFERENCES = Figure(0.45, 2.6, (f"{MODEL_WRITTEN}: usual feedback voltages",), False)
_SENSE_PINS = r"FB|VFB|ADJ|FEEDBACK|SENSE|SENSE/ADJ|VOS"


def check_set_points(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each regulator's feedback, and its output against the name of its rail."""
    stages = [
        stage
        for stage in point.power.stages
        if stage.kind in REGULATING and stage.device.is_chip and not is_inner(point, stage)
    ]
    counts = Counter(stage.device for stage in stages)
    for stage in stages:
        facts = point.facts(stage.device)
        if facts.kind is PartKind.CHARGER or not (facts.kind or stage.converter or stage.device.is_regulator):
            continue
        if (converter := stage.converter) and facts.kind is PartKind.BOOST and not converter.steps_up:
            yield _report_miswired_boost(stage.device, converter)
        elif counts[stage.device] == 1 and (fault := _find_feedback_fault(point, stage)):
            yield fault
        elif aim := point.power.set_points.get(stage):
            yield compare_with_name(point, stage.device, stage.output, aim)
        elif counts[stage.device] == 1 and (fault := _judge_unknown_aim(point, stage)):
            yield fault
        else:
            yield NotChecked(stage.device, _TOPIC, 'the output voltage ("outputVolts" or "referenceVolts")')
    # A fixed converter whose power stage was not recognised still shows its rail at its sense pin.
    for chip in (each for each in point.analysis.devices if each.is_regulator and each not in counts):
        fixed, sensed = point.facts(chip).figure("output_volts"), chip.named(_SENSE_PINS)
        if fixed and sensed and parse_named_volts(sensed[0].net) and point.analysis.is_grounded(chip):
            yield compare_with_name(point, chip, sensed[0].net, SetPoint(fixed))


def check_programming_resistors(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks what each programming resistor sets against what its chip allows."""
    for chip in (device for device in point.analysis.devices if device.is_chip):
        facts = point.facts(chip)
        for pin in chip.pins:
            if not (fact := facts.get_of_pin(pin, "sets")):
                continue
            sets, found = fact.value, find_programmed(point, pin)
            allowed = fact.basis.with_range(*sets.within)
            is_vital = facts.kind is PartKind.CHARGER and "charg" in sets.name
            if found and allowed.low / (1 + _TOLERANCE) <= found.figure.mid <= allowed.high * (
                1 + _TOLERANCE
            ):
                yield Passed(chip, sets.name, found.figure.mid, allowed.high, sets.unit, (allowed,))
            elif found:
                refs = tuple(part.ref for part in found.resistors)
                ends = [
                    (end / sets.factor) ** (1 / sets.exponent)
                    for end in sets.within
                    if end * sets.factor > 0 and sets.exponent
                ]
                fix = f"Use {Figure(min(ends), max(ends)).format('Ω')}." if len(ends) == 2 else "Correct it."
                detail = (
                    f"{format_quantity(found.ohms, 'Ω')} ({join_and(refs) or 'a link'}) on {pin} sets the "
                    f"{sets.name} to "
                    f"{found.figure.format(sets.unit)}, and the {chip.value} allows "
                    f"{allowed.format(sets.unit)}. {fix}"
                )
                proved = found.figure.mid > allowed.high * (1 + _CLEAR)
                yield report_by_figures(
                    "wrong-programming",
                    f"{chip.ref} {pin.name}",
                    (*refs, chip.ref),
                    detail,
                    found.figure,
                    proved=proved,
                )
            elif is_vital and (len(point.analysis.on(pin.net)) < 2 or point.analysis.is_rail(pin.net)):
                detail = f"No resistor from {pin} to ground sets the {sets.name}. Add one."
                yield report_by_figures(
                    "wrong-programming",
                    f"{chip.ref} {pin.name}",
                    (chip.ref,),
                    detail,
                    fact.basis,
                    proved=False,
                )
            elif pin.net and not point.analysis.is_rail(pin.net):
                yield NotChecked(
                    chip, sets.name, "the resistance to ground, since more than resistors decide it"
                )


def _report_miswired_boost(chip: Device, converter: Converter) -> Finding:
    refs = (*(part.ref for part in (converter.diode, converter.inductor) if part), chip.ref)
    detail = (
        f"{chip.ref} ({chip.value}) is a boost converter, but its power stage does not step up. Put the "
        f"inductor from the input to {converter.switch_node}, and a diode's anode there."
    )
    return report_by_figures("miswired-converter", chip.ref, refs, detail, proved=False)


def _find_named_rail(point: OperatingPoint, net: str) -> str:
    """The nearest net that is named for a voltage, through beads and fuses."""
    inductors = {each.inductor for each in point.analysis.converters}
    nets = point.analysis.reach(
        net,
        lambda pin: pin.device.is_link and pin.device.role is not Role.JUMPER and pin.device not in inductors,
    )
    return next((each for each in nets if parse_named_volts(each)), "")


def compare_with_name(point: OperatingPoint, chip: Device, output: str, aim: SetPoint) -> Outcome:
    """Compares what a chip is set to with the name of the rail that it makes."""
    volts, rail = aim.volts, _find_named_rail(point, output)
    if not rail:
        return Passed(chip, _TOPIC)
    is_trimmed = aim.divider is not None and not aim.divider.basis.confirmed
    names = [*parse_named_level(rail)]
    if re.search(r"(?<![\d.])3V(?!\d)", rail.upper()):  # a common short form
        names.append(3.3)
    nearest = [min(max(name, volts.low), volts.high) if is_trimmed else volts.mid for name in names]
    error = min(abs(made / name - 1) for made, name in zip(nearest, names, strict=True))
    if error <= _TOLERANCE:
        return Passed(chip, _TOPIC)
    resistors = tuple(part.ref for part in aim.divider.resistors) if aim.divider else ()
    made = volts.format("V") if is_trimmed else format_quantity(volts.mid, "V")
    if resistors:
        cause, fix = (
            f"{join_and(resistors)} set{'' if resistors[1:] else 's'} {chip.ref} ({chip.value}) to",
            _word_ratio(point, chip, names[0]),
        )
    elif point.facts(chip).figure("output_volts"):
        cause, fix = (
            f"The regulator {chip.ref} ({chip.value}) puts out",
            "Choose the regulator's version for that voltage",
        )
    else:
        cause, fix = (
            f"With no divider, the adjustable {chip.ref} ({chip.value}) puts out",
            "Add one, or use a fixed version",
        )
    detail = f"{cause} {made}, but its rail is named {rail}. {fix}, or rename the rail."
    return report_by_figures(
        "wrong-rail-voltage",
        f"{chip.ref} {rail}",
        (*resistors, chip.ref),
        detail,
        volts,
        proved=error > _CLEAR,
    )


def _word_ratio(point: OperatingPoint, chip: Device, wanted: float) -> str:
    facts = point.facts(chip)
    reference = facts.figure("reference_volts")
    if not reference or not reference.mid or (ratio := abs(wanted / reference.mid) - 1) <= 0:
        return (
            "Use the adjustable version, with its own divider"
            if facts.get("output_volts")
            else "Correct the divider"
        )
    larger, smaller = ("lower", "upper") if facts.value("floating_reference") else ("upper", "lower")
    return f"Make the {larger} resistor {ratio:.3g} times the {smaller}"


def _find_feedback_fault(point: OperatingPoint, stage: Stage) -> Finding | None:
    chip, facts, analysis = stage.device, point.facts(stage.device), point.analysis
    taps, reference = facts.list_pins(PinRole.FEEDBACK), facts.figure("reference_volts")
    if (
        len(taps) != 1
        or facts.get("output_volts")
        or not (reference or stage.converter or chip.says(r"\badj"))
    ):
        return None
    tap, floats = taps[0], facts.value("floating_reference", False)
    own = {
        *list_downstream(point, stage.output),
        *analysis.reach(stage.output, lambda pin: pin.device.is_link),
    }
    resistors: tuple[Device, ...] = ()
    if not tap.net:
        fault = "is not connected"
    elif analysis.is_ground(tap.net):
        # Some converters take a grounded feedback pin as the choice of a preset voltage.
        if floats or not (reference or chip.says(r"\badj")) or (chip.says("fixed|preset") and not reference):
            return None
        fault = "is on ground, so the output rises as far as it can"
    elif tap.net in point.rails:
        if tap.net in own or floats:
            return None
        fault = f"is on {tap.net}, not on a divider from the output"
    else:
        fault, resistors = _describe_divider_fault(point, stage, tap, own)
        if not fault:
            return None
    detail = (
        f"The feedback pin {tap} of the {chip.value} {fault}. Wire it to a divider from {stage.output} to "
        "ground."
    )
    refs = (*(part.ref for part in resistors), chip.ref)
    # A grounded pin may choose a preset, and an unusual topology may hide the true output.
    ends = {tap.net, *(pin.net for part in resistors for pin in part.pins)} & point.rails.keys()
    is_open_loop = ends <= {*list_upstream(point, stage.input)}
    proved = reference is not None and is_open_loop and not analysis.is_ground(tap.net)
    return report_by_figures("wrong-feedback", chip.ref, refs, detail, reference, proved=proved)


def _describe_divider_fault(
    point: OperatingPoint, stage: Stage, tap: DevicePin, own: set[str]
) -> tuple[str, tuple[Device, ...]]:
    """`own` has the nets that follow the output. The text is empty for a divider that may be right."""
    analysis, facts = point.analysis, point.facts(stage.device)
    if list_meddlers(point, tap, point.is_fixed):
        return "", ()
    if not (divider := find_divider(point, tap.net, point.is_fixed)):
        return "" if any(analysis.resistors(tap.net)) else "has no divider", ()
    tops, fault = [net for net in divider.shares if not analysis.is_ground(net)], ""
    # Without its lower resistor the output is the reference, which the rail's name will show.
    is_shown = not facts.value("floating_reference") and _find_named_rail(point, stage.output)
    if not tops:
        fault = f"has no resistor to the output {stage.output}"
    elif own.isdisjoint(tops):
        fault = f"has its divider on {tops[0]}, not on the output {stage.output}"
    elif len(divider.shares) == 1 and facts.get("reference_volts") and not is_shown:
        fault = "has no resistor to ground"
    return fault, divider.resistors


def _judge_unknown_aim(point: OperatingPoint, stage: Stage) -> Finding | None:
    """A divider on a fixed regulator, or on one whose reference is not known, can still be far off."""
    chip, facts, analysis = stage.device, point.facts(stage.device), point.analysis
    fixed, rail = facts.figure("output_volts"), _find_named_rail(point, stage.output)
    lifted = [pin for pin in facts.list_pins(PinRole.GROUND) if fixed and not analysis.is_ground(pin.net)]
    taps = lifted or facts.list_pins(PinRole.FEEDBACK)
    if not rail or len(taps) != 1 or not taps[0].net or point.is_fixed(taps[0].net):
        return None
    divider = find_divider(point, taps[0].net, point.is_fixed)
    if not divider or len(divider.shares) != 2 or list_meddlers(point, taps[0], point.is_fixed):
        return None
    share = divider.shares.get(stage.output) or divider.shares.get(rail)
    if (
        not share
        or share > 0.999
        or not divider.basis.confirmed
        or not any(map(analysis.is_ground, divider.shares))
    ):
        return None
    if fixed:
        made = fixed.mid / (1 - share if lifted else share)
        # The pin's own current raises the output further, so only too high a figure is telling.
        if made < (parse_named_volts(rail) or 0):
            return None
        outcome = compare_with_name(
            point, chip, rail, SetPoint(fixed.with_range(made, made).as_estimate(), divider)
        )
        return outcome if isinstance(outcome, Finding) else None
    tapped = (parse_named_volts(rail) or 0) * share
    # On a linear regulator, the reference may lie between the output and the pin.
    candidates = [tapped] if stage.converter else [tapped, tapped / share - tapped]
    if not analysis.is_positive(rail) or any(
        _USUAL_REFERENCES.low <= v <= _USUAL_REFERENCES.high for v in candidates
    ):
        return None
    refs = tuple(part.ref for part in divider.resistors)
    detail = (
        f"At the voltage that {rail} is named for, {join_and(refs)} put {format_quantity(tapped, 'V')} on "
        f"{taps[0]}, and few regulators have such a reference. Check the divider, which may be upside down."
    )
    return report_by_figures(
        "wrong-rail-voltage", f"{chip.ref} {rail}", (*refs, chip.ref), detail, _USUAL_REFERENCES
    )
