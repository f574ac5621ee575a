"""Turns a cluster into blocks, making it simpler until it can be drawn and fits a page.

Ensures: each round gives up a wire or takes an element apart, so it ends, at worst with a label on every pin.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace
from functools import partial

from copperhead.schematic.figures.cells import Cell, measure, minus
from copperhead.schematic.figures.figure import Block, BlockKind, Figure
from copperhead.schematic.figures.marks import draw_lone_flag
from copperhead.schematic.figures.shape import DrawingContext
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.decoupling_bank import DecouplingBank
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.patterns.single import Single
from copperhead.schematic.place_route.constructive_placer import NoLabelRoomError
from copperhead.schematic.place_route.drawing import NoShapeError, draw_cluster
from copperhead.schematic.place_route.multistart import UnroutedPinsError
from copperhead.schematic.recognition.bundles import Bundles, find_odd_wires
from copperhead.schematic.recognition.clusters import Cluster, find_clusters
from copperhead.schematic.recognition.folding import Fold, find_fold
from copperhead.schematic.recognition.group import RecognisedGroup, Repeat
from copperhead.schematic.workers import DrawingJob

_PIECE_GAP = 4


def plan_jobs(group: RecognisedGroup, room: Cell, row_width: int | None = None) -> list[DrawingJob]:
    """Lists the jobs that draw a group's blocks, in reading order. `room` is the most that one may take.

    A line of stages that is wider than `row_width` goes on in a second row.
    """
    drafter = _Drafter(group.context, group.pin_counts, group.bundles, room, row_width or room[0])
    shares = _assign_flags(group.clusters, group.flags)
    most = group.context.weights.max_cluster_bulk
    jobs = [
        DrawingJob(len(cluster.elements) - 1, partial(drafter.draw, cluster, share, most))
        for cluster, share in zip(group.clusters, shares, strict=True)
    ]
    apart = [_draw_flag(net) for net in group.flags if not any(net in share for share in shares)]
    copying = [
        DrawingJob(
            sum(each.bulk for each in repeats[0].prototype.clusters), partial(_draw_repeats, repeats, room)
        )
        for repeats in group.repeats
    ]
    # Arrays follow their hub or a larger circuit, and come before all else.
    copied = sum(len(copy.units) for array in group.repeats for repeat in array for copy in repeat.copies)
    lead = int(any(c.bulk > copied or any(e.is_hub for e in c.elements) for c in group.clusters[:1]))
    return [*jobs[:lead], *copying, *jobs[lead:], DrawingJob(0, lambda: apart)]


def _draw_repeats(repeats: list[Repeat], room: Cell) -> list[Block]:
    """Draws each prototype once. Its copies are twins, in their order."""
    found: list[tuple[int, Block]] = []
    array = next(iter(repeats[0].copies[0].units))
    for prototype, copies in repeats:
        figures = _line_up([block.figure for job in plan_jobs(prototype, room) for block in job.draw()], room)
        for index, figure in enumerate(figures):
            found += [(copy.rank, Block(copy.apply(figure), (array, index))) for copy in copies]
    return [block for _, block in sorted(found, key=lambda pair: pair[0])]


def _line_up(figures: list[Figure], room: Cell) -> list[Figure]:
    """Keeps a copy's pieces together, side by side, as far as the room allows."""
    lines = figures[:1]
    for figure in figures[1:]:
        (left, top, right, _), bounds = lines[-1].bounds, figure.bounds
        if right - left + _PIECE_GAP + measure(bounds)[0] <= room[0]:
            lines[-1].add(figure, minus((right + _PIECE_GAP, top), bounds[:2]))
        else:
            lines.append(figure)
    return lines


