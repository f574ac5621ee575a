"""From a board whose parts match the schematic to one that is placed, routed and poured.

A new board goes through every step. On one that has been laid out, a step runs only where a change calls
for it, so a board with nothing to do comes back as it is.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace

from copperhead.board.constraints.checked_board import CheckedBoard
from copperhead.board.constraints.fiducials import check_fiducials
from copperhead.board.constraints.violations import breaks_outline, find_misplacements
from copperhead.board.copper import add_planes, lay_copper, update_copper
from copperhead.board.geometry.connectivity import find_open_connections
from copperhead.board.geometry.measures import measure_box
from copperhead.board.geometry.notches import with_gaps_closed, with_notches
from copperhead.board.geometry.shapes import build_outline_shape
from copperhead.board.jit import report_compilation
from copperhead.board.job import BoardJob, Revision, Scope, list_markings
from copperhead.board.physics.packages import has_upright_tab
from copperhead.board.placement.fiducials import with_fiducials, with_placeholders, without_fiducials
from copperhead.board.placement.incremental.fitting import Fitter, with_parts, without
from copperhead.board.placement.incremental.misfits import Ties
from copperhead.board.placement.incremental.rearrange import Rearranged, rearrange
from copperhead.board.placement.incremental.reseating import reseat
from copperhead.board.placement.inflation import inflate
from copperhead.board.placement.legend_room import with_legend_room
from copperhead.board.placement.placer import place
from copperhead.board.placement.planning.power.tabs import find_strip
from copperhead.board.placement.planning.power.weights import POWER_WEIGHTS
from copperhead.board.power.creepage_bands import has_open_bands, with_creepage_bands
from copperhead.board.rf.shielding import without_stale_clearances
from copperhead.board.routing.pairs.coupling import Uncoupled
from copperhead.board.rules.fingers import with_bare_fingers
from copperhead.board.rules.heat_sinks import with_heat_sinks
from copperhead.board.rules.keep_outs import with_keep_outs
from copperhead.board.rules.screw_heads import with_screw_heads
from copperhead.board.rules.sensor_islands import list_air_sensors, with_sensor_islands, with_thin_leads
from copperhead.board.shortfalls import list_shortfalls
from copperhead.board.silkscreen.component_values import find_outgrown_values
from copperhead.board.silkscreen.lettering import letter_board, update_lettering
from copperhead.board.silkscreen.references import (
    move_references_off_vias,
)
from copperhead.board.silkscreen.title import place_title, update_title
from copperhead.board.sync.labels import find_spoilt_labels
from copperhead.board.sync.moves import find_moves
from copperhead.board.sync.planes import with_pours_resized
from copperhead.board.sync.unplaced import find_unplaced, is_beside
from copperhead.errors import CopperheadError
from copperhead.kicad.markup import escape_text
from copperhead.kicad.pcb import setup
from copperhead.kicad.pcb.items import EDGE, Board
from copperhead.words import join_and

ATTEMPTS = 3

_MOST_PADS_TO_RETRY = 1000  # beyond this, one attempt is all that anyone will wait for
_MOST_UNJOINED = 4.5  # mm of a pair: half of what may run apart, since its pads take the rest


def lay_out_board(board: Board, job: BoardJob) -> Board:
    """Places, routes and fills a board with nothing placed yet. It may have a person's outline and zones."""
    if job.scope is Scope.SYNC:
        job.progress(f"Placing {len(board.footprints)} parts")
        return _prepare_for_routing(_place_for_routing(board, job, 0, {}), job)
    tried: list[tuple[tuple[int, int, int, int], Board]] = []
    lasting: frozenset[tuple[str, str]] | None = None  # the shortfalls of every attempt so far
    inflation: dict[str, float] = {}
    for attempt, routed in _iter_attempts(board, job, inflation):
        routed = with_thin_leads(routed, job.rules.default.track_width, job.constraints)
        lacking = [*check_fiducials(CheckedBoard(routed, job.constraints))] if job.fiducial else []
        faults = len(find_open_connections(routed)), len(lacking) + has_open_bands(routed)
        shortfalls = list_shortfalls(routed, job)
        tried.append(((*faults, len(shortfalls), attempt), routed))
        if not any(faults) and shortfalls <= (lasting or frozenset()):
            break
        lasting = shortfalls if lasting is None else lasting & shortfalls
        inflation.update(inflate(inflation, routed))
    return move_references_off_vias(min(tried, key=lambda result: result[0])[1], job.rules)


