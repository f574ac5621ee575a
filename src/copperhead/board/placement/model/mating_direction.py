"""Reads from a footprint which way it opens, and where the board's edge belongs.

Ensures: with the edge there, its pads are on the board and keep their distance from the edge.
"""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from copperhead.board.geometry.card_edges import find_own_board, list_fingers
from copperhead.board.geometry.shapes import find_notch_ends
from copperhead.board.placement.model.boxes import transform_box
from copperhead.board.placement.model.part_geometry import PartGeometry
from copperhead.geometry import Box, Point, merge_boxes, rotate_point
from copperhead.kicad.pcb.items import Pose

_SIDEWAYS = re.compile(
    r"horizontal|angled?(?![a-z])|edge_?mount|side_?entry|usb|jack|terminal_?block|screw|bornier|rj\d\d|hdmi"
    r"|d-?sub|db_?\d|sd_?card|micro_?sd|bnc|xlr|din[-_]?\d",
    re.IGNORECASE,
)
_UPWARD = re.compile(r"vertical|upright|straight|top_?entry", re.IGNORECASE)
_DESCRIBED_UPWARD = re.compile(r"\bvert(ical)?\b", re.IGNORECASE)
_NAMED_SIDEWAYS = re.compile(r"horizontal|angle", re.IGNORECASE)
_EDGE_MARK = re.compile(r"(pcb|board)[ _-]*edge", re.IGNORECASE)
_ANTENNA = re.compile(r"antenna|^RF_|wroom|wrover|esp-?\d", re.IGNORECASE)
_TURNS = (0, 90, 180, 270)
_SILK_TO_EDGE = 0.25
_HALF_STROKES = 0.09  # of a printed line and of the edge, which then do not touch
_USB_RECESS = 0.35  # the most behind the edge: a mated plug's grip stops 0.45 mm short of the socket


class Opening(NamedTuple):
    angle: int  # the turn that makes it open downward
    edge: float  # the y of the board's edge, once it is so turned
    tab: float = 0.0  # how far the board goes on past that edge, for a card's fingers


def find_opening(part: PartGeometry, clearance: float) -> Opening | None:
    """Finds which way a connector or a control opens. None if it is reached from above."""
    if not part.pads:
        return None
    if marked := _find_notch(part) or _find_edge_mark(part):
        return marked
    if list_fingers(part.footprint):  # libraries draw their tips at the bottom
        angle = 0 if part.copper.width >= part.copper.height else 270
        return _clear_of_pads(part, angle, transform_box(part.body, Pose(angle=angle)).bottom, clearance)
    if _opens_upward(part) or not _SIDEWAYS.search(part.footprint.fp_id):
        return None
    angle = _find_facing(part)
    return _clear_of_pads(part, angle, _find_front(part, angle), clearance)


def find_protrusion(part: PartGeometry, clearance: float) -> Opening | None:
    """Finds something narrow that juts out on one side, such as a lever or a module's USB socket."""
    if not part.pads or _opens_upward(part):
        return None
    juts = {
        angle: transform_box(part.body, Pose(angle=angle)).bottom
        - transform_box(part.copper, Pose(angle=angle)).bottom
        for angle in _TURNS
    }
    angle = max(_TURNS, key=juts.__getitem__)
    body = transform_box(part.body, Pose(angle=angle))
    drawn = [at for line in _list_lines(part, angle, "Fab") for at in line]
    tip = [x for x, y in drawn if y > body.bottom - 0.3]
    if (
        not tip
        or max(tip) - min(tip) > 0.6 * body.width
        or juts[angle] < max(juts[(angle + 180) % 360], 0) + 0.5
    ):
        return None
    shoulder = max(
        (y for x, y in drawn if abs(x - body.centre[0]) > 0.4 * body.width and y < body.bottom - 0.3),
        default=body.bottom,
    )
    # Ink that ends at the shoulder stays on the board.
    inked = [y for line in _list_lines(part, angle, "SilkS") for _, y in line if y < shoulder + 0.3]
    return _clear_of_pads(part, angle, max([shoulder, *inked]) + _HALF_STROKES, clearance)


def _opens_upward(part: PartGeometry) -> bool:
    """Some vertical sockets say so only in their description."""
    name, description = part.footprint.fp_id, part.footprint.source.value("descr")
    return bool(
        _UPWARD.search(name) or (_DESCRIBED_UPWARD.search(description) and not _NAMED_SIDEWAYS.search(name))
    )


def _clear_of_pads(part: PartGeometry, angle: int, edge: float, clearance: float) -> Opening:
    copper = transform_box(part.copper, Pose(angle=angle)).bottom
    return Opening(angle, round(max(edge, copper + clearance + 0.05), 2))


def _list_lines(part: PartGeometry, angle: int, kind: str) -> list[list[Point]]:
    drawn = (item for item in part.footprint.graphics if item.layer.endswith(kind))
    return [[rotate_point(at, angle) for at in item.points] for item in drawn]


