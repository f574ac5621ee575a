"""Which pins a drawn wire joins, and which only share a name. It serves the eye; KiCad gives the netlist."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from copperhead.geometry import Point, Segment
from copperhead.grouping import find_representatives
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.schematic.connectivity import find_wire_links
from copperhead.kicad.schematic.reader import Sheet
from copperhead.legibility.figures import DrawnSymbol


class WiredPin(NamedTuple):
    part: DrawnSymbol
    at: Point


@dataclass(eq=False)
class WireRun:
    """Wires that touch, with all that sits on them. A bare pin is a run too."""

    wires: list[Segment] = field(default_factory=list)
    terminals: list[WiredPin] = field(default_factory=list)  # stacked pins count once
    names: list[str] = field(default_factory=list)  # of its labels and power symbols
    powered: bool = False
    led_away: bool = False  # to a bus or a sheet symbol, which the eye can follow


@dataclass(eq=False)
class SheetNet:
    runs: list[WireRun]

    @property
    def is_signal(self) -> bool:
        return not any(run.powered for run in self.runs)


class SheetWiring:
    def __init__(self, sheet: Sheet, figures: list[DrawnSymbol]) -> None:
        self._runs: dict[Point, WireRun] = defaultdict(WireRun)
        self._leader = find_representatives(find_wire_links(sheet))
        self._furnish(sheet, figures)
        self.runs = list(self._runs.values())
        self.nets = list(_nets(self.runs))

    @cached_property
    def nets_of(self) -> dict[DrawnSymbol, list[SheetNet]]:
        """The net on each of a part's pins."""
        found = defaultdict(list)
        for net in self.nets:
            for part, _ in (terminal for run in net.runs for terminal in run.terminals):
                found[part].append(net)
        return found

    @cached_property
    def piece_of(self) -> dict[DrawnSymbol, frozenset[DrawnSymbol]]:
        """The parts that wires join a part to, however indirectly, and itself."""
        links = [(run.terminals[0].part, part) for run in self.runs for part, _ in run.terminals]
        members = defaultdict(list)
        for part, leader in find_representatives(links).items():
            members[leader].append(part)
        return {part: piece for piece in map(frozenset, members.values()) for part in piece}

    def _run_at(self, point: Point) -> WireRun:
        return self._runs[self._leader.get(point, point)]

    def _furnish(self, sheet: Sheet, figures: list[DrawnSymbol]) -> None:
        for wire in sheet.wires:
            self._run_at(wire[0]).wires.append(wire)
        for label in sheet.labels:
            if label.kind != "netclass_flag":
                self._run_at(label.text.at).names.append(unescape_text(label.text.text))
        ports = [pin.text.at for box in sheet.sheet_symbols for pin in box.pins]
        for point in (*ports, *(end for entry in sheet.bus_entries for end in entry)):
            self._run_at(point).led_away = True
        for figure in figures:
            for at in dict.fromkeys(pin.at for pin in figure.pins):
                run = self._run_at(at)
                if not figure.placed.is_power:
                    run.terminals.append(WiredPin(figure, at))
                elif is_rail_symbol(figure):
                    run.powered = True
                    run.names.append(unescape_text(figure.placed.value))


def is_rail_symbol(figure: DrawnSymbol) -> bool:
    """Tells whether it is a power symbol other than a power flag."""
    return figure.placed.is_power and any(pin.pin.type == "power_in" for pin in figure.pins)


def _nets(runs: list[WireRun]) -> Iterator[SheetNet]:
    leader: dict[WireRun | str, WireRun | str] = find_representatives(
        [(run, name) for run in runs for name in run.names]
    )
    members = defaultdict(list)
    for run in runs:
        members[leader.get(run, run)].append(run)
    return map(SheetNet, members.values())
