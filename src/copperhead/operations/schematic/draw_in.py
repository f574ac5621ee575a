"""Plans drawing the intent's own changes into sheets that a person has worked on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from copperhead.design.circuit import Circuit
from copperhead.design.intent.json_input import load_object
from copperhead.design.merging.annotations import Annotations, keep_changed, read_annotations
from copperhead.design.merging.snapshot import Snapshot, snapshot_sheets
from copperhead.gates.schematic.freshness import TAKE_IN, DraftState, read_draft_status
from copperhead.gates.schematic.legibility import read_legibility_settings
from copperhead.kicad.install import Kind
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.netlist import Netlist
from copperhead.legibility.check import Assessment
from copperhead.operations.documents.renumbering import plan_renumbering
from copperhead.operations.schematic.library_copies import Copies, plan_additions
from copperhead.operations.schematic.report import Revision
from copperhead.operations.schematic.take_in import SheetsChangedError, merge_into_intent, refuse_deadlock
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.divergence import Divergence, load_divergence
from copperhead.project.loading.intent import digest_intent
from copperhead.project.project import Project
from copperhead.project.state import records
from copperhead.project.state.agreement import Agreement, plan_agreement_write, read_agreement


class PlannedWrites(NamedTuple):
    changes: dict[Path, str | bytes | None]
    copies: Copies
    replaced: list[Path]  # the files to keep a copy of


@dataclass(frozen=True)
class DrawingIn:
    revision: Revision
    netlist: Netlist
    assessment: Assessment
    plan_writes: Callable[[], PlannedWrites]  # to be called under the project's lock


def plan_drawing_in(project: Project, text: str, circuit: Circuit, libraries: Libraries) -> DrawingIn:
    """`circuit` is that of the intent in `text`. Changes that were made on the sheets stay there."""
    root, agreement, digest = project.schematic, read_agreement(project), digest_intent(project, text)
    record = records.read_draft_record(project)
    if record and record.kept and not agreement:
        raise _refuse_unlinked(project, "was kept as a person's drawing", TAKE_IN)
    key = kicad_cache.derive_schematic_key(root)
    before = after = kicad_cache.get_assessment(root, read_legibility_settings(project))
    netlist, divergence = kicad_cache.get_netlist(root), load_divergence(project, text, circuit)
    if divergence.is_guess and not record:
        take_in = (
            "`copperhead import --update --force` gives the intent the sheets' circuit, and keeps a copy."
        )
        raise _refuse_unlinked(
            project, "is a person's drawing that is not known to follow this intent", take_in
        )
    refuse_deadlock(divergence)
    revision = Revision(circuit, (), divergence.to_take_in)
    writes: dict[Path, str] = {}
    symbols: list[Symbol] = []
    drawn, copies = divergence.drawn, Copies()
    base, stated = agreement.annotations if agreement else Annotations(), read_annotations(load_object(text))
    # An intent may change in ways that the circuit does not show, such as in its notes.
    if divergence.to_draw or base != stated or (agreement and agreement.intent != digest):
        from copperhead.operations.schematic.revise import plan_revision

        wanted = (
            merge_into_intent(project, text, circuit, divergence).circuit if revision.waiting else circuit
        )
        planned = plan_revision(project, *keep_changed(wanted, base, stated))
        revision = replace(revision, changes=planned.changes, warnings=planned.warnings)
        writes, symbols, after = planned.writes, [*planned.symbols], planned.assessment
        copies = _plan_copies(project, libraries, circuit, symbols, netlist)
        netlist = planned.netlist
        drawn = snapshot_sheets(netlist, planned.sheets) if writes else drawn
        writes = writes | plan_renumbering(project, planned.renumbered, netlist)
    agreed = Agreement(
        _keep_waiting(divergence, drawn) if revision.waiting else drawn, digest, annotations=stated
    )
    old = sum(
        min(count, before.by_kind["error"].get(kind, 0)) for kind, count in after.by_kind["error"].items()
    )

    def plan_writes() -> PlannedWrites:
        if kicad_cache.derive_schematic_key(root) != key:
            raise SheetsChangedError("A sheet was saved meanwhile, so nothing was changed. Run this again.")
        changes = {**writes, **copies.copies, **copies.tables, **plan_agreement_write(project, agreed)}
        ours = project.written
        return PlannedWrites(
            {**changes}, copies, [path for path in writes if path.exists() and path not in ours]
        )

    return DrawingIn(
        replace(revision, old_errors=old, new_errors=after.count_errors_since(before)),
        netlist,
        after,
        plan_writes,
    )


def _refuse_unlinked(project: Project, why: str, take_in: str) -> SheetsChangedError:
    return SheetsChangedError(
        f"{project.relative(project.schematic)} {why}, so nothing was changed. {take_in} From then on, the "
        "intent's changes are drawn in. `copperhead draft schematic --force` replaces the sheets, "
        "and keeps a copy."
    )


def _keep_waiting(divergence: Divergence, drawn: Snapshot) -> Snapshot:
    """The intent's circuit is the new base, so that the sheets' own changes are still known for theirs."""
    former = {new: old for old, new in divergence.renumbered.items()}
    uuids = {former.get(ref, ref): uuid for ref, uuid in drawn.uuids.items()}
    return replace(divergence.stated, uuids=uuids)


def _plan_copies(
    project: Project, libraries: Libraries, circuit: Circuit, symbols: list[Symbol], before: Netlist
) -> Copies:
    """A project that the engine drafted goes on getting copies. A person's libraries stay where they are."""
    sheets = kicad_cache.get_sheets(project.schematic)
    placed = {part.footprint for part in before.parts.values()}
    in_use = {"symbols": {unit.lib_id for sheet in sheets for unit in sheet.symbols}, "footprints": placed}
    is_draft = read_draft_status(project).state is DraftState.EDITED

    def may_copy(kind: Kind, nickname: str) -> bool:
        return is_draft and not any(lib_id.startswith(f"{nickname}:") for lib_id in in_use[kind])

    footprints = {part.footprint for part in circuit.parts} - placed
    return plan_additions(project.schematic.parent, libraries, symbols, footprints, may_copy)
