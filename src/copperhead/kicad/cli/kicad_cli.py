"""Runs kicad-cli under a time limit. A run that gives no readable report is a failure, never a clean result.

KiCad takes a child sheet that is missing or damaged for an empty one, and says nothing. Callers check those.
"""

from __future__ import annotations

import codecs
import contextlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from copperhead.errors import CopperheadError, FormatError, SetupError
from copperhead.kicad import install
from copperhead.kicad.cli import interruption
from copperhead.kicad.cli.environment import use_english
from copperhead.kicad.cli.reports import DrcReport, ErcReport, parse_drc, parse_erc
from copperhead.kicad.cli.stray_files import remove_stray_files
from copperhead.kicad.cli.temporary import open_temporary_folder
from copperhead.kicad.cli.truncated_output import find_truncated
from copperhead.kicad.cli.watchdog import run_supervised
from copperhead.kicad.netlist import Netlist, parse_netlist
from copperhead.kicad.pcb.netlist import BoardNetlist, parse_board_netlist
from copperhead.kicad.sexpr import parse, refuse_oversize
from copperhead.memory import suggest_memory_fix

TIME_LIMIT_VARIABLE = "COPPERHEAD_KICAD_TIMEOUT"
TIME_LIMIT = 300.0  # seconds
_SECONDS_PER_MEGABYTE = 30  # the DRC of a very large board takes longer than that limit

_CANNOT_LOAD = 3  # kicad-cli's exit status
_JSON_REPORT = ("--format", "json", "--severity-all", "--units", "mm")
_Result = TypeVar("_Result")


class KicadError(CopperheadError):
    """kicad-cli crashed, hung or wrote no report, so nothing is known about the design."""


class KicadMemoryError(KicadError, SetupError):
    """kicad-cli lacked memory, which is no fault of the design."""


def read_version() -> str:
    """Reads the version, such as `9.0.8`. Raises SetupError if KiCad is missing or too old."""
    status, said = _spawn(["version"])
    if status:
        _raise_if_out_of_memory("start", status, said)
    if status or not (match := re.search(r"^(\d+)\.\d+\S*", said, re.MULTILINE)):
        raise KicadError(
            f"kicad-cli does not tell its version{explain_failure(status, said)}. Install KiCad again."
        )
    if int(match[1]) < install.OLDEST:
        raise SetupError(
            f"KiCad {match[0]} is too old. {install.HOW_TO_GET}, "
            f"or set {install.CLI_VARIABLE} to a newer kicad-cli."
        )
    return match[0]


def export_netlist(root: Path) -> Netlist:
    """Exports the circuit that KiCad reads from a schematic."""
    return _report(["sch", "export", "netlist", "--format", "kicadxml"], root, parse_netlist)[0]


def export_board_netlist(root: Path) -> BoardNetlist:
    """Exports what "Update PCB from Schematic" would read."""
    return _report(["sch", "export", "netlist", "--format", "kicadsexpr"], root, parse_board_netlist)[0]


def run_erc(root: Path) -> ErcReport:
    """Runs KiCad's electrical rules check."""
    return _report(["sch", "erc", *_JSON_REPORT], root, parse_erc)[0]


def run_drc(board: Path, *, parity: bool = True) -> DrcReport:
    """Runs DRC. With `parity`, the board is also compared with the schematic of the same name beside it."""
    schematic = board.with_suffix(".kicad_sch")
    if parity and board.is_file() and not schematic.is_file():
        raise KicadError(
            f"{board.name} cannot be compared with its schematic, which KiCad expects at {schematic}. "
            "Give the two files one name and one folder."
        )
    # Left to itself KiCad names one error of each track, and not always the same.
    words = ["pcb", "drc", *_JSON_REPORT, "--all-track-errors", *(["--schematic-parity"] if parity else [])]
    report, said = _report(words, board, parse_drc)
    # KiCad reports no difference when it could not compare.
    if parity and re.search(r"Failed to fetch schematic netlist|require a fully annotated", said):
        _raise_if_out_of_memory(f"compare {board.name} with {schematic.name}", 0, "")
        raise KicadError(
            f"KiCad could not compare {board.name} with {schematic.name}. "
            "Make sure that the schematic loads and that each part has a reference of its own."
        )
    return report


