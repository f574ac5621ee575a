"""The commands that take over a KiCad project which was made without copperhead."""

from __future__ import annotations

import click

from copperhead.cli import common


@click.command()
@click.argument("root_sheet", required=False)
@click.option("--accept", is_flag=True, help="Add today's new errors to a baseline that is there already.")
def init(root_sheet: str | None, accept: bool) -> None:
    """Adopt a KiCad project. No KiCad file changes.

    Writes the config, BOM.md, PINOUT.md and a baseline of today's errors, so that check passes at once and
    fails on anything new. Documents that are there already are only added to.

    ROOT_SHEET is needed only where the folder holds several projects.
    """
    from copperhead.operations.adoption.adopt import adopt

    report = adopt(common.open_current_project(), common.resolve_given_path(root_sheet), accept=accept)
    common.show(report.as_json(), report.as_text(), ok=report.ok)


@click.command("import")
@click.argument("root_sheet", required=False)
@click.option("--force", is_flag=True, help="Replace an intent that is there already, keeping a copy.")
@click.option("--update", is_flag=True, help="Take the circuit changes made in KiCad into the intent.")
def import_(root_sheet: str | None, force: bool, update: bool) -> None:
    """Turn a schematic into an intent. No sheet changes.

    Writes schematic.intent.json, and a library of the symbols that no other has. Change the intent, and
    `copperhead draft schematic` draws the change into the sheets.

    With --update the intent keeps its groups, hints, conditions and its own changes. If both changed the same
    thing, nothing is written; --update --force gives the intent the sheets' circuit all the same.

    ROOT_SHEET is needed only where the folder holds several projects.
    """
    from copperhead.operations.schematic.import_ import import_schematic
    from copperhead.operations.schematic.take_in import update_intent

    operation = update_intent if update else import_schematic
    report = operation(common.open_current_project(), common.resolve_given_path(root_sheet), force=force)
    common.show(report.as_json(), report.as_text())
