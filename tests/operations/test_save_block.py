import json
import re

import pytest
from support.blocks import write_project
from support.projects import R_0603, drafted, part, run, run_json
from support.stock_boards import HEADER

from copperhead.agent.tools.registry import TOOLS
from copperhead.agent.tools.tool import Toolbox, ToolContext
from copperhead.kicad.pcb.reader import read_board
from copperhead.operations.board.draft import draft_pcb
from copperhead.operations.schematic.draft import draft_schematic


def header():
    return part("J1", "Connector_Generic:Conn_01x02", "Probe", HEADER)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A person has widened the tracks and rounded the pads, and the resistors have a symbol of their own."""
    resistors = [part(ref, "Device:R", "${x}", R_0603, "Ladder") for ref in ("R7", "R8")]
    nets = [
        {"name": "TOP", "pins": ["J1.1", "R7.1"]},
        {"pins": ["R7.2", "R8.1"]},
        {"name": "GND", "pins": ["J1.2", "R8.2"]},
    ]
    folder = tmp_path_factory.mktemp("source")
    project = drafted(folder, {"version": 1, "parts": [header(), *resistors], "nets": nets})
    draft_pcb(project)
    board = re.sub(r"(\(segment.*?\(width) [\d.]+", r"\1 0.33", project.board.read_text(), flags=re.DOTALL)
    project.board.write_text(board.replace("(size 0.8 0.95)", "(size 0.8 0.9)"))
    project.schematic.write_text(project.schematic.read_text().replace("1.016 ", "0.762 "))
    return project


def use(folder, *names):
    nets = {"TOP": "IN", "GND": "GND"}
    return write_project(
        folder / "user",
        {
            "version": 1,
            "parts": [header()],
            "nets": [{"name": "IN", "pins": ["J1.1"]}, {"name": "GND", "pins": ["J1.2"]}],
            "instances": [{"name": name, "block": "../shelf/r.block.json", "nets": nets} for name in names],
        },
    )


def list_inner_widths(project):
    return {(one.net, one.width) for one in read_board(project.board).tracks if one.net.startswith("Net-")}


def test_another_project_stamps_a_saved_group(source, tmp_path):
    status, saved = run_json(source, "blocks", "save", "ladder", "--output", tmp_path / "shelf/r.block.json")
    assert (status, saved["ports"], saved["references"]) == (0, ["GND", "TOP"], {"R7": "R1", "R8": "R2"})
    assert (saved["carried"], saved["layout"]["leastTrack"]) == (["R", "R_0603_1608Metric"], 0.33)
    project = use(tmp_path, "A")
    draft_schematic(project)
    report = draft_pcb(project)
    assert "Stamped the block's layout for A." in report.notes
    assert not (report.drc.failure or report.drc.findings or report.open)
    fitted = {one.ref: (one.fp_id, one.value.replace("\u200b", "")) for one in report.board.footprints}
    assert fitted["R101"] == ("block_r:R_0603_1608Metric", "${x}")
    assert list_inner_widths(project) == {("Net-(R101-Pad2)", 0.33)}

    draft_schematic(use(tmp_path, "A", "B"))
    report = draft_pcb(project)
    assert "Stamped the block's layout for B." in report.notes
    assert not (report.drc.errors or report.open)
    assert list_inner_widths(project) == {("Net-(R101-Pad2)", 0.33), ("Net-(R201-Pad2)", 0.33)}


def test_the_agent_saves_into_the_project_and_replaces_nothing_unasked(source):
    toolbox = Toolbox(ToolContext(source, "change"), TOOLS)
    assert "Saved Ladder as blocks/ladder.block.json" in toolbox.call("save_block", {"group": "Ladder"}).text
    assert json.loads((source.root / "blocks/ladder.block.json").read_text())["layout"]["layers"] == 2
    assert "exists, so nothing was changed" in toolbox.call("save_block", {"group": "Ladder"}).text
    assert not toolbox.call("save_block", {"group": "Ladder", "replace": True}).failed


def test_a_wrong_group_or_file_name_is_refused(source):
    assert "The groups are Ladder and Main." in run(source, "blocks", "save", "Leader").output
    assert "such as main.block.json" in run(source, "blocks", "save", "Main", "--output", "x.json").output
