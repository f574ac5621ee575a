"""Keeps the words that say what a part is for from places where they would be read as another's."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.shapes import build_text_shape
from copperhead.board.silkscreen.candidates import LabelCandidates
from copperhead.board.silkscreen.free_space import FreeSpace, build_body_shape, get_side
from copperhead.board.silkscreen.weights import SilkscreenWeights
from copperhead.design.analysis.parts.roles import Role, infer_role_from_prefix
from copperhead.geometry import Box
from copperhead.kicad.pcb.items import PlacedFootprint, Text

_CAPTIONED = (Role.CONNECTOR, Role.SWITCH, Role.POTENTIOMETER, Role.TEST_POINT, Role.JUMPER, Role.LED)


def rule_out_misreadings(
    labels: list[LabelCandidates], room: FreeSpace, weights: SilkscreenWeights
) -> list[LabelCandidates]:
    """Leaves each label the candidates that are at its own part, and clearly nearest to it."""
    lanes = shapely.union_all([lane for pair in room.bodies for lane in _find_pin_lane(*pair, weights)])
    captioned = [
        (part, shape)
        for part, body in room.bodies
        if _could_be_captioned(part)
        for shape in (body, *map(build_text_shape, _list_pin_names(part)))
    ]
    shapely.prepare(lanes)
    bodies, rivals = _Shapes(room.bodies), _Shapes(captioned)
    return [_rule_out(label, bodies, rivals, lanes, weights) for label in labels]


def is_misread(
    caption: Text, own: PlacedFootprint, other: PlacedFootprint, weights: SilkscreenWeights
) -> bool:
    """Tells whether a part's printed caption could be taken for the other part's."""
    if other is own or get_side(other) != caption.layer[0] or not _could_be_captioned(other):
        return False
    body, rival, ink = build_body_shape(own), build_body_shape(other), np.array([build_text_shape(caption)])
    near = rival.distance(ink[0]) < weights.caption_reach + weights.caption_lead
    return near and not _is_clear_of(own, body, other, rival, ink, weights)[0]


def with_pin_names(part: PlacedFootprint, body: BaseGeometry) -> BaseGeometry:
    """Extends a connector's body over the pin names beside it."""
    return shapely.GeometryCollection([body, *map(build_text_shape, _list_pin_names(part))]).convex_hull


class _Shapes:
    """Shapes with the parts that they belong to."""

    def __init__(self, owned: list[tuple[PlacedFootprint, BaseGeometry]]) -> None:
        self._owned, self._tree = owned, shapely.STRtree([shape for _, shape in owned])
        self.of = {id(part): shape for part, shape in owned}

    def find_near(self, own: PlacedFootprint, area: Box) -> Iterator[tuple[PlacedFootprint, BaseGeometry]]:
        found = (self._owned[index] for index in self._tree.query(shapely.box(*area)))
        return (pair for pair in found if pair[0] is not own)


def _rule_out(
    label: LabelCandidates, bodies: _Shapes, rivals: _Shapes, lanes: BaseGeometry, weights: SilkscreenWeights
) -> LabelCandidates:
    usable, body = np.flatnonzero(np.isfinite(label.cost)), bodies.of[id(label.part)]
    boxes = np.asarray(shapely.box(*label.boxes[usable].T))
    gap = shapely.distance(body, boxes)
    clear = (gap <= weights.caption_reach) & ~shapely.intersects(lanes, boxes)
    if clear.any():
        area, middles = Box(*shapely.total_bounds(boxes[clear])), shapely.centroid(boxes)
        reach = shapely.distance(body, middles)
        for _, other in bodies.find_near(label.part, area.grown(reach[clear].max())):
            clear[clear] = shapely.distance(other, middles[clear]) > reach[clear]
        for part, rival in rivals.find_near(
            label.part, area.grown(weights.caption_reach + weights.caption_lead)
        ):
            clear[clear] = _is_clear_of(label.part, body, part, rival, boxes[clear], weights)
    cost = label.cost.copy()
    cost[usable[~clear]] = math.inf
    return replace(label, cost=cost)


def _is_clear_of(
    own: PlacedFootprint,
    body: BaseGeometry,
    other: PlacedFootprint,
    rival: BaseGeometry,
    labels: NDArray[np.object_],
    weights: SilkscreenWeights,
) -> NDArray[np.bool_]:
    """In a row of like parts it is enough to be in line with its own, but not to stand between two."""
    toward = np.subtract(Box(*build_body_shape(other).bounds).centre, Box(*body.bounds).centre)
    middles, corners = (shapely.get_coordinates(each) @ toward for each in (shapely.centroid(labels), body))
    between = middles > corners.max()
    lead = np.where(between | (other.fp_id != own.fp_id), weights.caption_lead, 0.0)
    return np.asarray(shapely.distance(rival, labels) >= shapely.distance(body, labels) + lead)


def _could_be_captioned(part: PlacedFootprint) -> bool:
    return infer_role_from_prefix(part.ref) in _CAPTIONED or "LED" in part.fp_id


def _list_pin_names(part: PlacedFootprint) -> list[Text]:
    is_connector = infer_role_from_prefix(part.ref) is Role.CONNECTOR
    return [text for text in part.texts if is_connector and text.stamp and text.layer[0] == get_side(part)]


def _find_pin_lane(
    part: PlacedFootprint, body: BaseGeometry, weights: SilkscreenWeights
) -> Iterator[BaseGeometry]:
    """The strip beside a row of named pins, also where a name had no room."""
    if len(_list_pin_names(part)) > 2 and len(pins := [p.at for p in part.pads if p.number != "MP"]) > 2:
        row, wide = Box.around(pins).grown(0.5), Box(*body.bounds).grown(weights.pin_lane)
        if row.width > row.height:
            yield shapely.box(row.left, wide.top, row.right, wide.bottom)
        else:
            yield shapely.box(wide.left, row.top, wide.right, row.bottom)
