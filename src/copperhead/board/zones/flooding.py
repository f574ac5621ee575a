"""The copper of one zone on one layer.

The router fills the zones again and again, and mostly finds them as they were. So results are kept.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import shapely
from shapely.geometry import Polygon
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import QUARTER_STEPS, as_array, build_pad_shape, list_polygons
from copperhead.board.rules.sizes import Relief
from copperhead.board.zones.obstacles import NearbyObstacles
from copperhead.board.zones.thermal_reliefs import SpokeBuilder, get_thermal_gaps
from copperhead.kicad.pcb.items import Fill, Zone

_GRID = 1e-4
_SAMPLE = 200  # corners of each piece


@lru_cache(maxsize=128)
def flood(
    area: BaseGeometry,
    ceded: BaseGeometry | None,
    nearby: NearbyObstacles,
    reliefs: tuple[Relief, ...],
    zone: Zone,
    thickness: float,
    angles: tuple[tuple[str, float], ...] = (),
) -> tuple[Polygon, ...]:
    """Floods the area, less what is `ceded` to other zones, with copper that is nowhere thinner than that."""
    # Growing everything by half the least thickness, and then the rest, leaves out what is thinner.
    half, relieved = thickness / 2, [relief.pad for relief in reliefs]
    shapes = as_array([build_pad_shape(pad) for pad in relieved])
    gaps = shapely.buffer(shapes, get_thermal_gaps(relieved, zone) + half, quad_segs=QUARTER_STEPS)
    taken = shapely.union_all([*nearby.grow(half), *gaps])
    body: BaseGeometry = area.buffer(-half).difference(taken).buffer(half, quad_segs=3)
    if ceded:
        body, area = body.difference(ceded), area.difference(ceded)
    pieces = as_array([piece for piece in list_polygons(body) if piece.area > 2 * thickness**2])

    shapely.prepare(area)
    spokes = []
    for width, least in sorted({relief[1:] for relief in reliefs}):
        settings = replace(zone, spoke_width=width)
        builder = SpokeBuilder(settings, thickness, least, pieces, area, nearby, dict(angles))
        spokes += builder.build([relief.pad for relief in reliefs if relief[1:] == (width, least)])
    copper = shapely.MultiPolygon(list(pieces)).union(shapely.union_all(spokes))
    return tuple(sorted(list_polygons(_round(copper)), key=lambda piece: piece.bounds))


def is_flooded(fills: Sequence[Fill]) -> bool:
    """Tells our fills from KiCad's, few of whose corners lie on our grid."""
    ys = [y / _GRID for fill in fills for _, y in fill.ring[:_SAMPLE]]
    return sum(abs(y - round(y)) < 1e-3 for y in ys) >= 0.9 * len(ys)


def _round(copper: BaseGeometry) -> BaseGeometry:
    """To round each corner by itself is much quicker, and seldom makes two edges cross."""
    rounded = shapely.set_precision(copper, _GRID, mode="pointwise")
    return rounded if rounded.is_valid else shapely.set_precision(copper, _GRID)
