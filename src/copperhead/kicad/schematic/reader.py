"""Reads a schematic saved by KiCad 6 to 10: the root sheet and every instance of every child."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from weakref import WeakValueDictionary

from copperhead.errors import FormatError
from copperhead.geometry import Box, Orientation, Point, Segment, snap
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.schematic.items import (
    MAX_COORDINATE,
    Label,
    PlacedSymbol,
    SheetField,
    SheetSymbol,
    SheetText,
    SheetTitleBlock,
    SymbolVariant,
    TextBox,
    TextStyle,
    read_coordinate,
)
from copperhead.kicad.sexpr import Node, Quoted, parse, require_size_limit

MAX_SHEETS = 2000
MAX_DEPTH = 50
MAX_SYMBOLS = 100_000  # on all sheets, counting each use of a file

PAPERS = {
    "A5": (210.0, 148.0),
    "A4": (297.0, 210.0),
    "A3": (420.0, 297.0),
    "A2": (594.0, 420.0),
    "A1": (841.0, 594.0),
    "A0": (1189.0, 841.0),
    "A": (279.4, 215.9),
    "B": (431.8, 279.4),
    "C": (558.8, 431.8),
    "D": (863.6, 558.8),
    "E": (1117.6, 863.6),
    "GERBER": (812.8, 812.8),
    "USLetter": (279.4, 215.9),
    "USLegal": (355.6, 215.9),
    "USLedger": (431.8, 279.4),
}
LABELS = ("label", "global_label", "hierarchical_label", "netclass_flag")
_IN_BOM_CORRECTED = "20260306"  # in older files, KiCad reads a variant's in_bom the other way round
_RESTORE = "Restore it from git or a backup, or draft the schematic again."

# By their text, while a sheet of theirs is in use: after an edit, only the files that changed are parsed.
_parsed: WeakValueDictionary[str, _File] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Sheet:
    """One page. A file that the hierarchy uses twice gives two sheets, each with its own references."""

    file: Path
    name: str  # as in KiCad's net names: "/" for the root, "/Power/" for a child
    generator: str  # the program that last wrote the file
    paper: str
    size: tuple[float, float]
    title_block: SheetTitleBlock
    symbols: list[PlacedSymbol]
    wires: list[Segment]
    buses: list[Segment]
    bus_entries: list[Segment]
    junctions: list[Point]
    no_connects: list[Point]
    labels: list[Label]
    texts: list[SheetText]
    text_boxes: list[TextBox]
    rectangles: list[Box]
    lines: list[Segment]  # drawn for the eye; they connect nothing
    sheet_symbols: list[SheetSymbol]
    parsed: _File
    id_path: str  # the uuids of the root and of the sheet symbols that lead here

    @property
    def source(self) -> Node:
        """The whole file. It is shared: do not change it."""
        return self.parsed.top

    @property
    def parts(self) -> list[PlacedSymbol]:
        return [symbol for symbol in self.symbols if not symbol.is_power]


def load_sheets(root: Path) -> list[Sheet]:
    """Loads the root, then its children depth first. Raises FormatError, naming the file at fault."""
    return list(_Hierarchy(root).sheets())


@contextmanager
def name_file_in_errors(file: Path) -> Iterator[None]:
    """Adds the file's name and the next step to a fault in its content."""
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{file} cannot be loaded: {error}. {_RESTORE}") from None


def _load_file(path: Path) -> _File:
    try:
        text = require_size_limit(path).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise FormatError("it does not exist") from None
    except OSError as error:
        raise FormatError(str(error.strerror).lower()) from None
    except UnicodeDecodeError:
        raise FormatError("it is not UTF-8 text") from None
    return _parsed.get(text) or _parsed.setdefault(text, _File(text))


class _File:
    """A parsed file, which all its instances share."""

    def __init__(self, text: str) -> None:
        self.top = parse(text)
        if self.top.atom(0) != "kicad_sch":
            raise FormatError("it is not a schematic of KiCad 6 or later")
        self._embedded = {item.atom(1): item for item in self.top.child("lib_symbols").children("symbol")}
        self._symbols: dict[tuple[str, int], Symbol] = {}

    def symbol(self, placed: Node) -> Symbol:
        lib_id = placed.value("lib_id")
        name = placed.value("lib_name") or lib_id  # a symbol edited on the sheet has a name of its own
        style = _whole(placed.child("body_style") or placed.child("convert"), 1, 1)
        if (name, style) not in self._symbols:
            symbol = self._symbols[name, style] = Symbol(lib_id, self._embedded.get(name, Node()), style)
            # Read now, while a fault can still be laid at this file's door.
            if not all(abs(length) <= MAX_COORDINATE for pin in symbol.pins for length in pin.root):
                raise FormatError(f"a pin of {lib_id} is out of range")
        return self._symbols[name, style]


