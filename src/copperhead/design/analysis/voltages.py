"""What a net's name says of its voltage."""

from __future__ import annotations

import math
import re
from functools import cache
from typing import NamedTuple

from copperhead.design.analysis.net_names import is_given


class Level(NamedTuple):
    """The range in which a net's voltage against ground lies."""

    low: float
    high: float

    def is_above(self, other: Level) -> bool:
        """Tells whether all of it lies above all of the other."""
        return self.low > other.high


GROUND = Level(0, 0)
POSITIVE = Level(0.1, math.inf)
NEGATIVE = Level(-math.inf, -0.1)
UNKNOWN = Level(-math.inf, math.inf)

_FIGURE = re.compile(
    r"(?<![\d.,])(\d{1,3})(?:V(\d{1,2})(?!\d)|(?:[.,P](\d{1,2}))?V)"  # 3V3, 3.3V, 3P3V, 5V
    r"|V_?(\d{1,2})[P.](\d{1,2})(?![\dV])"  # V3P3, V3.3
    r"|V(?:CC|DD)[AD]?_?(?:(\d)[P.](\d{1,2})|(1(?=8)|2(?=[58])|3(?=3))(\d))(?![\dV])"  # VCC3.3, VDD33
)
_SIGNAL = re.compile(
    r"(?<![A-Z])(N?EN|ENA|ENABLE|ON|OFF|PG|P?GOOD|PGD|OK|FB|ADJ|SENSE?|SNS|DET(ECT)?|MON|ADC|DIV|CTR?L|SEL"
    r"|FAULT|FLT|GATE|LX|BOOT|BST|SS|COMP|SET|[RT]XD?|SDA|SCL|CLK|SCK|MOSI|MISO|CS|DATA|D?IO|DIN|DOUT|PWM"
    r"|SIG|RST|RESET|INT|IRQ|AC|RTN|RET|RETURN)(?![A-Z])|VAC"
)
_PLUS = re.compile(
    r"\+.+|[ADP]?V_?(CC|DD|AA|PP|BUS|BAT+|SYS|USB|MOT)[AD]?(_[A-Z0-9]+|\d)?|VS?\+|V_?IN\+|BAT+\+"
)
_MINUS = re.compile(r"VEE[AD]?|VS?-|-V(S|SS|CC|DD|EE|AA|DC)?|V_?NEG|VCC-")
_SUPPLY_WORD = re.compile(r"[ADP]?V(CC|DD|EE|BUS|BAT+|SYS|USB|MOT)[AD]?|V|BAT+|USB|SYS|RAW|FUSED|EXT|[AD]")
_SAYS_MINUS = re.compile(r"^-|_-\d|(^|_)V?[NM]\d|NEG|MINUS|VEE|VSS")
_MAY_SAY_MINUS = re.compile(r"-\d|-$|[\d_V][NM]$")  # VCC-5V is written for either sign


def _bare(name: str) -> str:
    """Empty for a name that KiCad made up from a pin's."""
    return name.rpartition("/")[2].upper().replace("\N{MINUS SIGN}", "-") if is_given(name) else ""


def parse_named_volts(name: str) -> float | None:
    """Reads the voltage, without its sign. None for two figures, and for a signal such as 3V3_EN."""
    figures = [[*filter(None, groups), "0"] for groups in _FIGURE.findall(_bare(name))]
    if len(figures) != 1 or _SIGNAL.search(_bare(name)) or re.search("GND|GROUND", _bare(name)):
        return None
    return float(".".join(figures[0][:2])) or None


def is_supply_name(name: str) -> bool:
    """Tells whether a name can only be a supply's, as +5V, VDD33 or VBUS. LED_5V and VIN may be signals."""
    return parse_named_level(name) != UNKNOWN and all(
        _SUPPLY_WORD.fullmatch(word) or _FIGURE.fullmatch(word.rstrip("AD")) or _FIGURE.fullmatch(word)
        for word in _bare(name).strip("+-").split("_")
    )


def is_main_rail_name(name: str) -> bool:
    """Tells a name such as +5V or VCC from that of a filtered or an internal supply, such as ADC_AVDD."""
    return bool(re.match(r"[+-]|\d+(\.\d+)?V|V(CC|DD|EE|SS)$", name, re.IGNORECASE))


def is_negative(name: str) -> bool:
    """Tells whether a rail's name says that it lies below ground."""
    return GROUND.is_above(parse_named_level(name)) or bool(re.match(r"-|VEE|.*_N(EG)?$", _bare(name)))


@cache
def parse_named_level(name: str) -> Level:
    """Reads the range of voltage that a name allows."""
    bare = _bare(name)
    if volts := parse_named_volts(name):
        if _SAYS_MINUS.search(bare):
            return Level(-volts, -volts)
        return Level(-volts if _MAY_SAY_MINUS.search(bare) else volts, volts)
    if _MINUS.fullmatch(bare):
        return NEGATIVE
    doubtful = _SIGNAL.search(bare) or _SAYS_MINUS.search(bare) or re.search(r"_N$|^\+(IN|OUT)", bare)
    return POSITIVE if _PLUS.fullmatch(bare) and not doubtful else UNKNOWN
