"""Paper, sheets and title blocks, and what stays the same from one draft to the next."""

import pytest
from support.breadboard import Breadboard
from support.drawings import draw, draw_project

from copperhead.geometry import snap


def controllers(*counts):
    """A group for each count, with that many microcontrollers in one chain."""
    board = Breadboard()
    for number, count in enumerate(counts, 1):
        board.group = f"Bank {number}"
        for _ in range(count):
            link = len(board.parts)
            pins = {4: "+5V", 18: "+5V", 3: "GND", 30: f"LINK{link}", 31: f"LINK{link + 1}", 1: "ALERT"}
            board.add("MCU_Microchip_ATmega:ATmega328P-A", "ATmega328P", pins=pins)
    return board


def three_groups():
    board = Breadboard("Power")
    board.header("+12V", "GND")
    board.add("Regulator_Linear:AMS1117-5.0", "AMS1117", "GND", "+5V", "+12V")
    board.add("C", "10u", "+5V", "GND")
    board.group = "Amplifier"
    board.add("Amplifier_Operational:TL072", "TL072", "OUT", "?sum", "IN", "GND", pins={8: "+5V"})
    board.add("R", "100k", "OUT", "?sum")
    board.add("R", "10k", "?sum", "GND")
    board.group = "Panel"
    board.header("IN", "OUT", "GND")
    board.add("R", "1k", "OUT", "?lamp")
    board.add("LED", "Red", "GND", "?lamp")
    return board


def insides(drawing):
    """What each box holds, measured from the first of its parts."""
    found = {}
    for caption, sheet, box in drawing.boxes():
        x, y = min((unit.ref, unit.unit, unit.at) for unit in sheet.parts if box.holds(unit.at))[2]
        items = [((s.ref, s.unit, s.uuid, s.orientation), [s.at]) for s in sheet.symbols]
        items += [(f.text.text, [s.at, f.text.at]) for s in sheet.symbols for f in s.fields]
        items += [(label.text.text, [label.text.at]) for label in sheet.labels]
        items += [("wire", wire) for wire in sheet.wires]
        found[caption] = {
            (what, *(snap((px - x, py - y)) for px, py in points))
            for what, points in items
            if box.holds(points[0])
        }
    return found


def papers(drawing):
    return [sheet.paper for sheet in drawing.sheets]


@pytest.mark.parametrize(("count", "paper"), [(1, "A4"), (2, "A4"), (6, "A3")])
def test_the_paper_is_the_smallest_that_holds_the_groups(tmp_path, count, paper):
    assert papers(draw(tmp_path, controllers(count).intent())) == [paper]


def test_a_paper_that_the_author_asks_for_is_used(tmp_path):
    assert papers(draw(tmp_path, controllers(1).intent(paper="A2"))) == ["A2"]


def test_past_a3_come_further_sheets_and_a_group_too_large_for_one_continues_on_the_next(tmp_path):
    drawing = draw_project(tmp_path, controllers(2, 20, 2).intent(title="Cluster"))
    assert set(papers(drawing)) <= {"A4", "A3"}
    assert {sheet.title_block.title.startswith("Cluster") for sheet in drawing.sheets} == {True}
    assert drawing.erc_findings() == drawing.legibility_errors() == []
    assert drawing.misplaced_units() == drawing.wires_out_of_their_box() == []

    def pages(group):
        """A box names its group in its caption or, if it is a functional block, in its corner."""
        named = (
            sheet
            for _, sheet, box in drawing.boxes()
            for text in sheet.texts
            if box.holds(text.at) and text.text.startswith(group)
        )
        return sorted({drawing.sheets.index(sheet) for sheet in named})

    first, *others = pages("Bank 2")
    assert others
    assert others == list(range(first + 1, first + 1 + len(others)))
    assert len(pages("Bank 1")) == len(pages("Bank 3")) == 1


def test_the_title_block_has_what_the_hints_say(tmp_path):
    hints = {"title": "Preamp", "date": "2026-01-01", "revision": "B", "company": 'The "Shed"'}
    block = draw(tmp_path, three_groups().intent(**hints, comments=["For review"])).sheets[0].title_block
    assert block == (*hints.values(), ("For review",))


def test_without_hints_the_title_is_the_sheets_name(tmp_path):
    assert draw(tmp_path, three_groups().intent()).sheets[0].title_block.title == "board"


def test_a_symbol_keeps_its_uuid_when_its_value_its_group_and_its_neighbours_change(tmp_path):
    def uuids(name):
        return {(unit.ref, unit.unit): unit.uuid for unit in draw(tmp_path / name, board.intent()).sheet_of}

    board = three_groups()
    before = uuids("before")
    board.add("C", "1n", "IN", "GND")
    for part in board.parts[::2]:
        part.update(value="changed", group="Elsewhere")
    after = uuids("after")
    assert before.items() < after.items()
    assert len(set(after.values())) == len(after)


@pytest.mark.parametrize(
    ("group", "nets"), [("Power", ("+5V", "GND")), ("Amplifier", ("?sum", "OUT")), ("Panel", ("IN", "+5V"))]
)
def test_a_resistor_added_to_one_group_leaves_the_inside_of_the_others_as_it_was(tmp_path, group, nets):
    board = three_groups()
    before = insides(draw(tmp_path / "before", board.intent()))
    board.group = group
    board.add("R", "47k", *nets)
    after = insides(draw(tmp_path / "after", board.intent()))
    assert [name for name in before if before[name] != after[name]] == [group]
