"""What differs between the wanted circuit and the one that KiCad reads from the sheets."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from copperhead.design.analysis.net_names import is_given
from copperhead.design.changes import map_successors
from copperhead.design.circuit import Circuit, Endpoint, Net, Part
from copperhead.design.comparison import find_differences, read_field_text
from copperhead.design.importing.description import describe_part
from copperhead.design.importing.nets import answers_to, assign_unique_names
from copperhead.design.merging.symbol_identity import is_same_symbol
from copperhead.kicad.library.symbols import INHERITED_FIELDS
from copperhead.kicad.netlist import Netlist, NetlistNet, NetlistPart


@dataclass(frozen=True)
class NetDifference:
    moved: frozenset[Endpoint]  # the drawn pins that leave their nets, or are no longer open
    touched: tuple[Net, ...]  # the wanted nets that are not yet drawn as they should be
    former: dict[str, NetlistNet]  # by a wanted net's name: the drawn net that becomes it


def compare_nets(circuit: Circuit, netlist: Netlist, replaced: Collection[str]) -> NetDifference:
    """Pairs the drawn nets with the wanted ones. The pins of `replaced` parts say nothing about that."""
    names = assign_unique_names(netlist)
    drawn = {names.get(net.name, net.name): net for net in netlist.nets if not net.unconnected}
    was: dict[Endpoint, str] = {}
    for name, net in sorted(drawn.items(), key=lambda entry: len(entry[1].pins)):
        was |= dict.fromkeys((Endpoint(pin.ref, pin.number) for pin in net.pins), name)
    kept = [
        pin
        for pin in map(Endpoint._make, netlist.net_at)
        if pin.pin and pin.ref in circuit.part and pin.ref not in replaced
    ]
    pairs = [(was[pin], circuit.net_at[pin]) for pin in kept if pin in was and pin in circuit.net_at]
    # A name that another net now has cannot stay on a net that is given none in its place.
    voting = [(old, new.name) for old, new in pairs if new.named or not _is_wanted(old, circuit)]
    silent = {name for name in drawn if _is_wanted(name, circuit)}.difference(old for old, _ in pairs)
    heirs = map_successors([*voting, *((name, name) for name in sorted(silent))])

    def is_moved(pin: Endpoint) -> bool:
        if net := circuit.net_at.get(pin):
            return pin not in was or heirs.get(was[pin]) != net.name
        return pin in was and (len(drawn[was[pin]].pins) > 1 or is_given(drawn[was[pin]].name))

    former = {new: drawn[old] for old, new in heirs.items()}
    touched = (
        net
        for net in circuit.nets
        if (old := former.get(net.name)) is None
        or {Endpoint(pin.ref, pin.number) for pin in old.pins if pin.number} != set(net.pins)
        or any(pin.ref in replaced for pin in net.pins)
        or (net.named and not answers_to(old, net.name))
    )
    return NetDifference(frozenset(filter(is_moved, kept)), tuple(touched), former)


def _is_wanted(name: str, circuit: Circuit) -> bool:
    return name in circuit.net and circuit.net[name].named


def list_field_changes(part: Part, drawn: NetlistPart) -> dict[str, str]:
    """Gives the new text of each field that differs, by KiCad's name for it."""
    now = describe_part(drawn, part.symbol, part.group)
    have = {"Value": now["value"], "Footprint": now.get("footprint", "")} | now.get("fields", {})
    have |= {name: now.get(name.lower(), "") for name in ("MPN", "LCSC")}
    stated = dict(part.fields)
    for name in INHERITED_FIELDS:  # an intent that does not state these leaves them as they are
        if name not in stated or stated[name] == drawn.fields.get(name):
            have.pop(name, None)
            stated.pop(name, None)
    wanted = {"Value": part.value, "Footprint": part.footprint, "MPN": part.mpn, "LCSC": part.lcsc} | stated
    return {
        name: wanted.get(name, "")
        for name in have | wanted
        if read_field_text(wanted.get(name, "")) != have.get(name, "")
    }


def list_flag_changes(part: Part, drawn: NetlistPart) -> dict[str, bool]:
    """Gives each attribute that differs, by its word in the file."""
    both = {
        "dnp": (part.dnp, drawn.dnp),
        "in_bom": (part.is_in_bom, drawn.in_bom),
        "on_board": (part.on_board, drawn.on_board),
    }
    return {word: wanted for word, (wanted, now) in both.items() if wanted != now}


def find_outstanding(circuit: Circuit, netlist: Netlist) -> list[str]:
    """Lists what differs between a circuit and a person's sheets. Empty if they agree."""
    # A pin that several units share counts as wired if any of its copies is.
    wired = {pin[:2] for net in netlist.nets if not net.unconnected for pin in net.pins}
    nets = [net for net in netlist.nets if not net.unconnected or net.pins[0][:2] not in wired]
    plain = {  # fields are compared below, as `import` reads them
        ref: replace(drawn, value=part.value, footprint=part.footprint, dnp=part.dnp)
        for ref, drawn in netlist.parts.items()
        if (part := circuit.part.get(ref))
    }
    found = find_differences(circuit, Netlist(netlist.parts | plain, tuple(nets)))
    return [*(text for ref in plain for text in _describe(circuit.part[ref], netlist.parts[ref])), *found]


def _describe(part: Part, drawn: NetlistPart) -> Iterator[str]:
    for name, text in list_field_changes(part, drawn).items():
        yield f'{part.ref} is not drawn with the {name} "{text}".'
    for word, wanted in list_flag_changes(part, drawn).items():
        yield f"{part.ref} is drawn with {word} {'off' if wanted else 'on'}, unlike in the intent."
    # The netlist has one unit's symbol, and none for one that was edited on the sheet.
    is_known = drawn.lib_id.partition(":")[0] and len(part.symbol.units) == 1
    if is_known and not is_same_symbol(part.symbol.lib_id, drawn.lib_id):
        yield f"{part.ref} is drawn with the symbol {drawn.lib_id} instead of {part.symbol.lib_id}."
