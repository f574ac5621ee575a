"""Places the movable footprints of a board.

Ensures: every other footprint is where it was. No courtyard overlaps another or a pad that comes through
from the other side, and every pad is on the board. A board that had no outline has one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace

from copperhead.board.blocks.stamps import list_stamps
from copperhead.board.geometry.shapes import build_outline_shape
from copperhead.board.placement.annealing.flatten import PlacementProblem
from copperhead.board.placement.annealing.multistart import Placement, search_placement
from copperhead.board.placement.flush import slide_to_edges
from copperhead.board.placement.model.headroom import find_barred_spaces, with_tall_parts_faced
from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.part_geometry import PartGeometry, Space, YieldingGeometry
from copperhead.board.placement.model.problem import Member
from copperhead.board.placement.model.region import PlacementRegion, build_region
from copperhead.board.placement.mounting import find_bolt_circle
from copperhead.board.placement.outline import (
    CORNER_RADIUS,
    build_rectangle,
    draw_outline,
    draw_required_outline,
)
from copperhead.board.placement.planning.macros import turn_member
from copperhead.board.placement.planning.planner import plan_problem
from copperhead.board.placement.planning.power.tabs import list_heat_sinks
from copperhead.board.placement.planning.power.weights import POWER_WEIGHTS
from copperhead.board.placement.planning.stamps import follow_given_part
from copperhead.board.placement.weights import DEFAULT_WEIGHTS, PlacementWeights
from copperhead.board.placement.whole_cards import with_card_placed
from copperhead.board.rules.sensor_islands import list_moats
from copperhead.design.circuit import Circuit, natural_key
from copperhead.design.demands.model import Demands
from copperhead.design.intent.layout_schema import MAX_LENGTH, LayoutIntent
from copperhead.errors import CopperheadError
from copperhead.geometry import Box, Point, merge_boxes
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Pose
from copperhead.kicad.project.rules import Rules
from copperhead.words import join_and

_SHEET_MIDDLE = (148.5, 105.0)  # of A4
_SHEET_MARGIN = 15
_MARGIN = 3  # round a person's parts, where they have drawn no outline
_SHORTEST_SIDE = 8  # mm


class NoRoomError(CopperheadError):
    """Parts that do not fit among those that are placed."""

    def __init__(self, refs: Iterable[str]) -> None:
        self.refs = frozenset(refs)
        super().__init__(f"There is no room for {join_and(sorted(self.refs, key=natural_key), limit=6)}.")


def place(
    board: Board,
    movable: frozenset[str],
    circuit: Circuit,
    constraints: LayoutIntent,
    rules: Rules,
    attempt: int = 0,
    weights: PlacementWeights = DEFAULT_WEIGHTS,
    demands: Demands | None = None,
    yielding: Set[str] = frozenset(),
    inflation: Mapping[str, float] | None = None,
    homes: Mapping[str, Point] | None = None,
) -> Board:
    """Places the `movable` footprints. Each `attempt` gives a different and roomier placement.

    They may come to stand on `yielding` parts, if nothing else will do. The caller then has to move those.
    A part is drawn to its place in `homes`.
    """
    board, movable = with_card_placed(board, movable, constraints)
    fixed = replace(board, footprints=tuple(each for each in board.footprints if each.ref not in movable))
    outlined = bool(build_outline_shape(fixed))
    names = _name_uniquely(board)
    movable = movable & set(names)
    if outlined and not movable:
        return board
    region = build_region(fixed, constraints, rules, _find_corner(fixed))
    footprints = dict(zip(names, board.footprints, strict=True))
    constraints = with_tall_parts_faced(constraints, [footprints[ref] for ref in sorted(movable)])
    constrained = find_bolt_circle(board, movable, circuit, constraints)
    constrained |= _find_constrained_poses(footprints, movable, constraints, region)
    stamps = [
        each for each in list_stamps(board, circuit, constraints, rules) if each.poses.keys() <= movable
    ]
    staying = {ref: _to_region(each.pose, region) for ref, each in footprints.items() if ref not in movable}
    for stamp in stamps:
        constrained |= follow_given_part(stamp, constrained | staying, footprints, region)
    geometry = {
        name: replace(
            _build_geometry(each, name in movable, constrained.get(name), constraints, region),
            rules=rules,
            inflation=(inflation or {}).get(name, 0.0),
        )
        for name, each in footprints.items()
    }
    geometry |= {ref: YieldingGeometry(geometry[ref].footprint) for ref in yielding & geometry.keys()}
    loose = movable - constrained.keys()
    netlist = PadNetlist(geometry, circuit, demands, [each for each in stamps if each.poses.keys() <= loose])
    # Like ink, a heat sink's room and a sensor's are given up only where nothing else will do.
    sinks = list_heat_sinks(netlist, loose, POWER_WEIGHTS.heat_sink_depth)
    x, y = region.origin
    moats = ((box.moved(-x, -y), Space.FRONT | Space.BACK) for box in list_moats(fixed))
    region = replace(region, words=(*region.words, *sinks, *moats))
    region = replace(region, homes={ref: at for ref, at in (homes or {}).items() if ref in loose})
    is_addition = outlined and len(movable) < len(names)

    def solve(netlist: PadNetlist) -> tuple[PlacementProblem, Placement]:
        return _solve(netlist, loose, region, constraints, rules, attempt, weights)

    try:
        problem, placement = solve(netlist) if is_addition else _solve_or_unstamp(netlist, solve)
    except NoRoomError as error:
        if is_addition:
            raise
        raise _explain_lack_of_room(error.refs, netlist, loose, region, constraints, rules, weights) from None
    origin = region.origin if outlined or fixed.footprints else _centre_on_sheet(placement.size)
    for macro, (at, variant) in zip(problem.macros, placement.places, strict=True):
        for member in (member for member in macro.variants[variant].members if member.ref in movable):
            placed = turn_member(member, 0, (at[0] + origin[0], at[1] + origin[1]))
            footprints[member.ref] = _move_footprint(geometry[member.ref].footprint, placed)
    edge = draw_required_outline(constraints, origin) or draw_outline(
        build_rectangle(placement.size), CORNER_RADIUS, origin
    )
    graphics = board.graphics if outlined else board.graphics + edge
    board = replace(board, footprints=tuple(footprints.values()), graphics=graphics)
    if not region.outline:
        return board
    alone = loose.difference(*(stamp.poses for stamp in netlist.stamps))
    return slide_to_edges(board, alone, netlist, constraints, rules.limits.min_copper_edge_clearance, weights)


def _name_uniquely(board: Board) -> list[str]:
    """A person's logos and holes often share a reference."""
    refs = [footprint.ref for footprint in board.footprints]
    return [ref if ref and refs.index(ref) == index else f"{ref} #{index}" for index, ref in enumerate(refs)]


