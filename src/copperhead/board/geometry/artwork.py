"""What is drawn or written on a layer, as KiCad's DRC sees it: shapes, texts, text boxes and dimensions."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import (
    build_graphic_shape,
    build_pad_shape,
    build_text_shape,
    has_closed_outline,
)
from copperhead.geometry import rotate_point
from copperhead.kicad.font import LINE_PITCH, measure_text_width
from copperhead.kicad.pcb.graphics import read_ring, read_texts
from copperhead.kicad.pcb.items import EDGE, Board, BoardPad, Graphic, PlacedFootprint, Pose, Ring, Text
from copperhead.kicad.sexpr import Node

ARC_ERROR = 0.005  # mm by which a simplified curve may stray; it is added to the radius

# Of a letter's height, measured with KiCad's DRC.
_STRAY = 0.1  # beyond the box of the letters' advances
_SLANT = 0.2
_OVERBAR = 0.2
_KNOCKOUT = 0.35
_TAB = "MMMM"  # as wide as a tab can be
_ARROW = 1.27  # mm: the length of a dimension's, unless it says otherwise


class Capsule(NamedTuple):
    """All that lies within `radius` of `core`."""

    core: BaseGeometry
    radius: float = 0.0


def build_graphic_core(graphic: Graphic) -> Capsule:
    """Builds a drawing from few points."""
    core = build_graphic_shape(replace(graphic, width=0)).simplify(ARC_ERROR / 2)
    return Capsule(core, graphic.width / 2 + (ARC_ERROR if len(graphic.points) > 5 else 0))


def build_pad_core(pad: BoardPad) -> Capsule:
    """Builds a pad from few points."""
    if pad.shape not in ("circle", "oval", "rect", "roundrect") or (pad.chamfered and pad.chamfer):
        return Capsule(
            build_pad_shape(pad).simplify(ARC_ERROR / 2), 0 if pad.shape == "trapezoid" else ARC_ERROR
        )
    x, y = (pad.size[0], pad.size[0]) if pad.shape == "circle" else pad.size
    radius = min(x, y) / 2 if pad.shape in ("circle", "oval") else pad.corner_radius
    inner = replace(pad, shape="rect", size=(x - 2 * radius, y - 2 * radius), corner_radius=0)
    return Capsule(build_pad_shape(inner), radius)


def list_borders(board: Board) -> Iterator[Capsule]:
    """Lists the lines from which copper keeps the edge clearance. The gaps of a broken outline are closed."""
    for item in board.all_graphics:
        if item.layer in (EDGE, "Margin") and len(item.points) > 1:
            yield build_graphic_core(
                replace(item, filled=False, width=0 if item.layer == EDGE else item.width)
            )
    if board.extent and not has_closed_outline(board):
        points = [point for item in board.all_graphics if item.layer == EDGE for point in item.points]
        hull = shapely.MultiPoint(points).convex_hull
        if hull.area and hull.covers(shapely.MultiPoint([pad.at for pad in board.pads if pad.net])):
            yield Capsule(hull.boundary)


def list_lettering(board: Board, layers: Collection[str]) -> Iterator[tuple[str, BaseGeometry]]:
    """Lists the texts, text boxes and dimensions on these layers, each as an area that surely holds it."""
    for part in (None, *board.footprints):
        for text in (part or board).texts:
            if text.layer in layers and text.text.strip() and not text.hidden:
                yield text.layer, _cover_text(_with_variables(text, board, part))
        source, pose = (part or board).source, part.pose if part else Pose()
        cells = (
            cell for table in source.children("table") for cell in table.child("cells").children("table_cell")
        )
        for item in (*source.children("gr_text_box"), *source.children("fp_text_box"), *cells):
            if item.value("layer") in layers:
                yield item.value("layer"), _cover_text_box(item, pose)
    for item in board.source.children("dimension"):
        if item.value("layer") in layers:
            shapes = [*map(_cover_text, read_texts(item, Pose())), _cover_dimension(item)]
            yield from ((item.value("layer"), shape) for shape in shapes)


def _cover_text_box(item: Node, pose: Pose) -> BaseGeometry:
    """KiCad breaks the lines at the box's width, and lets those that do not fit run over its edge."""
    corners = read_ring(item) or _read_corners(item)
    if not read_ring(item) and item.child("angle").number(1) % 180 == 90:
        corners = (*corners[1:], corners[0])
    across, down = math.dist(*corners[:2]), math.dist(*corners[1:3])
    height, width = item.child("effects").child("font").point("size")
    lines = 0
    for paragraph in item.atom(1).split("\n"):
        taken = math.inf
        for word in paragraph.split(" "):
            length = measure_text_width(f"{word} ", width)
            is_broken = taken + length > across - width
            lines, taken = lines + is_broken, length + (0 if is_broken else taken)
    spill = max(lines * LINE_PITCH * height / down - 1, 0) if down else 0
    dx, dy = (spill * (end - start) for start, end in zip(*corners[1:3], strict=True))
    points = [pose.on_board((x + way * dx, y + way * dy)) for x, y in corners for way in (-1, 1)]
    border = item.child("stroke").child("width").number(1)
    return shapely.MultiPoint(points).convex_hull.buffer(border / 2, quad_segs=2)


