"""Takes a part's ratings from what is ordered for it: the parts lock, or its decoded MPN."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from copperhead.design.analysis.parts.devices import Device
from copperhead.design.facts.figure import MODEL_WRITTEN
from copperhead.design.facts.part_numbers import find_series
from copperhead.design.facts.schema import Facts, PartKind
from copperhead.design.facts.specification import Category, Specification
from copperhead.design.facts.wanted import compare_specifications, specify_part


class LockedRatings(NamedTuple):
    """What the catalogue said of one number."""

    passive: Specification
    discrete: Facts | None = None  # of a transistor or a diode


Locked = Mapping[str, LockedRatings]  # by LCSC number and by MPN, in capitals
NOTHING_LOCKED: Locked = {}


def list_ordered_facts(device: Device, locked: Locked) -> Iterator[Facts]:
    """Yields the lock's ratings, then the MPN's. A number of another value or package says nothing."""
    numbers = filter(None, (device.part.lcsc.upper(), device.part.mpn.upper()))
    offers = [
        (locked[number].passive, f"parts.lock.json for {number}") for number in numbers if number in locked
    ]
    if decoded := find_series(device.part.mpn):
        offers.append((decoded.specification, decoded.source))
    if not offers or (wanted := specify_part(device)).category is Category.OTHER:
        return
    for offered, source in offers:
        wrong = compare_specifications(wanted, offered).keys() & {"category", "amount", "package"}
        if offered.amount is not None and not wrong:
            yield Facts.model_construct(
                source=source,
                volts=offered.volts,
                watts=offered.watts,
                tolerance=offered.tolerance,
                # A capacitor's listed current is its ripple.
                amps=offered.amps if offered.category in (Category.INDUCTOR, Category.BEAD) else None,
            )


def list_discrete_facts(device: Device, kind: PartKind | None, locked: Locked) -> Iterator[Facts]:
    """Yields the lock's ratings of a transistor or a diode. A number of another kind says nothing."""
    number = next(
        (each for each in (device.part.lcsc.upper(), device.part.mpn.upper()) if each in locked), ""
    )
    if not number or not (listed := locked[number].discrete) or listed.kind is not kind:
        return
    source = f"parts.lock.json for {number}"
    yield Facts.model_construct(source=source, volts=listed.volts, amps=listed.amps)
    # A listing has these for one gate drive, and does not say whether they are typical.
    yield Facts.model_construct(
        source=f"{MODEL_WRITTEN}: a reading of {source}",
        ohms=listed.ohms,
        threshold_volts=listed.threshold_volts,
    )
