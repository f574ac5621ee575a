"""The block diagram on the root of a design with several sheets."""

import random
from itertools import combinations, pairwise

import pytest
from support.breadboard import Breadboard
from support.drawings import draw_project
from support.panels import overlapping

from copperhead.kicad.font import measure_text_width
from copperhead.schematic.figures.cells import STEP, overlaps, span
from copperhead.schematic.hierarchy.diagram_plan import plan_diagram
from copperhead.schematic.hierarchy.sheet_links import SheetLink, SheetSummary
from copperhead.schematic.hierarchy.sheet_names import ChildSheet
from copperhead.schematic.hierarchy.sheet_routes import LINE, count_crossings
from copperhead.schematic.pages.paper import USUAL
from copperhead.schematic.weights import DEFAULT_WEIGHTS


def planned(count, links):
    children = [ChildSheet(f"Sheet {n}", f"board-sheet-{n}.kicad_sch", "", []) for n in range(count)]
    summaries = [SheetSummary([c.name, "Extras"], ["U1 STM32F405", "J1 USB"], [], ["+3V3"]) for c in children]
    return plan_diagram(
        children, summaries, sorted(links, key=lambda link: -len(link.signals)), USUAL, DEFAULT_WEIGHTS
    )


def on_edge(point, box):
    return overlaps([(*point, *point)], [box]) and (point[0] in box[::2] or point[1] in box[1::2])


@pytest.mark.parametrize(
    ("seed", "count"), list(enumerate([2, 2, 3, 3, 4, 5, 5, 6, 7, 8, 9, 12, 16, 24, 40]))
)
def test_any_diagram_fits_its_page_and_nothing_in_it_touches(seed, count):
    dice = random.Random(seed)
    pairs = list(combinations(range(count), 2))
    links = [
        SheetLink(a, b, tuple(f"SIGNAL_{a}_{3 * n}" for n in range(dice.choice([1, 2, 12]))), None)
        for a, b in dice.sample(pairs, min(len(pairs), dice.randint(count, 2 * count)))
    ]
    paper, plan = planned(count, links)
    boxes, routes, extent = plan.diagram
    assert paper in USUAL
    assert extent[0] <= paper.width
    assert extent[1] <= paper.height_above_title
    assert overlapping(boxes.values(), gap=2) == []

    runs = [span(a, b) for route in routes for a, b in pairwise(route.points)]
    assert all(run[0] == run[2] or run[1] == run[3] for run in runs)
    assert not overlaps(runs, [(box[0] + 1, box[1] + 1, box[2] - 1, box[3] - 1) for box in boxes.values()])
    captions = []
    for link, start, points, (x, y) in routes:
        assert on_edge(points[0], boxes[start])
        assert on_edge(points[-1], boxes[link.first + link.second - start])
        lines = plan.captions[link]
        captions.append(
            (x, y - 0.5, x + max(map(measure_text_width, lines)) / STEP, y + LINE * len(lines) - 1)
        )
    assert not overlaps(captions, [*runs, *boxes.values()])
    assert overlapping(captions) == []
    for one, other in combinations(routes, 2):
        assert not overlaps([(*p, *p) for p in one.points], [span(a, b) for a, b in pairwise(other.points)])

    for link in set(links) - {route.link for route in routes}:
        assert any(words.startswith("Also to") for words, _ in plan.texts[link.first])


def test_a_hub_stands_between_its_partners_and_no_lines_cross():
    _, plan = planned(7, [SheetLink(0, n, (f"BUS{n}",), None) for n in range(1, 7)])
    lefts = [box[0] for box in plan.diagram.boxes.values()]
    assert min(lefts) < plan.diagram.boxes[0][0] < max(lefts)
    assert len(plan.diagram.routes) == 6
    assert not count_crossings(plan.diagram.routes)


def test_the_root_names_the_parts_rails_and_signals_and_each_child_its_groups(tmp_path):
    board = Breadboard("Control")
    bus = [f"D{n}" for n in range(8)]
    board.add("Regulator_Linear:AMS1117-5.0", "AMS1117", "GND", "+5V", "+12V")
    board.header("+12V", "GND")
    for board.group in ("Control", "Panel"):
        pins = {4: "+5V", 18: "+5V", 3: "GND", 27: "SDA"} | dict(enumerate(bus, 7))
        board.add("MCU_Microchip_ATmega:ATmega328P-A", "ATmega328P", pins=pins)
        board.add("Connector_Generic:Conn_01x40", "Expansion", "GND", "+5V")
    drawing = draw_project(tmp_path, board.intent(title="Desk", paper="A5"))
    root, *children = drawing.sheets
    words = " | ".join(text.text for text in root.texts)
    for expected in ("D0..D7 | SDA", "U2 ATmega328P", "Supplies +5V", "Uses +5V"):
        assert expected in words
    assert [children[n].title_block.title[:11] for n in (0, -1)] == ["Desk: Contr", "Desk: Panel"]
    assert drawing.legibility_errors() == []


def test_between_a_few_sheets_each_signal_or_bus_has_a_row_that_faces_both_boxes():
    link = SheetLink(0, 1, ("SCL", "SDA", "RESET", "IRQ", *(f"D{n}" for n in range(8))), None)
    _, plan = planned(2, [link])
    assert plan.style.itemised and plan.captions[link] == ["D0..D7", "IRQ", "RESET", "SCL", "SDA"]
    (route,) = plan.diagram.routes
    assert all(
        box[1] <= route.caption_at[1] < route.points[0][1] < box[3] for box in plan.diagram.boxes.values()
    )
