"""Draws a column of labels such as D0 to D7 as a bus: named wires, entries, and a line with a vector label.

The vector label is global, and makes the members on its sheet global too. Their own labels turn local, all
of them, since ERC objects to a local and a global label of one name.

Ensures: nothing collides, and each sheet that names a member has the bus's vector label.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.interfaces import LEAST_BUS, group_numbered
from copperhead.design.circuit import Circuit
from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction
from copperhead.grouping import find_consecutive
from copperhead.schematic.figures.cells import Cell, measure, minus, plus, span
from copperhead.schematic.figures.figure import Block, BusMark, Figure, LabelMark
from copperhead.schematic.figures.marks import draw_global_label, draw_local_label, measure_label
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.pages.packing import measure_room
from copperhead.schematic.pages.paging import TiledPage, paginate
from copperhead.schematic.pages.panel import Panel
from copperhead.schematic.pages.paper import Paper
from copperhead.schematic.weights import SchematicWeights

Blocks = Mapping[str, list[Block]]  # by group
_Run = tuple[LabelMark, ...]  # from top to bottom

_STEM = re.compile(r"[A-Za-z_][\w.+-]*(?<!\d)", re.ASCII)  # what KiCad reads plainly before a range
_ENTRY = 2  # steps, both across and along the bus


class _Member(NamedTuple):
    net: DrawnNet
    bus: str  # the vector, such as D[0..7]


class _UnfitError(Exception):
    """A bus that is better left as labels."""

    def __init__(self, buses: Iterable[str]) -> None:
        self.buses = set(buses)


def pack_with_buses(
    circuit: Circuit,
    nets: Sequence[DrawnNet],
    blocks: Blocks,
    pack: Callable[[Blocks], list[Panel]],
    papers: Sequence[Paper],
    weights: SchematicWeights,
) -> list[Panel]:
    """Packs each group's blocks, with every bus that fits."""
    members, room = _find_members(circuit, nets), measure_room(papers[-1])
    labelled = _choose_labelled(blocks, members, weights)
    tapped: set[str] = set()  # buses that need their vector label in every group
    while True:
        try:
            drawn = {
                group: _draw_group(own, labelled, tapped, room, weights) for group, own in blocks.items()
            }
        except _UnfitError as error:
            unfit = error.buses
        else:
            panels = pack(drawn)
            if not labelled or not (bare := _find_bare(paginate(circuit, panels, papers, weights), labelled)):
                return panels
            unfit, tapped = bare & tapped, bare | tapped
        labelled = {name: each for name, each in labelled.items() if each.bus not in unfit}


def _find_members(circuit: Circuit, nets: Sequence[DrawnNet]) -> dict[str, _Member]:
    """A vector has no gaps."""
    plain = {net.text: net for net in nets if not net.is_rail}
    names = (name for bus in analyse(circuit).buses for name in bus if name in plain)
    return {
        plain[f"{stem}{number}"].name: _Member(plain[f"{stem}{number}"], f"{stem}[{run[0]}..{run[-1]}]")
        for (stem, tail), numbers in group_numbered(names).items()
        if not tail and _STEM.fullmatch(stem)
        for run in find_consecutive(numbers)
        if len(run) >= LEAST_BUS
        for number in run
    }


def _list_labels(figure: Figure, members: Mapping[str, _Member]) -> list[LabelMark]:
    return [
        mark for mark in figure.marks if isinstance(mark, LabelMark) and mark.shape and mark.net in members
    ]


def _find_runs(figure: Figure, members: Mapping[str, _Member], weights: SchematicWeights) -> list[_Run]:
    """Gathers the members' labels into columns of one bus, between whose rows nothing else passes."""
    runs: list[_Run] = []
    for mark in sorted(_list_labels(figure, members), key=lambda mark: (mark.direction, mark.at)):
        last = runs[-1][-1] if runs else None
        if (
            last
            and mark.direction[0]
            and (last.direction, last.at[0]) == (mark.direction, mark.at[0])
            and members[last.net].bus == members[mark.net].bus
            and mark.at[1] - last.at[1] <= weights.max_bus_pitch
            and _is_open_between(last.at, mark.at, figure)
        ):
            runs[-1] += (mark,)
        else:
            runs.append((mark,))
    return runs


