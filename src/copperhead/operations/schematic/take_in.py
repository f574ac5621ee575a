"""`import --update`: takes the circuit changes that were made in KiCad into the intent."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copperhead.design.blocks.expansion import Expansion
from copperhead.design.changes import Change
from copperhead.design.circuit import Circuit
from copperhead.design.importing.description import describe, describe_hints
from copperhead.design.importing.notes import describe_notes
from copperhead.design.intent.json_input import load_object
from copperhead.design.intent.schematic_parser import IntentError
from copperhead.design.intent.validation import build_circuit
from copperhead.design.merging import intent_update, mentions
from copperhead.design.merging.annotations import (
    Annotations,
    list_annotation_changes,
    read_annotations,
    take_in_annotations,
)
from copperhead.design.merging.intent_update import Pinouts
from copperhead.design.merging.new_groups import choose_groups
from copperhead.design.merging.snapshot import SYMBOL, describe_changes, snapshot_intent
from copperhead.errors import CopperheadError, SetupError
from copperhead.gates.schematic.freshness import (
    WAYS_TO_SETTLE,
    DraftState,
    explain_deadlock,
    explain_missing_schematic,
    read_draft_status,
)
from copperhead.operations.adoption.documents import plan_subsystems_write
from copperhead.operations.documents.renumbering import plan_renumbering
from copperhead.operations.schematic.flat_editing import FlatIntent
from copperhead.operations.schematic.report import format_changes
from copperhead.operations.schematic.rescue import RescuingLibraries, require_annotated, warn_of_unmarked_pins
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.divergence import Divergence, load_divergence
from copperhead.project.loading.intent import (
    digest_intent,
    expand_intent,
    parse_expansion,
    plan_references_write,
    read_intent,
    read_references,
)
from copperhead.project.loading.title import drop_defaults
from copperhead.project.project import Project
from copperhead.project.state import records
from copperhead.project.state.agreement import Agreement, plan_agreement_write, read_agreement
from copperhead.project.storage import files
from copperhead.project.storage.json_edit import rewrite_json
from copperhead.words import indent, join_list, pluralise


class SheetsChangedError(CopperheadError):
    """Going on would lose a person's work."""


@dataclass(frozen=True)
class UpdateReport:
    schematic: str
    intent: str
    changes: list[Change]
    to_draw: list[Change]  # the intent's own changes, which the sheets still lack
    groups: dict[str, list[str]]  # of the parts that were added
    written: list[str]
    backups: list[str]
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        keys = ("schematic", "intent", "groups", "written", "backups", "warnings")
        changes = {"changes": format_changes(self.changes), "awaitingDraft": format_changes(self.to_draw)}
        return {"ok": True, **{key: getattr(self, key) for key in keys}, **changes}

    def as_text(self) -> str:
        lines = [f"{self.intent} lacks no change of the sheets."]
        if self.changes:
            lines = [f"Took {pluralise(len(self.changes), 'change')} into {self.intent}:"]
            lines += indent([*map(str, self.changes)], 40)
            lines += [f"In the group {name}: {join_list(refs)}." for name, refs in self.groups.items()]
        lines += [f"warning: {warning}" for warning in self.warnings]
        lines += [f"A copy of the replaced file is in {path}" for path in self.backups]
        if self.to_draw:
            lines += ["`copperhead draft schematic` draws the intent's own changes:"]
            lines += indent([*map(str, self.to_draw)], 40)
        return "\n".join(lines)


@dataclass(frozen=True)
class MergedIntent:
    text: str
    circuit: Circuit
    libraries: RescuingLibraries
    groups: dict[str, list[str]]
    warnings: list[str]
    references: dict[str, str]  # of the instances' parts


def update_intent(project: Project, sheet: Path | None = None, *, force: bool = False) -> UpdateReport:
    """Edits the intent as little as it takes. With `force` it gets the sheets' circuit, whatever it had."""
    _require_both(project, sheet)
    with project.lock():
        files.read_text(project.intent)  # refuses what is no text
        text = files.read_as_saved(project.intent)
        circuit = build_circuit(read_intent(project, text), ProjectLibraries(project), title="")
        divergence, record = load_divergence(project, text, circuit), records.read_draft_record(project)
        if force or (divergence.is_guess and record and record.kept):
            divergence = divergence.with_sheets_prevailing()
        refuse_deadlock(divergence)
        merged = merge_into_intent(project, text, circuit, divergence) if divergence.to_take_in else None
        updated = merged.text if merged else text
        changes: dict[Path, str | bytes] = {}
        annotated: list[Change] = []
        if merged:
            changes |= merged.libraries.changes()
            changes |= plan_subsystems_write(project, merged.groups)
            changes |= plan_references_write(project, merged.references) if merged.references else {}
            changes |= plan_renumbering(
                project, divergence.renumbered, kicad_cache.get_netlist(project.schematic)
            )
        # A draft that nobody has touched keeps the agreement that came with it.
        if merged or read_draft_status(project).state is not DraftState.DRAFTED:
            updated, annotated, shown = _take_in_annotations(project, updated)
            changes |= {project.intent: updated} if updated != text else {}
            described = "" if divergence.to_draw else digest_intent(project, updated)
            changes |= plan_agreement_write(
                project, Agreement(divergence.drawn, described, annotations=shown)
            )
        saved = project.plan_backup([project.intent]) if updated != text else {}
        written = [path for path in project.write_all(changes | saved) if path not in saved]
    return UpdateReport(
        *(project.relative(project.schematic), project.relative(project.intent)),
        changes=[*divergence.to_take_in, *annotated],
        to_draw=divergence.to_draw,
        groups=merged.groups if merged else {},
        written=[*map(project.relative, written)],
        backups=[*map(project.relative, saved)],
        warnings=merged.warnings if merged else [],
    )


