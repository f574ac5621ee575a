"""Measures the links on the routed board, and adds copper where one falls short.

Needs: a routed and filled board.
Ensures: no more connections are open than before. A link that a track had to cross, or that found too little
room, gets a second pour round or beneath what is in its way, if that helps. Only poured nets are touched.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from copperhead.board.geometry.connectivity import find_open_connections, find_stranded_copper
from copperhead.board.physics.ampacity import compute_section
from copperhead.board.power.job import PowerJob
from copperhead.board.power.links import Link, plan_links
from copperhead.board.power.pours import find_heaviest, plan_pours
from copperhead.board.power.via_arrays import with_via_arrays
from copperhead.board.zones.power_zones import recognise_power_zone
from copperhead.board.zones.refill import collect_copper, refill_zones
from copperhead.board.zones.zone_filler import compute_fills
from copperhead.design.circuit import Endpoint
from copperhead.kicad.pcb.items import Board, Via

_GAIN = 0.7  # of the shortfall, that may be left for the added copper to be worth its room


def with_necks_bridged(board: Board, job: PowerJob) -> Board:
    """Adds the pours that help."""
    links, measured = _list_links(board, job)
    if not (short := _measure_shortfalls(board, measured, job)):
        return board
    eager = replace(
        job, weights=replace(job.weights, may_double=0, solid_amps=0, loop_via=0, spread=1, spare=0)
    )
    pours = plan_pours(board, [replace(link, in_loop=False) for link in short], find_heaviest(links), eager)
    mended = with_via_arrays(board, pours.trunks, pours.areas, pours.doubled, job)
    mended = refill_zones(replace(mended, zones=mended.zones + pours.zones), job.rules)
    is_better = sum(_measure_shortfalls(mended, measured, job).values()) < _GAIN * sum(short.values())
    is_whole = len(find_open_connections(mended)) <= len(find_open_connections(board))
    if not (is_better and is_whole):
        return board
    # The new pour may have taken the only way to a scrap of ground, and to its stitching vias.
    if stranded := _find_stranded(mended, job) - _find_stranded(board, job):
        vias = tuple(via for via in mended.vias if via not in stranded or via.uuid)
        return refill_zones(replace(mended, vias=vias), job.rules)
    return mended


def list_narrow_links(board: Board, job: PowerJob) -> list[Link]:
    """Lists the poured links that are too narrow or too warm."""
    return list(_measure_shortfalls(board, _list_links(board, job)[1], job))


def _list_links(board: Board, job: PowerJob) -> tuple[list[Link], list[Link]]:
    """All of them, and the heavy ones of poured nets."""
    poured = {zone.net for zone in board.zones if recognise_power_zone(zone)}
    links = plan_links(board, job) if poured else []
    return links, [link for link in links if link.net in poured and link.amps >= job.weights.heavy]


def _find_stranded(board: Board, job: PowerJob) -> set[Via]:
    """The vias that lead to no pad."""
    stranded = find_stranded_copper(collect_copper(board, compute_fills(board, job.rules)))
    return {one.item for each in stranded for one in each if isinstance(one.item, Via)}


def _measure_shortfalls(board: Board, links: Sequence[Link], job: PowerJob) -> dict[Link, float]:
    """By what share each link that is too narrow or too warm misses its aim."""
    if not links:
        return {}
    from copperhead.board.physics.conduction import BoardCopper, NotMeasured  # scipy is slow to load

    pins = (Endpoint(end.ref, pad.number) for link in links for end in link.ends for pad in end.pads)
    copper, found = BoardCopper(board, pins), {}
    for link in links:
        source, sink = (end.pads for end in link.ends)
        try:
            way = copper.mesh_net(source).measure([(source, sink, link.amps)])
        except NotMeasured:
            continue
        needed = job.weights.mended_neck * compute_section(link.amps)
        shares = way.rise / job.weights.mended_rise, needed / way.narrowest.section if way.narrowest else 0.0
        if max(shares) > 1:
            found[link] = max(shares) - 1
    return found
