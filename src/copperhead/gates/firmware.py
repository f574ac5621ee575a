"""Compares the firmware's pin header with the schematic.

The header has a line for each port pin in use, whose comment names the pin and its net:

    #define PIN_LED PD2 /* U1.32 LED */

The value is the pin's name, or one function in it, or that function's number (5 for GPIO5).
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from copperhead.design.circuit import natural
from copperhead.gates.result import listed
from copperhead.kicad.netlist import Netlist, NetlistPin
from copperhead.project.project import Project

LINE_FORM = "#define PIN_LED PD2 /* U1.32 LED */"

_SOURCES = {".c", ".cc", ".cpp", ".ino", ".py", ".rs", ".s", ".asm", ".zig", ".v", ".sv", ".vhd"}
_PROGRAMMABLE = re.compile(r"(MCU|CPU|CPLD|DSP|FPGA)(_|:)")
_FIXED = re.compile(r"Connector|Interface|Memory|Display|Driver|Analog|74xx|4xxx")
_PORT = re.compile(r"(?<![A-Z0-9])(?:GPIO|GP|IO|P[A-K]|R[A-E]|P\d[._])\d+")
_LEAST_PORTS = 4
_DEFINE = re.compile(r"\s*#\s*define\s+PIN_\w+\s.*")
_CLAIM = re.compile(r"\s*#\s*define\s+\w+\s+(\w+)\s*/[*/]\s*([^\s.]+)\.(\S+)\s+(.*?)\s*(?:\*/)?\s*")


def header_path(project: Project) -> Path:
    return project.firmware_dir / "pins.h"


def has_start(project: Project) -> bool:
    sources = (path for path in project.firmware_dir.rglob("*") if path.suffix.lower() in _SOURCES)
    return any(path.is_file() and path.read_bytes().strip() for path in sources)


def programmable(netlist: Netlist) -> list[str]:
    """Parts from KiCad's processor libraries, and parts from elsewhere whose pins are named like ports."""
    ports = Counter(pin.ref for net in netlist.nets for pin in net.pins if _PORT.search(pin.name))
    found = (
        ref
        for ref, part in netlist.parts.items()
        if _PROGRAMMABLE.match(part.lib_id) or (ports[ref] >= _LEAST_PORTS and not _FIXED.match(part.lib_id))
    )
    return sorted((ref for ref in found if not netlist.parts[ref].dnp), key=natural)


def port_pins(netlist: Netlist) -> list[NetlistPin]:
    """The pins that the header has to list: the ports that are wired to something other than a supply."""
    parts = set(programmable(netlist))
    signals = (
        net for net in netlist.nets if not net.unconnected and all(pin.type != "power_in" for pin in net.pins)
    )
    pins = (pin for net in signals for pin in net.pins if pin.ref in parts)
    found = (pin for pin in pins if pin.type == "bidirectional" or _PORT.search(pin.name))
    return sorted(found, key=lambda pin: natural(str(pin)))


def header_faults(header: str, netlist: Netlist) -> Iterator[str]:
    covered = set()
    for number, line in enumerate(header.splitlines(), 1):
        if not _DEFINE.fullmatch(line):
            continue
        if claim := _CLAIM.fullmatch(line):
            covered.add(f"{claim[2]}.{claim[3]}")
            fault = _claim_fault(netlist, *claim.groups())
        else:
            fault = "its comment does not name a pin and its net"
        if fault:
            yield f"line {number}: {fault}"
    if lacking := [pin for pin in port_pins(netlist) if str(pin) not in covered]:
        yield f"it has no line for {listed(lacking)}"


def _claim_fault(netlist: Netlist, value: str, ref: str, number: str, net_name: str) -> str:
    if (net := netlist.net_at.get((ref, number))) is None:
        return f"the schematic has no pin {ref}.{number}"
    if not net.is_named(net_name):
        return f"{ref}.{number} is on {net.local_name}, not on {net_name}"
    name = next(pin.name for pin in net.pins if (pin.ref, pin.number) == (ref, number)) or number
    words = re.findall(r"[A-Za-z0-9]+", name)
    port_numbers = [re.split(r"\D", port)[-1] for port in _PORT.findall(name)]
    if value not in ("_".join(words), *words, *port_numbers):
        return f"{ref}.{number} is {name}, not {value}"
    return ""
