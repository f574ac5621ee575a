"""Nets, layers and small screens, in a browser."""

import json
from pathlib import Path

import pytest
from pytest import approx
from support.browser import in_both_browsers
from support.projects import board_text, drafted, edit, resistors, run_json
from support.review_page import mark, pixel, shown, sight, under

from copperhead.kicad.schematic.reader import load_sheets

INNER_TRACK, BACK_TRACK, POUR = (18, 4), (18, 17), (26, 10)
MORE = """
(segment (start 14 4) (end 22 4) (width 0.5) (layer "In1.Cu") (net 1))
(segment (start 14 17) (end 22 17) (width 0.5) (layer "B.Cu") (net 2))
(gr_line (start 2 2) (end 8 2) (stroke (width 0.2) (type solid)) (layer "F.SilkS"))
(zone (net 2) (net_name "GND") (layer "In2.Cu") (polygon (pts (xy 24 8) (xy 28 8) (xy 28 12) (xy 24 12)))
  (fill yes) (filled_polygon (layer "In2.Cu") (pts (xy 24 8) (xy 28 8) (xy 28 12) (xy 24 12))))
"""


@pytest.fixture(scope="module")
def layered(tmp_path_factory):
    """Two 1k across 5 V, on four layers. R1's pads at (10, 10) have no track to R2's at (10, 15)."""
    intent = resistors()
    intent["nets"][0]["name"], intent["nets"][1]["name"] = "+5V", "GND"
    intent["conditions"] = {"sources": [{"pin": "R1.1", "volts": 5}]}
    project = drafted(tmp_path_factory.mktemp("layered"), intent)
    project.board.write_text(board_text(project, routed=False, extra=MORE))
    inner = '(1 "In1.Cu" signal "Supply") (2 "In2.Cu" signal)'
    edit(project.board, '(31 "B.Cu" signal)', f'{inner} (31 "B.Cu" signal) (37 "F.SilkS" user)')
    edit(project.board, '(pad "2" smd rect', '(pad "2" thru_hole rect (drill 0.4)')
    edit(project.board, '(layers "F.Cu") (net 2', '(layers "*.Cu") (net 2')
    return project, Path(run_json(project, "review")[1]["file"])


@pytest.fixture
def page(browser, layered):
    browser.open(layered[1])
    yield browser
    assert not browser.complaints


def open_layer(page, name):
    page.click("[data-layout=board]")
    page.click("#board [data-view]", name)


def tap(page, pane, point):
    page.drag(*[pixel(page, pane, point)] * 2)


def is_drawn(page, selector, point):
    """Whether a visible line of these passes through a point of the board's view."""
    return page.ask(f"""[...document.querySelectorAll({json.dumps(selector)})].some((path) =>
        !path.closest("g").matches("[stroke=none]") && getComputedStyle(path.parentNode).display !== "none" &&
        path.isPointInStroke(
            new DOMPoint{pixel(page, "board", point)}.matrixTransform(path.getScreenCTM().inverse())))
    """)


