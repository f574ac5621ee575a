"""Reads and writes the s-expressions that KiCad's files are made of."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from copperhead.errors import FormatError
from copperhead.geometry import Point

MAX_BYTES = 250_000_000
MAX_DEPTH = 100

STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
# A quote that never closes takes the rest, or each escaped quote after it would search to the end again.
TOKEN = re.compile(rf'[()]|{STRING}|[^\s()"]+|".*', re.DOTALL | re.ASCII)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_UNESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}
_ESCAPED = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
_LOST_BRACKET = re.compile(r"(\(curved_edges \w+\))(?=filter_ratio )")
_REPAIRED_BRACKET = re.compile(r"(\(curved_edges \w+\))\( (?=filter_ratio )")
_LINE_WIDTH = 110
_MOST_ATOMS = 100
_LARGEST_NUMBER = 1e12  # far beyond any of KiCad's, and far from an overflow in our geometry


class Quoted(str):
    """An atom in double quotes. A plain `str` is a bare word, such as a keyword or a number."""

    __slots__ = ()


class Node(list[Any]):
    """One parenthesised list: a head word, then atoms and further nodes."""

    __slots__ = ()

    def children(self, head: str) -> list[Node]:
        """Lists the child lists that have this head."""
        return [item for item in self if type(item) is Node and item and item[0] == head]

    def child(self, head: str) -> Node:
        """Finds the first such child, or an empty node, so that look-ups can be chained."""
        for item in self:
            if type(item) is Node and item and item[0] == head:
                return item
        return Node()

    def without(self, *heads: str) -> Node:
        """Copies it without such children or bare words. Like the two below, it shares the rest."""
        rest = (item for item in self[1:] if type(item) is Quoted or _get_head(item) not in heads)
        return Node([*self[:1], *rest])

    def with_child(self, new: Node, before: tuple[str, ...] = ()) -> Node:
        """Puts `new` in place of its namesake, or else ahead of those in `before`, or else last."""
        heads = [_get_head(item) if type(item) is Node else None for item in self]
        if new[0] in heads:
            index = heads.index(new[0])
            return Node([*self[:index], new, *self[index + 1 :]])
        index = next((index for index, head in enumerate(heads) if head in before), len(self))
        return Node([*self[:index], new, *self[index:]])

    def map_children(self, change: Callable[[Node], Node | None]) -> Node:
        """Copies it with each child changed, or left out where `change` gives None."""
        changed = (change(item) if type(item) is Node else item for item in self)
        return Node(item for item in changed if item is not None)

    def atom(self, index: int, default: str = "") -> str:
        """Gives the atom at an index, or `default` if a list or nothing is there."""
        return str(self[index]) if index < len(self) and type(self[index]) is not Node else default

    def number(self, index: int, default: float = 0.0) -> float:
        """Reads the atom at an index as a finite number. Raises FormatError."""
        try:
            found = float(self.atom(index) or default)
        except ValueError:
            found = math.nan
        if not math.isfinite(found):
            raise FormatError(f"({self.atom(0)} ...) has {self[index]!r} where a number belongs")
        if abs(found) > _LARGEST_NUMBER:
            raise FormatError(f"({self.atom(0)} ...) has {found:g}, which is out of range")
        return found

    def value(self, head: str, default: str = "") -> str:
        """Gives the first atom after a child's head."""
        return self.child(head).atom(1, default)

    def point(self, head: str) -> Point:
        """Reads a child's first two numbers."""
        found = self.child(head)
        return found.number(1), found.number(2)

    def flag(self, word: str) -> bool:
        """Reads a bare `hide`, `(hide)` or `(hide yes)`: KiCad has written all three."""
        if found := self.child(word):
            return found.atom(1, "yes") == "yes"
        return any(type(item) is str and item == word for item in self[1:])

    def properties(self) -> dict[str, str]:
        """Gives the text of each field by its name."""
        # KiCad 9 may write the bare word `private` before a field's name.
        fields = (
            [str(atom) for atom in item if type(atom) is not Node] for item in self.children("property")
        )
        return {atoms[-2]: atoms[-1] for atoms in fields if len(atoms) >= 3}


def _get_head(item: Node | str) -> str:
    return item.atom(0) if isinstance(item, Node) else item


def node(*items: Any) -> Node:
    """Builds a node. Numbers and booleans are spelled KiCad's way, and `None` is left out."""
    return Node(item if isinstance(item, str | Node) else _spell(item) for item in items if item is not None)


def _spell(value: float) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = f"{value:.6f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def require_size_limit(path: Path) -> Path:
    """Gives `path`, unless the file is too large to be read."""
    if path.stat().st_size > MAX_BYTES:
        raise FormatError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
    return path


