"""Puts each new channel in its row, where that place is legal.

Ensures: only parts that may make way have moved, or those at an edge that has. They are no more than the
channel's own, and none of them is in its row or in one of larger channels.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import shapely

from copperhead.board.blocks.stamps import list_stamps
from copperhead.board.geometry.notches import with_notches
from copperhead.board.geometry.shapes import build_pad_shape
from copperhead.board.physics.spacing import choose_band_width, find_pad_sides
from copperhead.board.placement.incremental.fitting import NONE, Fitter, Refs, with_parts, without
from copperhead.board.placement.incremental.growth import Grower
from copperhead.board.placement.incremental.misfits import build_claim, find_cut_off, find_overlapped
from copperhead.board.placement.incremental.outlines import Redrawn
from copperhead.board.placement.incremental.rows import Cell, iter_new_channels
from copperhead.board.placement.model.part_geometry import Space
from copperhead.board.placement.model.region import list_keep_outs
from copperhead.board.placement.placer import NoRoomError
from copperhead.design.demands.model import Barrier
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Board, PlacedFootprint


def continue_rows(board: Board, added: Sequence[PlacedFootprint], fitter: Fitter, may_grow: bool) -> Board:
    """Adds those of the new parts that find their place in a row."""
    left = {part.ref: part for part in added}
    for cells in iter_new_channels(board, Refs(left), fitter.ties.netlist) if added else ():
        for cell in (cell for cell in cells if left.keys() >= cell.poses.keys()):
            way = Redrawn(with_parts(board, map(left.__getitem__, cell.poses)), NONE, Refs(cell.poses))
            fit = partial(_fit, cell, board, left, fitter)
            if fitted := fit(way) or (may_grow and Grower(way.board, way.movers, fitter).find_least(fit)):
                board, left = fitted, {ref: part for ref, part in left.items() if ref not in cell.poses}
            elif cell is cells[0]:
                break  # the rest is of no use without it
    return board


def _fit(
    cell: Cell, before: Board, new: Mapping[str, PlacedFootprint], fitter: Fitter, way: Redrawn
) -> Board | None:
    refs, ties, poses = Refs(cell.poses), fitter.ties, {part.ref: part.pose for part in before.footprints}
    movers, copies = way.movers - refs, [move_footprint(new[ref], pose) for ref, pose in cell.poses.items()]
    board = with_parts(way.board, copies)
    # A connector may overhang as its neighbour does.
    models = with_parts(before, (move_footprint(new[ref], poses[old]) for ref, old in cell.models.items()))
    if find_cut_off(models, board, fitter.edge_clearance, refs) or any(
        _is_barred(it, board) for it in copies
    ):
        return None
    covered = find_overlapped(without(board, movers), refs, fitter.rules)
    if (
        not covered <= fitter.list_yielding()[1]
        or not cell.staying.isdisjoint(covered | movers | way.shifted)
        or ties.measure_upheaval(ties.add_followers(covered)) > ties.measure_upheaval(refs)
        or _breaks_layout(board, refs, new, fitter)
    ):
        return None
    with suppress(NoRoomError):
        board = fitter.fit(with_notches(board, refs), movers, shifted=way.shifted | refs)
        is_met = fitter.count_misplacements(board) <= fitter.count_misplacements(before)
        return board if is_met and _is_isolated(board, refs, fitter.demands.barriers) else None
    return None


def _is_barred(part: PlacedFootprint, board: Board) -> bool:
    return any(
        build_claim(part, space == Space.BACK).intersection(shapely.box(*box)).area
        for box, space in list_keep_outs(board)
    )


def _breaks_layout(board: Board, refs: Refs, new: Mapping[str, PlacedFootprint], fitter: Fitter) -> bool:
    """A block's saved layout goes before the neighbour's, which may be older or changed."""
    whole = with_parts(board, (part for ref, part in new.items() if ref not in refs))
    stamps = list_stamps(whole, fitter.circuit, fitter.constraints, fitter.rules)
    return any(not stamp.locate(board) for stamp in stamps if not refs.isdisjoint(stamp.poses))


def _is_isolated(board: Board, refs: Refs, barriers: Sequence[Barrier]) -> bool:
    """Whether a barrier's band has room between these parts and the others."""
    pads = [
        (part.ref in refs, choose_band_width(side) if side else 0.0, build_pad_shape(pad))
        for part in (board.footprints if barriers else ())
        for pad, side in find_pad_sides(part, barriers).items()
    ]
    return all(
        width == other_width or shape.distance(other) >= max(width, other_width)
        for is_new, width, shape in pads
        if is_new
        for is_also_new, other_width, other in pads
        if not is_also_new
    )
