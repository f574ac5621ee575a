"""What kind of thing a part is, from its reference's prefix and its pins. Library ids vary too much."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from enum import StrEnum

from copperhead.design.circuit import Part
from copperhead.kicad.library.symbols import Symbol


class Role(StrEnum):
    RESISTOR = "resistor"
    POTENTIOMETER = "potentiometer"
    CAPACITOR = "capacitor"
    INDUCTOR = "inductor"
    FUSE = "fuse"
    DIODE = "diode"
    LED = "led"
    CRYSTAL = "crystal"
    SWITCH = "switch"
    JUMPER = "jumper"
    TRANSISTOR = "transistor"
    CONNECTOR = "connector"
    BATTERY = "battery"
    TEST_POINT = "test point"
    MECHANICAL = "mechanical"
    IC = "ic"
    OTHER = "other"


_LETTERS = {
    Role.RESISTOR: "R TH RT NTC VDR",
    Role.POTENTIOMETER: "RV VR POT",
    Role.CAPACITOR: "C CP",
    Role.INDUCTOR: "L FB FL",
    Role.FUSE: "F PTC",
    Role.DIODE: "D ZD DZ TVS CR",
    Role.LED: "LED LD",
    Role.CRYSTAL: "Y X XTAL",
    Role.SWITCH: "SW S MX KEY BTN",
    Role.JUMPER: "JP SJ NT",
    Role.TRANSISTOR: "Q",
    Role.CONNECTOR: "J P CN CON CONN JACK USB",
    Role.BATTERY: "BT BAT",
    Role.TEST_POINT: "TP",
    Role.MECHANICAL: "H MH FID LOGO",
}
_ROLE = {letters: role for role, listed in _LETTERS.items() for letters in listed.split()}
_TWO_PINS = {Role.RESISTOR, Role.CAPACITOR, Role.FUSE, Role.LED}
_TRANSISTOR_PINS = ({"B", "C", "E"}, {"G", "D", "S"}, {"G", "C", "E"})
PORT = re.compile(r"(?<![A-Z0-9])(?:(?:GPIO|GP[AB]?|IO)_?|P[A-K]|R[A-E]|P\d[._])\d+")
_PROGRAMMABLE = re.compile(r"(MCU|CPU|CPLD|DSP|FPGA)(_|:)")
_FIXED_FUNCTION = re.compile(r"Connector|Interface|Memory|Display|Driver|Analog|74xx|4xxx")
_LEAST_PORTS = 4


def get_ref_prefix(ref: str) -> str:
    """Gives the letters of a reference."""
    return re.split(r"[^A-Za-z]", ref, maxsplit=1)[0].upper()


def infer_role_from_prefix(ref: str) -> Role | None:
    """Gives the role of a footprint, whose symbol may not be at hand."""
    return _ROLE.get(get_ref_prefix(ref))


def infer_role(part: Part) -> Role:
    """Tells what a part is."""
    pins = part.symbol.pins
    count = len({(pin.unit, pin.at) for pin in pins})
    role = _ROLE.get(get_ref_prefix(part.ref)) or _ROLE.get(
        get_ref_prefix(part.symbol.properties.get("Reference", ""))
    )
    if not pins:
        return Role.MECHANICAL
    if {pin.name.upper() for pin in pins if pin.name} in _TRANSISTOR_PINS:
        return Role.TRANSISTOR
    if role in (Role.DIODE, Role.LED) and count > 3:
        return Role.IC
    if role == Role.DIODE and _is_led(part):
        return Role.LED
    if role == Role.JUMPER and re.search("thermistor|[NP]TC", part.symbol.name, re.IGNORECASE):
        return Role.RESISTOR
    if role == Role.POTENTIOMETER and count == 2:
        return Role.RESISTOR
    if role == Role.POTENTIOMETER and any(pin.name.upper() == "GND" for pin in pins):  # VR, a regulator
        return Role.IC
    if role is None and re.match(r"CONN_\d", part.symbol.name, re.IGNORECASE):
        return Role.CONNECTOR
    if role == Role.CRYSTAL and any(pin.type in ("output", "tri_state") for pin in pins):
        return Role.IC
    if role is None or (role in _TWO_PINS and count > 2):
        return Role.IC if count > 2 else Role.OTHER
    return role


def is_processor(lib_id: str, pin_names: Iterable[str]) -> bool:
    """Tells whether a part takes a program: by KiCad's library, or else by pins that are named like ports."""
    has_ports = sum(bool(PORT.search(name)) for name in pin_names) >= _LEAST_PORTS
    return bool(_PROGRAMMABLE.match(lib_id)) or (has_ports and not _FIXED_FUNCTION.match(lib_id))


def _is_led(part: Part) -> bool:
    words = f"{part.symbol.name} {part.symbol.properties.get('ki_keywords', '')}"
    return bool(re.search(r"(?<![A-Z])(IR|RGB)?LED", words.upper()))  # but not D_Filled


def infer_polarity(transistor: Part) -> str:
    """Gives N or P, or nothing if the symbol does not say."""
    symbol = transistor.symbol
    words = " ".join(
        [symbol.name, *(symbol.properties.get(key, "") for key in ("ki_keywords", "Description"))]
    )
    for letter, bipolar in (("P", "PNP"), ("N", "NPN")):
        if re.search(
            rf"{bipolar}|{letter}-?MOS|{letter}-?JFET|\b{letter}[- ]Chan|MOS(FET)?_{letter}", words, re.I
        ):
            return letter
    return _arrow(symbol) if any(pin.name.upper() == "E" for pin in symbol.pins) else ""


def _arrow(symbol: Symbol) -> str:
    """The emitter's arrow points away from the base on an NPN."""
    for line in symbol.outlines(1):
        if len(corners := list(dict.fromkeys(line))) == 3 and line.count(line[0]) > 1:
            tip = max(corners, key=lambda corner: sum(math.dist(corner, other) for other in corners))
            return "N" if 3 * tip[0] > sum(x for x, _ in corners) else "P"
    return ""
