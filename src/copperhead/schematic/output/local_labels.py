"""Keeps the inner nets of a sheet that is used several times from joining its uses.

Ensures: only ports keep a label with a shape. Each other gets a local one, on wire in the room that it had.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from copperhead.geometry import DOWN, reverse_direction
from copperhead.schematic.figures.cells import overlaps, plus, span, translate
from copperhead.schematic.figures.figure import Figure, LabelMark, PowerMark
from copperhead.schematic.figures.marks import measure_label
from copperhead.schematic.nets.net_styles import DrawnNet

_DESCENDING = frozenset("gjpqy/\\|()[]{},;")


def localise_labels(figure: Figure, nets: Mapping[str, DrawnNet], ports: Collection[str]) -> Figure:
    """Gives the figure's marks and wires, with those labels exchanged."""
    inner = [m for m in figure.marks if isinstance(m, LabelMark) and m.shape and m.net not in ports]
    found = Figure([mark for mark in figure.marks if mark not in inner], [*figure.wires])
    # A local label stands above its wire, so it would touch what hangs down from the row above.
    tags = [mark for mark in figure.marks if isinstance(mark, LabelMark | PowerMark) and mark.direction[0]]
    level = [mark for mark in tags if mark in inner or _DESCENDING.isdisjoint(nets[mark.net].text)]
    starts = [span(at, at) for mark in level for at in (plus(mark.at, mark.direction, n) for n in (1, 3))]
    hanging = [box for box in figure.boxes if not overlaps([box], starts)]
    for mark in sorted(inner, key=lambda mark: mark.at[1]):
        way, length = mark.direction, measure_label(nets[mark.net]) + 1
        path = [mark.at, plus(mark.at, way, length)]
        room = span(plus(mark.at, way, 2), path[-1])
        if way[0] and overlaps([translate(room, (0, -2))], hanging):
            turn = plus(mark.at, way)
            path = [mark.at, turn, plus(turn, DOWN), plus(plus(turn, DOWN), way, length)]
            hanging.append(room)
        found.wire(mark.net, *path).marks.append(LabelMark(path[-1], mark.net, reverse_direction(way), ""))
    return found