def _is_open_between(above: Cell, below: Cell, figure: Figure) -> bool:
    x = above[0]
    rects = (wire.rect for wire in figure.wires)
    return not any(left <= x <= right and above[1] < top < below[1] for left, top, right, _ in rects)


def _choose_labelled(
    blocks: Blocks, members: Mapping[str, _Member], weights: SchematicWeights
) -> dict[str, _Member]:
    """Keeps the members that have labels, unless their bus mostly leaves scattered pins."""
    runs = [
        run for own in blocks.values() for each in own for run in _find_runs(each.figure, members, weights)
    ]
    labels = Counter(members[mark.net].bus for run in runs for mark in run)
    lined_up = Counter(members[mark.net].bus for run in runs if len(run) >= LEAST_BUS for mark in run)
    chosen = {bus for bus in lined_up if lined_up[bus] >= weights.min_bus_share * labels[bus]}
    return {mark.net: members[mark.net] for run in runs for mark in run if members[mark.net].bus in chosen}


def _find_bare(pages: list[TiledPage], members: Mapping[str, _Member]) -> set[str]:
    """Finds the buses that have a member but no vector label on some page."""
    bare = set()
    for page in pages:
        marks = [mark for tile in page.tiles for mark in tile.panel.figure.marks]
        named = {
            members[mark.net].bus for mark in marks if isinstance(mark, LabelMark) and mark.net in members
        }
        bare |= named - {mark.text for mark in marks if isinstance(mark, BusMark)}
    return bare


def _draw_group(
    blocks: list[Block],
    members: Mapping[str, _Member],
    tapped: Set[str],
    room: Cell,
    weights: SchematicWeights,
) -> list[Block]:
    """A `tapped` bus is drawn at its longest column, however short that is."""
    runs = [_find_runs(block.figure, members, weights) for block in blocks]
    by_bus = defaultdict(list)
    for index, own in enumerate(runs):
        for run in (run for run in own if run[0].direction[0]):
            by_bus[members[run[0].net].bus].append((index, run))
    longest = {max(own, key=lambda each: len(each[1])) for bus, own in by_bus.items() if bus in tapped}
    drawn = []
    for index, (block, own) in enumerate(zip(blocks, runs, strict=True)):
        bussed = [run for run in own if _stands_out(run, own) or (index, run) in longest]
        figure = _redraw(block.figure, own, bussed, members, weights) if own else block.figure
        sizes = zip(measure(figure.bounds), measure(block.figure.bounds), room, strict=True)
        if any(now > max(was, most) for now, was, most in sizes):
            raise _UnfitError(members[run[0].net].bus for run in own)
        drawn.append(block._replace(figure=figure))
    return drawn


def _get_column(run: _Run) -> tuple[Direction, Cell]:
    """A vertical label stands alone."""
    (x, y), direction = run[0].at, run[0].direction
    return direction, (x, 0 if direction[0] else y)


def _stands_out(run: _Run, runs: list[_Run]) -> bool:
    """Among many mixed members, as on a header, a few neighbours of one bus are chance."""
    mixed = sum(len(each) for each in runs if len(each) < LEAST_BUS and _get_column(each) == _get_column(run))
    return len(run) >= LEAST_BUS + min(mixed, 2 * LEAST_BUS) // 2


