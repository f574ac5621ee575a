import copy

import pytest
from support.breadboard import Breadboard
from support.controller_board import build_controller_board
from support.drawings import EXAMPLE_NAMES, circuit_of, example_intent
from support.random_circuits import random_intent

from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.functional_blocks.division import divide_group


def blocks_of(intent, group="Main"):
    return {block.name: set(block.refs) for block in divide_group(analyse(circuit_of(intent)), group)}


def flattened(intent):
    flat = copy.deepcopy(intent) | {"hints": {}, "notes": []}
    for part in flat["parts"]:
        part["group"] = "Main"
    return flat


def test_a_board_in_one_group_falls_into_its_functions_in_flow_order():
    board, made = build_controller_board()
    blocks = blocks_of(board.intent())
    assert list(blocks.items()) == [
        ("Power supply", {*made["inlet"], *made["5 V"]}),
        ("Microcontroller", {*made["controller"]}),
        ("EEPROM", {*made["memory"]}),
        ("Relays", {*made["relay 0"], *made["relay 1"]}),
        ("RS-485 interface", {*made["RS-485"]}),
        ("Switches", {*made["keys"]}),
        ("Mechanical", {*made["holes"]}),
    ]


def test_a_hint_says_which_block_gets_a_capacitor():
    board, made = build_controller_board()
    capacitor = made["controller"][-1]
    assert capacitor in blocks_of(board.intent(serves={capacitor: made["memory"][0]}))["EEPROM"]


def test_the_supply_runs_from_the_inlet_through_the_charger_to_the_regulators():
    names = list(blocks_of(flattened(example_intent("radio-node"))))
    assert names[:5] == ["USB", "Battery charger", "+3V3 regulator", "+5V regulator", "Microcontroller"]


def test_an_analogue_chain_is_not_cut():
    intent = example_intent("mic-preamp")
    chain = {
        part["ref"] for part in intent["parts"] if part["group"] in ("Microphone", "Amplifier", "Output")
    }
    assert chain <= blocks_of(flattened(intent))["Amplifier"]


def test_large_channels_get_a_block_each_with_the_same_parts():
    intent = flattened(example_intent("motor-driver"))
    value = {part["ref"]: part["value"] for part in intent["parts"]}
    first, second = (refs for name, refs in blocks_of(intent).items() if name.startswith("Half bridge"))
    assert sorted(map(value.get, first)) == sorted(map(value.get, second))


def test_a_chip_that_says_nothing_of_itself_is_called_by_its_value():
    board, _ = build_controller_board()
    board.symbols.append({"name": "XY9", "pins": [{"number": str(n), "name": f"S{n}"} for n in (1, 2, 3)]})
    chip = board.add("XY9", "XY9000", "KEY0", "KEY1", "GND")
    assert chip in blocks_of(board.intent())["XY9000"]


def test_a_large_group_of_one_function_stays_whole():
    board = Breadboard()
    for n in range(16):
        board.add("Switch:SW_Push", "Key", f"COL{n % 4}", key := board.node())
        board.add("D", "1N4148", f"ROW{n // 4}", key)
    board.header(*(f"{line}{n}" for line in ("ROW", "COL") for n in range(4)))
    assert blocks_of(board.intent()) == {}


@pytest.mark.parametrize("name", [name for name in EXAMPLE_NAMES if "instances" not in example_intent(name)])
def test_well_made_groups_stay_whole(name):
    circuit = circuit_of(example_intent(name))
    assert not any(divide_group(analyse(circuit), group) for group in circuit.groups)


@pytest.mark.parametrize("seed", range(6))
def test_each_part_is_in_one_block_and_no_two_blocks_share_a_name(seed):
    circuit = circuit_of(flattened(random_intent(seed, most_pieces=12)))
    blocks = divide_group(analyse(circuit), "Main")
    assert sorted(ref for block in blocks for ref in block.refs) == (sorted(circuit.part) if blocks else [])
    assert len({block.name for block in blocks}) == len(blocks)


def test_a_chip_is_named_by_its_library_before_the_words_of_its_description():
    board, _ = build_controller_board()
    clock = board.add("Timer_RTC:DS3232M", "DS3232M", pins={"2": "+5V", "5": "GND", "7": "SDA", "8": "SCL"})
    assert clock in blocks_of(board.intent())["Real-time clock"]


def test_a_connector_on_a_rail_of_another_group_is_no_inlet():
    board, made = build_controller_board()
    for part in board.parts:
        part["group"] = "Power" if part["ref"] in made["inlet"] + made["5 V"] else "Main"
    outlet = board.header("+5V", "GND")
    assert blocks_of(board.intent())["Connector"] == {outlet}


def test_one_function_between_its_connectors_stays_whole():
    board = Breadboard()
    pins = {"14": "+5V", "7": "GND"}
    for n, (enable, given, made) in enumerate([(1, 2, 3), (4, 5, 6), (10, 9, 8), (13, 12, 11)]):
        pins |= {str(enable): "GND", str(given): f"A{n}", str(made): f"Y{n}"}
        for outer, inner in ((f"IN{n}", f"A{n}"), (f"OUT{n}", f"Y{n}")):
            board.add("R", "100", outer, inner)
            board.add("C", "100p", inner, "GND")
        board.add("R", "10k", f"A{n}", "+5V")
    board.add("74xx:74LS125", "74LS125", pins=pins)
    for end in ("IN", "OUT"):
        board.header(*(f"{end}{n}" for n in range(4)), "+5V", *["GND"] * 7)
    assert blocks_of(board.intent()) == {}


@pytest.mark.parametrize(("value", "caption"), [("MOTOR", "MOTOR"), ("Conn_01x02", "Connector")])
def test_a_connector_is_called_by_its_value_if_that_is_a_name(value, caption):
    intent = flattened(example_intent("motor-driver"))
    (plug,) = (part for part in intent["parts"] if part["value"] == "MOTOR")
    plug["value"] = value
    assert plug["ref"] in blocks_of(intent)[caption]


@pytest.mark.parametrize(
    ("name", "block", "refs"),
    [
        ("radio-node", "Battery charger", {"Q1", "R5"}),  # a gate's resistor, on a rail
        ("radio-node", "Radio", {"C16", "C17"}),  # capacitors that are numbered in a run
        ("radio-node", "+5V regulator", {"J3"}),  # a rail's only load
        ("macropad", "USB", {"C1"}),  # the bulk capacitor
        ("buck-5v", "+3V3 regulator", {"J2"}),  # an outlet of two rails
        ("shift-display", "Display", {"U2", "R3", "DS1"}),  # a driver, its resistors and its load
    ],
)
def test_related_parts_share_a_block(name, block, refs):
    assert refs <= blocks_of(flattened(example_intent(name)))[block]


def test_a_jumper_on_an_unnamed_net_stays_with_its_chip():
    board, _ = build_controller_board()
    board.symbols.append({"name": "XY9", "pins": [{"number": str(n), "name": f"S{n}"} for n in (1, 2, 3)]})
    board.add("XY9", "XY9000", "KEY0", line := board.node(), "GND")
    jumper = board.header("A", line, "B")
    assert jumper in blocks_of(board.intent())["XY9000"]
