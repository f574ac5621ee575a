"""Keeps the router off the connections that a person had left open, while it makes those of a change."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from copperhead.board.geometry.connectivity import Island, find_islands
from copperhead.board.sync.copper import Item
from copperhead.board.sync.nets import find_net_changes
from copperhead.kicad.pcb.items import Board, BoardPad, PlacedFootprint
from copperhead.kicad.project.rules import Rules

# For each pad of a net that was open, the island that it was in.
LeftOpen = Mapping[tuple[str, str, str], tuple[str, int]]


def find_left_open(before: Board, after: Board) -> LeftOpen:
    """Finds the islands of the nets that were open, less the pads that have gone to another net."""
    keys, moved = _name_pads(before), find_net_changes(before, after).moved
    return {
        keys[id(pad)]: (net, number)
        for net, islands in find_islands(before).items()
        if sum(bool(island.pads) for island in islands) > 1
        for number, island in enumerate(islands)
        for pad in island.pads
        if pad not in moved
    }


def route_change(
    board: Board, left_open: LeftOpen, rules: Rules, route: Callable[[Board, Rules], Board]
) -> Board | None:
    """Routes while each island that is to stay apart is a net of its own. None if there is no such island."""
    idle = {f"{one.net} #{number}": one for number, one in enumerate(_find_idle_islands(board, left_open))}
    if not idle:
        return None
    aliases = {id(item): name for name, one in idle.items() for item in (*one.pads, *one.tracks, *one.vias)}
    classes = {**rules.classes, **{name: rules.class_of(one.net) for name, one in idle.items()}}
    hidden = _with_nets(board, lambda item: aliases.get(id(item), item.net))
    routed = route(hidden, replace(rules, classes=classes))
    return _with_nets(routed, lambda item: idle[item.net].net if item.net in idle else item.net)


def _find_idle_islands(board: Board, left_open: LeftOpen) -> Iterator[Island]:
    """Those that the change has neither made nor cut apart, and that no new pad has to reach."""
    keys = _name_pads(board)
    for found in find_islands(board).values() if left_open else ():
        islands = [island for island in found if island.pads]
        origins = [{left_open[key] for p in it.pads if (key := keys[id(p)]) in left_open} for it in islands]
        shares = Counter(origin for each in origins for origin in each)
        new = [island for island, each in zip(islands, origins, strict=True) if not each]
        idle = [
            island
            for island, each in zip(islands, origins, strict=True)
            if each and not island.fills and all(shares[origin] == 1 for origin in each)
        ]
        if new and idle and len(new) + len(idle) == len(islands):
            idle.remove(min(idle, key=lambda island: _measure_gap(island, new)))
        yield from idle


def _measure_gap(island: Island, others: list[Island]) -> float:
    return min(math.dist(a.at, b.at) for a in island.pads for other in others for b in other.pads)


def _name_pads(board: Board) -> dict[int, tuple[str, str, str]]:
    return {id(pad): (part.uuid, pad.uuid, pad.number) for part in board.footprints for pad in part.pads}


def _with_nets(board: Board, net_of: Callable[[Item], str]) -> Board:
    def list_pads(part: PlacedFootprint) -> tuple[BoardPad, ...]:
        return tuple(replace(pad, net=net_of(pad)) for pad in part.pads)

    return replace(
        board,
        footprints=tuple(replace(part, pads=list_pads(part)) for part in board.footprints),
        tracks=tuple(replace(track, net=net_of(track)) for track in board.tracks),
        vias=tuple(replace(via, net=net_of(via)) for via in board.vias),
    )