def _find_corner(fixed: Board) -> Point:
    if not fixed.footprints:
        return 0.0, 0.0
    box = merge_boxes([PartGeometry(footprint).box for footprint in fixed.footprints])
    return math.floor(box.left) - _MARGIN, math.floor(box.top) - _MARGIN


def _centre_on_sheet(size: Point) -> Point:
    x, y = (max(round(_SHEET_MIDDLE[axis] - size[axis] / 2), _SHEET_MARGIN) for axis in (0, 1))
    return x, y


def _find_constrained_poses(
    footprints: Mapping[str, PlacedFootprint],
    movable: Set[str],
    constraints: LayoutIntent,
    region: PlacementRegion,
) -> dict[str, Pose]:
    """The poses of movable parts that a constraint fixes, itself or through another part of their grid."""
    poses = {
        ref: Pose(constraint.at, constraint.angle % 360, constraints.faces.get(ref) == "back")
        for ref, constraint in constraints.fixed.items()
        if ref in movable
    }
    fixed = {ref: _to_region(each.pose, region) for ref, each in footprints.items() if ref not in movable}
    for grid in constraints.grids:
        across, down = grid.pitches
        cells = {ref: divmod(index, grid.columns or len(grid.parts)) for index, ref in enumerate(grid.parts)}
        known = fixed | poses
        for first in [ref for ref in grid.parts if ref in known][:1]:
            (x, y), (row, column) = known[first].at, cells[first]
            for ref in (ref for ref in grid.parts if ref in movable and ref not in known):
                at = (x + (cells[ref][1] - column) * across, y + (cells[ref][0] - row) * down)
                poses[ref] = known[first]._replace(at=at)
    return poses


def _to_region(pose: Pose, region: PlacementRegion) -> Pose:
    return pose._replace(at=(pose.at[0] - region.origin[0], pose.at[1] - region.origin[1]))


def _build_geometry(
    footprint: PlacedFootprint,
    movable: bool,
    constrained: Pose | None,
    constraints: LayoutIntent,
    region: PlacementRegion,
) -> PartGeometry:
    if constrained or not movable:
        return PartGeometry(move_footprint(footprint, constrained or _to_region(footprint.pose, region)))
    back = constraints.faces.get(footprint.ref) == "back"
    upright = move_footprint(footprint, Pose(angle=180 if back else 0, back=back))
    return PartGeometry(upright, find_barred_spaces(upright, constraints, region.most))


def _solve_or_unstamp(
    netlist: PadNetlist, solve: Callable[[PadNetlist], tuple[PlacementProblem, Placement]]
) -> tuple[PlacementProblem, Placement]:
    """The blocks' layouts give way to the author's constraints, and to a board that has no room for them."""
    if not netlist.stamps:
        return solve(netlist)
    tried = []
    for each in (netlist, PadNetlist(netlist.geometry, netlist.circuit, netlist.demands)):
        try:
            tried.append(solve(each))
        except NoRoomError:
            if not (each.stamps or tried):
                raise
        if tried and tried[0][1].is_legal:
            break
    return min(tried, key=lambda result: result[1].rank[:2])


