"""The board under examination, with what its circuit demands of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.connectivity import list_fill_conductors
from copperhead.board.physical_rules.stated_currents import with_stated_currents
from copperhead.board.physics.conduction import BoardCopper
from copperhead.board.physics.cuts import Mask
from copperhead.board.physics.drawn_lines import DrawnLine, read_line
from copperhead.board.physics.mesh import Floats
from copperhead.board.rules.impedance_classes import list_impedance_targets
from copperhead.board.rules.net_classes import map_board_nets
from copperhead.design.analysis.analysis import Analysis, analyse
from copperhead.design.analysis.interfaces import Protocol
from copperhead.design.analysis.pairs import pair_by_name
from copperhead.design.analysis.parts.roles import Role, infer_role_from_prefix
from copperhead.design.circuit import Circuit, Endpoint
from copperhead.design.demands.model import CurrentPath, Demands, ImpedanceTarget
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.kicad.pcb.items import Board, PlacedFootprint
from copperhead.kicad.project.rules import Rules


@dataclass(frozen=True)
class Specimen:
    """A board alone has an empty circuit. Its methods name nets as the board does."""

    board: Board
    rules: Rules
    constraints: LayoutIntent
    circuit: Circuit
    demands: Demands
    _lines: dict[str, DrawnLine | None] = field(default_factory=dict)

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.circuit)

    @cached_property
    def parts(self) -> dict[str, PlacedFootprint]:
        return {part.ref: part for part in self.board.footprints}

    @cached_property
    def board_net(self) -> dict[str, str]:
        """The board's name for each of the circuit's nets."""
        return map_board_nets(self.board, self.circuit)

    @cached_property
    def paths(self) -> list[CurrentPath]:
        """The heaviest first."""
        found = with_stated_currents(self.board, self.constraints, self.demands.paths)
        return sorted(found, key=lambda path: -path.amps.peak)

    @cached_property
    def cases(self) -> list[list[CurrentPath]]:
        """The paths that flow at once on one net, the heaviest case first."""
        found = defaultdict(list)
        for index, path in enumerate(self.paths):
            found[path.net, path.case or index].append(path)
        return sorted(found.values(), key=lambda paths: -sum(path.amps.peak for path in paths))

    @cached_property
    def copper(self) -> BoardCopper:
        return BoardCopper(self.board, self._list_ends())

    @cached_property
    def targets(self) -> list[ImpedanceTarget]:
        return list_impedance_targets(self.board, self.circuit, self.constraints, self.demands.impedances)

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        if not self.circuit.parts:
            return list(pair_by_name({pad.net for pad in self.board.pads}))
        names = self.board_net
        return [(names[a], names[b]) for a, b in self.analysis.pairs if a in names and b in names]

    @cached_property
    def slow_nets(self) -> set[str]:
        """Those of CAN, whose edges are metres long, and so mind neither skew nor a cut in the plane."""
        lines = (line for line in self.analysis.lines if line.protocol is Protocol.CAN)
        return {self.board_net.get(net, net) for line in lines for net in line.nets}

    def get_role(self, ref: str) -> Role | None:
        """Tells what a part is, by its symbol or else by its reference."""
        return self.analysis.device[ref].role if ref in self.analysis.device else infer_role_from_prefix(ref)

    def list_pins(self, ref: str, net: str) -> tuple[Endpoint, ...]:
        """Lists a part's pins on one of the circuit's nets."""
        return tuple(pin for pin, on in self.circuit.net_at.items() if pin.ref == ref and on.name == net)

    def read_line(self, net: str) -> DrawnLine | None:
        """Reads a net's tracks. None if it has none."""
        if net not in self._lines:
            self._lines[net] = read_line(self.copper.conductors[net], self.board.copper_layers)
        return self._lines[net]

    def find_poured(self, layer: int, points: Floats, but: tuple[str, ...]) -> Mask:
        """Tells which points lie in a pour on that layer, other than one of these nets."""
        found = np.zeros(len(points), bool)
        for net, pour in self._pours[layer]:
            if net not in but:
                found |= shapely.intersects_xy(pour, *points.T)  # a point on a slit to a hole is in it too
        return found

    @cached_property
    def _pours(self) -> dict[int, list[tuple[str, BaseGeometry]]]:
        found = defaultdict(list)
        for fill in (fill for fill in list_fill_conductors(self.board) if fill.net):
            shapely.prepare(fill.shape)
            found[self.board.copper_layers.index(fill.layers[0])].append((fill.net, fill.shape))
        return found

    def _list_ends(self) -> Iterator[Endpoint]:
        for path in (*self.paths, *self.demands.surges):
            yield from (*path.source, *path.sink)
        for tap in self.demands.taps:
            yield from (*tap.pins, tap.at)
        for loop in self.demands.hot_loops:
            yield from (pin for enters, leaves in loop.parts for pin in (*enters, *leaves))
            for ref in loop.capacitors:
                yield from (*self.list_pins(ref, loop.supply), *self.list_pins(ref, loop.returns))
