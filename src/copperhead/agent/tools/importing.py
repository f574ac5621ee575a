"""The way for an author to catch up with what a person changed in KiCad."""

from __future__ import annotations

from copperhead.agent.tools.tool import Answer, Arguments, ToolContext, tool
from copperhead.errors import CopperheadError
from copperhead.operations.schematic import take_in


@tool
def update_intent(context: ToolContext, arguments: Arguments) -> Answer:
    """Take the circuit changes that a person made in KiCad into the intent, which keeps its groups, hints,
    conditions and own changes. No sheet changes. Use it when freshness reports a hand edit."""
    try:
        report = take_in.update_intent(context.project)
    except take_in.SheetsChangedError as error:
        raise CopperheadError(f"{error} That choice is a person's: stop here, and say so.") from None
    return Answer(report.as_text(), wrote=bool(report.written))
