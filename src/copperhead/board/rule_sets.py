"""The rules that a new board is drawn under. Lengths are in mm; docs/board.md says where they come from."""

from __future__ import annotations

from dataclasses import replace

from copperhead.design.layout import LayoutIntent, RuleSet
from copperhead.kicad.board_items import Board
from copperhead.kicad.board_rules import DEFAULT_CLASS, Limits, NetClass, Rules

SMALLEST_DRILL = 0.2
CHEAP_DRILL = 0.3  # fabs charge more for smaller holes
_LEAST_TO_EDGE = 0.2  # the cutter wanders, and would bare the copper

# The narrowest pad on a board, and the track and clearance that are then sturdier at no cost in room.
_ROOMY = ((1.0, 0.4, 0.25), (0.5, 0.25, 0.2))


def _rule_set(
    least: float, gap: float, track: float, via: tuple[float, float], margins: tuple[float, float]
) -> Rules:
    limits = Limits(
        min_clearance=least,
        min_track_width=least,
        min_via_diameter=via[0],
        min_through_hole_diameter=via[1],
        min_copper_edge_clearance=margins[0],
        min_hole_clearance=margins[1],
        # A pad between two tracks has room for one spoke, which conducts and solders well enough.
        min_resolved_spokes=1,
    )
    return Rules(limits, NetClass(DEFAULT_CLASS, gap, track, *via, diff_pair_width=track, diff_pair_gap=gap))


RULE_SETS: dict[RuleSet, Rules] = {
    "standard": _rule_set(least=0.15, gap=0.15, track=0.2, via=(0.6, 0.3), margins=(0.3, 0.25)),
    "coarse": _rule_set(least=0.25, gap=0.3, track=0.4, via=(1.0, 0.5), margins=(0.5, 0.3)),
    "fine": _rule_set(least=0.127, gap=0.127, track=0.127, via=(0.45, 0.2), margins=(0.3, 0.2)),
}


def edge_clearance(rules: Rules) -> float:
    """What new copper keeps from a cut edge. Older projects state none."""
    return max(rules.limits.min_copper_edge_clearance, _LEAST_TO_EDGE)


def wished_limits(wishes: LayoutIntent) -> Limits:
    limits = RULE_SETS[wishes.rules].limits
    return replace(
        limits,
        min_track_width=wishes.track_width or limits.min_track_width,
        min_clearance=wishes.clearance or limits.min_clearance,
    )


def base_rules(wishes: LayoutIntent, board: Board) -> Rules:
    """The set, with wider tracks where the parts are large, and allowing for the parts' own small holes."""
    limits, default = wished_limits(wishes), RULE_SETS[wishes.rules].default
    finest = min((min(pad.size) for pad in board.pads if pad.net and pad.shape != "custom"), default=0)
    roomy = next(((track, gap) for pad, track, gap in _ROOMY if finest >= pad), None)
    track, gap = roomy if wishes.rules == "standard" and roomy else (default.track_width, default.clearance)
    track, gap = max(track, limits.min_track_width), wishes.clearance or gap
    default = replace(default, track_width=track, clearance=gap, diff_pair_width=track, diff_pair_gap=gap)
    drills = [max(min(pad.drill), SMALLEST_DRILL) for pad in board.pads if pad.drill]
    smallest = min([limits.min_through_hole_diameter, *drills])
    return Rules(replace(limits, min_through_hole_diameter=smallest), default)
