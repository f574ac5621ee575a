"""Tells whether `outputs/` was made from the board as it is now.

`outputs/manifest.json` reads `{"version": 1, "board": HASH, "files": {NAME: HASH}}`, with names taken from
`outputs/` and hashes from `project.files.digest`.
"""

from __future__ import annotations

from pathlib import Path

from copperhead.gates.result import listed
from copperhead.project import files
from copperhead.project.project import Project

MANIFEST_VERSION = 1


def manifest_path(project: Project) -> Path:
    return project.outputs_dir / "manifest.json"


def package_fault(project: Project) -> str:
    """Empty if the package is whole and belongs to this board."""
    path = manifest_path(project)
    if not path.exists():
        return f"{project.relative(path)} does not exist."
    manifest = files.read_versioned(path, MANIFEST_VERSION)
    if manifest.get("board") != files.file_digest(project.board):
        return f"outputs/ was not made from {project.relative(project.board)} as it is now."
    exported = manifest.get("files")
    if not isinstance(exported, dict) or not exported:
        return f"{project.relative(path)} lists no file."
    differing = [name for name in exported if files.file_digest(project.outputs_dir / name) != exported[name]]
    return f"In outputs/, {listed(differing)} changed or went missing after the export." if differing else ""