def _read_corners(item: Node) -> Ring:
    (left, top), (right, bottom) = item.point("start"), item.point("end")
    return (left, top), (right, top), (right, bottom), (left, bottom)


def _with_variables(text: Text, board: Board, part: PlacedFootprint | None) -> Text:
    if "${" not in text.text:
        return text
    block = board.source.child("title_block")
    known = {"TITLE": "title", "REVISION": "rev", "ISSUE_DATE": "date", "COMPANY": "company"}
    values = {name: block.value(head) for name, head in known.items()} | board.source.properties()
    values |= {"REFERENCE": part.ref, "VALUE": part.value} if part else {}
    words = text.text
    for name, value in values.items():
        words = words.replace(f"${{{name}}}", value)
    return replace(text, text=words)


def _cover_text(text: Text) -> BaseGeometry:
    height, text = text.size[1], replace(text, text=text.text.replace("\t", _TAB))
    margin = _STRAY * height + text.thickness / 4 + (_KNOCKOUT * height if text.is_knockout else 0)
    margin += (_SLANT * height if text.is_italic else 0) + (_OVERBAR * height if "~{" in text.text else 0)
    # KiCad turns a footprint's text about its anchor, to keep it upright.
    angles = [text.angle % 360 - 180] if text.stays_upright and 90 < text.angle % 360 <= 270 else []
    shapes = [_build_box(replace(text, angle=angle)) for angle in (text.angle, *angles)]
    return shapely.union_all(shapes).buffer(margin, join_style="mitre").simplify(ARC_ERROR)


def _build_box(text: Text) -> BaseGeometry:
    if not text.ink:
        return build_text_shape(text)
    corners = shapely.get_coordinates(shapely.box(*text.ink)).tolist()
    return shapely.Polygon([Pose(text.at, text.angle).on_board((x, y)) for x, y in corners])


def _cover_dimension(item: Node) -> BaseGeometry:
    """Its crossbar, arrows and extension lines."""
    ends, height, style = read_ring(item), item.child("height").number(1), item.child("style")
    if len(ends) < 2:
        return shapely.Polygon()
    (x0, y0), (x1, y1) = ends[:2]
    if item.value("type") == "orthogonal":
        is_upright = item.child("orientation").number(1) == 1
        bar = [(x0 + height, y) if is_upright else (x, y0 + height) for x, y in ends[:2]]
    else:
        dx, dy = rotate_point((0.0, height), -math.degrees(math.atan2(y1 - y0, x1 - x0)))
        bar = [(x + dx, y + dy) for x, y in ends[:2]]
    half = style.child("thickness").number(1) / 2 + ARC_ERROR
    beyond = max(style.child("arrow_length").number(1, _ARROW) / 2, style.child("extension_height").number(1))
    lines = shapely.LineString([ends[0], *bar, ends[1]]).buffer(half, cap_style="square", join_style="mitre")
    return lines.union(shapely.LineString(bar).buffer(beyond + half, cap_style="square"))
