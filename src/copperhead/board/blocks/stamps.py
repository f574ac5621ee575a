"""Reads the layouts of a circuit's instances into a board's names, and says which of them it can take.

Ensures: no part is in two stamps. An outer block's layout goes before those of the blocks in it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from copperhead.board.blocks.wiring import Wire, find_illegal, move_wire, with_wires
from copperhead.board.geometry.least_features import measure_least_gap
from copperhead.board.geometry.shapes import build_courtyard_shape
from copperhead.board.rules.net_classes import map_board_nets
from copperhead.board.rules.sizes import resolve_sizes
from copperhead.board.zones.authorship import BLOCK_POUR
from copperhead.board.zones.stated_widths import find_shortfalls
from copperhead.design.blocks.layout import BlockLayout
from copperhead.design.circuit import BlockInstance, Circuit
from copperhead.design.intent.layout_schema import LayoutIntent, find_nets
from copperhead.kicad.pcb.footprint_placing import Move, move_footprint
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Pose, Track, Via, Zone
from copperhead.kicad.project.rules import Rules
from copperhead.words import join_and

_SAME_PLACE = 0.002  # mm, since places are rounded
_SAME_ANGLE = 0.01


@dataclass(frozen=True)
class Stamp:
    """An instance's layout, by the board's references and nets."""

    path: str
    poses: Mapping[str, Pose]
    wires: tuple[Wire, ...]
    pours: tuple[Zone, ...]

    def locate(self, board: Board) -> Stamp | None:
        """Carries it to where its parts are, if they lie as it says."""
        poses = {part.ref: part.pose for part in board.footprints if part.ref in self.poses}
        if len(poses) < len(self.poses):
            return None
        first = next(iter(self.poses))
        move = Move(self.poses[first], poses[first])
        if move.flips or not all(
            is_same_pose(carry_pose(self.poses[ref], move), poses[ref]) for ref in poses
        ):
            return None
        wires = tuple(move_wire(wire, move, wire.net) for wire in self.wires)
        pours = tuple(replace(pour, rings=tuple(map(move.ring, pour.rings))) for pour in self.pours)
        return Stamp(self.path, poses, wires, pours)


def carry_pose(pose: Pose, move: Move) -> Pose:
    """Moves a pose along with another part, which stays on its side."""
    return Pose(move.point(pose.at), move.pad_angle(pose.angle), pose.back)


def is_same_pose(a: Pose, b: Pose) -> bool:
    """Compares two poses, but for rounding."""
    turn = abs((a.angle - b.angle + 180) % 360 - 180)
    return a.back == b.back and turn < _SAME_ANGLE and math.dist(a.at, b.at) < _SAME_PLACE


def list_stamps(board: Board, circuit: Circuit, constraints: LayoutIntent, rules: Rules) -> list[Stamp]:
    """Lists those that the board can take."""
    return [each for _, each in review_layouts(board, circuit, constraints, rules) if isinstance(each, Stamp)]


def review_layouts(
    board: Board, circuit: Circuit, constraints: LayoutIntent, rules: Rules
) -> Iterator[tuple[BlockInstance, Stamp | str]]:
    """Gives each instance with a layout its stamp, or the reason why it has none."""
    laid = [(each, BlockLayout.model_validate(each.layout)) for each in circuit.instances if each.layout]
    names = map_board_nets(board, circuit) if laid else {}
    parts, taken = {part.ref: part for part in board.footprints}, set[str]()
    for instance, layout in sorted(laid, key=lambda each: each[0].path.count("/")):
        if any(instance.parts.get(own) in taken for own in layout.parts):
            continue
        placed_parts = ((own, parts[ref]) for own, ref in instance.parts.items() if ref in parts)
        nets = {f"{own}.{pad.number}": pad.net for own, part in placed_parts for pad in part.pads if pad.net}
        nets |= {own: names[net] for own, net in instance.nets.items() if net in names}
        if reason := next(_find_mismatches(instance, layout, parts, nets, board), ""):
            yield instance, reason
            continue
        stamp = _build_stamp(instance, layout, nets, rules)
        placed = tuple(move_footprint(parts[ref], pose) for ref, pose in stamp.poses.items())
        alone = Board(board.copper_layers, placed, source=board.source)
        reason = next(_find_conflicts(stamp, constraints), "") or next(
            _find_breaches(stamp, alone, constraints, rules), ""
        )
        taken.update(() if reason else stamp.poses)
        yield instance, reason or stamp


def _build_stamp(
    instance: BlockInstance, layout: BlockLayout, nets: Mapping[str, str], rules: Rules
) -> Stamp:
    poses = {
        instance.parts[own]: Pose(part.at, part.angle % 360, part.side == "back")
        for own, part in layout.parts.items()
    }
    tracks = (Track(it.start, it.end, it.width, it.layer, nets[it.net], it.mid) for it in layout.tracks)
    vias = (Via(it.at, it.diameter, it.drill, nets[it.net]) for it in layout.vias)
    pours = (
        Zone(
            uuid="",
            net=nets[pour.net],
            layers=(pour.layer,),
            rings=(tuple(pour.outline),),
            name=BLOCK_POUR + instance.path,
            clearance=max(pour.clearance, rules.clearance(nets[pour.net])),
            min_thickness=max(pour.min_thickness, rules.limits.min_connection),
            contact=pour.contact,
            thermal_gap=pour.thermal_gap,
            spoke_width=max(pour.spoke_width, pour.min_thickness),
        )
        for pour in layout.pours
    )
    return Stamp(instance.path, poses, (*tracks, *vias), tuple(pours))


def _find_mismatches(
    instance: BlockInstance,
    layout: BlockLayout,
    parts: Mapping[str, PlacedFootprint],
    nets: Mapping[str, str],
    board: Board,
) -> Iterator[str]:
    for own, laid in layout.parts.items():
        if (part := parts.get(instance.parts.get(own, ""))) is None:
            yield f"it places the block's {own}, which is not on the board"
        elif part.fp_id != laid.footprint:
            yield f"it was made for {laid.footprint}, and {part.ref} is {part.fp_id}"
    if unknown := sorted(layout.nets - nets.keys()):
        yield f"it has copper on the block's net {unknown[0]}, which is not on the board"
    if layout.layers > len(board.copper_layers):
        yield f"it needs {layout.layers} layers, and the board has {len(board.copper_layers)}"


def _find_conflicts(stamp: Stamp, constraints: LayoutIntent) -> Iterator[str]:
    """With what the layout intent says of its parts."""
    for ref, pose in stamp.poses.items():
        face = constraints.faces.get(ref, "front" if constraints.sides != "both" else None)
        if face == ("front" if pose.back else "back"):
            step = "" if ref in constraints.faces else ' without "sides": "both"'
            yield f"it has {ref} on the {'back' if pose.back else 'front'}, where it may not be{step}"
    if len(fixed := [ref for ref in stamp.poses if ref in constraints.fixed]) > 1:
        yield f'"fixed" places {join_and(fixed, limit=4)} one by one'
    for grid in constraints.grids:
        if len(gridded := [ref for ref in grid.parts if ref in stamp.poses]) > 1:
            yield f"a grid places {join_and(gridded, limit=4)}"


def _find_breaches(stamp: Stamp, alone: Board, constraints: LayoutIntent, rules: Rules) -> Iterator[str]:
    """Of the board's rules, on a board that has nothing but its parts."""
    limits = {net: resolve_sizes(rules, net)[0] for net in {wire.net for wire in stamp.wires}}
    for wire in stamp.wires:
        least = limits[wire.net]
        if isinstance(wire, Track):
            sizes = [("a track", wire.width, least.min_track_width)]
        else:
            sizes = [
                ("a via", wire.diameter, least.min_via_diameter),
                ("a hole", wire.drill, least.min_through_hole_diameter),
                ("an annular ring", round((wire.diameter - wire.drill) / 2, 6), least.min_via_annular_width),
            ]
        for what, size, asked in (each for each in sizes if each[1] < each[2]):
            yield f"it has {what} of {size:g} mm, and the rules ask for {asked:g} mm"
    wired = with_wires(alone, stamp.wires)
    for name, constraint in constraints.nets.items():
        for net in sorted(find_nets(name, limits)):
            if find_shortfalls(replace(wired, zones=stamp.pours), net, constraint):
                yield f"its tracks of {net} are thinner than the layout intent asks"
    for layer in ("F.CrtYd", "B.CrtYd"):
        yards = [(part.ref, build_courtyard_shape(part, layer).buffer(-0.01)) for part in alone.footprints]
        for (a, one), (b, other) in combinations(yards, 2):
            if one.intersects(other):
                yield f"the courtyards of {a} and {b} overlap in it"
    for wire in find_illegal(alone, stamp.wires, rules):
        what = "track" if isinstance(wire, Track) else "via"
        gap, asked = measure_least_gap(wired), rules.clearance(wire.net)
        figures = (
            f" (its least gap is {gap:.3g} mm, and they ask for {asked:g} mm)" if gap and gap < asked else ""
        )
        yield f"a {what} of {wire.net} in it is nearer to other copper than the rules allow{figures}"
