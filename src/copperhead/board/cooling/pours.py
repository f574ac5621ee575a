"""Gives each hot part a solid pour on the net that takes its heat, and vias to the other layers.

The grounds of clamps and of a converter's output capacitors are made solid, and get vias, in the same way.
Needs: placed parts, the planes, and the pours of heavy currents, which keep their room.
Ensures: unfilled zones, named for their parts, above the others. No new via is in a lead's or a tab's pad.
A person's zones stay, and so does one of these that they have edited or locked.
"""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.cooling.outlines import list_local_pours, shape_pour
from copperhead.board.cooling.vias import with_via_array
from copperhead.board.cooling.weights import COOLING_WEIGHTS
from copperhead.board.geometry.shapes import build_area, build_pad_shape, list_polygons
from copperhead.board.physics.spreaders import Spreader, find_way, list_largest, size_spreader
from copperhead.board.power.grounds import list_pulsed_grounds
from copperhead.board.power.job import PowerJob
from copperhead.board.power.octagons import grow
from copperhead.board.power.zones import build_rings
from copperhead.board.routing.model.corridors import Corridor
from copperhead.board.zones.authorship import BLOCK_POUR
from copperhead.board.zones.planes import list_plane_layers
from copperhead.board.zones.thermal_vias import with_thermal_vias
from copperhead.board.zones.zone_filler import is_teardrop
from copperhead.kicad.pcb.items import BACK, FRONT, Board, PlacedFootprint, Zone
from copperhead.kicad.pcb.writer import is_drafted_zone

_NAME = "copperhead heat: "


def with_cooling(board: Board, job: PowerJob, among: Set[str] | None = None, far_side: bool = True) -> Board:
    """Cools the hot parts, or those `among` them. The hottest has the first choice of room."""
    for ref, spreader in _list_spreaders(board, job):
        if board.extent and (among is None or ref in among) and not _is_poured_by_hand(spreader, board):
            board = _with_solid_pads(_cool(board, ref, spreader, job, far_side), spreader)
    for part, pad in list_pulsed_grounds(board, job):
        if board.extent and (among is None or part.ref in among):
            board = _tie_to_plane(board, Spreader((pad,), 0.0, 0.0, 0.0, find_way(part, [pad])), job)
    return board


def _tie_to_plane(board: Board, spreader: Spreader, job: PowerJob) -> Board:
    near = grow(build_pad_shape(spreader.pads[0]).envelope, COOLING_WEIGHTS.ground_reach)
    return _with_solid_pads(with_via_array(board, spreader, near, job, COOLING_WEIGHTS.ground_vias), spreader)


def cools_on_the_far_side(board: Board) -> bool:
    """Tells whether a pour for heat has taken some of a two-layer board's only ground plane."""
    ours = (zone for zone in board.zones if zone.name.startswith(_NAME))
    sides = {part.ref: BACK if part.pose.back else FRONT for part in board.footprints}
    return len(board.copper_layers) == 2 and any(sides.get(_get_ref(z)) not in z.layers for z in ours)


def update_cooling(before: Board, board: Board, job: PowerJob) -> Board:
    """Cools the parts that are new, moved or yet to be routed, and removes the pours that cool nothing."""
    ours = [zone for zone in board.zones if zone.name.startswith(_NAME)]
    was = {(part.ref, part.fp_id, part.pose) for part in before.footprints if before.tracks or ours}
    arrived = {part.ref for part in board.footprints if (part.ref, part.fp_id, part.pose) not in was}
    kept = {_get_ref(zone) for zone in ours if zone.uuid and not is_drafted_zone(zone, board)}
    held = {_get_ref(zone) for zone in ours if _holds_its_part(zone, board)}
    stale = ({*map(_get_ref, ours)} - held | arrived) - kept
    zones = tuple(zone for zone in board.zones if zone not in ours or _get_ref(zone) not in stale)
    return with_cooling(replace(board, zones=zones), job, stale) if stale else board


def list_cooling_corridors(board: Board, job: PowerJob) -> list[Corridor]:
    """Lists the copper that tracks should not cut: the pours, and the plane beneath a part's vias."""
    weights, found = COOLING_WEIGHTS, []
    for zone in (zone for zone in board.zones if zone.name.startswith(_NAME)):
        area = grow(build_area(zone.rings), zone.clearance + job.rules.default.track_width / 2)
        cost = weights.through if _holds_its_part(zone, board) else weights.through_far_side
        found.append(Corridor(area, zone.layers[0], frozenset({zone.net}), cost))
    for _, spreader in _list_spreaders(board, job):
        pad = spreader.pads[0]
        area = grow(
            shapely.union_all([*map(build_pad_shape, list_largest(spreader.pads))]).envelope,
            weights.via_field,
        )
        below = (layer for layer in list_plane_layers(board, pad.net) if layer not in pad.layers)
        found += [Corridor(area, layer, frozenset({pad.net}), weights.through_far_side) for layer in below]
    return found


