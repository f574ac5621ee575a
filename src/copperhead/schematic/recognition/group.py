"""Runs the steps of recognition on one group. No other group's drawing matters here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import Circuit, Endpoint
from copperhead.geometry import LEFT, RIGHT
from copperhead.schematic.figures.copying import Copy
from copperhead.schematic.figures.shape import DrawingContext
from copperhead.schematic.figures.units import Unit, build_units
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.decoupling_bank import DecouplingBank, build_banks, is_decoupling
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.patterns.single import Single
from copperhead.schematic.recognition.apart import set_apart
from copperhead.schematic.recognition.bundles import Bundles, find_bundles
from copperhead.schematic.recognition.clusters import Cluster, find_clusters, find_wirable_terminals
from copperhead.schematic.recognition.flow import (
    estimate_heights,
    find_boundary_nets,
    find_facings,
    measure_depths,
)
from copperhead.schematic.recognition.reduction import reduce_elements
from copperhead.schematic.recognition.repeats import APART
from copperhead.schematic.recognition.splitting import split_forked_rails, split_passing_lines
from copperhead.schematic.recognition.supply import SupplyLine, trace_supply
from copperhead.schematic.weights import SchematicWeights


class _TracedUnits(NamedTuple):
    singles: list[Element]  # one for each unit
    supply: SupplyLine


class RecognisedGroup(NamedTuple):
    clusters: list[Cluster]  # in reading order
    context: DrawingContext
    flags: list[DrawnNet]  # the nets whose power flags stand in this group
    pin_counts: Counter[str]  # of each net
    bundles: Bundles
    repeats: tuple[list[Repeat], ...] = ()  # each list makes one array


class Repeat(NamedTuple):
    """A circuit that is drawn once, and then copied."""

    prototype: RecognisedGroup
    copies: list[Copy]


def recognise_group(
    circuit: Circuit,
    group: str,
    net_at: dict[Endpoint, DrawnNet],
    order: list[str],
    weights: SchematicWeights,
    arrays: bool = True,
) -> RecognisedGroup:
    """Finds a group's clusters, and all that drawing them needs. Without `arrays`, repeats are among them."""
    units = build_units(circuit, group, net_at, weights)
    apart, order = set_apart(units, circuit, group, order, weights, arrays), [*order, APART]
    rest = _recognise(apart.rest, circuit, group, order, weights)
    repeats = tuple(
        [Repeat(_recognise(own, circuit, APART, order, weights), copies) for own, copies in prototypes]
        for prototypes in apart.repeats
    )
    return rest._replace(
        clusters=rest.clusters + [Cluster([grid], set()) for grid in apart.grids],
        flags=rest.flags + apart.flags,
        pin_counts=Counter(terminal.net.name for unit in units for terminal in unit.terminals),
        repeats=repeats,
    )


def _recognise(
    units: list[Unit], circuit: Circuit, group: str, order: list[str], weights: SchematicWeights
) -> RecognisedGroup:
    parts = _trace_units(units, circuit, group, weights)
    context = _find_flow(circuit, group, order, parts, weights)
    nets = [terminal.net for single in parts.singles for terminal in single.terminals]
    flags = [net for net in dict.fromkeys(nets) if net.flag_group == group]
    clusters = _build_clusters(parts, circuit.serves, context)
    counts = Counter(net.name for net in nets)
    return RecognisedGroup(clusters, context, flags, counts, find_bundles(analyse(circuit)))


def _trace_units(units: list[Unit], circuit: Circuit, group: str, weights: SchematicWeights) -> _TracedUnits:
    split_passing_lines(units, weights)

    def trace() -> _TracedUnits:
        singles: list[Element] = [Single(unit) for unit in units]
        return _TracedUnits(singles, trace_supply(singles, group, analyse(circuit)))

    parts = trace()
    return (
        trace() if split_forked_rails(*parts, circuit.serves) else parts
    )  # a split gives units new terminals


def _find_flow(
    circuit: Circuit, group: str, order: list[str], parts: _TracedUnits, weights: SchematicWeights
) -> DrawingContext:
    singles, supply = parts
    inputs, outputs = find_boundary_nets(singles, group, order, supply)
    upstream = len(outputs) > len(inputs) or (group == order[0] and not inputs)
    hinted = {ref: RIGHT if side == "left" else LEFT for ref, side in circuit.sides.items()}
    return DrawingContext(
        weights,
        carriers=supply.terminals,
        inputs=inputs,
        outputs=outputs,
        depth=measure_depths(singles, inputs, outputs, supply),
        height=estimate_heights(singles),
        posture=estimate_heights(singles, weights.posture_leak),
        facing=find_facings(singles, supply, upstream, inputs, outputs) | hinted,
        hinted=hinted,
    )


def _build_clusters(parts: _TracedUnits, serves: Mapping[str, str], context: DrawingContext) -> list[Cluster]:
    (singles, supply), weights = parts, context.weights
    wirable = find_wirable_terminals(singles) | supply.terminals | supply.shunts
    banked = [each for each in singles if is_decoupling(each) and wirable.isdisjoint(each.terminals)]
    rest = [each for each in singles if each not in banked]
    elements = reduce_elements(rest, supply, context.height, weights)
    wirable |= {terminal for element in elements for terminal in element.joined}
    clusters = find_clusters(elements, wirable, weights.max_cluster_bulk, weights)
    clusters += [Cluster([bank], set()) for bank in build_banks(banked, serves, weights)]
    return sorted(clusters, key=lambda cluster: _rank(cluster, supply, weights))


def _rank(cluster: Cluster, supply: SupplyLine, weights: SchematicWeights) -> tuple[int, int]:
    """Reading order: the supply from its inlet on, circuits from the largest down, what stands by."""
    first = cluster.elements[0]
    refs = [unit.part.ref for element in cluster.elements for unit in element.units]
    stages = [supply.stages[ref] for ref in refs if ref in supply.stages]
    is_supply = 0 in stages or not supply.terminals.isdisjoint(cluster.wired)
    if is_supply and cluster.bulk < weights.max_leading_supply_bulk:
        return 0, min(stages, default=len(supply.stages))
    if any(net.is_wired for element in cluster.elements for net in element.nets) or not first.terminals:
        return (4, 0) if first.roles <= {Role.MECHANICAL} else (1, -cluster.bulk // 4)
    return (3 if isinstance(first, DecouplingBank) else 2), 0
