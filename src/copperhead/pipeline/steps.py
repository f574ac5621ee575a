"""The parts of a stage that need no author, and the parts that this version cannot do at all."""

from __future__ import annotations

from collections.abc import Callable

from copperhead.gates.freshness import State, standing
from copperhead.gates.stages import Unmet
from copperhead.operations.draft_schematic import draft_schematic
from copperhead.project.project import Project


def _draft_missing_schematic(project: Project) -> str | None:
    """A stale draft is left: replacing it is for its author to ask."""
    if not project.intent.exists() or standing(project).state not in (State.MISSING, State.BLANK):
        return None
    return f"Drafted {draft_schematic(project).schematic} from {project.relative(project.intent)}."


# What `create` does for a stage when it has no model. A step says what it did, or None if it did nothing.
AUTOMATIC: dict[str, Callable[[Project], str | None]] = {"schematic": _draft_missing_schematic}

# A stage and its condition -> why no model can meet it, so that none is paid to try.
_OUT_OF_REACH = {
    ("layout-draft", "board"): "This version of copperhead has no board engine: it cannot place or route.",
    ("outputs", "package"): "This version of copperhead cannot export a fab package.",
}
LAST_AUTOMATIC_STAGE = "schematic"


def out_of_reach(stage: str, unmet: list[Unmet]) -> str | None:
    return next(filter(None, (_OUT_OF_REACH.get((stage, item.condition)) for item in unmet)), None)
