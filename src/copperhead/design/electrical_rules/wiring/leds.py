"""LEDs that lie between a supply and ground with nothing to set their current.

Not reported: LEDs on a driver, a current mirror or a coin cell, addressable LEDs, optocouplers, and an LED
whose value says "resistor".
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.analysis.analysis import Analysis
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import PORT, Role
from copperhead.design.electrical_rules.reporting import report_by_figures
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding

_SETS_CURRENT = r"LED.*(driver|controller)|Driver_LED|Driver_Display|constant.current|current.(sink|source)"
_SWITCHES_HARD = r"darlington|ULN2[08]0|(?<!\d)555(?!\d)|MCU_Module|TPIC6"
_LIMITS_ITSELF = r"resistor|built.?in|integrated|flashing|blinking"
_RUINOUS_AMPS = 0.1  # for an indicator
_LOWEST_VOLTS = 2.4  # below this an LED draws little or nothing


def check_led_current_limits(point: OperatingPoint) -> Iterator[Finding]:
    """Checks that something limits each LED's current."""
    analysis = point.analysis
    for led in analysis.devices:
        if led.is_led and not led.says(_LIMITS_ITSELF) and (ends := find_unlimited_path(analysis, led)):
            # A port pin has a resistance of its own, and the firmware may never drive it.
            amps = point.find_amps(led.junctions[0][0]) if all(end in analysis.nets for end in ends) else None
            yield report_by_figures(
                "unlimited-led",
                led.ref,
                (led.ref,),
                f"Nothing limits the current of the LED {led.ref} between {ends[0]} and {ends[1]}, which can "
                "burn out the LED or what drives it. Put a resistor in series"
                f"{' with each of its LEDs' if led.junctions[1:] else ''}: "
                "(supply - forward voltage) / current.",
                amps,
                proved=amps is not None
                and amps.high > max(_RUINOUS_AMPS, 2 * point.facts(led).value("amps", 0)),
            )


def is_port(pin: DevicePin) -> bool:
    """An output that is known to switch a voltage, where an LED driver's would set a current."""
    chip = pin.device
    if not chip.is_chip or chip.says(_SETS_CURRENT) or "LED" in pin.name:
        return False
    drives = pin.type in ("output", "bidirectional", "tri_state", "open_collector")
    return drives and (bool(PORT.search(pin.name)) or chip.is_logic or chip.says(_SWITCHES_HARD))


def sets_current(chip: Device) -> bool:
    """Tells an LED driver, whose outputs regulate their current."""
    return chip.says(_SETS_CURRENT)


def find_unlimited_path(analysis: Analysis, led: Device) -> tuple[str, str] | None:
    """Names the two ends between which nothing limits an LED's current."""
    for anode, cathode in led.junctions:
        sources = _hard_ends(analysis, anode.net, cathode.net, upward=True)
        sinks = _hard_ends(analysis, cathode.net, anode.net, upward=False)
        for top, source in sources.items():
            if sink := next((name for bottom, name in sinks.items() if bottom != top), ""):
                return source, sink
    return None


def _hard_ends(analysis: Analysis, start: str, barred: str, *, upward: bool) -> dict[str, str]:
    """The nets that hold their voltage and are reached with no resistance, each with what to call it."""
    ends: dict[str, str] = {}
    nets = [start] if start and barred else []
    for net in nets:
        if analysis.is_ground(net):
            ends |= {} if upward else {net: net}
        elif analysis.is_positive(net):
            ends |= {net: net} if upward and _is_stiff(analysis, net) else {}
        elif port := _driver(analysis, net, upward):
            ends[net] = str(port)
        else:
            onward = (far.net for pin in analysis.on(net) for far in _onward(analysis, pin, upward))
            nets += [far for far in dict.fromkeys(onward) if far and far != barred and far not in nets]
    return ends


def _is_stiff(analysis: Analysis, rail: str) -> bool:
    """Not a rail behind a shared resistor, an LED driver's output or a coin cell."""
    devices = [pin.device for pin in analysis.on(rail)]
    if analysis.level(rail).high < _LOWEST_VOLTS or any(map(_is_coin_cell, devices)):
        return False
    if any(pin.device.says(_SETS_CURRENT) and re.search("OUT|LED", pin.name) for pin in analysis.on(rail)):
        return False
    feeds = (not each.is_led and (each.is_link or not each.is_resistor) for each in devices)
    return any(feeds) or not any(each.is_resistor for each in devices)


def _is_coin_cell(device: Device) -> bool:
    words = f"{device.value} {device.part.footprint}"
    return device.role is Role.BATTERY and bool(re.search(r"coin|CR\d{4}|20(32|25|16)", words, re.IGNORECASE))


def _driver(analysis: Analysis, net: str, upward: bool) -> DevicePin | None:
    """Where a resistor could carry the LED's current, a port on the same net may only be listening."""
    idle = analysis.is_ground if upward else analysis.is_positive
    if not all(idle(end) for resistor, end in analysis.resistors(net) if resistor.ohms != 0):
        return None
    ports = (pin for pin in analysis.on(net) if is_port(pin))
    return next((pin for pin in ports if not upward or pin.type != "open_collector"), None)


def _onward(analysis: Analysis, pin: DevicePin, upward: bool) -> list[DevicePin]:
    device = pin.device
    if device.junctions:
        pairs = [] if device.says(f"current.?reg|{_LIMITS_ITSELF}") else device.junctions
        return [a if upward else k for a, k in pairs if pin is (k if upward else a)]
    closes = device.role in (Role.SWITCH, Role.JUMPER, Role.FUSE) or device.ohms == 0
    return device.across(pin) if closes or _is_switching(analysis, device) else []


def _is_switching(analysis: Analysis, device: Device) -> bool:
    """A transistor that is neither a JFET nor under the control of a mirror or an amplifier."""
    if device.role is not Role.TRANSISTOR or device.says("JFET|depletion|photo"):
        return False
    control = [
        pin for gate in device.named("[BG]") for pin in analysis.on(gate.net) if pin.device is not device
    ]
    mirrored = any(pin.name == "B" and pin.device.role is Role.TRANSISTOR for pin in control)
    return not mirrored and not any(pin.device.says(f"op.?amp|{_SETS_CURRENT}") for pin in control)
