"""Takes out the copper that a change has made harmful or useless.

Needs: the board before the change, and after it with every part in its place.
Ensures: no track or via is in the way of a new pad, no drafted one is in conflict, and none newly leads
nowhere. A person's loose end that the board had before is unfinished work, and stays. A teardrop goes with
its pad or its track.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry
from shapely.ops import nearest_points

from copperhead.board.geometry.connectivity import OpenConnection, find_open_connections
from copperhead.board.geometry.shapes import (
    build_area,
    build_graphic_shape,
    build_hole_shape,
    build_pad_shape,
    build_ring_shape,
    build_track_line,
)
from copperhead.board.sync.conflicting_copper import find_conflicting_copper
from copperhead.board.sync.copper import CopperIndex, CopperShape, Item, find_widest_clearance
from copperhead.board.sync.teardrops import without_stray_teardrops
from copperhead.board.zones.zone_filler import is_teardrop
from copperhead.kicad.pcb.items import Board, BoardPad, PlacedFootprint, Track, Via
from copperhead.kicad.pcb.writer import is_drafted
from copperhead.kicad.project.rules import Rules


def rip_up_conflicts(
    before: Board, after: Board, rules: Rules, replaced: Collection[str], *, edited: bool, stubs: bool = False
) -> Board:
    """Rips up what is in the way or leads nowhere. `edited` says that a person may have moved a part.

    With `stubs`, a person's loose ends on open nets stay for the router to join, until `without_new_stubs`.
    """
    earlier = {(part.uuid, part.pose) for part in before.footprints}
    arrived = [
        part for part in after.footprints if part.ref in replaced or (part.uuid, part.pose) not in earlier
    ]
    copper = CopperIndex(after)
    gone = {piece for part in arrived for piece in _find_collisions(part, copper, after, rules)}
    gone |= find_conflicting_copper(after, copper, rules)
    if not gone and not edited and (before.pads, before.tracks) == (after.pads, after.tracks):
        return after
    loose_before = (piece.item for piece in _Ends(CopperIndex(before), before).loose(set(), set()))
    was_loose = {_place(item) for item in loose_before if not (edited and _is_drafted(item))}
    spared = {piece for piece in copper.routed if _place(piece.item) in was_loose or _is_locked(piece.item)}
    ends = _Ends(copper, after)
    pruned = _prune(after, ends, set(gone), spared)
    if stubs and any(map(_is_persons, {*after.tracks} - {*pruned.tracks})):
        nets = {link.net for link in find_open_connections(pruned)}
        spared |= {piece for piece in copper.routed if piece.item.net in nets and _is_persons(piece.item)}
        pruned = _prune(after, ends, gone, spared)
    return without_stray_teardrops(before, pruned)


def without_new_stubs(before: Board, board: Board) -> Board:
    """Removes a person's copper that led somewhere `before` and does not on the filled board."""
    if not any(_is_persons(item) for items in (board.tracks, board.vias) for item in items):
        return board
    loose_before = _Ends(CopperIndex(before), before, as_filled=True).loose(set(), set())
    was_loose = {_place(piece.item) for piece in loose_before}

    def may_go(item: Item) -> bool:
        return _is_persons(item) and not _is_locked(item) and _place(item) not in was_loose

    return without_stray_teardrops(before, without_loose_ends(board, may_go))


def with_ripped_widths(rules: Rules, before: Board, after: Board) -> Rules:
    """Widens each net's tracks to the narrowest of a person's that it has lost."""
    kept, widths = {track.uuid for track in after.tracks}, dict[str, float]()
    for track in (track for track in before.tracks if track.uuid not in kept and _is_persons(track)):
        widths[track.net] = min(track.width, widths.get(track.net, track.width))
    wider = {
        net: replace(rules.class_of(net), track_width=width)
        for net, width in widths.items()
        if width > rules.class_of(net).track_width
    }
    return replace(rules, classes={**rules.classes, **wider}) if wider else rules