def _iter_attempts(board: Board, job: BoardJob, inflation: dict[str, float]) -> Iterator[tuple[int, Board]]:
    """Places and routes, each time with more room and with `inflation` as it is by then.

    If a pair cannot be coupled on the first placement, its routing is put off until the second falls short.
    """
    attempts, put_off = ATTEMPTS if len(board.pads) <= _MOST_PADS_TO_RETRY else 1, []
    pairs = replace(job.routing_weights.pairs, most_unjoined=_MOST_UNJOINED)
    choosy = replace(job, routing_weights=replace(job.routing_weights, pairs=pairs))
    for attempt in range(attempts):
        job.progress(f"Placing {len(board.footprints)} parts{' again, with more room' if attempt else ''}")
        try:
            placed = _place_for_routing(board, job, attempt, inflation)
        except CopperheadError:
            if not attempt:
                raise
            break
        prepared = _prepare_for_routing(placed, job)
        if attempt == ATTEMPTS - 1:  # copied tracks cannot give way, and may be to blame
            job = replace(job, copies_routing=False)
        try:
            yield attempt, lay_copper(prepared, choosy if attempts > 1 and not attempt else job)
        except Uncoupled:
            put_off.append(prepared)
            continue
        if put_off:
            yield 0, lay_copper(put_off.pop(), job)
    if put_off:
        yield 0, lay_copper(put_off.pop(), job)


def update_board(before: Board, board: Board, revision: Revision, job: BoardJob) -> Board:
    """Places and routes what a change calls for. A part that finds no room is parked beside the board.

    `board` is `before` with its parts and nets brought in line with the schematic.
    """
    changes = revision.changes
    board, parked = _update_placement(
        before, with_gaps_closed(before, board, changes.replaced), revision, job
    )
    before = replace(before, footprints=tuple(part for part in before.footprints if part not in parked))
    placed = frozenset(changes.added) | {move.ref for move in find_moves(before, board)}
    board = with_keep_outs(with_notches(board, frozenset(changes.replaced) - placed), job.constraints)
    board = with_bare_fingers(with_screw_heads(board, placed), placed)
    board = _isolate_sensors(board, placed, revision.ownership.own_outline, job)
    board = _clear_heat_sinks(board, placed, job)
    board = with_creepage_bands(board, job.demands.barriers, placed)
    board = setup.with_fab_origin_moved(before, with_pours_resized(before, board))
    board = without_stale_clearances(board, job.circuit, job.rules)
    if board.copper_layers != before.copper_layers:
        board = add_planes(board, job)
    arrived, renamed = placed | {*changes.replaced}, frozenset(changes.renamed.values())
    if revision.new_constraints:
        arrived |= find_spoilt_labels(before, board, job.rules) - revision.ownership.held.keys()
    outgrown = find_outgrown_values(before, board, job.rules)
    board = update_lettering(board, arrived, renamed, list_markings(job), job.rules, outgrown)
    if arrived or board.graphics != before.graphics:
        block = job.circuit.title_block
        board = update_title(before, board, block.title, block.revision, job.rules)
    board = update_copper(before, with_fiducials(board, job.fiducial), revision, job)
    board = with_thin_leads(board, job.rules.default.track_width, job.constraints)
    return replace(board, footprints=(*board.footprints, *parked))


def _update_placement(before: Board, board: Board, revision: Revision, job: BoardJob) -> Rearranged:
    added, (held, own_outline) = frozenset(revision.changes.added), revision.ownership
    outlined = bool(build_outline_shape(without(board, added)))
    swapped = frozenset(revision.changes.replaced)
    if swapped and outlined:
        rest, seated = reseat(
            before, without(board, added), swapped, _make_fitter(before, board, held.keys(), swapped, job)
        )
        board, swapped = with_parts(board, rest.footprints), swapped - seated
    changes = replace(revision.changes, replaced=sorted(swapped))
    unplaced = added | find_unplaced(board, changes, job.circuit.part.keys(), held)
    # A board with no schematic is only routed, so it is given no outline.
    outlined |= not job.circuit.parts
    if unplaced or not outlined:
        job.progress(f"Placing {join_and(sorted(unplaced), limit=6) or 'the outline'} around the other parts")
    if not outlined:
        return Rearranged(_place_parts(board, unplaced, job), ())
    obey = revision.new_constraints and bool(
        breaks_outline(board, job.constraints) or find_misplacements(board, job.constraints)
    )
    if not (unplaced or obey):
        return Rearranged(board, ())
    fitter = _make_fitter(before, board, held.keys() - unplaced, unplaced, job)
    own_outline &= job.scope is not Scope.SYNC
    board = with_legend_room(board, added, list_markings(job), job.rules)
    with report_compilation("placer and the router", job.progress, "copperhead.board.routing.precompile"):
        return rearrange(board, unplaced, added, fitter, obey=obey, own_outline=own_outline)


