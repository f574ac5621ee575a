"""Whether each regulator's input lets it reach its output, over the whole range of the source."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_paths import (
    REGULATING,
    is_inner,
    is_on_battery,
    list_setters,
)
from copperhead.design.operating.power_stages import Stage, StageKind

_TOPIC = "headroom"
_AMPLE_VOLTS = 3.0  # no linear regulator needs more
_SAG = 0.02  # of the output: within any regulator's tolerance


def check_headroom(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks the dropout of linear regulators and chargers, and the direction of converters."""
    for stage in point.power.stages:
        kind = point.facts(stage.device).kind
        if stage.kind not in REGULATING or not stage.input or is_inner(point, stage):
            continue
        steps_up = kind is PartKind.BOOST or (kind is None and stage.converter and stage.converter.steps_up)
        is_buck = kind is PartKind.BUCK or (kind is None and stage.converter and not steps_up)
        is_linear = stage.kind is StageKind.LINEAR and (
            kind in (PartKind.LINEAR_REGULATOR, PartKind.REFERENCE, PartKind.CHARGER)
        )
        if not (steps_up or is_buck or is_linear):
            continue
        aim, source = point.power.set_points.get(stage), point.rails[stage.input].volts
        output = aim.volts if aim else point.rails[stage.output].volts
        if not source or not output:
            yield NotChecked(stage.device, _TOPIC, 'the input or output voltage ("sources", "outputVolts")')
        elif output.mid * source.mid > 0:  # otherwise it inverts
            output = output if aim and kind else output.as_estimate()
            yield (_judge_boost if steps_up else _judge_dropout)(point, stage, source, output)


def _judge_dropout(point: OperatingPoint, stage: Stage, source: Figure, output: Figure) -> Outcome:
    chip, least = stage.device, min(abs(source.low), abs(source.high))
    dropout = point.power.find_dropout(stage)
    aim = point.power.set_points.get(stage)
    is_trimmed = aim and aim.divider and not aim.divider.basis.confirmed
    wanted = min(abs(output.low), abs(output.high)) if is_trimmed else abs(output.mid)
    needed = wanted + (dropout.high if dropout else 0)
    # The last of a battery's charge may be given up, so it is judged at its nominal voltage.
    on_battery = is_on_battery(point, stage.input)
    offered = least + (source.peak - least) * 0.55 if on_battery else least
    if offered >= needed - _SAG * wanted:
        if dropout or stage.kind is StageKind.SWITCHING or least - wanted >= _AMPLE_VOLTS:
            return Passed(chip, _TOPIC, needed, offered, "V", (dropout, source, output))
        if point.facts(chip).kind is PartKind.CHARGER:
            return Passed(chip, _TOPIC)
        return NotChecked(chip, _TOPIC, 'the dropout ("dropoutVolts")')
    lost = f" with its dropout of {dropout.format('V')}" if dropout else ""
    detail = (
        f"{chip.ref} ({chip.value}) needs {format_quantity(needed, 'V')}{lost} to make "
        f"{format_quantity(wanted, 'V')} on {stage.output}, but {stage.input} has {source.format('V')}. "
        "Raise the input, or use a regulator that needs less headroom or can step up."
    )
    refs = (chip.ref, *list_setters(point, stage.input), *list_setters(point, stage.output))
    # A dropout is a worst case, so only half of it is certain.
    never = source.peak < wanted * (1 - _SAG)
    proved = never or source.peak < (wanted + needed) / 2 - _SAG * wanted
    return report_by_figures(
        "no-headroom", chip.ref, refs, detail, source, output, None if never else dropout, proved=proved
    )


def _judge_boost(point: OperatingPoint, stage: Stage, source: Figure, output: Figure) -> Outcome:
    chip = stage.device
    most = output.peak * (1 + _SAG) + 0.3  # its rectifier drops a little
    if source.peak <= most:
        return Passed(chip, _TOPIC, source.peak, most, "V", (output,))
    detail = (
        f"The boost converter {chip.ref} is set to {output.format('V')}, but {stage.input} reaches "
        f"{format_quantity(source.peak, 'V')}, which passes straight to {stage.output}. "
        "Use a buck or a buck-boost converter, or correct the set point."
    )
    refs = (chip.ref, *list_setters(point, stage.output), *list_setters(point, stage.input))
    is_sepic = stage.converter and any(
        pin.device.is_capacitor for pin in point.analysis.on(stage.converter.switch_node)
    )
    proved = source.peak > most * 1.1 and not is_sepic
    return report_by_figures("boost-input-too-high", chip.ref, refs, detail, source, output, proved=proved)
