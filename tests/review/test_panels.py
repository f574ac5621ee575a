"""The lists beside the drawings, and the page on paper."""

import subprocess
from pathlib import Path

import pytest
from support.browser import in_both_browsers


@pytest.fixture
def plain(browser, faulty):
    """The window is so low that the list scrolls."""
    browser.open(Path(faulty[1][1]["file"]), height=520)
    yield browser
    assert not browser.complaints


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


def test_a_search_that_finds_nothing_says_so(plain):
    plain.click("#tab-parts")
    plain.click("#parts input")
    plain.type("R2")
    assert not plain.texts(".nothing:not([hidden])")
    plain.type("z")
    assert plain.texts(".nothing:not([hidden])") == ["Nothing matches “R2z”."]


@in_both_browsers
def test_printing_gives_every_list_whole_and_a_page_to_each_drawing(plain, tmp_path):
    plain.click("#tab-parts")
    plain.click("#parts input")
    plain.type("z")
    closed = plain.texts("details:not([open])")
    assert closed and plain.texts("#drawings[data-ready]")
    (pdf := tmp_path / "page.pdf").write_bytes(plain.print())
    pages = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True).split("\f")[:-1]
    letters = "".join(filter(str.isalnum, "".join(pages)))
    wanted = plain.texts("#findings .item span, #changes .item span, .row b, #unverified .item span")
    assert len(wanted) > 10 and "Printagain" not in letters
    assert [each for each in wanted if "".join(filter(str.isalnum, each)) not in letters] == []
    titles = ["Schematic: Top sheet", "Board: Front", "Board: Back"]
    for title in titles:
        (number,) = (str(n) for n, text in enumerate(pages, 1) if title in text)
        grey = subprocess.check_output(["pdftoppm", "-gray", "-r", "20", "-f", number, "-l", number, pdf])
        assert sum(shade < 250 for shade in grey) > len(grey) / 5, f"{title} is blank"
    assert all(text.strip() for text in pages)
    assert plain.texts("details:not([open])") == closed
