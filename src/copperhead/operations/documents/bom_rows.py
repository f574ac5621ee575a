"""Corrects the rows of BOM.md by the differences that the drift gate finds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from copperhead.design.analysis.parts.population import (
    is_fitted,
    is_fitting_field,
    read_fitting,
    restate_fitting,
    strip_dnp,
)
from copperhead.design.analysis.parts.ratings import read_ratings
from copperhead.design.analysis.parts.sourcing import NUMBERS, normalise_field_name, read_sourcing
from copperhead.gates.schematic.drift import Difference, index_parts
from copperhead.kicad.netlist import Netlist, NetlistPart
from copperhead.project.documents import docs
from copperhead.project.documents.bom_editing import is_quantity, map_naming_cells
from copperhead.project.documents.docs import BomRow, Cell
from copperhead.project.documents.markdown import Table, escape_cell, strip_markup
from copperhead.project.documents.table_editing import (
    append_rows,
    fill_row,
    join_rows,
    retype_cell,
    split_lines,
)


@dataclass
class BomEdit:
    """BOM.md's text, and what has been done to it."""

    text: str
    changes: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # the parts that are no longer what their row was for
    numbered: list[str] = field(default_factory=list)  # those of them whose row had a part number


def correct_bom(
    text: str,
    rows: Sequence[BomRow],
    netlist: Netlist,
    differences: Sequence[Difference],
    waived: Iterable[Difference],
    groups: Mapping[str, str],
) -> BomEdit:
    """Corrects, splits, removes and adds rows. `groups` gives each part's group, which picks its table."""
    edit, lines, parts = BomEdit(text), split_lines(text), index_parts(netlist)
    refs_at = {row.line: row.refs for row in rows if row.refs}
    found, left = _sort_by_line(differences), _sort_by_line(waived)
    tables = docs.find_tables(text, docs.BOM_COLUMNS)
    for table in tables:
        titles = docs.name_columns(table)
        for row in (row for row in table.rows if row.line in refs_at):
            listed, line = refs_at[row.line], lines[row.line - 1]
            alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
            for ref in _drop_surplus(edit, listed, found[row.line]):
                cells = list(row.typed)
                part = parts.get(ref) or parts.get(ref.upper())
                if part and all(each.ref != ref for each in left[row.line]):
                    own = [each for each in found[row.line] if each.ref == ref]
                    _correct_cells(edit, titles, cells, part, own)
                alike[tuple(cells)].append(ref)
            new = []
            for kept, refs in alike.items():
                contents = dict(enumerate(kept)) | map_naming_cells(titles, kept, listed, refs)
                changed = {index: cell for index, cell in contents.items() if cell != row.typed[index]}
                new.append(fill_row(line, changed))
                if said := _describe_changes(titles, row.typed, changed):
                    edit.changes.append(f"{', '.join(refs)}: {said}")
            lines[row.line - 1] = join_rows(new, line, text)
    edit.added = [each.ref for each in differences if each.aspect == "missing"]
    for ref in edit.added:
        table = _choose_table(tables, refs_at, {other for other in groups if groups[other] == groups[ref]})
        append_rows(lines, table, [_build_cells(docs.name_columns(table), parts[ref])])
        edit.changes.append(f"{ref}: added")
    edit.text = "".join(lines)
    return edit


def _sort_by_line(differences: Iterable[Difference]) -> dict[int, list[Difference]]:
    by_line = defaultdict(list)
    for difference in differences:
        by_line[difference.line].append(difference)
    return by_line


def _drop_surplus(edit: BomEdit, listed: Sequence[str], differences: list[Difference]) -> list[str]:
    backwards = list(reversed(listed))
    for difference in differences:
        if difference.aspect == "surplus":
            backwards.remove(difference.ref)
            edit.changes.append(f"{difference.ref}: removed from line {difference.line}")
    return backwards[::-1]