def rip_up_around(board: Board, missing: Collection[OpenConnection], reach: float) -> Board | None:
    """Rips up the drafted tracks near the ends of open connections. None if there are none."""
    ends = {end for link in missing for end in link.ends}
    spots = shapely.MultiPoint(
        [pad.at for part in board.footprints for pad in part.pads if f"{part.ref}.{pad.number}" in ends]
    )
    copper = CopperIndex(board)
    spared = {piece for piece in copper.routed if _is_persons(piece.item)}
    tracks = (piece for piece in copper.routed if isinstance(piece.item, Track) and piece not in spared)
    gone = {piece for piece in tracks if piece.shape.distance(spots) < reach}
    return _prune(board, _Ends(copper, board), gone, spared) if gone else None


def without_dangling(board: Board) -> Board:
    """Removes the drafted vias and tracks that their pour has drawn back from, on a filled board."""
    return without_loose_ends(board, _is_drafted)


def without_loose_ends(board: Board, may_go: Callable[[Item], bool], *, as_filled: bool = True) -> Board:
    """Removes those vias and tracks that lead nowhere. A zone counts as it is filled, or as drawn."""
    copper = CopperIndex(board)
    spared = {piece for piece in copper.routed if not may_go(piece.item)}
    if len(spared) == len(copper.routed):
        return board
    return _prune(board, _Ends(copper, board, as_filled=as_filled), set(), spared)


def _prune(board: Board, ends: _Ends, gone: set[CopperShape], spared: set[CopperShape]) -> Board:
    """A person's track that is still joined along its length is cut back to those joints."""
    while True:
        loose = {piece: ends.shorten(piece, gone) for piece in ends.loose(gone, spared)}
        if not (useless := {piece for piece, rest in loose.items() if rest is None}):
            break
        gone |= useless
    items, shortened = {piece.item for piece in gone}, {piece.item: rest for piece, rest in loose.items()}
    return replace(
        board,
        tracks=tuple(shortened.get(track) or track for track in board.tracks if track not in items),
        vias=tuple(via for via in board.vias if via not in items),
    )


def _place(item: Item) -> Item:
    return replace(item, net="")


def _is_locked(item: Item) -> bool:
    return not isinstance(item, BoardPad) and item.locked


def _is_drafted(item: Item) -> bool:
    return not isinstance(item, BoardPad) and is_drafted(item)


def _is_persons(item: Item) -> bool:
    """What this draft has routed has no uuid yet."""
    return bool(item.uuid) and not _is_drafted(item)


def _find_collisions(
    part: PlacedFootprint, copper: CopperIndex, board: Board, rules: Rules
) -> Iterator[CopperShape]:
    widest = find_widest_clearance(rules)
    every_layer = frozenset(board.copper_layers)
    for pad in part.pads:
        shape, hole = build_pad_shape(pad), build_hole_shape(pad)
        reach = max(
            widest, pad.clearance or 0, rules.limits.min_hole_clearance, rules.limits.min_hole_to_hole
        )
        for piece in copper.find_near(
            shape, every_layer if pad.drill else frozenset(pad.copper_layers), reach
        ):
            if not isinstance(piece.item, BoardPad) and _collides(piece, pad, shape, hole, rules):
                yield piece
    for zone in part.zones:
        for piece in copper.find_near(build_area(zone.rings), frozenset(zone.layers)) if zone.forbids else ():
            if {Track: "tracks", Via: "vias"}.get(type(piece.item)) in (zone.forbids or ()):
                yield piece


def _collides(
    piece: CopperShape, pad: BoardPad, shape: BaseGeometry, hole: BaseGeometry, rules: Rules
) -> bool:
    net = piece.item.net
    if net and net == pad.net:  # a via in a pad would drain its solder
        return isinstance(piece.item, Via) and piece.shape.intersects(shape)
    gap = max(pad.clearance or 0, rules.clearance(net), rules.clearance(pad.net))
    too_near_hole = bool(pad.drill) and piece.shape.distance(hole) < rules.limits.min_hole_clearance
    return too_near_hole or piece.shape.distance(shape) < gap


