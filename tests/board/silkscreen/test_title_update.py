from dataclasses import replace

from support.stock_boards import RULES, SOIC, board, part

from copperhead.board.silkscreen.title import update_title
from copperhead.kicad.pcb.items import Text


def test_a_title_makes_way_for_a_new_part_but_stays_where_a_person_put_it_under_one():
    clear = board(texts=(Text("Hub", "F.SilkS", (8, 10)),))
    covered = replace(clear, footprints=(part("U1", SOIC, (8, 10)),))
    (moved,) = update_title(clear, covered, "Hub", "", RULES).texts
    assert moved.at[0] > 12
    assert update_title(covered, covered, "Hub", "", RULES) == covered
