"""A piece is what wires join on one page. Here wires are added to pieces and taken from them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from copperhead.geometry import Point, Segment
from copperhead.grouping import find_representatives
from copperhead.kicad.schematic.connectivity import find_wire_links, is_on_segment
from copperhead.kicad.schematic.items import Label, PlacedPin
from copperhead.kicad.sexpr import Node, node
from copperhead.legibility.spatial import measure_manhattan
from copperhead.revision.model.page import Item, Page, Placed, until_edited
from copperhead.schematic.figures.cells import STEP
from copperhead.schematic.output import syntax


@dataclass(eq=False)
class Piece:
    wires: list[Item[Segment]] = field(default_factory=list)
    pins: list[tuple[Placed, PlacedPin]] = field(default_factory=list)  # of parts
    power_symbols: list[Placed] = field(default_factory=list)  # and power flags
    labels: list[Item[Label]] = field(default_factory=list)
    sheet_pins: list[Label] = field(default_factory=list)
    bus_entries: list[Item[Segment]] = field(default_factory=list)
    no_connects: list[Item[Point]] = field(default_factory=list)
    junctions: list[Item[Point]] = field(default_factory=list)

    @property
    def tips(self) -> list[Point]:
        """Where a symbol or a sheet symbol connects."""
        power = (pin.at for item in self.power_symbols for pin in item.value[0].pins)
        return [*(pin.at for _, pin in self.pins), *power, *(pin.text.at for pin in self.sheet_pins)]

    @property
    def held(self) -> set[Point]:
        """Where a wire has a reason to end."""
        entries = (end for item in self.bus_entries for end in item.value)
        marks = (item.value for item in self.no_connects)
        return {*self.tips, *(item.value.text.at for item in self.labels), *entries, *marks}

    @property
    def points(self) -> list[Point]:
        return [*self.tips, *(item.value.text.at for item in self.labels), *self.ends]

    @property
    def ends(self) -> list[Point]:
        return [end for wire in self.wires for end in wire.value]

    def find_grid_point(self, near: Point) -> Point:
        """Finds a pin or a wire's end, through which new wires' grid runs. A label may be off it."""
        return min([*self.tips, *self.ends] or [near], key=lambda point: measure_manhattan(point, near))

    @property
    def is_bridge(self) -> bool:
        """It joins two of names, sheet pins and power flags, so it is needed even with no part on it."""
        names = {(i.value.kind, i.value.text.text) for i in self.labels if i.value.kind != "netclass_flag"}
        rails = {item.value[0].value for item in self.power_symbols}
        return len(names) + len(rails) + len(self.sheet_pins) > 1


def find_piece(page: Page, at: Point) -> Piece:
    """Finds the piece with a wire's end, a pin or a label at a point. It holds until the next edit."""
    leader, pieces = _index_pieces(page)
    return pieces.get(leader.get(at, at), Piece())


@until_edited
def _index_pieces(page: Page) -> tuple[dict[Point, Point], dict[Point, Piece]]:
    leader = find_representatives(find_wire_links(page.get_sheet()))
    pieces: dict[Point, Piece] = defaultdict(Piece)

    def get(at: Point) -> Piece:
        return pieces[leader.get(at, at)]

    for wire in page.wires:
        get(wire.value[0]).wires.append(wire)
    for item, pin in ((each, pin) for each in page.symbols for pin in each.value[0].pins):
        if item.value[0].is_power:
            get(pin.at).power_symbols.append(item)
        elif pin.pin.type != "no_connect" or not pin.pin.hidden:
            get(pin.at).pins.append((item, pin))
    for label in page.labels:
        get(label.value.text.at).labels.append(label)
    for sheet_pin in (pin for box in page.sheet_symbols for pin in box.value.pins):
        get(sheet_pin.text.at).sheet_pins.append(sheet_pin)
    for entry in page.bus_entries:
        for end in entry.value:
            get(end).bus_entries.append(entry)
    for mark in page.no_connects:
        get(mark.value).no_connects.append(mark)
    for dot in page.junctions:
        get(dot.value).junctions.append(dot)
    return leader, pieces


def in_steps(point: Point) -> Point:
    """Converts a point for the schematic engine's builders, which take grid steps."""
    return point[0] / STEP, point[1] / STEP