def _take_in_annotations(project: Project, text: str) -> tuple[str, list[Change], Annotations]:
    """Gives the intent with the edits of notes and title block, a list of them, and the sheets' own."""
    sheets, agreement, data = (
        kicad_cache.get_sheets(project.schematic),
        read_agreement(project),
        load_object(text),
    )
    groups: dict[str, list[str]] = {}
    for part in FlatIntent(project, data).copy()["parts"]:
        groups.setdefault(part["group"], []).append(part["ref"])
    hints = drop_defaults(project, describe_hints(sheets[0]), data)
    drawn: dict[str, Any] = {"hints": hints, "notes": describe_notes(sheets, groups)}
    take_in_annotations(data, agreement.annotations if agreement else Annotations(), drawn)
    found = list(list_annotation_changes(load_object(text), data))
    return rewrite_json(text, data) if found else text, found, read_annotations(drawn)


def refuse_deadlock(divergence: Divergence) -> None:
    """Raises SheetsChangedError unless both sides' changes can be kept."""
    if deadlock := explain_deadlock(divergence):
        raise SheetsChangedError(f"{deadlock}\nNothing was changed. {WAYS_TO_SETTLE}")


def merge_into_intent(project: Project, text: str, circuit: Circuit, divergence: Divergence) -> MergedIntent:
    """Gives the intent with the sheets' changes in it, proved to hold both sides'. Writes nothing."""
    sheets, netlist = kicad_cache.get_sheets(project.schematic), kicad_cache.get_netlist(project.schematic)
    require_annotated(sheets)
    own, before, after = load_object(text), divergence.restated, divergence.merged.circuit
    own.setdefault("parts", [])
    mentions.renumber_intent(own, divergence.renumbered)
    references = {path: divergence.renumbered.get(ref, ref) for path, ref in read_references(project).items()}
    flat = FlatIntent(project, own, references)
    data = flat.copy()
    symbols = {divergence.renumbered.get(ref, ref): part.symbol for ref, part in circuit.part.items()}
    earlier = Pinouts(symbols)
    described = describe(sheets, netlist, RescuingLibraries(project.schematic.parent).finder)
    entries = {part["ref"]: part for part in described["parts"]}
    known = {part["ref"]: part for part in data["parts"] if part["ref"] in entries}
    groups: dict[str, list[str]] = {}
    for ref, group in choose_groups(
        described, sheets, {r: part["group"] for r, part in known.items()}
    ).items():
        if ref in after.parts:
            entries[ref]["group"] = group
            groups.setdefault(group, []).append(ref)

    # Only the symbols that are new to the intent are looked up, and rescued where no library has them.
    libraries, on_sheet = RescuingLibraries(project.schematic.parent), divergence.drawn.symbols
    new = [ref for ref, part in after.parts.items() if part[SYMBOL] != before.parts.get(ref, {}).get(SYMBOL)]
    alike = {on_sheet[ref].lib_id: ref for ref in known if ref not in new and _is_as_drawn(ref, divergence)}
    for ref in new:
        if twin := alike.get(on_sheet[ref].lib_id):
            entries[ref]["libId"], symbols[ref] = known[twin]["libId"], symbols[twin]
        else:
            units = [unit for each in sheets for unit in each.parts if unit.ref == ref]
            symbols[ref] = libraries.finder.find(units)
            entries[ref]["libId"] = symbols[ref].lib_id

    later = Pinouts({ref: symbols[ref] for ref in after.parts})
    kinds = {net["name"]: net["kind"] for net in described["nets"] if "kind" in net and "name" in net}
    lists = {
        "parts": intent_update.update_parts(data, before, after, entries),
        "nets": intent_update.update_nets(data, before, after, (earlier, later), kinds),
        "noConnect": intent_update.update_open_pins(data, after, later),
    }
    data |= {key: items for key, items in lists.items() if items or key in data}
    warnings = mentions.prune_mentions(data, before, after, earlier)
    open_before = {f"{ref}.{number}" for ref, pinout in earlier.of.items() for number in pinout.pins}
    warnings += warn_of_unmarked_pins(netlist, open_before - {pin for net in before.nets for pin in net.pins})
    data = flat.fold(data, libraries)
    merged = _prove(project, expand_intent(project, data, references).expansion, libraries, divergence)
    return MergedIntent(rewrite_json(text, data), merged, libraries, groups, warnings, references)


def _is_as_drawn(ref: str, divergence: Divergence) -> bool:
    return divergence.restated.parts[ref][SYMBOL] == divergence.drawn.parts[ref][SYMBOL]


def _prove(
    project: Project, flat: Expansion, libraries: RescuingLibraries, divergence: Divergence
) -> Circuit:
    heading = "The intent cannot take in the sheets' changes, so nothing was changed"
    try:
        circuit = build_circuit(parse_expansion(flat), libraries, title=project.schematic.stem)
    except IntentError as error:
        raise CopperheadError(f"{heading}. With them, {error}") from None
    wanted = divergence.merged.circuit
    if wrong := describe_changes(snapshot_intent(circuit, divergence.drawn, wanted), wanted):
        advice = "Make these changes in the intent yourself, then run the command again."
        raise CopperheadError("\n".join([f"{heading}. It would lack:", *indent([*map(str, wrong)]), advice]))
    return circuit


def _require_both(project: Project, sheet: Path | None) -> None:
    if sheet and (project.root / sheet).resolve() != project.schematic:
        shown = project.relative(project.schematic)
        raise SetupError(f"--update works on the project's schematic, {shown}. Leave out the sheet.")
    if not project.intent.is_file():
        raise SetupError("There is no intent to update. `copperhead import` writes one.")
    if not project.schematic.exists():
        raise explain_missing_schematic(project)
