"""Every change since a commit. An edit that has no words of its own is still named, by its file.

Parts are matched by reference, sheets by name, nets by their pins, and copper by its shape. A board alone
gets its circuit from its footprints and their pads.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from copperhead.board.changes import BoardChange, list_board_changes
from copperhead.design.changes import Change, list_changes
from copperhead.errors import CopperheadError, SetupError
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.pcb.reader import read_board
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.board_inputs import has_schematic
from copperhead.project.project import Project
from copperhead.project.storage import git
from copperhead.review import history, stated_changes
from copperhead.review.views import View, plot_board_views, plot_sheet_views
from copperhead.words import join_and

_Compare = Callable[[Project, Project], Iterable[Change]]
_BOOKKEEPING = (".copperhead/records.json", ".copperhead/agreed.json", ".copperhead/references.json")


@dataclass(frozen=True)
class Comparison:
    commit: git.Commit
    topics: dict[str, list[Change]]  # by heading; none is empty
    is_new: bool  # the commit has no such design
    earlier: dict[str, list[View]]  # the commit's, by kind, where such files were edited
    notices: list[str]  # what could not be compared

    @property
    def changes(self) -> list[Change]:
        return [change for changes in self.topics.values() for change in changes]

    def list_lost_sheets(self, views: list[View]) -> list[View]:
        """Lists the commit's sheets that are no longer among the views, so that their parts have a place."""
        names = {view.name for view in views}
        lost = (view for view in self.earlier.get("sheet", ()) if view.name not in names)
        return [replace(view, title=f"{view.title} (removed)", parts=[]) for view in lost]


def compare(project: Project, commit: git.Commit, circuit: Netlist) -> Comparison:
    """Compares the files on disk, whose circuit is given, with a commit's."""
    edited = git.list_changed_since(project.root, commit, history.list_input_patterns(project))
    unexplained = [name for name in edited if name not in _BOOKKEEPING]
    notices: list[str] = []
    plotted: dict[str, list[View]] = {}
    with history.open_earlier(project, commit) as (earlier, old_circuit):
        topics = {"Circuit": list_changes(old_circuit or Netlist({}, ()), circuit)}
        if topics["Circuit"]:
            unexplained = [name for name in unexplained if not name.endswith(".kicad_sch")]
        come_or_gone = {(it.kind, it.refs) for it in topics["Circuit"] if it.kind in ("added", "removed")}

        @contextmanager
        def noting(what: str) -> Iterator[None]:
            try:
                yield
            except SetupError:
                raise
            except CopperheadError as error:
                notices.append(f"{what} {str(error).replace(str(earlier.root), commit.short)}")

        for title, list_own, sources in _list_topics(project):
            with noting(f"The changes under “{title}” are incomplete."):
                if found := list(list_own(earlier, project)):
                    unexplained = [name for name in unexplained if project.root / name not in sources]
                topics.setdefault(title, []).extend(
                    it for it in found if (it.kind, it.refs) not in come_or_gone
                )
        if has_schematic(project) and any(name.endswith(".kicad_sch") for name in edited):
            with noting("The earlier sheets cannot be shown."):
                root = earlier.schematic
                plotted["sheet"] = plot_sheet_views(root, kicad_cache.get_sheets(root)) if old_circuit else []
        if project.relative(project.board) in edited:
            with noting("The earlier board cannot be shown."):
                path = earlier.board
                plotted["board"] = plot_board_views(path, read_board(path)) if path.exists() else []
    if unexplained:
        topics["Other files"] = [Change("changed", (), f"Also edited: {join_and(unexplained, limit=12)}")]
    topics = {title: found for title, found in topics.items() if found}
    return Comparison(commit, topics, old_circuit is None, plotted, notices)


def _list_topics(project: Project) -> list[tuple[str, _Compare, list[Path]]]:
    """Each with the files whose edits it puts into words."""
    return [
        ("Parts and cost", stated_changes.list_bom_changes, [project.doc("BOM.md")]),
        ("Parts and cost", stated_changes.list_lock_changes, [project.parts_lock]),
        ("Parts and cost", stated_changes.list_cost_changes, []),
        ("Requirements", stated_changes.list_statement_changes, [project.conditions, project.intent]),
        ("Requirements", stated_changes.list_constraint_changes, [project.layout_intent]),
        ("Board", _list_board_changes, [project.board]),
    ]


def _list_board_changes(before: Project, after: Project) -> Iterator[Change]:
    was, now = (read_board(each.board) if each.board.exists() else Board() for each in (before, after))
    if bool(was.footprints) == bool(now.footprints):
        yield from list_board_changes(was, now)
    elif now.footprints:
        yield BoardChange("added", (), "Board laid out")
    else:
        yield BoardChange("removed", (), "Board removed")
