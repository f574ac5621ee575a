import pytest
from support.advised import point, source

from copperhead.design.electrical_rules.engine import check_electrical_rules


@pytest.mark.parametrize("volts", [(5, 12), (12, 5)])
def test_a_rating_keeps_the_mode_with_the_least_margin(volts):
    text = "J1 HEADER VIN GND; C1 C=1uF/25V VIN GND"
    points = {f"at {each}": point(text, sources=[source("J1.1", each)]) for each in volts}
    (held,) = (each for each in check_electrical_rules(points).passed if each.device.ref == "C1")
    assert (held.actual, held.limit, held.share) == (12, 25, 0.48)
    assert held.confirmed and held.sources == ("the value of C1",)
    assert not held._replace(basis=()).confirmed
