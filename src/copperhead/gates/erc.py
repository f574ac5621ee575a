"""KiCad's electrical rule check, and the faults that it cannot see."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from copperhead.gates import readings
from copperhead.gates.result import Finding, GateResult, attempt, from_violation, with_waivers
from copperhead.kicad.sheets import Sheet
from copperhead.project.project import Project


def erc(project: Project) -> GateResult:
    def judge() -> list[Finding]:
        report = readings.erc(project.schematic)
        sheets = readings.sheets(project.schematic)
        known = {part.ref for sheet in sheets for part in sheet.parts}
        found = [from_violation("erc", each, each.mentioned(known)) for each in report.violations]
        return with_waivers(project, [*_annotation(sheets), *found])

    return attempt("ERC", judge)


def _annotation(sheets: list[Sheet]) -> Iterator[Finding]:
    """kicad-cli's ERC passes these, and its netlist then takes the parts for one."""
    units = Counter((part.ref, part.unit) for sheet in sheets for part in sheet.parts)
    for (ref, _), count in units.items():
        if ref.endswith("?"):
            yield Finding(
                "unannotated", f"{ref} has no number. Annotate the schematic in KiCad.", refs=(ref,)
            )
        elif count > 1:
            detail = f"{count} parts are called {ref}. Give each its own name."
            yield Finding("duplicate_reference", detail, refs=(ref,))
