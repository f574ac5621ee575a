"""What a draft does to a person's pours, and says of them."""

import pytest
from support.checked_boards import NETS, lead, list_errors, part, pour, project_of, smd, text

from copperhead.board.zones.refill import refill_zones
from copperhead.gates.board.drc_extra import REFILL, REFILL_IN_KICAD, advise_on_pours
from copperhead.kicad.cli.zone_filling import FILLER_VARIABLE
from copperhead.kicad.pcb.reader import read_board, read_board_with_text
from copperhead.kicad.pcb.writer import rewrite_board
from copperhead.operations.board.draft import draft_pcb
from copperhead.project.loading.board_inputs import load_rules

GROUND = part(lead("GND", 5, 10)) + part(lead("GND", 25, 10))
FONT = "(effects (font (size 1 1) (thickness 0.15)) (justify left top))"


def filled(project):
    board, written = read_board_with_text(project.board)
    done = refill_zones(board, load_rules(project, board))
    project.board.write_text(rewrite_board(done, board.source, written), encoding="utf-8")
    return project


def add(project, item):
    earlier = project.board.read_text(encoding="utf-8").rstrip()
    project.board.write_text(f"{earlier[:-1]}{item.replace(' ID', '')})\n", encoding="utf-8")


def test_a_track_across_a_pour_is_patched_by_kicad_and_the_neck_is_told(tmp_path):
    ends = part(smd("A", 15, 1.75), smd("A", 15, 19))
    pours = pour(), pour("", box=(0, 0, 2, 2), layers='"B.Cu"')
    project = filled(project_of(tmp_path, GROUND, ends, *pours, rules={"min_copper_edge_clearance": 0.5}))
    untouched = project.board.read_text().rpartition("(zone")[2].rstrip()[:-1]
    add(project, f'(segment (start 15 1.75) (end 15 19) (width 0.3) (layer "F.Cu") (net {NETS.index("A")}))')
    report = draft_pcb(project)
    told = report.as_json()
    assert report.ok and untouched in project.board.read_text()
    assert (told["pours"]["patched"], told["pours"]["kept"], told["pours"]["reason"]) == (1, 1, "")
    assert "The filler was KiCad's" in report.as_text() and "1 connection got narrower" in report.as_text()
    assert [(it["net"], it["after"]) for it in told["narrowed"]] == [("GND", pytest.approx(0.55, abs=0.05))]


def test_our_filler_stands_in_and_keeps_off_text_that_leaves_its_box(tmp_path, monkeypatch):
    monkeypatch.setenv(FILLER_VARIABLE, "copperhead")
    spilling = (
        f'(gr_text_box "more words than the box holds" (start 12 8) (end 19 10) (layer "F.Cu") ID {FONT})'
    )
    own = part(f'(fp_text_box "boxed" (start 2 15) (end 8 18) (layer "F.Cu") ID {FONT})')
    project = project_of(tmp_path, GROUND, pour(), spilling, own, text("a\\tb\\tc", 8, 2))
    report = draft_pcb(project, progress=(said := []).append)
    assert (list_errors(project), any("where DRC finds" in line for line in said)) == ([], False)
    assert f"1 filled for the first time. The filler was copperhead's: {FILLER_VARIABLE}" in report.as_text()


@pytest.mark.parametrize(("y", "advice"), [(15, REFILL), (5.5, REFILL_IN_KICAD)])
def test_a_draft_is_advised_only_where_it_would_refill(tmp_path, y, advice):
    project = filled(project_of(tmp_path, GROUND, pour(), text("MMMM", 15, 5)))
    add(project, text("MMMM", 15, y))
    assert [*advise_on_pours(project, read_board(project.board)).values()] == [advice]
