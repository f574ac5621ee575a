"""Takes what the blocks brought out of a flat intent that was edited, so that it is the author's again."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from copperhead.design.blocks.expansion import Expansion
from copperhead.design.blocks.resolution import Json
from copperhead.design.circuit import BlockInstance

Resolver = Callable[[str], frozenset[str]]  # an endpoint -> its pins, by number


def fold(edited: Json, own: Json, before: Expansion, resolve: Resolver) -> Json:
    """`edited` is a changed copy of the flat form of `own`. A part of a block keeps its changed keys as an
    override, and a port follows its pins. What cannot be said so is lost: expand the result to prove it.
    """
    tops = {each.path: each for each in before.instances if "/" not in each.path}
    theirs = {ref for each in tops.values() for ref in each.parts.values()}
    was = {part["ref"]: part for part in before.data["parts"]}
    now = {part["ref"]: part for part in edited["parts"]}
    folded: Json = _subtract(deepcopy(edited), before.added, own)
    folded["parts"] = [part for part in folded["parts"] if part["ref"] not in theirs]
    homes = {pin: net for net in folded["nets"] for text in net["pins"] for pin in resolve(text)}
    folded["instances"] = [
        _follow(deepcopy(entry), instance, before.data, homes, resolve)
        | _list_overrides(entry, instance, was, now)
        for entry in own["instances"]
        if not now.keys().isdisjoint((instance := tops[entry["name"].strip()]).parts.values())
        or not instance.parts
    ]
    folded["nets"] = list(_list_own_nets(folded["nets"], own, before.data, theirs))
    folded["noConnect"] = [pin for pin in folded.get("noConnect", []) if pin.partition(".")[0] not in theirs]
    return {key: value for key, value in folded.items() if value or key in own}


def _subtract(edited: Any, added: Any, own: Any) -> Any:
    if isinstance(edited, list) and isinstance(added, list):
        return [each for each in edited if each not in added or each in (own or ())]
    if not isinstance(edited, dict) or not isinstance(added, dict):
        return edited
    own = own if isinstance(own, dict) else {}
    rest = {key: _subtract(value, added.get(key), own.get(key)) for key, value in edited.items()}
    return {
        key: left
        for key, left in rest.items()
        if key in own or key not in added or (left and left != added[key])
    }


def _list_overrides(
    entry: Json, instance: BlockInstance, was: Mapping[str, Json], now: Mapping[str, Json]
) -> Json:
    overrides = deepcopy(entry.get("parts", {}))
    for local, ref in instance.parts.items():
        if ref in now and "/" not in local:
            changed = {key: value for key, value in now[ref].items() if value != was[ref].get(key)}
            changed |= {key: type(value)() for key, value in was[ref].items() if key not in now[ref]}
            changed.pop("group", None)
            overrides |= {local: overrides.get(local, {}) | changed} if changed else {}
    return {"parts": overrides} if overrides else {}


def _follow(
    entry: Json, instance: BlockInstance, flat: Json, homes: Mapping[str, Json], resolve: Resolver
) -> Json:
    """Connects each port to the net that its pins are now in."""
    refs = set(instance.parts.values())
    nets = {net.get("name"): net["pins"] for net in flat["nets"]}
    for port, name in instance.ports.items():
        pins = [
            pin
            for text in nets.get(name, ())
            for pin in sorted(resolve(text))
            if pin.partition(".")[0] in refs
        ]
        if not pins or (
            list(instance.ports.values()).count(name) > 1 and homes.get(pins[0], {}).get("name") == name
        ):
            continue
        if (net := homes.get(pins[0])) is not None and not net.get("name"):
            net["name"] = f"{instance.path}_{port}"  # a port joins a net by its name
        if (net or {}).get("name", "") != name:
            entry.setdefault("nets", {})[port] = net["name"] if net else ""
    return entry


def _list_own_nets(nets: list[Json], own: Json, flat: Json, theirs: set[str]) -> Iterator[Json]:
    listed = {net.get("name"): net for net in own.get("nets", [])}
    kinds = {net.get("name"): net.get("kind") for net in flat["nets"]}
    for net in nets:
        name, pins = net.get("name"), [pin for pin in net["pins"] if pin.partition(".")[0] not in theirs]
        is_inherited = net.get("kind") == kinds.get(name) and "kind" not in listed.get(name, {})
        kept = {key: value for key, value in net.items() if key != "kind" or not is_inherited}
        if pins or (name and (name in listed or "kind" in kept or kept.get("stub"))):
            yield kept | {"pins": pins}
