"""A validated intent, with its symbols looked up: what the engines draw."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.library.terminals import is_one_stack

NetKind = Literal["power", "ground", "signal"]

# The project library that holds what the engine itself draws: inline, repaired and power symbols.
OWN_LIBRARY = "copperhead"


class Endpoint(NamedTuple):
    ref: str
    pin: str  # the package pin's number

    def __str__(self) -> str:
        return f"{self.ref}.{self.pin}"


@dataclass(frozen=True)
class Part:
    ref: str
    symbol: Symbol
    value: str
    footprint: str
    group: str
    mpn: str = ""
    lcsc: str = ""
    dnp: bool = False
    note: str = ""
    in_bom: bool | None = None  # None: as its symbol says
    on_board: bool = True
    fields: tuple[tuple[str, str], ...] = ()  # further ones, each a name and its text

    @property
    def is_in_bom(self) -> bool:
        return self.symbol.in_bom if self.in_bom is None else self.in_bom


@dataclass(frozen=True)
class Net:
    name: str  # unique; made up in the form Net-(R1-Pad2) where the author gave none
    named: bool  # whether KiCad's netlist has to carry this name
    kind: NetKind
    kind_stated: bool  # False where the kind was inferred
    pins: tuple[Endpoint, ...]


@dataclass(frozen=True)
class Note:
    group: str
    text: str = ""
    table: tuple[tuple[str, ...], ...] = ()  # rows of one length

    @property
    def words(self) -> str:
        return " ".join(" ".join([self.text, *(cell for row in self.table for cell in row)]).split())


@dataclass(frozen=True)
class TitleBlock:
    title: str
    date: str = ""
    revision: str = ""
    company: str = ""
    comments: tuple[str, ...] = ()


class PortLimit(NamedTuple):
    least_volts: float | None
    most_volts: float | None
    amps: float | None


@dataclass(frozen=True, eq=False)
class BlockInstance:
    """One use of a block. It has the parts and nets of the instances within it, which are listed after it."""

    path: str  # CH1, or CH1/Filter
    block: str  # the block's name
    variant: str  # equal for instances whose parts and wiring are the same
    parts: dict[str, str]  # the block's reference, such as R1 or Filter/R1 -> the project's
    ports: dict[str, str]  # a port -> the circuit's net
    nets: dict[str, str]  # likewise, for each of the block's named nets
    layout: dict[str, Any] | None = None
    limits: dict[str, PortLimit] = field(default_factory=dict)  # by port


@dataclass(frozen=True)
class Circuit:
    """Parts, nets and pins are in natural order, so nothing depends on their order in the intent.

    A pin that is in no net is meant to be unconnected. Pins that are stacked in their symbol are in one net.
    """

    parts: tuple[Part, ...]
    nets: tuple[Net, ...]
    groups: tuple[str, ...]  # every group that has a part, in natural order
    title_block: TitleBlock
    group_order: tuple[str, ...] = ()  # those of the groups that the author put in flow order
    paper: str | None = None
    serves: dict[str, str] = field(default_factory=dict)  # hint: a capacitor's reference -> its IC's
    sides: dict[str, str] = field(default_factory=dict)  # hint: a connector's reference -> left or right
    notes: tuple[Note, ...] = ()  # in the author's order
    instances: tuple[BlockInstance, ...] = ()
    analyses: dict[bool, Any] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )  # see `analyse`

    @cached_property
    def part(self) -> dict[str, Part]:
        return {part.ref: part for part in self.parts}

    @cached_property
    def net(self) -> dict[str, Net]:
        return {net.name: net for net in self.nets}

    @cached_property
    def net_at(self) -> dict[Endpoint, Net]:
        return {pin: net for net in self.nets for pin in net.pins}

    def is_one_stack(self, pins: Collection[Endpoint]) -> bool:
        """Tells whether these pins are all on one point of one part's symbol."""
        ref, *others = {pin.ref for pin in pins}
        if others or ref not in self.part:
            return False
        return is_one_stack(self.part[ref].symbol, [pin.pin for pin in pins])


def natural_key(text: str) -> tuple[tuple[str | int, ...], str]:
    """A sort key that puts R2 before R10."""
    pieces = re.split(r"([0-9]{1,18})", text)
    return tuple(int(piece) if index % 2 else piece for index, piece in enumerate(pieces)), text
