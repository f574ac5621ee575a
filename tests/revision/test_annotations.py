"""Notes and the title block flow both ways between an intent and a person's sheet."""

import json

import pytest
from support.indicator import intent
from support.projects import drafted, edit

from copperhead.design.importing.notes import find_notes
from copperhead.gates.schematic.legibility import assess_legibility
from copperhead.kicad.schematic.reader import load_sheets
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.operations.schematic.take_in import update_intent

TABLE = {"group": "Input", "text": "Pins", "table": [["Pin", "Use"], ["1", "5 V"]]}
THEIRS = '(text_box "Mine" (at 20 185 0) (size 20 8) (effects (font (size 1.27 1.27))))'


@pytest.fixture
def project(tmp_path):
    """Drafted with two notes; then a person adds one, and changes the revision."""
    project = drafted(
        tmp_path, intent(revision="A") | {"notes": [TABLE, {"group": "Indicator", "text": "Old"}]}
    )
    edit(project.schematic, '(rev "A")', '(rev "C")')
    edit(project.schematic, "(sheet_instances", f"{THEIRS} (sheet_instances")
    return project


def list_notes(project):
    return sorted(note.text for note in find_notes(load_sheets(project.schematic)[0]))


def test_only_what_the_intent_changed_is_drawn(project):
    notes = [{"group": "Indicator", "text": "New ${X}"}, TABLE | {"group": "Indicator", "text": "Use"}]
    draft_schematic(project, intent_text=json.dumps(intent(revision="A") | {"notes": notes}))
    sheet = load_sheets(project.schematic)[0]
    assert (list_notes(project), len(sheet.lines)) == (["Mine", "New ${X}", "Use"], 6)
    assert sheet.title_block.revision == "C"
    assert assess_legibility(project).counts["error"] == 0


def test_an_update_takes_in_what_the_person_wrote_which_the_intent_can_then_remove(project):
    edit(project.schematic, '"Old"', '"Newer"')
    assert len(update_intent(project).changes) == 4
    stated = json.loads(project.intent.read_text())
    assert sorted(note["text"] for note in stated["notes"]) == ["Mine", "Newer", "Pins"]
    assert stated["hints"] == {"revision": "C"}
    draft_schematic(project, intent_text=json.dumps(stated | {"notes": [TABLE]}))
    assert list_notes(project) == ["Pins"]
