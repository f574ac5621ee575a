"""What holds for every valid intent, tried on random ones."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.drawings import draw, draw_project, sheet_texts
from support.random_circuits import random_intent, shuffled

PRINT_SHEETS = """
import json, sys
from support.drawings import sheet_texts
print(json.dumps([sheet_texts(intent) for intent in json.load(sys.stdin)]))
"""


@pytest.mark.parametrize("seed", range(6))
def test_kicad_reads_the_intended_circuit_and_blames_nothing_on_the_drawing(tmp_path, seed):
    drawing = draw_project(tmp_path, random_intent(seed, most_pieces=3))
    assert drawing.erc_findings_of_the_drawing() == []


@pytest.mark.parametrize("seed", range(100, 120))
def test_every_unit_and_wire_lies_legibly_in_its_groups_box(tmp_path, seed):
    drawing = draw(tmp_path, random_intent(seed, most_pieces=3))
    assert drawing.legibility_errors() == []
    assert drawing.misplaced_units() == []
    assert drawing.wires_out_of_their_box() == []


@pytest.mark.parametrize("seed", range(200, 205))
def test_the_order_of_parts_nets_and_pins_changes_no_byte(seed):
    intent = random_intent(seed, most_pieces=2)
    assert shuffled(intent, seed) != intent
    assert sheet_texts(shuffled(intent, seed)) == sheet_texts(intent)


def test_pythons_hash_seed_changes_no_byte():
    intents = [random_intent(seed, most_pieces=3) for seed in range(300, 304)]
    other_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    printed = subprocess.run(
        [sys.executable, "-c", PRINT_SHEETS],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"PYTHONHASHSEED": other_seed},
        input=json.dumps(intents),
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert json.loads(printed) == list(map(sheet_texts, intents))
