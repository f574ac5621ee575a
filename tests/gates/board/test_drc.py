import json
import re

import pytest
from support.bare_boards import board_alone, footprint
from support.projects import board_text, drafted, resistors, run, run_json, with_board

from copperhead.board.geometry.connectivity import find_islands
from copperhead.gates.board.drc import judge_drc
from copperhead.gates.locations import BoardLocator
from copperhead.kicad.cli.reports import DrcReport, Item, Violation
from copperhead.kicad.pcb.reader import read_board
from copperhead.project.loading import kicad_cache

POUR = (
    '(zone (net 2) (net_name "B") (layer "B.Cu") (filled_areas_thickness no) (fill yes) '
    '(uuid "00000000-0000-4000-8000-000000000099") '
    "(polygon (pts (xy 18 2) (xy 28 2) (xy 28 18) (xy 18 18))) "
    '(filled_polygon (layer "B.Cu") (pts (xy 18 2) (xy 28 2) (xy 28 18) (xy 18 18))))'
    '(via (at 20 10) (size 0.6) (drill 0.3) (layers "F.Cu" "B.Cu") (net 2))'
    '(segment (start 11.6 10) (end 20 10) (width 0.25) (layer "F.Cu") (net 2))'
)
UNFILLED = re.sub(r"\(filled_polygon .*?\)\)\)", "", POUR)
CUT_OUT = '(gr_rect (start 8 12) (end 19 18) (stroke (width 0.1) (type solid)) (layer "Edge.Cuts"))'
ACROSS_THE_POUR = (
    '(via (at 10 12) (size 0.6) (drill 0.3) (layers "F.Cu" "B.Cu") (net 1))'
    '(segment (start 10 12) (end 25 12) (width 0.25) (layer "B.Cu") (net 1))'
)


def errors(project):
    return {finding.kind for finding in judge_drc(project).errors}


def test_a_routed_board_that_matches_its_schematic_passes(tmp_path):
    status, report = run_json(with_board(tmp_path), "check")
    assert (status, report["drc"]["status"]) == (0, "passed")


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ({"value": "2k"}, {"footprint_symbol_mismatch"}),
        ({"second_at": (50, 15), "routed": False}, {"outside_outline", "unconnected_items"}),
        (
            {"second_at": (13, 15.5), "routed": False, "extra": CUT_OUT},
            {"outside_outline", "unconnected_items"},
        ),
        ({"extra": UNFILLED}, {"unfilled_zone"}),
    ],
)
def test_a_broken_board_fails(tmp_path, options, kinds):
    assert errors(with_board(tmp_path, **options)) == kinds


def test_an_open_connection_to_a_pour_has_both_its_ends(tmp_path):
    """A pour in two pieces lies beside the pads. KiCad's report gives only its first corner."""
    pieces = "".join(
        f'(filled_polygon (layer "F.Cu") (pts (xy {x} 9) (xy {x + 3} 9) (xy {x + 3} 12) (xy {x} 12)))'
        for x in (25, 18)
    )
    zone = UNFILLED[: UNFILLED.index(")(via")].replace("B.Cu", "F.Cu").replace('"B"', '"/B"') + pieces + ")"
    project = with_board(tmp_path, extra=zone)
    board = read_board(project.board)
    islands, pad = find_islands(board)["/B"], board.pads[1]
    pour = Item("Zone", (18, 2), board.zones[0].uuid)

    def find_ends(*items):
        ends = BoardLocator(board).find_ends(
            Violation("unconnected_items", "error", "", items), islands, None
        )
        return [x for x, _ in ends]

    assert find_ends(Item("Pad", pad.at, pad.uuid), pour) == [12, 18]
    assert sorted(find_ends(pour, pour)) == [21, 25]


def test_a_track_across_a_pour_and_a_pour_over_the_edge_fail_and_name_the_cure(tmp_path):
    result = judge_drc(with_board(tmp_path, extra=POUR.replace("28", "31") + ACROSS_THE_POUR))
    kinds = {found.kind for found in result.errors} - {"copper_edge_clearance"}  # which KiCad 10 adds
    assert kinds == {"clearance", "hole_clearance", "pour_outside_outline"}
    assert all("Fill the pours again" in found.detail for found in result.errors)


