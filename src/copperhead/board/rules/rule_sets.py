"""The rules that a new board is drawn under. Lengths are in mm; `rule_sets.toml` holds them."""

from __future__ import annotations

import tomllib
from dataclasses import replace
from importlib.resources import files

from copperhead.board.rules.stackups import get_least_feature
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.project.rules import Limits, NetClass, Rules

SMALLEST_DRILL = 0.2
POUR_CLEARANCE = 0.2  # a plane gains nothing from the least gap that the fab can make
CHEAP_DRILL = 0.3  # fabs charge more for smaller holes

# The narrowest pad on a board, and the track and clearance that are then sturdier at no cost in room.
_ROOMY = ((1.0, 0.4, 0.25), (0.5, 0.25, 0.2))


def _read_rule_sets() -> dict[str, Rules]:
    stored = tomllib.loads(files(__package__).joinpath("rule_sets.toml").read_text("utf-8"))
    rule_sets = {}
    for name, figures in stored.items():
        default = NetClass(**figures["default"])
        default = replace(default, diff_pair_width=default.track_width, diff_pair_gap=default.clearance)
        rule_sets[name] = Rules(Limits(**figures["limits"]), default)
    return rule_sets


RULE_SETS = _read_rule_sets()


def derive_limits(constraints: LayoutIntent) -> Limits:
    """Derives the board's limits from its rule set and its layout constraints."""
    limits, etched = RULE_SETS[constraints.rules].limits, get_least_feature(constraints)
    return replace(
        limits,
        min_track_width=constraints.track_width or max(limits.min_track_width, etched),
        min_clearance=constraints.clearance or max(limits.min_clearance, etched),
    )


def build_base_rules(constraints: LayoutIntent, board: Board, *, widens: bool = True) -> Rules:
    """Builds the rules of a new board: wider tracks where parts are large, and their small holes allowed."""
    limits, default = derive_limits(constraints), RULE_SETS[constraints.rules].default
    finest = min((min(pad.size) for pad in board.pads if pad.net and pad.shape != "custom"), default=0)
    roomy = next(((track, gap) for pad, track, gap in _ROOMY if widens and finest >= pad), None)
    track, gap = (
        roomy if constraints.rules == "standard" and roomy else (default.track_width, default.clearance)
    )
    track, gap = max(track, limits.min_track_width), constraints.clearance or max(gap, limits.min_clearance)
    default = replace(default, track_width=track, clearance=gap, diff_pair_width=track, diff_pair_gap=gap)
    drills = [max(min(pad.drill), SMALLEST_DRILL) for pad in board.pads if pad.drill]
    smallest = min([limits.min_through_hole_diameter, *drills])
    return Rules(replace(limits, min_through_hole_diameter=smallest), default)
