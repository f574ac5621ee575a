"""`.copperhead/agreed.json`: the circuit on which the intent and the sheets last agreed."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from copperhead.design.circuit import natural_key
from copperhead.design.merging.annotations import Annotations
from copperhead.design.merging.snapshot import SYMBOL, Snapshot, Wiring
from copperhead.errors import FormatError
from copperhead.project.project import Project
from copperhead.project.state import records
from copperhead.project.storage import files

VERSION = 1
FILE_NAME = "agreed.json"


@dataclass(frozen=True)
class Agreement:
    circuit: Snapshot
    intent: str = ""  # from `records.hash_intent`, of an intent that is known to describe just that circuit
    drafted: bool = False  # it came with a whole draft, and lapses with that draft's record
    annotations: Annotations = field(default_factory=Annotations)


def locate_agreement(project: Project) -> Path:
    """Gives the file's path."""
    return project.state_dir / FILE_NAME


def read_agreement(project: Project) -> Agreement | None:
    """Reads the agreement about the configured schematic, if there is one."""
    stored = files.read_versioned(locate_agreement(project), VERSION)
    if stored.get("root") != project.relative(project.schematic):
        return None
    if stored.get("drafted") and not records.read_draft_record(project):
        return None
    try:
        parts = {str(part["ref"]): {SYMBOL: "", **part["has"]} for part in stored["parts"]}
        nets = frozenset(Wiring(str(net["name"]), frozenset(map(str, net["pins"]))) for net in stored["nets"])
        uuids = {str(part["ref"]): str(part["uuid"]) for part in stored["parts"] if part["uuid"]}
        texts = (text for part in parts.values() for text in part.values())
        if all(net.pins for net in nets) and all(isinstance(text, str) for text in texts):
            said = Annotations(dict(stored.get("title", {})), tuple(map(str, stored.get("notes", ()))))
            return Agreement(
                Snapshot(parts, nets, uuids), str(stored["intent"]), bool(stored["drafted"]), said
            )
    except (KeyError, TypeError, ValueError):
        pass
    shown = project.relative(locate_agreement(project))
    raise FormatError(f"{shown} is damaged. Restore it from git, or remove it.")


def plan_agreement_write(project: Project, agreement: Agreement, root: Path | None = None) -> dict[Path, str]:
    """Plans the write that stores the agreement about `root`, or else the configured schematic."""
    circuit = agreement.circuit
    stored = {
        "version": VERSION,
        "root": project.relative(root or project.schematic),
        "intent": agreement.intent,
        "drafted": agreement.drafted,
        "title": dict(agreement.annotations.title),
        "notes": list(agreement.annotations.notes),
        "parts": [
            {"ref": ref, "uuid": circuit.uuids.get(ref, ""), "has": dict(sorted(circuit.parts[ref].items()))}
            for ref in sorted(circuit.parts, key=natural_key)
        ],
        "nets": [
            {"name": net.name, "pins": sorted(net.pins, key=natural_key)} for net in circuit.ordered_nets
        ],
    }
    return {locate_agreement(project): files.format_intent(stored)}
