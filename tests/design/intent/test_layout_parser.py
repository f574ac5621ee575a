import contextlib
import json
import re
from importlib.resources import files

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.stock_boards import HEADER, R0805, board, part

from copperhead.design.intent.layout_parser import LayoutIntentError, parse_constraints, write_json_schema
from copperhead.design.intent.layout_schema import LayoutIntent

SCHEMA = json.loads(write_json_schema())


@pytest.fixture(scope="module")
def parts():
    return board(part("J1", HEADER, (2, 9), "+5V GND"), part("C1", R0805, (9, 3), "GND /Power/EN"))


def faults_of(constraints, on):
    with pytest.raises(LayoutIntentError) as raised:
        parse_constraints(json.dumps(constraints), on)
    return str(raised.value)


def test_the_shipped_schema_is_current_and_takes_the_examples():
    package = files("copperhead")
    assert json.loads((package / "design/layout.schema.json").read_text()) == SCHEMA
    intents = [path for folder in (package / "examples").iterdir() for path in folder.glob("layout*.json")]
    assert len(intents) == 11
    for path in intents:
        jsonschema.validate(json.loads(path.read_bytes()), SCHEMA)


def test_all_faults_come_at_once_each_with_its_place(parts):
    constraints = {
        "size": "50x40",
        "layers": 3,
        "edge": {},
        "near": [{"part": "C1"}, {"part": "C1", "pin": "J1.7"}],
        "nets": {"5V": {"width": 1}, "GND": {"current": "2A"}, "EN": {"width": 1}},
        "faces": {"J9": "back"},
        "outline": {},
    }
    text = faults_of(constraints, parts)
    assert set(re.findall(r"^\d+\. (\S+):", text, re.MULTILINE)) == {
        *("size", "layers", "edge", "near[0].pin", "near[1].pin"),
        *("nets.5V", "nets.GND.current", "faces.J9", "outline"),
    }
    assert 'Did you mean "edges"?' in text
    assert "Did you mean +5V?" in text


@pytest.mark.parametrize(
    ("constraints", "words"),
    [
        ({"size": [20, 20], "outline": {"size": [30, 10]}}, '"size" allows 20 x 20 mm'),
        ({"outline": {"points": [[0, 0], [9, 9], [9, 0], [0, 9]]}}, "cross"),
        ({"sides": "front", "faces": {"C1": "back"}}, "allows only the front"),
        ({"size": [20, 20], "grids": [{"parts": ["C1", "J1"], "pitch": 25}]}, "spans 25 x 0 mm"),
        ({"size": [20, 20], "fixed": {"C1": {"at": [5, -5]}}}, "outside the board"),
        ({"fixed": {"C1": {"at": [5, 5]}}, "keepOuts": [{"at": [0, 0], "size": [9, 9]}]}, "in a keep-out"),
        (
            {"beside": [{"parts": ["C1"], "side": s, "of": ["J1"]} for s in ("left", "right")]},
            "opposite sides",
        ),
        ({"nets": {"GND": {"current": 50}}}, "the limit is 13 A"),
        ({"nets": {"GND": {"width": 50}}}, "the limit is 10 mm"),
    ],
)
def test_constraints_that_cannot_come_true_are_refused(parts, constraints, words):
    assert words in faults_of(constraints, parts)


def test_a_file_from_a_windows_editor_reads_like_a_clean_one(parts):
    typed = '\ufeff{"layers": "4",\r\n "edges": {"J1": "Left"}}\r\n'
    assert parse_constraints(typed, parts) == LayoutIntent(layers=4, edges={"J1": "left"})


KEYS = sorted({key for model in (SCHEMA, *SCHEMA["$defs"].values()) for key in model["properties"]})
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 2, -1.5, 1e9, "", "C1", "J1.1", "left", [3, 4]]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*KEYS, "C1"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(constraints=st.dictionaries(st.sampled_from(sorted(SCHEMA["properties"])), VALUES, max_size=4))
def test_any_json_gives_constraints_or_faults(parts, constraints):
    with contextlib.suppress(LayoutIntentError):
        assert isinstance(parse_constraints(json.dumps(constraints), parts), LayoutIntent)


@pytest.mark.parametrize("constraint", ['"size": [N, 4]', '"clearance": -N', '"nets": {"A": {"current": N}}'])
def test_a_number_of_400_digits_is_called_too_large(constraint):
    with pytest.raises(LayoutIntentError, match="far too large"):
        parse_constraints(f"{{{constraint.replace('N', '9' * 400)}}}")
