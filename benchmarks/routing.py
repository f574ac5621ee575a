"""Takes the tracks and vias off a demo's board, lets `draft pcb` route it again, and compares the two."""

from dataclasses import replace
from pathlib import Path

from measuring import DEMOS, Row, copy_demo, run_copperhead

from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.pcb.reader import read_board_with_text
from copperhead.kicad.pcb.writer import rewrite_board

# KiCad's DRC of vme-wren without its tracks had not ended after eight minutes.
BOARDS = {name: stem for name, stem in DEMOS.items() if name != "vme-wren"} | {
    "ecc83-v2": "ecc83/ecc83-pp_v2",
    "flat-hierarchy": "flat_hierarchy/flat_hierarchy",
    "custom-pads": "custom_pads_test/custom_pads_test",
    "pads-inside-pads": "test_pads_inside_pads/test_pads_inside_pads",
    "microwave": "microwave/microwave",
    "nfc-antenna": "royalblue54L_feather/nfc_antenna/RoyalBlue54L-NFC-Antenna/RoyalBlue54L-NFC-Antenna",
}
CASES = list(BOARDS)
COLUMNS = ["layers", "connections", "open", "new errors", "track, m", "vias", "draft pcb"]


def measure(case: str, scratch: Path) -> Row:
    return reroute(copy_demo(f"{BOARDS[case]}.kicad_pcb", scratch / case))


def reroute(path: Path) -> Row:
    """Holds if KiCad's DRC finds no open connection, and no error that the bare board lacks."""
    for sheet in path.parent.rglob("*.kicad_sch"):
        sheet.unlink()  # with no schematic, `draft pcb` only routes and pours
    persons, text = read_board_with_text(path)
    zones = tuple(replace(zone, fills=()) for zone in persons.zones)
    bare = replace(persons, tracks=(), vias=(), zones=zones)
    path.write_text(rewrite_board(bare, persons.source, text), encoding="utf-8")
    errors_before, _ = _checked(path)
    (path.parent / ".copperhead").mkdir()
    (path.parent / ".copperhead/config.json").write_text(f'{{"board": "{path.name}"}}', encoding="utf-8")
    _, cost = run_copperhead(path.parent, "draft", "pcb")
    errors, left_open = _checked(path)
    new_errors = len(errors - errors_before)

    from copperhead.board.geometry.connectivity import (
        find_open_connections,  # late, to keep numpy out of other cases
    )
    from copperhead.board.geometry.shapes import build_track_line

    both = read_board_with_text(path)[0], persons
    metres = (sum(build_track_line(track).length for track in board.tracks) / 1000 for board in both)
    cells = [len(bare.copper_layers), len(find_open_connections(bare)), left_open, new_errors]
    cells += ["{:.2f} / {:.2f}".format(*metres), " / ".join(str(len(board.vias)) for board in both), cost]
    return Row(cells, holds=not new_errors and not left_open)


def _checked(board: Path) -> tuple[set[tuple[str, ...]], int]:
    """The board's errors, and the number of its open connections."""
    report = kicad_cli.run_drc(board, parity=False)
    errors = (found for found in report.violations if found.severity == "error")
    return {(one.type, *sorted(item.uuid for item in one.items)) for one in errors}, len(report.unconnected)
