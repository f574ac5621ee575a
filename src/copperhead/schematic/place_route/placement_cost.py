"""What makes one free place nicer than another: keeping direction, aligned grounds, and twins drawn alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from copperhead.schematic.figures.cells import Cell, Rect, minus, plus
from copperhead.schematic.figures.figure import LabelMark, PowerMark, UnitMark
from copperhead.schematic.figures.shape import Port, Shape
from copperhead.schematic.figures.units import UnitTerminal
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.place_route.placing import CostFunction, ElementPlacement, Numbers
from copperhead.schematic.place_route.problem import TagKind
from copperhead.schematic.place_route.state import LayoutState, WireIsland, measure_extent, trace_straight
from copperhead.schematic.weights import SchematicWeights


class Lookahead(NamedTuple):
    """What will follow an element, and needs room beside it."""

    partners: list[
        tuple[DrawnNet, WireIsland, int]
    ]  # a part of this length will run from its net to that wire
    loads: dict[DrawnNet, int]  # the bulk that will hang from each net that it begins
    behind: int  # the steps that are still wanted along the wire that it hangs from


class _Twin(NamedTuple):
    look: Hashable
    at: Cell


def _get_appearance(shape: Shape) -> Hashable:
    units = (mark for mark in shape.figure.marks if isinstance(mark, UnitMark))
    return tuple((unit.at, unit.orientation, unit.reference, unit.value) for unit in units)


class PlacementCosts:
    def __init__(self, weights: SchematicWeights) -> None:
        self.weights = weights
        self.twins: dict[Hashable, list[_Twin]] = defaultdict(list)
        self.symbols: list[PowerMark] = []
        self.hub_pins: set[UnitTerminal] = set()

    def record(self, element: Element, placement: ElementPlacement) -> None:
        """Remembers a placement, for later ones to match."""
        self.twins[element.kind].append(_Twin(_get_appearance(placement.shape), placement.at))
        self.hub_pins.update(element.terminals if element.is_hub else ())
        marks = (mark for mark in placement.shape.figure.marks if isinstance(mark, PowerMark))
        self.symbols += [mark._replace(at=plus(mark.at, placement.at)) for mark in marks if mark.direction[1]]

    def build_cost(
        self, state: LayoutState, element: Element, stem: WireIsland | None, lookahead: Lookahead
    ) -> CostFunction:
        """Builds the element's cost function. `stem` is the wire that it hangs from, unless it is a chord."""
        weights = state.weights
        twins = [
            twin for twin in self.twins[element.kind] if stem and _is_near(twin.at, stem.port.at, weights)
        ]
        symbols = [mark for mark in self.symbols if not stem or _is_near(mark.at, stem.port.at, weights)]
        served = [
            (net, state.tips[net][-6:]) for net in element.nets if not net.is_rail and state.tips.get(net)
        ]
        inner = {terminal.net for terminal in element.joined}
        served = [
            each for each in served if not (element.is_hub or each[0] in inner or len(element.units) > 4)
        ]
        is_onward = bool(lookahead.loads) or not element.is_passive
        lines = [state.islands[net][0] for net in element.nets if state.islands.get(net)]
        # A resistor is no twin of every other resistor, only of those on the same row of pins.
        strength = (
            1 if len(element.units) > 1 or not element.is_passive or len(twins) > 2 else weights.weak_twin
        )

        def cost(shape: Shape, xs: Numbers, ys: Numbers) -> Numbers:
            total = _score_growth(state.bounds, shape.bounds, xs, ys, weights) + _score_uneven_symbols(
                shape, symbols, ys, weights
            )
            if twins:
                total += (strength * _score_mismatch(shape, twins, xs, ys, weights)).astype(np.int64)
            if stem:
                total += (
                    _score_backtracking(element, shape, stem, xs, weights)
                    + _score_crowding(shape, stem, lookahead, is_onward, xs, weights)
                    + _score_offset(element, shape, stem, twins, xs, ys, weights)
                )
                if element.only_hangs and stem.terminals <= self.hub_pins:
                    total += _score_u_turn(shape, stem, weights)
            elif element.poles:
                total += _score_rung(shape, lines, lookahead.behind > 0, weights)
            for net, tips in (each for each in served if any(port.net is each[0] for port in shape.ports)):
                at = shape.port(net).at
                apart = np.min([abs(xs + at[0] - x) + abs(ys + at[1] - y) for x, y in tips], axis=0)
                total += np.where(apart > weights.sight - 2, weights.out_of_sight, 0)
            for net, island, length in lookahead.partners:
                total += _score_bridge(shape.port(net), island, length, xs, ys, weights)
            return np.asarray(total)

        return cost

    def score_mismatch(self) -> int:
        """Prices the twins that were drawn differently."""
        extra_looks = sum(len({twin.look for twin in twins}) - 1 for twins in self.twins.values() if twins)
        return self.weights.twin_mismatch * extra_looks // 2

    def build_tag_cost(self, state: LayoutState, island: WireIsland, kind: TagKind) -> CostFunction:
        """Builds a tag's cost function. A rail's symbol goes to the far end of its wire."""
        left, _, right, _ = measure_extent([island])
        end = right if island.sense > 0 else left

        def cost(shape: Shape, xs: Numbers, ys: Numbers) -> Numbers:
            short = np.maximum(0, (end - xs) * island.sense)
            faces_back = kind == TagKind.LABEL and shape.ports[0].outward == island.port.outward
            return np.asarray(
                _score_growth(state.bounds, shape.bounds, xs, ys, state.weights)
                + (state.weights.label_facing_back if faces_back else 0)
                + (state.weights.rail_short_of_end if kind == TagKind.RAIL else 0) * short
            )

        return cost


