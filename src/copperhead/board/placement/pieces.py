"""Reduces a footprint to the boxes that placing needs.

Ensures: the boxes cover the courtyard and every pad, also where the footprint has no courtyard or draws it
on the wrong side.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property
from itertools import combinations, pairwise

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.shapes import area_within, courtyard_shape, graphic_shape, pad_shape, text_shape
from copperhead.geometry import Box, Point, turned
from copperhead.kicad.board_items import BoardPad, Graphic, PlacedFootprint, Pose, Text

_COURTYARD_EXCESS = 0.25  # round a footprint that has none
_BOXY = 0.75  # a shape that fills this much of its box is taken for the box, as a circle is
_MOST_STRIPS = 6
_STRAY_INK = 0.05  # mm beyond a courtyard; neighbours hardly ever stand closer
_BYSTANDERS = ("CrtYd", "SilkS", "Fab")


class Space(IntFlag):
    """Two boxes collide if they share one."""

    FRONT = 1
    BACK = 2
    FRONT_RIM = 4  # off the board or close to its edge, which only parts at an edge may be
    BACK_RIM = 8
    VOID = 16  # off the board


Claim = tuple[Box, Space]


@dataclass(frozen=True, eq=False)
class Piece:
    """In the coordinates of `footprint`: a loose one lies upright at the origin."""

    footprint: PlacedFootprint

    @cached_property
    def pads(self) -> tuple[BoardPad, ...]:
        return tuple(pad for pad in self.footprint.pads if pad.copper_layers or pad.drill)

    @cached_property
    def pad_boxes(self) -> list[Box]:
        return [Box(*pad_shape(pad).bounds) for pad in self.pads]

    @cached_property
    def copper(self) -> Box:
        return hull(self.pad_boxes) if self.pads else Box.around([self.box.centre])

    @property
    def side(self) -> Space:
        return Space.BACK if self.footprint.pose.back else Space.FRONT

    @cached_property
    def courtyards(self) -> list[Claim]:
        sides = (("F.CrtYd", Space.FRONT), ("B.CrtYd", Space.BACK))
        found = [(box, side) for name, side in sides for box in strips(courtyard_shape(self.footprint, name))]
        own = self.side
        if found and all(side != own for _, side in found) and self._drawn("Fab"):
            found += [(box, own) for box, _ in found]
        if not found:
            drawn = [Box.around(g.points) for g in self.footprint.graphics if g.layer.endswith(_BYSTANDERS)]
            whole = hull([*drawn, *self.pad_boxes, *[Box.around([self.footprint.pose.at])] * (not drawn)])
            return [(whole.grown(_COURTYARD_EXCESS), own)]
        covered = shapely.union_all([shapely.box(*box.grown(0.01)) for box, _ in found])
        stray = [box for box in self.pad_boxes if not covered.covers(shapely.box(*box))]
        return found + [(box, own) for box in _merged(stray)]

    @cached_property
    def marks(self) -> list[Box]:
        """Its ink beyond the courtyard, such as a plus sign or the arrow at pin 1."""
        own = shapely.union_all([shapely.box(*box) for box, side in self.courtyards if side == self.side])
        words = printed_words(self.footprint.texts, self._layer("SilkS"))
        ink = shapely.union_all([*map(graphic_shape, self._drawn("SilkS")), *words])
        beyond = ink.difference(own.buffer(_STRAY_INK, join_style="mitre")).buffer(_STRAY_INK + 0.05, 1)
        return strips(beyond, most=3)

    def _drawn(self, kind: str) -> list[Graphic]:
        return [item for item in self.footprint.graphics if item.layer == self._layer(kind)]

    def _layer(self, kind: str) -> str:
        return f"{'B' if self.footprint.pose.back else 'F'}.{kind}"

    @cached_property
    def claims(self) -> list[Claim]:
        """Its courtyards and keep-outs, and on the far side whatever reaches through the board."""
        far, layer = (Space.FRONT, "F.Cu") if self.footprint.pose.back else (Space.BACK, "B.Cu")
        pads = zip(self.pads, self.pad_boxes, strict=True)
        through = _merged([box for pad, box in pads if pad.drill or layer in pad.layers])
        return [
            *self.courtyards,
            *((box, far) for box in through),
            *((box, Space.FRONT | Space.BACK) for box in self.keep_outs),
        ]

    @cached_property
    def keep_outs(self) -> list[Box]:
        zones = [zone for zone in self.footprint.zones if {"pads", "footprints"} & (zone.forbids or set())]
        return [box for zone in zones for box in strips(area_within(zone.rings))]

    @cached_property
    def box(self) -> Box:
        return hull([box for box, _ in self.courtyards])

    @cached_property
    def body(self) -> Box:
        """What the part itself covers, seen from above."""
        drawn = [Box.around(item.points) for item in self.footprint.graphics if item.layer.endswith("Fab")]
        return hull(drawn) if drawn else self.box

    @cached_property
    def anchor(self) -> Point:
        """Its middle, on the grid that keeps fine-pitch pads on the router's."""
        x, y = (self.copper if len(self.pads) == 2 or self.keep_outs else self.box).centre
        return round(x, 1), round(y, 1)

    @cached_property
    def is_drilled(self) -> bool:
        leads = sum(pad.type == "thru_hole" for pad in self.pads)
        return 2 * leads > len(self.pads) and "smd" not in self.footprint.attributes

    @cached_property
    def pitch(self) -> float:
        spots = {pad.number: pad.at for pad in self.pads[:64] if pad.number}
        return min((gap for a, b in combinations(spots.values(), 2) if (gap := math.dist(a, b))), default=5.0)

    def outward(self, index: int) -> Point:
        """The way that a track leaves a chip's pad; (0, 0) where it may leave any way."""
        pad, box, whole = self.pads[index], self.pad_boxes[index], self.copper
        if len(self.pads) < 5 or pad.drill:
            return 0, 0
        gaps = {
            (-1, 0): box.left - whole.left,
            (1, 0): whole.right - box.right,
            (0, -1): box.top - whole.top,
            (0, 1): whole.bottom - box.bottom,
        }
        ways = [way for way, gap in gaps.items() if gap < 0.6]
        return min(ways, key=lambda way: bool(way[0]) != (box.width > box.height), default=(0, 0))

    def exit(self, index: int) -> Point:
        (x, y), (dx, dy), rim = self.pads[index].at, self.outward(index), self.copper.grown(0.3)
        return (rim.left, x, rim.right)[int(dx) + 1], (rim.top, y, rim.bottom)[int(dy) + 1]


