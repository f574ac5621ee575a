"""Numbered nets on neighbouring pins are drawn as a bus, which KiCad, the checker and a revision can read."""

import json

import pytest
from support.breadboard import Breadboard
from support.drawings import draw, draw_project
from support.projects import edit

from copperhead.legibility.check import assess
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.project.loading.kicad_cache import get_netlist
from copperhead.project.project import Project

DATA = [f"D{n}" for n in range(8)]


def link(names, far=None):
    """Two headers in groups of their own."""
    board = Breadboard("Near")
    board.header(*names)
    board.group = "Far"
    board.header(*(far or names))
    return board


def list_labels(drawing, kind):
    return [label.text.text for sheet in drawing.sheets for label in sheet.labels if label.kind == kind]


def test_a_column_of_members_gets_entries_and_a_vector_label(tmp_path):
    drawing = draw(tmp_path, link(["CLK", *DATA, "EN"]).intent())
    assert sorted(list_labels(drawing, "global_label")) == sorted(["CLK", "EN", "D[0..7]"] * 2)
    assert sorted(list_labels(drawing, "label")) == sorted(DATA * 2)
    assert len(drawing.sheets[0].bus_entries) == 16
    assert assess(drawing.root).counts["error"] == 0


@pytest.mark.parametrize(
    "names",
    [
        ["D0", "D1", "D2", "EN"],
        ["D0", "D2", "D4", "D6"],
        [f"D{n}_N" for n in range(4)],
        [f"D {n}" for n in range(4)],
    ],
)
def test_what_no_vector_names_keeps_its_labels(tmp_path, names):
    assert not draw(tmp_path, link(names).intent()).sheets[0].buses


def test_names_in_a_mixed_column_end_in_one_line(tmp_path):
    far = ["D0", "A_LONG_NAME", "D1", "EN", "D2", "D3"]
    sheet = draw(tmp_path, link([*DATA[:4], "EN", "A_LONG_NAME"], far).intent()).sheets[0]
    assert len({label.text.at[0] for label in sheet.labels if label.kind == "label"}) == 2
    assert len(sheet.bus_entries) == 4


def test_members_keep_their_names_across_sheets_and_a_lone_one_is_tapped(tmp_path):
    board = link(DATA)
    for n in range(21):  # more groups than a page takes
        board.group = f"Load {n}"
        board.add("R", "1k", "D3" if n == 20 else "+5V", "GND")
    drawing = draw_project(
        tmp_path, board.intent(groupOrder=["Near", "Far", *(f"Load {n}" for n in range(21))])
    )
    assert len([sheet for sheet in drawing.sheets if sheet.buses]) > 1
    assert set(DATA) <= {net.name for net in get_netlist(drawing.root).nets}
    assert drawing.erc_findings_of_the_drawing() == []


def test_a_revision_adds_to_a_member_and_renames_another(tmp_path):
    board = link(DATA)
    root = draw_project(tmp_path, board.intent()).root
    edit(root, '"copperhead"', '"eeschema"')
    board.add("R", "1k", "D3", "D4")
    board.nets["READY"] = board.nets.pop("D7")
    report = draft_schematic(Project(tmp_path), intent_text=json.dumps(board.intent()))
    assert report.revision.new_errors == 0
    assert {"D3", "READY"} <= {net.name.lstrip("/") for net in get_netlist(root).nets}
