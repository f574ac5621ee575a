"""What an author leaves for later stages and later readers: limits and decisions."""

from __future__ import annotations

from datetime import date

from pydantic import Field

from copperhead.agent.tools.tool import CHANGE, Answer, Arguments, ToolContext, tool
from copperhead.errors import CopperheadError
from copperhead.project.state import budgets

# Before the schematic nothing is measured against a limit, so an author may still correct one.
_STAGES_THAT_SET_LIMITS = ("spec-seed", "architecture", "part-selection")


class RecordConstraint(Arguments):
    name: str = Field(min_length=1)
    """With its unit, such as sleep_current_uA or board.width_mm."""
    min: float | None = None
    max: float | None = None
    value: float | str | None = None
    forbidden: list[str] | None = None
    source: str
    """Where the limit comes from, such as "the brief" or "ASSUMED"."""
    affects: list[str] = Field([])
    """The subsystems, parts or stages that have to respect it."""


@tool
def record_constraint(context: ToolContext, arguments: RecordConstraint) -> Answer:
    """Record a budget: a hard limit of the design, which later stages are shown and the checks hold it to."""
    entry = arguments.model_dump(exclude={"name"}, exclude_none=True)
    if entry.keys() <= {"source", "affects"}:
        raise CopperheadError("A budget needs a min, a max, a value or a forbidden list. Give one.")
    recorded = {budget.name for budget in budgets.read_budgets(context.project)}
    if arguments.name in recorded and context.stage not in _STAGES_THAT_SET_LIMITS:
        raise CopperheadError(
            f"{arguments.name} is recorded already, and at this stage only a person may change it. "
            "Meet it, or say why it cannot be met. If the user asks for another figure, tell them to change "
            "it in .copperhead/constraints.json."
        )
    budgets.record_budget(context.project, arguments.name, entry)
    return Answer(f"Recorded {arguments.name}.", wrote=True)


class RecordDecision(Arguments):
    decision: str = Field(min_length=1)
    """What was chosen, in one line."""
    rationale: str = Field(min_length=1)
    """Why, and what was rejected."""
    affects: str = ""
    """The parts, nets or subsystems concerned."""


@tool
def record_decision(context: ToolContext, arguments: RecordDecision) -> Answer:
    """Add a choice to DECISIONS.md. Use it where a later reader would ask why."""
    project = context.project
    decision, rationale, affects = (
        " ".join(text.split()) for text in (arguments.decision, arguments.rationale, arguments.affects)
    )
    log = project.read_doc("DECISIONS.md") or "# Decisions\n"
    entry = f"## {decision}\n\n{rationale}\n"
    if entry not in log:
        during = "A change" if context.stage == CHANGE else f"Stage {context.stage}"
        footer = f"{during}, {date.today()}." + (f" Affects: {affects}" if affects else "")
        project.write(project.doc("DECISIONS.md"), f"{log.rstrip()}\n\n{entry}\n{footer}\n")
    return Answer("Recorded in DECISIONS.md.", wrote=True)
