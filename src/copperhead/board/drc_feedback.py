"""Turns what KiCad's DRC faults in drafted copper into places that the next routing keeps off.

Needs: a board as it was read from the file that DRC judged.
Ensures: a person's tracks and vias stay, and the board keeps none of the keep-outs.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.copper import route_again
from copperhead.board.geometry import shapes
from copperhead.board.geometry.artwork import list_lettering
from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.job import BoardJob
from copperhead.board.zones.authorship import find_proven_zone
from copperhead.board.zones.spoilt_fills import build_fill_shape
from copperhead.kicad.cli.reports import DrcReport, Item, Violation
from copperhead.kicad.pcb.items import Board, BoardPad, Track, Via, Zone
from copperhead.kicad.pcb.writer import is_drafted

_OPEN = "unconnected_items"
# Another way helps with these. It does not with a width, a drill or a length.
_OF_A_PLACE = {
    *(
        "clearance",
        "hole_clearance",
        "copper_edge_clearance",
        "creepage",
        "shorting_items",
        "tracks_crossing",
    ),
    *("solder_mask_bridge", "items_not_allowed", "hole_to_hole", "hole_near_hole", "holes_co_located"),
    *("starved_thermal", "connection_width", _OPEN),
}
_STEP = 0.2  # mm further off, where KiCad does not say how much is lacking
_SPARE = 0.01  # mm
_ALONG = 2.0  # mm to either side of the faulted copper, so that the next track does not fail beside it
_FIGURES = re.compile(r"(\d+[.,]\d+) mm")

_Known = Track | Via | BoardPad | Zone


class CopperFault(NamedTuple):
    violation: Violation
    culprit: Track | Via | Zone  # drafted, or a pour
    other: _Known | Item | None  # KiCad's item, if it is a drawing or a text


def find_copper_faults(board: Board, report: DrcReport) -> list[CopperFault]:
    """Finds the errors that involve a drafted track or via, or a pour."""
    errors = [one for one in (*report.violations, *report.unconnected) if one.severity == "error"]
    known: dict[str, list[_Known]] = defaultdict(list)
    items: tuple[_Known, ...] = (*board.tracks, *board.vias, *board.pads, *board.all_zones) if errors else ()
    for item in items:
        known[item.uuid].append(item)
    open_nets = {link.net for link in find_open_connections(board)} if report.unconnected else set()
    faults = []
    for error in (one for one in errors if not one.excluded):
        # Old boards give many items one uuid.
        named = [
            min(known[one.uuid], key=lambda it: _measure_to(it, one), default=one) for one in error.items
        ]
        drafted = [one for one in named if isinstance(one, Track | Via) and is_drafted(one)]
        pours = [one for one in named if isinstance(one, Zone) and one.fills]
        culprits: list[Track | Via | Zone] = pours + drafted if error.type == _OPEN else [*drafted, *pours]
        if culprits and not (error.type == _OPEN and culprits[0].net in open_nets):
            others = (one for one in named if one is not culprits[0])
            faults.append(CopperFault(error, culprits[0], next(others, None)))
    return faults


def _measure_to(item: _Known, named: Item) -> float:
    if isinstance(item, Zone):
        return min((math.dist(ring[0], named.at) for ring in item.rings if ring), default=math.inf)
    return math.dist(item.start if isinstance(item, Track) else item.at, named.at)


class KeepOff(NamedTuple):
    culprit: Track | Via | Zone
    areas: tuple[Zone, ...]


def plan_keep_offs(board: Board, faults: Iterable[CopperFault]) -> list[KeepOff]:
    """Plans where the copper of each fault may not be again. Some faults have no such place."""
    planner = _Planner(board)
    found = (planner.plan(fault) for fault in faults if fault.violation.type in _OF_A_PLACE)
    return [one for one in found if one.areas]


def spares_proven_fills(keep_off: KeepOff, before: Board) -> bool:
    """Tells whether it is for copper of this draft. A fault that a proven fill had `before` is left alone."""
    zone = keep_off.culprit
    if not isinstance(zone, Zone) or not (stored := find_proven_zone(zone, before)):
        return True
    place = shapely.union_all([shapes.build_area(area.rings) for area in keep_off.areas]).buffer(_ALONG)
    fills = ((build_fill_shape(one, layer) for one in (stored, zone)) for layer in zone.layers)
    return any(old.symmetric_difference(new).intersection(place).area > _SPARE for old, new in fills)


def route_around(board: Board, new: Sequence[KeepOff], earlier: Sequence[KeepOff], job: BoardJob) -> Board:
    """Rips up the copper of the `new` faults, and routes and fills round the places of all."""
    gone, areas = {one.culprit for one in new}, [area for one in (*earlier, *new) for area in one.areas]
    ripped = replace(
        board,
        tracks=tuple(track for track in board.tracks if track not in gone),
        vias=tuple(via for via in board.vias if via not in gone),
        zones=(*board.zones, *areas),
    )
    routed = route_again(ripped, job)
    return replace(routed, zones=tuple(zone for zone in routed.zones if zone not in areas))


class _Planner:
    def __init__(self, board: Board) -> None:
        self._board = board

    def plan(self, fault: CopperFault) -> KeepOff:
        culprit, lacking = fault.culprit, _measure_lack(fault.violation)
        copper, other = _build_shape(culprit), self._find_shape(fault.other, culprit)
        place: BaseGeometry
        if isinstance(culprit, Zone):
            if other is None or isinstance(fault.other, Zone):
                return KeepOff(culprit, ())
            kind, layers, place = "copperpour", culprit.layers, other.buffer(copper.distance(other) + lacking)
        else:
            place = copper.buffer(lacking, quad_segs=2)
            if other is not None:
                place = other.intersection(copper.buffer(copper.distance(other) + lacking + _ALONG))
                place = place.buffer(copper.distance(other) + lacking)
            kind, layers = "vias", self._board.copper_layers
            if isinstance(culprit, Track):
                own = (
                    pad for pad in self._board.pads if pad.net == culprit.net and culprit.layer in pad.layers
                )
                place = place.difference(shapely.union_all([shapes.build_pad_shape(pad) for pad in own]))
                kind, layers = "tracks", (culprit.layer,)
        return KeepOff(culprit, tuple(_build_areas(place, layers, kind)))

    def _find_shape(self, other: _Known | Item | None, culprit: Track | Via | Zone) -> BaseGeometry | None:
        """KiCad places a drawing by its start or its centre, and a text by its anchor."""
        if not isinstance(other, Item):
            return _build_shape(other) if other else None
        spot, copper = shapely.Point(other.at), _build_shape(culprit)
        there = [
            shape
            for layer, shape in self._artwork
            if layer in other.description and shape.envelope.dwithin(spot, _STEP)
        ]
        return min(there, key=copper.distance, default=None)

    @cached_property
    def _artwork(self) -> list[tuple[str, BaseGeometry]]:
        board = self._board
        drawn = [(item.layer, shapes.build_graphic_shape(item)) for item in board.all_graphics]
        return [*drawn, *list_lettering(board, {*board.copper_layers, "F.Mask", "B.Mask"})]


def _measure_lack(violation: Violation) -> float:
    figures = [float(one.replace(",", ".")) for one in _FIGURES.findall(violation.description)]
    is_gap = len(figures) > 1 and violation.type != "connection_width"
    return max(figures[-2] - figures[-1], 0.0) + _SPARE if is_gap else _STEP


def _build_shape(item: _Known) -> BaseGeometry:
    if isinstance(item, Zone):
        fills = [shapes.build_ring_shape(fill.ring) for fill in item.fills]
        return shapely.union_all(fills) if fills else shapes.build_area(item.rings)
    if isinstance(item, BoardPad):
        return shapes.build_pad_shape(item)
    return shapes.build_track_shape(item) if isinstance(item, Track) else shapes.build_via_shape(item)


def _build_areas(place: BaseGeometry, layers: tuple[str, ...], kind: str) -> Iterator[Zone]:
    for piece in shapes.list_polygons(place.simplify(_SPARE / 4)):
        rings = tuple(tuple(ring.coords[:-1]) for ring in shapely.get_rings(piece))
        yield Zone("", "", layers, rings, forbids=frozenset([kind]))
