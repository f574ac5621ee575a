"""The manual's walk is run as it is printed, and its links lead somewhere."""

import re
import shlex
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from support.demos import demo
from support.projects import edit, run_json

from copperhead.cli import main
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.schematic.reader import load_sheets

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def run_commands(block):
    for line in block.content.splitlines() * (block.info == "sh"):
        program, *words = shlex.split(line, comments=True)
        done = CliRunner().invoke(main, words)
        assert (program, done.exit_code) == ("copperhead", int(line.endswith("# halts"))), done.output


def test_the_first_project_walk_reaches_a_fab_package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in tokens_of(ROOT / "docs/first-project.md"):
        if name := block.info.partition("file=")[2]:
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(block.content)
        run_commands(block)

    assert [stage["complete"] for stage in run_json(tmp_path, "status")[1]["stages"]] == [True] * 8
    assert any(name.endswith(".drl") for name in zipfile.ZipFile("outputs/gerbers.zip").namelist())
    status, checked = run_json(tmp_path, "check")
    assert (status, checked["design"]["warnings"], checked["drc"]["findings"]) == (0, 0, [])


def test_the_revision_walk_keeps_a_persons_drawing_and_reaches_a_fab_package(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo("ecc83/ecc83-pp").parent, tmp_path / "ecc83"))
    sheet = Path("ecc83-pp.kicad_sch")
    drawn = Counter(sheet.read_text().splitlines())
    for block in tokens_of(ROOT / "docs/changes.md"):
        if "change R4 from 47K to 56K" in block.content:
            edit(sheet, '"Value" "47K"', '"Value" "56K"')
        run_commands(block)

    assert (drawn - Counter(sheet.read_text().splitlines())).total() < 20
    assert load_sheets(sheet)[0].title_block.revision == "B"
    assert read_board(Path("ecc83-pp.kicad_pcb")).source.child("title_block").value("rev") == "B"
    values = {placed.ref: placed.value for placed in read_board(Path("ecc83-pp.kicad_pcb")).footprints}
    assert [values[ref] for ref in ("R3", "R4", "R5", "D1")] == ["220K", "56K", "1.5K", "Red"]
    assert "D1" in Path("outputs/jlcpcb-placement.csv").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    inline = [child for token in tokens_of(page) for child in token.children or ()]
    targets = [child.attrs.get("href") or child.attrs.get("src") for child in inline]
    broken = []
    for target in (target for target in targets if target and "://" not in target):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        if not path.exists() or (anchor and anchor not in anchors_of(path)):
            broken.append(target)
    assert broken == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text(encoding="utf-8")))
    assert listed == {page.name for page in PAGES[1:]}


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
