import json
import subprocess
import sys

import pytest
from support.sketch import Sketch, field

from copperhead.errors import FormatError, SetupError
from copperhead.legibility.check import Settings, assess


@pytest.fixture
def untidy(tmp_path):
    """Twelve parts in no group, one of them off the grid, under no title."""
    sketch = Sketch(title="")
    for n in range(12):
        sketch.symbol("Device:R", f"R{n + 1}", (25.4 + n * 12.7, 50.8 + 0.5 * (n == 11)), value="1k")
    return sketch.save(tmp_path / "a.kicad_sch")


def test_the_report_lists_off_grid_first_and_counts_what_it_does_not_list(untidy):
    report = json.loads(json.dumps(assess(untidy).as_json()))
    assert list(report) == ["findings", "counts", "skipped", "disabled", "suppressed", "score"]
    assert report["findings"][0] == {
        "kind": "off-grid",
        "severity": "error",
        "sheet": "/",
        "at": {"x": 165.1, "y": 51.3},
        "refs": ["R12"],
        "detail": "The pins of R12 are off the 1.27 mm grid. Select it and choose Align Elements to Grid.",
    }
    kinds = [finding["kind"] for finding in report["findings"]]
    assert kinds == ["off-grid", *["ungrouped-symbol"] * 10, "empty-title-block", "low-utilization"]
    assert report["counts"] == {"error": 14, "advisory": 1}
    assert report["suppressed"] == [{"kind": "ungrouped-symbol", "sheet": "/", "count": 2}]
    assert assess(untidy).by_kind["error"] == {"off-grid": 1, "ungrouped-symbol": 12, "empty-title-block": 1}


def test_severities_move_findings_and_lift_the_cap(untidy):
    severity = {"off-grid": "off", "Ungrouped-Symbol": "Advisory", "empty-title-block": "off"}
    result = assess(untidy, Settings.from_config({"severity": severity, "score": {"floor": 1}}))
    assert result.counts == {"error": 0, "advisory": 13}
    assert result.disabled == ["off-grid", "empty-title-block"]
    assert result.score.cap is None
    strict = assess(untidy, Settings.from_config({"severity": severity | {"low-utilization": "error"}}))
    assert (strict.findings[0].kind, strict.score.composite) == ("low-utilization", 95)


@pytest.mark.parametrize(
    ("thresholds", "kind", "listed"),
    [
        ({"gridPitch": 0.01}, "off-grid", 0),
        ({"minPitch": 11, "familyCap": 99}, "crowding", 11),
        ({"utilization": 0.01}, "low-utilization", 0),
        ({"familyCap": 3.0}, "ungrouped-symbol", 3),
    ],
)
def test_thresholds_change_the_findings(untidy, thresholds, kind, listed):
    def count(settings):
        return sum(finding.kind == kind for finding in assess(untidy, settings).findings)

    assert count(Settings()) != listed == count(Settings.from_config({"thresholds": thresholds}))


def test_the_longest_wire_is_a_threshold(tmp_path):
    root = Sketch().wire((25.4, 25.4), (50.8, 25.4)).save(tmp_path / "a.kicad_sch")
    assert assess(root).findings == []
    [finding] = assess(root, Settings.from_config({"thresholds": {"maxWireLength": 20}})).findings
    assert finding.kind == "cross-group-wire"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            {"severity": {"offgrid": "off"}},
            "has the key 'offgrid', which is none of off-grid, symbol-overlap",
        ),
        (
            {"severity": {"crowding": "warn"}},
            "severity.crowding is 'warn', which is none of error, advisory, off",
        ),
        ({"severity": ["crowding"]}, "legibility.severity is .* but must be an object"),
        ({"thresholds": {"pitch": 1}}, "has the key 'pitch', which is none of gridPitch"),
        ({"thresholds": {"gridPitch": 0}}, "gridPitch is 0, but must be a number from 0.01 to 100"),
        ({"thresholds": {"utilization": 50}}, "utilization is 50, but must be a number from 0 to 1"),
        ({"thresholds": {"minPitch": float("nan")}}, "minPitch is nan"),
        ({"thresholds": {"minPitch": True}}, "minPitch is True"),
        ({"thresholds": {"familyCap": 2.5}}, "must be a whole number of 1 or more"),
    ],
)
def test_a_wrong_setting_is_named(config, message):
    with pytest.raises(SetupError, match=f"{message}.*Correct it in .copperhead/config.json"):
        Settings.from_config(config)


