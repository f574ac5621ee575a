"""`parts pick` and `parts cost`, against a small catalogue written for them."""

import json
from datetime import date

import pytest
from support.breadboard import Breadboard
from support.projects import drafted, edit, example, run, run_json, snapshot, write_files, write_project

from copperhead.agent.tools.registry import build_stage_toolbox
from copperhead.design.facts.specification import Category, Specification
from copperhead.gates.budgets import judge_budgets
from copperhead.operations.pick_parts import pick_parts
from copperhead.parts.catalogue import store_catalogue
from copperhead.parts.columns import Entry
from copperhead.parts.listing import Listing, PartClass, PriceBreak
from copperhead.project.documents.bom_editing import set_bom_cells
from copperhead.project.documents.docs import read_bom

R, C = "Resistor_SMD:R_0603_1608Metric", "Capacitor_SMD:C_0603_1608Metric"
BASIC, EXTENDED = PartClass.BASIC, PartClass.EXTENDED


def offer(number, specification, part_class=BASIC, price=0.01, mpn=None, stock=5000):
    prices = (PriceBreak(1, price), PriceBreak(100, price / 2))
    return Listing(
        mpn or f"PART{number}", f"C{number}", "", "", specification, part_class, stock, prices, 20, 4
    )


def resistor(number, ohms, *more, tolerance=0.01, watts=0.1, **others):
    specification = Specification(Category.RESISTOR, ohms, "0603", tolerance, 75, watts)
    return offer(number, specification, *more, **others)


def capacitor(number, farads, volts, dielectric, *more, **others):
    specification = Specification(Category.CERAMIC, farads, "0603", 0.1, volts, dielectric=dielectric)
    return offer(number, specification, *more, **others)


OFFERS = [
    capacitor(1, 1e-6, 25, "X5R", price=0.001),
    capacitor(2, 1e-6, 50, "Y5V", price=0.001),
    capacitor(3, 1e-6, 50, "X7R", EXTENDED),
    capacitor(4, 22e-12, 50, "X7R", price=0.001),
    capacitor(5, 22e-12, 50, "C0G"),
    resistor(6, 4700),
    resistor(7, 4700, EXTENDED, watts=0.25),
    resistor(8, 1e5, stock=0),
    resistor(9, 1e5, EXTENDED),
    resistor(10, 53600, tolerance=0.05),
    resistor(11, 53600, EXTENDED),
    resistor(12, 43000),
    resistor(13, 8200),
    offer(14, Specification(package="SOD-123"), mpn="1N4148W"),
    offer(15, Specification(package="SMB"), mpn="SS34"),
]


@pytest.fixture(autouse=True)
def no_catalogue(tmp_path, monkeypatch):
    monkeypatch.setenv("COPPERHEAD_CATALOGUE_DIR", str(tmp_path / "catalogues"))


@pytest.fixture
def catalogue():
    store_catalogue([Entry(each, "") for each in OFFERS], "test", "test", date(2026, 1, 1))


def across_supply(*parts, volts=24):
    board = Breadboard()
    board.add("Connector_Generic:Conn_01x02", "In", "VIN", "GND", footprint=R, inBom=False)
    for symbol, value, footprint in parts:
        board.add(symbol, value, "VIN", "GND", footprint=footprint)
    return board.intent() | {"conditions": {"sources": [{"pin": "J1.1", "returns": "J1.2", "volts": volts}]}}


def read_numbers(project, column="LCSC"):
    return {ref: row.fields[column] for row in read_bom(project) for ref in row.refs if row.fields[column]}


def test_picks_meet_the_circuit_and_a_second_run_changes_nothing(tmp_path, catalogue):
    parts = [("C", "1uF", C), ("C", "22pF", C), ("R", "4k7", R), ("R", "100k", R), ("R", "4.71k", R)]
    diodes = [("D", "1N4148W", "Diode_SMD:D_SOD-123"), ("D", "SS34", "Diode_SMD:D_SMA")]
    project = write_project(tmp_path / "p", across_supply(*parts, *diodes))
    before = snapshot(project.root)
    assert "Would number" in run(project, "parts", "pick", "--dry-run").stdout
    assert snapshot(project.root) == before
    status, report = run_json(project, "parts", "pick")
    assert read_numbers(project) == {"C1": "C3", "C2": "C5", "R1": "C7", "R2": "C9", "D1": "C14"}
    assert (status, [each["ref"] for each in report["unnumbered"]]) == (0, ["D2", "R3"])
    assert pick_parts(project).written == ()


def test_a_pick_follows_its_part_and_its_supply_but_a_given_number_stays(tmp_path, catalogue):
    parts = [("C", "1uF", C), ("R", "4k7", R), ("R", "43k", R)]
    project = write_project(tmp_path / "p", across_supply(*parts, volts=5))
    project.write("docs/BOM.md", set_bom_cells(project.read_doc("BOM.md"), ["R2"], {"MPN": "PART13"}))
    assert "8.2 kΩ, not 43 kΩ" in pick_parts(project).as_text()
    assert read_numbers(project) == {"C1": "C1", "R1": "C6"}
    edit(project.intent, '"volts": 5', '"volts": 24')
    edit(project.intent, "4k7", "100k")
    pick_parts(project)
    assert read_numbers(project, "MPN") == {"J1": "UNVERIFIED", "C1": "PART3", "R1": "PART9", "R2": "PART13"}
    assert pick_parts(project).written == ()


