"""The eight stages and their contracts. Whoever asks whether a stage is done asks `find_unmet`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor

from copperhead.errors import CopperheadError, SetupError
from copperhead.fab.note import list_part_cautions
from copperhead.fab.suppliers import describe_omissions
from copperhead.findings import DESIGN, SIMULATION, Severity
from copperhead.firmware.ports import find_processors
from copperhead.gates.board.layout import judge_layout
from copperhead.gates.board.physics import judge_physics
from copperhead.gates.budgets import judge_budgets
from copperhead.gates.check import run_gates
from copperhead.gates.config import judge_config
from copperhead.gates.result import raise_if_unequipped
from copperhead.gates.schematic.drift import SYNC, judge_drift
from copperhead.gates.schematic.electrical import judge_design
from copperhead.gates.schematic.erc import judge_erc
from copperhead.gates.schematic.footprints import judge_footprints
from copperhead.gates.schematic.freshness import (
    WAYS_FORWARD,
    WAYS_TO_SETTLE,
    DraftState,
    judge_freshness,
    read_draft_status,
)
from copperhead.gates.schematic.legibility import count_by_kind, format_finding, read_legibility_settings
from copperhead.gates.schematic.parts import FIX_NUMBER, judge_parts
from copperhead.gates.schematic.rails import judge_rails
from copperhead.gates.schematic.simulation import FIX_EXPECTATION, judge_simulation
from copperhead.gates.schematic.variants import VARIANTS, judge_variants
from copperhead.gates.stages import doc_contracts, firmware
from copperhead.gates.stages.outputs import find_package_fault
from copperhead.gates.stages.sign_off import DRAFT, DRAFT_PCB, find_blockers
from copperhead.gates.stages.unmet import Unmet, choose_hint, require_pass
from copperhead.kicad.pcb.reader import read_board
from copperhead.project.documents import docs
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.purchases import list_purchases
from copperhead.project.project import Project
from copperhead.project.state.manifest import locate_manifest
from copperhead.project.storage import files
from copperhead.words import join_list, pluralise

_NOT_BUILT = "No fab has seen the package. outputs/ORDERING.md says what to check."
_NOT_RUN = "copperhead has neither compiled nor run the firmware."
NOTHING_TO_PROGRAM = "The design has nothing to program, so it needs no firmware."


def find_unmet(project: Project, stage: str) -> list[Unmet]:
    """Finds what keeps a stage incomplete. Raises SetupError if KiCad is missing or the config is faulty."""
    if stage not in _CONTRACTS:
        raise SetupError(f"There is no stage called {stage!r}. Choose one of {', '.join(STAGES)}.")
    found: list[Unmet] = []
    try:
        found.extend(_CONTRACTS[stage](project))
    except SetupError:
        raise
    except CopperheadError as error:
        found.append(Unmet("readable", str(error), choose_hint(error)))
    return found


def list_remarks(project: Project, stage: str) -> list[str]:
    """Lists what a reader should know about a stage, though it does not keep the stage incomplete."""
    with contextlib.suppress(CopperheadError):  # `find_unmet` names whatever cannot be read
        if stage == "part-selection":
            refs = [ref for row in docs.read_bom(project) if row.unverified for ref in row.refs]
            return [f"The MPN is UNVERIFIED for {join_list(refs, 40)}."] if refs else []
        if stage == "schematic" and project.schematic.exists():
            return [str(finding) for finding in judge_erc(project).warnings + judge_rails(project).warnings]
        if stage == "layout-draft":
            return [str(finding) for finding in judge_physics(project).warnings]
        if stage == "outputs":
            parts, ignored_rows, left_out = list_purchases(project)
            return [*ignored_rows, *list_part_cautions(parts), *describe_omissions(left_out), _NOT_BUILT]
        if stage == "firmware":
            processors = find_processors(kicad_cache.get_netlist(project.schematic))
            return [_NOT_RUN if processors else NOTHING_TO_PROGRAM]
    return []


def list_notices(project: Project, completed: Collection[str]) -> list[str]:
    """Says what no stage has yet waited for: a misspelt setting, a broken limit, an outdated package."""
    config = judge_config(project)
    found = [each.detail for each in config.findings if each in config.errors + config.warnings]
    if "outputs" in completed:
        return found
    if "schematic" in completed:
        for result in (judge_layout(project), judge_physics(project), judge_budgets(project)):
            faults = [str(result.failure)] if result.failure else [each.detail for each in result.errors]
            found += [f"`copperhead check` will fail: {fault}" for fault in faults]
    if locate_manifest(project).exists():
        found.append("Do not order from outputs/ until the outputs stage is complete again.")
    return list(dict.fromkeys(found))


def _check_schematic(project: Project) -> Iterator[Unmet]:
    state = read_draft_status(project).state
    if state in (DraftState.MISSING, DraftState.BLANK) or not any(
        s.parts for s in kicad_cache.get_sheets(project.schematic)
    ):
        yield _report_no_symbols(project)
        return
    repair = "Fix it in KiCad." if state is DraftState.PERSONS else f"Revise the intent, then run {DRAFT}."
    yield from _check_freshness(project)
    with ThreadPoolExecutor(1) as pool:
        electrical = pool.submit(judge_erc, project)
        assessment = kicad_cache.get_assessment(project.schematic, read_legibility_settings(project))
    yield from require_pass("erc", electrical.result(), repair)
    if not electrical.result().failure:
        agree = f"{SYNC} Where the schematic is wrong: "
        yield from require_pass("drift", judge_drift(project), agree + repair[0].lower() + repair[1:])
        yield from require_pass(
            "footprints", judge_footprints(project), f"{repair} Put the same ids in BOM.md."
        )
        yield from require_pass("parts", judge_parts(project), FIX_NUMBER)
        yield from require_pass("rails", judge_rails(project), repair)
        yield from require_pass(DESIGN, judge_design(project), repair)
        yield from require_pass(SIMULATION, judge_simulation(project), f"{repair} {FIX_EXPECTATION}")
        yield from require_pass(VARIANTS, judge_variants(project), 'Correct the variant under "variants".')
    if errors := assessment.counts["error"]:
        blocking = [found for found in assessment.findings if found.severity == Severity.ERROR]
        first = join_list([*map(format_finding, blocking)], 3, " ")
        kinds = count_by_kind(assessment, Severity.ERROR)
        detail = f"{pluralise(errors, 'error-severity legibility finding')}: {kinds}. {first}"
        first_step = "" if project.intent.exists() else "`copperhead import`, then "
        redraw = f"Or have it redrawn: {first_step}`copperhead draft schematic --force`."
        yield Unmet(
            "legibility", detail, repair if state is DraftState.DRAFTED else f"Fix it in KiCad. {redraw}"
        )


def _report_no_symbols(project: Project) -> Unmet:
    shown, intent = project.relative(project.schematic), project.relative(project.intent)
    detail = f"{shown} has no symbols." if project.schematic.exists() else f"{shown} does not exist."
    if project.intent.exists():
        return Unmet("symbols", detail, f"Draw it from {intent} with {DRAFT}.")
    return Unmet("symbols", detail, f"Write the circuit's intent in {intent}, then run {DRAFT}.")


def _check_freshness(project: Project) -> Iterator[Unmet]:
    result = judge_freshness(project)
    raise_if_unequipped([result])
    if result.failure:
        raise result.failure
    for finding in result.errors:
        ways = next(filter(finding.detail.endswith, (WAYS_FORWARD, WAYS_TO_SETTLE)), "")
        hint = f"Re-draft it with {DRAFT}." if finding.kind == "stale" else "Restore it from git or a backup."
        yield Unmet("freshness", finding.detail.removesuffix(ways).strip(), ways or hint)


def _check_layout_draft(project: Project) -> Iterator[Unmet]:
    yield from _check_board(project)
    yield from doc_contracts.check_draft_quality(project)


def _check_board(project: Project) -> Iterator[Unmet]:
    shown = project.relative(project.board)
    hint = f"Place and route it with {DRAFT_PCB}."
    if not project.board.exists():
        yield Unmet("board", f"{shown} does not exist.", hint)
    elif not read_board(project.board).footprints:
        yield Unmet("board", f"{shown} has no footprint.", hint)


def _check_outputs(project: Project) -> Iterator[Unmet]:
    if lacking := list(_check_board(project)):
        yield from lacking
        return
    yield from find_blockers(run_gates(project))
    if fault := find_package_fault(project):
        yield Unmet("package", fault, "Export with `copperhead export fab` (the export_outputs tool).")


def _check_firmware(project: Project) -> Iterator[Unmet]:
    if not project.schematic.exists() or not (netlist := kicad_cache.get_netlist(project.schematic)).parts:
        yield _report_no_symbols(project)
        return
    header = firmware.locate_header(project)
    shown = project.relative(header)
    parts = find_processors(netlist)
    hint = (
        f"In {shown}, give each port pin in use a line of the form `{firmware.LINE_FORM}`. "
        "Where there is no such file, `copperhead create --model none` generates it."
    )
    if header.exists():
        if faults := list(firmware.find_header_faults(files.read_text(header), netlist)):
            yield Unmet(
                "pin-header", f"{shown} does not match the schematic: {join_list(faults, 12, '; ')}.", hint
            )
    elif parts:
        yield Unmet("pin-header", f"{shown} does not exist, and {join_list(parts)} needs a program.", hint)
    if parts and not firmware.list_sources(project):
        start = f"Write a minimal program, such as firmware/main.c, that uses {header.name}."
        yield Unmet("firmware-start", "firmware/ holds no source file.", start)


_CONTRACTS: dict[str, Callable[[Project], Iterator[Unmet]]] = {
    "spec-seed": doc_contracts.check_spec_seed,
    "architecture": doc_contracts.check_architecture,
    "part-selection": doc_contracts.check_part_selection,
    "schematic": _check_schematic,
    "layout-draft": _check_layout_draft,
    "outputs": _check_outputs,
    "firmware": _check_firmware,
    "devplan": doc_contracts.check_devplan,
}
STAGES = tuple(_CONTRACTS)
