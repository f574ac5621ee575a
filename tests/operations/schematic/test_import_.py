import json
import shutil
from uuid import NAMESPACE_OID, uuid5

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.demos import demo
from support.kicad_files import BODY, FONT, pin, symbol_text
from support.projects import edit, run, run_json, snapshot

from copperhead.design.analysis.net_names import find_name_fault
from copperhead.design.importing.nets import assign_unique_names
from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.netlist import Netlist, NetlistNet
from copperhead.kicad.pcb.reader import read_board
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project


def uuid(name):
    return str(uuid5(NAMESPACE_OID, name))


def chip(name, second):
    """Pin 1 is 7.62 mm left of the centre, and pin 2 as far right. Its supply pin is hidden."""
    supply = pin("3", 0, 0, name="VCC", type="power_in", hidden=True)
    text = symbol_text("Chip", BODY, pin("1", -7.62, 0), pin(second, 7.62, 0, 180), supply)
    text = text.replace('(number "1"', '(alternate "CLK" input line) (number "1"')
    return text.replace('"Chip"', f'"{name}"', 1).replace('"Chip_1_1"', f'"{name.split(":")[-1]}_1_1"')


def placed(name, y, left, right, marks="(in_bom yes) (on_board yes)", more=""):
    labels = [f"({text} (at {x} {y} 0) {FONT})" for text, x in ((left, 43.18), (right, 58.42))]
    return (
        f'(symbol (lib_id "Gone:Chip") (at 50.8 {y} 0) (unit 1) {marks} (uuid {uuid(name)})'
        f'(property "Reference" "U?" (id 0) (at 0 0 0)) (property "Value" "{name}" (id 1) (at 0 0 0)) {more})'
        + "".join(labels)
    )


def sheet(name, *items):
    symbols = chip("Gone:Chip", "2") + chip("Chip_1", "4")
    head = f'(version 20211123) (generator eeschema) (uuid {uuid(name)}) (paper "A4") (lib_symbols {symbols})'
    return f"(kicad_sch {head} {' '.join(items)})"


@pytest.fixture
def awkward(tmp_path):
    """As KiCad 6 saves it: one child used twice, and a library that is gone."""
    boxes = [
        f"(sheet (at {x} 100) (size 20 20) (uuid {uuid(name)})"
        f'(property "Sheet name" "{name}" (id 0) (at 0 0 0))'
        '(property "Sheet file" "child.kicad_sch" (id 1) (at 0 0 0)))'
        for name, x in (("Left", 50), ("Right", 100))
    ]
    paths = [("top",), *((side, part) for side in ("Left", "Right") for part in ("plain", "edited"))]
    references = "".join(
        f'(path "/{"/".join(map(uuid, path))}" (reference "U{number}") (unit 1) (value "{path[-1]}"))'
        for number, path in enumerate(paths, 1)
    )
    fields = '(property "MPN" "X-1" (id 4) (at 0 0 0)) (property "Tolerance" "1%" (id 5) (at 0 0 0))'
    clocked = f'{fields} (pin "1" (uuid {uuid("pin")}) (alternate "CLK"))'
    top = placed("top", 50.8, 'global_label "BUS"', 'label "SPARE"', "(in_bom no) (on_board no)", clocked)
    edited = placed("edited", 76.2, 'label "MID"', 'label "OUT"')
    child = [
        placed("plain", 50.8, 'global_label "BUS"', 'label "MID"'),
        edited.replace("(lib_id", '(lib_name "Chip_1") (lib_id'),
    ]
    (tmp_path / "main.kicad_sch").write_text(sheet("root", top, *boxes, f"(symbol_instances {references})"))
    (tmp_path / "child.kicad_sch").write_text(sheet("child", *child))
    return Project(tmp_path)


def circuit(root):
    netlist = kicad_cache.get_netlist(root)
    parts = {
        ref: (part.value, part.footprint, part.dnp, part.in_bom, part.on_board, part.fields.get("MPN"))
        for ref, part in netlist.parts.items()
    }
    return parts, {frozenset(map(str, net.pins)) for net in netlist.nets}


