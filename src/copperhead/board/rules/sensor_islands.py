"""Parts a sensor of the air from the board's heat: no pour reaches it, and a slot runs along each side.

Needs: placed parts and a closed outline.
Ensures: the area and the slots follow their sensor. A slot is a closed cut-out, clear of every part.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.geometry.measures import find_occupied_area, measure_box
from copperhead.board.geometry.shapes import build_area, build_outline_shape, list_polygons
from copperhead.board.rules.part_areas import with_part_areas
from copperhead.design.analysis.parts.roles import Role, infer_role_from_prefix
from copperhead.design.demands.model import Demands
from copperhead.design.intent.layout_schema import LayoutIntent, find_nets
from copperhead.geometry import Box, merge_boxes
from copperhead.kicad.pcb.items import EDGE, Board, Graphic, PlacedFootprint, Zone

NAME = "copperhead sensor "

# In mm, and model-written. Sensirion's design guide advises slots and little copper.
MOAT = 3.0  # round the sensor and its capacitor, with no pour and no other part
_SLOT = 1.2  # wide; low-price fabs mill from 1 mm
_SHORE = 0.5  # from the courtyards to a slot
_WEB = 1.5  # of board that stays between a slot and any other edge
_SHORTEST_SLOT = 3.0
_BESIDE = 1.0  # a capacitor this near shares the island
_WIDEST_LEAD = 0.6  # a wider track is there for a current
_LINE_WIDTH = 0.05


def list_air_sensors(demands: Demands, constraints: LayoutIntent) -> list[str]:
    """Lists the temperature sensors, less those that `near` ties to a part which they are there to watch."""
    ties = [(near.part, near.pin.partition(".")[0]) for near in constraints.near]
    watching = {
        ref
        for tie in ties
        for ref, other in (tie, tie[::-1])
        if infer_role_from_prefix(other) is not Role.CAPACITOR
    }
    return [ref for ref in demands.temperature_sensors if ref not in watching]


def is_on_surface(sensor: PlacedFootprint) -> bool:
    """Tells whether it lies on the board. One on leads stands clear of the board's heat as it is."""
    return not any(pad.type == "thru_hole" for pad in sensor.pads)


def with_sensor_islands(
    board: Board, sensors: Collection[str], placed: frozenset[str], own_outline: bool
) -> Board:
    """Isolates the sensors that were just `placed`. Only an outline that the engine drew gets slots."""

    def build(part: PlacedFootprint) -> Zone | None:
        if part.ref not in sensors or not is_on_surface(part):
            return None
        left, top, right, bottom = (round(at, 3) for at in _find_island(part, board).grown(MOAT))
        corners = (left, top), (right, top), (right, bottom), (left, bottom)
        return Zone("", "", board.copper_layers, (corners,), forbids=frozenset({"copperpour"}))

    areas = _list_areas(board)
    board = with_part_areas(board, placed, NAME, build)
    return _with_slots(board, areas) if own_outline else board


def with_thin_leads(board: Board, width: float, constraints: LayoutIntent) -> Board:
    """Narrows the new tracks that lead to each sensor, since a supply's usual width carries heat in."""
    areas = {zone.name: build_area(zone.rings) for zone in board.zones if zone.name.startswith(NAME)}
    for sensor in (part for part in board.footprints if NAME + part.ref in areas):
        area, island = areas[NAME + sensor.ref], _find_island(sensor, board)
        nets = {pad.net for pad in sensor.pads}
        nets -= {net for name in constraints.nets for net in find_nets(name, nets)}
        nets -= {p.net for p in board.pads if shapely.contains_xy(area, *p.at) and not island.holds(p.at)}
        wide = [t for t in board.tracks if t.net in nets and not t.uuid and width < t.width <= _WIDEST_LEAD]
        leads = {t for t in wide if area.contains(shapely.LineString([t.start, t.end]).centroid)}
        tracks = (replace(track, width=width) if track in leads else track for track in board.tracks)
        thin = replace(board, tracks=tuple(tracks))
        if leads and len(find_open_connections(thin)) <= len(find_open_connections(board)):
            board = thin
    return board


