"""What the benchmarks share: the cases, a scratch copy of each, and commands run as a user runs them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from copperhead.kicad.install import find_demos_folder

EXAMPLES = {each.name: each for each in sorted(Path(str(files("copperhead") / "examples")).glob("*/"))}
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
CATALOGUE = os.environ.get("COPPERHEAD_BENCHMARK_CATALOGUE", "")  # JLCPCB's export, by its full path


class Failed(Exception):
    """A command gave no result to measure."""


class Row(NamedTuple):
    cells: list[object]
    holds: bool  # whether the case meets its benchmark's conditions


class Cost(NamedTuple):
    cpu: float  # seconds, of the process and all that it started
    megabytes: float  # the peak of the largest of them
    wall: float  # seconds

    def __str__(self) -> str:
        return f"{self.cpu:.1f} s, {self.megabytes:.0f} MB"


def copy_case(case: str, scratch: Path) -> Path:
    """Copies an example or a demo into `scratch`, and gives the path of its root sheet."""
    if case not in EXAMPLES:
        return copy_demo(f"{DEMOS[case]}.kicad_sch", scratch / case)
    sheet = read_json(EXAMPLES[case] / ".copperhead/config.json")["schematic"]
    return Path(shutil.copytree(EXAMPLES[case], scratch / case), sheet)


def copy_demo(file: str, target: Path) -> Path:
    """Copies the folder of a demo's file, and gives that file's new path."""
    if not (folder := find_demos_folder()):
        raise Failed("KiCad's demos are not installed. On Debian, install kicad-demos.")
    return Path(shutil.copytree((folder / file).parent, target), Path(file).name)


def read_json(path: Path) -> dict:
    return json.loads(path.read_bytes())


def run_measured(folder: Path, *command: object) -> tuple[str, str, Cost]:
    """Runs a command, and gives its output, its errors and its cost."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.monotonic()
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        megabytes = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
        cost = Cost(usage.ru_utime + usage.ru_stime, megabytes, time.monotonic() - start)
        return output.read(), errors.read(), cost


def run_copperhead(folder: Path, *words: str) -> tuple[dict, Cost]:
    """Gives a command's JSON answer. A design that falls short is one; a refusal or a crash is not."""
    output, errors, cost = run_measured(folder, sys.executable, "-m", "copperhead", "--json", *words)
    answer = json.loads(output) if output else {"error": errors[-1500:]}
    if "error" in answer:
        raise Failed(f"`copperhead {' '.join(words)}`: {answer['error']}")
    return answer, cost
