"""Finds a place for a unit's reference, value and note beside its body."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.geometry import Orientation
from copperhead.schematic.figures.cells import Rect, enclose, overlaps, span
from copperhead.schematic.figures.figure import Figure, TextPlace, UnitMark
from copperhead.schematic.figures.marks import find_text_rect, measure_text
from copperhead.schematic.figures.shape import Shape, TextSide
from copperhead.schematic.figures.symbol_stubs import find_lanes
from copperhead.schematic.figures.units import Unit
from copperhead.schematic.weights import SchematicWeights

_FARTHEST = 6  # steps that text may move from its usual place


def place_fields(
    unit: Unit, orientation: Orientation, bare: Shape, weights: SchematicWeights, *places: TextSide
) -> Shape | None:
    """Adds the unit's text in the first of `places` that has room for it."""
    widths = [unit.reference_width, measure_text(unit.part.value), *map(measure_text, unit.note)]
    taken = Figure(posts=find_lanes(bare.ports)).add(bare.figure)
    for gap in range(_FARTHEST if len(places) > 1 else 4):
        for place in places:
            for texts in _list_positions(place, bare.figure, len(widths), gap):
                lines = [find_text_rect(text, width) for text, width in zip(texts, widths, strict=True)]
                # Stacked lines take the rows between them too, or a wire would pass there.
                apart = place in (TextSide.SPLIT, TextSide.INLINE)
                boxes = [lines[0], enclose(lines[1:])] if apart else [enclose(lines)]
                if Figure(boxes=boxes).is_clear_of(taken):
                    note = tuple(zip(unit.note, texts[2:], strict=True))
                    mark = UnitMark((0, 0), unit.part.ref, unit.number, orientation, texts[0], texts[1], note)
                    figure = Figure([mark], boxes=boxes).add(bare.figure)
                    if place == TextSide.INLINE:
                        figure.fences += _fence_stubs(lines, bare)
                    return Shape(figure, bare.ports, bare.cost + weights.text_gap * gap)
    return None


def _fence_stubs(lines: list[Rect], bare: Shape) -> list[Rect]:
    """Keeps branches off the wire under a text, where a junction's dot would touch the letters."""
    ports = [span(port.at, port.at) for port in bare.ports]
    under = [(left, top + 1, right, top + 1) for left, top, right, _ in lines]
    return [rect for rect in under if not overlaps([rect], ports)]


def _list_positions(place: TextSide, figure: Figure, lines: int, gap: int) -> Iterator[list[TextPlace]]:
    left, top, right, bottom = body = figure.boxes[0]
    middle = (left + right) / 2
    high, low = top - 2 * lines - gap, bottom + 2 + gap
    if place in (TextSide.ABOVE, TextSide.BELOW):
        yield _stack(middle, high if place == TextSide.ABOVE else low, "center", lines)
    elif place in (TextSide.LEFT, TextSide.RIGHT):
        x, justify = (right + 1.5 + gap, "left") if place == TextSide.RIGHT else (left - 1.5 - gap, "right")
        yield _stack(x, (top + bottom) // 2 - lines + 1, justify, lines)
    elif place == TextSide.SPLIT:
        yield [TextPlace((middle, top - 2 - gap)), *_stack(middle, low, "center", lines - 1)]
    elif place == TextSide.INLINE and lines == 2:
        yield [TextPlace((left - 1.5 - gap, -1), "right"), TextPlace((right + 1.5 + gap, -1), "left")]
    elif place in (TextSide.TOP_CORNER, TextSide.BOTTOM_CORNER):
        yield from _list_corner_positions(body, high if place == TextSide.TOP_CORNER else low, lines)
    elif place == TextSide.OUTSIDE:
        left, top, right, _ = figure.bounds
        yield _stack(right + 2, top - 2 * lines, "left", lines)


def _list_corner_positions(body: Rect, y: int, lines: int) -> Iterator[list[TextPlace]]:
    """Slides the text from the body's middle towards its corners, past the pins that leave that edge."""
    left, _, right, _ = body
    yield _stack(left, y, "left", lines)
    for x in range((left + right) // 2 + 1, right + 3):
        yield _stack(x - 0.5, y, "left", lines)
    for x in range((left + right) // 2 - 1, left - 3, -1):
        yield _stack(x + 0.5, y, "right", lines)


def _stack(x: float, y: int, justify: str, lines: int) -> list[TextPlace]:
    return [TextPlace((x, y + 2 * line), justify) for line in range(lines)]
