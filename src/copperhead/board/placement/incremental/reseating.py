"""Seats a part's new footprint where the old one was, wherever their libraries put the origin.

Ensures: a connector opens the way that it did, and a mating face at the edge stays there. Other parts
are turned so that their pads are nearest to the old ones. A part slides only as far as it has to.
"""

from __future__ import annotations

import math
from collections import Counter
from itertools import product
from typing import NamedTuple

import shapely
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from copperhead.board.constraints.placement import AT_EDGE
from copperhead.board.geometry.measures import find_occupied_area, measure_edge_gaps
from copperhead.board.geometry.shapes import build_outline_shape, build_pad_shape, find_notch_ends
from copperhead.board.placement.incremental.fitting import Fitter, Refs, with_parts, without
from copperhead.board.placement.incremental.misfits import build_claim
from copperhead.board.placement.model.mating_direction import find_opening
from copperhead.board.placement.model.part_geometry import PartGeometry, Space
from copperhead.board.placement.model.region import list_keep_outs
from copperhead.board.placement.planning.edges import INWARD
from copperhead.board.sync.unplaced import is_beside
from copperhead.design.circuit import natural_key
from copperhead.geometry import Point, rotate_point
from copperhead.kicad.pcb.footprint_placing import Move, move_footprint
from copperhead.kicad.pcb.items import BACK, FRONT, Board, PlacedFootprint, Pose

_STEP = 0.25  # mm of a slide
_SLIDE = 3.0  # mm, the most in any direction
_SLIDE_ALONG_EDGE = 15.0
_TO_EDGE = 10.0  # mm that a connector goes to reach an edge, where the old one was reached from above
_FLUSH = 0.5  # mm from a face to the edge
_GRAZE = 0.001  # mm2


class _Face(NamedTuple):
    at: Point  # on the line where the board's edge belongs
    outward: Point


def reseat(before: Board, board: Board, swapped: Refs, fitter: Fitter) -> tuple[Board, Refs]:
    """Also gives the parts that have found a seat. The others are turned and aligned, but have no room."""
    was, outline = {part.uuid: part for part in before.footprints}, build_outline_shape(board)
    stated = fitter.constraints.fixed.keys() | fitter.ties.in_grids
    seated: set[str] = set()
    for part in (part for part in board.footprints if part.ref in swapped - stated and not part.locked):
        old = was[part.uuid]
        if (
            old.fp_id == part.fp_id
            or is_beside(old, outline)
            or find_notch_ends(old)
            or find_notch_ends(part)
        ):
            continue
        aligned, outward = _align(old, part, board, fitter)
        seat = _slide(old, aligned, outward, without(board, {part.ref}), fitter)
        trial = with_parts(board, [seat or aligned])
        if fitter.count_misplacements(trial) <= fitter.count_misplacements(board):
            board = trial
            seated |= {part.ref} if seat else set()
    return board, frozenset(seated)


def _align(
    old: PlacedFootprint, part: PlacedFootprint, board: Board, fitter: Fitter
) -> tuple[PlacedFootprint, Point | None]:
    """Also gives the way that it opens, if it has to stay at an edge."""
    is_plug, clearance = fitter.ties.is_plugged(part.ref), fitter.edge_clearance
    turns = [
        move_footprint(part, old.pose._replace(angle=(old.pose.angle + by) % 360)) for by in (0, 90, 180, 270)
    ]
    faces = [(one, face) for one in turns if is_plug and (face := _find_face(one, clearance))]
    if not faces:
        laid = (_lay_on(old, one, by_first_pin=is_plug) for one in turns)
        return min(
            laid, key=lambda one: round(sum(math.dist(*pair) for pair in _pair_pads(old, one)), 1)
        ), None
    was = _find_face(old, clearance)
    gaps = measure_edge_gaps(old, board)
    x, y = INWARD[min(gaps, key=gaps.__getitem__)]
    outward = was.outward if was else (-x, -y)
    laid_on = _lay_on(old, max(faces, key=lambda each: _dot(each[1].outward, outward))[0], by_first_pin=False)
    face = _find_face(laid_on, clearance)
    assert face
    to_edge = _measure_to_edge(old, face, board)
    to_old = _dot((was.at[0] - face.at[0], was.at[1] - face.at[1]), outward) if was else 0.0
    if to_edge - to_old > (AT_EDGE if was else _TO_EDGE):
        return laid_on, None
    # The grip of a USB plug does not pass over the board.
    if not was or "usb" in part.fp_id.lower():
        by = to_edge
    else:  # a face that stood back from the edge was in line with no panel, so the pads count for more
        by = 0.0 if to_edge - to_old > _FLUSH and 0 <= to_old <= AT_EDGE else to_old
    return _shift(laid_on, (by * face.outward[0], by * face.outward[1])), face.outward


