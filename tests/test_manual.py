"""The guide's walks are run as they are printed, and the manual's links lead somewhere."""

import json
import re
import shlex
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from support.demos import demo
from support.projects import edit, run_json

from copperhead.cli import main
from copperhead.kicad.pcb.reader import read_board
from copperhead.kicad.schematic.reader import load_sheets

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
INDEX = ROOT / "docs/README.md"
GUIDE = [*sorted((ROOT / "docs/guide").glob("*.md")), ROOT / "docs/ci.md"]


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def run_commands(block):
    for line in block.content.splitlines() * (block.info == "sh"):
        program, *words = shlex.split(line, comments=True)
        done = CliRunner().invoke(main, words)
        assert (program, done.exit_code) == ("copperhead", int(line.endswith("# halts"))), done.output


def test_the_first_project_walk_reaches_a_fab_package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in tokens_of(ROOT / "docs/guide/first-board.md"):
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
    for block in tokens_of(ROOT / "docs/guide/revision-b.md"):
        if "change R4 from 47K to 56K" in block.content:
            edit(sheet, '"Value" "47K"', '"Value" "56K"')
        run_commands(block)

    assert (drawn - Counter(sheet.read_text().splitlines())).total() < 20
    assert load_sheets(sheet)[0].title_block.revision == "B"
    assert read_board(Path("ecc83-pp.kicad_pcb")).source.child("title_block").value("rev") == "B"
    values = {placed.ref: placed.value for placed in read_board(Path("ecc83-pp.kicad_pcb")).footprints}
    assert [values[ref] for ref in ("R3", "R4", "R5", "D1")] == ["220K", "56K", "1.5K", "Red"]
    assert "D1" in Path("outputs/jlcpcb-placement.csv").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_each_link_leads_to_a_file_and_a_heading(page):
    broken = [
        (path, anchor)
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]
    assert broken == []


def test_the_index_lists_every_page_and_the_readme_the_guide():
    assert {path for path, _ in links_of(INDEX)} == set(PAGES[1:]) - {INDEX}
    assert {path for path, _ in links_of(PAGES[0])} >= {INDEX, *GUIDE}


def test_each_picture_is_shown():
    assert set((ROOT / "docs/pictures").iterdir()) <= {path for page in PAGES for path, _ in links_of(page)}


def test_each_page_that_the_source_names_exists():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    named = set(re.findall(r"docs/[a-z/-]+\.md", source))  # a project's own documents are in capitals
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_the_guide_is_under_7000_words():
    assert 0 < sum(len(page.read_text(encoding="utf-8").split()) for page in GUIDE) < 7000


def test_the_manual_is_under_20000_words_without_its_generated_pages():
    written = [page for page in PAGES[1:] if page.name not in ("commands.md", "benchmarks.md")]
    texts = (page.read_text(encoding="utf-8") for page in written)
    assert 0 < sum(len(re.findall(r"\S*\w\S*", text)) for text in texts) < 20_000


def test_the_guides_commands_and_json_parse():
    blocks = [token for page in GUIDE for token in tokens_of(page) if token.type == "fence"]
    for text in (block.content for block in blocks if block.info.startswith("json")):
        assert json.loads(text if text.startswith("{") else f"{{{text}}}")
    for line in (line for block in blocks for line in block.content.splitlines()):
        if line.startswith("copperhead "):
            command, words = main, shlex.split(line, comments=True)[1:]
            while isinstance(command, click.Group):
                command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
            command.make_parser(click.Context(command)).parse_args(words)


def links_of(page):
    """Gives the file and the anchor of each link and picture that stays in the repository."""
    inline = [child for token in tokens_of(page) for child in token.children or ()]
    for target in (child.attrs.get("href") or child.attrs.get("src") for child in inline):
        if target and "://" not in target:
            name, _, anchor = target.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
