"""Each model against a figure in closed form."""

from math import log, log10, pi, sqrt

import pytest
from pytest import approx
from support.advised import source
from support.simulated import amps, gain, hertz, judge, measure, volts

OP_AMP = "U1 Amplifier_Operational:LM358=X 8:VCC 4:GND"
IDEAL = {"U1": {"kind": "op_amp", "bandwidth": 1e6, "outputHeadroom": [0, 0]}}
TIMER = "U1 Timer:NE555P 8:VCC 4:VCC 1:GND 3:OUT 2:T 6:T 7:D; R1 R=10k VCC D; R2 R=47k D T; R3 R=10k OUT GND"
BUCK = (
    "U1 Regulator_Switching:TPS54360DDA 2:VCC 7:GND 8:SW 5:FB 1:B; C1 C=100n B SW; L1 Device:L=10uH SW OUT;"
    "D1 Device:D_Schottky SW GND; C2 C=47u OUT GND; R1 R=52.5k OUT FB; R2 R=10k FB GND; J2 HEADER OUT GND"
)
LOAD = [{"pin": "J2.1", "amps": 0.5}]


def test_a_divider_is_solved_at_both_ends_of_its_source():
    assert measure("R1 R=30k VCC A; R2 R=10k A GND", volts("R2.1"), [8, 12]) == approx([2, 3], 1e-4)


def test_a_potentiometer_and_a_switch_follow_their_settings():
    text = "SW1 Switch:SW_SPDT A VCC B; RV1 Device:R_Potentiometer=10k GND W A; R1 R=1G W GND; R2 R=1k B GND"
    assert measure(text, volts("RV1.2"), settings={"RV1": 0.2, "SW1": ["1", "2"]}) == approx(1, 1e-3)
    assert measure(text, volts("RV1.2"), settings={"RV1": 0.2, "SW1": ["2", "3"]}) == approx(0, abs=1e-3)


def test_an_led_and_a_zener_drop_their_stated_voltages():
    facts = {"D1": {"forwardVolts": 2, "amps": 0.02}}
    assert measure("R1 R=150 VCC A; D1 LED GND A", amps("D1"), facts=facts) == approx(0.02, 0.02)
    text, facts = "R1 R=1k VCC A; D1 Device:D_Zener A GND", {"D1": {"zenerVolts": 5.1}}
    assert measure(text, volts("D1.1"), 10, facts=facts) == approx(5.1, 0.01)


def test_a_relay_coil_draws_its_current_through_a_mosfet_that_a_port_drives():
    text = "K1 Relay:G5LE-1 2:VCC 5:D; Q1 NMOS G:G D:D S:GND; R1 R=100k G GND; U1 MCU VCC:VCC GND:GND 5:G"
    facts = {"K1": {"ohms": 100}, "Q1": {"ohms": 2, "onVolts": 5}}
    assert measure(text, amps("K1", 0.04, 0.06), facts=facts) == approx(5 / 102, 0.01)


def test_a_common_emitter_stage_has_its_bias_and_its_gain():
    text = (
        "J2 HEADER IN GND; C1 C=10u IN B; R1 R=47k VCC B; R2 R=10k B GND; Q1 NPN B:B C:C E:E;"
        "R3 R=4.7k VCC C; R4 R=1k E GND"
    )
    assert measure(text, amps("R3"), 12) == approx((12 * 10 / 57 - 0.66) / 1e3, 0.06)
    assert measure(text, gain("J2.1", "R3.2", 1000), 12) == approx(20 * log10(4700 / 1019), abs=0.2)


def test_filters_of_passives_have_their_corners():
    text = "J2 HEADER IN GND; R1 R=1k IN A; C1 C=1u A GND"
    assert measure(text, gain("J2.1", "C1.1", 1e3 / 2 / pi)) == approx(-3.01, abs=0.01)
    text = "J2 HEADER IN GND; R1 R=10 IN A; L1 Device:L=10mH A B; C1 C=1u B GND"
    assert measure(text, gain("J2.1", "C1.1", 1e4 / 2 / pi)) == approx(20, abs=0.02)


def test_an_op_amp_has_its_gain_its_bandwidth_and_its_rails():
    text = f"{OP_AMP} 3:IN 2:FB 1:OUT; R1 R=99k OUT FB; R2 R=1k FB GND; J2 HEADER IN GND"
    stated = {"facts": IDEAL, "signals": [{"pin": "J2.1", "volts": [0.01, 0.07]}]}
    assert measure(text, volts("U1.1"), **stated) == approx([1, 5], 2e-3)
    assert measure(text, gain("J2.1", "U1.1", 10), **stated) == approx(40, abs=0.02)
    assert measure(text, gain("J2.1", "U1.1", 1e4), **stated) == approx(37, abs=0.05)


