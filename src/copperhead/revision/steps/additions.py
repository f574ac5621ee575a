"""Draws new parts in free space, near what they serve.

Ensures: nothing new touches what was there. The caller joins the open ends before the next parts are placed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from copperhead.design.circuit import Circuit, Endpoint, Part
from copperhead.design.symbols.repair import repair_symbol
from copperhead.geometry import Box, Point
from copperhead.kicad.library.symbol_syntax import convert_to_kicad_8
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.schematic.reader import read_span
from copperhead.legibility.page import find_closed_boxes
from copperhead.revision.drawing.paper import enlarge
from copperhead.revision.drawing.placing import NetPlan, Placer, Site
from copperhead.revision.drawing.sketches import Sketch, sketch_parts
from copperhead.revision.drawing.stamping import Stamp, draw_frame
from copperhead.revision.model.document import Document, Use
from copperhead.revision.model.page import Page, Placed
from copperhead.revision.steps.joins import NetJoiner
from copperhead.revision.steps.lots import Lot, UnitKey
from copperhead.revision.steps.parts import require_attribute
from copperhead.words import join_and

_MOSTLY = 0.8  # of a page's parts: if so many are in boxes, a new one needs a box too


def draw_lot(
    document: Document,
    circuit: Circuit,
    lot: Lot,
    joiners: Mapping[str, NetJoiner],
    formers: Mapping[UnitKey, Placed],
) -> Iterator[list[Endpoint]]:
    """Draws each small circuit of the lot, and yields its pins."""
    parts = {ref: _as_on_page(lot.page, circuit.part[ref]) for ref, _ in sorted(lot.units)}
    circuit = replace(circuit, parts=tuple(parts.get(part.ref, part) for part in circuit.parts))
    for part in (part for part in parts.values() if part.dnp):
        require_attribute(lot.page, "dnp", part.ref)
    new = [part for part in circuit.parts if part.ref in parts]
    for sketches in sketch_parts(circuit, new, lot.units, document.weights.drafting):
        stamps = [Stamp(document, lot.page, circuit, sketch) for sketch in sketches]
        if all(stamp.is_cramped for stamp in stamps):
            for stamp in stamps:
                stamp.shrink()
        stamps = [stamp for stamp in stamps if not stamp.is_cramped] or stamps
        site = _survey(document, circuit, lot, sketches[0], joiners, formers)
        refs = list(dict.fromkeys(mark.ref for mark in sketches[0].units))
        while not (best := Placer(document, site).find_best([(each.sketch, each.ink) for each in stamps])):
            enlarge(document, lot.page, join_and(refs))
        ends = stamps[best.sketch].put(best.at, lot.refs, formers)
        document.loose += [(lot.page, end) for end in ends]
        if best.frame:
            draw_frame(lot.page, best.frame, lot.group)
            if site.home:
                detail = f"The box of {lot.group} has no room for {join_and(refs)}, so a second one is drawn."
                document.warn("no-room", detail)
        yield [
            Endpoint(ref, pin.number)
            for mark in sketches[0].units
            for ref in lot.refs[mark.ref]
            for pin in circuit.part[mark.ref].symbol.unit_pins(mark.unit)
        ]


def _as_on_page(page: Page, part: Part) -> Part:
    """Takes the page's copy of the symbol, which may be an older one, if it has the same pins."""

    def list_pins(symbol: Symbol) -> list[tuple[str, str, int]]:
        return sorted((pin.number, pin.name, pin.unit) for pin in symbol.pins)

    for item in page.top.child("lib_symbols").children("symbol"):
        if item.atom(1) == part.symbol.lib_id:
            own = Symbol(part.symbol.lib_id, convert_to_kicad_8(item))
            used = frozenset(pin.number for pin in own.pins)
            if list_pins(own) == list_pins(part.symbol) and repair_symbol(own, used) is own:
                return replace(part, symbol=own)
    return part


def _survey(
    document: Document,
    circuit: Circuit,
    lot: Lot,
    sketch: Sketch,
    joiners: Mapping[str, NetJoiner],
    formers: Mapping[UnitKey, Placed],
) -> Site:
    use, weights = Use(lot.page, 0), document.weights
    nets = {}
    for name in dict.fromkeys(end.net for end in sketch.ends):
        islands = joiners[name].list_islands()
        points = [spot.at for island in islands for spot in island.spots if spot.use == use]
        nets[name] = NetPlan(joiners[name].choose_style(use), points, joiners[name].limit_wire(islands))
    placed = [item.value[0] for item in lot.page.symbols if item.value[0].ref in circuit.part]
    fellows = [each.at for each in placed if circuit.part[each.ref].group == lot.group]
    pulls = [(weights.group_distance, fellows or [each.at for each in placed])]
    if were := [old.value[0].at for mark in sketch.units if (old := formers.get((mark.ref, mark.unit)))]:
        pulls.append((weights.signal_distance, were))
    elif not any(plan.points and plan.max_wire > weights.max_wire_to_rail for plan in nets.values()):
        siblings = [each.at for each in placed if any(each.ref == mark.ref for mark in sketch.units)]
        pulls.append((weights.rail_distance, siblings or _find_served_pins(document, circuit, use, sketch)))
    boxes = [box for box in _list_boxes(lot.page) if any(box.holds(each.at) for each in placed)]
    signals = [at for plan in nets.values() if plan.max_wire > weights.max_wire_to_rail for at in plan.points]
    held = Counter(box for at in fellows if (box := next((b for b in boxes if b.holds(at)), None)))
    is_boxed = sum(any(box.holds(each.at) for box in boxes) for each in placed) > _MOSTLY * len(placed)
    homes = [box for box, parts in held.most_common() if is_boxed or parts > len(fellows) / 2]
    home = max(homes, key=lambda box: any(map(box.holds, were or signals)), default=None)
    return Site(lot.page, nets, pulls, home, boxes, lot.group if is_boxed else "")


def _list_boxes(page: Page) -> list[Box]:
    """Lists the drawn boxes, smallest first."""
    spans = [(item.node[0], read_span(item.node)) for item in page.graphics]
    lines = [*page.uses[0].lines, *(span for head, span in spans if head == "polyline")]
    boxes = [*(Box.around(span) for head, span in spans if head == "rectangle"), *find_closed_boxes(lines)]
    boxes += [each.box for each in page.uses[0].text_boxes]
    return sorted(boxes, key=lambda box: box.width * box.height)


def _find_served_pins(document: Document, circuit: Circuit, use: Use, sketch: Sketch) -> list[Point]:
    """Finds the pins that parts on rails alone belong by: as hinted, or else a chip's of their group."""
    served = {circuit.serves.get(mark.ref) for mark in sketch.units}
    group = circuit.part[sketch.units[0].ref].group
    rails = (circuit.net[end.net] for end in sketch.ends)
    ranked: dict[tuple[bool, ...], list[Point]] = {}
    for net in rails:
        for pin in net.pins:
            part = circuit.part[pin.ref]
            rank = pin.ref in served, net.kind != "ground", part.group == group, len(part.symbol.pins) > 3
            for spot in (spot for spot in document.locate_pin(pin) if spot.use == use):
                ranked.setdefault(rank, []).append(spot.at)
    return ranked[max(ranked)] if ranked else []
