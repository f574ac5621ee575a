"""The commands that draw and judge a design."""

from __future__ import annotations

import sys

import click

from copperhead.cli import common
from copperhead.cli.progress import show_progress


@click.group(cls=common.Group)
def draft() -> None:
    """Draw from the intent. No model is involved."""


@draft.command("schematic")
@click.option("--intent", metavar="FILE", help="Draw this file instead of schematic.intent.json.")
@click.option("--force", is_flag=True, help="Replace sheets that a person drew or edited, keeping a copy.")
@click.option("--keep", is_flag=True, help="Draw nothing, and take the sheets for a person's from now on.")
def draft_schematic(intent: str | None, force: bool, keep: bool) -> None:
    """Draw the schematic from its intent.

    Writes the sheets, the KiCad project and copies of the symbols and footprints in use, provided that
    KiCad's netlist of the drawing equals the intent. Findings and warnings do not change the exit status.
    """
    from copperhead.operations.schematic.draft import draft_schematic

    project = common.open_current_project()
    report = draft_schematic(project, intent_file=common.resolve_given_path(intent), force=force, keep=keep)
    common.show(report.as_json(), report.as_text())


@draft.command("pcb")
@click.option("--force", is_flag=True, help="Start afresh, keeping a copy of the board that is there.")
@click.option(
    "--sync-only", is_flag=True, help="Only update parts and nets: route nothing, and fill no zone."
)
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
def draft_pcb(force: bool, sync_only: bool, dry_run: bool) -> None:
    """Make or update the board: place, route and pour.

    Parts follow the schematic, and the layout constraints in layout.intent.json are obeyed. On a board that
    is there already, placement, outline, zones and tracks are kept. With no schematic it only routes and
    pours.

    The board is written even if connections stay open or DRC finds an error; the exit status is then 1.
    """
    from copperhead.operations.board.quick_draft import draft_pcb_unless_done

    project = common.open_current_project()
    with show_progress() as progress:
        answer = draft_pcb_unless_done(
            project, force=force, sync_only=sync_only, dry_run=dry_run, progress=progress
        )
    common.show(answer.data, answer.text, ok=answer.ok)


@click.command()
@click.option("--all", "everything", is_flag=True, help="List every warning, not only the first of a kind.")
@click.option("--junit", metavar="FILE", help="Also write the verdict as JUnit XML.")
@click.option("--sarif", metavar="FILE", help="Also write the findings as SARIF 2.1.0.")
def check(everything: bool, junit: str | None, sarif: str | None) -> None:
    """Run every gate on the design.

    The gates are ERC, rails, drift from the docs, the design checks, simulation, the part numbers, the
    variants, freshness, DRC with schematic parity, the copper's physics, the layout constraints, the budgets
    and the config. A design that fails gets no fab package. Legibility and the score are shown, but never
    change the exit status.
    """
    from pathlib import Path

    from copperhead.gates.stages.outputs import find_package_caution
    from copperhead.operations.ci.writing import check_and_report

    project = common.open_current_project()
    junit_file, sarif_file = (None if name is None else Path(name).expanduser() for name in (junit, sarif))
    report = check_and_report(project, junit=junit_file, sarif=sarif_file)
    if caution := find_package_caution(project, passed=report.ok):
        click.echo(f"Note: {caution}", err=True)
    common.show(report.as_json(), report.as_text(everything), ok=report.ok or report.unequipped)
    if report.unequipped:
        sys.exit(common.WRONG_USE)


verify = click.Command("verify", callback=check.callback, params=[*check.params], help="The same as check.")


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
def sync(dry_run: bool) -> None:
    """Bring BOM.md and PINOUT.md into line with the schematic.

    Prose, rationale and further columns stay. A part that has changed loses its part numbers. The exit
    status is 1 if drift remains that only a person can settle.
    """
    from copperhead.operations.documents.sync import sync_docs

    report = sync_docs(common.open_current_project(), dry_run=dry_run)
    common.show(report.as_json(), report.as_text(), ok=not report.remaining)


@click.command()
def power() -> None:
    """Print the power tree.

    For each mode in the conditions it gives each rail's voltage, what feeds it, its load, the margin and
    the losses, and then the battery's life. It judges nothing: check does.
    """
    from copperhead.project.reports.power import report_power

    report = report_power(common.open_current_project())
    common.show(report.as_json(), report.as_text())


@click.command()
def simulate() -> None:
    """Judge what is stated under "expect", with ngspice.

    Each figure is simulated at both ends of each source's range. A plot of it and its SPICE decks go into
    simulation/. The exit status is 1 if an expectation is missed.
    """
    from copperhead.operations.simulate import simulate

    report = simulate(common.open_current_project())
    common.show(report.as_json(), report.as_text(), ok=report.result.ok)


@click.command()
@click.argument("finding")
@click.argument("more", nargs=-1, metavar="[FINDING]...")
@click.option("--reason", required=True, help="Why the finding does no harm.")
def waive(finding: str, more: tuple[str, ...], reason: str) -> None:
    """Accept findings of check.

    FINDING is the id that check prints in brackets after an error or a design warning. Several get the
    same reason, and if one is unknown, none is waived.

    \b
    Example: copperhead waive rail-1f0c9a3e --reason "Fed through the test pads"
    """
    from copperhead.operations.waive import waive

    waived = waive(common.open_current_project(), [finding, *more], reason)
    ids = [found.id for found in waived]
    lines = [f"Waived {found.kind}: {found.detail}" for found in waived]
    text = "\n".join([*lines, "Commit .copperhead/waivers.json to share the decision."])
    common.show({"ok": True, "id": ids[0], "ids": ids, "reason": reason.strip()}, text)


@click.group(cls=common.Group)
def score() -> None:
    """Rate how well a drawing reads."""


@score.command("schematic")
@click.argument("file", required=False)
def score_schematic(file: str | None) -> None:
    """Print a schematic's score, from 0 to 100, with its breakdown as JSON.

    FILE is the root sheet of any KiCad schematic; the project's own is the default.
    """
    from copperhead.errors import SetupError
    from copperhead.gates.schematic.legibility import assess_legibility

    project = common.open_current_project()
    root = common.resolve_given_path(file) or project.schematic
    if not root.is_file():
        raise SetupError(f"There is no schematic at {root}. Name a .kicad_sch file, or draft one first.")
    click.echo(common.dump_json(assess_legibility(project, root).score.as_json()))
