"""Keeps the inner nets of a sheet that is used several times from joining its uses.

Ensures: only ports keep a label with a shape. Each other gets a local one, on wire in the room that it had.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from copperhead.geometry import DOWN, reverse_direction
from copperhead.schematic.figures.cells import plus
from copperhead.schematic.figures.figure import Figure, LabelMark, PowerMark
from copperhead.schematic.figures.marks import measure_label
from copperhead.schematic.nets.net_styles import DrawnNet

_DESCENDING = frozenset("gjpqy/\\|()[]{},;")


def localise_labels(figure: Figure, nets: Mapping[str, DrawnNet], ports: Collection[str]) -> Figure:
    """Gives the figure's marks and wires, with those labels exchanged."""
    inner = [m for m in figure.marks if isinstance(m, LabelMark) and m.shape and m.net not in ports]
    found = Figure([mark for mark in figure.marks if mark not in inner], [*figure.wires])
    # A local label stands above its wire, so it would touch what hangs down from the row above.
    named = (mark for mark in found.marks if isinstance(mark, LabelMark | PowerMark))
    hanging = [mark for mark in named if mark.direction[0] and _DESCENDING.intersection(nets[mark.net].text)]
    for mark in sorted(inner, key=lambda mark: mark.at[1]):
        (x, y), way, length = mark.at, mark.direction, measure_label(nets[mark.net]) + 1
        path = [mark.at, plus(mark.at, way, length)]
        if any(m.direction == way and m.at[1] == y - 2 and abs(m.at[0] - x) <= length for m in hanging):
            turn = plus(mark.at, way)
            path = [mark.at, turn, plus(turn, DOWN), plus(plus(turn, DOWN), way, length)]
            hanging.append(mark)
        found.wire(mark.net, *path).marks.append(LabelMark(path[-1], mark.net, reverse_direction(way), ""))
    return found
