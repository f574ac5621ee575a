from dataclasses import replace

from support.stock_boards import RULES, SOIC, board, part

from copperhead.board.silkscreen.title import retitle, update_title
from copperhead.kicad.pcb.items import Text


def test_a_title_makes_way_for_a_new_part_but_stays_where_a_person_put_it_under_one():
    clear = board(texts=(Text("Hub", "F.SilkS", (8, 10)),))
    covered = replace(clear, footprints=(part("U1", SOIC, (8, 10)),))
    (moved,) = update_title(clear, covered, "Hub", "", RULES).texts
    assert moved.at[0] > 12
    assert update_title(covered, covered, "Hub", "", RULES) == covered


def test_a_printed_title_follows_the_title_block():
    first = retitle(board(texts=(Text("Hub", "F.SilkS", (8, 10)),)), {"title": "Hub"}, RULES)
    second = retitle(first, {"rev": "A"}, RULES)
    third = retitle(second, {"title": "Hub", "rev": "B"}, RULES)
    assert [(text.text, text.at) for text in third.texts] == [("Hub  rev B", second.texts[0].at)]
    assert third.source.child("title_block").value("rev") == "B"
    assert retitle(third, {"rev": "B", "date": ""}, RULES) is third
