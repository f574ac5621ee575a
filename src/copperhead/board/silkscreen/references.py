"""Prints each part's reference, and what a control or a connector is for, where the assembled board shows it.

Needs: placed parts.
Ensures: each label is beside its part, upright or reading from the right, inside the board and clear of
pads, bodies and other ink. A reference that has no such place is hidden, as is a mounting hole's. Nothing
else on the board changes.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from copperhead.board.silkscreen.assignment import assign_labels
from copperhead.board.silkscreen.candidates import build_label, find_candidates
from copperhead.board.silkscreen.captions import rule_out_misreadings, with_pin_names
from copperhead.board.silkscreen.free_space import FreeSpace, get_side, is_mechanical
from copperhead.board.silkscreen.weights import DEFAULT_WEIGHTS, SilkscreenWeights
from copperhead.design.analysis.parts.roles import Role, infer_role_from_prefix
from copperhead.design.circuit import natural_key
from copperhead.geometry import Point
from copperhead.kicad.pcb.footprint_placing import with_field
from copperhead.kicad.pcb.items import Board, PlacedFootprint, Text
from copperhead.kicad.project.rules import Rules

_SIZES = ((1.0, 1.0), (0.8, 0.8), (0.65, 0.8))  # a letter's width and height, the best first
_HANDLED = (
    Role.CONNECTOR,
    Role.SWITCH,
    Role.POTENTIOMETER,
    Role.TEST_POINT,
    Role.JUMPER,
    Role.DIODE,
    Role.LED,
)
_WORD = re.compile(r"[A-Za-z/+-]{2,}\d?|I2[CS]|[-+\d.]+V\d?")  # such as RESET, UART1 or 9-12V
_KIND_OF_PART = re.compile(
    r"red|green|blue|yellow|amber|orange|white|\b(IR|UV|RGB|LED|TVS|ESD|DNP|NC)\b|jumper|bridged|open|closed",
    re.IGNORECASE,
)
_LONGEST_LEGEND = 14


def place_references(
    board: Board, refs: frozenset[str], rules: Rules, weights: SilkscreenWeights = DEFAULT_WEIGHTS
) -> Board:
    """Places the references of these parts."""
    wanted = [part for part in board.footprints if part.ref in refs and find_printed_reference(part)]
    words = {id(part): part.ref for part in wanted if not is_mechanical(part)}
    texts = {id(part): replace(old, hidden=True) for part in wanted if (old := find_printed_reference(part))}
    return with_texts(board, texts | place_labels(board, words, refs, rules, weights), "Reference")


def move_references_off_vias(
    board: Board, rules: Rules, weights: SilkscreenWeights = DEFAULT_WEIGHTS
) -> Board:
    """Places the references again after routing, unless that would hide one."""
    shown = frozenset(part.ref for part in board.footprints if find_printed_reference(part))
    again = place_references(board, shown, rules, weights)
    return (
        again
        if all(find_printed_reference(part) for part in again.footprints if part.ref in shown)
        else board
    )


def place_values(board: Board, rules: Rules, weights: SilkscreenWeights = DEFAULT_WEIGHTS) -> Board:
    """Moves values such as START or 12V IN to the silkscreen. It comes before the references."""
    refs = frozenset(part.ref for part in board.footprints)
    return _print_values(board, _list_telling_values(board, refs), refs, rules, weights)


def move_values(
    board: Board,
    refs: frozenset[str],
    rules: Rules,
    weights: SilkscreenWeights = DEFAULT_WEIGHTS,
    arrived: frozenset[str] = frozenset(),
) -> Board:
    """Places the printed values of these parts again. One that finds no place is hidden.

    On a board that prints what its parts are for, those that have `arrived` get that too.
    """
    old = {id(p): text for p in board.footprints if p.ref in refs and (text := find_printed_value(p))}
    bare = with_texts(board, {key: replace(text, hidden=True) for key, text in old.items()}, "Value")
    words = {
        id(now): now.value
        for was, now in zip(board.footprints, bare.footprints, strict=True)
        if id(was) in old
    }
    if any(find_printed_value(part) and has_legend(part) for part in board.footprints):
        words |= _list_telling_values(bare, arrived)
    return _print_values(bare, words, refs, rules, weights)


def _list_telling_values(board: Board, refs: frozenset[str]) -> dict[int, str]:
    uses = Counter(part.value for part in board.footprints)
    return {
        id(p): p.value for p in board.footprints if p.ref in refs and uses[p.value] == 1 and has_legend(p)
    }


def _print_values(
    board: Board, words: Mapping[int, str], movable: frozenset[str], rules: Rules, weights: SilkscreenWeights
) -> Board:
    """A value with no place at its connector may stand beyond the pin names."""
    near = place_labels(board, words, movable, rules, weights, captions=True)
    printed = with_texts(board, near, "Value")
    left = {key: value for key, value in words.items() if key not in near}
    far = place_labels(printed, left, movable, rules, weights, captions=True, beyond_pin_names=True)
    return with_texts(printed, far, "Value")


def find_printed_value(part: PlacedFootprint) -> Text | None:
    """Finds a part's visible value on the silkscreen."""
    shown = (text for text in part.texts if text.layer.endswith(".SilkS") and not text.hidden)
    return next((text for text in shown if text.name == "Value"), None)


