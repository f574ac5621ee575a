"""Finds the best of a small circuit's sketches, and its place on a page."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from copperhead.geometry import Box, Point, merge_boxes, reverse_direction
from copperhead.kicad.font import measure_text_width
from copperhead.revision.drawing.ink import Ink
from copperhead.revision.drawing.room import Exits, Room, count_overlaps
from copperhead.revision.drawing.sketches import OpenEnd, Sketch
from copperhead.revision.drawing.wiring import Pose, Style, list_poses, measure_name
from copperhead.revision.model.document import Document
from copperhead.revision.model.page import Page
from copperhead.revision.model.pieces import find_piece
from copperhead.schematic.figures.cells import STEP, Cell
from copperhead.schematic.pages.panel import CAPTION_HEIGHT, CAPTION_SIZE, PADDING
from copperhead.schematic.place_route.routing import BLOCKED, CostField

Costs = NDArray[np.float64]
_MOST_POINTS = 24  # that draw a part towards them


class NetPlan(NamedTuple):
    """What a net that leaves the new parts finds on their page."""

    style: Style  # of its name, if it is not wired
    points: list[Point]  # where it may be wired to
    max_wire: int


@dataclass(frozen=True)
class Site:
    page: Page
    nets: Mapping[str, NetPlan]
    pulls: Sequence[tuple[int, Sequence[Point]]]  # each a cost per step to the nearest of some points
    home: Box | None  # the box of the parts' group
    boxes: Sequence[Box]  # all group boxes
    caption: str  # for a box of their own, on a page where every part has a box


class Placement(NamedTuple):
    cost: float
    sketch: int  # its index
    at: Point
    frame: Box | None


class Placer:
    def __init__(self, document: Document, site: Site) -> None:
        self.document, self.site, self.weights = document, site, document.weights
        anchors = (
            plan.points[0]
            for plan in site.nets.values()
            if plan.points and plan.max_wire > self.weights.max_wire_to_rail
        )
        self.room = Room(document, site.page, Box(0, 0, *site.page.size), next(anchors, (0, 0)))
        self._spread, self._find_name_room = cache(self._spread_wire), cache(self._find_room_for_name)

    def find_best(self, sketches: Sequence[tuple[Sketch, Ink]]) -> Placement | None:
        """Finds the cheapest placement, if the page has room for any."""
        found = (each for index, pair in enumerate(sketches) for each in self._place(index, *pair))
        best = min(found, key=lambda placement: placement.cost, default=None)
        return best if best and best.cost < BLOCKED else None

    def _place(self, index: int, sketch: Sketch, ink: Ink) -> Iterator[Placement]:
        room, site, weights = self.room, self.site, self.weights
        extents = ink.extents
        bounds, centre = merge_boxes(extents), merge_boxes(ink.boxes or extents).centre
        base = sketch.cost + sum(cost * self._measure_distance(points, centre) for cost, points in site.pulls)
        open_ends = sketch.ends
        costs = base + np.where(room.find_free(extents, weights.part_clearance), 0.0, BLOCKED)
        costs += np.where(room.find_free([*ink.boxes], weights.roomy_clearance), 0, weights.crowded)
        costs += sum(self._price_end(end, ink, len(open_ends)) for end in open_ends)
        names = [box for end in open_ends for _, boxes in self._list_names(end, ink)[:1] for box in boxes]
        whole = merge_boxes([bounds, *names])
        if site.home:
            costs += np.where(
                room.find_inside(whole, site.home), 0, BLOCKED if site.caption else weights.label
            )
        if site.home or not site.caption:
            cost, cell = room.find_cheapest(costs)
            yield Placement(cost, index, room.get_point(cell), None)
        if site.caption:
            frame = _frame(whole, site.caption)
            free = room.find_free([frame], weights.part_clearance)
            for box in site.boxes:
                free &= ~room.find_inside(frame, box)
            near = sum(
                weights.group_distance * self._measure_distance(p.points, centre) for p in site.nets.values()
            )
            cost, cell = room.find_cheapest(np.where(free, base + near + weights.new_box, BLOCKED))
            at = room.get_point(cell)
            yield Placement(cost + weights.label * len(open_ends), index, at, frame.moved(*at))

    def _measure_distance(self, points: Sequence[Point], offset: Point) -> Costs:
        """Gives, for each place of the sketch, the steps from a point of it to the nearest of the points."""
        xs, ys = self.room.xs + offset[0], self.room.ys + offset[1]
        gaps = [abs(xs - x) + abs(ys - y) for x, y in points[:: 1 + len(points) // _MOST_POINTS]]
        nearest: Costs = np.minimum.reduce(gaps) if gaps else 0 * (xs + ys)
        return nearest / STEP

    def _price_end(self, end: OpenEnd, ink: Ink, ends: int) -> Costs:
        """Prices the wire from an open end, or else its name."""
        plan, weights = self.site.nets[end.net], self.weights
        tip = end.at[0] * STEP, end.at[1] * STEP
        options = [
            _shift(np.where(self._find_name_room(end.net, pose), float(pose.cost), BLOCKED), end.at)
            for pose, _ in self._list_names(end, ink)
        ]
        costs: Costs = np.minimum.reduce(options)
        if plan.points and plan.max_wire > weights.max_wire_to_rail:
            costs = costs + weights.label + weights.signal_distance * self._measure_distance(plan.points, tip)
            if ends <= weights.max_wired_ends:
                wire = self._spread(end.net).arrival(end.outward, head_on=False).astype(float)
                costs = np.minimum(costs, _shift(np.where(wire <= plan.max_wire, wire, BLOCKED), end.at))
        return costs

    def _list_names(self, end: OpenEnd, ink: Ink) -> list[tuple[Pose, list[Box]]]:
        """Lists the poses in which a name at an open end is clear of the sketch, with its boxes."""
        style = self.site.nets[end.net].style
        tip = end.at[0] * STEP, end.at[1] * STEP
        poses = [
            pose for pose in list_poses(self.document, style) if pose.way != reverse_direction(end.outward)
        ]
        poses.sort(key=lambda pose: pose.cost + (pose.way != end.outward))
        drawn = [(pose, measure_name(self.document, self.site.page, style, tip, pose)) for pose in poses[:3]]
        return [
            each for each in drawn if not count_overlaps(each[1], ink, self.weights.text_clearance)
        ] or drawn

    def _find_room_for_name(self, net: str, pose: Pose) -> NDArray[np.bool_]:
        boxes = measure_name(self.document, self.site.page, self.site.nets[net].style, (0, 0), pose)
        return self.room.find_free(boxes, self.weights.part_clearance)

    def _spread_wire(self, net: str) -> CostField:
        pieces = {find_piece(self.site.page, at): None for at in self.site.nets[net].points}
        return Exits(self.room, pieces).spread()


def _shift(costs: Costs, by: Cell) -> Costs:
    """Gives, for each cell, the cost at the cell that is `by` further on."""
    (dx, dy), (rows, columns) = by, costs.shape
    padded = np.pad(costs, ((abs(dy),), (abs(dx),)), constant_values=BLOCKED)
    return padded[abs(dy) + dy :][:rows, abs(dx) + dx :][:, :columns]


def _frame(content: Box, caption: str) -> Box:
    left, top, right, bottom = (round(edge / STEP) * STEP for edge in content.grown(PADDING * STEP))
    least = round(measure_text_width(caption, CAPTION_SIZE) / STEP + 2 * PADDING) * STEP
    return Box(left, top - CAPTION_HEIGHT * STEP, max(right, left + least), bottom)
