"""Copies a finished figure for other parts and nets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from copperhead.geometry import Orientation
from copperhead.schematic.figures.figure import Figure, LabelMark, Mark, PowerMark, UnitMark


class UnitCopy(NamedTuple):
    ref: str
    number: int
    turns: Mapping[Orientation, Orientation]  # for a part whose like ends are swapped; else empty


class Copy(NamedTuple):
    """What stands in one copy for each unit and net of the figure. The main unit comes first."""

    rank: int  # among all the copies of its circuit
    units: Mapping[tuple[str, int], UnitCopy]
    nets: Mapping[str, str]

    def apply(self, figure: Figure) -> Figure:
        """Makes the copy. Its first mark is its main unit, by which an array lines it up."""
        main = next(iter(self.units))
        marks = sorted(figure.marks, key=lambda m: not (isinstance(m, UnitMark) and (m.ref, m.unit) == main))
        wires = [wire._replace(net=self.nets[wire.net]) for wire in figure.wires]
        return Figure().add(replace(figure, marks=list(map(self._copy_mark, marks)), wires=wires))

    def _copy_mark(self, mark: Mark) -> Mark:
        if isinstance(mark, UnitMark):
            ref, number, turns = self.units[mark.ref, mark.unit]
            return mark._replace(
                ref=ref, unit=number, orientation=turns.get(mark.orientation, mark.orientation)
            )
        return mark._replace(net=self.nets[mark.net]) if isinstance(mark, LabelMark | PowerMark) else mark
