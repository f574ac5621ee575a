"""Says where a new channel belongs: beside its neighbour and like it, at the pitch of their row.

A channel is an instance of a block or of a repeated subcircuit, or one of several like connectors.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from itertools import pairwise
from typing import NamedTuple

from copperhead.board.blocks.stamps import is_same_pose
from copperhead.board.blocks.twins import list_twins
from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.problem import Member
from copperhead.board.placement.planning.channel_cell import copy_cell
from copperhead.board.placement.planning.channel_detection import Channel, group_like_connectors
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import natural_key
from copperhead.geometry import Point
from copperhead.kicad.pcb.items import Board, Pose

_PAIRS_TRIED = 3  # the nearest two channels may stand in two rows


class Cell(NamedTuple):
    """The parts of a new channel that share one pitch. Its lamp, say, may have a row of its own."""

    poses: Mapping[str, Pose]
    models: Mapping[str, str]  # for each, the neighbour's part that it copies
    staying: frozenset[str]  # the parts of its row, and of the rows that come before it


def iter_new_channels(board: Board, added: Set[str], netlist: PadNetlist) -> Iterator[list[Cell]]:
    """Gives the cells of each channel that is wholly new and has a row, the largest first."""
    poses = {part.ref: part.pose for part in board.footprints}
    staying = frozenset[str]()
    for channels, stated in _list_repeats(netlist):
        staying = staying.union(*channels)
        old = [at for at, refs in enumerate(channels) if added.isdisjoint(refs) and poses.keys() >= {*refs}]
        for new in (at for at, refs in enumerate(channels) if added >= {*refs}):
            pairs = (sorted(pair, key=lambda at: abs(at - new)) for pair in pairwise(old))
            nearest = sorted(pairs, key=lambda pair: sum(abs(at - new) for at in pair))[:_PAIRS_TRIED]
            ways = (_find_cells(channels, (new, near, far), poses, stated, netlist) for near, far in nearest)
            if cells := next(filter(None, ways), None):
                yield [Cell(cell, models, staying) for cell, models in cells]


def _list_repeats(netlist: PadNetlist) -> list[tuple[list[Channel], bool]]:
    """Each with whether a block states it. The largest come first."""
    parts = {ref: each.footprint for ref, each in netlist.geometry.items()}
    alone = (list[Channel](zip(refs)) for refs in group_like_connectors(netlist, parts.keys()))
    found = [([*twins.values()], True) for twins in list_twins(netlist.circuit, parts)]
    found += [
        (_sort_by_number(channels, netlist), False)
        for channels in (*netlist.analysis.channels, *alone)
        if all(ref in parts for refs in channels for ref in refs)
    ]
    return sorted(found, key=lambda each: -len(each[0][0]))


def _sort_by_number(channels: list[Channel], netlist: PadNetlist) -> list[Channel]:
    """VALVE 4 comes after VALVE 3, whatever their references."""
    values = {refs: netlist.geometry[refs[0]].footprint.value for refs in channels}
    is_numbered = len({re.sub(r"\d+", "0", value) for value in values.values()}) == 1
    return sorted(channels, key=lambda refs: natural_key(values[refs])) if is_numbered else channels


def _find_cells(
    channels: list[Channel],
    places: tuple[int, int, int],
    poses: Mapping[str, Pose],
    stated: bool,
    netlist: PadNetlist,
) -> list[tuple[dict[str, Pose], dict[str, str]]]:
    """`places` are those of the new channel, of its neighbour, and of the one that gives the pitch."""
    new, near, far = (channels[at] for at in places)
    pitches = (places[0] - places[1]) / (places[2] - places[1])
    model = tuple(Member(ref, poses[ref]) for ref in near)
    copy, like = (model if stated else copy_cell(model, refs, netlist) for refs in (new, far))
    by_step: dict[Point, dict[str, Pose]] = defaultdict(dict)
    for ref, own, fellow, other in zip(new, copy, far, like, strict=True):
        x, y = (round(b - a, 3) for a, b in zip(other.pose.at, poses[fellow].at, strict=True))
        if 0 in (x, y) and is_same_pose(_shift(other.pose, x, y), poses[fellow]):
            by_step[x, y][ref] = _shift(own.pose, x * pitches, y * pitches)
    models = dict(zip(new, near, strict=True))
    return [
        (cell, {ref: models[ref] for ref in cell})
        for cell in sorted(by_step.values(), key=len, reverse=True)
        if len(cell) > 1 or netlist.role[min(cell)] == Role.CONNECTOR  # another may be in line by chance
    ]


def _shift(pose: Pose, x: float, y: float) -> Pose:
    return pose._replace(at=(round(pose.at[0] + x, 4), round(pose.at[1] + y, 4)))
