"""Carries voltages down the stages of the power tree, and currents up.

Needs: stages in order, those nearer to a source first.
Ensures: a voltage's upper end takes off no drop that the load may not cause. Each way into a rail carries all
of that rail's load.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.voltages import parse_named_level
from copperhead.design.facts.figure import MODEL_WRITTEN, Figure, enclose
from copperhead.design.facts.schema import PartKind, PinRole
from copperhead.design.operating.dividers import Divider, find_divider
from copperhead.design.operating.power_stages import Stage, StageFinder, StageKind
from copperhead.design.operating.programming import Programmed, find_charge_current
from copperhead.design.operating.surroundings import Source, Surroundings

USUAL_EFFICIENCY = Figure(0.85, 0.85, (f"{MODEL_WRITTEN}: a usual efficiency",), False)
USUAL_RIPPLE = 0.3  # of an inductor's mean current, from peak to peak
_SCHOTTKY_DROP, _SILICON_DROP = (0.15, 0.5), (0.5, 1.0)  # V, from a light to the full load


class Current(NamedTuple):
    """In A. Only `proven` can make a finding an error."""

    proven: float = 0.0  # stated loads, and typical draws that are confirmed
    typical: float = 0.0  # all that flows for as long as the board is on
    peak: float = 0.0  # with every chip at its most, and every switched load on
    unknown: tuple[str, ...] = ()  # the parts whose draw is not known

    @classmethod
    def from_figure(cls, amps: Figure) -> Current:
        """Takes a steady current at the upper end of a figure."""
        return cls(amps.high if amps.confirmed else 0, amps.high, amps.high)

    def scaled(self, factor: float, proven_factor: float | None = None) -> Current:
        """Gives the current on the other side of a converter."""
        proven = self.proven * (factor if proven_factor is None else proven_factor)
        return Current(proven, self.typical * factor, self.peak * factor, self.unknown)


def add_currents(currents: Iterable[Current]) -> Current:
    """Sums currents."""
    found = list(currents)
    unknown = tuple(dict.fromkeys(ref for each in found for ref in each.unknown))
    return Current(
        sum(c.proven for c in found), sum(c.typical for c in found), sum(c.peak for c in found), unknown
    )


class Load(NamedTuple):
    refs: tuple[str, ...]
    current: Current
    switched: float = 0.0  # A more than is typical, once a chip switches it on
    is_undecided: bool = False  # that chip is a comparator whose state is not known


@dataclass
class Rail:
    net: str
    sources: list[Source] = field(default_factory=list)
    fed_by: list[Stage] = field(default_factory=list)
    feeds: list[Stage] = field(default_factory=list)
    loads: list[Load] = field(default_factory=list)  # its own, without the stages that it feeds
    volts: Figure | None = None
    current: Current = field(default_factory=Current)  # all that it has to deliver


class SetPoint(NamedTuple):
    """What a regulator aims at, whether or not its input allows it."""

    volts: Figure
    divider: Divider | None = None


class PowerFlow:
    def __init__(self, surroundings: Surroundings) -> None:
        self._around, self._analysis = surroundings, surroundings.analysis
        finder = StageFinder(surroundings)
        self.stages = finder.find()
        self.sources = finder.sources
        self.rails: dict[str, Rail] = {}
        self.returns: set[str] = (
            set()
        )  # at 0 V though no ground, as behind a low-side reverse-polarity switch
        for source in self.sources:
            is_negative = self._analysis.is_ground(source.pin.net) and source.returns
            self._get_rail(source.returns if is_negative else source.pin.net).sources.append(source)
        for stage in self.stages:
            if stage.input:
                self._get_rail(stage.input).feeds.append(stage)
            self._get_rail(stage.output).fed_by.append(stage)
        for net in self._analysis.nets.values():
            if (
                net.kind == "power"
                and not self._is_derived(net.name)
                and not finder.is_bridge_output(net.name)
            ):
                self._get_rail(net.name)
        self.returns = {s.returns for s in self.sources if s.returns and s.returns not in self.rails}
        self._order = [net for net, rail in self.rails.items() if not rail.fed_by]
        self._order += list(dict.fromkeys(stage.output for stage in reversed(self.stages)))[::-1]
        self.set_points = {stage: found for stage in self.stages if (found := self._find_set_point(stage))}
        self.charge_currents = dict(self._find_charge_currents())
        self._carry_voltages()

    def apply_loads(self, hanging: dict[str, list[Load]]) -> None:
        """Adds up the currents, with the loads of the signal networks, and takes off the drops."""
        own = self._find_loads()
        for net in reversed(self._order):
            rail = self.rails[net]
            rail.loads = [*own[net], *hanging.get(net, ())]
            onward = (self.compute_input_current(stage) for stage in rail.feeds)
            rail.current = add_currents([*(load.current for load in rail.loads), *onward])
        self._carry_voltages()

    def list_rails_upward(self) -> list[str]:
        """Lists the rails, each before those that feed it. A charger's battery comes last."""
        return sorted(self._order, key=lambda net: not self._holds_battery(self.rails[net]))[::-1]

    def _holds_battery(self, rail: Rail) -> bool:
        return bool(rail.fed_by) and all(map(self.is_charging, rail.fed_by))

    def is_charging(self, stage: Stage) -> bool:
        """Tells the stage from a charger to its battery, as opposed to that to its system rail."""
        cells = [pin.net for pin in stage.device.named("V?BAT.*")]
        return self._around.facts(stage.device).kind is PartKind.CHARGER and (
            not cells or stage.output in cells
        )

    def find_output_current(self, stage: Stage) -> Current:
        """Gives what a stage delivers: its rail's load, or a charger's programmed current."""
        if not self.is_charging(stage):
            return self.rails[stage.output].current
        if not (charge := self.charge_currents.get(stage)):
            return Current(unknown=(stage.device.ref,))
        amps, facts = charge.figure.mid, self._around.facts(stage.device)
        # A charger with a power path or a converter limits its input current by itself.
        is_plain = len({pin.name for pin in facts.list_pins(PinRole.POWER_OUTPUT, PinRole.SWITCH)}) == 1
        return Current(amps if charge.figure.confirmed and is_plain else 0, amps, amps)

    def compute_input_current(self, stage: Stage) -> Current:
        """Gives what a stage draws from its input, without its own quiescent current."""
        output, current = self.rails[stage.output], self.find_output_current(stage)
        if stage.kind is not StageKind.SWITCHING:
            # A converter draws less through the way that has the higher voltage.
            is_shared = len(output.fed_by) > 1 and any(s.kind is StageKind.SWITCHING for s in output.feeds)
            own = self._find_output_volts(stage) if is_shared and stage.kind is StageKind.DIODE else None
            return (
                current.scaled(output.volts.low / own.low)
                if own and own.low > 0 and output.volts
                else current
            )
        return self.convert_current(stage, current)

    def convert_current(self, stage: Stage, current: Current) -> Current:
        """Gives what a converter draws for an output current, at its lowest input voltage."""
        source, output = self.rails[stage.input].volts if stage.input else None, self.rails[stage.output]
        if not source or not output.volts or not (least := min(abs(source.low), abs(source.high))):
            return Current(unknown=(stage.device.ref,))
        ratio = abs(output.volts.mid) / least
        efficiency = self._around.facts(stage.device).figure("efficiency") or USUAL_EFFICIENCY
        # No converter does better than pass the power on.
        return current.scaled(
            ratio / efficiency.mid, ratio if source.confirmed and output.volts.confirmed else 0
        )

    def find_ohms(self, stage: Stage) -> float:
        """Gives a link's resistance, or 0 where it is not known."""
        device = stage.device
        ohms: float = device.ohms if device.ohms is not None else self._around.facts(device).value("ohms", 0)
        return ohms

    def find_dropout(self, stage: Stage) -> Figure | None:
        """Gives a linear regulator's dropout at its typical load."""
        facts = self._around.facts(stage.device)
        dropout, rated = facts.figure("dropout_volts"), facts.value("amps")
        if not dropout or not rated:
            return dropout
        # A follower needs its junction drops at any load, while a MOSFET's drop grows with the current.
        share = min(self.rails[stage.output].current.typical / rated, 1)
        volts = dropout.high * (0.75 + 0.25 * share if dropout.high >= 0.9 else max(share, 0.1))
        return dropout.with_range(volts, volts)

    def _find_charge_currents(self) -> Iterator[tuple[Stage, Programmed]]:
        for stage in self.stages:
            if self.is_charging(stage) and (charge := find_charge_current(self._around, stage.device)):
                yield stage, charge

    def _get_rail(self, net: str) -> Rail:
        return self.rails.setdefault(net, Rail(net))

    def _is_derived(self, net: str) -> bool:
        """A bias from a divider or a buffer is solved as a signal, though it is drawn as a rail."""
        pins = self._analysis.on(net)
        driven = any(pin.device.is_chip and pin.type in ("output", "bidirectional") for pin in pins)
        has_inlet = any(pin.device.is_terminal or pin.type.startswith("power") for pin in pins)
        divided = not has_inlet and any(
            self._analysis.is_rail(end) for _, end in self._analysis.resistors(net)
        )
        switched = any(each.switch_node == net for each in self._analysis.converters)
        return switched or ((driven or divided) and self._find_named(net) is None)

    def _carry_voltages(self) -> None:
        for rail in map(self.rails.__getitem__, self._order):
            ways = [*map(self._find_source_volts, rail.sources), *map(self._find_output_volts, rail.fed_by)]
            known = [way for way in ways if way]
            rail.volts = enclose(known) if known and len(known) == len(ways) else self._find_named(rail.net)
            if known and rail.volts is None:
                rail.volts = enclose(known).as_estimate()

    def _find_source_volts(self, source: Source) -> Figure | None:
        volts = source.volts
        if volts and self._analysis.is_ground(source.pin.net) and source.returns:
            return volts.with_range(-volts.high, -volts.low)
        # Cells in series: one stands on the plus of another.
        below = next(
            (each for each in self.sources if each.pin.net == source.returns and each is not source), None
        )
        if volts and below and below.volts and not self._analysis.is_ground(source.returns):
            return volts.with_range(volts.low + below.volts.low, volts.high + below.volts.high, below.volts)
        return volts

    def _find_named(self, net: str) -> Figure | None:
        level = parse_named_level(net)
        return Figure(*level, (f"the name {net}",)) if level.low == level.high else None

    def _find_output_volts(self, stage: Stage) -> Figure | None:
        source = self.rails[stage.input].volts if stage.input else None
        if stage.kind in (StageKind.LINEAR, StageKind.SWITCHING):
            return self._regulate(stage, source)
        if source is None:
            return None
        facts, amps = self._around.facts(stage.device), self.rails[stage.output].current
        if stage.kind is StageKind.DIODE:
            usual = _SCHOTTKY_DROP if stage.device.says("schottky") else _SILICON_DROP
            least, most = facts.value("forward_volts", usual)
            load = min(amps.typical / (facts.value("amps") or 1), 1)
            most = least + (most - least) * (0.3 + 0.7 * math.sqrt(load))
            if stage.device.is_bridge:
                # Two diodes conduct. Ripple is left out, so alternating current gives its peak.
                least, most = 2 * least, 2 * most
                source = source.with_range(source.low if source.low > 0 else source.peak, source.peak)
        else:
            least, most = self.find_ohms(stage) * amps.proven, self.find_ohms(stage) * amps.typical
        volts = _drop(source, least, most)
        is_dropper = stage.device.is_resistor and not stage.device.is_link
        clamps = (
            [self._around.facts(pin.device) for pin in self._analysis.on(stage.output)] if is_dropper else []
        )
        for clamp in (each for each in clamps if each.kind in (PartKind.ZENER, PartKind.SHUNT_REFERENCE)):
            limit = clamp.figure("zener_volts") or clamp.figure("output_volts")
            return limit and limit.with_range(min(limit.low, volts.low), min(limit.high, volts.high), source)
        follows = stage.device.role is Role.TRANSISTOR and (facts.value("polarity") == "N") == (
            source.high > 0
        )
        if follows and (facts.kind is PartKind.BJT or self._find_named(stage.output)):
            return None  # its base or gate sets the voltage
        unsure = is_dropper and (amps.unknown or amps.typical > amps.proven) and self.find_ohms(stage) > 100
        return volts.as_estimate() if unsure else volts

    def _regulate(self, stage: Stage, source: Figure | None) -> Figure | None:
        if not (aim := self.set_points.get(stage)):
            return None
        volts, kind = aim.volts, self._around.facts(stage.device).kind
        steps_down = (
            stage.kind is StageKind.LINEAR
            or kind is PartKind.BUCK
            or (kind is None and stage.converter and not stage.converter.steps_up)
        )
        if source is None or volts.low * source.low <= 0:
            return volts
        if steps_down and volts.low > 0:
            dropout = self.find_dropout(stage) if stage.kind is StageKind.LINEAR else None
            low, high = (
                min(volts.low, source.low - (dropout.high if dropout else 0)),
                min(volts.high, source.high),
            )
            return (
                volts
                if (low, high) == (volts.low, volts.high)
                else volts.with_range(max(low, 0), high, source)
            )
        if kind is PartKind.BOOST and source.high > volts.high:
            return volts.with_range(volts.low, source.high, source)
        return volts

    def _find_set_point(self, stage: Stage) -> SetPoint | None:
        if stage.kind not in (StageKind.LINEAR, StageKind.SWITCHING):
            return None
        facts, analysis = self._around.facts(stage.device), self._analysis
        if stage.output_pin and (made := facts.figure_of_pin(stage.output_pin, "makes")):
            return SetPoint(made)
        if (
            sum(
                each.device is stage.device
                and not (each.output_pin and facts.get_of_pin(each.output_pin, "makes"))
                for each in self.stages
            )
            > 1
        ):
            return None  # the facts do not say which output is which
        fixed, reference = facts.figure("output_volts"), facts.figure("reference_volts")
        taps = [pin.net for pin in facts.list_pins(PinRole.FEEDBACK) if pin.net]
        if fixed:
            raised = [
                net
                for net in taps
                if net not in self.rails and not analysis.is_ground(net) and any(analysis.resistors(net))
            ]
            returns = [pin.net for pin in facts.list_pins(PinRole.GROUND)]
            return SetPoint(fixed) if not raised and all(map(analysis.is_ground, returns)) else None
        floats = facts.value("floating_reference", False)
        taps = taps or ([pin.net for pin in facts.list_pins(PinRole.GROUND) if pin.net] if floats else [])
        if not reference or not taps:
            return None
        if analysis.is_ground(taps[0]) or taps[0] in self.rails:
            return SetPoint(reference) if floats == analysis.is_ground(taps[0]) else None
        ends = [self._divide(stage, taps[0], reference, floats, wiper) for wiper in (0.02, 0.98)]
        known = [end for end in ends if end]
        return SetPoint(enclose(end.volts for end in known), known[0].divider) if known else None

    def _divide(
        self, stage: Stage, tap: str, reference: Figure, floats: bool, wiper: float
    ) -> SetPoint | None:
        analysis = self._analysis
        divider = find_divider(
            self._around, tap, lambda net: net in self.rails or analysis.is_ground(net), wiper
        )
        tops = [net for net in divider.shares if not analysis.is_ground(net)] if divider else []
        if not divider or len(tops) != 1 or not self._is_fed_by(stage.output, tops[0]):
            return None
        if (share := 1 - divider.shares[tops[0]] if floats else divider.shares[tops[0]]) < 1e-6:
            return None
        lift = self._around.facts(stage.device).value("adjust_amps", 0) * divider.ohms if floats else 0
        spread = 2 * divider.tolerance * (1 - share)
        low, high = (
            (reference.low + lift) / share * (1 - spread),
            (reference.high + lift) / share * (1 + spread),
        )
        return SetPoint(reference.with_range(low, high, divider.basis), divider)

    def _is_fed_by(self, upstream: str, net: str) -> bool:
        stages = (
            stage for stage in self.rails[net].fed_by if stage.kind in (StageKind.LINK, StageKind.DIODE)
        )
        return net == upstream or any(self._is_fed_by(upstream, stage.input) for stage in stages)

    def _find_loads(self) -> dict[str, list[Load]]:
        around, found = self._around, defaultdict(list)
        for load in around.loads:
            if (rail := self.rails.get(load.pin.net)) and (load.amps is not None or rail.volts):
                amps = (
                    load.amps
                    if load.amps is not None
                    else rail.volts.peak / load.ohms
                    if rail.volts and load.ohms
                    else 0
                )
                found[rail.net].append(Load((load.pin.device.ref,), Current(amps, amps, amps)))
        for chip in (each for each in self._analysis.devices if each.is_chip or each.ref in around.draws):
            for net, current in self.find_draws(chip.ref).items():
                found[net].append(Load((chip.ref,), current))
        return found

    def find_draws(self, ref: str) -> dict[str, Current]:
        """Gives a chip's own draw from each of its rails."""
        facts = self._around.facts(self._analysis.device[ref])
        pins = facts.list_pins(PinRole.SUPPLY, PinRole.NEGATIVE_SUPPLY) or facts.device.pins
        draws: dict[str, Figure | None] = {}
        for pin in (pin for pin in pins if pin.net in self.rails):
            known = filter(None, (draws.get(pin.net), facts.figure_of_pin(pin, "draws")))
            draws[pin.net] = max(known, key=lambda figure: figure.high, default=None)
        if draws and (stated := self._around.draws.get(ref)) is not None:
            main = max(draws, key=lambda net: figure.high if (figure := draws[net]) else 0)
            return {main: Current(stated, stated, stated)}
        if not any(draws.values()) and not facts.value("floating_reference"):  # that has no ground current
            return {net: Current(unknown=(ref,)) for net in draws}
        return {net: Current(f.low if f.confirmed else 0, f.low, f.high) for net, f in draws.items() if f}


def _drop(source: Figure, least: float, most: float) -> Figure:
    if source.high < 0:
        return source.with_range(min(source.low + least, 0), min(source.high + most, 0))
    return source.with_range(max(source.low - most, 0), max(source.high - least, 0))
