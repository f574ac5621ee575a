"""Four everyday changes on each of KiCad's demos. The largest, vme-wren, is left to the benchmark."""

import random
from collections import Counter

import pytest
from support.random_edits import get_ref, list_pins
from support.revisions import count_collisions, count_lost_lines, edit_demo, list_connections

from copperhead.kicad.sexpr import dump_line

DEMOS = [
    "complex_hierarchy/complex_hierarchy",
    "custom_pads_test/custom_pads_test",
    "ecc83/ecc83-pp",
    "flat_hierarchy/flat_hierarchy",
    "interf_u/interf_u",
    "kit-dev-coldfire-xilinx_5213/kit-dev-coldfire-xilinx_5213",
    "multichannel/multichannel_mixer",
    "pic_programmer/pic_programmer",
    "royalblue54L_feather/RoyalBlue54L-Feather",
    "simulation/sallen_key/sallen_key",
    "sonde xilinx/sonde xilinx",
    "stickhub/StickHub",
    "test_pads_inside_pads/test_pads_inside_pads",
    "test_xil_95108/carte_test",
    "tiny_tapeout/tinytapeout-demo",
    "video/video",
]


def list_symbols(editor):
    tops = {sheet.file: sheet.source for sheet in editor.sheets}.values()
    return Counter(dump_line(item) for top in tops for item in top.children("symbol"))


@pytest.mark.parametrize("name", DEMOS)
def test_four_changes_are_exact_clear_and_small(name, tmp_path):
    editor, chance = edit_demo(name, tmp_path), random.Random(name)
    collisions, symbols, before = count_collisions(editor), list_symbols(editor), editor.read()
    parts, refs = editor.netlist.parts, [part["ref"] for part in editor.intent["parts"]]
    ground = max(editor.intent["nets"], key=lambda net: (net.get("kind") == "ground", len(net["pins"])))
    signals = [pin for pin in list_pins(editor) or list_pins(editor, ("power",)) if pin not in ground["pins"]]

    def leaves_net_on_sheet(pin):
        """The last pin of a net on its sheet would rightly take the sheet's port along."""
        sheets = [parts[get_ref(each)].sheet for each in editor.net_of(pin)["pins"]]
        return len(sheets) > 2 and sheets.count(parts[get_ref(pin)].sheet) > 1

    moved = chance.choice([*filter(leaves_net_on_sheet, signals)] or signals)
    near = list_pins(editor, group=editor.part(get_ref(moved))["group"])
    target = chance.choice([pin for pin in near if pin not in editor.net_of(moved)["pins"]] or ground["pins"])
    changed = editor.twins(get_ref(target))
    for ref in changed:
        editor.part(ref)["value"] = "4k7"
    added = editor.add_led(moved, ground["pins"][0])
    editor.move(moved, target)
    warnings = editor.apply().warnings
    # A part that has to make way for the moved pin's label changes its own lines too.
    redrawn = [ref for warning in warnings if warning.kind == "redrawn" for ref in warning.refs]
    assert len(redrawn) <= 1
    assert count_lost_lines(before, editor.read()) < 20 * (1 + len(redrawn))

    pins = Counter(get_ref(pin) for net in editor.intent["nets"] for pin in net["pins"])
    others = [ref for ref in refs if ref not in changed]
    removed = editor.twins(chance.choice([ref for ref in others if pins[ref] == 2] or others))
    for ref in removed:
        editor.remove(ref)
    warnings += editor.apply().warnings

    parts, nets = list_connections(editor.netlist)
    assert nets >= {frozenset(net["pins"]) for net in editor.intent["nets"] if len(net["pins"]) > 1}
    assert parts.keys() == {*refs, *added} - {*removed}
    assert {parts[ref][0] for ref in changed} == {"4k7"}
    assert not [warning for warning in warnings if "box" not in warning.detail and not warning.refs]
    assert not count_collisions(editor) - collisions
    gone = [line for line in symbols - list_symbols(editor) if '(reference "#' not in line]
    assert all(any(f'(reference "{ref}")' in line for ref in removed + changed + redrawn) for line in gone)
