"""The circuit that KiCad reads from a schematic, with the intent laid over it part by part."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from copperhead.design.analysis.analysis import with_inferred_rails
from copperhead.design.analysis.net_names import infer_kind, is_given, is_ground
from copperhead.design.analysis.parts.sourcing import read_sourcing
from copperhead.design.circuit import (
    BlockInstance,
    Circuit,
    Endpoint,
    Net,
    NetKind,
    Part,
    TitleBlock,
    natural_key,
)
from copperhead.design.intent.endpoints import PinResolver
from copperhead.design.intent.groups import find_group, get_group_spellings, to_spelling_key
from copperhead.design.intent.schematic_schema import Hints, Intent
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.schematic.reader import Sheet


def build_circuit_from_netlist(
    netlist: Netlist, sheets: list[Sheet], intent: Intent | None = None
) -> Circuit:
    """Takes connectivity, values and fields from KiCad. With no intent, a sheet is a group."""
    symbols = {placed.ref: placed.symbol for sheet in sheets for placed in sheet.parts}
    rails = {placed.value for sheet in sheets for placed in sheet.symbols if placed.is_power}
    stated = {part.ref: part for part in intent.parts} if intent else {}
    spellings = get_group_spellings([part.group for part in stated.values()])
    parts = []
    for ref in sorted(netlist.parts.keys() & symbols.keys(), key=natural_key):
        drawn = netlist.parts[ref]
        group = (
            spellings[to_spelling_key(stated[ref].group)] if ref in stated else drawn.sheet.strip("/") or "/"
        )
        fields = {name: text for name, text in drawn.fields.items() if text}
        sourcing = read_sourcing(fields)
        parts.append(
            Part(
                *(ref, symbols[ref], drawn.value, drawn.footprint, group),
                mpn=sourcing.mpn,
                lcsc=sourcing.lcsc,
                dnp=drawn.dnp,
                note=stated[ref].note if ref in stated else "",
                on_board=drawn.on_board,
                fields=tuple(sorted(fields.items())),
            )
        )
    kinds = _find_stated_kinds(intent, netlist, symbols) if intent else {}
    pins = {Endpoint(part.ref, pin.number): pin for part in parts for pin in part.symbol.pins}
    namesakes = Counter(net.local_name for net in netlist.nets)
    in_blocks = {name for each in (intent.placed if intent else ()) for name in each.nets.values()}
    nets = []
    renamed: dict[str, str] = {}  # each name that an intent may have for a net -> its name here
    for net in (net for net in netlist.nets if not net.unconnected):
        ends = sorted(
            {Endpoint(*pin[:2]) for pin in net.pins} & pins.keys(), key=lambda end: natural_key(str(end))
        )
        label = net.local_name if is_given(net.local_name) else ""
        kind = infer_kind(label, [pins[end] for end in ends])
        if kind == "signal" and label in rails:
            kind = "ground" if is_ground(label) else "power"
        name = net.local_name if namesakes[net.local_name] == 1 else net.name
        name = inner if (inner := net.name.removeprefix("/")) in in_blocks else name
        renamed |= {net.name.removeprefix("/"): name, net.local_name: renamed.get(net.local_name, name)}
        nets.append(Net(name, bool(label), kinds.get(net.name, kind), net.name in kinds, tuple(ends)))
    hints, block = intent.hints if intent else Hints.model_validate({}), sheets[0].title_block
    groups = sorted({part.group for part in parts}, key=natural_key)
    circuit = Circuit(
        parts=tuple(parts),
        nets=tuple(sorted((net for net in nets if net.pins), key=lambda net: natural_key(net.name))),
        groups=tuple(groups),
        title_block=TitleBlock(block.title or sheets[0].file.stem, *block[1:]),
        group_order=tuple(
            dict.fromkeys(filter(None, (find_group(name, groups) for name in hints.group_order)))
        ),
        serves={ref: chip for ref, chip in sorted(hints.serves.items()) if {ref, chip} <= symbols.keys()},
        sides={ref: side for ref, side in sorted(hints.sides.items()) if ref in symbols},
        instances=tuple(_locate_instances(intent, parts, renamed)) if intent else (),
    )
    return with_inferred_rails(circuit)


def _locate_instances(intent: Intent, parts: list[Part], renamed: dict[str, str]) -> Iterator[BlockInstance]:
    """Yields those whose parts are all drawn, with their nets named as in this circuit."""
    refs = {part.ref for part in parts}
    for each in (each for each in intent.placed if refs.issuperset(each.parts.values())):
        nets = {name: renamed[net] for name, net in each.nets.items() if net in renamed}
        yield replace(each, nets=nets, ports={port: nets[port] for port in each.ports if port in nets})


def _find_stated_kinds(intent: Intent, netlist: Netlist, symbols: dict[str, Symbol]) -> dict[str, NetKind]:
    """A named net is known by its name, so that a pin which was moved by hand takes no kind along."""
    by_name = {net.name.removeprefix("/"): net.name for net in netlist.nets}
    by_name |= {net.local_name: net.name for net in netlist.nets}
    kinds = {}
    for net in intent.nets:
        if net.kind and is_given(net.name) and net.name in by_name:
            kinds[by_name[net.name]] = net.kind
        elif net.kind and not is_given(net.name):
            ends = (
                (ref, word) for text in net.pins for ref, _, word in [text.partition(".")] if ref in symbols
            )
            pins = (
                (ref, pin.number) for ref, word in ends for pin in PinResolver(symbols[ref]).find_pins(word)
            )
            if len(homes := {netlist.net_at[pin].name for pin in pins if pin in netlist.net_at}) == 1:
                kinds[homes.pop()] = net.kind
    return kinds