def test_every_use_of_a_child_sheet_is_judged_under_its_own_references(tmp_path):
    uses = '(path "/root/A" (reference "R1") (unit 1)) (path "/root/B" (reference "R2") (unit 1))'
    child = Sketch(uuid="child")
    child.symbol("Device:R", "R?", (50.8, 50.8), extra=f'(instances (project "p" {uses}))')
    child.save(tmp_path / "child.kicad_sch")
    root = Sketch().child("A", "child.kicad_sch").child("B", "child.kicad_sch", (101.6, 25.4))
    result = assess(root.save(tmp_path / "a.kicad_sch"), Settings(family_cap=1))
    errors = [(f.sheet, f.refs) for f in result.findings if f.severity == "error"]
    assert errors == [("/A/", ("R1",)), ("/B/", ("R2",))]


def test_what_could_not_be_judged_is_reported_as_skipped(tmp_path):
    (tmp_path / "a.kicad_pro").write_text('{"schematic": {"page_layout_descr_file": "ours.kicad_wks"}}')
    sketch = Sketch().text("one", (50, 50), font='(face "Arial")').text("two", (50, 50))
    sketch.add(f'(symbol (lib_id "Lost:Part") (at 76.2 76.2 0) {field("Reference", "U7", (80, 70))})')
    root = sketch.save(tmp_path / "a.kicad_sch")
    reasons = {item["kind"]: item["reason"] for item in assess(root).as_json()["skipped"]}
    assert "Arial" in reasons["text-collision"]
    assert "U7" in reasons["symbol-overlap"]
    assert "drawing sheet" in reasons["out-of-frame"]
    assert "text-collision" not in assess(root).by_kind["error"]
    assert len(assess(root, Settings({"out-of-frame": "off"})).skipped) == 2


@pytest.mark.parametrize("project", ["", "[]", '{"schematic": {"drawing": {"text_offset_ratio": "x"}}}'])
def test_a_damaged_project_file_leaves_kicads_defaults(untidy, project):
    expected = assess(untidy)
    untidy.with_suffix(".kicad_pro").write_text(project)
    assert assess(untidy) == expected


def test_a_damaged_drawing_names_its_file(untidy):
    untidy.write_text(untidy.read_text().replace("(start -1.016", "(start wide"))
    with pytest.raises(FormatError, match=r"a\.kicad_sch cannot be loaded: \(start \.\.\.\) has 'wide'"):
        assess(untidy)


def test_huge_things_are_reported_like_any_other(tmp_path):
    sketch = Sketch().wire((-127000, -127000), (127000, 127000)).text("far", (50, 50), size=90000)
    assert assess(sketch.save(tmp_path / "a.kicad_sch")).by_kind["error"]["out-of-frame"] == 2


def test_the_checker_loads_no_heavy_library():
    script = "import sys, copperhead.legibility.check; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "copperhead.legibility.score" in loaded.split()
    assert {"numpy", "shapely", "pydantic", "rich"}.isdisjoint(loaded.split())


def test_a_sheet_that_is_used_twice_gives_each_advisory_once(untidy):
    root = Sketch().child("A", untidy.name).child("B", untidy.name, at=(101.6, 25.4))
    findings = assess(root.save(untidy.with_name("root.kicad_sch"))).findings
    assert [each.sheet for each in findings if each.kind == "low-utilization" and each.sheet != "/"] == [
        "/A/"
    ]
