"""Says which parts have to move, and which go with them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Set

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.constraints.copper import list_crowded_pads
from copperhead.board.constraints.placement import AT_EDGE
from copperhead.board.geometry.card_edges import is_whole_card
from copperhead.board.geometry.measures import find_occupied_area, measure_edge_gaps
from copperhead.board.geometry.shapes import (
    build_area,
    build_courtyard_shape,
    build_outline_shape,
    build_pad_shape,
)
from copperhead.board.placement.fiducials import is_ours
from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.part_classes import is_mounting_hole
from copperhead.board.placement.model.part_geometry import PartGeometry
from copperhead.board.placement.planning.edges import assign_edges
from copperhead.board.placement.planning.proximity import find_attractions
from copperhead.board.placement.weights import DEFAULT_WEIGHTS
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import Circuit
from copperhead.design.intent.layout_checks import list_references
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.design.intent.schematic_schema import Side
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Pose
from copperhead.kicad.project.rules import Rules

_GRAZE = 0.001  # mm2 of overlap that do not count
_ANCHORED = 40  # pads that it is worth routing again, so that a connector or a hole may stay
_SOLDER = 0.2  # mm round a lead on the far side


class Ties:
    """What holds each part to others, or to the board."""

    def __init__(
        self, board: Board, circuit: Circuit, constraints: LayoutIntent, rules: Rules, held: Collection[str]
    ) -> None:
        upright = {part.ref: PartGeometry(move_footprint(part, Pose())) for part in board.footprints}
        netlist = self.netlist = PadNetlist(upright, circuit)
        found, edge = (
            find_attractions(netlist, rules, DEFAULT_WEIGHTS),
            rules.limits.min_copper_edge_clearance,
        )
        self._constraints, self._at_pins = constraints, found.at_pins
        self.holes = frozenset(ref for ref in upright if is_mounting_hole(ref, netlist))
        self.fiducials = frozenset(part.ref for part in board.footprints if is_ours(part)) - {*held}
        staying = {*held, *(part.ref for part in board.footprints if is_whole_card(part))}
        self.movable = frozenset(upright.keys() & circuit.part.keys() - staying) | self.fiducials
        self._at_edge = set(assign_edges(netlist, constraints, set(upright), edge, True, DEFAULT_WEIGHTS))
        self._anchored = self._at_edge | self.holes | constraints.fixed.keys()
        self._parent = found.parent
        self.in_grids = frozenset(ref for grid in constraints.grids for ref in grid.parts)
        self._leaders = [(ref, to) for ref, to in found.parent.items() if self._must_follow(ref)]
        self._leaders += [(near.part, near.pin.partition(".")[0]) for near in constraints.near]

    def add_followers(self, refs: Set[str]) -> frozenset[str]:
        """Adds what works only beside these parts, such as a chip's decoupling and a socket's ESD part."""
        found, free = frozenset(refs), self.movable - self._anchored - self.in_grids
        while more := {ref for ref, leader in self._leaders if leader in found and ref in free} - found:
            found |= more
        return found

    def find_head(self, ref: str, among: Set[str]) -> str:
        """Finds the part that it follows, and that itself follows none of these. Empty if there is none."""
        leaders = {follower: leader for follower, leader in self._leaders[::-1] if leader in among}
        chain = [ref]
        while (
            chain[-1] in leaders.keys() - self._anchored - self.in_grids and leaders[chain[-1]] not in chain
        ):
            chain.append(leaders[chain[-1]])
        return chain[-1] if len(chain) > 1 else ""

    def add_grid_mates(self, refs: Set[str]) -> frozenset[str]:
        """Adds the other parts of their grids."""
        grids = (grid.parts for grid in self._constraints.grids if not refs.isdisjoint(grid.parts))
        return frozenset(refs).union(*(self.movable.intersection(parts) for parts in grids))

    def add_counterparts(self, refs: Set[str]) -> frozenset[str]:
        """Adds the free parts that these have to keep apart from, or to one side of."""
        groups = [{*each.parts} for each in self._constraints.apart]
        groups += [{*each.parts, *each.of} for each in self._constraints.beside]
        free = self.movable - self._anchored
        return frozenset(refs).union(*(group & free for group in groups if not refs.isdisjoint(group)))

    def list_yielding(self) -> tuple[frozenset[str], frozenset[str]]:
        """Lists the parts that may make way: small ones whose place matters little, and then most others."""
        most = self.movable - self._anchored - self.in_grids
        named = {ref for _, ref in list_references(self._constraints)}
        small = {ref for ref in most if self.netlist.is_small(ref) and self.netlist.role[ref] != Role.LED}
        return frozenset(small - named - self._at_pins), most

    def is_plugged(self, ref: str) -> bool:
        """Tells whether it is a connector, or else has to be reached from an edge."""
        return ref in self._at_edge or self.netlist.role.get(ref) == Role.CONNECTOR

    def measure_upheaval(self, refs: Iterable[str]) -> int:
        """Measures how much it disturbs to move these parts, in pads."""
        geometry = self.netlist.geometry
        return sum(1 + len(geometry[ref].pads) + _ANCHORED * (ref in self._anchored) for ref in refs)

    def find_edge_parts(self, board: Board) -> dict[str, Side]:
        """Finds the parts that stand at an edge and have to, each with its side."""
        found = {}
        for part in (part for part in board.footprints if part.ref in self._at_edge):
            gaps = measure_edge_gaps(part, board)
            stated = self._constraints.edges.get(part.ref)
            side = stated if stated and gaps[stated] <= AT_EDGE else min(gaps, key=gaps.__getitem__)
            if gaps[side] <= AT_EDGE:
                found[part.ref] = side
        return found

    def _must_follow(self, ref: str) -> bool:
        device = self.netlist.analysis.device.get(ref)
        is_in_cell = self._parent[ref] in self.in_grids and self.netlist.is_small(ref)
        return ref in self._at_pins or is_in_cell or bool(device and device.is_protection)


def find_overlapped(board: Board, arrived: Set[str], rules: Rules) -> frozenset[str]:
    """Finds the other parts on which those that have arrived stand, or whose pads are within a clearance."""
    found = {other for ref, other in list_crowded_pads(board, arrived, rules.clearance)} - arrived
    for back in (False, True):
        taken = shapely.union_all([build_claim(p, back) for p in board.footprints if p.ref in arrived])
        others = (part for part in board.footprints if part.ref not in arrived and not taken.is_empty)
        found.update(part.ref for part in others if taken.intersection(build_claim(part, back)).area > _GRAZE)
    return frozenset(found)


def find_cut_off(
    before: Board, after: Board, clearance: float, among: Set[str] | None = None
) -> frozenset[str]:
    """Finds the parts of which more is off the board than was, or whose pads have come too near its edge."""
    old, new = ([p for p in each.footprints if among is None or p.ref in among] for each in (before, after))
    earlier = dict(_measure_overhangs(old, before, clearance))
    return frozenset(
        ref
        for ref, areas in _measure_overhangs(new, after, clearance)
        if any(now > was + 10 * _GRAZE for now, was in zip(areas, earlier.get(ref, (0, 0)), strict=True))
    )


def find_off_board(board: Board, refs: Collection[str], clearance: float) -> frozenset[str]:
    """Finds those of the parts that have a pad off the board or too near its edge."""
    parts = (part for part in board.footprints if part.ref in refs)
    return frozenset(ref for ref, (_, pads) in _measure_overhangs(parts, board, clearance) if pads > _GRAZE)


def _measure_overhangs(
    parts: Iterable[PlacedFootprint], board: Board, clearance: float
) -> Iterator[tuple[str, tuple[float, float]]]:
    """The area of each part's courtyard that is off the board, and of its pads within the clearance."""
    outline = build_outline_shape(board)
    inside = outline.buffer(-clearance)
    for part in parts:
        pads = shapely.union_all([build_pad_shape(pad) for pad in part.pads])
        yield part.ref, (find_occupied_area(part).difference(outline).area, pads.difference(inside).area)


def build_claim(part: PlacedFootprint, back: bool) -> BaseGeometry:
    """Builds what it takes of one side of the board."""
    courtyard = build_courtyard_shape(part, "B.CrtYd" if back else "F.CrtYd")
    if courtyard.is_empty and part.pose.back == back:
        courtyard = find_occupied_area(part)
    leads = (
        build_pad_shape(pad).buffer(_SOLDER) for pad in part.pads if pad.drill and part.pose.back != back
    )
    zones = (zone for zone in part.zones if {"pads", "footprints"} & (zone.forbids or set()))
    return shapely.union_all([courtyard, *leads, *(build_area(zone.rings) for zone in zones)])
