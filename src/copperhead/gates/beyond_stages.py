"""Faults that fail `check` though no stage waits for them, which a complete stage must not hide."""

from __future__ import annotations

from copperhead.gates.board_inputs import has_schematic
from copperhead.gates.constraints import constraints
from copperhead.gates.rails import rails
from copperhead.gates.wishes import layout
from copperhead.project.project import Project


def faults_beyond_stages(project: Project) -> list[str]:
    """An unfed rail, a broken wish or constraint, or the reason why one of these could not be judged."""
    results = [gate(project) for gate in (*[rails] * has_schematic(project), layout, constraints)]
    faults = [found.detail for result in results for found in result.errors]
    faults += [str(result.failure) for result in results if result.failure]
    return [f"`copperhead check` will fail: {fault}" for fault in dict.fromkeys(faults)]
