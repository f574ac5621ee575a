"""Takes a net up one level of the hierarchy, through a hierarchical label and a sheet pin."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.geometry import LEFT, RIGHT, Box, Direction, Point, snap
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.schematic.items import SheetSymbol
from copperhead.kicad.schematic.reader import read_label
from copperhead.kicad.sexpr import Node, Quoted, node
from copperhead.legibility.spatial import measure_manhattan
from copperhead.revision.drawing.habits import LabelStyle, choose_label
from copperhead.revision.drawing.ink import Ink, measure_texts
from copperhead.revision.drawing.room import count_overlaps, measure_page
from copperhead.revision.drawing.wiring import Pose, draw_name, measure_name
from copperhead.revision.model.document import Document, Spot
from copperhead.revision.model.page import Item, Page
from copperhead.schematic.figures.cells import STEP
from copperhead.schematic.output.syntax import derive_uuid

_STUB = 2 * STEP


def lead_up(document: Document, spot: Spot, text: str) -> bool:
    """Gives the net at a spot a pin on its sheet's symbol. Fails if that has no room for one."""
    if not (found := document.find_parent(spot.use)):
        return False
    (parent, box), connections = found, document.connections
    names = connections.names.get(document.find_net(spot), [])
    here = (name for name in names if name.sheet == spot.use.name and not name.is_member)
    ports = [name.text for name in here if name.kind == "hierarchical_label"]
    text = ports[0] if ports else text
    taken = connections.find_named(spot.use.name, text) not in (None, document.find_net(spot))
    if taken or any(unescape_text(pin.text.text) == text for pin in box.value.pins):
        return False
    style = choose_label(document, spot.use.page, "hierarchical_label", text)
    if not (pin := next(_list_pins(document, parent.page, box, style), None)):
        return False
    later = next((index for index, each in enumerate(box.node) if each[0] == "instances"), len(box.node))
    parent.page.change(box, Node([*box.node[:later], pin, *box.node[later:]]))
    return bool(ports) or draw_name(document, spot.use.page, spot.at, style)


def _list_pins(document: Document, page: Page, item: Item[SheetSymbol], style: LabelStyle) -> Iterator[Node]:
    """Yields pins with room for their name inside the box and for a label outside, those by others first."""
    box, display = item.value, document.display
    size = box.pins[0].text.style.height if box.pins else style.size
    inside = Ink([Box(0, 0, 0, 0), *measure_texts(page, display, sheet_symbols=[box])])
    around = measure_page(document, page, [item])
    outer = choose_label(document, page, "label", style.text)
    for at, outward in _list_edge_points(box):
        # A pin's angle names its edge, and its text runs inward.
        label = LabelStyle("hierarchical_label", style.text, style.shape, size).build(at, (-outward[0], 0))
        uuid = node("uuid", Quoted(derive_uuid(box.uuid, style.text)))
        where = node("at", *at, 0 if outward == RIGHT else 180)
        pin = node("pin", label[1], style.shape, where, label.child("effects"), uuid)
        own = measure_texts(page, display, sheet_symbols=[box._replace(fields=(), pins=(read_label(pin),))])
        end = at[0] + outward[0] * _STUB, at[1]
        lane = [Box.around([at, end]), *measure_name(document, page, outer, end, Pose(outward, 0))]
        clearance = document.weights.text_clearance
        if not count_overlaps(own, inside, clearance) and not count_overlaps(lane, around, clearance):
            yield pin


def _list_edge_points(box: SheetSymbol) -> list[tuple[Point, Direction]]:
    left, top, right, bottom = box.box
    rows = [top + row * STEP for row in range(1, round((bottom - top) / STEP))]
    points = [(snap((x, y)), outward) for x, outward in ((left, LEFT), (right, RIGHT)) for y in rows]
    pins = [pin.text.at for pin in box.pins] or [(left, top)]
    gaps = {at: min(measure_manhattan(at, pin) for pin in pins) for at, _ in points}
    return sorted((each for each in points if gaps[each[0]] > 1.9 * STEP), key=lambda each: gaps[each[0]])
