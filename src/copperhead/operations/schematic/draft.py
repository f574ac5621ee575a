"""From the intent to sheets on disk, which are written only if KiCad reads the intended circuit in them."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from copperhead.design.circuit import OWN_LIBRARY, Circuit
from copperhead.design.comparison import find_differences
from copperhead.design.intent.inline_symbols import is_inline
from copperhead.design.intent.json_input import load_object
from copperhead.design.intent.schematic_schema import Intent
from copperhead.design.merging.annotations import read_annotations
from copperhead.design.merging.snapshot import Snapshot, snapshot_sheets
from copperhead.errors import CopperheadError, FormatError, SetupError
from copperhead.findings import Finding
from copperhead.gates.schematic.drift import find_mismatches
from copperhead.gates.schematic.electrical import judge_design
from copperhead.gates.schematic.footprints import find_footprint_mismatches
from copperhead.gates.schematic.freshness import (
    DraftState,
    explain_missing_schematic,
    is_shared,
    is_unrecorded_draft,
    read_draft_status,
)
from copperhead.gates.schematic.legibility import assess_legibility, read_legibility_settings
from copperhead.gates.schematic.rails import find_unfed
from copperhead.kicad.cli.temporary import open_temporary_folder
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.netlist import Netlist
from copperhead.legibility.check import Assessment
from copperhead.operations.schematic.draw_in import PlannedWrites, plan_drawing_in
from copperhead.operations.schematic.library_copies import Copies, plan_copies
from copperhead.operations.schematic.report import DraftReport, Drawing
from copperhead.operations.schematic.take_in import SheetsChangedError
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.circuit import build_intent_circuit
from copperhead.project.loading.intent import digest_intent, plan_block_writes, read_intent
from copperhead.project.project import Project
from copperhead.project.state import records
from copperhead.project.state.agreement import Agreement, locate_agreement, plan_agreement_write
from copperhead.project.state.records import DraftRecord
from copperhead.project.storage import files
from copperhead.schematic import engine
from copperhead.schematic.result import Draft
from copperhead.words import indent, join_list

__all__ = ["DraftReport", "SheetsChangedError", "draft_schematic"]


def draft_schematic(
    project: Project,
    *,
    intent_file: Path | None = None,
    intent_text: str | None = None,
    force: bool = False,
    keep: bool = False,
) -> DraftReport:
    """Drafts the project's intent, or the one given. A draft that fails leaves every file as it was.

    Sheets that are as the engine wrote them are drawn anew. Into a person's, only the intent's changes go.
    `intent_text` becomes the project's intent, together with the sheets. `intent_file` does so only if the
    project has none yet.
    """
    if keep:
        if force or intent_file or intent_text is not None:
            raise SetupError("--keep draws nothing, so it does not go with --force or --intent. Choose one.")
        return _keep(project)
    text = _read_intent_text(project, intent_file) if intent_text is None else intent_text
    intent, libraries = read_intent(project, text), ProjectLibraries(project)
    is_revised = not force and is_shared(project)
    with ThreadPoolExecutor(1) as pool:
        if is_revised:  # KiCad reads the sheets meanwhile. A failure shows when it is asked again.
            pool.submit(kicad_cache.get_netlist, project.schematic)
        circuit = build_intent_circuit(project, intent, libraries)
        if is_revised:
            assess_legibility(project)
    adopt = intent_text is not None or not project.intent.exists()
    if is_revised or (not force and _is_persons(project, circuit)):
        plan = plan_drawing_in(project, text, circuit, libraries)
        report = DraftReport(project.relative(project.schematic), plan.assessment, revision=plan.revision)
        return _write(project, report, plan.netlist, circuit, libraries, text, adopt, plan.plan_writes)
    draft = engine.draft(circuit, project.schematic.stem)
    _work_at_risk(project, draft, force)
    netlist, assessment, drawn = _prove(project, circuit, draft)

    def plan_writes() -> PlannedWrites:
        copies = _plan_library_copies(project, intent, circuit, draft, libraries)
        annotations = read_annotations(load_object(text))
        agreement = Agreement(drawn, digest_intent(project, text), drafted=True, annotations=annotations)
        changes = {**_plan_writes(project, draft, copies, text), **plan_agreement_write(project, agreement)}
        # Asked again, since a person may have saved a sheet while the draft was being proved.
        return PlannedWrites(changes, copies, [*_work_at_risk(project, draft, force), *copies.edited])

    report = DraftReport(project.relative(project.schematic), assessment, Drawing(circuit, draft))
    return _write(project, report, netlist, circuit, libraries, text, adopt, plan_writes)


def _is_persons(project: Project, circuit: Circuit) -> bool:
    """A draft that has only lost its record is still the engine's."""
    if read_draft_status(project).state is not DraftState.PERSONS:
        return False
    if not is_unrecorded_draft(project):
        return True
    drawn = _sheets(project, engine.draft(circuit, project.schematic.stem))
    return any(files.differs_from(path, text) for path, text in drawn.items())


