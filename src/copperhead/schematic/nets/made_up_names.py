"""Names the nets that their author did not, after what they carry: TXD_R says more than R4_2.

Ensures: no name is another net's, in any letter case.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from copperhead.design.analysis.parts.roles import PORT, Role, get_ref_prefix
from copperhead.design.circuit import Circuit, Endpoint, Net, Part
from copperhead.kicad.library.symbols import Pin

_SERIES = (Role.RESISTOR, Role.CAPACITOR, Role.INDUCTOR, Role.FUSE, Role.JUMPER)
_CAPTIONED = (Role.CONNECTOR, Role.SWITCH, Role.POTENTIOMETER, Role.TEST_POINT)
_ONLY_A_NUMBER = re.compile(r"(PIN|P)?_?\d*", re.IGNORECASE)
_ONE_OF_MANY = re.compile(r"\d?[QYIO][A-H]?\d*|\d[A-D]\d*|IO_.*", re.IGNORECASE)
_CAPTION = re.compile(r"(?!CONN|HEADER|JACK|SW|TEST|POT|D[BE]\d)[A-Z]{2}[A-Z0-9 _]{0,10}", re.IGNORECASE)
_AMPLIFIER_INPUTS = {"+": "NONINV", "-": "INV"}  # with + and -, KiCad would take the two for a pair


class _Source(IntEnum):
    """What a name is taken from, the most telling first."""

    NAMED_NET = auto()  # the only one that it continues
    FUNCTION = auto()
    ONE_OF_NAMED_NETS = auto()
    CAPTION = auto()
    FAR_FUNCTION = auto()
    PLAIN_PIN = auto()
    HINT = auto()  # a plain pin one part away, or a named net two away
    NUMBER = auto()


_ONE_PART_ON = {
    _Source.NAMED_NET: _Source.HINT,
    _Source.FUNCTION: _Source.FAR_FUNCTION,
    _Source.CAPTION: _Source.FAR_FUNCTION,
    _Source.PLAIN_PIN: _Source.HINT,
}


class _Offer(NamedTuple):
    source: _Source
    name: str
    longer: str  # for when several nets want the name


class Link(NamedTuple):
    """A part through which a signal goes on."""

    pin: Endpoint  # on this side
    far: Net
    suffix: str


def make_up_names(circuit: Circuit, pins: Mapping[Endpoint, Pin], roles: dict[str, Role]) -> dict[str, str]:
    """Gives a text for each unnamed net."""
    unnamed = [net for net in circuit.nets if not net.named]
    links = {net.name: list(find_links(circuit, net, pins, roles)) for net in unnamed}
    best = {}
    for net in unnamed:
        named = [link for link in links[net.name] if link.far.named]
        source = (
            _Source.NAMED_NET if len({link.far.name for link in named}) == 1 else _Source.ONE_OF_NAMED_NETS
        )
        offers = [_continue(link.far.name, link, source) for link in named]
        offers += (_read_part(circuit.part[end.ref], roles[end.ref], pins[end]) for end in net.pins)
        best[net.name] = min(offers, key=lambda offer: offer.source)
    taken = {net.name.casefold() for net in circuit.nets}
    texts = _take_all(best, taken)
    further = {}
    for name, own in best.items():
        offers = [
            _continue(texts[link.far.name], link, _ONE_PART_ON[far.source])
            for link in links[name]
            if (far := best.get(link.far.name)) and far.source in _ONE_PART_ON
        ]
        if (offer := min([own, *offers], key=lambda offer: offer.source)) is not own:
            further[name] = offer
    return texts | _take_all(further, taken)


def name_after_pins(ends: Sequence[Endpoint], pins: Mapping[Endpoint, Pin], taken: set[str]) -> str:
    """Names a net after the most telling of its own pins, and adds the name to `taken`."""
    return _take(min((_read_pin(end.ref, pins[end]) for end in ends), key=lambda offer: offer.source), taken)


def find_links(
    circuit: Circuit, net: Net, pins: Mapping[Endpoint, Pin], roles: dict[str, Role]
) -> Iterator[Link]:
    """Finds the series parts, jumpers and buffers that join a signal to another."""
    for end in net.pins if net.kind == "signal" else ():
        for pin, suffix in _list_far_pins(circuit.part[end.ref], roles[end.ref], pins[end]):
            far = circuit.net_at.get(Endpoint(end.ref, pin.number))
            if far and far is not net and far.kind == "signal":
                yield Link(end, far, suffix)


def _list_far_pins(part: Part, role: Role, pin: Pin) -> list[tuple[Pin, str]]:
    others = [each for each in part.symbol.unit_pins(pin.unit or 1) if each.number != pin.number]
    if role in _SERIES and len(others) == 1:
        return [(others[0], "JP" if role == Role.JUMPER else get_ref_prefix(part.ref))]
    if role == Role.JUMPER and len(others) == 2:  # the middle pin is the common one
        return [(each, "JP") for each in others if "2" in (pin.number, each.number)]
    if role != Role.IC:
        return []
    others = [each for each in others if each.type not in ("power_in", "no_connect")]
    if len(others) > 1:  # a channel of a transceiver, such as T1IN and T1OUT
        channel = re.fullmatch(r"([A-Z]\d)(IN|OUT)", pin.name)
        others = [each for each in others if channel and re.fullmatch(f"{channel[1]}(IN|OUT)", each.name)]
    suffix = "BUF" if pin.type == "output" else "SRC"
    return [(each, suffix) for each in others if {pin.type, each.type} == {"input", "output"}]


def _continue(name: str, link: Link, source: _Source) -> _Offer:
    stem = name.strip("/").replace("/", "_")
    return _Offer(source, f"{stem}_{link.suffix}", f"{stem}_{_clean(link.pin.ref)}")


def _read_part(part: Part, role: Role, pin: Pin) -> _Offer:
    twins = [each for each in part.symbol.pins if each.name == pin.name and each.unit != pin.unit]
    ref = part.ref + (chr(ord("A") + pin.unit - 1) if twins and 0 < pin.unit <= 26 else "")
    offer = _read_pin(ref, pin)
    if offer.source == _Source.FUNCTION:
        return offer
    if role in _CAPTIONED and _CAPTION.fullmatch(part.value) and part.value not in part.symbol.name:
        name = _clean(f"{part.value.upper().replace(' ', '_')}_{pin.number}")
        return _Offer(_Source.CAPTION, name, _clean(f"{ref}_{name}"))
    is_bare_output = pin.type == "output" and offer.source == _Source.NUMBER
    if role == Role.IC and (word := "OUT" if is_bare_output else _AMPLIFIER_INPUTS.get(pin.name)):
        return _Offer(_Source.PLAIN_PIN, _clean(f"{ref}_{word}"), _clean(f"{ref}_{word}_{pin.number}"))
    return offer._replace(source=_Source.NUMBER) if role in _SERIES else offer


def _read_pin(ref: str, pin: Pin) -> _Offer:
    """The reference stays in the name, since a bare EN or VDD would pass for the author's."""
    word = _clean(pin.name.split("/")[0])
    if _ONLY_A_NUMBER.fullmatch(word) or word == pin.number:
        source, word = _Source.NUMBER, pin.number
    elif len(word) == 1 or _ONE_OF_MANY.fullmatch(word) or PORT.match(word):
        source = _Source.PLAIN_PIN
    else:
        source = _Source.FUNCTION
    return _Offer(source, _clean(f"{ref}_{word}"), _clean(f"{ref}_{word}_{pin.number}"))


def _clean(text: str) -> str:
    return re.sub(r"[^\w+-]", "", text)


def _take_all(offers: dict[str, _Offer], taken: set[str]) -> dict[str, str]:
    wanted = Counter(offer.name.casefold() for offer in offers.values())
    taken.update(name for name, count in wanted.items() if count > 1)
    return {net: _take(offer, taken) for net, offer in offers.items()}


def _take(offer: _Offer, taken: set[str]) -> str:
    name, count = offer.longer if offer.name.casefold() in taken else offer.name, 1
    while name.casefold() in taken:
        count += 1
        name = f"{offer.longer}_{count}"
    taken.add(name.casefold())
    return name
