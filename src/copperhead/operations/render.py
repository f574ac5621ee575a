"""A picture of a page of the schematic, or of the board: a side or one layer, whole or in part."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.connectivity import list_conductors, list_fill_conductors
from copperhead.board.geometry.measures import format_net, measure_box
from copperhead.board.geometry.shapes import (
    build_hole_shape,
    build_pad_shape,
    list_outline_rings,
    list_polygons,
)
from copperhead.design.intent.layout_schema import find_nets
from copperhead.errors import CopperheadError, SetupError
from copperhead.fab import pictures
from copperhead.geometry import Box
from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.cli.picture import render_png
from copperhead.kicad.pcb.items import BACK, FRONT, Board, PlacedFootprint, Ring
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.sexpr import Node
from copperhead.project.project import Project
from copperhead.project.state.review_folder import prepare_review_file
from copperhead.project.storage import files
from copperhead.words import abridge, join_and

_AROUND_PART = 4.0  # mm
_LEAST_REGION = 0.5  # mm
_LIT, _LIT_ELSEWHERE = "#FF3D8B", "#45D6FF"
_SHADE = 0.45  # over all but the net that is lit


class ViewError(CopperheadError):
    """The view names something that the design does not have."""


@dataclass(frozen=True)
class View:
    """With nothing but `page`, it is of the schematic."""

    page: int = 1
    side: Literal["front", "back"] | None = None
    layer: str | None = None
    part: str | None = None
    region: Sequence[float] | None = None  # x, y, width and height, as the layout intent counts them
    net: str | None = None

    @property
    def is_of_board(self) -> bool:
        return any((self.side, self.layer, self.part, self.region, self.net))


@dataclass(frozen=True)
class Picture:
    png: bytes
    caption: str
    file: Path | None = None

    def as_json(self) -> dict[str, Any]:
        return {"ok": True, "file": str(self.file), "caption": self.caption}

    def as_text(self) -> str:
        return f"{self.caption}\nWrote {self.file}."


def render_view(project: Project, view: View) -> Picture:
    """Draws a view, and changes no file."""
    return _render_board(project, view) if view.is_of_board else _render_page(project, view.page)


def write_view(project: Project, view: View, output: Path | None) -> Picture:
    """Writes the picture to `output`, or into `.copperhead/review/`."""
    if output and output.suffix.lower() != ".png":
        raise SetupError(f"{output} is not the name of a PNG file. Give --output one such as board.png.")
    try:
        picture = render_view(project, view)
    except ViewError as error:
        raise SetupError(str(error)) from None
    output = output or prepare_review_file(project, "render.png")
    files.write_atomic(output, picture.png)
    return replace(picture, file=output.absolute())


def _render_page(project: Project, page: int) -> Picture:
    if not project.schematic.exists():
        raise ViewError("There is no schematic yet. Run `copperhead draft schematic`.")
    pages = kicad_cli.plot_svg(project.schematic)
    contents = ", ".join(f"{number} {Path(name).stem}" for number, name in enumerate(pages, 1))
    if page > len(pages):
        raise ViewError(f"There is no page {page}. Choose one of: {contents}.")
    return Picture(render_png(list(pages.values())[page - 1]), f"Page {page}. The pages are: {contents}.")


def _render_board(project: Project, view: View) -> Picture:
    board = read_board(project.board) if project.board.exists() else Board()
    if not board.extent or not (outline := list_outline_rings(board)):
        raise ViewError(
            "There is no board with an outline yet. Make it with draft_pcb (`copperhead draft pcb`)."
        )
    if view.part and view.region:
        raise ViewError("Zoom either to a part or to a region, and leave the other out.")
    part = _find_part(board, view.part) if view.part else None
    layer = _find_layer(board, view.layer) if view.layer else None
    nets = _find_nets(board, view.net) if view.net else []
    window = measure_box(part).grown(_AROUND_PART) if part else _find_region(board.extent, view.region)
    back = view.side == "back" if view.side or layer else bool(part and part.pose.back)
    (plot,) = kicad_cli.plot_board_svg(
        project.board, [layer] if layer else pictures.BACK_VIEW if back else pictures.FRONT_VIEW
    )
    overlay = _draw_pads(board, layer) if layer in board.copper_layers else ""
    overlay += _draw_nets(board, outline, nets, layer or (BACK if back else FRONT)) if nets else ""
    drawing = pictures.style_plot(
        plot, outline, back=back, window=window, overlay=overlay, one_layer=bool(layer)
    )
    return Picture(render_png(drawing), _write_caption(board.extent, layer, back, window, nets))


def _write_caption(extent: Box, layer: str | None, back: bool, window: Box | None, nets: list[str]) -> str:
    shown = f"The {'back' if back else 'front'} of the board"
    if layer:
        shown = f"The layer {layer} alone, seen from the {'back' if back else 'front'}"
    sentences = [f"{shown}{', turned over from left to right' if back else ''}."]
    if window:
        x, y = window.left - extent.left, window.top - extent.top
        sentences.append(
            f"It shows {window.width:.1f} x {window.height:.1f} mm from ({x:.1f}, {y:.1f}), counted from the "
            f"outline's top left corner, which KiCad has at ({extent.left:g}, {extent.top:g})."
        )
    if nets:
        sentences.append(f"{format_net(nets[0])} is pink; its tracks and pads on other layers are blue.")
    return " ".join(sentences)


def _refuse(kind: str, name: str, known: Iterable[str], otherwise: str) -> ViewError:
    spelled = {each.upper(): each for each in sorted(known)}
    close = [spelled[each] for each in get_close_matches(name.upper()[:100], spelled)]
    advice = f"Did you mean {join_and(close, 'or')}?" if close else otherwise
    return ViewError(f"The board has no {kind} {abridge(name, 60)}. {advice}")


def _find_part(board: Board, ref: str) -> PlacedFootprint:
    if found := [part for part in board.footprints if part.ref.upper() == ref.upper()]:
        return found[0]
    raise _refuse("part", ref, (part.ref for part in board.footprints), "Give a reference, such as U1.")


def _find_layer(board: Board, name: str) -> str:
    layers = [layer for layer in board.source.child("layers") if isinstance(layer, Node)]
    for layer in layers:
        if name.upper() in (
            layer.atom(1).upper(),
            layer.atom(1).upper().removesuffix(".CU"),
            layer.atom(3).upper(),
        ):
            return layer.atom(1)
    raise _refuse("layer", name, (), f"Choose {join_and(board.copper_layers, 'or')}, or one such as F.SilkS.")


def _find_nets(board: Board, name: str) -> list[str]:
    nets = {pad.net for pad in board.pads if pad.net}
    if found := find_nets(name, nets):
        return found
    raise _refuse("net", name, map(format_net, nets), "Give its name as the schematic has it, such as GND.")


def _find_region(extent: Box, region: Sequence[float] | None) -> Box | None:
    if not region:
        return None
    if len(region) == 4 and all(map(math.isfinite, region)):
        x, y, width, height = region
        asked, most = (
            Box(x, y, x + width, y + height).moved(extent.left, extent.top),
            extent.grown(_AROUND_PART),
        )
        window = Box(*map(max, asked[:2], most[:2]), *map(min, asked[2:], most[2:]))
        if min(window.width, window.height) >= _LEAST_REGION and window.overlaps(extent):
            return window
    raise ViewError(
        f"The region is no part of the board, which is {extent.width:g} x {extent.height:g} mm. Give its "
        f"x, y, width and height in mm from the top left corner, at least {_LEAST_REGION:g} mm each way. "
        f"Findings give KiCad's coordinates, in which that corner is ({extent.left:g}, {extent.top:g})."
    )


def _fill(shapes: Iterable[BaseGeometry], colour: str, opacity: float = 1) -> str:
    pieces = list_polygons(shapely.union_all([shapely.make_valid(shape) for shape in shapes]).buffer(0))
    path = pictures.to_svg_path([tuple(ring.coords) for piece in pieces for ring in shapely.get_rings(piece)])
    return f'<path d="{path}" fill="{colour}" fill-opacity="{opacity}" fill-rule="evenodd"/>'


def _draw_pads(board: Board, layer: str | None) -> str:
    """A layer's plot draws pads like any other copper."""
    pads = (pad for pad in board.pads if layer in pad.layers)
    return _fill((build_pad_shape(pad).difference(build_hole_shape(pad)) for pad in pads), pictures.PAD)


def _draw_nets(board: Board, outline: Sequence[Ring], nets: list[str], layer: str) -> str:
    copper = [each for each in list_conductors(board) if each.net in nets]
    pours = [each for each in list_fill_conductors(board) if each.net in nets and layer in each.layers]
    return (
        f'<path d="{pictures.to_svg_path(outline)}" fill-opacity="{_SHADE}" fill-rule="evenodd"/>'
        + _fill((each.shape for each in pours), _LIT, 0.55)
        + _fill((each.shape for each in copper if layer not in each.layers), _LIT_ELSEWHERE, 0.8)
        + _fill((each.shape for each in copper if layer in each.layers), _LIT)
    )
