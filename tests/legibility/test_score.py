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
    assert report["composite"] == report["cap"] < score.uncapped <= 100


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


def test_the_cap_follows_what_the_errors_do_to_reading(tmp_path):
    def cap(sketch):
        return assess(sketch.save(tmp_path / "a.kicad_sch")).score.cap

    assert cap(pair()[0].box((25, 25), (100, 80), "One")) is None
    assert cap(pair(title="")[0]) == 95
    assert 40 < cap(pair()[0].wire((45.72, 50.8), (55.88, 50.8))) < 80
    assert cap(pair((50.8, 52.07))[0]) == 40


def test_a_wire_that_loops_or_bends_often_is_a_knot(raw):
    def knots(*corners):
        sketch, a, b = pair()
        return raw(sketch.wire(a, *corners, b))["knots"]

    assert knots((50.8, 43.18), (63.5, 43.18)) == 0
    assert knots((50.8, 17.78), (63.5, 17.78)) == 1
    assert knots((50.8, 44.45), (55.88, 44.45), (55.88, 43.18), (63.5, 43.18)) == 1


def test_parts_in_a_thicket_are_congested(raw):
    def grid(pitch):
        sketch = Sketch()
        for n in range(9):
            sketch.symbol(R, f"R{n + 1}", (50.8 + n % 3 * pitch, 50.8 + n // 3 * pitch))
        return raw(sketch)["congestion"]

    assert grid(5.08) == 1
    assert grid(15.24) == 0


def test_twins_are_turned_alike_and_stand_in_line(raw):
    def repeats(at, angle=0):
        sketch = Sketch()
        sketch.label("A", sketch.symbol(R, "R1", (50.8, 50.8), value="1k")["1"])
        sketch.label("B", sketch.symbol(R, "R2", at, value="1k", angle=angle)["1"])
        return raw(sketch)["repeats"]

    assert [repeats((76.2, 50.8)), repeats((76.2, 63.5)), repeats((76.2, 50.8), 90)] == [1, 0, 0]


@pytest.mark.parametrize(("x", "expected"), [(127, 1), (25.4, 0)])
def test_an_output_drives_what_is_right_of_it(raw, x, expected):
    sketch = Sketch()
    output = sketch.symbol("74xx:74HC04", "U1", (76.2, 50.8))["2"]
    load = sketch.symbol(R, "R1", (x, 76.2))["1"]
    assert raw(sketch.wire(output, (output[0], load[1]), load))["flow"] == expected


@pytest.mark.parametrize(("x", "expected"), [(101.6, 1), (203.2, 0)])
def test_a_bypass_capacitor_stands_by_its_chip(raw, x, expected):
    sketch = Sketch()
    chip, capacitor = (
        sketch.symbol("Timer:NE555P", "U1", (76.2, 76.2)),
        sketch.symbol("Device:C", "C1", (x, 76.2)),
    )
    for n, (net, at) in enumerate(
        [("VCC", chip["8"]), ("GND", chip["1"]), *zip(("VCC", "GND"), capacitor.values(), strict=True)]
    ):
        sketch.symbol(f"power:{net}", f"#PWR{n + 1}", at, value=net)
    assert raw(sketch)["support-parts"] == expected


def test_a_label_between_two_wired_blocks_costs_nothing(raw):
    sketch = Sketch()
    for first, y in ((1, 50.8), (4, 101.6)):
        parts = [sketch.symbol(R, f"R{first + n}", (50.8 + 12.7 * n, y)) for n in range(3)]
        sketch.wire(*(part["1"] for part in parts)).label("LINK", parts[0]["2"])
    figures = raw(sketch)
    assert (figures["wired-parts"], figures["label-reliance"]) == (1, 0)


def test_a_box_of_many_unlike_parts_is_more_than_one_block(raw):
    sketch = Sketch()
    for n in range(25):
        sketch.symbol(R, f"R{n + 1}", (25.4 + 10.16 * n, 50.8), value=f"{n}k")
    assert raw(sketch)["block-size"] == 0.2
    assert raw(sketch.box((20, 25), (142, 80), "One"))["block-size"] == 0
