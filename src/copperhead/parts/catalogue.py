"""The loaded catalogues: an SQLite file for each in the user's cache, searched as one."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
import struct
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import date
from itertools import islice, starmap
from pathlib import Path
from typing import Any, NamedTuple

from copperhead.design.facts.specification import Category, Specification
from copperhead.errors import FormatError, SetupError
from copperhead.kicad.library.index import find_cache_folder
from copperhead.parts.columns import Entry
from copperhead.parts.listing import Listing, PartClass, PriceBreak
from copperhead.parts.search import build_queries, list_terms, says_all

FOLDER_VARIABLE = "COPPERHEAD_CATALOGUE_DIR"

_VERSION = 2
_LEAST_READ = 400  # matches of a query, since the first may all match by their heading alone
_CLASSES = list(PartClass)
_PRICE = struct.Struct("<qd")
_SCHEMA = f"""
PRAGMA journal_mode = OFF;
PRAGMA temp.journal_mode = OFF;
PRAGMA temp.cache_size = -50000;
PRAGMA cache_size = -50000;
PRAGMA user_version = {_VERSION};
CREATE TABLE about (name, origin, date, parts, is_own);
CREATE TABLE parts (
    mpn COLLATE NOCASE, lcsc COLLATE NOCASE, manufacturer, description, class, stock, prices, minimum,
    attrition, category, amount, package COLLATE NOCASE, tolerance, volts, watts, amps, dielectric
);
CREATE TEMP TABLE unranked (terms);
CREATE TABLE ranks (part);
CREATE VIRTUAL TABLE terms USING fts5(words, content='', detail=none, columnsize=0, tokenize=ascii);
"""
# The terms are stored best part first, so a search stops at its limit however many parts match.
_INDEXES = """
CREATE INDEX by_mpn ON parts (mpn);
CREATE INDEX by_lcsc ON parts (lcsc);
CREATE INDEX by_value ON parts (category, package, amount);
INSERT INTO ranks SELECT rowid FROM parts ORDER BY stock IS 0, class, stock DESC, rowid;
INSERT INTO terms (rowid, words)
    SELECT ranks.rowid, terms FROM ranks JOIN unranked ON unranked.rowid = part ORDER BY ranks.rowid;
"""
_MATCHING = (
    "rowid IN (SELECT part FROM ranks WHERE rowid IN (SELECT rowid FROM terms WHERE terms MATCH ? LIMIT ?))"
)


class Source(NamedTuple):
    """One loaded catalogue."""

    name: str
    origin: str  # the file or address that it was loaded from
    date: str  # of its data
    parts: int
    is_own: bool
    file: Path


class Catalogue:
    """Own stock comes first. Of a part that several suppliers' catalogues list, the newest listing counts."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources

    def find(self, number: str) -> list[Listing]:
        """Finds the parts with an LCSC number or an MPN, in any letter case."""
        number = number.strip()
        return self._gather("lcsc = ?1 OR mpn = ?1", number) if number else []

    def list_passives(self, category: Category, amount: float | None, package: str) -> list[Listing]:
        """Lists the parts of a kind and package that have a value, or all of them if it is None."""
        if amount is None:
            return self._gather("category = ? AND package = ?", category, package)
        span = (amount * (1 - 1e-6), amount * (1 + 1e-6))
        return self._gather(
            "category = ? AND package = ? AND amount BETWEEN ? AND ?", category, package, *span
        )

    def search(self, words: str, limit: int) -> list[Listing]:
        """Finds the parts that match every word: a whole part number first, then by class and stock.

        Those that match only by the heading that they are listed under come last.
        """
        found = self.find(words)
        if found and found[0].lcsc == words.strip().upper():
            return found[:limit]
        for queries in build_queries(words):
            most = max(2 * limit, _LEAST_READ)
            matches = (listing for query in queries for listing in self._gather(_MATCHING, query, most))
            found += sorted(
                matches, key=lambda it: (it.part_class is not PartClass.OWN, not says_all(it, words))
            )
            if found:
                break
        return list(dict.fromkeys(found))[:limit]

    def _gather(self, condition: str, *values: object) -> list[Listing]:
        found: list[Listing] = []
        suppliers = [source for source in self.sources if not source.is_own]
        for source in self.sources:
            listings = _select(source, condition, *values)
            if source.is_own:
                found += [self._describe(listing) for listing in listings]
                continue
            numbers = json.dumps([listing.lcsc for listing in listings])
            newer = {
                listing.lcsc
                for other in suppliers[: suppliers.index(source)]
                for listing in _select(other, "lcsc IN (SELECT value FROM json_each(?))", numbers)
            }
            found += [listing for listing in listings if listing.lcsc not in newer]
        found += self._list_owned(found)
        return sorted(dict.fromkeys(found), key=_rank)

    def _list_owned(self, listings: Sequence[Listing]) -> list[Listing]:
        """Own stock that is listed by its number alone is found through the supplier's listing."""
        own = [source for source in self.sources if source.is_own]
        if not own:
            return []
        numbers = json.dumps([number for each in listings for number in (each.lcsc, each.mpn) if number])
        among = "IN (SELECT value FROM json_each(?1))"
        condition = f"(amount IS NULL OR package = '') AND (lcsc {among} OR lcsc = '' AND mpn {among})"
        owned = [self._describe(each) for source in own for each in _select(source, condition, numbers)]
        wanted = {each.specification for each in listings}
        return [each for each in owned if each.specification in wanted]

    def _describe(self, own: Listing) -> Listing:
        """Fills in what a stock list leaves out, from a supplier's listing of the same part."""
        column, number = ("lcsc", own.lcsc) if own.lcsc else ("mpn", own.mpn)
        for source in self.sources:
            if not source.is_own and (listed := _select(source, f"{column} = ?", number)):
                said, known = own.specification, listed[0].specification
                is_vague = said.amount in (None, known.amount) and (said.amount is None or not said.package)
                return replace(
                    own,
                    mpn=own.mpn or listed[0].mpn,
                    manufacturer=own.manufacturer or listed[0].manufacturer,
                    description=own.description or listed[0].description,
                    specification=known if is_vague else said,
                )
        return own


