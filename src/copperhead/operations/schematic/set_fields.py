"""Changes the text of parts' fields on a sheet that a person drew, which needs no intent."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from copperhead.design.analysis.parts.sourcing import normalise_field_name
from copperhead.design.circuit import natural_key
from copperhead.errors import CopperheadError
from copperhead.gates.schematic.footprints import find_footprint_mismatches
from copperhead.gates.schematic.freshness import DraftState, read_draft_status
from copperhead.kicad.markup import escape_text
from copperhead.kicad.schematic.fields import with_fields, with_listed_fields
from copperhead.kicad.schematic.items import PlacedSymbol
from copperhead.kicad.schematic.reader import Sheet
from copperhead.operations.schematic.part_numbers import FieldChange, find_outdated_numbers
from copperhead.project.documents.bom_editing import set_bom_cells
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project
from copperhead.project.storage.files import read_as_saved
from copperhead.words import join_list

MAX_CHARACTERS = 1000

_USE_A_PATCH = "For any other change, give draft_schematic a patch."
_STANDARD = ("Value", "Footprint", "Datasheet", "Description")
# KiCad keeps these as a symbol's name or attributes, and a field so called would only look like them.
_NO_FIELDS = re.compile(r"ref(erence|des)?|ki_.*|lib_?id|symbol|dnp|in_bom|on_board|exclude_from_.*")


def set_fields(project: Project, refs: Sequence[str], fields: Mapping[str, str]) -> list[Path]:
    """Gives each part these fields, on all its units and in BOM.md. Returns the files that changed."""
    if read_draft_status(project).state is DraftState.DRAFTED:
        raise CopperheadError(
            "These sheets are drawn from the intent. Change the part there, with a patch to draft_schematic."
        )
    fields = {name.strip(): text.strip() for name, text in fields.items()}
    with project.lock():
        sheets = kicad_cache.get_sheets(project.schematic)
        units = _units(sheets, refs)
        faults = [*_text_faults(units, fields), *_twin_faults(sheets, units)]
        faults += _footprint_faults(project, units, fields)
        stated = (FieldChange(part.ref, part.properties, _use_existing_names(part, fields)) for part in units)
        faults += find_outdated_numbers(project, stated)
        if faults:
            raise CopperheadError("\n".join(["Nothing was changed.", *dict.fromkeys(faults)]))
        texts = _edit_sheets(project, sheets, refs, fields)
        if project.read_doc("BOM.md"):
            texts[project.doc("BOM.md")] = set_bom_cells(read_as_saved(project.doc("BOM.md")), refs, fields)
        differing = [path for path, text in texts.items() if text != read_as_saved(path)]
        copies = project.plan_backup(path for path in differing if path not in project.written)
        return [path for path in project.write_all({**texts, **copies}) if path not in copies]


def _units(sheets: list[Sheet], refs: Sequence[str]) -> list[PlacedSymbol]:
    units = [part for sheet in sheets for part in sheet.parts if part.ref in refs]
    if unknown := [ref for ref in refs if all(part.ref != ref for part in units)]:
        raise CopperheadError(
            f"The schematic has no part {join_list(unknown)}; list_symbols gives the references. "
            f"{_USE_A_PATCH}"
        )
    if len({(part.ref, part.unit) for part in units}) < len(units):
        raise CopperheadError(
            f"Several parts share a reference among {join_list(refs)}. Annotate the schematic in KiCad first."
        )
    return units


def _use_existing_names(part: PlacedSymbol, fields: Mapping[str, str]) -> dict[str, str]:
    """Under the names that the part has for them already, such as `Part Number` for MPN."""
    names = {normalise_field_name(name): name for name in (*_STANDARD, *part.properties)}
    return {
        name if name in part.properties else names.get(normalise_field_name(name), name): text
        for name, text in fields.items()
    }


def _text_faults(units: list[PlacedSymbol], fields: Mapping[str, str]) -> Iterator[str]:
    for name, text in fields.items():
        has_it = name != "Reference" and all(name in part.properties for part in units)
        if not name or (_NO_FIELDS.fullmatch(name.lower()) and not has_it):
            yield f'"{name}" is no field that can be set. {_USE_A_PATCH}'
        elif re.search(r"[\x00-\x1f]", name + text) or len(name + text) > MAX_CHARACTERS:
            yield f"A field is one line of at most {MAX_CHARACTERS} characters. Shorten {name[:40]!r}."
        elif normalise_field_name(name) in ("value", "footprint") and not text:
            yield f"{name} cannot be empty. Give its new text, or leave it out."


def _twin_faults(sheets: list[Sheet], units: list[PlacedSymbol]) -> Iterator[str]:
    sharing: dict[tuple[Path, int], set[str]] = defaultdict(set)
    for sheet in sheets:
        for index, symbol in enumerate(sheet.symbols):
            sharing[sheet.file.resolve(), index].add(symbol.ref)
    refs = {part.ref for part in units}
    for (file, _), twins in sharing.items():
        if twins & refs and twins - refs:
            yield (
                f"{file.name} is used more than once, so {join_list(sorted(twins, key=natural_key), 40)} "
                "are one symbol and change together. Name them all, if that is what the user wants."
            )


def _footprint_faults(project: Project, units: list[PlacedSymbol], fields: Mapping[str, str]) -> list[str]:
    new = {part.ref: _use_existing_names(part, fields).get("Footprint") for part in units}
    if not any(new.values()):
        return []
    netlist = kicad_cache.get_netlist(project.schematic)
    parts = {
        ref: replace(part, footprint=footprint)
        for ref, part in netlist.parts.items()
        if (footprint := new.get(ref)) and footprint != part.footprint
    }
    found = find_footprint_mismatches(replace(netlist, parts=parts), ProjectLibraries(project))
    return [f"{finding.detail} search_footprints finds one." for finding in found]


def _edit_sheets(
    project: Project, sheets: list[Sheet], refs: Sequence[str], fields: Mapping[str, str]
) -> dict[Path, str]:
    edits: dict[Path, dict[int, dict[str, str]]] = defaultdict(dict)
    for sheet in sheets:
        for index, part in enumerate(sheet.symbols):
            if part.ref in refs:
                edits[project.resolve(sheet.file)][index] = {
                    name: text if text == part.properties.get(name) else escape_text(text)
                    for name, text in _use_existing_names(part, fields).items()
                }
    texts = {path: with_fields(read_as_saved(path), by_symbol) for path, by_symbol in edits.items()}
    root = project.schematic
    standard = {name.title(): escape_text(text) for name, text in fields.items()}
    return texts | {root: with_listed_fields(texts.get(root) or read_as_saved(root), refs, standard)}
