"""What an intent and its sheets both say of a circuit, in a form that compares with `==`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from copperhead.design.changes import Change, list_changes
from copperhead.design.circuit import Circuit, Part, natural_key
from copperhead.design.importing.nets import describe_nets
from copperhead.design.merging.symbol_identity import is_same_symbol
from copperhead.design.schema import MAX_TEXT
from copperhead.grouping import match_greedily
from copperhead.kicad.library.symbols import INHERITED_FIELDS, Symbol
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.netlist import Netlist, NetlistNet, NetlistPart, NetlistPin
from copperhead.kicad.schematic.items import PlacedSymbol
from copperhead.kicad.schematic.reader import Sheet

# A part's attributes are these, and its fields by their names after `FIELD`. An empty one is left out.
SYMBOL, VALUE, FOOTPRINT = "symbol", "value", "footprint"
DNP, OFF_BOM, OFF_BOARD = "dnp", "notInBom", "notOnBoard"
FIELD = "."

Attributes = dict[str, str]


class Wiring(NamedTuple):
    name: str  # empty if it has none
    pins: frozenset[str]  # such as R1.2

    @property
    def title(self) -> str:
        return f"net {self.name}" if self.name else f"the net of {min(self.pins, key=natural_key)}"


@dataclass(frozen=True)
class Snapshot:
    parts: dict[str, Attributes]
    nets: frozenset[Wiring]
    # Each part's symbol on the sheets, by which it is known again under another reference.
    uuids: dict[str, str] = field(default_factory=dict, compare=False)
    symbols: dict[str, Symbol] = field(default_factory=dict, compare=False)  # as the sheets hold them

    @property
    def ordered_nets(self) -> list[Wiring]:
        return sorted(self.nets, key=lambda net: (not net.name, natural_key(net.title)))

    def renumbered(self, refs: Mapping[str, str]) -> Snapshot:
        """Gives parts other references."""
        return Snapshot(
            {refs.get(ref, ref): part for ref, part in self.parts.items()},
            frozenset(
                Wiring(name, frozenset(renumber(pin, refs) for pin in pins)) for name, pins in self.nets
            ),
            {refs.get(ref, ref): uuid for ref, uuid in self.uuids.items()},
        )


def renumber(text: str, refs: Mapping[str, str]) -> str:
    """Gives a reference, or a pin such as R1.2, under its part's new reference."""
    ref, dot, pin = text.partition(".")
    return refs.get(ref, ref) + dot + pin


def snapshot_sheets(netlist: Netlist, sheets: list[Sheet]) -> Snapshot:
    """Takes the circuit that KiCad reads, with its nets named as `import` names them."""
    placed: dict[str, PlacedSymbol] = {}
    uuids = {}
    for sheet, unit in sorted(((s, p) for s in sheets for p in s.parts), key=lambda pair: -pair[1].unit):
        if unit.ref in netlist.parts:
            placed[unit.ref], uuids[unit.ref] = unit, sheet.name + unit.uuid
    symbols = {ref: unit.symbol for ref, unit in placed.items()}
    known = (replace(net, pins=tuple(pin for pin in net.pins if pin.ref in placed)) for net in netlist.nets)
    nets = describe_nets(Netlist(netlist.parts, tuple(known)), symbols, ())["nets"]
    return Snapshot(
        {ref: _drawn_attributes(netlist.parts[ref], unit) for ref, unit in placed.items()},
        frozenset(Wiring(net.get("name", ""), frozenset(net["pins"])) for net in nets),
        uuids,
        symbols,
    )


def snapshot_intent(circuit: Circuit, drawn: Snapshot, base: Snapshot | None = None) -> Snapshot:
    """Takes an intent's circuit. What it leaves open, such as a net's name, is as in `base` or `drawn`."""
    like = base or drawn
    parts = {
        ref: _stated_attributes(part, like.parts.get(ref, {}), drawn.symbols.get(ref, part.symbol))
        for ref, part in circuit.part.items()
    }
    nets = [
        Wiring(unescape_text(net.name) if net.named else "", frozenset(map(str, net.pins)))
        for net in circuit.nets
    ]
    taken = {net.name for net in nets}
    earlier = match_nets(like.nets, nets)
    labels = {net: was.name for net, was in earlier.items() if not net.name and was.name not in taken}
    return Snapshot(
        parts,
        frozenset(Wiring(labels.get(net, net.name), net.pins) for net in nets),
        {ref: uuid for ref, uuid in like.uuids.items() if ref in circuit.part},
    )


