"""Carries tracks, vias and zones over to the nets that their pads are on now.

Needs: the board before and after its parts were brought in line with the schematic.
Ensures: a renamed or merged net keeps all its copper. Of a net that was split, each part keeps the copper
between its own pads, and what would short the parts is gone.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from copperhead.board.sync.copper import CopperIndex, CopperShape, Item
from copperhead.kicad.pcb.items import Board, BoardPad, Track, Via
from copperhead.kicad.project.rules import Rules


class NetChanges(NamedTuple):
    renamed: dict[str, str]
    moved: dict[BoardPad, str]  # the earlier pads that have left their nets, each with its new one


def find_net_changes(before: Board, after: Board) -> NetChanges:
    """Tells the nets that have another name from the pads that are on another net."""
    now = _nets_now(before, after)
    successors = _count_successors(now)
    heirs: dict[str, Counter[str]] = defaultdict(Counter)
    for old, nets in successors.items():
        new = _choose_successor(old, nets)
        heirs[new][old] = nets[new]
    names = {_choose_successor(new, olds): new for new, olds in heirs.items() if new}
    names = {old: new for old, new in names.items() if is_idle(old) == is_idle(new)}
    return NetChanges(
        {old: new for old, new in names.items() if old != new},
        {pad: net for pad, net in now.items() if net != names.get(pad.net, pad.net)},
    )


def is_idle(net: str) -> bool:
    """Tells whether it is no net, or the one that KiCad gives a pin that is not connected."""
    return not net or net.startswith("unconnected-(")


def with_copper_carried(before: Board, after: Board, rules: Rules) -> Board:
    """Moves the copper of `after` to the nets that its pads have now."""
    now = _nets_now(before, after)
    successors = _count_successors(now)
    if all(set(nets) == {old} for old, nets in successors.items()):
        return after
    names = {old: _choose_successor(old, nets) for old, nets in successors.items()}
    split = {old for old, nets in successors.items() if len(nets) > 1}
    divided = _divide_copper(CopperIndex(before), split, now, names, rules) if split else {}

    def net_of(item: Item) -> str | None:
        return divided.get(item, names.get(item.net, item.net))

    def own_nets(pads: tuple[BoardPad, ...]) -> tuple[BoardPad, ...]:
        return tuple(replace(pad, net=names.get(pad.net, pad.net)) for pad in pads)

    return replace(
        after,
        footprints=tuple(
            replace(part, pads=own_nets(part.pads)) if "board_only" in part.attributes else part
            for part in after.footprints
        ),
        tracks=tuple(replace(item, net=to) for item in after.tracks if (to := net_of(item)) is not None),
        vias=tuple(replace(item, net=to) for item in after.vias if (to := net_of(item)) is not None),
        zones=tuple(replace(zone, net=names.get(zone.net, zone.net)) for zone in after.zones),
        graphics=tuple(replace(shape, net=names.get(shape.net, shape.net)) for shape in after.graphics),
    )


def _nets_now(before: Board, after: Board) -> dict[BoardPad, str]:
    """For each earlier pad that is still there and has a symbol."""
    kept = {part.uuid: part for part in after.footprints if "board_only" not in part.attributes}
    now: dict[BoardPad, str] = {}
    for part in (part for part in before.footprints if part.uuid in kept):
        if [pad.number for pad in kept[part.uuid].pads] == [pad.number for pad in part.pads]:
            now |= {old: new.net for old, new in zip(part.pads, kept[part.uuid].pads, strict=False)}
        else:
            nets = {pad.number: pad.net for pad in kept[part.uuid].pads}
            now |= {pad: nets[pad.number] for pad in part.pads if pad.number in nets}
    return now


def _count_successors(now: dict[BoardPad, str]) -> dict[str, Counter[str]]:
    successors: dict[str, Counter[str]] = defaultdict(Counter)
    for pad, net in now.items():
        successors[pad.net][net] += 1
    successors.pop("", None)
    return successors


def _choose_successor(old: str, nets: Counter[str]) -> str:
    return old if old in nets else max(sorted(nets), key=lambda net: (bool(net), nets[net]))


def _divide_copper(
    copper: CopperIndex, split: set[str], now: dict[BoardPad, str], names: dict[str, str], rules: Rules
) -> dict[Item, str | None]:
    """The net of each track and via of the nets that were split, or None if it has to go."""
    pads = {piece: now[piece.item] for piece in copper.pads if piece.item in now and piece.item.net in split}
    counts = Counter((piece.item.net, net) for piece, net in pads.items())
    # Each piece goes to the nearest pad. A pad that has left on its own needs none of the old copper.
    owner = {piece: net for piece, net in pads.items() if counts[piece.item.net, net] > 1}
    waiting = list(owner)
    for piece in waiting:
        for other in copper.find_joined(piece):
            if other not in owner and other not in pads:
                owner[other] = owner[piece]
                waiting.append(other)

    def net_of(piece: CopperShape) -> str:
        return pads.get(piece, owner.get(piece, names[piece.item.net]))

    found: dict[Item, str | None] = {}
    for piece in (piece for piece in copper.routed if piece.item.net in split):
        close = copper.find_near(piece.shape, piece.layers, rules.clearance(net_of(piece)))
        others = (other for other in close if other.item.net == piece.item.net)
        others = (other for other in others if other in pads or isinstance(other.item, Track | Via))
        found[piece.item] = None if any(net_of(other) != net_of(piece) for other in others) else net_of(piece)
    return found
