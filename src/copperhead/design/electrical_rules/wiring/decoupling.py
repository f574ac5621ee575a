"""Supply pins with no capacitor to draw their peaks of current from.

A capacitor beyond a fuse, a jumper or a 0 Ω link counts. Not reported: modules, and backup and sense pins.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from copperhead.design.analysis.analysis import Analysis
from copperhead.design.analysis.graph import list_refs, name_subject
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.electrical_rules.reporting import report_fault
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding
from copperhead.words import join_and

_KIND = "missing-bypass"
_BULK_FARADS = 47e-6  # from this on, a polarised capacitor is too slow to be the only one


def check_decoupling(point: OperatingPoint) -> Iterator[Finding]:
    """Checks that each chip's supply has capacitors."""
    analysis = point.analysis
    loads: dict[str, list[DevicePin]] = defaultdict(list)
    for device in analysis.devices:
        for pin in (each for each in device.pins if each.needs_decoupling):
            if pin.net and not analysis.is_ground(pin.net):
                loads[pin.net].append(pin)
    for net, pins in loads.items():
        if detail := _shortfall(analysis, net, pins):
            yield report_fault(_KIND, name_subject(net, pins[0]), list_refs(pins), detail)


def _shortfall(analysis: Analysis, net: str, pins: list[DevicePin]) -> str:
    # A bead or an inductor parts a pin from the capacitors beyond it: that is what it is for.
    rail = analysis.reach(net, lambda pin: pin.device.is_link and pin.device.role is not Role.INDUCTOR)
    if any(_is_ideal_source(pin.device) for pin in analysis.on(*rail)):
        return ""
    capacitors = _capacitors(analysis, rail, pins)
    named = join_and([*map(str, pins)], limit=6)
    left_off = analysis.left_off(rail, lambda device: device.is_capacitor)
    if not capacitors:
        usual = "what the regulator's datasheet asks for" if pins[0].device.is_regulator else "100 nF"
        return (
            f"{net} supplies {named} and has no capacitor to ground, so it can dip or ring with each step "
            f"in current.{left_off} Add {usual} from each of these pins to ground."
        )
    # Regulators and charge pumps have demands of their own.
    chips = [pin for pin in pins if not pin.device.is_regulator and not pin.device.named(r"CAP\+")]
    if chips and all(map(_is_bulk, capacitors)):
        return (
            f"{net} supplies {named} and has only bulk capacitance "
            f"({join_and([each.ref for each in capacitors], limit=4)}), which is too slow for fast steps in "
            f"current.{left_off} Add 100 nF from each of these pins to ground."
        )
    # Three-legged sensors and LEDs in a chain often share a capacitor.
    counted = list_refs(pin for pin in chips if len(pin.device.pins) > 3 and not pin.device.says(r"\bLED"))
    if len(counted) > len(capacitors) and all(len(each.pins) == 2 for each in capacitors):
        return (
            f"{net} supplies {len(counted)} chips ({join_and(counted, limit=6)}) and has only "
            f"{join_and([each.ref for each in capacitors], limit=6)} to bypass them, so a chip is left "
            f"without a capacitor of its own.{left_off} Give each chip 100 nF to ground."
        )
    return ""


def _capacitors(analysis: Analysis, rail: list[str], loads: list[DevicePin]) -> list[Device]:
    """Those to another rail, or to the net that a floating chip has for its ground."""
    returns = {pin.net for load in loads for pin in load.device.pins if pin.is_return or pin.name == "VS"}
    found = (
        pin.device
        for pin in analysis.on(*rail)
        if pin.device.is_capacitor
        for far in pin.device.across(pin)
        if far.net and far.net not in rail and (analysis.is_rail(far.net) or far.net in returns)
    )
    return list(dict.fromkeys(found))


def _is_ideal_source(device: Device) -> bool:
    """A simulation's supply cannot dip."""
    return device.prefix == "V" and len(device.pins) == 2


def _is_bulk(capacitor: Device) -> bool:
    return bool(capacitor.poles) and _BULK_FARADS <= (capacitor.farads or 0) < 1