def open_finding(page, *words):
    page.click("#tab-findings")
    texts = page.texts("#findings .item")
    page.ask("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    page.click("#findings .item", next(text for text in texts if all(word in text for word in words)))


def size(page, selector):
    box = page.ask(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")
    return box["width"], box["height"]


@in_both_browsers
def test_a_net_is_found_by_name_and_shown_on_both_drawings_with_its_figures(page):
    page.click("#tab-parts")
    page.click("#parts input")
    page.type("+5v")
    page.click("#nets button", "+5V")
    assert shown(page) == ["Top sheet", "Front"] and page.texts("#sheet .net .here .lines")
    assert page.texts("#net strong") == ["+5V"]
    assert page.texts("#net p")[0].startswith("5 V; 10") and "mA typical" in page.texts("#net p")[0]
    assert page.texts("#board .traced") == ["Front", "F.Cu", "In1.Cu"]
    assert is_drawn(page, "#board .beneath .lines", INNER_TRACK)
    assert not is_drawn(page, "#board .net .lines", BACK_TRACK)
    page.press("Escape")
    assert not page.texts(".net *, #net:not([hidden])")


def test_a_click_on_a_wire_follows_its_net(page, layered):
    page.click("[data-layout=sheet]")
    (sheet,) = load_sheets(layered[0].schematic)
    pin = next(pin.at for pin in sheet.parts[0].pins if pin.pin.number == "2")
    (x0, y0), (x1, y1) = next(wire for wire in sheet.wires if pin in wire)
    before = sight(page, "sheet")
    tap(page, "sheet", ((x0 + x1) / 2, (y0 + y1) / 2))
    assert page.texts("#net strong") == ["GND"] and page.texts("#net p") == ["0 V; current not known"]
    assert page.texts("#board .net .here") and sight(page, "sheet") == before


@pytest.mark.parametrize(
    ("layer", "point", "net"),
    [
        ("Front", (10, 15), "+5V"),
        ("Back", (-18, 17), "GND"),
        ("In1.Cu", INNER_TRACK, "+5V"),
        ("In2.Cu", POUR, "GND"),
        ("Front", INNER_TRACK, ""),
    ],
)
def test_a_pad_a_track_and_a_pour_answer_on_their_own_layer(page, layer, point, net):
    open_layer(page, layer)
    tap(page, "board", point)
    assert page.texts("#net strong") == [net] and bool(page.texts("#sheet .net .here")) == bool(net)


@in_both_browsers
def test_each_copper_layer_is_shown_alone_and_the_silkscreen_can_be_hidden(page):
    def list_drawn():
        return [
            at for at in (INNER_TRACK, BACK_TRACK, (5, 2)) if is_drawn(page, "#board .drawing g path", at)
        ]

    for layer, drawn in (
        ("F.Cu", []),
        ("In1.Cu", [INNER_TRACK]),
        ("B.Cu", [BACK_TRACK]),
        ("Front", [(5, 2)]),
    ):
        open_layer(page, layer)
        assert list_drawn() == drawn, layer
    page.click("#silk")
    assert list_drawn() == []


def test_the_view_is_kept_when_the_side_or_the_layer_changes(page):
    open_layer(page, "Front")
    page.scroll(pixel(page, "board", (5, 5)), -200)
    x, y, width = sight(page, "board")
    for layer, turn in (("Back", -1), ("In2.Cu", 1), ("B.Cu", 1)):
        open_layer(page, layer)
        assert sight(page, "board") == approx((turn * x, y, width))


def test_a_through_hole_part_is_found_from_the_other_side_too(page):
    open_layer(page, "Back")
    tap(page, "board", (-10.8, 15))
    assert page.texts("[aria-current]") == ["R2"] and {"Front", "Back"} <= {*page.texts("#board .marked")}
    assert under(page, "board", mark(page, "board")) == approx((-10.8, 15), abs=0.05)


def test_a_finding_on_an_inner_layer_opens_that_layer(page):
    open_finding(page, "unconnected end", "on Supply")
    assert shown(page) == ["In1.Cu"]


@in_both_browsers
def test_an_open_connection_is_marked_at_both_ends(page):
    open_finding(page, "Missing connection", "Pad 1 [+5V] of R1", "Pad 1 [+5V] of R2")
    ends = page.ask("[...document.querySelector('#board .marks line').attributes].map((it) => +it.value)")
    assert sorted(ends[1::2]) == approx([10.4, 14.6]) and ends[::2] == approx([10, 10], abs=0.41)
    assert len(page.texts("#board .marks circle")) == 4


@in_both_browsers
def test_a_double_click_zooms_and_keeps_the_findings_mark(page):
    open_finding(page, "Missing connection", "Pad 1 [+5V] of R1", "Pad 1 [+5V] of R2")
    chosen, width = page.texts("[aria-current]"), sight(page, "board")[2]
    spot = under(page, "board", mark(page, "board"))
    page.double_click(pixel(page, "board", (10.8, 10)))
    assert sight(page, "board")[2] == approx(width / 2)
    assert page.texts("[aria-current]") == chosen and page.texts("#net strong") == [""]
    assert under(page, "board", mark(page, "board")) == approx(spot, abs=0.05)


@in_both_browsers
def test_a_phone_held_sideways_has_room_for_the_drawing_and_keeps_the_chosen_view(browser, layered):
    browser.open(layered[1], 844, 390)
    browser.click("[data-layout=sheet]")
    assert size(browser, "#sheet svg")[0] > 500 and size(browser, "#sheet svg")[1] > 300
    browser.click("[data-layout=board]")
    browser.click("#tab-parts")
    browser.click("[data-ref]", "R2")
    assert shown(browser) == ["Front"] and len(browser.texts("#board .marks rect")) == 1
    browser.click("#fold")
    assert size(browser, "#board svg")[0] == 844 and size(browser, "aside") == (0, 0)
    browser.click("#fold")
    assert size(browser, "aside")[0] > 300


def test_a_chosen_view_is_kept_on_a_large_screen_too(page):
    page.click("[data-layout=sheet]")
    page.click("#tab-parts")
    page.click("[data-ref]", "R2")
    assert shown(page) == ["Top sheet"]
