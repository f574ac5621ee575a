"""What `review --since` lists and marks, for a revision that changes one thing of each kind."""

import json
from pathlib import Path

import pytest
from pytest import approx
from support.browser import in_both_browsers
from support.indicator import git
from support.projects import board_text, drafted, edit, resistors, run_json

from copperhead.design.changes import Change
from copperhead.geometry import Box
from copperhead.parts.listing import Listing, PriceBreak
from copperhead.project.project import Project
from copperhead.project.state.parts_lock import LockedPart, plan_parts_lock_write
from copperhead.project.storage.git import find_commit, list_changed_since
from copperhead.review.change_marks import mark_changes
from copperhead.review.comparison import Comparison
from copperhead.review.history import list_input_patterns
from copperhead.review.views import View

BOM = "| Refdes | Value | Footprint | MPN |\n|---|---|---|---|\n| R1 | 1k | | {} |\n| R2 | 1k | | RC-1K |\n"
VIA = '(via (at 24 6) (size 0.6) (drill 0.3) (layers "F.Cu" "B.Cu") (net 2))'


def state(project, mpn, price, ambient, expect):
    project.doc("BOM.md").write_text(BOM.format(mpn))
    listing = Listing(mpn=mpn, prices=(PriceBreak(1, price),))
    project.write_all(plan_parts_lock_write(project, [LockedPart(("R1",), "1k", "", listing)]))
    stated = {"version": 1, "conditions": {"ambient": ambient}, "expect": expect}
    project.conditions.write_text(json.dumps(stated))


@pytest.fixture(scope="module")
def revised(tmp_path_factory):
    """R3 goes and R4 comes, R2 moves, a track is deleted, a via is added, and the board grows."""

    def intent(ref):
        stated = resistors()
        stated["parts"].append(stated["parts"][0] | {"ref": ref})
        for pin, net in enumerate(stated["nets"], 1):
            net["pins"].append(f"{ref}.{pin}")
        return stated

    project = drafted(tmp_path_factory.mktemp("revised"), intent("R3"))
    project.board.write_text(board_text(project))
    state(project, "RC0603A", 1.0, 40, [])
    for words in (["init"], ["add", "."], ["commit", "-m", "A"]):
        git(project.root, *words)
    drafted(project.root, intent("R4"))
    lines = board_text(project, second_at=(13, 15), extra=VIA).splitlines()
    project.board.write_text("\n".join(line for line in lines if "(segment (start 10 10)" not in line))
    edit(project.board, "(end 30 20)", "(end 34 20)")
    state(project, "RC0603B", 2.5, 60, [{"name": "<b>Out</b>", "pin": "R1.1", "volts": [1, 2]}])
    project.layout_intent.write_text('{"version": 1, "layers": 2}')
    project.board.with_suffix(".kicad_dru").write_text("(version 1)")
    return project, run_json(project, "review", "--since", "HEAD")[1]


@pytest.fixture
def page(browser, revised):
    browser.open(Path(revised[1]["file"]))
    yield browser
    assert not browser.complaints


def test_every_kind_of_change_is_listed(page, revised):
    assert page.texts("#changes .item") == revised[1]["changes"] and not revised[1]["notices"]
    assert revised[1]["changes"] == [
        "R3 removed: 1k, R_0603_1608Metric, on A and B",
        "R4 added: 1k, R_0603_1608Metric, on A and B",
        'R1: MPN in BOM.md changed from "RC0603A" to "RC0603B"',
        'R1: locked part changed from "RC0603A" to "RC0603B"',
        "Cost of parts per board, for 5 boards: $2.50 with 2 parts unpriced, was $1.00 with 2 parts unpriced",
        "Conditions ambient changed from 40 to 60",
        "Expectation (<b>Out</b>) added: pin R1.1, volts [1, 2]",
        "Layout constraint layers added: 2",
        "Board outline changed from 30 x 20 mm to 34 x 20 mm",
        "R2 moved 3 mm on the board",
        "Copper of A: 1 track (5.0 mm) removed",
        "Copper of B: 1 via added",
        "Also edited: board.kicad_dru",
    ]


def centre(page, selector, text=""):
    return page.ask(f"""(() => {{
        const all = [...document.querySelectorAll("{selector}")]
            .filter((it) => it.getBoundingClientRect().width > 0);
        const found = all.find((it) => it.closest(".diff > g")?.textContent.includes("{text}"));
        const box = found.getBoundingClientRect();
        return [box.x + box.width / 2, box.y + box.height / 2];
    }})()""")


def visible(page, selector, what="it.textContent"):
    return page.ask(f"""[...document.querySelectorAll("{selector}")]
        .filter((it) => it.getBoundingClientRect().width > 0).map((it) => {what})""")


