"""The lines of serial interfaces, and the numbered nets that form buses."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from copperhead.design.analysis.graph import CircuitGraph
from copperhead.design.analysis.net_names import is_given
from copperhead.design.analysis.parts.devices import Device, DevicePin
from copperhead.design.analysis.parts.roles import Role

_SERIES_OHMS = 470  # up to this, a resistor in a line damps or protects it
LEAST_BUS = 4
_MOST_MEMORY_LINES = 12  # a wider bus cannot stay on one layer


class Protocol(StrEnum):
    SPI = "SPI"
    I2C = "I2C"
    USB = "USB"
    CAN = "CAN"
    UART = "UART"


# In the order in which they are tried: a pin called SDA on a net called MOSI is on SPI.
_SIGNALS = {
    (Protocol.SPI, "MOSI"): r"MOSI|COPI|SDI",
    (Protocol.SPI, "MISO"): r"MISO|CIPO|SDO",
    (Protocol.SPI, "SCK"): r"SCK|SCLK|SPI\w*",
    (Protocol.I2C, "SDA"): r"(I2C|IIC|TWI)?SDA",
    (Protocol.I2C, "SCL"): r"(I2C|IIC|TWI)?SCL",
    (Protocol.USB, "D+"): r"(USB|U)?D[+P]",
    (Protocol.USB, "D-"): r"(USB|U)?D[-MN]",
    (Protocol.CAN, "CANH"): r"CAN_?H",
    (Protocol.CAN, "CANL"): r"CAN_?L",
    (Protocol.UART, "TX"): r"TXD?(?![-+_\d]*[-+PN]$)",
    (Protocol.UART, "RX"): r"RXD?(?![-+_\d]*[-+PN]$)",
}
_NAMED = {signal: re.compile(rf"(?<![A-Z])(?:{words})(?![A-Z])") for signal, words in _SIGNALS.items()}
_TWO_WIRE_PIN = re.compile(r"(I2C\d?_?)?(SD[AIO]|SCLK?|SCK|SPC|SPI_\w+|CCLK|CDIN|MOSI|/)+")


class Line(NamedTuple):
    """One signal of an interface, through its series parts."""

    protocol: Protocol
    signal: str
    nets: list[str]  # the first has the name or the pin that told


class MemoryBus(NamedTuple):
    """The nets that lead straight from a chip to its memory."""

    host: str
    memory: str
    nets: list[str]


def find_lines(graph: CircuitGraph, paired: Collection[str]) -> Iterator[Line]:
    """Finds the lines by their nets' names, or else by pins that have no other function."""
    traced: set[str] = set()
    for net in graph.nets:
        if net not in traced and not graph.is_rail(net) and (signal := _identify(graph, net)):
            if signal[0] is Protocol.USB and net not in paired:  # a display's DP is its decimal point
                continue
            line = Line(*signal, graph.reach(net, _is_in_line))
            traced.update(line.nets)
            yield line


def trace_line(
    graph: CircuitGraph, start: DevicePin, most_ohms: float = _SERIES_OHMS, shifted: bool = False
) -> dict[str, tuple[Device, ...]]:
    """Follows a pin's signal, and gives each net with the series parts on the way there.

    It enters no rail, and no net of another pin of its own part, where a terminator would lead it.
    `shifted` also follows a level-shifting transistor.
    """
    found: dict[str, tuple[Device, ...]] = (
        {} if not start.net or graph.is_rail(start.net) else {start.net: ()}
    )
    nets = list(found)
    for net in nets:
        for pin in graph.on(net):
            for end in (far.net for far in list_onward_pins(graph, pin, most_ohms, shifted)):
                if end and end not in found and not graph.is_rail(end):
                    own = (each for each in graph.on(end) if each.device is start.device)
                    if all(each.name and each.name == start.name for each in own):
                        found[end] = (*found[net], pin.device)
                        nets.append(end)
    return found


