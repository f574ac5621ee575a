"""Proximities that come from the constraints, and from how a board is held and read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations, product

from copperhead.board.placement.model.netlist import PadNetlist
from copperhead.board.placement.model.part_classes import (
    find_key_cap,
    is_display,
    is_knob,
    is_led,
    is_mounting_hole,
)
from copperhead.board.placement.model.problem import (
    BOARD,
    BODY_CENTRE,
    BOTTOM_RIGHT,
    TOP_LEFT,
    PartPoint,
    Proximity,
    Relation,
)
from copperhead.board.placement.model.region import PlacementRegion
from copperhead.board.placement.planning.array_detection import PartArray
from copperhead.board.placement.planning.edges import EdgeSlot
from copperhead.board.placement.weights import PlacementWeights
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.intent.layout_schema import LayoutIntent, Near

_NEAR_EDGE = 4.0  # mm
_SPARE = 0.1  # mm by which a constraint is bettered, so that rounding cannot break it


def build_required_proximities(
    constraints: LayoutIntent, netlist: PadNetlist, weight: float
) -> list[Proximity]:
    """Converts the `near`, `apart` and `beside` constraints."""
    found = [proximity for near in constraints.near for proximity in _convert_near(near, netlist, weight)]
    for apart in constraints.apart:
        a, b = map(PartPoint, apart.parts)
        found.append(Proximity(a, b, weight, Relation.BEYOND, apart.distance + 5 * _SPARE, required=True))
    for beside in constraints.beside:
        relation = Relation.LEFT_OF if beside.side in ("left", "right") else Relation.ABOVE
        share = weight / len(beside.parts) / len(beside.of) ** 0.5
        for pair in product(beside.parts, beside.of):
            first, second = pair if beside.side in ("left", "top") else pair[::-1]
            a, b = PartPoint(first, BOTTOM_RIGHT), PartPoint(second, TOP_LEFT)
            found.append(Proximity(a, b, share, relation, _SPARE, required=True))
    return [each for each in found if each.a.ref in netlist.geometry and each.b.ref in netlist.geometry]


def _convert_near(near: Near, netlist: PadNetlist, weight: float) -> Iterator[Proximity]:
    ref, _, name = near.pin.partition(".")
    if ref not in netlist.geometry or near.part not in netlist.geometry:
        return
    part = netlist.circuit.part.get(ref)
    named = {pin.number for pin in part.symbol.pins if pin.name == name} if part else set()
    pads, own = netlist.geometry[ref].pads, netlist.geometry[near.part].pads
    for numbers in ({name}, named):
        for index in (index for index, pad in enumerate(pads) if pad.number in numbers and own):
            mate = next((place for place, pad in enumerate(own) if pad.net == pads[index].net), 0)
            a, b = PartPoint(near.part, mate), PartPoint(ref, index)
            yield Proximity(a, b, weight, distance=near.within - _SPARE, required=True)
            return


def pull_home(region: PlacementRegion, weight: float) -> Iterator[Proximity]:
    """Draws each part that has a home toward it, along each axis."""
    corner = PartPoint(BOARD, TOP_LEFT)
    for ref, home in region.homes.items():
        for axis, relation in enumerate((Relation.LEFT_OF, Relation.ABOVE)):
            offset = round(home[axis] - region.origin[axis], 2)
            yield Proximity(corner, PartPoint(ref), weight, relation, offset)
            yield Proximity(PartPoint(ref), corner, weight, relation, -offset)


def build_ergonomic_proximities(
    netlist: PadNetlist, arrays: list[PartArray], slots: Mapping[str, EdgeSlot], weights: PlacementWeights
) -> Iterator[Proximity]:
    """Draws what is looked at to the top and what is pressed to the bottom, both in the middle."""
    displays = [ref for ref in netlist.refs if is_display(ref, netlist)]
    rows = [next(iter(array.cells)) for array in arrays if array.visible and len(array.cells) > 2]
    pressed = [ref for ref in rows if netlist.role[ref] == Role.SWITCH]
    keyboard = any(find_key_cap(ref, netlist) for ref in pressed)
    for ref in dict.fromkeys(displays[:1] + rows):
        top, bottom = PartPoint(ref, TOP_LEFT), PartPoint(ref, BOTTOM_RIGHT)
        yield Proximity(PartPoint(ref, BODY_CENTRE), PartPoint(BOARD), weights.centring_pull, Relation.SAME_X)
        if ref in pressed:
            yield Proximity(PartPoint(BOARD, BOTTOM_RIGHT), bottom, weights.bottom_pull, Relation.ABOVE)
        elif not (is_led(ref, netlist) and (keyboard or displays)):
            yield Proximity(top, PartPoint(BOARD, TOP_LEFT), weights.top_pull, Relation.ABOVE, -3.0)
        elif keyboard:
            keys = PartPoint(pressed[0], TOP_LEFT)
            yield Proximity(keys, bottom, weights.keyboard_led_pull, Relation.ABOVE, -4.0)
    yield from _pull_to_sides(netlist, slots, keyboard, weights)
    for ref, slot in slots.items():
        if slot.opening:
            pull = weights.usb_centring_pull if netlist.says(ref, "usb") else weights.edge_centring_pull
            yield Proximity(PartPoint(ref, BODY_CENTRE), PartPoint(BOARD), pull, Relation.IN_LINE)
    marks = [ref for ref in netlist.refs if netlist.says(ref, "fiducial") or is_mounting_hole(ref, netlist)]
    for a, b in combinations([ref for ref in marks if not netlist.pins[ref]][:12], 2):
        if netlist.geometry[a].footprint.fp_id == netlist.geometry[b].footprint.fp_id:
            yield Proximity(
                PartPoint(a), PartPoint(b), weights.spread_push, Relation.BEYOND, weights.spread_distance
            )


def _pull_to_sides(
    netlist: PadNetlist, slots: Mapping[str, EdgeSlot], keyboard: bool, weights: PlacementWeights
) -> Iterator[Proximity]:
    left, right = PartPoint(BOARD, TOP_LEFT), PartPoint(BOARD, BOTTOM_RIGHT)
    is_left_free = not any([*slot.edges] == ["left"] for slot in slots.values())
    for ref in (ref for ref in netlist.refs if ref not in slots):
        if is_left_free and netlist.says(ref, "microphone"):
            own = PartPoint(ref, TOP_LEFT)
            yield Proximity(own, left, weights.microphone_pull, Relation.LEFT_OF, -_NEAR_EDGE)
        elif keyboard and is_knob(ref, netlist):
            own = PartPoint(ref, BOTTOM_RIGHT)
            yield Proximity(right, own, weights.knob_side_pull, Relation.LEFT_OF, -2 * _NEAR_EDGE)