def _find_face(part: PlacedFootprint, clearance: float) -> _Face | None:
    if not (opening := find_opening(PartGeometry(move_footprint(part, Pose())), clearance)):
        return None
    move = Move(Pose(), part.pose)
    at, beyond = (move.point(rotate_point((0, opening.edge + by), -opening.angle)) for by in (0, 1))
    return _Face(at, (beyond[0] - at[0], beyond[1] - at[1]))


def _measure_to_edge(old: PlacedFootprint, face: _Face, board: Board) -> float:
    """How far the board goes on before the face, in line with the old part's pads."""
    outline, (dx, dy) = build_outline_shape(board), face.outward
    x, y = _find_middle([pad.at for pad in old.pads] or [old.pose.at])
    ray = shapely.LineString([(x, y), (x + dx * outline.length, y + dy * outline.length)])
    crossings = shapely.get_coordinates(ray.intersection(outline.boundary)).tolist()
    return min((_dot((a - face.at[0], b - face.at[1]), face.outward) for a, b in crossings), default=0.0)


def _lay_on(old: PlacedFootprint, part: PlacedFootprint, *, by_first_pin: bool) -> PlacedFootprint:
    if not (pairs := _pair_pads(old, part)[: 1 if by_first_pin else None]):
        return part
    (x0, y0), (x1, y1) = (_find_middle([pair[at] for pair in pairs]) for at in (0, 1))
    return _shift(part, (x0 - x1, y0 - y1))


def _pair_pads(old: PlacedFootprint, part: PlacedFootprint) -> list[tuple[Point, Point]]:
    """The places of the pads that each has once, by their numbers."""
    counts = [Counter(pad.number for pad in one.pads if pad.number) for one in (old, part)]
    shared = sorted((key for key in counts[0] if counts[0][key] == counts[1][key] == 1), key=natural_key)
    was, now = ({pad.number: pad.at for pad in one.pads} for one in (old, part))
    return [(was[number], now[number]) for number in shared]


def _slide(
    old: PlacedFootprint, part: PlacedFootprint, outward: Point | None, rest: Board, fitter: Fitter
) -> PlacedFootprint | None:
    """Finds the nearest place with room. What the old footprint stood on, the new one may too."""
    reach = find_occupied_area(part).buffer(_SLIDE_ALONG_EDGE + _SLIDE)
    near = [one for one in rest.footprints if reach.intersects(find_occupied_area(one))]
    barred, outline = list_keep_outs(rest), build_outline_shape(rest)
    gap = max(map(fitter.rules.clearance, ["", *(pad.net for pad in part.pads)]))
    off_board = reach.difference(outline.buffer(-fitter.edge_clearance))
    tests: list[tuple[BaseGeometry, BaseGeometry]] = []
    for layer, space, back in ((FRONT, Space.FRONT, False), (BACK, Space.BACK, True)):
        boxes = [shapely.box(*box) for box, side in barred if side == space]
        taken = shapely.union_all([*boxes, *(build_claim(one, back) for one in near)])
        if outward is None:
            taken = taken.union(reach.difference(outline))
        tests.append((build_claim(part, back), taken.difference(build_claim(old, back))))
        copper = shapely.union_all([off_board, *(_build_pads(one, layer).buffer(gap, 2) for one in near)])
        tests.append((_build_pads(part, layer), copper.difference(_build_pads(old, layer))))
    for by in _list_slides(outward):
        if all(translate(own, *by).intersection(other).area <= _GRAZE for own, other in tests):
            return _shift(part, by)
    return None


def _list_slides(outward: Point | None) -> list[Point]:
    """The shortest first. At an edge a connector may come to overhang, but never stands further back."""
    most = int(_SLIDE / _STEP)
    reach, (dx, dy) = int(_SLIDE_ALONG_EDGE / _STEP) if outward else most, outward or (0, 1)
    steps = product(range(-reach, reach + 1), range(0 if outward else -most, most + 1))
    nearest = sorted(steps, key=lambda step: _dot(step, step))
    return [(_STEP * (out * dx - side * dy), _STEP * (out * dy + side * dx)) for side, out in nearest]


def _build_pads(part: PlacedFootprint, layer: str) -> BaseGeometry:
    return shapely.union_all([build_pad_shape(pad) for pad in part.pads if pad.drill or layer in pad.layers])


def _shift(part: PlacedFootprint, by: Point) -> PlacedFootprint:
    if math.hypot(*by) < 0.001:
        return part
    x, y = part.pose.at
    return move_footprint(part, part.pose._replace(at=(round(x + by[0], 4), round(y + by[1], 4))))


def _find_middle(points: list[Point]) -> Point:
    x, y = ((min(values) + max(values)) / 2 for values in zip(*points, strict=True))
    return x, y


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1]
