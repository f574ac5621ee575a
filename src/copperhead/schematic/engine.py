"""From a circuit to its sheets. docs/engines.md explains the phases."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from copperhead.design.circuit import Circuit, Endpoint
from copperhead.schematic import workers
from copperhead.schematic.figures.cells import measure
from copperhead.schematic.figures.figure import Block
from copperhead.schematic.hierarchy.families import find_families
from copperhead.schematic.hierarchy.shared_sheets import (
    SharedSheet,
    assign_files,
    face_partners,
    move_flags,
    regroup,
)
from copperhead.schematic.hierarchy.sheet_circuit import DOWNSTREAM, UPSTREAM, build_sheet_circuit, open_ports
from copperhead.schematic.hierarchy.sheet_files import write_sheets
from copperhead.schematic.hierarchy.sheet_stack import draw_stacks
from copperhead.schematic.nets.net_styles import DrawnNet, classify_nets
from copperhead.schematic.pages.boxes import build_panels
from copperhead.schematic.pages.division import DividedCircuit, divide_groups
from copperhead.schematic.pages.group_order import order_groups
from copperhead.schematic.pages.packing import measure_room
from copperhead.schematic.pages.paging import paginate
from copperhead.schematic.pages.panel import Panel
from copperhead.schematic.pages.paper import PAPERS, USUAL, Paper
from copperhead.schematic.place_route.drafter import plan_jobs
from copperhead.schematic.recognition.group import recognise_group
from copperhead.schematic.result import Draft
from copperhead.schematic.weights import DEFAULT_WEIGHTS, SchematicWeights


def draft(circuit: Circuit, name: str, weights: SchematicWeights = DEFAULT_WEIGHTS) -> Draft:
    """Draws the circuit. `name` is the root sheet's file name without its suffix."""
    papers = (PAPERS[circuit.paper],) if circuit.paper in PAPERS else USUAL
    shared = _draw_shared_sheets(circuit, name, papers, weights)
    regrouped, homes = regroup(circuit, [sheet.family for sheet in shared])
    divided = divide_groups(regrouped, weights, kept=homes)
    net_at = classify_nets(divided.circuit, weights)
    order = order_groups(divided.circuit, dict.fromkeys(net_at.values()))
    free = [pair for pair in zip(shared, homes, strict=True) if pair[1] not in circuit.group_order]
    order = face_partners(order, free, net_at.values())
    net_at = move_flags(net_at, homes, order)
    nets = list(dict.fromkeys(net_at.values()))
    stacks = draw_stacks(shared, homes, nets, measure_room(papers[-1]))
    panels = _draw_panels(divided, net_at, order, stacks, papers, weights)
    return write_sheets(divided.circuit, nets, panels, shared, papers, name, weights)


def _draw_panels(
    divided: DividedCircuit,
    net_at: dict[Endpoint, DrawnNet],
    order: list[str],
    ready: Mapping[str, list[Block]],
    papers: Sequence[Paper],
    weights: SchematicWeights,
    arrays: bool = True,
    row_width: int | None = None,
) -> list[Panel]:
    """`ready` has the blocks of the groups whose parts are not to be drawn here."""
    circuit, room = divided.circuit, measure_room(papers[-1])
    groups = {
        group: recognise_group(circuit, group, net_at, order, weights, arrays)
        for group in order
        if group not in ready
    }
    jobs = {group: plan_jobs(recognised, room, row_width) for group, recognised in groups.items()}
    drawn = iter(workers.run([job for own in jobs.values() for job in own]))
    blocks = {
        group: ready[group] if group in ready else [block for _ in jobs[group] for block in next(drawn)]
        for group in order
    }
    # A global bus would join the uses of a shared sheet, and their symbols change how pages are filled.
    panels = build_panels(
        divided, blocks, list(dict.fromkeys(net_at.values())), papers, weights, buses=not ready
    )

    def is_one_page(own: list[Panel]) -> bool:
        return [page.paper for page in paginate(circuit, own, papers, weights)] == [papers[0]]

    # A small design that misses the smaller paper may fit it in shorter rows, or with its repeats wired in.
    if len(circuit.parts) > weights.max_small_design or ready or row_width or is_one_page(panels):
        return panels
    width = measure_room(papers[0])[0]
    is_wide = any(measure(block.figure.bounds)[0] > width for own in blocks.values() for block in own)
    for keeps_arrays, may_help in ((True, is_wide), (False, any(each.repeats for each in groups.values()))):
        if may_help:
            tighter = _draw_panels(divided, net_at, order, ready, papers, weights, keeps_arrays, width)
            if is_one_page(tighter):
                return tighter
    return panels


def _draw_shared_sheets(
    circuit: Circuit, name: str, papers: Sequence[Paper], weights: SchematicWeights
) -> list[SharedSheet]:
    """A family that one page does not hold stays in its groups."""
    if not (families := find_families(circuit, weights)):
        return []
    flow = order_groups(circuit, dict.fromkeys(classify_nets(circuit, weights).values()))
    found: list[SharedSheet] = []
    for family in families:
        inside = build_sheet_circuit(circuit, family, flow)
        divided = divide_groups(inside.circuit, weights, is_design=False)
        net_at = open_ports(classify_nets(divided.circuit, weights), inside.ports)
        order = [UPSTREAM, *(divided.circuit.group_order or divided.circuit.groups), DOWNSTREAM]
        panels = _draw_panels(divided, net_at, order, {UPSTREAM: [], DOWNSTREAM: []}, papers, weights)
        if len(pages := paginate(divided.circuit, panels, papers, weights)) == 1:
            files = assign_files(circuit, family, name, [f for sheet in found for f in sheet.files.values()])
            found.append(SharedSheet(family, inside, list(dict.fromkeys(net_at.values())), pages[0], files))
    return found
