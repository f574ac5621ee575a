"""Takes each shipped block through every gate: at its defaults with a board, and at its corners without."""

import json
import sys
from pathlib import Path

from measuring import Row, run_copperhead

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from copperhead.design.blocks.shelf import list_shipped

CASES = list_shipped()
COLUMNS = ["parameter sets", "expectations met", "errors", "warnings", "open", "draft pcb"]


def measure(case: str, scratch: Path) -> Row:
    """Holds if `check` passes each time, with every expectation met and no connection open."""
    from support.block_rigs import build_rig, list_corners  # here, to keep the parent process small

    folders = [
        _draft_schematic(scratch / str(number), build_rig(case, corner))
        for number, corner in enumerate(list_corners(case))
    ]
    board, cost = run_copperhead(folders[0], "draft", "pcb")
    reports = [run_copperhead(folder, "check")[0] for folder in folders]
    gates = [gate for report in reports for gate in report.values() if isinstance(gate, dict)]
    findings = [finding for gate in gates for finding in gate.get("findings", [])]
    errors, warnings = (
        sorted({each["kind"] for each in findings if each["severity"] == severity})
        for severity in ("error", "warning")
    )
    met = [each["kind"] == "met" for report in reports for each in report["simulation"]["findings"]]
    cells = [len(folders), f"{sum(met)} of {len(met)}", ", ".join(errors) or 0, ", ".join(warnings) or 0]
    holds = all(report["ok"] for report in reports) and all(met) and not (errors or board["open"])
    return Row([*cells, len(board["open"]), cost], holds)


def _draft_schematic(folder: Path, intent: dict) -> Path:
    (folder / ".copperhead").mkdir(parents=True)
    config = {"schematic": "board.kicad_sch", "board": "board.kicad_pcb"}
    (folder / ".copperhead/config.json").write_text(json.dumps(config), encoding="utf-8")
    (folder / "schematic.intent.json").write_text(json.dumps(intent), encoding="utf-8")
    run_copperhead(folder, "draft", "schematic")
    run_copperhead(folder, "sync")
    return folder
