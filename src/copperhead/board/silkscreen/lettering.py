"""The steps of the silkscreen, for a new board and for a changed one."""

from __future__ import annotations

from collections.abc import Mapping

from copperhead.board.geometry.shapes import build_text_shape
from copperhead.board.silkscreen.captions import is_misread
from copperhead.board.silkscreen.component_values import hide_component_values, place_component_values
from copperhead.board.silkscreen.free_space import build_body_shape
from copperhead.board.silkscreen.legends import find_outdated_legends, place_captions, place_pin_names
from copperhead.board.silkscreen.marks import enlarge_marks
from copperhead.board.silkscreen.overhang import cut_overhangs
from copperhead.board.silkscreen.references import (
    find_printed_reference,
    find_printed_value,
    has_legend,
    move_values,
    place_references,
    place_values,
)
from copperhead.board.silkscreen.weights import DEFAULT_WEIGHTS
from copperhead.design.analysis.markings import Marking
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.project.rules import Rules

_CLEARANCE = 0.15  # mm between a new part and the labels around it


def letter_board(board: Board, markings: Mapping[str, Marking], rules: Rules) -> Board:
    """Prints for all parts. What a user needs comes before the references, which only an assembler does."""
    refs = frozenset(part.ref for part in board.footprints)
    board = place_pin_names(enlarge_marks(cut_overhangs(board, refs), refs, rules), refs, markings, rules)
    board = place_captions(place_values(board, rules), refs, markings, rules)
    return place_references(place_component_values(board, refs, rules), refs, rules)


def update_lettering(
    board: Board,
    arrived: frozenset[str],
    renamed: frozenset[str],
    markings: Mapping[str, Marking],
    rules: Rules,
    outgrown: frozenset[str] = frozenset(),
) -> Board:
    """Prints for the parts that have `arrived`, and again what they cover and what is no longer true.

    The `outgrown` parts have new values that do not fit where the old ones were.
    """
    references, legends = _find_covered(board, arrived)
    legends |= arrived | find_outdated_legends(board, markings) | _find_misread(board, arrived, markings)
    if not legends | renamed | outgrown:
        return board
    shown = {part.ref for part in board.footprints if find_printed_value(part)}
    valued = arrived | outgrown | (legends & shown)
    board = hide_component_values(board, valued)
    board = place_pin_names(
        enlarge_marks(cut_overhangs(board, arrived), arrived, rules), legends, markings, rules
    )
    board = place_captions(move_values(board, legends, rules, arrived=arrived), legends, markings, rules)
    board = place_component_values(board, valued, rules)
    references |= legends | renamed | outgrown | _find_overprinted(board, legends)
    return place_references(board, references, rules)


def _find_misread(board: Board, arrived: frozenset[str], markings: Mapping[str, Marking]) -> frozenset[str]:
    """The parts whose captions would now be read as an arrival's."""
    arrivals = [part for part in board.footprints if part.ref in arrived]
    return frozenset(
        part.ref
        for part in board.footprints
        for text in part.texts
        if (text == find_printed_value(part) and has_legend(part))
        or (text.stamp and text.text == markings.get(part.ref, Marking()).caption)
        if any(is_misread(text, part, other, DEFAULT_WEIGHTS) for other in arrivals)
    )


def _find_overprinted(board: Board, printed: frozenset[str]) -> frozenset[str]:
    """The parts whose references are in the way of the legends just `printed`."""
    legends = [text for part in board.footprints if part.ref in printed for text in part.texts if text.stamp]
    inks = [(text.layer, build_text_shape(text).buffer(_CLEARANCE)) for text in legends]
    return frozenset(
        part.ref
        for part in board.footprints
        if (text := find_printed_reference(part))
        and any(layer == text.layer and ink.intersects(build_text_shape(text)) for layer, ink in inks)
    )


def _find_covered(board: Board, arrived: frozenset[str]) -> tuple[frozenset[str], frozenset[str]]:
    """The parts whose references lie under an arrival, and those whose legends do."""
    bodies = [(p, build_body_shape(p).buffer(_CLEARANCE)) for p in board.footprints if p.ref in arrived]
    covered = [
        (part.ref, text)
        for part in board.footprints
        for text in part.texts
        if text.stamp or text in (find_printed_reference(part), find_printed_value(part))
        for other, body in bodies
        if other.pose.back == text.layer.startswith("B.") or any(pad.drill for pad in other.pads)
        if body.intersects(build_text_shape(text))
    ]
    references = frozenset(ref for ref, text in covered if text.name == "Reference")
    return references, frozenset(ref for ref, text in covered if text.name != "Reference")
