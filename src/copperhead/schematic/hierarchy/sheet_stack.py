"""Draws the sheet symbols of a family in order: in a row if each feeds the next, and else in a column.

Ensures: what enters a sheet is on its left and what leaves it on its right. Each pin is wired to a label, a
power symbol or a no-connect flag.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from copperhead.geometry import LEFT, RIGHT, Direction
from copperhead.grouping import split_evenly
from copperhead.kicad.font import SIZE
from copperhead.schematic.figures.cells import Cell, measure, plus
from copperhead.schematic.figures.figure import Block, BlockKind, Figure, NoConnectMark, SheetMark, SheetPin
from copperhead.schematic.figures.marks import (
    draw_global_label,
    draw_local_label,
    draw_lone_flag,
    draw_power_symbol,
    measure_label,
    measure_text,
)
from copperhead.schematic.hierarchy.shared_sheets import SharedSheet
from copperhead.schematic.hierarchy.sheet_circuit import SheetPort
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.output.syntax import SHEET_NAME_SIZE

_LEAST_BOX = 22, 8
_STUB = 3
_PITCH = 2
_APART = 9  # from a box to the one under it, with the file's name and the sheet's between them


def draw_stacks(
    shared: list[SharedSheet], groups: list[str], nets: list[DrawnNet], room: Cell
) -> dict[str, list[Block]]:
    """Draws the blocks of each sheet's group: its symbols, and the flags of the outer nets that it feeds."""
    by_name = {net.name: net for net in nets}
    found: dict[str, list[Block]] = {group: [] for group in groups}
    for sheet, group in zip(shared, groups, strict=True):
        found[group] += _draw_uses(sheet, by_name, room)
    outer = {net.name for sheet in shared for port in sheet.inside.ports for net in port.outer if net}
    outer |= {net.name for sheet in shared for net in sheet.nets if net.is_rail}
    for net in nets:
        if net.flag_group is not None and net.flag_group in found and net.name in outer:
            # By a label, since ERC calls a power symbol unconnected on a sheet with no part on its net.
            found[net.flag_group].append(Block(draw_lone_flag(replace(net, is_rail=False)), BlockKind.FLAG))
    return found


