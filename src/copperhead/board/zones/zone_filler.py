"""Floods each zone with copper.

Ensures: all new copper keeps its clearances, is nowhere thinner than its zone allows, and meets the pads of
its net as they or the zone ask. A piece may be connected to nothing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import (
    build_area,
    build_outline_shape,
    build_pad_shape,
    build_ring_shape,
    list_polygons,
)
from copperhead.board.rules.clearance import (
    ANY_TRACK,
    ClearanceItem,
    ItemKind,
    compute_clearance,
)
from copperhead.board.rules.sizes import find_least_connection, resolve_relief
from copperhead.board.rules.subjects import with_survey
from copperhead.board.zones.authorship import find_proven_zone, read_stored_board
from copperhead.board.zones.flooding import flood
from copperhead.board.zones.obstacles import ObstacleIndex, ZoneObstacle, make_pad_obstacle
from copperhead.board.zones.patching import Setting, find_disturbance, mend_offer, patch, subtract_pours
from copperhead.board.zones.spoilt_fills import SpoiltSearch, build_fill_shape
from copperhead.board.zones.thermal_reliefs import read_spoke_settings
from copperhead.kicad.pcb.items import Board, BoardPad, PadContact, Zone
from copperhead.kicad.project.rules import Rules

_TEARDROP_PRIORITY = 30000  # KiCad numbers the zones that are teardrops from here
_OVERLAP = 0.05  # mm by which zones of one net overlap, since KiCad does not join pieces that only abut
_WINDOW = 2.0  # mm around a patch that are flooded with it, so that the flood's own rim lies outside

OfferedFills = Mapping[tuple[int, str], BaseGeometry]  # by a zone's `id` and a layer


class FilledArea(NamedTuple):
    zone: Zone
    layer: str
    shape: BaseGeometry  # a polygon, if it was flooded rather than read from a stored fill


def is_teardrop(zone: Zone) -> bool:
    """Tells whether KiCad made the zone as a teardrop."""
    return zone.priority >= _TEARDROP_PRIORITY


def resolve_pad_connection(pad: BoardPad, zone: Zone) -> PadContact:
    """Resolves how a pad meets a zone: solid, by a thermal relief or not at all."""
    contact = pad.contact or zone.contact
    if contact == "thermal_if_drilled":
        return "thermal" if pad.drill else "solid"
    return contact


def compute_fills(board: Board, rules: Rules, offered: OfferedFills | None = None) -> list[FilledArea]:
    """Computes the copper of every zone on each of its layers, islands included.

    A proven fill is only patched. What is `offered` for a zone takes the place of our own flood.
    """
    pours = [zone for zone in board.all_zones if zone.forbids is None]
    if not pours:
        return []
    filler = _ZoneFiller(board, rules, offered or {})
    return [
        FilledArea(zone, layer, shape)
        for zone in sorted(pours, key=_rank, reverse=True)
        for layer in zone.layers
        if layer in board.copper_layers
        for shape in filler.fill(zone, layer)
    ]


def _rank(zone: Zone) -> tuple[int, str]:
    return zone.priority, zone.uuid


def _describe(zone: Zone) -> ClearanceItem:
    return ClearanceItem(ItemKind.ZONE, zone.net, zone.clearance, shape=build_area(zone.rings))


class _Site:
    """What lies on a board, besides its pours."""

    def __init__(self, board: Board, rules: Rules) -> None:
        self.board, self.rules = board, with_survey(rules, board)
        self.obstacles = ObstacleIndex(board, self.rules, "copperpour")
        self._outline = build_outline_shape(board)
        self._pads = shapely.STRtree([build_pad_shape(pad) for pad in board.pads])

    def find_area(self, zone: Zone) -> BaseGeometry:
        drawn = build_area(zone.rings)
        return drawn if self._outline.is_empty else drawn.intersection(self._outline)

    def list_own_pads(self, zone: Zone, layer: str, area: BaseGeometry) -> list[BoardPad]:
        near = self._pads.query(area, "dwithin", max(zone.thermal_gap, zone.clearance))
        pads = sorted((self.board.pads[index] for index in near), key=lambda pad: (pad.at, pad.size))
        return [pad for pad in pads if zone.net and pad.net == zone.net and layer in pad.layers]

    def find_setting(self, zone: Zone, layer: str, pours: Sequence[ZoneObstacle]) -> Setting:
        area = self.find_area(zone)
        nearby = self.obstacles.find_around(build_area(zone.rings), (layer,), _describe(zone), pours)
        return Setting(area, nearby, self.list_own_pads(zone, layer, area))


class _ZoneFiller:
    """Takes the zones by falling priority, and remembers what each has claimed."""

    def __init__(self, board: Board, rules: Rules, offered: OfferedFills) -> None:
        self._site, self._rules, self._offered = _Site(board, rules), rules, offered
        self._angles = read_spoke_settings(board, "thermal_bridge_angle")
        self._widths = read_spoke_settings(board, "thermal_bridge_width", "thermal_width")
        self._poured: list[ZoneObstacle] = []
        self._outlines: dict[tuple[str, str], list[BaseGeometry]] = {}

    @cached_property
    def _stored(self) -> _Site:
        return _Site(read_stored_board(self._site.board), self._rules)

    @cached_property
    def _spoilt(self) -> SpoiltSearch:
        return SpoiltSearch(self._site.board, self._site.rules, self._site.obstacles)

    def fill(self, zone: Zone, layer: str) -> Sequence[BaseGeometry]:
        if not (area := self._site.find_area(zone)).area:
            return ()
        ceded = self._find_ceded_area(zone, layer, build_area(zone.rings))
        if proven := find_proven_zone(zone, self._site.board):
            found = self._patch(zone, layer, proven, ceded)
        else:
            found = self._flood(zone, layer, area, ceded)
        item = _describe(zone)
        self._poured += [ZoneObstacle(piece, (layer,), item) for piece in found]
        return found

    def _find_thickness(self, zone: Zone, layer: str) -> float:
        least = find_least_connection(self._site.rules, _describe(zone), layer)
        return max(zone.min_thickness, 1.1 * least, 0.02)

    def _flood(
        self, zone: Zone, layer: str, area: BaseGeometry, ceded: BaseGeometry | None
    ) -> Sequence[BaseGeometry]:
        site, rules, item = self._site, self._site.rules, _describe(zone)
        reliefs = [
            resolve_relief(rules, pad, zone, item, layer) for pad in site.list_own_pads(zone, layer, area)
        ]
        pads = [relief.pad for relief in reliefs]
        thermal = tuple(
            one._replace(spoke_width=self._widths.get(one.pad.uuid) or one.spoke_width)
            for one in reliefs
            if resolve_pad_connection(one.pad, zone) == "thermal"
        )
        foreign = ClearanceItem(ItemKind.PAD, None)
        unconnected = [
            make_pad_obstacle(pad, foreign) for pad in pads if resolve_pad_connection(pad, zone) == "none"
        ]
        reach = area.envelope.buffer(compute_clearance(rules, item, ANY_TRACK) + rules.widest_custom_gap + 1)
        higher = [fill for fill in self._poured if fill.shape.envelope.intersects(reach)]
        nearby = site.obstacles.find_around(area, (layer,), item, higher + unconnected)
        angles = tuple((pad.uuid, self._angles[pad.uuid]) for pad in pads if pad.uuid in self._angles)
        thickness = self._find_thickness(zone, layer)
        ours = flood(area, ceded, nearby, thermal, replace(zone, fills=()), thickness, angles)
        if (offer := self._offered.get((id(zone), layer))) is None:
            return ours
        # KiCad has kept clear of its own fills of the higher zones, which may not be theirs now. And it
        # pours into the mask's openings, which its own DRC reports as bridges.
        taken = nearby.find_intrusions(offer)
        return list_polygons(mend_offer(offer, taken, thermal, zone, shapely.MultiPolygon(ours)))

    def _patch(
        self, zone: Zone, layer: str, proven: Zone, ceded: BaseGeometry | None
    ) -> Sequence[BaseGeometry]:
        pieces = [build_ring_shape(fill.ring) for fill in proven.fills if fill.layer == layer]
        fill, thickness = build_fill_shape(proven, layer), self._find_thickness(zone, layer)
        lost, gained = self._compare_higher_pours(zone, layer, proven)
        then = self._stored.find_setting(proven, layer, lost)
        now = self._site.find_setting(zone, layer, gained)
        stale = self._spoilt.find(zone, layer, fill)
        moved = self._spoilt.find_moved_pads(zone, layer, fill) if stale else []
        where = find_disturbance(fill, zone, (then, now), stale, moved, thickness)
        around = shapely.union_all(where).buffer(_WINDOW + 2 * thickness, quad_segs=1)
        if not (window := shapely.MultiPolygon(list_polygons(now.area.intersection(around)))):
            return patch(pieces, window, where) if around else pieces
        return patch(pieces, shapely.union_all(self._flood(zone, layer, window, ceded)), where)

    def _compare_higher_pours(
        self, zone: Zone, layer: str, proven: Zone
    ) -> tuple[list[ZoneObstacle], list[ZoneObstacle]]:
        """Finds the copper that the pours of other nets have lost, and what they have gained."""
        then = [
            ZoneObstacle(build_ring_shape(fill.ring), (layer,), _describe(other))
            for other in self._stored.board.all_zones
            if _rank(other) > _rank(proven) and other.net != proven.net
            for fill in other.fills
            if fill.layer == layer
        ]
        now = [one for one in self._poured if one.layers == (layer,) and one.item.net != zone.net]
        return subtract_pours(then, now), subtract_pours(now, then)

    def _find_ceded_area(self, zone: Zone, layer: str, drawn: BaseGeometry) -> BaseGeometry | None:
        """Within a zone of the same net and a higher priority, that zone's settings hold."""
        if is_teardrop(zone):
            return None
        higher = self._outlines.setdefault((zone.net, layer), [])
        overlapping = [outline for outline in higher if outline.intersects(drawn)]
        higher.append(drawn)
        return shapely.union_all(overlapping).buffer(-_OVERLAP) if overlapping else None
