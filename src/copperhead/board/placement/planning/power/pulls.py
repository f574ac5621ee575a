"""Draws the parts along heavy paths together, and keeps heat from what it harms."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product

from copperhead.board.physics.ampacity import OUNCE, compute_section
from copperhead.board.placement.model.netlist import NetPad, PadNetlist
from copperhead.board.placement.model.problem import PartPoint, Proximity, Relation
from copperhead.board.placement.planning.power.capacitors import list_own_capacitors
from copperhead.board.placement.planning.power.weights import POWER_WEIGHTS, PowerWeights
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.demands.model import CurrentPath
from copperhead.design.demands.taps import split_at_capacitors


def build_power_proximities(netlist: PadNetlist, weights: PowerWeights = POWER_WEIGHTS) -> list[Proximity]:
    """Builds the proximities that the circuit's currents and losses call for."""
    return [
        *_follow_paths(netlist, weights),
        *_attract_reservoirs(netlist, weights),
        *_attract_clamps(netlist, weights),
        *_guard_feedback(netlist, weights),
        *_attract_regulator_grounds(netlist, weights),
        *_repel_heat(netlist, weights),
    ]


def _list_heavy_paths(netlist: PadNetlist, weights: PowerWeights) -> Iterator[tuple[NetPad, NetPad, float]]:
    for path in split_at_capacitors(netlist.demands):
        source, sink = netlist.pads_at(path.source), _find_inlet(path, netlist)
        if source and sink and source[0].ref != sink[0].ref and path.amps.peak >= weights.heavy_amps:
            yield (
                _find_largest(source, netlist),
                _find_largest(sink, netlist),
                compute_section(path.amps.peak) / OUNCE,
            )


def _find_inlet(path: CurrentPath, netlist: PadNetlist) -> tuple[NetPad, ...]:
    """A converter's supply should meet its input capacitor first."""
    for loop in netlist.demands.hot_loops:
        if (
            loop.kind == "buck"
            and loop.parts
            and loop.supply == path.net
            and loop.parts[0][0][0] in path.sink
        ):
            net, owner = netlist.board_net.get(path.net, ""), path.sink[0].ref
            own = list_own_capacitors(net, [owner], netlist, loop, loop.capacitors)
            for ref in [ref for ref in own if not netlist.analysis.device[ref].poles][-1:]:
                return tuple(netlist.pins_of(ref, net))
    return netlist.pads_at(path.sink)


def _find_largest(pads: tuple[NetPad, ...], netlist: PadNetlist) -> NetPad:
    return max(pads, key=lambda pad: math.prod(netlist.geometry[pad.ref].pads[pad.pad].size))


def _point(pad: NetPad) -> PartPoint:
    return PartPoint(pad.ref, pad.pad)


def _follow_paths(netlist: PadNetlist, weights: PowerWeights) -> Iterator[Proximity]:
    """The paths of one net share their copper, and so their pull. Other parts keep out of their way."""
    paths = list(_list_heavy_paths(netlist, weights))
    count = Counter(source.net for source, *_ in paths)
    for source, sink, width in paths:
        share = weights.return_share if netlist.kind[source.net] == "ground" else 1.0
        weight = share * weights.path_pull * math.sqrt(min(width, 16) / count[source.net])
        yield Proximity(_point(source), _point(sink), round(weight, 3))
        if netlist.kind[source.net] != "ground":
            reach = round(min(width, weights.widest_link) / 2 + weights.lane_margin, 3)
            push = round(weights.lane_push / count[source.net], 3)
            yield Proximity(_point(source), _point(sink), push, Relation.LANE, reach)


def _attract_reservoirs(netlist: PadNetlist, weights: PowerWeights) -> Iterator[Proximity]:
    """The electrolytics on a supply refill its hot loops, and give a bridge its slow pulses."""
    legs = [loop for loop in netlist.demands.hot_loops if loop.parts]
    for loop in legs:
        ends = netlist.pads_at(loop.parts[0][0]), netlist.pads_at(loop.parts[-1][1])
        weight = weights.reservoir_pull * (2 if loop.kind == "bridge" else 1)
        weight /= sum(each.supply == loop.supply for each in legs)
        for ref in (
            ref for ref in loop.capacitors if ref in netlist.pins and netlist.analysis.device[ref].poles
        ):
            for end, share in (
                (end[0], share) for end, share in zip(ends, (1, weights.return_share), strict=True) if end
            ):
                yield from (
                    Proximity(_point(own), _point(end), share * weight)
                    for own in netlist.pins_of(ref, end.net)
                )


