"""I2C lines that nothing pulls high.

Not reported: a line that reaches a connector, a plug-in module or a level shifter, or whose pull-up lies
beyond a transistor, a jumper or a series resistor.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from copperhead.design.analysis.analysis import Analysis
from copperhead.design.analysis.graph import list_refs, name_subject
from copperhead.design.analysis.interfaces import Protocol
from copperhead.design.analysis.net_names import is_given
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.electrical_rules.reporting import report_fault
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import Finding
from copperhead.words import join_and

_LINE = re.compile(r"(?:(?<![A-Z])|I2C|IIC|TWI)(SDA|SCL)(?![A-Z])")
_SPI_SELECT = r"N?(CS[BN]?|SS|D/?C[X]?)"
_JOINS_BUSES = r"level.?(shift|transl)|translat|analog.*(switch|multiplex)|bus switch|TXS0|accelerator"


def check_pull_ups(point: OperatingPoint) -> Iterator[Finding]:
    """Checks that each I2C line is pulled up."""
    analysis = point.analysis
    for protocol, line, bus in analysis.lines:
        if protocol is not Protocol.I2C:
            continue
        net = bus[0]
        pins = analysis.on(*bus)
        chips = [pin for pin in pins if pin.device.is_chip]
        if len(list_refs(chips)) < 2 or _is_pulled_up(analysis, bus) or any(map(_may_bring_pull_up, pins)):
            continue
        if any(_is_on_spi(analysis, pin.device) for pin in chips):
            continue
        left_off = analysis.left_off(bus, lambda device: device.is_resistor)
        yield report_fault(
            "missing-pull-up",
            name_subject(net, chips[0]),
            list_refs(chips),
            f"The I2C line {net if is_given(net) else line} between {join_and([*map(str, chips)], limit=6)} "
            f"has no pull-up. I2C pins only pull low, and a chip's inner pull-up is too weak for the usual "
            f"speeds.{left_off} Add 2.2k to 10k from the line to the bus's supply.",
        )


def _is_pulled_up(analysis: Analysis, bus: list[str]) -> bool:
    """A resistor to any net but ground will do: a port pin or a jumper may switch the pull-ups."""
    ends = (end for _, end in analysis.resistors(*bus))
    return any(map(analysis.is_rail, bus)) or not all(map(analysis.is_ground, ends))


def _may_bring_pull_up(pin: DevicePin) -> bool:
    device = pin.device
    plug_in = device.is_module and not device.is_processor
    drives = device.is_chip and pin.type == "output" and not _LINE.search(pin.name)
    return (
        device.is_connector or plug_in or drives or device.says(f"{_JOINS_BUSES}|raspberry.?pi.?(\\d|zero)")
    )


def _is_on_spi(analysis: Analysis, chip: Device) -> bool:
    """Displays and sensors keep the names SDA and SCL when a chip select puts them on SPI."""
    selects = [] if chip.is_processor else [pin.net for pin in chip.named(f"(.*/)?{_SPI_SELECT}(/.*)?")]
    return any(
        pin.device is not chip and pin.device.is_chip
        for net in selects
        if not analysis.is_rail(net)
        for pin in analysis.on(net)
    )
