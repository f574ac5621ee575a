"""Which pins a drawn wire joins, and which only share a name. It serves the eye; KiCad gives the netlist."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from copperhead.geometry import Box, Point, Segment
from copperhead.kicad.markup import as_typed
from copperhead.kicad.sheets import Sheet
from copperhead.legibility.figures import Figure
from copperhead.legibility.spatial import Grid

_Member = TypeVar("_Member", bound=Hashable)


class Terminal(NamedTuple):
    part: Figure
    at: Point


@dataclass(eq=False)
class Run:
    """Wires that touch, with all that sits on them. A bare pin is a run too."""

    wires: list[Segment] = field(default_factory=list)
    terminals: list[Terminal] = field(default_factory=list)  # stacked pins count once
    names: list[str] = field(default_factory=list)  # of its labels and power symbols
    powered: bool = False
    led_away: bool = False  # to a bus or a sheet box, which the eye can follow


@dataclass(eq=False)
class Net:
    runs: list[Run]

    @property
    def is_signal(self) -> bool:
        return not any(run.powered for run in self.runs)


class _Sets(Generic[_Member]):
    def __init__(self) -> None:
        self._leader: dict[_Member, _Member] = {}

    def find(self, member: _Member) -> _Member:
        leader = member
        while (above := self._leader.get(leader, leader)) != leader:
            leader = above
        while member != leader:
            self._leader[member], member = leader, self._leader[member]
        return leader

    def join(self, a: _Member, b: _Member) -> None:
        self._leader[self.find(a)] = self.find(b)


class Wiring:
    def __init__(self, sheet: Sheet, figures: list[Figure], wires: Grid[Segment]) -> None:
        self._points: _Sets[Point] = _Sets()
        self._runs: dict[Point, Run] = defaultdict(Run)
        for start, end in sheet.wires:
            self._points.join(start, end)
        for point in (*sheet.junctions, *(label.text.at for label in sheet.labels)):
            for wire in wires.touching(Box(*point, *point)):
                if _lies_on(point, wire):
                    self._points.join(point, wire[0])
        self._furnish(sheet, figures)
        self.runs = list(self._runs.values())
        self.nets = list(_nets(self.runs))

    def _run_at(self, point: Point) -> Run:
        return self._runs[self._points.find(point)]

    def _furnish(self, sheet: Sheet, figures: list[Figure]) -> None:
        for wire in sheet.wires:
            self._run_at(wire[0]).wires.append(wire)
        for label in sheet.labels:
            if label.kind != "netclass_flag":
                self._run_at(label.text.at).names.append(as_typed(label.text.text))
        ports = [pin.text.at for box in sheet.sheet_boxes for pin in box.pins]
        for point in (*ports, *(end for entry in sheet.bus_entries for end in entry)):
            self._run_at(point).led_away = True
        for figure in figures:
            for at in dict.fromkeys(pin.at for pin in figure.pins):
                run = self._run_at(at)
                if not figure.placed.is_power:
                    run.terminals.append(Terminal(figure, at))
                elif names_a_rail(figure):
                    run.powered = True
                    run.names.append(as_typed(figure.placed.value))


def names_a_rail(figure: Figure) -> bool:
    """True for a power symbol, but not for a power flag."""
    return figure.placed.is_power and any(pin.pin.type == "power_in" for pin in figure.pins)


def _lies_on(point: Point, wire: Segment) -> bool:
    """For a point that is known to lie within the wire's extent."""
    (x0, y0), (x1, y1) = wire
    return abs((point[0] - x0) * (y1 - y0) - (point[1] - y0) * (x1 - x0)) < 1e-3


def _nets(runs: list[Run]) -> Iterator[Net]:
    sets: _Sets[Run | str] = _Sets()
    for run in runs:
        for name in run.names:
            sets.join(run, name)
    members = defaultdict(list)
    for run in runs:
        members[sets.find(run)].append(run)
    return map(Net, members.values())
