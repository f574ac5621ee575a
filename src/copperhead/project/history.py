"""A design's files as a commit has them, in a temporary folder."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from copperhead.errors import FormatError
from copperhead.kicad.cli.temporary import open_temporary_folder
from copperhead.project.project import Project
from copperhead.project.storage import git

_CHILD = re.compile(r'"(\$\{KIPRJMOD\}/)?([^"\n]+\.kicad_sch)"')


@contextmanager
def check_out(
    project: Project, source: Path, commit: git.Commit, others: Iterable[str] = ()
) -> Iterator[Path]:
    """Yields a copy of a board, or of a root sheet with its children. The commit may have none.

    `others` are copied with it, and are named from the project's folder.
    """
    prefix = git.locate_in_repository(project.root)
    name = prefix + project.relative(source)
    with open_temporary_folder() as folder:
        _copy(project, commit, name, [prefix + other for other in others], Path(folder))
        try:
            yield Path(folder, name)
        except FormatError as error:
            cause = str(error).replace(str(Path(folder)), "").lstrip("/\\").split(". ")[0]
            raise FormatError(f"In commit {commit.short}, {cause}.") from None


def _copy(project: Project, commit: git.Commit, root: str, others: list[str], folder: Path) -> None:
    """The root, its project file, and each sheet that a copied one names."""
    names = [root, posixpath.splitext(root)[0] + ".kicad_pro", *others]
    for name in names:
        if name.startswith(("../", "/")) or (text := git.read_at_commit(project.root, commit, name)) is None:
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
        for from_root, child in _CHILD.findall(text):
            home = posixpath.dirname(root if from_root else name)
            if (path := posixpath.normpath(posixpath.join(home, child.replace("\\", "/")))) not in names:
                names.append(path)
