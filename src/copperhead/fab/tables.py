"""What the suppliers' lists have in common: equal parts on one line, quantities, and safe CSV."""

from __future__ import annotations

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from copperhead.design.analysis.parts.ratings import find_conflicts, merge_ratings
from copperhead.design.analysis.parts.roles import Role, get_ref_prefix, infer_role_from_prefix
from copperhead.design.analysis.parts.values import is_same_value, parse_quantity
from copperhead.fab.parts import BomPart

Row = Sequence[str | int | Decimal]

_LABELLED_LIBRARY = re.compile(r"Conn|Switch|Jumper|TerminalBlock|Button_Switch|TestPoint")
_LABELLED_ROLES = (Role.CONNECTOR, Role.SWITCH, Role.TEST_POINT, Role.JUMPER)
_VALUED_LIBRARY = re.compile(r"Device:|Resistor|Potentiometer|Capacitor|Inductor|Fuse|Diode|LED|Package_")
_PART_NUMBER = re.compile(r"\d{4}|(?=[A-Z\d-]{7})(?:[A-Z-]*\d){3}|\b[A-Z]\d+[A-Z]-[A-Z]{2}")
_DRAWING_STYLE = re.compile(r"_(Small|US|Alt|Filled)(?![a-z])")


@dataclass(frozen=True)
class Batch:
    boards: int = 1
    spares: Decimal = Decimal(0)  # per cent

    def count_to_buy(self, per_board: int) -> int:
        """Counts the pieces for all boards and the spares, rounded up."""
        return math.ceil(per_board * self.boards * (100 + self.spares) / 100)


def group_lines(parts: Iterable[BomPart], number: Callable[[BomPart], str]) -> list[list[BomPart]]:
    """Groups the parts that are one purchase: by their number, or else by all that is known of them."""
    lines: list[list[BomPart]] = []
    alike: dict[Hashable, list[list[BomPart]]] = defaultdict(list)
    for part in parts:
        candidates = alike[number(part) or _kind_of(part)]
        line = next((line for line in candidates if _belongs(part, line, bool(number(part)))), None)
        if line is None:
            candidates.append(line := [])
            lines.append(line)
        line.append(part)
    return lines


def _kind_of(part: BomPart) -> Hashable:
    """A thermistor and a resistor may have one value and footprint, so the symbol counts too."""
    symbol = _DRAWING_STYLE.sub("", part.symbol.rpartition(":")[2])
    figure = parse_quantity(part.value)
    value = None if _has_label(part) else (get_ref_prefix(part.ref), figure and figure.amount)
    sourcing = replace(part.sourcing, rotation_offset=None)
    return symbol, part.footprint, value, sourcing, frozenset(rating.kind for rating in part.ratings)


def _belongs(part: BomPart, line: Sequence[BomPart], numbered: bool) -> bool:
    ratings = {rating for each in line for rating in each.ratings}
    if ratings != set(part.ratings) and find_conflicts([*ratings, *part.ratings]):
        return False
    return numbered or _has_label(part) or is_same_value(part.value, line[0].value)


def _has_label(part: BomPart) -> bool:
    """Whether its value only says what it is for, as PROBE 1 on a terminal does."""
    if any(map(_VALUED_LIBRARY.match, (part.symbol, part.footprint))) or _PART_NUMBER.search(part.value):
        return False
    role = infer_role_from_prefix(part.ref)
    by_library = _LABELLED_LIBRARY.match(part.symbol or (part.footprint if role is None else ""))
    return bool(by_library) or role in _LABELLED_ROLES


def join_designators(parts: Iterable[BomPart]) -> str:
    """Joins references, each in full, since an assembler does not read a range such as C1-C16."""
    return ",".join(part.ref for part in parts)


def describe_line(equal: Sequence[BomPart]) -> str:
    """Describes a line by its values, ratings and package."""
    return f"{append_ratings(join_values(equal), equal)} {equal[0].package}".strip()


def join_values(equal: Sequence[BomPart]) -> str:
    """Joins a line's values, since one part may go by several, such as BOOT and RESET for a switch."""
    return " / ".join(dict.fromkeys(part.value for part in equal))


def name_part(equal: Sequence[BomPart]) -> str:
    """Says what a line's part is. Captions that differ do not, so its MPN or package stands for them."""
    if len({part.value for part in equal}) == 1:
        return equal[0].value
    mpn = next((part.sourcing.mpn for part in equal if part.sourcing.mpn), "")
    if all(map(_has_label, equal)):
        return mpn or equal[0].package
    return join_values([part for part in equal if not _has_label(part)])


def append_ratings(text: str, equal: Sequence[BomPart]) -> str:
    """Adds to a text those ratings of a line that it does not state already."""
    ratings = merge_ratings(rating for part in equal for rating in part.ratings)
    return " ".join([text, *(str(rating) for rating in ratings if rating.text not in text.split())])


def format_csv(header: Sequence[str], rows: Iterable[Row]) -> str:
    """Formats CSV that a spreadsheet opens safely."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([header, *(map(_cell, row) for row in rows)])
    # Without a byte-order mark, Excel garbles µ and Ω.
    return out.getvalue() if out.getvalue().isascii() else f"\ufeff{out.getvalue()}"


def strip_quantities(text: str) -> list[dict[str, str]]:
    """Parses a list without its quantities, so that batches of any size compare equal."""
    rows = csv.DictReader(text.removeprefix("\ufeff").splitlines())
    return [{key: cell for key, cell in row.items() if not str(key).startswith("Quantity")} for row in rows]


def _cell(content: str | int | Decimal) -> str:
    if not isinstance(content, str):
        return str(content)
    text = " ".join(content.split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text  # which a spreadsheet would compute
