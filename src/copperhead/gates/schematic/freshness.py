"""Tells whose the sheets are, and whether they or the intent have moved on from the other."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from copperhead.design.comparison import find_differences
from copperhead.design.intent.schematic_parser import IntentError
from copperhead.errors import CopperheadError, FormatError
from copperhead.findings import Finding, derive_finding_id
from copperhead.gates.acceptance.waivers import apply_waivers
from copperhead.gates.result import GateResult, run_gate, with_id
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.circuit import build_intent_circuit
from copperhead.project.loading.divergence import Divergence, load_divergence
from copperhead.project.loading.intent import digest_intent, read_intent
from copperhead.project.project import Project
from copperhead.project.state import records
from copperhead.project.state.agreement import read_agreement
from copperhead.project.state.records import DraftRecord
from copperhead.project.storage import files
from copperhead.words import join_list

OUT_OF_DATE = ("stale", "unrecorded")  # the kinds of finding that say the intent has moved on
TAKE_IN = "`copperhead import --update` takes the sheets' changes into the intent."
_OR_CHOOSE = (
    "`copperhead draft schematic --force` draws all again from the intent and keeps a copy of the sheets; "
    "`copperhead draft schematic --keep` leaves them as they are, to be edited in KiCad from now on."
)
WAYS_FORWARD = f"{TAKE_IN} {_OR_CHOOSE}"
WAYS_TO_SETTLE = (
    "Make the two alike there, or run `copperhead import --update --force`, which gives the intent the "
    f"sheets' circuit and keeps a copy of it. {_OR_CHOOSE}"
)


class DraftState(Enum):
    MISSING = "missing"
    BLANK = "blank"  # a file with no symbol on it
    PERSONS = "drawn by a person"
    EDITED = "edited by hand"
    DRAFTED = "drafted"  # as the engine wrote it, though the intent may have moved on


@dataclass(frozen=True)
class DraftStatus:
    state: DraftState
    record: DraftRecord | None = None  # only while the sheets are the engine's
    edited: tuple[str, ...] = ()  # drafted sheets that exist and are not as they were written


def read_draft_status(project: Project) -> DraftStatus:
    """Tells whose the sheets are: the engine's, a person's, or the engine's and edited since."""
    record = records.read_draft_record(project)
    if record and record.kept:
        record = None
    drafted = record.sheets if record else {}
    now = {name: files.hash_file(project.resolve(name)) for name in drafted}
    edited = tuple(name for name in drafted if now[name] not in (None, drafted[name]))
    if not project.schematic.exists():
        return DraftStatus(DraftState.MISSING, record, edited)
    if record and not edited:
        return DraftStatus(DraftState.DRAFTED, record)
    if _is_blank(project.schematic):
        children = tuple(name for name in edited if record and name != record.root)
        return DraftStatus(DraftState.BLANK, record, children)
    return DraftStatus(DraftState.EDITED if record else DraftState.PERSONS, record, edited)


def is_shared(project: Project) -> bool:
    """Tells whether a person has drawn on sheets that follow the intent, which a draft therefore revises."""
    state = read_draft_status(project).state
    return state is DraftState.EDITED or (state is DraftState.PERSONS and bool(read_agreement(project)))


def has_circuit(project: Project) -> bool:
    """Tells whether the schematic exists and is not blank."""
    return read_draft_status(project).state not in (DraftState.MISSING, DraftState.BLANK)


def explain_missing_schematic(project: Project) -> CopperheadError:
    """Makes the error for a schematic that does not exist."""
    remedy = (
        "Restore it, or draw it from the intent with `copperhead draft schematic`."
        if project.intent.exists()
        else "Restore it, or run `copperhead status` to see the next step."
    )
    return FormatError(f"The schematic {project.relative(project.schematic)} does not exist. {remedy}")


def judge_freshness(project: Project) -> GateResult:
    """Fails where the intent or the sheets' circuit has changed without the other, or a file is lost."""
    if is_shared(project):
        return run_gate("freshness", lambda: _make_waivable(project, _find_divergence(project)))
    if is_unrecorded_draft(project):
        return run_gate("freshness", lambda: _make_waivable(project, _unrecorded_findings(project)))
    if (record := records.read_draft_record(project)) is None or record.kept:
        return GateResult("freshness", skipped="the engine did not draft this schematic")
    return run_gate("freshness", lambda: _make_waivable(project, _find_faults(project, record)))


def _make_waivable(project: Project, findings: list[Finding]) -> list[Finding]:
    """A waiver holds for these very sheets and this very intent. No baseline holds such a finding."""
    if not findings or findings[0].kind == "missing":
        return findings
    record = records.read_draft_record(project)
    paths = [project.intent, project.schematic, *map(project.resolve, record.sheets if record else ())]
    if (not record or record.kept) and read_agreement(project):
        paths += sorted({sheet.file for sheet in kicad_cache.get_sheets(project.schematic)} - {*paths})
    state = [str(files.hash_file(path)) for path in paths]
    ids = {kind: derive_finding_id("freshness", kind, *state) for kind in ("hand-edited", *OUT_OF_DATE)}
    # Earlier releases called any draft that KiCad had saved `hand-edited`, whichever side had changed.
    was_edited = read_draft_status(project).state is DraftState.EDITED
    return apply_waivers(
        project,
        (
            with_id(replace(each, id=ids["hand-edited"]), ids["stale"])
            if was_edited and each.kind == "stale"
            else replace(each, id=ids[each.kind])
            for each in findings
        ),
    )


