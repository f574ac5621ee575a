"""`parts pick`: numbers the parts in BOM.md, and locks what the catalogue says of them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from copperhead.design.analysis.parts.sourcing import (
    Sourcing,
    normalise_field_name,
    read_sourcing,
    strip_unverified,
)
from copperhead.design.analysis.parts.values import is_same_value
from copperhead.design.circuit import natural_key
from copperhead.design.facts.wanted import list_contradictions, specify_part
from copperhead.kicad.library.part_numbers import is_part_number
from copperhead.operations.pick_report import Choice, PickReport
from copperhead.parts.catalogue import Catalogue, open_catalogue
from copperhead.parts.hints import suggest_savings
from copperhead.parts.listing import Listing
from copperhead.parts.needs import find_needs
from copperhead.parts.picker import choose_passives, find_listing, is_in_package
from copperhead.parts.verification import Offer, check_offer
from copperhead.project.documents import docs
from copperhead.project.documents.bom_editing import set_bom_cells
from copperhead.project.documents.markdown import escape_cell
from copperhead.project.loading.order import Order, require_circuit
from copperhead.project.project import Project
from copperhead.project.state.parts_lock import LockedPart, plan_parts_lock_write, read_parts_lock


def pick_parts(project: Project, *, dry_run: bool = False) -> PickReport:
    """Chooses for each part that has no number. A number that a person gave is never replaced."""
    catalogue = open_catalogue()
    if dry_run:
        return _Picking(project, catalogue).report(dry_run=True)
    require_circuit(project)  # before the lock leaves files in a folder that is no project
    with project.lock():
        picking = _Picking(project, catalogue)
        written = project.write_all(picking.plan_write())
    return replace(picking.report(), written=tuple(map(project.relative, written)))


class _Picking:
    def __init__(self, project: Project, catalogue: Catalogue | None) -> None:
        self._project, self._catalogue, self._order = project, catalogue, Order(project)
        self._points = self._order.load_points()
        self._devices, self._needs = self._points[0].analysis.device, find_needs(self._points)
        self._has_bom = project.doc("BOM.md").exists()
        rows = docs.read_bom(project) if self._has_bom else []
        self._rows = {ref.upper(): row for row in rows for ref in row.refs}
        self._former = {ref: each for each in read_parts_lock(project) for ref in each.refs}
        self._locked: dict[str, LockedPart] = {}
        self._cells: dict[str, dict[str, str]] = defaultdict(dict)
        self._left: dict[str, str] = {}  # why a part has no number
        self._notes: dict[str, list[str]] = defaultdict(list)
        self._waiting: list[str] = []  # passives to choose for
        bought = [part.ref for part in self._order.purchases.parts if part.ref in self._devices]
        for ref in bought:
            self._settle(ref)
        self._choose_passives()
        # What is left off for now, or cannot be judged, keeps its entry.
        held = (self._devices.keys() - bought) | {ref for ref in self._left if ref not in self._cells}
        self._held = {ref: each for ref, each in self._former.items() if ref in held}

    def plan_write(self) -> dict[Path, str]:
        """Gives BOM.md and the lock, as far as they have anything to hold."""
        changes: dict[Path, str] = {}
        alike: dict[tuple[tuple[str, str], ...], list[str]] = defaultdict(list)
        for ref, cells in self._cells.items():
            alike[tuple(cells.items())].append(ref)
        if alike:
            text = self._project.read_doc("BOM.md") if self._has_bom else None
            text = text or self._start_bom()
            for fields, refs in alike.items():
                text = set_bom_cells(text, refs, dict(fields), add_columns=True)
            changes[self._project.doc("BOM.md")] = text
        entries: dict[LockedPart, list[str]] = defaultdict(list)
        for ref in sorted(locked := self._held | self._locked, key=natural_key):
            entries[replace(locked[ref], refs=())].append(ref)
        if entries or self._former:
            parts = (replace(entry, refs=tuple(refs)) for entry, refs in entries.items())
            changes |= plan_parts_lock_write(self._project, parts)
        return changes

    def report(self, dry_run: bool = False) -> PickReport:
        """Says what was chosen, what was not, and what would be cheaper."""
        listings = {ref: self._locked[ref].listing for ref in sorted(self._locked, key=natural_key)}
        choices = (
            Choice(ref, self._devices[ref].value, listing, self._locked[ref].picked, ref in self._cells)
            for ref, listing in listings.items()
        )
        catalogue = self._catalogue
        return PickReport(
            tuple(choices),
            {ref: self._left[ref] for ref in sorted(self._left, key=natural_key)},
            tuple((ref, note) for ref in sorted(self._notes, key=natural_key) for note in self._notes[ref]),
            tuple(suggest_savings(self._points[0], self._needs, listings, catalogue) if catalogue else ()),
            has_catalogue=bool(catalogue),
            dry_run=dry_run,
        )

    def _settle(self, ref: str) -> None:
        device, former, row = self._devices[ref], self._former.get(ref), self._rows.get(ref.upper())
        own, listed = self._order.symbols[ref].fields, row.fields if row else {}
        if row and ref not in self._order.cells:
            # Only a row that was picked for is known to be the older of the two.
            if not (former and former.picked and _is_row_of(row, former)):
                self._left[ref] = f"{row.place} has another value or footprint; run `copperhead sync`"
                return
            self._cells[ref] = {"Value": device.value, "Footprint": device.part.footprint}
        if former and former.picked:
            numbers, ours = read_sourcing(listed), former.listing
            is_ours = {"MPN": _is_same(numbers.mpn, ours.mpn), "LCSC": _is_same(numbers.lcsc, ours.lcsc)}
            is_intact = all(is_ours.values()) and read_sourcing(own).numbers <= numbers.numbers
            if is_intact and (listing := self._renew_pick(ref, former)):
                self._take(ref, listing, picked=True)
                return
            self._cells[ref] |= {name: "" for name, is_stale in is_ours.items() if is_stale}
            stale = {ours.mpn.upper(), ours.lcsc.upper()}
            listed = {name: text for name, text in listed.items() if text.upper() not in stale}
        given = read_sourcing(own, listed)
        recalled = read_sourcing(
            *({name: strip_unverified(text) for name, text in each.items()} for each in (own, listed))
        )
        if given.numbers:
            self._look_up(ref, given)
        elif self._has_bom and not row:
            self._left[ref] = "BOM.md has no row for it; run `copperhead sync`"
        elif self._is_doubted_by_symbol(ref):
            self._left[ref] = "its symbol's MPN is UNVERIFIED; confirm or clear that field"
        elif recalled.numbers:
            self._confirm(ref, recalled, given)
        elif given.numbered:
            self._left[ref] = given.doubts[0]
        elif ref in self._needs:
            self._waiting.append(ref)
        else:
            self._match_value(ref)

    def _renew_pick(self, ref: str, former: LockedPart) -> Listing | None:
        """The listing as it is today, or None if the part has to be picked again."""
        device, listing, needs = self._devices[ref], former.listing, self._needs.get(ref)
        if not is_same_value(device.value, former.value) or device.part.footprint != former.footprint:
            return None
        if self._catalogue and listing.catalogue:
            listing = find_listing(self._catalogue, device, listing.lcsc or listing.mpn) or listing
        if not needs:
            return listing
        if not listing.catalogue or listing.stock == 0:
            other = choose_passives({ref: needs}, self._catalogue).get(ref)
            if other and other.catalogue and other.stock != 0:
                return None
        return listing if needs.admits(listing) else None

    def _look_up(self, ref: str, given: Sourcing) -> None:
        device, former, number = self._devices[ref], self._former.get(ref), given.lcsc or given.mpn
        listing = self._find(ref, number, given.manufacturer)
        if not listing and former and number and number.upper() in _list_numbers(former.listing):
            listing = former.listing
        if not listing:
            if self._catalogue:
                self._notes[ref].append("no catalogue lists the number, so it has no price")
            return
        faults = [*check_offer(device, number, Offer(listing, ""), is_named=bool(given.mpn)).contradictions]
        if given.mpn and listing.mpn and not _is_same(given.mpn, listing.mpn):
            faults.append(f"{listing.mpn}, not {given.mpn}")
        if faults:
            self._notes[ref].append(f"{number} is {'; '.join(faults)}. Correct the number, or clear it")
        elif ref.upper() in self._rows or not self._has_bom:
            # A cell that is in doubt is the person's to settle.
            if listing.lcsc and not given.lcsc and not given.doubts:
                self._cells[ref]["LCSC"] = listing.lcsc
            if listing.mpn and not given.mpn and not given.doubts and not self._is_doubted_by_symbol(ref):
                self._cells[ref]["MPN"] = listing.mpn
        self._locked[ref] = LockedPart((ref,), device.value, device.part.footprint, listing)

    def _confirm(self, ref: str, recalled: Sourcing, given: Sourcing) -> None:
        """An UNVERIFIED number loses its mark once a catalogue has it in the right package."""
        listing = self._find(ref, recalled.lcsc or recalled.mpn, recalled.manufacturer)
        if listing and recalled.numbers <= {listing.mpn, listing.lcsc} and self._fits(ref, listing):
            self._take(ref, listing, picked=False)
        else:
            self._left[ref] = f"{given.doubts[0]}, and no catalogue confirms it for this part"

    def _match_value(self, ref: str) -> None:
        device = self._devices[ref]
        is_number = is_part_number(device.value) or (device.junctions and any(map(str.isdigit, device.value)))
        listing = self._find(ref, device.value) if is_number else None
        if not listing or not _is_same(listing.mpn, device.value):
            self._follow_twin(ref)
        elif self._fits(ref, listing):
            self._take(ref, listing, picked=True)
        else:
            package = listing.specification.package or "no stated package"
            self._left[ref] = f"{listing.mpn} is listed in {package}, which is not known to fit; give its MPN"

    def _follow_twin(self, ref: str) -> None:
        """A part that is added beside its like gets their number, if they agree and the value says enough."""
        part = self._devices[ref].part
        bought = self._order.purchases.parts
        ratings = next(each.ratings for each in bought if each.ref == ref)
        twins = {
            each.ref: (each.sourcing.mpn, each.sourcing.lcsc)
            for each in bought
            if each.sourcing.numbers
            and each.ratings == ratings
            and (other := self._devices.get(each.ref))
            and (other.part.symbol.name, other.part.value, other.part.footprint)
            == (part.symbol.name, part.value, part.footprint)
        }
        if len(numbers := set(twins.values())) != 1 or part.value in ("", "~", part.symbol.name):
            self._left[ref] = "it is only matched by its MPN, and has none"
            return
        mpn, lcsc = numbers.pop()
        self._cells[ref] |= {name: text for name, text in (("MPN", mpn), ("LCSC", lcsc)) if text}
        self._notes[ref].append(f"numbered as {next(iter(twins))}, of the same symbol, value and footprint")
        self._look_up(ref, read_sourcing(self._cells[ref]))

    def _choose_passives(self) -> None:
        needs = {ref: self._needs[ref] for ref in self._waiting}
        chosen = choose_passives(needs, self._catalogue, [each.listing for each in self._locked.values()])
        for ref, need in needs.items():
            if listing := chosen.get(ref):
                self._take(ref, listing, picked=True)
                self._notes[ref] += need.notes
                if listing.stock == 0:
                    self._notes[ref].append("all that suits it is out of stock")
            else:
                self._left[ref] = need.obstacle or f"no part is known with {need.describe()}"

    def _is_doubted_by_symbol(self, ref: str) -> bool:
        """A mark in the symbol's field would hold back any number in BOM.md."""
        fields = self._order.symbols[ref].fields.items()
        return any(
            normalise_field_name(name) == "mpn" and strip_unverified(text) != text for name, text in fields
        )

    def _find(self, ref: str, number: str, manufacturer: str = "") -> Listing | None:
        if not self._catalogue or not number:
            return None
        return find_listing(self._catalogue, self._devices[ref], number, manufacturer)

    def _fits(self, ref: str, listing: Listing) -> bool:
        if needs := self._needs.get(ref):
            return needs.admits(listing)
        device = self._devices[ref]
        return is_in_package(device, listing) and not list_contradictions(
            specify_part(device), listing.specification
        )

    def _take(self, ref: str, listing: Listing, picked: bool) -> None:
        device, row = self._devices[ref], self._rows.get(ref.upper())
        self._locked[ref] = LockedPart((ref,), device.value, device.part.footprint, listing, picked)
        now = read_sourcing(row.fields if row else {})
        if ref in self._cells or not (_is_same(now.mpn, listing.mpn) and _is_same(now.lcsc, listing.lcsc)):
            self._cells[ref] |= {"MPN": listing.mpn, "LCSC": listing.lcsc}
            if now.manufacturer:
                self._cells[ref]["Manufacturer"] = listing.manufacturer

    def _start_bom(self) -> str:
        lines = ["# Bill of materials", "", docs.BOM_HEADER, "|---|---|---|---|---|"]
        for ref in sorted(self._order.symbols, key=natural_key):
            part = self._order.symbols[ref]
            cells = (ref, part.value, part.footprint, part.fields.get("MPN", ""), "")
            lines.append(f"| {' | '.join(map(escape_cell, cells))} |")
        return "\n".join([*lines, ""])


def _is_row_of(row: docs.BomRow, entry: LockedPart) -> bool:
    return is_same_value(row.value.text, entry.value) and entry.footprint.endswith(row.footprint_id)


def _is_same(first: str, second: str) -> bool:
    """Compares two numbers as BOM.md gives them back, where a remark in brackets is dropped."""
    return read_sourcing({"MPN": first}).mpn.upper() == read_sourcing({"MPN": second}).mpn.upper()


def _list_numbers(listing: Listing) -> set[str]:
    return {listing.mpn.upper(), listing.lcsc.upper()} - {""}
