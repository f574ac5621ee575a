"""Which pads are joined by pours."""

from dataclasses import replace

import pytest
from support.poured_boards import C1210, R2512, job_for, path, terminals
from support.stock_boards import R0805, part

from copperhead.board.physics.ampacity import compute_track_width
from copperhead.board.power.links import plan_links


def plan(placed, *paths, **more):
    links = plan_links(placed, job_for(placed, *paths, **more))
    return {
        "-".join(sorted(end.ref for end in link.ends)): (round(link.amps, 2), link.width) for link in links
    }


@pytest.mark.parametrize(("amps", "thickness", "width"), [(1, 0.035, 0.35), (3, 0.035, 1.4), (3, 0.07, 0.7)])
def test_a_current_gives_the_width_of_ipc_2221(amps, thickness, width):
    assert compute_track_width(amps, thickness) == width


def test_a_light_branch_of_a_heavy_net_is_no_link():
    placed = terminals(part("R1", R0805, (20, 4), "VIN A"))
    paths = path("VIN", "J1.1", "J2.1", 5, "load"), path("VIN", "J1.1", "R1.1", 0.01, "load")
    assert plan(placed, *paths) == {"J1-J2": (5, 2.8)}
    assert plan(placed, path("VIN", "J1.1", "J2.1", 0.9)) == {}


@pytest.mark.parametrize(("cases", "trunk"), [("aa", 1.4), ("ab", None)])
def test_loads_that_flow_at_once_add_up_where_they_share_copper(cases, trunk):
    placed = terminals(part("R1", R2512, (38, 21), "VIN A"))
    found = plan(
        placed, path("VIN", "J1.1", "J2.1", 0.7, cases[0]), path("VIN", "J1.1", "R1.1", 0.7, cases[1])
    )
    assert found.get("J1-J2", [None])[0] == trunk


def test_a_trunk_passes_through_a_capacitor_on_its_way_unless_its_pad_is_too_small():
    placed = terminals(part("C1", C1210, (22, 13), "VIN GND", angle=270))
    assert plan(placed, path("VIN", "J1.1", "J2.1", 3)) == {"C1-J1": (3, 1.4), "C1-J2": (3, 1.4)}
    assert plan(placed, path("VIN", "J1.1", "J2.1", 10))["J1-J2"] == (10, 7.2)


def test_a_low_voltage_widens_a_long_link_for_its_drop():
    found = plan(terminals(), replace(path("VIN", "J1.1", "J2.1", 3), volts=1.2))
    assert found["J1-J2"] == (3, pytest.approx(3 * 1.724e-5 * 30 / 0.035 / 0.02, abs=0.01))


def test_a_stated_current_joins_the_large_pads_and_beats_a_smaller_known_one():
    placed = terminals(part("R1", R0805, (20, 4), "VIN A"))
    for paths in ((), (path("VIN", "J1.1", "J2.1", 2),)):
        assert plan(placed, *paths, nets={"VIN": {"current": 5}}) == {"J1-J2": (5, 2.8)}


@pytest.mark.parametrize("amps", [0.5, 3])
def test_a_suppressor_is_poured_to_its_inlet_however_far_and_however_light_the_load(amps):
    placed = terminals(part("D1", "Diode_SMD:D_SMB", (20, 34), "VIN GND"), size=(44, 40))
    load = path("VIN", "J1.1", "J2.1", amps)
    assert "D1-J1" not in plan(placed, load)
    assert plan(placed, load, surges=(path("VIN", "J1.1", "D1.1", 1),))["D1-J1"] == (0, 1)
