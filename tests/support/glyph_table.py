"""Measures the stroke font with kicad-cli. To renew the table, from the tests folder:

python -m support.glyph_table ../src/copperhead/legibility/glyphs.txt
"""

import sys
import tempfile
import unicodedata
from pathlib import Path

from support.plotted_text import plotted_text

from copperhead.geometry import Box
from copperhead.kicad.sexpr import quote

# Latin, Greek, Cyrillic, punctuation, currencies, letterlike signs, arrows and mathematics.
_RANGES = [
    (0x21, 0x17F),
    (0x391, 0x3C9),
    (0x400, 0x45F),
    (0x2010, 0x2030),
    (0x20AC, 0x20AC),
    (0x2103, 0x2103),
    (0x2122, 0x2126),
    (0x2190, 0x2195),
    (0x2206, 0x2206),
    (0x2212, 0x221E),
    (0x2248, 0x2248),
    (0x2260, 0x2265),
]
_HEADER = (
    "# code point; then in 21sts of the size: advance, ink left, top, right, bottom, italic left, right\n"
)
_UNIT = 0.1  # mm, at a size of 2.1


def _plot(texts: set[str], font: str, folder: Path) -> dict[str, Box]:
    effects = f"(effects (font (size 2.1 2.1) {font}) (justify left))"
    items = "\n".join(f"(text {quote(text)} (at 50 50 0) {effects})" for text in texts)
    sheet = folder / "glyphs.kicad_sch"
    sheet.write_text(f"(kicad_sch (version 20231120)\n{items})", encoding="utf-8")
    return dict(plotted_text(sheet))


def measure(glyphs: str, folder: Path) -> dict[str, tuple[float, ...]]:
    """Every text starts at one point. A bar after a glyph shows how far the glyph moved the pen."""
    alone = {f"{glyph} " for glyph in glyphs}
    ink = _plot({"|", "H", "||", "  |", *alone, *(f"{glyph}  |" for glyph in glyphs)}, "", folder)
    slanted = _plot(alone, "(italic yes)", folder)
    x, y = ink["|"].left - (ink["||"].right - ink["|"].right) / 2, ink["H"].bottom  # a bar is centred
    table = {}
    for glyph in (glyph for glyph in glyphs if f"{glyph} " in ink):
        advance, italic = ink[f"{glyph}  |"].right - ink["  |"].right, slanted[f"{glyph} "].moved(-x, -y)
        lengths = (advance, *ink[f"{glyph} "].moved(-x, -y), italic.left, italic.right)
        table[glyph] = tuple(round(length / _UNIT, 1) + 0.0 for length in lengths)
    return table


if __name__ == "__main__":
    every = (chr(code) for first, last in _RANGES for code in range(first, last + 1))
    with tempfile.TemporaryDirectory() as scratch:
        table = measure("".join(g for g in every if unicodedata.category(g)[0] not in "CZ"), Path(scratch))
    rows = (f"{ord(glyph):x} {' '.join(format(n, 'g') for n in row)}\n" for glyph, row in table.items())
    Path(sys.argv[1]).write_text(_HEADER + "".join(rows), encoding="utf-8")
