"""`copperhead parts`: catalogues, and the choice of real parts."""

from datetime import datetime

import click

from copperhead.cli import common


@click.group(cls=common.Group)
def parts() -> None:
    """Load a catalogue, find and pick real parts, and price them."""


@parts.command()
@click.option("--from", "origin", metavar="FILE_OR_URL", help="A catalogue, or your own stock list.")
@click.option("--full", is_flag=True, help="Download all of JLCPCB's parts in stock, about 1 GB.")
@click.option(
    "--date",
    "day",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="The date of its data. [default: by the file]",
)
def update(origin: str | None, full: bool, day: datetime | None) -> None:
    """Load a catalogue of parts into your cache.

    Without --from it downloads JLCPCB's basic and preferred parts. Loading from the same place again replaces
    that catalogue, and a failure leaves it as it was.

    \b
    Example: copperhead parts update --from my-stock.csv
    """
    from copperhead.cli.progress import show_bar
    from copperhead.operations import catalogues

    if origin is not None and full:
        raise click.UsageError("--full chooses what to download, and so does --from. Give one of them.")
    if origin is None:
        origin = catalogues.find_default_address(full=full)
    elif "://" not in origin:
        origin = str(common.resolve_given_path(origin))
    with show_bar() as advance:
        report = catalogues.update_catalogue(origin, advance, day.date() if day else None)
    common.show(report.as_json(), report.as_text())


@parts.command()
@click.option("--remove", metavar="NAME", help="Remove the catalogue with this name or origin.")
def catalogues(remove: str | None) -> None:
    """List the loaded catalogues, or remove one."""
    from copperhead.operations.catalogues import list_catalogues, remove_catalogue

    report = list_catalogues() if remove is None else remove_catalogue(remove)
    common.show(report.as_json(), report.as_text())


@parts.command()
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=10,
    show_default=True,
    metavar="N",
    help="Show at most N.",
)
def search(words: tuple[str, ...], limit: int) -> None:
    """Find parts by words, an MPN or an LCSC number.

    Your own stock comes first, then basic, preferred and extended parts.

    \b
    Example: copperhead parts search 10uF 25V 0805
    """
    from copperhead.operations.part_search import search_parts

    found = search_parts(common.open_current_project(), " ".join(words), limit)
    common.show(found.as_json(), found.as_text())


@parts.command()
@click.option("--dry-run", is_flag=True, help="Report the choices and write nothing.")
def pick(dry_run: bool) -> None:
    """Choose a real part for each one that has no number.

    It keeps the value and the package, and meets the ratings that the circuit needs. The numbers go into
    BOM.md, and their facts and prices into parts.lock.json. It names each part that it leaves, and says what
    would be cheaper.
    """
    from copperhead.operations.pick_parts import pick_parts

    report = pick_parts(common.open_current_project(), dry_run=dry_run)
    common.show(report.as_json(), report.as_text())


@parts.command()
@click.option(
    "--boards",
    type=click.IntRange(1, 1_000_000),
    default=5,
    show_default=True,
    help="How many are assembled.",
)
def cost(boards: int) -> None:
    """Price the parts in parts.lock.json.

    It counts price breaks, minimum quantities, attrition and JLCPCB's fee for each extended part, and names
    short stock and the parts that have no price.
    """
    from copperhead.project.reports.cost import price_parts

    report = price_parts(common.open_current_project(), boards)
    common.show(report.as_json(), report.as_text())
