"""Joins the board's pads to what the circuit knows of them: roles, groups, pin names and kinds of net."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from copperhead.board.blocks.stamps import Stamp
from copperhead.board.geometry.hand_soldering import is_hand_soldered
from copperhead.board.placement.model.part_geometry import PartGeometry
from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.net_names import infer_kind
from copperhead.design.analysis.pairs import pair_by_name
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import Circuit, Endpoint, NetKind, natural_key
from copperhead.design.demands.model import Demands
from copperhead.kicad.pcb.items import Board

_SMALL = {Role.RESISTOR, Role.CAPACITOR, Role.INDUCTOR, Role.FUSE, Role.DIODE, Role.LED, Role.TEST_POINT}


class NetPad(NamedTuple):
    ref: str
    pad: int  # among its part's pads
    number: str
    net: str
    name: str
    type: str


class PadNetlist:
    def __init__(
        self,
        geometry: Mapping[str, PartGeometry],
        circuit: Circuit,
        demands: Demands | None = None,
        stamps: Sequence[Stamp] = (),
    ) -> None:
        self.stamps = stamps
        self.demands = demands or Demands()
        self.geometry = geometry
        self.circuit = circuit
        self.hand_soldered = is_hand_soldered(Board(footprints=tuple(g.footprint for g in geometry.values())))
        self.refs = sorted(geometry, key=natural_key)
        self.analysis, parts = analyse(circuit), circuit.part
        self.role = {ref: self.analysis.device[ref].role if ref in parts else Role.OTHER for ref in self.refs}
        self.group = {ref: parts[ref].group if ref in parts else "" for ref in self.refs}
        every = {ref: self._pins(ref) for ref in self.refs}
        on: dict[str, list[NetPad]] = defaultdict(list)
        for pin in (pin for pins in every.values() for pin in pins):
            on[pin.net].append(pin)
        # Only nets that join two parts have a say in placing.
        self.on = {net: pins for net, pins in on.items() if len({pin.ref for pin in pins}) > 1}
        self.pins = {ref: [pin for pin in pins if pin.net in self.on] for ref, pins in every.items()}
        self.kind = {net: self._kind(pins) for net, pins in self.on.items()}
        # The board spells a net's name in another way than the circuit.
        ends = (
            (circuit.net_at.get(Endpoint(pin.ref, pin.number)), pin.net)
            for pins in self.pins.values()
            for pin in pins
        )
        self.board_net = {net.name: name for net, name in ends if net}
        pairs = self.analysis.pairs if parts else pair_by_name(self.on)
        named = ((self.board_net.get(plus, plus), self.board_net.get(minus, minus)) for plus, minus in pairs)
        self.pairs = [pair for pair in named if self.on.keys() >= {*pair}]
        self.converters = [
            (each.chip.ref, self.board_net[each.switch_node], each)
            for each in self.analysis.converters
            if each.chip
            and geometry.keys() >= {each.chip.ref, each.inductor.ref}
            and each.switch_node in self.board_net
        ]

    def having(self, *roles: Role) -> list[str]:
        """Lists the parts with one of these roles."""
        return [ref for ref in self.refs if self.role[ref] in roles]

    def nets(self, ref: str, *kinds: NetKind) -> list[str]:
        """Lists a part's nets, of these kinds if any are given."""
        nets = dict.fromkeys(pin.net for pin in self.pins[ref])
        return [net for net in nets if not kinds or self.kind[net] in kinds]

    def parts_on(self, net: str, *roles: Role) -> list[str]:
        """Lists the parts on a net, with these roles if any are given."""
        refs = dict.fromkeys(pin.ref for pin in self.on[net])
        return [ref for ref in refs if not roles or self.role[ref] in roles]

    def pins_of(self, ref: str, net: str) -> list[NetPad]:
        """Lists a part's pads on a net."""
        return [pin for pin in self.pins[ref] if pin.net == net]

    def pads_at(self, ends: Iterable[Endpoint]) -> tuple[NetPad, ...]:
        """Lists the pads of the circuit's pins."""
        return tuple(pad for ref, number in ends for pad in self.pins.get(ref, ()) if pad.number == number)

    def grounds(self, ref: str) -> list[NetPad]:
        """Lists a part's pads on ground."""
        return [pin for pin in self.pins[ref] if self.kind[pin.net] == "ground"]

    def is_small(self, ref: str) -> bool:
        """Tells whether it serves another part, and has no place of its own."""
        return self.role[ref] in _SMALL

    def list_shunt_capacitors(self, net: str) -> list[str]:
        """Lists the capacitors from one of the board's nets to ground."""
        pin = self.on[net][0]
        drawn = self.circuit.net_at.get(Endpoint(pin.ref, pin.number))
        found = self.analysis.list_shunt_capacitors(drawn.name) if drawn else []
        return [each.ref for each in found if each.ref in self.pins and len(self.nets(each.ref)) == 2]

    def says(self, ref: str, pattern: str) -> bool:
        """Tells whether its symbol, value or footprint is described so."""
        footprint, part = self.geometry[ref].footprint, self.circuit.part.get(ref)
        words = [footprint.fp_id, footprint.value]
        if part:
            words += [part.symbol.lib_id, part.symbol.properties.get("ki_keywords", "")]
        return bool(re.search(pattern, " ".join(words), re.IGNORECASE))

    def _pins(self, ref: str) -> list[NetPad]:
        part = self.circuit.part.get(ref)
        drawn = {pin.number: (pin.name, pin.type) for pin in part.symbol.pins} if part else {}
        # Of stacked supply pins, a library marks only the one that shows as such.
        supplies = {name: kind for name, kind in drawn.values() if kind.startswith("power")}
        drawn = {number: (name, supplies.get(name, kind)) for number, (name, kind) in drawn.items()}
        return [
            NetPad(ref, index, pad.number, pad.net, *drawn.get(pad.number, (pad.pin_name, pad.pin_type)))
            for index, pad in enumerate(self.geometry[ref].pads)
            if pad.net
        ]

    def _kind(self, pins: list[NetPad]) -> NetKind:
        for pin in pins:
            if net := self.circuit.net_at.get(Endpoint(pin.ref, pin.number)):
                return net.kind
        return infer_kind(pins[0].net.rpartition("/")[2], [])
