"""Decides which pads are joined by pours, and how wide those are.

Needs: placed parts.
Ensures: each net's heavy paths form one tree, whose links carry the sum of what flows through them at once.
The sides of each hot loop are links too, and so is the way to a surge suppressor. Any other pad that takes
little current is in none.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from copperhead.board.physics.ampacity import RESISTIVITY, compute_track_width
from copperhead.board.power.job import PowerJob
from copperhead.board.power.terminals import Terminal, Terminals
from copperhead.board.power.tree import CurrentTree, Edge, Flow
from copperhead.board.zones.planes import list_plane_layers
from copperhead.design.analysis.parts.roles import Role, infer_role_from_prefix
from copperhead.design.demands.model import HotLoop
from copperhead.design.intent.layout_schema import NetConstraint, find_nets
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.stackup import read_stackup

_BULK = (Role.CAPACITOR, Role.DIODE)  # they take ripple and surges, which no steady current shows
_MAIN_SHARE = 0.5  # of a net's heaviest link, from which a link takes the net's stated current


@dataclass(frozen=True)
class Link:
    ends: Edge
    amps: float
    width: float  # mm on one outer layer
    in_loop: bool = False  # a side of a hot loop, which stays on its parts' layer
    is_switched: bool = False  # in a converter's switch node, which radiates and so stays small
    is_row_return: bool = False  # the ground side of a leg of leaded switches, under which gate drives dive
    is_surge: bool = False  # it ends at a suppressor

    @property
    def net(self) -> str:
        return self.ends[0].net

    @property
    def span(self) -> float:
        return self.ends[0].measure_distance(self.ends[1])


def plan_links(board: Board, job: PowerJob) -> list[Link]:
    """Plans the links of all nets, but for those that a block's layout has made."""
    planner = _Planner(board, job)
    links = (link for net in planner.list_nets() for link in planner.plan(net))
    return [link for link in links if not job.is_stamped(end.pads[0] for end in link.ends)]


