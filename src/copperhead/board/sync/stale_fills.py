"""Tells whether a board's zones need filling again. KiCad's own fills are kept as long as they are sound."""

from __future__ import annotations

from copperhead.board.zones.spoilt_fills import list_spoilt_zones
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.project.rules import Rules


def has_stale_fills(board: Board, rules: Rules) -> bool:
    """A zone is unfilled, or its fill is spoilt."""
    pours = (z for z in board.all_zones if z.forbids is None and set(z.layers) & set(board.copper_layers))
    return any(not zone.fills for zone in pours) or bool(list_spoilt_zones(board, rules))
