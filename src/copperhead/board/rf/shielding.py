"""What the engine does for antenna feeds and crystals, before the router and after it.

Needs: placed parts, and the planes.
Ensures: only a feed or a crystal with an open connection gets new copper; a finished one stays as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace

import shapely

from copperhead.board.geometry.connectivity import find_islands, find_open_connections
from copperhead.board.geometry.shapes import build_track_shape, list_polygons
from copperhead.board.rf import launches
from copperhead.board.rf.corridors import reserve_for_crystal, reserve_for_feed
from copperhead.board.rf.feeds import with_straight_feed
from copperhead.board.rf.fences import with_fence, with_guard_ring
from copperhead.board.rf.parts import Feed, SensitiveNets, get_reference_layer, list_crystals, list_feeds
from copperhead.board.rf.weights import RF_WEIGHTS, RfWeights
from copperhead.board.routing.model.corridors import Corridor
from copperhead.board.zones.refill import refill_zones
from copperhead.design.circuit import Circuit
from copperhead.kicad.pcb.items import Board, Zone
from copperhead.kicad.project.rules import Rules

_BAR = "copperhead: under the feed"

Router = Callable[[Board, Sequence[Corridor], Set[str]], Board]  # the nets are to have no vias


def reserve_for_sensitive(
    board: Board, circuit: Circuit, weights: RfWeights = RF_WEIGHTS
) -> tuple[list[Corridor], set[str]]:
    """Gives the corridors of the feeds and the crystals, and their nets, which are to have no vias."""
    feeds, crystals = list_feeds(board, circuit), list_crystals(board, circuit)
    corridors = [each for feed in feeds for each in reserve_for_feed(board, feed, weights)]
    corridors += [each for crystal in crystals for each in reserve_for_crystal(board, crystal, weights)]
    return corridors, {net for each in (*feeds, *crystals) for net in each.nets}


def route_shielded(
    board: Board, circuit: Circuit, rules: Rules, route: Router, weights: RfWeights = RF_WEIGHTS
) -> Board:
    """Draws the feeds, has the rest routed around them and the crystals, and adds their ground vias."""
    feeds, crystals = list_feeds(board, circuit), list_crystals(board, circuit)
    open_feeds = [feed for feed in feeds if _is_open(board, feed)]
    open_crystals = [crystal for crystal in crystals if _is_open(board, crystal)]
    board = launches.with_port_clearances(board, rules, feeds, open_feeds, weights)
    for feed in open_feeds:
        board = with_straight_feed(launches.with_solid_grounds(board, feed, weights), rules, feed)
        if not _is_open(board, feed):
            board = with_fence(board, rules, feed, weights, unrouted=True)
    corridors, via_free = reserve_for_sensitive(board, circuit, weights)
    bars = [bar for feed in feeds for bar in _bar_tracks_beneath(board, feed, weights)]
    board = route(replace(board, zones=(*board.zones, *bars)), corridors, via_free)
    board = replace(board, zones=tuple(zone for zone in board.zones if zone.name != _BAR))
    if bars and find_open_connections(board):  # a cut under the feed is the lesser fault
        board = route(board, corridors, via_free)
    return _with_ground_vias(board, rules, open_feeds, open_crystals, weights)


def _bar_tracks_beneath(board: Board, feed: Feed, weights: RfWeights) -> Iterator[Zone]:
    """A corridor alone would be crossed, as the way round a feed leads round its radio too."""
    line = shapely.union_all([build_track_shape(track) for track in board.tracks if track.net in feed.nets])
    for piece in list_polygons(line.buffer(weights.margin, quad_segs=2)):
        ring = tuple((x, y) for x, y in piece.exterior.coords[:-1])
        yield Zone("", "", (get_reference_layer(board, feed.layer),), (ring,), _BAR, frozenset({"tracks"}))


def _with_ground_vias(
    routed: Board, rules: Rules, feeds: list[Feed], crystals: list[SensitiveNets], weights: RfWeights
) -> Board:
    board = routed
    for feed in feeds:
        board = with_fence(board, rules, feed, weights)
    for crystal in crystals:
        board = with_guard_ring(board, rules, crystal, weights)
    grounds = {each.ground for each in (*feeds, *crystals)}
    pierced = any(zone.fills and {zone.net} != grounds for zone in board.zones)
    return refill_zones(board, rules) if pierced and board.vias != routed.vias else board


def without_stale_clearances(board: Board, circuit: Circuit, rules: Rules) -> Board:
    """Takes out the rule areas of ports that are gone."""
    return launches.with_port_clearances(board, rules, list_feeds(board, circuit), (), RF_WEIGHTS)


def _is_open(board: Board, each: SensitiveNets) -> bool:
    islands = find_islands(_keep_nets(board, each.nets))
    return any(sum(bool(island.pads) for island in islands.get(net, ())) > 1 for net in each.nets)


def _keep_nets(board: Board, nets: tuple[str, ...]) -> Board:
    """Finding the islands of the whole board would take far longer."""
    return Board(
        board.copper_layers,
        tuple(part for part in board.footprints if any(pad.net in nets for pad in part.pads)),
        tuple(track for track in board.tracks if track.net in nets),
        tuple(via for via in board.vias if via.net in nets),
        tuple(zone for zone in board.zones if zone.net in nets),
    )
