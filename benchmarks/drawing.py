"""Drafts each example, and redraws each demo from its `import`. Our scorer judges ours and the person's."""

from pathlib import Path

from measuring import DEMOS, EXAMPLES, Row, copy_case, run_copperhead, run_measured

from copperhead.kicad.install import find_command

CASES = [*EXAMPLES, *DEMOS]
COLUMNS = ["parts", "score", "wired, %", "crossings per part", "collisions", "draft", "times ERC"]

_COLLISIONS = ("symbol-overlap", "text-collision", "wire-through-symbol")


def measure(case: str, scratch: Path) -> Row:
    """Holds if our drawing has no error of legibility. The draft itself proves the netlist."""
    root = copy_case(case, scratch)
    folder, roots = root.parent, [root]
    if case in DEMOS:
        roots.append(copy_case(case, scratch / "original"))
        root.with_suffix(".kicad_pcb").unlink()  # so that `init` runs no DRC
        run_copperhead(folder, "init", root.name)
        run_copperhead(folder, "import")
    report, draft = run_copperhead(folder, "draft", "schematic", "--force")
    *_, erc = run_measured(folder, *find_command(), "sch", "erc", "-o", scratch / "erc.txt", root)

    from copperhead.legibility.check import assess  # late, to keep it out of the memory measured above

    judged = [assess(each) for each in roots]
    figures = (" / ".join(pair) for pair in zip(*map(_figures, judged), strict=True))
    parts = len({ref for group in report["groups"] for ref in group["parts"]})
    return Row([parts, *figures, draft, f"{draft.cpu / erc.cpu:.1f}"], holds=not judged[0].counts["error"])


def _figures(assessment) -> list[str]:
    """The score is taken before its cap, which a person's sheet would meet for want of group boxes alone."""
    raw = {metric.name: metric.raw for metric in assessment.score.metrics}
    collisions = sum(assessment.by_kind["error"].get(kind, 0) for kind in _COLLISIONS)
    wired, crossings = 100 * raw["wired-parts"], raw["crossings"]
    return [f"{assessment.score.uncapped:.0f}", f"{wired:.0f}", f"{crossings:.2f}", str(collisions)]