def find_antenna(part: PartGeometry, clearance: float) -> Opening | None:
    """Finds a module's antenna. It overhangs the edge if its keep-out is far wider than the module."""
    footprint = part.footprint
    clear = [Box.around(zone.rings[0]) for zone in footprint.zones if "copperpour" in (zone.forbids or ())]
    words = [footprint.fp_id, *(text.text for text in footprint.texts)]
    if not part.pads or not any(map(_ANTENNA.search, words)):
        return None
    toward = (merge_boxes(clear) if clear else part.body).centre
    offset = (toward[0] - part.copper.centre[0], toward[1] - part.copper.centre[1])
    if max(map(abs, offset)) < 1:
        return None
    pose = Pose(angle=_turn_downward(offset))
    body = transform_box(part.body, pose)
    zone = transform_box(merge_boxes(clear), pose) if clear else body
    edge = zone.top if zone.width > 1.5 * body.width else body.bottom + 2 * _SILK_TO_EDGE
    return _clear_of_pads(part, int(pose.angle), edge, clearance)


def _find_notch(part: PartGeometry) -> Opening | None:
    ends = find_notch_ends(part.footprint)
    opening = _at_line(part, ends[0], ends[1]) if len(ends) == 2 else None
    if not opening or (tab := find_own_board(part.footprint)).is_empty:
        return opening
    # The pads lie on a tab, and so beyond the edge, where a socket's lie behind it.
    angle = (opening.angle + 180) % 360
    tip = transform_box(Box(*tab.bounds), Pose(angle=angle)).bottom
    return Opening(angle, -opening.edge, tip + opening.edge)


def _find_edge_mark(part: PartGeometry) -> Opening | None:
    marks = [text for text in part.footprint.texts if _EDGE_MARK.search(text.text)]
    lines = [
        (abs((a[0] + b[0]) / 2 - mark.at[0]) + abs((a[1] + b[1]) / 2 - mark.at[1]), a, b)
        for mark in marks
        for item in part.footprint.graphics
        if item.layer == mark.layer
        for a, b in pairwise(item.points)
        if abs(a[0] - b[0]) + abs(a[1] - b[1]) > 2
    ]
    return _at_line(part, *min(lines)[1:]) if lines else None


def _at_line(part: PartGeometry, a: Point, b: Point) -> Opening | None:
    x, y = part.copper.centre
    if min(abs(a[0] - b[0]), abs(a[1] - b[1])) > 0.01:
        return None
    angle = _turn_downward((a[0] - x, 0) if abs(a[0] - b[0]) <= 0.01 else (0, a[1] - y))
    return Opening(angle, rotate_point(a, angle)[1])


def _find_facing(part: PartGeometry) -> int:
    """The contacts are at the back, in a row across the opening."""
    numbered = [pad.at for pad in part.pads if re.fullmatch(r"[AB]?\d+", pad.number)]
    contacts = Box.around(numbered or [pad.at for pad in part.pads])
    dx, dy = (part.body.centre[axis] - contacts.centre[axis] for axis in (0, 1))
    if re.search("terminal|screw|bornier", part.footprint.fp_id, re.IGNORECASE) and max(abs(dx), abs(dy)) < 3:
        return 0 if contacts.width >= contacts.height else 270  # libraries draw the wire entry at the bottom
    at = {pad.number: pad.at for pad in part.pads}
    if {"T", "S"} <= at.keys() and max(abs(dx), abs(dy)) < 1:  # a jack's sleeve is at the front
        dx, dy = (at["S"][axis] - at["T"][axis] for axis in (0, 1))
    if len(numbered) > 3 and max(contacts.width, contacts.height) > 3 * min(contacts.width, contacts.height):
        dx, dy = (0, dy) if contacts.width > contacts.height else (dx, 0)
    return _turn_downward((dx, dy)) if max(abs(dx), abs(dy)) > 0.3 else 0


def _find_front(part: PartGeometry, angle: int) -> float:
    """A nose, such as a shaft or a threaded barrel, hangs over the edge. A flat front ends at it."""
    body = transform_box(part.body, Pose(angle=angle))
    if re.search("edge_?mount", part.footprint.fp_id, re.IGNORECASE):  # it straddles the edge
        return transform_box(part.copper, Pose(angle=angle)).bottom
    # A card is drawn sticking out of its socket's courtyard.
    body = body._replace(bottom=min(body.bottom, transform_box(part.box, Pose(angle=angle)).bottom))
    across = [
        a[1]
        for line in _list_lines(part, angle, "Fab")
        for a, b in pairwise(line)
        if abs(a[1] - b[1]) < 0.01 and abs(a[0] - b[0]) > 0.8 * body.width
    ]
    shoulder = max(across, default=body.bottom)
    if transform_box(part.copper, Pose(angle=angle)).bottom < shoulder < body.bottom - 1.5:
        return shoulder
    silk = max([body.bottom, *(y for line in _list_lines(part, angle, "SilkS") for _, y in line)])
    if "usb" in part.footprint.fp_id.lower():
        recess = round(silk + _HALF_STROKES - body.bottom, 2)
        return body.bottom + recess if silk > body.bottom and recess <= _USB_RECESS else body.bottom
    return min(silk, body.bottom + 1) + _SILK_TO_EDGE


def _turn_downward(offset: Point) -> int:
    return max(_TURNS, key=lambda angle: rotate_point(offset, angle)[1])
