"""Turns arrangements into macros, with every variant that the search may give them.

Ensures: each part is in exactly one macro. A part with an opening has no variant but those at an edge, facing
out. Mounting holes stand in the corners, alike.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import shapely
from shapely.ops import nearest_points

from copperhead.board.geometry import fiducials
from copperhead.board.placement.model.boxes import transform_box
from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.problem import HEADER_PITCH, Align, Macro, Member, Variant
from copperhead.board.placement.model.region import PlacementRegion
from copperhead.board.placement.planning.edges import EDGES, EdgeSlot
from copperhead.board.placement.planning.macros import Arrangement, arrange_part, turn_member
from copperhead.board.placement.weights import PlacementWeights
from copperhead.geometry import Box, Point, merge_boxes
from copperhead.kicad.pcb.items import Pose

_LOW, _MID, _HIGH = Align.LOW_EDGE, Align.MIDDLE, Align.HIGH_EDGE
_HOLE_PLACES = (
    *((_LOW, _LOW), (_HIGH, _LOW), (_LOW, _HIGH), (_HIGH, _HIGH)),
    *((_MID, _LOW), (_MID, _HIGH), (_LOW, _MID), (_HIGH, _MID)),
)


def build_fixed_macro(ref: str, netlist: PadNetlist) -> Macro:
    """Builds the macro of a part that is already where it stays."""
    x, y = netlist.geometry[ref].anchor
    return Macro((Variant((Member(ref, Pose((-x, -y))),), aligns=(Align.AT, Align.AT), insets=(x, y)),))


def build_free_macro(arrangement: Arrangement, behind: Arrangement | None = None) -> Macro:
    """Builds a macro that may stand anywhere. `behind` is the same part on the back, if it may go there."""
    variants = list(_list_variants(arrangement))
    if behind:
        variants += [replace(s, style=s.style + len(variants)) for s in _list_variants(behind)]
    return Macro(tuple(variants))


def _list_variants(arrangement: Arrangement) -> Iterator[Variant]:
    for style, members in enumerate(arrangement.styles):
        for turn, cost in arrangement.turns.items():
            own = tuple(turn_member(member, turn) for member in members)
            yield Variant(own, turn, style, cost, cover=arrangement.cover)


def align_to_edge(
    variant: Variant, edge: str, inset: float, cost: float, paired: float | None = None
) -> Variant:
    """Holds a variant's origin `inset` inside an edge. `paired` is its offset from the edge's middle."""
    low = edge in ("left", "top")
    across = (Align.LOW_EDGE if low else Align.HIGH_EDGE, inset)
    along = (Align.FREE, 0.0)
    if paired is not None:
        across, along = (Align.LOW_ROW if low else Align.HIGH_ROW, inset), (Align.MIDDLE, paired)
    x, y = (across, along) if edge in ("left", "right") else (along, across)
    style = 4 * variant.style + (EDGES.index(edge) - variant.turn // 90) % 4
    return replace(variant, style=style, cost=variant.cost + cost, aligns=(x[0], y[0]), insets=(x[1], y[1]))


def build_mating_macro(ref: str, slot: EdgeSlot, netlist: PadNetlist, weights: PlacementWeights) -> Macro:
    """Builds a macro that opens outward at an edge."""
    assert slot.opening
    arrangement = arrange_part(ref, netlist, weights, slot.opening.angle)
    inward = [style for style in arrangement.styles if not style[0].label or style[0].label.top < 0]
    arrangement = Arrangement(tuple(inward), {90 * EDGES.index(edge): 0.0 for edge in slot.edges})
    inset = slot.opening.edge + inward[0][0].pose.at[1]
    edges = ((variant, EDGES[variant.turn // 90]) for variant in _list_variants(arrangement))
    return Macro(tuple(align_to_edge(variant, edge, inset, slot.edges[edge]) for variant, edge in edges))


def build_edge_macro(
    arrangement: Arrangement, slot: EdgeSlot, netlist: PadNetlist, region: PlacementRegion
) -> Macro:
    """Builds a macro that stands just inside an edge, along it if it may turn."""
    variants = []
    for variant in _list_variants(arrangement):
        boxes = [transform_box(netlist.geometry[m.ref].extent, m.pose) for m in variant.members]
        box = merge_boxes([*boxes, variant.cover] if variant.cover else boxes)
        for edge, cost in slot.edges.items():
            along, across = (box.height, box.width) if edge in ("left", "right") else (box.width, box.height)
            if along < across - 1 and len(arrangement.turns) > 1:
                continue
            reach = measure_reach(box, edge)
            if slot.paired:
                variants.append(_align_header(variant, edge, reach + 0.1, netlist))
            else:
                variants.append(align_to_edge(variant, edge, math.ceil(2 * (reach + region.rim)) / 2, cost))
    return Macro(tuple(variants))


def measure_reach(box: Box, edge: str) -> float:
    """Measures how far a box reaches from the origin toward an edge."""
    return {"left": -box.left, "top": -box.top, "right": box.right, "bottom": box.bottom}[edge]


def _align_header(variant: Variant, edge: str, inset: float, netlist: PadNetlist) -> Variant:
    """Puts its first pad at the origin across the edge, and half a pitch off the grid's middle along it."""
    member = variant.members[0]
    part = netlist.geometry[member.ref]
    pads = transform_box(Box.around(pad.at for pad in part.pads), member.pose)
    upright = edge in ("left", "right")
    start, length = (pads.top, pads.height) if upright else (pads.left, pads.width)
    offset = -HEADER_PITCH * (round(length / HEADER_PITCH) // 2 + 0.5) - start
    outer = {"left": pads.left, "top": pads.top, "right": pads.right, "bottom": pads.bottom}[edge]
    members = (turn_member(member, 0, (-outer, 0) if upright else (0, -outer)),)
    return align_to_edge(replace(variant, members=members), edge, inset - abs(outer), 0.0, offset)


def build_hole_macros(
    holes: list[str],
    netlist: PadNetlist,
    region: PlacementRegion,
    taken: list[Box],
    weights: PlacementWeights,
) -> Mapping[str, Macro]:
    """Puts holes in the corners that `taken` leaves free. Those that find none are left out."""
    radius = max((netlist.geometry[ref].box.width / 2 for ref in holes), default=0)
    inset = math.ceil(2 * (radius + 0.3)) / 2
    places = [_HOLE_PLACES[0], _HOLE_PLACES[3]] if len(holes) == 2 and not taken else list(_HOLE_PLACES)
    if region.outline is None:
        blocked = any(box.overlaps(Box(0, 0, 2 * inset, 2 * inset)) for box in taken)
        stands = [(aligns, _insets(aligns, inset)) for aligns in places[blocked:]]
    else:
        points = _find_corners(places, inset, region, taken)
        stands = [((Align.AT, Align.AT), point) for point in points]
    return {
        ref: Macro(
            tuple(
                replace(s, aligns=aligns, insets=at)
                for s in _list_variants(arrange_part(ref, netlist, weights))
                if not s.turn
            )
        )
        for ref, (aligns, at) in zip(holes, stands, strict=False)
    }


def build_fiducial_macros(
    marks: list[str], holes: list[str], netlist: PadNetlist, weights: PlacementWeights
) -> Mapping[str, Macro]:
    """Puts fiducials at three corners, beside any holes. Each may slide along either edge, at a cost."""
    inset = math.ceil(2 * fiducials.EDGE_DISTANCE) / 2
    past = max((netlist.geometry[ref].box.width + 2.5 for ref in holes), default=inset)
    macros = {}
    for index, ref in enumerate(marks):
        corner = index % fiducials.COUNT
        # The last is opposite the second, and must not mirror it.
        start = math.ceil(past) + (1.5 * fiducials.ASYMMETRY if corner == 2 else 0)
        own = next(it for it in _list_variants(arrange_part(ref, netlist, weights)) if not it.turn)
        slides = [
            (slide, at) for slide in (0, 3, 6) for at in ((start + slide, inset), (inset, start + slide))
        ]
        macros[ref] = Macro(
            tuple(
                replace(own, style=style, cost=slide, aligns=_HOLE_PLACES[corner], insets=at)
                for style, (slide, at) in enumerate(slides)
            )
        )
    return macros


def _insets(aligns: tuple[Align, Align], inset: float) -> Point:
    return 0.0 if aligns[0] == _MID else inset, 0.0 if aligns[1] == _MID else inset


def _find_corners(
    places: list[tuple[Align, Align]], inset: float, region: PlacementRegion, taken: list[Box]
) -> Iterator[Point]:
    assert region.outline
    room = region.outline.buffer(-inset, join_style="mitre")
    for aligns in places:
        x, y = (
            {_LOW: 0, _MID: 0.5, _HIGH: 1}[align] * span
            for align, span in zip(aligns, region.most, strict=True)
        )
        if room:
            point = nearest_points(room, shapely.Point(x, y))[0]
            box = Box.around([(round(point.x, 2), round(point.y, 2))]).grown(inset - 0.3)
            if not any(box.overlaps(other) for other in taken):
                taken = [*taken, box]
                yield box.centre
