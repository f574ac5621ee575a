"""The copper that a footprint has besides the plain shapes of its pads, and the net that it counts as."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.artwork import ARC_ERROR, Capsule, build_graphic_core
from copperhead.board.geometry.shapes import build_graphic_shape, build_pad_shape, list_polygons
from copperhead.kicad.pcb.items import BACK, FRONT, BoardPad, Graphic, PlacedFootprint
from copperhead.kicad.project.rules import Rules

_LEAST_LANDING = 0.02  # mm² of a pad on which a track can end
_WAY_OUT = 1.0  # mm


def list_drawn_copper(part: PlacedFootprint, layer: str, rules: Rules) -> Iterator[tuple[Capsule, str]]:
    """Lists its drawings on a copper layer, each with the net whose tracks may touch it.

    To KiCad a drawing with no net is foreign even to the pad that it touches, but in a net tie. Where that
    would leave the pad no way out, it counts as the pad's: DRC then reports the track, as it does the pad.
    """
    drawn = [item for item in part.graphics if item.layer == layer]
    pads = [pad for pad in part.pads if layer in pad.layers] if drawn else []
    bare = [build_graphic_shape(item) for item in drawn if not item.net]
    if not _is_net_tie(part) and pads:
        taken = shapely.union_all(bare).buffer(rules.default.clearance + rules.default.track_width / 2)
        if not any(_is_shut_in(pad, taken) for pad in pads if pad.net):
            pads = []
    for graphic in drawn:
        yield from _share_out(graphic, [] if graphic.net else pads, rules)


def list_other_layers(part: PlacedFootprint) -> Iterator[BoardPad]:
    """Lists a pad for each shape that a padstack gives to other layers than the front."""
    for pad, source in zip(part.pads, part.source.children("pad"), strict=False):
        for stated in source.child("padstack").children("layer"):
            inner = tuple(layer for layer in pad.copper_layers if layer not in (FRONT, BACK))
            shape = stated.value("shape", pad.shape)
            yield replace(
                pad,
                layers=inner if stated.atom(1) == "Inner" else (stated.atom(1),),
                shape=shape if shape in ("circle", "oval") else "rect",
                size=stated.point("size"),
                offset=stated.point("offset"),
                corner_radius=0.0,
                primitives=(),
            )


def list_tied_nets(part: PlacedFootprint, graphic: Graphic) -> frozenset[str]:
    """Lists the nets whose pads a drawing of a net tie joins. KiCad lets their pours run into it."""
    pads = [pad for pad in part.pads if pad.net and graphic.layer in pad.layers] if _is_net_tie(part) else []
    return frozenset(pad.net for pad in pads if build_pad_shape(pad).intersects(build_graphic_shape(graphic)))


def _is_net_tie(part: PlacedFootprint) -> bool:
    """Before KiCad 7 its keywords said so."""
    return bool(part.source.child("net_tie_pad_groups")) or part.source.value("tags").startswith("net tie")


def _is_shut_in(pad: BoardPad, taken: BaseGeometry) -> bool:
    shape = build_pad_shape(pad)
    if len(pad.copper_layers) > 1 or not taken.intersects(shape):
        return False
    around = shape.buffer(_WAY_OUT)
    open_pieces = (
        one for one in list_polygons(around.difference(taken)) if one.dwithin(around.boundary, 1e-6)
    )
    return all(piece.intersection(shape).area < _LEAST_LANDING for piece in open_pieces)


def _share_out(graphic: Graphic, pads: list[BoardPad], rules: Rules) -> Iterator[tuple[Capsule, str]]:
    """Copper that joins pads counts as the net of the nearest of them."""
    shape = build_graphic_shape(graphic)
    tied = {pad.at: pad.net for pad in pads if build_pad_shape(pad).intersects(shape)}
    if len(tied) < 2 or not shape.area:
        yield build_graphic_core(graphic), next(iter(tied.values()), graphic.net)
        return
    cells = shapely.voronoi_polygons(shapely.MultiPoint(list(tied)), extend_to=shape, ordered=True)
    for cell, net in zip(cells.geoms, tied.values(), strict=True):
        yield Capsule(shape.intersection(cell), ARC_ERROR), net
    # KiCad lets a track touch the tie only on the pad itself.
    margin = rules.default.clearance + rules.default.track_width
    near = [build_pad_shape(pad).buffer(margin) for pad in pads if pad.at in tied]
    yield Capsule(shape.difference(shapely.union_all(near)), ARC_ERROR), ""
