"""What differs between two versions of a board. Copper is matched by its shape, not its net's name."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from copperhead.board.geometry.measures import format_net
from copperhead.board.geometry.shapes import build_raw_polygon, build_track_line, list_via_layers
from copperhead.design.changes import Change
from copperhead.design.circuit import natural_key
from copperhead.geometry import Box
from copperhead.kicad.pcb.items import (
    EDGE,
    Board,
    Graphic,
    PlacedFootprint,
    Pose,
    Ring,
    Text,
    Track,
    Via,
    Zone,
)
from copperhead.words import join_and, join_list, pluralise

_Item = TypeVar("_Item")
_Drawn = Track | Via | Zone | Graphic | Text
_NOUNS = {Track: "track", Via: "via", Zone: "zone", Graphic: "shape", Text: "text"}
_LEAST_REFILL = 1.0  # mm²; two fillers differ by less


class Stroke(NamedTuple):
    """Where an item that came or went lies. A via or a text is one point."""

    added: bool
    layers: tuple[str, ...]
    points: Ring


@dataclass(frozen=True)
class BoardChange(Change):
    strokes: tuple[Stroke, ...] = ()


def list_board_changes(before: Board, after: Board) -> Iterator[BoardChange]:
    """Lists the outline, the footprints, the copper by net, and what is drawn on the other layers."""
    if (was := len(before.copper_layers)) != (now := len(after.copper_layers)):
        yield BoardChange("changed", (), f"Board: {now} copper layers, was {was}")
    yield from _outline_changes(before, after)
    yield from _footprint_changes(before, after)
    gone, new = _differ(_list_items(before), _list_items(after), _shape_of)
    groups: dict[str, tuple[list[_Drawn], list[_Drawn]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((gone, new)):
        for item in items:
            groups[_subject(item)][side].append(item)
    for subject in sorted(groups, key=natural_key):
        gone, new = groups[subject]
        counts = [f"{_count(items)} {verb}" for verb, items in (("removed", gone), ("added", new)) if items]
        strokes = (*_trace(gone, before, added=False), *_trace(new, after, added=True))
        detail = f"{subject}: {'; '.join(counts)}"
        yield BoardChange("changed" if gone and new else "added" if new else "removed", (), detail, strokes)
    yield from _refills(before, after)


def summarise_board_changes(before: Board | None, after: Board) -> Iterator[str]:
    """Words the same in a few phrases."""
    if before is None:
        yield "laid out"
        return
    was, now = ({placed.ref: placed.pose for placed in board.footprints} for board in (before, after))
    moved = {ref for ref in was.keys() & now.keys() if was[ref] != now[ref]}
    for verb, refs in (("placed", now.keys() - was), ("removed", was.keys() - now), ("moved", moved)):
        if refs:
            yield f"{join_list(sorted(refs, key=natural_key))} {verb}"
    if not moved:
        yield "no part moved"
    gone, new = _differ(before.tracks, after.tracks, _shape_of)
    kept = f"{len(before.tracks) - len(gone)} of {pluralise(len(before.tracks), 'track')} kept"
    yield f"{kept}, {len(new)} new" if new else kept


def _differ(
    before: Sequence[_Item], after: Sequence[_Item], key: Callable[[_Item], Hashable]
) -> tuple[list[_Item], list[_Item]]:
    """The items that went, and those that came."""
    was, now = ({key(item): item for item in items} for items in (before, after))
    return [was[each] for each in was if each not in now], [now[each] for each in now if each not in was]


def _outline_changes(before: Board, after: Board) -> Iterator[BoardChange]:
    was, now = ([item for item in board.all_graphics if item.layer == EDGE] for board in (before, after))
    gone, new = _differ(was, now, lambda item: frozenset(item.points))
    if gone or new:
        old, size = _size(before.extent), _size(after.extent)
        what = f"changed, still {size}" if old == size else f"changed from {old} to {size}"
        strokes = (*_trace(gone, before, added=False), *_trace(new, after, added=True))
        yield BoardChange("changed", (), f"Board outline {what}", strokes)


def _size(extent: Box | None) -> str:
    return f"{round(extent.width, 2):g} x {round(extent.height, 2):g} mm" if extent else "none"


def _footprint_changes(before: Board, after: Board) -> Iterator[BoardChange]:
    was, now = (_index_footprints(board) for board in (before, after))
    for key in sorted(was.keys() | now.keys(), key=lambda key: (natural_key(key[0]), key[1])):
        ref, old, new = key[0], was.get(key), now.get(key)
        if not old:
            yield BoardChange("added", (ref,), f"{ref} placed on the board")
        elif not new:
            yield BoardChange("removed", (ref,), f"{ref} taken off the board")
        elif edits := [*_describe_move(old.pose, new.pose), *_describe_pads(old, new)]:
            yield BoardChange("changed", (ref,), f"{ref} {join_and(edits)} on the board")


def _index_footprints(board: Board) -> dict[tuple[str, str], PlacedFootprint]:
    """Holes and logos often share a reference, and are then told apart by their uuids."""
    refs = [part.ref for part in board.footprints]
    return {(part.ref, part.uuid if refs.count(part.ref) > 1 else ""): part for part in board.footprints}


def _describe_move(old: Pose, new: Pose) -> Iterator[str]:
    if distance := round(math.dist(old.at, new.at), 3):
        yield f"moved {distance:g} mm"
    if old.back != new.back:
        yield f"flipped to the {'back' if new.back else 'front'}"
    elif turn := round(new.angle - old.angle, 2) % 360:
        yield f"turned {min(turn, 360 - turn):g}°"


def _describe_pads(old: PlacedFootprint, new: PlacedFootprint) -> Iterator[str]:
    was, now = ({(pad.number, pad.shape, pad.size, pad.drill) for pad in part.pads} for part in (old, new))
    if was != now:
        yield "given other pads"


def _list_items(board: Board) -> list[_Drawn]:
    shapes = (item for item in board.graphics if item.layer != EDGE)
    return [*board.tracks, *board.vias, *board.zones, *shapes, *board.texts]


def _shape_of(item: _Drawn) -> Hashable:
    if isinstance(item, Track):
        return frozenset((item.start, item.end)), item.mid, item.width, item.layer
    if isinstance(item, Via):
        return item.at, item.diameter, item.drill, item.ends
    return replace(item, uuid="", net="", fills=()) if isinstance(item, Zone) else item


def _subject(item: _Drawn) -> str:
    if isinstance(item, Zone) and item.forbids is not None:
        return "Rule areas"
    if isinstance(item, Text) or (isinstance(item, Graphic) and not item.net):
        return f"Layer {item.layer}"
    return f"Copper of {format_net(item.net) if item.net else 'no net'}"


def _count(items: Sequence[_Drawn]) -> str:
    counts = []
    for kind, noun in _NOUNS.items():
        if alike := [item for item in items if isinstance(item, kind)]:
            length = sum(build_track_line(item).length for item in alike if isinstance(item, Track))
            counts.append(pluralise(len(alike), noun) + (f" ({length:.1f} mm)" if length else ""))
    return join_and(counts)


def _trace(items: Iterable[_Drawn], board: Board, *, added: bool) -> Iterator[Stroke]:
    for item in items:
        if isinstance(item, Track):
            yield Stroke(added, (item.layer,), tuple((x, y) for x, y in build_track_line(item).coords))
        elif isinstance(item, Via):
            yield Stroke(added, list_via_layers(item, board), (item.at,))
        elif isinstance(item, Zone):
            yield from (Stroke(added, item.layers, (*ring, *ring[:1])) for ring in item.rings if ring)
        elif points := (item.at,) if isinstance(item, Text) else item.points:
            yield Stroke(added, (item.layer,), points)


def _refills(before: Board, after: Board) -> Iterator[BoardChange]:
    earlier = {_shape_of(zone): zone for zone in before.zones}
    for zone in after.zones:
        if (old := earlier.get(_shape_of(zone))) and old.fills != zone.fills:
            was, now = (sum(build_raw_polygon(fill.ring).area for fill in it.fills) for it in (old, zone))
            if abs(now - was) >= _LEAST_REFILL:
                what = f"the zone on {join_and(zone.layers)} fills {now:.0f} mm², was {was:.0f}"
                yield BoardChange("changed", (), f"{_subject(zone)}: {what}")
