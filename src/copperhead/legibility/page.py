"""One sheet as a reader sees it: figures, ink, group boxes and the frame."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from copperhead.geometry import Box, Point, Segment, merge_boxes
from copperhead.kicad.schematic.reader import Sheet
from copperhead.legibility.display import Display
from copperhead.legibility.figures import DrawnSymbol, draw_symbol
from copperhead.legibility.spatial import SpatialIndex, index_segments, list_edges, measure_extent
from copperhead.legibility.text_extents import measure_sheet_texts
from copperhead.legibility.wiring import SheetWiring

# KiCad's default drawing sheet.
_FRAME_MARGIN = 12.0
_TITLE_BLOCK = (108.0, 32.0)


def measure_frame(size: tuple[float, float]) -> tuple[Box, Box]:
    """Gives the inside of the frame on paper of this size, and the title block."""
    frame = Box(0, 0, *size).grown(-_FRAME_MARGIN)
    return frame, frame._replace(left=frame.right - _TITLE_BLOCK[0], top=frame.bottom - _TITLE_BLOCK[1])


class DrawnPage:
    def __init__(self, sheet: Sheet, display: Display) -> None:
        self.sheet = sheet
        self.display = display
        self.figures = [draw_symbol(placed) for placed in sheet.symbols]
        self.parts = [figure for figure in self.figures if not figure.placed.is_power]
        self.ink = measure_sheet_texts(sheet, display)
        # The same words twice in one place look like one text.
        self.measured_ink = list({(ink.text, ink.box): ink for ink in self.ink if not ink.face}.values())

        self.frame, self.title_block = measure_frame(sheet.size)

        self.figure_grid = SpatialIndex((figure.reach, figure) for figure in self.figures)
        self.ink_grid = SpatialIndex((ink.box, ink) for ink in self.measured_ink)
        self.wire_grid = index_segments(sheet.wires)
        self.bus_grid = index_segments([*sheet.buses, *sheet.bus_entries])
        self.edge_grid = index_segments(edge for box in sheet.rectangles for edge in list_edges(box))

    @cached_property
    def boxes(self) -> list[Box]:
        """Every drawn rectangle. KiCad 6 had none, so four lines that close one count as well."""
        return [*self.sheet.rectangles, *find_closed_boxes(self.sheet.lines)]

    @cached_property
    def groups(self) -> list[Box]:
        """The boxes that hold a part, smallest first. A text box around parts is one too."""
        boxes = [*self.boxes, *(item.box for item in self.sheet.text_boxes)]
        return sorted(filter(self.parts_in, boxes), key=lambda box: box.width * box.height)

    def parts_in(self, box: Box) -> list[DrawnSymbol]:
        """Lists the parts whose centres lie in a box."""
        near = self.figure_grid.touching(box)
        return [figure for figure in near if not figure.placed.is_power and box.holds(figure.centre)]

    def group_at(self, point: Point) -> Box | None:
        """Finds the group box that holds a point."""
        return next((box for box in self.groups if box.holds(point)), None)

    @cached_property
    def group_of(self) -> dict[DrawnSymbol, Box | None]:
        return {part: self.group_at(part.centre) for part in self.parts}

    @cached_property
    def wiring(self) -> SheetWiring:
        return SheetWiring(self.sheet, self.figures)

    @cached_property
    def used_share(self) -> float:
        """How much of the room inside the frame the drawing spans."""
        sheet = self.sheet
        boxes = [*(figure.reach for figure in self.figures), *(ink.box for ink in self.ink), *self.groups]
        boxes += [
            *map(measure_extent, [*sheet.wires, *sheet.buses]),
            *(child.box for child in sheet.sheet_symbols),
        ]
        room = self.frame.width * self.frame.height - _TITLE_BLOCK[0] * _TITLE_BLOCK[1]
        if not boxes or room <= 0:
            return 1.0 if boxes else 0.0
        drawn = merge_boxes(boxes)
        return min(1.0, drawn.width * drawn.height / room)


def find_closed_boxes(lines: list[Segment]) -> Iterator[Box]:
    """Finds the rectangles that are drawn as four lines."""
    spans = {measure_extent(line) for line in lines}
    sides = defaultdict(list)
    for span in sorted(spans):
        if span.height and not span.width:
            sides[span.left, span.top].append(span.bottom)
    for left, top, right, _ in sorted(span for span in spans if span.width and not span.height):
        for bottom in sides.get((left, top), ()):
            if Box(right, top, right, bottom) in spans and Box(left, bottom, right, bottom) in spans:
                yield Box(left, top, right, bottom)
