"""Chooses which of the circuit's repeated channels stand in a row, with which parts and in which order.

Ensures: no part is in two rows, and all channels of a row list like parts in the same order.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from itertools import pairwise

from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.part_classes import find_key_cap, is_display, is_knob, is_led
from copperhead.board.placement.model.problem import Attractions, Macro, Relation
from copperhead.board.placement.planning.edges import EdgeSlot
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.intent.layout_schema import Grid, LayoutIntent

Channel = tuple[str, ...]


@dataclass(frozen=True)
class ChannelRow:
    channels: list[Channel]  # the first part of each is the one that may stand at an edge
    pitch: float | None = None  # where it is required
    upright: bool | None = None  # whether the row has to run from top to bottom, or must not
    gridded: bool = False  # a grid names the first parts, so that they have no other pitch
    far_ends: tuple[list[str], ...] = ()  # each channel's further connectors, which get rows of their own
    stated: bool = False  # the channels are instances of one block, and so are wired pin for pin alike
    macros: tuple[Macro, ...] = ()  # parts within a channel that move as one

    @property
    def refs(self) -> list[str]:
        return [ref for parts in (*self.channels, *self.far_ends) for ref in parts]


def find_channel_rows(
    netlist: PadNetlist,
    found: Attractions,
    constraints: LayoutIntent,
    slots: Mapping[str, EdgeSlot],
    loose: Set[str],
    relaxed: bool,
) -> list[ChannelRow]:
    """Finds the rows among the `loose` parts. `relaxed` keeps only the grids of connectors."""
    lines, free = _list_lines(constraints, slots, loose), _list_free(constraints, slots, loose)
    rows: list[ChannelRow] = []

    def adopt(row: ChannelRow | None) -> None:
        if row:
            rows.append(row)
            free.difference_update(row.refs)
            lines[:] = [grid for grid in lines if set(grid.parts).isdisjoint(row.refs)]

    for channels in [] if relaxed else netlist.analysis.channels:
        if all(ref in netlist.geometry for parts in channels for ref in parts):
            wanted = [parts for parts in channels if not loose.isdisjoint(parts)]
            if len(wanted) > 1 and _wants_row(wanted, netlist):
                adopt(_build_row(wanted, lines, netlist, found, slots, free))
    for grid in list(lines):
        plugs = all(ref in slots and netlist.role[ref] == Role.CONNECTOR for ref in grid.parts)
        opens = all(ref in slots and slots[ref].opening for ref in grid.parts)
        if grid in lines and (opens or (plugs and not constraints.edges.keys().isdisjoint(grid.parts))):
            adopt(_follow_grid([(ref,) for ref in grid.parts], grid))
    for refs in [] if relaxed else group_like_connectors(netlist, free & slots.keys()):
        alone: list[Channel] = [(ref,) for ref in refs]
        adopt(ChannelRow(alone) if _list_tied(alone, netlist, found).isdisjoint(refs) else None)
    return rows


def find_instance_row(
    channels: list[Channel],
    netlist: PadNetlist,
    found: Attractions,
    constraints: LayoutIntent,
    slots: Mapping[str, EdgeSlot],
    loose: Set[str],
) -> ChannelRow | None:
    """Makes a row of a block's instances. Keys and displays have arrangements of their own."""
    if len(channels) < 2 or any(
        find_key_cap(ref, netlist) or is_display(ref, netlist) for ref in channels[0]
    ):
        return None
    lines, free = _list_lines(constraints, slots, loose), _list_free(constraints, slots, loose)
    row = _build_row(channels, lines, netlist, found, slots, free)
    return replace(row, stated=True) if row else None


def _list_lines(constraints: LayoutIntent, slots: Mapping[str, EdgeSlot], loose: Set[str]) -> list[Grid]:
    lines = [grid for grid in constraints.grids if grid.columns in (None, 1, len(grid.parts))]
    return [grid for grid in lines if loose >= {*grid.parts} and _suits_edge(grid, grid.parts, slots)]


def _list_free(constraints: LayoutIntent, slots: Mapping[str, EdgeSlot], loose: Set[str]) -> set[str]:
    free = {ref for ref in loose if not (ref in slots and slots[ref].paired)}
    return free - {ref for grid in constraints.grids for ref in grid.parts}


def _suits_edge(grid: Grid, refs: Iterable[str], slots: Mapping[str, EdgeSlot]) -> bool:
    along = {"left", "right"} if grid.columns == 1 else {"top", "bottom"}
    own = [slots[ref] for ref in refs if ref in slots]
    required = {edge for slot in own if slot.required for edge in slot.edges}
    return required < along and not any(slot.paired for slot in own)


def _sets_pitch(
    grid: Grid, channels: list[Channel], netlist: PadNetlist, slots: Mapping[str, EdgeSlot]
) -> bool:
    """Whether it names one part of each channel, and whole channels can follow it."""
    boxes = [netlist.geometry[ref].box for ref in channels[0]]
    return (
        any({*grid.parts} == {*post} for post in zip(*channels, strict=True))
        and _suits_edge(grid, (ref for parts in channels for ref in parts), slots)
        and all(min(box.width, box.height) < grid.pitches[grid.columns == 1] for box in boxes)
    )


def _follow_grid(channels: list[Channel], grid: Grid) -> ChannelRow:
    upright = grid.columns == 1
    ordered = [parts for ref in grid.parts for parts in channels if ref in parts]
    return ChannelRow(ordered, grid.pitches[upright], upright, gridded=True)


