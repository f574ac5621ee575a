from pytest import approx
from support.demanding import BUCK, FET, H_BRIDGE, INLET, TERMINAL, demands, load, supply

from copperhead.design.electrical_rules.ratings.diodes import UNDER_PWM

LINEAR = f"{INLET} U1 Regulator_Linear:L7805@TO-220-3 +12V GND +5V; J2 {TERMINAL} +5V GND"


def watts(found):
    return {each.ref: each.watts.high for each in found.heat}


def taps(found):
    return [(each.kind, *map(str, each.pins), str(each.at)) for each in found.taps]


def test_a_linear_regulator_loses_its_drop():
    (source,) = demands(LINEAR, sources=[supply()], loads=[load(amps=0.5)]).heat
    assert (source.ref, source.watts.high, source.watts.confirmed) == ("U1", approx(3.5), True)


def test_an_assumed_load_is_taken_to_suit_the_package():
    (source,) = demands(LINEAR).heat
    assert source.watts.high * source.junction_to_ambient.high == approx(60, abs=0.1)
    assert not source.watts.confirmed


def test_a_bridge_heats_its_switches_and_its_shunt():
    found = watts(demands(H_BRIDGE, sources=[supply()], loads=[load(amps=8)]))
    assert found.keys() == {"Q1", "Q2", "Q3", "Q4", "R1"}
    assert found["R1"] == approx(0.64)


def test_a_buck_heats_its_chip_and_its_diode():
    assert watts(demands(BUCK, sources=[supply()], loads=[load(amps=3)])).keys() == {"U1", "D1"}


def test_a_thermometer_is_to_be_kept_cool():
    text = f"{LINEAR}; U2 Sensor_Temperature:LM35-LP 1:+5V 3:GND; U3 EEPROM VCC:+5V"
    assert demands(text).temperature_sensors == ("U2",)


def test_a_small_loss_counts_only_on_a_board_with_a_thermometer():
    stated = {"sources": [supply()], "loads": [load(amps=0.005)]}
    found = demands(f"{LINEAR}; U2 Sensor_Temperature:LM35-LP 1:+5V 3:GND", **stated)
    (source,) = found.warmth
    assert (found.heat, source.ref) == ((), "U1") and 0.035 <= source.watts.high < 0.15
    assert not demands(LINEAR, **stated).warmth


def test_feedback_is_taken_at_the_output_capacitor():
    assert taps(demands(f"{BUCK}; C5 C=22pF +5V FB; R3 R=1k +5V LED")) == [
        ("feedback", "R1.1", "C5.1", "C4.1")
    ]


def test_a_shunt_is_sensed_at_both_pads_and_a_gate_resistor_is_no_sense_line():
    assert taps(demands(H_BRIDGE)) == [("kelvin", "U1.3", "R1.1"), ("kelvin", "U1.4", "R1.2")]


def test_a_kelvin_line_starts_at_its_filter_resistor():
    found = demands(
        f"{INLET} R1 R=0.01 +12V OUT; R2 R=10 +12V FP; R3 R=10 OUT FN; J2 {TERMINAL} OUT GND;"
        "U1 Sensor_Energy:INA226 Vin+:FP Vin-:FN Vbus:OUT VS:+12V GND:GND"
    )
    assert taps(found) == [("kelvin", "R2.1", "R1.1"), ("kelvin", "R3.1", "R1.2")]


def test_a_flyback_diodes_loss_says_that_it_takes_pwm():
    text = f"{INLET} J2 {TERMINAL} +12V OUT; D1 Device:D_Schottky=SS34 +12V OUT; Q1 {FET} G:IN D:OUT S:GND"
    (source,) = demands(f"{text}; R1 R=10k IN GND", sources=[supply()], loads=[load(amps=1.4)]).heat
    assert source.ref == "D1" and UNDER_PWM in source.watts.sources