def _is_near(a: Cell, b: Cell, weights: SchematicWeights) -> bool:
    return max(map(abs, minus(a, b))) <= weights.neighbourhood


def _score_mismatch(
    shape: Shape, twins: list[_Twin], xs: Numbers, ys: Numbers, weights: SchematicWeights
) -> Numbers:
    look = _get_appearance(shape)
    alike = [twin.at for twin in twins if twin.look == look]
    in_line = np.zeros(len(xs), bool)
    for x, y in alike[-4:]:
        in_line |= (xs == x) | (ys == y)
    return np.where(in_line, 0, weights.twin_out_of_line + (0 if alike else weights.twin_mismatch))


def _score_uneven_symbols(
    shape: Shape, symbols: list[PowerMark], ys: Numbers, weights: SchematicWeights
) -> Numbers:
    aligned = np.zeros(len(ys), bool)
    for own in (mark for mark in shape.figure.marks if isinstance(mark, PowerMark)):
        for y in {mark.at[1] for mark in symbols if mark.direction == own.direction}:
            aligned |= ys == y - own.at[1]
    return np.where(aligned, 0, weights.uneven_symbols)


def _score_backtracking(
    element: Element, shape: Shape, stem: WireIsland, xs: Numbers, weights: SchematicWeights
) -> Numbers:
    """A line that set out to the right keeps going right."""
    behind = np.maximum(0, (stem.port.at[0] - xs - shape.port(stem.port.net).at[0]) * stem.sense)
    return np.asarray(weights.backward_step * behind + score_reversal(element, shape, stem, weights))


def score_reversal(element: Element, shape: Shape, stem: WireIsland, weights: SchematicWeights) -> int:
    """Prices a shape that sends the line back the way that it came."""
    entry = shape.port(stem.port.net)
    onward = [port.outward[0] for port in shape.ports if port.net is not entry.net and not port.spare]
    if element.poles:
        onward += [mark.direction[0] for mark in shape.figure.marks if isinstance(mark, LabelMark)]
    passable = any(port.spare and port.net is entry.net and port.outward[0] for port in shape.ports)
    turns_back = (entry.outward[0] == stem.sense and not passable) or (
        set(onward) - {0} == {-stem.sense} and not entry.outward[0]
    )
    return weights.reversal if turns_back and (entry.outward[0] or not element.is_stage) else 0


