"""Whether a surge finds short, wide copper to its suppressor."""

from __future__ import annotations

from collections.abc import Iterator

from copperhead.board.physical_rules.reporting import Measurement, Outcome, Shortfall, Unmeasured
from copperhead.board.physical_rules.specimen import Specimen
from copperhead.board.physics.conduction import NotMeasured
from copperhead.design.facts.figure import format_quantity

TOPIC = "surge path"

_MOST_OHMS = 0.01  # a track of 1 oz that is 20 times as long as it is wide
_LEAST_PAD = 1.1  # mm; a smaller part is an ESD diode, which takes no long surge


def check_surges(specimen: Specimen) -> Iterator[Outcome]:
    """Measures from where a supply enters a net to the suppressor on it."""
    for path in specimen.demands.surges:
        source, clamp = path.source[0], path.sink[0]
        subject = f"{source} to {clamp}"
        try:
            pad = specimen.copper.find_pads(path.sink)[0]
            if min(pad.size) < _LEAST_PAD:
                continue
            ohms = specimen.copper.measure(path).ohms
        except NotMeasured as reason:
            yield Unmeasured(TOPIC, subject, str(reason))
            continue
        text = f"A surge meets {format_quantity(float(f'{ohms:.2g}'), 'Ω')} of copper from {subject}."
        advice = f"A long, thin track lets it pass {clamp.ref}. Move that part nearer, or join it by a pour."
        shortfall = Shortfall("thin-surge-path", advice) if ohms > _MOST_OHMS else None
        yield Measurement(TOPIC, subject, text, {"ohms": ohms}, (clamp.ref, source.ref), pad.at, shortfall)
