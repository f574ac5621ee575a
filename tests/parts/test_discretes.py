"""The ratings of a transistor or a diode in its listing."""

import pytest

from copperhead.parts.discretes import read_discrete


@pytest.mark.parametrize(
    ("description", "figures"),
    [
        ("600V 16A 470mΩ@10V,8A 40W 5V@250μA N Channel TO-220F MOSFETs", (600, 16, 0.47, (2.5, 5))),
        ("1 P-Channel 14nC@10V 30V 47mΩ@10V、85mΩ@2.5V 4A 900mV SOT-23 MOSFETs", (30, 4, 0.085, None)),
        ("1 NPN 100nA 1V 300mW 40V 600mA 6V NPN SOT-23 Bipolar (BJT)", (40, 0.6, None, None)),
        ("10mA@60V 3A 60V 700mV@3A 80A Independent SMA Schottky Diodes", (60, 3, None, None)),
        ("1.4V 5A N Channel SOT-23 MOSFETs", (None, 5, None, None)),
    ],
)
def test_ratings_are_told_from_test_conditions_leakage_and_surges(description, figures):
    found = read_discrete(description)
    assert (found.volts, found.amps, found.ohms, found.threshold_volts) == figures


@pytest.mark.parametrize(
    "description", ["30V 6A 5A 1 N-Channel + 1 P-Channel SOP-8 MOSFETs", "12V 500mW SOD-123 Zener Diodes"]
)
def test_other_parts_give_none(description):
    assert read_discrete(description) is None
