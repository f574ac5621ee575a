"""Writes the boxes of a page as a sheet's items.

Ensures: a symbol's UUID follows from its reference, and any other from its group and its place in it. In a
file that is used several times they follow from its name too, and the reference is the block's own.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from copperhead.design.circuit import Circuit, Part
from copperhead.geometry import DOWN, UP, Orientation, Point
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.markup import escape_net_name, escape_text
from copperhead.kicad.sexpr import Node
from copperhead.schematic.figures.cells import Cell, plus
from copperhead.schematic.figures.figure import (
    BusMark,
    Figure,
    LabelMark,
    Mark,
    NoteMark,
    PowerMark,
    SheetMark,
    UnitMark,
)
from copperhead.schematic.figures.junctions import split_at_junctions
from copperhead.schematic.figures.marks import FLAG, GROUND
from copperhead.schematic.figures.units import locate_tip
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.output import syntax
from copperhead.schematic.output.buses import build_bus
from copperhead.schematic.output.local_labels import localise_labels
from copperhead.schematic.output.notes import draw_note
from copperhead.schematic.output.power_symbols import build_power_symbol
from copperhead.schematic.output.syntax import derive_uuid
from copperhead.schematic.pages.panel import CAPTION_SIZE, PADDING, Panel, Tile


class Sharing(NamedTuple):
    """What sets a file apart that is used several times."""

    scope: str
    keys: dict[str, str]  # a drawn reference -> the block's own
    parts: dict[str, list[Part]]  # a drawn reference -> the part in each use
    ports: dict[str, str]  # a net -> the shape of its hierarchical labels


@dataclass
class Tally:
    """What is counted across the files of a design."""

    wires: int = 0
    labels: int = 0
    pages: int = 1
    power_numbers: set[int] = field(default_factory=set)


@dataclass
class SheetOutput:
    paths: list[str]  # of its uses
    sharing: Sharing | None = None
    items: list[Node] = field(default_factory=list)
    symbols: dict[str, Symbol] = field(default_factory=dict)

    def scope(self, key: str) -> str:
        """Makes a key for UUIDs that no other file has."""
        return f"{self.sharing.scope}/{key}" if self.sharing else key


class Writer:
    def __init__(self, circuit: Circuit, nets: Iterable[DrawnNet], project: str, tally: Tally) -> None:
        self.circuit = circuit
        self.nets = {net.name: net for net in nets}
        self.texts = {name: escape_net_name(net.text) for name, net in self.nets.items()}
        self.project = project
        self.tally = tally

    def write(self, tile: Tile, origin: Cell, sheet: SheetOutput) -> None:
        """Adds a group's box, caption, wires and symbols to the sheet."""
        panel, box = tile
        key, figure = sheet.scope(panel.caption), panel.figure
        if sheet.sharing:
            figure = localise_labels(figure, self.nets, sheet.sharing.ports)
        sheet.items += [
            syntax.build_frame(box, derive_uuid("box", key)),
            *_build_heading(panel, box, key),
        ]
        self._write_wires(figure, key, origin, sheet)
        for mark in figure.marks:
            at, uuid = plus(mark.at, origin), derive_uuid(key, *_uuid_key(mark))
            if isinstance(mark, UnitMark):
                self._write_unit(mark, at, sheet)
            elif isinstance(mark, PowerMark):
                self._write_power(mark, at, uuid, key, sheet)
            elif isinstance(mark, LabelMark):
                self._write_label(mark, at, uuid, sheet)
            elif isinstance(mark, SheetMark):
                self.tally.pages += 1
                sheet.items.append(syntax.build_sheet_with_pins(mark, at, self.project, self.tally.pages))
            elif isinstance(mark, BusMark):
                sheet.items += build_bus(mark, at, uuid)
            elif isinstance(mark, NoteMark):
                sheet.items += draw_note(mark.note, at, uuid)[0]
            else:
                sheet.items.append(syntax.build_no_connect(at, uuid))

    def _write_label(self, mark: LabelMark, at: Cell, uuid: str, sheet: SheetOutput) -> None:
        build, shape = syntax.build_label, mark.shape
        if sheet.sharing and shape:
            build, shape = syntax.build_hierarchical_label, sheet.sharing.ports[mark.net]
        sheet.items.append(build(self.texts[mark.net], at, mark.direction, shape, uuid))
        self.tally.labels += 1

    def _write_wires(self, figure: Figure, key: str, origin: Cell, sheet: SheetOutput) -> None:
        pins = {mark.at for mark in figure.marks if isinstance(mark, PowerMark)}
        for mark in figure.marks:
            if isinstance(mark, SheetMark):
                pins |= {plus(mark.at, pin.offset) for pin in mark.pins}
            elif isinstance(mark, UnitMark):
                own = self.circuit.part[mark.ref].symbol.unit_pins(mark.unit)
                pins |= {
                    plus(mark.at, mark.orientation.apply(locate_tip(pin))) for pin in own if not pin.hidden
                }
        labels = {mark.at for mark in figure.marks if isinstance(mark, LabelMark)}
        segments, dots = split_at_junctions(figure.wires, pins, labels)
        self.tally.wires += len(segments)
        sheet.items += [
            syntax.build_wire(plus(a, origin), plus(b, origin), derive_uuid(key, a, b))
            for _, a, b in segments
        ]
        sheet.items += [syntax.build_junction(plus(at, origin), derive_uuid(key, at)) for at in dots]

    def _write_unit(self, mark: UnitMark, at: Cell, sheet: SheetOutput) -> None:
        parts = sheet.sharing.parts[mark.ref] if sheet.sharing else [self.circuit.part[mark.ref]]
        key = sheet.scope(sheet.sharing.keys[mark.ref]) if sheet.sharing else mark.ref
        sheet.symbols[parts[0].symbol.lib_id] = parts[0].symbol
        uses = syntax.build_instances(self.project, sheet.paths, (part.ref for part in parts), mark.unit)
        sheet.items += build_unit(parts[0], mark, at, uses, key=key)

    def _write_power(self, mark: PowerMark, at: Cell, uuid: str, key: str, sheet: SheetOutput) -> None:
        symbol = build_power_symbol(mark.glyph)
        sheet.symbols[symbol.lib_id] = symbol
        native = DOWN if mark.glyph == GROUND else UP
        turn = next(
            each for each in map(Orientation, (0, 90, 180, 270)) if each.apply(native) == mark.direction
        )
        seeds = [key + path for path in sheet.paths] if sheet.sharing else [key]
        refs = [f"{symbol.properties['Reference']}0{self._power_number(seed)}" for seed in seeds]
        details = [
            syntax.build_field("Reference", refs[0], at, None, turn),
            syntax.build_field(
                "Value", FLAG if mark.glyph == FLAG else self.texts[mark.net], at, mark.text, turn
            ),
            syntax.build_instances(self.project, sheet.paths, refs, 1),
        ]
        sheet.items.append(syntax.build_symbol(symbol, at, turn, 1, uuid, details, None))

    def _power_number(self, seed: str) -> int:
        """Each group counts from a number of its own, so that a change in one renumbers no other."""
        number = zlib.crc32(seed.encode()) % 9000 * 1000 + 1001
        while number in self.tally.power_numbers:
            number += 1
        self.tally.power_numbers.add(number)
        return number