def printed_words(texts: tuple[Text, ...], layer: str) -> list[BaseGeometry]:
    """But for references, which make way."""
    shown = (text for text in texts if text.layer == layer and text.text and not text.hidden)
    return [text_shape(text) for text in shown if text.name != "Reference"]


def point_at(point: Point, pose: Pose) -> Point:
    x, y = turned((point[0], -point[1] if pose.back else point[1]), pose.angle)
    return pose.at[0] + x, pose.at[1] + y


def box_at(box: Box, pose: Pose) -> Box:
    corners = [(x, y) for x in (box.left, box.right) for y in (box.top, box.bottom)]
    return Box.around(point_at(corner, pose) for corner in corners)


def claims_at(piece: Piece, pose: Pose) -> list[Claim]:
    other = {Space.FRONT: Space.BACK, Space.BACK: Space.FRONT} if pose.back else {}
    return [(box_at(box, pose), other.get(space, space)) for box, space in piece.claims]


def hull(boxes: list[Box]) -> Box:
    return Box.around(corner for box in boxes for corner in box.corners)


def strips(shape: BaseGeometry, most: int = _MOST_STRIPS, boxy: float = _BOXY) -> list[Box]:
    """Boxes that cover a shape, and not much more."""
    boxes = []
    for part in (part for part in shapely.get_parts(shape) if part.area > 0):
        whole = Box(*part.bounds)
        if part.area >= boxy * whole.width * whole.height:
            boxes.append(whole)
            continue
        cuts = sorted({round(float(y), 4) for y in shapely.get_coordinates(part)[:, 1]})
        if len(cuts) <= most:  # a slanted side needs more than its two ends
            cuts += _steps(whole, most) * (len(part.exterior.coords) != 2 * len(cuts) + 1 or most > 20)
        else:
            cuts = _steps(whole, most)
        for top, bottom in pairwise(sorted(set(cuts))):
            band = part.intersection(shapely.box(whole.left, top, whole.right, bottom))
            boxes += [Box(*each.bounds) for each in shapely.get_parts(band) if each.area > 1e-3]
    return _stacked(boxes)


def _steps(whole: Box, count: int) -> list[float]:
    return [round(whole.top + whole.height * step / count, 4) for step in range(count + 1)]


def _stacked(boxes: list[Box]) -> list[Box]:
    """Joins boxes of one width that stand on each other."""
    joined: list[Box] = []
    for box in sorted(boxes, key=lambda box: (round(box.left, 3), round(box.right, 3), box.top)):
        last = joined[-1] if joined else None
        if (
            last
            and abs(last.left - box.left) + abs(last.right - box.right) + abs(last.bottom - box.top) < 0.01
        ):
            joined[-1] = hull([last, box])
        else:
            joined.append(box)
    return joined


def _merged(pads: list[Box]) -> list[Box]:
    """A box round each run of pads, with room for solder."""
    runs = shapely.union_all([shapely.box(*box.grown(0.7)) for box in pads])
    return sorted(Box(*run.bounds).grown(_COURTYARD_EXCESS - 0.7) for run in shapely.get_parts(runs))
