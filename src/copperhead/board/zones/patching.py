"""Patches a proven fill where the board has changed.

Ensures: away from the change the copper is as it was. Where room was only made, none is taken away.
A thermal relief is the old one or the new one, never half of each.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import Shapes, as_array, build_pad_shape, list_polygons
from copperhead.board.rules.sizes import Relief
from copperhead.board.zones.obstacles import TOLERANCE, NearbyObstacles, ZoneObstacle
from copperhead.board.zones.thermal_reliefs import count_spokes, get_thermal_gaps
from copperhead.kicad.pcb.items import BoardPad, Zone

_SEAM = 0.01  # mm by which new copper laps over the old
_NUDGE = 3.0  # mm around a moved pad, within which the place that it has left is filled
_LEAST_GAIN = 0.03  # mm: half the width of a strip that is worth adding


class Setting(NamedTuple):
    """What shapes a zone's fill on one layer."""

    area: BaseGeometry
    obstacles: NearbyObstacles
    pads: Sequence[BoardPad]  # of its own net


class Disturbance(NamedTuple):
    spoilt: BaseGeometry  # where the fill is replaced
    freed: BaseGeometry  # where it may grow


def find_disturbance(
    fill: BaseGeometry,
    zone: Zone,
    settings: tuple[Setting, Setting],
    stale: Sequence[BaseGeometry],
    moved: Sequence[BaseGeometry],
    width: float,
) -> Disturbance:
    """Compares the stored setting with the present one. `width` is the least that the copper may have.

    The `stale` copper and the `moved` pads were so in the file already.
    """
    then, now = settings
    wrong = [*stale, *moved, *now.obstacles.without(then.obstacles).find_intrusions(fill)]
    freed = [*then.obstacles.without(now.obstacles).grow(2 * width), *(pad.buffer(_NUDGE) for pad in moved)]
    if now.area != then.area:
        wrong += list_polygons(fill.intersection(then.area.difference(now.area)))
        freed.append(now.area.difference(then.area).buffer(2 * width))
    before, after = ({(build_pad_shape(pad), pad.contact): pad for pad in it.pads} for it in (then, now))
    changed = [pad for key, pad in (before | after).items() if (key in before) != (key in after)]
    damage = shapely.union_all(shapely.buffer(as_array(wrong), width, quad_segs=2))
    shapely.prepare(damage)
    reliefs = _build_reliefs(now.pads, zone)
    renewed = [*reliefs[shapely.intersects(damage, reliefs)], *_build_reliefs(changed, zone)]
    spoilt = shapely.union_all(shapely.buffer(as_array([damage, *renewed]), width, quad_segs=2))
    room = shapely.union_all(freed)
    near = reliefs[shapely.intersects(spoilt, reliefs) | shapely.intersects(room, reliefs)]
    kept = shapely.union_all(near).difference(shapely.union_all(renewed))
    return Disturbance(spoilt.difference(kept), room.difference(kept))


def patch(pieces: Sequence[BaseGeometry], fresh: BaseGeometry, where: Disturbance) -> list[BaseGeometry]:
    """Takes the disturbed places from the `fresh` fill. A piece that gains and loses nothing is the same."""
    old = shapely.union_all([one for one in pieces if any(one.intersects(area) for area in where)])
    cut = _list_differing(old, fresh, where.spoilt)
    gains = list_polygons(fresh.intersection(where.freed).difference(old))
    gains = [gain for gain in gains if gain.buffer(-_LEAST_GAIN)]
    added = fresh.intersection(shapely.union_all([*cut, *gains]).buffer(_SEAM, quad_segs=1))
    removed, added = shapely.MultiPolygon(cut), shapely.MultiPolygon(list_polygons(added))
    is_touched = [one.intersects(removed) or one.intersects(added) for one in pieces]
    touched = shapely.union_all([one for one, is_hit in zip(pieces, is_touched, strict=True) if is_hit])
    joined = list_polygons(touched.difference(removed).union(added))
    # To the nanometre, as it is stored. Crumbs are left where the two fills differ along the seam.
    made = (one for whole in joined for one in list_polygons(shapely.set_precision(whole, 1e-6)))
    same = [one for one, is_hit in zip(pieces, is_touched, strict=True) if not is_hit]
    return same + sorted((one for one in made if one.buffer(-_LEAST_GAIN)), key=lambda one: one.bounds)


def subtract_pours(pours: Sequence[ZoneObstacle], others: Sequence[ZoneObstacle]) -> list[ZoneObstacle]:
    """Finds the copper of some pours that the others lack."""
    own, known = ({one.shape for one in side} for side in (pours, others))
    rest = shapely.union_all([one.shape for one in others if one.shape not in own])
    return [
        one._replace(shape=piece)
        for one in pours
        if one.shape not in known
        for piece in list_polygons(one.shape.difference(rest))
        if piece.area > TOLERANCE**2
    ]


def mend_offer(
    offer: BaseGeometry,
    wrong: Sequence[BaseGeometry],
    reliefs: Sequence[Relief],
    zone: Zone,
    ours: BaseGeometry,
) -> BaseGeometry:
    """Takes our fill where KiCad's is `wrong`, and for the pads that it gives fewer spokes than DRC asks."""
    starved = [one.pad for one in reliefs if count_spokes(one.pad, zone, offer) < max(one.least_spokes, 1)]
    places = as_array([*wrong, *_build_reliefs(starved, zone)])
    where = Disturbance(shapely.union_all(shapely.buffer(places, _SEAM, quad_segs=1)), shapely.Polygon())
    return shapely.union_all(patch(list_polygons(offer), ours, where)) if len(places) else offer


def _build_reliefs(pads: Sequence[BoardPad], zone: Zone) -> Shapes:
    shapes = as_array([build_pad_shape(pad) for pad in pads])
    return np.asarray(shapely.buffer(shapes, get_thermal_gaps(pads, zone) + 2 * TOLERANCE, quad_segs=4))


def _list_differing(old: BaseGeometry, fresh: BaseGeometry, areas: BaseGeometry) -> list[shapely.Polygon]:
    """One overlay serves all areas, of which a first fill has thousands."""
    one, other = (shapely.MultiPolygon(list_polygons(it.intersection(areas))) for it in (old, fresh))
    pieces = as_array(list_polygons(one.symmetric_difference(other)))
    cores = shapely.STRtree(shapely.buffer(pieces, -TOLERANCE / 4))
    return [area for area in list_polygons(areas) if cores.query(area, "intersects").size]
