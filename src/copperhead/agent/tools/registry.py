"""Every tool, and which of them each stage offers."""

from __future__ import annotations

from copperhead.agent.tools import (
    checks,
    completion,
    drafting,
    exporting,
    fields,
    files,
    importing,
    inspection,
    layout,
    libraries,
    notes,
    picking,
)
from copperhead.agent.tools.tool import CHANGE, Tool, Toolbox, ToolContext
from copperhead.operations.pending_change import PendingChange
from copperhead.project.project import Project

_WRITING = (files.read_file, files.write_file, files.edit_file, files.search)
_NOTES = (notes.record_constraint, notes.record_decision)
_LIBRARIES = (
    libraries.search_blocks,
    libraries.show_block,
    libraries.search_symbols,
    libraries.symbol_pins,
    libraries.search_footprints,
    libraries.search_parts,
)
_CIRCUIT = (inspection.list_symbols, inspection.list_nets)
_PICKING = (picking.pick_parts, picking.price_parts)
_DRAFTING = (
    drafting.draft_schematic,
    importing.update_intent,
    checks.run_erc,
    checks.check_drift,
    checks.sync_docs,
    checks.check_design,
    checks.power,
    checks.simulate,
    checks.check_legibility,
    checks.score_schematic,
    inspection.render,
    *_PICKING,
)

TOOLS: tuple[Tool, ...] = (
    *_WRITING,
    *_NOTES,
    *_LIBRARIES,
    *_CIRCUIT,
    *_DRAFTING,
    fields.set_fields,
    importing.save_block,
    layout.draft_pcb,
    checks.run_drc,
    checks.check_physics,
    exporting.export_outputs,
    completion.finish,
)

_BESIDE_WRITING = {
    "spec-seed": _NOTES,
    "architecture": (*_NOTES, libraries.search_symbols, libraries.search_blocks),
    "part-selection": (*_NOTES, *_PICKING, *_LIBRARIES),
    "schematic": (notes.record_decision, *_LIBRARIES, *_CIRCUIT, *_DRAFTING),
    "layout-draft": (
        notes.record_decision,
        *_CIRCUIT,
        layout.draft_pcb,
        checks.run_drc,
        checks.check_physics,
        inspection.render,
    ),
    "outputs": (
        *_LIBRARIES,
        *_CIRCUIT,
        *_DRAFTING,
        layout.draft_pcb,
        checks.run_drc,
        checks.check_physics,
        exporting.export_outputs,
    ),
    "firmware": (notes.record_decision, *_CIRCUIT),
    "devplan": _CIRCUIT,
}


def build_stage_toolbox(project: Project, stage: str) -> Toolbox:
    """Picks the tools that a stage offers."""
    return Toolbox(ToolContext(project, stage), (*_WRITING, *_BESIDE_WRITING[stage], completion.finish))


def build_change_toolbox(change: PendingChange) -> Toolbox:
    """Picks the tools that suit the project under change, and says why the others do not."""
    withheld = {exporting.export_outputs.name: "finish refreshes a fab package that was current."}
    if change.drafted:
        withheld[fields.set_fields.name] = "Change the part in the intent, with a patch to draft_schematic."
    if not change.project.board.exists():
        withheld |= dict.fromkeys(
            (layout.draft_pcb.name, checks.run_drc.name, checks.check_physics.name),
            "The project has no board.",
        )
    tools = tuple(tool for tool in TOOLS if tool.name not in withheld)
    return Toolbox(ToolContext(change.project, CHANGE, change=change), tools, withheld)
