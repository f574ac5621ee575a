"""Brings the title block into line with the intent's hints, as for a new revision."""

from __future__ import annotations

from copperhead.design.circuit import TitleBlock
from copperhead.kicad.markup import escape_text, unescape_text
from copperhead.kicad.sexpr import Quoted, node
from copperhead.revision.model.document import Document

_ORDER = ("title", "date", "rev", "company", "comment")


def update_title_block(document: Document, wanted: TitleBlock) -> None:
    """Sets what the intent states and the root has otherwise. A child follows if it had the same."""
    root = document.root.top.child("title_block")
    stated = {"title": wanted.title, "date": wanted.date, "rev": wanted.revision, "company": wanted.company}
    for head, text in stated.items():
        was = root.value(head)
        if not text or "${" in was or text == " ".join(unescape_text(was).split()):
            continue
        for page in document.pages:
            block = page.top.child("title_block") or node("title_block")
            if page is document.root or (head != "title" and block.value(head) == was):
                later = _ORDER[_ORDER.index(head) + 1 :]
                page.set_header(block.with_child(node(head, Quoted(escape_text(text))), before=later))
