"""Adopts, imports and redraws KiCad's demo projects: `python benchmarks/adoption.py [NAME...]`.

Each line tells whether `check` passes after `init`, whether it fails on a planted fault, and whether the
redrawn netlist is the original's. The exit status is 1 if any of these does not hold.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from copperhead.kicad import cli
from copperhead.kicad.install import demos_folder

DEMOS = {
    "ecc83": "ecc83/ecc83-pp",
    "sonde": "sonde xilinx/sonde xilinx",
    "interf-u": "interf_u/interf_u",
    "carte-test": "test_xil_95108/carte_test",
    "pic-programmer": "pic_programmer/pic_programmer",
    "complex-hierarchy": "complex_hierarchy/complex_hierarchy",
    "feather": "royalblue54L_feather/RoyalBlue54L-Feather",
    "stickhub": "stickhub/StickHub",
    "mixer": "multichannel/multichannel_mixer",
    "tiny-tapeout": "tiny_tapeout/tinytapeout-demo",
    "coldfire": "kit-dev-coldfire-xilinx_5213/kit-dev-coldfire-xilinx_5213",
    "video": "video/video",
    "vme-wren": "vme-wren/vme-wren",
}


def run(folder, *words):
    command = [sys.executable, "-m", "copperhead", "--repo", folder, "--json", *words]
    answer = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if "error" in answer:
        print(f"  {' '.join(words)}: {answer['error']}")
    return answer


def circuit(root):
    netlist = cli.netlist(root)
    parts = {ref: (p.value, p.footprint, p.dnp, p.in_bom, p.on_board) for ref, p in netlist.parts.items()}
    return parts, {frozenset(map(str, net.pins)) for net in netlist.nets if len(net.pins) > 1}


def finds_a_lifted_part(folder, board):
    """Moves the first resistor off its tracks, which only DRC can notice."""
    text = board.read_text(encoding="utf-8")
    start = text.rindex("(footprint ", 0, re.search(r'(?:"Reference"|reference) "R\d', text).start())
    moved = re.sub(r"\(at ([-\d.]+)", lambda at: f"(at {float(at[1]) + 3:.4f}", text[start:], count=1)
    board.write_text(text[:start] + moved, encoding="utf-8")
    found = not run(folder, "check")["ok"]
    board.write_text(text, encoding="utf-8")
    return found


def measure(name, folder):
    source = demos_folder() / f"{DEMOS[name]}.kicad_sch"
    shutil.copytree(source.parent, folder)
    root, started = folder / source.name, time.monotonic()
    original = circuit(root)
    baseline = run(folder, "init", root.name).get("baseline")
    took = time.monotonic() - started
    holds = {"passes": run(folder, "check")["ok"]}
    holds["finds the fault"] = finds_a_lifted_part(folder, root.with_suffix(".kicad_pcb"))
    redrawn = run(folder, "import")["ok"] and "error" not in run(folder, "draft", "schematic", "--force")
    holds["same netlist"] = redrawn and circuit(root) == original
    verdicts = ", ".join(f"{what}: {'yes' if held else 'NO'}" for what, held in holds.items())
    print(
        f"{name:<18}{len(original[0]):>5} parts, baseline {baseline}, init {took:.0f} s, {verdicts}",
        flush=True,
    )
    return all(holds.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(name, Path(scratch, name)) for name in sys.argv[1:] or DEMOS]
    sys.exit(not all(results))
