"""Colours KiCad's plot of one side as the bare board that the fab will send."""

from __future__ import annotations

import re
from collections.abc import Sequence

from copperhead.geometry import Box
from copperhead.kicad.pcb.items import Ring

FRONT_VIEW = ("F.Cu", "F.SilkS", "F.Mask")
BACK_VIEW = ("B.Cu", "B.SilkS", "B.Mask")

BARE, _COVERED_COPPER, PAD, INK, HOLE = "#14502F", "#26794A", "#D8BC6A", "#F4F4F0", "#101813"
# From the colours of KiCad's built-in theme. An opening in the mask is drawn as a pad.
COLOURS = {
    "#C83434": _COVERED_COPPER,
    "#4D7FC4": _COVERED_COPPER,
    "#F2EDA1": INK,
    "#E8B2A7": INK,
    "#D864FF": PAD,
    "#02FFEE": PAD,
    "#FFFFFF": HOLE,
}
BARE_COPPER = "#B87A4B"
_MARGIN = 0.03  # of the longer side
_TALLEST = 1.25  # times the width: a narrow board is given margins, which bounds the picture's size


def style_plot(
    plot: str,
    outline: Sequence[Ring],
    *,
    back: bool,
    window: Box | None = None,
    overlay: str = "",
    one_layer: bool = False,
) -> str:
    """Colours an SVG in the board's coordinates. The back is shown turned over from left to right.

    `overlay` is more SVG to draw on top. The plot of `one_layer` is shown as bare copper, whichever it is.
    """
    box = Box.around(point for ring in outline for point in ring)
    box = window or box.grown(_MARGIN * max(box.width, box.height))
    width = max(box.width, box.height / _TALLEST)
    drawing = plot[plot.find("<g") : plot.rindex("</svg>")] if "<g" in plot else ""
    drawing = re.sub(r"(?<=:)#[0-9A-F]{6}", lambda colour: _recolour(colour[0], one_layer), drawing)
    drawing = drawing.replace("-opacity:0.4000", "-opacity:1")
    path = to_svg_path(outline)
    turn = f"translate({2 * box.centre[0]:.3f} 0) scale(-1 1)" if back else "scale(1)"
    view = f"{box.centre[0] - width / 2:.3f} {box.top:.3f} {width:.3f} {box.height:.3f}"
    # A white surround hides what overhangs the edge. A clip would take the renderer many times as long.
    left, top, right, bottom = box.grown(width)
    surround = f"M{left:.3f},{top:.3f}H{right:.3f}V{bottom:.3f}H{left:.3f}Z"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}"><g transform="{turn}">'
        f'<path d="{path}" fill="{BARE}" fill-rule="evenodd"/>{drawing}{overlay}'
        f'<path d="{surround} {path}" fill="white" fill-rule="evenodd"/></g></svg>'
    )


def _recolour(colour: str, one_layer: bool) -> str:
    found = COLOURS.get(colour, colour)
    return BARE_COPPER if one_layer and found != HOLE else found


def to_svg_path(outline: Sequence[Ring], digits: int = 3) -> str:
    """Converts rings to an SVG path."""
    return " ".join(
        "M" + " ".join(f"{x:.{digits}f},{y:.{digits}f}" for x, y in ring) + "Z" for ring in outline
    )
