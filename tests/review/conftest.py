import shutil
from contextlib import closing

import pytest
from support.browser import Chromium, Firefox
from support.demos import demo
from support.indicator import git
from support.projects import board_text, drafted, edit, resistors, run_json

from copperhead.project.project import Project


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    with closing(Chromium(tmp_path_factory.mktemp("chromium"))) as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    with closing(Firefox(tmp_path_factory.mktemp("firefox"))) as browser:
        yield browser


@pytest.fixture
def browser(request):
    """Chromium, or each browser in turn for a test under `in_both_browsers`."""
    return request.getfixturevalue(getattr(request, "param", "chromium"))


def commit_all(folder):
    for words in (["init"], ["add", "."], ["commit", "-m", "<i>Start</i>"]):
        git(folder, *words)


@pytest.fixture(scope="session")
def faulty(tmp_path_factory):
    """Markup in each text, an edited value, and on the back a via too near a track at (24, 6.14)."""
    intent = resistors() | {"hints": {"title": "</title><b>T</b>"}}
    intent["parts"][1]["value"] = "</script><b>\"2k\" & 'x'</b>"
    project = drafted(tmp_path_factory.mktemp("faulty"), intent)
    uuid = '(uuid "00000000-0000-4000-8000-00000000010{}")'.format
    track = f'(segment (start 14 6) (end 28 6) (width 0.25) (layer "B.Cu") (net 1) {uuid(1)})'
    via = f'(via (at 24 6.45) (size 0.6) (drill 0.3) (layers "F.Cu" "B.Cu") (net 2) {uuid(2)})'
    project.board.write_text(board_text(project, extra=track + via))
    project.layout_intent.write_text('{"version": 1, "apart": [{"parts": ["R1", "R2"], "distance": 15}]}')
    project.doc("SPEC.md").write_text('- R1 takes <img src="picture.png"> 1 W (ASSUMED)\n')
    commit_all(project.root)
    edit(project.schematic, '"1k"', '"<u>3k</u>"')
    return project, run_json(project, "review", "--since", "HEAD")


@pytest.fixture(scope="session")
def hierarchy(tmp_path_factory):
    """A person's project, not adopted, in a subfolder of its repository. A twice-used child is edited."""
    root = demo("complex_hierarchy/complex_hierarchy")
    top = tmp_path_factory.mktemp("hierarchy")
    ignored = shutil.ignore_patterns("*.kicad_pcb", "*.kicad_prl")
    project = Project(shutil.copytree(root.parent, top / "hard wäre", ignore=ignored))
    edit(project.root / root.name, '"ampli_ht_vertical"', '"I/O: <b>µ</b>"')
    edit(project.root / root.name, '(title "', '(title "${PROJECTNAME}: ')
    commit_all(top)
    child = project.root / "ampli_ht.kicad_sch"
    edit(child, '"Value" "4.7nF"', '"Value" "22nF"')
    edit(child, '"Footprint" "Potentiometer_THT:', '"Footprint" "Nowhere:')
    return project, run_json(project, "review", "--since", "HEAD")