class _Planner:
    def __init__(self, board: Board, job: PowerJob) -> None:
        self._board, self._weights, demands = board, job.weights, job.demands
        self._terminals = Terminals(board, {pin for tap in demands.taps for pin in tap.pins}, job.weights)
        self._thickness = read_stackup(board).outer
        self._flows: dict[str, list[Flow]] = defaultdict(list)
        self._volts: dict[str, float] = {}
        for number, path in enumerate(demands.paths):
            net = job.names.get(path.net, "")
            self._flows[net] += [
                Flow(source, sink, path.amps.peak * given * taken, path.case or number)
                for source, given in self._terminals.share(path.source, net).items()
                for sink, taken in self._terminals.share(path.sink, net).items()
            ]
            if path.volts:
                self._volts[net] = min(abs(path.volts), self._volts.get(net, abs(path.volts)))
        self._sides: dict[str, dict[Edge, float]] = defaultdict(dict)
        self._row_returns: set[Edge] = set()
        for loop in demands.hot_loops:
            returns = self._list_row_return(loop, job)
            self._row_returns.update(returns)
            for side in (*self._list_sides(loop, job), *returns):
                # Each side conducts for a part of the time, and the paths say more where they are known.
                self._sides[side[0].net][side] = loop.amps.peak / 2 if loop.amps else 0.0
        self._surges: dict[str, list[Edge]] = defaultdict(list)
        for path in demands.surges:
            net = job.names.get(path.net, "")
            inlet, clamp = (self._terminals.find_main(pins, net) for pins in (path.source, path.sink))
            if inlet and clamp and clamp.breadth >= job.weights.broad_pad:
                self._surges[net].append((inlet, clamp))
        self._switched = {job.names.get(loop.switch_node) for loop in demands.hot_loops if loop.inductor}
        self._stated = {net for name in job.constraints.nets for net in find_nets(name, job.nets)}
        self._job = job

    def list_nets(self) -> list[str]:
        return sorted({*self._flows, *self._sides, *self._surges, *self._stated} - {""})

    def plan(self, net: str) -> list[Link]:
        weights, sides, stated = self._weights, self._sides[net], self._job.find_constraint(net)
        current = stated.current or 0.0
        flows = sorted(self._flows[net] + self._assume_flows(net, current), key=lambda flow: -flow.amps)
        is_light = max(sum(flow.amps for flow in self._flows[net]), current) < weights.heavy
        if is_light and not sides and not self._surges[net]:
            return []
        tree, has_plane = CurrentTree(weights), bool(list_plane_layers(self._board, net))
        # A plane takes the return current away at once, not by way of the hot loop.
        for side in () if has_plane else sides:
            tree.join(*side)
        for flow in flows:
            tree.connect(flow.source, flow.sink, compute_track_width(flow.amps, self._thickness))
        loads = self._load(tree, flows, current, net)
        if not has_plane:
            loads = self._take_in_bulk(net, loads)
        for side, amps in sides.items():
            loads[side] = max(amps, loads.pop(side, 0.0), loads.pop(side[::-1], 0.0))
        for inlet, clamp in () if has_plane else self._surges[net]:
            loads |= self._lead_surge(inlet, clamp, loads)
        return [
            Link(
                edge,
                amps,
                self._size(edge, amps, stated),
                edge in sides,
                net in self._switched,
                edge in self._row_returns,
                any(clamp in edge for _, clamp in self._surges[net]),
            )
            for edge, amps in loads.items()
        ]

    def _load(self, tree: CurrentTree, flows: list[Flow], stated: float, net: str) -> dict[Edge, float]:
        """The edges that are poured, with their currents."""
        loads = tree.compute_loads(flows)
        main = _MAIN_SHARE * max((flow.amps for flow in self._flows[net]), default=stated)
        loads = {edge: max(amps, stated) if amps >= main else amps for edge, amps in loads.items()}
        return {
            edge: amps
            for edge, amps in loads.items()
            if amps >= self._weights.heavy or edge in self._sides[net]
        }

    def _take_in_bulk(self, net: str, loads: dict[Edge, float]) -> dict[Edge, float]:
        """Leads the trunk through the capacitors, clamps and loads near it, or gives each a spur."""
        weights, tree = self._weights, CurrentTree(self._weights)
        for edge in loads:
            tree.join(*edge)
        fed = {end for flow in self._flows[net] if flow.amps >= weights.light for end in flow[:2]}
        waiting = [
            each
            for each in self._terminals.list_on_net(net)
            if each.breadth >= weights.broad_pad
            and (infer_role_from_prefix(each.ref) in _BULK or each in fed)
            if net not in self._switched and not any(each in edge for edge in loads)
        ]
        spurs: dict[Edge, float] = {}
        while waiting and loads:
            joined = list(dict.fromkeys(end for edge in (*loads, *spurs) for end in edge))
            pairs = ((one, other) for one in waiting for other in joined)
            terminal, nearest = min(pairs, key=lambda pair: pair[0].shape.distance(pair[1].shape))
            waiting.remove(terminal)
            widths = {edge: compute_track_width(loads[edge], self._thickness) for edge in tree.edges}
            open_to = [
                edge
                for edge in widths
                if edge not in self._sides[net] and tree.can_pass(terminal, widths[edge])
            ]
            if tree.pass_through(terminal, open_to):
                (split,) = (edge for edge in loads if edge not in tree.edges)
                loads |= dict.fromkeys(tree.edges[-2:], loads.pop(split))
            elif terminal.shape.distance(nearest.shape) <= weights.bulk_reach:
                spurs[nearest, terminal] = 0.0
        return loads | spurs

    def _lead_surge(self, inlet: Terminal, clamp: Terminal, edges: Iterable[Edge]) -> dict[Edge, float]:
        """The link that a suppressor still lacks to its inlet, however far off it is."""
        tree = CurrentTree(self._weights)
        for edge in edges:
            tree.join(*edge)
        count = len(tree.edges)
        tree.connect(inlet, clamp, 0.0)
        return dict.fromkeys(tree.edges[count:], 0.0)

    def _size(self, edge: Edge, amps: float, stated: NetConstraint) -> float:
        weights, thickness = self._weights, self._thickness
        for_heat = compute_track_width(amps, thickness)
        allowed = max(weights.drop * self._volts.get(edge[0].net, 0.0), weights.least_drop)
        for_drop = amps * RESISTIVITY * edge[0].measure_distance(edge[1]) / thickness / allowed
        if edge[0].net not in self._volts:
            for_drop = 0.0
        least = max(weights.least_width, stated.width or 0.0)
        return round(max(for_heat, min(for_drop, weights.most_for_drop * for_heat), least), 2)

    def _assume_flows(self, net: str, amps: float) -> list[Flow]:
        """A stated current may flow between any two large pads."""
        large = self._terminals.list_largest(net) if amps else []
        pairs = sorted(combinations(large, 2), key=lambda pair: pair[0].measure_distance(pair[1]))
        return [Flow(a, b, amps, (a, b)) for a, b in pairs]

    def _list_sides(self, loop: HotLoop, job: PowerJob) -> Iterator[Edge]:
        """From each capacitor through the switches and back, and on to the inductor."""
        terminals = self._terminals
        supply, returns, node = (
            job.names.get(net, "") for net in (loop.supply, loop.returns, loop.switch_node)
        )
        nets = {(part.ref, pad.number): pad.net for part in self._board.footprints for pad in part.pads}
        chain = [
            terminals.find_main(pins, nets.get(pins[0], "")) if pins else None
            for part in loop.parts
            for pins in part
        ]
        pairs = list(zip(chain[1:-1:2], chain[2::2], strict=True))
        bank: list[Terminal] = []
        for ref in loop.capacitors if chain else ():
            for net, end in ((supply, chain[0]), (returns, chain[-1])):
                for own in terminals.list_on_part(ref, net)[:1]:
                    if own.is_reservoir and net == supply:
                        bank.append(own)
                    elif end and own.shape.distance(end.shape) <= self._weights.loop_reach:
                        pairs.append((own, end))
        if bank and chain[0]:
            pairs += self._join_bank(bank, chain[0])
        for each in self._list_smoothing(loop, node, returns) if chain and chain[-1] else ():
            if chain[-1] and each.shape.distance(chain[-1].shape) <= self._weights.loop_reach:
                pairs.append((each, chain[-1]))
        switches = [each for each in chain if each and each.net == node]
        for coil in terminals.list_on_part(loop.inductor, node)[:1]:
            # A chip that holds both switches has its switch pin outside the loop.
            held = [
                one for pins, _ in loop.parts if pins for one in terminals.list_on_part(pins[0].ref, node)
            ]
            pairs.append((min(switches or held, key=coil.measure_distance, default=None), coil))
        return ((a, b) for a, b in pairs if a and b and a != b and a.net == b.net)

    def _list_row_return(self, loop: HotLoop, job: PowerJob) -> list[Edge]:
        """From the surface capacitor at a leaded high side to the end of its leg, which may be far."""
        if loop.kind != "bridge" or not loop.parts:
            return []
        terminals, returns = self._terminals, job.names.get(loop.returns, "")
        high = terminals.find_main(loop.parts[0][0], job.names.get(loop.supply, ""))
        end = terminals.find_main(loop.parts[-1][1], returns)
        pads = [
            own
            for ref in loop.capacitors
            for own in terminals.list_on_part(ref, returns)
            if not own.is_drilled
        ]
        if not (high and high.is_drilled and end and pads):
            return []
        own = min(pads, key=high.measure_distance)
        return [(own, end)] if own.measure_distance(end) <= self._weights.row_reach else []

    def _join_bank(self, bank: list[Terminal], switch: Terminal) -> Iterator[Edge]:
        """The nearest reservoir feeds the switch, and each other one joins its neighbour."""
        first, *others = sorted(bank, key=switch.measure_distance)
        if first.shape.distance(switch.shape) <= self._weights.loop_reach:
            yield first, switch
            joined = [first]
            for own in others:
                nearest = min(joined, key=own.measure_distance)
                if own.shape.distance(nearest.shape) > self._weights.bulk_reach:
                    nearest = switch
                if nearest in joined or own.shape.distance(switch.shape) <= self._weights.loop_reach:
                    joined.append(own)
                    yield own, nearest

    def _list_smoothing(self, loop: HotLoop, node: str, returns: str) -> list[Terminal]:
        """The ground pads of the large capacitors at the inductor's other end."""
        coil = (pad for part in self._board.footprints if part.ref == loop.inductor for pad in part.pads)
        far_end = next((pad.net for pad in coil if pad.net not in (node, "")), "")
        return [
            ground
            for each in self._terminals.list_on_net(far_end)
            if infer_role_from_prefix(each.ref) is Role.CAPACITOR and each.breadth >= self._weights.broad_pad
            for ground in self._terminals.list_on_part(each.ref, returns)
        ]
