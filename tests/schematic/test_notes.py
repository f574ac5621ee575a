"""Notes and tables are drawn in their group's box, and an import gives them back."""

import copy

import pytest
from support.breadboard import Breadboard
from support.drawings import circuit_of, draw, sheet_texts

from copperhead.design.importing.notes import describe_notes, describe_part_notes
from copperhead.design.intent.schematic_parser import IntentError
from copperhead.kicad.schematic.reader import load_sheets
from copperhead.legibility.check import assess
from copperhead.schematic.figures.fields import place_fields
from copperhead.schematic.figures.figure import Wire
from copperhead.schematic.patterns import single

CIRCUIT = {
    "version": 1,
    "parts": [
        {"ref": "J1", "libId": "Connector_Generic:Conn_01x02", "value": "5V IN", "group": "Input"},
        {"ref": "R1", "libId": "Device:R", "value": "1k", "group": "Lamp", "note": "sets 3 mA " * 4 + "so"},
        {"ref": "D1", "libId": "Device:LED", "value": "Green", "group": "Lamp"},
    ],
    "nets": [
        {"name": "+5V", "pins": ["J1.1", "R1.1"]},
        {"pins": ["R1.2", "D1.A"]},
        {"name": "GND", "pins": ["J1.2", "D1.K"]},
    ],
}
GROUPS = {"Input": ["J1"], "Lamp": ["R1", "D1"]}
NOTES = [
    {"group": "Input", "text": 'Say "5 V", not ${TITLE} or {slash}.\n\n  C:\\new ~{RE SET}'},
    {"group": "Input", "text": "A long remark that goes on. " * 9 + "x" * 150},
    {
        "group": "Lamp",
        "text": "Colours",
        "table": [["LED", "R1"], ["red", ""], ["blue\nor white", "4k7 " * 20 + "!"]],
    },
    {"group": "Lamp", "table": [["alone"]]},
    {"group": "Lamp", "text": "Last"},
]


def with_notes(notes):
    return copy.deepcopy(CIRCUIT) | {"notes": notes}


def list_errors(drawing):
    return [each.detail for each in assess(drawing.root).findings if each.severity == "error"]


def test_notes_are_legible_and_come_back_from_the_sheet(tmp_path):
    drawing = draw(tmp_path, with_notes(NOTES))
    assert list_errors(drawing) == []
    assert not any("${" in text.text for text in drawing.sheets[0].texts)
    assert describe_notes(drawing.sheets, GROUPS) == NOTES
    assert describe_part_notes(drawing.sheets) == {"R1": CIRCUIT["parts"][1]["note"]}


def test_more_notes_than_a_page_holds_go_on_in_further_boxes(tmp_path):
    notes = [
        {"group": "Lamp", "text": "\n".join([f"Step {n}: " + "check it " * 7 + "all"] * 30)}
        for n in range(14)
    ]
    drawing = draw(tmp_path, with_notes(notes))
    assert len(drawing.sheets) > 2
    assert list_errors(drawing) == []
    assert describe_notes(drawing.sheets, GROUPS) == notes


def test_a_text_box_and_a_table_of_kicad_9_become_notes_of_the_nearest_group(tmp_path):
    drawing = draw(tmp_path, CIRCUIT)
    x = drawing.sheets[0].parts[-1].at[0]
    cells = "".join(
        f'(table_cell "{text}" (at {x + 20 * (n % 2)} {5 * (n // 2)} 0) (size 20 5))'
        for n, text in enumerate(["Pin", "Use", "1", ""])
    )
    added = f'(table (column_count 2) (cells {cells})) (text_box "Keep\\tdry " (at 0 90 0) (size 9 9)))'
    drawing.root.write_text(drawing.root.read_text().rstrip()[:-1] + added)
    assert describe_notes(load_sheets(drawing.root), GROUPS) == [
        {"group": "Input", "text": "Keep    dry"},
        {"group": "Lamp", "table": [["Pin", "Use"], ["1", ""]]},
    ]


@pytest.mark.parametrize(
    ("note", "said"),
    [
        ({"group": "Lmap", "text": "a"}, 'no part is in a group "Lmap"'),
        ({"group": "Lamp", "text": " "}, "is empty"),
        ({"group": "Lamp", "text": "a\n" * 81}, "more than 80 lines"),
        ({"group": "Lamp", "text": "a\x00"}, "U+0000"),
        ({"group": "Lamp", "table": ["a"]}, "a list in [ ]"),
        ({"group": "Lamp", "table": [["a"] * 13]}, "more than 12 entries"),
        ({"group": "Lamp", "table": [["a" * 201]]}, "more than 200"),
        ("a", "an object"),
    ],
)
def test_a_faulty_note_is_one_fault(note, said):
    with pytest.raises(IntentError) as refusal:
        circuit_of(with_notes([note]))
    assert said in str(refusal.value)
    assert "1 fault" in str(refusal.value)


def test_a_parts_note_leaves_no_row_free_for_a_wire(monkeypatch):
    shapes = []
    monkeypatch.setattr(
        single, "place_fields", lambda *given: shapes.append(place_fields(*given)) or shapes[-1]
    )
    board = Breadboard()
    board.add("R", "1k", "+5V", "GND", note="Mount it as close to the controller as the layout allows")
    board.header("+5V", "GND")
    sheet_texts(board.intent())
    noted = [shape.figure for shape in shapes if shape and shape.figure.marks[0].note]
    assert noted
    for figure in noted:
        x, y = map(round, figure.marks[0].note[0][1].offset)
        assert not figure.lets_through(Wire("OTHER", (x - 1, y + 1), (x + 1, y + 1)))
