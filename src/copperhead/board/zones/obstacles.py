"""What new copper has to keep clear of, and by how much."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.artwork import list_borders, list_lettering
from copperhead.board.geometry.footprint_copper import list_other_layers, list_tied_nets
from copperhead.board.geometry.shapes import (
    QUARTER_STEPS,
    Shapes,
    as_array,
    build_area,
    build_graphic_shape,
    build_hole_shape,
    build_pad_shape,
    build_track_line,
    list_polygons,
    list_via_layers,
)
from copperhead.board.rules.clearance import (
    ANY_TRACK,
    ClearanceItem,
    ItemKind,
    compute_clearance,
    describe_hole,
    describe_pad,
    describe_via,
    place_item,
)
from copperhead.board.rules.mask_openings import list_mask_openings
from copperhead.board.rules.sizes import find_disallowed_area
from copperhead.board.rules.subjects import DOUBT, with_survey
from copperhead.geometry import Box, Point
from copperhead.kicad.pcb.items import Board, BoardPad, PlacedFootprint
from copperhead.kicad.project.rules import Rules

TOLERANCE = 0.01  # mm by which two fills may differ, since round shapes are drawn as polygons

_CROP_MARGIN = 5.0  # mm beyond the clearances, for a via's radius and the gaps of holes
_SLACK = 0.003  # mm, for rounding
_FORGIVEN = 0.0003  # mm that DRC lets a clearance lack
_SHORTFALL = 0.005  # of a round pad's radius, as `shapes` draws it
_GROWTH_SHORTFALL = 0.011  # of the distance, where shapely takes its longest step around a corner


class ZoneObstacle(NamedTuple):
    shape: BaseGeometry
    layers: tuple[str, ...]
    item: ClearanceItem  # copper of its net may touch it
    radius: float = 0.0  # by which the real thing is larger than `shape`
    tied: frozenset[str] = frozenset()  # the nets of a net tie, whose pours may touch it


class NearbyObstacles:
    """The obstacles to some copper of one net, each with the gap that it needs."""

    def __init__(self, shapes: Shapes, gaps: NDArray[np.float64]) -> None:
        self._shapes, self._gaps = shapes, gaps + _SLACK

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NearbyObstacles) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    @cached_property
    def _content(self) -> bytes:
        return self._gaps.tobytes() + b"".join(shapely.to_wkb(self._shapes))

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(_boxes(self._shapes, self._gaps))

    def grow(self, extra: float) -> Shapes:
        """Grows the obstacles to where the middle of copper that is `2 * extra` wide may not be."""
        reach = (self._gaps + extra) * (1 + _GROWTH_SHORTFALL)
        return np.asarray(shapely.buffer(self._shapes, reach, quad_segs=QUARTER_STEPS))

    def without(self, others: NearbyObstacles) -> NearbyObstacles:
        """Leaves out those that the others have too, in the same place."""
        known = set(shapely.to_wkb(others._shapes))
        is_new = np.array([one not in known for one in shapely.to_wkb(self._shapes)], bool)
        return NearbyObstacles(self._shapes[is_new], self._gaps[is_new] - _SLACK)

    def find_intrusions(self, fill: BaseGeometry) -> list[BaseGeometry]:
        """Finds the copper of a fill that is too near. KiCad's own stops just at the clearance."""
        return find_overlaps(fill, self._shapes, self._gaps - _SLACK, _FORGIVEN)

    def are_clear(self, shapes: Shapes, radius: float = 0.0) -> NDArray[np.bool_]:
        """Tells for each shape, grown by `radius`, whether it keeps its clearances."""
        asked, near = self._tree.query(_boxes(shapes, radius))
        too_close = shapely.dwithin(self._shapes[near], shapes[asked], self._gaps[near] + radius)
        return np.asarray(np.bincount(asked[too_close], minlength=len(shapes)) == 0)


