import json

import pytest

from copperhead.project.storage import files
from copperhead.project.storage.json_edit import rewrite_json

BEFORE = {"parts": [{"ref": "R1", "dnp": True}, {"ref": "Ω2"}], "pins": ["a", "b"], "one": ["x"], "gone": 1}
AFTER = {"parts": [{"ref": "R1"}, {"ref": "Ω2", "n": 1}, {"ref": "R3"}], "pins": ["b"], "one": ["x", "y"]}


@pytest.mark.parametrize(
    "style",
    [
        files.format_intent,
        files.format_json,
        json.dumps,
        lambda data: "\ufeff" + json.dumps(data, indent="\t").replace("\n", "\r\n"),
    ],
)
def test_a_change_is_written_in_the_files_own_style(style):
    assert rewrite_json(style(BEFORE), AFTER) == style(AFTER)


def test_what_is_unchanged_keeps_its_spelling():
    assert (
        rewrite_json('{"a" : 1e3,"b":[ ], "c": 1}', {"a": 1000.0, "b": [], "c": 2})
        == '{"a" : 1e3,"b":[ ], "c": 2}'
    )
