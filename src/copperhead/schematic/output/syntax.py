"""The items of a sheet, as KiCad 8 writes them. Here grid steps become millimetres."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from uuid import NAMESPACE_OID, uuid5

from copperhead.design.circuit import Part, TitleBlock
from copperhead.geometry import DOWN, LEFT, RIGHT, UP, Direction, Orientation, Point
from copperhead.kicad.font import SIZE
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.markup import escape_net_name, escape_text
from copperhead.kicad.sexpr import Layout, Node, Quoted, dump, node
from copperhead.schematic.figures.cells import STEP, Cell, Rect, plus
from copperhead.schematic.figures.figure import SheetMark, TextPlace
from copperhead.schematic.pages.paper import Paper

SHEET_NAME_SIZE = 1.778
_LABEL_POSE = {RIGHT: (0, "left"), UP: (90, "left"), LEFT: (180, "right"), DOWN: (270, "right")}
_OTHER_SIDE = {"left": "right", "right": "left", "center": "center"}
_NAMESPACE = uuid5(NAMESPACE_OID, "copperhead")
_LAYOUT = Layout(
    ("version", "generator", "uuid"),
    {
        "title_block": Layout(),
        "lib_symbols": Layout(nested={"symbol": None}),
        "symbol": Layout(
            {"lib_id", "at", "mirror", "unit", "exclude_from_sim", "in_bom", "on_board", "dnp", "uuid"}
        ),
        "sheet": Layout(("at", "size", "fill", "uuid")),
    },
)
_SIMULATED = node("exclude_from_sim", False)
FIRST_PAGE = node("sheet_instances", node("path", Quoted("/"), node("page", Quoted(1))))


def derive_uuid(*key: object) -> str:
    """Derives a UUID that is the same on every run from what identifies an item."""
    return str(uuid5(_NAMESPACE, repr(key)))


ROOT = derive_uuid("root")


def derive_sheet_uuid(name: str) -> str:
    """Derives a sheet symbol's UUID, by which a board knows the parts on that sheet."""
    return derive_uuid("sheet", name)


def _point(head: str, point: Point, angle: int | None = None) -> Node:
    return node(head, round(point[0] * STEP, 4), round(point[1] * STEP, 4), angle)


def _quoted(head: str, text: str, *rest: Node | None) -> Node:
    return node(head, Quoted(text), *rest)


@cache
def _stroke(width: float, style: str = "solid") -> Node:
    return node("stroke", node("width", width), node("type", style))


@cache
def _effects(justify: str = "center", *, size: float = SIZE, style: str = "", hidden: bool = False) -> Node:
    font = node("font", node("size", size, size), *(node(word, True) for word in style.split()))
    justified = None if justify == "center" else node("justify", *justify.split())
    return node("effects", font, justified, node("hide", True) if hidden else None)


def _property(name: str, text: str, at: Point, effects: Node, angle: int = 0) -> Node:
    return node("property", Quoted(name), Quoted(text), _point("at", at, angle), effects)


def build_field(name: str, text: str, origin: Point, place: TextPlace | None, turn: Orientation) -> Node:
    """Builds a field, hidden if it has no place. The symbol's turn of its angle and side is undone."""
    if place is None:
        return _property(name, text, origin, _effects(hidden=True))
    angle = 90 if (turn.angle % 180 == 90) != place.upright else 0
    runs_left = (turn.angle in (90, 180)) != (turn.mirror == "y")
    justify = _OTHER_SIDE[place.justify] if runs_left else place.justify
    at = origin[0] + place.offset[0], origin[1] + place.offset[1]
    return _property(name, text, at, _effects(justify), angle)


def build_symbol(
    symbol: Symbol, at: Point, turn: Orientation, unit: int, uuid: str, details: list[Node], part: Part | None
) -> Node:
    """Builds a placed unit of a part, or with no part, a power symbol."""
    numbers = dict.fromkeys(pin.number for pin in symbol.unit_pins(unit))
    return node(
        "symbol",
        _quoted("lib_id", symbol.lib_id),
        _point("at", at, turn.angle),
        node("mirror", turn.mirror) if turn.mirror else None,
        node("unit", unit),
        _SIMULATED,
        node("in_bom", part.is_in_bom if part else symbol.in_bom),
        node("on_board", part is None or part.on_board),
        node("dnp", part is not None and part.dnp),
        _quoted("uuid", uuid),
        *details,
        *(_quoted("pin", number, _quoted("uuid", derive_uuid(uuid, number))) for number in numbers),
    )


def build_instances(project: str, paths: Iterable[str], refs: Iterable[str], unit: int) -> Node:
    """Builds the record of a symbol's reference in each use of its sheet."""
    uses = (
        _quoted("path", path, _quoted("reference", ref), node("unit", unit))
        for path, ref in zip(paths, refs, strict=True)
    )
    return node("instances", _quoted("project", project, *uses))


def build_wire(a: Point, b: Point, uuid: str, head: str = "wire") -> Node:
    """Builds one straight wire, or with that head, a piece of a "bus"."""
    ends = node("pts", _point("xy", a), _point("xy", b))
    return node(head, ends, _stroke(0, "default"), _quoted("uuid", uuid))


def build_bus_entry(a: Point, b: Point, uuid: str) -> Node:
    """Builds the slanted line from a wire's end to a bus."""
    size = _point("size", (b[0] - a[0], b[1] - a[1]))
    return node("bus_entry", _point("at", a), size, _stroke(0, "default"), _quoted("uuid", uuid))