def refuse_oversize(path: Path) -> None:
    """Refuses a file that is too large, for a caller that has no words of its own for that."""
    try:
        require_size_limit(path)
    except FormatError as error:
        raise FormatError(f"{path} cannot be loaded: {error}. Check that it is the right file.") from None


def parse(text: str) -> Node:
    """Parses the one top-level list in `text`. The caller adds the file's name to a FormatError."""
    current = top = Node()
    stack: list[Node] = []
    tokens = TOKEN.findall(repair_brackets(text))
    if tokens and tokens[-1][0] == '"' and not re.fullmatch(STRING, tokens[-1], re.DOTALL):
        raise FormatError("it ends inside a quoted text, as if it had been cut off")
    for token in tokens:
        if token == "(":
            stack.append(current)
            current.append(current := Node())
            if len(stack) > MAX_DEPTH:
                raise FormatError(f"it is nested deeper than the limit of {MAX_DEPTH}")
        elif token == ")":
            if not stack:
                raise FormatError("it has a ')' that closes nothing")
            current = stack.pop()
        elif token[0] == '"':
            current.append(_unquote(token))
        else:
            current.append(token)
    if stack:
        raise FormatError("it ends before its last ')', as if it had been cut off")
    if len(top) != 1 or type(top[0]) is not Node:
        raise FormatError("it is not one parenthesised list")
    return top[0]


def repair_brackets(text: str) -> str:
    """Puts back a bracket that a build of KiCad 9 left out of teardrop settings, and does without."""
    return _LOST_BRACKET.sub(r"\1( ", text)  # KiCad writes no such space, so it marks the repair


def undo_bracket_repair(text: str) -> str:
    """Takes out the brackets that `repair_brackets` put in."""
    return _REPAIRED_BRACKET.sub(r"\1", text)


def _unquote(token: str) -> Quoted:
    if "\\" in token:
        return Quoted(_ESCAPE.sub(lambda match: _UNESCAPED.get(match[1], match[0]), token[1:-1]))
    return Quoted(token[1:-1])


def quote(text: str) -> str:
    """Spells a text as a quoted atom."""
    return f'"{text.translate(_ESCAPED)}"'


class Layout(NamedTuple):
    """Fixed line breaks for a list. Each child list starts a line, unless its head is in `inline`."""

    inline: Collection[str] = ()
    nested: Mapping[str, Layout | None] = {}  # by head; None breaks by width, and any other takes one line


def dump_line(item: Node | str) -> str:
    """Writes a list or an atom on one line."""
    if isinstance(item, Node):
        return f"({' '.join([part if type(part) is str else dump_line(part) for part in item])})"
    return quote(item) if type(item) is Quoted else item


def dump_expanded(item: Node, depth: int = 0) -> str:
    """Writes a list as KiCad 8 and later do: each child list starts a line, but points share one."""
    if not (lists := [part for part in item if type(part) is Node]):
        return dump_line(item)
    indent = "\n" + "\t" * depth
    head = dump_line(Node(item[: item.index(lists[0])]))[:-1]
    rest = [
        dump_expanded(p, depth + 1) if type(p) is Node else dump_line(p) for p in item[item.index(lists[0]) :]
    ]
    lines = [" ".join(rest)] if all(part.atom(0) == "xy" for part in lists) else rest
    return head + "".join(f"{indent}\t{line}" for line in lines) + indent + ")"


def dump(item: Node, depth: int = 0, layout: Layout | None = None) -> str:
    """Writes a list with no final newline. With no layout, one that is too wide has a line for each child."""
    indent = "\n" + "\t" * depth
    if layout:
        parts = []
        for part in item:
            head = _get_head(part)
            gap = f"{indent}\t" if type(part) is Node and head not in layout.inline else " "
            nested = type(part) is Node and head in layout.nested
            parts += [gap, dump(part, depth + 1, layout.nested[head]) if nested else dump_line(part)]
        return f"({''.join(parts[1:])}{indent})"
    parts = [
        dump(part, depth + 1) if type(part) is Node else quote(part) if type(part) is Quoted else part
        for part in item
    ]
    line = " ".join(parts)
    if depth and len(line) <= _LINE_WIDTH and "\n" not in line:
        return f"({line})"
    first = next((index for index, part in enumerate(item) if type(part) is Node), len(item))
    if first > _MOST_ATOMS:  # an embedded picture or model: KiCad refuses a line that long
        first = 1
    return (
        "(" + " ".join(parts[:first]) + "".join(f"{indent}\t{part}" for part in parts[first:]) + indent + ")"
    )