def _score_crowding(
    shape: Shape,
    stem: WireIsland,
    lookahead: Lookahead,
    is_onward: bool,
    xs: Numbers,
    weights: SchematicWeights,
) -> Numbers:
    """What hangs from ports that face back needs room before the element. Any slack is compacted later."""
    back = [lookahead.loads.get(port.net, 0) for port in shape.ports if port.outward[0] == -stem.sense]
    need = min(weights.max_room, max(weights.room_per_part * sum(back), lookahead.behind if is_onward else 0))
    edge = shape.bounds[0] if stem.sense > 0 else shape.bounds[2]
    end = trace_straight(stem, stem.port.at, (stem.sense, 0))[-1][0]
    return np.maximum(0, need - (xs + edge - end) * stem.sense) * (weights.crowding if need else 0)


def _score_offset(
    element: Element,
    shape: Shape,
    stem: WireIsland,
    twins: list[_Twin],
    xs: Numbers,
    ys: Numbers,
    weights: SchematicWeights,
) -> Numbers:
    """A flat part or a divider's tap is in the line. A shunt is on its proper side, close by or in a row."""
    entry = shape.port(stem.port.net)
    if not stem.port.outward[0]:
        return np.zeros_like(ys)
    is_tap = entry.net in {port.net for port in shape.ports if port.spare and port.outward[0]}
    if is_tap or (element.poles and entry.outward[0]):
        return np.where(ys + entry.at[1] == stem.port.at[1], 0, weights.off_line)
    drop = (stem.port.at[1] - ys - entry.at[1]) * entry.outward[1]
    in_row = np.isin(ys, [twin.at[1] for twin in twins])
    cost = np.where(drop < 0, weights.shunt_wrong_side, 0) + np.where(
        in_row, 0, weights.shunt_offset * abs(drop) + weights.shunt_out_of_row * bool(twins)
    )
    if stem.is_lane:
        end = trace_straight(stem, stem.port.at, stem.port.outward)[-1]
        cost += np.where((xs + entry.at[0] - end[0]) * stem.sense >= 0, weights.off_line, 0)
    return np.asarray(cost)


def _score_u_turn(shape: Shape, stem: WireIsland, weights: SchematicWeights) -> int:
    """A shunt on a chip's top or bottom pin lies flat, if its wire would have to loop for it to stand."""
    way = stem.port.outward
    return weights.horizontal_shunt if way[1] and shape.port(stem.port.net).outward == way else 0


def _score_rung(shape: Shape, lines: list[WireIsland], goes_on: bool, weights: SchematicWeights) -> int:
    """Between two lines that run side by side, a part stands vertical and leaves both free to go on."""
    ways = {island.port.outward for island in lines}
    if len(lines) != 2 or len(ways) != 1 or not ways.pop()[0]:
        return 0
    return -weights.rung if shape.ports[0].outward[1] else weights.rung if goes_on else 0


def _score_bridge(
    port: Port, island: WireIsland, length: int, xs: Numbers, ys: Numbers, weights: SchematicWeights
) -> Numbers:
    """Near enough to the wire that a chord will come from, with room for the chord in between."""
    xs, ys = xs + port.at[0], ys + port.at[1]
    start = trace_straight(island, island.port.at, island.port.outward)[-1]
    if port.outward[0] and port.outward[0] == -island.port.outward[0]:
        gap = (start[0] - xs) * port.outward[0]
        return np.asarray(
            weights.crowding * np.maximum(0, length + 6 - gap) + weights.wire // 2 * abs(ys - start[1])
        )
    return weights.wire // 5 * abs(_measure_distance(measure_extent([island]), xs, ys) - length)


def _measure_distance(rect: Rect, xs: Numbers, ys: Numbers) -> Numbers:
    apart: Numbers = abs(xs - xs.clip(rect[0], rect[2])) + abs(ys - ys.clip(rect[1], rect[3]))
    return apart


def _score_growth(
    outline: Rect | None, added: Rect, xs: Numbers, ys: Numbers, weights: SchematicWeights
) -> Numbers:
    left, top, right, bottom = outline or added
    wider = np.maximum(left - added[0] - xs, 0) + np.maximum(xs + added[2] - right, 0)
    higher = np.maximum(top - added[1] - ys, 0) + np.maximum(ys + added[3] - bottom, 0)
    cost: Numbers = weights.growth * (wider + higher)
    return cost
