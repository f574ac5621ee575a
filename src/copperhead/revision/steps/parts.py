"""Removes parts, swaps their symbols and changes their fields.

Ensures: each part that is left on the sheets is wanted, and has its wanted symbol and fields.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import count, takewhile

from copperhead.design.circuit import OWN_LIBRARY, Circuit, Endpoint, Part
from copperhead.design.importing.symbols import is_alike
from copperhead.design.merging.symbol_identity import is_same_symbol
from copperhead.geometry import Orientation, Point, snap
from copperhead.kicad.markup import escape_text
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.schematic.dialect import KICAD_7
from copperhead.kicad.schematic.items import PlacedSymbol
from copperhead.kicad.sexpr import Node, Quoted, node
from copperhead.revision.drawing.fields import clear_fields, set_fields, turn_fields
from copperhead.revision.drawing.ink import Ink, measure_symbol
from copperhead.revision.drawing.room import count_overlaps, measure_page
from copperhead.revision.model.difference import (
    NetDifference,
    list_field_changes,
    list_flag_changes,
)
from copperhead.revision.model.document import Document, RevisionRefusedError, refuse_one_use
from copperhead.revision.model.page import Page, Placed
from copperhead.revision.model.pieces import find_piece
from copperhead.revision.steps.cuts import clear_up
from copperhead.schematic.output.syntax import derive_uuid
from copperhead.schematic.patterns.single import ORIENTATIONS
from copperhead.words import join_and

_MOST_POSES = 60  # of each orientation
_ATTRIBUTES = ("in_bom", "on_board", "dnp", "fields_autoplaced", "uuid")  # in KiCad's order


def find_swapped(document: Document, circuit: Circuit) -> set[str]:
    """Finds the parts that are drawn with another symbol than the wanted one."""
    units = {
        part.ref: [i.value[use.number] for use, i in document.list_units(part.ref)] for part in circuit.parts
    }
    # Each unit may have a copy of its own.
    return {
        ref for ref, own in units.items() if own and all(_needs_swap(circuit.part[ref], one) for one in own)
    }


def _needs_swap(part: Part, placed: PlacedSymbol) -> bool:
    if all(each.startswith(f"{OWN_LIBRARY}:") for each in (part.symbol.lib_id, placed.lib_id)):
        return not is_alike(part.symbol, placed.symbol)
    return not is_same_symbol(part.symbol.lib_id, placed.lib_id)


def find_unwirable(document: Document, moved: Set[Endpoint]) -> set[str]:
    """Finds the parts with a moved pin that no wire can reach. They need the symbol's repaired copy."""
    return {
        pin.ref
        for pin in moved
        for use, item in document.list_units(pin.ref)
        for placed in [item.value[use.number]]
        for each in placed.pins
        if each.pin.number == pin.pin
        and (
            each.pin.type == "no_connect"
            or (each.pin.hidden and each.pin.type == "power_in")
            or all(other.pin.hidden for other in placed.pins if other.at == each.at)
        )
    }


def _list_changed(document: Document, refs: Set[str], what: str) -> list[tuple[Page, Placed]]:
    found = [
        (page, i) for page in document.pages for i in page.symbols if any(p.ref in refs for p in i.value)
    ]
    for page, item in found:
        if others := [placed.ref for placed in item.value if placed.ref not in refs]:
            ours = [placed.ref for placed in item.value if placed.ref in refs]
            raise refuse_one_use(page, f"{join_and(ours)} is {what} and {join_and(others)} is not")
    return found


def remove_parts(document: Document, refs: Set[str]) -> None:
    """Removes parts, with what served them alone."""
    found = _list_changed(document, refs, "removed")
    for page, item in found:
        page.remove(item)
        notes = {text.node.value("uuid"): text for text in page.texts}
        lines = (derive_uuid(item.value[0].uuid, line) for line in count())  # as a draft numbers its note
        for uuid in takewhile(notes.__contains__, lines):
            page.remove(notes[uuid])
    for page, item in found:
        clear_up(document, page, [pin.at for pin in item.value[0].pins])


def change_fields(document: Document, circuit: Circuit, netlist: Netlist) -> None:
    """Sets the fields and attributes that differ, on every unit."""
    drawn = circuit.part.keys() & netlist.parts.keys()
    for page, item in [(each, item) for each in document.pages for item in each.symbols]:
        refs = [placed.ref for placed in item.value if placed.ref in drawn]
        pairs = [(circuit.part[ref], netlist.parts[ref]) for ref in refs]
        changes = [list_field_changes(*pair) | list_flag_changes(*pair) for pair in pairs]
        if not any(changes):
            continue
        for name in (name for each in changes for name in each):
            if any(other.get(name) != changes[0].get(name) for other in changes):
                raise refuse_one_use(page, f"{join_and(refs)} would differ in their {name}")
        fields = {name: escape_text(text) for name, text in changes[0].items() if isinstance(text, str)}
        set_fields(document, page, item, fields)
        for word, wanted in list_flag_changes(*pairs[0]).items():
            require_attribute(page, word, refs[0])
            later = _ATTRIBUTES[_ATTRIBUTES.index(word) + 1 :]
            page.change(item, item.node.with_child(node(word, wanted), before=later))


