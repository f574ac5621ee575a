"""What the board takes from its sources in each mode, how sure that is, and how long a battery lasts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from copperhead.design.facts.figure import Figure
from copperhead.design.operating.point import OperatingPoint
from copperhead.design.operating.power_flow import Load, Rail
from copperhead.design.operating.power_paths import is_battery, is_on_battery, list_downstream
from copperhead.design.operating.power_stages import StageKind
from copperhead.design.operating.surroundings import Source

_DOUBT = 2  # a current that is recalled or estimated may be off by this factor
_SHARE_SLACK = 0.01


class Draw(NamedTuple):
    """In A. The true figure is `least` or more, and `most` or less unless some draws are `unknown`."""

    least: float
    expected: float
    most: float
    unknown: tuple[str, ...]
    unsure: tuple[str, ...]  # the parts whose draw is recalled, estimated, or not stated for this mode
    switched_off: tuple[str, ...] = ()  # parts that count as off, and draw more than all the rest when on


class BatteryLife(NamedTuple):
    ref: str
    capacity: Figure
    draw: Draw  # the mean over all modes

    def compute_hours(self, amps: float) -> float:
        """Divides the capacity by a current. Self-discharge and cold are left out."""
        return self.capacity.mid / amps if amps > 0 else float("inf")


def compute_draw(point: OperatingPoint, rail: Rail, peak: bool = False) -> Draw:
    """Gives a rail's typical or peak current, with its bounds."""
    rails = [point.rails[net] for net in list_downstream(point, rail.net)]
    stages = [stage for each in rails for stage in each.feeds]
    regulators = {stage.device.ref for stage in stages if not stage.device.is_processor}

    def is_awake(load: Load) -> bool:
        """A datasheet's figure is that of a chip at work, which it may not be in a named mode."""
        ref = load.refs[0] if len(load.refs) == 1 else ""
        is_chip = bool(ref) and point.analysis.device[ref].is_chip
        return bool(point.mode) and is_chip and ref not in point.draws and ref not in regulators

    def list_fed(load: Load) -> list[str]:
        """The parts by which a switched current leaves the rail, not the chip that switches it."""
        return [ref for ref in load.refs if not point.analysis.device[ref].is_chip] or [*load.refs]

    least: dict[str, float] = {}

    def find_least(each: Rail) -> float:
        if each.net not in least:
            amps = sum(load.current.proven for load in each.loads if not is_awake(load))
            for stage in each.feeds:
                given, taken = (
                    point.power.find_output_current(stage),
                    point.power.compute_input_current(stage),
                )
                factor = taken.proven / given.proven if given.proven else 0
                # A converter takes less from a full battery than from a flat one.
                if (
                    stage.kind is StageKind.SWITCHING
                    and factor
                    and each.volts
                    and is_on_battery(point, each.net)
                ):
                    factor *= min(abs(each.volts.low), abs(each.volts.high)) / each.volts.peak
                # A rail with two ways in counts once, and a charger stops when its battery is full.
                if stage.output not in least and not point.power.is_charging(stage):
                    amps += factor * find_least(point.rails[stage.output])
            least[each.net] = amps
        return least[each.net]

    loads = [load for each in rails for load in each.loads]
    guessed = [ref for load in loads if load.current.proven < load.current.typical for ref in load.refs]
    guessed += [stage.device.ref for stage in stages if stage.kind is StageKind.SWITCHING]
    awake = [load.refs[0] for load in loads if is_awake(load) and load.current.typical]
    expected = rail.current.peak if peak else rail.current.typical
    most = rail.current.proven + (expected - rail.current.proven) * _DOUBT if guessed else expected
    unstated = [] if peak else [load for load in loads if point.draws.keys().isdisjoint(list_fed(load))]
    off = [load for load in unstated if load.switched > expected]
    unknown = [*rail.current.unknown, *(ref for load in off if load.is_undecided for ref in list_fed(load))]
    return Draw(
        find_least(rail),
        expected,
        most + sum(load.switched for load in unstated if load.is_undecided),
        tuple(dict.fromkeys(unknown)),
        tuple(dict.fromkeys([*awake, *guessed])),
        tuple(dict.fromkeys(ref for load in off if not load.is_undecided for ref in list_fed(load))),
    )


def list_supplies(point: OperatingPoint) -> list[tuple[Source, Rail]]:
    """Lists each source with the rail that it drives."""
    return [(source, rail) for rail in point.rails.values() for source in rail.sources]


def list_batteries(point: OperatingPoint) -> list[tuple[Source, Rail]]:
    """Lists the batteries. Those that the conditions state leave out the rest, such as a clock's cell."""
    found = [(source, rail) for source, rail in list_supplies(point) if is_battery(point, source)]
    return [(source, rail) for source, rail in found if source in point.sources] or found


def find_shares(points: Mapping[str, OperatingPoint]) -> dict[str, float] | None:
    """Gives each mode's share of the time, or None if that is not stated.

    The rest of the time goes to the one mode that states no share, or else to the general conditions.
    """
    shares = {mode: point.share for mode, point in points.items() if point.share is not None}
    unstated = [mode for mode in points if mode and mode not in shares]
    rest = 1 - sum(shares.values())
    if rest < -_SHARE_SLACK or (unstated and not shares) or (len(unstated) > 1 and rest > 1e-9):
        return None
    if rest > 1e-9:
        shares[unstated[0] if unstated else ""] = rest
    return shares


def compute_mean_draw(points: Mapping[str, OperatingPoint], shares: Mapping[str, float], ref: str) -> Draw:
    """Averages what the source `ref` gives over the modes. It gives nothing in a mode that lacks it."""
    draws = [
        (share, compute_draw(points[mode], rail))
        for mode, share in shares.items()
        for source, rail in list_supplies(points[mode])
        if share and source.pin.device.ref == ref
    ]
    off = draws[0][1].switched_off if draws else ()
    return Draw(
        sum(share * draw.least for share, draw in draws),
        sum(share * draw.expected for share, draw in draws),
        sum(share * draw.most for share, draw in draws),
        tuple(dict.fromkeys(part for _, draw in draws for part in draw.unknown)),
        tuple(dict.fromkeys(part for _, draw in draws for part in draw.unsure)),
        tuple(part for part in off if all(part in draw.switched_off for _, draw in draws)),
    )


def compute_battery_life(
    points: Mapping[str, OperatingPoint], shares: Mapping[str, float]
) -> BatteryLife | None:
    """Finds the battery that is flat first. None if no battery's capacity is known."""
    capacities = {
        source.pin.device.ref: capacity
        for mode in shares
        for source, _ in list_batteries(points[mode])
        if (capacity := source.capacity or points[mode].facts(source.pin.device).figure("capacity"))
    }
    lives = (BatteryLife(ref, ah, compute_mean_draw(points, shares, ref)) for ref, ah in capacities.items())
    return min(lives, key=lambda life: life.compute_hours(life.draw.expected), default=None)
