"""Copies fields and the title block from the schematic to a person's board, and changes nothing else."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from copperhead.board.sync.matching import match_footprints
from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.pcb.dialect import Dialect
from copperhead.kicad.pcb.footprint_linking import link_footprint
from copperhead.kicad.pcb.reader import Reader, read_board_with_text
from copperhead.kicad.pcb.writer import rewrite_board
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.board_inputs import load_rules
from copperhead.project.project import Project


def copy_fields(project: Project, refs: Collection[str]) -> None:
    """Copies these parts' fields to their footprints."""
    board, text = read_board_with_text(project.board)
    components = kicad_cli.export_board_netlist(project.schematic)
    places, footprints = match_footprints(board, components), list(board.footprints)
    dialect, reader = Dialect.of(board.source), Reader(board.source)
    for part in components:
        if part.ref in refs and part.ref in places:
            placed = footprints[places[part.ref]]
            source = link_footprint(placed.source, replace(part, fp_id=placed.fp_id), dialect)
            footprints[places[part.ref]] = reader.footprint(source)
    project.write(
        project.board, rewrite_board(replace(board, footprints=tuple(footprints)), board.source, text)
    )


def read_title_entries(project: Project) -> dict[str, str]:
    """Gives the root sheet's title block, by the words that a board's has."""
    block = kicad_cache.get_sheets(project.schematic)[0].title_block
    return {"title": block.title, "date": block.date, "rev": block.revision, "company": block.company}


def copy_title(project: Project, former: Mapping[str, str]) -> list[str]:
    """Copies what has changed in the sheets' title block, unless the board has a text of its own there."""
    from copperhead.board.silkscreen.title import retitle

    board, text = read_board_with_text(project.board)
    block = board.source.child("title_block")
    changed = {head: new for head, new in read_title_entries(project).items() if new != former[head]}
    said = {head: block.value(head) for head in changed}
    own = [head for head in changed if said[head] not in ("", former[head], changed[head])]
    followed = {head: new for head, new in changed.items() if head not in own}
    if (retitled := retitle(board, followed, load_rules(project, board))) is not board:
        project.write(project.board, rewrite_board(retitled, board.source, text))
    return [f'The board\'s title block keeps its own {head}, "{said[head]}".' for head in own]
