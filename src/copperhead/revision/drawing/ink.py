"""What the items of a page cover."""

from __future__ import annotations

import base64
import contextlib
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

from copperhead.geometry import Box, Direction, Orientation, Point, Segment, merge_boxes
from copperhead.kicad.library.symbols import trace_outline
from copperhead.kicad.schematic.items import Label, PlacedSymbol
from copperhead.kicad.schematic.reader import Sheet, read_point
from copperhead.kicad.sexpr import Node
from copperhead.legibility.display import Display
from copperhead.legibility.figures import draw_symbol
from copperhead.legibility.spatial import list_edges, measure_extent
from copperhead.legibility.text_extents import measure_sheet_texts
from copperhead.revision.model.page import Item, Page

_AT_ANCHOR = 0.45  # mm of a label or a power symbol that count as its wire's
_NO_CONNECT = 1.1  # mm from the middle of the cross, so that no wire brushes it
_IMAGE_PPI = 300

_measured: WeakKeyDictionary[Item[Any], tuple[Node, Ink]] = WeakKeyDictionary()


@dataclass
class Ink:
    boxes: list[Box] = field(default_factory=list)  # bodies and text
    posts: list[Segment] = field(default_factory=list)  # pins and anchors, which no wire may touch
    lines: list[Segment] = field(default_factory=list)  # wires, buses and graphics, which one may cross

    @property
    def extents(self) -> list[Box]:
        return [*self.boxes, *map(measure_extent, (*self.posts, *self.lines))]

    def moved(self, by: Point) -> Ink:
        """Makes a translated copy."""
        posts, lines = (
            [((a[0] + by[0], a[1] + by[1]), (b[0] + by[0], b[1] + by[1])) for a, b in each]
            for each in (self.posts, self.lines)
        )
        return Ink([box.moved(*by) for box in self.boxes], posts, lines)


def merge_ink(inks: Iterable[Ink]) -> Ink:
    """Gathers several items' ink."""
    whole = Ink()
    for ink in inks:
        whole.boxes += ink.boxes
        whole.posts += ink.posts
        whole.lines += ink.lines
    return whole


def measure_item(page: Page, item: Item[Any], display: Display) -> Ink:
    """Measures an item, once for each state of it."""
    if item not in _measured or _measured[item][0] is not item.node:
        _measured[item] = item.node, _measure_item(page, item, display)
    return _measured[item][1]


def _measure_item(page: Page, item: Item[Any], display: Display) -> Ink:
    head, value = item.node.atom(0), item.value
    if head == "symbol":
        return measure_symbol(page, max(value, key=lambda placed: len(placed.ref)), display)
    if head in ("wire", "bus"):
        return Ink(lines=[value])
    if head == "bus_entry":
        return Ink(posts=[value])
    if head == "junction":
        return Ink(posts=[(value, value)])
    if head == "no_connect":
        return Ink([Box(*value, *value).grown(_NO_CONNECT)])
    if head == "sheet":
        return Ink([value.box, *measure_texts(page, display, sheet_symbols=[value])])
    if head == "text":
        return Ink(measure_texts(page, display, texts=[value]))
    if isinstance(value, Label):
        return measure_label(page, value, display)
    return Ink(lines=list(pairwise(trace_outline(item.node))))


def measure_texts(page: Page, display: Display, **items: Any) -> list[Box]:
    """Measures the texts of some items, given as the lists of a `Sheet`."""
    blank: dict[str, Any] = dict.fromkeys(("symbols", "labels", "sheet_symbols", "texts", "text_boxes"), ())
    return [text.box for text in measure_sheet_texts(replace(page.uses[0], **blank | items), display)]


def measure_symbol(page: Page, placed: PlacedSymbol, display: Display) -> Ink:
    """Measures a symbol with its pins and its fields."""
    drawn = draw_symbol(placed)
    texts = [text.box.moved(*placed.at) for text in drawn.shape.ink]
    texts += measure_texts(page, display, symbols=[placed])
    posts = [(pin.at, pin.at if pin.pin.hidden else placed.place(pin.pin.root)) for pin in placed.pins]
    if drawn.body and placed.is_power and placed.pins:
        return Ink([_keep_off(drawn.body, placed.pins[0].at, find_pointing(placed)), *texts], posts)
    return Ink([*filter(None, [drawn.body]), *texts], posts)


def find_pointing(power_symbol: PlacedSymbol) -> Direction:
    """Finds the way from a power symbol's pin to its body."""
    body, pin = power_symbol.symbol.body(power_symbol.unit), power_symbol.pins[0].pin
    dx, dy = (body.centre[0] - pin.at[0], body.centre[1] - pin.at[1]) if body else (0, -1)
    way = (1 if dx > 0 else -1, 0) if abs(dx) > abs(dy) else (0, 1 if dy > 0 else -1)
    return power_symbol.orientation.apply(way)


def find_running(label: Label) -> Direction:
    """Finds the way that a label's text runs from its anchor."""
    return Orientation(label.text.angle % 180).apply((-1 if label.text.style.align == "right" else 1, 0))


def measure_label(page: Page, label: Label, display: Display) -> Ink:
    """Measures a label with its outline."""
    at, size, way = label.text.at, label.text.style.height, find_running(label)
    boxes = measure_texts(page, display, labels=[label])
    if label.kind == "label":
        boxes = [_keep_off(box, at, (-1, 0) if way[1] else (0, -1)) for box in boxes[:1]] + boxes[1:]
    elif label.kind == "netclass_flag":
        boxes.append(Box(*at, *at).grown(2 * size))
    elif boxes:
        half = size if label.kind == "global_label" else size / 2
        end = boxes[0].moved(way[0] * half * 1.2, way[1] * half * 1.2)
        boxes[0] = _keep_off(merge_boxes([Box(*at, *at).grown(half), end]), at, way)
    return Ink(boxes, [(at, at)])


def _keep_off(box: Box, at: Point, way: Direction) -> Box:
    """Cuts off what of a box is not beyond `at` in this direction."""
    left, top, right, bottom = box
    if way[0]:
        edge = at[0] + way[0] * _AT_ANCHOR
        return box._replace(left=max(left, edge)) if way[0] > 0 else box._replace(right=min(right, edge))
    edge = at[1] + way[1] * _AT_ANCHOR
    return box._replace(top=max(top, edge)) if way[1] > 0 else box._replace(bottom=min(bottom, edge))


def measure_fixtures(sheet: Sheet, display: Display) -> Ink:
    """Measures text boxes, tables and pictures. A text box round parts is only a frame."""
    ink = Ink(list(_measure_images(sheet.source)))
    for each in sheet.text_boxes:
        if any(each.box.holds(part.at) for part in sheet.parts):
            alone = replace(sheet, symbols=[], labels=[], sheet_symbols=[], texts=[], text_boxes=[each])
            ink.boxes += [text.box for text in measure_sheet_texts(alone, display)]
            ink.lines += list_edges(each.box)
        else:
            ink.boxes.append(each.box)
    return ink


def _measure_images(top: Node) -> Iterator[Box]:
    for item in top.children("image"):
        from PIL import Image  # slow to import, and few sheets have pictures

        with contextlib.suppress(OSError, ValueError, Image.DecompressionBombError):  # KiCad shows none then
            picture = Image.open(io.BytesIO(base64.b64decode("".join(item.child("data")[1:]))))
            pixel = 25.4 / (picture.info.get("dpi", (0,))[0] or _IMAGE_PPI) * item.child("scale").number(1, 1)
            half = picture.width * pixel / 2, picture.height * pixel / 2
            yield Box(-half[0], -half[1], *half).moved(*read_point(item.child("at")))
