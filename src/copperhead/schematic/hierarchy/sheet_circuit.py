"""The circuit on a sheet that is used several times, and the ports by which its parent reaches it.

Ensures: a net keeps its power symbols only if it is the same rail in every use. Any other that leaves the
sheet, or that the parent names, is a port. No two nets have one text, in any letter case.
"""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from copperhead.design.circuit import Circuit, Endpoint, Net, Part, natural_key
from copperhead.kicad.font import measure_text_width
from copperhead.kicad.library.symbols import Pin
from copperhead.schematic.hierarchy.families import Family, SheetNet
from copperhead.schematic.nets.made_up_names import name_after_pins
from copperhead.schematic.nets.net_styles import DrawnNet

# Groups that stand for the parent: what feeds the sheet, and what it feeds. No intent's group is blank.
UPSTREAM, DOWNSTREAM = " ", "  "
_SAYS_OUT = re.compile(r"(?<![a-z])[a-z]?out(put)?(?![a-z])", re.IGNORECASE)
_SAYS_IN = re.compile(r"(?<![a-z])[a-z]?in(put)?(?![a-z])", re.IGNORECASE)


class SheetPort(NamedTuple):
    net: str  # in the sheet's circuit, and the text of its pin
    shape: str
    leaves: bool  # its pin is on the right
    outer: tuple[Net | None, ...]  # what it is joined to in each use


class SheetCircuit(NamedTuple):
    circuit: Circuit  # one group, with the longest references and values, so that every use's have room
    keys: dict[str, str]  # its references -> the keys of `BlockInstance.parts`
    ports: list[SheetPort]


def build_sheet_circuit(whole: Circuit, family: Family, order: list[str]) -> SheetCircuit:
    """Cuts the family's circuit out of the whole, whose groups are in the flow `order`."""
    refs = max((use.parts for use in family.uses), key=lambda parts: len("".join(parts.values())))
    parts = [_widen(whole, family, key, refs[key]) for key in refs]
    pins = {Endpoint(key, pin.number): pin for key in refs for pin in whole.part[refs[key]].symbol.pins}
    nets = {}
    for net, name in zip(family.nets, _choose_names(family, pins), strict=True):
        rail, own = _find_rail(net), tuple(Endpoint(refs[key], pin) for key, pin in net.pins)
        named = family.find_inner_name(net) != ""
        nets[net] = (
            replace(rail, pins=own) if rail else Net(name, named, "signal", kind_stated=True, pins=own)
        )
    inside = set(refs.values())
    circuit = Circuit(
        parts=tuple(sorted(parts, key=lambda part: natural_key(part.ref))),
        nets=tuple(sorted(nets.values(), key=lambda net: natural_key(net.name))),
        groups=(family.name,),
        title_block=whole.title_block,
        serves={ref: chip for ref, chip in whole.serves.items() if {ref, chip} <= inside},
        sides={ref: side for ref, side in whole.sides.items() if ref in inside},
    )
    ports = []
    for net, drawn in nets.items():
        if drawn.kind == "signal" and family.find_inner_name(net) is None:
            types = {pins[pin].type for pin in net.pins}
            leaves = _is_leaving(whole, family, net, drawn.name, types, order)
            shape = "bidirectional" if "bidirectional" in types else "output" if leaves else "input"
            ports.append(SheetPort(drawn.name, shape, leaves, net.nets))
    listed = list(family.uses[0].ports)
    ports.sort(key=lambda port: listed.index(port.net) if port.net in listed else len(listed))
    return SheetCircuit(circuit, {ref: key for key, ref in refs.items()}, ports)


def open_ports(net_at: dict[Endpoint, DrawnNet], ports: list[SheetPort]) -> dict[Endpoint, DrawnNet]:
    """Tells the sheet's nets that its rails and ports go on in the parent, which has their power flags."""
    leaves = {port.net: port.leaves for port in ports}

    @cache
    def revise(net: DrawnNet) -> DrawnNet:
        if net.is_rail:
            return replace(net, groups=net.groups | {UPSTREAM}, flag_group=None, is_local_supply=False)
        if net.name not in leaves:
            return replace(net, text=net.name)
        far = DOWNSTREAM if leaves[net.name] else UPSTREAM
        drivers = (net.driver_groups or net.groups) if leaves[net.name] else frozenset([far])
        return replace(net, groups=net.groups | {far}, driver_groups=drivers, flag_group=None)

    return {pin: revise(net) for pin, net in net_at.items()}


def _widen(whole: Circuit, family: Family, key: str, ref: str) -> Part:
    value = max((whole.part[use.parts[key]].value for use in family.uses), key=measure_text_width)
    return replace(whole.part[ref], value=value, group=family.name)


def _find_rail(net: SheetNet) -> Net | None:
    first = net.nets[0]
    is_rail = first and first.named and first.kind != "signal"
    return first if is_rail and all(each is first for each in net.nets) else None


def _choose_names(family: Family, pins: dict[Endpoint, Pin]) -> list[str]:
    """Rails and inner nets have no choice. A port has its block's name for it, or its net's in every use."""
    fixed = [rail.name if (rail := _find_rail(net)) else family.find_inner_name(net) for net in family.nets]
    taken, names = {name.casefold() for name in fixed if name}, []
    for net, name in zip(family.nets, fixed, strict=True):
        if not name:
            outer = [each.name if each and each.named else "" for each in net.nets]
            offers = [*_list_port_names(family, net), *(outer[:1] if len(set(outer)) == 1 else ())]
            free = (offer for offer in offers if offer and offer.casefold() not in taken)
            name = next(free, "") or name_after_pins(net.pins, pins, taken)
            taken.add(name.casefold())
        names.append(name)
    return names


def _list_port_names(family: Family, net: SheetNet) -> list[str]:
    pairs = [(use, each) for use, each in zip(family.uses, net.nets, strict=True) if each]
    return [name for name in pairs[0][0].ports if all(use.ports.get(name) == n.name for use, n in pairs)]


def _is_leaving(
    whole: Circuit, family: Family, net: SheetNet, name: str, types: set[str], order: list[str]
) -> bool:
    """By the port's name, by the types of the pins on either side, or else by where its partners are."""
    if _SAYS_OUT.search(name) or _SAYS_IN.search(name):
        return bool(_SAYS_OUT.search(name))
    if types & {"output", "power_out", "input", "power_in"}:
        return bool(types & {"output", "power_out"})
    use, outer = next(pair for pair in zip(family.uses, net.nets, strict=True) if pair[1])
    partners = [pin for pin in (outer.pins if outer else ()) if pin.ref not in use.parts.values()]
    theirs = {p.type for ref, number in partners for p in whole.part[ref].symbol.pins if p.number == number}
    if theirs & {"output", "power_out", "input"}:
        return not theirs & {"output", "power_out"}
    here = order.index(whole.part[use.parts[net.pins[0].ref]].group)
    return all(order.index(whole.part[pin.ref].group) > here for pin in partners)
