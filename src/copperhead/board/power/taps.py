"""Routes sense tracks: feedback, a shunt's from the inner edges of its pads, and a high-side driver's return.

Needs: the pours' outlines, and no track on the pins that sense.
Ensures: a tap touches its net only at that pad, since rule areas keep all pours off its track. It goes round
switch nodes, inductors and the grounds of output capacitors. One that finds no way is left to the router.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.geometry.measures import find_occupied_area
from copperhead.board.geometry.shapes import build_area, build_pad_shape, build_track_line, locate_pad_centre
from copperhead.board.power.gate_returns import list_gate_returns
from copperhead.board.power.grounds import list_pulsed_grounds
from copperhead.board.power.job import PowerJob
from copperhead.board.power.local_signals import list_local_signals
from copperhead.board.power.octagons import build_octagon, list_tidy_polygons
from copperhead.board.power.zones import build_rings, list_corridors
from copperhead.board.routing.model.corridors import Corridor
from copperhead.board.routing.router import route_nets
from copperhead.board.zones.power_zones import SENSE_AREA
from copperhead.design.circuit import Endpoint
from copperhead.design.demands.model import SenseTap
from copperhead.kicad.pcb.items import Board, BoardPad, Track, Via, Zone

_LANE = 1.5  # mm beyond a shunt's side that pours leave to its sense tracks
_BESIDE = 1.0  # mm from a shunt's first track, within which the second costs nothing more
_ASTRAY = 0.04  # of the router's cost for a corridor, for the second elsewhere
_TILE = 3.0  # mm
_GATE_ASTRAY = 0.12  # the same for a gate's return, which may also run beneath its gate track


@dataclass(frozen=True)
class Tap:
    """A tap as the board has it."""

    kind: str
    ref: str  # of the capacitor, the shunt or the switch
    at: BoardPad
    pins: tuple[BoardPad, ...]
    beside: frozenset[str] = frozenset()  # the nets of the gate drive that it is the return of


def find_taps(board: Board, taps: Sequence[SenseTap]) -> list[Tap]:
    """Finds the taps whose pads the board has, all on one net."""
    pads = {Endpoint(part.ref, pad.number): pad for part in board.footprints for pad in part.pads}
    found = []
    for tap in taps:
        at, pins = pads.get(tap.at), tuple(pads[pin] for pin in tap.pins if pin in pads and pin != tap.at)
        if at and at.net and at.copper_layers and pins and all(pin.net == at.net for pin in pins):
            found.append(Tap(tap.kind, tap.at.ref, at, pins))
    return found


def list_taps(board: Board, job: PowerJob) -> list[Tap]:
    """Lists the taps that are demanded, then the returns of gate drives."""
    returns = (Tap("gate", *each) for each in list_gate_returns(board, job))
    taps = [*find_taps(board, job.demands.taps), *returns]
    return [tap for tap in taps if not job.is_stamped((tap.at, *tap.pins))]


def find_shunt_gaps(board: Board, job: PowerJob) -> dict[tuple[str, str], BaseGeometry]:
    """Finds the strips between the pads of shunts, by which their sense tracks leave, as pours of no net."""
    found: dict[tuple[str, str], BaseGeometry] = {}
    for tap in find_taps(board, job.demands.taps):
        if stub := _build_stub(tap, board, job):
            pads = [build_pad_shape(pad) for pad in _list_pads(board, tap.ref)]
            beyond = shapely.union_all(pads).buffer(job.zone_weights.clearance, 1)
            axis = shapely.LineString([pad.centroid for pad in pads]).difference(beyond)
            strip: BaseGeometry = axis.buffer(max(tap.at.size) / 2, cap_style="flat")
            # It goes on towards the amplifier, and leaves the other side to the current.
            lane = axis.buffer(max(tap.at.size) / 2 + _LANE, cap_style="flat") - strip.buffer(0.01)
            towards = shapely.Point(tap.pins[0].at)
            strip |= min(shapely.get_parts(lane), key=towards.distance, default=strip).buffer(0.02, 1)
            found["", stub.layer] = strip.union(found.get(("", stub.layer), strip))
    return {key: strip for key, strip in found.items() if strip}


def _list_pads(board: Board, ref: str) -> list[BoardPad]:
    return [pad for part in board.footprints if part.ref == ref for pad in part.pads if pad.copper_layers]


def with_taps(board: Board, taps: Sequence[Tap], job: PowerJob) -> Board:
    """Adds the taps' tracks and rule areas."""
    laid: dict[str, list[Track]] = {}
    for tap in taps:
        stubs = [stub for each in taps if (stub := _build_stub(each, board, job))]
        partner = laid.get(tap.ref, []) if tap.kind == "kelvin" else []
        if tap.beside:
            board = route_nets(board, job.rules, tap.beside, job.routing_weights, list_corridors(board, job))
            partner = [track for track in board.tracks if track.net in tap.beside]
        tracks, vias = _route(board, tap, stubs, partner, job)
        if tracks:
            laid[tap.ref] = tracks
            zones = (*board.zones, *_build_rule_areas(board, tap, tracks, vias, job))
            board = replace(board, tracks=(*board.tracks, *tracks), vias=(*board.vias, *vias), zones=zones)
    return board


