import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.breadboard import stock
from support.drawings import circuit_of
from support.indicator import intent

from copperhead.design.editing.patch import Patch
from copperhead.design.editing.patching import apply_patch
from copperhead.errors import CopperheadError


def apply(base=None, **patch):
    return apply_patch(base or intent(), Patch.model_validate(patch), stock()).intent


def nets(result):
    return {net.get("name"): net["pins"] for net in result["nets"]}


def test_a_parts_fields_change_and_all_else_stays():
    expected = intent()
    expected["parts"][1]["value"] = "2k2"
    del expected["parts"][1]["footprint"]
    assert apply(parts=[{"ref": "R1", "value": "2k2", "footprint": None}]) == expected


def test_a_part_is_put_in_series():
    result = apply(
        parts=[{"ref": "F1", "libId": "Device:Fuse"}],
        nets=[{"name": "+5V", "pins": ["F1.2"]}, {"name": "RAW", "kind": "power", "pins": ["J1.1", "F1.1"]}],
    )
    assert (nets(result)["+5V"], nets(result)["RAW"]) == (["R1.1", "F1.2"], ["J1.1", "F1.1"])
    assert result["nets"][-1]["kind"] == "power"


def test_a_net_is_reached_by_one_of_its_pins():
    assert nets(apply(nets=[{"pins": ["R1.2", "TP1.1"]}]))["LAMP"] == ["D1.A", "R1.2", "TP1.1"]
    assert "LAMP" not in nets(apply(removeNets=["D1.A"]))


def test_a_removed_part_takes_its_pins_and_hints_with_it():
    base = intent(serves={"D1": "J1", "J1": "R1"}) | {"noConnect": ["R1.*", "R10.1"]}
    result = apply(base, removeParts=["R1"])
    assert (nets(result)["+5V"], result["noConnect"]) == (["J1.1"], ["R10.1", "D1.A"])
    assert result["hints"] == {"serves": {"D1": "J1"}}


def test_what_a_removal_leaves_behind_is_still_a_sound_intent():
    base = intent(groupOrder=["Input", "Indicator"]) | {
        "variants": {"dark": {"dnp": ["J1", "D1"]}},
        "notes": [{"group": "Input", "text": "5 V only"}],
    }
    result = apply(base, removeParts=["J1"], disconnect=["R1.2"])
    assert {net.name: len(net.pins) for net in circuit_of(result).nets} == {"+5V": 1, "GND": 1}
    assert (result["variants"], result["notes"][0]["group"]) == ({"dark": {"dnp": ["D1"]}}, "Indicator")


def test_a_pin_is_found_by_its_name_or_its_number():
    result = apply(nets=[{"name": "GND", "pins": ["D1.2"]}, {"name": "LAMP", "pins": ["d1.1"]}])
    assert (nets(result)["GND"], nets(result)["LAMP"]) == (["J1.2", "D1.2"], ["R1.2", "d1.1"])


def test_one_of_several_pins_of_a_name_moves_alone():
    base = intent() | {"symbols": [{"name": "X", "pins": [{"number": n, "name": "G"} for n in "123"]}]}
    base["parts"].append({"ref": "U1", "libId": "X", "value": "X", "group": "Input"})
    base["nets"][2]["pins"].append("U1.G")
    assert nets(apply(base, noConnect=["U1.2"]))["GND"] == ["J1.2", "D1.K", "U1.1", "U1.3"]


def test_two_nets_swap_their_names_and_a_note_is_replaced():
    base = intent() | {"notes": [{"group": "Input", "table": [["Pin", "Use"]]}]}
    note = {"group": "Input", "text": "New"}
    result = apply(base, renameNets={"LAMP": "GND", "J1.2": "LAMP"}, removeNotes=["Pin"], notes=[note])
    assert (nets(result)["GND"], result["notes"]) == (["R1.2", "D1.A"], [note])


def test_a_number_goes_into_the_field_that_the_part_has_for_it():
    base = apply(parts=[{"ref": "R1", "fields": {"Part Number": "A1"}}])
    part = apply(base, parts=[{"ref": "R1", "mpn": "B2"}])["parts"][1]
    assert (part["fields"], part.get("mpn")) == ({"Part Number": "B2"}, None)


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        ({"removeParts": ["R9"]}, "no part R9"),
        ({"removeNets": ["VCC"]}, "No net is named VCC"),
        ({"disconnect": ["D1.3"]}, "has no D1.3"),
        ({"renameNets": {"LAMP": "GND"}}, "a net GND already"),
        ({"removeNotes": ["Keep"]}, "no note starts"),
        ({"parts": [{"value": "1k"}]}, 'no "ref"'),
        ({"nets": [{"name": "NEW"}]}, "give its pins"),
    ],
)
def test_a_patch_that_would_do_nothing_is_refused(patch, words):
    with pytest.raises(CopperheadError, match=words):
        apply(**patch)


def test_a_misshapen_intent_is_refused_without_a_traceback():
    with pytest.raises(CopperheadError, match="not of the right shape"):
        apply({"parts": ["R1"], "nets": 7}, removeParts=["R1"])


PINS = [pin for pins in nets(intent()).values() for pin in pins]
some_pins = st.lists(st.sampled_from(PINS), min_size=1, max_size=4)
moves = st.fixed_dictionaries({"name": st.sampled_from([None, "GND", "LAMP", "NEW"]), "pins": some_pins})


@settings(max_examples=60)
@given(st.lists(moves, max_size=4), some_pins)
def test_moving_pins_never_loses_or_doubles_one(changes, opened):
    base = intent()
    result = apply(base, nets=changes, noConnect=opened)
    assert sorted([pin for net in result["nets"] for pin in net["pins"]] + result["noConnect"]) == sorted(
        PINS
    )
    assert base == intent()


def test_conditions_and_expectations_are_set_changed_and_removed():
    stated = apply(
        conditions={"ambient": 40}, expect=[{"name": "a", "pin": "J1.1"}, {"name": "b", "pin": "J1.2"}]
    )
    result = apply(stated, expect=[{"name": "a", "volts": [4, 6]}], removeExpect=["b"])
    assert (result["conditions"], result["expect"]) == (
        {"ambient": 40},
        [{"name": "a", "pin": "J1.1", "volts": [4, 6]}],
    )
    with pytest.raises(CopperheadError, match="nothing is called b"):
        apply(result, removeExpect=["b"])


@pytest.mark.parametrize(("pin", "has_moved"), [("J1.1", True), ("TP1.1", False)])
def test_a_load_is_questioned_only_if_its_pin_was_on_another_net(pin, has_moved):
    patch = {
        "parts": [{"ref": "TP1", "libId": "Connector:TestPoint", "group": "Input"}],
        "nets": [{"name": "GND", "pins": [pin]}],
        "conditions": {"loads": [{"pin": pin, "amps": 0.1}]},
    }
    notes = apply_patch(intent(), Patch.model_validate(patch), stock()).remarks
    assert any("now on another net" in note for note in notes) == has_moved
