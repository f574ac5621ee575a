"""Removes the teardrops that have lost their pad, via or track. KiCad stores each as a zone of its own."""

from __future__ import annotations

from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import build_area
from copperhead.board.sync.copper import CopperIndex, CopperShape
from copperhead.board.zones.zone_filler import is_teardrop
from copperhead.kicad.pcb.items import Board, Track, Zone


def without_stray_teardrops(before: Board, after: Board) -> Board:
    """One that was stray `before` stays."""
    if not any(map(is_teardrop, after.zones)):
        return after
    was = {(zone.uuid, zone.rings): zone for zone in before.zones}
    earlier, later = CopperIndex(before), CopperIndex(after)

    def is_stray(zone: Zone) -> bool:
        if not is_teardrop(zone) or not (old := was.get((zone.uuid, zone.rings))):
            return False
        area = build_area(zone.rings)
        (lands, tracks), (now, left) = _find_anchors(old, area, earlier), _find_anchors(zone, area, later)
        tail = area.difference(shapely.union_all([one.shape for one in lands]))
        lost_land = not {one.shape for one in lands} <= {one.shape for one in now}
        return lost_land or 2 * _measure_cover(tail, left) < _measure_cover(tail, tracks)

    return replace(after, zones=tuple(zone for zone in after.zones if not is_stray(zone)))


def _find_anchors(
    zone: Zone, area: BaseGeometry, copper: CopperIndex
) -> tuple[list[CopperShape], list[CopperShape]]:
    """The pads and vias of its net that it touches, and the tracks."""
    own = [one for one in copper.find_near(area, frozenset(zone.layers)) if one.item.net == zone.net]
    tracks = [one for one in own if isinstance(one.item, Track)]
    return [one for one in own if one not in tracks], tracks


def _measure_cover(area: BaseGeometry, tracks: list[CopperShape]) -> float:
    return area.intersection(shapely.union_all([one.shape for one in tracks])).area