def test_a_field_that_kicad_10_finds_different_is_only_a_warning(tmp_path, monkeypatch):
    found = Violation("footprint_symbol_field_mismatch", "warning", "Field 'Description' differs")
    monkeypatch.setattr(kicad_cache, "get_drc_report", lambda *files: DrcReport((), (), (found,), "10.0.9"))
    result = judge_drc(with_board(tmp_path))
    assert result.ok and [finding.kind for finding in result.warnings] == [found.type]


@pytest.mark.parametrize(
    ("old", "new", "ok"), [("Resistor_SMD:", "Mine:", True), ("R_0603", "R_0604", False)]
)
def test_the_same_footprint_from_another_library_is_only_a_warning(tmp_path, old, new, ok):
    project = with_board(tmp_path)
    project.board.write_text(project.board.read_text().replace(old, new))
    result = judge_drc(project)
    assert "footprint_symbol_mismatch" in {finding.kind for finding in result.findings}
    assert result.ok == ok


def test_a_clearance_between_one_footprints_own_pads_is_a_warning(tmp_path):
    result = judge_drc(with_board(tmp_path, gap=0.9))
    assert result.ok
    assert "clearance" in {finding.kind for finding in result.warnings}


@pytest.mark.parametrize(("own", "severity"), [(True, "warning"), (False, "error")])
def test_holes_that_are_too_close_are_only_a_warning_within_one_footprint(tmp_path, own, severity):
    a, b = (f'np_thru_hole circle (at {x} 0) (size 1 1) (drill 1) (layers "*.Mask")' for x in (0, 1.3))
    parts = [[a, b]] if own else [[a], [b]]
    parts = [
        [f'{pad} (uuid "00000000-0000-4000-8000-00000000000{int(pad == b)}")' for pad in p] for p in parts
    ]
    project = board_alone(tmp_path, *(footprint(f"H{n}", pads=pads) for n, pads in enumerate(parts, 1)))
    design = {"rules": {"min_hole_to_hole": 0.45}, "rule_severities": {"hole_to_hole": "error"}}
    project.board.with_suffix(".kicad_pro").write_text(json.dumps({"board": {"design_settings": design}}))
    assert {found.severity for found in judge_drc(project).findings if found.kind == "hole_to_hole"} == {
        severity
    }


def test_an_empty_board_fails_on_parity(tmp_path):
    project = drafted(tmp_path, resistors())
    project.board.write_text(
        "\n".join(line for line in board_text(project, routed=False).splitlines() if "(footprint" not in line)
    )
    assert errors(project) == {"empty_board", "missing_footprint"}


def test_a_board_that_existed_and_is_gone_fails(tmp_path):
    project = drafted(tmp_path, resistors())
    project.write(project.board, board_text(project))
    project.commit("Board")
    project.board.unlink()
    result = run(project, "check")
    assert result.exit_code == 1
    assert "board.kicad_pcb existed and is gone" in result.stdout


def test_a_board_that_kicad_cannot_compare_or_load_has_not_passed(tmp_path):
    project = with_board(tmp_path)
    project.board.rename(tmp_path / "other.kicad_pcb")
    project.update_config(board="other.kicad_pcb")
    assert "schematic of the same name" in str(judge_drc(project).failure)
    project.board.write_text("(kicad_pcb (version")
    assert "other.kicad_pcb cannot be loaded" in str(judge_drc(project).failure)


@pytest.mark.parametrize(
    ("shape", "box"),
    [
        ("gr_circle (center 10 10) (end 13 14)", (5, 5, 15, 15)),
        ("gr_arc (start 3 4) (mid -3 -4) (end 4 3)", (-5, -5, 5, 5)),
        ("gr_arc (start 4 3) (mid 3 4) (end -3 4)", (-3, 3, 4, 5)),
        ("gr_poly (pts (xy 0 0) (xy 4 1) (xy 2 3))", (0, 0, 4, 3)),
    ],
)
def test_the_outline_is_measured_around_its_curves(tmp_path, shape, box):
    (tmp_path / "board").write_text(f'(kicad_pcb ({shape} (layer "Edge.Cuts")))')
    assert read_board(tmp_path / "board").extent == pytest.approx(box, abs=0.001)
