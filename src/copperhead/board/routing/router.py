"""Routes what is open on a board, and fills its pours.

Ensures: all that the board had is still there, and nothing that is added breaks a rule. A connection that
cannot be made is left open. The same board and rules give the same result.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import shapely

from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.jit import report_compilation
from copperhead.board.physics.packages import find_thermal_pads
from copperhead.board.routing.clearance_check import find_violating_paths
from copperhead.board.routing.finishing.finisher import finish
from copperhead.board.routing.model.corridors import Corridor
from copperhead.board.routing.model.grid import RoutingGrid
from copperhead.board.routing.model.net_tasks import NetTask, find_tasks
from copperhead.board.routing.model.paths import RoutedPath
from copperhead.board.routing.model.problem import RoutingProblem, find_unrouted_pads, list_routable_nets
from copperhead.board.routing.model.terminals import ZoneTerminal
from copperhead.board.routing.model.workspace import RoutingState
from copperhead.board.routing.optimizer.pull_tight import tighten
from copperhead.board.routing.optimizer.redundant_tracks import (
    find_covered_tracks,
    find_dangling_vias,
    find_redundant_paths,
)
from copperhead.board.routing.optimizer.reroute import reroute
from copperhead.board.routing.pairs.precedence import route_pairs_first
from copperhead.board.routing.search.costs import CostModel, estimate_wirelength
from copperhead.board.routing.search.negotiation import NegotiationBudget, negotiate
from copperhead.board.routing.search.net_router import NetRouter
from copperhead.board.routing.weights import ROUTING_WEIGHTS, RoutingWeights
from copperhead.board.zones.refill import read_fills, refill_zones
from copperhead.board.zones.stitching import stitch_zones
from copperhead.board.zones.thermal_vias import with_thermal_vias
from copperhead.board.zones.weights import ZONE_WEIGHTS, ZoneWeights
from copperhead.board.zones.zone_filler import FilledArea, compute_fills
from copperhead.kicad.pcb.items import BACK, FRONT, Board, BoardPad, PlacedFootprint
from copperhead.kicad.project.rules import Rules


def route(
    board: Board,
    rules: Rules,
    progress: Callable[[str], None] = lambda _: None,
    weights: RoutingWeights = ROUTING_WEIGHTS,
    zone_weights: ZoneWeights = ZONE_WEIGHTS,
    pairs: Sequence[tuple[str, str]] | None = None,
    corridors: Sequence[Corridor] = (),
    via_free: Collection[str] = (),
    local: Sequence[Sequence[BoardPad]] = (),
) -> Board:
    """Routes the board's open connections, then fills and stitches its zones.

    Each `local` set of pads is joined first, and on its own layer if that can be done.
    """
    if not (nets := set(list_routable_nets(board))) or not board.copper_layers:
        return stitch_zones(board, rules, zone_weights)
    pads = {pad for pad in find_unrouted_pads(board) if pad.net in nets}
    problem = RoutingProblem(
        with_thermal_vias(board, rules, pads, zone_weights), rules, pairs, corridors, via_free, local
    )
    unrouted = find_unrouted_pads(problem.board)

    def route_rest(rest: RoutingProblem) -> Board:
        if tasks := rest.find_tasks(unrouted):
            routed = _Router(rest, rest.build_state(tasks, weights), zone_weights, progress).run(
                tasks, problem.board
            )
        else:
            routed = stitch_zones(rest.board, rules, zone_weights)
        if idle := find_dangling_vias(routed, rest.board.vias[len(board.vias) :]):
            return refill_zones(
                replace(routed, vias=tuple(via for via in routed.vias if via not in idle)), rules
            )
        return routed

    with report_compilation("router", progress):
        return route_pairs_first(problem, route_rest, weights.pairs, zone_weights)


def route_nets(
    board: Board, rules: Rules, nets: Collection[str], weights: RoutingWeights, corridors: Sequence[Corridor]
) -> Board:
    """Routes only these nets, from pad to pad, ahead of the others. No zone is filled."""
    problem = RoutingProblem(board, rules, (), corridors)
    tasks = find_tasks(board, (), problem.numbers, {net: problem.net_rules[net] for net in nets})
    return _route_ahead(problem, tasks, weights)


def route_among(
    problem: RoutingProblem, parts: Sequence[PlacedFootprint], nets: Collection[str], weights: RoutingWeights
) -> Board:
    """Joins the pads of some parts to each other, ahead of the rest. On a poured net they only fan out."""
    alone = replace(problem.board, footprints=tuple(parts))
    net_rules = {net: rule for net, rule in problem.net_rules.items() if net in nets}
    exposed = {pad for part in parts for pad in find_thermal_pads(part)}  # these get arrays of vias
    fills = compute_fills(problem.board, problem.rules)
    tasks = find_tasks(alone, fills, problem.numbers, net_rules, {*alone.pads} - exposed, local=problem.local)
    poured = {problem.numbers[net] for net in problem.poured}
    return _route_ahead(
        problem, [task for task in tasks if not (task.is_trunk and task.net in poured)], weights
    )


def _route_ahead(problem: RoutingProblem, tasks: Sequence[NetTask], weights: RoutingWeights) -> Board:
    if not tasks:
        return problem.board
    state = problem.build_state(tasks, weights)
    router = _Router(problem, state, ZONE_WEIGHTS, lambda _: None)
    router.route_tasks(tasks, NegotiationBudget(weights.reconnect_work, weights.present_cost))
    return problem.with_paths(state.paths)


class _Solution(NamedTuple):
    board: Board
    paths: list[RoutedPath]
    links: list[RoutedPath]  # those of poured nets, but for the fan-outs
    fixes: list[NetTask]  # for what the pours leave open
    open: int


class _Router:
    def __init__(
        self,
        problem: RoutingProblem,
        state: RoutingState,
        zone_weights: ZoneWeights,
        progress: Callable[[str], None],
    ) -> None:
        self._problem, self._state, self._zone_weights, self._progress = (
            problem,
            state,
            zone_weights,
            progress,
        )
        self._board, self._nets, self._poured = problem.board, problem.nets, problem.poured
        self._router = NetRouter(
            state, CostModel(problem.board, state.grid, problem.numbers, problem.corridors, problem.via_free)
        )

    def run(self, tasks: Sequence[NetTask], given: Board) -> Board:
        """To close the last connections, it may move any copper that the `given` board does not have."""
        weights, links = self._state.weights, sum(len(task.groups) - 1 for task in tasks)
        self._progress(f"Routing {links} connections")
        work = min(max(weights.work_per_link * links, weights.work_range[0]), weights.work_range[1])
        wrong_way_cost = _choose_wrong_way_cost(tasks, self._state.grid)
        self.route_tasks(tasks, NegotiationBudget(work, weights.present_cost, wrong_way_cost))
        board = self._remove_redundant(solution := self._reconnect())
        if solution.open:
            return finish(board, given, self._problem, weights, self._zone_weights, self._progress)
        return board

    def _reconnect(self) -> _Solution:
        """Tracks cut the pours, and what is cut off is joined again. Returns the best of the rounds."""
        weights, solutions = self._state.weights, [self._fill_zones()]
        for turn in range(weights.reconnect_rounds):
            are_many = min(solution.open for solution in solutions) > weights.few
            is_stalled = turn > 0 and solutions[-1].open >= solutions[-2].open
            if is_stalled and (not are_many or turn > weights.tree_round + 1):
                break
            needs_trees = are_many and turn == weights.tree_round
            tasks = self._rip_up_for_trees(solutions[-1]) if needs_trees else solutions[-1].fixes
            if are_many and turn <= weights.tree_round:
                tasks = tasks + self._find_unfinished()
            if not tasks:
                break
            self._progress(f"Joining {solutions[-1].open} islands that are still apart")
            self.route_tasks(tasks, NegotiationBudget(weights.reconnect_work, weights.reconnect_present_cost))
            solutions.append(self._fill_zones())
        return min(solutions, key=lambda solution: solution.open)

    def _find_unfinished(self) -> list[NetTask]:
        """Those that lost their place to other tracks. A fresh negotiation may end differently."""
        tasks = (task for task in self._state.tasks if self._nets[task.net] not in self._poured)
        return [task for task in tasks if len(task.paths) + len(task.blocked) < len(task.groups) - 1]

    def _rip_up_for_trees(self, solution: _Solution) -> list[NetTask]:
        """A track can be pushed round the end of a short bridge, but not round a tree from pad to pad."""
        state, nets = self._state, {task.net for task in solution.fixes}
        for task in [task for task in state.tasks if task.net in nets and task.is_trunk]:
            state.rip_up(task, list(task.paths))
            state.tasks.remove(task)
        planes = [piece for piece in read_fills(solution.board) if piece.layer not in (FRONT, BACK)]
        board = self._problem.with_paths(state.paths)
        return self._find_tasks_on(board, planes, {self._nets[net] for net in nets})

    def _remove_redundant(self, solution: _Solution) -> Board:
        """Without the tracks whose work the pours do."""
        board = solution.board
        wiring = {path: self._problem.to_board_items([path]) for path in solution.links}
        if spare := find_redundant_paths(board, read_fills(board), wiring):
            fewer = self._stitch([path for path in solution.paths if path not in spare])
            board = fewer if len(find_open_connections(fewer)) <= solution.open else board
        hidden = find_covered_tracks(board.tracks[len(self._board.tracks) :], read_fills(board))
        return replace(board, tracks=tuple(track for track in board.tracks if track not in hidden))

    def route_tasks(self, tasks: Sequence[NetTask], budget: NegotiationBudget) -> None:
        """Negotiates and optimises the tasks, and takes out what then breaks a rule."""
        state = self._state
        settled = set(state.paths)
        negotiate(self._router, tasks, budget, self._progress)
        changed = [task for task in state.tasks if not settled.issuperset(task.paths.values())]
        self._progress("Optimising the tracks")
        reroute(self._router, changed, budget.work // 4)
        tighten(state, changed)
        broken = find_violating_paths(
            state.paths, self._problem.obstacles, self._problem.rules, self._board.copper_layers
        )
        for task in state.tasks:
            state.rip_up(task, broken)

    def _stitch(self, paths: Sequence[RoutedPath]) -> Board:
        return stitch_zones(self._problem.with_paths(paths), self._problem.rules, self._zone_weights)

    def _fill_zones(self) -> _Solution:
        """A path that ends where its pour has since drawn back is taken out."""
        state = self._state
        while True:
            board = self._stitch(state.paths)
            pieces = read_fills(board)
            loose = {path.number for path in state.paths if self._is_dangling(path, pieces)}
            if not loose:
                break
            for task in [task for task in state.tasks if state.rip_up(task, loose)]:
                task.blocked = set(range(len(task.groups)))
        poured = (task for task in state.tasks if self._nets[task.net] in self._poured and task.is_trunk)
        links = [path for task in poured for path in task.paths.values()]
        fixes = self._find_tasks_on(board, pieces, self._poured)
        return _Solution(board, state.paths, links, fixes, len(find_open_connections(board)))

    def _is_dangling(self, path: RoutedPath, pieces: Sequence[FilledArea]) -> bool:
        own = [piece for piece in pieces if piece.zone.net == self._nets[path.net]]
        for end, run, at in zip(path.ends, (path.runs[0], path.runs[-1]), (0, -1), strict=True):
            layer, spot = self._board.copper_layers[run.layer], run.points[at]
            on_layer = (piece.shape for piece in own if piece.layer == layer)
            if isinstance(end, ZoneTerminal) and not any(
                shapely.intersects_xy(shape, *spot) for shape in on_layer
            ):
                return True
        return False

    def _find_tasks_on(
        self, result: Board, pieces: Sequence[FilledArea], nets: Collection[str]
    ) -> list[NetTask]:
        """Stitching vias are chosen anew after each round, and paths may move, so nothing ends on them."""
        board = self._board
        transient = ({*result.tracks} - {*board.tracks}) | ({*result.vias} - {*board.vias})
        net_rules = {net: self._problem.net_rules[net] for net in nets}
        net_rules |= {
            self._nets[task.net]: task.rule for task in self._state.tasks if self._nets[task.net] in nets
        }
        return find_tasks(result, pieces, self._problem.numbers, net_rules, transient=transient)


def _choose_wrong_way_cost(tasks: Sequence[NetTask], grid: RoutingGrid) -> float:
    """The fuller the board, the more each layer has to keep to its own direction."""
    links = (task for task in tasks if not task.is_fanout)
    needed = sum(estimate_wirelength(task) * (task.rule.width + task.rule.clearance) for task in links)
    layers, height, width = grid.shape
    fullness = needed / (min(layers, 2) * height * width * grid.pitch**2)
    weights = grid.weights
    return min(
        max(weights.wrong_way_slope * (fullness - weights.wrong_way_onset), 0.0), weights.max_wrong_way
    )
