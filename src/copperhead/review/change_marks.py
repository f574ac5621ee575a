"""Where each change is marked on the views, before it and after it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from copperhead.board.changes import BoardChange, Stroke
from copperhead.design.changes import Change
from copperhead.geometry import Box
from copperhead.kicad.pcb.items import EDGE
from copperhead.review.comparison import Comparison
from copperhead.review.places import Place
from copperhead.review.views import BACK, FRONT, View

_AROUND_PART, _AROUND_POINT = 0.4, 0.5  # mm


class ChangeMark(NamedTuple):
    view: int
    state: Literal["added", "removed", "changed"]
    when: Literal["before", "after", "both"]
    ref: str  # empty for copper and other lines
    path: str  # SVG, in the view's coordinates
    box: Box


class ChangeEntry(NamedTuple):
    change: Change
    marks: list[ChangeMark]

    @property
    def places(self) -> list[Place]:
        return [Place(mark.view, mark.box) for mark in self.marks if mark.when != "before"]


class MarkedChanges(NamedTuple):
    topics: dict[str, list[ChangeEntry]]
    data: dict[str, Any]  # for changes.js

    def is_redrawn(self, view: int) -> bool:
        """Says whether a view looks different now, and has a mark that says where."""
        return view in self.data["earlier"] and any(mark["view"] == view for mark in self.data["marks"])


def mark_changes(comparison: Comparison, views: Sequence[View], pack: Callable[[str], str]) -> MarkedChanges:
    """Marks each change. Changes of one part share its mark, and only drawings that differ are packed."""
    known = {view.name: view for plotted in comparison.earlier.values() for view in plotted}
    then = [known.get(view.name) if view.kind in comparison.earlier else view for view in views]
    topics = _build_entries(comparison, views, then)
    items: dict[ChangeMark, list[int]] = {}
    for number, entry in enumerate(entry for entries in topics.values() for entry in entries):
        for mark in entry.marks:
            items.setdefault(mark, []).append(number)
    marks = [
        it._asdict() | {"box": [round(float(side), 2) for side in it.box], "items": own}
        for it, own in items.items()
    ]
    earlier = {
        number: pack(was.drawing if was else "")
        for number, (was, now) in enumerate(zip(then, views, strict=True))
        if not was or was.drawing != now.drawing
    }
    return MarkedChanges(topics, {"marks": marks, "earlier": earlier})


def _build_entries(
    comparison: Comparison, views: Sequence[View], then: Sequence[View | None]
) -> dict[str, list[ChangeEntry]]:
    parts_now, parts_then = _index_parts(views), _index_parts(then)
    come_or_gone = {ref for it in comparison.changes if it.kind in ("added", "removed") for ref in it.refs}

    def mark_parts(change: Change) -> Iterator[ChangeMark]:
        for ref in change.refs:
            now, was = parts_now.get(ref, []), parts_then.get(ref, [])
            if change.kind == "added":
                yield from (ChangeMark(view, "added", "after", ref, *_frame(box)) for view, box in now)
            elif change.kind == "removed":
                yield from (ChangeMark(view, "removed", "both", ref, *_frame(box)) for view, box in was)
            elif ref not in come_or_gone:
                yield from (ChangeMark(view, "changed", "after", ref, *_frame(box)) for view, box in now)
                yield from (ChangeMark(view, "changed", "before", ref, *_frame(box)) for view, box in was)

    def mark(change: Change) -> list[ChangeMark]:
        if not isinstance(change, BoardChange):
            return list(mark_parts(change))
        on_board = [each for each in mark_parts(change) if views[each.view].kind == "board"]
        return [*on_board, *_mark_strokes(change.strokes, views)]

    return {
        title: [ChangeEntry(change, mark(change)) for change in changes]
        for title, changes in comparison.topics.items()
    }


def _index_parts(views: Sequence[View | None]) -> dict[str, list[Place]]:
    found: dict[str, list[Place]] = {}
    for number, view in enumerate(views):
        for ref, box in view.parts if view else ():
            found.setdefault(ref, []).append(Place(number, box))
    return found


def _frame(box: Box, gap: float = _AROUND_PART) -> tuple[str, Box]:
    left, top, right, bottom = box.grown(gap)
    return f"M{left:.2f} {top:.2f}H{right:.2f}V{bottom:.2f}H{left:.2f}Z", box


def _mark_strokes(strokes: Sequence[Stroke], views: Sequence[View]) -> Iterator[ChangeMark]:
    """One mark on each view for what went, and one for what came."""
    for number, view in enumerate(views):
        for added in (False, True):
            shown = (each for each in strokes if each.added == added and _shows(view, each.layers))
            if not (runs := [[*map(view.to_view, each.points)] for each in shown]):
                continue
            path = "".join(
                "M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in run)
                if len(run) > 1
                else _frame(Box.around(run), _AROUND_POINT)[0]
                for run in runs
            )
            box = Box.around(point for run in runs for point in run)
            if added:
                yield ChangeMark(number, "added", "after", "", path, box)
            else:
                yield ChangeMark(number, "removed", "both", "", path, box)


def _shows(view: View, layers: Sequence[str]) -> bool:
    """What is not copper is marked on its side of the board, and else on the front."""
    sides = {BACK if layer.startswith("B.") else FRONT for layer in layers if not layer.endswith(".Cu")}
    return view.kind == "board" and (EDGE in layers or view.surface in layers or view.name in sides)
