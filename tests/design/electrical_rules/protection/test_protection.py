"""Each protection rule, with a faulty circuit and the same circuit put right."""

import pytest
from support.advised import found, point, source

from copperhead.design.electrical_rules import protection
from copperhead.findings import Finding

MCU = "U1 MCU VCC:+5V GND:GND 5:IO"
RELAY = f"{MCU}; K1 Relay:G5LE-1=G5LE-1_12VDC@Relay_SPDT_Omron-G5LE-1 2:+12V 5:C"
DRIVEN = f"{RELAY}; R1 R=1k IO B; Q1 NPN B:B C:C E:GND"
LOW_SIDE = f"{MCU}; J2 HEADER=LAMP +12V D; R1 R=100k IO GND"
HIGH_SIDE = f"{MCU}; R9 R=220 D GND"
NMOS, PMOS = "Transistor_FET:AO3400A", "Transistor_FET:AO3401A"
AMP = "U2 Amplifier_Operational:LM358 V+:+12V V-:GND 1:O 2:N 3:P; J2 HEADER O GND"
BIASED = "R1 R=100k +12V REF; R2 R=100k REF GND"
LOADED = {"sources": [source("J1.1", 12)], "loads": [{"pin": "J2.1", "amps": 2}]}
SHUNT = "J1 HEADER IN GND; J2 HEADER OUT GND; U2 Amplifier_Current:INA180A1 V+:+3V3 GND:GND 1:O"
KEYS = ";".join(f"SW{n} BUTTON C{n // 3} K{n}; D{n} D R{n % 3} K{n}" for n in range(1, 9))
STAGE = (
    "J1 HEADER I GND; C1 C=1uF I B; R2 R=10k B GND; R3 R=4k7 +12V C; R4 R=1k E GND;"
    " C2 C=1uF C O; J2 HEADER O GND"
)

