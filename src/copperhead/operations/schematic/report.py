"""What a draft tells its author."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from copperhead.design.analysis.analysis import analyse
from copperhead.design.changes import Change
from copperhead.design.circuit import Circuit
from copperhead.design.electrical_rules.engine import NOT_CHECKED
from copperhead.findings import DESIGN, Finding
from copperhead.gates.result import GateResult
from copperhead.gates.schematic.freshness import TAKE_IN
from copperhead.gates.schematic.legibility import format_assessment
from copperhead.legibility.check import Assessment
from copperhead.schematic.result import Draft
from copperhead.words import indent, join_list, pluralise

_NOT_JUDGED = GateResult(DESIGN, skipped="nothing was drawn")


@dataclass(frozen=True)
class Drawing:
    circuit: Circuit
    draft: Draft


@dataclass(frozen=True)
class Revision:
    """What was drawn into sheets that a person has worked on."""

    circuit: Circuit
    changes: Sequence[Change]
    waiting: Sequence[Change]  # made on the sheets, and not yet in the intent
    warnings: Sequence[Finding] = ()
    old_errors: int = 0  # those of legibility that the sheets had before
    new_errors: int = 0


@dataclass(frozen=True)
class DraftReport:
    """Paths are relative to the project."""

    schematic: str
    legibility: Assessment
    drawing: Drawing | None = None  # None unless the sheets were drawn whole
    warnings: tuple[Finding, ...] = ()
    written: tuple[str, ...] = ()  # the files that changed
    removed: tuple[str, ...] = ()
    backups: tuple[str, ...] = ()
    design: GateResult = _NOT_JUDGED
    revision: Revision | None = None
    unfed_rails: tuple[str, ...] = ()
    unverified_symbols: tuple[str, ...] = ()  # the parts whose symbol the intent itself defines

    def as_json(self) -> dict[str, Any]:
        made = self.drawing or self.revision
        cautions = {"unfedRails": list(self.unfed_rails), "unverifiedSymbols": list(self.unverified_symbols)}
        return {
            "ok": True,
            "schematic": self.schematic,
            "kept": made is None,
            "revised": self.revision is not None,
            **(_revision_json(self.revision) if self.revision else {}),
            **(_drawing_json(self.drawing) if self.drawing else {}),
            **(_circuit_json(made.circuit) | cautions if made else {}),
            "warnings": [{"kind": warning.kind, "detail": warning.detail} for warning in self.warnings],
            "design": self.design.as_json(),
            "legibility": self.legibility.as_json(),
            "written": list(self.written),
            "removed": list(self.removed),
            "backups": list(self.backups),
        }

    def as_text(self) -> str:
        if self.revision:
            lines = _revision_lines(self.schematic, self.revision)
        elif self.drawing is None:
            lines = [f"Kept {self.schematic} as it is. Edit it in KiCad from now on; it needs no re-draft."]
        else:
            lines = _drawing_lines(self.schematic, self.drawing)
        lines.append(self._format_legibility())
        if self.design.warnings or not self.design.ok:
            # What could not be checked is no news of a revision, and would bury it.
            shown = (each for each in self.design.findings if not self.revision or each.kind != NOT_CHECKED)
            lines.append(replace(self.design, findings=tuple(shown)).as_text())
        if self.warnings:
            lines.append(f"{pluralise(len(self.warnings), 'warning')}:")
        for kind in dict.fromkeys(warning.kind for warning in self.warnings):
            lines += indent([f"{kind}: {found.detail}" for found in self.warnings if found.kind == kind], 12)
        if self.revision and any(warning.kind in ("bom", "pinout") for warning in self.warnings):
            lines.append("`copperhead sync` brings the tables up to date.")
        return "\n".join([*lines, *(f"A copy of the replaced file is in {path}" for path in self.backups)])

    def _format_legibility(self) -> str:
        if not self.revision or not (old := self.revision.old_errors):
            return format_assessment(self.legibility)
        new, had = pluralise(self.revision.new_errors, "new error"), pluralise(old, "error")
        return f"legibility: {new}; the sheets had {had} before. None holds up a change."


def format_changes(changes: Sequence[Change]) -> list[dict[str, Any]]:
    """Gives changes as JSON."""
    return [{"kind": change.kind, "refs": list(change.refs), "detail": change.detail} for change in changes]


def _revision_json(revision: Revision) -> dict[str, Any]:
    return {
        "changes": format_changes(revision.changes),
        "awaitingImport": format_changes(revision.waiting),
        "oldLegibilityErrors": revision.old_errors,
    }


def _revision_lines(schematic: str, revision: Revision) -> list[str]:
    if revision.changes:
        lines = [f"Drew {pluralise(len(revision.changes), 'change')} into {schematic}, and kept all else:"]
        lines += indent([*map(str, revision.changes)], 40)
    else:
        lines = [f"The circuit of {schematic} needs no change. --force would redraw it whole."]
    if not revision.waiting:
        return [*lines, "KiCad's netlist equals the intent."]
    waiting = indent([*map(str, revision.waiting)], 40)
    return [*lines, "These changes on the sheets stay, and the intent lacks them:", *waiting, TAKE_IN]


def _circuit_json(circuit: Circuit) -> dict[str, Any]:
    return {
        "nets": [{"name": net.name, "class": net.kind, "stated": net.kind_stated} for net in circuit.nets],
        "recognised": _list_recognised(circuit),
    }


def _drawing_json(drawing: Drawing) -> dict[str, Any]:
    draft = drawing.draft
    return {
        "sheets": [{"file": name, "paper": draft.papers[name]} for name in draft.sheets],
        "groups": [{"name": name, "parts": refs} for name, refs in draft.groups.items()],
        "wires": draft.wires,
        "labels": draft.labels,
        "powerFlags": list(draft.power_flags),
    }


def _list_recognised(circuit: Circuit) -> dict[str, list[str]]:
    """What the engines take the circuit for, so that its author can see a wrong guess."""
    analysis = analyse(circuit)
    return {
        "converters": [
            f"{each.inductor.ref} from {each.input} to {each.output}" for each in analysis.converters
        ],
        "pairs": [" with ".join(pair) for pair in analysis.pairs],
        "interfaces": [f"{line.protocol} {line.signal} on {line.nets[0]}" for line in analysis.lines],
        "buses": [f"{bus[0]} to {bus[-1]}" for bus in analysis.buses],
        "repeated": [f"{'+'.join(found[0])} {len(found)} times" for found in analysis.channels],
    }


def _drawing_lines(schematic: str, drawing: Drawing) -> list[str]:
    circuit, draft = drawing.circuit, drawing.draft
    paper = f"{pluralise(len(draft.sheets), 'sheet')} ({', '.join(sorted(set(draft.papers.values())))})"
    tally = (len(circuit.parts), "part"), (draft.wires, "wire"), (draft.labels, "label")
    lines = [
        f"Drafted {schematic}: {', '.join(pluralise(*pair) for pair in tally)} on {paper}.",
        "KiCad's netlist equals the intent.",
        "groups:",
        *indent([f"{name}: {join_list(refs, 24, ' ')}" for name, refs in draft.groups.items()], 40),
        "nets:",
    ]
    for kind in ("power", "ground", "signal"):
        if names := [net.name for net in circuit.nets if net.kind == kind]:
            lines.append(f"  {kind}: {join_list(names, 40)}")
    lines += [f"{what}: {join_list(found)}" for what, found in _list_recognised(circuit).items() if found]
    return [*lines, f"power flags: {join_list(draft.power_flags, 40) or 'none'}"]