def test_an_inverting_amplifier_works_between_two_supplies():
    text = (
        "J1 HEADER VCC GND; J3 HEADER GND VEE; U1 Amplifier_Operational:TL072 8:VCC 4:VEE 3:GND 2:FB 1:OUT;"
        "R1 R=10k IN FB; R2 R=47k FB OUT; J2 HEADER IN GND"
    )
    sources = [source("J1.1", 12), source("J3.1", 12, returns="J3.2")]
    assert measure(text, gain("J2.1", "U1.1", 100), sources=sources) == approx(20 * log10(4.7), abs=0.02)
    signals = [{"pin": "J2.1", "volts": 1}]
    assert measure(text, volts("U1.1"), sources=sources, signals=signals) == approx(-4.7, 1e-3)


@pytest.mark.parametrize("bias", ["1k", "10k", "100k"])
def test_an_op_amp_with_its_inputs_swapped_lies_at_a_rail(bias):
    text = f"{OP_AMP} 2:REF 3:OUT 1:OUT; R1 R=10k VCC REF; R2 R={bias} REF GND"
    assert abs(measure(text, volts("U1.1"), facts=IDEAL) - 2.5) == approx(2.5, abs=0.01)


@pytest.mark.parametrize("pass_device", ["NMOS G:G D:D S:S", "NPN B:G C:D E:S"])
def test_a_current_sink_holds_its_shunt_at_the_reference(pass_device):
    text = (
        f"{OP_AMP} 3:REF 2:S 1:G; R1 R=11k VCC REF; R2 R=1k REF GND; Q1 {pass_device}; R3 R=50 S GND;"
        "D1 LED D VCC"
    )
    assert measure(text, amps("D1"), 12) == approx(0.02, 0.015)


def test_a_comparator_switches_its_open_collector():
    text = (
        "U1 Comparator:LM393 8:VCC 4:GND 3:IN 2:REF 1:OUT; R1 R=10k VCC REF; R2 R=10k REF GND;"
        "R3 R=10k VCC OUT; J2 HEADER IN GND"
    )
    signals = [{"pin": "J2.1", "volts": [2.49, 2.51]}]
    assert measure(text, volts("U1.1"), signals=signals) == approx([0, 5], abs=0.1)


def test_a_current_sense_amplifier_multiplies_its_shunts_voltage():
    text = (
        "U1 Amplifier_Current:INA180A2 5:VCC 2:GND 3:VCC 4:L 1:OUT; R1 R=0.1 VCC L; J2 HEADER L GND;"
        "R2 R=1M OUT GND"
    )
    assert measure(text, volts("U1.1"), loads=LOAD) == approx(0.5 * 0.1 * 50, 0.01)


def test_an_optocoupler_passes_on_a_share_of_its_current():
    text = "U1 Isolator:PC817 A GND E VCC; R1 R=3.9k VCC A; R2 R=1k E GND"
    assert measure(text, volts("R2.1"), facts={"U1": {"gain": 2}}) == approx(2, 0.03)


@pytest.mark.parametrize("farads", [1e-9, 1e-7, 1e-4])
def test_a_555_runs_at_its_formulas_frequency(farads):
    expected = 1 / log(2) / 104e3 / farads
    text = f"{TIMER}; C1 C={farads * 1e9:.0f}n T GND"
    assert measure(text, hertz("U1.3", expected / 2, expected * 2)) == approx(expected, 0.02)


@pytest.mark.parametrize("wrong", [1e-3, 1e2, 1e4])
def test_the_run_adapts_to_a_frequency_far_from_the_expected_one(wrong):
    outcome = judge(f"{TIMER}; C1 C=100n T GND", hertz("U1.3", 130 * wrong, 150 * wrong))
    assert outcome.finding.kind == "expectation"
    assert outcome.cases[0].reading.value == approx(138.7, 0.03)


def test_a_555_in_reset_does_not_oscillate():
    finding = judge(f"{TIMER.replace('4:VCC', '4:GND')}; C1 C=100n T GND", hertz("U1.3", 100, 200)).finding
    assert (finding.severity, "U1.3 does not oscillate" in finding.detail) == ("error", True)


