"""Draws the notes that the intent has gained, and takes away those that it has lost."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from copperhead.design.circuit import Circuit, Note
from copperhead.design.importing.notes import SheetNote, find_notes
from copperhead.design.merging.annotations import hash_note
from copperhead.geometry import Box, Point
from copperhead.kicad.schematic.reader import read_span, read_text
from copperhead.kicad.sexpr import Node
from copperhead.revision.drawing.paper import enlarge
from copperhead.revision.drawing.room import Room
from copperhead.revision.model.document import Document
from copperhead.revision.model.page import Item, Page
from copperhead.schematic.figures.cells import STEP, Cell
from copperhead.schematic.figures.notes import set_note
from copperhead.schematic.output.notes import draw_note
from copperhead.schematic.output.syntax import derive_uuid


def update_notes(document: Document, circuit: Circuit, dropped: Collection[str]) -> None:
    """`dropped` are hashes. A new note takes the place of one that was dropped from its page, if it fits."""
    left, present = Counter(dropped), Counter[str]()
    freed: dict[Page, list[Point]] = {}
    for page in document.pages if dropped or circuit.notes else ():
        for found in find_notes(page.uses[0]):
            if left[key := hash_note(Note("", found.text, found.table))] > 0:
                left[key] -= len(page.uses)
                _remove(page, found)
                freed.setdefault(page, []).append(found.at)
            else:
                present[key] += len(page.uses)
    for note in circuit.notes:
        if present[key := hash_note(note)] <= 0:
            page, parts = _find_home(document, circuit, note.group)
            at = _find_place(document, page, note, parts, freed.get(page, []))
            for item in draw_note(note, at, derive_uuid("note", key, at))[0]:
                page.add(item)
            present[key] += len(page.uses)
        present[key] -= 1


def _remove(page: Page, note: SheetNote) -> None:
    rules = [
        each for each in page.graphics if each.node[0] == "polyline" and read_span(each.node) in note.rules
    ]
    page.remove(*(each for each in page.texts if each.value in note.texts), *rules)
    for box in _list_text_boxes(page, note):
        page.remove(page.restore(Item(box, None, box)))  # a page lists no such item until it is touched


def _list_text_boxes(page: Page, note: SheetNote) -> Iterator[Node]:
    for item in (*page.source.children("text_box"), *page.source.children("table")):
        if all(
            read_text(cell) in note.texts for cell in item.child("cells").children("table_cell") or [item]
        ):
            yield item


def _find_home(document: Document, circuit: Circuit, group: str) -> tuple[Page, list[Point]]:
    """The page that has most of the group, and where its parts are there."""
    places: dict[Page, list[Point]] = {}
    for part in (part for part in circuit.parts if part.group == group):
        for use, item in document.list_units(part.ref):
            places.setdefault(use.page, []).append(item.value[use.number].at)
    return max(places.items(), key=lambda pair: len(pair[1]), default=(document.root, [(0.0, 0.0)]))


def _find_place(document: Document, page: Page, note: Note, parts: list[Point], freed: list[Point]) -> Cell:
    """In the group's box if that has room, and else in no box; under the middle of the group's parts."""
    width, height = set_note(note).size
    extent, span = Box(0, 0, width * STEP, height * STEP), Box.around(parts)
    boxes = [box for box in page.uses[0].rectangles if any(box.holds(p.at) for p in page.uses[0].parts)]
    home = min(boxes, key=lambda box: (-sum(map(box.holds, parts)), box.width * box.height), default=None)
    x, y = span.centre[0] - extent.width / 2, span.bottom
    if freed:
        x, y = freed.pop(min(range(len(freed)), key=lambda index: math.dist(freed[index], (x, y))))
    while True:
        room = Room(document, page, Box(0, 0, *page.size), (0, 0))
        outside = room.find_free([extent], document.weights.roomy_clearance)
        inside = outside & (room.find_inside(extent, home) if home and any(map(home.holds, parts)) else False)
        for box in boxes:
            outside &= ~room.find_inside(extent, box)
        if (free := inside if inside.any() else outside).any():
            return room.find_cheapest(np.where(free, abs(room.xs - x) + abs(room.ys - y), np.inf))[1]
        enlarge(document, page, "a note")
