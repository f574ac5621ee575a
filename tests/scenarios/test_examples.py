"""The packaged examples, from their documents and intents to the files to order, with no model."""

import re
import subprocess
from pathlib import Path

import pytest
import shapely
from support.bare_boards import rows
from support.finished import finished_copy
from support.gerbers import centres, holes_off_pads, islands, pours, read_package
from support.indicator import copperhead, git
from support.projects import EXAMPLES, example, run_json

from copperhead.board.geometry.least_features import measure_least_features
from copperhead.fab.limits import compare_with_fabs
from copperhead.gates.stages.contracts import STAGES
from copperhead.kicad.pcb.reader import read_board
from copperhead.operations.export.firmware import start_firmware
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.pipeline.demo import EXAMPLE
from copperhead.project.project import Project

# The demo's test takes its own example through `create`.
OTHERS = sorted(path.parent.name for path in EXAMPLES.glob("*/brief.md") if path.parent.name != EXAMPLE.name)
# Each takes half a minute, so the rest wait for --all-examples. This one has heavy copper.
USUAL = ["motor-driver"]


def pytest_generate_tests(metafunc):
    if "other" in metafunc.fixturenames:
        metafunc.parametrize("other", OTHERS if metafunc.config.getoption("all_examples") else USUAL)


def assert_a_second_run_changes_nothing(project):
    head = git(project.root, "rev-parse", "HEAD")
    status, answer = run_json(project, "create")
    assert (status, answer["completed"]) == (0, list(STAGES))
    assert (git(project.root, "rev-parse", "HEAD"), git(project.root, "status", "--porcelain")) == (head, "")
    summary = Path(answer["summary"]).read_text()
    assert re.search(r"Score composite: [\d.]+ of 100", summary)
    assert "will fail" not in summary


def assert_the_gerbers_are_of_the_board(project):
    package, board = read_package(project.outputs_dir / "gerbers.zip"), read_board(project.board)
    plated = [pad for pad in board.pads if pad.type == "thru_hole"]
    assert len(centres(package["PTH"]).geoms) == len(plated) + len(board.vias)
    width, height = board.extent.width, board.extent.height
    assert sum(package["gm1"].bounding_box(), ()) == pytest.approx((0, 0, width, height), abs=0.1)
    for layer in ("gtl", "gbl"):
        assert (holes_off_pads(package, layer), islands(package[layer])) == ([], [])
        assert sum(pour.area for pour in pours(package[layer])) > width * height / 4


def assert_the_assemblers_files_agree(project):
    bom, places = (
        rows((project.outputs_dir / f"jlcpcb-{name}.csv").read_text(encoding="utf-8"))
        for name in ("bom", "placement")
    )
    listed = sorted(ref for row in bom for ref in row["Designator"].split(","))
    assert listed == sorted(row["Designator"] for row in places)
    assert len(listed) > 25 and not [ref for ref in listed if re.match(r"(H|TP)\d", ref)]
    board = read_board(project.board)
    pads = {footprint.ref: [pad.at for pad in footprint.pads] for footprint in board.footprints}
    for row in places:
        at = shapely.Point(board.extent.left + float(row["Mid X"]), board.extent.bottom - float(row["Mid Y"]))
        assert shapely.MultiPoint(pads[row["Designator"]]).envelope.distance(at) < 0.01, row


def assert_the_engines_kept_to_jlcpcbs_limits(project):
    board = read_board(project.board)
    features = measure_least_features(board)
    given = ("pad_ring", "plated_slot")  # by the footprints
    drawn = {kind: found for kind, found in features.items() if kind not in given}
    assert compare_with_fabs(drawn, len(board.copper_layers), 1)[0].detail.startswith("Meets")
    note = (project.outputs_dir / "ORDERING.md").read_text()
    assert f"**OSH Park: {'not checked' if '2 oz copper' in note else 'failed'}.**" in note


def test_an_example_passes_all_eight_stages_and_its_package_is_sound(tmp_path_factory, other):
    project = finished_copy(tmp_path_factory, other)
    assert_a_second_run_changes_nothing(project)
    assert_the_gerbers_are_of_the_board(project)
    assert_the_assemblers_files_agree(project)
    assert_the_engines_kept_to_jlcpcbs_limits(project)


@pytest.mark.parametrize(("name", "mcu"), [("macropad", "atmega32u4"), ("shift-display", "atmega328p")])
def test_an_examples_avr_program_compiles_by_its_own_instructions(tmp_path, name, mcu):
    project = example(tmp_path, name)
    draft_schematic(project)
    start_firmware(project)
    folder = project.firmware_dir
    build = re.search(r"avr-gcc .*", (folder / "main.c").read_text())[0].split()
    subprocess.run([*build, "-Wall", "-Wextra", "-Werror"], cwd=folder, check=True)
    assert f"-mmcu={mcu}" in build and (folder / "main.elf").exists()


def test_the_demo_ends_with_a_fab_package_and_touches_nothing_around_it(tmp_path, monkeypatch):
    git(tmp_path, "init")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COPPERHEAD_MODEL", "gpt-never-asked")
    done = copperhead(".", "demo")
    assert done.exit_code == 0, done.output
    to_open = [Path(line.split(": ")[1]) for line in done.stdout.splitlines() if line.startswith("  ")]
    assert all(path.is_file() for path in to_open)
    assert {"board.kicad_pro", "top.png", "gerbers.zip", "ORDERING.md"} < {path.name for path in to_open}
    assert git(tmp_path, "rev-list", "--all") == ""
    assert copperhead(".", "demo", "copperhead-demo").exit_code == 0

    monkeypatch.delenv("COPPERHEAD_MODEL")
    project = Project(tmp_path / "copperhead-demo")
    assert "nothing to program" in done.stderr and not project.firmware_dir.exists()
    assert "nothing to program" in copperhead(project.root, "status").stdout
    assert (project.outputs_dir / "ORDERING.md").read_text().startswith("# Ordering 5 V and 3.3 V supply")
    assert "C15850" in (project.outputs_dir / "jlcpcb-bom.csv").read_text(encoding="utf-8")
    assert_a_second_run_changes_nothing(project)
    assert_the_gerbers_are_of_the_board(project)
    assert_the_assemblers_files_agree(project)
    assert_the_engines_kept_to_jlcpcbs_limits(project)


def test_the_demo_refuses_a_folder_that_is_in_use(tmp_path):
    (tmp_path / "brief.md").write_text("Mine.")
    done = copperhead(".", "demo", tmp_path)
    assert (done.exit_code, "Name a new or empty folder" in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["brief.md"]
