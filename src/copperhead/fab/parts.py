"""The parts to buy, and where each goes. Parts that are not fitted, holes and test points are left out."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from copperhead.design.circuit import natural
from copperhead.design.roles import letters
from copperhead.design.values import quantity
from copperhead.fab.fields import Sourcing, sourcing_of
from copperhead.geometry import Box, Point, turned
from copperhead.kicad.board_items import Board, BoardPad, PlacedFootprint
from copperhead.kicad.footprint_placing import stored_point
from copperhead.kicad.markup import as_typed
from copperhead.kicad.netlist import Netlist, NetlistPart

_FEATURE = re.compile(r"Mounting_?Hole|Test_?(Point|Pad)|Fiducial|Net-?Tie|Solder_?Jumper", re.IGNORECASE)
_FEATURE_LETTERS = {"TP", "FID", "NT", "LOGO"}
_HOLE_LETTERS = {"H", "MH"}
_NOT_FITTED = re.compile(r"\b(DN[PFI]|do not (populate|place|fit))\b", re.IGNORECASE)


@dataclass(frozen=True)
class Spot:
    """`centre` is in mm from the gerbers' origin with y upward, seen from the front for either side."""

    centre: Point
    angle: float  # KiCad's
    back: bool
    two_pads_in_line: bool  # left and right of each other while the footprint is not turned
    through_hole: bool


@dataclass(frozen=True)
class Part:
    ref: str
    value: str
    footprint: str  # with its library
    sourcing: Sourcing
    spot: Spot | None  # None for a part that no assembler is to place
    symbol: str

    @property
    def package(self) -> str:
        return self.footprint.rpartition(":")[2]


def parts_to_buy(
    board: Board | None, netlist: Netlist | None, listed: Mapping[str, Mapping[str, str]]
) -> tuple[Part, ...]:
    """`listed` has further fields by reference. A schematic outranks the copy of its fields on the board."""
    footprints = board.footprints if board else ()
    symbols = netlist.parts if netlist else {}
    origin = origin_of(board) if board else (0.0, 0.0)
    on_board = {footprint.ref for footprint in footprints}
    pairs: list[tuple[NetlistPart, PlacedFootprint | None]] = [
        *((symbols.get(footprint.ref) or _as_symbol(footprint), footprint) for footprint in footprints),
        *((symbol, None) for symbol in symbols.values() if symbol.ref not in on_board),
    ]
    parts = []
    for symbol, footprint in pairs:
        # A footprint that has lost its symbol goes at the next update of the board.
        orphan = (
            netlist and footprint and symbol.ref not in symbols and "board_only" not in footprint.attributes
        )
        sourcing = sourcing_of(symbol.fields, listed.get(symbol.ref, {}))
        if not orphan and _is_fitted(symbol) and not _is_feature(symbol, footprint, sourcing):
            spot = _spot(footprint, origin) if footprint else None
            parts.append(Part(symbol.ref, symbol.value, symbol.footprint, sourcing, spot, symbol.lib_id))
    return tuple(
        sorted(
            _without_shared_numbers(parts),
            key=lambda part: (natural(part.ref), part.spot.centre if part.spot else ()),
        )
    )


def origin_of(board: Board) -> Point:
    return board.source.child("setup").point("aux_axis_origin")


def _without_shared_numbers(parts: list[Part]) -> Iterator[Part]:
    """A part that was copied and given a new value keeps its old number, and nothing tells whose it is."""

    def numbers(part: Part) -> set[str]:
        return {part.sourcing.mpn, part.sourcing.lcsc, part.sourcing.digikey, part.sourcing.mouser} - {""}

    values: dict[str, set[object]] = defaultdict(set)
    for part in parts:
        if letters(part.ref) in ("R", "C", "L") and (value := quantity(part.value)):
            for number in numbers(part):
                values[number].add((letters(part.ref), value.amount))
    for part in parts:
        shared = sorted(number for number in numbers(part) if len(values[number]) > 1)
        doubts = (*part.sourcing.doubts, *(f"{number} is given for several values" for number in shared))
        blank = Sourcing(rotation_offset=part.sourcing.rotation_offset, doubts=doubts)
        yield replace(part, sourcing=blank) if shared else part


def _as_symbol(footprint: PlacedFootprint) -> NetlistPart:
    return NetlistPart(
        footprint.ref,
        as_typed(footprint.value),
        footprint.fp_id,
        fields={name: as_typed(text) for name, text in footprint.source.properties().items()},
        dnp="dnp" in footprint.attributes,
        in_bom="exclude_from_bom" not in footprint.attributes,
    )


def _is_fitted(symbol: NetlistPart) -> bool:
    """Before KiCad 7 there was no DNP mark, so people wrote it in the value or in a field."""
    marked = (text for name, text in symbol.fields.items() if _NOT_FITTED.fullmatch(name))
    by_field = any(text.strip().lower() not in ("", "0", "n", "no", "false", "-") for text in marked)
    return symbol.in_bom and not (symbol.dnp or by_field or _NOT_FITTED.search(symbol.value))


def _is_feature(symbol: NetlistPart, footprint: PlacedFootprint | None, sourcing: Sourcing) -> bool:
    """Whether it is made with the board and not bought."""
    pads = {pad.number for pad in _soldered(footprint)} if footprint else set()
    library, _, package = symbol.footprint.rpartition(":")
    kinds = (package, library, symbol.lib_id.rpartition(":")[2])
    if any(map(_FEATURE.match, kinds)) or letters(symbol.ref) in _FEATURE_LETTERS:
        return True
    if letters(symbol.ref) in _HOLE_LETTERS and footprint and len(pads) < 2:  # some call a header H1
        return True
    return footprint is not None and not pads and not (sourcing.mpn or sourcing.lcsc or sourcing.doubts)


def _soldered(footprint: PlacedFootprint) -> list[BoardPad]:
    return [pad for pad in footprint.pads if pad.type in ("smd", "thru_hole") and pad.copper_layers]


def _spot(footprint: PlacedFootprint, origin: Point) -> Spot | None:
    """A footprint's own origin is often its pin 1, so the centre is that of its pads."""
    pads, pose = _soldered(footprint), footprint.pose
    if not pads or "exclude_from_pos_files" in footprint.attributes:
        return None

    x, y = pose.on_board(
        Box.around(stored_point(pose, corner) for pad in pads for corner in _corners(pad)).centre
    )
    return Spot(
        centre=(round(x - origin[0], 4), round(origin[1] - y, 4)),
        angle=pose.angle,
        back=pose.back,
        two_pads_in_line=len(pads) == 2
        and Box.around(stored_point(pose, pad.at) for pad in pads).height < 0.01,
        through_hole=all(pad.type == "thru_hole" for pad in pads),
    )


def _corners(pad: BoardPad) -> Iterator[Point]:
    """A lead is in its hole, whatever the shape of the copper around it."""
    width, height = (0, 0) if pad.drill else pad.size
    for corner in ((-width, -height), (width, -height), (width, height), (-width, height)):
        dx, dy = turned(corner, pad.angle)
        yield pad.at[0] + dx / 2, pad.at[1] + dy / 2
