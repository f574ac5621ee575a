"""Finds the connections that a change has made narrower, by their least cross-section before and after.

Only nets that have lost copper are measured, and of those only the pins nearest to the losses.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.connectivity import Conductor
from copperhead.board.geometry.measures import format_net, format_position
from copperhead.board.geometry.shapes import as_array, build_pad_shape, list_polygons
from copperhead.board.physics.conduction import BoardCopper, NetCopper
from copperhead.board.physics.cuts import Cut
from copperhead.board.physics.mesh import TooIntricate, build_mesh
from copperhead.geometry import Point
from copperhead.kicad.pcb.items import Board, BoardPad

_NARROWER = 0.8  # of the earlier width; a mesh errs by up to a tenth
_AMPLE = 10.0  # mm of width, beyond which none is told from another
_SLIVER = 0.02  # mm: half the width of a loss that is only rounding
_MOST_PINS = 8  # of one net
_SAME_NECK = 1.0  # mm


class Narrowing(NamedTuple):
    net: str
    ends: tuple[str, str]  # REF.PAD
    before: float  # mm of outer copper, all layers and ways together
    after: float
    at: Point

    def __str__(self) -> str:
        was = f"{_AMPLE:g} mm or more" if self.before >= _AMPLE else f"{self.before:g} mm"
        return (
            f"{format_net(self.net)} from {self.ends[0]} to {self.ends[1]}: {self.after:g} mm wide at "
            f"{format_position(self.at)} mm, and was {was}"
        )


class Narrowings(NamedTuple):
    found: tuple[Narrowing, ...] = ()  # the worst first
    unmeasured: tuple[str, ...] = ()  # nets whose copper is too intricate


class _Pin(NamedTuple):
    name: str
    old: list[BoardPad]
    new: list[BoardPad]


def find_narrowings(before: Board, after: Board) -> Narrowings:
    """Compares the pins that share a net on both boards. An open connection is not a narrow one."""
    old, new = BoardCopper(before, ()), BoardCopper(after, ())
    found: list[Narrowing] = []
    unmeasured: list[str] = []
    for (was, net), pins in _match_pins(before, after).items():
        if len(pins) < 2 or not (losses := _find_losses(old.conductors[was], new.conductors[net])):
            continue
        hub, *others = _choose_pins(pins, losses)
        ends = [pad for pin in (hub, *others) for pad in (*pin.old, *pin.new)]
        try:
            then = NetCopper(build_mesh(old.conductors[was], old.stackup, ends))
            now = NetCopper(build_mesh(new.conductors[net], new.stackup, ends))
        except TooIntricate:
            unmeasured.append(net)
        else:
            found += _compare(net, then, now, hub, others)
    return Narrowings(tuple(sorted(found, key=lambda one: one.after / one.before)), tuple(unmeasured))


def _match_pins(before: Board, after: Board) -> dict[tuple[str, str], list[_Pin]]:
    """By their nets' names on either board."""
    earlier = {(part.uuid, part.ref): part for part in before.footprints}
    by_uuid = {part.uuid: part for part in before.footprints}
    found = defaultdict(list)
    for part in after.footprints:
        was = earlier.get((part.uuid, part.ref)) or by_uuid.get(part.uuid)
        for number in dict.fromkeys(pad.number for pad in part.pads) if was else ():
            old, new = (
                [pad for pad in one.pads if pad.number == number and pad.net and pad.copper_layers]
                for one in (was or part, part)
            )
            if old and new:
                found[old[0].net, new[0].net].append(_Pin(f"{part.ref}.{number}", old, new))
    return found


def _find_losses(old: Sequence[Conductor], new: Sequence[Conductor]) -> list[BaseGeometry]:
    kept = {(one.layers, one.shape) for one in new}
    losses: list[BaseGeometry] = []
    for gone in (one for one in old if (one.layers, one.shape) not in kept):
        over = [one.shape for one in new if {*gone.layers} <= {*one.layers}]
        near = as_array(over)[shapely.intersects(gone.shape.envelope, shapely.envelope(as_array(over)))]
        lost = gone.shape.buffer(0).difference(shapely.union_all(shapely.buffer(near, 0)))
        losses += list_polygons(lost.buffer(-_SLIVER, quad_segs=1))
    return losses


def _choose_pins(pins: list[_Pin], losses: list[BaseGeometry]) -> list[_Pin]:
    """The largest pin, which all others are measured to; the next largest; and those beside the losses."""
    by_size = sorted(pins, key=lambda pin: -round(sum(build_pad_shape(pad).area for pad in pin.new), 3))
    lost = shapely.GeometryCollection(losses)
    by_distance = sorted(pins, key=lambda pin: round(lost.distance(build_pad_shape(pin.old[0])), 3))
    return list({id(pin): pin for pin in (*by_size[:3], *by_distance[:_MOST_PINS])}.values())


def _compare(net: str, then: NetCopper, now: NetCopper, hub: _Pin, pins: list[_Pin]) -> list[Narrowing]:
    """A neck that several of the pins lie behind is told once."""
    thickness = float(now.mesh.thickness[0])

    def measure(copper: NetCopper, one: list[BoardPad], other: list[BoardPad]) -> tuple[float, Cut | None]:
        cut = copper.find_least_cut(one, other, _AMPLE * thickness)
        return round(cut.section / thickness, 2) if cut else _AMPLE, cut

    told: list[Narrowing] = []
    for one, other in [*((hub, pin) for pin in pins), *pairwise(pins[:2])]:
        if not (now.joins([one.new[0], other.new[0]]) and then.joins([one.old[0], other.old[0]])):
            continue
        after, cut = measure(now, one.new, other.new)
        if cut is None:
            continue
        x, y = cut.places[cut.sections.argmax()].round(2).tolist()
        if any(math.dist(it.at, (x, y)) < _SAME_NECK for it in told):
            continue
        before = measure(then, one.old, other.old)[0]
        is_told = any(it.before == before and math.isclose(it.after, after, rel_tol=0.1) for it in told)
        if after < _NARROWER * before and not is_told:
            told.append(Narrowing(net, (one.name, other.name), before, after, (x, y)))
    return told
