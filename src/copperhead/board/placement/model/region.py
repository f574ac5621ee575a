"""The ground on which parts are placed: a rectangle that may grow, or an outline that is given.

Its coordinates count from the top left corner of the box round the outline.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import (
    build_area,
    build_graphic_shape,
    build_outline_shape,
    build_track_shape,
    build_via_shape,
)
from copperhead.board.placement.model.boxes import cover_with_boxes
from copperhead.board.placement.model.headroom import list_limited_areas
from copperhead.board.placement.model.part_geometry import Claim, Space, list_text_shapes
from copperhead.board.placement.outline import draw_required_outline
from copperhead.design.intent.layout_schema import MAX_LENGTH, LayoutIntent
from copperhead.geometry import Box, Point
from copperhead.kicad.pcb.items import BACK, FRONT, Board
from copperhead.kicad.project.rules import Rules

_RIM = 0.8  # from a courtyard to the edge of a new board
_SIDES = ((FRONT, Space.FRONT), (BACK, Space.BACK))


@dataclass(frozen=True)
class PlacementRegion:
    origin: Point  # on the sheet
    outline: BaseGeometry | None  # None while it may grow
    most: Point
    rim: float
    obstacles: tuple[Claim, ...]
    copper: tuple[BaseGeometry, ...] = ()  # the old tracks and vias of the front and of the back
    words: tuple[Claim, ...] = ()  # on the silkscreen, such as the title
    homes: Mapping[str, Point] = field(
        default_factory=dict
    )  # on the sheet, where parts that have to move were


def build_region(board: Board, constraints: LayoutIntent, rules: Rules, origin: Point) -> PlacementRegion:
    """Builds the region of a board. `origin` counts only if it has no outline yet."""
    outline: BaseGeometry | None = build_outline_shape(board)
    if outline:
        origin = outline.bounds[:2]
        outline = affinity.translate(outline, -origin[0], -origin[1])
    else:
        outline = build_outline_shape(Board(graphics=draw_required_outline(constraints, (0, 0)))) or None
    clearance = rules.limits.min_copper_edge_clearance
    rim = max(clearance, 0.3 if outline else _RIM)
    obstacles = [
        (Box(*out.at, out.at[0] + out.size[0], out.at[1] + out.size[1]).grown(0.05), Space.FRONT | Space.BACK)
        for out in constraints.keep_outs
    ]
    obstacles += [(box.moved(-origin[0], -origin[1]), space) for box, space in list_keep_outs(board)]
    obstacles += list_limited_areas(constraints)
    if outline:
        missing = shapely.box(*outline.bounds).difference(outline)
        for box in cover_with_boxes(missing, most=24, boxy=0.98):
            obstacles += [(box, Space.VOID), (box.grown(rim), Space.FRONT_RIM | Space.BACK_RIM)]
    copper = tuple(
        affinity.translate(
            shapely.GeometryCollection(
                [build_track_shape(track) for track in board.tracks if track.layer == layer]
                + [build_via_shape(via) for via in board.vias]
            ),
            -origin[0],
            -origin[1],
        )
        for layer, _ in _SIDES
        if board.tracks or board.vias
    )
    width, height = constraints.size or (MAX_LENGTH, MAX_LENGTH)
    most = outline.bounds[2:] if outline else (math.floor(width), math.floor(height))
    words = tuple(
        (Box(*shape.bounds).moved(-origin[0], -origin[1]), space)
        for layer, space in (("F.SilkS", Space.FRONT), ("B.SilkS", Space.BACK))
        for shape in list_text_shapes(board.texts, layer)
    )
    return PlacementRegion(origin, outline, most, rim, tuple(obstacles), copper, words)


def list_keep_outs(board: Board) -> list[Claim]:
    """Lists the rule areas, and the drawings and texts in copper."""
    claims = []
    for layer, space in _SIDES:
        for zone in board.zones:
            if layer in zone.layers and {"footprints", "pads"} & (zone.forbids or set()):
                claims += [(box, space) for box in cover_with_boxes(build_area(zone.rings))]
        drawn = [build_graphic_shape(item) for item in board.graphics if item.layer == layer]
        drawn += list_text_shapes(board.texts, layer)
        claims += [(box.grown(0.2), space) for shape in drawn for box in cover_with_boxes(shape)]
    return claims
