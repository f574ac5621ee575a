"""Takes pins off their nets, and with them the wires and names that served them alone.

Ensures: no pin that has moved shares a piece with a name or a pin of its former net.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Set

from copperhead.design.circuit import Circuit, Endpoint, natural_key
from copperhead.geometry import Point, snap
from copperhead.kicad.schematic.connectivity import is_on_segment
from copperhead.kicad.schematic.items import Label, PlacedPin
from copperhead.kicad.sexpr import Node
from copperhead.revision.model.document import Document, Use, refuse_one_use
from copperhead.revision.model.page import Item, Page, Placed
from copperhead.revision.model.pieces import (
    Piece,
    find_piece,
    get_far_end,
    in_steps,
    list_wires_at,
    mend_junction,
    move_end,
    prune,
    retract,
    split_wires,
)
from copperhead.schematic.output import syntax

_GAP = 2.54  # mm that a wire which passed through a pin is drawn back from it


def list_twins(item: Placed, pin: PlacedPin) -> list[Endpoint]:
    """Gives the pin in each use of its page."""
    return [Endpoint(placed.ref, pin.pin.number) for placed in item.value]


def find_stuck_parts(document: Document, circuit: Circuit, moved: Set[Endpoint]) -> set[str]:
    """Finds the parts that have to move: a pin of theirs lies right on one that it is to be parted from."""
    stuck: set[str] = set()
    for pin in moved:
        for use, at in document.locate_pin(pin):
            piece = find_piece(use.page, at)
            here = [(item, each) for item, each in piece.pins if each.at == at]
            nets = {id(circuit.net_at.get(list_twins(*each)[use.number])) for each in here}
            items = {item: None for item, _ in here}
            is_apart = len(nets) > 1 or pin not in circuit.net_at
            if (len(items) > 1 and is_apart) or any(each.text.at == at for each in piece.sheet_pins):
                smallest = min(items, key=lambda item: len(item.value[0].pins))
                stuck.update(placed.ref for placed in smallest.value)
    return stuck


def cut_moved_pins(document: Document, circuit: Circuit, moved: Set[Endpoint]) -> None:
    """Frees each moved pin. A piece whose pins all go to one net keeps its wires."""
    spots = (
        spot
        for pin in sorted(moved, key=lambda pin: natural_key(str(pin)))
        for spot in document.locate_pin(pin)
    )
    done: set[tuple[Page, Point]] = set()
    for page, at in [(spot.use.page, spot.at) for spot in spots]:
        if (page, at) in done:
            continue
        piece = find_piece(page, at)
        twins = [list_twins(*each) for each in piece.pins]
        for pins in (pins for pins in twins if len({pin in moved for pin in pins}) > 1):
            raise refuse_one_use(page, f"only {next(pin for pin in pins if pin in moved)} is rewired")
        goals = {tuple(net and net.name for net in map(circuit.net_at.get, pins)) for pins in twins}
        is_whole = all(pins[0] in moved for pins in twins) and len(goals) == 1 and all(min(goals))
        if is_whole and not piece.is_bridge and not piece.sheet_pins:
            done.update((page, pin.at) for _, pin in piece.pins)
            document.loose += [(page, point) for point in _strip(document, page, piece)]
        else:
            done.add((page, at))
            cut(document, page, at)


def cut(document: Document, page: Page, at: Point) -> None:
    """Leaves the pin at a point bare."""
    piece = find_piece(page, at)
    document.former_neighbours[page, at] = [item for item, _ in piece.pins]
    split_wires(page, piece.wires, at)
    here = Piece(
        labels=[item for item in piece.labels if item.value.text.at == at],
        power_symbols=[item for item in piece.power_symbols if item.value[0].pins[0].at == at],
        no_connects=[item for item in piece.no_connects if item.value == at],
        bus_entries=[item for item in piece.bus_entries if at in item.value],
    )
    _strip(document, page, here)
    if len(wires := list_wires_at(page, at)) == 1:
        _clear_if_idle(document, page, prune(page, at, freed=[at]))
        return
    for wire in wires:
        far = get_far_end(wire, at)
        share = _GAP / math.dist(at, far)
        end = snap((at[0] + (far[0] - at[0]) * share, at[1] + (far[1] - at[1]) * share))
        if share >= 1 - 1e-6:
            page.remove(wire)
            end = far
        else:
            move_end(page, wire, at, end)
        document.loose.append((page, end))
    mend_junction(page, at)
    for label in [item for item in piece.labels if item in page.labels]:
        if not (left := find_piece(page, label.value.text.at)).wires and not left.tips:
            remove_label(document, page, label)


def clear_up(document: Document, page: Page, points: Iterable[Point]) -> None:
    """Takes away what led to pins that are gone."""
    for at in points:
        piece = find_piece(page, at)
        if not any(pin.at == at for _, pin in piece.pins):
            page.remove(*(mark for mark in piece.no_connects if mark.value == at))
        _clear_if_idle(document, page, prune(page, at))


def _clear_if_idle(document: Document, page: Page, at: Point) -> None:
    piece = find_piece(page, at)
    if piece.pins or any(is_on_segment(at, bus.value) for bus in page.buses):
        return
    if piece.is_bridge:
        document.bridges.append((page, at))
    else:
        _clear(document, page, piece)


def clear_dead_bridges(document: Document) -> None:
    """Removes the names and flags that were left joined to each other, if their net has no pin any more."""
    for page, at in list(document.bridges):
        connections = document.connections
        tips = (
            (use, pin.at)
            for use in document.uses.values()
            for part in use.page.get_sheet(use.number).parts
            for pin in part.pins
        )
        live = {connections.find_net(use.name, tip) for use, tip in tips}
        if live.isdisjoint(connections.find_net(use.name, at) for use in page.uses):
            _clear(document, page, find_piece(page, at))


def _clear(document: Document, page: Page, piece: Piece) -> None:
    page.remove(*piece.wires, *piece.junctions)
    _strip(document, page, piece)
    for pin in piece.sheet_pins:  # its net goes on in the child sheet
        page.add(syntax.build_no_connect(in_steps(pin.text.at), ""))


def _strip(document: Document, page: Page, piece: Piece) -> list[Point]:
    """Removes a piece's names, flags and bus entries, and lists where they were."""
    points = sorted(piece.held.difference(pin.at for _, pin in piece.pins))
    for label in piece.labels:
        remove_label(document, page, label)
    page.remove(*piece.power_symbols, *piece.no_connects)
    for entry in dict.fromkeys(piece.bus_entries):
        page.remove(entry)
        for end in entry.value:
            _shorten_bus(page, end)
    return points


