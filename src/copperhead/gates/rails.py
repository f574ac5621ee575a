"""Finds rails that nothing feeds. ERC cannot: a power flag tells it that they are fed."""

from __future__ import annotations

from copperhead.design.circuit import Circuit
from copperhead.design.feeding import unfed_rails
from copperhead.gates import readings
from copperhead.gates.accepted import with_waivers
from copperhead.gates.circuit import intended_circuit
from copperhead.gates.result import Finding, GateResult, attempt, finding_id
from copperhead.kicad.netlist import Netlist
from copperhead.project.project import Project


def rails(project: Project) -> GateResult:
    def judge() -> list[Finding]:
        netlist = readings.netlist(project.schematic)
        # Only the intent knows of a rail that has no power pin.
        return list(unfed(project, netlist, intended_circuit(project, netlist)).values())

    return attempt("rails", judge)


def unfed(project: Project, netlist: Netlist, circuit: Circuit | None) -> dict[str, Finding]:
    """By the rail's name in the netlist; waived ones too."""
    found = unfed_rails(netlist, circuit)
    names = [rail.name for rail in found]
    findings = (
        Finding(
            "unfed-rail", str(rail), id=finding_id("rail", rail.name), marks=(f"unfed-rail: {rail.name}",)
        )
        for rail in found
    )
    return dict(zip(names, with_waivers(project, findings), strict=True))
