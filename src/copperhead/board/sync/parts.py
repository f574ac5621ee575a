"""Adds, changes and removes footprints, as KiCad's "Update PCB from Schematic" does.

Needs: a library footprint for each symbol that `matching.find_parts_to_embed` names.
Ensures: each symbol has one footprint, which is linked to it and whose pads are on its nets. New ones lie at
the origin; no other has moved. Tracks and zones are as they were.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from copperhead.board.geometry.shapes import build_pad_shape
from copperhead.board.sync.matching import match_footprints, needs_replacing
from copperhead.design.circuit import natural_key
from copperhead.kicad.library.footprints import Footprint
from copperhead.kicad.library.symbols import INHERITED_FIELDS
from copperhead.kicad.pcb.dialect import Dialect, derive_uuid
from copperhead.kicad.pcb.footprint_embedding import embed_footprint
from copperhead.kicad.pcb.footprint_linking import as_board_only, link_footprint
from copperhead.kicad.pcb.footprint_placing import move_footprint
from copperhead.kicad.pcb.items import Board, BoardPad, PlacedFootprint
from copperhead.kicad.pcb.netlist import BoardNetlist, Component
from copperhead.kicad.pcb.reader import Reader
from copperhead.kicad.sexpr import node

_OF_THE_LINK = frozenset({"Sheetname", "Sheetfile", "ki_fp_filters"})


@dataclass(frozen=True)
class Changes:
    """References."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # they have another footprint now, or a newer one
    renamed: dict[str, str] = field(default_factory=dict)


def with_parts(
    board: Board,
    netlist: BoardNetlist,
    library: Mapping[str, Footprint],
    outdated: Collection[str] = (),
    *,
    persons: bool = False,
) -> tuple[Board, Changes]:
    """Brings the footprints in line with the netlist, and replaces those whose uuids are `outdated`.

    On a board that is a person's, a footprint whose part has not changed keeps every byte.
    """
    found, changes = match_footprints(board, netlist), Changes()
    updater = _FootprintUpdater(board, library)
    part_at = {found[part.ref]: part for part in netlist if part.ref in found}
    footprints = []
    for index, placed in enumerate(board.footprints):
        if part := part_at.get(index):
            if needs_replacing(placed, part, outdated):
                footprints.append(updater.replace(placed, part))
                changes.replaced.append(part.ref)
            else:
                updated = updater.update(placed, part)
                footprints.append(placed if persons and _is_same_part(placed, updated) else updated)
            changes.renamed.update({placed.ref: part.ref} if placed.ref != part.ref else {})
        elif placed.locked or "board_only" in placed.attributes:
            footprints.append(placed)
        elif not placed.path:  # it never had a symbol, so a person put it on the board
            attributes = placed.attributes | {"board_only"}
            footprints.append(replace(placed, attributes=attributes, source=as_board_only(placed.source)))
        else:
            changes.removed.append(placed.ref)
    for part in sorted(
        (part for part in netlist if part.ref not in found), key=lambda part: natural_key(part.ref)
    ):
        footprints.append(updater.create(part))
        changes.added.append(part.ref)
    return replace(board, footprints=tuple(footprints)), changes


class _FootprintUpdater:
    def __init__(self, board: Board, library: Mapping[str, Footprint]) -> None:
        self._library = library
        self._dialect, self._reader = Dialect.of(board.source), Reader(board.source)
        self._uuids = {placed.uuid for placed in board.footprints}

    def create(self, part: Component, uuid: str = "") -> PlacedFootprint:
        if not uuid:
            uuid = derive_uuid(part.ref)
            while uuid in self._uuids:  # a part that has since been renamed has it
                uuid = derive_uuid(uuid)
        source = link_footprint(
            embed_footprint(self._library[part.fp_id], uuid, self._dialect), part, self._dialect
        )
        return _assign_nets(self._reader.footprint(source), part)

    def replace(self, placed: PlacedFootprint, part: Component) -> PlacedFootprint:
        other = move_footprint(self.create(part, placed.uuid), placed.pose)
        lock = self._dialect.spell(node("footprint", node("locked", True)))[1:] if placed.locked else []
        return replace(other, locked=placed.locked, source=node(*other.source[:2], *lock, *other.source[2:]))

    def update(self, placed: PlacedFootprint, part: Component) -> PlacedFootprint:
        source = link_footprint(placed.source, replace(part, fp_id=placed.fp_id), self._dialect)
        return _assign_nets(placed if source is placed.source else self._reader.footprint(source), part)


def _is_same_part(placed: PlacedFootprint, updated: PlacedFootprint) -> bool:
    """Each release of KiCad copies a little more of a symbol, and spells its sheet's name another way."""
    known, fields = placed.source.properties(), updated.source.properties()
    stated = [
        name for name in fields.keys() - _OF_THE_LINK if known.get(name) or name not in INHERITED_FIELDS
    ]
    was, now = (
        (one.ref, one.value, one.path, one.attributes, [pad.net for pad in one.pads])
        for one in (placed, updated)
    )
    return was == now and all(known.get(name, "") == fields[name] for name in stated)


def _assign_nets(placed: PlacedFootprint, part: Component) -> PlacedFootprint:
    nets = [
        part.pins[pad.number].net
        if pad.number in part.pins and pad.copper_layers and pad.type != "np_thru_hole"
        else ""
        for pad in placed.pads
    ]
    for net in {net for net in nets if net.startswith("unconnected-(") and nets.count(net) > 1}:
        twins = [index for index, other in enumerate(nets) if other == net]
        for index, name in zip(
            twins, _name_unconnected_nets([placed.pads[index] for index in twins], net), strict=True
        ):
            nets[index] = name
    return replace(
        placed, pads=tuple(replace(pad, net=net) for pad, net in zip(placed.pads, nets, strict=True))
    )


def _name_unconnected_nets(pads: list[BoardPad], net: str) -> list[str]:
    """Idle pads that share a net would have to be joined, so KiCad numbers all but the first."""
    if all(pad.net == net or pad.net.removeprefix(f"{net}_").isdecimal() for pad in pads):
        return [pad.net for pad in pads]
    shapes = [build_pad_shape(pad) for pad in pads]
    groups: list[set[int]] = []
    for index in sorted(range(len(pads)), key=lambda index: pads[index].uuid):
        touched = [group for group in groups if any(shapes[index].intersects(shapes[at]) for at in group)]
        groups = [group for group in groups if group not in touched] + [{index}.union(*touched)]
    names = {
        index: f"{net}_{number}" if number else net for number, group in enumerate(groups) for index in group
    }
    return [names[index] for index in range(len(pads))]
