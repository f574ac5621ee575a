"""Tells the engine's zones and fills from a person's, and finds what the board's file had in them."""

from __future__ import annotations

from copperhead.board.zones.flooding import is_flooded
from copperhead.kicad.pcb.items import Board, Zone
from copperhead.kicad.pcb.reader import build_board

BLOCK_POUR = "copperhead block: "  # and the instance whose layout has it

_last_stored: list[Board] = []  # a draft refills many times, and always from the same file


def is_own_plane(zone: Zone) -> bool:
    """Tells whether `with_planes` made it."""
    return zone.forbids is None and zone.name.endswith(f" on {zone.layers[0]}")


def has_own_name(zone: Zone) -> bool:
    """Tells whether it is one of the engine's other zones."""
    return zone.name.startswith("copperhead ")


def is_persons_pour(zone: Zone) -> bool:
    """Tells whether it is a pour on copper that no engine drew."""
    return _is_saved_pour(zone) and not is_own_plane(zone) and not has_own_name(zone)


def read_stored_board(board: Board) -> Board:
    """Reads the board as its file has it, before any change of this draft."""
    stored = next((one for one in _last_stored if one.source is board.source), None)
    if stored is None:
        stored = build_board(board.source)
        _last_stored[:] = [stored]
    return stored


def find_proven_zone(zone: Zone, board: Board) -> Zone | None:
    """Finds the zone as it is stored, if it has a fill to keep: any of a person's, or else KiCad's."""
    if not (board.source and _is_saved_pour(zone)):
        return None
    if not is_persons_pour(zone) and is_flooded(zone.fills):
        return None
    # Old boards give many zones one uuid.
    same = [one for one in read_stored_board(board).all_zones if one.uuid == zone.uuid]
    if len(same) > 1:
        same = [one for one in same if (one.rings, one.layers) == (zone.rings, zone.layers)]
    return same[0] if same and same[0].fills else None


def _is_saved_pour(zone: Zone) -> bool:
    return zone.forbids is None and bool(zone.uuid) and any(layer.endswith(".Cu") for layer in zone.layers)
