from copperhead.gates.footprints import why_missing
from copperhead.kicad.libraries import Libraries


def test_a_mistyped_footprint_is_answered_with_the_nearest(tmp_path):
    told = why_missing("Resistor_SMD:R_0603_1608Metrik", Libraries(tmp_path))
    assert "Nearest: Resistor_SMD:R_0603_1608Metric" in told
