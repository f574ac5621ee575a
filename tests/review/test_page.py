"""The page in a browser, used as a reader uses it."""

import shutil
from pathlib import Path

import pytest
from pytest import approx
from support.browser import in_both_browsers
from support.review_page import mark, shown, sight, under

from copperhead.kicad.schematic.reader import load_sheets


@pytest.fixture
def page(browser, faulty):
    browser.open(Path(faulty[1][1]["file"]))
    yield browser
    assert not browser.complaints


def position(root, ref):
    return next(part.at for sheet in load_sheets(root) for part in sheet.parts if part.ref == ref)


def test_a_failing_design_opens_on_its_first_error_with_its_mark(page, faulty):
    assert page.texts("details[open] [aria-current]") == page.texts("#findings .error .item")[:1]
    assert "BOM.md line 3 gives R1" in page.texts("[aria-current]")[0]
    at = position(faulty[0].schematic, "R1")
    assert under(page, "sheet", mark(page, "sheet")) == approx(at, abs=0.1)


@in_both_browsers
def test_a_drc_finding_turns_the_board_over_and_marks_where_the_gap_is(page):
    page.click("#tab-findings")
    page.click(".item", "Clearance violation")
    assert shown(page) == ["Back"]
    x, y, width = sight(page, "board")
    assert (x, y) == approx((-24, 6.14), abs=0.05) and width < 50
    assert under(page, "board", mark(page, "board")) == approx((-24, 6.14), abs=0.05)
    x, y = mark(page, "board")
    assert page.ask(f"""[...document.querySelectorAll("#board .drawing [fill=none] path")].some((path) =>
        path.isPointInStroke(new DOMPoint({x}, {y - 3}).matrixTransform(path.getScreenCTM().inverse())))
    """), "the track is not drawn at the mark"


def test_a_drift_finding_goes_to_the_part_that_it_names(page, faulty):
    page.click("#tab-findings")
    page.click(".item", "BOM.md line 3 gives R1")
    assert shown(page) == ["Top sheet"]
    assert sight(page, "sheet")[:2] == approx(position(faulty[0].schematic, "R1"), abs=0.1)


def test_a_broken_constraint_marks_its_parts_on_the_board(page):
    page.click("#tab-findings")
    page.click(".item span", "R1 and R2 are 5.00 mm apart")
    assert shown(page) == ["Front"] and len(page.texts("#board .marks rect")) == 2
    assert sight(page, "board")[:2] == approx((10.8, 12.5), abs=0.1)


