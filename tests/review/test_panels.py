"""The lists beside the drawings, and the page on paper."""

import re
import subprocess
from pathlib import Path

import pytest
from support.browser import in_both_browsers
from support.projects import R_0603, drafted, part, run_json

from copperhead.parts.listing import Listing, PartClass, PriceBreak
from copperhead.project.state.parts_lock import LockedPart, plan_parts_lock_write

C_0603 = "Capacitor_SMD:C_0603_1608Metric"


@pytest.fixture(scope="module")
def divider(tmp_path_factory):
    """10 V over 1k and 1k, so 25 mW in each. C2 is rated too low, and C3 not at all."""
    header = "Connector_PinHeader_2.54mm:PinHeader_1x02_P2.54mm_Vertical"
    intent = {
        "version": 1,
        "parts": [
            part("J1", "Connector_Generic:Conn_01x02", "Supply", header),
            *(part(ref, "Device:R", "1k", R_0603, lcsc="C21190") for ref in ("R1", "R2")),
            part("C1", "Device:C", "100n 25V", C_0603),
            part("C2", "Device:C", "1u 6.3V", C_0603),
            part("C3", "Device:C", "4u7", C_0603),
        ],
        "nets": [
            {"name": "VIN", "pins": ["J1.1", "R1.1", "C1.1", "C2.1", "C3.1"]},
            {"name": "MID", "pins": ["R1.2", "R2.1"]},
            {"name": "GND", "pins": ["J1.2", "R2.2", "C1.2", "C2.2", "C3.2"]},
        ],
        "conditions": {"sources": [{"pin": "J1.1", "returns": "J1.2", "volts": 10, "amps": 0.5}]},
        "expect": [
            {"name": "<u>half</u>", "pin": "R1.2", "volts": [4.8, 5.2]},
            {"name": "third", "pin": "R1.2", "volts": [3, 3.5]},
        ],
    }
    project = drafted(tmp_path_factory.mktemp("divider"), intent)
    listing = Listing(lcsc="C21190", part_class=PartClass.BASIC, stock=7, prices=(PriceBreak(1, 0.25),))
    project.write_all(plan_parts_lock_write(project, [LockedPart(("R1", "R2"), "1k", R_0603, listing)]))
    return Path(run_json(project, "review")[1]["file"])


@pytest.fixture
def page(browser, divider):
    browser.open(divider)
    yield browser
    assert not browser.complaints


@pytest.fixture
def plain(browser, faulty):
    """With a board, but no supply, expectation or price. The window is so low that the list scrolls."""
    browser.open(Path(faulty[1][1]["file"]), height=520)
    yield browser
    assert not browser.complaints


def said(page, selector):
    return " ".join(" ".join(page.texts(selector)).split())


def test_the_power_tree_has_the_load_and_leads_to_the_source(page):
    page.click("#tab-power")
    assert "VIN 10 V; 5 mA" in said(page, ".branch")
    page.click("#power .item", "from J1 (source), rated 500 mA, margin 495 mA")
    assert len(page.texts("#sheet .marks rect")) == 1


def test_margins_come_with_the_exceeded_rating_first_and_then_the_least(page):
    exceeded, least, *others = page.texts("#margins .item")
    assert exceeded.startswith("C2 (1u 6.3V) is rated 6.3 V, and sees 10 V")
    assert "C1 (100n 25V): voltage rating" in least and "10 V of 25 V, margin 15 V" in least
    assert any("R1 (1k): power rating" in each and "25 mW of 100 mW" in each for each in others)


def test_each_margin_names_its_source_or_says_that_it_is_unconfirmed(page):
    doubted = page.texts("#margins .item:has(em)")
    (stated,) = (each for each in page.texts("#margins .item") if "C1 (100n 25V)" in each)
    assert "From: the value of C1" in stated and stated not in doubted
    assert doubted and all("Unconfirmed. From: model-written" in each for each in doubted)
    assert f"Unconfirmed: {len(doubted)} of" in said(page, "#margins .lead")


def test_each_expectation_has_its_verdict_and_a_plot_that_enlarges(page):
    page.click("#tab-simulation")
    assert page.texts("#simulation h3") == ["Passed", "Failed"]
    assert '"<u>half</u>" is met' in said(page, "#simulation") and not page.texts("u")
    assert page.ask("[...document.querySelectorAll('.plot img')].map((it) => it.naturalWidth)") == [760, 760]
    page.click(".plot")
    assert page.ask("document.querySelector('dialog[open] img').width") > 760
    page.click("dialog[open]")
    assert not page.texts("dialog[open]")


