"""Measures the narrowest gap between the copper of two nets, which a fab asks for."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.shapes import pad_shape, track_line, via_layers
from copperhead.kicad.board_items import Board

_REACHES = (0.25, 1.0)  # mm; the short one settles a dense board, on which the long one has many pairs


def least_gap(board: Board) -> float | None:
    """None if it is over 1 mm. Copper that touches, as in a net tie, has no gap."""
    layers = [items for layer in board.copper_layers if (items := list(_copper(board, layer)))]
    for reach in _REACHES:
        if gaps := [gap for items in layers if (gap := _least(items, reach)) <= reach]:
            return min(gaps)
    return None


def _copper(board: Board, layer: str) -> Iterator[tuple[str, BaseGeometry, float]]:
    """Each item's net, its core, and how far its copper reaches beyond the core."""
    for footprint in board.footprints:
        for pad in footprint.pads:
            if layer in pad.layers and pad.type != "np_thru_hole":
                yield pad.net or f" {footprint.ref} {pad.number}", pad_shape(pad), 0.0
    for track in board.tracks:
        if track.layer == layer:
            yield track.net, track_line(track), track.width / 2
    for via in board.vias:
        if layer in via_layers(via, board):
            yield via.net, shapely.Point(via.at), via.diameter / 2
    for zone in board.all_zones:
        for ring in (fill.ring for fill in zone.fills if fill.layer == layer):
            # In short runs, so that the index can tell which part of a pour is near.
            for start, end in pairwise([*range(0, len(ring), 16), len(ring)]):
                yield zone.net, shapely.LineString([*ring[start:end], ring[end % len(ring)]]), 0.0


def _least(items: list[tuple[str, BaseGeometry, float]], reach: float) -> float:
    names, shapes, widths = zip(*items, strict=True)
    nets, cores, radii = np.array(names), np.array(shapes, dtype=object), np.array(widths)
    grown = shapely.bounds(cores) + np.outer(radii + reach / 2, [-1, -1, 1, 1])
    boxes = np.asarray(shapely.box(*grown.T))
    first, second = shapely.STRtree(boxes).query(boxes)
    apart = (first < second) & (nets[first] != nets[second])
    first, second = first[apart], second[apart]
    gaps = shapely.distance(cores[first], cores[second]) - radii[first] - radii[second]
    return float(gaps[gaps > 1e-6].min(initial=np.inf))
