"""Fills a board's zones, which `kicad-cli` before version 10 cannot do.

Ensures: each zone's fills suit the board's copper as it is now. Every piece of a zone with a net is
connected to a pad, but for the islands that a proven fill had. A proven piece that has not changed is stored
as it was.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.connectivity import Conductor, find_contacts, list_conductors
from copperhead.board.geometry.shapes import build_area, build_ring_shape, list_polygons
from copperhead.board.zones.authorship import find_proven_zone, read_stored_board
from copperhead.board.zones.fracture import fracture_polygon
from copperhead.board.zones.hatching import apply_hatch
from copperhead.board.zones.zone_filler import FilledArea, compute_fills, is_teardrop, resolve_pad_connection
from copperhead.grouping import label_components
from copperhead.kicad.pcb.items import Board, BoardPad, Fill, Track, Zone
from copperhead.kicad.project.rules import Rules


def refill_zones(board: Board, rules: Rules) -> Board:
    """Fills every zone anew, but only patches a proven fill."""
    return with_fills(board, compute_fills(board, rules))


def with_fills(board: Board, pieces: list[FilledArea], hatched: Collection[int] = ()) -> Board:
    """Stores the connected pieces as the fills of their zones, for which they were computed.

    `hatched` has the `id` of each zone whose pieces have their pattern already.
    """
    fills: dict[int, list[Fill]] = defaultdict(list)
    proven = {id(zone): found for zone in board.all_zones if (found := find_proven_zone(zone, board))}
    connected = {id(piece): touched for piece, touched in _find_connected(board, pieces)}
    for piece in (piece for piece in pieces if id(piece) in connected and id(piece.zone) not in proven):
        shape = piece.shape if id(piece.zone) in hatched else apply_hatch(piece, connected[id(piece)])
        fills[id(piece.zone)] += [Fill(piece.layer, fracture_polygon(one)) for one in list_polygons(shape)]
    patched = [piece for piece in pieces if id(piece.zone) in proven]
    islands = _list_islands(read_stored_board(board)) if any(id(p) not in connected for p in patched) else []
    patched = [piece for piece in patched if id(piece) in connected or _was_island(piece, islands)]
    for key, stored in proven.items():
        fills[key] = _store_patched(stored, [piece for piece in patched if id(piece.zone) == key])

    def refilled(zones: tuple[Zone, ...]) -> tuple[Zone, ...]:
        return tuple(replace(zone, fills=(*fills[id(zone)], *_fill_non_copper(zone))) for zone in zones)

    parts = (replace(part, zones=refilled(part.zones)) if part.zones else part for part in board.footprints)
    return replace(board, zones=refilled(board.zones), footprints=tuple(parts))


def read_fills(board: Board) -> list[FilledArea]:
    """Gives the fills that the board has stored."""
    return [
        FilledArea(zone, fill.layer, build_ring_shape(fill.ring))
        for zone in board.all_zones
        for fill in zone.fills
    ]


def collect_copper(board: Board, pieces: list[FilledArea]) -> list[Conductor]:
    """Lists the pieces, in their order, and then the other copper of their nets."""
    nets = {piece.zone.net for piece in pieces}
    poured = [Conductor(piece.zone.net, (piece.layer,), piece.shape) for piece in pieces]
    return poured + [conductor for conductor in list_conductors(board) if conductor.net in nets]


def _store_patched(stored: Zone, pieces: list[FilledArea]) -> list[Fill]:
    """The pieces that are as they were come first, in their order."""
    shapes = {(piece.layer, piece.shape) for piece in pieces}
    same = [fill for fill in stored.fills if (fill.layer, build_ring_shape(fill.ring)) in shapes]
    known = {(fill.layer, build_ring_shape(fill.ring)) for fill in same}
    new = (piece for piece in pieces if (piece.layer, piece.shape) not in known)
    return same + [Fill(it.layer, fracture_polygon(one)) for it in new for one in list_polygons(it.shape)]


def _list_islands(board: Board) -> list[FilledArea]:
    pieces = [piece for piece in read_fills(board) if piece.layer in board.copper_layers]
    connected = {id(piece) for piece, _ in _find_connected(board, pieces)}
    return [piece for piece in pieces if id(piece) not in connected]


def _was_island(piece: FilledArea, islands: list[FilledArea]) -> bool:
    own = (one.shape for one in islands if (one.zone.uuid, one.layer) == (piece.zone.uuid, piece.layer))
    return any(2 * shape.intersection(piece.shape).area >= piece.shape.area for shape in own)


def _find_connected(board: Board, pieces: list[FilledArea]) -> list[tuple[FilledArea, list[BaseGeometry]]]:
    """The pieces that reach a pad, each with the copper that it touches."""
    if not pieces:
        return []
    copper = collect_copper(board, pieces)
    pairs = find_contacts(copper)
    touched: dict[int, list[Conductor]] = defaultdict(list)
    for a, b in pairs:
        touched[a].append(copper[b])
        touched[b].append(copper[a])
    idle = {index for index, piece in enumerate(pieces) if _is_idle(piece.zone, touched[index])}
    group = label_components(len(copper), (pair for pair in pairs if idle.isdisjoint(pair)))
    live = {group[index] for index, conductor in enumerate(copper) if isinstance(conductor.item, BoardPad)}
    return [
        (piece, [one.shape for one in touched[index]])
        for index, piece in enumerate(pieces)
        if group[index] in live or not piece.zone.net
    ]


def _is_idle(zone: Zone, touched: list[Conductor]) -> bool:
    """A teardrop that has lost its track, or a scrap on one pad's spokes, which KiCad calls starved."""
    items = [conductor.item for conductor in touched]
    if is_teardrop(zone):
        return not any(isinstance(item, Track) for item in items)
    return (
        len(items) == 1
        and isinstance(items[0], BoardPad)
        and resolve_pad_connection(items[0], zone) == "thermal"
    )


def _fill_non_copper(zone: Zone) -> list[Fill]:
    """On silkscreen, mask and the like nothing is in a zone's way, so a fill that it has stays right."""
    fills: list[Fill] = []
    for layer in zone.layers:
        if zone.forbids is None and not layer.endswith(".Cu"):
            fills += [fill for fill in zone.fills if fill.layer == layer] or [
                Fill(layer, fracture_polygon(piece)) for piece in list_polygons(build_area(zone.rings))
            ]
    return fills
