"""Runs every physical rule, and counts what was and was not measured."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from copperhead.board.physical_rules.crystals import check_crystals
from copperhead.board.physical_rules.currents import check_currents
from copperhead.board.physical_rules.heat import check_heat
from copperhead.board.physical_rules.hot_loops import check_hot_loops
from copperhead.board.physical_rules.impedances import check_impedances
from copperhead.board.physical_rules.pairs import check_pairs
from copperhead.board.physical_rules.reporting import Measurement, Outcome, Unmeasured
from copperhead.board.physical_rules.return_paths import check_return_paths
from copperhead.board.physical_rules.specimen import Specimen
from copperhead.board.physical_rules.surges import check_surges
from copperhead.board.physical_rules.taps import check_taps
from copperhead.board.physical_rules.voltages import check_voltages
from copperhead.design.electrical_rules.engine import NOT_CHECKED
from copperhead.findings import Finding, Severity
from copperhead.words import join_list

_RULES: tuple[Callable[[Specimen], Iterable[Outcome]], ...] = (
    check_currents,
    check_surges,
    check_heat,
    check_hot_loops,
    check_taps,
    check_voltages,
    check_impedances,
    check_pairs,
    check_return_paths,
    check_crystals,
)
_NO_CIRCUIT = Unmeasured("physics", "hot parts, hot loops, sense taps and voltages", "there is no schematic")


class PhysicalReport(NamedTuple):
    measurements: list[Measurement]
    unmeasured: list[Unmeasured]

    @property
    def findings(self) -> list[Finding]:
        """The shortfalls, then a note for each kind of thing that was not measured."""
        return [*filter(None, (each.as_finding() for each in self.measurements)), *_note(self.unmeasured)]


def check_physical_rules(specimen: Specimen) -> PhysicalReport:
    """Judges a board whose zones are filled."""
    outcomes = [outcome for rule in _RULES for outcome in rule(specimen)]
    outcomes += [] if specimen.circuit.parts else [_NO_CIRCUIT]
    return PhysicalReport(
        [each for each in outcomes if isinstance(each, Measurement)],
        [each for each in outcomes if isinstance(each, Unmeasured)],
    )


def _note(unmeasured: Iterable[Unmeasured]) -> Iterator[Finding]:
    alike = defaultdict(list)
    for each in unmeasured:
        alike[each.topic, each.reason].append(each.subject)
    for (topic, reason), subjects in alike.items():
        yield Finding(
            NOT_CHECKED, f"{topic.capitalize()} of {join_list(subjects, 8, '; ')}: {reason}.", Severity.NOTE
        )
