"""Cuts one group out of an intent's data, as the data of a block."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from copperhead.design.circuit import natural_key
from copperhead.design.merging.mentions import renumber_intent

Json = dict[str, Any]


class Cut(NamedTuple):
    data: Json
    refs: dict[str, str]  # the block's reference for each of the project's
    nets: dict[str, str]  # for each of the project's pins in it, what the block calls its net


def cut_group(intent: Json, members: Collection[str]) -> Cut:
    """Its ports are the nets that leave it, its grounds, and labels that lead nowhere. Pins are by number."""
    refs, data = _number_afresh(members), dict[str, Any](version=1, ports=[])

    def is_own(pin: str) -> bool:
        return pin.partition(".")[0] in refs

    touched = [net for net in intent["nets"] if any(map(is_own, net["pins"]))]
    nets, taken = [], set[str]()
    for net in sorted(touched, key=lambda net: "/" in net.get("name", "/")):  # plain names have first choice
        pins = [*filter(is_own, net["pins"])]
        is_port = len(pins) < len(net["pins"]) or net.get("stub") or net.get("kind") == "ground"
        name = net.get("name", "").rpartition("/")[2]
        if is_port and not name:
            ref, _, pin = pins[0].partition(".")
            name = f"{refs[ref]}_{pin}"
        while name in taken:
            name += "_"
        taken.update([name] if name else [])
        data["ports"] += [name] if is_port else []
        nets.append(
            {key: it for key, it in {"name": name, "kind": net.get("kind")}.items() if it} | {"pins": pins}
        )
    parts = {part["ref"]: part for part in intent["parts"]}
    hints = intent.get("hints", {})
    own_hints = {
        "serves": {a: b for a, b in hints.get("serves", {}).items() if a in refs and b in refs},
        "sides": {ref: side for ref, side in hints.get("sides", {}).items() if ref in refs},
    }
    used = {parts[ref]["libId"] for ref in refs}
    data |= {
        "parts": [{key: value for key, value in parts[ref].items() if key != "group"} for ref in refs],
        "nets": nets,
        "noConnect": [*filter(is_own, intent.get("noConnect", []))],
        "symbols": [symbol for symbol in intent.get("symbols", []) if symbol["name"] in used],
        "hints": {key: value for key, value in own_hints.items() if value},
    }
    before = [net["pins"] for net in nets]
    renumber_intent(data, refs)
    names = {
        pin: str(net.get("name") or net["pins"][0])
        for pins, net in zip(before, nets, strict=True)
        for pin in pins
    }
    return Cut({key: value for key, value in data.items() if value}, refs, names)


def escape_formulas(value: Any) -> Any:
    """Keeps a `${` in any text from being read as a parameter."""
    if isinstance(value, Mapping):
        return {key: escape_formulas(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(escape_formulas, value)]
    return value.replace("${", "$${") if isinstance(value, str) else value


def _number_afresh(members: Collection[str]) -> dict[str, str]:
    counts, refs = Counter[str](), {}
    for ref in sorted(members, key=natural_key):
        letters = re.sub(r"\d+$", "", ref)
        counts[letters] += 1
        refs[ref] = f"{letters}{counts[letters]}"
    return refs
