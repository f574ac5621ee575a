"""Checks that a part's order numbers are of the part that the schematic asks for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.analysis.parts.sourcing import Sourcing
from copperhead.design.facts.part_numbers import decode_part_number
from copperhead.design.facts.specification import Category, Specification
from copperhead.design.facts.variants import (
    compare_description,
    compare_variant,
    is_of_type,
    is_same_part,
    read_type_name,
)
from copperhead.design.facts.wanted import compare_specifications, specify_part
from copperhead.findings import PARTS, Finding, derive_finding_id
from copperhead.parts.listing import Listing
from copperhead.words import join_and

_NO_PASSIVE = (Role.IC, Role.TRANSISTOR, Role.DIODE, Role.LED, Role.CRYSTAL, Role.CONNECTOR, Role.SWITCH)
_OTHER_KIND = re.compile(
    r"\b(LED|diode|MOSFET|transistor|fuse|crystal|regulator|connector)s?\b", re.IGNORECASE
)
_FIX = "Correct whichever is wrong, or clear the number and run `copperhead parts pick`."


class Offer(NamedTuple):
    """What a number stands for, and who says so."""

    listing: Listing
    source: str


LookUp = Callable[[str], Sequence[Offer]]


@dataclass(frozen=True)
class NumberCheck:
    number: str
    mpn: str  # that it stands for, if that is known
    source: str
    contradictions: tuple[str, ...]
    is_checked: bool


def check_numbers(
    device: Device, given: Sequence[Sourcing], in_lock: LookUp, in_catalogue: LookUp
) -> list[NumberCheck]:
    """Checks each number by the lock, or else by its series, or else by the catalogue."""
    mpns = list({each.mpn.upper(): each.mpn for each in given if each.mpn}.values())
    checks = []
    for number in (*mpns, *dict.fromkeys(each.lcsc for each in given if each.lcsc)):
        own = [Offer(Listing(mpn=number), "its maker's numbering")] if number in mpns else []
        offers = in_lock(number) or (own if decode_part_number(number) else in_catalogue(number)) or own
        found = [check_offer(device, number, offer, is_named=bool(mpns)) for offer in offers]
        # Several makers may use one MPN, each for another package.
        unknown = NumberCheck(number, "", "", (), is_checked=False)
        checks.append(min(found, key=lambda check: len(check.contradictions), default=unknown))
    return checks


def report_numbers(device: Device, checks: Sequence[NumberCheck]) -> Iterator[Finding]:
    """Reports each contradiction once, however many numbers share it."""
    alike: dict[tuple[str, ...], list[NumberCheck]] = defaultdict(list)
    for check in checks:
        if check.contradictions:
            alike[check.contradictions].append(check)
    for contradictions, wrong in alike.items():
        numbers = [check.number for check in wrong]
        detail = (
            f"{device.ref} ({device.value}) would be ordered as {join_and(numbers)}, which is "
            f"{'; '.join(contradictions)} (by {wrong[0].source}). {_FIX}"
        )
        yield _report("wrong-part-number", device, detail, *sorted(map(str.upper, numbers)), device.value)
    if alike:
        return
    # Two MPNs for one part are the drift gate's to report.
    mpns = [check.number for check in checks if check.number == check.mpn]
    for check in checks:
        if mpns and check.mpn and not any(is_same_part(mpn, check.mpn) for mpn in mpns):
            detail = (
                f"{device.ref} has the MPN {mpns[0]}, but its LCSC number {check.number} is {check.mpn} "
                f"(by {check.source}), so the part would depend on the supplier. {_FIX}"
            )
            yield _report("numbers-disagree", device, detail, mpns[0].upper(), check.number)


def _report(kind: str, device: Device, detail: str, *about: str) -> Finding:
    """A waiver lapses once the number, the value or the footprint changes."""
    subject = " ".join([device.ref, device.part.footprint, *about])
    identity = derive_finding_id(PARTS, kind, subject)
    return Finding(kind, detail, id=identity, refs=(device.ref,), marks=(f"{PARTS} {kind}: {subject}",))


def check_offer(device: Device, number: str, offer: Offer, *, is_named: bool) -> NumberCheck:
    """Checks one offer. With `is_named` the part has an MPN, by which a person may choose an equivalent."""
    listing, wanted = offer.listing, specify_part(device)
    offered = _complete(listing.specification, decode_part_number(listing.mpn))
    found = compare_specifications(wanted, offered)
    if wanted.category is not Category.OTHER:
        if wanted.amount is not None and offered.amount is not None:
            found.setdefault("amount", "")
        if offered.category is Category.OTHER and (kind := _OTHER_KIND.search(listing.description)):
            found = {"category": f'listed under "{kind[0]}", and no {wanted.category}'}
    elif offered.category is not Category.OTHER and _is_no_passive(device):
        found = {"category": f"listed as {offered.category}"}
    else:
        found |= compare_variant(device, listing.mpn) | compare_description(device, listing.description)
        if (name := read_type_name(device)) and (listing.lcsc or listing.catalogue) and listing.mpn:
            if is_of_type(name, f"{listing.mpn} {listing.description}"):
                found.setdefault("type", "")
            elif not is_named and not any(found.values()):
                found["type"] = f"{listing.mpn}, not {name}"
    is_mpn = number.upper() != listing.lcsc.upper()
    # That an LCSC number is of the part's MPN is a check of its own.
    is_checked = bool(found) or (not is_mpn and is_named and bool(listing.mpn))
    contradictions = tuple(filter(None, found.values()))
    return NumberCheck(number, number if is_mpn else listing.mpn, offer.source, contradictions, is_checked)


def _is_no_passive(device: Device) -> bool:
    return (
        device.role in _NO_PASSIVE
        and not device.is_resistor
        and not device.is_capacitor
        and device.prefix != "L"
    )


def _complete(listed: Specification, decoded: Specification | None) -> Specification:
    """Fills the gaps in a catalogue's description from the number."""
    known = {name: fact for name, fact in vars(listed).items() if fact not in (None, "", Category.OTHER)}
    return replace(decoded, **known) if decoded else listed