def test_an_awkward_hierarchy_is_redrawn_as_the_same_circuit(awkward):
    root, before = awkward.root / "main.kicad_sch", snapshot(awkward.root)
    original = circuit(root)
    awkward.write(awkward.doc("SUBSYSTEMS.md"), "# Subsystems\n\n## 1. Left\n\nMine.\n")
    status, report = run_json(awkward, "import")
    assert (status, report["groups"]) == (0, {"Main": ["U1"], "Left": ["U2", "U3"], "Right": ["U4", "U5"]})
    assert before.items() <= snapshot(awkward.root).items()
    assert awkward.read_doc("SUBSYSTEMS.md").count("Left") == 1

    assert run(awkward, "draft", "schematic", "--force").exit_code == 0
    assert circuit(root) == original
    netlist = kicad_cache.get_netlist(root)
    names = {net.local_name for net in netlist.nets}
    assert names == {"BUS", "VCC", "SPARE", "Left/MID", "Right/MID", "Left/OUT", "Right/OUT"}
    assert netlist.parts["U1"].fields["Tolerance"] == "1%"
    assert ("U1", "1", "CLK", "input", False) in netlist.net_at["U1", "1"].pins
    checked = run_json(awkward, "check")[1]
    assert [checked[gate]["status"] for gate in ("erc", "drift", "freshness")] == ["passed"] * 3


def test_an_intent_is_replaced_only_by_force_and_a_copy_is_kept(awkward):
    run(awkward, "import")
    first, library = awkward.intent.read_text(), (awkward.root / "imported.kicad_sym").read_text()
    edit(awkward.intent, "X-1", "X-2")
    assert "import --force" in run(awkward, "import").stderr
    assert "X-2" in awkward.intent.read_text()
    assert run(awkward, "import", "main.kicad_sch", "--force").exit_code == 0
    assert (awkward.intent.read_text(), (awkward.root / "imported.kicad_sym").read_text()) == (first, library)
    assert "X-2" in next(awkward.state_dir.glob("backups/*/*.json")).read_text()


def test_parts_that_share_a_reference_are_refused(awkward):
    edit(awkward.root / "main.kicad_sch", '"U5"', '"U4"')
    before = snapshot(awkward.root)
    assert "2 parts are called U4" in run(awkward, "import").stderr
    assert snapshot(awkward.root) == before


def test_a_field_cannot_take_the_place_of_a_parts_own_key(awkward):
    run(awkward, "import")
    edit(awkward.intent, '"Tolerance"', '"Value"')
    assert "is not free for a field" in run(awkward, "draft", "schematic", "--force").stderr


def test_a_redrawn_demo_keeps_its_board_and_the_links_to_it(tmp_path):
    source = demo("ecc83/ecc83-pp")
    project = Project(shutil.copytree(source.parent, tmp_path / "amplifier"))
    assert run(project, "init", source.name).exit_code == 0
    original, before = circuit(project.schematic), read_board(project.board)
    for words in (["import"], ["draft", "schematic", "--force"], ["draft", "pcb"], ["check"]):
        result = run(project, *words)
        assert result.exit_code == 0, result.output
    assert circuit(project.schematic) == original
    after = read_board(project.board)
    assert {(part.ref, part.fp_id, part.pose) for part in after.footprints} == {
        (part.ref, part.fp_id, part.pose) for part in before.footprints
    }
    assert {(one.start, one.end) for one in after.tracks} == {(one.start, one.end) for one in before.tracks}
    paths = {part.ref: part.paths for part in kicad_cli.export_board_netlist(project.schematic)}
    assert all(part.path in paths[part.ref] for part in after.footprints)


def test_a_large_sheet_stays_one_group(tmp_path):
    project = Project(shutil.copytree(demo("pic_programmer/pic_programmer").parent, tmp_path / "programmer"))
    run(project, "import")
    group = {part["ref"]: part["group"] for part in json.loads(project.intent.read_text("utf-8"))["parts"]}
    assert group["L1"] == group["D10"] == group["U4"] == "Main"
    assert group["U5"] == "pic sockets"


@given(
    st.sets(
        st.tuples(
            st.sampled_from(["", "/", "/A/", "/B/", "/A/B/", "/B/B/"]),
            st.sampled_from(["X", "X_", "B/X", "X{1}", "X_1_"]),
        )
    )
)
def test_each_net_gets_a_name_of_its_own_that_kicad_can_carry(labels):
    nets = {path + name: NetlistNet(path + name, (), name) for path, name in sorted(labels)}
    names = assign_unique_names(Netlist({}, tuple(nets.values())))
    assert len(set(names.values())) == len(nets)
    assert not any(map(find_name_fault, names.values()))
