"""Lines that pass through a part, as USB does through its ESD protection.

KiCad joins the two sides by their name, so the far side is drawn as a net of its own that shares that name.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from copperhead.design.roles import Role
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.units import Terminal, Unit

_LARGEST = 12  # pins


def split_passing_lines(units: list[Unit]) -> None:
    users: dict[DrawnNet, list[Unit]] = defaultdict(list)
    for unit in units:
        for net in dict.fromkeys(terminal.net for terminal in unit.terminals):
            users[net].append(unit)
    for unit in units:
        if unit.role == Role.IC and unit.pin_count <= _LARGEST:
            for near, far in _opposite_pairs(unit):
                if unit in users.pop(near.net, ()):
                    _split(near, far, units)


def _opposite_pairs(unit: Unit) -> list[tuple[Terminal, Terminal]]:
    level = [t for t in unit.terminals if t.pin.outward[0] and not t.net.is_rail and t.pin.type != "input"]
    return [
        (a, b) for a in level for b in level if a.net is b.net and a.at[1] == b.at[1] and a.at[0] < b.at[0]
    ]


def _split(near: Terminal, far: Terminal, units: list[Unit]) -> None:
    before, after = replace(near.net, named=True), replace(near.net, named=True, flag_group=None)
    for unit in units:
        unit.terminals = [
            replace(t, net=before if t is near or (unit.role == Role.CONNECTOR and t is not far) else after)
            if t.net is near.net
            else t
            for t in unit.terminals
        ]
