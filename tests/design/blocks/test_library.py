"""The shipped blocks, with no run of KiCad. The benchmark `blocks` takes them through every gate."""

import json

import pytest
from support.block_rigs import build_rig, expand_in, flat_example, list_corners, shipped
from support.breadboard import stock
from support.projects import EXAMPLES

from copperhead.design.blocks.resolution import read_block
from copperhead.design.blocks.shelf import list_shipped
from copperhead.design.electrical_rules.engine import NOT_CHECKED, check_electrical_rules
from copperhead.design.intent.conditions_schema import Statement
from copperhead.design.intent.validation import build_circuit
from copperhead.design.operating.point import OperatingPoint
from copperhead.project.loading.intent import parse_expansion
from copperhead.simulation.judge import judge_expectations


def judge(folder, intent):
    """What the design checks find, and each expectation that is not met."""
    expansion = expand_in(folder, intent)
    circuit = build_circuit(parse_expansion(expansion), stock(), title="rig")
    stated = Statement.model_validate(
        {key: each for key, each in expansion.data.items() if key in ("conditions", "expect")}
    )
    points = {"": OperatingPoint(circuit, stated, (), "", {})}
    faults = [each for each in check_electrical_rules(points).findings if each.kind != NOT_CHECKED]
    outcomes = [each.finding for each in judge_expectations(stated.expect, points, str)]
    return faults + [each for each in outcomes if each.kind != "met"]


@pytest.mark.parametrize("name", list_shipped())
def test_a_block_is_sound_over_the_range_of_its_parameters(tmp_path, name):
    block = read_block(shipped(name), {})[1]
    assert block.status.startswith("Model-written; never built.") and block.sources and block.keywords
    assert all(part.footprint for part in block.parts)
    for corner in list_corners(name):
        assert [each.detail for each in judge(tmp_path, build_rig(name, corner))] == [], corner


def test_a_block_beyond_its_limits_is_reported(tmp_path):
    rig = build_rig("ldo", {})
    rig["conditions"]["sources"][0]["volts"] = 12
    assert "block-limit" in {each.kind for each in judge(tmp_path, rig)}


def test_a_filter_after_a_processors_pin_is_not_failed_for_want_of_a_bias(tmp_path):
    rig = build_rig("attiny1614", {})
    nets = {"VCC": "VCC", "GND": "GND", "IN": "PWM", "OUT": "PA1"}
    rig["instances"][0]["nets"] |= {"PA1": "PWM"}
    rig["instances"].append({"name": "Filter", "block": "sallen-key-filter", "nets": nets})
    assert {each.kind for each in judge(tmp_path, rig)} == {NOT_CHECKED}


@pytest.mark.parametrize(
    ("vout", "coil", "bottom"), [("3.3V", "100", "22.1k"), ("5V", "150", "13.7k"), ("12V", "220", "5.23k")]
)
def test_the_bucks_inductor_and_divider_follow_its_output(vout, coil, bottom):
    parts = {part.ref: part for part in read_block(shipped("buck"), {"vout": vout})[1].parts}
    assert (parts["L1"].mpn, parts["R2"].value) == (f"SWPA8040S{coil}MT", f"{bottom} 1%")


@pytest.mark.parametrize("coil", [5.0, "5V", "05"])
def test_a_choice_is_spelled_as_the_part_number_needs_it(coil):
    assert read_block(shipped("relay-driver"), {"coil": coil})[1].parts[0].mpn == "SRD-05VDC-SL-C"


def test_the_example_of_shipped_blocks_is_a_third_as_long_as_its_flat_form():
    intent = json.loads((EXAMPLES / "wifi-relay/schematic.intent.json").read_bytes())
    assert {each["block"] for each in intent["instances"]} <= {*list_shipped()}
    assert 3 * len(json.dumps(intent)) <= len(json.dumps(flat_example("wifi-relay")))