def list_moats(board: Board) -> list[Box]:
    """Lists the board to keep free round each sensor, unless its capacitor has yet to find a place there."""
    islands = ((_find_island(part, board), measure_box(part)) for part in list_isolated(board))
    return [island.grown(MOAT) for island, own in islands if island != own]


def list_isolated(board: Board) -> list[PlacedFootprint]:
    """Lists the sensors that have an area."""
    names = {zone.name for zone in board.zones}
    return [part for part in board.footprints if NAME + part.ref in names]


def find_slots(board: Board, areas: list[BaseGeometry] | None = None) -> list[shapely.Polygon]:
    """Finds the cut-outs within the sensors' areas, or within these."""
    areas = _list_areas(board) if areas is None else areas
    rings = (ring for piece in list_polygons(build_outline_shape(board)) for ring in piece.interiors)
    return [shapely.Polygon(ring) for ring in rings if any(area.covers(ring) for area in areas)]


def without_slots(board: Board, slots: list[shapely.Polygon]) -> Board:
    """Closes these cut-outs."""
    old = shapely.union_all(slots).buffer(_LINE_WIDTH)
    kept = (g for g in board.graphics if g.layer != EDGE or not old.covers(shapely.MultiPoint(g.points)))
    return replace(board, graphics=tuple(kept))


def _list_areas(board: Board) -> list[BaseGeometry]:
    return [build_area(zone.rings) for zone in board.zones if zone.name.startswith(NAME)]


def _find_island(sensor: PlacedFootprint, board: Board) -> Box:
    own, nets = measure_box(sensor), {pad.net for pad in sensor.pads}
    capacitors = (
        measure_box(part)
        for part in board.footprints
        if infer_role_from_prefix(part.ref) is Role.CAPACITOR and {pad.net for pad in part.pads} <= nets
    )
    return merge_boxes([own, *filter(own.grown(_BESIDE).overlaps, capacitors)])


def _with_slots(board: Board, earlier_areas: list[BaseGeometry]) -> Board:
    sensors = list_isolated(board)
    if not sensors and not earlier_areas:
        return board
    holes = find_slots(board, earlier_areas)
    old = shapely.union_all(holes).buffer(_LINE_WIDTH)
    cut, slots = without_slots(board, holes), []
    for sensor in sensors:
        for slot in _list_slots(_find_island(sensor, board), cut):
            points = tuple((round(x, 6), round(y, 6)) for x, y in slot.exterior.coords)
            cut = replace(cut, graphics=(*cut.graphics, Graphic(EDGE, points, _LINE_WIDTH)))
            slots.append(slot)
    return board if len(slots) == len(holes) and all(map(old.covers, slots)) else cut


def _list_slots(island: Box, board: Board) -> Iterator[shapely.Polygon]:
    """They run inward from the nearest edge, so that heat has only the tongue between them to come by."""
    if not (extent := board.extent):
        return
    gaps = [round(abs(a - b), 2) for a, b in zip(island, extent, strict=True)]
    sides, ends = island.grown(_SHORE + _SLOT / 2), island.grown(MOAT - _SLOT)
    if min(gaps[1::2]) <= min(gaps[::2]):
        lines = [((x, ends.top), (x, ends.bottom)) for x in sides[::2]]
    else:
        lines = [((ends.left, y), (ends.right, y)) for y in sides[1::2]]
    parts = shapely.union_all([find_occupied_area(part) for part in board.footprints])
    room = build_outline_shape(board).buffer(-_WEB - _SLOT / 2).difference(parts.buffer(_SLOT / 2 + 0.2))
    for line in lines:
        runs = shapely.get_parts(shapely.LineString(line).intersection(room))
        run = max(runs, key=lambda run: run.length, default=None)
        if run is not None and run.length + _SLOT >= _SHORTEST_SLOT:
            yield shapely.LineString([(round(x, 2), round(y, 2)) for x, y in run.coords]).buffer(_SLOT / 2, 8)
