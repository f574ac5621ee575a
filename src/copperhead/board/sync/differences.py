"""What a draft has changed in a board's values, nets and copper. `moves` has the places."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

from copperhead.board.sync.nets import find_net_changes
from copperhead.board.zones.zone_filler import is_teardrop
from copperhead.design.circuit import natural_key
from copperhead.geometry import Point
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Track, Via


@dataclass(frozen=True)
class Differences:
    """A pair is what was and what is."""

    places: dict[str, Point] = field(default_factory=dict)  # of the new parts
    first_pins: dict[str, float] = field(default_factory=dict)  # mm moved, of parts with a new footprint
    values: dict[str, tuple[str, str]] = field(default_factory=dict)
    pins: dict[str, tuple[str, str]] = field(default_factory=dict)  # the nets, by REF.PAD
    renamed_nets: dict[str, str] = field(default_factory=dict)
    routed: list[str] = field(default_factory=list)  # nets with new tracks or vias
    ripped_up: list[str] = field(default_factory=list)  # nets that have lost some
    filled: list[str] = field(default_factory=list)  # pours, as NET on LAYER


def find_differences(before: Board, after: Board) -> Differences:
    """Compares a board with the one that it was made from."""
    was, nets = {part.uuid: part for part in before.footprints}, find_net_changes(before, after)
    kept = [(was[part.uuid], part) for part in after.footprints if part.uuid in was]
    swapped = [(old, new) for old, new in kept if old.fp_id != new.fp_id and old.pads and new.pads]
    earlier, later = _map_copper(before), _map_copper(after)
    fills = {(zone.uuid, zone.fills) for zone in before.zones}
    pours = (zone for zone in after.zones if (zone.uuid, zone.fills) not in fills and not is_teardrop(zone))
    had = {item.uuid for item in earlier}
    return Differences(
        places={part.ref: part.pose.at for part in after.footprints if part.uuid not in was},
        first_pins={
            new.ref: round(math.dist(*map(_locate_first_pin, (old, new))), 2) for old, new in swapped
        },
        values={new.ref: (old.value, new.value) for old, new in kept if old.value != new.value},
        pins={
            f"{new.ref}.{pad.number}": (pad.net, nets.moved[pad])
            for old, new in kept
            for pad in old.pads
            if pad in nets.moved
        },
        renamed_nets=nets.renamed,
        routed=sorted({net for item, net in later.items() if not item.uuid or item.uuid not in had}),
        ripped_up=sorted({nets.renamed.get(net, net) for item, net in earlier.items() if item not in later}),
        filled=sorted({f"{z.net or 'no net'} on {fill.layer}" for z in pours for fill in z.fills}),
    )


def _map_copper(board: Board) -> dict[Track | Via, str]:
    items: tuple[Track | Via, ...] = (*board.tracks, *board.vias)
    return {replace(item, net=""): item.net for item in items}


def _locate_first_pin(part: PlacedFootprint) -> Point:
    return min(part.pads, key=lambda pad: (not pad.number, natural_key(pad.number))).at
