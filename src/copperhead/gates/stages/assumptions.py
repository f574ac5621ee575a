"""What a project's own files say is assumed or unverified."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from copperhead.errors import CopperheadError
from copperhead.project.loading.intent import read_intent
from copperhead.project.loading.statement import load_statement
from copperhead.project.project import Project
from copperhead.project.state.budgets import read_budgets

_DOCUMENTS = ("SPEC.md", "SUBSYSTEMS.md", "DECISIONS.md", "BOM.md", "PINOUT.md", "LAYOUT.md")


def find_assumptions(project: Project) -> Iterator[str]:
    """Finds what is marked ASSUMED or UNVERIFIED, but for the BOM's part numbers, which get one remark."""
    for name in _DOCUMENTS:
        marks = "ASSUMED" if name == "BOM.md" else "ASSUMED|UNVERIFIED"
        with suppress(CopperheadError):
            for number, line in enumerate((project.read_doc(name) or "").splitlines(), 1):
                if re.search(marks, line):
                    cells = (cell.strip() for cell in line.lstrip("-*# ").split("|"))
                    yield f"{name} line {number}: {', '.join(filter(None, cells))}"
    with suppress(CopperheadError):
        yield from (
            f"The budget {found.name} is assumed."
            for found in read_budgets(project)
            if "ASSUMED" in found.source
        )
    with suppress(CopperheadError):
        for symbol in read_intent(project).symbols:
            yield f"The symbol {symbol.name} is defined in the intent, and its pins are UNVERIFIED."
    with suppress(CopperheadError):
        for ref, facts in load_statement(project).facts.items():
            yield f"The facts of {ref} are as its author states them ({facts.source or 'with no source'})."
