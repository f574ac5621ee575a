"""Supplies that drive one another: two on one rail, or one that feeds back into a cell or into USB.

Not reported: supplies behind diodes, switches or open jumpers. Of a transistor only the body diode feeds
back.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import Outcome, Passed, report_by_figures
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.facts.schema import PartKind
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_paths import (
    REGULATING,
    is_battery,
    is_inner,
    is_primary_cell,
    is_usb,
    list_origins,
)
from copperhead.design.operating.power_stages import Stage
from copperhead.design.operating.surroundings import Source
from copperhead.findings import Finding
from copperhead.words import join_and

_APART = 1.08  # two supplies that differ by more cannot share a rail
_MOST_CHARGING_OHMS = 10e3
_DIODE_VOLTS = 0.5


class _Driver(NamedTuple):
    device: Device
    net: str
    volts: Figure | None
    source: Source | None = None
    stage: Stage | None = None

    def __str__(self) -> str:
        return f"{self.device.ref} ({self.volts.format('V')})" if self.volts else self.device.ref


def check_rail_drivers(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that no two sources or regulators are joined with nothing to keep them apart."""
    seen: set[str] = set()
    for net in point.rails:
        if net in seen:
            continue
        seen.update(joined := _list_joined(point, net))
        drivers = [each for one in joined for each in _list_drivers(point, one)]
        drivers = [each for each in drivers if not (each.stage and is_inner(point, each.stage))]
        pairs = (pair for pair in combinations(drivers, 2) if pair[0].device is not pair[1].device)
        if fault := next(filter(None, (_judge_pair(point, *pair) for pair in pairs)), None):
            yield fault