def _draw_uses(shared: SharedSheet, nets: Mapping[str, DrawnNet], room: Cell) -> list[Block]:
    stack, uses = _Stack(shared, nets), range(len(shared.family.uses))
    if (row := stack.draw_row()) and measure(row.bounds)[0] <= room[0]:
        return [Block(row, shared.family.name)]
    most = max(1, room[1] // (stack.height + _APART))
    return [Block(stack.draw_column(run), shared.family.name) for run in split_evenly(list(uses), most)]


class _Stack:
    def __init__(self, shared: SharedSheet, nets: Mapping[str, DrawnNet]) -> None:
        self.shared, self.nets, self.ports = shared, nets, shared.inside.ports
        self.links = self._find_links()
        sides = [[port for port in self.ports if port.leaves == leaves] for leaves in (False, True)]
        for side, linked in zip(sides, (list(self.links.values()), list(self.links)), strict=True):
            side.sort(key=lambda port: linked.index(port.net) if port.net in linked else len(linked))
        inner = sum(max((measure_text(port.net) + 2 for port in side), default=0) for side in sides)
        names = [measure_text(use.path) * SHEET_NAME_SIZE / SIZE for use in shared.family.uses]
        names += [measure_text(f"File: {file}") for file in shared.files.values()]
        self.width = math.ceil(max(_LEAST_BOX[0], inner + 4, max(names) + 1))
        self.height = max(_LEAST_BOX[1], _PITCH * max(map(len, sides)) + 4)
        top = self.height // 2 - _PITCH * (max(map(len, sides)) - 1) // 2
        self.at = {
            port.net: (self.width * port.leaves, top + _PITCH * row)
            for side in sides
            for row, port in enumerate(side)
        }

    def draw_row(self) -> Figure | None:
        """Draws a cascade, with straight wires from each sheet to the next."""
        if not self.links:
            return None
        count, figure, x = len(self.shared.family.uses), Figure(), 0
        symbols = []
        for use in range(count):
            wired = {*(self.links if use < count - 1 else ()), *(self.links.values() if use else ())}
            symbols.append(self._draw_symbol(use, wired))
        figure.add(symbols[0])
        for use, (before, after) in enumerate(pairwise(symbols)):
            nets = {p.net: net for p in self.ports if p.net in self.links and (net := self._get_net(p, use))}
            names = max(measure_label(net) for net in nets.values()) + 2 * _STUB
            start = x + self.width
            x = start + max(names, before.bounds[2] - self.width - after.bounds[0] + _STUB)
            figure.add(after, (x, 0))
            for port, net in nets.items():
                y = self.at[port][1]
                figure.wire(net.name, (start, y), (x, y))
                if net.named:
                    figure.add(draw_local_label(net, ((start + x - measure_label(net)) // 2, y), RIGHT))
        return figure

    def draw_column(self, uses: list[int]) -> Figure:
        """A net that all sheets have on one side is a line down that side, unless it would cross another."""
        common = [p for p in self.ports if p.outer[0] and all(net is p.outer[0] for net in p.outer)]
        trunks = [p for p in common if len(uses) > 1 and sum(p.leaves == q.leaves for q in common) == 1]
        figure, tops = Figure(), [row * (self.height + _APART) for row in range(len(uses))]
        for use, top in zip(uses, tops, strict=True):
            figure.add(self._draw_symbol(use, {port.net for port in trunks}), (0, top))
        left, _, right, _ = figure.bounds
        for port in trunks:
            if net := self._get_net(port, 0):
                (edge, y), x = self.at[port.net], right + _STUB if port.leaves else left - _STUB
                for top in tops:
                    figure.wire(net.name, (edge, top + y), (x, top + y))
                figure.wire(net.name, (x, y), (x, tops[-1] + y))
                figure.add(_draw_tag(net, (x, y), port))
        return figure

    def _find_links(self) -> dict[str, str]:
        """The ports by which each use feeds the next and nothing else, with those that they feed."""
        refs = [set(use.parts.values()) for use in self.shared.family.uses]
        links: dict[str, str] = {}
        for out in (port for port in self.ports if port.leaves):
            for port in (port for port in self.ports if not port.leaves and port.net not in links.values()):
                pairs = zip(out.outer, port.outer[1:], pairwise(refs), strict=False)
                if all(a and a is b and {p.ref for p in a.pins} <= one | two for a, b, (one, two) in pairs):
                    links.setdefault(out.net, port.net)
        # A label names a net that a third pin is on, or that has a power symbol or a flag.
        uses = [net.name for port in self.ports for net in port.outer if net]
        return {
            port.net: links[port.net]
            for port in self.ports
            if port.net in links
            and all(
                net and uses.count(net.name) == 2 and not (net.is_rail or net.flag_group)
                for net in (self._get_net(port, use) for use in range(len(refs) - 1))
            )
        }

    def _get_net(self, port: SheetPort, use: int) -> DrawnNet | None:
        return self.nets[outer.name] if (outer := port.outer[use]) else None

    def _draw_symbol(self, use: int, wired: set[str]) -> Figure:
        """Draws one symbol at the origin, and ends each of its pins but the `wired` ones."""
        instance, size = self.shared.family.uses[use], (self.width, self.height)
        pins = tuple(SheetPin(port.net, port.shape, self.at[port.net]) for port in self.ports)
        mark = SheetMark(
            (0, 0), size, instance.path, self.shared.files[instance.path], pins, (*instance.parts.values(),)
        )
        figure = Figure(marks=[mark], boxes=[(0, -3, self.width, self.height + 2)])
        for port in (port for port in self.ports if port.net not in wired):
            net = self._get_net(port, use)
            figure.add(_draw_tag(net, self.at[port.net], port) if net else _draw_open(self.at[port.net]))
        return figure


def _draw_tag(net: DrawnNet, start: Cell, port: SheetPort) -> Figure:
    way: Direction = RIGHT if port.leaves else LEFT
    at = plus(start, way, _STUB)
    tag = draw_power_symbol(net, at, way) if net.is_rail else draw_global_label(net, at, way, port.shape)
    return tag.wire(net.name, start, at)


def _draw_open(at: Cell) -> Figure:
    return Figure(marks=[NoConnectMark(at)], boxes=[(at[0] - 1, at[1], at[0] + 1, at[1])])
