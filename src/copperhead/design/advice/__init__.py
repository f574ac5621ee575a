"""Design checks beyond ERC. A rule speaks only where the schematic itself shows the fault."""

from __future__ import annotations

from copperhead.design.advice import bypass, floating, i2c, leds, polarity, regulators, usb_c
from copperhead.design.advice.survey import Advice, Survey
from copperhead.design.circuit import Circuit

__all__ = ["Advice", "advise"]

_RULES = (
    polarity.reversed_parts,
    regulators.misnamed_rails,
    leds.unlimited_leds,
    usb_c.faulty_cc_pins,
    floating.floating_controls,
    i2c.missing_pull_ups,
    bypass.missing_bypass,
)


def advise(circuit: Circuit) -> list[Advice]:
    """What can destroy a part comes first."""
    survey = Survey(circuit)
    return [advice for rule in _RULES for advice in rule(survey)]
