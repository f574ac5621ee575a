import pytest
from support.stock_boards import HEADER, part
from support.unplaced import TERMINAL, USB_C

from copperhead.board.placement.model.mating_direction import find_antenna, find_opening, find_protrusion
from copperhead.board.placement.model.part_geometry import PartGeometry, Space


def geometry_of(fp_id):
    return PartGeometry(part("J1", fp_id, (0, 0)))


@pytest.mark.parametrize(
    ("read", "fp_id", "angle", "edge"),
    [
        (find_opening, USB_C, 0, 4.0),
        (find_opening, TERMINAL, 0, 5.6),
        (find_opening, "Connector_BarrelJack:BarrelJack_Horizontal", 90, 14.0),
        (find_opening, "Connector_Audio:Jack_3.5mm_CUI_SJ1-3523N_Horizontal", 0, 4.5),
        (find_opening, "Connector_Audio:Jack_6.35mm_Neutrik_NMJ4HCD2_Horizontal", 270, 16.7),
        (find_opening, "Connector_Card:microSD_HC_Hirose_DM3AT-SF-PEJM5", 0, 9.1),
        (find_opening, "Connector_Coaxial:SMA_Amphenol_132289_EdgeMount", 270, 2.9),
        (find_protrusion, "Button_Switch_SMD:SW_SPDT_PCM12", 0, 2.2),
        (find_protrusion, "Button_Switch_THT:SW_Tactile_SPST_Angled_PTS645Vx31-2LFS", 180, 2.7),
        (find_protrusion, "Module:RaspberryPi_Pico_SMD", 180, 25.7),
        (find_antenna, "RF_Module:ESP32-WROOM-32", 180, 9.8),
    ],
)
def test_a_footprint_tells_which_way_it_opens_and_where_the_edge_is(read, fp_id, angle, edge):
    assert read(geometry_of(fp_id), 0.3) == (angle, pytest.approx(edge, abs=0.1), 0)


@pytest.mark.parametrize(
    ("read", "fp_id"),
    [
        (find_opening, HEADER),
        (find_opening, "Connector_USB:USB_C_Receptacle_GCT_USB4115-03-C"),
        (find_opening, "Connector_USB:USB_Micro-B_Molex-105133-0001"),
        (find_protrusion, "Button_Switch_THT:SW_PUSH_6mm"),
        (find_antenna, "RF_Module:ESP32-WROOM-32U"),
    ],
)
def test_what_is_reached_from_above_has_no_opening(read, fp_id):
    assert read(geometry_of(fp_id), 0.3) is None


def test_a_part_whose_courtyard_is_drawn_on_the_wrong_side_still_takes_its_own():
    switch = geometry_of("Button_Switch_THT:SW_Slide_SPDT_Straight_CK_OS102011MS2Q")
    assert any(box.holds((6, 2)) for box, space in switch.claims if space == Space.FRONT)
    assert any(mark.holds((0, -2.9)) for mark in switch.marks)


def test_a_letter_beside_a_part_is_one_of_its_marks():
    diode = geometry_of("Diode_THT:D_DO-35_SOD27_P7.62mm_Horizontal")
    assert any(mark.holds((0, -1.8)) for mark in diode.marks)
