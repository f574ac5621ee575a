"""Each rating, with a circuit that exceeds it and the same circuit within it."""

import pytest
from support.advised import found, point, source

from copperhead.design.electrical_rules.engine import check_electrical_rules

MCU = "U1 MCU VCC:+5V GND:GND 5:IO"
FED = "J1 HEADER IN GND; J2 HEADER OUT GND"
LOADED = {"sources": [source("J1.1", 12)], "loads": [{"pin": "J2.1", "amps": 2}]}
SWITCHED = {"loads": [{"pin": "J2.1", "returns": "J2.2", "ohms": 6}]}
BUCK = (
    f"{FED}; U1 Regulator_Switching:LM2596S-5 VIN:IN OUT:SW GND:GND FB:OUT 5:GND; C1 C=10uF IN GND;"
    "C2 C=10uF OUT GND"
)
R0603, SOT23 = "@R_0603_1608Metric", "@SOT-23"

# The kind, the part to change, the circuit, its faulty and its sound filling, and the conditions.
CASES = [
    ("voltage-rating", "C1", "C1 C=10uF_{} +12V GND", "10V", "25V", {}),
    ("voltage-rating", "C1", "C1 CP=10uF_{}@CP_Tantalum_Case-A +5V GND", "6.3V", "10V", {}),
    (
        "reversed-polarity",
        "C1",
        "R1 R=1k +12V A; R2 R=1k A GND; R3 R=1k B GND; C1 CP=1uF {}",
        "B A",
        "A B",
        {},
    ),
    ("implausible-value", "C1", "C1 C={}@C_0402_1005Metric +5V GND", "100uF", "10uF", {}),
    ("power-rating", "R1", f"R1 R={{}}{R0603} +12V A; D1 LED GND A", "680", "2k2", {}),
    ("power-rating", "R1", f"{FED}; R1 R={{}}{R0603} IN OUT", "0.1", "0.01", LOADED),
    (
        "voltage-rating",
        "R1",
        "J1 HEADER HV GND; R1 R=10M@{} HV GND",
        "R_0402_1005Metric",
        "R_1206_3216Metric",
        {"sources": [source("J1.1", 100)]},
    ),
    ("power-rating", "RV1", "RV1 Device:R_Potentiometer={}@Potentiometer_X +12V W GND", "100", "10k", {}),
    ("current-rating", "D1", "R1 R={} +5V A; D1 LED GND A", "33", "330", {}),
    (
        "current-rating",
        "U2",
        "R1 R={} +12V A; U2 Isolator:PC817 A GND GND C; R2 R=10k C +5V",
        "100",
        "1k",
        {},
    ),
    ("dim-led", "D1", "R1 R={} +5V A; D1 LED GND A", "100k", "4k7", {}),
    ("dim-led", "D1", "R1 R=100 {} A; D1 LED=blue GND A", "+1V8", "+3V3", {}),
    ("current-rating", "D1", f"{FED}; D1 D={{}} OUT IN", "1N5819", "SS34", LOADED),
    ("current-rating", "D1", f"{BUCK}; L1 Device:L=33uH SW OUT; D1 D={{}} SW GND", "1N5819", "SS34", LOADED),
    ("slow-rectifier", "D1", f"{BUCK}; L1 Device:L=33uH SW OUT; D1 D={{}} SW GND", "1N5404", "SS34", LOADED),
    ("current-rating", "L1", f"{BUCK}; L1 Device:L=33uH_{{}} SW OUT; D1 D=SS34 SW GND", "2.1A", "3A", LOADED),
    ("voltage-rating", "D1", "D1 D={} +48V GND", "SS14", "1N4007", {}),
    ("zener-conducts", "D1", "D1 Device:D_Zener={} +12V GND", "5V1", "15V", {}),
    ("power-rating", "D1", "R1 R={} +24V A; D1 Device:D_Zener=5V1@D_SOD-123 A GND", "100", "2k2", {}),
    (
        "power-rating",
        "D1",
        "J1 HEADER +24V GND; R1 R={} +24V VCC;"
        "D1 Device:D_Zener=5V1@D_SOD-123 VCC GND; U1 MCU VCC:VCC GND:GND",
        "100",
        "1k",
        {},
    ),
    ("reversed-polarity", "D1", "R1 R=1k +12V A; D1 Device:D_Zener=5V1 {}", "GND A", "A GND", {}),
    ("current-rating", "F1", f"{FED}; F1 FUSE={{}} IN OUT", "1A", "3A", LOADED),
    (
        "current-rating",
        "F1",
        f"{FED}; F1 Device:Polyfuse={{}} IN OUT",
        "2.5A",
        "4A",
        LOADED | {"ambient": 60},
    ),
    ("voltage-rating", "F1", f"{FED}; F1 FUSE=3A_{{}} IN OUT", "6V", "16V", LOADED),
    ("current-rating", "FB1", f"{FED}; FB1 BEAD=600R_{{}} IN OUT", "500mA", "3A", LOADED),
    ("current-rating", "J2", "J1 HEADER IN GND; J2 HEADER@{} IN GND", "JST_SH_BM02B", "JST_XH_B2B", LOADED),
    ("current-rating", "SW1", f"{FED}; SW1 Switch:SW_SPST@{{}} IN OUT", "SW_SPDT_PCM12", "Rocker", LOADED),
    ("coil-voltage", "K1", "K1 Relay:G5LE-1=G5LE-1_{} 2:+5V 5:GND", "12VDC", "5VDC", {}),
    (
        "current-rating",
        "Q1",
        f"{MCU}; J2 HEADER +12V D; Q1 Transistor_FET:{{}} G:IO D:D S:GND",
        "BSS138",
        "AO3400A",
        SWITCHED,
    ),
    (
        "voltage-rating",
        "Q1",
        f"{MCU}; J2 HEADER +48V D; Q1 Transistor_FET:{{}} G:IO D:D S:GND",
        "AO3400A",
        "IRF540N",
        {},
    ),
    (
        "gate-voltage",
        "Q1",
        "R1 R=10k +24V G; R2 R={} G GND; R3 R=10k +24V D; Q1 NMOS G:G D:D S:GND",
        "1M",
        "4k7",
        {},
    ),
    (
        "power-rating",
        "Q1",
        f"R1 R={{}} E GND; Q1 Transistor_BJT:BC817{SOT23} B:+5V C:+24V E:E",
        "47",
        "1k",
        {},
    ),
    ("pin-current", "U1", f"{MCU}; R1 R={{}} IO A; D1 LED GND A", "22", "330", {}),
    ("pin-current", "U1", f"{MCU}; M1 Motor:Motor_DC {{}} GND", "IO", "+5V", {}),
    (
        "total-current",
        "U1",
        "U1 74xx:74HC595 VCC:+5V GND:GND QA:A0 QB:A1 QC:A2 QD:A3 QE:A4 QF:A5;"
        + ";".join(f"R{n} R={{0}} A{n} B{n}; D{n} LED GND B{n}" for n in range(6)),
        "150",
        "680",
        {},
    ),
]


