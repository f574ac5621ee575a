"""How the intent and the sheets have each moved on since they last agreed."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from copperhead.design.changes import Change, list_renumberings
from copperhead.design.circuit import Circuit
from copperhead.design.intent.validation import build_circuit
from copperhead.design.merging.snapshot import Snapshot, describe_changes, snapshot_intent, snapshot_sheets
from copperhead.design.merging.three_way import Merge, find_renumbered, merge
from copperhead.errors import CopperheadError
from copperhead.project import history
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.intent import digest_intent, read_intent
from copperhead.project.project import Project
from copperhead.project.state import records
from copperhead.project.state.agreement import Agreement, read_agreement
from copperhead.project.storage import files, git

_COMMITS_SEARCHED = 10


@dataclass(frozen=True)
class Divergence:
    base: Snapshot
    stated: Snapshot  # the intent's circuit
    drawn: Snapshot  # that of the sheets
    is_guess: bool = False  # no agreement is known, so the base is the intent's and nobody knows who moved

    def with_sheets_prevailing(self) -> Divergence:
        """Takes every difference for a change on the sheets."""
        return Divergence(self.stated, self.stated, self.drawn)

    @cached_property
    def renumbered(self) -> dict[str, str]:
        """The references that KiCad changed, unless one then stands for two of the intent's parts."""
        found = find_renumbered(self.base, self.drawn)
        refs = self.base.parts.keys() | self.stated.parts.keys()
        return found if len({found.get(ref, ref) for ref in refs}) == len(refs) else {}

    @cached_property
    def merged(self) -> Merge:
        """With the references that the sheets have."""
        return merge(self.base.renumbered(self.renumbered), self.restated, self.drawn)

    @cached_property
    def restated(self) -> Snapshot:
        """The intent's circuit, with the references that the sheets have."""
        return self.stated.renumbered(self.renumbered)

    @cached_property
    def to_draw(self) -> list[Change]:
        """The intent's changes that the sheets lack."""
        if self.merged.conflicts:
            return describe_changes(self.base, self.stated)
        return describe_changes(self.drawn, self.merged.circuit)

    @cached_property
    def to_take_in(self) -> list[Change]:
        """The sheets' changes that the intent lacks."""
        if self.merged.conflicts:
            return describe_changes(self.base, self.drawn)
        renamed = {
            old: new
            for old, new in self.renumbered.items()
            if old in self.stated.parts and new in self.drawn.parts
        }
        return [*list_renumberings(renamed), *describe_changes(self.restated, self.merged.circuit)]


def load_snapshot(root: Path) -> Snapshot:
    """Takes the circuit of the sheets."""
    return snapshot_sheets(kicad_cache.get_netlist(root), kicad_cache.get_sheets(root))


def load_divergence(project: Project, intent_text: str, circuit: Circuit | None = None) -> Divergence:
    """Compares an intent with the sheets. `circuit` is the intent's, if the caller has built it."""
    drawn, agreement = load_snapshot(project.schematic), read_agreement(project)
    if agreement and agreement.intent == digest_intent(project, intent_text):
        return Divergence(agreement.circuit, agreement.circuit, drawn)
    circuit = circuit or _build(project, intent_text)
    if (stated := snapshot_intent(circuit, drawn)) == drawn and not agreement:
        return Divergence(drawn, drawn, drawn)
    agreement = agreement or next(_derive_agreements(project, drawn), None)
    if not agreement:
        return Divergence(stated, stated, drawn, is_guess=True)
    return Divergence(agreement.circuit, snapshot_intent(circuit, drawn, agreement.circuit), drawn)


def _build(project: Project, intent_text: str) -> Circuit:
    return build_circuit(read_intent(project, intent_text), ProjectLibraries(project), title="")


def _derive_agreements(project: Project, drawn: Snapshot) -> Iterator[Agreement]:
    """Earlier releases stored none. A version of the intent serves if it was drafted, or fits the sheets."""
    record = records.read_draft_record(project)
    if record and record.kept:
        return
    if record and all(files.hash_file(project.root / name) == was for name, was in record.sheets.items()):
        yield Agreement(drawn)
    for text, commit in _list_versions(project):
        with contextlib.suppress(CopperheadError):
            circuit = _build(project, text)
            stated = snapshot_intent(circuit, drawn)
            if stated == drawn or (record and record.intent == digest_intent(project, text)):
                yield Agreement(stated)
            elif commit and not record:
                with history.check_out(project, project.schematic, commit) as root:
                    earlier = load_snapshot(root)
                if snapshot_intent(circuit, earlier) == earlier:
                    yield Agreement(earlier)


def _list_versions(project: Project) -> Iterator[tuple[str, git.Commit | None]]:
    if project.intent.is_file():
        yield files.read_text(project.intent), None
    name = project.relative(project.intent)
    sheets = sorted({project.relative(sheet.file) for sheet in kicad_cache.get_sheets(project.schematic)})
    for commit in git.list_commits(project.root, [name, *sheets], _COMMITS_SEARCHED):
        if text := git.read_at_commit(project.root, commit, git.locate_in_repository(project.root) + name):
            yield text, commit
