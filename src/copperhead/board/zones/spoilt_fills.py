"""Finds where a stored fill is surely wrong, as it is after an edit in KiCad that no refill has followed.

Our filler keeps further off than KiCad's where it is in doubt. So only what KiCad's would never do counts.
"""

from __future__ import annotations

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import (
    as_array,
    build_area,
    build_outline_shape,
    build_pad_shape,
    build_ring_shape,
    has_closed_outline,
    list_polygons,
)
from copperhead.board.rules.clearance import ClearanceItem, ItemKind
from copperhead.board.zones.obstacles import TOLERANCE, ObstacleIndex, ZoneObstacle, find_overlaps
from copperhead.kicad.pcb.items import BACK, FRONT, Board, BoardPad, Zone
from copperhead.kicad.project.rules import Rules
from copperhead.kicad.sexpr import Node

_COARSE = 0.1  # of a gap, that the coarse arcs of an older KiCad may lack
_WISH = 0.5  # of a zone's own clearance or a hole's, which older releases of KiCad measured otherwise
_BURIED = 0.8  # of the box around a text, whose margins a sound fill may cover


def list_spoilt_zones(board: Board, rules: Rules) -> list[Zone]:
    """Lists those whose fill overhangs the edge, enters a keep-out or nears another net."""
    if not (filled := [zone for zone in board.all_zones if zone.fills]):
        return []
    search = SpoiltSearch(board, rules, ObstacleIndex(board, rules, "copperpour"))
    return [
        zone
        for zone in filled
        if any(search.find(zone, layer, build_fill_shape(zone, layer)) for layer in zone.layers)
    ]


def build_fill_shape(zone: Zone, layer: str) -> BaseGeometry:
    """Builds a zone's copper on one layer."""
    shapes = [build_ring_shape(fill.ring) for fill in zone.fills if fill.layer == layer]
    whole = shapely.MultiPolygon([piece for shape in shapes for piece in list_polygons(shape)])
    return whole if whole.is_valid else shapely.union_all(shapes)


class SpoiltSearch:
    def __init__(self, board: Board, rules: Rules, obstacles: ObstacleIndex) -> None:
        self._rules, self._obstacles, self._parts = rules, obstacles, board.footprints
        self._inside = build_outline_shape(board).buffer(TOLERANCE) if has_closed_outline(board) else None
        shapely.prepare(self._inside)
        pads = (pad for part in board.footprints for pad in part.source.children("pad"))
        self._ringless_pads = {pad.value("uuid") or pad.value("tstamp") for pad in pads if _drops_rings(pad)}
        self._ringless_vias = {via.point("at") for via in board.source.children("via") if _drops_rings(via)}

    def find(self, zone: Zone, layer: str, fill: BaseGeometry) -> list[BaseGeometry]:
        """Finds the copper of a zone's fill that may not stay."""
        if fill.is_empty or not layer.endswith(".Cu"):
            return []
        item = ClearanceItem(ItemKind.ZONE, zone.net, zone.clearance, shape=build_area(zone.rings))
        near = self._obstacles.list_around(fill, (layer,), item)
        sure = [(one, gap) for one in near if (gap := self._find_sure_gap(one, item, layer)) is not None]
        gaps = np.array([gap for _, gap in sure])
        found = find_overlaps(
            fill, as_array([one.shape for one, _ in sure]), gaps, 2 * TOLERANCE + _COARSE * gaps
        )
        texts = (one.shape for one in near if one.item.kind == ItemKind.TEXT and fill.intersects(one.shape))
        found += [text for text in texts if fill.intersection(text).area > _BURIED * text.area]
        if self._inside and not self._inside.covers(fill):
            found.append(fill.difference(self._inside))
        return found

    def find_moved_pads(self, zone: Zone, layer: str, fill: BaseGeometry) -> list[BaseGeometry]:
        """Finds the pads of each part that was put down on the fill, those of the zone's net too."""
        found: list[BaseGeometry] = []
        for part in self._parts:
            pads = [pad for pad in part.pads if _has_copper(pad, layer)]
            foreign = (pad for pad in pads if pad.net != zone.net and pad.uuid not in self._ringless_pads)
            if any(fill.intersects(build_pad_shape(pad)) for pad in foreign):
                found += map(build_pad_shape, pads)
        return found

    def _find_sure_gap(self, obstacle: ZoneObstacle, zone: ClearanceItem, layer: str) -> float | None:
        """From the obstacle's core."""
        rules, item = self._rules, obstacle.item
        if item.kind in (ItemKind.TEXT, ItemKind.MASK_OPENING, ItemKind.EDGE) or self._lacks(obstacle, layer):
            return None
        if item.kind in (ItemKind.KEEP_OUT, ItemKind.GRAPHIC):
            return 0.0
        if item.kind == ItemKind.HOLE:
            gap = 0.0 if item.is_plated else _WISH * rules.limits.min_hole_clearance
        else:
            gap = item.local or max(
                _WISH * (zone.local or 0), *(rules.clearance(one.net or "") for one in (zone, item))
            )
        gap += obstacle.radius
        return min(gap, self._obstacles.compute_gap(obstacle, zone, {layer})) if rules.custom else gap

    def _lacks(self, obstacle: ZoneObstacle, layer: str) -> bool:
        """Tells whether a pad or a via may have no copper on the layer."""
        pad, is_inner = obstacle.item.pad, layer not in (FRONT, BACK)
        if obstacle.item.kind == ItemKind.VIA:
            return is_inner and obstacle.shape.bounds[:2] in self._ringless_vias
        if obstacle.item.kind != ItemKind.PAD or pad is None:
            return False
        is_bare = not _has_copper(pad, layer)
        return is_bare or (is_inner and pad.uuid in self._ringless_pads)


def _has_copper(pad: BoardPad, layer: str) -> bool:
    return layer in pad.layers and pad.type != "np_thru_hole"


def _drops_rings(item: Node) -> bool:
    stated = item.child("remove_unused_layers")
    return bool(stated) and stated.atom(1) != "no"