def list_onward_pins(
    graph: CircuitGraph, pin: DevicePin, most_ohms: float = 0, shifted: bool = False
) -> list[DevicePin]:
    """Lists where a signal leaves a series part that it enters at `pin`."""
    device = pin.device
    if device.role is Role.INDUCTOR and len(device.pins) == 4:  # a common-mode choke's windings lie level
        height = {each.number: each.at[1] for each in device.part.symbol.pins}
        return [far for far in device.across(pin) if height[far.number] == height[pin.number]]
    if device.role is Role.TRANSISTOR:
        is_shifter = shifted and any(graph.is_rail(gate.net) for gate in device.named("G"))
        return device.across(pin) if is_shifter else []
    passes = device.is_link or device.is_protection or (device.ohms is not None and device.ohms <= most_ohms)
    return onward if passes and len(onward := device.across(pin)) == 1 else []


def group_numbered(names: Iterable[str]) -> dict[tuple[str, str], list[int]]:
    """Gathers the numbers of the names that differ only in one, by what stands before and after it."""
    series = defaultdict(list)
    for name in names:
        if match := re.fullmatch(r"(.*?)(0|[1-9][0-9]{0,5})([^0-9]*)", name):
            series[match[1], match[3]].append(int(match[2]))
    return {affixes: sorted(numbers) for affixes, numbers in series.items()}


def find_buses(graph: CircuitGraph) -> list[list[str]]:
    """Finds the sets of signals that are named alike but for a number."""
    series = group_numbered(net for net in graph.nets if is_given(net) and not graph.is_rail(net))
    buses = (
        [f"{stem}{number}{tail}" for number in numbers]
        for (stem, tail), numbers in series.items()
        if "/" not in tail  # CH1/OUT and CH2/OUT are one net in two uses of a block or sheet
    )
    return [bus for bus in buses if len(bus) >= LEAST_BUS]


def find_memory_buses(graph: CircuitGraph) -> Iterator[MemoryBus]:
    """Finds the serial memories that have their lines to themselves."""
    for memory in (each for each in graph.devices if each.is_chip and not each.is_processor):
        lines: dict[str, list[str]] = defaultdict(list)
        for net in (
            dict.fromkeys(pin.net for pin in memory.pins) if memory.says("memory|flash|[ps]sram") else ()
        ):
            if net and not graph.is_rail(net):
                others = [pin.device for pin in graph.on(net) if pin.device is not memory]
                if len(hosts := [each for each in others if each.is_chip or each.is_connector]) == 1:
                    lines[hosts[0].ref] += [net] if hosts[0].is_chip else []
        for host, nets in lines.items():
            if LEAST_BUS <= len(nets) <= _MOST_MEMORY_LINES:
                yield MemoryBus(host, memory.ref, nets)


def _identify(graph: CircuitGraph, net: str) -> tuple[Protocol, str] | None:
    name = net.rpartition("/")[2].upper() if is_given(net) else ""
    if named := next((signal for signal, pattern in _NAMED.items() if pattern.search(name)), None):
        return named
    pins = [pin for pin in graph.on(net) if pin.device.is_chip or pin.device.is_connector]
    # A chip that speaks both keeps the I2C names beside those of SPI.
    for pin in (pin for pin in pins if pin.device.is_chip and _TWO_WIRE_PIN.fullmatch(pin.name)):
        if match := re.search(r"(SDA|SCL)(?![A-Z])", pin.name):
            return Protocol.I2C, match[1]
    return next(
        (signal for signal, words in _NAMED.items() for pin in pins if words.fullmatch(pin.name)), None
    )


def _is_in_line(pin: DevicePin) -> bool:
    device = pin.device
    passes = device.is_link or device.is_protection or device.role in (Role.TRANSISTOR, Role.SWITCH)
    return passes or (device.ohms is not None and device.ohms <= _SERIES_OHMS)
