"""Takes the tracks and vias off KiCad's demo boards, routes them again, and compares the two.

Usage: python benchmarks/routing.py [NAME ...]   (default: all of DEMOS)
Prints the table of docs/routing.md. Exits with 1 if KiCad's DRC finds an error that the bare board lacks.
"""

import json
import math
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from copperhead.board.connectivity import open_connections
from copperhead.board.routing.router import route
from copperhead.kicad import cli
from copperhead.kicad.board_items import Board
from copperhead.kicad.board_reading import read_board_with_text
from copperhead.kicad.board_rules import rules_of
from copperhead.kicad.board_writing import revised_text
from copperhead.kicad.install import demos_folder

DEMOS = {
    "ecc83": "ecc83/ecc83-pp",
    "sonde xilinx": "sonde xilinx/sonde xilinx",
    "complex_hierarchy": "complex_hierarchy/complex_hierarchy",
    "pic_programmer": "pic_programmer/pic_programmer",
    "carte_test": "test_xil_95108/carte_test",
    "interf_u": "interf_u/interf_u",
    "multichannel": "multichannel/multichannel_mixer",
    "stickhub": "stickhub/StickHub",
    "coldfire": "kit-dev-coldfire-xilinx_5213/kit-dev-coldfire-xilinx_5213",
}


def checked(demo: Path, text: str) -> tuple[set[tuple[str, ...]], int]:
    """The errors of that board under the demo's rules, and the number of its open connections."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, demo.name)
        copy.write_text(text, encoding="utf-8")
        shutil.copy(demo.with_suffix(".kicad_pro"), scratch)
        report = cli.drc(copy, parity=False)
    errors = (found for found in report.violations if found.severity == "error")
    return {(one.type, *sorted(item.uuid for item in one.items)) for one in errors}, len(report.unconnected)


def metres(board: Board) -> str:
    return f"{sum(math.dist(track.start, track.end) for track in board.tracks) / 1000:.2f}"


def compare(name: str, demo: Path) -> int:
    persons, text = read_board_with_text(demo)
    rules = rules_of(json.loads(demo.with_suffix(".kicad_pro").read_bytes()), {p.net for p in persons.pads})
    zones = tuple(replace(zone, fills=()) for zone in persons.zones)
    bare = replace(persons, tracks=(), vias=(), zones=zones)
    start = time.process_time()
    routed = route(bare, rules)
    seconds = time.process_time() - start
    errors, left_open = checked(demo, revised_text(routed, persons.source, text))
    errors -= checked(demo, revised_text(bare, persons.source, text))[0]
    print(
        f"| {name} | {len(bare.copper_layers)} | {len(open_connections(bare))} | {left_open} | {len(errors)} "
        f"| {metres(routed)} / {metres(persons)} | {len(routed.vias)} / {len(persons.vias)} "
        f"| {seconds:.0f} |",
        flush=True,
    )
    return len(errors)


def main() -> int:
    folder = demos_folder() or sys.exit("KiCad's demos are not installed.")
    print("| board | layers | connections | open | new errors | track, m | vias | CPU s |")
    print("|---" * 8 + "|")
    errors = sum(compare(name, folder / f"{DEMOS[name]}.kicad_pcb") for name in sys.argv[1:] or DEMOS)
    return int(errors > 0)


if __name__ == "__main__":
    sys.exit(main())
