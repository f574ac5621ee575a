import pytest
from support.breadboard import stock

from copperhead.design.circuit import Circuit, Part, TitleBlock
from copperhead.design.electrical_rules.packages import Catalogue
from copperhead.design.electrical_rules.stand_ins import check_stand_ins
from copperhead.design.intent.inline_symbols import build_inline_symbol
from copperhead.design.intent.schematic_schema import InlineSymbol

SOIC_8 = "Package_SO:SOIC-8_3.9x4.9mm_P1.27mm"
DIP_8 = "Package_DIP:DIP-8_W7.62mm"
SOT_23 = "Package_TO_SOT_SMD:SOT-23"
SOT_223 = "Package_TO_SOT_SMD:SOT-223-3_TabPin2"
TO_92 = "Package_TO_SOT_THT:TO-92_Inline"
HEADER = "Connector_PinHeader_2.54mm:PinHeader_1x08_P2.54mm_Vertical"
INA219, AMS1117 = "Sensor_Energy:INA219AxD", "Regulator_Linear:AMS1117-3.3"


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue(stock())


def judge(catalogue, symbol, footprint, value="", mpn=""):
    symbol = stock().symbol(symbol) if isinstance(symbol, str) else symbol
    ref = f"{symbol.properties['Reference']}1"
    part = Part(ref, symbol, value or symbol.name, footprint, "Main")
    return list(check_stand_ins(Circuit((part,), (), ("Main",), TitleBlock("")), catalogue, {ref: [mpn]}))


@pytest.mark.parametrize(
    ("part", "fix"),
    [
        ((INA219, f"{SOT_23}-8"), "Sensor_Energy:INA219AxDCN"),
        ((f"{INA219}CN", SOIC_8), INA219),
        ((AMS1117, SOIC_8), "AMS1117CS-3.3"),
        (("Regulator_Linear:L78L05_TO92", SOIC_8), "L78L05_SO8"),
        (("MCU_Microchip_ATmega:ATmega328P-P", "Package_QFP:TQFP-32_7x7mm_P0.8mm"), "ATmega328P-A"),
        (("Transistor_BJT:BC547", TO_92, "2N3904"), "Transistor_BJT:2N3904"),
        (("Transistor_BJT:Q_NPN_EBC", SOT_23, "NPN", "MMBT3904-7-F (UNVERIFIED)"), "Transistor_BJT:MMBT3904"),
        (("Regulator_Linear:L7805", SOT_223, "AMS1117-3.3"), AMS1117),
    ],
)
def test_a_pinout_that_the_library_disproves_is_an_error_with_the_right_symbol(catalogue, part, fix):
    found = judge(catalogue, *part)[0]
    assert (found.kind, found.severity) == ("wrong-pinout", "error")
    assert found.detail.endswith(f"{fix}.")


@pytest.mark.parametrize(
    ("part", "kinds", "said"),
    [
        (("Regulator_Linear:L7805", SOIC_8), "other-package pad-without-pin", "pads 4, 5, 6, 7 and 8"),
        (("Device:Crystal", "Crystal:Crystal_SMD_3225-4Pin_3.2x2.5mm"), "pad-without-pin", "pads 3 and 4"),
        (("Device:D", SOT_23), "pad-without-pin", "pad 3"),
        (("Connector_Generic:Conn_01x06", HEADER), "pad-without-pin", "pads 7 and 8"),
        (("Transistor_BJT:BC547", SOT_23), "other-package", f"drawn for {TO_92}"),
        (("Timer:NE555P", DIP_8, "LM358"), "other-part", "Use Amplifier_Operational:LM358"),
        ((AMS1117, SOT_223, "QX9876-33"), "other-part", "No library shows"),
        ((INA219, SOIC_8, "INA219", "INA219AIDCNR"), "other-part", "MPN of U1 is INA219AIDCNR"),
        (("Timer:NE555P", DIP_8, "NE555", "NE555DR"), "other-part", f"comes in {SOIC_8}"),
        (("Connector_Generic:Conn_01x08", SOIC_8), "generic-symbol", "a chip's package"),
        (("Connector_Generic:Conn_01x08", HEADER, "NE555P"), "generic-symbol", "Use Timer:NE555P"),
    ],
)
def test_a_sign_of_a_stand_in_is_a_warning(catalogue, part, kinds, said):
    found = judge(catalogue, *part)
    assert [(one.kind, one.severity) for one in found] == [(kind, "warning") for kind in kinds.split()]
    assert said in found[-1].detail


@pytest.mark.parametrize(
    "part",
    [
        (INA219, SOIC_8, "INA219", "INA219AIDR"),
        (INA219, SOIC_8, "Current sensor", "INA219BIDR"),
        ("Timer:NE555P", SOIC_8, "NE555"),
        ("74xx:74HC04", "Package_SO:SOIC-14_3.9x8.7mm_P1.27mm", "74HCT04", "SN74HCT04DR"),
        ("Amplifier_Operational:LM358", DIP_8, "TL072"),
        ("Device:Opamp_Dual", SOIC_8, "LM358"),
        ("Transistor_BJT:Q_NPN_BEC", SOT_23, "MMBT3904"),
        ("Transistor_BJT:BC547", "Package_TO_SOT_THT:TO-92_Wide", "BC548B"),
        (AMS1117, SOT_223, "3V3", "LD1117S33TR"),
        (AMS1117, "Mine:NotInstalled"),
        ("Connector_Generic:Conn_01x02", "Connector_JST:JST_SH_SM02B-SRSS-TB_1x02-1MP_P1.00mm_Horizontal"),
        ("Connector_Generic:Conn_01x08", HEADER, "MPU-6050 module"),
        ("Mechanical:MountingHole", "MountingHole:MountingHole_3.2mm_M3_Pad"),
        ("Device:R_Pack04", SOIC_8, "10k"),
    ],
)
def test_a_sound_pair_raises_no_alarm(catalogue, part):
    assert judge(catalogue, *part) == []


def test_an_inline_symbol_is_held_to_the_librarys_pinout_and_to_the_exposed_pad(catalogue):
    def defined(name, *pins):
        listed = [{"number": str(n), "name": pin, "type": "passive"} for n, pin in enumerate(pins, 1)]
        return build_inline_symbol(InlineSymbol.model_validate({"name": name, "pins": listed}))

    assert judge(catalogue, defined("AMS1117-3.3", "GND", "OUT", "IN"), SOT_223) == []
    (found,) = judge(catalogue, defined("AMS1117-3.3", "IN", "GND", "OUT"), SOT_223)
    assert "GND on pin 1, not 2" in found.detail
    (found,) = judge(
        catalogue, defined("QX9876", *"ABCDEFGH"), "Package_SO:SOIC-8-1EP_3.9x4.9mm_P1.27mm_EP2.29x3mm"
    )
    assert "reaches pad 9" in found.detail
