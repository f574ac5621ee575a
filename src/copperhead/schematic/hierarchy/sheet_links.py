"""What the sheets of a design hold, and what passes between them."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from copperhead.design.analysis.parts.roles import Role, infer_role
from copperhead.design.circuit import Circuit, Endpoint, natural_key
from copperhead.schematic.figures.figure import UnitMark
from copperhead.schematic.hierarchy.sheet_names import ChildSheet
from copperhead.schematic.nets.net_styles import DrawnNet

_MAIN_ROLES = (Role.IC, Role.CONNECTOR, Role.TRANSISTOR)


class SheetLink(NamedTuple):
    first: int  # sheets, by index; the first is the earlier
    second: int
    signals: tuple[str, ...]
    source: int | None  # the sheet that drives all of them, if one does
    driven: tuple[tuple[str, int], ...] = ()  # each signal that one of the two drives, with that sheet


class SheetSummary(NamedTuple):
    groups: list[str]
    parts: list[str]  # the main ones, the largest first
    makes: list[str]  # rails
    uses: list[str]


def find_links(circuit: Circuit, children: list[ChildSheet], nets: list[DrawnNet]) -> list[SheetLink]:
    """Finds the links, widest first. A signal on many sheets goes from the busiest to each other one."""
    named = [_collect_named_nets(child) for child in children]
    drivers = _find_driving_sheets(circuit, children, "output")
    shared = {
        net: sheets
        for net in nets
        if not net.is_rail and len(sheets := [n for n, names in enumerate(named) if net.name in names]) > 1
    }
    traffic = Counter(sheet for sheets in shared.values() for sheet in sheets)
    carried: dict[tuple[int, int], list[DrawnNet]] = {}
    for net, sheets in shared.items():
        hub = max(sheets, key=traffic.__getitem__)
        for sheet in sheets:
            if sheet != hub:
                carried.setdefault((min(hub, sheet), max(hub, sheet)), []).append(net)
    links = []
    for pair, bundle in sorted(carried.items(), key=lambda entry: (-len(entry[1]), entry[0])):
        source = next((n for n in pair if all(drivers.get(net.name) == {n} for net in bundle)), None)
        driven = [(_strip_path(net.text), n) for net in bundle for n in pair if drivers.get(net.name) == {n}]
        links.append(SheetLink(*pair, tuple(_strip_path(net.text) for net in bundle), source, tuple(driven)))
    return links


def find_backbone(links: list[SheetLink]) -> set[SheetLink]:
    """Finds the maximum spanning forest of `links`, which has the widest first."""
    islands: dict[int, set[int]] = {}
    found = set()
    for link in links:
        first, second = (islands.get(sheet, {sheet}) for sheet in link[:2])
        if first is not second:
            joined = first | second
            islands |= dict.fromkeys(joined, joined)
            found.add(link)
    return found


def summarise_sheets(
    circuit: Circuit, children: list[ChildSheet], nets: list[DrawnNet]
) -> list[SheetSummary]:
    """Sums up each sheet. A rail is made where a pin supplies it, or else where its power flag is."""
    named = [_collect_named_nets(child) for child in children]
    makers = _find_driving_sheets(circuit, children, "power_out")
    for index, child in enumerate(children):
        groups = {panel.group for panel in child.panels}
        for net in (net for net in nets if net.flag_group in groups and net.name in named[index]):
            makers.setdefault(net.name, {index})
    rails = [net for net in nets if net.is_rail and not net.is_ground]
    rails = [net for net in rails if sum(net.name in names for names in named) > 1]
    rails.sort(key=lambda net: natural_key(net.text))
    found = []
    for index, child in enumerate(children):
        here = [net for net in rails if net.name in named[index]]
        makes = [_strip_path(net.text) for net in here if index in makers.get(net.name, ())]
        uses = [_strip_path(net.text) for net in here if index not in makers.get(net.name, ())]
        found.append(
            SheetSummary(
                [panel.title for panel in child.panels], _list_main_parts(circuit, child), makes, uses
            )
        )
    return found


def _strip_path(name: str) -> str:
    """Without the path that a name from another hierarchy brings with it."""
    return (name.rpartition("/")[2] or name) if name.startswith("/") else name


def _collect_named_nets(child: ChildSheet) -> set[str]:
    return {net for panel in child.panels for net in panel.figure.named_nets}


def _find_driving_sheets(circuit: Circuit, children: list[ChildSheet], pin_type: str) -> dict[str, set[int]]:
    found: dict[str, set[int]] = {}
    for index, child in enumerate(children):
        for mark in (mark for panel in child.panels for mark in panel.figure.marks):
            if isinstance(mark, UnitMark):
                for pin in circuit.part[mark.ref].symbol.unit_pins(mark.unit):
                    if pin.type == pin_type and (net := circuit.net_at.get(Endpoint(mark.ref, pin.number))):
                        found.setdefault(net.name, set()).add(index)
    return found


def _list_main_parts(circuit: Circuit, child: ChildSheet) -> list[str]:
    parts = [circuit.part[ref] for ref in dict.fromkeys(ref for panel in child.panels for ref in panel.refs)]
    main = [part for part in parts if infer_role(part) in _MAIN_ROLES]
    main.sort(
        key=lambda part: (_MAIN_ROLES.index(infer_role(part)), -len(part.symbol.pins), natural_key(part.ref))
    )
    refs: dict[str, list[str]] = {}
    for part in main:
        refs.setdefault(part.value.strip(), []).append(part.ref)
    return [
        f"{same[0]} {value}" if len(same) == 1 else f"{len(same)} x {value}" for value, same in refs.items()
    ]