def open_catalogue() -> Catalogue | None:
    """Opens all that is loaded, or gives None if nothing is."""
    sources = list_sources()
    return Catalogue(sources) if sources else None


def list_sources() -> list[Source]:
    """Lists the loaded catalogues: own stock, then the newest. A file that cannot be read is passed over."""
    sources = []
    for file in sorted(_find_folder().glob("*.sqlite3")):
        with suppress(sqlite3.DatabaseError), _connect(file) as database:
            if database.execute("PRAGMA user_version").fetchone() == (_VERSION,):
                for name, origin, day, parts, is_own in database.execute("SELECT * FROM about"):
                    sources.append(Source(name, origin, day, parts, bool(is_own), file))
    return sorted(sources, key=lambda source: (source.is_own, source.date), reverse=True)


def make_scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Makes a temporary folder on the disk that holds the catalogues."""
    _find_folder().mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(prefix="loading-", dir=_find_folder())


def store_catalogue(
    entries: Iterable[Entry], name: str, origin: str, saved: date, stated: date | None = None
) -> Source:
    """Stores a catalogue in place of the last one from its origin, or on any failure changes nothing.

    Its date is the `stated` one, or the latest that an entry has, or the day on which its file was `saved`.
    """
    file = _find_folder() / f"{hashlib.sha256(os.fsencode(origin)).hexdigest()[:16]}.sqlite3"
    with make_scratch_folder() as scratch:
        draft = Path(scratch, "draft")
        try:
            with closing(sqlite3.connect(draft)) as database:
                database.executescript(_SCHEMA)
                count, day, is_own = _insert(database, iter(entries))
                source = Source(name, origin, str(stated or day or saved), count, is_own, file)
                database.execute("INSERT INTO about VALUES (?, ?, ?, ?, ?)", source[:5])
                database.executescript(_INDEXES)
        except sqlite3.OperationalError as error:
            raise SetupError(
                f"It cannot be stored in {file.parent} ({error}). Check the disk's space."
            ) from None
        draft.replace(file)
    return source


def _insert(database: sqlite3.Connection, entries: Iterator[Entry]) -> tuple[int, str, bool]:
    count, day, is_own, today = 0, "", False, date.today().isoformat()
    while batch := list(islice(entries, 1000)):
        rows = [_to_row(entry.listing) for entry in batch]
        database.executemany(f"INSERT INTO parts VALUES ({', '.join('?' * len(rows[0]))})", rows)
        database.executemany("INSERT INTO unranked VALUES (?)", [(list_terms(entry),) for entry in batch])
        count += len(batch)
        day = max([day, *(entry.listing.date for entry in batch if entry.listing.date <= today)])
        is_own = batch[0].listing.part_class is PartClass.OWN
    if not count:
        raise FormatError("It lists no part with an MPN or an LCSC number. Check that it is the right file.")
    return count, day, is_own


def _find_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or find_cache_folder() / "catalogues")


def _connect(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True))


def _select(source: Source, condition: str, *values: object) -> list[Listing]:
    try:
        with _connect(source.file) as database:
            rows = database.execute(f"SELECT * FROM parts WHERE {condition}", values).fetchall()
    except sqlite3.DatabaseError as error:
        raise SetupError(
            f"The stored catalogue {source.name} is damaged ({error}). Load it again with `copperhead parts "
            f"update --from {source.origin}`."
        ) from None
    return [_from_row(row, source) for row in rows]


def _rank(listing: Listing) -> tuple[bool, int, int, str, str]:
    place = _CLASSES.index(listing.part_class or PartClass.EXTENDED)
    return (listing.stock == 0 and place > 0, place, -(listing.stock or 0), listing.lcsc, listing.mpn)


def _to_row(listing: Listing) -> tuple[object, ...]:
    part = listing.specification
    return (
        *(listing.mpn, listing.lcsc, listing.manufacturer, listing.description),
        _CLASSES.index(listing.part_class or PartClass.EXTENDED),
        *(listing.stock, b"".join(starmap(_PRICE.pack, listing.prices)), listing.minimum, listing.attrition),
        *(part.category.value, part.amount, part.package, part.tolerance),
        *(part.volts, part.watts, part.amps, part.dielectric),
    )


def _from_row(row: Sequence[Any], source: Source) -> Listing:
    mpn, lcsc, manufacturer, description, place, stock, prices, minimum, attrition, category, *figures = row
    return Listing(
        mpn=mpn,
        lcsc=lcsc,
        manufacturer=manufacturer,
        description=description,
        specification=Specification(Category(category), *figures),
        part_class=_CLASSES[place],
        stock=stock,
        prices=tuple(starmap(PriceBreak, _PRICE.iter_unpack(prices))),
        minimum=minimum,
        attrition=attrition,
        catalogue=source.name,
        date=source.date,
    )
