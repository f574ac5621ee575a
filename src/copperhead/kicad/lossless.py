"""Writes an edited tree back into the text that it was parsed from, so an edit changes only its own bytes.

The parser keeps no positions. They are found here, and only inside the lists that have changed.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable

from copperhead.kicad.sexpr import (
    STRING,
    TOKEN,
    Node,
    dump,
    dump_expanded,
    dump_line,
    repair_brackets,
    undo_bracket_repair,
)

_BRACKET = re.compile(rf"[()]|{STRING}", re.DOTALL)
_LAST_LINE = re.compile(r"(\r?\n)?[ \t]*\Z")


def rewrite(
    text: str, original: Node, edited: Node, *, one_line: bool = False, expanded: bool = False
) -> str:
    """Writes `edited` with the whitespace, line endings and spellings of `text`, which parses as `original`.

    A new list is indented like its neighbour. With `one_line` it takes one line, however long. With
    `expanded` it is laid out as KiCad 8 would.
    """
    repaired = repair_brackets(text)
    start, end = repaired.index("("), repaired.rindex(")") + 1
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"

    def spell(item: Node, gap: str) -> str:
        if one_line:
            return dump_line(item)
        return (dump_expanded if expanded else dump)(item, 1).replace(
            "\n\t", gap if "\n" in gap else newline + "\t"
        )

    written = repaired[:start] + _patch(repaired[start:end], original, edited, spell) + repaired[end:]
    return written if repaired == text else undo_bracket_repair(written)


def _patch(text: str, original: Node, edited: Node, spell: Callable[[Node, str], str]) -> str:
    if edited is original or edited == original:
        return text
    pieces, closing = _split(text)
    lists = [index for index, item in enumerate(original) if type(item) is Node]
    atoms = (index for index, item in enumerate(original) if type(item) is not Node)
    partners = _pair_lists(original, edited)
    list_gap = pieces[lists[0]][0] if lists else (closing + "\t" if "\n" in closing else " ")
    written = ["("]
    for position, item in enumerate(edited):
        index = partners.get(position) if type(item) is Node else next(atoms, None)
        gap, source = (" ", "") if index is None else pieces[index]
        if type(item) is not Node:
            if index is None or (type(item), item) != (type(original[index]), original[index]):
                source = dump_line(item)
            if not gap and written[-1][-1] not in '()"' and source[0] != '"':
                gap = " "  # only a list that is gone had kept the two words apart
        elif index is None:
            gap = list_gap[next(_LAST_LINE.finditer(list_gap)).start() :]
            source = spell(item, gap)
        else:
            list_gap, source = gap, _patch(source, original[index], item, spell)
        written.append(gap + source)
    return "".join([*written, closing, ")"])


def _split(text: str) -> tuple[list[tuple[str, str]], str]:
    """Cuts a list's text into its items, each with the whitespace before it, and the closing whitespace."""
    pieces, position = [], 1
    while (token := next(TOKEN.finditer(text, position)))[0] != ")":
        end, depth = token.end(), 0
        for bracket in _BRACKET.finditer(text, token.start()) if token[0] == "(" else ():
            end, depth = bracket.end(), depth + {"(": 1, ")": -1}.get(bracket[0], 0)
            if not depth:
                break
        pieces.append((text[position : token.start()], text[token.start() : end]))
        position = end
    return pieces, text[position : token.start()]


def _pair_lists(original: Node, edited: Node) -> dict[int, int]:
    """Maps the position of each child list of `edited` to that of the one in `original` that it came from."""
    old = {index: item for index, item in enumerate(original) if type(item) is Node}
    new = {index: item for index, item in enumerate(edited) if type(item) is Node}
    keys: list[Callable[[Node], Hashable]] = [id, lambda item: (_identify(item), item.atom(1)), _identify]
    partners: dict[int, int] = {}
    for key in keys:
        if key is not id and [*map(_identify, new.values())] == [*map(_identify, old.values())]:
            return partners | dict(zip(new, old, strict=True))
        waiting = defaultdict(list)
        for index in reversed(old):
            waiting[key(old[index])].append(index)
        for position in list(new):
            if found := waiting.get(key(new[position])):
                partners[position] = found.pop()
                del new[position], old[partners[position]]
    return partners


def _identify(item: Node) -> tuple[str, str]:
    return item.atom(0), item.value("uuid") or item.value("tstamp")
