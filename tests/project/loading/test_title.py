"""The title block of a draft whose intent does not fill it in."""

import json

import pytest
from support.breadboard import Breadboard
from support.projects import blinker, drafted, edit

from copperhead.design.intent.schematic_parser import parse_intent
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.schematic.reader import load_sheets
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.operations.schematic.take_in import update_intent
from copperhead.project.loading.circuit import build_intent_circuit
from copperhead.project.project import Project


@pytest.mark.parametrize(
    ("hints", "spec", "brief", "expected"),
    [
        ({"title": "Mine", "revision": "3"}, "# Lamp", "# Torch", ("Mine", "3")),
        ({}, "# Lamp: specification\n## Budgets", "# Torch", ("Lamp", "A")),
        ({}, "# Specification of Lamp", "", ("Lamp", "A")),
        ({}, "# SPEC", "# Product brief: Torch", ("Torch", "A")),
        ({}, "# Power\n# Size", "A torch.", ("ATtiny85 board", "A")),
        ({}, "# " + "long " * 20, "# ${X}", ("ATtiny85 board", "A")),
    ],
)
def test_hints_come_first_then_the_documents_then_the_chip(tmp_path, hints, spec, brief, expected):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/SPEC.md").write_text(spec)
    (tmp_path / "brief.md").write_text(brief)
    intent = parse_intent(json.dumps(blinker() | {"hints": hints}))
    block = build_intent_circuit(Project(tmp_path), intent, Libraries()).title_block
    assert (block.title, block.revision) == expected


def test_a_default_neither_enters_the_intent_nor_replaces_a_persons_words(tmp_path):
    project = drafted(tmp_path)
    edit(project.schematic, '"100n"', '"220n"')
    update_intent(project)
    intent = json.loads(project.intent.read_text())
    assert intent["hints"] == blinker()["hints"]

    edit(project.schematic, "ATtiny85 board", "Night light")
    edit(project.schematic, '(rev "A")', '(rev "C")')
    intent["parts"][3]["value"] = "1k"
    draft_schematic(project, intent_text=json.dumps(intent))
    block = load_sheets(project.schematic)[0].title_block
    assert (block.title, block.revision) == ("Night light", "C")


def test_no_title_is_made_from_one_of_several_plain_chips(tmp_path):
    board = Breadboard()
    for _ in range(2):
        board.add("74xx:74LS125", "74LS125", pins={"14": "+5V", "7": "GND"})
    intent = parse_intent(json.dumps(board.intent() | {"hints": {}}))
    assert build_intent_circuit(Project(tmp_path), intent, Libraries()).title_block.title == "Circuit diagram"
