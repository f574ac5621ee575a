"""What is still to be drawn in a growing cluster, what comes next, and the lanes kept for the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

from copperhead.geometry import LEFT, RIGHT, Direction, reverse_direction
from copperhead.schematic.figures.cells import measure, plus, span
from copperhead.schematic.figures.marks import measure_label
from copperhead.schematic.figures.occupancy import BOX, FENCE, HORIZONTAL, VERTICAL, Lane
from copperhead.schematic.figures.shape import Port, Shape
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, is_driver
from copperhead.schematic.patterns.series import Column
from copperhead.schematic.place_route.placement_cost import Lookahead
from copperhead.schematic.place_route.problem import ClusterProblem, TagKind
from copperhead.schematic.place_route.spanning_tree import build_tree
from copperhead.schematic.place_route.state import LayoutState, WireIsland, trace_straight

# The order of the work on one net. Parts that lead on to more come last, the heaviest at the very end.
NAME, SHUNT, SIDE_BRANCH, FLAG, LINE_END, TAG, ONWARD = range(7)
RAIL = 10_000  # a power symbol can stand anywhere on the finished line


class Strategy(NamedTuple):
    line_first: bool = False  # draw the main line before what hangs from it, leaving room for that
    by_inputs: bool = True  # reach a transistor through its base, even if its channel is nearer
    urgent: frozenset[Element] = frozenset()  # these choose their places early


class PlacementTask(NamedTuple):
    """An element to place, or else a tag for the net."""

    rank: float
    net: DrawnNet
    element: Element | None = None
    tag: TagKind = TagKind.LABEL


class Worklist:
    def __init__(
        self, problem: ClusterProblem, state: LayoutState, root: Element, strategy: Strategy
    ) -> None:
        self.problem, self.state, self.strategy, self.weights = problem, state, strategy, problem.weights
        self.tree = build_tree(
            root, problem.members, problem.context.carriers, problem.weights, strategy.by_inputs
        )
        self.waiting = {element: problem.nets(element) for element in problem.shapes if element is not root}
        self.chords = [element for element in self.waiting if self._is_chord(element)]
        self.tasks: dict[DrawnNet, list[PlacementTask]] = defaultdict(list)
        for element, stem in self.tree.stem.items():
            if element not in self.chords:
                self.tasks[stem].append(PlacementTask(self._rank(element), stem, element))
        for net in problem.members:
            self.tasks[net] += self._tags(net) if net not in problem.stems else []
            self.tasks[net].sort(key=lambda task: task.rank)
            tasks = self.tasks[net]
            last = max((task for task in tasks if task.element), default=None, key=lambda task: task.rank)
            driver = (
                last and last.element and last.element in self.tree.awaits and is_driver(last.element, net)
            )
            # Between two hubs the wire comes first, or its label would take the way.
            to_hub = last and last.element and last.element.is_hub and self.tree.opener[net].is_hub
            if last and last.rank >= ONWARD and (strategy.line_first or driver):
                tasks.remove(last)
                tasks.insert(sum(task.rank == NAME for task in tasks), last)
            elif to_hub:
                tasks.sort(key=lambda task: task.rank >= TAG and not task.element)

    def _is_chord(self, element: Element) -> bool:
        """It runs between nets that other elements begin, so it waits for them."""
        begun_by_others = sum(self.tree.opener[net] is not element for net in self.waiting[element])
        return element.is_passive and begun_by_others > 1

    def _rank(self, element: Element) -> float:
        nets, context = self.waiting[element], self.problem.context
        on_line = not context.carriers.isdisjoint(element.terminals)
        if len(nets) > 1:
            return ONWARD + self.tree.weight[element] + (50 if on_line else 0)
        if element.only_hangs and not element.is_passive:
            return SHUNT  # a test point
        if isinstance(element, Column) and element.is_passive and not on_line and self._has_branch(nets[0]):
            return SHUNT  # the line goes on through its tap
        others = [net for net in element.nets if net not in nets]
        if on_line or any(net in context.outputs for net in others) or not element.poles:
            return LINE_END + (2 if on_line else 0)
        is_shunt = any(net.is_rail or net.is_bias for net in others)
        return SHUNT + 0.01 * (0 if element.in_line else len(element.units)) if is_shunt else SIDE_BRANCH

    def _has_branch(self, net: DrawnNet) -> bool:
        """Whether a part in series leads from the net to a label."""
        ends = (each for each in self.problem.members[net] if len(self.waiting.get(each, ())) == 1)
        return any(each.poles and not each.only_hangs for each in ends)

    def _tags(self, net: DrawnNet) -> list[PlacementTask]:
        kind = self.problem.choose_tag_kind(net)
        found = [PlacementTask(FLAG, net, tag=TagKind.FLAG)] if net in self.problem.flags else []
        if kind == TagKind.NAME:
            return [*found, PlacementTask(NAME, net, tag=kind)] if net.named else found
        return [*found, PlacementTask(RAIL if net.is_rail else TAG, net, tag=kind)]

    def find_labelled_shunts(self, hub: Element) -> dict[Port, list[Element]]:
        """Finds the hub's ports that lead to nothing but shunts and a label."""
        found = {}
        for net in self.problem.nets(hub):
            tasks, islands = self.tasks[net], self.state.islands[net]
            shunts = [task.element for task in tasks if task.element and task.rank < SIDE_BRANCH]
            alone = len(islands) == 1 and len(self.problem.members[net]) == len(shunts) + 1
            if shunts and alone and [task.rank for task in tasks if not task.element] == [TAG]:
                found[islands[0].port] = shunts
        return found

    def goes_on(self, net: DrawnNet) -> bool:
        """Tells whether something is still to stand at the end of the net's line."""
        return any(LINE_END <= task.rank < RAIL for task in self.tasks[net])

    def drop_tag(self, net: DrawnNet) -> None:
        """Notes that the net has its label already."""
        self.tasks[net] = [task for task in self.tasks[net] if task.element]

    def __iter__(self) -> Iterator[PlacementTask]:
        while self.waiting or any(self.tasks.values()):
            task = min(self._ready(), key=self._priority, default=None) or self._any()
            if task.element:
                del self.waiting[task.element]
                self.chords = [each for each in self.chords if each is not task.element]
            self.tasks[task.net] = [each for each in self.tasks[task.net] if each != task]
            yield task

    def _is_drawn(self, net: DrawnNet) -> bool:
        return bool(self.state.islands.get(net))

    def _ready(self) -> Iterator[PlacementTask]:
        closing = [each for each in self.chords if all(map(self._is_drawn, self.waiting[each]))]
        held: set[DrawnNet] = set()
        for element in closing:
            nets = self.waiting[element]
            if not any(self._name_comes_first(net) for net in nets):
                held.update(nets)
                yield PlacementTask(NAME + 0.5, nets[0], element)
        for net, tasks in self.tasks.items():
            if tasks and self._is_drawn(net) and net not in held and not self._has_to_wait(tasks[0]):
                yield tasks[0]

    def _has_to_wait(self, task: PlacementTask) -> bool:
        """A part waits for its other ways in, and the loads of a net for the stage that drives it."""
        if task.element and not all(map(self._is_drawn, self.tree.awaits.get(task.element, ()))):
            return True
        drivers = (
            each
            for each in self.problem.members[task.net]
            if each in self.waiting and is_driver(each, task.net)
        )
        return task.rank != NAME and any(self.tree.stem[each] is not task.net for each in drivers)

    def _name_comes_first(self, net: DrawnNet) -> bool:
        """At an IC the name lies on the pin's stub. At an op-amp the feedback loop has the first choice."""
        return bool(self.tasks[net]) and self.tasks[net][0].rank == NAME and self.tree.opener[net].is_hub

    def _any(self) -> PlacementTask:
        """For tasks that wait for each other."""
        for net, tasks in self.tasks.items():
            if tasks and self._is_drawn(net):
                return tasks[0]
        element = max(self.waiting, key=lambda each: sum(map(self._is_drawn, self.waiting[each])))
        return next(
            (task for tasks in self.tasks.values() for task in tasks if task.element is element),
            PlacementTask(ONWARD, self.waiting[element][0], element),
        )

    def _priority(self, task: PlacementTask) -> tuple[bool, bool, int, float, int]:
        is_ordinary = task.element not in self.strategy.urgent and all(
            t.element not in self.strategy.urgent for t in self.tasks[task.net]
        )
        crossed = self._in_the_way(task)
        # A chord that has to cross lines gives way to the simple parts on them.
        rank = SIDE_BRANCH if crossed and task.element in self.chords else task.rank
        rank = TAG if rank == RAIL else rank
        return task.rank != NAME, is_ordinary, crossed, rank, self.state.islands[task.net][0].port.at[1]

    def _in_the_way(self, task: PlacementTask) -> int:
        """How many unfinished lines it would stand across. Taking the fewest first makes shunts nest."""
        port = self.state.islands[task.net][0].port
        if not task.element or not port.outward[0]:
            return 0
        own = self.waiting[task.element]
        rows = [self.state.islands[net][0].port.at[1] for net in own if self._is_drawn(net)]
        above, below = _measure_overhang(self.problem.shapes[task.element], task.net, port.outward)
        top, bottom = min(*rows, port.at[1] - above), max(*rows, port.at[1] + below)
        awaited = {net for nets in self.waiting.values() for net in nets}
        others = (
            islands[0].port
            for net, islands in self.state.islands.items()
            if islands and net not in own and (self.tasks[net] or net in awaited)
        )
        return sum(
            other.outward == port.outward
            and top <= other.at[1] <= bottom
            and abs(other.at[0] - port.at[0]) <= 6
            for other in others
        )

    def lanes(self, own: Set[DrawnNet]) -> list[Lane]:
        """Lists the lanes to keep. The nets being placed, `own`, keep theirs only for further tasks."""
        awaited = {net for nets in self.waiting.values() for net in nets} | self.problem.stems
        lanes = []
        for net, islands in self.state.islands.items():
            tasks = self.tasks[net]
            if net in own and net not in self.problem.stems:
                length = 20 if self.goes_on(net) else 6 if tasks else 0
            elif net in self.problem.stems or any(task.element for task in tasks):
                length = 30
            else:
                length = (
                    measure_label(net) + 8 if tasks else 6 if net in awaited else 4 if len(islands) > 1 else 0
                )
            lanes += [
                lane
                for island in islands
                if length
                for lane in self._list_island_lanes(island, length, net in own)
            ]
        return lanes

    def _list_island_lanes(self, island: WireIsland, length: int, own: bool) -> Iterator[Lane]:
        net, start, outward = island.port[:3]
        ways = [(outward, length)] if outward[0] else [] if own else [(outward, min(length, 12))]
        if not outward[0] and self.goes_on(net) and not self.tree.opener[net].is_hub:
            ways.append((RIGHT if island.sense > 0 else LEFT, length // 2))
        for way, steps in ways:
            cell = trace_straight(island, start, way)[-1]
            stop = BOX | FENCE | (HORIZONTAL if way[0] else VERTICAL)
            free = self.state.grid.free_run(cell, way, steps, stop)
            if free:
                rect = span(plus(cell, way), plus(cell, way, free))
                yield Lane(
                    net.name,
                    rect,
                    way,
                    self.weights.own_lane
                    if own
                    else self.weights.lane * (3 if net in self.problem.stems else 1),
                )
            if own and way[0] and free > 10:
                # The next part in the line needs room for its text, too.
                yield Lane(
                    net.name,
                    span(plus(cell, (4 * way[0], -4)), plus(cell, (free * way[0], 2))),
                    way,
                    self.weights.text_lane,
                )

    def _width(self, task: PlacementTask) -> int:
        if task.element:
            return measure(min(self.problem.shapes[task.element], key=lambda shape: shape.cost).bounds)[0] + 6
        return 4 if task.rank == RAIL else measure_label(task.net) + 6 if task.rank == TAG else 8

    def look_ahead(self, element: Element) -> Lookahead:
        """Finds what will follow the element and needs room beside it."""
        found = Lookahead([], {}, 0)
        for net in self.problem.nets(element):
            chords = [each for each in self.chords if net in self.waiting[each]]
            if self._is_drawn(net):
                found = found._replace(
                    behind=max(found.behind, (6 if chords else 0) + sum(map(self._width, self.tasks[net])))
                )
                continue
            found.loads[net] = sum(self.tree.weight[t.element] if t.element else 1 for t in self.tasks[net])
            for chord in chords:
                length = min(max(measure(shape.bounds)) for shape in self.problem.shapes[chord])
                drawn = filter(self._is_drawn, self.waiting[chord])
                found.partners.extend((net, self.state.islands[other][0], length) for other in drawn)
        return found


def _measure_overhang(shapes: list[Shape], net: DrawnNet, outward: Direction) -> tuple[int, int]:
    """How far the element's best shape reaches above and below the line that it is on."""
    options = (
        (shape, port) for shape in shapes for port in shape.ports if port.net is net and not port.spare
    )
    shape, port = min(options, key=lambda each: each[0].cost + (200 if each[1].outward == outward else 0))
    if port.outward == reverse_direction(outward) and shape.bounds[3] - shape.bounds[1] <= 6:
        return 0, 0
    lift = 2 * port.outward[1]
    return max(0, port.at[1] - shape.bounds[1] + lift), max(0, shape.bounds[3] - port.at[1] - lift)
