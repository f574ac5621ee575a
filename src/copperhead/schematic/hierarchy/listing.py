"""Lists of names, made short enough for the room that they have."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from copperhead.design.analysis.interfaces import group_numbered
from copperhead.design.circuit import natural_key
from copperhead.grouping import find_consecutive
from copperhead.kicad.font import measure_text_width
from copperhead.kicad.markup import escape_text

_LEAST_RANGE = 3


def collapse_ranges(names: Iterable[str]) -> dict[str, int]:
    """Turns D0, D1 and D2 into D0..D2. Gives how many names each entry stands for, the largest first."""
    found = dict.fromkeys(names, 1)
    for (stem, tail), numbers in group_numbered(found).items():
        for run in find_consecutive(numbers):
            if len(run) >= _LEAST_RANGE:
                for number in run:
                    del found[f"{stem}{number}{tail}"]
                again = stem if len(stem) <= 2 else ""
                found[f"{stem}{run[0]}..{again}{run[-1]}{tail}"] = len(run)
    return dict(sorted(found.items(), key=lambda entry: (-entry[1], natural_key(entry[0]))))


def format_list(
    entries: Sequence[str] | dict[str, int], width: float, most_lines: int = 1, lead: str = ""
) -> list[str]:
    """Wraps to lines of at most `width` mm, which end with "+12 more" if they cannot hold everything."""
    counts = entries if isinstance(entries, dict) else dict.fromkeys(entries, 1)
    names = list(counts)
    for shown in range(min(len(names), int(width * most_lines / 3) + 1), 0, -1):
        left_out = sum(counts[name] for name in names[shown:])
        words = [f"{name}," for name in names[: shown - 1]] + [names[shown - 1]]
        words[0] = lead + words[0]
        lines = _wrap([*words, f"+{left_out} more"] if left_out else words, width)
        if len(lines) <= most_lines:
            return lines
    if not names:
        return []
    more = f" +{sum(counts.values()) - counts[names[0]]}"
    return [clip_text(lead + names[0], width - _measure_width(more)) + more]


def clip_text(text: str, width: float) -> str:
    """Shortens the text to `width` mm, with an ellipsis."""
    text = " ".join(text.split())
    if _measure_width(text) <= width:
        return text
    text = text[: max(1, int(width * 2))]
    while len(text) > 1 and _measure_width(f"{text}...") > width:
        text = text[:-1]
    return f"{text}..."


def _wrap(words: list[str], width: float) -> list[str]:
    lines: list[str] = []
    for word in (clip_text(word, width) for word in words):
        if lines and _measure_width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _measure_width(text: str) -> float:
    return measure_text_width(escape_text(text))
