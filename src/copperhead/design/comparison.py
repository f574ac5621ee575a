"""Compares a circuit with the netlist that KiCad reads from its drawing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from copperhead.design.circuit import Circuit, Endpoint, Net, natural_key
from copperhead.design.importing.nets import answers_to
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.netlist import Netlist, NetlistNet
from copperhead.words import join_and


def find_differences(circuit: Circuit, netlist: Netlist) -> list[str]:
    """Empty if the parts, their values and footprints, the nets and their given names are all the same."""
    return [*_part_differences(circuit, netlist), *_net_differences(circuit, netlist)]


def _part_differences(circuit: Circuit, netlist: Netlist) -> Iterator[str]:
    for ref in sorted(netlist.parts.keys() - circuit.part.keys(), key=natural_key):
        yield f"{ref} is drawn, but is not in the intent."
    for part in circuit.parts:
        if not (drawn := netlist.parts.get(part.ref)):
            yield f"{part.ref} is not drawn."
            continue
        for field, wanted, got in (
            ("value", part.value, drawn.value),
            ("footprint", part.footprint, drawn.footprint),
        ):
            if read_field_text(wanted) != read_field_text(got):
                yield f'{part.ref} is drawn with the {field} "{got}" instead of "{wanted}".'
        if part.dnp != drawn.dnp:
            yield f"{part.ref} is drawn as {'not ' if drawn.dnp else ''}fitted, unlike in the intent."


def _net_differences(circuit: Circuit, netlist: Netlist) -> Iterator[str]:
    # A pin that several units share is in several nets if their copies are wired differently.
    holders: dict[Endpoint, list[NetlistNet]] = {}
    for drawn in netlist.nets:
        for pin in _pins(drawn):
            holders.setdefault(pin, []).append(drawn)
    for net in circuit.nets:
        pieces = list({id(each): each for pin in net.pins for each in holders.get(pin, [])}.values())
        yield from _compare(net, pieces)
        # KiCad lists an open stack as one net too, but a board leaves its pads apart.
        if not net.named and any(piece.unconnected for piece in pieces) and circuit.is_one_stack(net.pins):
            yield f"{_join_pins(net.pins)} are drawn unconnected, but are meant to be a net."
    for drawn in netlist.nets:
        pins = _pins(drawn)
        if (
            len(pins) > 1
            and not any(pin in circuit.net_at for pin in pins)
            and not circuit.is_one_stack(pins)
        ):
            yield f"{_join_pins(pins)} are joined, but are meant to be unconnected."


def _compare(net: Net, drawn: list[NetlistNet]) -> Iterator[str]:
    wanted = set(net.pins)
    got = {pin for piece in drawn for pin in _pins(piece)}
    if absent := wanted - got:
        yield f"Net {net.name} lacks {_join_pins(absent)}."
    if foreign := got - wanted:
        yield f"Net {net.name} also reaches {_join_pins(foreign)}."
    if len(drawn) > 1:
        pieces = "; ".join(_join_pins(_pins(piece) & wanted) for piece in drawn[:6])
        yield f"Net {net.name} is in {len(drawn)} pieces: {pieces}."
    elif got == wanted and net.named and not answers_to(drawn[0], net.name):
        yield f"Net {net.name} is named {drawn[0].name}."


def _pins(net: NetlistNet) -> set[Endpoint]:
    return {Endpoint(pin.ref, pin.number) for pin in net.pins}


def _join_pins(pins: Iterable[Endpoint]) -> str:
    return join_and(sorted(map(str, pins), key=natural_key), limit=8)


def read_field_text(text: str) -> str:
    """Reads a field as KiCad does, which trims it and writes an empty one as a tilde."""
    text = unescape_text(text).strip()
    return "" if text == "~" else text
