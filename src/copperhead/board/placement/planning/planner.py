"""Reads the circuit and the constraints into the problem that the search solves."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from copperhead.board.blocks.twins import iter_outermost, list_twins
from copperhead.board.placement.annealing.flatten import PlacementProblem
from copperhead.board.placement.fiducials import is_ours
from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.part_classes import find_key_cap, is_mounting_hole
from copperhead.board.placement.model.part_geometry import Space
from copperhead.board.placement.model.problem import Align, Macro
from copperhead.board.placement.model.region import PlacementRegion
from copperhead.board.placement.planning.array_detection import PartArray, find_arrays
from copperhead.board.placement.planning.bypass_rows import line_up_capacitors
from copperhead.board.placement.planning.channel_detection import (
    ChannelRow,
    find_channel_rows,
    find_instance_row,
)
from copperhead.board.placement.planning.channel_rows import build_row_macros
from copperhead.board.placement.planning.crystal_lanes import reserve_crystal_lanes
from copperhead.board.placement.planning.edges import INWARD, EdgeSlot, assign_edges, measure_tabs
from copperhead.board.placement.planning.ergonomics import (
    build_ergonomic_proximities,
    build_required_proximities,
    pull_home,
)
from copperhead.board.placement.planning.feeds import attract_feeds, build_feed_macros
from copperhead.board.placement.planning.isolation import add_isolation
from copperhead.board.placement.planning.macros import (
    Arrangement,
    arrange_array,
    arrange_part,
    flip_arrangement,
)
from copperhead.board.placement.planning.pair_lines import line_up_pairs
from copperhead.board.placement.planning.power.macros import PowerPlanner
from copperhead.board.placement.planning.power.pulls import build_power_proximities
from copperhead.board.placement.planning.power.room import reserve_copper
from copperhead.board.placement.planning.proximity import find_attractions
from copperhead.board.placement.planning.sensors import build_sensor_macros, repel_metal
from copperhead.board.placement.planning.sides import is_back_in_use, list_reversible
from copperhead.board.placement.planning.stamps import build_stamp_macros
from copperhead.board.placement.planning.subsystems import (
    assign_subsystems,
    pull_mates,
    pull_subsystems,
    pull_supply_stages,
)
from copperhead.board.placement.planning.variants import (
    build_edge_macro,
    build_fiducial_macros,
    build_fixed_macro,
    build_free_macro,
    build_hole_macros,
    build_mating_macro,
)
from copperhead.board.placement.weights import PlacementWeights
from copperhead.board.rules.sensor_islands import list_air_sensors
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.kicad.project.rules import Rules


def plan_problem(
    netlist: PadNetlist,
    movable: Set[str],
    region: PlacementRegion,
    constraints: LayoutIntent,
    rules: Rules,
    roominess: float,
    relaxed: bool,
    weights: PlacementWeights,
) -> PlacementProblem:
    """Builds the problem. `relaxed` drops room for references, and rows and edges nobody asked for."""
    clearance = rules.limits.min_copper_edge_clearance
    slots = assign_edges(netlist, constraints, movable, clearance, relaxed, weights)
    found = find_attractions(netlist, rules, weights)
    attract_feeds(netlist, found, weights)
    add_isolation(netlist, found, constraints, slots, movable, weights)
    found.subsystem = assign_subsystems(netlist, found)
    found.proximities += [
        *pull_subsystems(netlist, found, slots.keys(), weights),
        *pull_mates(netlist, movable),
        *pull_supply_stages(netlist, weights),
        *build_power_proximities(netlist),
        *build_required_proximities(constraints, netlist, weights.constraint_pull),
        *pull_home(region, weights.constraint_pull),
    ]
    fixed = [build_fixed_macro(ref, netlist) for ref in netlist.refs if ref not in movable]
    problem = PlacementProblem(
        netlist, region, fixed, found, weights, roominess, not relaxed, measure_tabs(slots)
    )
    plan = _Plan(problem, constraints, slots, relaxed)
    # Each step makes macros of the parts that those before it have left.
    plan.add_stamps()
    plan.add_feeds()
    plan.add_power_stages()
    plan.add_instances()
    plan.add_channels()
    arrays = plan.add_arrays()
    plan.add_sensors()
    plan.add_holes_and_fiducials()
    plan.add_single_parts()
    if not relaxed:
        _refine(problem, constraints)
        found.proximities += build_ergonomic_proximities(netlist, arrays, slots, weights)
    return problem


def _refine(problem: PlacementProblem, constraints: LayoutIntent) -> None:
    """Joins to each macro what has a set place beside it, and the room that it needs."""
    line_up_pairs(problem, constraints)
    reserve_crystal_lanes(problem)
    problem.macros[:] = [reserve_copper(it, problem.netlist, problem.roominess) for it in problem.macros]
    line_up_capacitors(problem, constraints)


class _Plan:
    def __init__(
        self, problem: PlacementProblem, constraints: LayoutIntent, slots: dict[str, EdgeSlot], relaxed: bool
    ) -> None:
        self.problem, self.constraints, self.slots, self.relaxed = problem, constraints, slots, relaxed
        self.netlist, self.region, self.weights = problem.netlist, problem.region, problem.weights
        self.macros = problem.macros
        self.marks = [ref for ref in self.loose if is_ours(self.netlist.geometry[ref].footprint)]
        self.tied = {near.part for near in constraints.near} | {*self.marks}
        self.tied |= {ref for grid in constraints.grids for ref in grid.parts}
        self.named = self.tied | {ref for apart in constraints.apart for ref in apart.parts}

    @property
    def loose(self) -> list[str]:
        """The parts that are in no macro yet."""
        done = {ref for macro in self.macros for ref in macro.refs}
        return [ref for ref in self.netlist.refs if ref not in done]

    def add_stamps(self) -> None:
        tidy = set() if self.relaxed else {*self.loose} - self.named
        self.macros += build_stamp_macros(self.slots, tidy, self.problem)

    def add_instances(self) -> None:
        """A row takes in the macros that lie within one of its instances, such as a converter's."""
        netlist, taken = self.netlist, set[str]()
        stamped = [stamp.poses.keys() for stamp in netlist.stamps]
        parts = {ref: part.footprint for ref, part in netlist.geometry.items()}
        for twins in () if self.relaxed else iter_outermost(list_twins(netlist.circuit, parts), taken):
            channels = [refs for refs in twins.values() if not any(each >= {*refs} for each in stamped)]
            inner = [it for it in self.macros if any({*it.refs} <= {*refs} for refs in channels)]
            inner = [macro for macro in inner if macro.variants[0].aligns == (Align.FREE, Align.FREE)]
            free = {*self.loose, *(ref for macro in inner for ref in macro.refs)}
            found, channels = self.problem.attractions, [refs for refs in channels if free.intersection(refs)]
            if not (row := find_instance_row(channels, netlist, found, self.constraints, self.slots, free)):
                continue
            made = build_row_macros(
                replace(row, macros=self._join_within(row, inner)), self.slots, self.problem
            )
            refs = {ref for macro in made for ref in macro.refs}
            if all(refs >= {*macro.refs} or refs.isdisjoint(macro.refs) for macro in inner):
                self.macros[:] = [*(macro for macro in self.macros if refs.isdisjoint(macro.refs)), *made]
                taken |= refs

    def _join_within(self, row: ChannelRow, inner: list[Macro]) -> tuple[Macro, ...]:
        """Gives the macros of a row's parts, with their capacitors, crystals and pairs as elsewhere."""
        refs = [ref for parts in row.channels for ref in parts if ref not in self.slots]
        single = (ref for ref in refs if not any(ref in macro.refs for macro in inner))
        macros = [
            *inner,
            *(build_free_macro(arrange_part(ref, self.netlist, self.weights)) for ref in single),
        ]
        found = replace(self.problem.attractions, proximities=[])  # the whole board gets these later
        _refine(
            replace(self.problem, macros=macros, attractions=found),
            self.constraints,
        )
        return tuple(it for it in macros if len(it.refs) > 1 or it.variants[0].reserved)

    def add_power_stages(self) -> None:
        free = (
            {*self.loose} - self.slots.keys() - {ref for grid in self.constraints.grids for ref in grid.parts}
        )
        unnamed = [ref for ref in self.loose if ref not in self.named and not self.relaxed]
        plugs = {ref: self.slots[ref] for ref in unnamed if ref in self.slots}
        self.macros += PowerPlanner(self.problem).build_macros(free, plugs)

    def add_feeds(self) -> None:
        if not self.relaxed:
            self.macros += build_feed_macros(self.problem, {*self.loose}, self.slots, self.constraints)

    def add_channels(self) -> None:
        found, loose = self.problem.attractions, {*self.loose}
        for row in find_channel_rows(self.netlist, found, self.constraints, self.slots, loose, self.relaxed):
            self.macros += build_row_macros(row, self.slots, self.problem)

    def add_arrays(self) -> list[PartArray]:
        netlist, constraints, loose = self.netlist, self.constraints, {*self.loose}
        unconstrained = {
            ref
            for ref in loose - self.named - self.slots.keys()
            if not self.relaxed or find_key_cap(ref, netlist)
        }
        arrays = find_arrays(netlist, self.problem.attractions, constraints, loose, unconstrained)
        for array in arrays:
            behind = constraints.sides == "both" and constraints.faces.keys().isdisjoint(array.refs)
            named = next((ref for ref in array.cells if ref in constraints.edges), None)
            inward = INWARD[constraints.edges[named]] if named else None
            arrangement = arrange_array(array, netlist, behind, self.weights, inward)
            if named:
                self.macros.append(build_edge_macro(arrangement, self.slots[named], netlist, self.region))
            else:
                self._add_free(arrangement, set() if array.pitch else self._list_reversible())
        return arrays

    def add_sensors(self) -> None:
        sensors = list_air_sensors(self.netlist.demands, self.constraints)
        self.problem.attractions.proximities += repel_metal(self.netlist, sensors)
        if not self.relaxed:
            free = {*self.loose} - self.tied - self.slots.keys()  # `apart` only adds to its moat
            self.macros += build_sensor_macros(self.problem, sensors, free)

    def add_holes_and_fiducials(self) -> None:
        netlist, loose = self.netlist, self.loose
        holes = [r for r in loose if r not in self.named | self.slots.keys() and is_mounting_hole(r, netlist)]
        fixed = [ref for macro in self.macros if macro.is_fixed for ref in macro.refs]
        taken = [box for ref in fixed for box, _ in netlist.geometry[ref].claims]
        taken += [box for box, space in self.region.obstacles if space & (Space.FRONT | Space.BACK)]
        if not (self.relaxed and taken):
            self.macros += build_hole_macros(holes, netlist, self.region, taken, self.weights).values()
        if not self.relaxed:  # or else they only take up room, and go wherever a corner has some
            self.macros += build_fiducial_macros(self.marks, holes, netlist, self.weights).values()

    def add_single_parts(self) -> None:
        netlist, reversible = self.netlist, self._list_reversible()
        for ref in self.loose:
            slot, arrangement = self.slots.get(ref), arrange_part(ref, netlist, self.weights)
            if not slot:
                self._add_free(arrangement, reversible)
            elif slot.opening:
                self.macros.append(build_mating_macro(ref, slot, netlist, self.weights))
            else:
                self.macros.append(build_edge_macro(arrangement, slot, netlist, self.region))

    def _add_free(self, arrangement: Arrangement, reversible: Set[str]) -> None:
        flips = all(member.ref in reversible for member in arrangement.styles[0])
        self.macros.append(build_free_macro(arrangement, flip_arrangement(arrangement) if flips else None))

    def _list_reversible(self) -> set[str]:
        in_use = self.constraints.sides == "both" and (
            self.problem.is_tight or is_back_in_use(self.netlist, self.macros, self.region, self.weights)
        )
        return list_reversible(self.netlist, self.constraints) if in_use else set()
