"""Writes changed data into the text of a JSON file, so that all else keeps its bytes."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

_GAP = re.compile(r"[\s,:\ufeff]*")
_DECODER = json.JSONDecoder()


@dataclass
class _Span:
    value: Any
    lead: int  # where its key starts, if it has one
    start: int
    end: int
    children: list[_Span] = field(default_factory=list)
    key: str = ""


def rewrite_json(text: str, data: object) -> str:
    """`text` is valid JSON. What is new is laid out like its neighbours."""
    root = _scan(text, _skip(text, 0))
    return text[: root.start] + _render(text, root, data) + text[root.end :]


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _scan(text: str, start: int) -> _Span:
    value, end = _DECODER.raw_decode(text, start)
    span, at = _Span(value, start, start, end), _skip(text, start + 1)
    while isinstance(value, dict | list) and at < end - 1:
        lead, key = at, ""
        if isinstance(value, dict):
            key, at = _DECODER.raw_decode(text, at)
        child = _scan(text, _skip(text, at))
        child.lead, child.key = lead, key
        span.children.append(child)
        at = _skip(text, child.end)
    return span


def _render(text: str, like: _Span, value: Any) -> str:
    if _dump(like.value) == _dump(value):
        return text[like.start : like.end]
    old = like.children
    if not old or not value or type(value) is not type(like.value):
        return _dump(value)
    opening, closing = text[like.start : old[0].lead], text[old[-1].end : like.end]
    gaps = [text[one.end : other.lead] for one, other in pairwise(old)]
    usual = min(gaps, key=lambda gap: -gaps.count(gap), default="," + (opening[1:] or " "))
    pieces = []
    for index, item in _pair(like, value):
        model = old[-1 if index is None else index]
        if isinstance(value, list):
            piece = _render(text, model, item)
        elif index is None:
            colon = text[model.lead : model.start].rpartition('"')[2]
            piece = _dump(item) + colon + _dump(value[item])
        else:
            piece = text[model.lead : model.start] + _render(text, model, value[item])
        pieces += [gaps[index - 1] if index else usual, piece]
    return opening + "".join(pieces[1:]) + closing


def _pair(like: _Span, value: Any) -> list[tuple[int | None, Any]]:
    """Each key or item, with the index of the child that it was."""
    if isinstance(value, dict):
        keys = {child.key: index for index, child in enumerate(like.children)}
        return [(keys.get(key), key) for key in value]
    matcher = SequenceMatcher(None, [*map(_dump, like.value)], [*map(_dump, value)], autojunk=False)
    return [
        (first + step if first + step < last else None, item)
        for _, first, last, start, end in matcher.get_opcodes()
        for step, item in enumerate(value[start:end])
    ]


def _dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
