"""Moves a page that is full to larger paper."""

from __future__ import annotations

from copperhead.kicad.schematic.reader import PAPERS
from copperhead.kicad.sexpr import Quoted, node
from copperhead.revision.model.document import Document, RevisionRefusedError
from copperhead.revision.model.page import Page

_SERIES = (("A5", "A4", "A3", "A2", "A1", "A0"), ("A", "USLetter", "USLegal", "B", "USLedger", "C", "D", "E"))
_GROWTH = 1.4
MAX_SIDE = 3000  # mm; KiCad takes little more


def enlarge(document: Document, page: Page, what: str) -> None:
    """Takes the next paper of the page's series, for `what` has no room. The drawing stays where it is."""
    if not (paper := _take_next_paper(page)):
        raise RevisionRefusedError(
            f"{page.file.name} has no room for {what} on any paper. Use another sheet."
        )
    document.warn("larger-page", f"{page.file.name} had no room for {what}, so its paper is now {paper}.")


def _take_next_paper(page: Page) -> str | None:
    paper, (width, height) = page.top.child("paper"), page.size
    is_portrait = paper.flag("portrait")
    series = next((names for names in _SERIES if paper.atom(1, "A4") in names), ())
    sizes = {name: PAPERS[name][::-1] if is_portrait else PAPERS[name] for name in series}
    if name := next((name for name, (w, h) in sizes.items() if w > width and h > height), None):
        page.size = sizes[name][0], sizes[name][1]
        page.set_header(node("paper", Quoted(name), "portrait" if is_portrait else None))
        return name
    if max(page.size) * _GROWTH > MAX_SIDE:
        return None
    page.size = round(width * _GROWTH), round(height * _GROWTH)
    page.set_header(node("paper", Quoted("User"), *page.size))
    return f"{page.size[0]} by {page.size[1]} mm"
