"""Makes a block's layout of some parts on a board.

Ensures: it has the copper between their pads, their vias to planes and their local pours. It has no track
that leads elsewhere, and no plane.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.measures import measure_box
from copperhead.board.geometry.shapes import build_area, build_pad_shape, build_track_line, list_polygons
from copperhead.board.sync.ripup import without_loose_ends
from copperhead.board.zones.planes import is_plane
from copperhead.board.zones.zone_filler import is_teardrop
from copperhead.design.blocks.layout import BlockLayout
from copperhead.geometry import Point, merge_boxes
from copperhead.kicad.pcb.items import BACK, FRONT, Board, PlacedFootprint, Track, Zone

_TRACK_REACH = 2.0  # mm round the parts, within which a port's copper is theirs
_POUR_REACH = 1.0
_HEAT_REACH = 10.0  # of a pour that cools one of them


def isolate(board: Board, parts: Sequence[PlacedFootprint]) -> Board:
    """Gives a board of these parts alone, with the copper that is theirs and the pours of their nets."""
    refs, nets = {part.ref for part in parts}, {pad.net for part in parts for pad in part.pads} - {""}
    others = [
        pad for part in board.footprints if part.ref not in refs for pad in part.pads if pad.net in nets
    ]
    ports = {pad.net for pad in others}
    ports |= {zone.net for zone in board.zones if is_plane(zone, board)}
    hull = _build_hull(parts)
    near = hull.buffer(_TRACK_REACH)

    def is_theirs(net: str, shape: BaseGeometry) -> bool:
        return net in nets and (net not in ports or near.covers(shape))

    foreign = shapely.STRtree([*map(build_pad_shape, others)])

    def leaves(track: Track) -> bool:
        reached = (others[at] for at in foreign.query(build_track_line(track), "intersects"))
        return any(pad.net == track.net and track.layer in pad.layers for pad in reached)

    tracks = tuple(it for it in board.tracks if is_theirs(it.net, build_track_line(it)) and not leaves(it))
    ends = shapely.MultiPoint([end for track in tracks for end in (track.start, track.end)])
    vias = tuple(
        via
        for via in board.vias
        if {*via.ends} == {FRONT, BACK} and is_theirs(via.net, at := shapely.Point(via.at))
        if via.net not in ports or hull.dwithin(at, _POUR_REACH) or ends.dwithin(at, via.diameter / 2)
    )
    zones = tuple(z for z in board.zones if z.net in nets and z.forbids is None and not is_teardrop(z))
    alone = Board(board.copper_layers, tuple(parts), tracks, vias, zones, board.graphics)
    # A pour that was never filled holds its tracks all the same.
    return without_loose_ends(alone, lambda _: True, as_filled=all(zone.fills for zone in zones))


def extract_layout(board: Board, refs: Mapping[str, str], nets: Mapping[str, str]) -> BlockLayout:
    """`refs` and `nets` give the block's name for each of the board's."""
    parts = [part for part in board.footprints if part.ref in refs]
    alone = isolate(board, parts)
    local = tuple(_list_local_pours(board, alone))
    planes = (zone for zone in alone.zones if is_plane(zone, board))
    alone = without_loose_ends(replace(alone, zones=(*planes, *local)), lambda _: True, as_filled=False)
    origin = merge_boxes([*map(measure_box, parts)])

    def shift(point: Point) -> Point:
        return round(point[0] - round(origin.left), 6), round(point[1] - round(origin.top), 6)

    tracks: list[dict[str, Any]] = [
        {"net": nets[it.net], "layer": it.layer, "width": it.width, "start": shift(it.start)}
        | {"end": shift(it.end), "mid": shift(it.mid) if it.mid else None}
        for it in alone.tracks
        if it.net in nets
    ]
    vias = [
        {"net": nets[via.net], "at": shift(via.at), "diameter": via.diameter, "drill": via.drill}
        for via in alone.vias
        if via.net in nets
    ]
    pours: list[dict[str, Any]] = [
        {"net": nets[zone.net], "layer": layer, "outline": [*map(shift, zone.rings[0])]}
        | {"contact": zone.contact, "clearance": zone.clearance, "minThickness": zone.min_thickness or 0.2}
        | {"thermalGap": zone.thermal_gap, "spokeWidth": zone.spoke_width}
        for zone in local
        for layer in zone.layers
        if zone.net in nets and layer in board.copper_layers
    ]
    is_inside = any(item["layer"] not in (FRONT, BACK) for item in (*tracks, *pours))
    laid = {
        refs[part.ref]: {"footprint": part.fp_id, "at": shift(part.pose.at), "angle": part.pose.angle % 360}
        | {"side": "back" if part.pose.back else "front"}
        for part in parts
    }
    return BlockLayout.model_validate(
        {"layers": len(board.copper_layers) if is_inside else 2}
        | {"parts": {name: laid[name] for name in refs.values() if name in laid}}
        | {"tracks": tracks, "vias": vias, "pours": pours}
    )


def _build_hull(parts: Sequence[PlacedFootprint]) -> BaseGeometry:
    return shapely.union_all([shapely.box(*measure_box(part)) for part in parts]).convex_hull


def _list_local_pours(board: Board, alone: Board) -> Iterator[Zone]:
    """Those that hold a pad or a via of the parts. One that leads on to others is cut off round its pads."""
    hull, refs = _build_hull(alone.footprints), {part.ref for part in alone.footprints}
    others = [pad for part in board.footprints if part.ref not in refs for pad in part.pads]
    for zone in sorted(alone.zones, key=lambda zone: zone.priority):
        area = build_area(zone.rings)
        is_shared = any(area.intersects(build_pad_shape(pad)) for pad in others if pad.net == zone.net)
        if is_plane(zone, board) and (is_shared or not hull.buffer(_TRACK_REACH).covers(area)):
            continue
        reach = _POUR_REACH if is_shared else _HEAT_REACH
        held = [build_pad_shape(pad) for pad in alone.pads if pad.net == zone.net]
        held += [shapely.Point(via.at) for via in alone.vias if via.net == zone.net and not is_shared]
        for piece in list_polygons(area.intersection(hull.buffer(reach, join_style="mitre"))):
            if shapely.intersects(piece, held).any():
                yield replace(zone, rings=(tuple((x, y) for x, y in piece.exterior.coords[:-1]),))