def build_caption(caption: str, box: Sequence[float], key: str = "", style: str = "bold") -> Node:
    """Builds the caption in a group's box. Its uuid follows from `key`, or else from its words."""
    at, uuid = (box[0] + PADDING - 1, box[1] + 3), derive_uuid("caption", key or caption)
    return syntax.build_text(caption, at, "left", uuid, size=CAPTION_SIZE, style=style)


def _build_heading(panel: Panel, box: Sequence[float], key: str) -> list[Node]:
    if not panel.heading:
        return [build_caption(panel.caption, box, key)]
    if not panel.heading.is_tagged:  # by the slant, an import knows that it is no group
        return [build_caption(panel.title, box, key, "bold italic")]
    corner, uuid = (box[2] - PADDING + 1, box[1] + 3), derive_uuid("group", key)
    tag = syntax.build_text(panel.owner, corner, "right", uuid, style="italic")
    return [build_caption(panel.title, box, key), tag]


def build_unit(part: Part, mark: UnitMark, at: Point, *instances: Node, key: str = "") -> list[Node]:
    """Builds a placed unit, and then the lines of its note. Its uuid follows from `key`, or its reference."""
    turn, uuid = mark.orientation, derive_uuid("symbol", key or part.ref, mark.unit)
    ordering = {name: text for name, text in (("MPN", part.mpn), ("LCSC", part.lcsc)) if text}
    hidden = {"Footprint": part.footprint} | part.symbol.inherited_fields | ordering | dict(part.fields)
    details = [
        syntax.build_field("Reference", part.ref, at, mark.reference, turn),
        syntax.build_field("Value", escape_text(part.value), at, mark.value, turn),
        *(syntax.build_field(name, escape_text(text), at, None, turn) for name, text in hidden.items()),
        *instances,
    ]
    built = [syntax.build_symbol(part.symbol, at, turn, mark.unit, uuid, details, part)]
    for index, (words, place) in enumerate(mark.note):
        where = (at[0] + place.offset[0], at[1] + place.offset[1])
        built.append(syntax.build_text(words, where, place.justify, derive_uuid(uuid, index), style="italic"))
    return built


def _uuid_key(mark: Mark) -> tuple[str, tuple[object, ...]]:
    """Stored sheets have uuids from these very words and values, so no rename may reach them."""
    if isinstance(mark, PowerMark):
        return "PowerMark", (mark.at, mark.net, str(mark.glyph))
    if isinstance(mark, LabelMark):
        return "LabelMark", (mark.at, mark.net, mark.direction)
    if isinstance(mark, BusMark):
        return "BusMark", (mark.at, mark.text)
    if isinstance(mark, NoteMark):
        return "NoteMark", (mark.at,)
    return "NoConnectMark", (mark.at,)  # a unit's uuid comes from its reference
