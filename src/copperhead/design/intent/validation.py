"""From an intent to the circuit that the engines draw, or to a list of all its faults."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from copperhead.design.analysis.analysis import with_inferred_rails
from copperhead.design.circuit import Circuit, Net, Note, Part, TitleBlock, natural_key
from copperhead.design.intent.faults import Faults, IntentError, IntentFault, find_nearest, format_suggestions
from copperhead.design.intent.groups import (
    find_group,
    get_group_spellings,
    is_heading_of,
    to_spelling_key,
)
from copperhead.design.intent.net_checks import build_nets
from copperhead.design.intent.part_checks import check_groups, find_symbols
from copperhead.design.intent.schematic_schema import MAX_PINS, Hints, Intent
from copperhead.design.symbols.repair import find_use_dependent_pins, repair_symbol
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.library.symbols import Symbol
from copperhead.words import join_and

__all__ = ["IntentError", "build_circuit"]


def build_circuit(
    intent: Intent, libraries: Libraries, *, title: str, subsystems: Sequence[str] | None = None
) -> Circuit:
    """Builds the circuit, with each symbol repaired for drawing. Raises IntentError with every fault.

    `title` stands where the hints give none. `subsystems` are the headings of SUBSYSTEMS.md as written.
    A repaired symbol has a new id, so to re-draft anywhere a project needs a copy of the original too.
    """
    faults = Faults(intent.faults)
    if not intent.parts:
        faults.add(("parts",), "is empty. List the circuit's parts.")
    symbols = find_symbols(intent, libraries, faults)
    _refuse_too_many_pins(symbols)
    check_groups(intent, subsystems, faults)
    nets = build_nets(intent, symbols, faults)
    groups = get_group_spellings([part.group for part in intent.parts if part.group])
    order = _group_order(intent.hints, groups, subsystems or (), faults)
    _check_part_hints(intent.hints, symbols, nets, faults)
    notes = tuple(_build_notes(intent, sorted(groups.values()), faults))
    faults.raise_any(intent.origins)

    ready = _ready_symbols(symbols, nets)
    parts = (
        Part(
            part.ref,
            ready[part.ref],
            part.value,
            part.footprint,
            groups[to_spelling_key(part.group)],
            mpn=part.mpn,
            lcsc=part.lcsc,
            dnp=part.dnp,
            note=part.note,
            in_bom=part.in_bom,
            on_board=part.on_board,
            fields=tuple(sorted(part.fields.items())),
        )
        for part in intent.parts
    )
    hints = intent.hints
    circuit = Circuit(
        parts=tuple(sorted(parts, key=lambda part: natural_key(part.ref))),
        nets=nets,
        groups=tuple(sorted(groups.values(), key=natural_key)),
        title_block=TitleBlock(
            hints.title or title, hints.date, hints.revision, hints.company, tuple(hints.comments)
        ),
        group_order=order,
        paper=hints.paper,
        serves=dict(sorted(hints.serves.items())),
        sides=dict(sorted(hints.sides.items())),
        instances=intent.placed,
        notes=notes,
    )
    return with_inferred_rails(circuit)


def _refuse_too_many_pins(symbols: dict[str, Symbol | None]) -> None:
    if (pins := sum(len(symbol.pins) for symbol in symbols.values() if symbol)) > MAX_PINS:
        message = f"have {pins:,} pins, and the limit is {MAX_PINS:,}. Split the design into boards."
        raise IntentError([IntentFault(("parts",), message)])


def _group_order(
    hints: Hints, groups: dict[str, str], subsystems: Sequence[str], faults: Faults
) -> tuple[str, ...]:
    order = []
    names = sorted(groups.values())
    for index, name in enumerate(hints.group_order):
        if group := find_group(name, names):
            order.append(group)
        elif not any(is_heading_of(heading, name) for heading in subsystems):  # such as one with no parts yet
            faults.add(("hints", "groupOrder", index), _explain_unknown_group(name, names))
    return tuple(dict.fromkeys(order))


def _build_notes(intent: Intent, groups: list[str], faults: Faults) -> Iterator[Note]:
    faulty = {fault.place[:2] for fault in intent.faults}
    for index, note in enumerate(intent.notes):
        if ("notes", index) in faulty:
            continue
        if not (group := find_group(note.group, groups)):
            faults.add(("notes", index, "group"), _explain_unknown_group(note.group, groups))
        elif not (built := note.as_note()).words:
            faults.add(("notes", index), 'is empty. Give it a "text" or a "table", or remove it.')
        else:
            yield replace(built, group=group)


def _explain_unknown_group(name: str, groups: list[str]) -> str:
    meant = format_suggestions(find_nearest(name, groups, 1))
    return f'no part is in a group "{name}".{meant} The groups are {join_and(groups)}.'


def _check_part_hints(
    hints: Hints, symbols: dict[str, Symbol | None], nets: Sequence[Net], faults: Faults
) -> None:
    mentioned = [("sides", ref, ref) for ref in hints.sides]
    mentioned += [("serves", key, ref) for key, served in hints.serves.items() for ref in (key, served)]
    for hint, key, ref in mentioned:
        if ref not in symbols:
            meant = format_suggestions(find_nearest(ref, symbols))
            message = f'there is no part "{ref}".{meant} Fix or remove the hint.'
            faults.add(("hints", hint, key), message)
    members = [{pin.ref for pin in net.pins} for net in nets] if hints.serves else []
    for ref, served in hints.serves.items():
        joined = ref != served and any(ref in refs and served in refs for refs in members)
        if symbols.get(ref) and symbols.get(served) and not joined:
            faults.add(
                ("hints", "serves", ref), f"no net joins {ref} to {served}. Name the IC that it is wired to."
            )


def _ready_symbols(symbols: dict[str, Symbol | None], nets: Sequence[Net]) -> dict[str, Symbol]:
    used: dict[str, set[str]] = defaultdict(set)
    for net in nets:
        for pin in net.pins:
            used[pin.ref].add(pin.pin)
    made: dict[tuple[Symbol, frozenset[str]], Symbol] = {}
    shared: dict[str, Symbol] = {}
    ready = {}
    for ref, symbol in symbols.items():
        if symbol:
            key = symbol, find_use_dependent_pins(symbol) & used[ref]
            if key not in made:
                repaired = repair_symbol(*key)
                made[key] = shared.setdefault(repaired.lib_id, repaired)
            ready[ref] = made[key]
    return ready