def _redraw(
    figure: Figure,
    runs: list[_Run],
    bussed: list[_Run],
    members: Mapping[str, _Member],
    weights: SchematicWeights,
) -> Figure:
    old = Figure()
    for mark in (mark for run in runs for mark in run):
        old.add(draw_global_label(members[mark.net].net, mark.at, mark.direction, mark.shape))
    drawn = Figure(
        [mark for mark in figure.marks if mark not in old.marks],
        [*figure.wires],
        [box for box in figure.boxes if box not in old.boxes],
        [*figure.posts],
        [fence for fence in figure.fences if fence not in old.fences],
    )
    # The other names of a column end in one line, if they can. Buses come last, and go round them.
    columns: dict[tuple[Direction, Cell], _Run] = defaultdict(tuple)
    for run in (run for run in runs if run not in bussed):
        columns[_get_column(run)] += run
    waiting = [*columns.values(), *bussed]
    least = {mark: next(_list_names((mark,), members, weights))[0] for run in runs for mark in run}
    while waiting:
        run = waiting.pop(0)
        held = Figure().add(drawn)
        for mark in (mark for other in waiting for mark in other):
            held.add(least[mark])
        names = (names for names, _ in _list_names(run, members, weights))
        ways = _list_buses(run, members, weights) if run in bussed else names
        if piece := next((way for way in ways if way.is_clear_of(held)), None):
            drawn.add(piece)
            for mark in run:
                drawn.wire(mark.net, mark.at, plus(mark.at, mark.direction))
        elif len(run) > 1:  # a bus that has no room here may have some elsewhere on the sheet
            waiting[:0] = [(mark,) for mark in run]
        else:
            raise _UnfitError([members[run[0].net].bus])
    return drawn


def _list_names(
    run: _Run, members: Mapping[str, _Member], weights: SchematicWeights
) -> Iterator[tuple[Figure, list[Cell]]]:
    """Yields ever longer wires under the names, without their first step, and their ends."""
    outward = run[0].direction
    least = max(measure_label(members[mark.net].net) for mark in run) + 1
    reaches = range(1, weights.max_bus_reach)
    # Each way is a wire's corners, measured from its label's former place.
    if not outward[0]:
        ways = [[(0, outward[1] * n), (side * least, outward[1] * n)] for n in reaches for side in (1, -1)]
    else:
        ways = [[(outward[0] * (least + n - 1), 0)] for n in reaches]
        if len(run) == 1:  # a lone name may step down from under its neighbour's outline
            ways += [[outward, (outward[0], n), (outward[0] * (least + 1), n)] for n in (1, 2)]
    for way in ways:
        figure, back = Figure(), LEFT if way[-1][0] > 0 else RIGHT
        for mark in run:
            figure.wire(mark.net, *(plus(mark.at, corner) for corner in (outward, *way)))
            figure.add(draw_local_label(members[mark.net].net, plus(mark.at, way[-1]), back))
        yield figure, [plus(mark.at, way[-1]) for mark in run]


def _list_buses(run: _Run, members: Mapping[str, _Member], weights: SchematicWeights) -> Iterator[Figure]:
    net, bus = members[run[0].net]
    shapes = {mark.shape for mark in run}
    shape = shapes.pop() if len(shapes) == 1 else "bidirectional"
    vector = replace(net, text=bus)
    for names, ends in _list_names(run, members, weights):
        for along in (UP, DOWN):
            yield _draw_bus(vector, shape, ends[:: -along[1]], run[0].direction, along).add(names)


def _draw_bus(vector: DrawnNet, shape: str, ends: list[Cell], outward: Direction, along: Direction) -> Figure:
    """The entries slant `along` the line, towards the first end, where it turns outward to its label."""
    taps = [plus(plus(end, outward, _ENTRY), along, _ENTRY) for end in ends]
    at = plus(taps[0], outward, _ENTRY)
    figure = draw_global_label(vector, at, outward, shape)
    line = tuple(minus(point, at) for point in (at, *taps))
    entries = tuple((minus(end, at), minus(tap, at)) for end, tap in zip(ends, taps, strict=True))
    figure.marks = [BusMark(at, vector.text, outward, shape, tuple(pairwise(line)), entries)]
    figure.posts += [span(plus(plus(ends[-1], outward), along), taps[0]), span(taps[0], at)]
    return figure
