"""What a board's copper does to a current from pad to pad: its narrowest place, its heat and its drop."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from copperhead.board.geometry.connectivity import Conductor, list_conductors, list_fill_conductors
from copperhead.board.physics.cuts import Cut, CutGraph, Feed
from copperhead.board.physics.mesh import Mesh, TooIntricate, build_mesh
from copperhead.board.physics.necks import Neck, NeckSearch, Terminal
from copperhead.board.physics.potential import Flow, ResistorNetwork
from copperhead.board.physics.ways import Way, WayFinder
from copperhead.design.circuit import Endpoint
from copperhead.design.demands.model import CurrentPath
from copperhead.kicad.pcb.items import Board, BoardPad
from copperhead.kicad.pcb.stackup import read_stackup

_NO_AMPS = 1e-6

Load = tuple[Sequence[BoardPad], Sequence[BoardPad], float]  # from, to, and the amperes


class NotMeasured(Exception):
    """Its message says why, as a clause."""


@dataclass(frozen=True)
class Conduction:
    """A neck is None where the copper is ample: three times what the current needs, or more."""

    narrowest: Neck | None  # further than 1 mm from the ends, however short it is
    hottest: Neck | None  # anywhere, thermal spokes too, but for a pin's own neck
    ohms: float  # the drop for each ampere of all the current
    drop: float  # V, along the path that has the most

    @property
    def rise(self) -> float:
        """By how many K the hottest neck warms."""
        return self.hottest.rise if self.hottest else 0.0


class BoardCopper:
    """Measures a filled board. A net is meshed once, so name all pins that will be asked about."""

    def __init__(self, board: Board, pins: Iterable[Endpoint]) -> None:
        self.board, self.stackup = board, read_stackup(board)
        self._pads: dict[Endpoint, list[BoardPad]] = defaultdict(list)
        for part in board.footprints:
            for pad in (pad for pad in part.pads if pad.net and pad.copper_layers):
                self._pads[Endpoint(part.ref, pad.number)].append(pad)
        self._ends = [pad for pin in pins for pad in self._pads.get(pin, ())]
        self._nets: dict[str, NetCopper | None] = {}

    @cached_property
    def conductors(self) -> dict[str, list[Conductor]]:
        """Each net's copper."""
        found = defaultdict(list)
        for piece in (*list_fill_conductors(self.board), *list_conductors(self.board)):
            found[piece.net].append(piece)
        return found

    def find_pads(self, pins: Collection[Endpoint]) -> list[BoardPad]:
        """Finds the pins' pads. Raises `NotMeasured` if there is none."""
        if not (pads := [pad for pin in pins for pad in self._pads.get(pin, ())]):
            raise NotMeasured(f"the board has no pad for {', '.join(map(str, pins))}")
        return pads

    def mesh_net(self, pads: Sequence[BoardPad]) -> NetCopper:
        """Gives the net that these pads are on. Raises `NotMeasured`."""
        net = pads[0].net
        if any(pad.net != net for pad in pads):
            raise NotMeasured("the board has the pads on different nets")
        if net not in self._nets:
            try:
                self._nets[net] = NetCopper(build_mesh(self.conductors[net], self.stackup, self._ends))
            except TooIntricate:
                self._nets[net] = None
        if (found := self._nets[net]) is None:
            raise NotMeasured("the net's copper is too intricate to solve")
        return found

    def list_loads(self, paths: Sequence[CurrentPath]) -> tuple[NetCopper, list[Load]]:
        """Gives the net of some paths, and their pads with their highest currents. Raises `NotMeasured`."""
        loads: list[Load] = [
            (self.find_pads(it.source), self.find_pads(it.sink), it.amps.peak) for it in paths
        ]
        return self.mesh_net([pad for source, sink, _ in loads for pad in (*source, *sink)]), loads

    def measure(self, *paths: CurrentPath) -> Conduction:
        """Measures a path, or several of one net that flow at once. Raises `NotMeasured`."""
        net, loads = self.list_loads(paths)
        return net.measure(loads)


