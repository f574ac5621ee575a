"""Chooses the widths of the tracks that the router lays: supplies, light loads, branches and gate drives."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from copperhead.board.physics.ampacity import compute_track_width
from copperhead.board.power.job import PowerJob
from copperhead.board.power.links import plan_links
from copperhead.design.analysis.analysis import Analysis
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.demands.model import HotLoop
from copperhead.kicad.pcb.items import Board

_FINE_PAD = 0.3  # mm


def choose_track_widths(board: Board, analysis: Analysis, job: PowerJob) -> dict[str, float]:
    """Chooses a width for each of the board's nets that wants more than a signal's."""
    weights, names = job.weights, job.names
    fine = Counter(pad.net for pad in board.pads if min(pad.size) < _FINE_PAD and pad.shape != "custom")
    poured = {link.net for link in plan_links(board, job) if link.amps or link.in_loop}
    usual = max(weights.supply_width, 2 * job.rules.default.track_width)
    supplies = {*analysis.supply_nets, *(net for each in analysis.converters for net in each.power_nets)}
    widths: dict[str, float] = defaultdict(float)
    for net in (names[net] for net in supplies if net in names):
        is_branch = net in poured and not any(
            analysis.is_ground(own) for own in supplies if names.get(own) == net
        )
        widths[net] = weights.branch_width if fine[net] > 1 or is_branch else usual
    for path in job.demands.paths:
        if (net := names.get(path.net, "")) and path.amps.peak < weights.heavy:
            widths[net] = max(widths[net], compute_track_width(path.amps.peak))
    for loop in job.demands.hot_loops:
        for net in (names[net] for net in _list_drive_nets(loop, analysis) if net in names):
            widths[net] = max(widths[net], weights.gate_width)
    return dict(widths)


def _list_drive_nets(loop: HotLoop, analysis: Analysis) -> Iterator[str]:
    """From the driver to the gate of each switch, and the switch node, by which the upper one's returns."""
    refs = {pin.ref for entry, _ in loop.parts for pin in entry}
    switches = [each for each in analysis.devices if each.ref in refs and each.role is Role.TRANSISTOR]
    gates = [pin.net for each in switches for pin in each.named("[GB]") if pin.net]
    beyond = (end for _, end in analysis.resistors(*gates) if not analysis.is_rail(end))
    yield from (*gates, *beyond, *([loop.switch_node] if gates else []))
