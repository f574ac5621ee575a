"""Lets a person accept findings. No tool of the agent's leads here."""

from __future__ import annotations

from collections.abc import Sequence

from copperhead.errors import SetupError
from copperhead.findings import Finding
from copperhead.gates.acceptance.waivers import format_waiver_text
from copperhead.gates.check import run_gates
from copperhead.gates.result import raise_if_unequipped
from copperhead.project.project import Project
from copperhead.project.state.waivers import Waiver, add_waivers
from copperhead.words import join_list


def waive(project: Project, finding_ids: Sequence[str], reason: str) -> list[Finding]:
    """Records a waiver for each of these ids, or for none if one is unknown. Returns the findings."""
    if not reason.strip():
        raise SetupError("A waiver needs a reason. Say with --reason why the finding does no harm.")
    results = run_gates(project).values()
    raise_if_unequipped(results)
    known = {found.id: found for result in reversed(results) for found in result.findings if found.id}
    wanted = {typed.strip("[], "): typed for typed in finding_ids}
    if unknown := [typed for name, typed in wanted.items() if name not in known]:
        raise SetupError(
            f"No finding has the id {join_list(unknown)}, so nothing was waived. "
            "`copperhead check` shows each id in brackets."
        )
    add_waivers(project, [Waiver(name, reason.strip(), format_waiver_text(known[name])) for name in wanted])
    return [known[name] for name in wanted]