class _Hierarchy:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._files: dict[Path, _File] = {}
        self._count = self._symbol_count = 0
        self._inherited: dict[str, tuple[SymbolVariant, ...]] = {}  # by a sheet's path of ids
        top = self._file(root).top
        self._root_id = "/" + top.value("uuid")
        # KiCad 6 lists every reference in the root, under paths that leave the root's own id out.
        listed = top.child("symbol_instances").children("path")
        self._listed = {self._root_id + entry.atom(1): entry for entry in listed}

    def sheets(self) -> Iterator[Sheet]:
        return self._walk(self._root, "/", self._root_id, ())

    def _file(self, path: Path) -> _File:
        if path not in self._files:
            with name_file_in_errors(path):
                self._files[path] = _load_file(path)
        return self._files[path]

    def _walk(self, path: Path, name: str, id_path: str, parents: tuple[Path, ...]) -> Iterator[Sheet]:
        file = self._file(path)
        self._count += 1
        if path.resolve() in parents:
            raise FormatError(
                f"{path} cannot be loaded: it contains itself, through {parents[-1].name}. "
                "Remove that sheet symbol, or point it at another file."
            )
        self._symbol_count += len(file.top.children("symbol"))
        for amount, limit, unit in (
            (self._count, MAX_SHEETS, "sheets"),
            (len(parents), MAX_DEPTH, "levels of sheets"),
            (self._symbol_count, MAX_SYMBOLS, "symbols"),
        ):
            if amount > limit:
                raise FormatError(
                    f"{self._root} cannot be loaded: it has more than {limit:,} {unit}, which is the limit. "
                    "Open one of its child sheets instead."
                )
        with name_file_in_errors(path):
            symbols = [self._symbol(item, file, id_path) for item in file.top.children("symbol")]
            sheet = _sheet(file, path, name, id_path, symbols)
        yield sheet
        for box, item in zip(sheet.sheet_symbols, file.top.children("sheet"), strict=True):
            # A sheet can leave its parts out, but it fits none that is left out by itself.
            self._inherited[f"{id_path}/{box.uuid}"] = self._inherited.get(id_path, ()) + tuple(
                SymbolVariant(each.name, each.dnp or None, False if each.in_bom is False else None, ())
                for each in _read_variants(_find_use(item, id_path), file.top)
            )
            relative = box.file.replace("\\", "/")
            folder = self._root.parent if relative.startswith("${KIPRJMOD}/") else path.parent
            child = folder / relative.removeprefix("${KIPRJMOD}/")
            lineage = (*parents, path.resolve())
            yield from self._walk(child, f"{name}{box.name}/", f"{id_path}/{box.uuid}", lineage)

    def _symbol(self, item: Node, file: _File, id_path: str) -> PlacedSymbol:
        use = self._listed.get(f"{id_path}/{item.value('uuid')}") or _find_use(item, id_path)
        variants = self._inherited.get(id_path, ()) + _read_variants(use, file.top)
        return read_symbol(item, file.symbol(item), use, variants)


def read_symbol(
    item: Node, symbol: Symbol, use: Node, variants: tuple[SymbolVariant, ...] = ()
) -> PlacedSymbol:
    """Reads a placed symbol. `use` is its entry for one instance of the sheet."""
    own = {name: text for name in ("Value", "Footprint") if (text := use.value(name.lower()))}
    fields = _fields(item, own)
    reference = next((field.text.text for field in fields if field.name == "Reference"), "")
    return PlacedSymbol(
        ref=use.value("reference") or reference,
        unit=_whole(use.child("unit") or item.child("unit"), 1, 1),
        uuid=item.value("uuid"),
        lib_id=item.value("lib_id"),
        symbol=symbol,
        at=read_point(item.child("at")),
        orientation=Orientation(_angle(item), item.value("mirror")),
        fields=fields,
        alternates={pin.atom(1): name for pin in item.children("pin") if (name := pin.value("alternate"))},
        dnp=item.flag("dnp"),
        in_bom=item.value("in_bom") != "no",
        on_board=item.value("on_board") != "no",
        variants=variants,
    )


def _find_use(item: Node, id_path: str) -> Node:
    uses = (use for project in item.child("instances").children("project") for use in project[2:])
    return next((use for use in uses if type(use) is Node and use.atom(1) == id_path), Node())


def _read_variants(use: Node, top: Node) -> tuple[SymbolVariant, ...]:
    found = []
    for item in use.children("variant"):
        dnp, in_bom = (item.flag(key) if item.child(key) else None for key in ("dnp", "in_bom"))
        if in_bom is not None and top.value("version") < _IN_BOM_CORRECTED:
            in_bom = not in_bom
        fields = tuple((each.value("name"), each.value("value")) for each in item.children("field"))
        found.append(SymbolVariant(item.value("name"), dnp, in_bom, fields))
    return tuple(found)


