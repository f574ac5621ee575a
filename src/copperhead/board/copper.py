"""Lays the copper of a placed board, or brings it up to date: pours, tracks, then lengths."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import partial

from copperhead.board.blocks.copying import with_shared_routing
from copperhead.board.blocks.stamping import list_pour_corridors, update_stamps, with_stamps
from copperhead.board.blocks.wiring import list_wires
from copperhead.board.chip_supplies import list_bypass_links, list_core_supplies, reserve_under_exposed_pads
from copperhead.board.cooling.pours import (
    cools_on_the_far_side,
    list_cooling_corridors,
    update_cooling,
    with_cooling,
)
from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.job import BoardJob, Revision, Scope, find_stamps, list_pairs, make_power_job
from copperhead.board.memory_buses import list_memory_links
from copperhead.board.power.bootstraps import with_bootstraps
from copperhead.board.power.creepage_bands import with_bands_opened
from copperhead.board.power.pours import with_power_copper
from copperhead.board.power.repair import with_necks_bridged
from copperhead.board.power.update import update_power_copper
from copperhead.board.power.zones import list_corridors
from copperhead.board.rf.shielding import reserve_for_sensitive, route_shielded
from copperhead.board.routing.escape import route_escaped
from copperhead.board.routing.landings import list_landings, route_to_drawings
from copperhead.board.routing.model.corridors import Corridor
from copperhead.board.routing.model.problem import RoutingProblem
from copperhead.board.routing.pairs.tuning import tune_lengths
from copperhead.board.routing.router import route, route_among
from copperhead.board.rules.net_classes import map_board_nets
from copperhead.board.shortfalls import count_faults
from copperhead.board.supply_feeders import list_supply_feeders
from copperhead.board.sync.left_open import route_change
from copperhead.board.sync.planes import without_drafted_copper
from copperhead.board.sync.ripup import (
    rip_up_around,
    rip_up_conflicts,
    with_ripped_widths,
    without_dangling,
    without_loose_ends,
    without_new_stubs,
)
from copperhead.board.sync.stale_fills import has_stale_fills
from copperhead.board.zones.planes import list_plane_layers, with_planes
from copperhead.board.zones.refill import refill_zones
from copperhead.design.analysis.analysis import analyse
from copperhead.design.circuit import NetKind
from copperhead.kicad.pcb.items import Board, BoardPad, PlacedFootprint
from copperhead.kicad.project.rules import Rules

_RIP_UP_REACHES = (3.0, 10.0, math.inf)  # mm round a pad that old tracks shut in


def lay_copper(board: Board, job: BoardJob) -> Board:
    """A warm part is the lesser evil, if its pour on the far side leaves a current no way back."""
    laid = _lay_copper(board, job, cools_far_side=True)
    if not cools_on_the_far_side(laid) or not any(faults := count_faults(laid, job)):
        return laid
    job.progress("The pours for heat are in the way, so the copper is laid again with fewer")
    again = _lay_copper(board, job, cools_far_side=False)
    return again if count_faults(again, job) < faults else laid


def _lay_copper(board: Board, job: BoardJob, cools_far_side: bool) -> Board:
    power, stamps = make_power_job(board, job), find_stamps(board, job)
    stamped = with_stamps(board, stamps, job.rules)
    poured = with_cooling(
        with_power_copper(with_bootstraps(stamped, power), power), power, far_side=cools_far_side
    )
    shared = _share_routing(poured, {ref for stamp in stamps for ref in stamp.poses}, job)
    routed = _route(shared, job)
    if given := ({*list_wires(stamped)} - {*list_wires(board)}) | (
        {*list_wires(shared)} - {*list_wires(poured)}
    ):
        # The router moves none of these, though one may shut a pad in or lead nowhere.
        routed = _unblock(routed, job)
        tidied = without_loose_ends(routed, given.__contains__)
        routed = routed if tidied == routed else refill_zones(tidied, job.rules)
    return _tune(_cross_bands(routed, job), job)


def _share_routing(board: Board, stamped: Set[str], job: BoardJob) -> Board:
    """Pairs, feeds, crystals and nets with local pours are routed for each instance alone."""
    if not (job.circuit.instances and job.copies_routing):
        return board
    reserved, sensitive = reserve_for_sensitive(board, job.circuit)
    sensitive |= {net for pair in list_pairs(board, job) or () for net in pair}
    poured = {zone.net for zone in board.zones if not list_plane_layers(board, zone.net)}

    def route_one(onto: Board, parts: Sequence[PlacedFootprint], fence: Sequence[Corridor]) -> Board:
        # The sensitive nets take part, so that the others leave them a way.
        problem = RoutingProblem(
            onto, job.rules, (), *_plan_routing(onto, job, [*fence, *reserved], sensitive)
        )
        nets = {pad.net for part in parts for pad in part.pads} - poured
        return route_among(problem, parts, nets, job.routing_weights)

    return with_shared_routing(board, job.circuit, job.rules, stamped, sensitive | poured, route_one)


def update_copper(before: Board, arranged: Board, revision: Revision, job: BoardJob) -> Board:
    replaced, routes = revision.changes.replaced, job.scope is not Scope.SYNC
    board = update_stamps(before, arranged, find_stamps(arranged, job), job.rules) if routes else arranged
    board = rip_up_conflicts(before, board, job.rules, replaced, edited=revision.edited, stubs=routes)
    if not routes:
        return board
    changed = _get_copper(board) != _get_copper(before)
    if changed or has_stale_fills(board, job.rules):
        job.progress("Filling the zones")
        board = refill_zones(board, job.rules)
    power, disturbed = make_power_job(board, job), revision.edited or revision.new_constraints
    poured = update_cooling(before, update_power_copper(before, board, power, disturbed), power)
    if repoured := poured != board:
        job.progress("Pouring the heavy paths again")
        board = _tidy(refill_zones(poured, job.rules), job)
    wide = with_ripped_widths(job.rules, before, board)
    has_new_pour = any(not zone.uuid and zone.forbids is None for zone in board.zones)
    if has_new_pour or find_open_connections(board) or list_landings(board):
        board = _route(board, replace(job, rules=wide))
    trimmed = without_new_stubs(before, board) if changed else board
    if trimmed != board or wide != job.rules:  # the stubs or the width may have kept a connection open
        board = board if trimmed == board else refill_zones(trimmed, job.rules)
        board = _route(board, job) if find_open_connections(board) else board
    board = _tune(_cross_bands(_unblock(board, job) if changed or repoured else board, job), job)
    if _get_copper(board) == _get_copper(before) and not revision.edited:
        return board
    board = _tidy(board, job)
    bare = without_drafted_copper(arranged) if repoured else None
    return _lay_again_if_worse(before, board, bare, job) if bare else board


def route_again(board: Board, job: BoardJob) -> Board:
    """Completes a board from which some tracks and vias were taken."""
    return _tidy(_tune(_route(_tidy(refill_zones(board, job.rules), job), job), job), job)


def _lay_again_if_worse(before: Board, board: Board, bare: Board, job: BoardJob) -> Board:
    """Pours that are redone one by one can hem each other in."""
    if not any(faults := count_faults(board, job)) or faults <= count_faults(before, job):
        return board
    job.progress("The new pours fall short, so all copper is laid again")
    again = lay_copper(bare, job)
    return again if count_faults(again, job) < faults else board


def _unblock(board: Board, job: BoardJob) -> Board:
    """Routes again what shuts a pad in, further and further out."""
    for reach in _RIP_UP_REACHES:
        if (missing := find_open_connections(board)) and (freed := rip_up_around(board, missing, reach)):
            job.progress("Routing again what is in the way")
            again = _route(refill_zones(freed, job.rules), job)
            board = again if len(find_open_connections(again)) < len(missing) else board
    return board


def _tidy(board: Board, job: BoardJob) -> Board:
    tidied = without_dangling(board)
    return board if tidied == board else refill_zones(tidied, job.rules)


def _get_copper(board: Board) -> object:
    return board.pads, board.zones, board.tracks, board.vias


def _route(board: Board, job: BoardJob) -> Board:
    def route_hidden(hidden: Board, rules: Rules) -> Board:
        return _route_open(hidden, replace(job, rules=rules))

    routed = route_change(board, job.left_open, job.rules, route_hidden)
    return refill_zones(routed, job.rules) if routed else _route_open(board, job)


def _route_open(board: Board, job: BoardJob) -> Board:
    def route_all(escaped: Board) -> Board:
        return route_shielded(escaped, job.circuit, job.rules, partial(_route_rest, job))

    board = route_to_drawings(
        board, lambda it: route_escaped(it, job.rules, route_all, job.constraints.via_in_pad)
    )
    return with_necks_bridged(board, make_power_job(board, job))


def _route_rest(job: BoardJob, board: Board, reserved: Sequence[Corridor], via_free: Set[str]) -> Board:
    plan, pairs = _plan_routing(board, job, reserved, via_free), list_pairs(board, job)
    return route(board, job.rules, job.progress, job.routing_weights, job.zone_weights, pairs, *plan)


def _plan_routing(
    board: Board, job: BoardJob, reserved: Sequence[Corridor], via_free: Set[str]
) -> tuple[list[Corridor], Set[str], Sequence[Sequence[BoardPad]]]:
    """The corridors, the nets that are to have no vias, and the sets of pads that are joined first."""
    power = make_power_job(board, job)
    bypasses = list_bypass_links(board, job.circuit)
    memories = list(list_memory_links(board, job.circuit))
    via_free = {*via_free, *(ends[0].net for ends in memories)}
    feeders = list(list_supply_feeders(board, analyse(job.circuit), power, bypasses))
    local = [
        # A source's link to its capacitor carries every load, so the feeder makes it.
        *(link for link in bypasses if not any(link[0] in feeder for feeder in feeders)),
        *list_core_supplies(board, job.circuit),
        *memories,
        *feeders,
    ]
    corridors = [
        *reserve_under_exposed_pads(board),
        *list_cooling_corridors(board, power),
        *list_corridors(board, power),
        *list_pour_corridors(board, job.rules),
        *reserved,
    ]
    return corridors, via_free, local


def _cross_bands(board: Board, job: BoardJob) -> Board:
    """Tracks cross a band of creepage only for connections that would stay open otherwise."""
    if (opened := with_bands_opened(board)) == board or not (missing := find_open_connections(board)):
        return board
    again = _route(opened, job)
    return again if len(find_open_connections(again)) < len(missing) else board


def _tune(board: Board, job: BoardJob) -> Board:
    groups, weights = job.constraints.matched_lengths, job.routing_weights.pairs
    return tune_lengths(board, job.rules, list_pairs(board, job), groups, weights)


def add_planes(board: Board, job: BoardJob) -> Board:
    ground, supply = _find_largest_net(board, job, "ground"), _find_largest_net(board, job, "power")
    return with_planes(board, job.rules, ground, supply, job.zone_weights)


def _find_largest_net(board: Board, job: BoardJob, kind: NetKind) -> str:
    names = {
        name for net, name in map_board_nets(board, job.circuit).items() if job.circuit.net[net].kind == kind
    }
    pads = Counter(pad.net for pad in board.pads)
    return max(sorted(names), key=lambda name: pads[name], default="")
