import random
from collections import Counter

import pytest
from pytest import approx
from support.advised import circuit
from support.demanding import (
    BUCK,
    FET,
    H_BRIDGE,
    INLET,
    RELAY,
    RELAY_DRIVER,
    TERMINAL,
    TERMINAL_3,
    carried,
    demands,
    load,
    loaded_parts,
    supply,
)

from copperhead.errors import CopperheadError

LOW_SIDES = (
    f"{INLET} Q1 {FET} G:G1 D:A S:GND; Q2 {FET} G:G2 D:B S:GND; D1 D=SS34 +12V A;"
    f"J2 {TERMINAL} +12V A; J3 {TERMINAL} +12V B; U1 MCU VCC:+12V GND:GND 5:G1 6:G2"
)
CONTACTS = (
    f"J1 {TERMINAL} +5V GND; K1 {RELAY} 2:+5V 5:COIL 1:COM 3:NO 4:NC; {RELAY_DRIVER}J2 {TERMINAL_3} NO COM NC"
)


def test_a_buck_has_its_rms_currents_at_the_worst_input_voltage():
    found = demands(BUCK, sources=[supply([9, 28])], loads=[load(amps=3)])
    assert carried(found, "J1.1", "U1.2") == approx(3 * 5 / 9 / 0.85, rel=0.05)
    assert carried(found, "U1.8", "L1.1") == approx(3 * (5 / 9) ** 0.5, rel=0.02)
    assert carried(found, "D1.1", "L1.1") == approx(3 * (1 - 5 / 28) ** 0.5, rel=0.02)
    assert carried(found, "J2.2", "D1.2") == carried(found, "D1.1", "L1.1")
    assert carried(found, "C2.1", "U1.2") == carried(found, "C2.2", "D1.2") == approx(1.5)
    assert loaded_parts(found).isdisjoint({"C3", "R1", "R2"})
    assert carried(found, "J1.1", "U1.3") == 0  # its enable pin


def test_a_boost_draws_more_than_it_gives():
    found = demands(
        f"J1 {TERMINAL} +5V GND; U1 Regulator_Switching:MT3608 IN:+5V GND:GND SW:SW FB:FB;"
        "L1 Device:L +5V SW; D1 D=SS34 +12V SW; C2 C=22uF +12V GND; R1 R=190k +12V FB; R2 R=10k FB GND;"
        f"J2 {TERMINAL} +12V GND",
        sources=[supply(5)],
        loads=[load(amps=0.5)],
    )
    assert carried(found, "J1.1", "L1.1") == approx(0.5 * 12 / 5 / 0.85, rel=0.02)
    assert carried(found, "D1.1", "J2.1") == 0.5
    assert [(each.kind, each.capacitors, each.supply) for each in found.hot_loops] == [
        ("boost", ("C2",), "+12V")
    ]


def test_a_buck_boost_has_a_hot_loop_at_each_end_of_its_inductor():
    found = demands(
        f"J1 {TERMINAL} VBAT GND; C1 C=10uF VBAT GND; L1 Device:L=2.2uH LA LB; C2 C=22uF +3V3 GND;"
        "U1 Regulator_Switching:TPS63001 VIN:VBAT GND:GND PGND:GND L1:LA L2:LB VOUT:+3V3 FB:+3V3"
    )
    assert [(each.kind, each.capacitors) for each in found.hot_loops] == [
        ("buck", ("C1",)),
        ("boost", ("C2",)),
    ]


