"""Where a violation is. KiCad's report gives only each item's own anchor, and often not its sheet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.connectivity import Island
from copperhead.board.geometry.shapes import (
    build_graphic_shape,
    build_pad_shape,
    build_raw_polygon,
    build_track_shape,
    build_via_shape,
)
from copperhead.geometry import Point
from copperhead.kicad.cli.reports import Item, Violation
from copperhead.kicad.pcb.items import EDGE, Board, BoardPad, Track, Via
from copperhead.kicad.schematic.reader import Sheet


class SheetLocator:
    def __init__(self, sheets: list[Sheet]) -> None:
        self._sheets = sheets

    def find_sheet(self, violation: Violation, refs: tuple[str, ...]) -> str:
        """Finds its sheet. KiCad lists under the root whatever holds for each use of a sheet's file."""
        if violation.sheet != "/" or not violation.items:
            return violation.sheet
        x, y = violation.items[0].at
        having = self._anchors.get((round(x, 1), round(y, 1)), [])
        exact = (sheet for sheet, ref in having if ref in refs)
        return next(exact, having[0][0] if having else violation.sheet)

    @cached_property
    def _anchors(self) -> dict[Point, list[tuple[str, str]]]:
        """The sheets that have something at a point, each with the part that it belongs to."""
        anchors: dict[Point, list[tuple[str, str]]] = {}
        for sheet in self._sheets:
            loose = [end for line in (*sheet.wires, *sheet.buses, *sheet.bus_entries) for end in line]
            labels = (*sheet.labels, *(pin for box in sheet.sheet_symbols for pin in box.pins))
            loose += [*sheet.no_connects, *(label.text.at for label in labels)]
            owned = [(at, it.ref) for it in sheet.symbols for at in (it.at, *(pin.at for pin in it.pins))]
            for (x, y), ref in (*owned, *((at, "") for at in loose)):
                anchors.setdefault((round(x, 1), round(y, 1)), []).append((sheet.name, ref))
        return anchors


class BoardLocator:
    def __init__(self, board: Board) -> None:
        self._board = board
        copper: list[BoardPad | Track | Via] = [*board.pads, *board.tracks, *board.vias]
        self._copper = {item.uuid: item for item in copper if item.uuid}
        self._pours = {zone.uuid: zone for zone in board.all_zones}

    def find_point(self, violation: Violation) -> Point | None:
        """Finds the first item's point nearest the second, or else an anchor, but no zone's or edge's."""
        shapes = [*filter(None, map(self._shape, violation.items))]
        if len(shapes) == 2:
            first, second = shapes
            shared = first.intersection(second)
            return _list_points(
                shared.representative_point() if shared else shapely.shortest_line(first, second)
            )[0]
        items = sorted(violation.items, key=lambda item: item.uuid in self._pours or _is_edge(item))
        return items[0].at if items else None

    def find_ends(
        self, violation: Violation, islands: Sequence[Island], cut_off: Island | None
    ) -> tuple[Point | None, Point | None]:
        """Finds its point, and the far end of an open connection, whose net has these islands.

        KiCad does not say which piece of a pour it means. It is the nearest that is not joined to the other
        end, and if possible the gap borders the island that the finding stands for.
        """
        if violation.type != "unconnected_items":
            return self.find_point(violation), None
        if all(item.uuid not in self._pours for item in violation.items):
            return self.find_point(violation), self.find_point(
                replace(violation, items=violation.items[::-1])
            )
        gaps = [
            (cut_off is not one and cut_off is not other, shapely.shortest_line(near, far))
            for (one, near), (other, far) in product(
                *(self._list_pieces(violation.items[end], islands) for end in (0, -1))
            )
            if one is not other
        ]
        if not gaps:
            return self.find_point(violation), None
        start, end = _list_points(min(gaps, key=lambda gap: (gap[0], gap[1].length))[1])
        return start, end

    def _list_pieces(self, item: Item, islands: Sequence[Island]) -> list[tuple[Island, BaseGeometry]]:
        """The item's copper, each piece with the island that it is in."""
        if zone := self._pours.get(item.uuid):
            return [
                (island, build_raw_polygon(fill.ring))
                for island in islands
                for fill in island.fills
                if fill in zone.fills
            ]
        copper, shape = self._copper.get(item.uuid), self._shape(item)
        return [
            (each, shape) for each in islands if shape and copper in (*each.pads, *each.tracks, *each.vias)
        ]

    def _shape(self, item: Item) -> BaseGeometry | None:
        match self._copper.get(item.uuid):
            case BoardPad() as pad:
                return build_pad_shape(pad)
            case Track() as track:
                return build_track_shape(track)
            case Via() as via:
                return build_via_shape(via)
        return self._edge if _is_edge(item) else None

    @cached_property
    def _edge(self) -> BaseGeometry:
        return shapely.union_all(
            [build_graphic_shape(it) for it in self._board.all_graphics if it.layer == EDGE]
        )


def _list_points(shape: BaseGeometry) -> list[Point]:
    return [(round(x, 4), round(y, 4)) for x, y in shape.coords]


def _is_edge(item: Item) -> bool:
    return item.description.endswith(f" on {EDGE}")
