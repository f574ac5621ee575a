"""The stages' instructions, from the templates in `prompts/`. A model and a person get the same advice."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict

import jinja2

from copperhead.agent.pins import describe_chosen_pins
from copperhead.agent.tools.completion import describe_unmet
from copperhead.errors import FormatError
from copperhead.firmware.header import format_header
from copperhead.firmware.ports import find_processors
from copperhead.gates.budgets import MEASURED
from copperhead.gates.schematic.freshness import DraftState, read_draft_status
from copperhead.gates.stages.firmware import LINE_FORM
from copperhead.gates.stages.unmet import Unmet
from copperhead.project.documents import docs
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project
from copperhead.project.state.budgets import read_budgets
from copperhead.words import indent

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("copperhead.agent", "prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
# A tool -> what a person does in its place.
_BY_HAND = {
    "search_blocks": "`copperhead blocks list WORDS`",
    "show_block": "`copperhead blocks show NAME`",
    "search_symbols": "`copperhead search symbols WORDS`",
    "search_footprints": "`copperhead search footprints WORDS`",
    "search_parts": "`copperhead parts search WORDS`",
    "symbol_pins": "`copperhead pins LIB:NAME`",
    "pick_parts": "`copperhead parts pick`",
    "price_parts": "`copperhead parts cost`",
    "draft_schematic": "`copperhead draft schematic`",
    "draft_pcb": "`copperhead draft pcb`",
    "export_outputs": "`copperhead export fab`",
    "check_legibility": "`copperhead check`",
    "check_physics": "`copperhead check`",
    "run_drc": "`copperhead check`",
    "sync_docs": "`copperhead sync`",
    "list_nets": "the schematic",
}
# What each stage would have to read anyway. Handing it over saves a turn.
_DOCUMENTS = {
    "spec-seed": ("SPEC.md",),
    "architecture": ("SPEC.md", "SUBSYSTEMS.md"),
    "part-selection": ("SPEC.md", "SUBSYSTEMS.md", "DECISIONS.md", "BOM.md"),
    "schematic": ("SPEC.md", "SUBSYSTEMS.md", "BOM.md", "PINOUT.md"),
    "layout-draft": ("SPEC.md", "LAYOUT.md"),
    "outputs": ("SPEC.md", "LAYOUT.md"),
    "firmware": ("SPEC.md", "SUBSYSTEMS.md", "PINOUT.md"),
    "devplan": ("SPEC.md", "SUBSYSTEMS.md", "BOM.md", "PINOUT.md", "LAYOUT.md", "DEVPLAN.md"),
    "change": ("SPEC.md", "SUBSYSTEMS.md", "DECISIONS.md", "BOM.md", "PINOUT.md"),
}
_DOCUMENT_CHARACTERS = 30_000


def build_system_prompt(*, change: bool = False) -> str:
    """Builds the system prompt for a stage, or for a change."""
    return _TEMPLATES.get_template("system.md").render(change=change)


def build_server_prompt() -> str:
    """Builds what an MCP client is told on connecting."""
    return _TEMPLATES.get_template("mcp.md").render()


def build_instruction(project: Project, stage: str, *, agent: bool) -> str:
    """Builds a stage's instruction. With `agent` it names tools, and otherwise commands."""
    text = _TEMPLATES.get_template(f"{stage}.md").render(
        agent=agent,
        use={name: f"`{name}`" for name in _BY_HAND} if agent else _BY_HAND,
        docs=_docs_prefix(project),
        intent=project.relative(project.intent),
        intent_exists=project.intent.exists(),
        board=project.relative(project.board),
        layout_intent=project.relative(project.layout_intent),
        groups=_groups(project),
        pins=describe_chosen_pins(project) if stage == "schematic" else "",
        measured=MEASURED,
        header_line=LINE_FORM,
        header=_pin_header(project) if stage == "firmware" else "",
    )
    return text.strip()


def build_task(project: Project, stage: str, brief: str | None, unmet: list[Unmet]) -> str:
    """Builds the opening of a conversation from the files, so that it includes any work so far."""
    return _TEMPLATES.get_template("task.md").render(
        instruction=build_instruction(project, stage, agent=True),
        brief=brief,
        documents=_documents(project, stage),
        budgets=_describe_budgets(project),
        unmet=describe_unmet(unmet),
    )


def build_change_instruction(project: Project) -> str:
    """Says how to make one change to this project, for an author that has the tools."""
    text = _TEMPLATES.get_template("change.md").render(
        drafted=read_draft_status(project).state not in (DraftState.PERSONS, DraftState.EDITED),
        imported=project.intent.exists(),
        docs=_docs_prefix(project),
        intent=project.relative(project.intent),
        board=project.board.exists(),
        layout_intent=project.relative(project.layout_intent),
        groups=_groups(project),
    )
    return text.strip()


def build_change_task(project: Project, request: str, inherited: list[str]) -> str:
    """Builds the opening of a conversation about a change. It need not fix the `inherited` errors."""
    written = (path for path in project.written if not path.is_relative_to(project.state_dir))
    return _TEMPLATES.get_template("request.md").render(
        instruction=build_change_instruction(project),
        documents=_documents(project, "change"),
        budgets=_describe_budgets(project),
        inherited="\n".join(indent(inherited)),
        begun=[*map(project.relative, written)],
        request=request,
    )


def _docs_prefix(project: Project) -> str:
    folder = project.relative(project.docs_dir)
    return "" if folder == "." else f"{folder}/"


def _groups(project: Project) -> list[str] | None:
    with suppress(FormatError):
        return docs.read_subsystems(project)
    return None


def _documents(project: Project, stage: str) -> dict[str, str]:
    documents = {}
    for name in _DOCUMENTS[stage]:
        with suppress(FormatError):  # the unmet conditions say so
            if text := (project.read_doc(name) or "").strip():
                rest = "\n[read_file has the rest.]" if len(text) > _DOCUMENT_CHARACTERS else ""
                documents[project.relative(project.doc(name))] = text[:_DOCUMENT_CHARACTERS] + rest
    return documents


def _pin_header(project: Project) -> str:
    netlist = kicad_cache.get_netlist(project.schematic) if project.schematic.exists() else None
    return format_header(netlist) if netlist and find_processors(netlist) else ""


def _describe_budgets(project: Project) -> list[str]:
    recorded = {
        budget.name: {
            key: value
            for key, value in asdict(budget).items()
            if key != "name" and value not in (None, "", ())
        }
        for budget in read_budgets(project)
    }
    limits = {**project.config.budgets, **recorded}
    return [f"{name}: {json.dumps(limit, ensure_ascii=False)}" for name, limit in limits.items()]