def test_an_erc_finding_opens_the_child_sheet_that_has_the_part(browser, hierarchy):
    project, (_, answer) = hierarchy
    browser.open(Path(answer["file"]))
    assert browser.texts("[data-view]") == ["Top sheet", "I/O: <b>µ</b>", "ampli_ht_horizontal"]
    assert browser.texts("h1")[0].startswith("complex_hierarchy: ")
    browser.click("#tab-findings")
    browser.ask("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    browser.click(".item", "Symbol RV301")
    sheets = load_sheets(project.root / "complex_hierarchy.kicad_sch")
    (home,) = (sheet for sheet in sheets if any(part.ref == "RV301" for part in sheet.parts))
    assert shown(browser) == [home.name.strip("/")]
    assert sight(browser, "sheet")[:2] == approx(position(sheets[0].file, "RV301"), abs=0.1)
    assert not browser.complaints


@in_both_browsers
def test_a_part_is_shown_on_sheet_and_board_and_found_again_from_the_board(page, faulty):
    page.click("#tab-parts")
    page.click("[data-ref]", "R2")
    assert shown(page) == ["Top sheet", "Front"]
    assert sight(page, "sheet")[:2] == approx(position(faulty[0].schematic, "R2"), abs=0.1)
    assert sight(page, "board")[:2] == approx((10.8, 15), abs=0.1)
    x, y = mark(page, "board")
    pixels_per_mm = 100 / (under(page, "board", (x, y + 100))[1] - under(page, "board", (x, y))[1])
    page.drag(*[(x, y - 5 * pixels_per_mm)] * 2)
    assert page.texts("[aria-current]") == ["R1"]
    assert sight(page, "sheet")[:2] == approx(position(faulty[0].schematic, "R1"), abs=0.1)


@in_both_browsers
def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(page):
    spot, width = under(page, "sheet", (200, 300)), sight(page, "sheet")[2]
    page.scroll((200, 300), -200)
    assert sight(page, "sheet")[2] < 0.7 * width
    assert under(page, "sheet", (200, 300)) == approx(spot, abs=0.1)
    page.drag((200, 300), (500, 400))
    assert under(page, "sheet", (500, 400)) == approx(spot, abs=0.1)


@in_both_browsers
def test_two_fingers_zoom_and_one_pans(page):
    spot, width = under(page, "sheet", (300, 300)), sight(page, "sheet")[2]
    page.touch([(300, 300), (400, 300)], [(250, 300), (450, 300)])
    assert sight(page, "sheet")[2] == approx(width / 2, rel=0.01)
    page.touch([(250, 300)], [(450, 500)])
    assert under(page, "sheet", (450, 500)) == approx(spot, abs=0.1)


@in_both_browsers
def test_keys_zoom_pan_fit_and_step(page):
    page.press("0")
    x, y, width = sight(page, "sheet")
    page.press("+")
    assert sight(page, "sheet") == approx((x, y, width / 1.5))
    page.press("ArrowRight")
    assert sight(page, "sheet")[0] > x + 5
    page.press("0")
    assert sight(page, "sheet") == approx((x, y, width))
    page.click("#tab-changes")
    page.press("n")
    assert page.texts("[aria-current]") == ['R1: value changed from "1k" to "<u>3k</u>"']


def test_text_stays_text_and_nothing_is_fetched(page, faulty):
    assert page.texts("h1") == ["</title><b>T</b>"]
    assert page.texts(".row b") == ["<u>3k</u>", "</script><b>\"2k\" & 'x'</b>"]
    assert '<img src="picture.png">' in page.texts("#unverified")[0]
    assert "<i>Start</i>" in page.texts("#changes")[0]
    assert page.texts("u, i, img, b b, h1 b") == []
    assert page.requests == [Path(faulty[1][1]["file"]).as_uri()]


@in_both_browsers
def test_the_policy_refuses_any_other_script(browser, faulty, tmp_path):
    text = Path(faulty[1][1]["file"]).read_text().replace("<header>", "<script>ran = 1</script><header>")
    (tmp_path / "review.html").write_text(text)
    browser.open(tmp_path / "review.html")
    assert browser.ask("[typeof ran, document.scripts[0].text]") == ["undefined", "ran = 1"]


def test_the_policy_refuses_a_picture_from_beside_the_page(browser, faulty, tmp_path):
    """Firefox lets a local page show local pictures, whatever its policy."""
    (tmp_path / "picture.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    (tmp_path / "blank.html").write_text("<!doctype html>")
    shutil.copy(faulty[1][1]["file"], tmp_path / "review.html")
    for name, outcome in (("blank.html", "load"), ("review.html", "error")):
        browser.open(tmp_path / name)
        assert outcome == browser.ask("""new Promise((done) => {
            const tell = (event) => done(event.type);
            Object.assign(new Image(), {onload: tell, onerror: tell, src: "picture.svg"});
        })""")


def test_the_verdict_and_the_score_are_shown(page):
    assert page.texts("#verdict") == ["Checks not passed"]
    assert {"DRC", "Drift"} <= {title.split()[0] for title in page.texts(".gate.failed h2")}
    earned = [float(text.split()[0]) for text in page.texts(".metric span")]
    assert len(earned) >= 9 and sum(earned) == approx(float(page.texts(".total b")[0]), abs=0.5)
