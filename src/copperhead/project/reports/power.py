"""The power tree in each mode, with loads, margins and losses, and the battery's life."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.operating.consumption import (
    BatteryLife,
    compute_battery_life,
    find_shares,
    list_batteries,
)
from copperhead.design.operating.losses import compute_loss
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import Current, Rail
from copperhead.design.operating.power_paths import find_rated_amps
from copperhead.design.operating.power_stages import StageKind
from copperhead.errors import SetupError
from copperhead.project.loading.statement import load_operating_points
from copperhead.project.project import Project
from copperhead.words import join_and, pluralise

_LEGEND = "Margin is the rating less the peak load. A ? marks a figure that is recalled or estimated."


class Feed(NamedTuple):
    """A source or a stage that drives a rail."""

    ref: str
    kind: str
    input: str  # a rail; empty for a source
    current: Current
    rated: Figure | None
    loss: Figure | None = None

    @property
    def margin(self) -> float | None:
        return self.rated.high - self.current.peak if self.rated else None

    def as_json(self) -> dict[str, Any]:
        """Gives it in the form of `--json`."""
        return {
            "ref": self.ref,
            "kind": self.kind,
            "from": self.input or None,
            "ratedAmps": _round(self.rated.high if self.rated else None),
            "marginAmps": _round(self.margin),
            "lossWatts": _round(self.loss.high if self.loss else None),
        }

    def as_text(self) -> str:
        """Gives it as one line."""
        words = [
            f"from {self.input} by {self.ref} ({self.kind})"
            if self.input
            else f"from {self.ref} ({self.kind})"
        ]
        if self.rated and self.margin is not None:
            at_most = "at most " if self.current.unknown else ""
            words.append(
                f"rated {_mark(self.rated, 'A')}, margin {at_most}{format_quantity(self.margin, 'A')}"
            )
        else:
            words.append("rating not known")
        if self.loss and self.loss.high:
            words.append(f"loses {_mark(self.loss, 'W')}")
        return ", ".join(words)


class Branch(NamedTuple):
    """A rail in its place in the tree, in words."""

    net: str
    depth: int
    figures: str
    feeds: list[Feed]


@dataclass(frozen=True)
class PowerReport:
    points: Mapping[str, OperatingPoint]  # by mode; the general conditions are ""
    life: BatteryLife | None

    def as_json(self) -> dict[str, Any]:
        """Gives the report in the form of `--json`. What is not known is null."""
        modes = [
            {
                "name": mode or None,
                "share": point.share,
                "rails": [_describe_rail(point, rail) for rail, _ in _walk(point)],
            }
            for mode, point in self.points.items()
        ]
        life = self.life and {
            "ref": self.life.ref,
            "capacityAmpHours": _round(self.life.capacity.mid),
            "meanAmps": _round(self.life.draw.expected),
            "hours": _round(self.life.compute_hours(amps)) if (amps := self.life.draw.expected) else None,
            "unknownDraws": list(self.life.draw.unknown),
            "estimatedDraws": list(self.life.draw.unsure),
        }
        return {"ok": True, "modes": modes, "batteryLife": life, "notInCircuit": self._list_lacking()}

    def as_text(self) -> str:
        """Gives the report as an indented tree for each mode."""
        lines = []
        for title, branches in self.list_trees():
            lines += [title, *_format_tree(branches), ""]
        return "\n".join([*lines, *self.list_remarks()])

    def list_trees(self) -> list[tuple[str, list[Branch]]]:
        """Gives each mode's title and tree, or nothing if no supply was found."""
        trees = []
        for mode, point in self.points.items() if self._has_supply() else ():
            share = "" if point.share is None else f", {point.share * 100:g}% of the time"
            trees.append((f"Mode {mode}{share}" if mode else "Power tree", list(_list_branches(point))))
        return trees

    def list_remarks(self) -> list[str]:
        """Gives what stands below the trees."""
        if not self._has_supply():
            return ['No supply was found. State one under "sources" in the conditions.']
        lines = []
        if lacking := self._list_lacking():
            lines.append(
                f"Left out, since the circuit lacks them: {join_and(lacking)}. Correct the conditions."
            )
        return [*lines, *self._format_life(), _LEGEND]

    def _has_supply(self) -> bool:
        return any(point.rails for point in self.points.values())

    def _list_lacking(self) -> list[str]:
        return list(dict.fromkeys(name for point in self.points.values() for name in point.unknown))

    def _format_life(self) -> Iterator[str]:
        if (life := self.life) and life.draw.expected:
            hours = life.compute_hours(life.draw.expected)
            days = hours / 24
            span = f"{hours:.3g} hours" if days < 3 else pluralise(round(days), "day")
            doubt = f" The draw of {join_and(life.draw.unknown)} is not known." if life.draw.unknown else ""
            doubt += f" The draw of {join_and(life.draw.unsure)} is an estimate." if life.draw.unsure else ""
            if off := life.draw.switched_off:
                doubt += f' What flows through {join_and(off, limit=6)} counts as off ("draws" in a mode).'
            yield (
                f"Battery life: {'at most' if life.draw.unknown else 'about'} {span}, with "
                f"{_mark(life.capacity, 'Ah')} in {life.ref} and a mean of "
                f"{format_quantity(life.draw.expected, 'A')}.{doubt}"
            )
        elif any(map(list_batteries, self.points.values())):
            yield 'Battery life: not known. It needs a "capacity", the draws, and each mode\'s "share".'


