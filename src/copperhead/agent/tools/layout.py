"""The one way for an author to change the board."""

from __future__ import annotations

from typing import Annotated, Any

from copperhead.agent.tools.tool import Answer, Arguments, MayBeText, ToolContext, tool
from copperhead.errors import CopperheadError
from copperhead.project.state.board_record import is_untouched
from copperhead.project.storage import files

REPAIR = (
    "The board is never edited. Change the layout constraints (more room, four layers, a part on the back) "
    "or, for a wrong footprint, the schematic; then call draft_pcb again. Its `afresh` stands for `--force`."
)


class DraftPcb(Arguments):
    constraints: Annotated[dict[str, Any] | None, MayBeText] = None
    """The whole of layout.intent.json, such as {version: 1, size: [50, 40], layers: 2, edges: {J1: left}}.
    It replaces the saved one."""
    wishes: Annotated[dict[str, Any] | None, MayBeText] = None
    """Another name for `constraints`."""
    afresh: bool = False
    """Place everything anew, as after a large change to the circuit. Refused once a person has edited the
    board."""
    sync_only: bool = False
    """Only bring parts and nets in line with the schematic, for a person who routes. Nothing is routed or
    poured."""
    dry_run: bool = False
    """Say what would change, and write nothing."""


@tool
def draft_pcb(context: ToolContext, arguments: DraftPcb) -> Answer:
    """Make or update the board from the schematic and the layout constraints: place, route, pour and run
    DRC. It also writes the measured part of `## Draft quality` in LAYOUT.md. A fault changes no file."""
    from copperhead.board.job import Scope
    from copperhead.operations.board import draft as operation

    project, text = context.project, None
    if arguments.afresh and project.board.exists() and not is_untouched(project):
        raise CopperheadError(
            "A person has worked on this board, so only they may start it afresh. Call draft_pcb without "
            "`afresh`, and say in LAYOUT.md what they should move."
        )
    if (given := arguments.wishes if arguments.constraints is None else arguments.constraints) is not None:
        text = files.format_intent(given)
    report = operation.draft_pcb(
        project,
        force=arguments.afresh,
        constraints_text=text,
        scope=Scope.SYNC if arguments.sync_only else Scope.ALL,
        dry_run=arguments.dry_run,
    )
    sound = arguments.sync_only or (report.ok and report.physics.ok)
    return Answer(report.as_text() if sound else f"{report.as_text()}\n{REPAIR}", wrote=not arguments.dry_run)
