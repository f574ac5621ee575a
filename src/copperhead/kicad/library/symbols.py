"""A library symbol: its pins and what it draws. Lengths are in mm, with y pointing down."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Box, Direction, Point, sample_arc, sample_circle
from copperhead.kicad.font import SIZE
from copperhead.kicad.sexpr import Node

INHERITED_FIELDS = ("Datasheet", "Description")  # a placed symbol takes these from its library

_OUTWARD = {0: LEFT, 90: DOWN, 180: RIGHT, 270: UP}
_SHAPES = ("polyline", "rectangle", "circle", "arc", "bezier", "text_box")
_ARC_STEPS = 12


@dataclass(frozen=True)
class Pin:
    number: str
    name: str  # empty if it has none
    type: str  # KiCad's word: input, power_in, passive, no_connect, ...
    unit: int  # 0: on every unit
    at: Point  # the tip, where a wire connects
    outward: Direction  # from the body to the tip
    length: float
    hidden: bool
    name_size: float
    number_size: float
    is_inverted: bool = False  # drawn with the mark of an active-low pin
    alternates: tuple[str, ...] = ()  # the names of its other functions

    @property
    def root(self) -> Point:
        """Where the pin meets the body."""
        return self.at[0] - self.outward[0] * self.length, self.at[1] - self.outward[1] * self.length


@dataclass(frozen=True, eq=False)
class Symbol:
    """`source` is a `(symbol ...)` node with no `extends`, from a library or embedded in a sheet."""

    lib_id: str
    source: Node
    style: int = 1  # 2 is the De Morgan body

    @property
    def name(self) -> str:
        return self.lib_id.partition(":")[2] or self.lib_id

    @cached_property
    def properties(self) -> dict[str, str]:
        return self.source.properties()

    @property
    def inherited_fields(self) -> dict[str, str]:
        return {name: self.properties.get(name, "") for name in INHERITED_FIELDS}

    @property
    def description(self) -> str:
        return self.properties.get("Description") or self.properties.get("ki_description", "")

    @property
    def is_power(self) -> bool:
        return bool(self.source.child("power"))

    @property
    def in_bom(self) -> bool:
        return self.source.value("in_bom") != "no"

    @cached_property
    def sections(self) -> list[tuple[int, Node]]:
        """The sub-symbols of this body style, each with its unit."""
        found = []
        for section in self.source.children("symbol"):
            unit, style = ["", "", *section.atom(1).split("_")][-2:]
            if unit.isdecimal() and style in ("0", str(self.style)):
                found.append((int(unit), section))
        return found

    @cached_property
    def units(self) -> range:
        return range(1, max([1, *(unit for unit, _ in self.sections)]) + 1)

    @cached_property
    def pins(self) -> tuple[Pin, ...]:
        return tuple(_pin(pin, unit) for unit, section in self.sections for pin in section.children("pin"))

    def unit_pins(self, unit: int) -> list[Pin]:
        """Lists a unit's pins, with those common to all units."""
        return [pin for pin in self.pins if pin.unit in (0, unit)]

    def unit_items(self, unit: int, *heads: str) -> list[Node]:
        """Lists a unit's items of these kinds, with those common to all units."""
        sections = (section for owner, section in self.sections if owner in (0, unit))
        return [item for section in sections for head in heads for item in section.children(head)]

    def outlines(self, unit: int) -> list[list[Point]]:
        """Lists each drawn line of the body, curves as polylines. Pins are not included."""
        return [
            line for item in self.unit_items(unit, *_SHAPES) if (line := [*map(_flip, trace_outline(item))])
        ]

    def body(self, unit: int) -> Box | None:
        """Measures the box around a unit's drawn lines, if it has any."""
        points = [point for line in self.outlines(unit) for point in line]
        return Box.around(points) if points else None

    @property
    def shows_pin_names(self) -> bool:
        return not self.source.child("pin_names").flag("hide")

    @property
    def shows_pin_numbers(self) -> bool:
        return not self.source.child("pin_numbers").flag("hide")

    @property
    def pin_name_offset(self) -> float:
        """How far inside the body a pin's name starts; at 0 it stands above the pin instead."""
        return self.source.child("pin_names").child("offset").number(1, 0.508)


def read_font_size(item: Node) -> float:
    """Reads the height of an item's text."""
    return item.child("effects").child("font").child("size").number(1, SIZE)


def _pin(pin: Node, unit: int) -> Pin:
    name, number = pin.value("name"), pin.value("number")
    return Pin(
        number="" if number == "~" else number,
        name="" if name == "~" else name,
        type=pin.atom(1),
        unit=unit,
        at=_flip(pin.point("at")),
        outward=_OUTWARD[round(pin.child("at").number(3) / 90) % 4 * 90],
        length=pin.child("length").number(1),
        hidden=pin.flag("hide"),
        name_size=read_font_size(pin.child("name")),
        number_size=read_font_size(pin.child("number")),
        is_inverted=pin.atom(2) in ("inverted", "input_low", "output_low"),
        alternates=tuple(each.atom(1) for each in pin.children("alternate")),
    )


def _flip(point: Point) -> Point:
    return point[0], -point[1]


def trace_outline(item: Node) -> list[Point]:
    """Lists the points along a drawn shape, in the coordinates of its file."""
    if item[0] in ("rectangle", "text_box"):
        (x0, y0), (x1, y1) = item.point("start"), item.point("end")
        if item.child("size"):
            (x0, y0), (width, height) = item.point("at"), item.point("size")
            x1, y1 = x0 + width, y0 + height
        points = [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
    elif item[0] == "circle":
        x, y = item.point("center")
        points = [*sample_circle((x, y), (x + item.child("radius").number(1), y), steps=_ARC_STEPS)]
    elif item[0] == "arc":
        points = [*sample_arc(item.point("start"), item.point("mid"), item.point("end"), _ARC_STEPS)]
    else:
        points = [(xy.number(1), xy.number(2)) for xy in item.child("pts").children("xy")]
    return points