def measure_paths(board: Board, paths: Sequence[CurrentPath]) -> list[Conduction | None]:
    """Measures each path alone, on a filled board. None stands for one that cannot be measured."""
    copper = BoardCopper(board, (pin for path in paths for pin in (*path.source, *path.sink)))
    found: list[Conduction | None] = []
    for path in paths:
        try:
            found.append(copper.measure(path))
        except NotMeasured:
            found.append(None)
    return found


class NetCopper:
    """One net's mesh, with the solvers that its paths share."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh

    @cached_property
    def _network(self) -> ResistorNetwork:
        return ResistorNetwork(self.mesh)

    @cached_property
    def _graph(self) -> CutGraph:
        return CutGraph(self.mesh)

    @cached_property
    def _ways(self) -> WayFinder:
        return WayFinder(self.mesh)

    def joins(self, pads: Sequence[BoardPad]) -> bool:
        """Tells whether copper joins all of these pads."""
        first, *others = self.mesh.find_lands(pads)
        return all(self._network.are_joined(first, other) for other in others)

    def find_way(self, source: Sequence[BoardPad], sink: Sequence[BoardPad]) -> Way:
        """Finds the shortest way from some pads to others. Raises `NotMeasured`."""
        way = self._ways.find_way(self.mesh.find_lands(source), self.mesh.find_lands(sink))
        if way is None:
            raise NotMeasured("it is not routed")
        return way

    def find_least_cut(self, one: Sequence[BoardPad], other: Sequence[BoardPad], ample: float) -> Cut | None:
        """Finds the least cross-section between two pins, if it is under `ample` mm²."""
        feeds = Feed(self.mesh.find_lands(one), ample), Feed(self.mesh.find_lands(other), -ample)
        return self._graph.find_cut(feeds, np.zeros(1, bool))

    def drive(self, loads: Sequence[Load]) -> Flow:
        """Sends currents through the net, all at once. Raises `NotMeasured`."""
        ends = [self._find_ends(source, sink) for source, sink, _ in loads]
        if len(loads) == 1:
            return self._network.drive(*ends[0], loads[0][2])
        fed = np.zeros(len(self.mesh.lands))
        for (source, sink), (_, _, amps) in zip(ends, loads, strict=True):
            fed[source] += amps / len(source)
            fed[sink] -= amps / len(sink)
        return self._network.feed(fed)

    def measure(self, loads: Sequence[Load]) -> Conduction:
        """Measures the net under these currents. Raises `NotMeasured`."""
        flow, drop = self.drive(loads), 0.0
        terminals: dict[tuple[int, ...], Terminal] = {}
        for source, sink, amps in loads:
            ends = self._find_ends(source, sink)
            drop = max(drop, float(flow.land_volts[ends[0]].mean() - flow.land_volts[ends[1]].mean()))
            for lands, pads, fed in zip(map(tuple, ends), (source, sink), (amps, -amps), strict=True):
                so_far = terminals[lands].amps if lands in terminals else 0
                terminals[lands] = Terminal(lands, so_far + fed, sum(min(pad.size) for pad in pads))
        if len(live := [each for each in terminals.values() if abs(each.amps) > _NO_AMPS]) < 2:
            raise NotMeasured("no current flows")
        narrowest, hottest = NeckSearch(self.mesh, self._graph, live, flow).find_necks()
        return Conduction(narrowest, hottest, drop / sum(max(each.amps, 0) for each in live), drop)

    def _find_ends(self, source: Sequence[BoardPad], sink: Sequence[BoardPad]) -> tuple[list[int], list[int]]:
        """Of a part's pads, those that are not routed take no current."""
        starts, ends, joined = (
            self.mesh.find_lands(source),
            self.mesh.find_lands(sink),
            self._network.are_joined,
        )
        first = next((land for land in starts if any(joined(land, end) for end in ends)), None)
        if first is None or not set(starts).isdisjoint(ends):
            raise NotMeasured("it is not routed")
        return [land for land in starts if joined(first, land)], [
            land for land in ends if joined(first, land)
        ]