def test_a_voltage_that_keeps_switching_is_averaged_and_a_current_is_taken_while_it_flows():
    text, facts = f"{TIMER}; C1 C=100n T GND", {"U1": {"outputHeadroom": [0, 0]}}
    assert measure(text, volts("U1.3"), facts=facts) == approx(5 * 57 / 104, 0.02)
    assert measure(text, amps("R3"), facts=facts) == approx(5e-4, 0.02)


def test_a_schmitt_inverter_oscillates_between_its_thresholds():
    text = "U1 74xx:74HC14 14:VCC 7:GND 1:T 2:OUT; R1 R=100k OUT T; C1 C=10n T GND"
    found = measure(text, hertz("U1.2", 100, 1e4), facts={"U1": {"hysteresis": [0.3, 0.6]}})
    assert found == approx(1 / (1e-3 * log(0.7 / 0.4 * 0.6 / 0.3)), 0.02)


@pytest.mark.parametrize(("chip", "table"), [("00", "1110"), ("08", "0001"), ("32", "0111"), ("86", "0110")])
def test_gates_follow_their_truth_tables(chip, table):
    text = f"U1 74xx:74LS{chip}=74HC{chip} 14:VCC 7:GND 1:A 2:B 3:Y; R1 R=1M Y GND; J2 HEADER A B"
    signals = [{"pin": pin, "volts": [0, 5]} for pin in ("J2.1", "J2.2")]
    assert measure(text, volts("U1.3"), signals=signals) == approx([5 * int(bit) for bit in table], abs=0.01)


def test_an_op_amp_relaxation_oscillator_runs_at_its_formulas_frequency():
    text = (
        f"{OP_AMP} 3:P 2:T 1:OUT; R1 R=100k VCC P; R2 R=100k P GND; R3 R=100k OUT P; R4 R=100k OUT T;"
        "C1 C=100n T GND"
    )
    assert measure(text, hertz("U1.1", 10, 500), facts=IDEAL) == approx(1 / (2e-2 * log(2)), 0.02)


def test_a_wien_bridge_oscillates_only_with_enough_gain():
    text = (
        f"{OP_AMP} 3:P 2:FB 1:OUT; R1 R=10k OUT A; C1 C=10n A P; R2 R=10k P MID; C2 C=10n P MID;"
        "R3 R=10k FB MID; R5 R=10 VCC MID; R6 R=10 MID GND; R4 R={} OUT FB"
    )
    expect = hertz("U1.1", 1400, 1800)
    assert measure(text.format("20.5k"), expect, facts=IDEAL) == approx(1e4 / 2 / pi, 0.02)
    assert "does not oscillate" in judge(text.format("19k"), expect, facts=IDEAL).finding.detail


def test_two_transistors_make_an_astable():
    text = (
        "Q1 NPN B:B1 C:C1 E:GND; Q2 NPN B:B2 C:C2 E:GND; R1 R=1k VCC C1; R2 R=1k VCC C2;"
        "R3 R=47k VCC B1; R4 R=47k VCC B2; C1 C=10u C1 B2; C2 C=10u C2 B1"
    )
    assert measure(text, hertz("R1.2", 1, 2)) == approx(1 / (2 * 0.47 * log(9.25 / 4.4)), 0.05)


def test_a_colpitts_oscillator_runs_at_its_tanks_frequency():
    text = (
        "Q1 NPN B:B C:C E:E; R1 R=10k VCC B; R2 R=10k B GND; C3 C=100n B GND; R3 R=2.2k E GND;"
        "L1 Device:L=1mH VCC C; C1 C=10n C E; C2 C=47n E GND"
    )
    assert measure(text, hertz("C1.1", 4e4, 7e4), 9) == approx(1 / 2 / pi / sqrt(1e-3 * 8.246e-9), 0.03)


def test_a_linear_regulator_holds_its_output_until_it_drops_out():
    text = "U1 Regulator_Linear:AMS1117-3.3 GND OUT VCC; J2 HEADER OUT GND"
    facts = {"U1": {"outputVolts": 3.3, "dropoutVolts": 1.2, "amps": 0.5}}
    assert measure(text, volts("J2.1"), [4, 9], loads=LOAD, facts=facts) == approx([2.8, 3.3], 1e-3)


