"""Takes the numbers off an example's chip resistors and capacitors, and lets `parts pick` find others.

It needs the real catalogue that COPPERHEAD_BENCHMARK_CATALOGUE names, and has no cases without it.
"""

import os
import re
from pathlib import Path

from measuring import CATALOGUE, EXAMPLES, Row, copy_case, run_copperhead

from copperhead.parts.catalogue import FOLDER_VARIABLE

CASES = list(EXAMPLES) if CATALOGUE else []
COLUMNS = ["chip resistors and capacitors", "numbered", "basic", "faults", "parts pick"]

_CHIP_ROW = re.compile(r"^(\| ([^|]+) \|[^|]+\| \w+_SMD:[RC]_\d{4}_[^|]+\|).*", re.MULTILINE)


def measure(case: str, scratch: Path) -> Row:
    """Holds if each gets an LCSC number, and `check` finds no fault with a number or a rating."""
    folder = copy_case(case, scratch).parent
    bom = (folder / "docs/BOM.md").read_text(encoding="utf-8")
    chips = {ref for row in _CHIP_ROW.finditer(bom) for ref in row[2].split(", ")}
    blank = r"\1 UNVERIFIED |" + " |" * ("| LCSC |" in bom) + " To be picked. |"
    (folder / "docs/BOM.md").write_text(_CHIP_ROW.sub(blank, bom), encoding="utf-8")
    os.environ[FOLDER_VARIABLE] = str(scratch / "catalogues")
    run_copperhead(folder, "parts", "update", "--from", CATALOGUE)
    run_copperhead(folder, "draft", "schematic")
    answer, cost = run_copperhead(folder, "parts", "pick")
    classes = [part["class"] for part in answer["parts"] if part["ref"] in chips and part["lcsc"]]
    report, _ = run_copperhead(folder, "check")
    faults = sum(
        finding["severity"] in ("error", "warning") and not chips.isdisjoint(finding["refs"])
        for gate in ("parts", "design")
        for finding in report[gate]["findings"]
    )
    cells = [len(chips), len(classes), classes.count("basic"), faults, cost]
    return Row(cells, holds=len(classes) == len(chips) and not faults)