def _build_row(
    channels: list[Channel],
    lines: list[Grid],
    netlist: PadNetlist,
    found: Attractions,
    slots: Mapping[str, EdgeSlot],
    free: Set[str],
) -> ChannelRow | None:
    posts = [{*post} for post in zip(*channels, strict=True)]
    grid = next((grid for grid in lines if _sets_pitch(grid, channels, netlist, slots)), None)
    row = _follow_grid(channels, grid) if grid else _follow_fixed(channels, netlist, free, slots)
    free = (free | {*(grid.parts if grid else ())}) - _list_tied(channels, netlist, found)
    kept = [
        list(post)
        for post in zip(*row.channels, strict=True)
        if free >= {*post} and len({netlist.geometry[ref].side for ref in post}) == 1
    ]
    kept.sort(key=lambda post: (not slots.keys() >= {*post}, not grid or post[0] not in grid.parts))
    ends = [post for post in kept[1:] if slots.keys() >= {*post}]
    kept = [post for post in kept if post is kept[0] or slots.keys().isdisjoint(post)]
    kept += _list_capacitors(kept, netlist, found, free - {ref for post in posts for ref in post})
    if not kept or (len(kept) == 1 and kept[0][0] not in slots):
        return None
    if grid and not any(post[0] in grid.parts for post in kept):
        return None
    gridded = grid is not None and kept[0][0] in grid.parts
    return replace(row, channels=list(zip(*kept, strict=True)), gridded=gridded, far_ends=tuple(ends))


def _wants_row(channels: list[Channel], netlist: PadNetlist) -> bool:
    """Keys, lamps and converters have arrangements of their own, and two pairs of parts may be chance."""
    parts = channels[0]
    switched = {node for _, node, _ in netlist.converters}
    switched |= {netlist.board_net.get(loop.switch_node, "") for loop in netlist.demands.hot_loops}
    if any(
        find_key_cap(ref, netlist) or is_display(ref, netlist) or not switched.isdisjoint(netlist.nets(ref))
        for ref in parts
    ):
        return False
    shown = [r for r in parts if netlist.role[r] == Role.SWITCH or is_led(r, netlist) or is_knob(r, netlist)]
    if all(ref in shown[:1] or netlist.is_small(ref) for ref in parts):
        at_crystal = any(netlist.parts_on(net, Role.CRYSTAL) for ref in parts for net in netlist.nets(ref))
        return not (shown or at_crystal) and max(len(parts), len(channels)) > 2
    return True


def _follow_fixed(
    channels: list[Channel], netlist: PadNetlist, free: Set[str], slots: Mapping[str, EdgeSlot]
) -> ChannelRow:
    """Channels whose connectors already stand in a row take its pitch and its order."""
    for post in (post for post in zip(*channels, strict=True) if free.isdisjoint(post)):
        at = {ref: netlist.geometry[ref].footprint.pose.at for ref in post if ref not in slots}
        steps = {(round(b[0] - a[0], 2), round(b[1] - a[1], 2)) for a, b in pairwise(sorted(at.values()))}
        if len(at) == len(post) and len(steps) == 1 and (step := steps.pop()).count(0) == 1:
            ordered = [parts for ref in sorted(at, key=at.__getitem__) for parts in channels if ref in parts]
            return ChannelRow(ordered, max(step), not step[0])
    return ChannelRow(channels)


def _list_tied(channels: list[Channel], netlist: PadNetlist, found: Attractions) -> set[str]:
    """Parts that a constraint or a shared amplifier's summing node needs elsewhere."""
    number = {ref: index for index, parts in enumerate(channels) for ref in parts}
    tied = set()
    for each in (each for each in found.proximities if each.required):
        a, b = number.get(each.a.ref), number.get(each.b.ref)
        if a != b and (each.relation == Relation.WITHIN or None not in (a, b)):
            tied |= {each.a.ref, each.b.ref}
    for chip in (chip for chip in netlist.having(Role.IC) if chip not in number):
        nodes = (pin.net for pin in netlist.pins[chip] if pin.name == "-" and pin.type == "input")
        for net in (net for net in nodes if netlist.kind[net] == "signal"):
            if not any(pin.type == "output" for pin in netlist.on[net]):  # a follower has no such node
                tied.update(filter(netlist.is_small, netlist.parts_on(net)))
    return tied


def _list_capacitors(
    posts: list[list[str]], netlist: PadNetlist, found: Attractions, free: Set[str]
) -> Iterator[list[str]]:
    """Those at the pins of each channel's own chip. They are on rails alone, so no wiring ties them to it."""
    for post in posts:
        own: dict[Hashable, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for ref in (ref for ref in netlist.refs if ref in found.at_pins and ref in free):
            part = netlist.geometry[ref].footprint
            sort = part.fp_id, part.value, part.pose.back, *sorted(netlist.nets(ref))
            own[sort][found.parent[ref]].append(ref)
        for by_chip in own.values():
            yield from map(list, zip(*(by_chip[chip] for chip in post), strict=False))


def group_like_connectors(netlist: PadNetlist, among: Set[str]) -> Iterator[list[str]]:
    """Groups those that are numbered through, as SERVO1 and SERVO2 are, or more than two of one name."""
    sorts: dict[Hashable, list[str]] = defaultdict(list)
    for ref in (ref for ref in netlist.having(Role.CONNECTOR) if ref in among):
        part = netlist.geometry[ref].footprint
        rails = [(pin.number, pin.net) for pin in netlist.pins[ref] if netlist.kind[pin.net] != "signal"]
        name = re.sub(r"\d+", "0", part.value), netlist.circuit.sides.get(ref)
        sorts[part.fp_id, part.pose.back, name, *rails].append(ref)
    for refs in sorts.values():
        if len(refs) > 2 or len({netlist.geometry[ref].footprint.value for ref in refs}) > 1:
            yield refs
