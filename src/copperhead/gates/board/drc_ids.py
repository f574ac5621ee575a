"""Gives each DRC finding an id that is its own, and the same on every run.

The items' uuids serve for most. They do not where KiCad names no item, names any two of several, or makes
a uuid up.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from copperhead.board.geometry.connectivity import Island
from copperhead.design.circuit import natural_key
from copperhead.findings import Finding, FormerId, derive_finding_id
from copperhead.gates.result import with_id
from copperhead.kicad.cli.reports import DrcReport, Violation
from copperhead.kicad.pcb.items import Board, BoardPad, Track, Via

_UUID = re.compile(rb'\((?:uuid|tstamp) "?([0-9a-f-]+)')
_MOST_PAIRS = 2000  # of items that an open connection may have been named by


class DrcIds:
    def __init__(
        self, board: Board, report: DrcReport, file: Path, islands: Mapping[str, list[Island]]
    ) -> None:
        self._board, self._file, self._islands = board, file, islands
        self._parity = {found.type for found in report.parity}
        self._pad_names = {
            id(pad): f"{part.ref}.{pad.number}" for part in board.footprints for pad in part.pads
        }
        opens = defaultdict(list)
        for violation in report.unconnected:
            opens[next(iter(violation.nets), "")].append(violation)
        self._cut_off = dict(pair for net, found in opens.items() for pair in self._match(net, found))

    def get_cut_off(self, violation: Violation) -> Island | None:
        """Gives the island that an open connection stands for."""
        return self._cut_off.get(id(violation))

    def assign(self, finding: Finding, violation: Violation) -> Finding:
        """Replaces the id that came from the uuids, where that one would not do."""
        if island := self.get_cut_off(violation):
            finding = with_id(finding, derive_finding_id("drc", violation.type, *self._names(island)))
            return replace(finding, former_ids=(*finding.former_ids, *self._pairings(violation, island)))
        items = sorted(
            item.uuid if self._uses[item.uuid.encode()] == 1 else f"{item.description} {item.at}"
            for item in violation.items
        )
        # Whoever accepted a narrow gap has not accepted a short, nor one difference another.
        if violation.type in self._parity or not items or violation.actual == 0:
            said = "touching" if violation.actual == 0 else violation.description
            return with_id(
                finding, derive_finding_id("drc", violation.type, said, *items), violation.description
            )
        own = derive_finding_id("drc", violation.type, violation.sheet, *items)
        return finding if own == finding.id else with_id(finding, own)

    def _match(self, net: str, opens: list[Violation]) -> Iterator[tuple[int, Island]]:
        """Each open connection of a net stands for one island that is cut off from the largest."""
        islands = sorted(
            self._islands.get(net, []),
            key=lambda island: (-len(island.pads), [*map(natural_key, self._names(island))]),
        )
        island_of = {item.uuid: index for index, island in enumerate(islands) for item in _items(island)}
        reached, waiting = {0}, list(opens)
        while waiting and len(reached) < len(islands):
            # A pour's item is in no island, and is taken for the largest.
            ends = (
                ({island_of.get(item.uuid, 0) for item in each.items} - reached, each) for each in waiting
            )
            beyond, violation = next((end for end in ends if len(end[0]) == 1), (set(), waiting[0]))
            index = min(beyond or set(range(len(islands))) - reached)
            reached.add(index)
            waiting = [each for each in waiting if each is not violation]
            yield id(violation), islands[index]

    def _names(self, island: Island) -> list[str]:
        pads = sorted((self._pad_names[id(pad)] for pad in island.pads), key=natural_key)
        places = [*(min(track.start, track.end) for track in island.tracks), *(via.at for via in island.vias)]
        return pads or [island.net, str(min(places or [min(fill.ring) for fill in island.fills], default=""))]

    def _pairings(self, violation: Violation, island: Island) -> list[FormerId]:
        """The ids by any other two items that KiCad might have named for this gap."""
        net = next(iter(violation.nets))
        named = {item.uuid for item in violation.items}
        pours = [zone.uuid for zone in self._board.all_zones if zone.net == island.net]
        others = [[it.uuid for it in _items(other)] for other in self._islands[net] if other is not island]
        across = [uuids for uuids in others if not named.isdisjoint(uuids)] or others
        near = [item.uuid for item in _items(island)] + pours
        far = [uuid for uuids in across for uuid in uuids] + pours
        if len(near) * len(far) > _MOST_PAIRS:
            far = list(named)
        return [
            FormerId(derive_finding_id("drc", violation.type, "", *sorted((a, b)))) for a in near for b in far
        ]

    @cached_property
    def _uses(self) -> Counter[bytes]:
        return Counter(_UUID.findall(self._file.read_bytes()))


def _items(island: Island) -> list[BoardPad | Track | Via]:
    return [*island.pads, *island.tracks, *island.vias]