def test_a_floating_regulator_sets_a_voltage_or_a_current():
    chip, facts = (
        "U1 Regulator_Linear:LM317_TO-220 ADJ OUT VCC",
        {"U1": {"referenceVolts": 1.25, "adjustAmps": 5e-5}},
    )
    text = f"{chip}; R1 R=240 OUT ADJ; R2 R=720 ADJ GND"
    assert measure(text, volts("U1.2"), 12, facts=facts) == approx(5 + 720 * 5e-5, 1e-3)
    assert measure(f"{chip}; R1 R=62.5 OUT ADJ; D1 LED GND ADJ", amps("D1"), 12, facts=facts) == approx(
        0.02, 0.01
    )


def test_a_negative_regulator_regulates():
    text = "J1 HEADER GND VEE; U1 Regulator_Linear:L7905 GND:GND VI:VEE VO:OUT; R1 R=100 OUT GND"
    assert measure(text, volts("R1.1"), sources=[source("J1.1", 12, returns="J1.2")]) == approx(-5, 0.01)


def test_a_buck_follows_its_divider_and_draws_its_power_over_its_efficiency():
    stated = {"loads": LOAD, "facts": {"U1": {"referenceVolts": 0.8, "efficiency": 0.8, "ohms": 0.2}}}
    assert measure(BUCK, volts("J2.1"), [4.6, 24], **stated) == approx([4.5, 5], 1e-3)
    assert measure(BUCK, amps("J1"), 25, **stated) == approx(2.5 / 0.8 / 25, 0.01)


def test_a_boost_follows_its_divider_and_passes_its_input_on_when_disabled():
    text = (
        "U1 Regulator_Switching:MT3608 IN:VCC GND:GND SW:SW FB:FB EN:{}; L1 Device:L=10uH VCC SW;"
        "C1 C=22u OUT GND;"
        "D1 Device:D_Schottky OUT SW; R1 R=190k OUT FB; R2 R=10k FB GND; J2 HEADER OUT GND"
    )
    assert measure(text.format("VCC"), volts("J2.1"), [3, 5], loads=LOAD) == approx([12, 12], 0.005)
    assert 4 < measure(text.format("GND"), volts("J2.1"), loads=LOAD) < 4.8


def test_a_charger_gives_its_set_current_and_then_its_float_voltage():
    text = (
        "J1 HEADER VCC GND; U1 Battery_Management:MCP73831-2-OT 4:VCC 2:GND 3:BAT 5:P; R1 R=4k P GND;"
        "BT1 Device:Battery_Cell BAT GND"
    )
    sources = [source("J1.1", 5), source("BT1.1", 3.7, 4.25)]
    assert measure(text, amps("BT1"), sources=sources) == approx([0.25, 0], abs=2e-3)
    assert measure(text, amps("BT1", 0.2, 0.3), sources=[sources[0], source("BT1.1", 3.2, 4)]) == approx(
        [0.25] * 2, 0.01
    )
    assert measure(text, volts("U1.3"), sources=sources[:1]) == approx(4.2, 0.005)


def test_a_load_switch_follows_its_enable():
    text = "U1 Power_Management:TPS22917DBV 1:VCC 2:GND 3:{} 6:OUT; J2 HEADER OUT GND"
    stated = {"loads": LOAD, "facts": {"U1": {"ohms": 0.1}}}
    assert measure(text.format("VCC"), volts("J2.1"), **stated) == approx(4.95, 1e-3)
    assert measure(text.format("GND"), volts("J2.1"), **stated) == approx(0, abs=1e-3)


def test_a_shunt_reference_follows_its_divider_also_through_a_follower():
    chip, facts = (
        "U1 Reference_Voltage:TL431LP K:K A:GND REF:FB; R1 R=1k VCC K",
        {"U1": {"referenceVolts": 2.5}},
    )
    text = f"{chip}; R2 R=10k K FB; R3 R=10k FB GND"
    assert measure(text, volts("R1.2"), 12, facts=facts) == approx(5, 0.002)
    text = f"{chip}; Q1 NPN B:K C:VCC E:+5V; R2 R=10k +5V FB; R3 R=10k FB GND; R4 R=100 +5V GND"
    assert measure(text, volts("R4.1"), 12, facts=facts) == approx(5, 0.002)


def test_two_gates_make_an_astable():
    text = "U1 4xxx:4011 14:VCC 7:GND 1:I 2:I 3:A 5:A 6:A 4:OUT; R1 R=1M I T; R2 R=10k A T; C1 C=100n OUT T"
    assert measure(text, hertz("U1.4", 400, 500)) == approx(1 / (2e-3 * log(3)), 0.04)


