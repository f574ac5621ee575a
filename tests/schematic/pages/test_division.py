import json

import pytest
from support.controller_board import build_controller_board
from support.drawings import circuit_of, draw_project
from support.projects import run

from copperhead.project.project import Project
from copperhead.schematic.engine import draft


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    board, made = build_controller_board(relays=1)
    for part in board.parts:
        part["group"] = "Hardware" if part["ref"] in made["holes"] else "Control"
    intent = board.intent() | {
        "notes": [{"group": "Control", "text": f"{made['memory'][0]} holds the address."}]
    }
    return intent, draw_project(tmp_path_factory.mktemp("divided"), intent)


def test_each_block_has_a_captioned_box_that_names_its_group(drawn):
    _, drawing = drawn
    words = {name: [t.text for t in sheet.texts if box.holds(t.at)] for name, sheet, box in drawing.boxes()}
    assert words.pop("Hardware") == ["Hardware"]
    assert {"Power supply", "Microcontroller", "EEPROM", "Relay"} <= words.keys()
    assert all("Control" in own for own in words.values())
    assert any("holds the address" in text for text in words["EEPROM"])
    assert drawing.legibility_errors() == drawing.wires_out_of_their_box() == []


def test_the_report_lists_the_authors_groups(drawn):
    intent, _ = drawn
    groups = draft(circuit_of(intent), "board").groups
    assert {ref: group for group, refs in groups.items() for ref in refs} == {
        part["ref"]: part["group"] for part in intent["parts"]
    }


def test_the_power_flags_stand_where_the_supply_enters(drawn):
    _, drawing = drawn
    ((sheet, box),) = ((sheet, box) for name, sheet, box in drawing.boxes() if name == "Power supply")
    flags = [symbol.at for symbol in sheet.symbols if symbol.value == "PWR_FLAG"]
    assert len(flags) == 2 and all(map(box.holds, flags))
    assert drawing.erc_findings_of_the_drawing() == []


def test_import_gives_the_authors_groups_and_notes_back(drawn):
    intent, drawing = drawn
    project = Project(drawing.root.parent)
    project.intent.unlink()
    run(project, "import")
    read = json.loads(project.intent.read_text("utf-8"))
    assert {p["ref"]: p["group"] for p in read["parts"]} == {p["ref"]: p["group"] for p in intent["parts"]}
    assert read["notes"] == intent["notes"]


def test_an_only_group_is_named_in_no_box_and_is_imported_whole(tmp_path):
    drawing = draw_project(tmp_path, build_controller_board(relays=0)[0].intent())
    assert len(list(drawing.boxes())) > 2
    assert "Main" not in [text.text for sheet in drawing.sheets for text in sheet.texts]
    project = Project(drawing.root.parent)
    project.intent.unlink()
    run(project, "import")
    read = json.loads(project.intent.read_text("utf-8"))
    assert {part["group"] for part in read["parts"]} == {"Main"} and not read.get("notes")
