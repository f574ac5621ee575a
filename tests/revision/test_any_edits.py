"""Random edits, one after another: each is exact or refused whole, and all can be undone."""

import copy
import json
import random

import pytest
from support.projects import EXAMPLES
from support.random_edits import EDITS
from support.revisions import count_loose_ends, edit_demo, edit_draft, list_connections

from copperhead.operations.schematic.revise import RevisionRefusedError


def open_drafted(folder):
    return edit_draft(json.loads((EXAMPLES / "blinker-555/schematic.intent.json").read_text()), folder)


def open_hand_drawn(folder):
    return edit_demo("complex_hierarchy/complex_hierarchy", folder)


@pytest.mark.parametrize(("open_editor", "seed"), [(open_drafted, 1), (open_hand_drawn, 2)])
def test_edits_are_exact_or_refused_and_can_be_undone(open_editor, seed, tmp_path):
    editor, chance = open_editor(tmp_path), random.Random(seed)
    first, netlist, loose = copy.deepcopy(editor.intent), editor.netlist, count_loose_ends(editor)
    edits, drawn = chance.sample(EDITS, len(EDITS)), 0
    for batch in (edits[start : start + 2] for start in range(0, len(edits), 2)):
        intent, files = copy.deepcopy(editor.intent), editor.read()
        for edit in batch:
            edit(editor, chance)
        try:
            editor.apply()
        except RevisionRefusedError:
            assert editor.read() == files
            editor.intent = intent
            continue
        drawn += 1
        parts, nets = list_connections(editor.netlist)
        assert {ref: part[0] for ref, part in parts.items()} == {
            p["ref"]: p["value"] for p in editor.intent["parts"]
        }
        assert nets == {frozenset(net["pins"]) for net in editor.intent["nets"] if len(net["pins"]) > 1}
    assert drawn >= 5

    editor.intent = first
    editor.apply()
    assert list_connections(editor.netlist) == list_connections(netlist)
    assert {net.local_name for net in editor.netlist.nets} >= {
        net["name"] for net in first["nets"] if "/" not in net.get("name", "/")
    }
    assert not count_loose_ends(editor) - loose
