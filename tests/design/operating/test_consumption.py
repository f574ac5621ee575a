"""What counts as on when a battery's load is added up."""

import pytest
from pytest import approx
from support.advised import point, source

from copperhead.design.operating.consumption import compute_draw

LAMP = "J1 HEADER VCC GND; R5 R=300 VCC K; Q2 Transistor_FET:AO3400A G:ON D:K S:GND;"
DUSK = (
    f"{LAMP} Q1 Device:Q_Photo_NPN C:VCC E:SENSE; R1 R=300k SENSE GND; R2 R=200k VCC REF; R3 R=100k REF GND;"
    "R4 R=1M ON REF; U1 Comparator:TLV7031DBV 1:ON 2:GND 3:REF 4:SENSE 5:VCC"
)


def draw(text, **stated):
    found = point(text, sources=[source("J1.1", 3)], **stated)
    return compute_draw(found, found.rails["VCC"])


@pytest.mark.parametrize(("photocurrent", "amps"), [(0, 0.01), (1e-4, 21e-6)])
def test_a_comparator_switches_its_load_as_its_inputs_say(photocurrent, amps):
    found = draw(DUSK, settings={"Q1": photocurrent})
    assert (found.expected, found.unknown, found.switched_off) == (approx(amps, rel=0.1), (), ())


@pytest.mark.parametrize("settings", [{}, {"Q1": 3.4e-6}], ids=["no light is stated", "within hysteresis"])
def test_the_load_of_a_comparator_that_may_be_either_way_is_not_known(settings):
    assert "R5" in draw(DUSK, settings=settings).unknown


def test_a_load_on_a_port_is_named_as_off_until_its_draw_is_stated():
    text = f"{LAMP} R6 R=1M ON GND; U1 MCU VCC:VCC GND:GND 5:ON"
    modes = {"sleep": {"draws": {"U1": 1e-6}}, "lit": {"draws": {"U1": 1e-6, "R5": 0.01}}}
    assert "R5" in draw(text, mode="sleep", modes=modes).switched_off
    lit = draw(text, mode="lit", modes=modes)
    assert (lit.expected, lit.switched_off) == (approx(0.01, rel=0.01), ())
