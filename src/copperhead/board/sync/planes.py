"""Keeps a routed board's layers and planes in step with its constraints and its outline."""

from __future__ import annotations

import math
from dataclasses import replace

from copperhead.board.zones.authorship import has_own_name, is_own_plane
from copperhead.board.zones.power_zones import SENSE_AREA
from copperhead.geometry import Box
from copperhead.kicad.pcb.items import Board, Zone
from copperhead.kicad.pcb.reader import build_board
from copperhead.kicad.pcb.setup import with_copper_layers
from copperhead.kicad.pcb.syntax import list_copper_layers
from copperhead.kicad.pcb.writer import is_drafted, is_drafted_zone, write_board
from copperhead.kicad.sexpr import parse

_SAME_BOX = 0.01  # mm


def with_layer_count(board: Board, count: int) -> Board:
    """Adds or removes inner layers, and drops the inner planes. A layer with a person's copper is kept."""
    gone = set(board.copper_layers) - set(list_copper_layers(count))
    tracks = tuple(track for track in board.tracks if track.layer not in gone or not is_drafted(track))
    inner = set(board.copper_layers[1:-1])
    zones = [zone for zone in board.zones if not (is_own_plane(zone) and inner.issuperset(zone.layers))]
    used = {item.layer for items in (tracks, board.graphics, board.texts) for item in items}
    used |= {end for via in board.vias for end in via.ends}
    used |= {
        layer for zone in zones if zone.forbids is None and not has_own_name(zone) for layer in zone.layers
    }
    if count == len(board.copper_layers) or used & gone:
        return board
    trimmed = (replace(zone, layers=tuple(x for x in zone.layers if x not in gone)) for zone in zones)
    board = replace(board, tracks=tracks, zones=tuple(zone for zone in trimmed if zone.layers))
    # Read again, since a drilled pad is on every layer that its board has.
    return build_board(parse(write_board(with_copper_layers(board, count))))


def with_pours_resized(before: Board, after: Board) -> Board:
    """Makes the rectangular pours that covered the whole board cover its new outline."""
    old, new = before.extent, after.extent
    if not old or not new or math.dist(old, new) < _SAME_BOX:
        return after
    left, top, right, bottom = (round(side, 3) for side in new)
    rings = (((left, top), (right, top), (right, bottom), (left, bottom)),)

    def resize(zone: Zone) -> Zone:
        is_box = [len(ring) for ring in zone.rings] == [4]
        if zone.forbids is not None or not is_box or math.dist(Box.around(zone.rings[0]), old) > _SAME_BOX:
            return zone
        return replace(zone, rings=rings)

    return replace(after, zones=tuple(map(resize, with_planes_renewed(after).zones)))


def with_planes_renewed(board: Board) -> Board:
    """Makes the engine's planes count as new, so that they are stitched wherever they lack vias."""
    zones = (replace(z, uuid="") if is_own_plane(z) and is_drafted_zone(z, board) else z for z in board.zones)
    return replace(board, zones=tuple(zones))


def without_drafted_copper(board: Board) -> Board | None:
    """Takes out all copper but the planes. None if a person has drawn or changed any."""
    pours = [z for z in board.zones if z.name == SENSE_AREA or (z.forbids is None and not is_own_plane(z))]
    if not all(map(is_drafted, board.tracks)) or not all(map(is_drafted, board.vias)):
        return None
    if not all(has_own_name(zone) and is_drafted_zone(zone, board) for zone in pours):
        return None
    zones = tuple(zone for zone in board.zones if zone not in pours)
    return with_planes_renewed(replace(board, tracks=(), vias=(), zones=zones))
