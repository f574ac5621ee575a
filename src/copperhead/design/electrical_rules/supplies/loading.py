"""The current that each regulator, load switch and source has to deliver."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import NotChecked, Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, format_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import Current
from copperhead.design.operating.power_paths import (
    find_rated_amps,
    is_inner,
    is_usb,
    list_consumers,
    list_downstream,
    list_setters,
)
from copperhead.design.operating.power_stages import StageKind
from copperhead.design.operating.surroundings import Source
from copperhead.findings import Finding
from copperhead.words import join_and

_LOAD, _SWITCH = "load current", "switch current"
_UNKNOWN_DRAW = 'what some of the chips that it feeds draw ("draws")'
_SLACK = 1.02
_PEAK_SLACK = 1.1  # the peaks of all loads seldom coincide
_SLIGHT_AMPS = 0.05  # any supply gives this much
_USB_2_AMPS = Figure(0.5, 0.5, (f"{MODEL_WRITTEN}: a USB 2.0 port",), False)
_USB_CHARGER_AMPS = Figure(3, 3, (f"{MODEL_WRITTEN}: a USB charger",), False)


def check_stage_loads(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks each regulator's and load switch's load, and each converter's switch current."""
    for stage in point.power.stages:
        chip, facts = stage.device, point.facts(stage.device)
        # A charger limits its own current, and its battery supplies the rest.
        if stage.kind in (StageKind.LINK, StageKind.DIODE) or facts.kind is PartKind.CHARGER:
            continue
        current = point.rails[stage.output].current
        rated = find_rated_amps(point, stage)
        if is_inner(point, stage) and all(
            load.refs == (chip.ref,) for load in point.rails[stage.output].loads
        ):
            continue
        steps_up = stage.converter and stage.converter.steps_up
        if steps_up and (limit := facts.figure("switch_amps")):
            drawn = point.power.compute_input_current(stage)
            fix = "Use a converter with a larger switch, or lessen the load."
            outcome = _judge(point, chip, _SWITCH, stage.output, drawn, limit, fix)
            yield outcome
            if not rated or isinstance(outcome, Finding):
                continue
        if rated or (rated := facts.figure("switch_amps")):
            yield _judge(
                point, chip, _LOAD, stage.output, current, rated, "Use a larger one, or lessen the load."
            )
        else:
            yield NotChecked(chip, _LOAD, 'the rated current ("amps", or a boost converter\'s "switchAmps")')


def check_source_loads(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks what the board draws against what each source can give."""
    for rail in point.rails.values():
        for source in rail.sources:
            device, fix = source.pin.device, "Lessen the load, or use and state a stronger source."
            rated = point.facts(device).figure("amps") if device.role is Role.BATTERY else None
            if limit := source.amps or rated or _find_usb_limit(point, source):
                yield _judge(point, device, _LOAD, rail.net, rail.current, limit, fix)
            elif rail.current.peak > _SLIGHT_AMPS or rail.current.unknown:
                yield NotChecked(device, _LOAD, 'what the source can give ("amps" under "sources")')


def _find_usb_limit(point: OperatingPoint, source: Source) -> Figure | None:
    if not is_usb(source) or not source.volts or source.volts.high > 5.5:
        return None
    device = source.pin.device
    has_data = any(len(point.analysis.on(pin.net)) > 2 for pin in device.named(r"D[+-]")) or any(
        other.device.is_chip for pin in device.named(r"D[+-]") for other in point.analysis.on(pin.net)
    )
    return _USB_2_AMPS if has_data and not device.named("CC[12]?") else _USB_CHARGER_AMPS


def _judge(
    point: OperatingPoint, device: Device, topic: str, net: str, current: Current, limit: Figure, fix: str
) -> Outcome:
    if current.typical <= limit.high * _SLACK and current.peak <= limit.high * _PEAK_SLACK:
        if current.unknown:
            return NotChecked(device, topic, _UNKNOWN_DRAW)
        return Passed(device, topic, current.peak, limit.high, "A", (limit,))
    typical, peak = (format_quantity(amps, "A") for amps in (current.typical, current.peak))
    consumers = [ref for ref in list_consumers(point, net) if ref != device.ref]
    amount = typical if typical == peak else f"{typical}, and {peak} at the peak"
    asked = (
        f"its switch has to carry {amount}, to feed {net}" if topic == _SWITCH else f"{net} draws {amount}"
    )
    detail = (
        f"{device.ref} ({device.value}) is good for {limit.format('A')}, but {asked} "
        f"({join_and(consumers, limit=5)}). {fix}"
    )
    kind = "overloaded-source" if device.is_terminal else "overloaded-regulator"
    # Where two ways lead into a rail, the other may carry the load.
    rails = (point.rails[each] for each in list_downstream(point, net))
    proved = current.proven > limit.high * _SLACK and all(len(r.fed_by) < 2 for r in rails)
    refs = (device.ref, *consumers, *list_setters(point, net))
    return report_by_figures(kind, device.ref, refs, detail, limit, proved=proved)