@pytest.mark.parametrize(("kind", "ref", "text", "faulty", "sound", "stated"), CASES)
def test_a_rating_is_reported_only_when_exceeded(kind, ref, text, faulty, sound, stated):
    assert [each.refs[0] for each in found(text.format(faulty), kind, **stated)] == [ref]
    assert not found(text.format(sound), kind, **stated)


@pytest.mark.parametrize(("volts", "severity"), [(28, "error"), (24, "warning")])
def test_a_thin_margin_only_warns(volts, severity):
    text = "J1 HEADER IN GND; C1 C=1uF_25V IN GND"
    (finding,) = found(text, "voltage-rating", sources=[source("J1.1", 9, volts)])
    assert finding.severity == severity
    assert f"rated 25 V, and sees {volts} V" in finding.detail


def test_a_recalled_rating_only_warns():
    facts = {"C1": {"volts": 6.3, "source": "model-written"}}
    assert [each.severity for each in found("C1 C=1uF +12V GND", "voltage-rating", facts=facts)] == [
        "warning"
    ]


def test_a_port_with_only_a_resistor_is_taken_for_an_input():
    assert not found(f"{MCU}; R1 R=100{R0603} IO GND", "power-rating", "pin-current")


def test_a_missing_rating_is_noted_where_it_could_matter():
    report = check_electrical_rules({"": point("C1 C=1uF +24V GND; C2 C=1uF +3V3 GND")})
    assert [each.device.ref for each in report.not_checked if each.topic == "voltage rating"] == ["C1"]


def test_a_mosfet_with_no_known_resistance_is_asked_for_that():
    text = f"{MCU}; J2 HEADER +12V D; Q1 Transistor_FET:Q_NMOS_GDS=XY1234{SOT23} G:IO D:D S:GND"
    report = check_electrical_rules({"": point(text, **SWITCHED)})
    lacks = [each.lack for each in report.not_checked if each.topic == "power rating"]
    assert lacks == ['its on-resistance ("ohms")']
