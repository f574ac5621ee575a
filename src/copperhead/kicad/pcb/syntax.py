"""New items of a board as KiCad 8 spells them, without their uuids. A net is given by its name."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from itertools import pairwise

from copperhead.geometry import Point
from copperhead.kicad.pcb.dialect import KICAD_8
from copperhead.kicad.pcb.graphics import read_ring
from copperhead.kicad.pcb.items import BACK, FRONT, Fill, Graphic, Ring, Text, Track, Via, Zone
from copperhead.kicad.sexpr import Node, Quoted, node

_SIDED = ("Adhes", "Paste", "SilkS", "Mask")
_OTHER_LAYERS = (
    *(f"{side}.{kind}" for kind in _SIDED for side in "BF"),
    *("Dwgs.User", "Cmts.User", "Eco1.User", "Eco2.User", "Edge.Cuts", "Margin"),
    *("B.CrtYd", "F.CrtYd", "B.Fab", "F.Fab"),
)
_ZONE_CONTACT = {"none": "no", "solid": "yes", "thermal_if_drilled": "thru_hole_only"}
_FORBIDDABLE = ("tracks", "vias", "pads", "copperpour", "footprints")
_JUSTIFY = ("left", "right", "top", "bottom", "mirror")
_LINE_WIDTH = 0.05
_SHARPEST_STEP = math.radians(23)  # between two chords of what is taken for an arc


def list_copper_layers(count: int) -> tuple[str, ...]:
    """Lists the names of the copper layers, from front to back."""
    return FRONT, *(f"In{number}.Cu" for number in range(1, count - 1)), BACK


def build_empty_board(copper: tuple[str, ...]) -> Node:
    """Builds a board that has only its layers and settings."""
    numbered = [*enumerate(copper[:-1]), (31, BACK)]
    return node(
        "kicad_pcb",
        node("version", KICAD_8),
        node("generator", Quoted("copperhead")),
        node("general", node("thickness", 1.6)),
        node("paper", Quoted("A4")),
        node(
            "layers",
            *(node(number, Quoted(name), "signal") for number, name in numbered),
            *(node(number, Quoted(name), "user") for number, name in enumerate(_OTHER_LAYERS, 32)),
        ),
        node("setup", node("pad_to_mask_clearance", 0)),
    )


def build_track_node(track: Track) -> Node:
    """Builds a segment, or an arc if the track has a midpoint."""
    return node(
        "arc" if track.mid else "segment",
        node("start", *track.start),
        node("mid", *track.mid) if track.mid else None,
        node("end", *track.end),
        node("width", track.width),
        node("layer", Quoted(track.layer)),
        node("net", Quoted(track.net)),
    )


def build_via_node(via: Via) -> Node:
    """Builds a via, which is blind unless it joins the front and the back."""
    return node(
        "via",
        None if set(via.ends) == {FRONT, BACK} else "blind",
        node("at", *via.at),
        node("size", via.diameter),
        node("drill", via.drill),
        node("layers", *map(Quoted, via.ends)),
        node("net", Quoted(via.net)),
    )


def build_zone_node(zone: Zone) -> Node:
    """Builds a zone without its fills."""
    forbids = zone.forbids or frozenset()
    rules = (node(kind, "not_allowed" if kind in forbids else "allowed") for kind in _FORBIDDABLE)
    return node(
        "zone",
        node("net", Quoted(zone.net)),
        node("layer" if len(zone.layers) == 1 else "layers", *map(Quoted, zone.layers)),
        node("name", Quoted(zone.name)) if zone.name else None,
        node("hatch", "edge", 0.5),
        node("priority", zone.priority) if zone.priority else None,
        node("connect_pads", _ZONE_CONTACT.get(zone.contact), node("clearance", zone.clearance)),
        node("min_thickness", zone.min_thickness),
        None if zone.forbids is None else node("keepout", *rules),
        node("fill", node("thermal_gap", zone.thermal_gap), node("thermal_bridge_width", zone.spoke_width)),
        *(node("polygon", _points(ring)) for ring in zone.rings),
    )


def with_fills(zone: Node, fills: tuple[Fill, ...]) -> Node:
    """Replaces a zone's filled polygons. One that is as it was keeps its node."""
    stored = {
        Fill(piece.value("layer"), read_ring(piece)): piece for piece in zone.children("filled_polygon")
    }
    settings = zone.child("fill").without("yes")
    zone = zone.without("filled_polygon", "fill_segments")
    zone = zone.with_child(node("fill", "yes" if fills else None, *settings[1:]), before=("polygon",))
    # Without this KiCad grows each fill by half of the zone's least thickness.
    zone = zone.with_child(node("filled_areas_thickness", False), before=("keepout", "fill"))
    pieces = (
        stored.get(fill) or node("filled_polygon", node("layer", Quoted(fill.layer)), _points(fill.ring))
        for fill in fills
    )
    return Node([*zone, *pieces])


