"""Tells when two library ids mean one symbol."""

from __future__ import annotations

import re

from copperhead.design.circuit import OWN_LIBRARY
from copperhead.design.importing.symbols import IMPORTED_LIBRARY
from copperhead.kicad.markup import unescape_text


def is_same_symbol(wanted_id: str, drawn_id: str) -> bool:
    """Compares library ids. A copy that was imported, repaired or edited stands for its original."""
    (wanted_library, _, wanted), (library, _, drawn) = wanted_id.rpartition(":"), drawn_id.rpartition(":")
    if {wanted_library, library}.isdisjoint((OWN_LIBRARY, IMPORTED_LIBRARY, "")):
        return wanted_id == drawn_id
    return not _list_stems(wanted_library, wanted).isdisjoint(_list_stems(library, drawn))


def _list_stems(library: str, name: str) -> set[str]:
    name = re.sub(r"\W", "_", unescape_text(name))
    if library == OWN_LIBRARY:
        name = re.sub(r"(_[0-9a-f]{8})+$", "", name)
    is_numbered = library in (OWN_LIBRARY, IMPORTED_LIBRARY, "")
    return {name, re.sub(r"_\d{1,2}$", "", name)} if is_numbered else {name}
