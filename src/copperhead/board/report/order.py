"""Tells where a new channel is not in its row, or stands out of turn, as VALVE 4 does before VALVE 1."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from copperhead.board.blocks.stamps import is_same_pose
from copperhead.board.placement.incremental.rows import iter_new_channels
from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.part_geometry import PartGeometry
from copperhead.board.silkscreen.references import has_legend
from copperhead.design.circuit import Circuit, natural_key
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Pose
from copperhead.words import join_and

_IN_LINE = 1.0  # mm
_SHORTEST_ROW = 3  # two parts are in order one way or the other


def find_strays(board: Board, added: Set[str], circuit: Circuit, constraints: LayoutIntent) -> list[str]:
    """Finds the parts of new channels that are out of their row, though no constraint asks for that."""
    upright = {part.ref: PartGeometry(move_footprint(part, Pose())) for part in board.footprints}
    poses, edges = {part.ref: part.pose for part in board.footprints}, constraints.edges
    seen = {*constraints.fixed, *(ref for grid in constraints.grids for ref in grid.parts)}
    strays: list[str] = []
    for cells in iter_new_channels(board, added, PadNetlist(upright, circuit)):
        wanted = {ref: pose for cell in cells for ref, pose in cell.poses.items()}
        models = {ref: model for cell in cells for ref, model in cell.models.items()}
        if seen.isdisjoint(wanted) and all(
            edges.get(ref) in (None, edges.get(models[ref])) for ref in wanted
        ):
            strays += [ref for ref, pose in wanted.items() if not is_same_pose(pose, poses[ref])]
        seen.update(wanted)
    return strays


def explain_broken_rows(board: Board, added: Set[str], strays: Sequence[str] = ()) -> Iterator[str]:
    """An update keeps the old parts where they are, so a new one may find room only at the wrong end."""
    if strays:
        yield (
            f"There was no room for {join_and(strays, limit=6)} in the row of like channels. Laying the "
            "board out afresh would put the channels in a row: `copperhead draft pcb --force`."
        )
    alike: dict[tuple[str, str], list[PlacedFootprint]] = defaultdict(list)
    for part in filter(has_legend, board.footprints):
        if numbered := re.fullmatch(r"(\D+)\d+", part.value):
            alike[part.fp_id, numbered[1]].append(part)
    for parts in alike.values():
        new = sorted((part.ref for part in parts if part.ref in added), key=natural_key)
        if new and len(parts) >= _SHORTEST_ROW and (values := _read_row(parts)):
            counted = sorted(values, key=natural_key)
            if values not in (counted, counted[::-1]):
                yield (
                    f"With {join_and(new)}, the row reads {', '.join(values)}, which invites a mistake."
                    + ("" if strays else " Lay the board out afresh to put it in order.")
                )


def _read_row(parts: list[PlacedFootprint]) -> list[str]:
    """Their values from the left or from the top. Nothing, unless they stand in one line."""
    for across in (0, 1):
        places = [part.pose.at[across] for part in parts]
        if max(places) - min(places) < _IN_LINE:
            return [part.value for part in sorted(parts, key=lambda part: part.pose.at[1 - across])]
    return []