def _build_stub(tap: Tap, board: Board, job: PowerJob) -> Track | None:
    """From the middle of a shunt's pad to just beyond its inner edge, if there is room for two such."""
    pads = _list_pads(board, tap.ref)
    if tap.kind != "kelvin" or len(pads) != 2 or tap.at.drill:
        return None
    other = pads[pads[0] == tap.at]
    start, towards = locate_pad_centre(tap.at), locate_pad_centre(other)
    width, clearance = job.rules.default.track_width, job.rules.clearance(tap.at.net) + 0.02
    gap = build_pad_shape(tap.at).distance(build_pad_shape(other))
    if gap < 2 * width + 3 * clearance:
        return None
    within = shapely.LineString([start, towards]).intersection(build_pad_shape(tap.at)).length
    share = (within + clearance + width / 2) / math.dist(start, towards)
    x, y = (round(a + (b - a) * share, 4) for a, b in zip(start, towards, strict=True))
    return Track(start, (x, y), width, tap.at.copper_layers[0], tap.at.net)


def _route(
    board: Board, tap: Tap, stubs: list[Track], partner: list[Track], job: PowerJob
) -> tuple[list[Track], list[Via]]:
    """The tap is routed as a net of its own, so that it keeps clear of the rest of its net."""
    net, alias = tap.at.net, f"{tap.at.net}\0sense"
    stub = _build_stub(tap, board, job)
    ends = [replace(pad, net=alias) for pad in tap.pins]
    if stub:
        size = (stub.width, stub.width)
        ends.append(BoardPad("", "", "smd", "circle", stub.end, 0, size, (stub.layer,), alias))
    else:
        ends.append(replace(tap.at, net=alias))
    moved = {*tap.pins, *(() if stub else [tap.at])}
    parts = [
        replace(part, pads=tuple(pad for pad in part.pads if pad not in moved)) for part in board.footprints
    ]
    parts[0] = replace(parts[0], pads=(*parts[0].pads, *ends))
    apart = replace(
        board, footprints=tuple(parts), tracks=(*board.tracks, *(each for each in stubs if each != stub))
    )
    width = max(job.rules.default.track_width, job.find_constraint(net).width or 0)
    width = max(width, job.weights.gate_width) if tap.beside else width
    thin = replace(job.rules.default, track_width=width, clearance=job.rules.clearance(net))
    rules = replace(job.rules, classes={**job.rules.classes, alias: thin})
    corridors = [*_list_detours(board, partner, bool(tap.beside)), *_list_corridors(board, tap, job)]
    routed = route_nets(apart, rules, {alias}, job.routing_weights, corridors)
    if any(link.net == alias for link in find_open_connections(routed)):
        return [], []
    tracks = [replace(track, net=net) for track in routed.tracks if track.net == alias]
    return [*filter(None, [stub]), *tracks], [
        replace(via, net=net) for via in routed.vias if via.net == alias
    ]


