"""Takes projects through all eight stages with no model, and measures `draft pcb` as a whole process.

Usage: python benchmarks/pipeline.py [PROJECT_FOLDER ...]   (default: the packaged examples)
The aim for `draft pcb` is at most 60 s and 1 GB. Exits with 1 if a project misses that, does not pass every
stage, or is changed by a second run. The first run after an install also compiles the board engine.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

MOST_SECONDS, MOST_MEGABYTES = 60, 1024


class Measured(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # of the largest process


def measure(folder: Path, *words: str) -> Measured:
    with tempfile.TemporaryFile("w+") as said:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "copperhead", *words], cwd=folder, stdout=said, stderr=said
        )
        _, status, usage = os.wait4(process.pid, 0)
        said.seek(0)
        if status:
            raise RuntimeError(f"`copperhead {' '.join(words)}` failed:\n{said.read()[-1500:]}")
    per_megabyte = 1024**2 if sys.platform == "darwin" else 1024
    return Measured(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte
    )


def git_state(folder: Path) -> list[bytes]:
    asked = (["rev-parse", "HEAD"], ["status", "--porcelain"])
    return [subprocess.check_output(["git", *words], cwd=folder) for words in asked]


def run(folder: Path) -> tuple[Measured, Measured, Measured]:
    """`create` as far as the schematic, `draft pcb`, and `create` for the rest."""
    before = measure(folder, "create", "--model", "none", "--until", "schematic")
    board = measure(folder, "draft", "pcb")
    after = measure(folder, "create", "--model", "none")
    state = git_state(folder)
    measure(folder, "create", "--model", "none")
    if git_state(folder) != state:
        raise RuntimeError("a second run changed the project")
    return before, board, after


def main() -> int:
    examples = Path(str(files("copperhead") / "examples"))
    projects = [Path(each).resolve() for each in sys.argv[1:]] or sorted(examples.glob("*/"))
    print(f"{'project':18}{'stages 1-4 s':>14}{'draft pcb s':>13}{'CPU s':>7}{'MB':>6}{'stages 6-8 s':>14}")
    missed = False
    for project in projects:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                before, board, after = run(Path(shutil.copytree(project, Path(scratch, project.name))))
            except RuntimeError as error:
                print(f"{project.name:18}{error}", flush=True)
                missed = True
                continue
        missed |= board.seconds > MOST_SECONDS or board.megabytes > MOST_MEGABYTES
        figures = f"{board.seconds:13.1f}{board.cpu:7.1f}{board.megabytes:6.0f}"
        print(f"{project.name:18}{before.seconds:14.1f}{figures}{after.seconds:14.1f}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
