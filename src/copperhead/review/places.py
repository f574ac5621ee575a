"""Where on the views a part, a finding or a remark belongs."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from copperhead.findings import Finding
from copperhead.geometry import Box
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.sexpr import Node
from copperhead.review.views import BACK, FRONT, View

_WORD = re.compile(r"""[^\s,;:.()"']+""")


class Place(NamedTuple):
    view: int
    box: Box  # of no size for a point


class ViewIndex:
    def __init__(self, views: Sequence[View], board: Board | None) -> None:
        self._views = views
        self._numbers = {view.name: number for number, view in enumerate(views)}
        self._parts: dict[str, list[Place]] = defaultdict(list)
        for number, view in enumerate(views):
            for ref, box in view.parts:
                self._parts[ref].append(Place(number, box))
        for part in board.footprints if board else ():
            if part.pose.back:  # a through-hole part is looked for on its own side first
                self._parts.get(part.ref, []).sort(key=lambda place: views[place.view].name == FRONT)
        layers = [item for item in board.source.child("layers") if type(item) is Node] if board else []
        # KiCad's reports call a layer by the name that its user gave it.
        self._shown_on = {
            layer.atom(3) or layer.atom(1): name
            for layer in layers
            if (name := {"F.": FRONT, "B.": BACK}.get(layer.atom(1)[:2], layer.atom(1))) in self._numbers
        }

    def locate_parts(self, refs: Iterable[str], kind: str = "") -> list[Place]:
        """Locates parts on the views of one kind, or on all."""
        places = (place for ref in dict.fromkeys(refs) for place in self._parts.get(ref, ()))
        return [place for place in places if kind in ("", self._views[place.view].kind)]

    def find_refs(self, text: str) -> list[str]:
        """Finds the parts that a text names."""
        return [word for word in _WORD.findall(text) if word in self._parts]

    def locate_finding(self, finding: Finding, kind: str) -> list[Place]:
        """Locates its own point, or else its parts, on the `kind` of view where it was found."""
        ends = [*filter(None, (finding.at, finding.far_end))]
        names = [finding.sheet] if finding.sheet else self._list_board_views(finding)
        numbers = [self._numbers[name] for name in names if name in self._numbers]
        if ends and numbers:
            points = ((number, self._views[number].to_view(end)) for number in numbers for end in ends)
            return [Place(number, Box(*point, *point)) for number, point in points]
        refs = finding.refs or self.find_refs(finding.detail)
        return self.locate_parts(refs, kind) or self.locate_parts(refs)

    def _list_board_views(self, finding: Finding) -> list[str]:
        """Those of the layers that are named, in that order. A via, "on F.Cu - B.Cu", names none."""
        mentions = sorted(
            (match.start(), view)
            for name, view in self._shown_on.items()
            if (match := re.search(rf" on {re.escape(name)}(?!\w| - )", finding.detail))
        )
        of_parts = [self._views[place.view].name for place in self.locate_parts(finding.refs, "board")]
        names = [view for _, view in mentions] or of_parts[:1] or [FRONT]
        layers = (view.surface for view in self._views if view.name in names)
        return list(dict.fromkeys([*names, *layers]))