def _build_core(item: Item) -> BaseGeometry:
    return build_track_line(item) if isinstance(item, Track) else shapely.Point(item.at)


class _Ends:
    """What holds each end of a track, and each layer of a via."""

    def __init__(self, copper: CopperIndex, board: Board, *, as_filled: bool = False) -> None:
        self._areas: dict[tuple[str, str], list[BaseGeometry]] = {}
        for zone in (zone for zone in board.all_zones if zone.forbids is None and not is_teardrop(zone)):
            drawn = ((layer, build_area(zone.rings)) for layer in zone.layers)
            for layer, area in (
                ((f.layer, build_ring_shape(f.ring)) for f in zone.fills) if as_filled else drawn
            ):
                shapely.prepare(area)
                self._areas.setdefault((zone.net, layer), []).append(area)
        for shape in (shape for shape in board.all_graphics if shape.net):
            self._areas.setdefault((shape.net, shape.layer), []).append(build_graphic_shape(shape))
        self._joined = {piece: copper.find_joined(piece) for piece in copper.routed}
        self._holds = {piece: self._holders(piece, joined) for piece, joined in self._joined.items()}

    def loose(self, gone: set[CopperShape], spared: set[CopperShape]) -> Iterator[CopperShape]:
        for piece, ends in self._holds.items():
            held = sum(end is None or not gone.issuperset(end) for end in ends)
            if held < 2 and piece not in gone and piece not in spared:
                yield piece

    def shorten(self, piece: CopperShape, gone: set[CopperShape]) -> Track | None:
        """Gives the stretch of a person's straight track that lies between other copper, if there is one."""
        track = piece.item
        if not isinstance(track, Track) or track.mid or not _is_persons(track):
            return None
        line = build_track_line(track)
        others = [other for other in self._joined[piece] if other not in gone]
        joints = [line.project(nearest_points(line, _build_core(other.item))[0]) for other in others]
        joints += [at for at, end in zip((0, line.length), self._holds[piece], strict=True) if end is None]
        if not joints or max(joints) - min(joints) <= track.width:
            return None
        start, end = (line.interpolate(at) for at in (min(joints), max(joints)))
        return replace(
            track, start=(round(start.x, 6), round(start.y, 6)), end=(round(end.x, 6), round(end.y, 6))
        )

    def _holders(self, piece: CopperShape, joined: list[CopperShape]) -> list[list[CopperShape] | None]:
        """None stands for a zone."""
        item = piece.item
        if not isinstance(item, Track):
            pads = [other for other in joined if isinstance(other.item, BoardPad)]
            if any(pad.shape.contains(piece.shape) for pad in pads):  # it is there to carry heat away
                return [None, None]
            return [
                None
                if self._in_zone(item.net, layer, piece.shape)
                else [o for o in joined if layer in o.layers]
                for layer in sorted(piece.layers)
            ]
        tips = shapely.Point(item.start), shapely.Point(item.end)
        ends: list[list[CopperShape]] = [[], []]
        for other in joined:
            # A neighbour that covers both ends of a short track holds only the nearer one.
            core = _build_core(other.item)
            reached = [at for at in (0, 1) if tips[at].distance(other.shape) <= item.width / 2]
            if reached:
                ends[min(reached, key=lambda at: tips[at].distance(core))].append(other)
        poured = (self._in_zone(item.net, item.layer, tip.buffer(item.width / 2, 2)) for tip in tips)
        return [None if is_poured else end for is_poured, end in zip(poured, ends, strict=True)]

    def _in_zone(self, net: str, layer: str, shape: BaseGeometry) -> bool:
        return any(area.intersects(shape) for area in self._areas.get((net, layer), ()))
