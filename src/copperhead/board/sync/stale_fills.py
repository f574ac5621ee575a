"""Tells whether a board's zones need filling again. KiCad's own fills are kept as long as they are sound."""

from __future__ import annotations

import shapely

from copperhead.board.shapes import outline_shape, ring_shape
from copperhead.board.sync.copper import Copper
from copperhead.kicad.board_items import Board
from copperhead.kicad.board_rules import Rules

_FORGIVEN = 0.01  # mm of clearance, since round shapes are drawn as polygons


def has_stale_fills(board: Board, rules: Rules) -> bool:
    """A zone is unfilled, or its fill overhangs the edge or is too near another net's copper."""
    pours = [
        zone
        for zone in board.all_zones
        if zone.forbids is None and set(zone.layers) & set(board.copper_layers)
    ]
    if not pours or not all(zone.fills for zone in pours):
        return bool(pours)
    copper, outline = Copper(board), outline_shape(board).buffer(_FORGIVEN)
    shapely.prepare(outline)
    for zone in pours:
        gap = max(rules.clearance(zone.net) - _FORGIVEN, 0)
        for fill in zone.fills:
            shape = ring_shape(fill.ring)
            near = copper.near(shape, frozenset([fill.layer]), gap)
            if any(piece.item.net != zone.net for piece in near) or not outline.covers(shape):
                return True
    return False
