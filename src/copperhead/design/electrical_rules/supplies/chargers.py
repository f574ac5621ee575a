"""Whether each charger's voltage and current suit its battery."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import format_quantity
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_paths import (
    is_primary_cell,
    is_usb,
    list_setters,
)
from copperhead.design.operating.power_stages import Stage
from copperhead.design.operating.surroundings import Source
from copperhead.words import join_and

_VOLTAGE, _CURRENT = "charge voltage", "charge rate"
_FULL_OVER_NOMINAL = 1.17  # 4.2 V for a cell that is sold as 3.6 V
_SLACK = 1.02
_MOST_RATE = 1.1  # in C; model-written: most lithium cells are specified for 1 C at most


def check_chargers(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each charger against the battery on its output."""
    for stage in point.power.stages:
        if not point.power.is_charging(stage):
            continue
        nets = point.analysis.reach(
            stage.output, lambda each: each.device.is_link or each.device.role is Role.SWITCH
        )
        batteries = [
            source
            for net in nets
            if net in point.rails
            for source in point.rails[net].sources
            if not is_usb(source)
        ]
        batteries = batteries or [
            Source(pin, "", volts)
            for pin in point.analysis.on(*nets)
            if pin.device.is_terminal and (volts := point.facts(pin.device).figure("output_volts"))
        ]
        if not batteries:
            yield NotChecked(stage.device, _VOLTAGE, 'the battery ("sources" in the conditions)')
        for battery in batteries:
            yield _judge_voltage(point, stage, battery)
            yield _judge_current(point, stage, battery)


def _judge_voltage(point: OperatingPoint, stage: Stage, battery: Source) -> Outcome:
    chip, cell, aim = stage.device, battery.pin.device, point.power.set_points.get(stage)
    refs = (chip.ref, cell.ref, *list_setters(point, stage.output))
    if is_primary_cell(battery):
        detail = (
            f"{chip.ref} charges {cell.ref} ({cell.value}), a primary cell, which can burst. Use a "
            "rechargeable one."
        )
        return report_by_figures("back-feed", cell.ref, refs, detail, proved=False)
    if not aim or not battery.volts:
        return NotChecked(
            chip, _VOLTAGE, 'the charger\'s or the battery\'s voltage ("outputVolts", "sources")'
        )
    volts = battery.volts
    is_nominal = volts.low == volts.high
    full = volts.high * (_FULL_OVER_NOMINAL if is_nominal else 1)
    if aim.volts.mid > full * _SLACK:
        outcome = "so it is overcharged and can catch fire"
    elif aim.volts.mid < volts.high * (1 if is_nominal else 0.9):
        outcome = "so it stays far from full"
    else:
        return Passed(chip, _VOLTAGE, aim.volts.mid, full, "V", (volts, aim.volts))
    detail = (
        f"{chip.ref} ({chip.value}) charges to {format_quantity(aim.volts.mid, 'V')}, and the battery on "
        f"{cell.ref} has "
        f"{volts.format('V')}, {outcome}. Use the charger's version for this battery."
    )
    proved = not is_nominal and (aim.volts.low > full * _SLACK or aim.volts.high < volts.low)
    return report_by_figures("wrong-charge-voltage", chip.ref, refs, detail, aim.volts, volts, proved=proved)


def _judge_current(point: OperatingPoint, stage: Stage, battery: Source) -> Outcome:
    chip, cell, charge = stage.device, battery.pin.device, point.power.charge_currents.get(stage)
    capacity = battery.capacity or point.facts(cell).figure("capacity")
    if not charge or not capacity or not capacity.high:
        return NotChecked(
            chip, _CURRENT, 'the charge current or the battery\'s capacity ("sets", "capacity")'
        )
    if charge.figure.mid <= capacity.high * _MOST_RATE:
        return Passed(chip, _CURRENT, charge.figure.mid, capacity.high, "A", (capacity, charge.figure))
    resistors = tuple(part.ref for part in charge.resistors)
    detail = (
        f"{join_and(resistors)} on {chip.ref} sets {charge.figure.format('A')}, which is "
        f"{charge.figure.mid / capacity.high:.2g} C for the {capacity.format('Ah')} battery on {cell.ref}. "
        f"Set {capacity.format('A')} or less, unless the cell's datasheet allows more."
    )
    refs = (*resistors, chip.ref, cell.ref)
    return report_by_figures("charge-too-fast", chip.ref, refs, detail, charge.figure, capacity, proved=False)