def test_a_diode_pump_doubles_its_supply():
    text = f"{TIMER}; C1 C=1n T GND; C2 C=100n OUT X; D1 D X VCC; D2 D HI X; C3 C=100n HI GND; R4 R=1M HI GND"
    assert 16.7 < measure(text, volts("C3.1"), 9, facts={"U1": {"outputHeadroom": [0, 0]}}) < 17.5


def test_many_loads_are_lumped_into_their_current():
    text = "R0 R=0.5 VCC +5V; R1 R=1k +5V A; R2 R=1k A GND;"
    outcome = judge(text + "".join(f"R{n} R=10k +5V GND;" for n in range(3, 203)), volts("R2.1"))
    (case,) = outcome.cases
    assert (case.reading.value, case.reading.deck.count("\nR")) == (approx(2.5 * 48.78 / 49.28, 1e-3), 4)


@pytest.mark.parametrize("pair", ["BAT54S", "BAV99"])
def test_two_diodes_in_series_clamp_to_both_rails(pair):
    text = f"J2 HEADER IN GND; R1 R=10k IN A; D1 Diode:{pair} GND VCC A"
    found = measure(text, volts("R1.2"), signals=[{"pin": "J2.1", "volts": [-24, 24]}])
    assert found == approx([-0.5, 5.5], abs=0.3)


def test_a_buck_boost_holds_its_output_from_below_and_from_above():
    text = (
        "U1 Regulator_Switching:TPS63001 VIN:VCC VINA:VCC EN:VCC GND:GND PGND:GND L1:A L2:B VOUT:OUT FB:OUT;"
        "L1 Device:L=2.2uH A B; C1 C=22u OUT GND; J2 HEADER OUT GND"
    )
    assert measure(text, volts("J2.1"), [2.5, 4.2], loads=LOAD) == approx([3.3, 3.3], 1e-3)


def test_a_555_with_threshold_and_discharge_swapped_is_an_error():
    text = f"{TIMER.replace('6:T 7:D', '6:D 7:T')}; C1 C=2.2u T GND"
    assert judge(text, hertz("U1.3", 4, 8), 9).finding.severity == "error"


def test_a_power_led_string_carries_its_current():
    text = "R1 R=6.8 VCC A; D1 LED=XP-E2_White B A; D2 LED=XP-E2_White C B; D3 LED=XP-E2_White GND C"
    assert measure(text, amps("R1"), 12) == approx((12 - 3 * 3.05) / 6.8, 0.15)


def test_a_miss_that_rests_on_generic_leds_is_a_warning_unless_no_led_could_meet_it():
    text = "R1 R=10 VCC A; D1 LED=White B A; D2 LED=White C B; D3 LED=White GND C"
    assert judge(text, amps("R1", 0.25, 0.35), 12).finding.severity == "warning"
    assert judge(text, amps("R1", 1.5, 2), 12).finding.severity == "error"


@pytest.mark.parametrize(("part", "ohms"), [("INA333xxDGK", 100e3), ("INA129", 49.4e3), ("AD623", 100e3)])
def test_an_instrumentation_amplifier_adds_its_set_gain_to_its_reference(part, ohms):
    text = (
        f"U1 Amplifier_Instrumentation:{part} 7:VCC 4:GND 3:P 2:N 5:N 1:A 8:B 6:OUT; R1 R=2k A B;"
        "J2 HEADER P N; R2 R=10k OUT GND"
    )
    signals = [{"pin": "J2.1", "volts": 2.51}, {"pin": "J2.2", "volts": 2.5}]
    assert measure(text, volts("U1.6"), signals=signals) == approx(2.5 + 0.01 * (1 + ohms / 2e3), 1e-3)


@pytest.mark.parametrize(("bridge", "times"), [("", 20), ("C2 C=10u A B;", 200), ("R2 R=1.2k A B;", 38.2)])
def test_an_lm386_rests_at_half_its_supply_and_its_gain_pins_set_its_gain(bridge, times):
    text = (
        f"U1 Amplifier_Audio:LM386 6:VCC 4:GND 3:P 2:GND 1:A 8:B 5:OUT; {bridge} J2 HEADER IN GND;"
        "C1 C=1u IN P; C3 C=220u OUT S; R1 R=8 S GND"
    )
    assert measure(text, volts("U1.5"), 9) == approx(4.5, 0.01)
    assert measure(text, gain("J2.1", "R1.1", 3000), 9) == approx(20 * log10(times), abs=0.1)