def build_junction(at: Point, uuid: str) -> Node:
    """Builds a junction dot."""
    look = node("diameter", 0), node("color", 0, 0, 0, 0)
    return node("junction", _point("at", at), *look, _quoted("uuid", uuid))


def build_no_connect(at: Point, uuid: str) -> Node:
    """Builds a no-connect flag."""
    return node("no_connect", _point("at", at), _quoted("uuid", uuid))


def build_label(text: str, at: Point, direction: Direction, shape: str, uuid: str) -> Node:
    """Builds a net label, which is global if it has a shape."""
    angle, justify = _LABEL_POSE[direction]
    head = _quoted("global_label", text, node("shape", shape)) if shape else _quoted("label", text)
    effects = _effects(justify if shape else f"{justify} bottom")
    return node(*head, _point("at", at, angle), effects, _quoted("uuid", uuid))


def build_hierarchical_label(text: str, at: Point, direction: Direction, shape: str, uuid: str) -> Node:
    """Builds the label that a sheet pin of the same text leads to."""
    angle, justify = _LABEL_POSE[direction]
    look = node("shape", shape), _point("at", at, angle), _effects(justify)
    return _quoted("hierarchical_label", text, *look, _quoted("uuid", uuid))


def build_text(
    words: str, at: Point, justify: str, uuid: str, *, size: float = SIZE, style: str = ""
) -> Node:
    """Builds free text, centred in height on `at`. `style` is "bold", "italic" or both."""
    effects = _effects(justify, size=size, style=style)
    lowered = _point("at", (at[0], at[1] + 0.2), 0)  # free text sits higher than a field does
    return _quoted("text", escape_text(words), _SIMULATED, lowered, effects, _quoted("uuid", uuid))


def build_frame(box: tuple[float, float, float, float], uuid: str) -> Node:
    """Builds a group's box: solid, since the dashes of two that share an edge would overlap unevenly."""
    look = node(*_stroke(0.15), node("color", 132, 132, 132, 1)), node("fill", node("type", "none"))
    return node("rectangle", _point("start", box[:2]), _point("end", box[2:]), *look, _quoted("uuid", uuid))


def build_polyline(points: Iterable[Point], width: float, uuid: str) -> Node:
    """Builds a graphic line, which connects nothing."""
    corners = node("pts", *(_point("xy", point) for point in points))
    return node("polyline", corners, _stroke(width), _quoted("uuid", uuid))


def build_sheet_symbol(
    box: Rect, name: str, file: str, uuid: str, project: str, page: int, *, brief: bool
) -> Node:
    """Builds a sheet symbol for the root, with its name inside it, and unless it is brief, its file."""
    left, top, _, bottom = box
    name_effects = _effects("left", size=SIZE if brief else SHEET_NAME_SIZE, style="bold")
    fields = (
        _property("Sheetname", name, (left + 2, top + (2 if brief else 3)), name_effects),
        _property("Sheetfile", file, (left + 2, bottom - 2), _effects("left", hidden=brief)),
    )
    return _build_sheet(box, uuid, project, page, fields)


def build_sheet_with_pins(mark: SheetMark, at: Cell, project: str, page: int) -> Node:
    """Builds a sheet symbol for the root, with its name above it and its file below."""
    (left, top), (right, bottom), uuid = at, plus(at, mark.size), derive_sheet_uuid(mark.name)
    name_effects = _effects("left", size=SHEET_NAME_SIZE, style="bold")
    details = [
        _property("Sheetname", mark.name, (left, top - 1.5), name_effects),
        _property("Sheetfile", mark.file, (left, bottom + 1.2), _effects("left")),
    ]
    for text, shape, offset in mark.pins:
        angle, justify = (0, "right") if offset[0] else (180, "left")
        look = _point("at", plus(at, offset), angle), _effects(justify)
        name = Quoted(escape_net_name(text))
        details.append(node("pin", name, shape, *look, _quoted("uuid", derive_uuid(uuid, text))))
    return _build_sheet((left, top, right, bottom), uuid, project, page, details)


def _build_sheet(box: Rect, uuid: str, project: str, page: int, details: Iterable[Node]) -> Node:
    left, top, right, bottom = box
    use = _quoted("path", f"/{ROOT}", _quoted("page", str(page)))
    return node(
        "sheet",
        _point("at", (left, top)),
        _point("size", (right - left, bottom - top)),
        _stroke(0.254),
        node("fill", node("color", 255, 255, 225, 1)),
        _quoted("uuid", uuid),
        *details,
        node("instances", _quoted("project", project, use)),
    )


def write_sheet(
    uuid: str, paper: Paper, title: TitleBlock, symbols: Iterable[Symbol], items: list[Node]
) -> str:
    """Writes the text of a `.kicad_sch` file."""
    size = (f"{paper.width_mm:g}", f"{paper.height_mm:g}") if paper.name == "User" else ()
    facts = {"title": title.title, "date": title.date, "rev": title.revision, "company": title.company}
    entries = [_quoted(name, escape_text(value)) for name, value in facts.items() if value]
    entries += [node("comment", n, Quoted(escape_text(words))) for n, words in enumerate(title.comments, 1)]
    embedded = (_quoted("symbol", each.lib_id, *each.source[2:]) for each in symbols)
    head = node("version", 20231120), _quoted("generator", "copperhead"), _quoted("uuid", uuid)
    page = node("paper", Quoted(paper.name), *size), node("title_block", *entries)
    return dump(node("kicad_sch", *head, *page, node("lib_symbols", *embedded), *items), 0, _LAYOUT) + "\n"
