"""The power tree and the budgets that are computed from it, on one battery-powered board."""

import json

import pytest
from support.kicad_files import intent_of
from support.projects import drafted, run, run_json

from copperhead.agent.tools.registry import build_stage_toolbox
from copperhead.gates.budgets import judge_budgets
from copperhead.pipeline.run import PipelineRun
from copperhead.pipeline.summary import format_summary
from copperhead.project.state.budgets import record_budget

PARTS = {
    "J1": "Connector_Generic:Conn_01x02 Battery",
    "U1": "Regulator_Linear:MCP1700x-330xxTT MCP1700-3302E",
    "U2": "MCU_Microchip_ATtiny:ATtiny85-20P XY1234",
    "R1": "Device:R 330k",
}
NETS = {"VBAT": "J1.1 U1.3", "+3V3": "U1.2 U2.8 R1.1", "GND": "J1.2 U1.1 U2.4 R1.2"}
BATTERY = {"pin": "J1.1", "volts": [3.6, 4.2], "amps": 1, "capacity": 1}
MODES = {"deep sleep": {"draws": {"U2": "8uA"}, "share": 0.99}, "transmit": {"draws": {"U2": "100mA"}}}
REGULATOR = {"amps": 0.25, "outputVolts": 3.3, "dropoutVolts": 0.2, "pins": {"VI": {"draws": "2uA"}}}
KNOWN = {"pins": {"VCC": {"draws": [0.01, 0.12]}}}
RECALLED = KNOWN | {"source": "model-written"}


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    intent = intent_of(PARTS, NETS, noConnect=["U2.*"])
    for part in intent["parts"]:
        part["footprint"] = ""
    return drafted(tmp_path_factory.mktemp("power"), intent)


def state(project, modes=MODES, chip=KNOWN, battery=BATTERY):
    stated = {"conditions": {"sources": [battery], "modes": modes}, "facts": {"U1": REGULATOR, "U2": chip}}
    project.conditions.write_text(json.dumps({"version": 1, **stated}))


def judge(project, name, **limits):
    (project.state_dir / "constraints.json").unlink(missing_ok=True)
    record_budget(project, name, limits)
    [finding] = judge_budgets(project).findings
    return finding


def test_the_tree_has_each_rails_load_margin_and_loss_by_mode(board):
    state(board)
    status, report = run_json(board, "power")
    assert (status, [mode["name"] for mode in report["modes"]]) == (0, [None, "deep sleep", "transmit"])
    battery, rail = report["modes"][2]["rails"]
    assert (battery["volts"], rail["net"], rail["typicalAmps"]) == ([3.6, 4.2], "+3V3", 0.1)
    assert rail["feeds"] == [
        {
            "ref": "U1",
            "kind": "linear",
            "from": "VBAT",
            "ratedAmps": 0.25,
            "marginAmps": 0.15,
            "lossWatts": 0.09001,
        }
    ]
    # 1 Ah over 1% of 100 mA, 99% of 8 µA, and 12 µA in the regulator and the resistor.
    assert report["batteryLife"]["hours"] == pytest.approx(1 / 1.01992e-3, rel=1e-3)


def test_the_command_and_the_tool_say_the_same_and_name_an_unknown_draw(board):
    state(board, modes={}, chip={})
    text = run(board, "power").stdout
    assert "+3V3: 3.3 V; 10 µA typical, 10 µA peak, plus the unknown draw of U2" in text
    assert "Battery life: at most" in text
    assert build_stage_toolbox(board, "schematic").call("power", {}).text == text.rstrip()


def test_without_a_schematic_the_command_says_what_to_do(tmp_path):
    result = run(tmp_path, "power")
    assert (result.exit_code, "There is no schematic" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "limits", "kind"),
    [
        ("sleep_current_uA", {"max": 21}, "met"),
        ("sleep_current_uA", {"max": 19}, "violated"),
        ("maxDeepSleepCurrentµA", {"max": 19}, "violated"),
        ("standby current (mA)", {"max": 0.021}, "met"),
        ("power.transmit_current_A", {"max": 0.09}, "violated"),
        ("max_current_mA", {"max": 125}, "met"),
        ("max_current_mA", {"max": 110}, "unchecked"),
        ("max_current_mA", {"max": 90}, "violated"),
        ("average_current_mA", {"max": 1.1}, "met"),
        ("battery_life_days", {"min": 40}, "met"),
        ("battery_life_days", {"max": 40}, "met"),
        ("batteryLifeMonths", {"min": 2}, "violated"),
        ("transmit_run_time_h", {"min": 11}, "violated"),
        ("led_current_mA", {"max": 1}, "unchecked"),
        ("supply_current_mA", {"min": 500}, "unchecked"),
    ],
)
def test_a_current_or_a_battery_life_is_computed_from_the_modes(board, name, limits, kind):
    state(board)
    assert judge(board, name, **limits).kind == kind


@pytest.mark.parametrize(
    ("stated", "name", "limit", "kind", "words"),
    [
        ({"chip": {}}, "max_current_mA", 500, "unchecked", "U2 is not known"),
        ({"chip": {}}, "max_current_mA", 50, "violated", "at least 100"),
        ({"chip": RECALLED}, "max_current_mA", 150, "unchecked", "U2 is only recalled"),
        ({"chip": RECALLED}, "max_current_mA", 500, "met", "is 120"),
        ({"modes": {"sleep": {}}}, "sleep_current_uA", 25, "unchecked", "the draw of U2"),
        ({"modes": {"sleep": {}}}, "sleep_current_uA", 5, "violated", "at least 12"),
        ({"modes": {}}, "sleep_current_uA", 25, "unchecked", 'no mode "sleep"'),
        ({"modes": {"a": {}, "b": {}}}, "battery_life_days", 1, "unchecked", '"share"'),
        ({"battery": BATTERY | {"capacity": None}}, "battery_life_days", 1, "unchecked", '"capacity"'),
    ],
)
def test_a_missing_fact_leaves_a_budget_unchecked_if_it_could_change_the_verdict(
    board, stated, name, limit, kind, words
):
    state(board, **stated)
    finding = judge(board, name, max=limit)
    assert finding.kind == kind
    assert words in finding.detail


def test_a_project_with_no_conditions_keeps_its_budget_unchecked(board):
    board.conditions.unlink(missing_ok=True)
    assert judge(board, "max_current_mA", max=0.001).kind == "unchecked"


def test_the_run_summary_has_the_tree(board):
    state(board)
    summary = format_summary(board, PipelineRun(board.root / "run", None, {}))
    assert "## Power\n\n    Power tree\n" in summary
    assert "Battery life: about 41 days" in summary
