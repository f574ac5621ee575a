"""Compares BOM.md and PINOUT.md with the circuit that KiCad reads from the schematic.

Values are compared as quantities. An MPN or a rating is compared only where both sides state one.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from copperhead.design.analysis.parts.population import is_fitted, read_fitting, strip_dnp
from copperhead.design.analysis.parts.ratings import MAIN_RATINGS, read_ratings
from copperhead.design.analysis.parts.values import is_same_value
from copperhead.design.circuit import natural_key
from copperhead.errors import FormatError
from copperhead.findings import Finding
from copperhead.gates.acceptance.waivers import apply_acceptances
from copperhead.gates.result import GateResult, run_gate
from copperhead.kicad.netlist import Netlist, NetlistNet, NetlistPart, NetlistPin
from copperhead.project.documents import docs
from copperhead.project.documents.docs import BomRow, Cell, PinoutRow
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project

SYNC = "If the schematic is right, `copperhead sync` (the sync_docs tool) corrects BOM.md and PINOUT.md."

_UNCONNECTED = re.compile(r"[-–—]*|\(?(n[./]?c\.?|no[- ]connect|not connected|unconnected)\)?", re.IGNORECASE)


class Difference(NamedTuple):
    """One place where a document and the schematic disagree."""

    aspect: Literal["unnamed", "surplus", "missing", "cell", "fitting", "pin", "net"]
    detail: str
    line: int = 0
    ref: str = ""  # as the document spells it
    column: str = ""  # of a cell, with the text that the schematic has for it
    text: str = ""


def judge_drift(project: Project) -> GateResult:
    """Fails on each difference between the docs and the schematic."""

    def judge() -> list[Finding]:
        netlist = kicad_cache.get_netlist(project.schematic)
        return apply_acceptances(project, find_mismatches(project, netlist), "drift")

    return replace(run_gate("drift", judge), advice=SYNC)


def find_mismatches(
    project: Project, netlist: Netlist, texts: Mapping[str, str] | None = None
) -> list[Finding]:
    """Compares BOM.md and PINOUT.md, or the `texts` given under those names, with a netlist."""
    found: list[Finding] = []
    texts = texts or {}
    comparisons: tuple[tuple[str, Callable[[], Iterable[Difference]]], ...] = (
        ("bom", lambda: compare_bom(docs.read_bom(project, texts.get("BOM.md")), netlist)),
        ("pinout", lambda: compare_pinout(docs.read_pinout(project, texts.get("PINOUT.md")), netlist)),
    )
    for kind, compare in comparisons:
        try:
            found += [Finding(kind, difference.detail) for difference in compare()]
        except FormatError as error:
            found.append(Finding(kind, str(error)))
    return found


def _has_value(row: BomRow, part: NetlistPart) -> bool:
    """Tells whether a row gives the part's value. Either may carry a DNP mark, which is compared apart."""
    value = strip_dnp(part.ref, part.value)
    return any(is_same_value(strip_dnp(part.ref, reading), value) for reading in row.value.readings)


def compare_bom(rows: Iterable[BomRow], netlist: Netlist) -> Iterator[Difference]:
    """Compares the rows of BOM.md with a netlist."""
    parts = index_parts(netlist)
    places: dict[str, str] = {}
    for row in rows:
        if not row.refs:
            yield Difference("unnamed", f"{row.place} names no part. Fill in its Refdes, or remove the row.")
        for ref in row.refs:
            part = parts.get(ref) or parts.get(ref.upper())
            if part is None:
                detail = f"{row.place} lists {ref}, which the schematic does not have."
                yield Difference("surplus", detail, row.line, ref)
            elif part.ref in places:
                yield Difference(
                    "surplus", f"{row.place} lists {ref} again, after {places[part.ref]}.", row.line, ref
                )
            else:
                places[part.ref] = row.place
                yield from (each._replace(line=row.line, ref=ref) for each in _part_differences(row, part))
    for ref in sorted(netlist.parts.keys() - places.keys(), key=natural_key):
        part = netlist.parts[ref]
        detail = f"BOM.md has no row for {ref} ({part.value}, {part.footprint or 'no footprint'})."
        yield Difference("missing", detail, ref=ref)


def index_parts(netlist: Netlist) -> dict[str, NetlistPart]:
    """Maps each reference, also in capitals, to its part."""
    return {ref.upper(): part for ref, part in netlist.parts.items()} | netlist.parts


