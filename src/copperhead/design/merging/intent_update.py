"""Changes an intent's data as little as it takes to describe another circuit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from copperhead.design.circuit import natural_key
from copperhead.design.intent.endpoints import PinResolver
from copperhead.design.merging import snapshot
from copperhead.design.merging.snapshot import Attributes, Snapshot, Wiring, match_nets
from copperhead.kicad.library.symbols import Symbol

Json = dict[str, Any]

_OWN_KEYS = {".MPN": "mpn", ".LCSC": "lcsc", snapshot.FOOTPRINT: "footprint"}


class Pinouts:
    """Reads endpoints as an intent does."""

    def __init__(self, symbols: Mapping[str, Symbol]) -> None:
        resolvers = {symbol: PinResolver(symbol) for symbol in set(symbols.values())}
        self.of = {ref: resolvers[symbol] for ref, symbol in symbols.items()}
        self._refs = {ref.casefold(): ref for ref in symbols}

    def find_ref(self, text: str) -> str | None:
        """Finds the part that an endpoint names."""
        return self._refs.get(text.partition(".")[0].strip().casefold())

    def resolve(self, text: str) -> set[str]:
        """Gives the pins that an endpoint stands for, with those stacked on them."""
        if not (ref := self.find_ref(text)):
            return set()
        found = self.of[ref].find_pins(text.partition(".")[2])
        return {f"{ref}.{number}" for pin in found for number in self.of[ref].stacks[pin.number]}


def update_parts(data: Json, before: Snapshot, after: Snapshot, drawn: Mapping[str, Json]) -> list[Json]:
    """Gives the new `parts`. `drawn` has the entries that `import` would write."""
    parts = [
        _update_part(part, before.parts[ref], after.parts[ref], drawn.get(ref, {}))
        for part in data["parts"]
        if (ref := str(part["ref"])) in after.parts
    ]
    for ref in sorted(after.parts.keys() - before.parts.keys(), key=natural_key):
        fellows = [index for index, part in enumerate(parts) if part["group"] == drawn[ref]["group"]]
        parts.insert(fellows[-1] + 1 if fellows else len(parts), drawn[ref])
    return parts


def _update_part(part: Json, before: Attributes, after: Attributes, drawn: Json) -> Json:
    part, fields = dict(part), dict(part.get("fields", {}))
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    for key in changed:
        text, name = after.get(key, ""), key.removeprefix(snapshot.FIELD)
        if key == snapshot.SYMBOL:
            part["libId"] = drawn["libId"]
        elif key == snapshot.VALUE:
            part["value"] = text
        elif key == snapshot.DNP:
            _put(part, "dnp", bool(text))
        elif key in _OWN_KEYS:
            _put(part, _OWN_KEYS[key], text)
        elif key.startswith(snapshot.FIELD):
            _put(fields, name, drawn.get("fields", {}).get(name))
    for key, own in (
        (snapshot.OFF_BOM, "inBom"),
        (snapshot.OFF_BOARD, "onBoard"),
        (snapshot.SYMBOL, "inBom"),
    ):
        if key in changed and own in drawn:
            part[own] = drawn[own]
        elif key in changed:
            part.pop(own, None)
    if fields != part.get("fields", {}):
        _put(part, "fields", fields)
    return part


def _put(holder: Json, key: str, value: object) -> None:
    if value:
        holder[key] = value
    else:
        holder.pop(key, None)


def update_nets(
    data: Json, before: Snapshot, after: Snapshot, pinouts: tuple[Pinouts, Pinouts], kinds: Mapping[str, str]
) -> list[Json]:
    """Gives the new `nets`. `pinouts` are the earlier and the later ones, and `kinds` those of rails."""
    earlier, later = pinouts
    home = {pin: net for net in before.nets for pin in net.pins}
    heirs = {old: new for new, old in match_nets(before.nets, after.nets).items()}
    nets = []
    for entry in data.get("nets", []):
        old = next(
            (home[pin] for text in entry["pins"] for pin in earlier.resolve(text) if pin in home), None
        )
        if old in heirs:
            nets.append(_update_net(entry, old, heirs[old], later))
    inherited = set(heirs.values())
    for net in (net for net in after.ordered_nets if net not in inherited):
        entry = {"kind": kinds[net.name]} if net.name in kinds else {}
        nets.append(_update_net({**entry, "pins": []}, Wiring("", frozenset()), net, later))
    return nets


def _update_net(entry: Json, old: Wiring, new: Wiring, pinouts: Pinouts) -> Json:
    kept = [text for text in entry["pins"] if set() < pinouts.resolve(text) <= new.pins]
    pins = _complete(kept, new.pins, pinouts)
    entry = {**entry, "pins": pins}
    if old.name != new.name or (len(pins) == 1 and "name" not in entry):
        entry = {"name": new.name, **entry} if "name" not in entry else {**entry, "name": new.name}
        _put(entry, "name", new.name)
    if pins != kept or old.pins != new.pins:
        _put(entry, "stub", len(pins) == 1)
    return entry


def update_open_pins(data: Json, after: Snapshot, pinouts: Pinouts) -> list[str]:
    """Gives the new `noConnect`."""
    wired = {pin for net in after.nets for pin in net.pins}
    listed = data.get("noConnect", [])
    starred = {
        text: ref
        for text in listed
        if text.partition(".")[2].strip() == "*" and (ref := pinouts.find_ref(text))
    }
    kept = [text for text in listed if text in starred or ((at := pinouts.resolve(text)) and not at & wired)]
    left = {
        f"{ref}.{number}"
        for ref in pinouts.of.keys() - starred.values()
        for number, pin in pinouts.of[ref].pins.items()
        if number and pin.type != "no_connect"
    }
    return _complete(kept, left - wired, pinouts)


def _complete(endpoints: list[str], pins: Iterable[str], pinouts: Pinouts) -> list[str]:
    covered = {pin for text in endpoints for pin in pinouts.resolve(text)}
    return [*endpoints, *sorted(set(pins) - covered, key=natural_key)]
