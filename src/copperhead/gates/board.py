"""The little that the gates read from a board themselves. Lengths are in mm."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from copperhead.errors import FormatError
from copperhead.geometry import Box, Point
from copperhead.kicad.sexpr import Node, parse

_ARC_STEPS = 360


@dataclass(frozen=True)
class PlacedFootprint:
    ref: str
    pads: dict[str, Point]  # uuid -> the pad's centre on the board


@dataclass(frozen=True)
class Board:
    footprints: tuple[PlacedFootprint, ...]
    outline: Box | None  # around everything on Edge.Cuts
    copper_layers: int
    track_widths: tuple[float, ...]


def read_board(path: Path) -> Board:
    try:
        return _board(path.read_text(encoding="utf-8-sig"))
    except (FormatError, OSError, UnicodeDecodeError) as error:
        raise FormatError(
            f"{path.name} cannot be loaded: {error}. Restore it from git or a backup."
        ) from None


@lru_cache(maxsize=1)
def _board(text: str) -> Board:
    top = parse(text)
    if top.atom(0) != "kicad_pcb":
        raise FormatError("it is not a KiCad board")
    placed = top.children("footprint") + top.children("module")
    edge = [*_edge(top), *(_on_board(item, point) for item in placed for point in _edge(item))]
    layers = [layer.atom(1) for layer in top.child("layers") if type(layer) is Node]
    return Board(
        footprints=tuple(map(_footprint, placed)),
        outline=Box.around(edge) if edge else None,
        copper_layers=sum(name.endswith(".Cu") for name in layers),
        track_widths=tuple(
            item.child("width").number(1) for item in top.children("segment") + top.children("arc")
        ),
    )


def _footprint(item: Node) -> PlacedFootprint:
    older = (text.atom(2) for text in item.children("fp_text") if text.atom(1) == "reference")
    pads = {
        pad.value("uuid") or pad.value("tstamp") or str(index): _on_board(item, pad.point("at"))
        for index, pad in enumerate(item.children("pad"))
    }
    return PlacedFootprint(item.properties().get("Reference") or next(older, item.atom(1)), pads)


def _on_board(footprint: Node, point: Point) -> Point:
    turn = cmath.rect(1, -math.radians(footprint.child("at").number(3)))
    placed = complex(*footprint.point("at")) + complex(*point) * turn
    return placed.real, placed.imag


def _edge(holder: Node) -> Iterator[Point]:
    for shape in holder:
        if (
            type(shape) is Node
            and shape.atom(0)[:3] in ("gr_", "fp_")
            and shape.value("layer") == "Edge.Cuts"
        ):
            yield from _extent(shape)


def _extent(shape: Node) -> Iterator[Point]:
    if shape.child("center"):
        x, y = shape.point("center")
        radius = math.dist((x, y), shape.point("end"))
        yield from ((x - radius, y - radius), (x + radius, y + radius))
    elif shape.child("mid"):
        yield from _arc(*(complex(*shape.point(head)) for head in ("start", "mid", "end")))
    elif shape.child("start"):
        yield from (shape.point("start"), shape.point("end"))
    yield from ((xy.number(1), xy.number(2)) for xy in shape.child("pts").children("xy"))
    for arc in shape.child("pts").children("arc"):
        yield from _extent(arc)


def _arc(start: complex, mid: complex, end: complex) -> Iterator[Point]:
    """Halves the arc again and again: the middle of each piece stands off its chord by the piece's bulge."""
    points = [start, end]
    if start != mid != end:
        sweep = 2 * cmath.phase((end - mid) / (mid - start))
        while len(points) < _ARC_STEPS:
            bulge = (1 - 1j * math.tan(sweep / 4)) / 2
            pairs = pairwise(points)
            points = [start, *(point for a, b in pairs for point in (a + (b - a) * bulge, b))]
            sweep /= 2
    return ((point.real, point.imag) for point in [mid, *points])