def test_made_numbers_give_way_to_a_catalogue_in_a_schematic_alone(tmp_path, request):
    project = drafted(tmp_path / "p", across_supply(("R", "43k", R)))
    project.intent.unlink()
    assert "43k -> RC0603FR-0743KL (not checked for stock)" in pick_parts(project).as_text()
    request.getfixturevalue("catalogue")
    pick_parts(project)
    assert read_numbers(project) == {"R1": "C12"}


def test_a_part_gets_the_number_of_its_like_unless_their_value_says_nothing(tmp_path, catalogue):
    leds = [("LED", value, "LED_SMD:LED_0805_2012Metric") for value in ("Warm", "Warm", "Red", "LED", "LED")]
    project = write_project(tmp_path / "p", across_supply(*leds))
    numbers = {"MPN": "XY-2012", "LCSC": "C999"}
    bom = set_bom_cells(project.read_doc("BOM.md"), ["D1", "D4"], numbers, add_columns=True)
    project.write("docs/BOM.md", bom)
    assert "numbered as D1" in pick_parts(project).as_text()
    assert read_numbers(project) == dict.fromkeys(("D1", "D2", "D4"), "C999")
    assert pick_parts(project).written == ()


def test_an_intent_alone_gets_a_bom(tmp_path):
    project = write_project(tmp_path / "p", across_supply(("R", "43k", R)))
    project.doc("BOM.md").unlink()
    assert build_stage_toolbox(project, "schematic").call("pick_parts", {}).wrote
    assert read_numbers(project, "MPN") == {"R1": "RC0603FR-0743KL"}


def test_a_feedback_divider_is_precise_and_a_cheaper_one_is_only_suggested(tmp_path, catalogue):
    project = example(tmp_path, "buck-5v")
    project.write("docs/BOM.md", set_bom_cells(project.read_doc("BOM.md"), ["R5"], {"MPN": "", "LCSC": ""}))
    assert "R5 43 kΩ and R6 8.2 kΩ have no fee and give 5 V" in pick_parts(project).hints[0]
    assert read_numbers(project)["R5"] == "C11"


def test_cost_and_its_budget_come_from_the_lock(tmp_path, catalogue, monkeypatch):
    project = write_project(tmp_path / "p", across_supply(("R", "100k", R), ("R", "100k", R)))
    pick_parts(project)
    monkeypatch.setenv("COPPERHEAD_CATALOGUE_DIR", str(tmp_path / "none"))
    costs = [run_json(project, "parts", "cost", "--boards", count)[1] for count in (5, 48, 3000)]
    assert [(each["lines"][0]["quantity"], each["total"]) for each in costs] == [
        (20, 3.2),
        (100, 3.5),
        (6004, 33.02),
    ]
    assert [each["lines"][0]["shortStock"] for each in costs] == [False, False, True]
    budgets = {"bom_cost_usd": {"max": 0.7}, "order_cost_usd_at_48": {"max": 3.4}, "cost_eur": {"max": 9}}
    write_files(project.root, {".copperhead/constraints.json": json.dumps(budgets)})

    def judge():
        return {each.detail.split()[0].strip(":"): each.kind for each in judge_budgets(project).findings}

    assert judge() == {"bom_cost_usd": "met", "order_cost_usd_at_48": "violated", "cost_eur": "unchecked"}
    project.write("docs/BOM.md", set_bom_cells(project.read_doc("BOM.md"), ["R2"], {"MPN": "", "LCSC": ""}))
    assert "No price is known for R2" in run(project, "parts", "cost").stdout
    assert judge() == {
        "bom_cost_usd": "unchecked",
        "order_cost_usd_at_48": "violated",
        "cost_eur": "unchecked",
    }


def test_a_folder_with_no_circuit_is_left_as_it_is(tmp_path):
    result = run(tmp_path, "parts", "pick")
    assert "write the intent first" in result.stderr
    assert (result.exit_code, snapshot(tmp_path)) == (2, {})


def test_an_led_of_another_colour_is_not_numbered(tmp_path):
    red = Listing(
        "KT-0603R", "C2286", "", "Red Water Clear 0603 LED Indication", Specification(package="0603")
    )
    store_catalogue([Entry(red, "")], "test", "test", date(2026, 1, 1))
    project = write_project(tmp_path / "p", across_supply(("LED", "Blue", "LED_SMD:LED_0603_1608Metric")))
    project.write("docs/BOM.md", set_bom_cells(project.read_doc("BOM.md"), ["D1"], {"MPN": "KT-0603R"}))
    text = pick_parts(project).as_text()
    assert "KT-0603R is red, not blue" in text and "Numbered" not in text
