"""Grows a cluster from its main part, one element at a time, each where it is cheapest.

Needs: a cluster whose elements hang together by wired terminals.
Ensures: each net's wired terminals are joined, or every island of it is labelled; nothing collides.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from copperhead.design.analysis.parts.roles import Role
from copperhead.schematic.figures.cells import minus, translate
from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.occupancy import Lane
from copperhead.schematic.figures.shape import Shape
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, is_driver
from copperhead.schematic.place_route import net_labels
from copperhead.schematic.place_route.combs import plan_lanes
from copperhead.schematic.place_route.compaction import compact
from copperhead.schematic.place_route.drawing_cost import score_drawing, score_remote_pins
from copperhead.schematic.place_route.placement_cost import PlacementCosts, score_reversal
from copperhead.schematic.place_route.placing import ElementPlacement, PlacementRequest, join, place
from copperhead.schematic.place_route.problem import ClusterProblem, TagKind
from copperhead.schematic.place_route.state import LayoutState, WireIsland
from copperhead.schematic.place_route.tangles import find_tangles
from copperhead.schematic.place_route.worklist import LINE_END, PlacementTask, Strategy, Worklist
from copperhead.schematic.weights import SchematicWeights


class NoLabelRoomError(Exception):
    """An island of each of these nets has no room left for its label."""

    def __init__(self, nets: set[DrawnNet]) -> None:
        self.nets = nets


@dataclass
class ClusterLayout:
    state: LayoutState
    figure: Figure
    cost: int  # of the finished drawing
    placement_cost: int = 0  # the sum of what the placements cost, lanes and all
    element_costs: dict[Element, int] = field(default_factory=dict)  # what each element's place cost
    unrouted: set[UnitTerminal] = field(default_factory=set)  # pins that no plain wire could reach


class ConstructivePlacer:
    def __init__(self, problem: ClusterProblem, root: Element, shape: Shape, strategy: Strategy) -> None:
        self.problem, self.weights = problem, problem.weights
        self.state, self.costs = LayoutState(problem.weights), PlacementCosts(problem.weights)
        self.worklist = Worklist(problem, self.state, root, strategy)
        self.unlabelled: set[DrawnNet] = set()
        self.result = ClusterLayout(self.state, self.state.figure, 0)
        self._commit(root, ElementPlacement(0, shape, (0, 0), {}), 1)

    def grow(self, limit: float) -> ClusterLayout | None:
        """Places and routes every element. Gives up once the placements have cost more than `limit`."""
        for task in self.worklist:
            if task.element:
                self._place(task.element, task)
            else:
                self._tag(task.net, self.state.islands[task.net], task.tag)
            if self.result.placement_cost > limit:
                return None
        for net in self.state.islands:
            self._tie(net)
        for net in self.state.islands:
            self._finish(net)
        if self.unlabelled:
            raise NoLabelRoomError(self.unlabelled)
        wires = self.state.routed
        if not self.problem.stems:
            figures, wires = compact(self.state.rigid, wires, self.weights)
            self.result.figure = Figure(wires=list(wires))
            for figure in figures:
                self.result.figure.add(figure)
            tangles = find_tangles(self.result.figure, self.problem.owners, self.weights)
            self.result.cost += tangles.wires * self.weights.cut_net
            self.result.unrouted |= tangles.terminals
        units = [unit for element in self.problem.shapes for unit in element.units]
        self.result.cost += score_drawing(self.state, self.result.figure, wires) + self.costs.score_mismatch()
        self.result.cost += score_remote_pins(self.result.figure, units, self.weights)
        return self.result

    def _finish(self, net: DrawnNet) -> None:
        islands, kind = self.state.islands[net], self.problem.choose_tag_kind(net)
        if len(islands) > 1:
            self.result.cost += (len(islands) - 1) * self.weights.cut_net
            at_hubs = {t for each in self.problem.members[net] if each.is_hub for t in each.terminals}
            lone = [island for island in islands if island.terminals <= at_hubs]
            self.result.unrouted.update(*(island.terminals for island in lone))
        if net not in self.problem.stems and (len(islands) > 1 or kind != TagKind.NAME or net.named):
            for island in [island for island in islands if not island.tagged]:
                self._tag(net, [island], kind, last_chance=True)

    def _choose_max_wire(self, net: DrawnNet) -> int:
        hubs = [each.is_hub for each in self.problem.members[net]]
        if all(hubs):
            return self.weights.max_wire_between_hubs
        return self.weights.max_wire_at_hub if any(hubs) else self.weights.max_wire

    def _place(self, element: Element, task: PlacementTask) -> None:
        nets = self.problem.nets(element)
        joins = {net: self.state.islands[net] for net in nets if self.state.islands.get(net)}
        shapes = self.problem.shapes[element]
        is_chord = element.is_passive and len(joins) > 1 and not element.in_line
        stem = joins[task.net][0] if task.net in joins else None
        ways = {islands[0].port.outward for islands in joins.values()}
        parallel = (
            is_chord
            and element.poles
            and len(ways) == 1
            and ways.pop()[0]
            and not any(n.is_rail for n in joins)
        )
        lookahead = self.worklist.look_ahead(element)
        extra_cost = self.costs.build_cost(self.state, element, None if is_chord else stem, lookahead)
        max_wire = {net: self._choose_max_wire(net) for net in joins}
        lanes = self.worklist.lanes(joins.keys())
        if element.in_line and len(nets) == 1:  # it is itself the way on that its lane keeps free
            lanes = [lane for lane in lanes if lane.net != nets[0].name]
        branch_penalty = 0 if is_chord else _choose_branch_penalty(task, self.weights)
        room = min(lookahead.behind, 40) if lookahead.loads and not is_chord else 0
        request = PlacementRequest(
            shapes, joins, frozenset(nets), lanes, extra_cost, max_wire, branch_penalty, room
        )
        placement = (place(self.state, request) if joins else None) or self._place_apart(shapes)
        self.result.cost += (
            score_reversal(element, placement.shape, stem, self.weights) if stem and not is_chord else 0
        )
        self._commit(element, placement, stem.sense if stem else 1)
        for net in (net for net in placement.paths if net in joins):
            port = placement.shape.port(net).moved(placement.at)
            if is_driver(element, net) and (net is not task.net or element in self.worklist.tree.awaits):
                self.state.lead_from(port)
            elif parallel and port.outward[1] and abs(port.at[1] - joins[net][0].port.at[1]) > 2:
                self.state.lead_from(port._replace(outward=joins[net][0].port.outward))

    def _place_apart(self, shapes: list[Shape]) -> ElementPlacement:
        """Beside everything else, to be joined by labels."""
        shape = min(shapes, key=lambda each: each.cost)
        _, top, right, _ = self.state.bounds or (0, 0, 0, 0)
        return ElementPlacement(self.weights.unplaced, shape, minus((right + 16, top), shape.bounds[:2]), {})

    def _commit(self, element: Element, placement: ElementPlacement, sense: int) -> None:
        self.costs.record(element, placement)
        self._draw(placement, sense)
        self.result.element_costs[element] = placement.cost
        if not element.is_hub:
            nets = [port.net for port in placement.shape.ports if not port.spare]
            for net in dict.fromkeys(net for net in nets if nets.count(net) > 1):
                self._tie(net)
        else:
            shunts = self.worklist.find_labelled_shunts(element)
            outline = translate(placement.shape.bounds, placement.at)
            for port, steps in plan_lanes(self.problem, shunts, outline):
                island = self.state.islands[port.net][0]
                has_button = any(each.roles == {Role.SWITCH} for each in shunts[port])  # which ends the line
                if not has_button and self._tag_in_line(island, TagKind.LABEL, steps):
                    island.is_lane = True
                    self.worklist.drop_tag(port.net)

    def _draw(self, placement: ElementPlacement, sense: int = 1) -> None:
        self.state.put(placement.shape, placement.at, sense)
        for net, path in placement.paths.items():
            self.state.connect(net, path)
        self.result.cost += placement.shape.cost
        self.result.placement_cost += placement.cost

    def _tie(self, net: DrawnNet) -> None:
        for island in self.state.islands[net][:0:-1]:
            if island in self.state.islands[net] and len(self.state.islands[net]) > 1:
                self.result.placement_cost += join(
                    self.state, net, island, self.worklist.lanes({net}), self._choose_max_wire(net)
                )

    def _tag(
        self, net: DrawnNet, islands: list[WireIsland], kind: TagKind, last_chance: bool = False
    ) -> None:
        lanes = self.worklist.lanes({net})
        if kind == TagKind.NAME:
            if self._name(islands, lanes, self.weights.label_overhang) or (
                last_chance and self._name(islands, lanes, 1)
            ):
                return
            if self._tag_in_line(islands[0], kind, 1):
                return
            if not last_chance and not islands[0].port.outward[0]:
                return  # a vertical line is named at the end, where there is room beside it
            lanes = [lane for lane in lanes if lane.net != net.name]
        ends_line = kind == TagKind.LABEL and not self.worklist.tasks[net]
        if ends_line and any(self._tag_in_line(islands[0], kind, each) for each in self.weights.label_stubs):
            return
        shapes = net_labels.draw_tags(net, kind, self.problem.context)
        extra_cost = self.costs.build_tag_cost(self.state, islands[0], kind)
        leaves_line = kind == TagKind.LABEL and self.worklist.goes_on(net)
        max_wire, penalty = {net: self.weights.max_wire}, 0 if leaves_line else self.weights.tag_off_main_line
        request = PlacementRequest(shapes, {net: islands}, frozenset(), lanes, extra_cost, max_wire, penalty)
        if placement := place(self.state, request):
            self._draw_tag(net, kind, placement)
        elif last_chance or kind == TagKind.FLAG:
            self.unlabelled.add(net)

    def _tag_in_line(self, island: WireIsland, kind: TagKind, steps: int) -> bool:
        net = island.port.net
        shapes = net_labels.draw_tags(net, kind, self.problem.context)
        if placement := net_labels.place_in_line(self.state, island, shapes, steps):
            self._draw_tag(net, kind, placement)
        return placement is not None

    def _draw_tag(self, net: DrawnNet, kind: TagKind, placement: ElementPlacement) -> None:
        self._draw(placement)
        island = next(each for each in self.state.islands[net] if placement.paths[net][-1] in each.cells)
        island.tagged |= kind != TagKind.FLAG
        if kind == TagKind.NAME:
            self.state.block_behind(island, placement.shape, placement.at)

    def _name(self, islands: list[WireIsland], lanes: list[Lane], overhang: float) -> bool:
        for island in islands:
            if label := net_labels.place_local_label(self.state, island, lanes, overhang):
                self.state.draw(label)
                self.state.block_under(label)
                island.tagged = True
                return True
        return False


def _choose_branch_penalty(task: PlacementTask, weights: SchematicWeights) -> int:
    """What it costs to branch from anywhere but the net's main line."""
    return weights.off_main_line if task.rank >= LINE_END or task.net.is_rail else weights.shunt_off_main_line
