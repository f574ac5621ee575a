"""Says which instances have their block's layout or one another's, and where one had to differ."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set

import shapely

from copperhead.board.blocks.extraction import isolate
from copperhead.board.blocks.stamps import Stamp, review_layouts
from copperhead.board.blocks.twins import Twins, find_alike, iter_outermost, list_twins, map_nets
from copperhead.board.blocks.wiring import Wire, list_wires, move_wire
from copperhead.board.zones.planes import list_plane_layers
from copperhead.design.circuit import Circuit
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Track
from copperhead.kicad.project.rules import Rules
from copperhead.words import join_and

_SAME_PLACE = 0.005  # mm


def explain_instances(
    board: Board, circuit: Circuit, constraints: LayoutIntent, rules: Rules, arrived: Set[str]
) -> Iterator[str]:
    """Speaks of the instances that have a part among the `arrived`."""
    stamped, refused, taken = [], dict[str, list[str]](), set[str]()
    for instance, stamp in review_layouts(board, circuit, constraints, rules):
        located = stamp.locate(board) if isinstance(stamp, Stamp) else None
        taken.update(located.poses if located else ())
        if arrived.isdisjoint(instance.parts.values()):
            continue
        if not located:
            reason = (
                stamp if isinstance(stamp, str) else "the board's room, edges or constraints do not allow it"
            )
            refused.setdefault(reason, []).append(instance.path)
        elif nets := _list_lacking(located.wires, board):
            yield (
                f"{instance.path} has its block's layout, but not all its copper of "
                f"{join_and(nets, limit=4)}, which was in the way or led nowhere."
            )
        else:
            stamped.append(instance.path)
    if stamped:
        yield f"Stamped the block's layout for {join_and(stamped, limit=8)}."
    for reason, paths in refused.items():
        yield f"The block's layout was not used for {join_and(paths, limit=8)}: {reason}."
    parts = {part.ref: part for part in board.footprints}
    for twins in iter_outermost(list_twins(circuit, parts), taken):
        taken.update(refs := [ref for refs in twins.values() for ref in refs])
        if not arrived.isdisjoint(refs):
            yield from _compare_twins(twins, parts, board)


def _compare_twins(twins: Twins, parts: Mapping[str, PlacedFootprint], board: Board) -> Iterator[str]:
    """Tracks of a poured net depend on what else cuts the pour, so they do not count."""
    lead, found = find_alike(twins, parts)
    own, poured = [parts[ref] for ref in twins[lead]], {zone.net for zone in board.zones}
    tracks = [track for track in isolate(board, own).tracks if track.net not in poured]
    same, notes, nets_used = [], [], {pad.net for part in own for pad in part.pads if pad.net}
    for path, (move, places) in found.items():
        fellows = map_nets(own, [parts[ref] for ref in twins[path]])
        copies = [move_wire(track, move, fellows.get(track.net, "")) for track in tracks]
        if apart := [ref for place, ref in enumerate(twins[path]) if place not in places]:
            notes.append(f"{path} differs from {lead} in the place of {join_and(apart, limit=4)}.")
        elif nets := _list_lacking([copy for copy in copies if copy.net not in {"", *poured}], board):
            notes.append(
                f"{path} is placed like {lead}, but differs in the tracks of {join_and(nets, limit=4)}."
            )
        else:
            same.append(path)
    if len(same) > 1:
        is_poured = any(not list_plane_layers(board, net) for net in nets_used & poured)
        but = ", but for the nets that have pours of their own" if is_poured else ""
        yield f"{join_and(same, limit=8)} share one placement and one routing{but}."
    yield from notes


def _list_lacking(wires: Sequence[Wire], board: Board) -> list[str]:
    """The nets of those that the board does not have."""

    def locate(wire: Wire) -> shapely.MultiPoint:
        return shapely.MultiPoint([wire.start, wire.end] if isinstance(wire, Track) else [wire.at])

    def sort(wire: Wire) -> tuple[str, str]:
        return wire.net, wire.layer if isinstance(wire, Track) else ""

    sorts = {*map(sort, wires)}
    there = [wire for wire in list_wires(board) if sort(wire) in sorts]
    tree = shapely.STRtree([*map(locate, there)])

    def is_there(wire: Wire) -> bool:
        near = tree.query(ends := locate(wire), "dwithin", _SAME_PLACE)
        alike = (tree.geometries[at] for at in near if sort(there[at]) == sort(wire))
        return any(ends.hausdorff_distance(other) < _SAME_PLACE for other in alike)

    return sorted({wire.net for wire in wires if not is_there(wire)})