def test_the_cost_names_short_stock_and_what_has_no_price(page):
    assert page.texts("#cost td:not(:first-child)") == ["10", "7", "0.2500", "2.50"]
    words = said(page, "#cost")
    assert "For 5 boards: at least $2.50" in words and "had 7, and the order takes 10" in words
    assert "No price is known for C1, C2, C3 and J1" in words


def test_what_was_not_checked_is_listed_with_the_gates_that_were_skipped(page):
    words = said(page, "#unverified")
    assert "Voltage rating of C3. Not known: the rating" in words
    assert "The DRC gate was skipped: board.kicad_pcb has not been drafted" in words


def test_a_list_with_nothing_to_show_says_why(plain):
    assert "No supply was found" in said(plain, "#power")
    assert "No margin is known" in said(plain, "#margins")
    assert 'Nothing was simulated: nothing is stated under "expect"' in said(plain, "#simulation")
    assert "No price is known for R1 and R2. Load a catalogue" in said(plain, "#cost")


def test_each_metric_says_what_it_means(plain):
    meanings = plain.texts(".metric small")
    assert len(meanings) == 15 and not any(each.startswith("Measured") for each in meanings)


@in_both_browsers
def test_keys_scroll_the_list_that_has_the_focus_and_leave_the_board_alone(plain):
    def state():
        return plain.texts("#board [aria-pressed=true]"), plain.ask(
            "document.querySelector('#board svg').getAttribute('viewBox')"
        )

    plain.click("[data-layout=board]")
    plain.click("#tab-score")
    before, tops = state(), []
    for key in ("ArrowDown", "PageDown", "PageUp", "ArrowUp"):
        plain.press(key)
        tops.append(plain.ask("document.querySelector('.panels').scrollTop"))
    assert tops[0] == 40 and tops[1] > 200 and tops[3] < 2 and state() == before
    plain.click("#board svg")
    plain.press("PageDown")
    assert state()[0] != before[0]


@in_both_browsers
def test_a_search_that_finds_nothing_says_so(plain):
    plain.click("#tab-parts")
    plain.click("#parts input")
    plain.type("R2")
    assert not plain.texts(".nothing:not([hidden])")
    plain.type("z")
    assert plain.texts(".nothing:not([hidden])") == ["Nothing matches “R2z”."]


@in_both_browsers
def test_printing_gives_every_list_whole_and_a_page_to_each_drawing_with_numbered_marks(plain, tmp_path):
    plain.click("#tab-parts")
    plain.click("#parts input")
    plain.type("z")
    closed = plain.texts("details:not([open])")
    assert closed
    plain.ask("""(async () => {
        while (!document.querySelector("#drawings[data-ready]") && performance.now() < 60000)
            await new Promise((done) => setTimeout(done, 20));
    })()""")
    (pdf := tmp_path / "page.pdf").write_bytes(plain.print())
    pages = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True).split("\f")[:-1]
    letters = "".join(filter(str.isalnum, "".join(pages)))
    wanted = plain.texts("#findings .item span, #changes .item span, .row b, #unverified .item span")
    assert len(wanted) > 10 and "Printagain" not in letters
    assert [each for each in wanted if "".join(filter(str.isalnum, each)) not in letters] == []

    def find_labels(title):
        (number,) = (n for n, text in enumerate(pages, 1) if re.search(f"{title} +[0-9]{{4}}", text))
        only = "-f", str(number), "-l", str(number)
        grey = subprocess.check_output(["pdftoppm", "-gray", "-r", "20", *only, pdf])
        assert sum(shade < 250 for shade in grey) > len(grey) / 5, f"{title} is blank"
        return re.findall(r"(?:Δ ?)?[0-9]+", pages[number - 1].partition("and changes.")[2])

    def find_number(words):
        (number,) = re.findall(rf"^([0-9]+) ?{words}", "".join(pages), re.MULTILINE)
        return number

    gap, drift, change = map(find_number, ("Clearance violation", "BOM.md line 3", "R1: value changed"))
    assert gap in find_labels("Board: Back") and gap in find_labels("Board: B.Cu")
    assert gap not in find_labels("Board: Front")
    assert {drift, f"Δ {change}"} <= set(find_labels("Schematic: Top sheet"))
    assert find_labels("Top sheet, what changed").count(f"Δ {change}") == 2
    assert all(text.strip() for text in pages)
    assert plain.texts("details:not([open])") == closed
