"""The rules that a new board is drawn under. Lengths are in mm; docs/board.md says where they come from."""

from __future__ import annotations

from copperhead.design.layout import RuleSet
from copperhead.kicad.board_rules import Limits, NetClass, Rules


def _rule_set(
    least: float, gap: float, track: float, via: tuple[float, float], edge: float, hole: float
) -> Rules:
    limits = Limits(
        min_clearance=least,
        min_track_width=least,
        min_via_diameter=via[0],
        min_via_annular_width=round((via[0] - via[1]) / 2, 3),
        min_through_hole_diameter=via[1],
        min_hole_clearance=hole,
        min_copper_edge_clearance=edge,
        # A pad between two tracks has room for one spoke, which conducts and solders well enough.
        min_resolved_spokes=1,
    )
    default = NetClass(
        clearance=gap,
        track_width=track,
        via_diameter=via[0],
        via_drill=via[1],
        diff_pair_width=track,
        diff_pair_gap=gap,
    )
    return Rules(limits, default)


RULE_SETS: dict[RuleSet, Rules] = {
    "standard": _rule_set(least=0.15, gap=0.15, track=0.2, via=(0.6, 0.3), edge=0.3, hole=0.25),
    "coarse": _rule_set(least=0.25, gap=0.3, track=0.4, via=(1.0, 0.5), edge=0.5, hole=0.3),
    "fine": _rule_set(least=0.127, gap=0.127, track=0.127, via=(0.45, 0.2), edge=0.3, hole=0.2),
}