def _list_spreaders(board: Board, job: PowerJob) -> list[tuple[str, Spreader]]:
    switched = {job.names.get(loop.switch_node) for loop in job.demands.hot_loops}
    found = [
        (part.ref, each) for part in board.footprints if (each := size_spreader(part, job.demands, switched))
    ]
    return sorted(found, key=lambda each: -each[1].watts)


def _get_ref(zone: Zone) -> str:
    return zone.name.removeprefix(_NAME)


def _holds_its_part(zone: Zone, board: Board) -> bool:
    pads = (pad for part in board.footprints if part.ref == _get_ref(zone) for pad in part.pads)
    own = (pad for pad in pads if pad.net == zone.net and zone.layers[0] in pad.layers)
    return any(build_area(zone.rings).intersects(build_pad_shape(pad)) for pad in own)


def _cool(board: Board, ref: str, spreader: Spreader, job: PowerJob, far_side: bool) -> Board:
    """A net with a plane on the part's side has its copper already."""
    net, near = spreader.pads[0].net, spreader.pads[0].copper_layers[0]
    far, planes = BACK if near == FRONT else FRONT, {*list_plane_layers(board, net)}
    pour = shape_pour(board, spreader, near, spreader.area, COOLING_WEIGHTS)
    if near not in planes:
        board = _with_zones(board, ref, net, near, pour, job)
    if not planes - {near}:
        # On two layers, the far side is the only ground plane.
        area = (
            spreader.far_area if (spreader.is_critical and far_side) or len(board.copper_layers) > 2 else 0.0
        )
        below = shape_pour(board, spreader, far, area, COOLING_WEIGHTS) if area else None
        if not below or not below.intersects(pour):
            return board
        board, pour = _with_zones(board, ref, net, far, below, job), pour.intersection(below)
    board = with_thermal_vias(board, job.rules, spreader.pads, job.zone_weights)
    return with_via_array(board, spreader, pour, job, COOLING_WEIGHTS.vias[0])


def _is_poured_by_hand(spreader: Spreader, board: Board) -> bool:
    pad = spreader.pads[0]
    theirs = (
        zone
        for zone in list_local_pours(board, pad.copper_layers[0])
        if zone.net == pad.net
        if zone.name.startswith(BLOCK_POUR) or (zone.uuid and not is_drafted_zone(zone, board))
    )
    return any(build_area(zone.rings).intersects(build_pad_shape(pad)) for zone in theirs)


def _with_zones(board: Board, ref: str, net: str, layer: str, pour: BaseGeometry, job: PowerJob) -> Board:
    """Other pads meet it as they met the copper that it lies over."""
    weights = job.zone_weights
    model = Zone(
        uuid="",
        net=net,
        layers=(layer,),
        rings=(),
        clearance=job.get_clearance(net),
        min_thickness=weights.min_thickness,
        thermal_gap=max(weights.thermal_gap, job.rules.clearance(net)),
        spoke_width=weights.spoke_width,
    )
    own = [zone for zone in list_local_pours(board, layer) if zone.net == net]
    model = max(
        (zone for zone in own if pour.intersects(build_area(zone.rings))),
        key=lambda zone: zone.spoke_width,
        default=model,
    )
    top = max((zone.priority for zone in board.zones if not is_teardrop(zone)), default=0)
    zones = tuple(
        replace(
            model,
            uuid="",
            layers=(layer,),
            rings=build_rings(piece),
            name=_NAME + ref,
            priority=top + 1 + n,
            fills=(),
        )
        for n, piece in enumerate(list_polygons(pour))
    )
    return replace(board, zones=board.zones + zones)


def _with_solid_pads(board: Board, spreader: Spreader) -> Board:
    """A thermal relief would do its job, and keep the heat in."""

    def connect(part: PlacedFootprint) -> PlacedFootprint:
        pads = (
            replace(pad, contact=pad.contact or "solid") if pad in spreader.pads else pad for pad in part.pads
        )
        return replace(part, pads=tuple(pads))

    parts = (connect(part) if spreader.pads[0] in part.pads else part for part in board.footprints)
    return replace(board, footprints=tuple(parts))
