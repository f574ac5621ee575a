"""The terms by which a part is found. They hold only letters and digits, so no text becomes query syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from copperhead.design.facts.specification import Category
from copperhead.parts.columns import Entry
from copperhead.parts.descriptions import get_unit, read_dielectric, read_ratings, split_words
from copperhead.parts.listing import Listing

_PUNCTUATION = re.compile(r"[\W_]+")
_BETWEEN_NAMES = re.compile(r"[\s(),/]+")
_VALUE_UNITS = ("Ω", "F", "H")
_MOST_WORDS = 20


def list_terms(entry: Entry) -> str:
    """Lists the terms of a part, with spaces between."""
    listing, specification = entry.listing, entry.listing.specification
    names = (entry.keywords, listing.manufacturer, specification.package, listing.part_class or "")
    terms = [*map(_index_name, names), _index_name(listing.mpn), listing.lcsc.lower()]
    terms += map(_index_word, split_words(listing.description))
    if specification.category is not Category.OTHER:
        terms += [_index_name(specification.category), specification.dielectric.lower()]
        amount, tolerance = specification.amount, specification.tolerance
        figures = (
            (amount, "value"),
            (amount, get_unit(specification.category)),
            (specification.volts, "V"),
            (specification.watts, "W"),
            (tolerance and tolerance * 100, "%"),
        )
        terms += [_spell(figure, unit) for figure, unit in figures if figure is not None]
    return " ".join(terms)


def build_queries(words: str) -> Iterator[list[str]]:
    """Builds FTS5 queries in rounds. A later round is for when the earlier one finds nothing.

    `10k` is first a part's own value, and then any figure of it. In a round, whole words come first.
    """
    asked = [word for word in split_words(words)[:_MOST_WORDS] if _squeeze(word)]
    for as_value in (True, False) if asked else ():
        yield [
            " AND ".join(_ask(word, as_value=as_value, as_prefix=as_prefix) for word in asked)
            for as_prefix in (False, True)
        ]


def says_all(listing: Listing, words: str) -> bool:
    """Tells whether a part's own text has the plain words. A heading such as TVS/Fuse covers other kinds."""
    part = listing.specification
    names = listing.description, listing.mpn, listing.manufacturer, listing.part_class or ""
    text = _squeeze(" ".join((*names, part.package, part.category, part.dielectric)))
    return all(word.casefold() in text for word in split_words(words) if word.isalpha())


def _ask(word: str, *, as_value: bool, as_prefix: bool) -> str:
    if ratings := read_ratings(word):
        amount, unit = ratings[0][:2]
        if as_value and unit in ("", *_VALUE_UNITS):
            return " AND ".join(f'"{_spell(amount, each)}"' for each in ("value", unit) if each)
        units = [unit] if unit else [*_VALUE_UNITS, "Hz"]
        return "(" + " OR ".join(f'"{_spell(amount, each)}"' for each in units) + ")"
    term = read_dielectric(word).lower() or _squeeze(word)
    if re.fullmatch(r"(0|[1-9][0-9]{0,2})(\.[0-9]+)?", word):
        return f'("{_spell(float(word), "value")}" OR "{term}")'
    return (
        f'"{term}"*'
        if as_prefix and len(term) > 2 and not (term.isdigit() and len(term) < 5)
        else f'"{term}"'
    )


@lru_cache(maxsize=50_000)
def _index_word(word: str) -> str:
    if ratings := read_ratings(word):
        stated = [each for each in ratings if each.unit == "%" or not each.is_deviation]
        return " ".join(_spell(each.amount, each.unit) for each in stated)
    return _index_name(word)


@lru_cache(maxsize=5_000)
def _index_name(text: str) -> str:
    """SOT-89(SOT-89-3) is found by either name, and by each of its pieces."""
    if text.isalnum():
        return text.casefold()
    pieces = _PUNCTUATION.split(text.casefold())
    names = _BETWEEN_NAMES.split(text)
    return " ".join(["".join(pieces), *pieces, *map(_squeeze, names if len(names) > 1 else ())])


def _squeeze(text: str) -> str:
    return _PUNCTUATION.sub("", text.casefold())


@lru_cache(maxsize=5_000)
def _spell(amount: float, unit: str) -> str:
    """The mark keeps a quantity's term apart from every word's."""
    digits = f"{amount:.5e}".replace(".", "").replace("+", "").replace("-", "m")
    return f"§{digits}{'percent' if unit == '%' else unit.lower()}"
