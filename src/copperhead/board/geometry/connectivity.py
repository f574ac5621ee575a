"""Which copper is joined to which. As in KiCad, items of one net are joined where they overlap on a layer."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import (
    as_array,
    build_graphic_shape,
    build_pad_shape,
    build_raw_polygon,
    build_track_shape,
    build_via_shape,
    list_via_layers,
)
from copperhead.grouping import label_components
from copperhead.kicad.pcb.items import Board, BoardPad, Fill, Graphic, Track, Via


@dataclass(frozen=True)
class Island:
    net: str
    pads: tuple[BoardPad, ...] = ()
    tracks: tuple[Track, ...] = ()
    vias: tuple[Via, ...] = ()
    fills: tuple[Fill, ...] = ()


class OpenConnection(NamedTuple):
    net: str
    ends: tuple[str, str]  # REF.PAD

    def __str__(self) -> str:
        return f"{self.net} from {self.ends[0]} to {self.ends[1]}"


class Conductor(NamedTuple):
    net: str
    layers: tuple[str, ...]
    shape: BaseGeometry
    item: BoardPad | Track | Via | Graphic | Fill | None = None


def find_islands(board: Board) -> dict[str, list[Island]]:
    """Finds each net's islands, those with the most pads first. An island may have no pad."""
    copper = [piece for piece in list_fill_conductors(board) if piece.net] + list_conductors(board)
    found: dict[str, list[Island]] = defaultdict(list)
    for island in sorted(map(_build_island, _group(copper)), key=lambda one: (one.net, -len(one.pads))):
        found[island.net].append(island)
    return dict(found)


def find_open_connections(board: Board) -> list[OpenConnection]:
    """Finds the ratsnest: the shortest links between pads that would complete each net."""
    names = {id(pad): f"{part.ref}.{pad.number}" for part in board.footprints for pad in part.pads}
    return [
        OpenConnection(net, (names[id(start)], names[id(end)]))
        for net, found in find_islands(board).items()
        for start, end in _build_ratsnest([island.pads for island in found if island.pads])
    ]


def find_stranded_copper(copper: Sequence[Conductor]) -> list[list[Conductor]]:
    """Finds the pieces of joined copper that lead to no pad."""
    return [each for each in _group(copper) if not any(isinstance(one.item, BoardPad) for one in each)]


def list_fill_conductors(board: Board) -> list[Conductor]:
    """Lists the zones' fills. A fractured ring is no valid polygon, but shapely tells what it touches."""
    return [
        Conductor(zone.net, (fill.layer,), build_raw_polygon(fill.ring), fill)
        for zone in board.all_zones
        for fill in zone.fills
        if fill.layer in board.copper_layers and len(fill.ring) > 2
    ]


def list_conductors(board: Board) -> list[Conductor]:
    """Lists all copper that has a net, but for the pours."""
    found = [
        *(
            Conductor(pad.net, pad.copper_layers, build_pad_shape(pad), pad)
            for pad in board.pads
            if pad.copper_layers and pad.type != "np_thru_hole"
        ),
        *(Conductor(track.net, (track.layer,), build_track_shape(track), track) for track in board.tracks),
        *(Conductor(via.net, list_via_layers(via, board), build_via_shape(via), via) for via in board.vias),
        *(
            Conductor(graphic.net, (graphic.layer,), build_graphic_shape(graphic), graphic)
            for graphic in board.graphics
            if graphic.net and graphic.layer in board.copper_layers
        ),
    ]
    return [conductor for conductor in found if conductor.net]


def find_contacts(copper: Sequence[Conductor]) -> list[tuple[int, int]]:
    """Finds the pairs that are joined, the lower index first. It is quickest with the pours at the front."""
    if not copper:
        return []
    shapes = as_array([conductor.shape for conductor in copper])
    nets = np.unique([conductor.net for conductor in copper], return_inverse=True)[1]
    names = sorted({layer for conductor in copper for layer in conductor.layers})
    bit = {layer: 1 << index for index, layer in enumerate(names)}
    layers = np.array([sum({bit[layer] for layer in conductor.layers}) for conductor in copper])
    a, b = shapely.STRtree(shapes).query(shapes)
    possible = (a < b) & (nets[a] == nets[b]) & (layers[a] & layers[b] != 0)
    a, b = a[possible], b[possible]
    shapely.prepare(shapes[shapely.get_num_coordinates(shapes) > 100])
    touching = shapely.intersects(shapes[a], shapes[b])
    return list(zip(a[touching].tolist(), b[touching].tolist(), strict=True))


def _group(copper: Sequence[Conductor]) -> list[list[Conductor]]:
    members: dict[int, list[Conductor]] = defaultdict(list)
    for conductor, group in zip(copper, label_components(len(copper), find_contacts(copper)), strict=True):
        members[group].append(conductor)
    return list(members.values())


def _build_island(members: list[Conductor]) -> Island:
    items = [member.item for member in members]
    return Island(
        members[0].net,
        tuple(item for item in items if isinstance(item, BoardPad)),
        tuple(item for item in items if isinstance(item, Track)),
        tuple(item for item in items if isinstance(item, Via)),
        tuple(item for item in items if isinstance(item, Fill)),
    )


def _build_ratsnest(apart: list[tuple[BoardPad, ...]]) -> list[tuple[BoardPad, BoardPad]]:
    """Prim's tree over the islands."""
    if len(apart) < 2:
        return []
    pads = [pad for island in apart for pad in island]
    home = np.repeat(np.arange(len(apart)), [len(island) for island in apart])
    places = np.array([complex(*pad.at) for pad in pads])
    nearest, source = np.full(len(pads), math.inf), np.zeros(len(pads), int)
    joined, links, newest = np.zeros(len(pads), bool), [], 0
    for _ in apart[1:]:
        joined |= home == home[newest]
        for index in np.flatnonzero(home == home[newest]):
            reach = abs(places - places[index])
            source[reach < nearest] = index
            nearest = np.minimum(nearest, reach)
        newest = int(np.where(joined, math.inf, nearest).argmin())
        links.append((pads[source[newest]], pads[newest]))
    return links
