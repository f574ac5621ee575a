"""Which points of the sheets are one net. KiCad's netlist has the nets, but only their pins and one name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from copperhead.geometry import Point, Segment
from copperhead.grouping import find_representatives
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.schematic.buses import Aliases, list_members, read_aliases
from copperhead.kicad.schematic.items import PlacedSymbol
from copperhead.kicad.schematic.reader import Sheet

# The kinds of name, from the one that KiCad prefers for the net.
NAME_KINDS = ("global_label", "power", "hidden_pin", "label", "hierarchical_label")

_Link = tuple[Hashable, Hashable]


class NetName(NamedTuple):
    """A label, a power symbol, a hidden power pin, or a member of a labelled bus."""

    text: str
    kind: str
    sheet: str
    at: Point
    is_member: bool = False

    @property
    def is_power_symbol(self) -> bool:
        return self.kind == "power"

    @property
    def is_global(self) -> bool:
        return self.kind not in ("label", "hierarchical_label")

    @property
    def rank(self) -> tuple[int, int, str]:
        """Of a net's names, KiCad takes the one of least rank."""
        path = "" if self.is_global else self.sheet
        return NAME_KINDS.index(self.kind), path.count("/"), path + self.text


_linked: WeakKeyDictionary[Sheet, tuple[list[_Link], list[NetName]]] = WeakKeyDictionary()


class Connections:
    """Follows wires, equal names, sheet pins and buses. A net is known by a key that holds only here."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        aliases = read_aliases(sheets)
        links: list[_Link] = []
        names: list[NetName] = []
        for sheet in sheets:
            if sheet not in _linked:
                _linked[sheet] = _link_sheet(sheet, aliases)
            links += _linked[sheet][0]
            names += _linked[sheet][1]
        self._leader = find_representatives(links)
        self.names: dict[Hashable, list[NetName]] = defaultdict(list)
        for name in sorted(names, key=lambda name: name.rank):
            self.names[self._leader[name.sheet, name.text]].append(name)

    def find_net(self, sheet: str, at: Point) -> Hashable:
        """Finds the net at a point of a sheet."""
        return self._leader.get((sheet, at), (sheet, at))

    def find_named(self, sheet: str | None, text: str) -> Hashable | None:
        """Finds the net that has this name on a sheet or, with no sheet, as a global name."""
        return self._leader.get(text if sheet is None else (sheet, text))


def find_wire_links(sheet: Sheet) -> Iterator[Segment]:
    """Yields each wire's ends, and each junction or label with an end of a wire that it lies on."""
    return _link_lines(sheet.wires, (*sheet.junctions, *(label.text.at for label in sheet.labels)))


def group_names_by_net(sheets: list[Sheet]) -> list[list[NetName]]:
    """Gathers the labels and power symbols of each net."""
    nets = Connections(sheets).names.values()
    return [[name for name in names if not name.is_member and name.kind != "hidden_pin"] for names in nets]


def read_power_name(symbol: PlacedSymbol) -> str:
    """Gives the name that a power symbol gives its net. A power flag gives none: its pin is an output."""
    names_net = symbol.is_power and any(pin.pin.type == "power_in" for pin in symbol.pins)
    return unescape_text(symbol.value) if names_net else ""


def is_on_segment(point: Point, wire: Segment) -> bool:
    """Tells whether the point lies on the segment, or at one of its ends."""
    (x, y), ((x0, y0), (x1, y1)) = point, wire
    is_between = (x - x0) * (x - x1) + (y - y0) * (y - y1) <= 1e-6
    return is_between and abs((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) < 1e-3


def _link_sheet(sheet: Sheet, aliases: Aliases) -> tuple[list[_Link], list[NetName]]:
    here, names = sheet.name, list(_list_names(sheet, aliases))
    links: list[_Link] = [((here, a), (here, b)) for a, b in find_wire_links(sheet)]
    for box in sheet.sheet_symbols:
        child = f"{here}{box.name}/"
        links += [((here, pin.text.at), ("pin", child, unescape_text(pin.text.text))) for pin in box.pins]
    return [
        *links,
        *(link for name in names for link in _link_name(name)),
        *_link_buses(sheet, aliases),
    ], names


def _link_lines(lines: Sequence[Segment], points: Iterable[Point]) -> Iterator[Segment]:
    yield from lines
    lanes: dict[Hashable, list[Segment]] = defaultdict(list)
    for line in lines:
        (x0, y0), (x1, y1) = line
        lanes[("x", x0) if x0 == x1 else ("y", y0) if y0 == y1 else None].append(line)
    for point in points:
        near = (*lanes["x", point[0]], *lanes["y", point[1]], *lanes[None])
        yield from ((point, line[0]) for line in near if is_on_segment(point, line))


def _list_names(sheet: Sheet, aliases: Aliases) -> Iterator[NetName]:
    for label in (label for label in sheet.labels if label.kind != "netclass_flag"):
        name = NetName(unescape_text(label.text.text), label.kind, sheet.name, label.text.at)
        members = [name._replace(text=net, is_member=True) for _, net in list_members(name.text, aliases)]
        yield from members or [name]
    for symbol in sheet.symbols:
        kind = "label" if symbol.symbol.source.value("power") == "local" else "power"
        for pin in (pin for pin in symbol.pins if pin.pin.type == "power_in"):
            if symbol.is_power:
                yield NetName(read_power_name(symbol), kind, sheet.name, pin.at)
            elif pin.pin.hidden:
                yield NetName(unescape_text(pin.pin.name), "hidden_pin", sheet.name, pin.at)


def _link_name(name: NetName) -> Iterator[_Link]:
    local = name.sheet, name.text
    yield local, local if name.is_member else (name.sheet, name.at)
    if name.kind == "hierarchical_label":
        yield local, ("pin", *local)
    elif name.is_global:
        yield local, name.text


def _link_buses(sheet: Sheet, aliases: Aliases) -> Iterator[_Link]:
    here = sheet.name
    ends: list[tuple[Point, str, tuple[str, ...]]] = [
        *((label.text.at, label.text.text, (here,)) for label in sheet.labels),
        *(
            (pin.text.at, pin.text.text, ("pin", f"{here}{box.name}/"))
            for box in sheet.sheet_symbols
            for pin in box.pins
        ),
    ]
    run = find_representatives(_link_lines(sheet.buses, (*sheet.junctions, *(at for at, _, _ in ends))))
    for at, text, scope in ends:
        for place, net in list_members(unescape_text(text), aliases):
            yield ("bus", here, run.get(at, at), place), (*scope, net)
