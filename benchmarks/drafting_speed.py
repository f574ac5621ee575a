"""Times `copperhead draft schematic` as a whole process, beside `kicad-cli sch erc` on its result.

Usage: python benchmarks/drafting_speed.py [PROJECT_FOLDER ...]   (default: the packaged examples)
The aim is at most four times as long as ERC. Exits with 1 if a project misses it.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

MOST_TIMES_ERC = 4
RUNS = 2  # the best counts: the first run also fills caches


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """The least seconds, and the megabytes of the largest process."""
    results = []
    for _ in range(RUNS):
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(command)} failed in a copy of {folder.name}")
        results.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(results)


def main() -> int:
    examples = Path(str(files("copperhead") / "examples"))
    projects = [Path(each) for each in sys.argv[1:]] or sorted(examples.glob("*/"))
    print(f"{'project':22}{'parts':>6}{'draft s':>9}{'ERC s':>7}{'ratio':>7}{'MB':>6}")
    ratios = []
    for project in projects:
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(shutil.copytree(project, Path(scratch, project.name)))
            parts = len(json.loads((copy / "schematic.intent.json").read_bytes())["parts"])
            root = json.loads((copy / ".copperhead/config.json").read_bytes())["schematic"]
            seconds, megabytes = measure([sys.executable, "-m", "copperhead", "draft", "schematic"], copy)
            erc, _ = measure(["kicad-cli", "sch", "erc", "-o", "erc.txt", root], copy)
        ratios.append(seconds / erc)
        print(
            f"{project.name:22}{parts:6}{seconds:9.1f}{erc:7.1f}{ratios[-1]:7.1f}{megabytes:6.0f}", flush=True
        )
    return int(max(ratios) > MOST_TIMES_ERC)


if __name__ == "__main__":
    sys.exit(main())
