"""Rules about ink that lands on other ink, or outside the frame.

Graphic lines, and the outlines of labels and sheet symbols, are not obstacles.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from copperhead.geometry import Box
from copperhead.legibility.figures import DrawnSymbol, list_part_refs
from copperhead.legibility.findings import Defect
from copperhead.legibility.page import DrawnPage
from copperhead.legibility.settings import Settings
from copperhead.legibility.spatial import is_crossing, is_enclosing, list_edges, measure_extent
from copperhead.legibility.text_extents import TextExtent, measure_label

TOUCH = 0.1  # mm of overlap that the eye takes for touching
_LEADING = 2.0  # the most between two lines of one note
_BORDER = 2.0  # between the frame's two lines, where a box's edge may still lie


def find_symbol_overlaps(page: DrawnPage, settings: Settings) -> Iterator[Defect]:
    """Finds symbols whose bodies overlap."""
    for a, b in _neighbours(page, page.figures, 0):
        if _bodies_overlap(a, b):
            yield Defect(a.centre, list_part_refs((a, b)), f"The body of {a.name} overlaps {b.name}")


def find_crowding(page: DrawnPage, settings: Settings) -> Iterator[Defect]:
    """Finds parts that stand closer than the least pitch."""
    for a, b in _neighbours(page, page.parts, settings.min_pitch):
        gap = _gap(a.bulk, b.bulk)
        if gap < settings.min_pitch - 1e-3 and not _bodies_overlap(a, b):
            what = f"{a.ref} and {b.ref} are {gap:.2f} mm apart, less than {settings.min_pitch:g} mm"
            yield Defect(a.centre, list_part_refs((a, b)), what)


def _neighbours(
    page: DrawnPage, figures: list[DrawnSymbol], within: float
) -> Iterator[tuple[DrawnSymbol, DrawnSymbol]]:
    """Each pair of bodies once."""
    order = {figure: index for index, figure in enumerate(figures) if figure.body}
    for figure, index in order.items():
        for other in page.figure_grid.touching(figure.bulk.grown(within)):
            if order.get(other, -1) > index:
                yield figure, other


def _bodies_overlap(a: DrawnSymbol, b: DrawnSymbol) -> bool:
    return a.bulk.grown(-TOUCH).overlaps(b.bulk.grown(-TOUCH))


def _gap(a: Box, b: Box) -> float:
    return math.hypot(max(0, a.left - b.right, b.left - a.right), max(0, a.top - b.bottom, b.top - a.bottom))


def find_wires_through_symbols(page: DrawnPage, settings: Settings) -> Iterator[Defect]:
    """Finds wires and buses that cross a symbol's body."""
    for figure in page.figures:
        if figure.body:
            inside = figure.body.grown(-TOUCH)
            sunken = {pin.at for pin in figure.pins if inside.holds(pin.at)}  # a wire must go in for these
            wires = (*page.wire_grid.touching(figure.body), *page.bus_grid.touching(figure.body))
            if any(is_crossing(wire, inside) and sunken.isdisjoint(wire) for wire in wires):
                yield Defect(figure.centre, list_part_refs([figure]), f"A wire runs through {figure.name}")


def find_text_collisions(page: DrawnPage, settings: Settings) -> Iterator[Defect]:
    """Finds texts that collide. Each is in one defect at most, and two that meet share one."""
    named = set()
    for ink in page.measured_ink:
        other = next(_texts_under(page, ink.box, ink), None) if ink not in named else None
        hit = (f"the {_describe(other)}", other.ref) if other else next(_obstacles(page, ink.box), None)
        if hit:
            named.add(other)
            what = f"The {_describe(ink)} runs into {hit[0]}"
            yield Defect(ink.box.centre, _shown_refs(ink.ref, hit[1]), what)
        elif _is_parted_by_wire(page, ink):
            yield Defect(
                ink.box.centre, (), f"A wire runs between the {_describe(ink)} and its note's next line"
            )


def _is_parted_by_wire(page: DrawnPage, ink: TextExtent) -> bool:
    if not ink.paragraph or ink.upright:
        return False
    box = ink.box
    for line in page.ink_grid.touching(box._replace(bottom=box.bottom + _LEADING)):
        if line.paragraph == ink.paragraph and line.box.top > box.bottom:
            gap = Box(max(box.left, line.box.left), box.bottom, min(box.right, line.box.right), line.box.top)
            if any(is_crossing(wire, gap) for wire in page.wire_grid.touching(gap)):
                return True
    return False


