"""Adds a group's notes to its panel, in columns under the circuit or beside it.

Ensures: the notes are read down each column in their order. Those that no page holds together with the
circuit go into further panels.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from copperhead.design.circuit import Note
from copperhead.schematic.figures.cells import Cell, measure
from copperhead.schematic.figures.figure import Figure, NoteMark
from copperhead.schematic.figures.notes import set_note
from copperhead.schematic.pages.arrays import GAP, score_area
from copperhead.schematic.pages.panel import Panel, add_padding
from copperhead.schematic.pages.paper import Paper
from copperhead.schematic.weights import SchematicWeights

_SPACING = 2
_MOST_COLUMNS = 8


def add_notes(
    panels: list[Panel], notes: Sequence[Note], papers: Sequence[Paper], weights: SchematicWeights
) -> list[Panel]:
    """Gives one group's panels with its notes. `papers` runs from the preferred size to the largest."""
    left = [note for note in notes if panels and note.group == panels[0].group]
    panels = list(panels)
    while left:
        last = panels[-1]
        fitted = (
            (panel, count)
            for count in range(len(left), 0, -1)
            if (panel := _fit(last, left[:count], papers, weights))
        )
        # A note that no paper holds gets a larger sheet, as a circuit does.
        alone = (last, 0) if last.figure.marks else (next(_list_layouts(last, left[:1])), 1)
        panels[-1], taken = next(fitted, alone)
        if left := left[taken:]:
            panels.append(Panel(last.group, f"{last.group} ({len(panels) + 1})", Figure(), (0, 0)))
    return panels


def _fit(panel: Panel, notes: list[Note], papers: Sequence[Paper], weights: SchematicWeights) -> Panel | None:
    def cost(layout: Panel) -> float:
        return score_area(*add_padding(layout.content), weights.box_skew, weights)

    layouts = sorted(_list_layouts(panel, notes), key=cost)
    return next((each for paper in papers for each in layouts if paper.holds(each.width, each.height)), None)


def _list_layouts(panel: Panel, notes: list[Note]) -> Iterator[Panel]:
    (width, height), total = panel.content, sum(set_note(note).size[1] + _SPACING for note in notes)
    corners = [(0, height + GAP), (width + GAP, 0)] if panel.figure.marks else [(0, 0)]
    for columns in range(1, min(len(notes), _MOST_COLUMNS) + 1):
        block = _fill_columns(notes, total // columns)
        wide, high = measure(block.bounds)
        for x, y in corners:
            figure = Figure().add(panel.figure).add(block, (x, y))
            yield replace(panel, figure=figure, content=(max(width, x + wide), max(height, y + high)))


def _fill_columns(notes: list[Note], height: int) -> Figure:
    figure = Figure()
    at: Cell = (0, 0)
    for note in notes:
        wide, high = set_note(note).size
        if at[1] and at[1] + high // 2 > height:
            at = (figure.bounds[2] + GAP, 0)
        figure.marks.append(NoteMark(at, note))
        figure.boxes.append((*at, at[0] + wide, at[1] + high))
        at = (at[0], at[1] + high + _SPACING)
    return figure
