"""Has the schematic engine draw new parts, in several ways, with an open end for each outside net."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from copperhead.design.circuit import Circuit, Endpoint, Part
from copperhead.geometry import LEFT, RIGHT, Direction
from copperhead.schematic.figures.cells import Cell
from copperhead.schematic.figures.figure import Figure, LabelMark, PowerMark, UnitMark, Wire
from copperhead.schematic.figures.shape import DrawingContext
from copperhead.schematic.nets.net_styles import DrawnNet, classify_nets
from copperhead.schematic.pages.packing import measure_room
from copperhead.schematic.pages.paper import USUAL
from copperhead.schematic.place_route.drafter import plan_jobs
from copperhead.schematic.recognition.clusters import Cluster
from copperhead.schematic.recognition.group import RecognisedGroup, recognise_group
from copperhead.schematic.weights import SchematicWeights

_NEW, _REST = "new", "rest"
_UnitKey = tuple[str, int]


class OpenEnd(NamedTuple):
    net: str
    at: Cell
    outward: Direction


@dataclass(frozen=True)
class Sketch:
    units: tuple[UnitMark, ...]
    wires: tuple[Wire, ...]
    ends: tuple[OpenEnd, ...]
    cost: int


def sketch_parts(
    circuit: Circuit, parts: Sequence[Part], units: Set[_UnitKey], weights: SchematicWeights
) -> Iterator[list[Sketch]]:
    """Yields the ways to draw each small circuit that the `units` of these parts make."""
    pins = {
        Endpoint(part.ref, pin.number)
        for part in parts
        for unit in part.symbol.units
        for pin in part.symbol.unit_pins(unit)
        if (part.ref, unit) in units
    }
    nets = [
        replace(net, pins=own) for net in circuit.nets if (own := tuple(filter(pins.__contains__, net.pins)))
    ]
    alone = replace(
        circuit,
        parts=tuple(replace(part, group=_NEW) for part in parts),
        nets=tuple(nets),
        groups=(_NEW,),
        group_order=(),
        serves={},
    )
    leaving = {net.name for net in nets if net.pins != circuit.net[net.name].pins}
    group = recognise_group(
        alone, _NEW, _lead_out(classify_nets(alone, weights), leaving), [_REST, _NEW], weights, arrays=False
    )
    for cluster in group.clusters:
        if any((unit.part.ref, unit.number) in units for each in cluster.elements for unit in each.units):
            yield from _sketch_cluster(group, cluster, leaving)


def _lead_out(net_at: Mapping[Endpoint, DrawnNet], leaving: Set[str]) -> dict[Endpoint, DrawnNet]:
    changed = {
        net: replace(net, named=True, is_local_supply=False, groups=frozenset((_NEW, _REST)), flag_group=None)
        if net.name in leaving
        else replace(net, flag_group=None)
        for net in net_at.values()
    }
    return {pin: changed[net] for pin, net in net_at.items()}


def _sketch_cluster(group: RecognisedGroup, cluster: Cluster, leaving: Set[str]) -> Iterator[list[Sketch]]:
    element = cluster.elements[0]
    if len(cluster.elements) == 1 and not element.is_hub and not element.joined:
        context = replace(group.context, wired={each for each in element.terminals if each.net.is_wired})
        if shapes := element.draw_shapes(context):
            yield [
                _to_sketch(
                    shape.figure,
                    [OpenEnd(p.net.name, p.at, p.outward) for p in shape.ports if not p.spare],
                    shape.cost,
                )
                for shape in shapes
            ]
            return
    ways = [_draw(group, cluster, context) for context in _list_flows(group, cluster, leaving)]
    if all(len(figures) == 1 for figures in ways):
        yield [_to_sketch(figures[0], [], 0) for figures in ways]
    else:
        yield from ([_to_sketch(figure, [], 0)] for figure in ways[0])


def _list_flows(group: RecognisedGroup, cluster: Cluster, leaving: Set[str]) -> Iterator[DrawingContext]:
    """As the engine would have it, and then with the rest of the circuit on the left, and on the right."""
    context = group.context
    yield context
    nets = {
        net for element in cluster.elements for net in element.nets if net.name in leaving and net.is_wired
    }
    if nets and cluster.bulk <= context.weights.max_leading_supply_bulk:
        refs = [unit.part.ref for element in cluster.elements for unit in element.units]
        yield replace(
            context, inputs=nets, outputs=set(), facing={**dict.fromkeys(refs, LEFT), **context.hinted}
        )
        yield replace(
            context, inputs=set(), outputs=nets, facing={**dict.fromkeys(refs, RIGHT), **context.hinted}
        )


def _draw(group: RecognisedGroup, cluster: Cluster, context: DrawingContext) -> list[Figure]:
    jobs = plan_jobs(group._replace(clusters=[cluster], context=context), measure_room(USUAL[-1]))
    return [block.figure for job in jobs for block in job.draw()]


def _to_sketch(figure: Figure, ports: list[OpenEnd], cost: int) -> Sketch:
    names = [mark for mark in figure.marks if isinstance(mark, LabelMark | PowerMark)]
    ends = [*ports, *(OpenEnd(mark.net, mark.at, mark.direction) for mark in names)]
    units = tuple(mark for mark in figure.marks if isinstance(mark, UnitMark))
    return Sketch(units, tuple(figure.wires), tuple(ends), cost)
