from importlib.resources import files

import pytest
from support.block_rigs import flat_example
from support.kicad_files import circuit_of, intent_of

from copperhead.design.electrical_rules.unfed_rails import find_unfed_rails
from copperhead.gates.schematic.rails import find_unfed
from copperhead.kicad import install
from copperhead.kicad.netlist import Netlist, NetlistNet, NetlistPin
from copperhead.project.loading.circuit import load_circuit
from copperhead.project.project import Project

HEADER = "Connector_Generic:Conn_01x02"
LOAD = {"U1": "MCU_Microchip_ATtiny:ATtiny85-20S", "C1": "Device:C", "J1": HEADER}
EXAMPLES = [
    folder for folder in (files("copperhead") / "examples").iterdir() if (folder / "brief.md").is_file()
]


def unfed(parts, nets):
    """A microcontroller and its capacitor on the rail VCC, and a header whose second pin is grounded."""
    nets = nets | {
        "VCC": "U1.VCC C1.1 " + nets.get("VCC", ""),
        "GND": "U1.GND C1.2 J1.2 " + nets.get("GND", ""),
    }
    circuit = circuit_of(intent_of(LOAD | parts, nets, noConnect=[f"{ref}.*" for ref in LOAD | parts]))
    return find_unfed_rails(circuit)


def names(rails):
    return [rail.name for rail in rails]


def test_a_rail_of_power_pins_and_capacitors_is_named_with_its_loads():
    (rail,) = unfed({}, {})
    assert str(rail).startswith("Nothing feeds the rail VCC, which supplies U1.8")


@pytest.mark.parametrize(
    "link",
    [
        {"F1": "Device:Fuse"},
        {"FB1": "Device:FerriteBead"},
        {"L1": "Device:L"},
        {"R1": "Device:R 4k7"},
        {"D1": "Device:D_Schottky"},
        {"Q1": "Transistor_FET:BSS84"},
        {"SW1": "Switch:SW_SPST"},
    ],
    ids=lambda link: next(iter(link)),
)
def test_a_supply_passes_through_parts_in_line_which_are_no_source_themselves(link):
    (ref,) = link
    assert unfed(link, {"IN": f"J1.1 {ref}.2", "VCC": f"{ref}.1"}) == []
    assert names(unfed(link, {"GND": f"{ref}.2", "VCC": f"{ref}.1"})) == ["VCC"]


@pytest.mark.parametrize(
    ("parts", "nets"),
    [
        ({"C2": "Device:C"}, {"IN": "J1.1 C2.1", "VCC": "C2.2"}),
        ({"TP1": "Connector:TestPoint"}, {"VCC": "TP1.1"}),
        ({"R1": "Device:R 4k7"}, {"SDA": "J1.1 U1.5 R1.1", "VCC": "R1.2"}),
        ({"D1": "Device:LED", "R1": "Device:R 47"}, {"_1": "U1.5 R1.1", "_2": "R1.2 D1.K", "VCC": "D1.A"}),
    ],
    ids=["capacitor", "test point", "pull-up", "indicator"],
)
def test_what_only_hangs_on_a_rail_does_not_feed_it(parts, nets):
    assert names(unfed(parts, nets)) == ["VCC"]


@pytest.mark.parametrize("source", [{"BT1": "Device:Battery_Cell"}, {"POWER1": HEADER}])
def test_a_battery_or_a_connector_of_any_reference_feeds(source):
    assert unfed(source, {"VCC": f"{next(iter(source))}.1"}) == []


def test_behind_a_regulator_it_is_the_input_that_is_unfed():
    parts = {"U2": "Regulator_Linear:AMS1117-3.3", "C2": "Device:C"}
    assert names(unfed(parts, {"VIN": "U2.VI C2.1", "VCC": "U2.VO"})) == ["VIN"]
    assert unfed(parts, {"VIN": "U2.VI C2.1 J1.1", "VCC": "U2.VO"}) == []


def test_a_rail_without_a_power_pin_is_judged_when_the_intent_declares_it():
    intent = intent_of({"R1": "Device:R", "D1": "Device:LED"}, {"+5V": "R1.1 D1.A", "GND": "R1.2 D1.K"})
    intent["nets"][0]["kind"] = "power"
    circuit = circuit_of(intent)
    assert names(find_unfed_rails(circuit)) == ["+5V"]


def test_a_power_pin_alone_on_its_rail_is_unfed():
    intent = intent_of(
        {"U1": LOAD["U1"], "J1": HEADER}, {"+5V": "U1.VCC", "GND": "U1.GND J1.2"}, noConnect=["U1.*", "J1.*"]
    )
    intent["nets"][0]["stub"] = True
    assert names(find_unfed_rails(circuit_of(intent))) == ["+5V"]


def test_rails_of_one_name_on_two_sheets_are_told_apart(tmp_path):
    parts = dict.fromkeys(("U1", "U2"), LOAD["U1"])
    intent = intent_of(parts, {ref: f"{ref}.VCC" for ref in parts}, noConnect=["U1.*", "U2.*"])
    circuit = circuit_of(intent | {"nets": [net | {"stub": True} for net in intent["nets"]]})
    nets = tuple(NetlistNet(f"/{ref}/VCC", (NetlistPin(ref, "8"),), "VCC") for ref in parts)
    assert [*find_unfed(Project(tmp_path), Netlist({}, nets), circuit)] == ["/U1/VCC", "/U2/VCC"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda folder: folder.name)
def test_no_false_alarm_on_the_examples(example):
    circuit = circuit_of(flat_example(example.name))
    assert find_unfed_rails(circuit) == []


@pytest.mark.parametrize("root", ["pic_programmer/pic_programmer", "stickhub/StickHub"])
def test_no_false_alarm_on_schematics_that_people_drew(root):
    sheet = install.find_demos_folder() / f"{root}.kicad_sch"
    assert find_unfed_rails(load_circuit(Project(sheet.parent), sheet)) == []
