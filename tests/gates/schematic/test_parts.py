"""The `parts` gate, and the ratings that an order gives the design checks."""

import json
import os
import time

from support.indicator import HEADER
from support.projects import R_0603, drafted, edit, part, run, run_json

from copperhead.design.facts.specification import Category, Specification
from copperhead.gates.schematic.electrical import judge_design
from copperhead.gates.schematic.parts import judge_parts
from copperhead.gates.schematic.variants import judge_variants
from copperhead.gates.stages.contracts import find_unmet
from copperhead.parts.listing import Listing
from copperhead.project.loading.statement import load_operating_points
from copperhead.project.state.baseline import locate_baseline
from copperhead.project.state.parts_lock import LockedPart, plan_parts_lock_write

C_0805 = "Capacitor_SMD:C_0805_2012Metric"


def supply(tmp_path):
    parts = [
        part("J1", "Connector_Generic:Conn_01x02", "In", HEADER),
        part("C1", "Device:C", "1u", C_0805),
        part("R9", "Device:R", "750k", R_0603),
    ]
    nets = [
        {"name": name, "pins": [f"{ref}.{pin}" for ref in ("J1", "C1", "R9")]}
        for pin, name in enumerate(("VIN", "GND"), 1)
    ]
    conditions = {"sources": [{"pin": "J1.1", "volts": 28}]}
    return drafted(tmp_path, {"version": 1, "parts": parts, "nets": nets, "conditions": conditions})


def order(project, footprint, mpn):
    edit(project.doc("BOM.md"), f"{footprint} | UNVERIFIED", f"{footprint} | {mpn}")


def test_a_changed_value_that_keeps_its_number_fails_until_it_is_waived(tmp_path):
    project = supply(tmp_path)
    order(project, R_0603, "RC0603FR-07750KL")
    order(project, HEADER, "61300211121")
    assert judge_parts(project).headline == "passed; 1 checks made, 1 not checked"
    variants = {
        "bare": {"values": {"R9": "1M"}},
        "wrong": {"values": {"R9": "1M"}, "fields": {"R9": {"MPN": "RC0603FR-072ML"}}},
    }
    project.conditions.write_text(json.dumps({"version": 1, "variants": variants}))
    (varied,) = judge_variants(project).errors
    assert varied.detail.startswith('In the variant "wrong": R9 (1M) would be ordered as RC0603FR-072ML')
    project.conditions.unlink()
    for path in (project.intent, project.doc("BOM.md")):
        edit(path, "750k", "590k")
    run(project, "draft", "schematic")
    status, report = run_json(project, "check")
    wrong, note = report["parts"]["findings"]
    assert (status, wrong["kind"], wrong["refs"]) == (1, "wrong-part-number", ["R9"])
    assert (note["kind"], note["refs"]) == ("not-checked", ["J1"])
    assert "parts" in [each.condition for each in find_unmet(project, "schematic")]
    run(project, "waive", wrong["id"], "--reason", "Either will do")
    assert judge_parts(project).ok
    edit(project.doc("BOM.md"), "07750KL", "0775KL")
    assert not judge_parts(project).ok


def test_an_order_rates_its_part_unless_it_is_of_another_or_a_pick_asks(tmp_path):
    project = supply(tmp_path)
    order(project, C_0805, "CL21B105KOFNNNE")
    (found,) = judge_design(project).errors
    assert (found.kind, found.refs[0], "rated 16 V" in found.detail) == ("voltage-rating", "C1", True)
    point = load_operating_points(project, as_ordered=False)[""]
    assert point.facts(point.analysis.device["C1"]).get("volts") is None

    edit(project.doc("BOM.md"), "CL21B105KOFNNNE", "CL21B225KOFNNNE")
    assert (judge_design(project).ok, judge_parts(project).ok) == (True, False)

    edit(project.doc("BOM.md"), "CL21B225KOFNNNE", "HOUSE-17")
    assert judge_parts(project).coverage == (0, 1)
    listing = Listing("House-17", specification=Specification(Category.CERAMIC, 1e-6, "0805", volts=25))
    project.write_all(plan_parts_lock_write(project, [LockedPart(("C1",), "1u", C_0805, listing)]))
    assert judge_parts(project).coverage == (1, 0)
    assert "parts.lock.json" in judge_design(project).errors[0].detail


def test_an_older_baseline_covers_a_wrong_number_only_while_the_bom_is_as_adopted(tmp_path):
    project = supply(tmp_path)
    order(project, R_0603, "RC0603FR-071KL")
    locate_baseline(project).write_text(json.dumps({"version": 1, "marks": []}))
    assert [finding.severity for finding in judge_parts(project).findings] == ["baseline"]
    edit(project.doc("BOM.md"), "071KL", "072KL")
    os.utime(project.doc("BOM.md"), (later := time.time() + 60, later))
    assert [finding.severity for finding in judge_parts(project).findings] == ["error"]


def test_a_mosfet_is_held_to_the_ratings_of_its_locked_listing(tmp_path):
    fet = part("Q1", "Transistor_FET:Q_NMOS_GSD", "XY2300", "Package_TO_SOT_SMD:SOT-23") | {"lcsc": "C1"}
    parts = [fet, *(part(ref, "Connector_Generic:Conn_01x02", ref, HEADER) for ref in ("J1", "J2", "J3"))]
    pins = {"VIN": "J1.1 J2.1", "OUT": "J2.2 Q1.D", "IN": "J3.1 Q1.G", "GND": "J1.2 J3.2 Q1.S"}
    conditions = {
        "sources": [{"pin": "J1.1", "volts": 28}],
        "loads": [{"pin": "J2.1", "returns": "J2.2", "amps": 1}],
        "signals": [{"pin": "J3.1", "volts": [0, 3.3]}],
    }
    nets = [{"name": name, "pins": each.split()} for name, each in pins.items()]
    project = drafted(tmp_path, {"version": 1, "parts": parts, "nets": nets, "conditions": conditions})

    def judge(description):
        locked = LockedPart(("Q1",), "XY2300", fet["footprint"], Listing("XY2300", "C1", "", description))
        project.write_all(plan_parts_lock_write(project, [locked]))
        return {each.kind for each in judge_design(project).findings} & {"voltage-rating", "weak-drive"}

    assert judge("20V 6A 30mΩ@10V,6A 1V@250μA N Channel SOT-23 MOSFETs") == {"voltage-rating"}
    assert judge("60V 6A 30mΩ@10V,6A 4V@250μA N Channel SOT-23 MOSFETs") == {"weak-drive"}
    assert not judge("20V 1A 500mV@1A SOT-23 Schottky Diodes")
