"""`do` and `edit`: one change to a design that exists."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from copperhead.cli.common import open_current_project, show
from copperhead.cli.pipeline_commands import MODEL_HELP, token_limit_option
from copperhead.cli.progress import show_progress


@click.command()
@click.argument("request")
@click.option("--dry-run", is_flag=True, help="Show the change, and write nothing in the project.")
@click.option("--model", metavar="M", help=f"{MODEL_HELP} [default: COPPERHEAD_MODEL, then the config]")
@token_limit_option
def do(request: str, dry_run: bool, model: str | None, max_run_tokens: int | None) -> None:
    """Have a model make one change, and commit it if it brings no new error.

    The intent, the sheets, the documents and the board change together or not at all. A sheet that a
    person drew or edited keeps its drawing.

    \b
    Example:
      copperhead do "Add a 10k pull-down to EN" --dry-run
    """
    from copperhead.pipeline.change import run_change

    with show_progress() as progress:
        result = run_change(
            open_current_project(),
            request,
            model=model,
            dry_run=dry_run,
            max_run_tokens=max_run_tokens,
            progress=progress,
        )
    show(result.as_json(), result.as_text(), ok=result.ok)


@click.command()
@click.argument("changes", metavar="CHANGE...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Show the change, and write nothing in the project.")
@click.option("--no-board", is_flag=True, help="Leave the board as it is, for `draft pcb` or KiCad.")
def edit(changes: tuple[str, ...], dry_run: bool, no_board: bool) -> None:
    """Make a change that you state, with no model, if it brings no new error.

    The intent, the sheets, the tables and the board change together or not at all. A sheet that a person
    drew or edited keeps its drawing. Give one patch (JSON, a file, or - for standard input), or these forms:

    \b
      R3.value=4k7          also footprint, mpn, lcsc, dnp, inBom, onBoard,
                            symbol, group, note and fields.NAME
      U1.SDA=NET            move a pin to a net; NC leaves it open
      R9.2=D2.A             move a pin to the net of another
      add:R9=Device:R       add a part; add:R9=R1 adds one like R1
      remove:R9             remove a part
      rename:OLD=NEW        rename a net; OLD may be one of its pins
      note:GROUP=TEXT       add a note
      hints.revision=B      also title, date, company and paper

    \b
    Example:
      copperhead edit add:R9=R1 R9.value=10k R9.1=EN R9.2=GND --dry-run
    """
    from copperhead.design.editing.patch import parse_patch
    from copperhead.pipeline.edit import run_edit

    text = _read_patch(changes[0]) if len(changes) == 1 else None
    request = changes if text is None else parse_patch(text)
    with show_progress() as progress:
        result = run_edit(
            open_current_project(), request, dry_run=dry_run, board=not no_board, progress=progress
        )
    show(result.as_json(), result.as_text(), ok=result.ok)


def _read_patch(word: str) -> str | None:
    """None for a short form, which has an equals sign or removes a part."""
    from copperhead.errors import SetupError
    from copperhead.project.storage import files

    if word == "-":
        return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    if word.lstrip().startswith(("{", "[")):
        return word
    if "=" in word or word.startswith("remove:"):
        return None
    if Path(word).is_file():
        return files.read_text(Path(word))
    if word.endswith(".json"):
        raise SetupError(f"There is no file {word}. Check the path.")
    return None
