"""Finds room for a few parts among those that are placed.

Ensures: a part moves only if it was asked to, or if one that was now stands on it, or if it serves such a
part. None that is held moves.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace

from copperhead.board.blocks.stamps import carry_pose
from copperhead.board.constraints.violations import find_misplacements
from copperhead.board.geometry.notches import with_gaps_closed, with_notches
from copperhead.board.geometry.shapes import build_outline_shape
from copperhead.board.placement.incremental.misfits import Ties, find_cut_off, find_off_board, find_overlapped
from copperhead.board.placement.placer import NoRoomError, place
from copperhead.board.placement.weights import DEFAULT_WEIGHTS
from copperhead.board.sync.unplaced import is_beside
from copperhead.design.circuit import Circuit
from copperhead.design.demands.model import Demands
from copperhead.design.intent.layout_checks import without_parts
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.geometry import Point
from copperhead.kicad.pcb.footprint_placing import Move, move_footprint
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Pose, Track
from copperhead.kicad.project.rules import Rules

NUDGE = 2.0  # mm that a part may move without what serves it

_ROUNDS = 3  # of parts that make way for those that made way
# A part that yields is priced as a mark, so covering one has to cost more than any detour.
# Among placed parts the nets say where one belongs. Its group may be spread over the whole board.
_WEIGHTS = replace(
    DEFAULT_WEIGHTS,
    hidden_mark=20.0,
    subsystem_pull=0.1,
    narrow_aisle=0.0,
    starts=4,
    tighter_tries=((0.3, True, 0.5),),
)
_PROBE = replace(_WEIGHTS, tighter_tries=())

Refs = frozenset[str]
NONE: Refs = frozenset()


class Fitter:
    def __init__(
        self,
        ties: Ties,
        circuit: Circuit,
        constraints: LayoutIntent,
        rules: Rules,
        demands: Demands,
        homes: Mapping[str, Point] | None = None,
    ) -> None:
        """`homes` has the places that some parts should stay near."""
        self.ties, self.constraints, self._homes = ties, constraints, homes
        self.edge_clearance = rules.limits.min_copper_edge_clearance
        self.circuit, self.rules, self.demands = circuit, rules, demands

    def fit(
        self, board: Board, movers: Refs, yielding: Refs = NONE, shifted: Refs = NONE, quick: bool = False
    ) -> Board:
        """Places the `movers`, or raises NoRoomError. They may take the places of `yielding` parts.

        `shifted` parts have been moved already, and whatever they stand on makes way too.
        """
        settled, asked, start = shifted - movers, movers, board
        movers |= self._evict(without(board, movers), settled, asked or shifted)
        for turn in range(_ROUNDS):
            try:
                board = self._place(board, movers, NONE if turn else yielding - movers - settled, quick)
            except NoRoomError:
                if not turn:
                    raise
                try:
                    board = self._place(board, movers, yielding - movers - settled, quick)
                except NoRoomError:
                    break
            settled |= movers
            if not (movers := self._evict(board, settled, asked)):
                return self._restore(start, board, settled - shifted)
        raise NoRoomError(asked or shifted)

    def without_layouts(self, movers: Refs) -> Fitter | None:
        """Gives one that places these parts singly, if a block's layout would hold them together."""
        instances = self.circuit.instances
        if not any(each.layout and movers >= {*each.parts.values()} for each in instances):
            return None
        circuit = replace(self.circuit, instances=())
        return Fitter(self.ties, circuit, self.constraints, self.rules, self.demands, self._homes)

    def list_yielding(self) -> tuple[Refs, Refs]:
        """Lists the parts that may make way, first and last. Those of a hot loop never do."""
        loops = self.demands.hot_loops
        kept = {ref for loop in loops for ref in (*loop.capacitors[:1], loop.inductor)}
        kept |= {ends[0].ref for loop in loops for part in loop.parts for ends in part if ends}
        small, most = self.ties.list_yielding()
        return small - kept, most - kept

    def count_misplacements(self, board: Board) -> int:
        """Counts what the parts on the board break of the constraints."""
        return len(find_misplacements(board, self.constraints))

    def _evict(self, board: Board, settled: Refs, blamed: Refs) -> Refs:
        covered = find_overlapped(board, settled, self.rules)
        if not covered <= self.ties.movable - self.constraints.fixed.keys():
            raise NoRoomError(blamed)
        return self.ties.add_followers(self.ties.add_grid_mates(covered)) - settled

    def _place(self, board: Board, movers: Refs, yielding: Refs, quick: bool) -> Board:
        board = without(board, movers & self.ties.fiducials)  # they are added again where there is room
        there = {part.ref for part in board.footprints}
        if not (movers := movers & there):
            return board
        constraints = without_parts(self.constraints, self.circuit.part.keys() - there)
        lifted = replace(with_gaps_closed(board, board, movers), tracks=self._keep_tracks(board, movers))
        weights = _PROBE if quick else _WEIGHTS
        placed = place(
            lifted,
            movers,
            self.circuit,
            constraints,
            self.rules,
            0,
            weights,
            self.demands,
            yielding,
            homes=self._homes,
        )
        placed = with_notches(replace(placed, tracks=board.tracks), movers)
        # The placer trusts a place that a constraint gives. Only on an exact outline is its author in charge.
        given = {
            ref
            for grid in constraints.grids
            for ref in grid.parts
            if constraints.edges.keys().isdisjoint(grid.parts)
        }
        given |= set() if constraints.outline else constraints.fixed.keys()
        if off := find_off_board(placed, movers & given, self.edge_clearance):
            raise NoRoomError(off)
        return placed

    def _keep_tracks(self, board: Board, movers: Refs) -> tuple[Track, ...]:
        """Without those that join only the movers and one more part, since these are routed again anyway."""
        staying = Counter(
            net for p in board.footprints if p.ref not in movers for net in {a.net for a in p.pads}
        )
        return tuple(track for track in board.tracks if staying[track.net] > 1)

    def _restore(self, before: Board, after: Board, moved: Refs) -> Board:
        """What serves a moved part takes its old place beside it, or stays if that was only nudged."""
        was, now = ({part.ref: part for part in each.footprints} for each in (before, after))
        outline, ties = build_outline_shape(before), self.ties
        known = {ref for ref in moved & now.keys() if not is_beside(was[ref], outline)}
        served = {ref: head for ref in sorted(known) if (head := ties.find_head(ref, known))}
        for head in dict.fromkeys(served.values()):
            old, new = was[head].pose, now[head].pose
            group = [was[ref] for ref in served if served[ref] == head]
            ways = [group] if _is_nudge(old, new) and head not in ties.in_grids else []
            ways += [[_carry(part, Move(old, new)) for part in group]] if old.back == new.back else []
            trials = (with_parts(after, parts) for parts in ways)
            after = next((trial for trial in trials if self._is_sound(after, trial, group)), after)
        return after

    def _is_sound(self, board: Board, trial: Board, changed: list[PlacedFootprint]) -> bool:
        refs = {part.ref for part in changed}
        return not (
            find_overlapped(trial, refs, self.rules)
            or find_cut_off(board, trial, self.edge_clearance, refs)
            or self.count_misplacements(trial) > self.count_misplacements(board)
        )


def without(board: Board, refs: Set[str]) -> Board:
    """Takes parts off the board."""
    return replace(board, footprints=tuple(part for part in board.footprints if part.ref not in refs))


def with_parts(board: Board, parts: Iterable[PlacedFootprint]) -> Board:
    """Puts parts in the place of those with their uuids, or else adds them."""
    new = {part.uuid: part for part in parts}
    kept = [new.pop(part.uuid, part) for part in board.footprints]
    return replace(board, footprints=(*kept, *new.values()))


def _is_nudge(old: Pose, new: Pose) -> bool:
    return old[1:] == new[1:] and math.dist(old.at, new.at) <= NUDGE


def _carry(part: PlacedFootprint, move: Move) -> PlacedFootprint:
    return move_footprint(part, carry_pose(part.pose, move))