# The kind, the part to change, the circuit, its faulty and its sound filling, and the conditions.
CASES = [
    ("missing-flyback", "K1", f"{DRIVEN}; {{}}", "", "D1 D +12V C", {}),
    ("missing-flyback", "K1", f"{DRIVEN}; D1 {{}} C GND", "D", "Device:D_Zener=24V", {}),
    (
        "missing-flyback",
        "J2",
        f"{MCU}; R1 R=10k IO GND; J2 HEADER={{}} +12V D; Q1 {NMOS} G:IO D:D S:GND",
        "MOTOR",
        "HEATER",
        {},
    ),
    (
        "missing-flyback",
        "U2",
        f"{RELAY}; U2 Transistor_Array:ULN2003A I1:IO O1:C GND:GND {{}}",
        "",
        "COM:+12V",
        {},
    ),
    ("suppressor-standoff", "D1", "D1 Diode:{} +12V GND", "SMAJ5.0A", "SMAJ15A", {}),
    ("reversed-polarity", "D1", "D1 Diode:{} GND +12V", "SMAJ15A", "SMAJ15CA", {}),
    (
        "reversed-polarity",
        "U2",
        "U2 Power_Protection:USBLC6-2SC6 {}",
        "VBUS:GND GND:+5V",
        "VBUS:+5V GND:GND",
        {},
    ),
    (
        "missing-base-resistor",
        "Q1",
        f"{MCU}; R1 R={{}} IO B; R2 R=1k +5V C; Q1 NPN B:B C:C E:GND",
        "0R",
        "4k7",
        {},
    ),
    ("weak-drive", "Q1", f"{RELAY}; D1 D +12V C; R1 R={{}} IO B; Q1 NPN B:B C:C E:GND", "100k", "2k2", {}),
    ("weak-drive", "Q1", f"{LOW_SIDE}; Q1 Transistor_FET:{{}} G:IO D:D S:GND", "IRF540N", "IRLZ44N", {}),
    (
        "floating-gate",
        "Q1",
        f"{MCU}; J2 HEADER +12V D; Q1 {NMOS} G:IO D:D S:GND; {{}}",
        "",
        "R1 R=100k IO GND",
        {},
    ),
    (
        "floating-gate",
        "Q1",
        f"{HIGH_SIDE}; Q1 {PMOS} G:G D:D S:+9V; R1 R=10k IO B; Q2 NPN B:B C:G E:GND; {{}}",
        "",
        "R2 R=10k G +9V",
        {},
    ),
    ("never-off", "Q1", f"{HIGH_SIDE}; R1 R=10k IO {{0}}; Q1 {PMOS} G:IO D:D S:{{0}}", "+12V", "+5V", {}),
    (
        "never-off",
        "Q1",
        f"{HIGH_SIDE}; R1 R=1k IO B; Q1 Transistor_BJT:BC557 B:B C:D E:{{}}",
        "+12V",
        "+5V",
        {},
    ),
    (
        "high-side-follower",
        "Q1",
        f"{MCU}; R1 R=100k IO GND; Q1 {NMOS} G:IO {{}}",
        "D:+12V S:L; R2 R=100 L GND",
        "D:L S:GND; R2 R=100 L +12V",
        {},
    ),
    ("reversed-transistor", "Q1", f"{LOW_SIDE}; Q1 {NMOS} G:IO {{}}", "S:D D:GND", "D:D S:GND", {}),
    ("reversed-transistor", "Q1", f"{LOW_SIDE}; Q1 {{}} G:IO D:D S:GND", PMOS, NMOS, {}),
    (
        "reversed-transistor",
        "Q1",
        f"{HIGH_SIDE}; R1 R=10k IO +5V; Q1 {PMOS} G:IO {{}}",
        "S:D D:+5V",
        "D:D S:+5V",
        {},
    ),
    (
        "reversed-transistor",
        "Q1",
        f"{RELAY}; D1 D +12V C; R1 R=1k IO B; Q1 NPN {{}}",
        "B:B E:C C:GND",
        "B:B C:C E:GND",
        {},
    ),
    (
        "reversed-transistor",
        "Q1",
        f"{RELAY}; D1 D +12V C; R1 R=1k IO B; Q1 NPN {{}} E:GND",
        "B:C C:B",
        "B:B C:C",
        {},
    ),
    (
        "reversed-transistor",
        "Q1",
        f"J1 HEADER IN GND; J2 HEADER OUT GND; Q1 {PMOS} G:GND {{}}",
        "S:IN D:OUT",
        "D:IN S:OUT",
        LOADED,
    ),
    (
        "reversed-transistor",
        "U2",
        "R1 R=1k +5V A; R2 R=10k +5V C; U2 Isolator:PC817 A GND {}",
        "C GND",
        "GND C",
        {},
    ),
    (
        "reversed-polarity",
        "U2",
        "R1 R=1k +5V A; R2 R=10k +5V C; U2 Isolator:PC817 {} GND C",
        "GND A",
        "A GND",
        {},
    ),
    ("reversed-polarity", "D0", f"{KEYS}; SW0 BUTTON C0 K0; D0 D {{}}", "K0 R0", "R0 K0", {}),
    (
        "reversed-polarity",
        "D0",
        ";".join(f"J{n} HEADER S{n} GND; R{n} R=1k T{n} +5V" for n in range(3))
        + ";D1 D S1 T1; D2 D S2 T2; D0 D {}",
        "T0 S0",
        "S0 T0",
        {},
    ),
    (
        "reversed-polarity",
        "D1",
        "J1 HEADER +12V GND; U1 Regulator_Linear:L7805 IN:+12V GND:GND OUT:O; D1 D {}",
        "O +12V",
        "+12V O",
        {},
    ),
    (
        "pinout-mismatch",
        "Q1",
        "Q1 Transistor_BJT:{}",
        "Q_NPN_BCE",
        "Q_NPN_BEC",
        {"facts": {"Q1": {"pinout": {"1": "B", "2": "E", "3": "C"}}}},
    ),
    ("pinout-mismatch", "Q1", "Q1 Transistor_BJT:Q_NPN_BEC={}", "MMBT3906", "MMBT3904", {}),
    (
        "positive-feedback",
        "U2",
        f"{AMP}; {BIASED}; R3 R=1k REF {{0}}; R4 R=10k O {{1}}; R5 R=1k {{1}} X; C1 C=1uF X GND",
        "N P",
        "P N",
        {},
    ),
    ("no-feedback", "U2", f"{AMP}; {BIASED}; R3 R=1k REF P; R5 R=10k N GND; {{}}", "", "R4 R=1k O N", {}),
    (
        "no-bias-path",
        "U2",
        f"{AMP}; {BIASED}; R4 R=1k O N; J1 HEADER I GND; C1 C=1uF I P; {{}}",
        "",
        "R3 R=1M REF P",
        {},
    ),
    (
        "output-at-rail",
        "U2",
        f"{AMP}; {BIASED}; R3 R=1k REF P; R4 R={{}} O N; R5 R=10k N GND",
        "100k",
        "1k",
        {},
    ),
    ("common-mode-range", "U2", f"{AMP}; R1 R={{}} +12V P; R2 R=100k P GND; R4 R=1k O N", "1k", "100k", {}),
    (
        "capacitive-load",
        "C1",
        f"{AMP}; {BIASED}; R3 R=1k REF P; R4 R=1k O N; R5 R=100 O F; C1 C=100nF {{}} GND",
        "O",
        "F",
        {},
    ),
    ("bias-point", "Q1", f"{STAGE}; R1 R={{}} +12V B; Q1 NPN B:B C:C E:E", "470k", "56k", {}),
    ("reversed-sense", "U2", f"{SHUNT} {{}}; R1 R=0.01 IN OUT", "3:OUT 4:IN", "3:IN 4:OUT", LOADED),
    ("sense-range", "R1", f"{SHUNT} 3:IN 4:OUT; R1 R={{}} IN OUT", "0.1", "0.05", LOADED),
    (
        "missing-base-resistor",
        "Q1",
        f"{HIGH_SIDE}; R1 R=10k IO B; Q2 NPN B:B C:C E:GND; R2 R={{}} C P;"
        f"Q1 Transistor_BJT:BC557 B:P C:D E:+12V",
        "0R",
        "2k2",
        {},
    ),
    (
        "reversed-transistor",
        "Q1",
        f"{MCU}; R2 R=1k +5V C; R1 R=1k IO B; Q1 NPN C:C {{}}",
        "B:GND E:B",
        "B:B E:GND",
        {},
    ),
    (
        "on-at-reset",
        "Q1",
        f"{MCU}; J2 HEADER +12V D; R1 R=10k IO {{}}; Q1 {NMOS} G:IO D:D S:GND",
        "+5V",
        "GND",
        {"loads": [{"pin": "J2.1", "returns": "J2.2", "ohms": 12}]},
    ),
    ("reversed-polarity", "D1", "J1 HEADER IN GND; J2 HEADER OUT GND; D1 D {}", "IN OUT", "OUT IN", LOADED),
    (
        "common-mode-range",
        "U2",
        "J1 HEADER {0} GND; U2 Amplifier_Current:INA180A1 V+:+3V3 GND:GND 3:{0} 4:L; R1 R=0.1 {0} L",
        "+48V",
        "+12V",
        {},
    ),
    (
        "reversed-transistor",
        "Q1",
        "R1 R=10k H +5V; R2 R=10k L +3V3; Q1 NMOS G:+3V3 {}",
        "S:H D:L",
        "S:L D:H",
        {},
    ),
    (
        "reversed-polarity",
        "D1",
        f"{MCU}; J1 HEADER I GND; R1 R=10k I IO; D1 D {{}}",
        "GND IO",
        "IO GND",
        {"signals": [{"pin": "J1.1", "volts": [0, 5]}]},
    ),
    (
        "missing-flyback",
        "J2",
        f"{MCU}; R1 R=10k IO GND; J2 HEADER=OUT1 +12V D; Q1 {NMOS} G:IO D:D S:GND;"
        f"J3 HEADER=OUT2 +12V E; Q2 {NMOS} G:IO D:E S:GND; D2 D +12V E; {{}}",
        "",
        "D1 D +12V D",
        {},
    ),
]

