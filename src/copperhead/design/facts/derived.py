"""Gathers the facts that follow from a part's own value, number, description and package."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role, infer_polarity
from copperhead.design.facts.figure import MODEL_WRITTEN
from copperhead.design.facts.from_description import read_description
from copperhead.design.facts.from_order import Locked, list_discrete_facts, list_ordered_facts
from copperhead.design.facts.from_value import read_part_number, read_value
from copperhead.design.facts.schema import Facts, PartKind
from copperhead.design.facts.usual import list_usual_facts
from copperhead.kicad.library.part_numbers import is_in_family, is_part_number


def list_part_numbers(device: Device) -> list[str]:
    """Lists what may be the part's number, best first. People change a value and keep the symbol."""
    said = _list_said_numbers(device)
    name = re.sub(r"_[0-9a-f]{6,}$", "", device.part.symbol.name)
    return [*said, name] if is_symbols_own_part(device) else said


def is_symbols_own_part(device: Device) -> bool:
    """Tells whether the value and the MPN leave the part the one that its symbol describes."""
    name = re.split(r"[-_]", device.part.symbol.name)[0]
    said = _list_said_numbers(device)
    whole = device.part.symbol.name.upper()
    return not said or is_in_family(name, said[0]) or said[0].upper() in whole


def derive_kind(device: Device) -> PartKind | None:
    """Tells what kind of part the symbol stands for."""
    kind: PartKind | None = _guess_kind(device).get("kind")
    return kind


def derive_facts(device: Device, locked: Locked | None) -> Iterator[Facts]:
    """Yields the facts of each source, in their order of rank. With no `locked`, no order gives ratings."""
    guessed = _guess_kind(device)
    said = _list_said_numbers(device)
    # A regulator's value may go on after its number, as in `AMS1117 3.3V`.
    numbers = [*said, device.value] if device.is_regulator else said or list_part_numbers(device)
    spelled = next(filter(None, (read_part_number(device, number) for number in numbers)), {})
    kind = spelled.get("kind") or guessed.get("kind")
    described = read_description(device) if is_symbols_own_part(device) else {}
    if "zener_volts" in spelled:  # some descriptions call a suppressor's breakdown its standoff
        described.pop("standoff_volts", None)
    stated = read_value(device, kind)
    yield from _cite(f"the part number of {device.ref}", spelled)
    yield from _cite(f"the value of {device.ref}", stated)
    if locked is not None:
        yield from list_ordered_facts(device, locked)
        yield from list_discrete_facts(device, kind, locked)
    yield from _cite(f"KiCad's symbol {device.part.symbol.lib_id}", described)
    yield from _cite(f"{MODEL_WRITTEN}: by its symbol", guessed)
    yield from list_usual_facts(device, kind, described | stated | spelled)


def read_number_in(device: Device, text: str) -> str:
    """Reads the part number with which a value or an MPN begins, if it does.

    Diodes and relays also have numbers with lone digits, such as M7, SMAJ5.0A and G5LE-1.
    """
    is_loose = device.role is Role.DIODE or device.is_protection or device.prefix == "K"
    word = next(iter(text.split()), "")
    fits = is_part_number(word) or (is_loose and re.fullmatch(r"(1\.5)?[A-Za-z]+\d[A-Za-z\d.,/-]*", word))
    return word if fits else ""


def _list_said_numbers(device: Device) -> list[str]:
    return [number for text in (device.part.mpn, device.value) if (number := read_number_in(device, text))]


def _cite(source: str, facts: dict[str, Any]) -> Iterator[Facts]:
    if facts:
        yield Facts.model_construct(source=source, **facts)


def _guess_kind(device: Device) -> dict[str, Any]:
    if device.role is Role.TRANSISTOR:
        kind = (
            PartKind.BJT if device.named("B") else None if device.says("JFET|depletion") else PartKind.MOSFET
        )
        return {"kind": kind, "polarity": infer_polarity(device.part) or None}
    if device.is_protection or (device.role is Role.DIODE and device.says("TVS")):
        return {"kind": PartKind.SUPPRESSOR}
    if device.is_led:
        return {"kind": PartKind.LED}
    if device.role is Role.DIODE:
        return {"kind": PartKind.ZENER if device.says("zener") else PartKind.DIODE}
    if device.prefix in ("K", "RL", "RLY"):
        return {"kind": PartKind.RELAY}
    if device.is_linear_regulator:
        return {"kind": PartKind.LINEAR_REGULATOR}
    if device.is_chip and device.named(r"\+") and device.named("-"):
        return {"kind": PartKind.COMPARATOR if device.says("comparator") else PartKind.OP_AMP}
    return {}
