"""Lays the copper of the blocks' layouts.

Needs: stamps that are located on the board, and the planes.
Ensures: nothing that is added breaks a rule. The pours are unfilled, and lie over all that the board had.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from copperhead.board.blocks.stamps import Stamp
from copperhead.board.blocks.wiring import keep_legal, list_wires, with_wires
from copperhead.board.geometry.connectivity import find_islands
from copperhead.board.geometry.shapes import build_area, build_pad_shape
from copperhead.board.routing.model.corridors import Corridor
from copperhead.board.zones.authorship import BLOCK_POUR
from copperhead.board.zones.zone_filler import is_teardrop
from copperhead.geometry import Point
from copperhead.kicad.pcb.items import Board, Fill, Zone
from copperhead.kicad.pcb.writer import is_drafted, is_drafted_zone
from copperhead.kicad.project.rules import Rules


def with_stamps(board: Board, stamps: Sequence[Stamp], rules: Rules) -> Board:
    """Adds their copper. What earlier drafts have routed is no obstacle: the caller rips that up."""
    if not stamps:
        return board
    there = {replace(wire, uuid="", locked=False) for wire in list_wires(board)}
    wires = [wire for stamp in stamps for wire in stamp.wires if wire not in there]
    staying = [wire for wire in list_wires(board) if not is_drafted(wire)]
    legal = keep_legal(with_wires(replace(board, tracks=(), vias=()), staying), wires, rules)
    top = max((zone.priority for zone in board.zones if not is_teardrop(zone)), default=0)
    poured = {zone.name for zone in board.zones}
    pours = (pour for stamp in stamps for pour in stamp.pours if pour.name not in poured)
    zones = (replace(pour, priority=priority) for priority, pour in enumerate(pours, top + 1))
    return with_wires(replace(board, zones=(*board.zones, *zones)), legal)


def update_stamps(before: Board, board: Board, stamps: Sequence[Stamp], rules: Rules) -> Board:
    """Stamps the instances that are new, moved or yet to be routed, and removes pours left behind."""
    was = {(part.uuid, part.pose) for part in before.footprints if before.tracks or before.vias}
    settled = {part.ref for part in board.footprints if (part.uuid, part.pose) in was}
    arrived = [stamp for stamp in stamps if settled.isdisjoint(stamp.poses)]
    renewed = {pour.name for stamp in arrived for pour in stamp.pours}
    ours = [zone for zone in board.zones if zone.name.startswith(BLOCK_POUR)]
    held = {zone.name for zone in ours if _holds_a_pad(zone, board)} - renewed
    stale = [zone for zone in ours if zone.name not in held and is_drafted_zone(zone, board)]
    if stale:
        board = replace(board, zones=tuple(zone for zone in board.zones if zone not in stale))
    return with_stamps(board, arrived, rules)


def list_pour_corridors(board: Board, rules: Rules) -> list[Corridor]:
    """Lists the blocks' pours, which other tracks should not cut."""
    pours = (zone for zone in board.zones if zone.name.startswith(BLOCK_POUR))
    reach = rules.default.track_width / 2
    return [
        Corridor(build_area(it.rings).buffer(it.clearance + reach, 1), it.layers[0], frozenset({it.net}))
        for it in pours
    ]


def number_joined_pads(board: Board, stamps: Sequence[Stamp]) -> dict[tuple[str, Point], int]:
    """Gives the pads that a layout's own copper joins one number, by their nets and places."""
    parts = tuple(part for part in board.footprints if any(part.ref in stamp.poses for stamp in stamps))
    pours = (pour for stamp in stamps for pour in stamp.pours)
    drawn = tuple(replace(pour, fills=(Fill(pour.layers[0], pour.rings[0]),)) for pour in pours)
    alone = with_wires(Board(board.copper_layers, parts, zones=drawn), [w for s in stamps for w in s.wires])
    islands = (island for of_net in find_islands(alone).values() for island in of_net)
    return {(pad.net, pad.at): number for number, island in enumerate(islands) for pad in island.pads}


def _holds_a_pad(zone: Zone, board: Board) -> bool:
    area = build_area(zone.rings)
    return any(area.intersects(build_pad_shape(pad)) for pad in board.pads if pad.net == zone.net)
