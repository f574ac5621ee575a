"""Gives exposed pads and tabs solid zone connections and thermal vias.

Needs: placed parts, and zones that need not be filled.
Ensures: an exposed pad or a tab whose net has a pour meets it without a thermal relief. One under its
part, where no pour can reach it from the side, has a grid of vias down to the pour. Where pours are
forbidden, as round a sensor, it has none if a track can leave between the rows of pins.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import shapely

from copperhead.board.geometry.lattice import Places
from copperhead.board.geometry.shapes import build_area, build_pad_shape, locate_pad_centre
from copperhead.board.physics.packages import find_thermal_pads
from copperhead.board.zones.via_sites import ViaSites
from copperhead.board.zones.weights import ZoneWeights
from copperhead.geometry import rotate_point
from copperhead.kicad.pcb.items import Board, BoardPad, PlacedFootprint, Zone
from copperhead.kicad.project.rules import Rules

_LEAST_PITCH = 1.0  # mm, where the usual one would leave a small pad a via short


def with_thermal_pads_connected(board: Board, rules: Rules, weights: ZoneWeights) -> Board:
    """Gives each thermal pad of a poured net a solid connection, and its thermal vias."""
    poured = {zone.net for zone in board.zones if zone.forbids is None}
    parts = []
    for part in board.footprints:
        thermal = [pad for pad in find_thermal_pads(part) if pad.net in poured]
        pads = (replace(pad, contact=pad.contact or "solid") if pad in thermal else pad for pad in part.pads)
        parts.append(replace(part, pads=tuple(pads)) if thermal else part)
    board = replace(board, footprints=tuple(parts))
    return with_thermal_vias(board, rules, {pad for pad in board.pads if pad.net in poured}, weights)


def with_thermal_vias(board: Board, rules: Rules, among: Collection[BoardPad], weights: ZoneWeights) -> Board:
    """Adds vias in enclosed thermal pads. One with no pour below gets a single via, for a track."""
    for part in board.footprints:
        for pad in find_thermal_pads(part):
            if pad in among and _needs_vias(pad, part, board):
                sites = ViaSites(board, rules, pad.net, build_pad_shape(pad), weights, in_pad=pad)
                places = _build_via_grid(
                    pad, sites.radius, weights.thermal_via_pitch, weights.thermal_vias_across
                )
                for place in places[sites.are_free(places)][: None if _has_pour_below(pad, board) else 1]:
                    sites.add_first(place[None])
                board = replace(board, vias=(*board.vias, *sites.added))
    return board


def _has_pour_below(pad: BoardPad, board: Board) -> bool:
    below = (zone for zone in board.zones if zone.net == pad.net and not {*zone.layers} <= {*pad.layers})
    return any(_covers(zone, pad) for zone in below) and not _is_kept_bare(pad, board)


def _is_kept_bare(pad: BoardPad, board: Board) -> bool:
    bans = (zone for zone in board.zones if "copperpour" in (zone.forbids or ()) and _covers(zone, pad))
    return {layer for zone in bans for layer in zone.layers} >= {*board.copper_layers}


def _covers(zone: Zone, pad: BoardPad) -> bool:
    return bool(build_area(zone.rings).contains(shapely.Point(pad.at)))


def _needs_vias(pad: BoardPad, part: PlacedFootprint, board: Board) -> bool:
    holes = [other.at for other in part.pads if other.drill] + [via.at for via in board.vias]
    pins = shapely.MultiPoint([other.at for other in part.pads if other.number not in ("", pad.number)])
    in_two_rows = any(len({*axis}) <= 2 for axis in shapely.get_coordinates(pins).round(2).T)
    if in_two_rows and _is_kept_bare(pad, board):
        return False
    is_enclosed = pins.convex_hull.contains(shapely.Point(pad.at))
    return is_enclosed and not build_pad_shape(pad).intersects(shapely.MultiPoint(holes))


def _build_via_grid(pad: BoardPad, radius: float, pitch: float, most: int) -> Places:
    spans = [max(side - 2 * radius, 0) for side in pad.size]
    counts = [min(math.floor(span / _LEAST_PITCH + 1e-6) + 1, most) for span in spans]
    xs, ys = (
        [(step - (count - 1) / 2) * min(pitch, span / max(count - 1, 1)) for step in range(count)]
        for span, count in zip(spans, counts, strict=True)
    )
    offsets = np.array([rotate_point((x, y), pad.angle) for y in ys for x in xs])
    places: Places = offsets + locate_pad_centre(pad)
    return places.round(4)
