"""Draws one group as blocks in reading order. Nothing here depends on how another group is drawn."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from copperhead.design.circuit import Circuit, Endpoint
from copperhead.design.roles import Role
from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction
from copperhead.schematic.attempts import CutOffError
from copperhead.schematic.clusters import Cluster, clusters_of, wirable_terminals
from copperhead.schematic.drawing import ShapelessError, draw_cluster
from copperhead.schematic.elements.bank import Bank, banks, is_bypass
from copperhead.schematic.elements.element import Element
from copperhead.schematic.elements.single import Single
from copperhead.schematic.figure import Cell, Figure, size
from copperhead.schematic.flow import boundary, depths, heights, postures
from copperhead.schematic.growing import StuckError
from copperhead.schematic.marks import global_label, power_flag, power_symbol, rail_direction
from copperhead.schematic.nets import DrawnNet
from copperhead.schematic.packing import Block
from copperhead.schematic.reduction import reduce
from copperhead.schematic.shape import Wiring
from copperhead.schematic.splitting import split_forked_rails, split_passing_lines
from copperhead.schematic.supply import SupplyLine, trace_supply
from copperhead.schematic.units import Terminal, units_of

_MOST_BULK = 90


def draw_group(
    circuit: Circuit, group: str, net_at: dict[Endpoint, DrawnNet], order: list[str], room: Cell
) -> list[Block]:
    """`room` is the most that one block may take."""
    units = units_of(circuit, group, net_at)
    split_passing_lines(units)
    singles: list[Element] = [Single(unit) for unit in units]
    supply = trace_supply(singles, group, circuit.serves)
    if split_forked_rails(singles, supply, circuit.serves):
        singles = [Single(unit) for unit in units]
        supply = trace_supply(singles, group, circuit.serves)
    terminals = [terminal for single in singles for terminal in single.terminals]
    wirable = wirable_terminals(singles) | supply.terminals | supply.hangers
    bypass = [single for single in singles if is_bypass(single) and wirable.isdisjoint(single.terminals)]
    height = heights(singles)
    elements = reduce([single for single in singles if single not in bypass], supply, height)

    wirable |= {terminal for element in elements for terminal in element.joined}
    inputs, outputs = boundary(singles, group, order, supply)
    depth = depths(singles, inputs, outputs, supply)
    hinted = {ref: RIGHT if side == "left" else LEFT for ref, side in circuit.sides.items()}
    facing = (
        _facing(singles, supply, len(outputs) > len(inputs) or (group == order[0] and not inputs)) | hinted
    )
    wiring = Wiring(
        frozenset(), supply.terminals, inputs, outputs, depth, height, postures(singles), facing, hinted
    )
    flags = [net for net in dict.fromkeys(terminal.net for terminal in terminals) if net.flag_group == group]
    drafter = _Drafter(wiring, Counter(terminal.net.name for terminal in terminals), flags, room)

    clusters = clusters_of(elements, wirable, _MOST_BULK)
    clusters += [Cluster([bank], set()) for bank in banks(bypass, circuit.serves)]
    blocks = [
        block
        for cluster in _in_reading_order(clusters, supply)
        for block in drafter.draw(cluster, _MOST_BULK)
    ]
    return blocks + [Block(_lone_flag(net), "flag") for net in flags]


def _facing(singles: list[Element], supply: SupplyLine, upstream: bool) -> dict[str, Direction]:
    """A connector that feeds the board stands on the left, with its pins towards the circuit."""
    found = {}
    for plug in (single for single in singles if single.roles == {Role.CONNECTOR}):
        feeds = bool(supply.made) and not supply.terminals.isdisjoint(plug.terminals)
        supplies = any(terminal.pin.type == "power_out" for terminal in plug.terminals)
        driven = any(net.driver_groups for net in plug.nets if net.is_rail) and not supplies
        source = (feeds and not driven) or supplies or upstream
        found[plug.units[0].part.ref] = RIGHT if source else LEFT
    return found


def _in_reading_order(clusters: list[Cluster], supply: SupplyLine) -> list[Cluster]:
    """The supply line, then the circuits from the largest down, then what only stands by."""

    def rank(cluster: Cluster) -> tuple[int, int]:
        first = cluster.elements[0]
        if not supply.terminals.isdisjoint(cluster.wired) and cluster.bulk < 30:
            return 0, 0
        if any(net.is_wired for element in cluster.elements for net in element.nets) or not first.terminals:
            return (4, 0) if first.roles <= {Role.MECHANICAL} else (1, -cluster.bulk // 4)
        return (3 if isinstance(first, Bank) else 2), 0

    return sorted(clusters, key=rank)


@dataclass
class _Drafter:
    wiring: Wiring
    pin_counts: Counter[str]
    flags: list[DrawnNet]  # still to be drawn
    room: Cell

    def draw(self, cluster: Cluster, most: int) -> list[Block]:
        counts = Counter(terminal.net.name for terminal in cluster.wired)
        nets = {terminal.net for terminal in cluster.wired}
        whole = {
            net for net in nets if counts[net.name] == self.pin_counts[net.name] and len(net.groups) == 1
        }
        flags = {net for net in self.flags if net in nets and not net.is_rail}
        try:
            figure = draw_cluster(cluster, self.wiring, whole, flags)
        except ShapelessError as error:
            return self._redraw(
                _taken_apart(cluster.elements, [error.element]), cluster.wired | _joints(error.element), most
            )
        except StuckError as error:
            return self._redraw(
                _loosened(cluster.elements, error.nets), _without(cluster.wired, error.nets), most
            )
        except CutOffError as error:
            return self._redraw(cluster.elements, cluster.wired - error.terminals, most)
        width, height = size(figure.bounds)
        if (width > self.room[0] or height > self.room[1]) and len(cluster.elements) > 1:
            smaller = min(most, cluster.bulk) * 3 // 5
            if max(element.bulk for element in cluster.elements) < 2 * smaller:
                return self._redraw(cluster.elements, cluster.wired, smaller)
        self.flags[:] = [net for net in self.flags if net not in flags]
        alike = not isinstance(cluster.elements[0], Bank)
        return [Block(figure, tuple(element.kind for element in cluster.elements) if alike else None)]

    def _redraw(self, elements: list[Element], wirable: set[Terminal], most: int) -> list[Block]:
        return [block for part in clusters_of(elements, wirable, most) for block in self.draw(part, most)]


def _without(terminals: set[Terminal], nets: set[DrawnNet]) -> set[Terminal]:
    return {terminal for terminal in terminals if terminal.net not in nets}


def _loosened(elements: list[Element], nets: set[DrawnNet]) -> list[Element]:
    """Takes apart the small circuits that wire any of the nets inside themselves."""
    inside = [each for each in elements if any(sum(t.net is net for t in each.terminals) > 1 for net in nets)]
    return _taken_apart(elements, inside)


def _taken_apart(elements: list[Element], chosen: list[Element]) -> list[Element]:
    return [part for each in elements for part in (map(Single, each.units) if each in chosen else [each])]


def _joints(element: Element) -> set[Terminal]:
    return {terminal for unit in element.units for terminal in unit.terminals if terminal.net.is_wired}


def _lone_flag(net: DrawnNet) -> Figure:
    if not net.is_rail:
        figure = power_flag(net, (0, 0), UP).wire(net.name, (0, 0), (0, 2), (2, 2))
        return figure.add(global_label(net, (2, 2), RIGHT, "passive"))
    top, bottom = (power_symbol, power_flag) if rail_direction(net) == UP else (power_flag, power_symbol)
    return top(net, (0, 0), UP).add(bottom(net, (0, 2), DOWN)).wire(net.name, (0, 0), (0, 2))
