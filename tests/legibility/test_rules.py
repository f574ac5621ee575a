"""Every kind of finding: a sheet on which it fires, and a near miss on which it does not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.sketch import Sketch, effects, field

from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.sexpr import parse
from copperhead.legibility.check import Settings, assess
from copperhead.legibility.settings import KINDS

R = "Device:R"  # its body is 2.032 by 5.08, and its pins end 3.81 above and below the origin
SPOT = (101.6, 101.6)


def sound(**options):
    """Two groups that share an edge and fill the page. R1 stands at (50.8, 50.8), R2 at (203.2, 50.8)."""
    sketch = Sketch(**options).box((12.7, 12.7), (152.4, 160.02), "Left")
    sketch.box((152.4, 12.7), (284.48, 160.02), "Right")
    sketch.symbol(R, "R1", (50.8, 50.8), value="10k")
    sketch.symbol(R, "R2", (203.2, 50.8), value="1k")
    return sketch


def bare(sketch, ref, at, symbol=R, **options):
    """A symbol with no text beside it."""
    hidden = field("Reference", ref, at, style="(effects (hide yes))")
    return sketch.symbol(symbol, ref, at, fields=[hidden], **options)


def own_symbol(*pins):
    pins = "".join(
        f'(pin passive line (at {x} {y} 0) (length 0) (name "~") (number "{n}"))' for n, x, y in pins
    )
    body = "(rectangle (start -5.08 -5.08) (end 5.08 5.08))"
    return Symbol("own:X", parse(f'(symbol "X" (pin_numbers hide) (symbol "X_1_1" {body} {pins}))'))


def stacked_labels(sketch, pitch):
    for row, name in enumerate(("~{CS}_g[0]", "~{WR}_(j)")):
        sketch.label(name, (101.6, 101.6 + row * pitch), kind="global_label")


def pull_up(sketch, *, wired=False, at=(76.2, 50.8), ref="R3"):
    pins = bare(sketch, ref, at)
    bare(sketch, "#PWR1", pins["1"], "power:VCC")
    chip = bare(sketch, "U1", SPOT, "Timer:NE555P")
    sketch.label("RESET", chip["4"], 180)
    if wired:
        sketch.wire(pins["2"], (at[0], chip["4"][1]), chip["4"])
    else:
        sketch.wire(pins["2"], (at[0], 60.96)).label("RESET", (at[0], 58.42))


def lined_box(sketch, caption):
    """As KiCad 6 draws one: four lines."""
    corners = [(20.32, 165.1), (101.6, 165.1), (101.6, 190.5), (20.32, 190.5), (20.32, 165.1)]
    bare(sketch.wire(*corners, head="polyline").text(caption, (23, 168)), "R3", (50.8, 180.34))


def third_group(sketch, top=160.02, caption_at=(15, 164)):
    bare(sketch.box((12.7, top), (101.6, 195.58)).text("Third", caption_at), "R3", (50.8, 180.34))


def hemmed_label(sketch):
    sketch.label("CLOCK", SPOT, 90).wire((99.06, 93.98), (99.06, 106.68)).wire(
        (104.14, 93.98), (104.14, 106.68)
    )


# kind, a word of the detail, what makes it fire, and what only comes close
CASES = [
    ("off-grid", "pins of R3", lambda s: bare(s, "R3", (101.9, 101.6)),
     lambda s: bare(s, "R3", (102.87, 101.6))),
    ("off-grid", "wire's end", lambda s: s.wire(SPOT, (110, 101.6)), lambda s: s.wire(SPOT, (110.49, 101.6))),
    ("off-grid", "label 'A'", lambda s: s.label("A", (101, 101.6)),
     lambda s: s.wire(bare(s, "U1", SPOT, own_symbol((1, -6, 0.5)))["1"], (88.9, 101.1))),
    ("symbol-overlap", "R1 overlaps R3", lambda s: bare(s, "R3", (49.53, 50.8)),
     lambda s: bare(s, "R3", (50.8, 55.88))),
    ("symbol-overlap", "R1 overlaps the", lambda s: bare(s, "#PWR1", (49.53, 49.53), "power:GND"),
     lambda s: bare(s, "#PWR1", (50.8, 54.61), "power:GND")),
    ("text-collision", "into the text 'HE'", lambda s: s.text("HE", SPOT).text("HE", (103.3, 101.6)),
     lambda s: s.text("HE", SPOT).text("HE", (103.6, 101.6))),
    ("text-collision", "label", lambda s: stacked_labels(s, 1.27), lambda s: stacked_labels(s, 2.54)),
    ("text-collision", "'10k' of R1 runs into a wire", lambda s: s.wire((53.34, 52.07), (63.5, 52.07)),
     lambda s: s.wire((53.34, 50.8), (63.5, 50.8))),
    ("text-collision", "a wire",
     lambda s: s.wire(SPOT, (114.3, 101.6)).label("EN", SPOT, kind="global_label"),
     lambda s: s.wire(SPOT, (114.3, 101.6)).label("EN_g", SPOT)),
    ("text-collision", "into R1", lambda s: s.text("WWWW", (46, 50.8)), lambda s: s.text("iiii", (46, 50.8))),
    ("text-collision", "into R1", lambda s: s.text("note", (49, 47.8)), lambda s: s.text("note", (49, 46.4))),
    ("text-collision", "edge of a box", lambda s: s.text("note", (150, 99)),
     lambda s: s.text("note", (148, 99))),
    ("text-collision", "text 'A' of U1",
     lambda s: bare(s.text("i", (101.3, 101.9)), "U1", SPOT, "Device:Ammeter_DC"),
     lambda s: bare(s.text("i", (104.3, 104.9)), "U1", SPOT, "Device:Ammeter_DC")),
    ("wire-through-symbol", "through R1", lambda s: s.wire((45.72, 50.8), (53.34, 50.8)),
     lambda s: s.wire((45.72, 48.26), (53.34, 48.26))),
    ("wire-through-symbol", "through U1",
     lambda s: bare(s.wire((91.44, 91.44), (111.76, 111.76)), "U1", SPOT, own_symbol((1, -2.54, 0))),
     lambda s: s.wire(bare(s, "U1", SPOT, own_symbol((1, -2.54, 0)))["1"], (88.9, 101.6))),
    ("out-of-frame", "leaves the frame", lambda s: s.text("note", (11, 180)),
     lambda s: s.text("note", (12, 180))),
    ("out-of-frame", "title block", lambda s: bare(s, "#PWR1", (203.2, 165.1), "power:GND"),
     lambda s: bare(s, "#PWR1", (203.2, 162.56), "power:GND")),
    ("out-of-frame", "A wire", lambda s: s.wire((25.4, 190.5), (25.4, 203.2)),
     lambda s: s.wire((25.4, 190.5), (25.4, 196.85))),
    ("out-of-frame", "group's box",
     lambda s: bare(s.box((20, 161), (190, 195), "Wide"), "R3", (50.8, 180.34)),
     lambda s: bare(s.box((20, 161), (177, 198), "Wide"), "R3", (50.8, 180.34))),
    ("ungrouped-symbol", "R3 lies in no", lambda s: bare(s, "R3", (50.8, 180.34)),
     lambda s: bare(s, "#PWR1", (50.8, 180.34), "power:GND")),
    ("ungrouped-symbol", "R3 sticks out", lambda s: bare(s, "R3", (50.8, 158.75)),
     lambda s: bare(s, "R3", (50.8, 156.21))),
    ("unlabeled-group", "around R3", lambda s: third_group(s, caption_at=(60, 180)), third_group),
    ("unlabeled-group", "around R3", lambda s: third_group(s, caption_at=(15, 158)),
     lambda s: third_group(s, top=167.64, caption_at=(15, 166))),
    ("unlabeled-group", "around R3", lambda s: lined_box(s, " "), lambda s: lined_box(s, "Old style")),
    ("group-overlap", "'Third' overlaps the box 'Left'", lambda s: third_group(s, top=158.75), third_group),
    ("group-overlap", "'Inner'", lambda s: s.box((38, 38), (76, 64), "Inner"),
     lambda s: s.box((38, 98), (76, 124), "A framed note")),
    ("label-orientation", "'CLOCK'", lambda s: s.label("CLOCK", SPOT, 90), hemmed_label),
    ("crowding", "R1 and R3 are 1.78 mm", lambda s: bare(s, "R3", (46.99, 50.8)),
     lambda s: bare(s, "R3", (50.8, 58.42))),
    ("cross-group-wire", "'Left' to the box 'Right'", lambda s: s.wire((50.8, 46.99), (203.2, 46.99)),
     lambda s: s.wire((50.8, 46.99), (149.86, 46.99))),
    ("cross-group-wire", "52.1 mm", lambda s: s.wire((25.4, 177.8), (77.47, 177.8)),
     lambda s: s.wire((25.4, 177.8), (76.2, 177.8))),
    ("detached-part", "R3 is tied to U1 only by the label 'RESET'", pull_up,
     lambda s: pull_up(s, wired=True)),
    ("detached-part", "R3", pull_up, lambda s: pull_up(s, at=(228.6, 50.8))),
    ("detached-part", "R3", pull_up, lambda s: pull_up(s, ref="J1")),
]  # fmt: skip
IDS = [f"{kind}-{n}" for n, (kind, *_) in enumerate(CASES)]


@pytest.fixture
def findings(tmp_path):
    def of(sketch, draw=lambda sketch: None):
        draw(sketch)
        return assess(sketch.save(tmp_path / "a.kicad_sch")).findings

    return of


def test_a_sound_sheet_has_no_finding(findings):
    assert findings(sound()) == []


def test_every_kind_has_a_case():
    assert {case[0] for case in CASES} | {"empty-title-block", "low-utilization"} == set(KINDS)


@pytest.mark.parametrize(("kind", "words", "fault", "_"), CASES, ids=IDS)
def test_it_fires_and_names_the_fix(findings, kind, words, fault, _):
    [by_hand] = findings(sound(), fault)
    assert (by_hand.kind, by_hand.severity) == (kind, KINDS[kind])
    what, fix = by_hand.detail.split(". ")
    assert words in what
    assert "intent" not in fix
    [drafted] = findings(sound(generator="copperhead"), fault)
    assert drafted.detail.startswith(f"{what}. In the intent, ")


@pytest.mark.parametrize(("kind", "_", "__", "near_miss"), CASES, ids=IDS)
def test_a_near_miss_passes(findings, kind, _, __, near_miss):
    assert [f.detail for f in findings(sound(), near_miss) if f.kind == kind or f.severity == "error"] == []


def test_the_title_block_needs_a_title_and_no_more(findings):
    assert [f.kind for f in findings(sound(title=" "))] == ["empty-title-block"]
    assert findings(sound(title="X")) == []


def test_paper_that_the_groups_leave_mostly_empty(findings):
    [finding] = findings(sound(paper='"A3"'))
    assert finding.kind == "low-utilization"
    assert finding.detail.startswith("The drawing spans 38% of the A3 page, less than 50%.")
    assert findings(sound(paper='"User" 340 260')) == []


def test_a_block_diagram_is_held_to_no_rule_about_parts(findings, tmp_path):
    sound().save(tmp_path / "child.kicad_sch")
    root = Sketch().child("One", "child.kicad_sch").child("Two", "child.kicad_sch", (101.6, 25.4))
    assert findings(root.wire((55.88, 33), (101.6, 33), head="polyline").text("SDA, SCL", (60, 32))) == []


def test_hidden_text_and_a_text_written_twice_do_not_collide(findings):
    sketch = sound().text("twice", SPOT).text("twice", SPOT)
    sketch.symbol(
        R, "R3", (76.2, 76.2), fields=[field("Value", "x", SPOT, style=effects(), extra="(hide yes)")]
    )
    assert findings(sketch) == []


def test_each_text_in_a_pile_is_named(findings):
    sketch = sound().text("a long line", SPOT).text("one", (102, 102)).text("two", (108, 102))
    assert [f.detail.split(". ")[0] for f in findings(sketch)] == [
        "The text 'a long line' runs into the text 'one'",
        "The text 'two' runs into the text 'a long line'",
    ]


@given(
    angle=st.sampled_from([0, 90, 180, 270]),
    mirror=st.sampled_from(["", "x", "y"]),
    dx=st.integers(-12, 12),
    dy=st.integers(-12, 12),
)
def test_collisions_do_not_depend_on_where_the_drawing_lies(tmp_path_factory, angle, mirror, dx, dy):
    """Moves a tangle across the cells of the spatial grid."""

    def seen(x, y):
        sketch = Sketch().text("a long note", (x - 6, y + 1)).wire((x - 7.62, y - 1.27), (x + 12.7, y - 1.27))
        sketch.symbol("Device:Q_NPN", "Q1", (x, y), value="BC547", angle=angle, mirror=mirror)
        sketch.symbol(R, "R1", (x + 1.27, y), value="10k")
        result = assess(sketch.save(tmp_path_factory.getbasetemp() / "tangle.kicad_sch"), Settings())
        return sorted((f.kind, f.detail) for f in result.findings)

    here = seen(*SPOT)
    assert {"symbol-overlap", "text-collision", "wire-through-symbol"} <= {kind for kind, _ in here}
    assert seen(SPOT[0] + 1.27 * dx, SPOT[1] + 1.27 * dy) == here


def test_a_wire_between_the_lines_of_a_note_crosses_it(tmp_path):
    def count(sketch, y):
        sketch.wire((96.52, y), (127, y))
        return assess(sketch.save(tmp_path / "a.kicad_sch")).by_kind["error"].get("text-collision", 0)

    def lines(font):
        return sound().text("Keep it", (101.6, 101.85), font=font).text("close", (101.6, 104.39), font=font)

    assert count(lines("(italic yes)"), 102.87) == 1
    assert count(sound().text("Keep it\nclose", (101.6, 103.1)), 102.87) == 1
    assert count(lines("(italic yes)"), 106.68) == 0
    assert count(lines(""), 102.87) == 0  # two remarks, each by its own wire


def test_a_bus_is_in_the_way_like_a_wire(tmp_path):
    sketch = sound().text("Data", SPOT).wire((104.14, 96.52), (104.14, 106.68), head="bus")
    sketch.wire((45.72, 50.8), (50.8, 50.8), head="bus")
    errors = assess(sketch.save(tmp_path / "a.kicad_sch")).by_kind["error"]
    assert errors == {"text-collision": 1, "wire-through-symbol": 1}
