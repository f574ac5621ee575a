"""What the page can show: each sheet, side and copper layer, with where its parts lie."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from copperhead.board.geometry.shapes import build_pad_shape, list_outline_rings
from copperhead.fab import pictures
from copperhead.geometry import Box, Point
from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.pcb.items import EDGE, Board, PlacedFootprint
from copperhead.kicad.schematic.reader import Sheet
from copperhead.legibility.figures import draw_symbol
from copperhead.review.drawing import compact_svg

FRONT, BACK = "Front", "Back"

# Copper is lighter than on a real board, so that a track can be followed.
_COLOURS = pictures.COLOURS | dict.fromkeys(("#C83434", "#4D7FC4"), "#31945C")
_NOT_COPPER = ("none", pictures.HOLE, "#D0D2CD")  # the last is the edge, in KiCad's built-in theme
_SUBSTRATE = "#26302A"


@dataclass(frozen=True)
class View:
    """Boxes are in mm as drawn, so the back of the board has x negated."""

    kind: Literal["sheet", "board"]
    name: str  # a sheet's path, FRONT, BACK or a copper layer
    title: str
    extent: Box
    drawing: str  # SVG elements
    parts: list[tuple[str, Box]]  # a part with several units is listed for each

    @property
    def surface(self) -> str:
        """The sheet's path, or the copper layer that is in sight."""
        return {FRONT: "F.Cu", BACK: "B.Cu"}.get(self.name, self.name)

    def to_view(self, point: Point) -> Point:
        """Converts a point of the design to the view's coordinates."""
        return (-point[0], point[1]) if self.name == BACK else point


def plot_sheet_views(root: Path, sheets: list[Sheet]) -> list[View]:
    """Plots each sheet. KiCad names a plot after its sheet's path, so namesakes are left out."""
    plots = {_file_key(name.removesuffix(".svg")): plot for name, plot in kicad_cli.plot_svg(root).items()}
    keys = [_plot_key(root.stem + sheet.name.removesuffix("/"), plots) for sheet in sheets]
    uses = Counter(keys)
    return [
        View(
            "sheet",
            sheet.name,
            unescape_text(sheet.name.strip("/")) or "Top sheet",
            Box(0, 0, *sheet.size),
            _text(compact_svg(plots[key])),
            [(part.ref, draw_symbol(part).reach) for part in sheet.parts],
        )
        for sheet, key in zip(sheets, keys, strict=True)
        if key in plots and uses[key] == 1
    ]


def plot_board_views(path: Path, board: Board) -> list[View]:
    """Plots the front, the back, and each copper layer as seen from the front."""
    inner = ((layer, EDGE) for layer in board.copper_layers[1:-1])
    plots = kicad_cli.plot_board_svg(path, (*pictures.FRONT_VIEW, EDGE), *inner, (*pictures.BACK_VIEW, EDGE))
    drawings = [compact_svg(plot, _COLOURS) for plot in plots]
    bodies = [(part, _body(part)) for part in board.footprints]
    boxes = [*filter(None, [board.extent]), *(box for _, box in bodies)]
    extent = Box.around([corner for box in boxes for corner in box.corners] or [(0, 0)]).grown(1)
    outline = pictures.to_svg_path(list_outline_rings(board))

    def build_view(name: str, layer: str, plot: ElementTree.Element, ground: str) -> View:
        back = name == BACK
        drawing = ElementTree.Element("g", transform=f"scale({-1 if back else 1} 1)")
        ElementTree.SubElement(drawing, "path", {"d": outline, "fill": ground, "fill-rule": "evenodd"})
        drawing.append(plot)
        parts = [(part.ref, _mirror_if_back(box, back)) for part, box in bodies if _is_on(part, layer)]
        return View("board", name, name, _mirror_if_back(extent, back), _text(drawing), parts)

    return [
        build_view(FRONT, "F.Cu", _tag_silkscreen(drawings[0]), pictures.BARE),
        build_view(BACK, "B.Cu", _tag_silkscreen(drawings[-1]), pictures.BARE),
        *(
            build_view(layer, layer, _strip_to_copper(drawing), _SUBSTRATE)
            for layer, drawing in zip(board.copper_layers, drawings, strict=False)
        ),
    ]


def _is_on(part: PlacedFootprint, layer: str) -> bool:
    """A part with a hole or a pad on a layer shows there, as well as on its own side."""
    own = "B.Cu" if part.pose.back else "F.Cu"
    return layer == own or any(pad.drill or layer in pad.layers for pad in part.pads)


def _tag_silkscreen(plot: ElementTree.Element) -> ElementTree.Element:
    for group in plot:
        if pictures.INK in group.attrib.values():
            group.set("class", "silk")
    return plot


def _strip_to_copper(plot: ElementTree.Element) -> ElementTree.Element:
    """An outer layer is taken from its side's plot, which saves a run of KiCad."""
    bare = ElementTree.Element("g", plot.attrib)
    for group in plot:
        if {pictures.INK, pictures.PAD}.isdisjoint(group.attrib.values()):
            painted = (key for key in ("fill", "stroke") if group.get(key, "none") not in _NOT_COPPER)
            paint = group.attrib | dict.fromkeys(painted, pictures.BARE_COPPER)
            ElementTree.SubElement(bare, "g", paint).extend(group)
    return bare


def _body(part: PlacedFootprint) -> Box:
    """The courtyard, or else all that the footprint draws."""
    courtyard = [item for item in part.graphics if item.layer.endswith(".CrtYd")]
    points = [point for item in courtyard or part.graphics for point in item.points]
    for shape in map(build_pad_shape, [] if courtyard else part.pads):
        points += Box(*shape.bounds).corners if not shape.is_empty else ()
    return Box.around(points or [part.pose.at])


def _mirror_if_back(box: Box, back: bool) -> Box:
    return Box(-box.right, box.top, -box.left, box.bottom) if back else box


def _plot_key(path: str, known: Collection[str]) -> str:
    """A slash between two names becomes a hyphen, and one within a name an underscore."""
    pieces = [*map(_file_key, path.split("/"))]
    if (plain := "-".join(pieces)) in known:
        return plain
    return next(filter(re.compile("[-_]".join(map(re.escape, pieces))).fullmatch, known), plain)


def _file_key(name: str) -> str:
    return re.sub(r'\{slash\}|[\\/:*?"<>|]', "_", name)


def _text(drawing: ElementTree.Element) -> str:
    return ElementTree.tostring(drawing, encoding="unicode")