def _texts_under(page: DrawnPage, box: Box, itself: TextExtent) -> Iterator[TextExtent]:
    core = box.grown(-TOUCH)
    return (ink for ink in page.ink_grid.touching(box) if core.overlaps(ink.box) and ink != itself)


def _obstacles(page: DrawnPage, box: Box) -> Iterator[tuple[str, str]]:
    """The lines and symbols that a text in this box would run into, each with its reference."""
    core = box.grown(-TOUCH)
    for name, grid in (
        ("a wire", page.wire_grid),
        ("a bus", page.bus_grid),
        ("the edge of a box", page.edge_grid),
    ):
        if any(is_crossing(line, core) for line in grid.touching(box)):
            yield name, ""
    for figure in page.figure_grid.touching(box):
        x, y = figure.placed.at
        local, shape = core.moved(-x, -y), figure.shape
        if any(is_crossing(stroke, local) for stroke in shape.strokes):
            yield figure.name, figure.ref
        for own in shape.ink:
            if local.overlaps(own.box):
                yield f"the text {own.text!r} of {figure.name}", figure.ref


def _describe(ink: TextExtent) -> str:
    owner = f" of {ink.ref}" if _shown_refs(ink.ref) and not ink.text.startswith(ink.ref) else ""
    return f"{'label' if ink.kind == 'label' else 'text'} {ink.text!r}{owner}"


def _shown_refs(*refs: str) -> tuple[str, ...]:
    return tuple(ref for ref in dict.fromkeys(refs) if ref and not ref.startswith("#"))


def find_vertical_labels(page: DrawnPage, settings: Settings) -> Iterator[Defect]:
    """Finds vertical labels that could be horizontal where they are."""
    for label in page.sheet.labels:
        text = label.text
        if text.angle % 180 == 0 or label.kind == "netclass_flag":
            continue
        bare = label._replace(fields=())
        for itself in islice(measure_label(bare, page.display, {}), 1):
            styles = (text.style._replace(align=align) for align in ("left", "right"))
            levelled = (bare._replace(text=text._replace(angle=0, style=style)) for style in styles)
            ways = (ink.box for level in levelled for ink in measure_label(level, page.display, {}))
            if any(_is_free(page, box, itself) for box in ways):
                yield Defect(text.at, (), f"The label {itself.text!r} is vertical, and has room to lie level")


def _is_free(page: DrawnPage, box: Box, itself: TextExtent) -> bool:
    return not (
        _describe_overrun(page, box) or any(_texts_under(page, box, itself)) or any(_obstacles(page, box))
    )


def find_out_of_frame(page: DrawnPage, settings: Settings) -> Iterator[Defect]:
    """Finds what leaves the frame or enters the title block."""
    for figure in page.figures:
        if figure.body and (where := _describe_overrun(page, figure.body.grown(-TOUCH))):
            yield Defect(figure.centre, list_part_refs([figure]), f"The body of {figure.name} {where}")
    for ink in page.measured_ink:
        if where := _describe_overrun(page, ink.box):
            yield Defect(ink.box.centre, _shown_refs(ink.ref), f"The {_describe(ink)} {where}")
    for child in page.sheet.sheet_symbols:
        if where := _describe_overrun(page, child.box.grown(-TOUCH)):
            yield Defect(child.box.centre, (), f"The box of the sheet {child.name!r} {where}")
    outlines = [("A wire", measure_extent(wire), [wire]) for wire in page.sheet.wires]
    outlines += [("A bus", measure_extent(bus), [bus]) for bus in page.sheet.buses]
    outlines += [("A group's box", box, list_edges(box)) for box in page.groups]
    limit, title_block = page.frame.grown(_BORDER + TOUCH), page.title_block.grown(-TOUCH)
    for name, box, lines in outlines:
        if not is_enclosing(limit, box):
            yield Defect(box.centre, (), f"{name} leaves the frame")
        elif any(is_crossing(line, title_block) for line in lines):
            yield Defect(box.centre, (), f"{name} runs into the title block")


def _describe_overrun(page: DrawnPage, box: Box) -> str:
    if not is_enclosing(page.frame, box):
        return "leaves the frame"
    return "runs into the title block" if box.overlaps(page.title_block) else ""
