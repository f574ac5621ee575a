"""Intents with instances of blocks."""

import json
import re

import pytest
from support.blocks import channel, divider, probes, resistor, write_project
from support.projects import write_files

from copperhead.design.blocks import shelf
from copperhead.design.editing.patch import Patch
from copperhead.design.intent.faults import IntentError
from copperhead.errors import CopperheadError
from copperhead.gates.schematic.electrical import judge_design
from copperhead.gates.schematic.freshness import judge_freshness
from copperhead.gates.schematic.simulation import judge_simulation
from copperhead.operations.blocks import list_blocks, show_block
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.operations.schematic.patching import patch_intent
from copperhead.operations.schematic.take_in import update_intent
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading.circuit import build_intent_circuit, load_circuit
from copperhead.project.loading.intent import digest_intent, plan_block_writes, read_intent


def build(project):
    return build_intent_circuit(project, read_intent(project), ProjectLibraries(project))


def remember(project):
    project.write_all(plan_block_writes(project, project.intent.read_text()))


def pins_of(circuit, name):
    return [str(pin) for pin in circuit.net[name].pins]


def test_ports_join_the_intents_nets_and_values_follow_the_parameters(tmp_path):
    circuit = build(write_project(tmp_path, probes(channel(1, **{"with": {"top": "22k"}}), channel(2))))
    assert {part.ref: part.value for part in circuit.parts if part.ref != "J1"} == {
        "R101": "22k",
        "R102": "22.1k",
        "R201": "10k",
        "R202": "10k",
    }
    assert pins_of(circuit, "AIN1") == ["J1.2", "R101.2", "R102.1"]
    assert pins_of(circuit, "AIN2") == ["R201.2", "R202.1"]
    assert circuit.instances[0].variant != circuit.instances[1].variant


def test_references_stay_when_instances_come_go_and_change_places(tmp_path):
    project = write_project(tmp_path, probes(channel(3), channel(1), channel(2)))
    digest = digest_intent(project)
    remember(project)
    write_project(tmp_path, probes(channel(1), channel(2), channel(3)))
    assert digest_intent(project) == digest
    write_project(tmp_path, probes(channel(3), channel(0), channel(1)))
    refs = {each.path: each.parts["R1"] for each in build(project).instances}
    assert refs == {"CH0": "R401", "CH1": "R101", "CH3": "R301"}


def test_blocks_nest_and_pass_parameters_down(tmp_path):
    inner = [
        {
            "name": name,
            "block": "halver.block.json",
            "with": {"top": "${size}"},
            "nets": {"IN": a, "OUT": b, "GND": "GND"},
        }
        for name, a, b in (("A", "IN", "MID"), ("B", "MID", "OUT"))
    ]
    twice = {"version": 1, "ports": ["IN", "OUT", "GND"], "parameters": {"size": "1k"}, "instances": inner}
    circuit = build(write_project(tmp_path, probes(channel(1, block="twice")), twice=twice))
    assert [each.path for each in circuit.instances] == ["CH1", "CH1/A", "CH1/B"]
    assert pins_of(circuit, "CH1/MID") == ["R101.2", "R102.1", "R103.1"]
    assert circuit.instances[0].parts["B/R2"] == "R104"
    assert circuit.part["R103"].value == "1k"


def holding(*names):
    return {"version": 1, "instances": [{"name": f"N{n}", "block": name} for n, name in enumerate(names)]}


@pytest.mark.parametrize(
    ("instance", "blocks", "reason"),
    [
        ({"with": {"tpo": 1}}, {}, 'no parameter "tpo" to set. Did you mean top'),
        ({"with": {"ratio": 2}}, {}, "ratio is 2, and halver needs it to be at least 10m and at most 0.99"),
        ({"nets": {"IN": "VIN", "OUT": "AIN1"}}, {}, "lacks the port GND"),
        ({"nets": {"IN": "VIN", "OUT": "AIN1", "GND": "GND", "UOT": "X"}}, {}, 'no port "UOT"'),
        ({"block": "blocks/halve.block.json"}, {}, "Did you mean blocks/halver.block.json"),
        ({"block": "../secret.txt"}, {}, "is no block"),
        ({}, {"halver": divider(ports=["IN", "OUT", "GND", "X"])}, "the port X is no net"),
        ({}, {"halver": divider(noConnect=["J1.1"])}, "J1.1 is of no part of the block"),
        ({}, {"halver": divider(parts=[resistor("R1", "${a}"), resistor("R2", "1")])}, "no parameter a"),
        ({"parts": {"R1": {"libId": "Device:Rr"}}}, {}, "instances[0] (libId of CH1/R1)"),
        ({"block": "a", "nets": {}}, {"a": holding("b"), "b": holding("a")}, "contains itself: a > b > a"),
        (
            {"block": "b0", "nets": {}},
            {f"b{n}": holding(f"b{n + 1}") for n in range(12)},
            "deeper than the limit",
        ),
        (
            {"block": "b0", "nets": {}},
            {f"b{n}": holding(*[f"b{n + 1}"] * 20) for n in range(6)} | {"b6": holding()},
            "more than 1,000 instances",
        ),
    ],
)
def test_a_fault_names_its_cause(instance, blocks, reason, tmp_path):
    with pytest.raises(IntentError, match=re.escape(reason)):
        build(write_project(tmp_path, probes(channel(1) | instance), **blocks))


