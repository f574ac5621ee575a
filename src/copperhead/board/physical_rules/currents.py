"""Whether each path's copper carries its current without too much heat or drop."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from copperhead.board.geometry.measures import format_net
from copperhead.board.physical_rules.reporting import (
    Measurement,
    Outcome,
    Shortfall,
    Unmeasured,
    format_place,
)
from copperhead.board.physical_rules.specimen import Specimen
from copperhead.board.physics.ampacity import LIMIT_RISE, OUNCE, compute_section
from copperhead.board.physics.conduction import Conduction, NotMeasured
from copperhead.board.physics.necks import Neck
from copperhead.design.circuit import natural_key
from copperhead.design.demands.ledger import LEAST_AMPS
from copperhead.design.demands.model import CurrentPath
from copperhead.design.facts.figure import format_quantity
from copperhead.geometry import Point
from copperhead.words import join_and, pluralise

TOPIC = "current"

_PROVEN_RISE = 1.25 * LIMIT_RISE  # K: an eighth of the section is missing, which no tolerance explains
_CHARTED_RISE = 100.0  # K at which IPC-2221's charts end
_PINCHED = 0.75  # of the section that the current needs, and of that of its pins
_MOST_DROP = 0.03  # of the supply, along one path
_MOST_PATHS = 100
_ONE_PLACE = 3.0  # mm within which two necks of a net are taken for one
_DROP = "voltage-drop"


def check_currents(specimen: Specimen) -> Iterator[Outcome]:
    """Measures each path alone, and those that flow at once together. One place is at fault only once."""
    if not specimen.paths:
        hint = 'that load under "conditions"' if specimen.circuit.parts else 'its "current" under "nets"'
        light = f"none is known to carry {LEAST_AMPS:g} A or more, and less is safe on any track"
        yield Unmeasured(TOPIC, "any net", f"{light}. If one carries more, state {hint}")
    found = []
    for count, (subject, paths) in enumerate(_list_loadings(specimen)):
        try:
            if count >= _MOST_PATHS:
                raise NotMeasured(f"only the {_MOST_PATHS} heaviest paths are measured")
            found.append((paths[0].net, _judge(specimen, paths, subject)))
        except NotMeasured as reason:
            yield Unmeasured(TOPIC, subject, str(reason))
    yield from _mark_repeats(found)


def _list_loadings(specimen: Specimen) -> list[tuple[str, Sequence[CurrentPath]]]:
    """Of those with the same ends, it keeps the heaviest, and the heaviest that is confirmed."""
    singles = ([path] for path in specimen.paths if path.amps.peak >= LEAST_AMPS)
    groups = [*singles, *(paths for paths in specimen.cases if len(paths) > 1)]
    kept: dict[object, Sequence[CurrentPath]] = {}
    for paths in sorted(groups, key=lambda paths: -sum(path.amps.peak for path in paths)):
        ends = frozenset(frozenset((path.source, path.sink)) for path in paths)
        if (ends, True) not in kept:
            kept.setdefault((ends, all(path.amps.confirmed for path in paths)), paths)
    return [(_name(paths), paths) for paths in kept.values()]


def _name(paths: Sequence[CurrentPath]) -> str:
    starts = sorted({str(path.source[0]) for path in paths}, key=natural_key)
    ends = sorted({str(path.sink[0]) for path in paths}, key=natural_key)
    return f"{join_and(starts, limit=3)} to {join_and(ends, limit=3)}"


def _mark_repeats(found: list[tuple[str, Measurement]]) -> list[Measurement]:
    """The fault at a place is left to the measurement that proves it, or else to the heaviest."""
    marked = [each for _, each in found]
    faults = [(n, net, it.shortfall, it.at) for n, (net, it) in enumerate(found) if it.shortfall and it.at]
    told: list[tuple[str, str, Point]] = []
    for index, net, shortfall, at in sorted(faults, key=lambda fault: not fault[2].proved):
        reach = math.inf if shortfall.kind == _DROP else _ONE_PLACE
        if any(it[:2] == (net, shortfall.kind) and math.dist(it[2], at) < reach for it in told):
            marked[index] = replace(marked[index], repeats=True)
        else:
            told.append((net, shortfall.kind, at))
    return marked


def _judge(specimen: Specimen, paths: Sequence[CurrentPath], subject: str) -> Measurement:
    found, first = specimen.copper.measure(*paths), paths[0]
    amps, hot = sum(path.amps.peak for path in paths), found.rise > LIMIT_RISE
    neck = found.hottest if hot else found.narrowest
    load = format_quantity(amps, "A") + (" in all" if len(paths) > 1 else "")
    drop = format_quantity(float(f"{found.drop:.2g}"), "V")
    text = f"{format_net(first.net)} carries {load} from {subject}, and drops {drop}. "
    text += _describe(neck) if neck else "Its copper is ample."
    shortfall = _judge_drop(first, found)
    if neck:
        shortfall = (_judge_heat if hot else _judge_pinch)(specimen, paths, neck) or shortfall
    figures = {"amps": amps, "width": neck.width if neck else None, "rise": found.rise, "ohms": found.ohms}
    refs = first.source[0].ref, first.sink[0].ref
    at = neck.at if neck else specimen.copper.find_pads(first.sink)[0].at
    return Measurement(TOPIC, subject, text, {**figures, "drop": found.drop}, refs, at, shortfall)


def _describe(neck: Neck) -> str:
    crossed = [*neck.layers, *([pluralise(neck.vias, "via")] if neck.vias else [])]
    rise = f"over {_CHARTED_RISE:g}" if neck.rise > _CHARTED_RISE else f"{neck.rise:.0f}"
    return (
        f"Its neck {format_place(neck.at)}, through {join_and(crossed)}, equals a {neck.width:.2f} mm track "
        f"and warms by {'under 1' if neck.rise < 1 else rise} K."
    )


def _judge_heat(specimen: Specimen, paths: Sequence[CurrentPath], neck: Neck) -> Shortfall:
    needed = compute_section(neck.amps, LIMIT_RISE) / OUNCE
    fix = "Widen it, or add a pour or thermal spokes" if neck.layers else "Add vias, or stay on one layer"
    amps = format_quantity(neck.amps, "A")
    advice = f"For {amps} and {LIMIT_RISE:g} K, IPC-2221 asks for {needed:.2f} mm of 1 oz copper. {fix}."
    sure = [path for path in paths if path.amps.confirmed and path.amps.low > 0]
    proved = bool(sure) and _is_proven(specimen, sure)
    return Shortfall("narrow-path", advice, proved, tuple(path.amps for path in (sure if proved else paths)))


def _judge_pinch(specimen: Specimen, paths: Sequence[CurrentPath], neck: Neck) -> Shortfall | None:
    """A short neck stays cool, but one that is narrower than the pins at both ends is an accident."""
    needed = compute_section(neck.amps, LIMIT_RISE)
    ends = map(specimen.copper.find_pads, (paths[0].source, paths[0].sink))
    pin = min(sum(min(pad.size) for pad in pads) for pads in ends) * OUNCE
    if neck.section >= _PINCHED * min(needed, pin):
        return None
    advice = (
        f"Only its shortness keeps it cool, and a surge melts it first. Widen it to {needed / OUNCE:.2f} mm."
    )
    return Shortfall("pinched-path", advice, basis=tuple(path.amps for path in paths))


def _is_proven(specimen: Specimen, paths: Sequence[CurrentPath]) -> bool:
    """Measures again, with no more current than is proven."""
    least = (replace(path, amps=path.amps.with_range(path.amps.low, path.amps.low)) for path in paths)
    neck = specimen.copper.measure(*least).hottest
    if neck is None or neck.rise <= _PROVEN_RISE:
        return False
    # Outer copper is ordered as 1 oz unless a stack-up says more. Inner copper is then the fab's choice.
    return specimen.copper.stackup.stated or set(neck.layers).isdisjoint(specimen.board.copper_layers[1:-1])


def _judge_drop(path: CurrentPath, found: Conduction) -> Shortfall | None:
    volts = abs(path.volts or 0)
    if not volts or found.drop <= _MOST_DROP * volts:
        return None
    advice = f"That loses {found.drop / volts:.1%} of {volts:g} V. Shorten or widen the path."
    return Shortfall(_DROP, advice, basis=(path.amps,))
