"""What `do` and `edit` share in showing a copy's changes, and in handing them to the project."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import unified_diff
from pathlib import Path

from copperhead.errors import CopperheadError
from copperhead.gates.schematic.freshness import DraftState, read_draft_status
from copperhead.project.project import Project
from copperhead.project.scratch import Scratch
from copperhead.project.state import agreement
from copperhead.project.storage import files
from copperhead.words import join_list, pluralise

Changes = Mapping[Path, bytes | None]

_RECORDS = (".gitignore", "records.json", agreement.FILE_NAME)


def collect_changes(scratch: Scratch) -> Changes:
    """Gives what has changed in the copy, or nothing if only copperhead's own records differ."""
    changes = scratch.collect_changes()
    return changes if changes.keys() - {scratch.original.state_dir / name for name in _RECORDS} else {}


def diff_changes(project: Project, changes: Changes) -> str:
    """Makes a unified diff of the files that people read: not of drafted sheets, the board or the package."""
    return "".join(
        _diff_text(project.relative(path), path.read_bytes() if path.is_file() else None, content)
        for path, content in changes.items()
        if _is_read_by_people(project, path)
    )


def list_files(names: list[str]) -> str:
    """Words the changed files, with those of the fab package as a count."""
    exported = [name for name in names if name.startswith("outputs/")]
    others = [name for name in names if name not in exported]
    return join_list([*others, f"{pluralise(len(exported), 'file')} in outputs/"] if exported else others, 20)


def refuse_if_saved_meanwhile(scratch: Scratch) -> None:
    """Raises CopperheadError if the change would overwrite, or was judged without, a newer file."""
    if saved := scratch.find_saved_meanwhile():
        raise CopperheadError(
            f"{join_list([*map(scratch.original.relative, saved)])} was saved while the change was being "
            "made, so the change was not applied. Run the command again."
        )


def warn_of_open_files(project: Project, changes: Changes) -> list[str]:
    """Names the changed files that KiCad would overwrite at its next save."""
    return [
        f"KiCad has {project.relative(path)} open. Use File > Revert there before you save."
        for path in (project.schematic, project.board)
        if files.is_open_in_kicad(path) and any(path.suffix == new.suffix for new in changes)
    ]


def _is_read_by_people(project: Project, path: Path) -> bool:
    if path.suffix == ".kicad_sch":
        return read_draft_status(project).state is not DraftState.DRAFTED
    is_generated = path.is_relative_to(project.outputs_dir) or path.name in _RECORDS
    return not is_generated and not path.suffix.startswith(".kicad_")


def _diff_text(name: str, before: bytes | None, after: bytes | None) -> str:
    old, new = ((content or b"").decode("utf-8-sig", "replace").splitlines() for content in (before, after))
    ends = "/dev/null" if before is None else f"a/{name}", "/dev/null" if after is None else f"b/{name}"
    return "".join(f"{line}\n" for line in unified_diff(old, new, *ends, lineterm=""))
