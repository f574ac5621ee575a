"""Fills in the page. Its policy allows its own script and style, and no request of any kind."""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from copperhead.geometry import Box
from copperhead.review.change_marks import mark_changes
from copperhead.review.content import Content
from copperhead.review.findings import build_sections
from copperhead.review.places import Place, ViewIndex
from copperhead.review.views import BACK, View

_FORBIDDEN = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:"
_MOST_PLAIN = 1_000_000  # characters
_MEANINGS = {
    "wired-parts": "Share of small parts' signal pins that a wire joins",
    "label-reliance": "Share of connections within a group that labels make",
    "crossings": "Wire crossings per part",
    "bends": "Wire corners per part",
    "wire-length": "Millimetres of wire per connected pin",
    "alignment": "Share of parts in line with a neighbour",
    "power-direction": "Share of rails pointing up and grounds down",
    "level-text": "Share of texts that are horizontal",
    "page-use": "How well the paper fits the drawing",
    "knots": "Wires per net that wind, make a long detour or go round a chip",
    "congestion": "Share of small parts in a crowded spot",
    "block-size": "Share of parts beyond what one box holds well, or in no box",
    "flow": "Share of wired outputs that drive something to their right",
    "repeats": "Share of like parts that are turned alike and stand in line",
    "support-parts": "Share of parts between two rails that stand with what they serve",
}
_STYLES = ("review.css", "panes.css", "proof.css", "changes.css", "print.css")
_SCRIPTS = ("viewer.js", "review.js", "nets.js", "proof.js", "changes.js", "print.js")


def render_page(content: Content, root: Path, version: str) -> str:
    """Renders the page. `version` says which state of the project this is."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("copperhead.review", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "places": _places_text,
        # The page is made to be mailed, and its readers have no use for the sender's folders.
        "pathless": lambda text: text.replace(f"{root}/", "").replace(f"{root}\\", ""),
    }
    style, script = "".join(map(_asset, _STYLES)), "".join(map(_asset, _SCRIPTS))
    index = ViewIndex(content.views, content.board)
    return templates.get_template("review.html.j2").render(
        content=content,
        version=version,
        index=index,
        sections=build_sections(content.report, index),
        changes=content.comparison and mark_changes(content.comparison, content.views, _pack),
        meanings=_MEANINGS,
        views=[_view_data(view, first=view is content.views[0]) for view in content.views],
        nets=_pack(json.dumps(content.nets)),
        style=style,
        script=script,
        policy=f"{_FORBIDDEN}; style-src '{_hash(style)}'; script-src '{_hash(script)}'",
    )


def _view_data(view: View, *, first: bool) -> dict[str, Any]:
    """The first drawing is not packed, so that it is there once the page has loaded, as a preview needs."""
    is_plain = first and len(view.drawing) < _MOST_PLAIN
    return {
        "kind": view.kind,
        "title": view.title,
        "surface": view.surface,
        "mirrored": view.name == BACK,
        "extent": _round_box(view.extent),
        "parts": [[ref, _round_box(box)] for ref, box in view.parts],
        **({"plain": view.drawing} if is_plain else {"packed": _pack(view.drawing)}),
    }


def _pack(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _places_text(places: list[Place]) -> str:
    return str([[place.view, _round_box(place.box)] for place in places])


def _round_box(box: Box) -> list[float]:
    return [round(float(length), 2) for length in box]


def _asset(name: str) -> str:
    return (files("copperhead.review") / "page" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
