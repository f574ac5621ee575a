from itertools import permutations

import pytest
from support.breadboard import stock
from support.drawings import circuit_of
from support.indicator import RESISTOR, intent

from copperhead.design.editing.forms import read_forms
from copperhead.design.editing.patch import parse_patch
from copperhead.design.editing.patching import apply_patch
from copperhead.errors import CopperheadError, SetupError


def edited(*forms):
    return circuit_of(apply_patch(intent(), read_forms(forms, intent(), stock()), stock()).intent)


def wiring(circuit):
    return {net.name: sorted(map(str, net.pins)) for net in circuit.nets}


def test_keys_of_a_part_and_of_the_title_block_are_set():
    circuit = edited("r1.Value=a=b", "R1.dnp=yes", "R1.fields.Tol.=1%", "R1.footprint=", "hints.revision=B")
    part = circuit.part["R1"]
    assert (part.value, part.dnp, part.fields, part.footprint) == ("a=b", True, (("Tol.", "1%"),), "")
    assert circuit.title_block.revision == "B"


def test_an_led_is_added_with_its_resistor_whatever_the_order():
    for moves in permutations(["R2.1=+5V", "R2.2=D2.A", "D2.K=GND"]):
        circuit = edited(*moves, "add:R2=R1", "add:D2=D1")
        assert wiring(circuit)["Net-(D2-Pad2)"] == ["D2.2", "R2.2"]
    assert (circuit.part["R2"].footprint, circuit.part["D2"].group) == (RESISTOR, "Indicator")


@pytest.mark.parametrize(
    ("forms", "expected"),
    [
        ("rename:LAMP=A.1 J1.2=A.1", {"A.1": ["D1.2", "J1.2", "R1.2"], "GND": ["D1.1"]}),
        ("J1.2=D1.K D1.1=RETURN", {"RETURN": ["D1.1", "J1.2"], "LAMP": ["D1.2", "R1.2"]}),
        ("J1.2=D1.K D1.K=J1.2", {"GND": ["D1.1", "J1.2"], "LAMP": ["D1.2", "R1.2"]}),
        ("D1.A=NC", {"GND": ["D1.1", "J1.2"]}),
        ("remove:D1", {"GND": ["J1.2"]}),
    ],
)
def test_pins_move(forms, expected):
    assert wiring(edited(*forms.split())) == {"+5V": ["J1.1", "R1.1"], **expected}


@pytest.mark.parametrize(
    ("forms", "said"),
    [
        ("R1", "cannot be read as a change"),
        ("R1.value=1 R1.value=2", "R1.value is given twice"),
        ("R11.value=1", "no part R11. Did you mean R1?"),
        ("R1.vaule=1", "Did you mean value?"),
        ("R1.2=D1.X", "Its pins are 1 (K) and 2 (A)"),
        ("R1.2=GDN", "no net GDN. Did you mean GND?"),
        ("R1.dnp=maybe", "true or false"),
        ("R1.value=", "cannot be empty"),
        ("add:R1=Device:R", "a part R1 already"),
        ("add:R2=Device:R", "Add R2.value="),
        ("add:R2=Device:R R2.value=1k", "Add R2.footprint="),
        ("add:R2=Device:Rx R2.value=1k R2.1=GND", 'has no symbol "Rx"'),
        ("add:R2=R1 R2.1=GND", "pin 2 is in neither a net nor noConnect"),
        ("remove:R1 R1.value=1", "removed by this very change"),
        ("rename:LMAP=X", "Did you mean LAMP?"),
        ("hints.rev=B", "revision"),
    ],
)
def test_a_mistake_is_named_with_its_fix(forms, said):
    with pytest.raises(CopperheadError) as refusal:
        edited(*forms.split())
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{", "not JSON"),
        ("[]", "one object"),
        ('{"removePart": []}', "removeParts"),
        ('{"nets": [1]}', "object"),
    ],
)
def test_a_patch_that_cannot_be_read_is_wrong_usage(text, said):
    with pytest.raises(SetupError, match=said):
        parse_patch(text)


def test_a_part_with_no_footprint_is_copied_with_none():
    bare = intent()
    for part in bare["parts"]:
        del part["footprint"]
    patch = read_forms(["add:R2=R1", "R2.1=+5V", "R2.2=GND"], bare, stock())
    assert circuit_of(apply_patch(bare, patch, stock()).intent).part["R2"].footprint == ""
