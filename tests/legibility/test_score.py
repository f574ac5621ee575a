import pytest
from support.demos import demo
from support.labels_only import draw_labels_only
from support.sketch import Sketch

from copperhead.legibility.check import assess

R = "Device:R"


@pytest.fixture
def raw(tmp_path):
    return lambda sketch: {m.name: m.raw for m in assess(sketch.save(tmp_path / "a.kicad_sch")).score.metrics}


def pair(second=(63.5, 50.8), **options):
    """Two resistors, and the tips of their upper pins."""
    sketch = Sketch(**options)
    return sketch, sketch.symbol(R, "R1", (50.8, 50.8))["1"], sketch.symbol(R, "R2", second)["1"]


@pytest.mark.parametrize("power_symbols", [False, True])
@pytest.mark.parametrize("name", ["ecc83/ecc83-pp", "sonde xilinx/sonde xilinx", "interf_u/interf_u"])
def test_a_persons_sheet_outranks_the_same_circuit_in_labels(tmp_path, name, power_symbols):
    labels = draw_labels_only(demo(name), tmp_path, power_symbols=power_symbols)
    assert assess(demo(name)).score.uncapped > assess(labels).score.uncapped + 15


def test_the_composite_is_the_sum_of_the_contributions_under_the_cap():
    score = assess(demo("ecc83/ecc83-pp")).score
    report = score.as_json()
    assert list(report["metrics"][0]) == ["name", "raw", "score", "weight", "contribution"]
    assert sum(metric.weight for metric in score.metrics) == pytest.approx(1)
    assert sum(m.score * m.weight for m in score.metrics) == pytest.approx(score.uncapped, abs=0.05)
    assert report["composite"] == report["cap"] == 40 < score.uncapped <= 100


def test_a_schematic_with_no_parts_earns_nothing(tmp_path):
    assert assess(Sketch().text("Soon", (50, 50)).save(tmp_path / "a.kicad_sch")).score.composite == 0


def test_a_wire_counts_as_wired_and_a_label_does_not(raw):
    sketch, a, b = pair()
    wired = raw(sketch.wire(a, b).label("N", (55.88, a[1])))
    assert (wired["wired-parts"], wired["label-reliance"], wired["wire-length"]) == (1, 0, 6.35)
    sketch, a, b = pair()
    labelled = raw(sketch.label("N", a).label("N", b, kind="global_label"))
    assert (labelled["wired-parts"], labelled["label-reliance"]) == (0, 1)
    sketch, a, b = pair((127, 50.8))
    assert raw(sketch.wire(a, b))["wired-parts"] == 0.5


def test_a_group_for_each_part_does_not_excuse_labels(raw):
    sketch, a, b = pair((127, 50.8))
    sketch.box((25, 25), (100, 80), "One").box((100, 25), (175, 80), "Two")
    assert raw(sketch.label("N", a).label("N", b))["wired-parts"] == 0


def test_rails_need_no_wires(raw):
    sketch, a, b = pair()
    sketch.symbol("power:VCC", "#PWR1", a, value="VCC")
    figures = raw(sketch.label("VCC", b))
    assert (figures["wired-parts"], figures["label-reliance"]) == (1, 0)


def test_crossings_and_bends_are_counted_for_each_part(raw):
    sketch, a, b = pair()
    sketch.wire(a, (50.8, 38.1), (55.88, 38.1), (63.5, 38.1), b).wire((58.42, 30.48), (58.42, 43.18))
    assert (raw(sketch)["crossings"], raw(sketch)["bends"]) == (0.5, 1)
    assert raw(sketch.add("(junction (at 58.42 38.1))"))["crossings"] == 0


def test_parts_in_a_row_are_aligned(raw):
    assert raw(pair()[0])["alignment"] == 1
    assert raw(pair((63.5, 52.07))[0])["alignment"] == 0


@pytest.mark.parametrize(
    ("symbol", "net", "angle", "expected"),
    [("GND", "GND", 0, 1), ("GND", "RETURN", 0, 1), ("GND", "GND", 90, 0.5), ("GND", "GND", 180, 0),
     ("VCC", "+5V", 0, 1), ("VCC", "+5V", 180, 0), ("VCC", "-5V", 180, 1), ("VCC", "-5V", 0, 0)],
)  # fmt: skip
def test_rails_point_up_and_grounds_down(raw, symbol, net, angle, expected):
    sketch, _, _ = pair()
    sketch.symbol(f"power:{symbol}", "#PWR1", (101.6, 101.6), value=net, angle=angle)
    sketch.symbol("power:PWR_FLAG", "#FLG1", (127, 101.6), value="PWR_FLAG", angle=90)
    assert raw(sketch)["power-direction"] == expected


def test_upright_text_and_empty_large_paper_cost_points(raw):
    assert raw(pair()[0].text("a", (90, 90), 90).text("b", (99, 90), 270))["level-text"] == 0.5
    assert raw(pair()[0])["page-use"] == 1
    assert raw(pair(paper='"A3"')[0])["page-use"] < 0.1
    assert raw(pair((381, 254), paper='"A3"')[0])["page-use"] == 1
    assert raw(pair((558.8, 355.6), paper='"A2"')[0])["page-use"] == pytest.approx(0.5, abs=0.02)