def _part_differences(row: BomRow, part: NetlistPart) -> Iterator[Difference]:
    def differ(what: str, column: str, listed: str, drawn: str) -> Difference:
        detail = f'{row.place} gives {part.ref} the {what} "{listed}"; the schematic has "{drawn}".'
        return Difference("cell", detail, column=column, text=drawn)

    if not _has_value(row, part):
        yield differ("value", "Value", row.value.text, part.value)
    if part.footprint not in (row.footprint_id, row.footprint.typed):
        yield differ("footprint", "Footprint", row.footprint.text, part.footprint)
    mpn = part.fields.get("MPN", "")
    if (listed := _order_numbers(row.mpn.text)) and not _order_numbers(mpn) <= listed:
        yield differ("MPN", "MPN", row.mpn.text, mpn)
    fitted, advice = read_fitting(part.ref, row.value.text, row.fields), "Mark it in both or in neither."
    if fitted is False and is_fitted(part):
        yield Difference(
            "fitting", f"{row.place} marks {part.ref} DNP; the schematic has it fitted. {advice}"
        )
    if fitted is None and strip_dnp(part.ref, part.value) != part.value:
        fitted = True  # the row has dropped the mark from the value
    if fitted and not is_fitted(part):
        yield Difference(
            "fitting", f"{row.place} has {part.ref} fitted; the schematic marks it DNP. {advice}"
        )
    drawn = {rating.kind: rating.text for rating in read_ratings(part.fields) if rating.kind in MAIN_RATINGS}
    for kind, name, text in read_ratings(row.fields):
        if not is_same_value(text, drawn.get(kind, text)):
            yield differ(kind, name, text, drawn[kind])


def _order_numbers(text: str) -> set[str]:
    """Leaves out remarks such as UNVERIFIED, which have no digit."""
    return {word for word in re.split(r"[\s(),;:]+", text.upper()) if re.search(r"\d", word)}


def compare_pinout(rows: Iterable[PinoutRow], netlist: Netlist) -> Iterator[Difference]:
    """Compares the rows of PINOUT.md with a netlist."""
    parts, pins_of = index_parts(netlist), index_pins(netlist)
    for row in rows:
        part = parts.get(row.ref) or parts.get(row.ref.upper())
        if part is None:
            detail = (
                f"{row.place} lists {row.ref or 'a pin with no Refdes'}, which the schematic does not have."
            )
            yield Difference("surplus" if row.ref else "unnamed", detail, row.line, row.ref)
        elif not (pins := resolve_pins(row.pin, pins_of[part.ref])):
            detail = f'{row.place} lists pin "{row.pin.text}" of {part.ref}, which has no such pin.'
            yield Difference("pin" if row.pin.text else "unnamed", detail, row.line, row.ref)
        else:
            for detail in _pin_differences(row, pins, netlist):
                yield Difference("net", detail, row.line, row.ref)


def index_pins(netlist: Netlist) -> dict[str, list[NetlistPin]]:
    """Maps each reference to its part's pins."""
    pins_of: dict[str, list[NetlistPin]] = defaultdict(list)
    for net in netlist.nets:
        for pin in net.pins:
            pins_of[pin.ref].append(pin)
    return pins_of


def split_pins(cell: Cell) -> tuple[str, ...]:
    """Spells out a cell's list of pins, without a remark in brackets."""
    return docs.expand_references(re.sub(r"\s\(.*\)$", "", cell.text))


def resolve_pins(cell: Cell, pins: list[NetlistPin]) -> list[NetlistPin]:
    """Finds the pins of a cell that holds a number, a name or a list. Empty if any of them is unknown."""

    def called(word: str) -> list[NetlistPin]:
        numbered = [pin for pin in pins if pin.number.casefold() == word.casefold()]
        return numbered or [pin for pin in pins if word and pin.name.casefold() == word.casefold()]

    if whole := called(cell.text):
        return whole
    each = [called(word) for word in split_pins(cell)]
    return [pin for found in each for pin in found] if all(each) else []


def _pin_differences(row: PinoutRow, pins: list[NetlistPin], netlist: Netlist) -> Iterator[str]:
    for pin in pins:
        net = netlist.net_at[pin.ref, pin.number]
        if not names_net(row.net, net):
            listed = row.net.text
            said = "leaves it unconnected" if _UNCONNECTED.fullmatch(listed) else f'has it on "{listed}"'
            real = "leaves it unconnected" if net.unconnected else f'has it on "{net.local_name}"'
            yield f"{pin}: {row.place} {said}; the schematic {real}."


def names_net(cell: Cell, net: NetlistNet) -> bool:
    """Tells whether a cell is one of the spellings of a net."""
    if any(net.is_named(name) or ("/" in name and net.name.endswith(f"/{name}")) for name in cell.readings):
        return True
    if _UNCONNECTED.fullmatch(cell.text):
        return net.unconnected
    # A draft labels such a net after one of its pins where no wire can join them.
    made_up = net.local_name.startswith(("Net-(", *(f"{pin.ref}_" for pin in net.pins)))
    # KiCad picks the pin that an unlabelled net is named after, and the author may have picked another.
    return made_up and cell.text in net.names_after_pins