def find_printed_reference(part: PlacedFootprint) -> Text | None:
    """Finds a part's visible reference on the silkscreen."""
    shown = (text for text in part.texts if text.layer.endswith(".SilkS") and not text.hidden)
    return next((text for text in shown if text.name == "Reference"), None)


def has_legend(part: PlacedFootprint) -> bool:
    """Tells whether its value says what it is for.

    A part number, a resistance or the footprint's own name tells the user nothing.
    """
    value, name = (re.sub(r"[\W_]", "", text).lower() for text in (part.value, part.fp_id))
    words = part.value.split()
    return (
        infer_role_from_prefix(part.ref) in _HANDLED
        and not _names_its_kind(part)
        and len(part.value) <= _LONGEST_LEGEND
        and value not in name
        and bool(_WORD.fullmatch(words[0]))
        and all(_WORD.fullmatch(word) or (len(word) == 1 and word.isalnum()) for word in words)
    )


def _names_its_kind(part: PlacedFootprint) -> bool:
    role = infer_role_from_prefix(part.ref)
    if role is Role.DIODE and "LED" not in part.fp_id:
        return True
    return role in (Role.DIODE, Role.LED, Role.JUMPER) and bool(_KIND_OF_PART.search(part.value))


def list_sizes(rules: Rules) -> list[Point]:
    """Lists a letter's sizes that the rules allow, the best first."""
    least = rules.limits.min_text_height
    return list(dict.fromkeys((w * max(least / h, 1), max(h, least)) for w, h in _SIZES))


def place_labels(
    board: Board,
    words: Mapping[int, str],
    movable: frozenset[str],
    rules: Rules,
    weights: SilkscreenWeights,
    captions: bool = False,
    beyond_pin_names: bool = False,
) -> dict[int, Text]:
    """Places one label for each footprint's `id`, since a person's parts may share a reference.

    Unlike references, `captions` do not say whose they are, so only their place can.
    """
    sizes, texts = list_sizes(rules), {}
    for side in sorted({get_side(part) for part in board.footprints if id(part) in words}):
        room = FreeSpace(board, rules, side, movable)
        if beyond_pin_names:
            room.bodies = [
                (p, with_pin_names(p, body) if id(p) in words else body) for p, body in room.bodies
            ]
        labelled = sorted(
            (pair for pair in room.bodies if id(pair[0]) in words), key=lambda pair: natural_key(pair[0].ref)
        )
        every = [
            find_candidates(words[id(part)], part, body, room, sizes, weights) for part, body in labelled
        ]
        if captions:
            every = rule_out_misreadings(every, room, weights)
        for candidates, index in assign_labels(every, room.gap, weights):
            part, angle = id(candidates.part), 0 if candidates.upright[index] else 90
            texts[part] = build_label(
                words[part], candidates.boxes[index], side, angle, sizes[candidates.size[index]]
            )
    return texts


def with_texts(board: Board, texts: Mapping[int, Text], field: str) -> Board:
    """Sets that field of each footprint whose `id` has a text."""
    parts = (
        with_field(part, replace(texts[id(part)], name=field)) if id(part) in texts else part
        for part in board.footprints
    )
    return replace(board, footprints=tuple(parts))