def check_inner_regulators(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that no other rail forces its voltage on the pin of a chip's own regulator."""
    topic = "inner regulator"
    for chip in (device for device in point.analysis.devices if device.is_chip):
        facts = point.facts(chip)
        for pin in {p.net: p for p in chip.pins if p.net and facts.get_of_pin(p, "makes")}.values():
            if not (made := facts.figure_of_pin(pin, "makes")) or made.low <= 0:
                continue
            if point.analysis.is_ground(pin.net):
                detail = f"{pin} puts out {made.format('V')}, and is on ground. Give it a net of its own."
                yield report_by_figures(
                    "driven-regulator-pin", f"{chip.ref} {pin.name}", (chip.ref,), detail, made, proved=False
                )
                continue
            most = max(
                made.high * 1.1,
                *(limit.high for name in ("volts", "abs_max") if (limit := facts.figure_of_pin(pin, name))),
                0,
            )
            others = [
                d
                for net in _list_joined(point, pin.net)
                for d in _list_drivers(point, net)
                if d.device is not chip
            ]
            rail = point.rails.get(pin.net)
            own = [stage for stage in (rail.fed_by if rail else ()) if stage.device is chip]
            forced = [each.volts for each in others] if own else [rail and rail.volts]
            # While its own input is higher, it also fights a rail of its own voltage.
            inputs = [point.rails[stage.input].volts for stage in own if stage.input]
            is_active = any(each and each.low > most for each in inputs)
            volts = next((each for each in forced if each and (is_active or each.mid > most)), None)
            if not volts:
                yield Passed(chip, topic)
                continue
            detail = (
                f"{pin} is the output of a {format_quantity(made.mid, 'V')} regulator inside the "
                f"{chip.value}, but "
                f"{pin.net} forces {volts.format('V')} on it. Give the pin a net of its own, with its "
                "capacitor."
            )
            refs = (chip.ref, *(each.device.ref for each in others))
            proved = volts.mid > most * _APART
            yield report_by_figures(
                "driven-regulator-pin", f"{chip.ref} {pin.name}", refs, detail, made, volts, proved=proved
            )


def check_back_feeding(point: OperatingPoint) -> Iterator[Outcome]:
    """Checks that no other supply reaches a battery or a USB port through a diode or a resistor."""
    for source in point.power.sources:
        is_cell = is_primary_cell(source)
        if not is_usb(source) and not is_battery(point, source):
            continue
        device, joined = source.pin.device, _list_joined(point, source.pin.net)
        for net, path in _trace_inflow(point, source.pin.net, is_cell).items():
            others = [] if net in joined else _list_drivers(point, net)
            if other := next((each for each in others if _can_feed(point, each, source, is_cell)), None):
                victim = "charges the primary cell" if is_cell else "charges, with no control, the battery"
                victim = "feeds back into the USB port" if is_usb(source) else victim
                detail = (
                    f"{other} on {net} {victim} {device.ref} through {join_and(path)}. "
                    f"Put a diode in series with {device.ref}, with its anode on that side, or turn the one "
                    "there."
                )
                refs = (*path, device.ref, other.device.ref)
                yield report_by_figures("back-feed", device.ref, refs, detail, other.volts, proved=False)
                break
        else:
            yield Passed(device, "back-feeding")


def _is_hard_link(point: OperatingPoint, pin: DevicePin) -> bool:
    device = pin.device
    if device.role in (Role.JUMPER, Role.SWITCH):
        closed = point.list_closed(device) or []
        return len(device.pins) == 2 and pin in closed
    is_switched = (
        any(device is each.inductor for each in point.analysis.converters)
        if device.role is Role.INDUCTOR
        else False
    )
    return device.is_link and len(device.pins) == 2 and not is_switched


def _list_joined(point: OperatingPoint, net: str) -> list[str]:
    return point.analysis.reach(net, lambda pin: _is_hard_link(point, pin))


def _list_drivers(point: OperatingPoint, net: str) -> Iterator[_Driver]:
    """A connector that is only guessed to be an inlet may as well be an outlet."""
    if not (rail := point.rails.get(net)):
        return
    for source in rail.sources:
        if (
            source in point.sources
            or source.pin.device.role is Role.BATTERY
            or is_usb(source)
            or source.volts
        ):
            yield _Driver(source.pin.device, net, source.volts, source=source)
    for stage in rail.fed_by:
        aim = point.power.set_points.get(stage)
        if stage.kind in REGULATING and (aim or stage.device.is_regulator):
            yield _Driver(stage.device, net, aim.volts if aim else None, stage=stage)


def _judge_pair(point: OperatingPoint, first: _Driver, second: _Driver) -> Finding | None:
    pair = (first, second)
    if any(point.facts(each.device).kind is PartKind.CHARGER for each in pair) and not any(
        each.source and is_usb(each.source) for each in pair
    ):
        if all(each.stage for each in pair) and first.device.value != second.device.value:
            return _report_clash(first, second, proved=False)
        return None  # the chargers' rule judges its battery
    sources = [each.source for each in pair if each.source]
    low, high = sorted(pair, key=lambda each: each.volts.peak if each.volts else 0)
    is_apart = bool(
        low.volts and high.volts and min(abs(high.volts.low), abs(high.volts.high)) > low.volts.peak * _APART
    )
    cells = [source for source in sources if is_battery(point, source)]
    if len(cells) == 2 and not is_apart:
        return None
    if is_apart:
        # Two inlets may be meant as alternatives, of which a person plugs in only one.
        return _report_clash(high, low, proved=len(sources) - len(cells) < 2)
    if victim := next((source for source in sources if source in cells or is_usb(source)), None):
        other = second if first.source is victim else first
        if victim in cells and other.stage and not is_primary_cell(victim) and not other.device.is_regulator:
            return None
        detail = (
            f"{other} is joined to {victim.pin} with no diode or power switch, so it feeds back into "
            f"{'the battery' if victim in cells else 'the USB port'}. Put one in each path."
        )
        refs = (victim.pin.device.ref, other.device.ref)
        return report_by_figures("back-feed", refs[0], refs, detail, other.volts, proved=False)
    is_paralleled = first.device.value == second.device.value and first.net != second.net
    if len(sources) == 2 or is_paralleled or any(source not in point.sources for source in sources):
        return None
    return _report_clash(first, second, proved=False)


def _report_clash(first: _Driver, second: _Driver, proved: bool) -> Finding:
    nets = join_and(list(dict.fromkeys((first.net, second.net))))
    detail = (
        f"{first} and {second} both drive {nets}. Give each a rail of its own, or join them through diodes."
    )
    refs = (first.device.ref, second.device.ref)
    return report_by_figures(
        "supplies-in-parallel", " ".join(sorted(refs)), refs, detail, first.volts, second.volts, proved=proved
    )


def _trace_inflow(point: OperatingPoint, start: str, through_resistors: bool) -> dict[str, list[str]]:
    """The nets from which current can flow to `start`, each with the parts on the way."""
    paths: dict[str, list[str]] = {start: []}
    waiting = [start]
    for net in waiting:
        for pin in point.analysis.on(net):
            device = pin.device
            is_resistor = through_resistors and device.ohms is not None and device.ohms <= _MOST_CHARGING_OHMS
            if is_resistor or _is_hard_link(point, pin):
                ends = [far.net for far in device.across(pin)]
            elif device.junctions and point.facts(device).kind is PartKind.DIODE:
                ends = [anode.net for anode, cathode in device.junctions if cathode is pin]
            elif (facts := point.facts(device)).kind is PartKind.MOSFET:  # through its body diode
                way = {"N": "SD", "P": "DS"}.get(facts.value("polarity"))
                ends = [far.net for far in device.across(pin) if far.name + pin.name == way]
            else:
                continue
            for end in ends:
                if end and end not in paths and not point.analysis.is_ground(end):
                    paths[end] = [*paths[net], device.ref]
                    waiting.append(end)
    return paths


def _can_feed(point: OperatingPoint, other: _Driver, source: Source, is_cell: bool) -> bool:
    if other.stage and all(each is source for each in list_origins(point, other.stage.input)):
        return False  # it lives on that very source
    if other.device is source.pin.device or (other.volts and other.volts.high <= 0):
        return False
    if is_usb(source):
        return True
    if is_cell:
        return not (other.volts and source.volts and other.volts.high <= source.volts.mid)
    is_meant = point.facts(other.device).kind is PartKind.CHARGER or other.device.says("solar|charg")
    return not is_meant and bool(
        other.volts and source.volts and other.volts.high > source.volts.high + _DIODE_VOLTS
    )