def report_power(project: Project) -> PowerReport:
    """Works out the project's power tree. It judges nothing: the design checks do."""
    if not project.schematic.is_file():
        raise SetupError(
            f"There is no schematic at {project.schematic}. Draft one first, or run copperhead init."
        )
    points = load_operating_points(project)
    shares = find_shares(points)
    return PowerReport(points, compute_battery_life(points, shares) if shares else None)


def _walk(point: OperatingPoint) -> Iterator[tuple[Rail, int]]:
    """Each rail once, with its depth, below the first rail that feeds it."""
    roots = [rail for rail in point.rails.values() if rail.sources or not any(s.input for s in rail.fed_by)]
    waiting, seen = [(rail, 0) for rail in reversed(roots)], {rail.net for rail in roots}
    while waiting:
        rail, depth = waiting.pop()
        yield rail, depth
        for stage in reversed(rail.feeds):
            if stage.output not in seen:
                seen.add(stage.output)
                waiting.append((point.rails[stage.output], depth + 1))


def _list_feeds(point: OperatingPoint, rail: Rail) -> list[Feed]:
    feeds = [Feed(source.pin.device.ref, "source", "", rail.current, source.amps) for source in rail.sources]
    for stage in rail.fed_by:
        current = point.power.find_output_current(stage)
        kind = str(stage.device.role if stage.kind is StageKind.LINK else stage.kind)
        kind = "charger" if point.power.is_charging(stage) else kind
        loss = compute_loss(point, stage, current.typical)
        feeds.append(Feed(stage.device.ref, kind, stage.input, current, find_rated_amps(point, stage), loss))
    return feeds


def _describe_rail(point: OperatingPoint, rail: Rail) -> dict[str, Any]:
    return {
        "net": rail.net,
        "volts": rail.volts and [_round(rail.volts.low), _round(rail.volts.high)],
        "voltsConfirmed": bool(rail.volts and rail.volts.confirmed),
        **_describe_current(rail.current),
        "feeds": [feed.as_json() for feed in _list_feeds(point, rail)],
        "loads": [{"refs": list(load.refs), **_describe_current(load.current)} for load in rail.loads],
    }


def _describe_current(current: Current) -> dict[str, Any]:
    return {
        "typicalAmps": _round(current.typical),
        "peakAmps": _round(current.peak),
        "unknownDraws": list(current.unknown),
    }


def _list_branches(point: OperatingPoint) -> Iterator[Branch]:
    for rail, depth in _walk(point):
        current = rail.current
        volts = _mark(rail.volts, "V") if rail.volts else "voltage not known"
        doubt = "?" if current.proven < 0.95 * current.typical else ""
        load = (
            f"{format_quantity(current.typical, 'A')}{doubt} typical, {format_quantity(current.peak, 'A')} "
            "peak"
        )
        unknown = (
            f", plus the unknown draw of {join_and(current.unknown, limit=6)}" if current.unknown else ""
        )
        yield Branch(rail.net, depth, f"{volts}; {load}{unknown}", _list_feeds(point, rail))


def _format_tree(branches: list[Branch]) -> Iterator[str]:
    for branch in branches:
        margin = "  " * (branch.depth + 1)
        yield f"{margin}{branch.net}: {branch.figures}"
        feeds = [feed.as_text() for feed in branch.feeds] or ["its source is not known"]
        yield from (f"{margin}  - {feed}" for feed in feeds)


def _mark(figure: Figure, unit: str) -> str:
    return figure.format(unit) + ("" if figure.confirmed else "?")


def _round(amount: float | None) -> float | None:
    return None if amount is None else float(f"{amount:.4g}")