class ObstacleIndex:
    """Everything on a board but its pours. `kind` is what a rule area would call the new copper."""

    def __init__(self, board: Board, rules: Rules, kind: str, near: Board | None = None) -> None:
        """With `near`, from `crop_copper`, it serves only that area."""
        self._rules = with_survey(rules, board)
        self._all = [*_list_copper(near or board), *_list_bounds(board, kind)]
        self._all += _list_openings(board, rules, kind)
        shapes = as_array([obstacle.shape for obstacle in self._all])
        reach = [compute_clearance(rules, one.item, ANY_TRACK) + one.radius for one in self._all]
        self._tree = shapely.STRtree(_boxes(shapes, np.array(reach)))

    def find_around(
        self, area: BaseGeometry, layers: Sequence[str], new: ClearanceItem, more: Sequence[ZoneObstacle] = ()
    ) -> NearbyObstacles:
        """Finds what new copper within the area has to keep clear of, among these obstacles and `more`."""
        found = [*self.list_around(area, layers, new, more), *self._list_disallowed(layers, new)]
        wanted = set(layers)
        shapes = as_array([obstacle.shape for obstacle in found])
        gaps = np.array([self.compute_gap(one, new, wanted) for one in found])
        # By place, so that the order of the items in the file does not show in the result.
        order = np.lexsort((gaps, *shapely.bounds(shapes).round(4).T))
        return NearbyObstacles(shapes[order], gaps[order])

    def list_around(
        self, area: BaseGeometry, layers: Sequence[str], new: ClearanceItem, more: Sequence[ZoneObstacle] = ()
    ) -> list[ZoneObstacle]:
        """Lists the items among those, without their gaps."""
        reach = compute_clearance(self._rules, new, ANY_TRACK) + self._rules.widest_custom_gap + 1
        near = self._tree.query(_boxes(as_array([area]), reach)[0])
        wanted, is_pour = set(layers), new.kind == ItemKind.ZONE
        return [
            obstacle
            for obstacle in (*(self._all[index] for index in near), *more)
            if (not new.net or obstacle.item.net != new.net)
            and not wanted.isdisjoint(obstacle.layers)
            and not (is_pour and new.net in obstacle.tied)
        ]

    def _list_disallowed(self, layers: Sequence[str], new: ClearanceItem) -> Iterator[ZoneObstacle]:
        for layer in layers if self._rules.custom else ():
            if (area := find_disallowed_area(self._rules, new, None if new.ring else layer)).area:
                yield ZoneObstacle(area, (layer,), ClearanceItem(ItemKind.KEEP_OUT, local=2 * DOUBT))

    def compute_gap(self, obstacle: ZoneObstacle, new: ClearanceItem, layers: set[str]) -> float:
        """Computes how far new copper stays from the obstacle's `shape`."""
        shape, own_layers, item, radius, _ = obstacle
        shared = layers.intersection(own_layers)
        item = place_item(item, shape, radius) if self._rules.custom else item
        return radius + max(compute_clearance(self._rules, new, item, layer) for layer in shared)


def find_overlaps(
    fill: BaseGeometry, shapes: Shapes, gaps: NDArray[np.float64], tolerance: NDArray[np.float64] | float
) -> list[BaseGeometry]:
    """Finds, for each shape that a fill comes nearer to than its gap allows, the copper within the gap."""
    shapely.prepare(fill)
    reach = gaps - tolerance
    near = np.asarray(shapely.dwithin(fill, shapes, np.maximum(reach, 0)))  # type: ignore[call-overload]
    abuts = near & (reach < 0)
    near[abuts] = shapely.intersects(fill, shapely.buffer(shapes[abuts], reach[abuts]))
    grown = shapely.buffer(shapes[near], gaps[near], quad_segs=QUARTER_STEPS)
    return [*list_polygons(fill.intersection(shapely.union_all(grown)))] if len(grown) else []


def crop_copper(board: Board, rules: Rules, area: BaseGeometry) -> Board:
    """Leaves out parts, tracks and vias that are too far from the area to matter there."""
    widest = max(each.clearance for each in (rules.default, *rules.classes.values()))
    left, top, right, bottom = Box(*area.bounds).grown(widest + rules.widest_custom_gap + _CROP_MARGIN)

    def is_near(at: Point, reach: float) -> bool:
        return left - reach <= at[0] <= right + reach and top - reach <= at[1] <= bottom + reach

    def matters(part: PlacedFootprint) -> bool:
        return any(
            pad.primitives or is_near(pad.at, max(pad.size) + math.hypot(*pad.offset) + (pad.clearance or 0))
            for pad in part.pads
        ) or any(item.layer in board.copper_layers for items in (part.graphics, part.texts) for item in items)

    tracks = (
        one
        for one in board.tracks
        if one.mid or is_near(one.start, math.dist(one.start, one.end) + one.width)
    )
    vias = (via for via in board.vias if is_near(via.at, via.diameter))
    return replace(
        board, footprints=tuple(filter(matters, board.footprints)), tracks=tuple(tracks), vias=tuple(vias)
    )