@in_both_browsers
def test_all_changes_are_marked_on_opening_and_told_apart_without_colour(page):
    page.click("[data-layout=sheet]")
    assert sorted(visible(page, "#sheet .diff text")) == ["+ R4", "Δ R1", "− R3"]
    dashes = visible(page, "#sheet .diff path:not(.halo)", "getComputedStyle(it).strokeDasharray")
    assert len(set(dashes)) == 3
    page.click("[data-layout=board]")
    assert sorted(visible(page, "#board .diff text")) == ["+", "+", "Δ R1", "Δ R2", "−", "−"]
    page.click("#board .legend")
    assert not visible(page, "#board .diff text")


@in_both_browsers
def test_a_layer_is_shown_before_and_after_from_the_same_place(page):
    def has_track():
        return page.ask("""[...document.querySelectorAll("#board :is(.drawing, .earlier) [fill=none] path")]
            .some((it) => it.getBoundingClientRect().height && it.isPointInStroke({x: 2000, y: 2500}))
        """)

    page.click("[data-layout=board]")
    page.click("#board [data-view]", "F.Cu")
    sight, moved = (
        visible(page, "#board > svg", "it.getAttribute('viewBox')"),
        centre(page, "#board .diff path", "R2"),
    )
    assert not has_track()
    page.click("#board [data-when=before]")
    assert has_track() and visible(page, "#board .then", "it.getAttribute('viewBox')") == sight
    assert centre(page, "#board .diff path", "R2")[0] < moved[0] - 20
    page.press("b")
    assert not has_track()


@in_both_browsers
def test_before_and_after_lie_side_by_side_and_either_steers_both(page):
    page.click("[data-layout=board]")
    page.click("#board [data-when=both]")
    now, then = visible(page, "#board > svg", "it.getBoundingClientRect().toJSON()")
    assert then["right"] < now["left"] and then["width"] == approx(now["width"], abs=1)
    assert visible(page, "#board .drawing, #board .earlier", "1") == [1, 1]
    sight, at = (
        visible(page, "#board > svg", "it.getAttribute('viewBox')"),
        centre(page, "#board .then path", "R2"),
    )
    page.scroll(at, -200)
    (zoomed,) = set(visible(page, "#board > svg", "it.getAttribute('viewBox')"))
    assert zoomed not in sight and centre(page, "#board .then path", "R2") == approx(at, abs=2)


@in_both_browsers
def test_a_removed_part_is_clicked_in_the_list_and_on_the_sheet_that_had_it(page):
    page.click("#tab-changes")
    page.click("#changes .item", "R3 removed")
    assert visible(page, "#sheet .earlier", "1") and not visible(page, "#sheet .drawing")
    assert visible(page, "#sheet .chosen text") == ["− R3"]
    page.press("Escape")
    page.click("#tab-parts")
    page.drag(*[centre(page, "#sheet .removed path", "R3")] * 2)
    assert visible(page, "[aria-current]") == ["R3 removed: 1k, R_0603_1608Metric, on A and B"]
    page.click("#changes .item", "R4 added")
    assert visible(page, "#sheet .drawing", "1") and not visible(page, "#sheet .earlier")


def test_the_page_opens_on_the_failing_findings_under_a_header_that_admits_the_edits(page):
    assert visible(page, ".panels > section", "it.id") == ["findings"]
    assert "with uncommitted changes" in page.texts("header")[0]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        *((name, True) for name in ("docs/BOM.md", "parts.lock.json", "conditions.json", "board.kicad_dru")),
        (".copperhead/waivers.json", True),
        *((name, False) for name in ("review.html", "outputs/board.dxf", "board.kicad_prl")),
    ],
)
def test_only_files_that_the_page_rests_on_count_as_uncommitted(tmp_path, name, counts):
    git(tmp_path, "init")
    git(tmp_path, "commit", "--allow-empty", "-m", "A")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    patterns = list_input_patterns(Project(tmp_path))
    assert list_changed_since(tmp_path, find_commit(tmp_path, "HEAD"), patterns) == [name] * counts


def test_a_part_of_a_sheet_that_is_gone_is_shown_on_that_sheet():
    def sheet(name, *refs):
        return View("sheet", name, name, Box(0, 0, 9, 9), name, [(ref, Box(1, 1, 2, 2)) for ref in refs])

    topics = {"Circuit": [Change("removed", ("R9",), "R9 removed")]}
    comparison = Comparison(None, topics, False, {"sheet": [sheet("Top"), sheet("Amp", "R9")]}, [])
    views = [sheet("Top"), *comparison.list_lost_sheets([sheet("Top")])]
    ((place,),) = (entry.places for entry in mark_changes(comparison, views, str).topics["Circuit"])
    assert views[place.view].title == "Amp (removed)"