def plot_svg(root: Path, *, frame: bool = True) -> dict[str, str]:
    """Plots each page as SVG, measured in mm, by its file's name; the root comes first."""
    with open_temporary_folder() as folder:
        _run(["sch", "export", "svg", *([] if frame else ["--exclude-drawing-sheet"])], root, Path(folder))
        pages = sorted(Path(folder).glob("*.svg"), key=lambda page: (page.stem != root.stem, page.name))
        if not pages:
            raise KicadError(f"kicad-cli drew no page of {root.name}. Run `copperhead doctor`.")
        return {page.name: page.read_text(encoding="utf-8") for page in pages}


def plot_pdf(root: Path) -> bytes:
    """Plots every page into one PDF."""
    return _report(["sch", "export", "pdf"], root, bytes, "schematic.pdf")[0]


def plot_board_svg(board: Path, *views: Sequence[str]) -> list[str]:
    """Plots each view's layers one over the other, in KiCad's own colours and the board's coordinates."""
    words = ["pcb", "export", "svg", "--theme", "_builtin_default", "--page-size-mode", "1"]
    words += ["--exclude-drawing-sheet", *([] if read_version().startswith("8.") else ["--mode-single"])]
    return [
        _report([*words, "--layers", ",".join(layers)], board, bytes.decode, "board.svg")[0]
        for layers in views
    ]


def export_gerbers(board: Path, layers: Sequence[str]) -> dict[str, bytes]:
    """Exports Gerbers by file name, from the auxiliary origin. A layer that the board lacks is skipped."""
    options = ["--layers", ",".join(layers), "--use-drill-file-origin", "--subtract-soldermask"]
    return _files(["pcb", "export", "gerbers", *options], board)


def export_drills(board: Path) -> dict[str, bytes]:
    """Exports drill files by name, from the same origin. Slots are routed: some readers do not know G85."""
    options = ["--drill-origin", "plot", "--excellon-separate-th", "--excellon-oval-format", "route"]
    return _files(["pcb", "export", "drill", *options], board)


def export_step(board: Path) -> tuple[bytes, set[str]]:
    """Exports the solid model, and gives the references of the parts whose models were not found."""
    words = ["pcb", "export", "step", "--subst-models", "--no-dnp", "--drill-origin"]
    model, said = _report(words, board, bytes, "board.step")
    return model, set(re.findall(r"Could not add 3D model (?:for|to) (.+)\.", said))


def refuse_byte_order_mark(source: Path) -> None:
    """Refuses a file with one. KiCad would reject a board or a root sheet, and take a child for empty."""
    with source.open("rb") as stream:
        if stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
            raise FormatError(
                f"{source} cannot be loaded by KiCad, since it starts with a byte-order mark. "
                'Save it from a text editor as "UTF-8" and not as "UTF-8 with BOM".'
            )


def _files(words: list[str], source: Path) -> dict[str, bytes]:
    with open_temporary_folder() as folder:
        _run(words, source, folder + os.sep)
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def _report(
    words: list[str], source: Path, read: Callable[[bytes], _Result], name: str = "report"
) -> tuple[_Result, str]:
    with open_temporary_folder() as folder:
        output = Path(folder, name)
        said = _run(words, source, output)
        try:
            return read(output.read_bytes()), said
        except (OSError, ValueError, SyntaxError, KeyError, TypeError):
            raise KicadError(
                f"kicad-cli wrote no readable report on {source.name}{explain_failure(0, said)}. "
                "Check that the disk has room, then run `copperhead doctor`."
            ) from None