def _solve(
    netlist: PadNetlist,
    movable: Set[str],
    region: PlacementRegion,
    constraints: LayoutIntent,
    rules: Rules,
    attempt: int,
    weights: PlacementWeights,
) -> tuple[PlacementProblem, Placement]:
    roominess = 1 + weights.roominess_per_attempt * attempt
    roominess *= 1.0 if constraints.layers == 2 else weights.multilayer_roominess
    smallest = _find_smallest_size(netlist, movable)
    ways = [region.most] if region.outline else sorted({region.most, region.most[::-1]}, reverse=True)
    ways = [way for way in ways if smallest[0] <= way[0] and smallest[1] <= way[1]] or ways
    unplaced = sorted(movable, key=natural_key)
    if not _is_hopeless(netlist, movable, region, constraints, weights):
        for room, relaxed, effort in ((roominess, False, 1.0), *weights.tighter_tries):
            tried = []
            for each in _list_netlists(netlist, constraints):
                problem = plan_problem(each, movable, region, constraints, rules, room, relaxed, weights)
                tried.append(
                    (problem, placement := search_placement(problem, smallest, ways, attempt, effort))
                )
                if placement.is_legal or (placement.unplaced and not relaxed):
                    break
            problem, placement = min(tried, key=lambda result: result[1].rank[:2])
            if not placement.unplaced:
                return problem, placement
        unplaced = [ref for index in placement.unplaced for ref in problem.macros[index].refs]
    raise NoRoomError(unplaced)


def _list_netlists(netlist: PadNetlist, constraints: LayoutIntent) -> Iterator[PadNetlist]:
    """Rigid power stages give way to the author's constraints, and to a board that has no room for them.

    A sensor's place at an edge gives way to an `apart` that names it.
    """
    yield netlist
    if netlist.demands.hot_loops or netlist.demands.heat:
        demands = replace(netlist.demands, hot_loops=(), heat=())
        yield PadNetlist(netlist.geometry, netlist.circuit, demands, netlist.stamps)
    if any(ref in netlist.demands.temperature_sensors for apart in constraints.apart for ref in apart.parts):
        demands = replace(netlist.demands, hot_loops=(), heat=(), temperature_sensors=())
        yield PadNetlist(netlist.geometry, netlist.circuit, demands, netlist.stamps)


def _find_smallest_size(netlist: PadNetlist, movable: Set[str]) -> Point:
    fixed = [part.copper.grown(1) for ref, part in netlist.geometry.items() if ref not in movable]
    taken = merge_boxes([Box(0, 0, _SHORTEST_SIDE, _SHORTEST_SIDE), *fixed])
    return math.ceil(taken.right), math.ceil(taken.bottom)


def _explain_lack_of_room(
    unplaced: Set[str],
    netlist: PadNetlist,
    movable: Set[str],
    region: PlacementRegion,
    constraints: LayoutIntent,
    rules: Rules,
    weights: PlacementWeights,
) -> CopperheadError:
    names = join_and(sorted(unplaced, key=natural_key), limit=6)
    fault = "There is no room for {} on a board of {:.4g} x {:.4g} mm".format(names, *region.most)
    fault += ", outside its height limits." if any(netlist.geometry[ref].barred for ref in unplaced) else "."
    unbounded = replace(region, outline=None, most=(MAX_LENGTH, MAX_LENGTH), obstacles=())
    problem = plan_problem(netlist, movable, unbounded, constraints, rules, 1.0, False, weights)
    smallest = _find_smallest_size(netlist, movable)
    width, height = search_placement(problem, smallest, [unbounded.most], 0, 0.25).size
    return CopperheadError(
        f"{fault} The parts fit on {width:g} x {height:g} mm: "
        "allow that size in layout.intent.json, or choose smaller footprints."
    )


def _is_hopeless(
    netlist: PadNetlist,
    movable: Set[str],
    region: PlacementRegion,
    constraints: LayoutIntent,
    weights: PlacementWeights,
) -> bool:
    geometry = [netlist.geometry[ref] for ref in sorted(movable)]
    boxes = [part.body if part.keep_outs else part.box for part in geometry]
    area = region.outline.area if region.outline else region.most[0] * region.most[1]
    sides = 2 if constraints.sides == "both" or "back" in constraints.faces.values() else 1
    too_long = any(max(part.copper.width, part.copper.height) > max(region.most) for part in geometry)
    return too_long or sum(box.width * box.height for box in boxes) > weights.hopeless_density * area * sides


def _move_footprint(footprint: PlacedFootprint, member: Member) -> PlacedFootprint:
    own, pose = footprint.pose, member.pose
    x, y = pose.on_board(own.at)
    angle = (own.angle + pose.angle) % 360
    return move_footprint(footprint, Pose((round(x, 4), round(y, 4)), angle, own.back != pose.back))