def _sheet(parsed: _File, file: Path, name: str, id_path: str, symbols: list[PlacedSymbol]) -> Sheet:
    top = parsed.top
    cells = (cell for table in top.children("table") for cell in table.child("cells").children("table_cell"))
    return Sheet(
        file=file,
        name=name,
        generator=top.value("generator"),
        paper=top.value("paper", "A4"),
        size=_paper_size(top.child("paper")),
        title_block=_title_block(top.child("title_block")),
        symbols=symbols,
        wires=_segments(top, "wire"),
        buses=_segments(top, "bus"),
        bus_entries=[read_span(item) for item in top.children("bus_entry")],
        junctions=[read_point(item.child("at")) for item in top.children("junction")],
        no_connects=[read_point(item.child("at")) for item in top.children("no_connect")],
        labels=[read_label(item) for kind in LABELS for item in top.children(kind)],
        texts=[read_text(item) for item in top.children("text")],
        text_boxes=[_text_box(item) for item in (*top.children("text_box"), *cells)],
        rectangles=[Box.around(read_span(item)) for item in top.children("rectangle")],
        lines=_segments(top, "polyline"),
        sheet_symbols=[read_sheet_symbol(item) for item in top.children("sheet")],
        parsed=parsed,
        id_path=id_path,
    )


def _whole(item: Node, index: int, default: int) -> int:
    return round(read_coordinate(item, index, default))


def read_point(item: Node) -> Point:
    """Reads the two coordinates after a head."""
    return snap((read_coordinate(item, 1), read_coordinate(item, 2)))


def _angle(item: Node) -> int:
    return round(read_coordinate(item.child("at"), 3) / 90) % 4 * 90


def read_span(item: Node) -> Segment:
    """Reads two ends or opposite corners. KiCad gives them as points, or as a position and a size."""
    if points := item.child("pts").children("xy"):
        return read_point(points[0]), read_point(points[-1])
    if item.child("start"):
        return read_point(item.child("start")), read_point(item.child("end"))
    (x, y), (width, height) = read_point(item.child("at")), read_point(item.child("size"))
    return (x, y), snap((x + width, y + height))


def _segments(top: Node, head: str) -> list[Segment]:
    lines = (map(read_point, item.child("pts").children("xy")) for item in top.children(head))
    return [segment for line in lines for segment in pairwise(line)]


def _text(item: Node, text: str) -> SheetText:
    return SheetText(text, read_point(item.child("at")), _angle(item), TextStyle.of(item))


def _text_box(item: Node) -> TextBox:
    text = read_text(item)
    return TextBox(
        text, Box.around(read_span(item)), read_coordinate(item.child("margins"), 1, 0.75 * text.style.height)
    )


def _fields(item: Node, overrides: dict[str, str] | None = None) -> tuple[SheetField, ...]:
    fields = []
    for field in item.children("property"):
        first = 2 if field.atom(1) == "private" and type(field[1]) is not Quoted else 1
        name = field.atom(first)
        text = (overrides or {}).get(name, field.atom(first + 1))
        fields.append(SheetField(name, _text(field, text), field.flag("show_name")))
    return tuple(fields)


def read_text(item: Node) -> SheetText:
    """Reads a free text, or the words of a label or a text box."""
    return _text(item, item.atom(1))


def read_label(item: Node) -> Label:
    """Reads a label of any kind, or a sheet symbol's pin."""
    shape = item.atom(2) if item.atom(0) == "pin" else item.value("shape")
    return Label(item.atom(0), read_text(item), shape or "passive", _fields(item))


def read_sheet_symbol(item: Node) -> SheetSymbol:
    """Reads the box that stands for a child sheet."""
    fields = _fields(item)
    named = {field.name.replace(" ", ""): field.text.text for field in fields}
    # KiCad 6 spelled these two in the user's language, but always wrote them first.
    first, second = [*(field.text.text for field in fields), "", ""][:2]
    name, file = named.get("Sheetname", first), named.get("Sheetfile", second)
    if not file or "\0" in file:
        raise FormatError(f"its sheet symbol {name!r} names no file")
    pins = tuple(map(read_label, item.children("pin")))
    return SheetSymbol(name, file, item.value("uuid"), Box.around(read_span(item)), fields, pins)


def _paper_size(paper: Node) -> tuple[float, float]:
    name = paper.atom(1, "A4")
    if name == "User":
        width, height = read_coordinate(paper, 2), read_coordinate(paper, 3)
        if min(width, height) <= 0:
            raise FormatError("its paper has no size")
        return width, height
    if name not in PAPERS:
        raise FormatError(f"its paper size {name!r} is none that KiCad has")
    width, height = PAPERS[name]
    return (height, width) if paper.flag("portrait") else (width, height)


def _title_block(block: Node) -> SheetTitleBlock:
    comments = tuple(comment.atom(2) for comment in block.children("comment"))
    return SheetTitleBlock(
        block.value("title"), block.value("date"), block.value("rev"), block.value("company"), comments
    )