def _list_detours(board: Board, partner: list[Track], is_gate: bool) -> Iterator[Corridor]:
    """All but the room beside a shunt's other track or a gate's, so that the two enclose little area."""
    for layer in board.copper_layers if partner and board.extent else ():
        near = (track for track in partner if is_gate or track.layer == layer)
        beside = [build_track_line(track).buffer(_BESIDE, 2) for track in near]
        area = shapely.box(*board.extent or ()).difference(shapely.union_all(beside))
        for piece in _split_along(area, partner) if is_gate else [area]:
            yield Corridor(piece, layer, frozenset(), _GATE_ASTRAY if is_gate else _ASTRAY)


def _split_along(area: BaseGeometry, tracks: list[Track]) -> Iterator[BaseGeometry]:
    """Cuts it into tiles near the tracks: a track is pulled tight through any corridor that it enters."""
    points = shapely.get_coordinates([build_track_line(track).segmentize(_TILE / 2) for track in tracks])
    steps = product((-1, 0, 1), repeat=2)
    cells = sorted({(x // _TILE + dx, y // _TILE + dy) for dx, dy in steps for x, y in points.tolist()})
    tiles = [shapely.box(x * _TILE, y * _TILE, (x + 1) * _TILE, (y + 1) * _TILE) for x, y in cells]
    pieces = (area.difference(shapely.union_all(tiles)), *map(area.intersection, tiles))
    return (piece for piece in pieces if piece.area)


def _list_corridors(board: Board, tap: Tap, job: PowerJob) -> Iterator[Corridor]:
    loops = job.demands.hot_loops if tap.kind == "feedback" else ()
    nodes, coils = {job.names.get(loop.switch_node) for loop in loops}, {loop.inductor for loop in loops}
    noisy = [build_area(zone.rings) for zone in board.zones if zone.net in nodes]
    noisy += [find_occupied_area(part) for part in board.footprints if part.ref in coils]
    # An inner plane shields the far side.
    exposed = board.copper_layers if len(board.copper_layers) == 2 else tap.at.copper_layers
    noise = shapely.union_all(noisy).buffer(job.weights.noise_gap, 2)
    costs = {layer: 1.0 if layer in tap.at.layers else job.weights.far_noise for layer in exposed}
    halo = _build_halo(tap, job)
    grounds = [pad for _, pad in list_pulsed_grounds(board, job)] if loops else []
    # Across a short track, such as that to the feedback pin, it would shut a pad in.
    for layer, line in list_local_signals(board, {tap.at.net}, job.weights.local_signal) if loops else ():
        yield Corridor(build_octagon(line, job.weights.escape), layer, frozenset())
    for corridor in (
        *(
            Corridor(build_octagon(build_pad_shape(pad), job.weights.ground_gap), layer, frozenset())
            for pad in grounds
            for layer in pad.copper_layers
        ),
        *(Corridor(noise, layer, frozenset(), cost) for layer, cost in costs.items()),
        *list_corridors(board, job),
    ):
        yield corridor._replace(area=corridor.area.difference(halo))


def _build_halo(tap: Tap, job: PowerJob) -> BaseGeometry:
    shape = build_pad_shape(tap.at)
    return build_octagon(shape, job.weights.tap_halo) if tap.kind == "feedback" else shape


def _build_rule_areas(
    board: Board, tap: Tap, tracks: list[Track], vias: list[Via], job: PowerJob
) -> Iterator[Zone]:
    gap = job.get_clearance(tap.at.net)
    poured = {layer for zone in board.zones if zone.net == tap.at.net for layer in zone.layers}
    for layer in board.copper_layers:
        own = [track for track in tracks if track.layer == layer]
        shapes = [build_track_line(track).buffer(track.width / 2 + gap, 2) for track in own]
        shapes += [build_octagon(shapely.Point(via.at), via.diameter / 2 + gap) for via in vias]
        shapes += [build_octagon(build_pad_shape(pad), gap) for pad in tap.pins if layer in pad.layers]
        area = shapely.union_all(shapes)
        if layer in tap.at.layers:
            area = area.difference(_build_halo(tap, job))
        for piece in list_tidy_polygons(area) if own or layer in poured else ():
            yield Zone("", "", (layer,), build_rings(piece), SENSE_AREA, frozenset({"copperpour"}))