def test_an_h_bridge_carries_its_load_both_ways_and_its_shunt_only_once():
    found = demands(H_BRIDGE, sources=[supply()], loads=[load(amps=8)])
    hops = [
        "J1.1 Q1.2",
        "J1.1 Q3.2",
        "Q1.3 J2.1",
        "Q2.2 J2.1",
        "Q3.3 J2.2",
        "Q2.3 R1.1",
        "Q4.3 R1.1",
        "R1.2 J1.2",
    ]
    assert [carried(found, *hop.split()) for hop in hops] == [8] * len(hops)
    assert set(Counter(path.case for path in found.paths if path.net == "LOW").values()) == {1}
    assert loaded_parts(found).isdisjoint({"R2", "U1"})
    loops = [[entry[0].ref for entry, _ in each.parts] for each in found.hot_loops]
    assert loops == [["Q1", "Q2", "R1"], ["Q3", "Q4", "R1"]]


def test_each_bridge_of_a_driver_chip_returns_by_its_own_sense_pin():
    found = demands(
        f"{INLET} U1 Driver_Motor:DRV8833PWP VM:+12V GND:GND AOUT1:A1 AOUT2:A2 BOUT1:B1 BOUT2:B2 AISEN:SA"
        f" BISEN:GND; R1 R=0.2 SA GND; J2 {TERMINAL} A1 A2; J3 {TERMINAL} B1 B2",
        sources=[supply(9)],
        loads=[load(amps=1), load("J3.1", "J3.2", amps=1.2)],
    )
    assert carried(found, "J1.1", "U1.12") == approx(2.2, abs=0.01)
    assert (carried(found, "U1.3", "R1.1"), carried(found, "U1.6", "J1.2")) == (1, 1.2)


def test_loads_on_one_trunk_are_one_case_and_a_flyback_diode_another():
    found = demands(LOW_SIDES, sources=[supply()], loads=[load(amps=3), load("J3.1", "J3.2", ohms=6)])
    trunk = [path for path in found.paths if str(path.source[0]) == "J1.1"]
    assert [(path.amps.high, path.amps.confirmed) for path in trunk] == [(3, True), (2, True)]
    assert trunk[0].case == trunk[1].case
    assert carried(found, "D1.2", "J2.2") == carried(found, "D1.1", "J2.1") == 3
    assert not found.hot_loops


def test_a_load_may_be_stated_by_its_switched_pin_alone():
    found = demands(LOW_SIDES, sources=[supply()], loads=[{"pin": "J2.2", "amps": 3}])
    assert carried(found, "J1.1", "J2.1") == carried(found, "J2.2", "Q1.2") == 3


def test_the_worst_mode_counts():
    found = demands(
        LOW_SIDES, sources=[supply()], loads=[load(amps=1)], modes={"stall": {"loads": [load(amps=4)]}}
    )
    assert carried(found, "J2.2", "Q1.2") == 4


def test_small_loads_are_kept_where_they_add_up():
    def chain(count):
        leds = ";".join(f"D{n} LED:WS2812B VDD:+5V VSS:GND DIN:N{n} DOUT:N{n + 1}" for n in range(count))
        return demands(f"J1 {TERMINAL} +5V GND; {leds}")

    assert not chain(2).paths
    assert sum(path.amps.high for path in chain(20).paths if path.net == "+5V") == approx(1, rel=0.2)


def test_a_battery_is_charged_and_drained_through_its_protection():
    found = demands(
        f"J1 {TERMINAL} +5V GND; U1 Battery_Management:TP4056-42-ESOP8 4:+5V 3:GND 5:VBAT 2:P;"
        f"R1 R=1.2k P GND; J2 HEADER=LiPo VBAT BN; Q1 {FET} G:X S:BN D:MID; Q2 {FET} G:Y S:GND D:MID;"
        f"J3 {TERMINAL} VBAT GND",
        sources=[supply(5), supply([3, 4.2], "J2.1", "J2.2")],
        loads=[load("J3.1", "J3.2", amps=2)],
    )
    assert carried(found, "U1.5", "J2.1") == approx(1)
    assert (
        carried(found, "J2.1", "J3.1")
        == carried(found, "Q1.2", "Q2.2")
        == carried(found, "Q1.3", "J2.2")
        == 2
    )


