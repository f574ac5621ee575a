"""Finds the brief, keeps it with the project, and notices when it has changed."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from copperhead.errors import FormatError, SetupError
from copperhead.project.project import Project
from copperhead.project.state import records
from copperhead.project.storage import files

USUAL_NAME = records.USUAL_BRIEF
MAX_CHARACTERS = 100_000
ADOPTED = (
    "This project was adopted and has no brief. `copperhead check`, `do`, `review` and `export` need none, "
    "and no complete stage. To take it through the stages, describe the product in a text file and run "
    "`copperhead create --brief FILE`, which keeps your sheets."
)


@dataclass(frozen=True)
class Brief:
    text: str
    path: Path
    named: bool  # given for this run, rather than found in the project


def find_brief(project: Project, named: Path | None) -> Brief | None:
    """Reads the named brief, or else the project's. It writes nothing, so a wrong path leaves no trace."""
    if named:
        in_project = project.root / named
        path = in_project if in_project.exists() and not named.exists() else named
    else:
        path = records.locate_brief(project)
        if not path.exists():
            return None
    try:
        text = files.read_text(path)
    except FormatError as error:
        raise SetupError(f"The brief cannot be used. {error}") from None
    if not text.strip():
        raise SetupError(f"The brief {path} is empty. Say in it what the product has to do.")
    if len(text) > MAX_CHARACTERS:
        raise SetupError(
            f"The brief {path} has over {MAX_CHARACTERS:,} characters. Cut it to the requirements."
        )
    return Brief(text, path.resolve(), named is not None)


def keep_brief(project: Project, brief: Brief) -> None:
    """Records the brief. One from outside is copied in, so that the project resumes on any machine."""
    place = brief.path
    if not place.is_relative_to(project.root):
        place = project.state_dir / USUAL_NAME
        project.write(place, brief.text)
    records.record_brief(project, project.relative(place), brief.text)


def describe_brief_change(project: Project, brief: Brief | None, *, specified: bool) -> str | None:
    """Says that the brief has changed, but only once there is a specification that depends on it."""
    recorded = records.read_brief_record(project)
    if recorded is None or not specified:
        return None
    if brief is None:
        return f"The brief {recorded.get('path')} is gone. Restore it, or name another with `create --brief`."
    if recorded.get("hash") == files.hash_content(brief.text):
        return None
    then = (
        "The new brief is now on record."
        if brief.named
        else "Then name it with `create --brief` to accept it."
    )
    return (
        "The brief has changed since the specification was written, and complete stages are not redone. "
        f"Revise the documents that it affects, or remove them to have them written again. {then}"
    )
