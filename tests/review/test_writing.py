import shutil
from pathlib import Path

import pytest
from support.indicator import git
from support.projects import edit, run, run_json, snapshot

from copperhead.project.project import Project


def copy_of(fixture, tmp_path, *left_out):
    ignored = shutil.ignore_patterns("review", *left_out)
    return Project(shutil.copytree(fixture[0].root, tmp_path / "copy", ignore=ignored))


def test_a_failing_design_gets_its_page_and_git_sees_nothing_new(faulty):
    project, (status, answer) = faulty
    page = project.root / ".copperhead/review/review.html"
    changes = ['R1: value changed from "1k" to "<u>3k</u>"']
    assert status == 0
    assert answer == {"ok": True, "file": str(page), "passed": False, "changes": changes, "notices": []}
    assert git(project.root, "status", "--porcelain").split() == ["M", "board.kicad_sch"]


def test_a_persons_hierarchy_is_compared_through_its_children_and_left_as_it_was(hierarchy):
    project, (_, answer) = hierarchy
    edited = [line for line in answer["changes"] if line.endswith('value changed from "4.7nF" to "22nF"')]
    assert len(edited) == 2 and len(answer["changes"]) == 4
    assert len(git(project.root, "status", "--porcelain").splitlines()) == 1
    page = Path(answer["file"]).read_text(encoding="utf-8")
    assert "has not yet written BOM.md" in page and len(page) < 400_000  # with two earlier sheets


def test_a_board_alone_is_compared_by_its_footprints(faulty, tmp_path):
    project = copy_of(faulty, tmp_path, "*.kicad_sch", "*.json", "docs")
    edit(project.board, '"Value" "1k"', '"Value" "5k"')
    before = snapshot(project.root)
    result = run(project, "review", "--since", "HEAD", "--output", tmp_path / "new" / "mail.html")
    assert 'R2: value changed from "1k" to "5k"' in result.stdout
    page = (tmp_path / "new" / "mail.html").read_text(encoding="utf-8")
    assert 'id="board"' in page and 'id="sheet"' not in page and 'data-ref="R2"' in page
    assert snapshot(project.root) == before


def test_gates_that_could_not_run_are_shown_so_beside_the_board(faulty, tmp_path, browser):
    project = copy_of(faulty, tmp_path)
    project.schematic.write_text(project.schematic.read_text()[:900])
    status, answer = run_json(project, "review", "--since", "HEAD")
    assert (status, answer["passed"], answer["changes"]) == (0, False, None)
    browser.open(Path(answer["file"]))
    assert {"ERC could not run", "Legibility could not run"} <= set(browser.texts(".not-run h2"))
    assert "board.kicad_sch cannot be loaded" in browser.texts(".notice")[0]
    assert browser.texts("[data-view]") == ["Front", "Back", "F.Cu", "B.Cu"] and not browser.complaints
    assert str(tmp_path) not in browser.texts("aside")[0]


def test_a_commit_from_before_the_design_makes_every_part_new(faulty, tmp_path):
    project = copy_of(faulty, tmp_path)
    git(project.root, "rm", "--cached", "--force", "board.kicad_sch")
    git(project.root, "commit", "-m", "Without")
    _, answer = run_json(project, "review", "--since", "HEAD")
    assert [line.partition(":")[0] for line in answer["changes"]] == ["R1 added", "R2 added"]


@pytest.mark.parametrize(
    ("left_out", "words", "message"),
    [
        ("", ["--since", "nowhere"], "git knows no commit 'nowhere'"),
        ("", ["--since", "--all"], "git knows no commit '--all'"),
        ("", ["--since", ""], "git knows no commit ''"),
        (".git", ["--since", "HEAD"], "has no git history"),
        ("", ["--output", "board.kicad_sch"], "not the name of an HTML file"),
        ("*", [], "holds no KiCad schematic or board"),
    ],
)
def test_wrong_use_is_named_and_writes_nothing(faulty, tmp_path, left_out, words, message):
    project = copy_of(faulty, tmp_path, left_out)
    before = snapshot(project.root)
    status, answer = run_json(project, "review", *words)
    assert status == 2 and message in answer["error"]
    assert snapshot(project.root) == before
