"""Finds footprints that a board could not be built from: missing ones, and ones that lack a pin's pad."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from copperhead.design.circuit import natural_key
from copperhead.findings import Finding
from copperhead.gates.result import GateResult, run_gate
from copperhead.kicad.library.libraries import Libraries
from copperhead.kicad.library.search import find_similar_footprints
from copperhead.kicad.netlist import Netlist
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project
from copperhead.words import join_list


def judge_footprints(project: Project) -> GateResult:
    """Checks the footprints of the project's schematic."""
    root = project.schematic
    return run_gate(
        "footprints",
        lambda: find_footprint_mismatches(kicad_cache.get_netlist(root), ProjectLibraries(project)),
    )


def find_footprint_mismatches(netlist: Netlist, libraries: Libraries) -> Iterator[Finding]:
    """Finds the parts whose footprint is missing, or lacks a pad for one of their pins."""
    needed: dict[str, set[str]] = defaultdict(set)
    for net in netlist.nets:
        for pin in net.pins:
            # Stock symbols list such pins for pads that some of their packages leave out.
            if pin.type != "no_connect":
                needed[pin.ref].add(pin.number)
    alike: dict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
    for ref in sorted(netlist.parts, key=natural_key):
        if (part := netlist.parts[ref]).on_board:
            footprint = libraries.footprint(part.footprint)
            lacking = needed[ref] - footprint.pad_numbers if footprint else set()
            if footprint is None or lacking:
                alike[part.footprint, frozenset(lacking)].append(ref)
    for (fp_id, pins), refs in alike.items():
        if pins:
            yield Finding(
                "missing-pad",
                f"{join_list(refs)}: {fp_id} has no pad for pin {join_list(sorted(pins, key=natural_key))}. "
                "Choose a footprint whose pads are numbered like the symbol's pins.",
            )
        else:
            yield Finding(
                "missing-footprint", f"{join_list(refs)}: {explain_missing_footprint(fp_id, libraries)}"
            )


def explain_missing_footprint(fp_id: str, libraries: Libraries) -> str:
    """Says why no footprint has this id, and names the nearest that exist."""
    if not fp_id:
        return "no footprint is given."
    if ".pretty:" in fp_id and libraries.footprint(plain := fp_id.replace(".pretty:", ":")):
        return f"write {plain}, without .pretty."
    if ":" in fp_id:
        reason = f"no library has the footprint {fp_id}."
    else:
        reason = f'"{fp_id}" is no footprint id, which has the form Library:Name.'
    nearest = find_similar_footprints(libraries, fp_id)
    return f"{reason} Nearest: {join_list(nearest)}." if nearest else reason