def _attract_clamps(netlist: PadNetlist, weights: PowerWeights) -> Iterator[Proximity]:
    """A diode across a fused supply is the first thing that a surge or a reversed plug should meet."""
    for ref in filter(netlist.grounds, netlist.having(Role.DIODE)):
        for own in (pad for pad in netlist.pins[ref] if netlist.kind[pad.net] != "ground"):
            for pad in (pad for pad in netlist.on[own.net] if netlist.role[pad.ref] == Role.FUSE):
                yield Proximity(_point(own), _point(pad), weights.clamp_pull)
    for surge in netlist.demands.surges:
        inlet, clamp = netlist.pads_at(surge.source), netlist.pads_at(surge.sink)
        if inlet and clamp:
            yield Proximity(_point(clamp[0]), _point(_find_largest(inlet, netlist)), weights.surge_pull)
    for pad in (pad for pin in netlist.demands.clamps for pad in netlist.pads_at([pin])):
        nets = [net for net in netlist.nets(pad.ref) if net != pad.net]
        nets += [far for net in nets for ref in netlist.parts_on(net, Role.FUSE) for far in netlist.nets(ref)]
        inlets = (ref for net in nets for ref in netlist.parts_on(net, Role.CONNECTOR, Role.BATTERY))
        for back in [each for ref in inlets for each in netlist.pins_of(ref, pad.net)][:1]:
            yield Proximity(_point(pad), _point(back), weights.clamp_return_pull)
            # Beyond the live pin, the surge would have to go round that pin's pour.
            for live in [each for each in netlist.pins[back.ref] if each.net in nets][:1]:
                ends = _point(pad), _point(live)
                yield Proximity(*ends, weights.clamp_return_pull, Relation.BEYOND, weights.clamp_distance)


def _guard_feedback(netlist: PadNetlist, weights: PowerWeights) -> Iterator[Proximity]:
    """Feedback and compensation parts lie at their pins, and away from the switch node's large pads."""
    for chip, node, converter in netlist.converters:
        noisy = [pad for pad in netlist.on[node] if netlist.role[pad.ref] not in (Role.IC, Role.CAPACITOR)]
        for net in filter(None, map(netlist.board_net.get, converter.sense_nets)):
            own = [pad for pad in netlist.on[net] if netlist.is_small(pad.ref)]
            for pad, pin in product(own, netlist.pins_of(chip, net)[:1]):
                yield Proximity(_point(pad), _point(pin), weights.feedback_pull)
            behind = [each for pad in own for each in netlist.nets(pad.ref, "signal") if each != node]
            quiet = dict.fromkeys(ref for each in (net, *behind) for ref in netlist.parts_on(each))
            for ref, pad in product(filter(netlist.is_small, quiet), noisy):
                reach = max(netlist.geometry[pad.ref].pads[pad.pad].size) / 2 + weights.quiet_distance
                yield Proximity(PartPoint(ref), _point(pad), weights.quiet_push, Relation.BEYOND, reach)


def _attract_regulator_grounds(netlist: PadNetlist, weights: PowerWeights) -> Iterator[Proximity]:
    """A linear regulator or charger is stable only if both pads of its capacitors are near it."""
    for chip in (ref for ref in netlist.having(Role.IC) if netlist.analysis.device[ref].is_linear_regulator):
        for net in netlist.nets(chip, "power"):
            for ref in list_own_capacitors(net, [chip], netlist)[:1]:
                for own, pin in product(netlist.grounds(ref), netlist.grounds(chip)[:1]):
                    yield Proximity(_point(own), _point(pin), weights.regulator_ground_pull)


def _repel_heat(netlist: PadNetlist, weights: PowerWeights) -> Iterator[Proximity]:
    watts = {each.ref: each.watts.high for each in netlist.demands.heat if each.ref in netlist.geometry}

    def push(a: str, b: str, weight: float, gap: float) -> Proximity:
        sides = sum(min(box.width, box.height) / 2 for box in (netlist.geometry[ref].box for ref in (a, b)))
        return Proximity(PartPoint(a), PartPoint(b), weight, Relation.BEYOND, round(sides + gap, 3))

    # A sensor feels losses that are too small to need copper.
    warm = [ref for ref in netlist.having(Role.IC) if _is_warm(ref, netlist)]
    least, more = weights.sensor_distance
    for sensor in (ref for ref in netlist.demands.temperature_sensors if ref in netlist.geometry):
        for ref in (ref for ref in dict.fromkeys([*watts, *warm]) if ref != sensor):
            yield push(sensor, ref, weights.sensor_push, least + more * math.sqrt(min(watts.get(ref, 0), 2)))
    hot = [ref for ref in watts if watts[ref] >= weights.hot_watts]
    for a, b in combinations(hot, 2):
        yield push(a, b, weights.heat_push, weights.heat_distance * math.sqrt(min(watts[a], watts[b], 2)))
    for capacitor in (
        ref for ref in netlist.having(Role.CAPACITOR) if netlist.says(ref, "CP_(Elec|Radial|Axial)")
    ):
        for ref in (ref for ref in hot if ref != capacitor):
            yield push(
                capacitor, ref, weights.heat_push, weights.heat_distance / 3 * math.sqrt(min(watts[ref], 2))
            )


def _is_warm(ref: str, netlist: PadNetlist) -> bool:
    device = netlist.analysis.device[ref]
    return device.is_regulator or device.is_processor or device.is_module