def make_pad_obstacle(pad: BoardPad, item: ClearanceItem) -> ZoneObstacle:
    """Makes an obstacle of a pad's copper."""
    radius = pad.corner_radius if pad.shape in ("rect", "roundrect") else min(pad.size) / 2
    return ZoneObstacle(build_pad_shape(pad), pad.copper_layers, item, radius * _SHORTFALL)


def _boxes(shapes: Shapes, margins: NDArray[np.float64] | float) -> Shapes:
    left, top, right, bottom = shapely.bounds(shapes).T
    return np.asarray(shapely.box(left - margins, top - margins, right + margins, bottom + margins))


def _list_copper(board: Board) -> Iterator[ZoneObstacle]:
    for pad in board.pads:
        if pad.drill and pad.type == "thru_hole":
            # KiCad's DRC gives it copper on every layer, whichever it names. Its hole may be the wider.
            obstacle = make_pad_obstacle(pad, describe_pad(pad, board))._replace(layers=board.copper_layers)
            yield obstacle
            if any(pad.offset) or max(pad.drill) > min(pad.size):
                yield obstacle._replace(shape=build_hole_shape(pad))
        elif pad.copper_layers:
            yield make_pad_obstacle(pad, describe_pad(pad, board))
    for pad in (pad for part in board.footprints for pad in list_other_layers(part)):
        yield make_pad_obstacle(pad, describe_pad(pad, board))
    for track in board.tracks:
        item = ClearanceItem(ItemKind.TRACK, track.net)
        yield ZoneObstacle(build_track_line(track), (track.layer,), item, track.width / 2)
    for via in board.vias:
        item = describe_via(via.net, via.diameter, via.drill, via.ends)
        yield ZoneObstacle(shapely.Point(via.at), list_via_layers(via, board), item, via.diameter / 2)
    for part in (None, *board.footprints):
        for graphic in (one for one in (part or board).graphics if one.layer in board.copper_layers):
            shape, item = build_graphic_shape(graphic), ClearanceItem(ItemKind.GRAPHIC, graphic.net)
            tied = list_tied_nets(part, graphic) if part else frozenset()
            yield ZoneObstacle(shape, (graphic.layer,), item, graphic.width * _SHORTFALL, tied)
    for layer, shape in list_lettering(board, board.copper_layers):
        yield ZoneObstacle(shape, (layer,), ClearanceItem(ItemKind.TEXT))


def _list_openings(board: Board, rules: Rules, kind: str) -> Iterator[ZoneObstacle]:
    """An opening that bares nothing else is left to the pour that has the most of it."""
    for one in list_mask_openings(board, rules):
        net = one.net
        if one.is_vacant and kind != "tracks":
            area = one.core.buffer(one.radius + one.to_copper)
            pours = (zone for zone in board.all_zones if zone.forbids is None and one.layer in zone.layers)
            shares = [
                (round(build_area(z.rings).intersection(area).area, 3), z.priority, z.net) for z in pours
            ]
            share, _, poured = max(shares, default=(0, 0, ""))
            if share and not poured and kind == "copperpour":
                continue
            net = poured if share else ""
        item = ClearanceItem(ItemKind.MASK_OPENING, net, one.to_via if kind == "vias" else one.to_copper)
        if not one.core.is_empty:
            yield ZoneObstacle(one.core, (one.layer,), item, one.radius)


def _list_bounds(board: Board, kind: str) -> Iterator[ZoneObstacle]:
    for pad in board.pads:
        if pad.drill:
            radius = min(pad.drill) / 2 * _SHORTFALL
            yield ZoneObstacle(build_hole_shape(pad), board.copper_layers, describe_hole(pad), radius)
    for line, radius in list_borders(board):
        yield ZoneObstacle(line, board.copper_layers, ClearanceItem(ItemKind.EDGE), radius)
    for zone in board.all_zones:
        if kind in (zone.forbids or ()):
            yield ZoneObstacle(build_area(zone.rings), zone.layers, ClearanceItem(ItemKind.KEEP_OUT))