def list_wires_at(page: Page, at: Point) -> list[Item[Segment]]:
    """Lists the wires that end at a point."""
    return [wire for wire in page.wires if at in wire.value]


def get_far_end(wire: Item[Segment], at: Point) -> Point:
    """Gives the wire's other end."""
    return wire.value[wire.value[0] == at]


def move_end(page: Page, wire: Item[Segment], at: Point, to: Point) -> None:
    """Moves one end of a wire or a bus."""
    ends = [
        node("xy", *to) if end == at else xy
        for end, xy in zip(wire.value, wire.node.child("pts").children("xy"), strict=False)
    ]
    page.change(wire, wire.node.with_child(node("pts", *ends)))


def split_wires(page: Page, wires: Iterable[Item[Segment]], at: Point) -> None:
    """Splits those of the wires that pass through a point, since KiCad joins wires only at their ends."""
    for wire in [each for each in wires if at not in each.value and is_on_segment(at, each.value)]:
        end = wire.value[1]
        move_end(page, wire, end, at)
        page.add(wire.node.with_child(_build_wire(at, end).child("pts")))


def add_wire(page: Page, corners: Sequence[Point], pieces: Iterable[Piece]) -> None:
    """Draws a wire. Its ends may lie anywhere on the pieces."""
    if len(corners) < 2:
        return
    pieces = list(pieces)
    held = {point for piece in pieces for point in piece.held}
    for end in (corners[0], corners[-1]):
        split_wires(page, (wire for piece in pieces for wire in piece.wires), end)
    for a, b in pairwise(corners):
        page.add(_build_wire(a, b))
    for end in (corners[0], corners[-1]):
        if end not in held:
            _merge_in_line(page, end)
        mend_junction(page, end)


def _build_wire(a: Point, b: Point) -> Node:
    return syntax.build_wire(in_steps(a), in_steps(b), "")


def _merge_in_line(page: Page, at: Point) -> None:
    if len(wires := list_wires_at(page, at)) == 2:
        older, newer = sorted(wires, key=lambda wire: wire.origin is None)
        far = get_far_end(newer, at)
        if newer.origin is None and is_on_segment(at, (get_far_end(older, at), far)):
            page.remove(newer)
            move_end(page, older, at, far)


def mend_junction(page: Page, at: Point) -> None:
    """Puts a dot where three or more wires and pins meet, and takes it from where fewer do."""
    piece = find_piece(page, at)
    dots = [dot for dot in piece.junctions if dot.value == at]
    lines = [wire for wire in (*piece.wires, *page.buses) if is_on_segment(at, wire.value)]
    symbols = {item for item, pin in piece.pins if pin.at == at}
    symbols |= {item for item in piece.power_symbols if item.value[0].pins[0].at == at}
    arms = len(symbols) + sum(1 if at in wire.value else 2 for wire in lines)
    if arms < 3:
        page.remove(*dots)
    elif not dots:
        page.add(syntax.build_junction(in_steps(at), ""))


def retract(page: Page, lines: Iterable[Item[Segment]], at: Point, stops: Iterable[Point]) -> Point | None:
    """Takes a wire or a bus back from a dead end to the next stop, and gives that, or else None."""
    touching = [line for line in lines if is_on_segment(at, line.value)]
    if len(touching) != 1 or at not in (line := touching[0]).value:
        return None
    inside = [stop for stop in stops if stop not in line.value and is_on_segment(stop, line.value)]
    reached = min([*inside, get_far_end(line, at)], key=lambda stop: measure_manhattan(at, stop))
    if reached in line.value:
        page.remove(line)
    else:
        move_end(page, line, at, reached)
    return reached


def prune(page: Page, at: Point, freed: Collection[Point] = ()) -> Point:
    """Takes wire away from a dead end, up to what still needs it, and gives that point.

    The pins at `freed` need no wire.
    """
    piece = find_piece(page, at)
    held = piece.held.difference(freed)
    stops = {*held, *(dot.value for dot in piece.junctions)}
    while at not in held and (reached := retract(page, piece.wires, at, stops)):
        page.remove(*(dot for dot in piece.junctions if dot.value == at))
        piece.wires = [wire for wire in piece.wires if wire not in page.removed]
        at = reached
    if any(dot.value == at for dot in piece.junctions):
        mend_junction(page, at)
    return at
