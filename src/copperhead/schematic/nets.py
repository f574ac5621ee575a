"""How each net is to be drawn, decided once for the whole circuit.

Ensures: every net has a text that no other net's label or power symbol uses, in any letter case.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from copperhead.design.circuit import Circuit, Endpoint, Net
from copperhead.design.roles import Role, is_negative, role_of
from copperhead.kicad.symbols import Pin

_RAIL_NAME = re.compile(r"[+-]|\d+(\.\d+)?V|V(CC|DD|EE|SS)$", re.IGNORECASE)
_MOST_WIRED_SUPPLY_PINS = 8


@dataclass(frozen=True, eq=False)
class DrawnNet:
    name: str
    text: str  # what its labels and power symbols say
    named: bool  # the text has to appear even where wires alone would do
    is_rail: bool  # named by power symbols, not by labels
    is_local_supply: bool  # a rail whose pins are wired like a signal's
    is_ground: bool
    level: int  # of a rail: 1 positive, 0 ground, -1 negative
    groups: frozenset[str]
    driver_groups: frozenset[str]  # where an output pin drives it
    flag_group: str | None  # where its power flag stands, if it needs one

    @property
    def is_wired(self) -> bool:
        return self.is_local_supply or not self.is_rail


def classify_nets(circuit: Circuit) -> dict[Endpoint, DrawnNet]:
    pins = {Endpoint(part.ref, pin.number): pin for part in circuit.parts for pin in part.symbol.pins}
    roles = {part.ref: role_of(part) for part in circuit.parts}
    taken = {net.name.casefold() for net in circuit.nets}
    found: dict[Endpoint, DrawnNet] = {}
    for net in circuit.nets:
        types = {pins[pin].type for pin in net.pins}
        is_rail = net.named and net.kind != "signal"
        needs_flag = (is_rail or "power_in" in types) and "power_out" not in types
        drawn = DrawnNet(
            name=net.name,
            text=net.name if net.named else _made_up_name(net, pins, taken),
            named=net.named,
            is_rail=is_rail,
            is_local_supply=is_rail and _is_local_supply(net),
            is_ground=is_rail and net.kind == "ground",
            level=0 if net.kind != "power" else -1 if is_negative(net) else 1,
            groups=frozenset(circuit.part[pin.ref].group for pin in net.pins),
            driver_groups=frozenset(
                circuit.part[pin.ref].group for pin in net.pins if pins[pin].type in ("output", "power_out")
            ),
            flag_group=circuit.part[_feeder(net, roles)].group if needs_flag else None,
        )
        found.update(dict.fromkeys(net.pins, drawn))
    return found


def _is_local_supply(net: Net) -> bool:
    """A filtered or internal supply that nobody called a rail reads best as a wire to its few parts."""
    unstated = net.kind == "power" and not net.kind_stated
    return unstated and len(net.pins) <= _MOST_WIRED_SUPPLY_PINS and not _RAIL_NAME.match(net.name)


def _feeder(net: Net, roles: dict[str, Role]) -> str:
    """The part through which the supply most likely enters the net."""
    likely = [Role.BATTERY, Role.FUSE, Role.INDUCTOR, Role.TRANSISTOR, Role.CONNECTOR, Role.DIODE]
    if net.kind == "ground":
        likely = [Role.BATTERY, Role.CONNECTOR]
    refs = [pin.ref for pin in net.pins]
    return min(refs, key=lambda ref: likely.index(roles[ref]) if roles[ref] in likely else len(likely))


def _made_up_name(net: Net, pins: dict[Endpoint, Pin], taken: set[str]) -> str:
    """For an unnamed net that has to be labelled: U1_SDA says more than Net-(R4-Pad2)."""
    pin = max(net.pins, key=lambda pin: len(pins[pin].name) > 1 and not pins[pin].name.startswith("Pin_"))
    word = pins[pin].name if len(pins[pin].name) > 1 and not pins[pin].name.startswith("Pin_") else pin.pin
    stem = name = re.sub(r"[^\w+-]", "", f"{pin.ref}_{word.split('/')[0]}")
    if name.casefold() in taken:
        stem = name = re.sub(r"[^\w+-]", "", f"{stem}_{pin.pin}")
    count = 1
    while name.casefold() in taken:
        count += 1
        name = f"{stem}_{count}"
    taken.add(name.casefold())
    return name
