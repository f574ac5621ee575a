"""How the sheets' author draws, and new names drawn the same way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from copperhead.geometry import DOWN, UP, Box, Direction, Orientation, Point
from copperhead.kicad.font import SIZE
from copperhead.kicad.library.symbol_syntax import convert_to_kicad_8, rename_symbol
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.markup import escape_net_name
from copperhead.kicad.schematic.connectivity import read_power_name
from copperhead.kicad.schematic.dialect import POWER_BY_VALUE
from copperhead.kicad.schematic.items import PlacedSymbol, TextStyle
from copperhead.kicad.schematic.reader import read_symbol
from copperhead.kicad.sexpr import Node, Quoted, node
from copperhead.revision.drawing.ink import find_pointing
from copperhead.revision.model.document import Document
from copperhead.revision.model.page import Page
from copperhead.revision.model.pieces import in_steps
from copperhead.schematic.figures.cells import STEP
from copperhead.schematic.figures.figure import TextPlace
from copperhead.schematic.figures.marks import FLAG, GROUND, RAIL
from copperhead.schematic.output import syntax
from copperhead.schematic.output.power_symbols import build_power_symbol

_Habit = TypeVar("_Habit")
_TURNS = [Orientation(angle) for angle in (0, 90, 180, 270)]


def find_habit(document: Document, page: Page, observe: Callable[[Page], Iterable[_Habit]]) -> _Habit | None:
    """Finds what is most usual on this page, or else in the whole schematic."""
    for pages in ([page], document.pages):
        if seen := Counter(habit for each in pages for habit in observe(each)):
            return seen.most_common(1)[0][0]
    return None


def find_field_size(document: Document, page: Page, name: str) -> float:
    """Finds the usual height of parts' references or values."""

    def observe(each: Page) -> Iterator[float]:
        styles = (_get_style(part, name) for part in each.uses[0].parts)
        return (style.height for style in styles if not style.hidden)

    return find_habit(document, page, observe) or SIZE


def _get_style(placed: PlacedSymbol, name: str) -> TextStyle:
    return next((field.text.style for field in placed.fields if field.name == name), TextStyle(hidden=True))


def with_size(item: Node, size: float) -> Node:
    """Sets the height of a field or a label."""
    effects = item.child("effects")
    return item.with_child(effects.with_child(effects.child("font").with_child(node("size", size, size))))


@dataclass(frozen=True)
class LabelStyle:
    kind: str
    text: str
    shape: str
    size: float

    def build(self, at: Point, way: Direction) -> Node:
        """Builds the label, running this way from its anchor."""
        shape = "" if self.kind == "label" else self.shape
        label = syntax.build_label(escape_net_name(self.text), in_steps(at), way, shape, "")
        return with_size(Node([self.kind, *label[1:]]), self.size)


def choose_label(document: Document, page: Page, kind: str, text: str) -> LabelStyle:
    """Gives a label the size of its kind, and the shape of its namesakes."""

    def observe_sizes(each: Page) -> list[float]:
        labels = [label for label in each.uses[0].labels if label.kind != "netclass_flag"]
        return [label.text.style.height for label in [one for one in labels if one.kind == kind] or labels]

    def observe_shapes(each: Page) -> Iterator[str]:
        labels = (item.value for item in each.labels if item.value.kind == kind)
        return (label.shape for label in labels if label.text.text == escape_net_name(text))

    shape = find_habit(document, page, observe_shapes) or "passive"
    size = find_habit(document, page, observe_sizes) or find_field_size(document, page, "Reference")
    return LabelStyle(kind, text, shape, size)


@dataclass(frozen=True)
class PowerStyle:
    symbol: Symbol
    text: str
    pointing: Direction  # as its author usually stands it
    style: TextStyle  # of its value

    def build(self, at: Point, way: Direction, aside: int = 0) -> Node:
        """Builds the symbol with its pin at a point. Its name is beyond it, or to the left or the right."""
        upright = _place_upright(self.symbol)
        turn = next(each for each in _TURNS if each.apply(find_pointing(upright)) == way)
        body = turn.apply_box(self.symbol.body(1) or Box(0, 0, 0, 0))
        pin = turn.apply(upright.pins[0].pin.at)
        origin, gap = in_steps((at[0] - pin[0], at[1] - pin[1])), 0.5
        if side := aside or way[0]:
            offset = (body.right + gap if side > 0 else body.left - gap), body.centre[1]
        else:
            beyond = gap + self.style.height / 2
            offset = body.centre[0], (body.bottom + beyond if way == DOWN else body.top - beyond)
        place = TextPlace((offset[0] / STEP, offset[1] / STEP), ("center", "left", "right")[side])
        value = syntax.build_field(
            "Value", escape_net_name(self.text), origin, None if self.style.hidden else place, turn
        )
        fields = [syntax.build_field("Reference", self.prefix, origin, None, turn)]
        fields.append(with_size(value, self.style.height))
        return syntax.build_symbol(self.symbol, origin, turn, 1, "", fields, None)

    @property
    def prefix(self) -> str:
        return "#FLG" if self.symbol.pins[0].type == "power_out" else "#PWR"


def _place_upright(symbol: Symbol) -> PlacedSymbol:
    return read_symbol(Node(), symbol, Node())


def choose_power_symbol(document: Document, page: Page, text: str, pointing: Direction) -> PowerStyle:
    """Takes the symbol that the net has. A new rail gets KiCad's of its name, or else the like of another."""

    def pick(accept: Callable[[PlacedSymbol], bool]) -> PowerStyle | None:
        examples: dict[object, PlacedSymbol] = {}

        def observe(each: Page) -> Iterator[object]:
            for placed in [*each.uses[0].symbols, *(i.value[0] for i in each.symbols if i.origin is None)]:
                if placed.is_power and len(placed.pins) == 1 and accept(placed):
                    yield (key := (placed.lib_id, find_pointing(placed), _get_style(placed, "Value")[:2]))
                    examples.setdefault(key, placed)

        if (found := examples.get(find_habit(document, page, observe))) is None:
            return None
        way = find_pointing(found)
        symbol = Symbol(found.lib_id, convert_to_kicad_8(found.symbol.source))
        return PowerStyle(symbol, text, way if way[1] else pointing, _get_style(found, "Value"))

    is_flag = text == FLAG
    if own := pick(lambda placed: read_power_name(placed) == ("" if is_flag else text)):
        return own
    other = None if is_flag else pick(lambda p: bool(read_power_name(p)) and find_pointing(p) == pointing)
    glyph = FLAG if is_flag else RAIL if pointing == UP else GROUND
    symbol = document.find_symbol(f"power:{text}") or (other and other.symbol) or build_power_symbol(glyph)
    size = other.style.height if other else find_field_size(document, page, "Value")
    return PowerStyle(name_power_symbol(symbol, text, page), text, pointing, TextStyle(size, size))


def name_power_symbol(symbol: Symbol, text: str, page: Page) -> Symbol:
    """Gives a symbol that names its net so.

    The pin's name does that in files of KiCad 6 and 7, and in an old symbol that is not marked as power.
    """
    if (page.version >= POWER_BY_VALUE and symbol.is_power) or symbol.pins[0].type == "power_out":
        return symbol

    def rename_pin(item: Node) -> Node:
        if item.atom(0) == "pin":
            return item.with_child(node("name", Quoted(escape_net_name(text)), *item.child("name")[2:]))
        return item.map_children(rename_pin) if item.atom(0) == "symbol" else item

    return Symbol(symbol.lib_id, rename_symbol(rename_pin(symbol.source), symbol.lib_id))
