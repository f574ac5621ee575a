"""All the files of a schematic under edit, and where its pins and nets now are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from copperhead.design.circuit import Endpoint
from copperhead.errors import CopperheadError
from copperhead.findings import Finding, Severity
from copperhead.geometry import Point
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.schematic.connectivity import Connections
from copperhead.kicad.schematic.dialect import INSTANCES_IN_SYMBOLS
from copperhead.kicad.schematic.items import SheetSymbol
from copperhead.kicad.schematic.reader import Sheet
from copperhead.kicad.sexpr import Node, Quoted, node
from copperhead.legibility.display import Display
from copperhead.revision.model.page import Item, Page, Placed, until_edited
from copperhead.revision.weights import RevisionWeights
from copperhead.words import join_and


class RevisionRefusedError(CopperheadError):
    """The change cannot be drawn into these sheets."""


class Use(NamedTuple):
    """One instance of a page."""

    page: Page
    number: int

    @property
    def name(self) -> str:
        return self.page.uses[self.number].name


class Spot(NamedTuple):
    use: Use
    at: Point


class Document:
    def __init__(
        self,
        sheets: Sequence[Sheet],
        display: Display,
        find_symbol: Callable[[str], Symbol | None],
        weights: RevisionWeights,
    ) -> None:
        by_file: dict[Path, list[Sheet]] = defaultdict(list)
        for sheet in sheets:
            by_file[sheet.file.resolve()].append(sheet)
        self.pages = [Page(uses) for uses in by_file.values()]
        self.root = self.pages[0]
        uses = (Use(page, number) for page in self.pages for number in range(len(page.uses)))
        self.uses = {use.name: use for use in uses}
        self.display, self.find_symbol, self.weights = display, find_symbol, weights
        self.loose: list[tuple[Page, Point]] = []  # wire ends to prune at the last, unless a join uses them
        self.boxed_in: list[
            set[str]
        ] = []  # small parts, with their twins, on a piece with no room for a name
        self.bridges: list[tuple[Page, Point]] = []  # pieces that have lost their last pin, but join names
        self.former_neighbours: dict[tuple[Page, Point], list[Placed]] = {}  # of each pin that was cut off
        self.warnings: list[Finding] = []
        self._refs = {symbol.ref for sheet in sheets for symbol in sheet.symbols}
        self._connections: tuple[list[Sheet], Connections] | None = None

    @property
    def connections(self) -> Connections:
        sheets = [page.get_sheet(number) for page, number in self.uses.values()]
        if not self._connections or self._connections[0] != sheets:
            self._connections = sheets, Connections(sheets)
        return self._connections[1]

    def find_net(self, spot: Spot) -> Hashable:
        """Gives the key of the net at a spot. It holds until the next edit."""
        return self.connections.find_net(spot.use.name, spot.at)

    def list_units(self, ref: str) -> list[tuple[Use, Placed]]:
        """Lists the placed units of a part."""
        return [
            (Use(page, number), item)
            for page in self.pages
            for number, item in _index_units(page).get(ref, ())
        ]

    def locate_pin(self, pin: Endpoint) -> list[Spot]:
        """Finds the pin's tip, on each unit that shows it."""
        return [
            Spot(use, each.at)
            for use, item in self.list_units(pin.ref)
            for each in item.value[use.number].pins
            if each.pin.number == pin.pin
        ]

    def find_parent(self, use: Use) -> tuple[Use, Item[SheetSymbol]] | None:
        """Finds the sheet symbol that stands for a use, and the use that it is on."""
        path, _, uuid = use.page.uses[use.number].id_path.rpartition("/")
        parents = (each for each in self.uses.values() if each.page.uses[each.number].id_path == path)
        boxes = ((each, box) for each in parents for box in each.page.sheet_symbols)
        return next(((parent, box) for parent, box in boxes if box.value.uuid == uuid), None)

    def number_power_symbols(self, page: Page, prefix: str) -> list[str]:
        """Gives a new power symbol a free reference in each use of its page."""
        free = (ref for number in count(1) if (ref := f"{prefix}0{number}") not in self._refs)
        refs = [next(free) for _ in page.uses]
        self._refs.update(refs)
        return refs

    def warn(self, kind: str, detail: str, refs: Sequence[str] = ()) -> None:
        """Notes something that the person would not expect."""
        if (finding := Finding(kind, detail, Severity.WARNING, refs=tuple(refs))) not in self.warnings:
            self.warnings.append(finding)

    def build_trees(self) -> dict[Page, Node]:
        """Builds each file that has changed."""
        trees = {page: page.build_tree() for page in self.pages if page.is_edited}
        if trees and self.root.version < INSTANCES_IN_SYMBOLS:
            trees[self.root] = self._update_symbol_list(trees.get(self.root, self.root.top))
        return {page: tree for page, tree in trees.items() if tree != page.source}

    def _update_symbol_list(self, root: Node) -> Node:
        """KiCad 6 lists each symbol's reference, value and footprint in the root sheet."""
        entries = {entry.atom(1): entry for entry in root.child("symbol_instances").children("path")}
        for page in self.pages:
            for item in (item for item in page.removed if item.node.atom(0) == "symbol"):
                for path in _list_paths(page, item):
                    entries.pop(path, None)
            for item in (item for item in page.symbols if item.node is not item.origin):
                for path, placed in zip(_list_paths(page, item), item.value, strict=True):
                    texts = {"reference": placed.ref, "value": placed.value, "footprint": placed.footprint}
                    reference, *rest = (node(head, Quoted(text)) for head, text in texts.items())
                    entries[path] = node("path", Quoted(path), reference, node("unit", placed.unit), *rest)
        return root.with_child(node("symbol_instances", *entries.values()))


def refuse_one_use(page: Page, change: str) -> RevisionRefusedError:
    """Makes the error for a change that the other uses of a page do not share."""
    names = join_and([use.name for use in page.uses], limit=6)
    return RevisionRefusedError(
        f"{page.file.name} is one drawing, used as {names}, but {change}. Make the same change in every use, "
        "or give one use a copy of the file in KiCad."
    )


@until_edited
def _index_units(page: Page) -> dict[str, list[tuple[int, Placed]]]:
    index = defaultdict(list)
    for item in page.symbols:
        for number, placed in enumerate(item.value):
            index[placed.ref].append((number, item))
    return index


def _list_paths(page: Page, item: Placed) -> Iterator[str]:
    for use in page.uses:
        yield "/" + "/".join([*use.id_path.split("/")[2:], item.node.value("uuid")])
