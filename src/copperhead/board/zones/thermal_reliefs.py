"""The spokes of thermal reliefs.

Needs: a pour that keeps the thermal gap from each of these pads.
Ensures: a pad has as many spokes as the rules ask for, or none, so that it shows as open and gets a track.
KiCad counts the spokes where they cross a line around the pad, halfway across the gap.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry import Polygon
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import (
    Shapes,
    as_array,
    build_pad_shape,
    list_polygons,
    locate_pad_centre,
)
from copperhead.board.zones.obstacles import NearbyObstacles
from copperhead.kicad.pcb.items import Board, BoardPad, Zone
from copperhead.kicad.pcb.reader import read_uuid

_SQUARE = (0, 90, 180, 270)
_DIAGONAL = (45, 135, 225, 315)
_ANY = (*_SQUARE, *_DIAGONAL, *(angle for angle in range(0, 360, 15) if angle % 45))
_APART = 0.06  # mm between two spokes, for KiCad's coarser line to count both


def get_thermal_gaps(pads: Sequence[BoardPad], zone: Zone) -> NDArray[np.float64]:
    """Returns each pad's thermal gap: its own, or else the zone's."""
    return np.array([pad.thermal_gap or zone.thermal_gap for pad in pads])


def read_spoke_settings(board: Board, *heads: str) -> dict[str, float]:
    """Reads a figure that pads may state for their own spokes, by the pad's uuid."""
    pads = (pad for part in board.footprints for pad in part.source.children("pad"))
    return {read_uuid(pad): found.number(1) for pad in pads for head in heads if (found := pad.child(head))}


def count_spokes(pad: BoardPad, zone: Zone, fill: BaseGeometry) -> float:
    """Counts those of a finished fill. Spokes that have run together are as good as any number."""
    halfway = build_pad_shape(pad).buffer((pad.thermal_gap or zone.thermal_gap) / 2, quad_segs=4).boundary
    near = as_array([shapely.clip_by_rect(fill, *halfway.buffer(_APART, quad_segs=1).bounds).buffer(0)])
    is_solid = halfway.intersection(near[0]).length > 0.9 * halfway.length
    return np.inf if is_solid else _count_crossings(halfway, near)


@dataclass
class _Relief:
    pad: BoardPad
    halfway: BaseGeometry
    rim: BaseGeometry  # of the gap
    spokes: list[Polygon] = field(default_factory=list)
    reached: set[int] = field(default_factory=set)  # pieces of the pour


@dataclass(frozen=True)
class SpokeBuilder:
    zone: Zone
    thickness: float  # the least that the copper may have
    least: int  # spokes on a pad
    pieces: Shapes
    area: BaseGeometry  # which a spoke may not leave
    nearby: NearbyObstacles
    angles: Mapping[str, float]  # of the first spoke, by the uuid of a pad that states one

    def build(self, pads: Sequence[BoardPad]) -> list[Polygon]:
        """Builds the spokes of these pads."""
        shapes = as_array([build_pad_shape(pad) for pad in pads])
        gap = get_thermal_gaps(pads, self.zone)
        halfway, rims = (shapely.boundary(shapely.buffer(shapes, by, quad_segs=4)) for by in (gap / 2, gap))
        reliefs = [_Relief(*parts) for parts in zip(pads, halfway, rims, strict=True)]
        width = max(self.zone.spoke_width, self.thickness)
        shapely.prepare(self.pieces)
        self._add(reliefs, _SQUARE, width, wanted=4)
        self._add([relief for relief in reliefs if len(relief.spokes) < 4], _DIAGONAL, width, self.least)
        for narrower in dict.fromkeys((width, self.thickness)):
            needy = [relief for relief in reliefs if len(relief.spokes) < max(self.least, 1)]
            self._add(needy, _ANY, narrower, self.least)
        return self._without_starved(reliefs)

    def _add(self, reliefs: list[_Relief], angles: Sequence[int], width: float, wanted: int) -> None:
        """Beyond the number wanted, a spoke is added only if it reaches one more piece of the pour."""
        tried = [relief for relief in reliefs for _ in angles]
        if not tried:
            return
        spokes, tips = self._draw(tried, [*angles] * len(reliefs), width)
        piece, index = shapely.STRtree(tips).query(self.pieces, "contains")
        free = self.nearby.are_clear(spokes[index]) & shapely.contains(self.area, spokes[index])
        for at, reached in sorted(zip(index[free].tolist(), piece[free].tolist(), strict=True)):
            relief = tried[at]
            if len(relief.spokes) >= wanted and reached in relief.reached:
                continue
            if relief.spokes:
                crossing = spokes[at].intersection(relief.halfway)
                if shapely.dwithin(crossing, as_array(relief.spokes), _APART).any():
                    continue
            relief.spokes.append(spokes[at])
            relief.reached.add(reached)

    def _draw(self, tried: list[_Relief], angles: Sequence[int], width: float) -> tuple[Shapes, Shapes]:
        """Each spoke, and a patch at its tip that has to lie in the pour for the joint to be sound."""
        pads = [relief.pad for relief in tried]
        centre = np.array([locate_pad_centre(pad) for pad in pads])
        # Like KiCad's own, those of a round pad start out diagonal.
        first = [
            pad.angle + self.angles.get(pad.uuid, 45 if pad.shape == "circle" else 0) % 90 for pad in pads
        ]
        turn = np.radians(np.add(angles, first))
        ahead = np.stack([np.cos(turn), -np.sin(turn)], axis=1).round(12)
        rims = as_array([relief.rim for relief in tried])
        rays = shapely.linestrings(np.stack([centre, centre + ahead * shapely.length(rims)[:, None]], axis=1))
        to_rim = np.nan_to_num(shapely.distance(shapely.points(centre), shapely.intersection(rays, rims)))
        tip = centre + ahead * (to_rim[:, None] + 0.75 * self.thickness)
        half = np.array([[min(width, max(min(pad.size), self.thickness)) / 2] for pad in pads])
        aside, root = ahead[:, ::-1] * (1, -1) * half, centre - ahead * half / 2
        corners = np.stack([root - aside, tip - aside, tip + aside, root + aside], axis=1)
        patches = shapely.buffer(shapely.points(tip), 0.35 * self.thickness, quad_segs=2)
        return np.asarray(shapely.polygons(corners)), patches

    def _without_starved(self, reliefs: list[_Relief]) -> list[Polygon]:
        """Where pads overlap or crowd, one pad's spoke counts for another too."""
        spokes = as_array([spoke for relief in reliefs for spoke in relief.spokes])
        tree, kept = shapely.STRtree(spokes), np.ones(len(spokes), bool)
        crossing = [tree.query(relief.halfway, "intersects") for relief in reliefs]
        counted = [-1] * len(reliefs)
        while stale := [at for at, near in enumerate(crossing) if kept[near].sum() != counted[at]]:
            for at in stale:
                near = crossing[at][kept[crossing[at]]]
                counted[at] = len(near)
                if len(near) and _count_crossings(reliefs[at].halfway, spokes[near]) < self.least:
                    kept[near] = False
        return list(spokes[kept])


def _count_crossings(line: BaseGeometry, spokes: Shapes) -> int:
    covered = shapely.buffer(shapely.intersection(line, spokes), _APART / 3, quad_segs=1)
    return len(list_polygons(shapely.union_all(covered)))