def _write(
    project: Project,
    report: DraftReport,
    netlist: Netlist,
    circuit: Circuit,
    libraries: Libraries,
    text: str,
    adopt: bool,
    plan_writes: Callable[[], PlannedWrites],
) -> DraftReport:
    starved = {
        name: found for name, found in find_unfed(project, netlist, circuit).items() if not found.reason
    }
    inline = [part.ref for part in circuit.parts if is_inline(part.symbol)]
    warnings = [
        *starved.values(),
        *find_footprint_mismatches(netlist, libraries),
        *find_mismatches(project, netlist),
    ]
    warnings += _cautions(project, inline, None if adopt else text)
    with project.lock():
        changes, copies, replaced = plan_writes()
        changes |= {project.intent: text} if adopt else {}
        changes |= plan_block_writes(project, text)
        saved = project.plan_backup(replaced)
        kept = saved | (project.plan_intent_backup(project.intent) if adopt else {})
        changed = [path for path in project.write_all(changes | kept) if path not in kept]
        copies.remove_empty_folders()
    return replace(
        report,
        unfed_rails=tuple(starved),
        unverified_symbols=tuple(inline),
        warnings=(
            *(report.revision.warnings if report.revision else ()),
            *warnings,
            *(Finding("library", detail) for detail in copies.warnings),
        ),
        written=tuple(project.relative(path) for path in changed if path.exists()),
        removed=tuple(project.relative(path) for path in changed if not path.exists()),
        backups=tuple(map(project.relative, saved)),
        design=judge_design(project),
    )


def _keep(project: Project) -> DraftReport:
    if not project.schematic.exists():
        raise explain_missing_schematic(project)
    assessment = assess_legibility(project)
    record = records.read_draft_record(project)
    if is_unrecorded_draft(project):
        record = records.DraftRecord(project.relative(project.schematic), "", {})
    kept = records.plan_draft_record_write(project, replace(record, kept=True)) if record else {}
    changed = project.write_all({**kept, locate_agreement(project): None})
    return DraftReport(
        project.relative(project.schematic),
        assessment,
        written=tuple(project.relative(path) for path in changed if path.exists()),
        removed=tuple(project.relative(path) for path in changed if not path.exists()),
    )


def _read_intent_text(project: Project, intent_file: Path | None) -> str:
    path = project.root / intent_file if intent_file else project.intent
    if not path.is_file():
        raise SetupError(
            f"There is no intent at {path}. Write the circuit's parts and nets there, name another file with "
            "--intent, or start from a brief with `copperhead create --brief FILE`."
        )
    return files.read_text(path)


def _sheets(project: Project, draft: Draft) -> dict[Path, str]:
    return {project.schematic.with_name(name): text for name, text in draft.sheets.items()}


def _work_at_risk(project: Project, draft: Draft, force: bool) -> list[Path]:
    """The files to keep a copy of. Without `force`, refuses if any of them holds a person's drawing."""
    record, now = records.read_draft_record(project), read_draft_status(project)
    drawn = _sheets(project, draft)
    ours = {
        project.resolve(name): digest for name, digest in (now.record.sheets if now.record else {}).items()
    }
    at_risk = [
        path
        for path in dict.fromkeys([*drawn, *map(project.resolve, record.sheets if record else ())])
        if files.hash_file(path) not in (None, ours.get(path), files.hash_content(drawn.get(path, "")))
    ]
    theirs = [path for path in at_risk if path != project.schematic or now.state is not DraftState.BLANK]
    if force or not theirs:
        return at_risk
    names = join_list([*map(project.relative, theirs)])
    whose = "was edited by hand" if all(path in ours for path in theirs) else "is a person's drawing"
    raise SheetsChangedError(
        f"{names} {whose}, and the draft would replace it, so nothing was changed. "
        "`copperhead draft schematic --force` does that, and keeps a copy."
    )


