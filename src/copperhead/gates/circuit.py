"""The circuit that an intent describes in its project."""

from __future__ import annotations

import contextlib

from copperhead.design.circuit import Circuit
from copperhead.design.model import Intent
from copperhead.design.validation import build_circuit
from copperhead.errors import FormatError
from copperhead.kicad.libraries import Libraries
from copperhead.project import docs
from copperhead.project.project import Project


def circuit_of(project: Project, intent: Intent, libraries: Libraries) -> Circuit:
    """Raises IntentError with every fault.

    The default title is the sheet's name and not the folder's, which differs from one checkout to the next.
    """
    subsystems = None
    with contextlib.suppress(FormatError):  # the architecture stage names an unreadable SUBSYSTEMS.md
        subsystems = docs.subsystems(project)
    return build_circuit(intent, libraries, title=project.schematic.stem, subsystems=subsystems)
