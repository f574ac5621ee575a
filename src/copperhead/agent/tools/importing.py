"""The ways for an author to take up what a person made in KiCad."""

from __future__ import annotations

from pydantic import Field

from copperhead.agent.tools.tool import Answer, Arguments, ToolContext, tool
from copperhead.errors import CopperheadError
from copperhead.operations import save_block as saving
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


class SaveBlock(Arguments):
    group: str = Field(min_length=1)
    """One of the design's groups."""
    replace: bool = False
    """True replaces the block of that name."""


@tool
def save_block(context: ToolContext, arguments: SaveBlock) -> Answer:
    """Save a group as blocks/GROUP.block.json, with the layout that it has on the board. Each instance of
    that block then gets the same parts, places and copper."""
    saved = saving.save_block(context.project, arguments.group, force=arguments.replace)
    return Answer(saved.as_text(), wrote=bool(saved.written))
