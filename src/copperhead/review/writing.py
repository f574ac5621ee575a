"""`copperhead review`: writes the page, and nothing else."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copperhead.errors import CopperheadError, SetupError
from copperhead.project.project import Project
from copperhead.project.state.review_folder import prepare_review_file
from copperhead.project.storage import files, git
from copperhead.review.content import Content, collect_content
from copperhead.review.history import list_input_patterns
from copperhead.review.html import render_page
from copperhead.review.unadopted import adopt_in_memory
from copperhead.words import indent, pluralise


@dataclass(frozen=True)
class Review:
    file: Path
    size: int  # bytes
    content: Content

    def as_json(self) -> dict[str, Any]:
        comparison = self.content.comparison
        return {
            "ok": True,
            "file": str(self.file),
            "passed": self.content.report.ok,
            "changes": comparison and [*map(str, comparison.changes)],
            "notices": self.content.notices,
        }

    def as_text(self) -> str:
        failed = ", ".join(gate.name for gate in self.content.report.gates.values() if not gate.ok)
        lines = [*self.content.notices, f"Not passed: {failed}." if failed else "The checks passed."]
        if since := self.content.comparison:
            lines += [f"{pluralise(len(since.changes), 'change')} since {since.commit.short}."]
            lines += indent(since.changes)
        return "\n".join([*lines, f"Wrote {self.file} ({self.size / 1000:,.0f} kB). Open it in a browser."])


def write_review(
    project: Project, since: str | None, output: Path | None, progress: Callable[[str], None]
) -> Review:
    """Writes the page to `output`, or into `.copperhead/review/`."""
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise SetupError(f"{output} is not the name of an HTML file. Give --output one such as review.html.")
    project = adopt_in_memory(project)
    content = collect_content(project, since, progress)
    page = render_page(content, project.root, _version(project)).encode()
    output = output or prepare_review_file(project, "review.html")
    files.write_atomic(output, page)
    return Review(output.absolute(), len(page), content)


def _version(project: Project) -> str:
    today = time.strftime("%Y-%m-%d")
    with suppress(CopperheadError):  # a project need not be in git
        commit = git.find_commit(project.root, "HEAD")
        edited = git.list_changed_since(project.root, commit, list_input_patterns(project))
        return f"{today} · commit {commit.short}{' with uncommitted changes' if edited else ''}"
    return today
