"""What differs between two versions of a circuit, however each is drawn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from copperhead.design.analysis.net_names import is_given
from copperhead.design.circuit import natural_key
from copperhead.grouping import match_greedily
from copperhead.kicad.netlist import Netlist, NetlistNet, NetlistPart
from copperhead.words import join_and

_Pin = tuple[str, str]


@dataclass(frozen=True)
class Change:
    kind: Literal["added", "removed", "changed", "rewired", "renamed"]
    refs: tuple[str, ...]
    detail: str

    def __str__(self) -> str:
        return " ".join(self.detail.splitlines())


def list_changes(before: Netlist, after: Netlist) -> list[Change]:
    """Parts first, then wiring. A part that is added or removed is one change, with its connections."""
    return [*_part_changes(before, after), *_wiring_changes(before, after)]


def _part_changes(before: Netlist, after: Netlist) -> Iterator[Change]:
    for ref in sorted(before.parts.keys() | after.parts.keys(), key=natural_key):
        old, new = before.parts.get(ref), after.parts.get(ref)
        if old and new:
            yield from (Change("changed", (ref,), f"{ref}: {edit}") for edit in _edits(old, new))
        elif new:
            yield Change("added", (ref,), f"{ref} added: {_describe_part(new, after)}")
        elif old:
            yield Change("removed", (ref,), f"{ref} removed: {_describe_part(old, before)}")


def _describe_part(part: NetlistPart, netlist: Netlist) -> str:
    pins = sorted((pin for pin in netlist.net_at if pin[0] == part.ref), key=lambda pin: natural_key(pin[1]))
    nets = dict.fromkeys(_describe_net(net, pin) for pin in pins if (net := _net_at(netlist, pin)))
    wiring = f"on {join_and(list(nets), limit=6)}" if nets else "unconnected"
    return ", ".join(filter(None, (part.value, part.footprint.rpartition(":")[2], wiring)))


def describe_edits(was: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    """Words how a part's fields differ."""
    for name in {**was, **now}:
        first, second = was.get(name, ""), now.get(name, "")
        if first and second and first != second:
            yield f'{name} changed from "{first}" to "{second}"'
        elif first != second:
            yield f'{name} set to "{second}"' if second else f'{name} "{first}" cleared'


def _edits(old: NetlistPart, new: NetlistPart) -> Iterator[str]:
    yield from describe_edits(_facts(old), _facts(new))
    for earlier, later, words in (
        (not old.dnp, not new.dnp, "fitted"),
        (old.in_bom, new.in_bom, "in the BOM"),
        (old.on_board, new.on_board, "on the board"),
    ):
        if earlier != later:
            yield f"{'now' if later else 'no longer'} {words}"


def _facts(part: NetlistPart) -> dict[str, str]:
    """A symbol counts by its name, since a copy of it in another library is the same part."""
    fields = {name: text for name, text in sorted(part.fields.items()) if name != "Footprint"}
    symbol = part.lib_id.rpartition(":")[2]
    return {"value": part.value, "footprint": part.footprint, "symbol": symbol} | fields


def _wiring_changes(before: Netlist, after: Netlist) -> Iterator[Change]:
    kept = before.parts.keys() & after.parts.keys()
    pins = [pin for pin in before.net_at.keys() | after.net_at.keys() if pin[0] in kept]
    pins.sort(key=lambda pin: (natural_key(pin[0]), natural_key(pin[1])))
    moves = [(pin, _net_at(before, pin), _net_at(after, pin)) for pin in pins]
    later = {net.name: net for net in after.nets}
    pairs = [(old.name, new.name) for _, old, new in moves if old and new]
    heirs = {old: later[new] for old, new in map_successors(pairs).items()}
    for earlier in before.nets:
        if (heir := heirs.get(earlier.name)) and _given_name(earlier) != _given_name(heir):
            yield Change(
                "renamed", tuple(dict.fromkeys(pin.ref for pin in heir.pins)), _renaming(earlier, heir)
            )
    for pin, old, new in moves:
        if old and new and heirs.get(old.name) is not new:
            what = f"moved from {_describe_net(old, pin)} to {_describe_net(new, pin)}"
        elif new and not old:
            what = f"connected to {_describe_net(new, pin)}"
        elif old and not new:
            what = f"disconnected from {_describe_net(old, pin)}"
        else:
            continue
        yield Change("rewired", (pin[0],), f"{'.'.join(pin)} {what}")


def map_successors(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Finds what each old net became: of the nets with its pins, its namesake or else the one with most.

    `pairs` has the old and the new net of each pin. No two nets have the same successor.
    """
    shared = Counter(pairs)
    ranked = sorted(
        shared, key=lambda names: (not (names[0] == names[1] and is_given(names[0])), -shared[names])
    )
    return match_greedily(ranked)


def _renaming(old: NetlistNet, new: NetlistNet) -> str:
    if not _given_name(new):
        return f"Net {_describe_net(old)} lost its name"
    if not _given_name(old):
        return f"T{_describe_net(old)[1:]} named {_describe_net(new)}"
    return f"Net {_describe_net(old)} renamed {_describe_net(new)}"


def _net_at(netlist: Netlist, pin: _Pin) -> NetlistNet | None:
    net = netlist.net_at.get(pin)
    return None if net is None or net.unconnected else net


def _given_name(net: NetlistNet) -> str:
    return net.local_name if is_given(net.name) else ""


def _describe_net(net: NetlistNet, seen_from: _Pin | None = None) -> str:
    """KiCad's made-up names change with the wiring, so such a net is known by another of its pins."""
    if is_given(net.name):
        return net.name.removeprefix("/")
    others = [str(pin) for pin in net.pins if (pin.ref, pin.number) != seen_from]
    return f"the net of {min(others, key=natural_key)}" if others else "a bare wire"


def list_renumberings(refs: Mapping[str, str]) -> list[Change]:
    """Words new references, which are given by the former ones."""
    return [Change("renamed", (new,), f"{old} renumbered {new}") for old, new in refs.items()]