SOUND = {
    "a PNP with no base pull-up": f"{HIGH_SIDE}; R1 R=10k IO B; Q2 NPN B:B C:C E:GND; R2 R=10k C P;"
    "Q1 Transistor_BJT:BC557 B:P C:D E:+12V",
    "a Schmitt trigger": f"{AMP}; {BIASED}; R3 R=10k REF P; R4 R=1M O P; J1 HEADER N GND",
    "an op-amp as a comparator": f"{AMP}; {BIASED}; R3 R=10k REF P; J1 HEADER N GND",
    "a level shifter": f"{MCU}; R1 R=10k IO +5V; R2 R=10k L +3V3; J1 HEADER L GND; Q1 NMOS G:+3V3 S:L D:IO",
    "an emitter follower": f"{MCU}; R1 R=100 E GND; Q1 NPN B:IO C:+5V E:E",
    "a piezo sounder": f"{MCU}; R1 R=1k IO B; BZ1 Device:Buzzer=piezo +5V C; Q1 NPN B:B C:C E:GND",
    "a guard in the return": f"BT1 Device:Battery=9V +9V M; Q1 {NMOS} G:+9V D:M S:GND",
    "a pre-biased transistor": f"{MCU}; R1 R=1k +5V C; Q1 Transistor_BJT:DTC143Z B:IO C:C E:GND",
    "a multivibrator": "R1 R=1k +9V A; R2 R=47k +9V B; R3 R=47k +9V C; R4 R=1k +9V D; C1 C=10uF A B;"
    "C2 C=10uF D C; Q1 NPN B:C C:A E:GND; Q2 NPN B:B C:D E:GND",
}


def list_faults(text, **stated):
    solved = point(text, **stated)
    return [each for rule in protection.RULES for each in rule(solved) if isinstance(each, Finding)]


@pytest.mark.parametrize(("kind", "ref", "text", "faulty", "sound", "stated"), CASES)
def test_a_fault_is_reported_and_its_fix_is_not(kind, ref, text, faulty, sound, stated):
    def fill(words):
        return text.format(*words.split() if "{1}" in text else [words])

    assert [each.refs[0] for each in found(fill(faulty), kind, **stated)] == [ref]
    assert not list_faults(fill(sound), **stated)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_circuit_that_looks_like_a_fault_is_not_reported(name):
    assert not list_faults(SOUND[name])


@pytest.mark.parametrize(
    ("rail", "part", "most", "severities"),
    [
        ("+12V", "SMAJ13A", 28, []),
        ("+12V", "SMAJ20A", 28, ["warning"]),
        ("+12V", "SMAJ13A", 18, ["note"]),
        ("+5V", "SMAJ5.0A", 6, []),
    ],
)
def test_a_clamping_voltage_warns_only_where_another_suppressor_would_hold(rail, part, most, severities):
    text = f"D1 Diode:{part} {rail} GND; U1 MCU VCC:{rail} GND:GND"
    facts = {"U1": {"pins": {"VCC": {"absMax": most}}}}
    assert [each.severity for each in found(text, "suppressor-clamp", facts=facts)] == severities
