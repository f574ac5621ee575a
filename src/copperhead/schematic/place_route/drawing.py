"""Draws one cluster: its small circuits first, then the whole from its main part."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.figures.shape import DrawingContext
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element
from copperhead.schematic.place_route.multistart import find_best_layout
from copperhead.schematic.place_route.problem import ClusterProblem
from copperhead.schematic.place_route.rail_line import draw_rail_lines
from copperhead.schematic.place_route.rows import merge_stacks
from copperhead.schematic.place_route.seeds import choose_seed, pick_distinct
from copperhead.schematic.place_route.subcircuits import merge_feedback_loops, merge_subcircuits
from copperhead.schematic.recognition.clusters import Cluster


class NoShapeError(Exception):
    """A small circuit cannot be drawn in its customary way, as its text is in the way."""

    def __init__(self, element: Element) -> None:
        self.element = element


def draw_cluster(
    cluster: Cluster, context: DrawingContext, whole: Set[DrawnNet], flags: Set[DrawnNet]
) -> Figure:
    """Draws a cluster, or raises NoShapeError, NoLabelRoomError or UnroutedPinsError to simplify it."""
    context = replace(context, wired=cluster.wired)
    members = cluster.members
    root = choose_seed(cluster.elements, members, context)
    free = replace(context, facing=context.hinted)
    shapes = {
        element: element.draw_shapes(context if element is root else free) for element in cluster.elements
    }
    if shapeless := next((element for element in shapes if not shapes[element]), None):
        raise NoShapeError(shapeless)
    if not members:
        best = min(shapes[root], key=lambda shape: shape.cost)
        return draw_rail_lines(best.figure, [root], context.weights)
    owners = {t: each for each in cluster.elements for t in each.terminals if t in cluster.wired}
    problem = merge_feedback_loops(ClusterProblem(members, shapes, context, whole, flags, owners=owners))
    root = next(each for each in problem.shapes if root.units[0] in each.units)
    starts = pick_distinct(problem.shapes[root], context.weights.seed_slack)[: 1 if root.is_hub else 2]
    if root.is_hub:
        problem = merge_subcircuits(problem, root, starts[0])
    layout = find_best_layout(merge_stacks(problem, root), root, starts)
    return draw_rail_lines(layout.figure, cluster.elements, context.weights)
