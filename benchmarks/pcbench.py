"""Routes other people's boards again, as `routing` does with KiCad's demos.

COPPERHEAD_BENCHMARK_BOARDS names a folder with a folder for each, holding `board.kicad_pcb` and its project.
"""

import os
import shutil
from pathlib import Path

import routing
from measuring import Row

_FOLDER = os.environ.get("COPPERHEAD_BENCHMARK_BOARDS")

CASES = sorted(path.parent.name for path in Path(_FOLDER).glob("*/board.kicad_pcb")) if _FOLDER else []
COLUMNS = routing.COLUMNS


def measure(case: str, scratch: Path) -> Row:
    return routing.reroute(Path(shutil.copytree(Path(_FOLDER, case), scratch / case), "board.kicad_pcb"))
