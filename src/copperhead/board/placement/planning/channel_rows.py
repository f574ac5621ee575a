"""Makes a row of channels into macros: one layout, copied at a pitch.

Ensures: at whichever edge a row stands, its channels count from left to right or from top to bottom.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from copperhead.board.placement.annealing.arrays import CORNER, GRID
from copperhead.board.placement.annealing.flatten import PlacementProblem
from copperhead.board.placement.model.boxes import transform_box
from copperhead.board.placement.model.part_classes import choose_least_pitch, is_mounting_hole
from copperhead.board.placement.model.problem import Macro, Variant
from copperhead.board.placement.planning.channel_cell import copy_cell, lay_out_cell, stand_at_edge
from copperhead.board.placement.planning.channel_detection import Channel, ChannelRow
from copperhead.board.placement.planning.edges import EDGES, EdgeSlot
from copperhead.board.placement.planning.macros import (
    Style,
    build_pitch_error,
    collides,
    measure_style,
    round_up_to_grid,
    turn_member,
)
from copperhead.board.placement.planning.variants import align_to_edge
from copperhead.geometry import merge_boxes
from copperhead.grouping import split_evenly


def build_row_macros(row: ChannelRow, slots: Mapping[str, EdgeSlot], board: PlacementProblem) -> list[Macro]:
    """Builds a row's macros. If its layout does not fit the pitch, only its connectors get one."""
    netlist, longest = board.netlist, measure_side(board)
    cells = _lay_out_cells(row, slots, longest / len(row.channels), board)
    if not cells:
        return _build_leads_alone(row, slots, board)
    least = max(choose_least_pitch(member.ref, netlist, board.weights) for member in cells[0])
    members = tuple(member for cell in cells for member in cell)
    spaced = (
        transform_box(box, m.pose) for m in members for box, _ in netlist.geometry[m.ref].clearance_claims
    )
    width = merge_boxes([measure_style(members, netlist), *spaced]).width
    pitch = row.pitch or max(round_up_to_grid(width + board.weights.channel_gap * board.roominess), least)
    macros = []
    for slot, together in _sort_by_edge(cells, row, slots):
        whole = row.pitch or (slot and len(slot.edges) == 1)
        runs = [together] if whole else split_evenly(together, max(int(longest / pitch), 1))
        macros += [_build_macro(run, pitch, row.upright, slot, board) for run in runs]
    if any(collides(macro.variants[0].members, netlist) for macro in macros):
        if len(cells[0]) > 1 or not row.gridded:
            return _build_leads_alone(row, slots, board)
        raise build_pitch_error([parts[0] for parts in row.channels])
    for refs in row.far_ends:  # opposite their channels, where they fit so
        ends = ChannelRow([(ref,) for ref in refs])
        box = netlist.geometry[refs[0]].box
        fits = max(box.width, box.height) <= pitch <= longest / len(refs)
        macros += build_row_macros(replace(ends, pitch=pitch) if fits else ends, slots, board)
    return macros


def _build_leads_alone(
    row: ChannelRow, slots: Mapping[str, EdgeSlot], board: PlacementProblem
) -> list[Macro]:
    leads = [parts[:1] for parts in row.channels]
    alone = replace(row, channels=leads) if row.gridded else ChannelRow(leads)
    return build_row_macros(alone, slots, board) if leads[0][0] in slots and alone != row else []


def measure_side(board: PlacementProblem) -> float:
    """Measures how long a row may be: between the corners and their holes, and on no mere strip."""
    netlist = board.netlist
    holes = [netlist.geometry[ref].box.width + 1 for ref in netlist.refs if is_mounting_hole(ref, netlist)]
    area = sum(part.extent.width * part.extent.height for part in netlist.geometry.values())
    side = max(board.region.most) - 2 * max([CORNER, *holes])
    return side if board.region.outline else min(side, board.weights.longest_row * math.sqrt(area))


def _lay_out_cells(
    row: ChannelRow, slots: Mapping[str, EdgeSlot], widest: float, board: PlacementProblem
) -> list[Style]:
    if len(row.channels[0]) == 1:
        cells = [(stand_at_edge(ref, slots[ref], row.pitch, board),) for (ref,) in row.channels]
        # A grid is measured between centres, so unlike connectors share the deepest one's line.
        depths = [transform_box(board.netlist.geometry[m.ref].extent, m.pose).centre[1] for (m,) in cells]
        return [(turn_member(m, 0, (0, max(depths) - y)),) for (m,), y in zip(cells, depths, strict=True)]
    required = [{each.a.ref, each.b.ref} for each in board.attractions.proximities if each.required]

    def count_constraints(parts: Channel) -> int:
        return sum(ends <= {*parts} for ends in required)

    parts = max(reversed(row.channels), key=count_constraints)  # the last has the longest references
    lead = stand_at_edge(parts[0], slots[parts[0]], row.pitch, board) if parts[0] in slots else None
    rigid = [macro for macro in row.macros if {*macro.refs} <= {*parts}]
    cell = lay_out_cell(parts, lead, row.pitch, widest, board, rigid)
    if cell and row.stated:
        return [
            tuple(m._replace(ref=ref) for m, ref in zip(cell, each, strict=True)) for each in row.channels
        ]
    return [copy_cell(cell, each, board.netlist) for each in row.channels] if cell else []


def _sort_by_edge(
    cells: list[Style], row: ChannelRow, slots: Mapping[str, EdgeSlot]
) -> Iterator[tuple[EdgeSlot | None, list[Style]]]:
    """A channel whose connector no constraint names goes with the one before it."""
    if cells[0][0].ref not in slots:
        yield None, cells
        return
    own = [slots[cell[0].ref] for cell in cells]
    slot = next((slot for slot in own if slot.required), own[0])
    if row.upright is not None and not slot.required:
        slot = replace(slot, edges={edge: slot.edges.get(edge, 0.0) for edge in EDGES[row.upright :: 2]})
    sorts: dict[tuple[tuple[str, float], ...], list[Style]] = defaultdict(list)
    for cell, each in zip(cells, own, strict=True):
        slot = each if each.required else slot
        sorts[tuple(slot.edges.items())].append(cell)
    yield from ((EdgeSlot(dict(edges)), together) for edges, together in sorts.items())


def _build_macro(
    cells: list[Style], pitch: float, upright: bool | None, slot: EdgeSlot | None, board: PlacementProblem
) -> Macro:
    netlist, reserves = board.netlist, len(cells[0]) > 1 and not board.is_tight
    inset = round(measure_style(cells[0], netlist).centre[1] / GRID) * GRID
    middle = round(pitch * (len(cells) - 1) / 2 / GRID) * GRID
    variants = []
    for index, edge in enumerate(EDGES):
        turn, down = (90 * index + 180) % 360, bool(index % 2)
        steps = [place * pitch - middle for place in range(len(cells))]
        members = tuple(
            turn_member(turn_member(member, 0, (0, -inset)), turn, (0, step) if down else (step, 0))
            for cell, step in zip(cells, steps, strict=True)
            for member in cell
        )
        # Another part between one channel's would spoil the likeness, and cut its tracks off.
        boxes = [transform_box(netlist.geometry[m.ref].extent, m.pose) for m in members]
        variant = Variant(members, turn, reserved=(merge_boxes(boxes),) if reserves else ())
        if slot and edge in slot.edges:
            variants.append(align_to_edge(variant, edge, inset, slot.edges[edge]))
        elif not slot and upright in (None, down):
            variants.append(variant)
    return Macro(tuple(variants))