def _run(words: list[str], source: Path, output: Path | str) -> str:
    if not source.is_file():
        raise FormatError(f"{source} cannot be loaded: there is no such file. Restore it, or draft it again.")
    refuse_oversize(source)
    refuse_byte_order_mark(source)
    with remove_stray_files(source) as leftovers:
        status, said = _spawn(
            [*words, "--output", str(output), str(source.absolute())], source.stat().st_size, leftovers
        )
    if status == 0:
        if partial := find_truncated(Path(output)):
            raise KicadError(
                f"kicad-cli wrote only part of {partial[0]}. Check that the disk of {tempfile.gettempdir()} "
                "has room, then run the command again."
            )
        return said
    # Asking costs as much as the run itself, so the version is only checked once something has gone wrong.
    with contextlib.suppress(KicadError):
        read_version()
    # KiCad says of a file that it has no memory for just what it says of a damaged one.
    if status != _CANNOT_LOAD or _is_well_formed(source):
        _raise_if_out_of_memory(f"finish with {source.name}", status, said)
    if status == _CANNOT_LOAD:
        raise FormatError(
            f"{source} cannot be loaded by KiCad{explain_failure(0, said)}. "
            "It is damaged, or from a newer KiCad: "
            "open it in KiCad to see where, or restore it."
        )
    raise KicadError(
        f"kicad-cli failed on {source.name}{explain_failure(status, said)}. "
        "Fix the file that it names, if any; otherwise run `copperhead doctor`."
    )


def _is_well_formed(source: Path) -> bool:
    try:
        parse(source.read_text(encoding="utf-8", errors="replace"))
    except FormatError:
        return False
    return True


def _raise_if_out_of_memory(task: str, status: int, said: str) -> None:
    if advice := suggest_memory_fix(said):
        raise KicadMemoryError(
            f"kicad-cli could not {task}, probably for lack of memory"
            f"{explain_failure(status, said)}. {advice}"
        )


def _spawn(words: Sequence[str], size: int = 0, leftovers: Sequence[Path] = ()) -> tuple[int, str]:
    return run_program([*install.find_command(), *words], size, leftovers)


def run_program(
    command: Sequence[str], size: int = 0, leftovers: Sequence[Path] = (), cwd: str | None = None
) -> tuple[int, str]:
    """Runs a program of KiCad's on a file of that size, and gives its exit status and what it said."""
    limit = _time_limit(size)
    # A file rather than a pipe, which a stray child of kicad-cli could hold open for ever.
    with tempfile.TemporaryFile() as said, use_english() as environment, contextlib.ExitStack() as running:
        streams = {"stdin": subprocess.DEVNULL, "stdout": said, "stderr": said}
        try:
            process = running.enter_context(
                run_supervised(command, leftovers, cwd=cwd, env=environment, **streams)
            )
        except OSError as error:
            raise SetupError(
                f"{command[0]} cannot be started: {error.strerror}. {install.HOW_TO_GET}."
            ) from None
        status = _wait(process, limit)
        said.seek(0)
        return status, said.read().decode(errors="replace")


def _wait(process: subprocess.Popen[bytes], limit: float) -> int:
    deadline = time.monotonic() + limit
    while not interruption.requested.is_set():
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(0.1)
        if time.monotonic() > deadline:
            raise KicadError(
                f"kicad-cli did not finish within {limit:g} s and was stopped. "
                f"Try again, or allow more seconds in {TIME_LIMIT_VARIABLE}."
            )
    raise KicadError("kicad-cli was stopped by an interruption. Run the command again.")


def _time_limit(size: int) -> float:
    chosen = os.environ.get(TIME_LIMIT_VARIABLE, "").strip()
    if chosen and not (re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", chosen) and float(chosen)):
        raise SetupError(f"{TIME_LIMIT_VARIABLE} is {chosen!r}. Set it to a number of seconds, such as 600.")
    return float(chosen or max(TIME_LIMIT, size // 10**6 * _SECONDS_PER_MEGABYTE))


def explain_failure(status: int, said: str) -> str:
    """Puts an exit status and a program's last words in brackets."""
    ending = "" if not status else f"signal {-status}" if status < 0 else f"exit status {status}"
    reasons = [reason for reason in (ending, " ".join(said.split())[-300:]) if reason]
    return f" ({': '.join(reasons)})" if reasons else ""
