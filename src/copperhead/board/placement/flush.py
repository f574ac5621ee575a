"""Slides sockets and levers outward to a curved edge, where the annealer leaves board in front of them.

The annealer keeps a part's whole width behind the edge. On a disc that sets a USB socket back by a
millimetre, and a plug's grip meets the board before it has mated.

Ensures: pads keep their distance from the edge, no courtyard comes to overlap, and no constraint is broken.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Set
from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.constraints.placement import AT_EDGE
from copperhead.board.constraints.violations import find_misplacements
from copperhead.board.geometry.measures import find_occupied_area
from copperhead.board.geometry.shapes import build_outline_shape, build_pad_shape, find_notch_ends
from copperhead.board.placement.model.boxes import transform_box, transform_point
from copperhead.board.placement.model.mating_direction import Opening, find_opening
from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.part_geometry import PartGeometry
from copperhead.board.placement.planning.edges import assign_edges
from copperhead.board.placement.weights import PlacementWeights
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.findings import Finding, Severity
from copperhead.geometry import DOWN, Point, rotate_point
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Pose

_STEP = 0.1  # mm
_PAD_MARGIN = 0.02  # for the chords by which a curve is followed
_USUAL_CLEARANCE = 0.5  # KiCad's default from copper to the edge
_USB_C = re.compile(r"USB_C_Receptacle", re.IGNORECASE)
_USB_C_GRIP = 0.45  # mm, model-written: by how much a mated plug's grip stops short of the socket


def slide_to_edges(
    board: Board,
    refs: Set[str],
    netlist: PadNetlist,
    constraints: LayoutIntent,
    clearance: float,
    weights: PlacementWeights,
) -> Board:
    """Slides each of `refs` until the middle of its opening is at the edge. `netlist` has them upright."""
    outline = build_outline_shape(board)
    room = outline.buffer(-clearance - _PAD_MARGIN)
    for ref, slot in assign_edges(netlist, constraints, refs, clearance, True, weights).items():
        part, upright = next(each for each in board.footprints if each.ref == ref), netlist.geometry[ref]
        if not (opening := slot.opening) or opening.tab or find_notch_ends(part):
            continue
        pose = _face_opening(part, upright, opening)
        across = transform_box(upright.body, Pose(angle=opening.angle)).centre[0]
        gap = _measure_board_ahead(outline, pose, (across, opening.edge))
        for back in range(math.floor(gap / _STEP)):
            moved = _shift(part, rotate_point(DOWN, pose.angle), round(gap - back * _STEP, 2))
            tried = replace(board, footprints=tuple(moved if p is part else p for p in board.footprints))
            if (
                all(room.contains(build_pad_shape(pad)) for pad in moved.pads)
                and _find_overlapped(tried, moved) <= _find_overlapped(board, part)
                and len(find_misplacements(tried, constraints)) <= len(find_misplacements(board, constraints))
            ):
                board = tried
                break
    return board


def find_set_back_sockets(board: Board) -> Iterator[Finding]:
    """Warns of each USB-C socket that stands near an edge, but too far behind it for a plug to mate."""
    outline = build_outline_shape(board)
    for part in (each for each in board.footprints if _USB_C.search(each.fp_id)):
        upright = PartGeometry(move_footprint(part, Pose(angle=180 * part.pose.back, back=part.pose.back)))
        if opening := find_opening(upright, _USUAL_CLEARANCE):
            body = transform_box(upright.body, Pose(angle=opening.angle))
            pose = _face_opening(part, upright, opening)
            gap = _measure_board_ahead(outline, pose, (body.centre[0], body.bottom))
            # Some have pads that reach past their front, and cannot stand nearer.
            if gap > max(_USB_C_GRIP, opening.edge - body.bottom + _STEP):
                yield Finding(
                    "set-back",
                    f"{part.ref} opens {gap:.1f} mm behind the board's edge, so a plug's grip may meet the "
                    "board before it has mated. Move it to the edge.",
                    Severity.WARNING,
                    refs=(part.ref,),
                )


def _face_opening(part: PlacedFootprint, upright: PartGeometry, opening: Opening) -> Pose:
    """Carries points from where the part opens downward to the board."""
    return Pose(part.pose.at, part.pose.angle - upright.footprint.pose.angle - opening.angle)


def _measure_board_ahead(outline: BaseGeometry, pose: Pose, at: Point) -> float:
    """Gives 0 for a part that is at no edge."""
    start, end = (transform_point((at[0], at[1] + by), pose) for by in (0, AT_EDGE))
    if outline.contains(shapely.Point(end)):
        return 0.0
    return float(outline.intersection(shapely.LineString([start, end])).length)


def _shift(part: PlacedFootprint, way: Point, by: float) -> PlacedFootprint:
    x, y = (round(part.pose.at[axis] + by * way[axis], 4) for axis in (0, 1))
    return move_footprint(part, part.pose._replace(at=(x, y)))


def _find_overlapped(board: Board, part: PlacedFootprint) -> set[str]:
    area = find_occupied_area(part)
    return {other.ref for other in board.footprints if area.intersects(find_occupied_area(other))}
