"""Junction temperatures, and sensors that the board's own heat misleads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from copperhead.board.geometry.measures import find_occupied_area
from copperhead.board.physical_rules.reporting import Measurement, Outcome, Shortfall, Unmeasured
from copperhead.board.physical_rules.specimen import Specimen
from copperhead.board.physics.packages import has_upright_tab
from copperhead.board.physics.thermal import Temperature, estimate_temperatures
from copperhead.design.demands.model import HeatSource
from copperhead.design.electrical_rules.ratings.diodes import UNDER_PWM
from copperhead.design.facts.figure import format_quantity

JUNCTION, SENSOR = "temperature", "self-heating"

_USUAL_MAX_JUNCTION = 125.0  # °C, for a part whose own is not known
_NEAR_HEAT = 10.0  # mm between courtyards
_HOT_SHARE = 0.25  # of the largest loss, from which a minor one counts as hot
_NOTICEABLE_RISE, _MISLEADING_RISE = 1.0, 5.0  # K at a sensor: near a hot part, and anywhere
_HARMLESS_RISE = 0.2  # K, which is the accuracy of a good sensor


def check_heat(specimen: Specimen) -> Iterator[Outcome]:
    """Estimates all parts at once, in still air."""
    demands = specimen.demands
    found = estimate_temperatures(specimen.board, demands)
    for source in demands.heat:
        if source.ref in found:
            yield _judge_junction(specimen, source, found[source.ref])
        else:
            yield Unmeasured(JUNCTION, source.ref, "it does not lie within a closed outline")
    if demands.warmth:
        found = estimate_temperatures(specimen.board, replace(demands, heat=demands.heat + demands.warmth))
    for ref in demands.temperature_sensors:
        others = {other: each.watts for other, each in found.items() if each.watts and other != ref}
        if ref in found and others:
            yield from _judge_sensor(specimen, ref, found[ref].pads - demands.ambient, others)
        else:
            yield Unmeasured(SENSOR, ref, "no other part's loss is known")


def _judge_junction(specimen: Specimen, source: HeatSource, found: Temperature) -> Measurement:
    part, junction = specimen.parts[source.ref], found.junction
    limit = source.max_junction.high if source.max_junction else _USUAL_MAX_JUNCTION
    text = (
        f"{source.ref} loses {format_quantity(found.watts, 'W')} and reaches about {junction.mid:.0f} °C in "
        f"still air at {specimen.demands.ambient:g} °C. "
        + (f"It may reach {limit:g} °C." if source.max_junction else f"Most parts may reach {limit:g} °C.")
    )
    if UNDER_PWM in source.watts.sources:
        text += " That is under PWM. If its load is only switched now and then, it stays cool."
    shortfall = None
    if junction.mid > limit:
        # A heat sink does not show on the board, so a part that can take one is proved nothing.
        upright = has_upright_tab(part)
        fix = "Fit a heat sink" if upright else "Give it more copper and thermal vias, or a larger package"
        proved = junction.low > limit and source.max_junction is not None and not upright
        basis = junction, source.max_junction
        shortfall = Shortfall("hot-junction", f"{fix}, or lessen its loss.", proved, basis)
    figures = {"watts": found.watts, "celsius": junction.mid, "limit": limit}
    return Measurement(JUNCTION, source.ref, text, figures, (source.ref,), part.pose.at, shortfall)


def _judge_sensor(specimen: Specimen, ref: str, rise: float, watts: Mapping[str, float]) -> Iterator[Outcome]:
    minor = {source.ref for source in specimen.demands.warmth}
    hot = (each for each in watts if each not in minor or watts[each] >= _HOT_SHARE * max(watts.values()))
    part = specimen.parts[ref]
    area = find_occupied_area(part)
    gap, nearest = min((area.distance(find_occupied_area(specimen.parts[other])), other) for other in hot)
    text = (
        f"The known losses of {format_quantity(sum(watts.values()), 'W')} make {ref} read about {rise:.1f} K "
        f"too high. It is {gap:.0f} mm from {nearest}, which loses {format_quantity(watts[nearest], 'W')}."
    )
    misled = rise > (_NOTICEABLE_RISE if gap < _NEAR_HEAT else _MISLEADING_RISE)
    advice = "If it is to measure the air, move it to a far corner, and part it from the pours or by a slot."
    shortfall = Shortfall("warm-sensor", advice) if misled else None
    figures, is_judged = {"rise": rise, "distance": gap}, misled or rise <= _HARMLESS_RISE
    yield Measurement(
        SENSOR, ref, text, figures, (ref, nearest), part.pose.at, shortfall, is_judged=is_judged
    )
    if not is_judged:
        reason = f"it reads about {rise:.1f} K too high. Compare that with the accuracy that you need"
        yield Unmeasured(SENSOR, ref, reason)
