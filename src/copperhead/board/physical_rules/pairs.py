"""Whether the two tracks of a differential pair run together, are equally long and change layers together.

Skew runs from the connector, or the first part on both nets, to the furthest one, without stubs.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from copperhead.board.geometry.measures import format_net
from copperhead.board.geometry.track_lengths import TrackGraph
from copperhead.board.physical_rules.reporting import (
    Measurement,
    Outcome,
    Shortfall,
    Unmeasured,
    format_place,
)
from copperhead.board.physical_rules.specimen import Specimen
from copperhead.board.physics.drawn_lines import DrawnLine
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.skew_limits import find_skew_limit
from copperhead.geometry import Point
from copperhead.kicad.pcb.items import BoardPad, PlacedFootprint, Via
from copperhead.words import join_and, pluralise

COUPLING, SKEW = "coupling", "skew"

_COUPLED_GAP = 0.35  # mm within which tracks count as side by side, unless their class asks for more
_MOST_UNCOUPLED = 9.0  # mm that the pads of a socket, a suppressor and a chip may hold apart
_VIA_REACH = 2.0  # mm from a via to its partner

_Ends = tuple[list[BoardPad], list[BoardPad]]  # a part's pads on the positive and the negative net


def check_pairs(specimen: Specimen) -> Iterator[Outcome]:
    """Measures each pair's uncoupled length, then its skew and its vias from end to end."""
    for pair in specimen.pairs:
        plus, minus = map(specimen.read_line, pair)
        if plus is None or minus is None:
            yield Unmeasured(COUPLING, name_line(pair), "it is not routed")
            continue
        yield _judge_coupling(specimen, pair, plus, minus)
        if pair[0] not in specimen.slow_nets:
            yield _judge_skew(specimen, pair, plus, minus)


def name_line(nets: Sequence[str]) -> str:
    """Names a net or a pair."""
    return join_and([format_net(net) for net in nets])


def find_coupled_gap(specimen: Specimen, net: str) -> float:
    """Gives the widest gap at which a pair's tracks count as side by side."""
    return max(_COUPLED_GAP, 1.5 * specimen.rules.class_of(net).diff_pair_gap)


def _judge_coupling(
    specimen: Specimen, pair: tuple[str, str], plus: DrawnLine, minus: DrawnLine
) -> Measurement:
    gaps = plus.measure_gaps(minus)[0] * plus.in_open
    loose = float(plus.length[gaps > find_coupled_gap(specimen, pair[0])].sum())
    length, at = float(plus.length.sum()), plus.locate(int(gaps.argmax()))
    text = f"{name_line(pair)} run apart for {loose:.1f} of {length:.1f} mm."
    advice = f"They are furthest apart {format_place(at)}. Route them as a pair."
    shortfall = Shortfall("uncoupled-pair", advice) if loose > _MOST_UNCOUPLED else None
    return Measurement(
        COUPLING, name_line(pair), text, {"length": length, "uncoupled": loose}, (), at, shortfall
    )


def _judge_skew(specimen: Specimen, pair: tuple[str, str], plus: DrawnLine, minus: DrawnLine) -> Outcome:
    ends = _list_ends(specimen, pair)
    if len(ends) < 2:
        return Unmeasured(SKEW, name_line(pair), "its two ends cannot be told")
    (start, first), *others = ends.items()
    graphs = [TrackGraph(specimen.board, net) for net in pair]
    ways = {
        ref: [way for each in zip(graphs, first, pads, strict=True) if (way := TrackGraph.find_way(*each))]
        for ref, pads in others
    }
    if any(len(both) < 2 for both in ways.values()):
        return Unmeasured(SKEW, name_line(pair), "its tracks do not reach from end to end")
    end = max(ways, key=lambda ref: sum(way.length for way in ways[ref]))
    (one, *_, its_vias), (other, *_, others_vias) = ways[end]
    lone = [*_find_lone(its_vias, minus.vias), *_find_lone(others_vias, plus.vias)]
    skew, at = abs(one - other), lone[0] if lone else ends[end][0][0].at
    text = f"From {start} to {end}, {name_line(pair)} are {one:.1f} and {other:.1f} mm long"
    text += f", with {pluralise(len(lone), 'unpaired via')}." if lone else "."
    shortfall = None
    if lone:  # which causes skew too
        shortfall = Shortfall("unpaired-via", f"Change layers side by side; one via is {format_place(at)}.")
    elif skew > (limit := find_skew_limit(pair[:1], specimen.board)).mm:
        shortfall = Shortfall(
            "pair-skew", f"Lengthen the shorter to within {limit.mm:g} mm, as for {limit.name}."
        )
    figures = {"skew": skew, "unpairedVias": len(lone)}
    return Measurement(SKEW, name_line(pair), text, figures, (start, end), at, shortfall)


def _find_lone(vias: list[Via], partners: list[Point]) -> list[Point]:
    return [via.at for via in vias if all(math.dist(via.at, other) > _VIA_REACH for other in partners)]


def _list_ends(specimen: Specimen, pair: tuple[str, str]) -> dict[str, _Ends]:
    """Lists the parts on both nets, connectors first. Two like parts, one on each net, count as one end."""
    found = {
        part.ref: (_list_pads(part, pair[0]), _list_pads(part, pair[1]))
        for part in sorted(
            specimen.parts.values(), key=lambda it: specimen.get_role(it.ref) != Role.CONNECTOR
        )
    }
    ends = {ref: pads for ref, pads in found.items() if all(pads)}
    on_plus, on_minus = ([ref for ref in found if found[ref][n] and ref not in ends] for n in (0, 1))
    for ref in on_plus:
        part = specimen.parts[ref]
        twins = [it for it in map(specimen.parts.__getitem__, on_minus) if it.value == part.value]
        if twin := min(twins, key=lambda it: math.dist(it.pose.at, part.pose.at), default=None):
            ends[ref] = found[ref][0], found[twin.ref][1]
    return ends


def _list_pads(part: PlacedFootprint, net: str) -> list[BoardPad]:
    return [pad for pad in part.pads if pad.net == net and pad.copper_layers and pad.type != "np_thru_hole"]
