"""Tells when two library ids mean one symbol."""

from __future__ import annotations

import re

from copperhead.design.circuit import OWN_LIBRARY
from copperhead.design.importing.symbols import IMPORTED_LIBRARY
from copperhead.kicad.markup import unescape_text

_COPIES = (OWN_LIBRARY, IMPORTED_LIBRARY, "")


def is_same_symbol(wanted_id: str, drawn_id: str) -> bool:
    """Compares library ids. A copy that was imported, repaired or edited stands for its original."""
    (wanted_library, _, wanted), (library, _, drawn) = wanted_id.rpartition(":"), drawn_id.rpartition(":")
    if {wanted_library, library}.isdisjoint(_COPIES):
        return wanted_id == drawn_id
    ours, theirs = _list_names(wanted_library, wanted), _list_names(library, drawn)
    return ours[0] in theirs or theirs[0] in ours


def _list_names(library: str, name: str) -> list[str]:
    """Gives a symbol's name, then that of the original if it may be a numbered copy."""
    name = re.sub(r"\W", "_", unescape_text(name))
    if library == OWN_LIBRARY:
        name = re.sub(r"(_[0-9a-f]{8})+$", "", name)
    return [name, re.sub(r"_\d{1,2}$", "", name)] if library in _COPIES else [name]