def is_unrecorded_draft(project: Project) -> bool:
    """Tells whether our sheet has lost its record or been renamed. Saving in KiCad takes our name off it."""
    if records.read_draft_record(project) or not project.intent.exists() or read_agreement(project):
        return False
    try:
        return kicad_cache.get_sheets(project.schematic)[0].generator == "copperhead"
    except FormatError:
        return False


def _unrecorded_findings(project: Project) -> list[Finding]:
    intent = read_intent(project)
    circuit = build_intent_circuit(project, intent, ProjectLibraries(project))
    if not (found := find_differences(circuit, kicad_cache.get_netlist(project.schematic))):
        return []
    detail = (
        f"The schematic has no record of its draft, and differs from the intent: {join_list(found, 3, ' ')}"
    )
    return [Finding("unrecorded", f"{detail} {WAYS_TO_SETTLE}")]


def explain_deadlock(divergence: Divergence) -> str:
    """Says why neither side's changes can be carried to the other, if that is so."""
    if divergence.is_guess:
        found = join_list([*map(str, divergence.to_take_in)], 6, "; ")
        return (
            f"The sheets differ from the intent, and no record tells which changed. On the sheets: {found}."
        )
    if conflicts := divergence.merged.conflicts:
        return f"The intent and the sheets both changed the same thing. {join_list(conflicts, 12, ' ')}"
    return ""


def _find_divergence(project: Project) -> list[Finding]:
    """Only the circuit counts, so that a person may arrange and annotate the sheets."""
    if not project.intent.exists():
        return [_report_lost_intent(project)]
    try:
        divergence = load_divergence(project, files.read_text(project.intent))
    except IntentError:
        return [_report_stale([project.relative(project.intent)])]
    except FormatError:
        record = read_draft_status(project).record
        if gone := _find_lost_sheets(project, record) if record else []:
            return gone
        raise
    if deadlock := explain_deadlock(divergence):
        return [Finding("hand-edited", f"{deadlock} {WAYS_TO_SETTLE}")]
    findings = []
    if changes := join_list([*map(str, divergence.to_take_in)], 6, "; "):
        detail = f"The circuit was edited by hand on the sheets, and the intent lacks that: {changes}."
        findings.append(Finding("hand-edited", f"{detail} {WAYS_FORWARD}"))
    if changes := join_list([*map(str, divergence.to_draw)], 6, "; "):
        detail = f"The schematic is stale: the intent changed, and the sheets lack that: {changes}."
        findings.append(Finding("stale", f"{detail} Draw it in with `copperhead draft schematic`."))
    return findings


def _find_lost_sheets(project: Project, record: DraftRecord) -> list[Finding]:
    gone = [name for name in record.sheets if not project.resolve(name).is_file()]
    force = " --force" if read_draft_status(project).edited else ""
    advice = f"Restore it, or run `copperhead draft schematic{force}`."
    return [Finding("missing", f"{join_list(gone)} was drafted and is gone. {advice}")] if gone else []


def _report_lost_intent(project: Project) -> Finding:
    advice = "Restore it, or make the sheets your own with `copperhead draft schematic --keep`."
    return Finding(
        "missing", f"{project.relative(project.intent)}, which the sheets follow, is gone. {advice}"
    )


def _report_stale(changed: list[str]) -> Finding:
    detail = f"The schematic is stale: {join_list(changed)} changed after the last draft."
    return Finding("stale", f"{detail} Re-draft it with `copperhead draft schematic`.")


def _find_faults(project: Project, record: DraftRecord) -> list[Finding]:
    if gone := _find_lost_sheets(project, record):
        return gone
    if edited := [
        name for name, was in record.sheets.items() if files.hash_file(project.resolve(name)) != was
    ]:
        detail = f"{join_list(edited)} was edited by hand after it was drafted, and the root sheet is blank."
        return [Finding("hand-edited", f"{detail} Restore it, or run `copperhead draft schematic`.")]
    intent = project.relative(project.intent)
    if not project.intent.exists():
        return [_report_lost_intent(project)]
    text = files.read_text(project.intent)
    changed = [intent] if digest_intent(project, text) != record.intent else []
    changed += [name for name, was in record.libraries.items() if files.hash_file(project.root / name) != was]
    # Only changed inputs are drawn again: a new release may draw the same intent otherwise.
    if not changed or _redraws_alike(project, text, record):
        return []
    return [_report_stale(changed)]


def _redraws_alike(project: Project, intent_text: str, record: DraftRecord) -> bool:
    from copperhead.schematic.engine import draft  # slow to import, and seldom needed

    try:
        circuit = build_intent_circuit(project, read_intent(project, intent_text), ProjectLibraries(project))
        drawn = draft(circuit, project.schematic.stem)
    except CopperheadError:
        return False
    folder = project.schematic.parent
    return record.sheets == {
        project.relative(folder / name): files.hash_content(text) for name, text in drawn.sheets.items()
    }


def _is_blank(root: Path) -> bool:
    try:
        if root.stat().st_size < 16 and not files.read_text(root).strip():
            return True
        return not any(sheet.symbols or sheet.sheet_symbols for sheet in kicad_cache.get_sheets(root))
    except FormatError:
        return False