def _make_fitter(before: Board, board: Board, held: Set[str], movers: Set[str], job: BoardJob) -> Fitter:
    """A part with a new footprint stays near its old place. A back that a person has used may be used."""
    was, outline = {part.uuid: part for part in before.footprints}, build_outline_shape(before)
    swapped = (
        (part, was[part.uuid]) for part in board.footprints if was.get(part.uuid, part).fp_id != part.fp_id
    )
    homes = {part.ref: measure_box(old).centre for part, old in swapped if not is_beside(old, outline)}
    constraints = job.constraints
    behind = (part for part in board.footprints if part.pose.back and "smd" in part.attributes)
    if constraints.sides is None and any(part.ref in held and len(part.pads) > 1 for part in behind):
        constraints = constraints.model_copy(update={"sides": "both"})
    staying = {part.ref for part in board.footprints} - movers if job.scope is Scope.SYNC else held
    ties = Ties(board, job.circuit, constraints, job.rules, staying)
    return Fitter(ties, job.circuit, constraints, job.rules, job.demands, homes)


def _place_for_routing(board: Board, job: BoardJob, attempt: int, inflation: dict[str, float]) -> Board:
    own_outline = not any(item.layer == EDGE for item in board.graphics)
    placed = _place_all_parts(board, job, attempt, inflation)
    return _isolate_sensors(placed, frozenset(job.demands.temperature_sensors), own_outline, job)


def _place_all_parts(board: Board, job: BoardJob, attempt: int, inflation: dict[str, float]) -> Board:
    """Leaves room for fiducials. Which sides need them is known only afterwards."""
    if job.fiducial:
        board, constraints = with_placeholders(board, job.constraints, job.fiducial)
        job = replace(job, constraints=constraints)
    return without_fiducials(
        _place_parts(board, frozenset(part.ref for part in board.footprints), job, attempt, inflation)
    )


def _place_parts(
    board: Board,
    movable: frozenset[str],
    job: BoardJob,
    attempt: int = 0,
    inflation: dict[str, float] | None = None,
) -> Board:
    board = with_legend_room(board, movable, list_markings(job), job.rules)
    with report_compilation("placer and the router", job.progress, "copperhead.board.routing.precompile"):
        placed = place(
            board,
            movable,
            job.circuit,
            job.constraints,
            job.rules,
            attempt,
            demands=job.demands,
            inflation=inflation,
        )
        return with_notches(placed, movable)


def _isolate_sensors(board: Board, placed: frozenset[str], own_outline: bool, job: BoardJob) -> Board:
    """A DXF's outline, or a card's, takes no slots."""
    is_plain = not (job.constraints.outline and job.constraints.outline.dxf)
    is_plain &= any(item.layer == EDGE for item in board.graphics)
    sensors = list_air_sensors(job.demands, job.constraints)
    return with_sensor_islands(board, sensors, placed, own_outline and is_plain)


def _clear_heat_sinks(board: Board, placed: frozenset[str], job: BoardJob) -> Board:
    tabs = filter(has_upright_tab, board.footprints)
    strips = [(part, find_strip(part, POWER_WEIGHTS.heat_sink_depth)) for part in tabs]
    return with_heat_sinks(board, strips, job.demands, placed)


def _prepare_for_routing(board: Board, job: BoardJob) -> Board:
    """Everything that a new board gets between its placement and its tracks."""
    board = with_fiducials(with_keep_outs(board, job.constraints), job.fiducial)
    refs = frozenset(part.ref for part in board.footprints)
    board = with_bare_fingers(with_screw_heads(board, refs), refs)
    board = _clear_heat_sinks(board, refs, job)
    board = with_creepage_bands(board, job.demands.barriers, refs)
    board = add_planes(board, job)
    board = letter_board(board, list_markings(job), job.rules)
    block = job.circuit.title_block
    board = place_title(board, block.title, block.revision, job.rules)
    entries = map(escape_text, (block.title, block.date, block.revision, block.company))
    return setup.with_fab_origin(setup.with_title(board, *entries))