def _shorten_bus(page: Page, at: Point) -> None:
    """A bus that ended at an entry now ends at the next."""
    held = {end for entry in page.bus_entries for end in entry.value}
    held |= {label.value.text.at for label in page.labels} | {dot.value for dot in page.junctions}
    held |= {pin.text.at for box in page.sheet_symbols for pin in box.value.pins}
    while at not in held and (reached := retract(page, page.buses, at, held)):
        at = reached


def remove_label(document: Document, page: Page, item: Item[Label]) -> None:
    """Removes a label. The last hierarchical label of a name takes its sheet pins along."""
    page.remove(item)
    kind, text = item.value.kind, item.value.text.text
    if kind != "hierarchical_label" or any(
        (i.value.kind, i.value.text.text) == (kind, text) for i in page.labels
    ):
        return

    def keep(child: Node) -> Node | None:
        return None if child.atom(0) == "pin" and child.atom(1) == text else child

    for parent, box in filter(None, (document.find_parent(Use(page, n)) for n in range(len(page.uses)))):
        if tips := [pin.text.at for pin in box.value.pins if pin.text.text == text]:
            parent.page.change(box, box.node.map_children(keep))
            clear_up(document, parent.page, tips)


def mark_open_pins(document: Document, circuit: Circuit, pins: Iterable[Endpoint]) -> None:
    """Puts a no-connect flag on each of these pins that is in no net."""
    for pin in sorted(set(pins).difference(circuit.net_at)):
        for use, at in document.locate_pin(pin):
            piece = find_piece(use.page, at)
            shown = [each for _, each in piece.pins if not each.pin.hidden and each.pin.type != "no_connect"]
            if shown and not piece.no_connects and not piece.wires:
                use.page.add(syntax.build_no_connect(in_steps(at), ""))
