"""The title and revision that a draft writes where the intent states none.

The folder's name is never used: it differs from one checkout to the next, and the sheets must not.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from copperhead.design.analysis.analysis import analyse
from copperhead.design.circuit import Circuit
from copperhead.errors import CopperheadError
from copperhead.project.documents.markdown import parse_sections
from copperhead.project.project import DEFAULT_SCHEMATIC, Project
from copperhead.project.state.records import locate_brief
from copperhead.project.storage import files

_FIRST_REVISION = "A"
_LONGEST = 48  # characters that the title block holds
_AFTER_CHIP = "{} board"
_PLAIN = "Circuit diagram"
_KIND = (
    r"(?:(?:product|project|design|hardware|technical|system) )?"
    r"(?:spec|specifications?|requirements|brief|subsystems|architecture|budgets|overview)"
)
_DOCUMENT_WORDS = re.compile(rf"^{_KIND}(?:$|\s*[:–—-]\s+| (?:of|for) )|[\s:–—-]+{_KIND}$", re.IGNORECASE)


def fill_title_block(project: Project, circuit: Circuit) -> Circuit:
    """Names the circuit as the project does, or else after its main chip, and gives it a revision."""
    block = circuit.title_block
    title = block.title or _find_name(project) or _name_after_chip(circuit) or _PLAIN
    return replace(
        circuit, title_block=replace(block, title=title, revision=block.revision or _FIRST_REVISION)
    )


def drop_defaults(project: Project, shown: Mapping[str, Any], intent: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves out of the sheets' hints what a draft of the intent's data would write unasked."""
    chips = (_AFTER_CHIP.format(part.get("value")) for part in intent.get("parts", ()))
    defaults = {
        "title": [_find_name(project), project.schematic.stem, _PLAIN, *chips],
        "revision": [_FIRST_REVISION],
    }
    stated = intent.get("hints", {})
    return {key: text for key, text in shown.items() if stated.get(key) or text not in defaults.get(key, ())}


def _find_name(project: Project) -> str:
    names = (_DOCUMENT_WORDS.sub("", " ".join(heading.split())) for heading in _read_headings(project))
    own_stem = "" if project.schematic.name == DEFAULT_SCHEMATIC else project.schematic.stem
    return next(filter(_is_usable, names), own_stem)


def _read_headings(project: Project) -> Iterator[str]:
    """A document's title is its first heading, if no other is of that rank."""
    for locate in (lambda each: each.doc("SPEC.md"), locate_brief):
        with contextlib.suppress(CopperheadError):  # the stages name a document that cannot be read
            if (path := locate(project)).is_file():
                sections = parse_sections(files.read_text(path, files.MAX_DOC_BYTES))[1:]
                if sections and sections[0].level == 1 and all(each.level > 1 for each in sections[1:]):
                    yield sections[0].title


def _name_after_chip(circuit: Circuit) -> str:
    """The main chip is the only one, or the one processor if no chip is larger."""
    chips = sorted(
        (each for each in analyse(circuit).devices if each.is_chip), key=lambda each: -len(each.pins)
    )
    processors = [chip for chip in chips if chip.is_processor]
    is_main = len(chips) == 1 or (len(chips) > 1 and processors == chips[:1])
    return (
        name if is_main and chips[0].value and _is_usable(name := _AFTER_CHIP.format(chips[0].value)) else ""
    )


def _is_usable(name: str) -> bool:
    return 0 < len(name) <= _LONGEST and name.isprintable() and "${" not in name
