"""What the board engine is given, and what its phases derive from that."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from copperhead.board.blocks.stamping import number_joined_pads
from copperhead.board.blocks.stamps import Stamp, list_stamps
from copperhead.board.power.job import PowerJob
from copperhead.board.routing.weights import ROUTING_WEIGHTS, RoutingWeights
from copperhead.board.rules.net_classes import map_board_nets
from copperhead.board.sync.left_open import LeftOpen
from copperhead.board.sync.ownership import Ownership
from copperhead.board.sync.parts import Changes
from copperhead.board.zones.weights import ZONE_WEIGHTS, ZoneWeights
from copperhead.design.analysis.analysis import analyse
from copperhead.design.analysis.markings import Marking, find_markings
from copperhead.design.circuit import Circuit
from copperhead.design.demands.model import Demands
from copperhead.design.demands.taps import split_at_capacitors
from copperhead.design.intent.layout_schema import LayoutIntent
from copperhead.kicad.library.footprints import Footprint
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.project.rules import Rules


class Scope(Enum):
    """How much a draft does."""

    ALL = auto()
    CHANGE = auto()  # what was open before stays open
    SYNC = auto()  # parts and nets only: no track is laid, no pour is filled, no other part moves


@dataclass(frozen=True)
class BoardJob:
    circuit: Circuit
    constraints: LayoutIntent
    rules: Rules
    progress: Callable[[str], None]
    routing_weights: RoutingWeights = ROUTING_WEIGHTS
    zone_weights: ZoneWeights = ZONE_WEIGHTS
    fiducial: Footprint | None = None  # if the constraints ask for fiducials
    demands: Demands = field(default_factory=Demands)
    scope: Scope = Scope.ALL
    left_open: LeftOpen = field(default_factory=dict)
    copies_routing: bool = True  # from one instance of a block to the others


@dataclass(frozen=True)
class Revision:
    """What has happened to a board since its last draft."""

    changes: Changes
    ownership: Ownership
    edited: bool = False  # a person has saved it
    new_constraints: bool = False


def list_markings(job: BoardJob) -> dict[str, Marking]:
    positive = {net for net, volts in job.demands.volts.items() if volts.low > 0}
    return find_markings(analyse(job.circuit), positive)


def list_pairs(board: Board, job: BoardJob) -> list[tuple[str, str]] | None:
    """None for a board that has no schematic."""
    names = map_board_nets(board, job.circuit)
    pairs = [(names.get(plus, ""), names.get(minus, "")) for plus, minus in analyse(job.circuit).pairs]
    return pairs if names else None


def make_power_job(board: Board, job: BoardJob) -> PowerJob:
    names = map_board_nets(board, job.circuit)
    demands = replace(job.demands, paths=split_at_capacitors(job.demands))
    stamped = number_joined_pads(board, find_stamps(board, job))
    return PowerJob(
        demands, names, job.rules, job.constraints, job.routing_weights, job.zone_weights, stamped=stamped
    )


def find_stamps(board: Board, job: BoardJob) -> list[Stamp]:
    """Finds the blocks' layouts whose parts lie on the board as they say."""
    return [
        *filter(
            None, (each.locate(board) for each in list_stamps(board, job.circuit, job.constraints, job.rules))
        )
    ]
