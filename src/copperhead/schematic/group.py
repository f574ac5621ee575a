"""Draws one group as blocks in reading order."""

from __future__ import annotations

from copperhead.design.circuit import Circuit, Endpoint
from copperhead.geometry import DOWN, RIGHT, UP
from copperhead.schematic.elements.bank import banks, is_bypass
from copperhead.schematic.elements.element import Element
from copperhead.schematic.elements.single import Single
from copperhead.schematic.figure import Figure
from copperhead.schematic.marks import global_label, power_flag, power_symbol, rail_direction
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.packing import Block
from copperhead.schematic.shape import Wiring
from copperhead.schematic.units import units_of


def draw_group(
    circuit: Circuit, group: str, net_at: dict[Endpoint, DrawnNet], order: list[str]
) -> list[Block]:
    singles: list[Element] = [
        Single(u) for u in units_of([p for p in circuit.parts if p.group == group], net_at)
    ]
    elements = [e for e in singles if not is_bypass(e)] + list(
        banks([e for e in singles if is_bypass(e)], {})
    )
    blocks = [Block(min(e.shapes(Wiring()), key=lambda shape: shape.cost).figure, e.kind) for e in elements]
    nets = dict.fromkeys(net for e in singles for net in e.nets)
    return blocks + [Block(_lone_flag(net), "flag") for net in nets if net.flag_group == group]


def _lone_flag(net: DrawnNet) -> Figure:
    if not net.is_rail:
        figure = power_flag(net, (0, 0), UP).wire(net.name, (0, 0), (0, 2), (2, 2))
        return figure.add(global_label(net, (2, 2), RIGHT, "passive"))
    top, bottom = (power_symbol, power_flag) if rail_direction(net) == UP else (power_flag, power_symbol)
    return top(net, (0, 0), UP).add(bottom(net, (0, 2), DOWN)).wire(net.name, (0, 0), (0, 2))
