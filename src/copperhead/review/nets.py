"""Each net as the page follows it: its wires on the sheets, its copper, and its voltage and current."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import shapely

from copperhead.board.geometry.shapes import build_pad_shape, build_track_line, list_polygons, list_via_layers
from copperhead.design.circuit import Endpoint, natural_key
from copperhead.design.facts.figure import format_quantity
from copperhead.design.operating.point import OperatingPoint
from copperhead.errors import CopperheadError
from copperhead.fab.pictures import to_svg_path
from copperhead.geometry import Box, Point
from copperhead.kicad.markup import unescape_text
from copperhead.kicad.netlist import Netlist, NetlistNet
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.schematic.connectivity import Connections
from copperhead.kicad.schematic.reader import Sheet
from copperhead.legibility.display import Display
from copperhead.legibility.figures import draw_symbol
from copperhead.legibility.text_extents import measure_label
from copperhead.project.loading.circuit import load_circuit
from copperhead.project.loading.statement import load_operating_points
from copperhead.project.project import Project
from copperhead.words import join_and

_WIRE = 0.6  # mm, wider than it is drawn
_DETAIL = 0.01  # mm
_NO_VOLTS, _NO_AMPS = "Voltage not known", "current not known"


@dataclass
class Trace:
    """What a net has on one sheet or one copper layer."""

    lines: dict[float, list[Sequence[Point]]] = field(default_factory=lambda: defaultdict(list))  # by width
    areas: list[Sequence[Point]] = field(default_factory=list)  # pads, labels and power symbols
    pours: list[Sequence[Point]] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        """Gives its box, and SVG paths."""
        runs = (*(line for lines in self.lines.values() for line in lines), *self.areas, *self.pours)
        return {
            "box": [round(side, 2) for side in Box.around(point for run in runs for point in run)],
            "lines": [[width, _to_path(lines).replace("Z", "")] for width, lines in self.lines.items()],
            "areas": _to_path(self.areas),
            "pours": _to_path(self.pours),
        }


_Traces = dict[str, dict[str, Trace]]  # by net, then by a sheet's path or a layer


def describe_nets(
    project: Project, netlist: Netlist | None, sheets: Sequence[Sheet], board: Board | None
) -> list[dict[str, Any]]:
    """Gives the nets as the page's script reads them."""
    traces: _Traces = defaultdict(lambda: defaultdict(Trace))
    figures: dict[str, list[str]] = {}
    if netlist and sheets:
        _trace_sheets(traces, sheets, netlist)
        with suppress(CopperheadError):  # the design gate says why
            figures = _list_figures(project, netlist)
    if board:
        _trace_board(traces, board)
    return [
        {
            "name": name.removeprefix("/"),
            "figures": figures.get(name, [f"{_NO_VOLTS}; {_NO_AMPS}"]),
            "traces": {where: trace.as_json() for where, trace in traces[name].items()},
        }
        for name in sorted(traces, key=natural_key)
        if name and not name.startswith("unconnected-(")
    ]


def _trace_sheets(traces: _Traces, sheets: Sequence[Sheet], netlist: Netlist) -> None:
    connections, display = Connections(sheets), Display.of_project(sheets[0].file)
    names = {
        connections.find_net(sheet.name, pin.at): _name(net)
        for sheet in sheets
        for part in sheet.parts
        for pin in part.pins
        if (net := netlist.net_at.get((part.ref, pin.pin.number)))
    }

    def find_trace(sheet: Sheet, at: Point) -> Trace:
        return traces[names.get(connections.find_net(sheet.name, at), "")][sheet.name]

    for sheet in sheets:
        for wire in sheet.wires:
            find_trace(sheet, wire[0]).lines[_WIRE].append(wire)
        for symbol in map(draw_symbol, sheet.symbols):
            for pin in symbol.pins:
                if symbol.placed.is_power:
                    find_trace(sheet, pin.at).areas.append(_to_ring(symbol.reach))
                else:
                    find_trace(sheet, pin.at).lines[_WIRE].append((pin.at, symbol.placed.place(pin.pin.root)))
        for label in sheet.labels:
            for text in measure_label(label, display, display.variables):
                find_trace(sheet, label.text.at).areas.append(_to_ring(text.box))


def _trace_board(traces: _Traces, board: Board) -> None:
    def find_trace(net: str, layer: str) -> Trace:
        return traces[unescape_text(net)][layer]

    for track in board.tracks:
        line = shapely.get_coordinates(build_track_line(track)).tolist()
        find_trace(track.net, track.layer).lines[track.width].append(line)
    for via in board.vias:
        for layer in list_via_layers(via, board):
            find_trace(via.net, layer).lines[via.diameter].append((via.at, via.at))
    for pad in board.pads:
        # Rings that overlap would cancel unless they all run one way.
        for piece in list_polygons(shapely.orient_polygons(build_pad_shape(pad).simplify(_DETAIL))):
            ring = shapely.get_coordinates(piece.exterior).tolist()
            for layer in pad.copper_layers:
                find_trace(pad.net, layer).areas.append(ring)
    for zone in board.all_zones:
        for fill in (fill for fill in zone.fills if len(fill.ring) > 2):
            rim = shapely.LineString(fill.ring).simplify(_DETAIL, preserve_topology=False)
            find_trace(zone.net, fill.layer).pours.append(shapely.get_coordinates(rim).tolist())


def _list_figures(project: Project, netlist: Netlist) -> dict[str, list[str]]:
    points, net_at = load_operating_points(project), load_circuit(project).net_at
    return {
        _name(net): list(_describe_modes(points, own.name))
        for net in netlist.nets
        for pin in net.pins[:1]
        if (own := net_at.get(Endpoint(pin.ref, pin.number)))
    }


def _describe_modes(points: Mapping[str, OperatingPoint], net: str) -> Iterator[str]:
    """The general conditions, then each mode that differs."""
    said = {mode: f"{_say_volts(point, net)}; {_say_amps(point, net)}" for mode, point in points.items()}
    yield said[""]
    yield from (f"{mode}: {words}" for mode, words in said.items() if words != said[""])


def _say_volts(point: OperatingPoint, net: str) -> str:
    if not (volts := point.find_volts(net)):
        return _NO_VOLTS
    return _qualify(volts.with_range(round(volts.low, 3), round(volts.high, 3)).format("V"), volts.confirmed)


def _say_amps(point: OperatingPoint, net: str) -> str:
    if rail := point.rails.get(net):
        current = rail.current
        if not current.peak and current.unknown:
            return _NO_AMPS
        words = f"{format_quantity(current.typical, 'A')} typical, {format_quantity(current.peak, 'A')} peak"
        unknown = current.unknown and f", plus the unknown draw of {join_and(current.unknown, limit=6)}"
        return _qualify(words, current.proven >= 0.95 * current.typical) + (unknown or "")
    pins = point.analysis.on(net) if point.find_network(net) and point.find_volts(net) else ()
    most = max(filter(None, map(point.find_amps, pins)), key=lambda amps: amps.peak, default=None)
    if not most or not most.peak:
        return "no DC current" if most and most.confirmed else _NO_AMPS
    return _qualify(f"up to {format_quantity(most.peak, 'A')} DC in one pin", most.confirmed)


def _qualify(words: str, is_confirmed: bool) -> str:
    return words if is_confirmed else f"{words} (estimate)"


def _name(net: NetlistNet) -> str:
    return unescape_text(net.name)


def _to_ring(box: Box) -> list[Point]:
    return [(box.left, box.top), (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)]


def _to_path(runs: Sequence[Sequence[Point]]) -> str:
    return to_svg_path([tuple(run) for run in runs], 2)
