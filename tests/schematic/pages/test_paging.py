"""How boxes are tiled on a page, and dealt out to several."""

import math
import random

import pytest
from support.panels import block, overlapping, pages_of

from copperhead.schematic.figures.cells import enclose, measure
from copperhead.schematic.hierarchy.sheet_names import name_children
from copperhead.schematic.pages.alignment import place_panels
from copperhead.schematic.pages.paper import ORIGIN, PAPERS, USUAL
from copperhead.schematic.weights import DEFAULT_WEIGHTS

A4, A3 = USUAL


def boxes(page):
    return {tile.panel.group: tile.box for tile in page.tiles}


def bare_paper(page):
    paper = page.paper
    strip = paper.width_beside_title * (paper.height - paper.height_above_title)
    return paper.width * paper.height_above_title + strip - sum(math.prod(measure(t.box)) for t in page.tiles)


@pytest.mark.parametrize("seed", range(60))
def test_any_groups_get_boxes_that_hold_them_inside_the_frame_and_clear_of_the_title_block(seed):
    dice = random.Random(seed)
    most = dice.choice([30, 70, 170])
    blocks = []
    for n in range(dice.randint(1, 14)):
        width, height = dice.randint(5, most), dice.randint(5, most)
        ends = {
            "enters": [(f"N{n}", dice.randint(0, height))],
            "leaves": [(f"N{n + 1}", dice.randint(0, height))],
        }
        blocks.append(block(f"G{n}", width, height, **(ends if dice.random() < 0.6 else {})))
    loose = dice.choice([(), ("G1",), ("G0", "G3")])
    pages = pages_of(blocks, loose=loose)
    names, drawn = [f"G{n}" for n in range(len(blocks))], [name for page in pages for name in boxes(page)]
    assert sorted(drawn) == sorted(names)
    assert [name for name in drawn if name not in loose] == [name for name in names if name not in loose]
    for page in pages:
        assert page.paper in USUAL
        assert overlapping(boxes(page).values()) == []
        for (panel, box), (x, y) in zip(page.tiles, place_panels(page.tiles, DEFAULT_WEIGHTS), strict=True):
            assert min(box[:2]) >= ORIGIN
            assert page.paper.holds(box[2] - ORIGIN, box[3] - ORIGIN)
            assert box[0] + 2 <= x <= box[2] - 2 - panel.content[0]
            assert box[1] + 7 <= y <= box[3] - 3 - panel.content[1]


def test_boxes_fill_the_page_on_both_sides_of_the_title_block_and_read_in_rows():
    [page] = pages_of(
        [block("A", 70, 40), block("B", 100, 45), block("C", 40, 40), block("D", 45, 35), block("E", 50, 20)]
    )
    assert (page.paper, bare_paper(page)) == (A4, 0)
    corners = [box[1::-1] for box in boxes(page).values()]
    assert corners == sorted(corners)


def test_groups_that_hand_on_a_signal_stand_side_by_side_with_the_line_level():
    chain = [
        block("Source", 42, 34, leaves=[("IN", 22)]),
        block("Gain", 80, 44, enters=[("IN", 11)], leaves=[("OUT", 14)]),
        block("Output", 56, 17, enters=[("OUT", 5)]),
    ]
    [page] = pages_of(
        [block("Power", 50, 26), block("Bias", 16, 24), *chain, block("Holes", 17, 6)], loose=["Holes"]
    )
    at = boxes(page)
    assert (at["Source"][2], at["Gain"][2]) == (at["Gain"][0], at["Output"][0])
    top = dict(zip(at, (y for _, y in place_panels(page.tiles, DEFAULT_WEIGHTS)), strict=True))
    assert (top["Source"] + 22, top["Gain"] + 14) == (top["Gain"] + 11, top["Output"] + 5)


def test_channels_get_equal_boxes_though_one_is_a_little_larger():
    channels = [block(f"CH{n}", 180, 40 + 5 * (n == 1)) for n in (1, 2, 3)]
    [page] = pages_of(channels, twins=["CH1", "CH2", "CH3"])
    widths, heights = zip(*map(measure, boxes(page).values()), strict=True)
    assert len(set(widths)) == 1
    assert max(heights) - min(heights) <= 1


def test_a_small_design_is_a_snug_rectangle_in_the_middle():
    [page] = pages_of([block("A", 30, 20), block("B", 24, 22)])
    whole = enclose(boxes(page).values())
    assert sum(math.prod(measure(box)) for box in boxes(page).values()) == math.prod(measure(whole)) < 6000
    assert abs(whole[0] + whole[2] - 2 * ORIGIN - A4.width) <= 1


def test_a_group_that_connects_to_nothing_moves_if_that_saves_paper():
    blocks = [block("A", 100, 40), block("B", 60, 40), block("C", 200, 55), block("Holes", 30, 30)]
    assert [page.paper for page in pages_of(blocks)] == [A3]
    assert [page.paper for page in pages_of(blocks, loose=["Holes"])] == [A4]


def test_a_large_group_keeps_its_own_sheet_though_another_would_fit_beside_it():
    blocks = [block("A", 200, 170), block("B", 290, 170), block("C", 80, 100)]
    for ordered in (True, False):
        assert [list(boxes(page)) for page in pages_of(blocks, ordered=ordered)] == [["A"], ["B"], ["C"]]


def test_small_neighbours_share_a_sheet_that_is_named_after_them():
    pages = pages_of([block("USB", 70, 50), block("Power", 70, 50), block("CPU", 290, 170)])
    assert [child.name for child in name_children(pages, "board")] == ["USB, Power", "CPU"]


def test_the_authors_paper_is_kept_unless_one_block_is_too_large_for_it():
    letter = PAPERS["USLetter"]
    pages = pages_of([block("A", 150, 100), block("B", 400, 100), block("C", 150, 100)], papers=[letter])
    assert [page.paper.name for page in pages] == ["USLetter", "A2", "USLetter"]


def test_a_sheet_keeps_its_name_and_uuid_when_a_small_group_joins_it():
    def sheets(*blocks):
        return [child[:3] for child in name_children(pages_of(blocks), "board")]

    large = [block("Processor", 230, 170), block("Memory", 230, 170)]
    assert sheets(*large) == sheets(block("Fuse", 30, 20), *large)


def test_sheets_differ_in_name_and_file_whatever_their_groups_are_called():
    children = name_children(
        pages_of([block(name, 280, 170) for name in ("I/O", "i o", "I O 2", "***")]), "b"
    )
    assert len({child.name.casefold() for child in children}) == len({child.file for child in children}) == 4
    assert not any("/" in child.name + child.file for child in children)


def test_boxes_that_just_miss_a4_stay_close_to_their_contents_from_the_top_left():
    [page] = pages_of([block(name, 110, 60) for name in "ABCD"])
    whole = enclose(boxes(page).values())
    assert page.paper == A3 and whole[:2] == (ORIGIN, ORIGIN)
    assert math.prod(measure(whole)) < 0.7 * A3.width * A3.height
