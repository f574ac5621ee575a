"""What the score measures on one page. Each gives an amount and what it is out of, so that pages add up."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from copperhead.geometry import Box, Point, Segment
from copperhead.legibility.attachment import find_attachments, is_detached
from copperhead.legibility.figures import DrawnSymbol
from copperhead.legibility.page import DrawnPage
from copperhead.legibility.spatial import measure_extent, measure_manhattan
from copperhead.legibility.wiring import WireRun, is_rail_symbol

Ratio = tuple[float, float]

_NEAR = 40.0  # mm; from further away, a part no longer reads as belonging to its neighbour
_A4, _A3 = 297 * 210, 432 * 297  # areas that take in the American sizes
_FULL_PAGE = 0.5
_POINTS_DOWN = re.compile(r"GND|EARTH|^[AD]?V(SS|EE)|^0V|^-|^V-$", re.IGNORECASE)


def measure_wired_parts(page: DrawnPage) -> Ratio:
    """Counts small parts' wired signal pins. A label from a part that is wired too is no loss."""
    wired, served = 0.0, 0
    for part, pins in find_attachments(page).items():
        adrift = is_detached(part, pins)
        is_wired = any(tie.wire is not None for tie in pins)
        for tie in pins:
            served += tie.wire is not None or adrift or bool(tie.partner and not is_wired)
            if tie.wire is not None:
                wired += 1 if tie.wire <= _NEAR else 0.5
    return wired, served


def measure_label_reliance(page: DrawnPage) -> Ratio:
    """Counts connections made by labels within a group. Those between wired blocks are free."""
    cuts, links = 0.0, 0
    for net in page.wiring.nets:
        if not net.is_signal:
            continue
        members: dict[Box | None, list[tuple[WireRun, DrawnSymbol]]] = defaultdict(list)
        for run in net.runs:
            for part, _ in run.terminals:
                members[page.group_of[part]].append((run, part))
        for pins in members.values():
            ends = {None if run.led_away else run: page.wiring.piece_of[part] for run, part in pins}
            cuts += sum(
                sorted(0 if run is None else _rate_fragment(piece) for run, piece in ends.items())[1:]
            )
            links += len(pins) - 1
    return cuts, links


def _rate_fragment(piece: Collection[DrawnSymbol]) -> float:
    """Gives 0 for parts that make a block, 1 for a stray small part, and half for a bare chip or a pair."""
    has_chip = any(not part.is_small for part in piece)
    return max(0, 3 - len(piece) - has_chip) / 2


def measure_crossings(page: DrawnPage) -> Ratio:
    """Counts the points at which wires cross."""
    points = set()
    for flat in map(measure_extent, page.sheet.wires):
        if flat.width and not flat.height:
            for (x, y0), (x1, y1) in page.wire_grid.touching(flat):
                if x == x1 and flat.left < x < flat.right and min(y0, y1) < flat.top < max(y0, y1):
                    points.add((x, flat.top))
    return len(points.difference(page.sheet.junctions)), len(page.parts)


def measure_bends(page: DrawnPage) -> Ratio:
    """Counts the corners in wires."""
    return len(find_bends(page.sheet.wires)), len(page.parts)


def find_bends(wires: Iterable[Segment]) -> list[Point]:
    """Finds the points at which just two wires meet, at an angle."""
    headings: dict[Point, list[Point]] = defaultdict(list)
    for a, b in wires:
        for end in (a, b):
            headings[end].append((b[0] - a[0], b[1] - a[1]))
    pairs = ((end, *pair) for end, pair in headings.items() if len(pair) == 2)
    return [end for end, a, b in pairs if abs(a[0] * b[1] - a[1] * b[0]) > 1e-3]


def measure_wire_length(page: DrawnPage) -> Ratio:
    """Measures the millimetres of wire for each connected pin."""
    pins = sum(len(run.terminals) for run in page.wiring.runs if run.wires or run.names or run.terminals[1:])
    return sum(measure_manhattan(*wire) for wire in page.sheet.wires), pins


def measure_alignment(page: DrawnPage) -> Ratio:
    """Counts parts in a row or a column with a neighbour, or with a pin in line with one wired to it."""
    aligned = set()
    for part in page.parts:
        for other in page.figure_grid.touching(part.bulk.grown(_NEAR / 2)):
            if other is not part and other in page.group_of and is_in_line(part.placed.at, other.placed.at):
                aligned.add(part)
                break
    for run in page.wiring.runs:
        for part, at in run.terminals:
            if any(other is not part and is_in_line(at, there) for other, there in run.terminals):
                aligned.add(part)
    company = Counter(page.group_of.values())
    counted = [part for part in page.parts if company[page.group_of[part]] > 1]
    return len(aligned.intersection(counted)), len(counted)


def is_in_line(a: Point, b: Point) -> bool:
    """Tells whether two points share a row or a column."""
    return a[0] == b[0] or a[1] == b[1]


def measure_power_direction(page: DrawnPage) -> Ratio:
    """Counts rails that point up, and grounds and negative rails that point down. Sideways is half."""
    marks = [figure for figure in page.figures if is_rail_symbol(figure) and figure.body]
    return sum(map(_uprightness, marks)), len(marks)


def _uprightness(mark: DrawnSymbol) -> float:
    (x, y), (tip_x, tip_y) = mark.centre, mark.pins[0].at
    if abs(x - tip_x) > abs(y - tip_y):
        return 0.5
    # A ground may have any name, but its library draws it hanging from its pin.
    hangs = (body := mark.placed.symbol.body(mark.placed.unit)) and body.centre[1] > mark.pins[0].pin.at[1]
    return float((y > tip_y) == bool(hangs or _POINTS_DOWN.search(mark.placed.value)))


def measure_horizontal_text(page: DrawnPage) -> Ratio:
    """Counts the texts that are horizontal."""
    return sum(not ink.upright for ink in page.ink), len(page.ink)


def measure_page_use(page: DrawnPage) -> Ratio:
    """Rates the use of the paper. A4 may have room to spare; past A3 it no longer prints well."""
    if not page.parts:
        return 0, 0
    area = page.sheet.size[0] * page.sheet.size[1]
    return (1 if area <= _A4 else min(1, page.used_share / _FULL_PAGE) * min(1, _A3 / area)), 1
