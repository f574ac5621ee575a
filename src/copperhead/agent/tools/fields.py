"""Changes fields on a sheet that a person drew."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from copperhead.agent.tools.inspection import require_schematic
from copperhead.agent.tools.tool import Answer, Arguments, MayBeText, ToolContext, tool
from copperhead.design.changes import list_changes
from copperhead.errors import CopperheadError
from copperhead.gates.schematic.freshness import is_shared
from copperhead.operations.schematic import set_fields as operation
from copperhead.operations.schematic.patching import catch_up_with_sheets
from copperhead.project.loading import kicad_cache
from copperhead.words import indent, join_list


class SetFields(Arguments):
    refs: list[str] = Field(min_length=1)
    """The parts, such as ["R1", "R2"]. Each gets all of the fields."""
    fields: Annotated[dict[str, str], Field(min_length=1), MayBeText]
    """New texts by name, such as {"Value": "4k7", "Footprint": "Resistor_SMD:R_0603_1608Metric",
    "MPN": ""}. An empty text clears a field, and a new field is hidden."""


@tool
def set_fields(context: ToolContext, arguments: SetFields) -> Answer:
    """Change the value, footprint or other fields of parts on a sheet that a person drew, and their cells
    in BOM.md. Nothing else on the sheet changes. To add, remove or rewire a part, use draft_schematic."""
    project = context.project
    before = kicad_cache.get_netlist(require_schematic(context))
    if not (written := operation.set_fields(project, arguments.refs, arguments.fields)):
        return Answer("The parts have these fields already.")
    lines = [
        f"Wrote {join_list([*map(project.relative, written)])}.",
        *indent(list_changes(before, kicad_cache.get_netlist(project.schematic))),
    ]
    try:
        if is_shared(project):
            catch_up_with_sheets(project)
    except CopperheadError as error:
        lines.append(f"{project.relative(project.intent)} could not follow: {error}")
    return Answer("\n".join(lines), wrote=True)
