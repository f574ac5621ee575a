import pytest

from copperhead.design.facts.specification import Category as C
from copperhead.design.facts.specification import Specification as S
from copperhead.parts.descriptions import read_specification

CHIP, MLCC = "Chip Resistor - Surface Mount", "Multilayer Ceramic Capacitors MLCC - SMD/SMT"


@pytest.mark.parametrize(
    ("category", "description", "package", "expected"),
    [
        (
            CHIP,
            "±1% 1/16W 50V ±100ppm/℃ -55℃~+155℃ 2MΩ",
            "R0402",
            S(C.RESISTOR, 2e6, "0402", 0.01, 50, 0.0625),
        ),
        (CHIP, "2mΩ 2W 2512", "RES-SMD", S(C.RESISTOR, 0.002, "2512", watts=2)),
        (CHIP, "0Ω 100mW", "R_0603", S(C.RESISTOR, 0, "0603", watts=0.1)),
        (CHIP, "1kΩ 10kΩ", "0603", S(C.RESISTOR, None, "0603")),
        (
            MLCC,
            "50V 5pF NP0 ±0.25pF 0402",
            "CAP-SMD",
            S(C.CERAMIC, 5e-12, "0402", 0.05, 50, dielectric="C0G"),
        ),
        (MLCC, "1kV 1nF Y5V -20%~+80%", "C1206", S(C.CERAMIC, 1e-9, "1206", 0.8, 1000, dielectric="Y5V")),
        (MLCC, "±0.25pF", "0402", S(C.CERAMIC, None, "0402")),
        (MLCC, "1nF 0805", "0402", S(C.CERAMIC, 1e-9, "")),
        ("Tantalum Capacitors", "10uF 3Ω@100kHz CASE-A_3216", "CAP-SMD", S(C.TANTALUM, 1e-5, "CASE-A_3216")),
        (
            "Aluminum Electrolytic Capacitors",
            "47uF SMD,5x5.4mm",
            "SMD",
            S(C.ELECTROLYTIC, 47e-6, "SMD,5x5.4mm"),
        ),
        ("Ferrite Beads", "200mA 450mΩ 600Ω@100MHz", "FB_0603", S(C.BEAD, 600, "0603", amps=0.2)),
        ("Power Inductors", "1.5A 100uH 595mΩ 2A", "IND-SMD", S(C.INDUCTOR, 1e-4, amps=1.5)),
        ("", "CAP CER 0.1UF 50V X7R 0603", "", S(C.CERAMIC, 1e-7, "0603", volts=50, dielectric="X7R")),
        ("", "RES 4.7K OHM 1% 1/10W 0603", "", S(C.RESISTOR, 4700, "0603", 0.01, watts=0.1)),
        ("MOSFETs", "30V N-Channel", "Q_SOT-23", S(package="SOT-23")),
        ("Capacitors", "100n", "603", S(C.CERAMIC, 1e-7, "0603")),
        ("", "4k7", "Resistor_SMD:R_0805_2012Metric", S(C.RESISTOR, 4700, "0805")),
    ],
)
def test_a_row_gives_its_specification(category, description, package, expected):
    assert read_specification(category, description, package) == expected


@pytest.mark.parametrize(
    ("category", "description", "package"),
    [
        ("Resistor Networks & Arrays", "4 ±5% 10kΩ 1206", "RES-ARRAY-SMD"),
        ("Resistors,NTC Thermistors", "10kΩ ±1%", "0603"),
        ("Variable Resistors/Potentiometers", "10kΩ", "0603"),
        ("Resistors", "10k trimmer", "0603"),
        ("SMD resistors", "10k NTC", "0603"),
        (CHIP, "10kΩ", "0603_x4"),
        ("", "NTC 10k", "0603"),
        ("Resettable Fuses", "6V 150mΩ", "0805"),
        ("ESD Protection Devices", "5V 15pF", "0402"),
        ("", "TVS 5V 15pF", "0402"),
        ("", "Switch with 50mΩ and a pull-up resistor", "SOT-23-5"),
        ("", "100n", "0603"),
    ],
)
def test_what_is_not_surely_one_fixed_passive_is_none(category, description, package):
    assert read_specification(category, description, package).category is C.OTHER
