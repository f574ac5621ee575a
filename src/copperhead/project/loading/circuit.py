"""A project's circuit: as its intent describes it, and as its schematic has it."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from pathlib import Path

from copperhead.design.analysis.parts.values import is_same_value
from copperhead.design.circuit import Circuit
from copperhead.design.from_netlist import build_circuit_from_netlist
from copperhead.design.intent.schematic_schema import Intent
from copperhead.design.intent.validation import build_circuit
from copperhead.errors import CopperheadError, FormatError
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.netlist import Netlist
from copperhead.project.documents import docs
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.intent import list_intent_files, read_intent
from copperhead.project.loading.title import fill_title_block
from copperhead.project.loading.variants import Overrides, load_overrides
from copperhead.project.project import Project
from copperhead.project.storage import files


def build_intent_circuit(project: Project, intent: Intent, libraries: Libraries) -> Circuit:
    """Builds the circuit to draft. Raises IntentError with every fault."""
    subsystems = None
    with contextlib.suppress(FormatError):  # the architecture stage names an unreadable SUBSYSTEMS.md
        subsystems = docs.read_subsystems(project)
    return fill_title_block(project, build_circuit(intent, libraries, title="", subsystems=subsystems))


def load_intent(project: Project) -> Intent | None:
    """Reads the project's intent, if it can be read. The freshness gate names one that cannot."""
    with contextlib.suppress(CopperheadError):
        return read_intent(project)
    return None


def load_circuit(project: Project, root: Path | None = None) -> Circuit:
    """Loads the circuit of the schematic, or of another version of it, with the intent laid over it."""
    root = root or project.schematic
    netlist, sheets = kicad_cache.get_netlist(root), kicad_cache.get_sheets(root)
    overrides = load_overrides(project) if root == project.schematic else {}
    key = (
        "circuit",
        repr(overrides),
        kicad_cache.derive_schematic_key(root),
        *map(files.hash_file, (*list_intent_files(project), project.doc("BOM.md"))),
    )
    return kicad_cache.get_cached(
        key,
        lambda: build_circuit_from_netlist(
            _with_bom_fields(project, netlist, overrides), sheets, load_intent(project)
        ),
    )


def _with_bom_fields(project: Project, netlist: Netlist, overrides: Overrides) -> Netlist:
    """Part numbers and ratings often stand in BOM.md alone. A row for another value is of a former part."""
    parts = dict(netlist.parts)
    with contextlib.suppress(FormatError):  # the drift gate names a missing or damaged BOM.md
        for row in docs.read_bom(project):
            for part in filter(None, map(parts.get, row.refs)):
                if any(is_same_value(reading, part.value) for reading in row.value.readings):
                    stated = {name: text for name, text in part.fields.items() if text}
                    parts[part.ref] = replace(part, fields=row.fields | stated)
    varied = {ref: override.apply(parts[ref]) for ref, override in overrides.items()}
    return replace(netlist, parts=parts | varied)
