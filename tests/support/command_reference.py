"""Prints docs/commands.md: `python tests/support/command_reference.py > docs/commands.md`."""

import sys

import click

from copperhead.cli import main

INTRODUCTION = """\
# Commands

`--repo DIR` and `--json` work before or after any command. Under `--json` the standard output is one JSON
object, and an error is `{"ok": false, "error": MESSAGE}`.

This page is made from `--help`: `python tests/support/command_reference.py > docs/commands.md`.
"""


def pages(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    if parent is None or not isinstance(command, click.Group):
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from pages(child, child_name, context)


def reference():
    return "\n".join([INTRODUCTION, *pages(main, "copperhead")])


if __name__ == "__main__":
    sys.stdout.write(reference())
