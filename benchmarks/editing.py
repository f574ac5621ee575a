"""Sets the time of four changes to a person's sheets beside that of drawing the same intent anew."""

import json
import shutil
from collections import Counter
from pathlib import Path

from measuring import Row, read_json, run_copperhead

from copperhead.kicad.install import find_demos_folder
from copperhead.kicad.schematic.reader import load_sheets

CASES = {
    "coldfire": "kit-dev-coldfire-xilinx_5213/kit-dev-coldfire-xilinx_5213",
    "video": "video/video",
    "tiny-tapeout": "tiny_tapeout/tinytapeout-demo",
    "vme-wren": "vme-wren/vme-wren",
}
COLUMNS = ["parts", "edit, s", "whole draft, s", "lines changed"]


def measure(case: str, scratch: Path) -> Row:
    """Holds if the edit takes no longer than the draft, by the clock on the wall."""
    root = find_demos_folder() / f"{CASES[case]}.kicad_sch"
    folder = shutil.copytree(root.parent, scratch / "project", ignore=shutil.ignore_patterns("*.kicad_pcb"))
    run_copperhead(folder, "import", root.name)
    intent = read_json(folder / "schematic.intent.json")
    parts, before = len(intent["parts"]), read_lines(folder)
    change(intent, read_single_groups(intent, folder))
    (folder / "schematic.intent.json").write_text(json.dumps(intent), encoding="utf-8")
    _, edit = run_copperhead(folder, "draft", "schematic")
    lost = (before - read_lines(folder)).total()
    _, draft = run_copperhead(folder, "draft", "schematic", "--force")
    return Row([parts, round(edit.wall, 1), round(draft.wall, 1), lost], holds=edit.wall <= draft.wall)


def read_lines(folder: Path) -> Counter:
    return Counter(line for path in folder.glob("*.kicad_sch") for line in path.read_bytes().splitlines())


def read_single_groups(intent: dict, folder: Path) -> dict[str, str]:
    """Gives the group of each part whose sheet is used once."""
    sheets = load_sheets(folder / read_json(folder / ".copperhead/config.json")["schematic"])
    uses = Counter(sheet.file for sheet in sheets)
    single = {part.ref for sheet in sheets if uses[sheet.file] == 1 for part in sheet.parts}
    return {part["ref"]: part["group"] for part in intent["parts"] if part["ref"] in single}


def change(intent: dict, groups: dict[str, str]) -> None:
    """Moves a resistor's pin to a new LED and resistor, changes its value, and removes a capacitor."""
    nets = intent["nets"]
    ground = max(nets, key=lambda net: len(net["pins"]))
    signals = [net for net in nets if "kind" not in net and len(net["pins"]) > 2]
    net, pin = next((n, p) for n in signals for p in n["pins"] if p[0] == "R" and p.split(".")[0] in groups)
    ref = pin.split(".")[0]
    next(part for part in intent["parts"] if part["ref"] == ref)["value"] = "4k7"
    for new, lib_id in (("R9000", "Device:R"), ("D9000", "Device:LED")):
        intent["parts"].append({"ref": new, "libId": lib_id, "value": "new", "group": groups[ref]})
    net["pins"].remove(pin)
    nets += [{"pins": [pin, "R9000.1"]}, {"pins": ["R9000.2", "D9000.2"]}]
    ground["pins"].append("D9000.1")
    large = Counter(pin.split(".")[0] for net in nets if len(net["pins"]) > 4 for pin in net["pins"])
    gone = next(ref for ref in groups if ref[0] == "C" and large[ref] == 2)
    intent["parts"] = [part for part in intent["parts"] if part["ref"] != gone]
    for net in nets:
        net["pins"] = [pin for pin in net["pins"] if pin.split(".")[0] != gone]
