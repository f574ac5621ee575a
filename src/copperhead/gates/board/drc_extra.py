"""Faults of a board about which KiCad's design rule check says nothing."""

from __future__ import annotations

import math
from collections.abc import Iterator

import shapely
from shapely.geometry.base import BaseGeometry

from copperhead.board.geometry.measures import format_net, format_position
from copperhead.board.geometry.shapes import build_hole_shape, build_outline_shape, has_closed_outline
from copperhead.board.zones.refill import refill_zones
from copperhead.board.zones.spoilt_fills import list_spoilt_zones
from copperhead.board.zones.zone_filler import is_teardrop
from copperhead.findings import Finding, derive_finding_id
from copperhead.kicad.cli.reports import DrcReport
from copperhead.kicad.pcb.items import Board, Zone
from copperhead.project.loading.board_inputs import load_rules
from copperhead.project.project import Project

REFILL = "Fill the pours again: run `copperhead draft pcb`, or press B in KiCad and save."
REFILL_IN_KICAD = "A draft would leave this pour as it is. Press B in KiCad and save."

_ON_THE_EDGE = 0.01  # mm; a castellated pad has its centre there
_WORTH_FILLING = 1.0  # mm²


def find_missing_outline(board: Board, report: DrcReport) -> Iterator[Finding]:
    """Stands in for KiCad's own check, which a project can switch off."""
    reported = any(each.type == "invalid_outline" and each.severity == "error" for each in report.violations)
    if not reported and build_outline_shape(board).is_empty:
        yield Finding("no_outline", "There is no closed outline on Edge.Cuts. Draw one in KiCad.")


def find_parts_beyond_outline(board: Board) -> Iterator[Finding]:
    """Finds the pads and the zone fills that lie outside the outline."""
    if (inside := _build_interior(board)) is None:
        return
    for part in board.footprints:
        # A bare hole may bite into the edge, as those of a break-off tab do.
        spots = [
            build_hole_shape(pad) if pad.type == "np_thru_hole" and pad.drill else shapely.Point(pad.at)
            for pad in part.pads
        ]
        if not all(map(inside.intersects, spots)):
            detail = f"{part.ref} has a pad outside the board's outline. Move it onto the board."
            identity = derive_finding_id("drc", "outside_outline", part.ref)
            yield Finding("outside_outline", detail, id=identity, refs=(part.ref,), at=part.pose.at)
    for zone in board.all_zones:
        rings = [fill.ring for fill in zone.fills if fill.layer in board.copper_layers and len(fill.ring) > 2]
        pieces = (shapely.Polygon(ring).buffer(0) for ring in rings)
        if piece := next((piece for piece in pieces if piece and not inside.covers(piece)), None):
            spot = piece.difference(inside).representative_point()
            where = format_position((spot.x, spot.y))
            advice = (
                REFILL if has_closed_outline(board) else "Close the outline, then press B in KiCad and save."
            )
            detail = f"{_name(zone)} overhangs the board's edge at {where} mm. {advice}"
            identity = derive_finding_id("drc", "overhang", zone.uuid)
            at = round(spot.x, 4), round(spot.y, 4)
            yield Finding("pour_outside_outline", detail, id=identity, at=at)


def advise_on_pours(project: Project, board: Board) -> dict[str, str]:
    """Says for each filled zone, by its uuid, what helps if DRC finds it too near to something."""
    spoilt = {zone.uuid for zone in list_spoilt_zones(board, load_rules(project, board))}
    return {z.uuid: REFILL if z.uuid in spoilt else REFILL_IN_KICAD for z in board.all_zones if z.fills}


def find_unfilled_zones(project: Project, board: Board) -> Iterator[Finding]:
    """Finds the zones that the gerbers would lack. One that has no room for copper is rightly empty."""
    if not any(map(_is_bare, board.all_zones)):
        return
    refilled = refill_zones(board, load_rules(project, board))
    for zone, fresh in zip(board.all_zones, refilled.all_zones, strict=True):
        if _is_bare(zone) and sum(shapely.Polygon(fill.ring).area for fill in fresh.fills) > _WORTH_FILLING:
            detail = f"{_name(zone)} is not filled, so it connects nothing and no fab would make it. {REFILL}"
            yield Finding("unfilled_zone", detail, id=derive_finding_id("drc", "unfilled_zone", zone.uuid))


def _build_interior(board: Board) -> BaseGeometry | None:
    """Where the outer edge does not close, which KiCad does report, its box stands in for it."""
    if board.extent is None:
        return None
    outline = build_outline_shape(board)
    closes = not outline.is_empty and math.dist(outline.bounds, board.extent) < 1
    inside = (outline if closes else shapely.box(*board.extent)).buffer(_ON_THE_EDGE)
    shapely.prepare(inside)
    return inside


def _is_bare(zone: Zone) -> bool:
    return zone.forbids is None and not zone.fills and not is_teardrop(zone)


def _name(zone: Zone) -> str:
    return f"The pour of {format_net(zone.net) or 'no net'} on {' and '.join(zone.layers)}"
