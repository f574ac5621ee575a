"""`copperhead blocks`: reusable circuits."""

from __future__ import annotations

import click

from copperhead.cli import common


@click.group(cls=common.Group, invoke_without_command=True)
@click.pass_context
def blocks(context: click.Context) -> None:
    """List, show and save reusable circuits.

    With no command, lists the project's blocks and the shipped ones.
    """
    if context.invoked_subcommand is None:
        context.invoke(list_)


@blocks.command("list")
@click.argument("words", nargs=-1)
def list_(words: tuple[str, ...]) -> None:
    """List the blocks, or those that match some words.

    \b
    Example: copperhead blocks list usb
    """
    from copperhead.operations.blocks import list_blocks

    found = list_blocks(common.open_current_project(), " ".join(words))
    common.show(found.as_json(), found.as_text())


@blocks.command()
@click.argument("name", metavar="NAME_OR_FILE")
def show(name: str) -> None:
    """Show a block's ports, parameters and parts.

    \b
    Example: copperhead blocks show ldo
    """
    from copperhead.operations.blocks import show_block

    found = show_block(common.open_current_project(), name)
    common.show(found.as_json(), found.as_text())


@blocks.command()
@click.argument("group")
@click.option("--output", metavar="FILE", help="Where to write. [default: blocks/GROUP.block.json]")
@click.option("--force", is_flag=True, help="Replace a block that is there already.")
def save(group: str, output: str | None, force: bool) -> None:
    """Save a group as a block, with its layout.

    The nets that leave the group become its ports. Symbols and footprints that KiCad does not ship are
    saved beside it.

    \b
    Example: copperhead blocks save "Buck converter" --output ../blocks/buck.block.json
    """
    from pathlib import Path

    from copperhead.operations.save_block import save_block

    file = Path(output).expanduser() if output else None
    saved = save_block(common.open_current_project(), group, file, force=force)
    common.show(saved.as_json(), saved.as_text())
