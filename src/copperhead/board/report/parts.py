"""Notes on the placement."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

from copperhead.board.constraints.placement import AT_EDGE
from copperhead.board.geometry.measures import (
    format_net,
    measure_box,
    measure_edge_gaps,
    measure_track_length,
)
from copperhead.board.placement.model.netlist import NetPad, PadNetlist
from copperhead.board.report.notes import make_note
from copperhead.board.rules.sensor_islands import find_slots, list_isolated
from copperhead.board.silkscreen.free_space import is_mechanical
from copperhead.board.silkscreen.references import find_printed_reference
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import natural_key
from copperhead.findings import Finding
from copperhead.geometry import Point
from copperhead.kicad.pcb.items import Board
from copperhead.words import join_and, pluralise

# Rules of thumb, in mm.
_BYPASS_REACH = 5.0
_BYPASS_REACH_DRILLED = 12.0  # a leaded part has as much in its own legs
_CRYSTAL_TRACK = 15.0


def report_decoupling(netlist: PadNetlist) -> Iterator[Finding]:
    """Reports how far each supply pin is from a decoupling capacitor."""
    close, far, lacking = [], [], []
    for chip in netlist.having(Role.IC):
        # Of a symbol's stacked supply pins, all but one are typed as passive.
        fed = {(pin.net, pin.name) for pin in netlist.pins[chip] if pin.type == "power_in"}
        numbered = {pin.number: pin for pin in netlist.pins[chip] if netlist.kind[pin.net] != "ground"}
        supplies = (pin for pin in numbered.values() if (pin.net, pin.name) in fed)
        reach = _BYPASS_REACH_DRILLED if netlist.geometry[chip].is_drilled else _BYPASS_REACH
        for pin in supplies:
            pads = [
                pad for ref in netlist.list_shunt_capacitors(pin.net) for pad in netlist.pins_of(ref, pin.net)
            ]
            if not pads:
                lacking.append(f"{chip} on {format_net(pin.net)}")
                continue
            gap, ref = min((math.dist(_at(pin, netlist), _at(pad, netlist)), pad.ref) for pad in pads)
            if gap <= reach:
                close.append(gap)
            else:
                far.append(f"{chip}.{pin.number} is {gap:.1f} mm from {ref}")
    if far:
        yield make_note("Bypassing", f"Move a capacitor closer, or add one: {join_and(far)}.", False)
    if lacking:
        yield make_note(
            "Bypassing", f"No capacitor to ground serves {join_and(sorted(set(lacking)))}.", False
        )
    if close:
        count = f"{len(close)} of {len(close) + len(far) + len(lacking)}"
        text = f"Supply pins of ICs with a capacitor within {max(close):.1f} mm: {count}."
        yield make_note("Bypassing", text, True)


def report_crystals(board: Board, netlist: PadNetlist) -> Iterator[Finding]:
    """Reports each crystal's distance, track length and vias."""
    for crystal in netlist.having(Role.CRYSTAL):
        nets = netlist.nets(crystal, "signal")
        gaps = [
            (math.dist(_at(own, netlist), _at(pin, netlist)), pin.ref)
            for net in nets
            for own, pin in product(netlist.pins_of(crystal, net), netlist.on[net])
            if netlist.role[pin.ref] == Role.IC
        ]
        if gaps:
            longest = max(measure_track_length(board, [net]) for net in nets)
            vias = sum(via.net in nets for via in board.vias)
            fine = max(longest, max(gaps)[0]) <= _CRYSTAL_TRACK and not vias
            text = (
                f"{crystal} is {max(gaps)[0]:.1f} mm from the pins of {max(gaps)[1]}, with at most "
                f"{longest:.1f} mm of track on a net and {vias or 'no'} via{'s' if vias > 1 else ''}."
            )
            yield make_note("Crystal", text, fine, "Shorten them, on one layer.")


def report_connectors(board: Board, netlist: PadNetlist) -> Iterator[Finding]:
    """Reports where the connectors at an edge are."""
    if not (extent := board.extent):
        return
    at_edges = []
    for ref in netlist.having(Role.CONNECTOR):
        part = netlist.geometry[ref].footprint
        gaps, (x, y) = measure_edge_gaps(part, board), measure_box(part).centre
        side = min(gaps, key=gaps.__getitem__)
        if gaps[side] <= AT_EDGE:
            along = f"{y - extent.top:.1f} mm from the top" if side in ("left", "right") else ""
            at_edges.append(f"{ref} at the {side} edge, {along or f'{x - extent.left:.1f} mm from the left'}")
    if at_edges:
        text = f"Check their openings against the enclosure and the plugs: {'; '.join(at_edges)}."
        yield make_note("Connectors", text, False)


def report_slots(board: Board) -> Iterator[Finding]:
    """Reports the cut-outs that part sensors from the board, since no constraint has asked for them."""
    if slots := find_slots(board):
        sensors = join_and([part.ref for part in list_isolated(board)])
        text = (
            f"The board has {pluralise(len(slots), 'slot')} and no pour at {sensors}, to keep its heat away."
        )
        yield make_note("Sensor", text, False, "Let the air reach it through the enclosure.")


def report_references(board: Board) -> Iterator[Finding]:
    """Reports the references that are not printed."""
    fitted = [part for part in board.footprints if part.pads and not is_mechanical(part)]
    if hidden := sorted((part.ref for part in fitted if not find_printed_reference(part)), key=natural_key):
        text = f"No reference is printed for {join_and(hidden, limit=30)}."
        yield make_note("Silkscreen", f"{text} Assemble from the Fab layer's drawing.", False)
    elif fitted:
        yield make_note("Silkscreen", "Every part's reference is printed.", True)


def _at(pin: NetPad, netlist: PadNetlist) -> Point:
    return netlist.geometry[pin.ref].pads[pin.pad].at