def require_attribute(page: Page, word: str, ref: str) -> None:
    """Refuses an attribute that the file's version cannot hold."""
    if word == "dnp" and page.version < KICAD_7:
        raise RevisionRefusedError(
            f"{page.file.name} was saved by KiCad 6, which cannot mark {ref} as not fitted. "
            "Save the project in a later KiCad first."
        )


def swap_symbols(document: Document, circuit: Circuit, refs: Set[str], nets: NetDifference) -> set[str]:
    """Puts each new symbol on the old one's wires. Gives the parts for which that leaves no room."""
    heirs = {pin[:2]: name for name, old in nets.former.items() for pin in old.pins}
    misfits: set[str] = set()
    for page, item in _list_changed(document, refs, "given another symbol"):
        old, part = item.value[0], circuit.part[item.value[0].ref]
        if len({circuit.part[placed.ref].symbol.lib_id for placed in item.value}) > 1:
            raise refuse_one_use(page, f"{part.ref} and its twins would differ in their symbols")
        tips = {pin.at: heirs.get((old.ref, pin.pin.number)) for pin in old.pins}
        if old.unit not in part.symbol.units or not _swap_in_place(document, page, item, circuit, tips):
            misfits.update(placed.ref for placed in item.value)
    return misfits


def _swap_in_place(
    document: Document, page: Page, item: Placed, circuit: Circuit, tips: dict[Point, str | None]
) -> bool:
    old, part = item.value[0], circuit.part[item.value[0].ref]
    nets = {pin.pin: net.name for pin, net in circuit.net_at.items() if pin.ref == part.ref}

    def match(placed: PlacedSymbol) -> set[Point]:
        return {pin.at for pin in placed.pins if tips.get(pin.at, "") == nets.get(pin.pin.number, "?")}

    new = max(
        _list_poses(replace(old, symbol=part.symbol, fields=()), tips, nets), key=lambda p: len(match(p))
    )
    kept = match(new)
    page.remove(item)
    clear_up(document, page, [at for at in tips if at not in kept])
    ink, own = measure_page(document, page), measure_symbol(page, new, document.display)
    free_tips = Ink(posts=[(pin.at, pin.at) for pin in new.pins if pin.at not in kept and not pin.pin.hidden])
    was = count_overlaps(measure_symbol(page, replace(old, fields=()), document.display).boxes, ink, -0.1)
    is_touching = any(find_piece(page, pin.at).points for pin in new.pins if pin.at not in kept)
    page.restore(item)
    if (
        is_touching
        or count_overlaps(free_tips.extents, ink, 0.1)
        or count_overlaps(own.boxes, ink, -0.1) > was
    ):
        return False
    posed = _with_pose(turn_fields(document, page, item.node, old, new.orientation), new)
    page.change(item, page.embed(posed, part.symbol), part.symbol)
    inherited = part.symbol.inherited_fields
    stale = inherited.keys() & old.properties.keys() - dict(part.fields).keys()
    set_fields(document, page, item, {name: inherited[name] for name in sorted(stale)})
    clear_fields(document, page, item, old)
    return True


def _list_poses(
    placed: PlacedSymbol, tips: dict[Point, str | None], nets: dict[str, str]
) -> Iterator[PlacedSymbol]:
    """As the old symbol stood, then with a pin on a wire of its net. Only a small part is turned."""
    yield placed
    for turn in (placed.orientation, *(ORIENTATIONS if len(placed.pins) <= 3 else ())):
        pins = replace(placed, orientation=turn, at=(0, 0)).pins
        origins = (
            snap((at[0] - pin.at[0], at[1] - pin.at[1]))
            for pin in pins
            for at, net in tips.items()
            if net and nets.get(pin.pin.number) == net
        )
        yield from (
            replace(placed, orientation=turn, at=at) for at in list(dict.fromkeys(origins))[:_MOST_POSES]
        )


def _with_pose(symbol: Node, new: PlacedSymbol) -> Node:
    turn: Orientation = new.orientation
    numbers = list(dict.fromkeys(pin.number for pin in new.symbol.pins))
    posed = symbol.without("mirror", "convert", "body_style").with_child(node("at", *new.at, turn.angle))
    if turn.mirror:
        posed = posed.with_child(node("mirror", turn.mirror), before=("unit",))
    posed = posed.map_children(
        lambda each: (
            each if each.atom(0) != "pin" else each.without("alternate") if each.atom(1) in numbers else None
        )
    )
    for number in (
        number for number in numbers if all(pin.atom(1) != number for pin in posed.children("pin"))
    ):
        end = next((index for index, each in enumerate(posed) if each[0] == "instances"), len(posed))
        posed.insert(end, node("pin", Quoted(number), node("uuid", Quoted(derive_uuid(new.uuid, number)))))
    return posed
