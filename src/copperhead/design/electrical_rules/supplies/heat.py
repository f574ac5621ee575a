"""The junction temperature of regulators, chargers and converters at the stated ambient."""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.losses import compute_chip_loss, compute_heating_amps, has_own_loss
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_paths import list_consumers, list_setters
from copperhead.design.operating.power_stages import Stage, StageKind

_TOPIC = "junction temperature"
_USUAL_LIMIT = Figure(125, 125, (f"{MODEL_WRITTEN}: a usual junction limit",), False)
_SLIGHT_WATTS = 0.1  # any package sheds this much
_COPPER_MARGIN = 1.25  # a thermal resistance depends this much on the board


def check_junction_temperatures(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each chip that passes a supply."""
    for stage in point.power.stages:
        if has_own_loss(point, stage):
            yield from _judge(point, stage)


def _judge(point: OperatingPoint, stage: Stage) -> Iterator[Outcome]:
    chip, facts = stage.device, point.facts(stage.device)
    current, charge = point.power.find_output_current(stage), point.power.charge_currents.get(stage)
    if facts.kind is PartKind.CHARGER and not charge:
        yield NotChecked(chip, _TOPIC, 'the charge current ("sets" under "pins")')
        return
    amps = compute_heating_amps(current)
    loss = compute_chip_loss(point, stage, amps)
    if not loss:
        yield NotChecked(chip, _TOPIC, 'the input or output voltage ("sources", "outputVolts")')
        return
    watts = loss.high
    theta, limit = facts.figure("theta_ja"), facts.figure("max_junction") or _USUAL_LIMIT
    rise, allowed = watts * (theta.high if theta else 0), limit.high - point.ambient.high
    # A charger turns its current down as it gets hot, and a converter's loss is only a guess.
    is_soft = charge is not None or stage.kind is StageKind.SWITCHING
    if theta and rise > allowed * (_COPPER_MARGIN if is_soft else 1):
        outcome = "It will charge far slower than it is set to. " if charge else ""
        fix = "Lower the charge current" if charge else "Lessen the load or the input voltage"
        detail = (
            f"{chip.ref} ({chip.value}) loses {format_quantity(watts, 'W')} at {format_quantity(amps, 'A')} "
            "from "
            f"{stage.input} to {stage.output}. With {theta.high:g} K/W at {point.ambient.format('°C')} its "
            "junction "
            f"reaches {point.ambient.high + rise:.0f} °C, and {limit.format('°C')} is the limit. {outcome}"
            f"{fix}, or use a package that sheds more heat"
            f"{', or a switching regulator' if stage.kind is StageKind.LINEAR else ''}."
        )
        refs = (chip.ref, *(part.ref for part in (charge.resistors if charge else ())))
        refs += (*list_setters(point, stage.input), *list_consumers(point, stage.output))
        takes_heatsink = bool(re.search(r"TO-?(220|247|3\b)", chip.part.footprint))
        detail += ' With a heatsink, state its "thetaJa".' if takes_heatsink else ""
        certain = rise * current.proven / amps if amps else 0
        proved = certain > allowed * _COPPER_MARGIN and not is_soft and not takes_heatsink
        yield report_by_figures(
            "overheated-regulator", chip.ref, refs, detail, loss, theta, limit, proved=proved
        )
    elif current.unknown:
        yield NotChecked(chip, _TOPIC, 'what some of the chips that it feeds draw ("draws")')
    elif theta:
        yield Passed(chip, _TOPIC, point.ambient.high + rise, limit.high, "°C", (limit, theta))
    elif watts > _SLIGHT_WATTS:
        yield NotChecked(chip, _TOPIC, 'the thermal resistance ("thetaJa")')
    else:
        yield Passed(chip, _TOPIC)
