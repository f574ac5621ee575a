"""Decides which rules a draft puts into the project file, and which of the user's it leaves."""

from __future__ import annotations

from dataclasses import astuple, dataclass, replace
from typing import Any

from copperhead.board.blocks.stamps import list_stamps
from copperhead.board.escape_rules import fit_rule_set
from copperhead.board.power.job import PowerJob
from copperhead.board.power.track_widths import choose_track_widths
from copperhead.board.rules.impedance_classes import (
    build_impedance_classes,
    list_impedance_targets,
    read_class_impedance,
)
from copperhead.board.rules.net_classes import build_net_classes, map_board_nets
from copperhead.board.rules.rule_sets import build_base_rules
from copperhead.board.rules.stackups import identify_preset
from copperhead.board.rules.voltage_classes import choose_clearances, choose_mains_widths
from copperhead.design.analysis.analysis import analyse
from copperhead.design.circuit import Circuit
from copperhead.design.demands.model import Demands
from copperhead.design.intent.layout_schema import LayoutIntent, find_nets
from copperhead.kicad.pcb.items import Board
from copperhead.kicad.project.rules import Rules, parse_rules
from copperhead.kicad.project.settings import with_base_rules, with_own_classes
from copperhead.project.loading.board_inputs import load_settings, read_rules
from copperhead.project.project import Project
from copperhead.project.state.board_record import BoardOrigin, BoardRecord
from copperhead.project.storage import files

RULE_CONSTRAINTS = ("rules", "track_width", "clearance")


@dataclass(frozen=True)
class BoardSettings:
    text: str | None  # of the project file, if it has to change
    rules: Rules
    unread: list[str]  # custom rules that the engines do not obey
    record: BoardRecord


def plan_settings(
    project: Project,
    board: Board,
    circuit: Circuit,
    constraints: LayoutIntent,
    record: BoardRecord,
    demands: Demands,
    *,
    new: bool,
    placed: bool = False,
) -> BoardSettings:
    """Works out the project file's rules and net classes for a draft. A new board may be `placed` by now."""
    stored = load_settings(project)
    settings = stored
    if _takes_rule_set(stored, constraints, record, new):
        fitted = fit_rule_set(constraints, board)
        # Room that nobody asked for is not worth a block's layout.
        options = (build_base_rules(fitted, board, widens=widens) for widens in (True, False))
        base = max(options, key=lambda rules: len(list_stamps(board, circuit, constraints, rules)))
        settings = with_base_rules(stored, base.limits, base.default)
        record = replace(record, rule_set=_rule_set(constraints), rules=_figures(settings))
    plain = parse_rules(with_own_classes(settings, {}), {pad.net for pad in board.pads})
    names = map_board_nets(board, circuit)
    unasked: dict[str, float] = {}
    if new or record.origin != BoardOrigin.PERSON:
        job = PowerJob(demands, names, plain, constraints)
        unasked = choose_track_widths(board, analyse(circuit), job)
        unasked |= {
            net: max(least, unasked.get(net, 0)) for net, least in choose_mains_widths(demands, names).items()
        }
        unasked |= {} if new or settings != stored else _read_routed_widths(stored, board, constraints)
    gaps = choose_clearances(board, demands, names, placed=placed)
    gaps = gaps if new else _keep_gaps(gaps, stored, board, record)
    classes = build_net_classes(board, constraints, plain, unasked, gaps)
    lines = demands.impedances if new or _controls_impedance(stored, board, record) else ()
    targets = list_impedance_targets(board, circuit, constraints, lines)
    classes |= build_impedance_classes(board, targets, constraints, plain, classes)
    settings = with_own_classes(settings, classes)
    if settings != stored:
        settings.setdefault("meta", {"filename": project.board.with_suffix(".kicad_pro").name, "version": 1})
    rules, unread = read_rules(project, board, settings)
    return BoardSettings(None if settings == stored else files.format_json(settings), rules, unread, record)


def _keep_gaps(
    gaps: dict[str, float], settings: dict[str, Any], board: Board, record: BoardRecord
) -> dict[str, float]:
    """A net that has been laid out gets no more clearance than it had, or its copper would fail DRC."""
    earlier = parse_rules(settings, set(gaps))
    routed = {*(track.net for track in board.tracks), *(zone.net for zone in board.zones)}
    settled = gaps.keys() if record.origin == BoardOrigin.PERSON else routed
    return {net: min(gap, earlier.clearance(net)) if net in settled else gap for net, gap in gaps.items()}


def _read_routed_widths(
    settings: dict[str, Any], board: Board, constraints: LayoutIntent
) -> dict[str, float]:
    """A net keeps the width that its tracks were drafted with, whichever release chose it."""
    nets = {track.net for track in board.tracks}
    stated = {net for name in constraints.nets for net in find_nets(name, nets)}
    rules = parse_rules(settings, nets)
    classes = {net: rules.class_of(net) for net in nets - stated}
    return {net: each.track_width for net, each in classes.items() if not read_class_impedance(each)}


def _controls_impedance(settings: dict[str, Any], board: Board, record: BoardRecord) -> bool:
    """A person's board, or an earlier release's, gets no impedance that nobody has asked for."""
    earlier = parse_rules(settings, {pad.net for pad in board.pads}).classes.values()
    return record.origin != BoardOrigin.PERSON and bool(
        identify_preset(board) or any(map(read_class_impedance, earlier))
    )


def _takes_rule_set(
    settings: dict[str, Any], constraints: LayoutIntent, record: BoardRecord, new: bool
) -> bool:
    heavy = ["copper_weight"] if constraints.copper_weight > 1 else []
    if (
        constraints.model_fields_set & {*RULE_CONSTRAINTS, *heavy}
        and _rule_set(constraints) != record.rule_set
    ):
        return True
    return new and _figures(settings) in (_figures({}), record.rules)


def _rule_set(constraints: LayoutIntent) -> str:
    weight = f" {constraints.copper_weight} oz" if constraints.copper_weight > 1 else ""
    return " ".join(str(getattr(constraints, key) or "-") for key in RULE_CONSTRAINTS) + weight


def _figures(settings: dict[str, Any]) -> str:
    rules = parse_rules(settings, set())
    figures = (*astuple(rules.limits), *astuple(rules.default)[1:])
    return files.hash_content(" ".join(f"{figure:g}" for figure in figures))
