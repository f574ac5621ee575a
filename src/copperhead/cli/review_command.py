"""The command that writes the review page."""

from __future__ import annotations

import click

from copperhead.cli import common
from copperhead.cli.progress import show_progress


@click.command()
@click.option("--since", metavar="REF", help="Also list and mark what changed since this git commit.")
@click.option("--output", metavar="FILE", help="Where to write. [default: .copperhead/review/review.html]")
def review(since: str | None, output: str | None) -> None:
    """Write one HTML page to review the design from.

    It holds the sheets, both sides of the board, the findings, the score, the parts and what is unverified.
    It opens with no network, so it can be mailed. The exit status is 0 whatever the findings.

    \b
    Example: copperhead review --since HEAD~1 --output review.html
    """
    from pathlib import Path

    from copperhead.review.writing import write_review

    file = Path(output).expanduser() if output else None
    with show_progress() as progress:
        written = write_review(common.open_current_project(), since, file, progress)
    common.show(written.as_json(), written.as_text())
