"""The command line. Commands import what they need when they run, so that `--help` starts at once."""

import gc
import os

import click

from copperhead.cli import (
    adoption_commands,
    change_command,
    design_commands,
    export_commands,
    library_commands,
    mcp_command,
    parts_commands,
    pipeline_commands,
)
from copperhead.cli.block_commands import blocks
from copperhead.cli.common import Program
from copperhead.cli.render_command import render
from copperhead.cli.review_command import review
from copperhead.cli.rotation_command import rotation


@click.group("copperhead", cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="copperhead-eda", prog_name="copperhead")
def main() -> None:
    """From a product brief to a verified KiCad design.

    Exit status: 0 done, 1 the design falls short, 2 wrong usage or a missing prerequisite.
    """
    # numpy is used for grids, never for linear algebra, and its idle threads only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A KiCad file is read into millions of small lists, which the collector would search again and again.
    gc.set_threshold(100_000)
    from copperhead.cli.signals import trap_signals

    click.get_current_context().with_resource(trap_signals())


parts_commands.parts.add_command(rotation)
for _command in (
    pipeline_commands.create,
    pipeline_commands.status,
    pipeline_commands.demo,
    change_command.do,
    change_command.edit,
    adoption_commands.init,
    adoption_commands.import_,
    design_commands.draft,
    design_commands.check,
    design_commands.verify,
    design_commands.sync,
    design_commands.power,
    design_commands.simulate,
    design_commands.waive,
    design_commands.score,
    parts_commands.parts,
    blocks,
    export_commands.export,
    review,
    render,
    mcp_command.mcp,
    library_commands.search,
    library_commands.pins,
    library_commands.doctor,
):
    main.add_command(_command)