def test_a_project_keeps_copies_of_shipped_and_outside_blocks(tmp_path, monkeypatch):
    write_files(
        tmp_path, {f"{name}.block.json": json.dumps(divider()) for name in ("shipped/half", "far/away")}
    )
    monkeypatch.setattr(shelf, "SHIPPED", tmp_path / "shipped")
    intent = probes(channel(1, block="half"), channel(2, block="../far/away.block.json"))
    project = write_project(tmp_path / "project", intent)
    digest = digest_intent(project)
    remember(project)
    (tmp_path / "far/away.block.json").unlink()
    (tmp_path / "shipped/half.block.json").write_text(
        json.dumps(divider(parameters={"top": "1", "ratio": 0.1}))
    )
    assert digest_intent(project) == digest


def test_limits_and_expectations_hold_in_each_use_and_a_changed_block_is_stale(tmp_path):
    block = divider(limits={"IN": {"max": 10}}, expect=[{"name": "half", "pin": "R1.2", "volts": [5.5, 6.5]}])
    project = write_project(
        tmp_path, probes(channel(1), channel(2, **{"with": {"ratio": 0.2}})), halver=block
    )
    draft_schematic(project)
    assert [each.path for each in load_circuit(project).instances] == ["CH1", "CH2"]
    assert [(each.kind, each.refs) for each in judge_design(project).errors] == [
        ("block-limit", ("R101",)),
        ("block-limit", ("R201",)),
    ]
    assert ["CH2: half" in each.detail for each in judge_simulation(project).errors] == [True]
    assert judge_freshness(project).ok
    write_files(
        tmp_path, {"blocks/halver.block.json": json.dumps(divider(parameters={"top": "1k", "ratio": 0.5}))}
    )
    assert [each.kind for each in judge_freshness(project).errors] == ["stale"]


def patched(project, **patch):
    intent = json.loads(project.intent.read_text())
    return patch_intent(project, intent, Patch.model_validate(patch), check_numbers=False).intent


def test_a_patch_reaches_instances_but_not_their_wiring(tmp_path):
    project = write_project(tmp_path, first := probes(channel(1), channel(2)))
    assert patched(project) == first
    assert patched(project, parts=[{"ref": "R202", "dnp": True}])["instances"] == [
        channel(1),
        channel(2, parts={"R2": {"dnp": True}}),
    ]
    renamed = patched(project, renameNets={"AIN1": "SENSE"})
    assert (renamed["instances"][0]["nets"]["OUT"], renamed["nets"][1]) == (
        "SENSE",
        {"name": "SENSE", "pins": ["J1.2"]},
    )
    swapped = patched(project, removeInstances=["CH2"], instances=[channel(3)])
    assert swapped == probes(channel(1), channel(3))
    with pytest.raises(CopperheadError, match="alter the inside of CH1"):
        patched(project, nets=[{"name": "GND", "pins": ["R102.1"]}])


def test_a_value_that_is_changed_in_kicad_becomes_the_instances_own(tmp_path):
    project = write_project(tmp_path, probes(channel(1, **{"with": {"top": "33k"}})))
    draft_schematic(project)
    project.schematic.write_text(project.schematic.read_text().replace('"33k"', '"47k"'))
    update_intent(project)
    assert json.loads(project.intent.read_text())["instances"][0]["parts"] == {"R1": {"value": "47k"}}
    assert judge_freshness(project).ok


def test_blocks_are_found_by_words_and_shown(tmp_path):
    project = write_project(
        tmp_path, probes(), halver=divider(title="Probe halver", limits={"IN": {"max": 50}})
    )
    assert list_blocks(project, "halvers").blocks[0]["name"] == "halver"
    shown = show_block(project, "halver").as_text()
    assert "IN [up to 50 V]" in shown
    assert "ratio = 0.5 (from 0.01 to 0.99)" in shown
