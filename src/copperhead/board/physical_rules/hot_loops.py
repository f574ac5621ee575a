"""The area that a switched current encloses on its way through the real copper, and the vias in it.

The loop takes the shortest way from pad to pad, and runs straight inside a part.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import shapely

from copperhead.board.geometry.measures import find_occupied_area, format_net
from copperhead.board.physical_rules.reporting import (
    Measurement,
    Outcome,
    Shortfall,
    Unmeasured,
    format_place,
)
from copperhead.board.physical_rules.specimen import Specimen
from copperhead.board.physics.conduction import NotMeasured
from copperhead.board.physics.ways import Way
from copperhead.design.circuit import Endpoint
from copperhead.design.demands.model import HotLoop
from copperhead.geometry import Point
from copperhead.words import join_and, pluralise

TOPIC, SWITCH_NODE = "hot loop", "switch node"

_SMALL_LOOP = 25.0  # mm². Larger parts may enclose as much as they cover.
_THIN_DIELECTRIC = 0.3  # mm: a return on a plane so close is as good as one on the same layer
_MOST_CAPACITORS = 8


class _Loop(NamedTuple):
    area: float
    capacitor: str
    vias: tuple[Point, ...]
    depth: float  # between its highest and its lowest layer
    at: Point


def check_hot_loops(specimen: Specimen) -> Iterator[Outcome]:
    """Measures each loop through the capacitor that makes it smallest."""
    for loop in specimen.demands.hot_loops:
        switches = list(dict.fromkeys(pin.ref for enters, leaves in loop.parts for pin in (*enters, *leaves)))
        traced = []
        for capacitor in loop.capacitors[:_MOST_CAPACITORS]:
            with suppress(NotMeasured):
                traced.append(_trace(specimen, loop, capacitor))
        if traced:
            yield _judge(specimen, switches, min(traced))
        else:
            yield Unmeasured(TOPIC, join_and(switches), "no routed capacitor closes it")
        if loop.kind != "bridge" and traced and switches:
            yield _judge_switch_node(specimen, loop, switches[0], min(traced).at)


def _trace(specimen: Specimen, loop: HotLoop, capacitor: str) -> _Loop:
    stops = [
        specimen.list_pins(capacitor, loop.supply),
        *(pins for part in loop.parts for pins in part),
        specimen.list_pins(capacitor, loop.returns),
    ]
    ways = [_find_way(specimen, *leg) for leg in zip(stops[::2], stops[1::2], strict=True)]
    points = np.concatenate([way.points for way in ways])
    ring = np.r_[points, points[:1]]
    # Crossings do not cancel here: each lobe radiates near by.
    lobes = shapely.polygonize(shapely.get_parts(shapely.node(shapely.LineString(ring[:, :2]))))
    gaps = [each.thickness for each in specimen.copper.stackup.dielectrics]
    depths = np.cumsum([0, *gaps])[ring[:, 2].astype(int)]
    # Seen from the side, a stretch on another layer than the capacitor's encloses an area too.
    side = len(gaps) if specimen.parts[capacitor].pose.back else 0
    below = abs(depths - sum(gaps[:side]))
    upright = float(np.linalg.norm(np.diff(ring[:, :2], axis=0), axis=1) @ np.minimum(below[1:], below[:-1]))
    x, y = ring[:, :2].mean(axis=0).round(2).tolist()
    vias = tuple(via for way in ways for via in way.vias)
    return _Loop(
        float(np.hypot(shapely.area(lobes), upright)), capacitor, vias, float(np.ptp(depths)), (x, y)
    )


def _find_way(specimen: Specimen, start: Sequence[Endpoint], end: Sequence[Endpoint]) -> Way:
    source, sink = specimen.copper.find_pads(start), specimen.copper.find_pads(end)
    return specimen.copper.mesh_net([*source, *sink]).find_way(source, sink)


def _judge(specimen: Specimen, switches: list[str], found: _Loop) -> Measurement:
    refs = (*switches, found.capacitor)
    limit = max(_SMALL_LOOP, sum(find_occupied_area(specimen.parts[ref]).area for ref in refs))
    vias = _count_vias(found.vias)
    text = f"The loop through {join_and(refs)} encloses {found.area:.0f} mm² and passes {vias}."
    shortfall = None
    if found.area > limit:
        advice = f"Above {limit:.0f} mm² it rings and radiates more than it need. Move these parts together."
        shortfall = Shortfall("large-hot-loop", advice)
    elif found.vias and found.depth > _THIN_DIELECTRIC:
        advice = f"Join these parts on one layer; the first via is {format_place(found.vias[0])}."
        shortfall = Shortfall("hot-loop-vias", advice)
    figures = {"area": found.area, "limit": limit, "vias": len(found.vias)}
    return Measurement(TOPIC, " ".join(switches), text, figures, refs, found.at, shortfall)


def _count_vias(vias: Sequence[Point]) -> str:
    return pluralise(len(vias), "via") if vias else "no via"


def _judge_switch_node(specimen: Specimen, loop: HotLoop, switch: str, at: Point) -> Measurement:
    net = specimen.board_net.get(loop.switch_node, loop.switch_node)
    vias = sorted(via.at for via in specimen.board.vias if via.net == net)
    refs = tuple(filter(None, (switch, loop.inductor)))
    text = f"{format_net(net)}, between {join_and(refs)}, has {_count_vias(vias)}."
    shortfall = None
    if vias:
        advice = "Its edges then couple into other layers. Keep it on the layer of its parts."
        shortfall, at = Shortfall("switch-node-via", advice), vias[0]
    return Measurement(SWITCH_NODE, " ".join(refs), text, {"vias": len(vias)}, refs, at, shortfall)
