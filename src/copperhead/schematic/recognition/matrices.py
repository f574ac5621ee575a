"""Finds keys or LEDs that join rows to columns, and divides their grid into tiles that fit a page."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import natural_key
from copperhead.grouping import find_representatives, split_evenly
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.patterns.element import Element, Members, group_by_net
from copperhead.schematic.patterns.matrix import Cells, Matrix
from copperhead.schematic.patterns.matrix_cell import Branch

_MATRIX_TILE = (9, 16)  # rows and columns of plain keys that one page holds
_MOST_KEY_PINS = 8
_ENCODER_CONTACT = re.compile(r"SW?\d")
_NO_CONTACT = re.compile(r"[AK]\d?|LED.*|[+-]|SH.*|MP")  # a key's light and its shield

_Pair = tuple[DrawnNet, DrawnNet]


def find_matrices(singles: list[Element]) -> Iterator[Element]:
    """Finds the grids of at least two rows and two columns among a group's units."""
    members, used = group_by_net(singles), set[Element]()
    switches = [each for each in singles if _may_be_key(each)]
    for keys in (switches, [each for each in singles if each.roles == {Role.LED}]):
        contacts = {key: pair for key in keys if key not in used and (pair := _find_contacts(key))}
        branches = list(_list_branches(contacts, members, used))
        leader = find_representatives((each.near, each.far) for each in branches)
        grids: dict[DrawnNet, list[Branch]] = defaultdict(list)
        for branch in branches:
            grids[leader[branch.near]].append(branch)
        for grid in grids.values():
            if cells := _arrange(grid):
                used.update(part for branch in grid for part in branch.parts)
                yield from _split_grid(cells)


def _may_be_key(single: Element) -> bool:
    """Keyboard libraries also call a key K, which says nothing."""
    unit = single.units[0]
    unknown = unit.role in (Role.OTHER, Role.IC) and all(t.pin.type == "passive" for t in unit.terminals)
    return unit.pin_count <= _MOST_KEY_PINS and (
        unit.role == Role.SWITCH or (unknown and len(single.nets) == 2)
    )


def _find_contacts(key: Element) -> _Pair | None:
    """The two nets that it closes, that of the lower pin first."""
    pins = sorted(key.terminals, key=lambda terminal: natural_key(terminal.pin.number))
    if len(key.nets) > 2:
        pushed = [each for each in pins if _ENCODER_CONTACT.fullmatch(each.pin.name.upper())]
        others = [t for t in pins if not (t.net.is_rail or _NO_CONTACT.fullmatch(t.pin.name.upper()))]
        pins = pushed or others
    nets = list(dict.fromkeys(terminal.net for terminal in pins))
    if len(nets) < 2 or (len(nets) > 2 and key.units[0].pin_count != 4) or nets[0].is_rail or nets[1].is_rail:
        return None
    return (nets[1], nets[0]) if key.roles == {Role.LED} else (nets[0], nets[1])


def _list_branches(contacts: dict[Element, _Pair], members: Members, used: set[Element]) -> Iterator[Branch]:
    """Keys in parallel make one branch, with the diode or the resistor that is theirs alone."""
    parallel: dict[frozenset[DrawnNet], list[Element]] = defaultdict(list)
    for key, pair in contacts.items():
        parallel[frozenset(pair)].append(key)
    taken = used | contacts.keys()
    for keys in parallel.values():
        first, second = contacts[keys[0]]
        for near, joint in ((first, second), (second, first)):
            others = [each for each in members[joint] if each not in keys]
            if len(others) == 1 == len(joint.groups) and (link := others[0]) not in taken:
                plain = (
                    link.poles
                    and len(link.terminals) == 2
                    and link.roles <= {Role.DIODE, Role.LED, Role.RESISTOR}
                )
                if plain and not (far := link.far_net(joint)).is_rail and far is not near:
                    taken.add(link)
                    yield Branch(keys, near, joint, link, far)
                    break
        else:
            if keys[0].roles <= {Role.SWITCH, Role.LED}:
                yield Branch(keys, first, second, None, second)


def _arrange(grid: list[Branch]) -> Cells:
    """Parts the lines into rows and columns; nothing if a line would be both, or if they make no mesh."""
    is_column = {grid[0].near: True}
    waiting = grid
    while waiting := [each for each in waiting if each.near not in is_column or each.far not in is_column]:
        for each in waiting:
            for one, other in ((each.near, each.far), (each.far, each.near)):
                if one in is_column:
                    is_column.setdefault(other, not is_column[one])
    places = {frozenset((each.near, each.far)) for each in grid}
    if any(is_column[each.near] == is_column[each.far] for each in grid) or len(places) < len(is_column):
        return {}
    # The names tell which are the columns. Failing that, the switches face them.
    signs = {net: 1 if column else -1 for net, column in is_column.items()}
    named = sum(sign * (("COL" in n.name.upper()) - ("ROW" in n.name.upper())) for n, sign in signs.items())
    wanted = (named or sum(signs[each.near] for each in grid)) >= 0
    cells: Cells = {}
    for each in grid:
        place = (each.far, each.near) if is_column[each.near] == wanted else (each.near, each.far)
        cells.setdefault(place, []).append(each)
    return cells


def _sort_nets(cells: Cells, axis: int) -> list[DrawnNet]:
    nets = list(
        dict.fromkeys(place[axis] for place in sorted(cells, key=lambda at: cells[at][0].keys[0].order))
    )
    numbered = all(net.named and any(map(str.isdigit, net.name)) for net in nets)
    return sorted(nets, key=lambda net: natural_key(net.name)) if numbered else nets


def _split_grid(cells: Cells) -> Iterator[Matrix]:
    rows, columns = (_sort_nets(cells, axis) for axis in (0, 1))
    heights, widths = Counter[DrawnNet](), Counter[DrawnNet]()
    for (row, column), branches in cells.items():
        heights |= {row: max(len(each.keys) for each in branches)}
        widths |= {column: sum(1 + any(len(key.nets) > 2 for key in each.keys) for each in branches)}
    most = [
        max(1, limit * len(sizes) // max(sizes.total() - 1, len(sizes)))
        for limit, sizes in zip(_MATRIX_TILE, (heights, widths), strict=True)
    ]
    for some_rows in split_evenly(rows, most[0]):
        for some_columns in split_evenly(columns, most[1]):
            if own := {at: e for at, e in cells.items() if at[0] in some_rows and at[1] in some_columns}:
                yield Matrix(own, some_rows, some_columns)
