"""The one way for an author to change the schematic."""

from __future__ import annotations

from typing import Annotated

from copperhead.agent.tools.tool import Answer, Arguments, MayBeText, ToolContext, tool
from copperhead.design.editing.patch import Json, Patch
from copperhead.design.intent.schematic_parser import IntentError
from copperhead.errors import CopperheadError
from copperhead.gates.schematic.freshness import DraftState, read_draft_status
from copperhead.operations.schematic import draft as operation
from copperhead.operations.schematic import patching
from copperhead.project.storage import files

REPAIR = (
    "Repair each error by revising the intent and calling draft_schematic again, with a patch. "
    "That regenerates the whole sheet, which is never edited."
)
NOT_OURS = (
    "A person drew on this schematic, so you cannot replace its intent. Give a `patch` with what changes, "
    "which is drawn into the sheets as they are."
)
WEIGH = (
    "A design error is proved by its figures and holds up the stage: change the circuit, never a true "
    "condition or fact. Most warnings are real faults too. Fix each one that is within your task, or say why "
    "it does no harm. Only a person can waive one."
)


class DraftSchematic(Arguments):
    intent: Annotated[Json | None, MayBeText] = None
    """The whole circuit: {version: 1, parts: [{ref, libId, value, footprint, group}],
    nets: [{name, kind, pins}], noConnect, symbols, hints}. It replaces the saved one."""
    patch: Annotated[Patch | None, MayBeText] = None
    """A change to the saved intent, or to the whole intent that was last refused."""


@tool
def draft_schematic(context: ToolContext, arguments: DraftSchematic) -> Answer:
    """Draw the schematic from the intent, and report on it. Give a whole intent, a patch, or neither to draw
    the saved intent as it is. Sheets that a person drew or edited keep their drawing, and take only what
    changes. A faulty intent changes no file, and all its faults are listed."""
    project = context.project
    theirs = read_draft_status(project).state in (DraftState.PERSONS, DraftState.EDITED)
    if theirs and (arguments.intent or not arguments.patch) and not project.intent.exists():
        raise CopperheadError(NOT_OURS)
    intent = arguments.intent or (context.refused_intent if arguments.patch else None)
    text, told = None, []
    try:
        if intent is None and arguments.patch and (theirs or project.intent.is_file()):
            told = patching.catch_up_with_sheets(project)
            saved = files.read_object(project.intent)
            intent, remarks = patching.patch_intent(project, saved, arguments.patch, check_numbers=theirs)
            text = patching.format_patched(project, intent)
        else:
            intent, remarks = _patch_given(context, intent, arguments.patch)
            text = None if intent is None else files.format_intent(intent)
        report = operation.draft_schematic(project, intent_text=text)
    except operation.SheetsChangedError as error:
        raise CopperheadError(f"{error} That choice is a person's: stop here, and say so.") from None
    except IntentError as error:
        return Answer("\n".join([*told, str(error), _after_refusal(context, arguments, intent)]), failed=True)
    if theirs and arguments.patch:
        patching.update_bom_numbers(project, arguments.patch)
    context.refused_intent = None
    advice = [REPAIR] if report.legibility.counts["error"] and not report.revision else []
    advice += [WEIGH] if report.design.warnings or report.design.errors else []
    return Answer("\n".join([*told, report.as_text(), *remarks, *advice]), wrote=True)


def _patch_given(
    context: ToolContext, intent: Json | None, patch: Patch | None
) -> tuple[Json | None, list[str]]:
    """None stands for the saved intent, untouched."""
    project = context.project
    if intent is None and not project.intent.is_file():
        raise CopperheadError(f"There is no {project.intent.name} yet. Give the whole circuit as `intent`.")
    if intent is None or patch is None:
        return intent, []
    return patching.patch_intent(project, intent, patch, check_numbers=False)


def _after_refusal(context: ToolContext, arguments: DraftSchematic, intent: Json | None) -> str:
    if arguments.intent is not None or (intent is not None and context.refused_intent is not None):
        context.refused_intent = intent
        return "No file was changed. This intent is held: fix it with a `patch` rather than sending it again."
    context.refused_intent = None
    if intent is None:
        return "No file was changed. Fix the intent with a `patch`."
    return "No file was changed, and this patch is dropped. Send it again, corrected."
