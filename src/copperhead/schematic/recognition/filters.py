"""Finds the active filters that have a customary drawing."""

from __future__ import annotations

from copperhead.design.analysis.parts.roles import Role
from copperhead.geometry import LEFT
from copperhead.schematic.figures.shape import DrawingContext
from copperhead.schematic.patterns.element import Matches, Members, list_elements
from copperhead.schematic.patterns.sallen_key import SallenKey
from copperhead.schematic.patterns.single import Single
from copperhead.schematic.weights import SchematicWeights


def match_sallen_keys(members: Members, weights: SchematicWeights) -> Matches:
    """Matches each follower whose output is fed back to the far end of the part in series with its input."""
    for follower in (each for each in list_elements(members) if isinstance(each, Single) and each.loop):
        inputs = [t for t in follower.terminals if t.pin.outward == LEFT and t not in follower.loop]
        if len(inputs) != 1 or len(follower.loop) != 2:
            continue
        node, output = inputs[0].net, follower.loop[0].net
        links = [each for each in members[node] if each is not follower]
        plain = all(each.poles and each.roles <= {Role.RESISTOR, Role.CAPACITOR} for each in links)
        if not plain or len(links) != 2 or node.is_rail or output.is_rail or len(node.groups) > 1:
            continue
        for series, shunt in (links, links[::-1]):
            entry, foot = series.far_net(node), shunt.far_net(node)
            feedback = [each for each in members[entry] if each.poles and {*each.nets} == {entry, output}]
            if len(feedback) == 1 and not entry.is_rail and foot.is_rail and foot.level <= 0:
                found = SallenKey(follower, inputs[0], [series, shunt, *feedback], members)
                if found.draw_shapes(DrawingContext(weights)):
                    yield found.parts, [found]