@dataclass(frozen=True)
class _Drafter:
    context: DrawingContext
    pin_counts: Counter[str]
    bundles: Bundles
    room: Cell
    row_width: int

    def draw(self, cluster: Cluster, flags: list[DrawnNet], most: int) -> list[Block]:
        """Draws a cluster. `flags` are the nets whose power flags stand in it, or beside it."""
        counts = Counter(terminal.net.name for terminal in cluster.wired)
        nets = {terminal.net for terminal in cluster.wired}
        whole = {
            net for net in nets if counts[net.name] == self.pin_counts[net.name] and len(net.groups) == 1
        }
        elements, wired = cluster.elements, cluster.wired
        if odd := find_odd_wires(elements, wired, self.bundles):
            return self._redraw(elements, wired - odd, flags, most)
        try:
            figure = draw_cluster(cluster, self.context, whole, nets.intersection(flags))
        except NoShapeError as error:
            return self._redraw(*_take_apart(elements, wired, [error.element], set()), flags, most)
        except NoLabelRoomError as error:
            inside = [
                each for each in elements if any(terminal.net in error.nets for terminal in each.joined)
            ]
            return self._redraw(*_take_apart(elements, wired, inside, error.nets), flags, most)
        except UnroutedPinsError as error:
            kept = wired - error.terminals
            return self._redraw(elements, kept - find_odd_wires(elements, kept, self.bundles), flags, most)
        width, height = measure(figure.bounds)
        if width > self.row_width and (fold := find_fold(cluster)):
            return self._draw_rows(fold, flags, most)
        smaller = min(most, cluster.bulk) * 3 // 5
        too_large = width > self.room[0] or height > self.room[1]
        if too_large and len(elements) > 1 and max(element.bulk for element in elements) < 2 * smaller:
            return self._redraw(elements, wired, flags, smaller)
        kind = (
            None if isinstance(elements[0], DecouplingBank) else tuple(element.kind for element in elements)
        )
        return [Block(figure, kind), *(_draw_flag(net) for net in flags if net not in nets)]

    def _draw_rows(self, fold: Fold, flags: list[DrawnNet], most: int) -> list[Block]:
        context, (first, second) = self.context, _share_flags([fold.before, fold.after], flags)
        before = replace(self, context=replace(context, outputs={*context.outputs, fold.net}))
        after = replace(self, context=replace(context, inputs={*context.inputs, fold.net}))
        return before.draw(fold.before, first, most) + after.draw(fold.after, second, most)

    def _redraw(
        self, elements: list[Element], wirable: set[UnitTerminal], flags: list[DrawnNet], most: int
    ) -> list[Block]:
        clusters = find_clusters(elements, wirable, most, self.context.weights)
        shares = _share_flags(clusters, flags)
        return [
            block
            for cluster, share in zip(clusters, shares, strict=True)
            for block in self.draw(cluster, share, most)
        ]


def _draw_flag(net: DrawnNet) -> Block:
    return Block(draw_lone_flag(net), BlockKind.FLAG)


def _assign_flags(clusters: list[Cluster], flags: list[DrawnNet]) -> list[list[DrawnNet]]:
    """Gives a signal's flag to the first cluster that wires it. Rails' flags stand together elsewhere."""
    shares: list[list[DrawnNet]] = [[] for _ in clusters]
    for net in (net for net in flags if not net.is_rail):
        wiring_it = (
            share
            for each, share in zip(clusters, shares, strict=True)
            if any(t.net is net for t in each.wired)
        )
        next(wiring_it, []).append(net)
    return shares


def _share_flags(clusters: list[Cluster], flags: list[DrawnNet]) -> list[list[DrawnNet]]:
    """Gives out all the flags: the first cluster takes those that none wires."""
    shares = _assign_flags(clusters, flags)
    shares[0] += [net for net in flags if not any(net in share for share in shares)]
    return shares


def _take_apart(
    elements: list[Element], wired: set[UnitTerminal], chosen: list[Element], unwired: Set[DrawnNet]
) -> tuple[list[Element], set[UnitTerminal]]:
    joints = {t for each in chosen for unit in each.units for t in unit.terminals if t.net.is_wired}
    singles = [part for each in elements for part in (map(Single, each.units) if each in chosen else [each])]
    return singles, {terminal for terminal in wired | joints if terminal.net not in unwired}
