"""Puts the fills of another filler, KiCad's, in the place of ours in a person's pours.

Needs: a board that our filler has filled.
Ensures: what was kept of a proven fill still is, and no connection opens.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.connectivity import find_contacts, find_open_connections
from copperhead.board.geometry.shapes import list_polygons
from copperhead.board.zones.authorship import is_persons_pour, read_stored_board
from copperhead.board.zones.obstacles import TOLERANCE
from copperhead.board.zones.refill import collect_copper, read_fills, with_fills
from copperhead.board.zones.spoilt_fills import build_fill_shape
from copperhead.board.zones.zone_filler import FilledArea, compute_fills
from copperhead.grouping import label_components
from copperhead.kicad.pcb.items import Board, Zone
from copperhead.kicad.project.rules import Rules


def list_refilled_pours(board: Board) -> list[Zone]:
    """Lists a person's pours whose fills are not those in the board's file."""
    if not (pours := list(filter(is_persons_pour, board.all_zones))):
        return []
    stored = {(zone.uuid, zone.fills) for zone in read_stored_board(board).all_zones}
    return [zone for zone in pours if (zone.uuid, zone.fills) not in stored]


def with_foreign_fills(board: Board, rules: Rules, filled: Sequence[Zone]) -> Board | None:
    """Fills the pours from those `filled` zones. None if that would leave more connections open."""
    known = {_identify(zone): zone for zone in filled if zone.fills and zone.rings}
    pairs = {
        id(zone): known[_identify(zone)]
        for zone in board.all_zones
        if is_persons_pour(zone) and zone.rings and _identify(zone) in known
    }
    offered = {(key, layer): build_fill_shape(z, layer) for key, z in pairs.items() for layer in z.layers}
    missing = len(find_open_connections(board))
    for _ in range(2):
        done = with_fills(board, compute_fills(board, rules, offered), hatched=pairs.keys())
        if len(find_open_connections(done)) <= missing:
            return done
        for key, bridge in _find_bridges(board, done):
            if key in offered:
                offered[key] = offered[key].union(bridge)
    return None


def _find_bridges(ours: Board, theirs: Board) -> list[tuple[tuple[int, str], BaseGeometry]]:
    """The router has counted on our copper, some of which joins what the other filler leaves apart."""
    spare = [
        FilledArea(zone, layer, piece.buffer(TOLERANCE, quad_segs=1).intersection(own))
        for zone, other in zip(ours.all_zones, theirs.all_zones, strict=True)
        for layer in (zone.layers if zone.fills != other.fills else ())
        for own in [build_fill_shape(zone, layer)]
        for piece in list_polygons(own.difference(build_fill_shape(other, layer)))
    ]
    copper = collect_copper(theirs, spare + read_fills(theirs))
    pairs = find_contacts(copper)
    group = label_components(len(copper), (pair for pair in pairs if pair[0] >= len(spare)))
    reached = Counter(a for a, _ in {(a, group[b]) for a, b in pairs if a < len(spare) <= b})
    return [((id(it.zone), it.layer), it.shape) for at, it in enumerate(spare) if reached[at] > 1]


def _identify(zone: Zone) -> Hashable:
    """KiCad may give a zone another uuid, or start its outline at another corner."""
    return zone.net, zone.priority, frozenset(zone.layers), frozenset(zone.rings[0])
