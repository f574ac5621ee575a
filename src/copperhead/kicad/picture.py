"""A plotted page as a picture."""

from __future__ import annotations

# Wide enough to read 1.27 mm text on A3, and within the size that providers accept many pictures at.
_WIDTH = 2000


def png_of(svg: str) -> bytes:
    import resvg_py

    # KiCad draws text as strokes, so no font is needed.
    return bytes(
        resvg_py.svg_to_bytes(
            svg_string=svg, dpi=96, width=_WIDTH, background="white", skip_system_fonts=True
        )
    )