def _correct_cells(
    edit: BomEdit, titles: list[str], cells: list[str], part: NetlistPart, differences: list[Difference]
) -> None:
    listed = _read_cells(titles, cells)
    wanted = {each.column: each.text for each in differences if each.aspect == "cell"}
    if _is_replaced(listed, wanted, part):
        edit.replaced.append(part.ref)
        edit.numbered += [part.ref] if read_sourcing(listed).numbers else []
        stated = {title: _look_up(title, part) for title in titles}
        wanted |= {title: stated[title] for title in titles if normalise_field_name(title) in NUMBERS}
        for title in titles:
            name = normalise_field_name(title)
            if (name == "rotation" and "Footprint" in wanted) or (
                name in ("manufacturer", "symbol") and stated[title]
            ):
                wanted[title] = stated[title]
    for index, title in enumerate(titles):
        if title in wanted:
            cells[index] = retype_cell(cells[index], wanted[title])
    _mark_fitting(titles, cells, part)


def _is_replaced(listed: Mapping[str, str], wanted: Mapping[str, str], part: NetlistPart) -> bool:
    """A footprint that was left open or given in short, such as 0603, is only being spelled out."""
    name = part.footprint.rpartition(":")[2]
    spelled_out = listed["Footprint"].strip("-–—~") in ("", name, *name.split("_"))
    ours, theirs = read_sourcing(part.fields), read_sourcing(listed)
    numbers = ((getattr(ours, kind).upper(), getattr(theirs, kind).upper()) for kind in NUMBERS)
    renumbered = any(drawn and given and drawn not in given for drawn, given in numbers)
    return renumbered or any(column != "Footprint" or not spelled_out for column in wanted)


def _mark_fitting(titles: list[str], cells: list[str], part: NetlistPart) -> None:
    """A mark goes into a column that is there for it, else into the notes, else into the value."""
    fitted, value = is_fitted(part), titles.index("Value")

    def is_marked() -> bool:
        listed = _read_cells(titles, cells)
        return read_fitting(part.ref, listed["Value"], listed) is False

    if is_marked() != fitted:  # the row agrees
        return
    shown = strip_markup(cells[value])
    if strip_dnp(part.ref, shown) != shown or strip_dnp(part.ref, part.value) != part.value:
        cells[value] = retype_cell(cells[value], part.value)
    for index in sorted(range(len(titles)), key=lambda index: not is_fitting_field(titles[index])):
        if fitted or is_fitting_field(titles[index]) or not is_marked():
            text = strip_markup(cells[index])
            if (new := restate_fitting(titles[index], text, fitted)) == text:
                continue
            typed = restate_fitting(titles[index], cells[index], fitted)  # with its links and emphasis
            cells[index] = typed if strip_markup(typed) == new else escape_cell(new)
    if not fitted and not is_marked():
        cells[value] = retype_cell(cells[value], f"{shown} (DNP)")


def _read_cells(titles: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    return {title: Cell(cell).text for title, cell in zip(titles, cells, strict=True)}


def _describe_changes(titles: Sequence[str], before: Sequence[str], changed: Mapping[int, str]) -> str:
    return ", ".join(
        f'{titles[index]} "{strip_markup(before[index])}" -> "{strip_markup(cell)}"'
        for index, cell in changed.items()
        if titles[index] != "Refdes"
    )


def _choose_table(tables: list[Table], refs_at: Mapping[int, Sequence[str]], group: set[str]) -> Table:
    def count_members(table: Table) -> tuple[int, int]:
        return sum(ref in group for row in table.rows for ref in refs_at.get(row.line, ())), len(table.rows)

    return max(tables, key=count_members)


def _build_cells(titles: list[str], part: NetlistPart) -> list[str]:
    cells = ["1" if is_quantity(title) else escape_cell(_look_up(title, part)) for title in titles]
    _mark_fitting(titles, cells, part)
    return cells


def _look_up(title: str, part: NetlistPart) -> str:
    """What the schematic has for a column, under any of its names."""
    own = {"refdes": part.ref, "value": part.value, "footprint": part.footprint, "symbol": part.lib_id}
    stated = {normalise_field_name(name): text for name, text in part.fields.items() if text} | own
    kinds = {rating.kind for rating in read_ratings({title: "?"})}
    rating = next((each.text for each in read_ratings(part.fields) if each.kind in kinds), "")
    return stated.get(normalise_field_name(title)) or rating or ("UNVERIFIED" if title == "MPN" else "")
