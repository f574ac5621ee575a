"""Like parts on neighbouring pins lie in line with their pins, as an even row."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from copperhead.schematic.agenda import Brief
from copperhead.schematic.elements.element import Element

_CLOSE = 3  # steps from pin to pin that leave no room for text above a part
_SHORTEST_ROW = 3
_OUT_OF_ROW = 500


def favour_rows(brief: Brief) -> None:
    runs: dict[Hashable, list[tuple[int, Element]]] = defaultdict(list)
    for hub in (element for element in brief.shapes if element.is_hub):
        for terminal in hub.terminals:
            if terminal in brief.wiring.wired and terminal.pin.outward[0]:
                links = [each for each in brief.members[terminal.net] if each.poles]
                lone = len(brief.members[terminal.net]) == 2 and terminal.net in brief.whole
                for link in links:
                    if lone or not any(net.is_rail for net in link.nets):
                        runs[hub, terminal.pin.outward, link.kind].append((terminal.at[1], link))
    for run in runs.values():
        close = [link for y, link in run if sum(abs(y - other) <= _CLOSE for other, _ in run) > 1]
        if len(close) >= _SHORTEST_ROW:
            for shapes in (brief.shapes[link] for link in close):
                flat = [shape for shape in shapes if shape.bounds[3] - shape.bounds[1] <= 2]
                for shape in shapes:
                    shape.cost = (
                        min(shape.cost, 100) if shape in flat else shape.cost + _OUT_OF_ROW * bool(flat)
                    )