def test_a_power_op_amp_drives_a_speaker():
    text = "U1 Amplifier_Audio:TDA2030 5:VCC 3:GND 1:IN 2:OUT 4:OUT; R1 R=8 OUT GND; J2 HEADER IN GND"
    assert measure(text, volts("U1.4"), 24, signals=[{"pin": "J2.1", "volts": 16}]) == approx(16, 1e-3)


@pytest.mark.parametrize(
    ("pump", "expected"),
    [
        ("ICL7660 8:VCC 3:GND 5:OUT 2:A 4:B", -5 * 500 / 555),
        ("LM2665M6 1:VCC 2:GND 4:GND 5:OUT 6:A 3:B", 10 * 500 / 512),
    ],
)
def test_a_charge_pump_sags_by_its_output_resistance(pump, expected):
    text = f"U1 Regulator_SwitchedCapacitor:{pump}; C1 C=10u A B; C2 C=10u OUT GND; R1 R=500 OUT GND"
    assert measure(text, volts("R1.1")) == approx(expected, 1e-3)


def test_a_temperature_sensor_reads_the_ambient_and_proves_no_miss_at_another_temperature():
    text = "U1 Sensor_Temperature:MCP9700Ax-ETT 1:VCC 3:GND 2:OUT; R1 R=100k OUT GND"
    assert measure(text, volts("U1.2"), ambient=40) == approx(0.9, 1e-3)
    assert judge(text, volts("U1.2", 0.74, 0.76), ambient=40).finding.severity == "warning"


def test_each_half_of_a_dual_transistor_has_its_own_polarity():
    text = "Q1 Transistor_BJT:BC847BPN 6:VCC 2:B 1:E 5:B 3:GND 4:F; R1 R=1k E GND; R2 R=1k VCC F"
    text += "; J2 HEADER B GND"
    signals = [{"pin": "J2.1", "volts": 2.5}]
    assert measure(text, volts("Q1.1"), signals=signals) == approx(1.83, abs=0.05)
    assert measure(text, volts("Q1.4"), signals=signals) == approx(3.17, abs=0.05)


def test_a_jfet_biases_itself_by_the_square_law():
    text = "Q1 Transistor_FET:BF245A D:VCC G:G S:S; R1 R=1k S GND; R2 R=1M G GND"
    facts = {"Q1": {"thresholdVolts": 2, "idss": 0.004}}
    assert measure(text, amps("R1"), facts=facts) == approx(0.001, 0.02)


def test_a_gate_driver_switches_its_half_bridge_as_its_inputs_say():
    text = (
        "U1 Driver_FET:IR2104 1:VCC 2:IN 3:VCC 4:GND 5:LO 6:SW 7:HO 8:VB;"
        "D1 Device:D VB VCC; C1 C=100n VB SW;"
        "Q1 NMOS G:HO D:VCC S:SW; Q2 NMOS G:LO D:SW S:GND; R1 R=100 SW GND; R2 R=100 SW VCC; J2 HEADER IN GND"
    )
    signals = [{"pin": "J2.1", "volts": [0, 3.3]}]
    assert measure(text, volts("R1.1"), 12, signals=signals) == approx([0, 12], abs=0.1)
    assert (
        judge(text, volts("R1.1", 5, 7), 12, signals=signals).finding.kind == "not-checked"
    )  # PWM may do it


def test_a_boost_converter_starts_behind_a_diode():
    text = (
        "D1 Device:D_Schottky SYS VCC; U1 Regulator_Switching:MT3608 5:SYS 4:EN 2:GND 1:SW 3:FB;"
        "R3 R=100k SYS EN; L1 Device:L=4.7uH SYS SW; D2 Device:D_Schottky OUT SW;"
        "R1 R=75k OUT FB; R2 R=10k FB GND; C1 C=22u OUT GND; C2 C=22u SYS GND; J2 HEADER OUT GND"
    )
    assert measure(text, volts("J2.1"), 4.75, loads=LOAD) == approx(5.1, 0.01)


def test_a_phototransistor_passes_its_stated_current_until_it_saturates():
    text = "Q1 Device:Q_Photo_NPN C:VCC E:A; R1 R=100k A GND"
    found = [measure(text, volts("R1.1"), settings={"Q1": lit}) for lit in (0, 1e-5, 1e-3)]
    assert found == approx([0, 1, 5], abs=0.02)
    assert "State its photocurrent" in judge(text, volts("R1.1")).finding.detail
