"""The demands, as data. The board engine meets them, and the `physics` gate measures a board against them.

Nets have the circuit's names. A figure that is not confirmed still sizes copper, but proves no shortfall.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from copperhead.design.circuit import Endpoint
from copperhead.design.facts.figure import Figure


@dataclass(frozen=True)
class CurrentPath:
    """Current within one net, from pad to pad. The pins at one end belong to one part, and share it.

    The paths of one net and one `case` flow at once, so they add up wherever they share copper: a trunk
    carries the sum of its branches, however small each is. Other cases are alternatives, and so is each path
    that has no case.
    """

    net: str
    source: tuple[Endpoint, ...]
    sink: tuple[Endpoint, ...]
    amps: Figure  # continuous, or RMS; from what is proven to the most that is expected
    volts: float | None = None  # of the supply that a drop along it is taken from
    case: str = ""


@dataclass(frozen=True)
class HeatSource:
    """A part that dissipates enough to need copper."""

    ref: str
    watts: Figure
    max_junction: Figure | None = None  # °C
    junction_to_case: Figure | None = None  # K/W, to its tab, exposed pad or leads
    junction_to_ambient: Figure | None = None  # K/W, as its datasheet has it


@dataclass(frozen=True)
class HotLoop:
    """The loop in which a converter's or a half bridge's current is switched."""

    kind: Literal["buck", "boost", "bridge"]
    switch_node: str
    capacitors: tuple[str, ...]  # any of them closes it; the smallest value first
    supply: str  # the capacitors' net
    returns: str  # their other net
    # From the supply to the return: the pins by which it enters and leaves each switch, diode or shunt.
    parts: tuple[tuple[tuple[Endpoint, ...], tuple[Endpoint, ...]], ...]
    amps: Figure | None = None
    inductor: str = ""


@dataclass(frozen=True)
class SenseTap:
    """Pins that measure a net at one pad, and so join it there by a track of their own."""

    kind: Literal["feedback", "kelvin"]
    net: str
    pins: tuple[Endpoint, ...]
    at: Endpoint  # of the output capacitor or the shunt


@dataclass(frozen=True)
class Barrier:
    """Nets that keep a creepage distance from all others, as mains and a relay's contacts do."""

    nets: frozenset[str]
    volts: Figure  # RMS working voltage
    reason: str
    pins: frozenset[Endpoint] = frozenset()  # of its nets, and open ones such as a spare contact


@dataclass(frozen=True)
class ImpedanceTarget:
    """A transmission line: one net, or the positive and the negative net of a pair."""

    nets: tuple[str, ...]
    ohms: float  # differential for a pair
    reason: str  # such as "USB" or "antenna feed"; empty where the layout intent states it


@dataclass(frozen=True)
class Demands:
    ambient: float = 25.0  # °C
    paths: tuple[CurrentPath, ...] = ()
    heat: tuple[HeatSource, ...] = ()
    temperature_sensors: tuple[str, ...] = ()
    warmth: tuple[HeatSource, ...] = ()  # other losses, which need no copper and which only a sensor feels
    hot_loops: tuple[HotLoop, ...] = ()
    taps: tuple[SenseTap, ...] = ()
    volts: Mapping[str, Figure] = field(default_factory=dict)  # the range of each net, where it is known
    barriers: tuple[Barrier, ...] = ()
    impedances: tuple[ImpedanceTarget, ...] = ()
    clamps: tuple[Endpoint, ...] = ()  # the ground pins of suppressors across a supply, which take its surges
    surges: tuple[CurrentPath, ...] = ()  # from a supply's inlet to its suppressor, at a nominal 1 A
