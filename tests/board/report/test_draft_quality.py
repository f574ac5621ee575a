from dataclasses import replace

import pytest
from support.stock_boards import R0805, RULES, SOIC, board, part

from copperhead.board.physical_rules.engine import check_physical_rules
from copperhead.board.physical_rules.specimen import Specimen
from copperhead.board.report.draft_quality import report_draft_quality
from copperhead.board.report.physics import report_physics
from copperhead.board.report.spec_requirements import SpecRequirement, report_requirements
from copperhead.design.circuit import Circuit, TitleBlock
from copperhead.design.demands.model import Demands
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.kicad.pcb.items import Track
from copperhead.project.documents.layout_doc import END, set_draft_quality
from copperhead.project.documents.spec_requirements import find_layout_requirements, find_names

SPEC = """# Mechanical keypad

It has two keys. Creepage to the mains is 6 mm.

## Budgets

| Item | Figure |
|---|---|
| Supply | 5 V, with an input impedance of 1 MΩ |
| Board | 30 x 20 mm at most, 2 layers |
| Power copper | 1.5 mm tracks on `+5V` |

## 3. Layout

R1 to R3 form a row. Keep the SPI tracks short, e.g. 5 mm.

- Nothing is near <U1>.
"""


@pytest.fixture(scope="module")
def laid_out():
    parts = part("R2", R0805, (5, 5), "+5V /SPI_CLK", angle=90), part("U1", SOIC, (20, 10), "/SPI_CLK +5V")
    (supply, clock), chip = parts[0].pads, parts[1].pads
    tracks = (
        Track(supply.at, chip[1].at, 0.5, "F.Cu", "+5V"),
        Track(clock.at, (15, clock.at[1]), 0.2, "F.Cu", "/SPI_CLK"),
    )
    return board(*parts, tracks=tracks)


def account(on, **constraints):
    demands = [SpecRequirement(text, find_names(text)) for text in find_layout_requirements(SPEC)]
    nothing = Circuit((), (), (), TitleBlock(""))
    return report_draft_quality(on, LayoutIntent.model_validate(constraints), nothing, demands)


def test_the_layout_demands_of_a_specification_are_found():
    assert find_layout_requirements(SPEC) == [
        *("R1 to R3 form a row.", "Keep the SPI tracks short, e.g. 5 mm.", "Nothing is near <U1>."),
        *("Board: 30 x 20 mm at most, 2 layers", "Power copper: 1.5 mm tracks on +5V"),
        "Creepage to the mains is 6 mm.",
    ]


def test_a_demand_is_unstated_until_a_constraint_bears_on_it(laid_out):
    text = account(laid_out)
    assert "Constraints bear on" not in text
    assert '- "Board: 30 x 20 mm' in text
    assert 'e.g. 5 mm." Length and width of the tracks: SPI_CLK 10 x 0.2 mm.' in text
    assert "Nothing is near \\<U1>" in text

    text = account(laid_out, size=[20, 30], layers=2, faces={"R2": "front"}, nets={"+5V": {"width": 0.5}})
    unstated, touched = text.split("Constraints bear on")
    assert "Board: 30" not in text
    assert "Creepage" in unstated
    assert '"R1 to R3 form a row." See `faces`.' in touched
    assert 'on +5V" See `nets`. Length and width of the tracks: +5V 13 x 0.5 mm.' in touched


def test_an_edge_and_a_distance_are_known_by_their_words(laid_out):
    said = "USB on the left edge.", "The sensor far from heat.", "A jack on the right edge."
    asked = LayoutIntent(edges={"U1": "left"}, apart=[{"parts": ["U1", "R2"], "distance": 5}])
    text = report_requirements(laid_out, asked, [SpecRequirement(each, frozenset()) for each in said])
    assert 'left edge." See `edges`.' in text and 'heat." See `apart`.' in text and 'right edge."\n' in text


def test_what_falls_short_comes_before_what_is_fine(laid_out):
    redo, fine = account(laid_out, size=[25, 25], layers=2).split("### Fine")
    assert "1 left to route: SPI_CLK" in redo
    assert "The board is 30 x 20 mm, and may be 25 x 25." in redo
    assert "Measured and met: layers." in fine
    closing = Track(laid_out.tracks[1].end, laid_out.footprints[1].pads[0].at, 0.2, "F.Cu", "/SPI_CLK")
    assert "Every connection is made" in account(replace(laid_out, tracks=(*laid_out.tracks, closing)))


@pytest.mark.parametrize(
    "prose",
    [
        "",
        "# Notes\n\nMine.\n",
        "# L\n\n## 4. Draft Quality\n\nMine.\n\n## More\n",
        "```\n## Draft quality\n```\n",
    ],
)
def test_only_the_measured_text_is_ever_replaced(prose):
    first = set_draft_quality(prose, "Old figures") + "\nAdded later.\n"
    assert set_draft_quality(first, "New figures") == first.replace("Old figures", "New figures")
    assert all(line in first for line in prose.splitlines())
    assert "Added later." in set_draft_quality(first.replace(END, ""), "New figures")


def test_the_gates_shortfalls_gaps_and_passes_are_sorted_into_the_report(laid_out):
    nothing = Circuit((), (), (), TitleBlock(""))

    def measured(amps):
        constraints = LayoutIntent.model_validate({"nets": {"+5V": {"current": amps}}})
        found = check_physical_rules(Specimen(laid_out, RULES, constraints, nothing, Demands()))
        notes = report_physics(found.findings, found.measurements)
        return report_draft_quality(laid_out, constraints, nothing, (), notes).split("### Fine")

    redo, fine = measured(1)
    assert "**Current.** +5V carries 1 A from R2.1 to U1.2" in fine
    assert "there is no schematic" in redo
    redo, fine = measured(4)
    assert "**Error: narrow-path.** +5V carries 4 A" in redo
    assert "+5V carries" not in fine
