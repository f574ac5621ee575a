"""Gives a part its new reference where it stands, so that it keeps its wires and its footprint."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import replace

from copperhead.design.circuit import Circuit, natural_key
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.schematic.fields import with_reference
from copperhead.revision.model.document import Document

_Pins = Collection[tuple[str, str]]  # each by its part's reference and its number


def renumber_parts(document: Document, refs: Mapping[str, str]) -> None:
    """`refs` has each new reference by the former one."""
    for use, item, new in [(*unit, new) for old, new in refs.items() for unit in document.list_units(old)]:
        item.value = tuple(
            replace(placed, ref=new) if number == use.number else placed
            for number, placed in enumerate(item.value)
        )
        shown = item.node.properties().get("Reference", "")
        path = use.page.uses[use.number].id_path
        use.page.change(item, with_reference(item.node, path, new, refs.get(shown, shown)))


def renumber_netlist(netlist: Netlist, refs: Mapping[str, str]) -> Netlist:
    """Gives the netlist with the new references."""
    parts = (replace(part, ref=refs.get(ref, ref)) for ref, part in netlist.parts.items())
    nets = (
        replace(net, pins=tuple(pin._replace(ref=refs.get(pin.ref, pin.ref)) for pin in net.pins))
        for net in netlist.nets
    )
    return Netlist({part.ref: part for part in parts}, tuple(nets))


def find_renumbered(document: Document, circuit: Circuit, netlist: Netlist) -> dict[str, str]:
    """Pairs each part that has gone with a new one that is like it, and wired to the same parts."""
    kept = circuit.part.keys() & netlist.parts.keys()
    drawn = _describe_wiring(([pin[:2] for pin in net.pins] for net in netlist.nets), kept)
    wanted = _describe_wiring((net.pins for net in circuit.nets), kept)
    gone: dict[Hashable, list[str]] = defaultdict(list)
    for ref in sorted(netlist.parts.keys() - kept, key=natural_key):
        for use, item in document.list_units(ref)[:1]:
            old, symbol = netlist.parts[ref], item.value[use.number].symbol
            gone[len(symbol.pins), old.value, old.footprint, drawn.get(ref)].append(ref)
    refs = {}
    for ref in sorted(circuit.part.keys() - kept, key=natural_key):
        new = circuit.part[ref]
        if alike := gone[len(new.symbol.pins), new.value, new.footprint, wanted.get(ref)]:
            refs[alike.pop(0)] = ref
    return refs


def _describe_wiring(nets: Iterable[_Pins], kept: Collection[str]) -> Mapping[str, Hashable]:
    """For each part that is not kept: its pins, each with the kept pins and the size of its net."""
    found: dict[str, set[Hashable]] = defaultdict(set)
    for pins in (pins for pins in nets if len(pins) > 1):
        known = frozenset(pin for pin in pins if pin[0] in kept)
        for ref, number in (pin for pin in pins if pin[0] not in kept):
            found[ref].add((number, known, len(pins) if not known else 0))
    return {ref: frozenset(wiring) for ref, wiring in found.items()}
