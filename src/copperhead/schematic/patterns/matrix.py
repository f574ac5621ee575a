"""Keys or LEDs that join rows to columns, drawn as the grid that they are."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import accumulate

from copperhead.geometry import LEFT, RIGHT
from copperhead.schematic.figures.cells import enclose, plus
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.marks import draw_global_label, measure_text
from copperhead.schematic.figures.shape import DrawingContext, Shape
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.patterns.matrix_cell import Branch, draw_cell

Cells = dict[tuple[DrawnNet, DrawnNet], list[Branch]]  # by row and column


class Matrix(Element):
    """It labels its own rows and columns, so it has no ports."""

    def __init__(self, cells: Cells, rows: list[DrawnNet], columns: list[DrawnNet]):
        self.cells = cells
        self.rows = [row for row in rows if any(at[0] is row for at in cells)]
        self.columns = [column for column in columns if any(at[1] is column for at in cells)]
        parts = (part for cell in cells.values() for branch in cell for part in branch.parts)
        super().__init__((unit for part in parts for unit in part.units), [])

    def draw_shapes(self, context: DrawingContext) -> list[Shape]:
        """Draws the grid, with labels at the top and at the left. An odd cell widens only its own lines."""
        branches = (branch for cell in self.cells.values() for branch in cell)
        wired = {
            t
            for b in branches
            for part in b.parts
            for t in part.terminals
            if t.net in (b.near, b.joint, b.far)
        }
        context = replace(context, wired=wired)
        drawn = {at: cell for at, own in self.cells.items() if (cell := draw_cell(own, at[1], context))}
        if len(drawn) < len(self.cells):
            return []
        kinds = {at: tuple(p.kind for branch in own for p in branch.parts) for at, own in self.cells.items()}
        usual = Counter(kinds.values()).most_common(1)[0][0]
        least = enclose(cell.figure.bounds for at, cell in drawn.items() if kinds[at] == usual)
        room = {
            line: enclose([least, *(cell.figure.bounds for at, cell in drawn.items() if line in at)])
            for line in (*self.rows, *self.columns)
        }
        labels = round(max(measure_text(column.text) for column in self.columns)) + 7
        widths = (max(room[column][2] - room[column][0] + 3, labels) for column in self.columns)
        xs = dict(zip(self.columns, accumulate(widths, initial=0), strict=False))
        ys = dict(zip(self.rows, accumulate(room[r][3] - room[r][1] + 4 for r in self.rows), strict=True))
        figure = Figure()
        taps: dict[DrawnNet, list[int]] = {line: [] for line in room}
        for (row, column), cell in drawn.items():
            origin = (xs[column] + 1 - room[column][0], ys[row] - room[row][3] - 2)
            figure.add(cell.figure, origin).wire(column.name, (xs[column], origin[1]), origin)
            taps[column].append(origin[1])
            for x, y in (plus(drop, origin) for drop in cell.drops):
                figure.wire(row.name, (x, y), (x, ys[row]))
                taps[row].append(x)
        for column, x in xs.items():
            figure.wire(column.name, (x, max(taps[column])), (x, -1), (x + 2, -1))
            figure.add(draw_global_label(column, (x + 2, -1), RIGHT, "passive"))
        for row, y in ys.items():
            figure.wire(row.name, (max(taps[row]), y), (-3, y))
            figure.add(draw_global_label(row, (-3, y), LEFT, "passive"))
        return [Shape(figure)]
