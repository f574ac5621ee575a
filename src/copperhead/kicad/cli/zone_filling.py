"""KiCad's own zone filler: in kicad-cli from version 10, and before that in the Python module `pcbnew`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from copperhead.errors import SetupError
from copperhead.kicad import install
from copperhead.kicad.cli import kicad_cli
from copperhead.kicad.cli.temporary import open_temporary_folder
from copperhead.kicad.pcb.items import Zone
from copperhead.kicad.pcb.reader import build_board
from copperhead.kicad.sexpr import parse

FILLER_VARIABLE = "COPPERHEAD_ZONE_FILLER"

_FIRST_IN_CLI = 10
_TELL_VERSION = "import pcbnew; print('pcbnew', pcbnew.Version())"
_FILL = """import sys, pcbnew
board = pcbnew.LoadBoard(sys.argv[1])
zones = pcbnew.ZONES()
for holder in (board, *board.GetFootprints()):
    for zone in holder.Zones():
        zones.append(zone)
board.BuildConnectivity()
sys.exit(not (pcbnew.ZONE_FILLER(board).Fill(zones) and pcbnew.SaveBoard(sys.argv[1], board, True)))
"""


class KicadFiller(NamedTuple):
    name: str
    command: tuple[str, ...]  # the path of a board follows it, which is filled in place

    def fill(self, text: str, beside: Mapping[str, bytes]) -> tuple[Zone, ...]:
        """Gives the zones of a board as KiCad fills them. `beside` has its files of rules, by suffix."""
        with open_temporary_folder() as folder:
            board = Path(folder, "board.kicad_pcb")
            for suffix, content in {**beside, board.suffix: text.encode()}.items():
                board.with_suffix(suffix).write_bytes(content)
            status, said = kicad_cli.run_program([*self.command, board.name], len(text), cwd=folder)
            if status:
                raise kicad_cli.KicadError(f"{self.name} failed{kicad_cli.explain_failure(status, said)}.")
            return build_board(parse(board.read_text(encoding="utf-8"))).all_zones


def find_filler() -> KicadFiller:
    """Finds the filler of the KiCad that runs DRC. Raises SetupError, which says why there is none."""
    if (chosen := os.environ.get(FILLER_VARIABLE, "")) == "copperhead":
        raise SetupError(f"{FILLER_VARIABLE} asks for it.")
    if chosen not in ("", "kicad"):
        raise SetupError(f"{FILLER_VARIABLE} is {chosen!r}. Set it to kicad or copperhead.")
    version = kicad_cli.read_version()
    if int(major := version.partition(".")[0]) >= _FIRST_IN_CLI:
        words = "pcb", "drc", "--refill-zones", "--save-board", "--output", "report"
        return KicadFiller(f"kicad-cli {version}", (*install.find_command(), *words))
    # -I keeps our own packages and the current folder off its import path.
    if python := install.find_python_command():
        status, said = kicad_cli.run_program([*python, "-I", "-c", _TELL_VERSION])
        if not status and f"pcbnew {major}." in said:
            return KicadFiller(f"pcbnew {version}", (*python, "-I", "-c", _FILL))
    raise SetupError(
        f"KiCad {version} was installed without its Python module `pcbnew`. "
        f"KiCad {_FIRST_IN_CLI} fills zones without it."
    )
