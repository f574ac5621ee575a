"""Reads a transistor's or a diode's ratings from a catalogue's description, whose figures have no names."""

from __future__ import annotations

import re
from itertools import chain

from copperhead.design.facts.schema import Facts, PartKind
from copperhead.parts.descriptions import Rating, read_ratings, split_words

_KINDS = {
    PartKind.MOSFET: re.compile(r"\bMOSFETs?\b", re.I),
    PartKind.BJT: re.compile(r"\bBJT\b", re.I),
    PartKind.DIODE: re.compile(
        r"Schottky.* Diodes?|Switching Diodes?|Diodes - General|Recovery Rectifier", re.I
    ),
}
_TWO_TYPES = re.compile(r"N.Channel.*P.Channel|P.Channel.*N.Channel|NPN.*PNP|PNP.*NPN", re.I)
_SECOND_CONDITION = re.compile(r"(@[^\s,、]+),[^\s、]+")  # the 8A of 470mΩ@10V,8A is no rating
_LEAST_VOLTS = 8.0  # below it lie thresholds, forward drops and a base's reverse voltage
_LEAST_AMPS = 0.025  # below it lies leakage
_LOGIC_THRESHOLD = 2.5  # V. Up to it, a listed threshold says no more than the usual one that the rules take


def read_discrete(description: str) -> Facts | None:
    """The highest plain voltage is the one that it blocks. Of two currents, the higher is a surge's."""
    kind = next((kind for kind, words in _KINDS.items() if words.search(description)), None)
    if not kind or _TWO_TYPES.search(description):
        return None
    ratings = list(
        chain.from_iterable(map(read_ratings, split_words(_SECOND_CONDITION.sub(r"\1", description))))
    )
    plain = [each for each in ratings if not each.has_condition and not each.is_deviation]
    is_fet = kind is PartKind.MOSFET
    threshold = max((each for each in _pick(ratings, "V") if each < _LEAST_VOLTS), default=0)
    return Facts.model_construct(
        kind=kind,
        volts=max((each for each in _pick(plain, "V") if each >= _LEAST_VOLTS), default=None),
        amps=min((each for each in _pick(plain, "A") if each >= _LEAST_AMPS), default=None),
        ohms=max(_pick(ratings, "Ω"), default=None) if is_fet else None,
        threshold_volts=(threshold / 2, threshold) if is_fet and threshold > _LOGIC_THRESHOLD else None,
    )


def _pick(ratings: list[Rating], unit: str) -> list[float]:
    return [abs(each.amount) for each in ratings if each.unit == unit]