def match_nets(before: Iterable[Wiring], after: Iterable[Wiring]) -> dict[Wiring, Wiring]:
    """Maps each later net to what it was: its namesake, or else the net that it shares most pins with."""
    earlier, later = list(before), list(after)
    home = {pin: net for net in earlier for pin in net.pins}
    named = {net.name: net for net in earlier if net.name}
    shared = Counter((home[pin], net) for net in later for pin in net.pins if pin in home)
    ranked = sorted(shared, key=lambda pair: (-shared[pair], *(min(net.pins) for net in pair)))
    namesakes = ((named[net.name], net) for net in later if net.name in named)
    return match_greedily((new, old) for old, new in [*namesakes, *ranked])


def describe_changes(before: Snapshot, after: Snapshot) -> list[Change]:
    """Words what differs."""
    return list_changes(_as_netlist(before), _as_netlist(after)) if before != after else []


def _drawn_attributes(part: NetlistPart, unit: PlacedSymbol) -> Attributes:
    own = ("reference", "value", "footprint", "")
    fields = {name: text for name, text in part.fields.items() if name.casefold() not in own}
    return _attributes(part, unit.lib_id, part.in_bom, _without_inherited(fields, unit.symbol))


def _without_inherited(fields: Attributes, symbol: Symbol) -> Attributes:
    return {
        name: text
        for name, text in fields.items()
        if name not in INHERITED_FIELDS or _plain(text) != _plain(symbol.properties.get(name, ""))
    }


def _stated_attributes(part: Part, like: Attributes, on_sheet: Symbol) -> Attributes:
    fields = dict(part.fields)
    ordering = {"MPN": part.mpn, "LCSC": part.lcsc}
    stated = _attributes(
        part, part.symbol.lib_id, part.is_in_bom, ordering | _without_inherited(fields, on_sheet)
    )
    stated |= {FIELD + name: like.get(FIELD + name, "") for name in INHERITED_FIELDS if name not in fields}
    stated |= {key: like[key] for key, text in stated.items() if "${" in text and key in like}
    if SYMBOL in like and is_same_symbol(stated[SYMBOL], like[SYMBOL]):
        stated[SYMBOL] = like[SYMBOL]
    return {key: text for key, text in stated.items() if text}


def _attributes(part: Part | NetlistPart, lib_id: str, in_bom: bool, fields: Attributes) -> Attributes:
    marks = {DNP: part.dnp, OFF_BOM: not in_bom, OFF_BOARD: not part.on_board}
    texts = {
        **{SYMBOL: lib_id, VALUE: _plain(part.value), FOOTPRINT: _plain(part.footprint)},
        **{key: "yes" for key, holds in marks.items() if holds},
        **{FIELD + _plain(key): _plain(text) for key, text in sorted(fields.items())},
    }
    return {key: text for key, text in texts.items() if text}


def _plain(text: str) -> str:
    """One trimmed line, as an intent can hold it. KiCad writes an empty field as a tilde."""
    line = " ".join(unescape_text(text).replace("\t", " ").splitlines()).strip()[:MAX_TEXT].strip()
    return "" if line == "~" else line


def _as_netlist(snapshot: Snapshot) -> Netlist:
    """The symbol goes as a field, so that a change of its library alone is worded too."""
    parts = {
        ref: NetlistPart(
            *(ref, part.get(VALUE, ""), part.get(FOOTPRINT, "")),
            fields={
                key.removeprefix(FIELD): text for key, text in part.items() if key.startswith((FIELD, SYMBOL))
            },
            dnp=DNP in part,
            in_bom=OFF_BOM not in part,
            on_board=OFF_BOARD not in part,
        )
        for ref, part in snapshot.parts.items()
    }
    nets = []
    for net in snapshot.ordered_nets:
        pins = sorted(net.pins, key=natural_key)
        name = net.name or f"Net-({pins[0]})"
        nets.append(NetlistNet(name, tuple(NetlistPin(*pin.partition(".")[::2]) for pin in pins), name))
    return Netlist(parts, tuple(nets))
