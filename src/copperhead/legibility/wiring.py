"""Which pins a drawn wire joins, and which only share a name. It serves the eye; KiCad gives the netlist."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from copperhead.geometry import Box, Point, Segment
from copperhead.grouping import groups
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


class Wiring:
    def __init__(self, sheet: Sheet, figures: list[Figure], wires: Grid[Segment]) -> None:
        self._runs: dict[Point, Run] = defaultdict(Run)
        links = list(sheet.wires)
        for point in (*sheet.junctions, *(label.text.at for label in sheet.labels)):
            near = wires.touching(Box(*point, *point))
            links += [(point, wire[0]) for wire in near if _lies_on(point, wire)]
        self._leader = _leaders(links)
        self._furnish(sheet, figures)
        self.runs = list(self._runs.values())
        self.nets = list(_nets(self.runs))

    def _run_at(self, point: Point) -> Run:
        return self._runs[self._leader.get(point, point)]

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
    leader: dict[Run | str, Run | str] = _leaders([(run, name) for run in runs for name in run.names])
    members = defaultdict(list)
    for run in runs:
        members[leader.get(run, run)].append(run)
    return map(Net, members.values())


def _leaders(links: list[tuple[_Member, _Member]]) -> dict[_Member, _Member]:
    """For each thing that is linked, the one that stands for all that it is linked to."""
    members = list(dict.fromkeys(member for link in links for member in link))
    number = {member: index for index, member in enumerate(members)}
    found = groups(len(members), ((number[a], number[b]) for a, b in links))
    return {member: members[group] for member, group in zip(members, found, strict=True)}
