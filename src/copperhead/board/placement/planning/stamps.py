"""Makes a block's layout into one macro, which keeps the room that its copper takes.

Ensures: a part of it that opens outward does so at an edge.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

import shapely

from copperhead.board.blocks.stamps import Stamp, carry_pose
from copperhead.board.geometry.measures import measure_box
from copperhead.board.geometry.shapes import build_area, build_track_shape, build_via_shape
from copperhead.board.placement.annealing.arrays import GRID
from copperhead.board.placement.annealing.flatten import PlacementProblem
from copperhead.board.placement.model.boxes import cover_with_boxes, transform_box, transform_point
from copperhead.board.placement.model.problem import Align, Macro, Member, Variant
from copperhead.board.placement.model.region import PlacementRegion
from copperhead.board.placement.planning.channel_rows import measure_side
from copperhead.board.placement.planning.edges import EDGES, EdgeSlot
from copperhead.board.placement.planning.macros import measure_style, round_up_to_grid, turn_member
from copperhead.board.placement.planning.variants import align_to_edge, measure_reach
from copperhead.design.circuit import natural_key
from copperhead.geometry import Box, merge_boxes, rotate_point
from copperhead.grouping import split_evenly
from copperhead.kicad.pcb.footprint_placing import Move, move_footprint
from copperhead.kicad.pcb.items import PlacedFootprint, Pose, Track

_COPPER_ROOM = 0.2  # mm round its copper
_GAP = 2.0  # mm between the instances of a row, for tracks and references
_AT_EDGE = 2.5  # mm from the layout's side, within which a header counts as standing there
_IN_LINE = 0.5  # mm by which two connectors may disagree on where the edge is
_INSIDE = 20.0  # cost of leaving a header away from the edge


def build_stamp_macros(slots: Mapping[str, EdgeSlot], tidy: Set[str], board: PlacementProblem) -> list[Macro]:
    """Instances of one block stand in a row, in order, if all their parts are among the `tidy`."""
    sorts: dict[Hashable, list[Macro]] = defaultdict(list)
    for stamp in sorted(board.netlist.stamps, key=lambda each: natural_key(each.path)):
        if macro := _build_macro(stamp, slots, board):
            ways = tuple((it.aligns, it.insets, *(m.pose for m in it.members)) for it in macro.variants)
            sorts[ways if tidy >= stamp.poses.keys() else stamp.path].append(macro)
    rows = []
    for alike in sorts.values():
        pitch = max(_choose_step(variant, board)[1] for variant in alike[0].variants)
        for run in split_evenly(alike, max(int(measure_side(board) / pitch), 1)):
            rows.append(
                Macro(tuple(_line_up(it, board) for it in zip(*(m.variants for m in run), strict=True)))
            )
    return rows


def follow_given_part(
    stamp: Stamp, given: Mapping[str, Pose], parts: Mapping[str, PlacedFootprint], region: PlacementRegion
) -> dict[str, Pose]:
    """Gives the poses of the rest of a layout with one part placed, if there is room for them."""
    anchors = [ref for ref in stamp.poses if ref in given]
    if len(anchors) != 1 or (move := Move(stamp.poses[anchors[0]], given[anchors[0]])).flips:
        return {}
    poses = {ref: carry_pose(pose, move) for ref, pose in stamp.poses.items() if ref not in given}
    room = region.outline or shapely.box(0, 0, *region.most)
    taken = [measure_box(move_footprint(parts[ref], given[ref])) for ref in given.keys() - anchors]
    boxes = (measure_box(move_footprint(parts[ref], pose)) for ref, pose in poses.items())
    is_free = all(room.covers(shapely.box(*box)) and not any(map(box.overlaps, taken)) for box in boxes)
    return poses if is_free else {}


def _choose_step(variant: Variant, board: PlacementProblem) -> tuple[bool, float]:
    """Whether a row of it runs down, and its pitch: along its edge, or else across its shorter side."""
    box = merge_boxes([measure_style(variant.members, board.netlist), *variant.reserved])
    free = [align == Align.FREE for align in variant.aligns]
    down = box.height < box.width - 0.01 if all(free) else free[1]
    return down, round_up_to_grid((box.height if down else box.width) + _GAP * board.roominess)


def _line_up(copies: Sequence[Variant], board: PlacementProblem) -> Variant:
    down, pitch = _choose_step(copies[0], board)
    middle = round(pitch * (len(copies) - 1) / 2 / GRID) * GRID
    steps = [(0.0, at * pitch - middle)[:: 1 if down else -1] for at in range(len(copies))]
    placed = [(copy, (x, y)) for copy, (x, y) in zip(copies, steps, strict=True)]
    return replace(
        copies[0],
        members=tuple(turn_member(member, 0, by) for copy, by in placed for member in copy.members),
        reserved=tuple(box.moved(*by) for copy, by in placed for box in copy.reserved),
        cost=sum(copy.cost for copy in copies),
    )


def _build_macro(stamp: Stamp, slots: Mapping[str, EdgeSlot], board: PlacementProblem) -> Macro | None:
    """None if it cannot stand where its connectors have to."""
    members = []
    for ref, pose in stamp.poses.items():
        own = board.netlist.geometry[ref].footprint.pose
        members.append(Member(ref, Pose(pose.at, (pose.angle - own.angle) % 360, pose.back != own.back)))
    x, y = (-round(value / GRID) * GRID for value in measure_style(tuple(members), board.netlist).centre)
    shapes = [build_track_shape(it) if isinstance(it, Track) else build_via_shape(it) for it in stamp.wires]
    hull = shapely.union_all([*shapes, *(build_area(pour.rings) for pour in stamp.pours)]).convex_hull
    room = [box.moved(x, y) for box in cover_with_boxes(hull.buffer(_COPPER_ROOM, 1))]
    turned = (
        Variant(
            tuple(turn_member(turn_member(member, 0, (x, y)), turn) for member in members),
            turn,
            reserved=tuple(transform_box(box, Pose(angle=turn)) for box in room),
        )
        for turn in (0, 90, 180, 270)
    )
    own_slots = {ref: slots[ref] for ref in stamp.poses if ref in slots}
    variants = tuple(each for variant in turned for each in _stand(variant, own_slots, board))
    return Macro(variants) if variants else None


def _stand(variant: Variant, slots: Mapping[str, EdgeSlot], board: PlacementProblem) -> Iterator[Variant]:
    """At each edge that suits it, and anywhere if it may."""
    boxes = {m.ref: transform_box(board.netlist.geometry[m.ref].extent, m.pose) for m in variant.members}
    poses = {member.ref: member.pose for member in variant.members}
    bound = [ref for ref, slot in slots.items() if slot.opening or slot.required]
    whole = merge_boxes([*boxes.values(), *variant.reserved])
    for edge in EDGES if slots else ():
        insets = {ref: _find_inset(slots[ref], poses[ref], edge) for ref in slots if slots[ref].opening}
        there = [ref for ref, inset in insets.items() if inset is not None]
        there += [
            r
            for r in slots.keys() - insets
            if measure_reach(whole, edge) - measure_reach(boxes[r], edge) < _AT_EDGE
        ]
        there = [
            ref for ref in slots if ref in there and (edge in slots[ref].edges or not slots[ref].required)
        ]
        lines = [inset for inset in insets.values() if inset is not None]
        if not there or not {*bound} <= {*there} or (lines and max(lines) - min(lines) > _IN_LINE):
            continue
        inset = min(lines, default=math.ceil(2 * (measure_reach(whole, edge) + board.region.rim)) / 2)
        if all(measure_reach(box, edge) <= inset for ref, box in boxes.items() if ref not in insets):
            cost = sum(slots[ref].edges.get(edge, board.weights.off_flow_edge) for ref in there)
            yield align_to_edge(variant, edge, inset, cost)
    if not bound:
        yield replace(variant, style=len(EDGES), cost=_INSIDE if slots else 0.0)


def _find_inset(slot: EdgeSlot, pose: Pose, edge: str) -> float | None:
    """From the macro's origin to that edge, if the part opens toward it."""
    assert slot.opening
    inside, beyond = (
        measure_reach(Box.around([transform_point(rotate_point((0, y), -slot.opening.angle), pose)]), edge)
        for y in (slot.opening.edge, slot.opening.edge + 1)
    )
    return round(inside, 4) if beyond - inside > 0.99 else None
