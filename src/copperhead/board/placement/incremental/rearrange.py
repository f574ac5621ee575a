"""Brings a placement in line with changed constraints, and finds room for parts that have none.

Needs: a closed outline.
Ensures: a part has moved only if it broke a constraint, stood where one of these now does, stood at an edge
that has moved, or serves such a part. What cannot be met is left as it was, and what has no room is parked.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from copperhead.board.constraints.checked_board import Misplacement
from copperhead.board.constraints.violations import breaks_outline, find_misplacements
from copperhead.board.geometry.measures import find_occupied_area
from copperhead.board.geometry.notches import with_gaps_closed
from copperhead.board.placement.incremental.copies import continue_rows
from copperhead.board.placement.incremental.fitting import NONE, NUDGE, Fitter, Refs, with_parts, without
from copperhead.board.placement.incremental.outlines import list_allowed_outlines, redraw
from copperhead.board.placement.incremental.parking import park
from copperhead.board.placement.incremental.search import Search
from copperhead.board.placement.incremental.shoving import shove
from copperhead.board.placement.placer import NoRoomError
from copperhead.board.rules.keep_outs import with_keep_outs
from copperhead.board.rules.sensor_islands import find_slots, without_slots
from copperhead.board.sync.moves import find_moves
from copperhead.kicad.pcb.items import Board, PlacedFootprint

_OUTLINES_TRIED = 2
_WORTH_TRYING = 0.7  # of the upheaval of a way that has been found
_MOST_SINGLY = 6  # constraints that are tried one by one, where they cannot be met together


class Rearranged(NamedTuple):
    board: Board  # without the parked parts
    parked: tuple[PlacedFootprint, ...]


def rearrange(
    board: Board, unplaced: Refs, added: Refs, fitter: Fitter, *, obey: bool, own_outline: bool
) -> Rearranged:
    """Places the `unplaced` parts, of which the `added` are new. With `obey`, misplaced ones move too."""
    waiting = [part for part in board.footprints if part.ref in unplaced]
    rest = without(with_gaps_closed(without(board, added), without(board, added), unplaced), unplaced)
    rest = with_keep_outs(rest, fitter.constraints)
    if obey and own_outline and breaks_outline(rest, fitter.constraints):
        rest = _change_outline(rest, fitter)
    may_grow = own_outline and not fitter.constraints.outline
    rest = continue_rows(rest, [part for part in waiting if part.ref in added], fitter, may_grow)
    waiting = [part for part in waiting if all(part.uuid != other.uuid for other in rest.footprints)]
    placed, left = _place_waiting(rest, waiting, added, fitter, may_grow)
    if left and own_outline and (slots := find_slots(rest)):
        # A sensor's slots are in the way, and keep it from moving. They are cut anew where there is room.
        again = _place_waiting(without_slots(rest, slots), waiting, added, fitter, may_grow)
        placed, left = min((placed, left), again, key=lambda way: len(way[1]))
    if obey:
        placed = _move_misplaced(placed, fitter, may_grow)
    order = {part.uuid: index for index, part in enumerate(board.footprints)}
    placed = replace(placed, footprints=tuple(sorted(placed.footprints, key=lambda part: order[part.uuid])))
    return Rearranged(placed, tuple(park(placed, left, added)))


def _change_outline(board: Board, fitter: Fitter) -> Board:
    """Lays the new outline where it disturbs least. The board is as it was if the parts do not fit on it."""
    assert board.extent
    ties, ways = fitter.ties, []
    bare = without(board, ties.fiducials)  # they are added again at the new corners
    for outline in list_allowed_outlines(board.extent, fitter.constraints):
        way = redraw(bare, outline, fitter)
        misplaced = _choose_movers(find_misplacements(way.board, fitter.constraints), fitter, 0)
        movers = way.movers | ties.add_followers(ties.add_grid_mates(misplaced))
        if movers <= ties.movable:
            ways.append(way._replace(movers=movers))
    ways.sort(key=lambda way: ties.measure_upheaval(way.movers | way.shifted))

    def fit(yielding: Refs) -> Iterator[Board]:
        for way in ways[:_OUTLINES_TRIED]:
            with suppress(NoRoomError):
                yield fitter.fit(way.board, way.movers, yielding, way.shifted)

    def push() -> Iterator[Board]:
        for shoved in filter(None, (shove(bare, way.board, fitter) for way in ways[:_OUTLINES_TRIED])):
            if fitter.count_misplacements(mended := _move_misplaced(shoved, fitter, False)) <= count:
                yield mended

    count = fitter.count_misplacements(bare)
    found = [*islice(fit(NONE), 1), *islice(push(), 1)]
    found = found or [*islice(chain(*map(fit, fitter.list_yielding())), 1)]
    return min(
        found, key=lambda each: sum(move.distance + NUDGE for move in find_moves(bare, each)), default=board
    )


def _place_waiting(
    board: Board, waiting: list[PlacedFootprint], added: Refs, fitter: Fitter, may_grow: bool
) -> tuple[Board, list[PlacedFootprint]]:
    """The board grows before a neighbour makes way. Of parts that do not all fit, the largest is left."""
    waiting = sorted(waiting, key=lambda part: find_occupied_area(part).area)
    left: list[PlacedFootprint] = []
    while waiting:
        refs = Refs(part.ref for part in waiting)
        movers = refs | fitter.ties.add_followers(refs - added)
        search = Search(with_parts(board, waiting), movers, fitter, fitter.count_misplacements(board))
        small, most = fitter.list_yielding()
        if not (search.fit() or (may_grow and search.grow())):
            _ = search.fit(small) or (may_grow and search.grow_most(small)) or search.fit(most)
        if search.best:
            return search.best, left
        if singly := fitter.without_layouts(movers):
            fitter = singly
            continue
        left.append(next((part for part in reversed(waiting) if part.ref in search.blamed), waiting[-1]))
        waiting.remove(left[-1])
    return board, left


def _move_misplaced(board: Board, fitter: Fitter, may_grow: bool) -> Board:
    """All at once, since two parts may have to change places, and then what is left one by one."""
    faults = find_misplacements(board, fitter.constraints)
    board = _mend(board, faults, fitter, may_grow)
    for fault in faults[:_MOST_SINGLY] if len(faults) > 1 else ():
        if fault in find_misplacements(board, fitter.constraints):
            board = _mend(board, [fault], fitter, False)
    return board


def _mend(board: Board, faults: list[Misplacement], fitter: Fitter, may_grow: bool) -> Board:
    """Neighbours make way before the board grows."""
    count, options = fitter.count_misplacements(board), dict.fromkeys(_list_options(faults, fitter))
    goal = count - sum(not fitter.ties.movable.isdisjoint(fault.refs) for fault in faults)
    searches = [Search(board, movers, fitter, goal) for movers in options if movers]

    def measure(result: Board) -> int:
        return fitter.ties.measure_upheaval(move.ref for move in find_moves(board, result))

    least = math.inf
    for search in searches:
        is_promising = fitter.ties.measure_upheaval(search.movers) < _WORTH_TRYING * least
        if is_promising and any(map(search.fit, (NONE, *fitter.list_yielding()))):
            least = min(least, measure(search.best or board))
    if may_grow and searches and least == math.inf and not searches[0].grow():
        searches[-1].grow_most(fitter.list_yielding()[1])
    results = [board, *filter(None, (search.best for search in searches))]
    return min(results, key=lambda each: (fitter.count_misplacements(each), measure(each)))


def _list_options(faults: list[Misplacement], fitter: Fitter) -> Iterator[Refs]:
    """The sets of parts whose move might mend the faults, the smallest first."""
    ties, first = fitter.ties, _choose_movers(faults, fitter, 0)
    if all(fault.off_grid for fault in faults):
        yield ties.add_followers(first)
    yield ties.add_followers(ties.add_grid_mates(first))
    yield ties.add_followers(ties.add_grid_mates(_choose_movers(faults, fitter, -1)))
    yield ties.add_followers(ties.add_grid_mates(ties.add_counterparts(first)))


def _choose_movers(faults: list[Misplacement], fitter: Fitter, rank: int) -> Refs:
    """For each fault, the part that is easiest to move, or with a `rank` of -1 the hardest."""
    ties = fitter.ties
    choices = ([ref for ref in fault.refs if ref in ties.movable] for fault in faults)

    def measure(ref: str) -> int:
        return ties.measure_upheaval(ties.add_followers(ties.add_grid_mates({ref})))

    return Refs(sorted(refs, key=measure)[rank] for refs in choices if refs)