def test_an_led_driver_carries_what_its_shunt_sets():
    found = demands(
        f"{INLET} U1 Driver_LED:AL8860MP VIN:+12V SET:SET SW:SW GND:GND; R1 R=0.1 +12V SET; J2 HEADER SET K;"
        "L1 Device:L=47uH K SW; D1 D=SS34 +12V SW"
    )
    assert carried(found, "J2.2", "L1.1") == carried(found, "L1.2", "D1.2") == approx(1)


def test_contacts_carry_their_rating_until_a_load_is_stated():
    assumed, stated = demands(CONTACTS), demands(CONTACTS, loads=[load(amps=3)])
    hops = [("J2.2", "K1.1"), ("K1.3", "J2.1"), ("K1.4", "J2.3")]
    assert [carried(assumed, *hop) for hop in hops] == [10] * 3
    assert [carried(stated, *hop) for hop in hops] == [3] * 3
    assert not any(path.amps.confirmed for path in assumed.paths)


def test_with_no_conditions_a_fuse_limits_all_channels_together():
    found = demands(LOW_SIDES.replace(" +12V GND; C1", " VIN GND; F1 FUSE=4A VIN +12V; C1"))
    assert (
        carried(found, "J2.2", "Q1.2")
        == carried(found, "J3.2", "Q2.2")
        == carried(found, "J1.1", "F1.1")
        == 4
    )


def test_a_terminal_on_a_sensor_input_is_no_reason_for_a_current():
    sensor = f"{INLET} J2 {TERMINAL_3} +12V SIG GND; R1 R=10k SIG IN; U1 MCU VCC:+12V GND:GND 5:IN"
    assert not demands(sensor).paths


def test_a_load_on_a_pin_that_is_not_there_is_refused():
    with pytest.raises(CopperheadError, match=r"The conditions name J7\.1, which the circuit lacks"):
        demands(LOW_SIDES, loads=[load("J7.1", amps=3)])


@pytest.mark.parametrize(
    "text", [BUCK, H_BRIDGE, LOW_SIDES, CONTACTS], ids=["buck", "bridge", "low", "relay"]
)
def test_a_miswired_circuit_gives_paths_that_stay_on_their_nets(text):
    for seed in range(25):
        rng, lines = random.Random(seed), [line.split() for line in text.split(";")]
        nets = [word.rpartition(":")[2] for line in lines for word in line[2:]]
        for line in rng.sample(lines, 3):
            at = rng.randrange(2, len(line))
            line[at] = "".join(line[at].rpartition(":")[:2]) + rng.choice(nets)
        stated = {"sources": [supply()], "loads": [load(amps=2)]} if seed % 2 else {}
        wiring = ";".join(map(" ".join, lines))
        net_at = circuit(wiring).net_at
        for path in demands(wiring, **stated).paths:
            assert {net_at[pin].name for pin in (*path.source, *path.sink)} == {path.net}
            assert 0 <= path.amps.low <= path.amps.high < 200


def test_a_charge_current_and_an_led_string_count_once_however_many_modes_there_are():
    modes = {"day": {}, "night": {}}
    charger = demands(
        f"J1 {TERMINAL} +5V GND; U1 Battery_Management:TP4056-42-ESOP8 4:+5V 3:GND 5:VBAT 2:P;"
        "R1 R=1.2k P GND; J2 HEADER=LiPo VBAT GND",
        sources=[supply(5), supply([3, 4.2], "J2.1", "J2.2")],
        modes=modes,
    )
    driver = demands(
        f"{INLET} U1 Driver_LED:AL8860MP VIN:+12V SET:SET SW:SW GND:GND; R1 R=0.1 +12V SET; J2 HEADER SET K;"
        "L1 Device:L=47uH K SW; D1 D=SS34 +12V SW",
        modes=modes,
    )
    assert carried(charger, "U1.5", "J2.1") == carried(driver, "J2.2", "L1.1") == approx(1)
