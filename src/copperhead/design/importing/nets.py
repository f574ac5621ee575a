"""The nets and the open pins of an imported intent."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from copperhead.design.analysis.net_names import find_name_fault, infer_kind, is_given, is_ground
from copperhead.design.circuit import natural_key
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.library.terminals import is_one_stack
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.netlist import Netlist, NetlistNet, NetlistPin


def assign_unique_names(netlist: Netlist) -> dict[str, str]:
    """Gives each named net a name that no other has: `IN`, or else `Left/IN` and `Right/IN`."""
    options = {net.name: list_spellings(net) for net in netlist.nets if is_given(net.local_name)}
    uses = Counter(name for spellings in options.values() for name in set(spellings))
    chosen = {
        net: next((name for name in spellings if uses[name] == 1), spellings[-1])
        for net, spellings in options.items()
    }
    taken: set[str] = set()
    for net in sorted(chosen, key=lambda net: (net != chosen[net], natural_key(net))):
        while chosen[net] in taken:  # a label on the root has no sheet to be told apart by
            chosen[net] += "_"
        taken.add(chosen[net])
    return chosen


def list_spellings(net: NetlistNet) -> list[str]:
    """Lists the names that an intent may have for a net, with more and more of its sheet's path."""
    sheets = [name for name in net.name.removesuffix(net.local_name).split("/") if name]
    names = ("/".join([*sheets[start:], net.local_name]) for start in range(len(sheets), -1, -1))
    return [re.sub(r"[][{}~]", "_", name) if find_name_fault(name) else name for name in names]


def answers_to(net: NetlistNet, name: str) -> bool:
    """Tells whether an intent may call the drawn net so. `import` adds to a name that two nets have."""
    name = unescape_text(name)
    spellings = list_spellings(net) if is_given(net.local_name) else []
    return net.is_named(name) or name in spellings or (len(spellings) == 1 and name.rstrip("_") in spellings)


def describe_nets(netlist: Netlist, symbols: Mapping[str, Symbol], rails: Collection[str]) -> dict[str, Any]:
    """Builds the intent's `nets` and `noConnect`. `rails` are the names that power symbols give."""
    names = assign_unique_names(netlist)
    nets = []
    used: set[str] = set()
    for net in sorted(netlist.nets, key=lambda net: -len(net.pins)):
        # A pin that several units share is in a net for each of its copies.
        pins = list({str(pin): pin for pin in net.pins if pin.number and str(pin) not in used}.values())
        name = names.get(net.name, "")
        if len(pins) > (0 if name else 1) and not _is_open_stack(net, symbols):
            used.update(map(str, pins))
            nets.append(_net(name, pins, symbols, net.local_name in rails))
    everything = {f"{ref}.{pin.number}" for ref in symbols for pin in symbols[ref].pins if pin.number}
    return {
        "nets": sorted(
            nets, key=lambda net: ("name" not in net, natural_key(net.get("name") or net["pins"][0]))
        ),
        "noConnect": sorted(everything - used, key=natural_key),
    }


def _is_open_stack(net: NetlistNet, symbols: Mapping[str, Symbol]) -> bool:
    ref, *others = {pin.ref for pin in net.pins}
    return net.unconnected and not others and is_one_stack(symbols[ref], [pin.number for pin in net.pins])


def _net(name: str, pins: list[NetlistPin], symbols: Mapping[str, Symbol], is_rail: bool) -> dict[str, Any]:
    own = [each for pin in pins for each in symbols[pin.ref].pins if each.number == pin.number]
    types = {pin.type for pin in own}
    kind = ""
    # A rail gets a power flag, which ERC does not allow beside an output.
    if is_rail and not types & {"output", "tri_state", "open_collector", "open_emitter"}:
        kind = "ground" if is_ground(name) or infer_kind(name, own) == "ground" else "power"
    net = {
        "name": name,
        "kind": kind,
        "pins": sorted(map(str, pins), key=natural_key),
        "stub": len(pins) == 1,
    }
    return {key: value for key, value in net.items() if value}
