"""Decides on which sheet each unit that is not yet drawn goes.

Ensures: a sheet that is used several times gets the same parts in every use.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from copperhead.design.circuit import Circuit, Endpoint, Part, natural_key
from copperhead.grouping import find_representatives
from copperhead.revision.model.document import Document, Use, refuse_one_use
from copperhead.revision.model.page import Page
from copperhead.words import join_and

UnitKey = tuple[str, int]  # a reference, and a unit's number


@dataclass(frozen=True)
class Lot:
    """Units of one group that go on one page, by their references in its first use."""

    page: Page
    group: str
    units: frozenset[UnitKey]
    refs: Mapping[str, list[str]]  # in every use


def plan_lots(document: Document, circuit: Circuit, lifted: Mapping[UnitKey, Use]) -> list[Lot]:
    """`lifted` are the units that were taken off a sheet, to be drawn on it again."""
    homes: dict[UnitKey, Use] = {}
    new = []
    for part in circuit.parts:
        placed = document.list_units(part.ref)
        known = [use for use, _ in placed] or [use for key, use in lifted.items() if key[0] == part.ref]
        new += [] if known else [part]
        for unit in _list_missing_units(document, circuit, part) if known else ():
            homes[part.ref, unit] = lifted.get((part.ref, unit), known[0])
    for parts in _split_connected(circuit, new):
        use = _choose_use(document, circuit, parts)
        homes |= {(part.ref, unit): use for part in parts for unit in part.symbol.units}
    lots = []
    for page in document.pages:
        units = [[key for key, use in homes.items() if use == Use(page, n)] for n in range(len(page.uses))]
        refs = _match_twins(document, circuit, page, units)
        for group in dict.fromkeys(circuit.part[ref].group for ref in refs):
            own = frozenset(key for key in units[0] if circuit.part[key[0]].group == group)
            lots.append(Lot(page, group, own, refs))
    return lots


def _list_missing_units(document: Document, circuit: Circuit, part: Part) -> list[int]:
    """Lists all units of a part that has none. A person may leave out a unit that is not used."""
    placed = [item.value[use.number] for use, item in document.list_units(part.ref)]
    shown = {pin.pin.number for unit in placed for pin in unit.pins}
    wanted = {pin.number for pin in part.symbol.pins if (part.ref, pin.number) in circuit.net_at} - shown
    missing = [unit for unit in part.symbol.units if all(each.unit != unit for each in placed)]
    return [n for n in missing if not placed or wanted & {pin.number for pin in part.symbol.unit_pins(n)}]


def _split_connected(circuit: Circuit, parts: list[Part]) -> list[list[Part]]:
    links: list[tuple[object, object]] = [(part.ref, part.ref) for part in parts]
    for part in parts:
        nets = (circuit.net_at.get(Endpoint(part.ref, pin.number)) for pin in part.symbol.pins)
        links += [(part.ref, (part.group, net.name)) for net in nets if net and net.kind == "signal"]
    leader, found = find_representatives(links), defaultdict(list)
    for part in parts:
        found[leader[part.ref]].append(part)
    return list(found.values())


def _choose_use(document: Document, circuit: Circuit, parts: list[Part]) -> Use:
    """Takes a sheet of the parts' group, and of those the one that has most of what they connect to."""
    own = (each.parts.values() for each in circuit.instances if parts[0].ref in each.parts.values())
    # A new instance is not a change to the sheet that the block's other instances share.
    is_new_instance = not any(map(document.list_units, refs)) if (refs := next(own, None)) else False
    fellows = Counter(
        use
        for part in circuit.parts
        if part.group == parts[0].group
        for use, _ in document.list_units(part.ref)
        if not (is_new_instance and use.page.is_shared)
    )
    votes: dict[Use, float] = defaultdict(float)
    for part in parts:
        for use, _ in document.list_units(circuit.serves.get(part.ref, "")):
            votes[use] += 1
        for net in filter(None, (circuit.net_at.get(Endpoint(part.ref, p.number)) for p in part.symbol.pins)):
            for spot in (spot for pin in net.pins for spot in document.locate_pin(pin)):
                votes[spot.use] += (1 if net.kind == "signal" else 0.01) / len(net.pins)
    single = [use for use in document.uses.values() if not use.page.is_shared]
    return max(fellows or single, key=lambda use: (votes[use], fellows[use]))


def _match_twins(
    document: Document, circuit: Circuit, page: Page, units: list[list[UnitKey]]
) -> dict[str, list[str]]:
    """Pairs the new parts of a page's uses, by what they are and by the symbols that they are wired to."""

    def describe(ref: str, use: Use) -> str:
        part = circuit.part[ref]
        nets = [circuit.net_at.get(Endpoint(ref, pin.number)) for pin in part.symbol.pins]
        wired = [
            sorted(spot.at for pin in net.pins for spot in document.locate_pin(pin) if spot.use == use)
            for net in nets
            if net and page.is_shared
        ]
        facts = vars(part) | {"ref": "", "group": "", "symbol": part.symbol.lib_id}
        return repr((facts, wired))

    ranked = [
        sorted((describe(ref, Use(page, number)), natural_key(ref), ref) for ref in {key[0] for key in keys})
        for number, keys in enumerate(units)
    ]
    kinds = [Counter(entry[0] for entry in each) for each in ranked]
    if odd := [ref for each in ranked for kind, _, ref in each if len({one[kind] for one in kinds}) > 1]:
        raise refuse_one_use(page, f"not every use gets a part like {join_and(odd, limit=6)}, wired alike")
    twins = sorted(zip(*ranked, strict=True), key=lambda entries: entries[0][1])
    return {entries[0][2]: [entry[2] for entry in entries] for entries in twins}
