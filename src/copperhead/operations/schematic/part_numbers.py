"""An order number that outlives its part's value or package gets the old part fitted."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from copperhead.design.analysis.parts.sourcing import NUMBERS, normalise_field_name
from copperhead.design.analysis.parts.values import is_same_value
from copperhead.errors import FormatError
from copperhead.project.documents import docs
from copperhead.project.project import Project
from copperhead.words import join_list


class FieldChange(NamedTuple):
    ref: str
    before: Mapping[str, str]  # all of the part's fields, with Value and Footprint
    stated: Mapping[str, str]


def find_outdated_numbers(project: Project, changes: Iterable[FieldChange]) -> Iterator[str]:
    """Words each new value or footprint that comes without the numbers in the part's fields or BOM row."""
    in_bom: dict[str, dict[str, str]] = {}
    with suppress(FormatError):
        for row in docs.read_bom(project):
            in_bom |= dict.fromkeys(row.refs, row.fields)
    for ref, before, stated in changes:
        value, footprint = before.get("Value", ""), before.get("Footprint", "")
        if stated.get("Footprint", footprint) == footprint and is_same_value(
            stated.get("Value", value), value
        ):
            continue
        unstated = NUMBERS.keys() - map(normalise_field_name, stated)
        numbers = {
            normalise_field_name(name): f'{name} "{text}"'
            for name, text in (*in_bom.get(ref, {}).items(), *before.items())
            if normalise_field_name(name) in unstated and re.search(r"\d", text)
        }
        if numbers:
            yield (
                f"{ref} has {join_list([*numbers.values()])}, which would order the part that it is now. "
                'Set that in the same change: to the new number, to "", or as it is if it still holds.'
            )