def _prove(project: Project, circuit: Circuit, draft: Draft) -> tuple[Netlist, Assessment, Snapshot]:
    with open_temporary_folder() as folder, ThreadPoolExecutor(1) as pool:
        root = Path(folder, project.schematic.name)
        for name, text in draft.sheets.items():
            root.with_name(name).write_bytes(text.encode())
        settings = project.schematic.with_suffix(".kicad_pro")
        root.with_suffix(".kicad_pro").write_bytes(
            settings.read_bytes() if settings.is_file() else _new_settings(settings).encode()
        )
        exported = pool.submit(
            kicad_cache.get_netlist_of_files, root, [root.with_name(name) for name in draft.sheets]
        )
        try:
            assessment = kicad_cache.get_assessment(root, read_legibility_settings(project))
            netlist = exported.result()
            drawn = snapshot_sheets(netlist, kicad_cache.get_sheets(root))
        except FormatError as error:
            raise _engine_fault("cannot be loaded", [str(error).replace(folder, ".")]) from None
    if wrong := find_differences(circuit, netlist):
        raise _engine_fault("is not the circuit of the intent", wrong)
    return netlist, assessment, drawn


def _engine_fault(what: str, details: list[str]) -> CopperheadError:
    remedy = (
        "This is a fault of copperhead's: please report it with the intent. "
        "Renaming or regrouping what is named above may get round it."
    )
    return CopperheadError(
        "\n".join([f"What was drawn {what}, so nothing was changed:", *indent(details), remedy])
    )


def _plan_library_copies(
    project: Project, intent: Intent, circuit: Circuit, draft: Draft, libraries: Libraries
) -> Copies:
    # A repaired symbol is embedded under a new id, but the next draft starts from its original again.
    others = sorted({part.lib_id for part in intent.parts} - {symbol.lib_id for symbol in draft.symbols})
    originals = (libraries.symbol(lib_id) for lib_id in others if not lib_id.startswith(f"{OWN_LIBRARY}:"))
    record = records.read_draft_record(project)
    return plan_copies(
        project.schematic.parent,
        libraries,
        [*draft.symbols, *filter(None, originals)],
        {part.footprint for part in circuit.parts},
        {project.resolve(name): digest for name, digest in (record.copies if record else {}).items()},
    )


def _cautions(project: Project, inline: list[str], drafted_text: str | None) -> Iterator[Finding]:
    if inline:
        yield Finding(
            "unverified-symbol",
            f"{join_list(inline)}: the pins come from the intent and no library vouches for them. "
            "Check them against the datasheet.",
        )
    with contextlib.suppress(FormatError):
        own = digest_intent(project)
        if drafted_text is not None and digest_intent(project, drafted_text) != own:
            yield Finding(
                "other-intent",
                f"{project.relative(project.intent)} differs from the intent that was drawn, so `check` "
                "will call the schematic stale. Copy the drawn one over it to make the change last.",
            )
    if files.is_open_in_kicad(project.schematic):
        yield Finding(
            "open-in-kicad", "KiCad has the schematic open. Use File > Revert there before you save."
        )


def _plan_writes(
    project: Project, draft: Draft, copies: Copies, intent_text: str
) -> dict[Path, str | bytes | None]:
    sheets, earlier = _sheets(project, draft), records.read_draft_record(project)
    settings = project.schematic.with_suffix(".kicad_pro")
    shown = project.relative(project.schematic)
    return {
        **dict.fromkeys([*map(project.resolve, earlier.sheets if earlier else ()), *copies.obsolete]),
        **sheets,
        **copies.copies,
        **copies.tables,
        **({} if settings.exists() else {settings: _new_settings(settings)}),
        **({} if project.config.schematic else project.plan_config_write({"schematic": shown})),
        **records.plan_draft_record_write(project, _record(project, sheets, copies, intent_text)),
    }


def _record(project: Project, sheets: dict[Path, str], copies: Copies, intent_text: str) -> DraftRecord:
    def hashed(contents: dict[Path, str] | dict[Path, bytes]) -> dict[str, str]:
        return dict(
            sorted((project.relative(path), files.hash_content(text)) for path, text in contents.items())
        )

    symbol_copies = {path: text for path, text in copies.copies.items() if path.suffix == ".kicad_sym"}
    return DraftRecord(
        root=project.relative(project.schematic),
        intent=digest_intent(project, intent_text),
        sheets=hashed(sheets),
        libraries=hashed({path: path.read_bytes() for path in copies.sources}) | hashed(symbol_copies),
        copies=hashed(copies.copies)
        | {project.relative(path): was for path, was in copies.as_copied.items()},
    )


def _new_settings(path: Path) -> str:
    """KiCad reads a project's library tables only if this file exists, and fills in the rest itself."""
    return files.format_json({"meta": {"filename": path.name, "version": 1}})
