"""Gives each expectation its verdict: met, missed or not checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from copperhead.design.circuit import natural_key
from copperhead.design.electrical_rules.engine import NOT_CHECKED
from copperhead.design.facts.figure import Figure, format_quantity
from copperhead.design.intent.conditions_schema import Expectation
from copperhead.design.operating.point import OperatingPoint
from copperhead.findings import SIMULATION, Finding, Severity, derive_finding_id
from copperhead.simulation.bench import Bench
from copperhead.simulation.corners import Case, Corners, find_peak
from copperhead.simulation.doubts import find_explanations
from copperhead.simulation.models.vendor import ReadModel
from copperhead.simulation.ngspice import Ngspice, SimulationError
from copperhead.simulation.probe import Probe
from copperhead.words import join_and

_MOST_NAMED = 16  # parts in one finding


@dataclass(frozen=True)
class Outcome:
    expectation: Expectation
    finding: Finding
    unit: str
    expected: Figure
    cases: tuple[Case, ...] = ()


def judge_expectations(
    expectations: Sequence[Expectation], points: Mapping[str, OperatingPoint], read_model: ReadModel
) -> list[Outcome]:
    """Simulates each expectation in its mode. Raises SetupError if libngspice cannot be loaded."""
    benches = {
        mode: Bench(points[mode], read_model) for mode in {e.mode for e in expectations} & points.keys()
    }
    seen: Counter[str] = Counter()
    found = []
    with Ngspice() as ngspice:
        for each in expectations:
            seen[each.name] += 1
            subject = each.name if seen[each.name] == 1 else f"{each.name} #{seen[each.name]}"
            found.append(_Trial(Probe(each, benches.get(each.mode), ngspice), subject).judge())
    return found


class _Trial:
    def __init__(self, probe: Probe, subject: str) -> None:
        self._probe, self._subject = probe, subject
        self._corners, self._refs = Corners(probe), [probe.ref]

    def judge(self) -> Outcome:
        probe = self._probe
        try:
            kind, severity, detail = self._judge()
        except SimulationError as error:
            kind, severity, detail = NOT_CHECKED, Severity.NOTE, f"was not checked: {error}."
        mode = f" in the mode {probe.wanted.mode}" if probe.wanted.mode else ""
        is_miss = kind == "expectation"
        finding = Finding(
            kind,
            f'"{probe.wanted.name}"{mode} {detail}',
            severity,
            derive_finding_id(SIMULATION, kind, self._subject) if is_miss else "",
            refs=tuple(dict.fromkeys(self._refs)),
            marks=(f"{SIMULATION} {kind}: {self._subject}",) if severity is Severity.ERROR else (),
        )
        return Outcome(probe.wanted, finding, probe.unit, probe.expected, tuple(self._corners.cases))

    def _judge(self) -> tuple[str, Severity, str]:
        probe = self._probe
        scope = probe.scope
        if gap := scope.find_gap():
            raise SimulationError(gap)
        if floating := probe.find_floating():
            return self._report_miss(
                f"{floating} has no path for direct current, so it floats",
                "Give it a resistor to its bias voltage",
                [],
            )
        doubts = self._corners.run()
        found = self._describe_cases()
        worst = max(self._corners.cases, key=lambda case: probe.find_miss(case.reading.value))
        if not probe.find_miss(worst.reading.value):
            assumed = "".join(dict.fromkeys(f" {block.caveat}." for block in scope.fed if block.caveat))
            return (
                "met",
                Severity.NOTE,
                f"is met: {found}, within {probe.expected.format(probe.unit)}.{assumed}",
            )
        if probe.unit in ("V", "A") and not worst.reading.x and (pumped := scope.list_pumped_nets()):
            raise SimulationError(
                f"{found} at rest, but a diode rectifies whatever waveform is on {pumped[0]}"
            )
        if caveats := scope.list_caveats():
            raise SimulationError(f"{found}, but {caveats[0]}")
        if (
            probe.unit == "dB"
            and find_peak(self._corners.cases) < max(probe.expected.low, 0) - 40
            and scope.is_biased_from_outside()
        ):
            raise SimulationError(f'{found}, with no bias at {probe.wanted.input}. State one in "signals"')
        parts = join_and(self._list_acting_parts())
        fix = f"Check the values and the wiring of {parts}" if parts else "Check the wiring"
        return self._report_miss(found, fix, doubts or find_explanations(probe, worst))

    def _list_acting_parts(self) -> list[str]:
        blocks = (
            block
            for block in self._probe.scope.core or self._probe.scope.fed
            if block.cards and not block.sweep
        )
        return sorted(list(dict.fromkeys(block.ref for block in blocks))[:_MOST_NAMED], key=natural_key)

    def _report_miss(self, found: str, fix: str, doubts: list[str]) -> tuple[str, Severity, str]:
        probe = self._probe
        self._refs += self._list_acting_parts()
        figures = [block.sweep.volts for block in probe.scope.fed if block.sweep]
        figures += [
            each.figure for block in probe.scope.fed if block.ref in self._refs for each in block.parameters
        ]
        sources = list(dict.fromkeys(s for figure in figures if figure.confirmed for s in figure.sources))
        detail = f"is missed: {found}, where {probe.expected.format(probe.unit)} is expected."
        if doubts:
            detail += f" That may be due to {join_and(doubts, limit=3)}."
        detail += f" {fix}, or correct the expectation."
        if sources:
            detail += f" Sources: {'; '.join(sources[:4])}."
        return "expectation", Severity.WARNING if doubts else Severity.ERROR, detail

    def _describe_cases(self) -> str:
        probe = self._probe
        ordered = sorted(self._corners.cases, key=lambda case: case.reading.value)
        ends = {self._format(case.reading.value): case.label for case in (ordered[0], ordered[-1])}
        if len(ends) == 1 and len(ordered) > 1 and not self._drives_ports():
            ends = dict.fromkeys(ends, "")
        figures = " and ".join(f"{text} with {label}" if label else text for text, label in ends.items())
        figures = figures.replace(" and runs at ", " and ") if figures.startswith("runs") else figures
        remark = f" ({ordered[0].reading.remark})" if ordered[0].reading.remark else ""
        if probe.unit == "Hz":
            return f"{probe.place} {figures}"
        if probe.unit == "dB":
            hertz = format_quantity(probe.wanted.at or 0, "Hz")
            return f"the gain from {probe.wanted.input} to {probe.place} at {hertz} is {figures}"
        return f"{probe.place} {'carries' if probe.unit == 'A' else 'is at'} {figures}{remark}"

    def _drives_ports(self) -> bool:
        return any(
            block.port and block.port.name in self._corners.cases[0].values for block in self._probe.scope.fed
        )

    def _format(self, value: float) -> str:
        probe = self._probe
        if probe.unit == "Hz":
            return f"runs at {format_quantity(value, 'Hz')}" if value else "does not oscillate"
        return format_quantity(round(value, 9 if probe.unit == "A" else 4) or 0, probe.unit)  # never -0