def build_text_node(text: Text) -> Node:
    """Builds a text of the board's own."""
    place = node("at", *text.at, text.angle)
    return node("gr_text", Quoted(text.text), place, node("layer", Quoted(text.layer)), build_effects(text))


def build_effects(text: Text, earlier: Node | None = None) -> Node:
    """Builds a text's effects, keeping a typeface or a slant from the `earlier` ones."""
    earlier = earlier or node("effects")
    font = (earlier.child("font") or node("font")).with_child(node("size", text.size[1], text.size[0]))
    result = earlier.without("justify", "hide").with_child(font.with_child(node("thickness", text.thickness)))
    return with_justify(result, text.justify)


def with_justify(effects: Node, words: frozenset[str]) -> Node:
    """Sets the justification in a text's effects."""
    justify = node("justify", *(word for word in _JUSTIFY if word in words))
    return effects.with_child(justify) if words else effects.without("justify")


def build_graphic_nodes(graphic: Graphic) -> list[Node]:
    """Builds the lines and arcs that a run of points stands for."""
    width = graphic.width if graphic.filled else graphic.width or _LINE_WIDTH
    style = node("stroke", node("width", width), node("type", "solid")), node("layer", Quoted(graphic.layer))
    if graphic.filled:
        return [node("gr_poly", _points(graphic.points[:-1]), node("fill", "solid"), *style)]
    return [Node([*_stretch(run), *style]) for run in _runs(graphic.points)]


def _points(ring: Ring) -> Node:
    return node("pts", *(node("xy", x, y) for x, y in ring))


def _runs(points: Ring) -> Iterator[Ring]:
    """Two points for a line, and more for an arc: equal chords, each turned a little from the last."""
    points = tuple(
        b for a, b in zip((None, *points), points, strict=False) if not a or math.dist(a, b) > 1e-6
    )
    chords = [complex(*b) - complex(*a) for a, b in pairwise(points)]
    turns = [b / a for a, b in pairwise(chords)]
    start = 0
    while start < len(chords):
        end = start
        while end < len(turns) and _continues(turns[end], turns[start]):
            end += 1
        end = end if end - start >= 3 else start
        yield points[start : end + 2]
        start = end + 1


def _continues(turn: complex, first: complex) -> bool:
    gentle = 1e-4 < abs(cmath.phase(turn)) < _SHARPEST_STEP
    return gentle and abs(abs(turn) - 1) < 0.005 and abs(turn - first) < 0.005


def _stretch(run: Ring) -> Node:
    if len(run) == 2:
        return node("gr_line", node("start", *run[0]), node("end", *run[1]))
    if math.dist(run[0], run[-1]) < 1e-6:
        centre: Point = sum(x for x, _ in run[1:]) / len(run[1:]), sum(y for _, y in run[1:]) / len(run[1:])
        return node("gr_circle", node("center", *centre), node("end", *run[0]))
    return node("gr_arc", node("start", *run[0]), node("mid", *run[len(run) // 2]), node("end", *run[-1]))
