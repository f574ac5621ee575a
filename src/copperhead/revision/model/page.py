"""One sheet file under edit. Items that are not touched keep their nodes, and so their bytes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from itertools import chain, count
from typing import Any, Generic, TypeVar, cast

from copperhead.design.importing.symbols import is_alike
from copperhead.geometry import Point, Segment
from copperhead.kicad.library.symbol_syntax import rename_symbol
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.schematic import reader
from copperhead.kicad.schematic.dialect import convert_item
from copperhead.kicad.schematic.items import Label, PlacedSymbol, SheetSymbol, SheetText
from copperhead.kicad.schematic.reader import Sheet
from copperhead.kicad.sexpr import Node, Quoted, node
from copperhead.schematic.output.syntax import derive_uuid

_Value = TypeVar("_Value")
_MOVABLE = ("wire", "junction", "no_connect")
_ENDING = ("sheet_instances", "symbol_instances", "embedded_fonts", "embedded_files")


@dataclass(eq=False)
class Item(Generic[_Value]):
    node: Node
    value: _Value
    origin: Node | None = None  # the node of the file whose place it has


Placed = Item[tuple[PlacedSymbol, ...]]  # as each use of the page has it


class Page:
    """`uses` are the instances of the file in the hierarchy. An edit shows in all of them."""

    def __init__(self, uses: Sequence[Sheet]) -> None:
        self.uses = list(uses)
        self.file = uses[0].file
        self.top = self.source = uses[0].source
        self.version = self.top.child("version").number(1)
        self.size = uses[0].size
        self.removed: list[Item[Any]] = []
        self.cache: dict[object, Any] = {}  # what is derived from the items; any edit clears it
        self.is_edited = False
        placed = zip(*(use.symbols for use in uses), strict=True)
        self.symbols: list[Placed] = [
            Item(each, value, each) for each, value in zip(self.top.children("symbol"), placed, strict=True)
        ]
        self.wires: list[Item[Segment]] = self._read("wire")
        self.buses: list[Item[Segment]] = self._read("bus")
        self.bus_entries: list[Item[Segment]] = self._read("bus_entry")
        self.junctions: list[Item[Point]] = self._read("junction")
        self.no_connects: list[Item[Point]] = self._read("no_connect")
        self.labels: list[Item[Label]] = self._read(*reader.LABELS)
        self.sheet_symbols: list[Item[SheetSymbol]] = self._read("sheet")
        self.texts: list[Item[SheetText]] = self._read("text")
        self.graphics: list[Item[None]] = self._read("rectangle", "polyline", "circle", "arc", "bezier")
        self._lists: dict[str, list[Any]] = {
            "symbol": self.symbols,
            "wire": self.wires,
            "bus": self.buses,
            "bus_entry": self.bus_entries,
            "junction": self.junctions,
            "no_connect": self.no_connects,
            "sheet": self.sheet_symbols,
            "text": self.texts,
            **dict.fromkeys(reader.LABELS, self.labels),
        }

    @property
    def is_shared(self) -> bool:
        return len(self.uses) > 1

    def get_sheet(self, use: int = 0) -> Sheet:
        """Gives one use as it now is. Its graphics are those that the file began with."""
        if not self.is_edited:
            return self.uses[use]
        if use not in self.cache:
            self.cache[use] = replace(
                self.uses[use],
                size=self.size,
                symbols=[item.value[use] for item in self.symbols],
                wires=[item.value for item in self.wires],
                buses=[item.value for item in self.buses],
                bus_entries=[item.value for item in self.bus_entries],
                junctions=[item.value for item in self.junctions],
                no_connects=[item.value for item in self.no_connects],
                labels=[item.value for item in self.labels],
                texts=[item.value for item in self.texts],
                sheet_symbols=[item.value for item in self.sheet_symbols],
            )
        sheet: Sheet = self.cache[use]
        return sheet

    def add(self, new: Node) -> Item[Any]:
        """Adds any item but a symbol. A wire or a junction that was taken away is moved here instead."""
        spare = (item for item in self.removed if item.origin and item.node[0] == new[0] in _MOVABLE)
        if (item := next(spare, None)) and item.node.child("uuid"):
            self.change(self.restore(item), new.with_child(item.node.child("uuid")))
            return item
        new = convert_item(new.with_child(self._make_uuid(new)), self.version)
        return self.restore(Item(new, _read_value(new)))

    def add_symbol(
        self, new: Node, symbol: Symbol, refs: Sequence[str], heir_of: Placed | None = None
    ) -> Placed:
        """Adds a symbol with its reference in each use. It takes the uuid and the place of a removed one."""
        uuid = heir_of.node.child("uuid") if heir_of else self._make_uuid(new)
        new = new.with_child(uuid).map_children(lambda each: _with_pin_uuid(each, uuid.atom(1)))
        new = convert_item(self.embed(new, symbol).with_child(self._list_instances(new, refs)), self.version)
        placed = reader.read_symbol(new, symbol, Node())
        if heir_of:
            self.removed.remove(heir_of)
        return self.restore(
            Item(new, tuple(replace(placed, ref=ref) for ref in refs), heir_of.origin if heir_of else None)
        )

    def restore(self, item: Item[_Value]) -> Item[_Value]:
        """Puts an item on the page, again or for the first time."""
        self._list_of(item).append(item)
        if item in self.removed:
            self.removed.remove(item)
        self._touch()
        return item

    def remove(self, *items: Item[Any]) -> None:
        """Takes items off the page."""
        for item in items:
            self._list_of(item).remove(item)
            self.removed.append(item)
            self._touch()

    def change(self, item: Item[Any], new: Node, symbol: Symbol | None = None) -> None:
        """Gives an item another node. A symbol keeps its references, and unless given, its library symbol."""
        item.node = new
        if new.atom(0) == "symbol":
            placed = reader.read_symbol(new, symbol or item.value[0].symbol, Node())
            item.value = tuple(replace(placed, ref=old.ref, unit=old.unit) for old in item.value)
        else:
            item.value = _read_value(new)
        self._touch()

    def set_header(self, new: Node) -> None:
        """Replaces the paper, the title block or the embedded symbols."""
        self.top = self.top.with_child(new, before=("lib_symbols",))
        self._touch()

    def embed(self, placed: Node, symbol: Symbol) -> Node:
        """Embeds a library symbol, and points `placed` to it. Another of its id may be there already."""
        library = self.top.child("lib_symbols") or node("lib_symbols")
        present = {each.atom(1): each for each in library.children("symbol")}
        names = (f"{symbol.name}_{number}" if number else symbol.lib_id for number in count())
        name = next(
            name
            for name in names
            if name not in present or is_alike(Symbol(symbol.lib_id, present[name], symbol.style), symbol)
        )
        if name not in present:
            self.set_header(node(*library, convert_item(rename_symbol(symbol.source, name), self.version)))
        placed = placed.without("lib_name").with_child(node("lib_id", Quoted(symbol.lib_id)))
        if name == symbol.lib_id:
            return placed
        return placed.with_child(node("lib_name", Quoted(name)), before=("lib_id",))

    def list_items(self) -> Iterator[Item[Any]]:
        """Yields every item that is on the page."""
        yield from self.graphics
        for items in {id(items): items for items in self._lists.values()}.values():
            yield from items

    def build_tree(self) -> Node:
        """Builds the edited file. A new item follows the last of its kind."""
        items = list(self.list_items())
        now = {id(item.origin): None for item in self.removed} | {id(i.origin): i.node for i in items}
        tree = self.top.map_children(lambda child: now.get(id(child), child))
        for new in (item.node for item in items if item.origin is None):
            heads = [child.atom(0) if type(child) is Node else "" for child in tree]
            if new[0] in heads:
                tree.insert(len(heads) - heads[::-1].index(new[0]), new)
            else:
                tree.insert(next((i for i, head in enumerate(heads) if head in _ENDING), len(heads)), new)
        return tree

    def _read(self, *heads: str) -> list[Item[Any]]:
        return [Item(each, _read_value(each), each) for head in heads for each in self.top.children(head)]

    def _list_of(self, item: Item[Any]) -> list[Any]:
        return self._lists.get(item.node.atom(0), self.graphics)

    def _touch(self) -> None:
        self.cache.clear()
        self.is_edited = True

    @cached_property
    def _uuids(self) -> set[str]:
        return {each.value("uuid") for each in self.source if type(each) is Node}

    def _make_uuid(self, new: Node) -> Node:
        """Keeps the item's own, if it has one that is free."""
        made = (derive_uuid(self.file.name, repr(new), number) for number in count())
        uuid = next(each for each in chain([new.value("uuid")], made) if each and each not in self._uuids)
        self._uuids.add(uuid)
        return node("uuid", Quoted(uuid))

    def _list_instances(self, new: Node, refs: Sequence[str]) -> Node:
        projects = (each for old in self.source.children("symbol") for each in old.child("instances")[1:])
        ours = (
            each for each in projects if any(p.atom(1) == self.uses[0].id_path for p in each.children("path"))
        )
        paths = (
            node("path", Quoted(use.id_path), node("reference", Quoted(ref)), new.child("unit"))
            for use, ref in zip(self.uses, refs, strict=True)
        )
        return node("instances", node("project", Quoted(next(ours, Node()).atom(1)), *paths))


def until_edited(derive: Callable[[Page], _Value]) -> Callable[[Page], _Value]:
    """Remembers what a function derives from a page, until the page's next edit."""

    @wraps(derive)
    def remembered(page: Page) -> _Value:
        if derive not in page.cache:
            page.cache[derive] = derive(page)
        return cast(_Value, page.cache[derive])

    return remembered


def _with_pin_uuid(child: Node, uuid: str) -> Node:
    is_pin = child.atom(0) == "pin"
    return child.with_child(node("uuid", Quoted(derive_uuid(uuid, child.atom(1))))) if is_pin else child


def _read_value(item: Node) -> Any:
    head = item.atom(0)
    if head in ("wire", "bus", "bus_entry"):
        return reader.read_span(item)
    if head in ("junction", "no_connect"):
        return reader.read_point(item.child("at"))
    if head in reader.LABELS:
        return reader.read_label(item)
    if head == "sheet":
        return reader.read_sheet_symbol(item)
    return reader.read_text(item) if head == "text" else None
