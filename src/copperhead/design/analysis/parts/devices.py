"""A part with the net on each of its pins, and what its symbol and value say that it is."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from copperhead.design.analysis.parts.population import is_fitted
from copperhead.design.analysis.parts.roles import Role, get_ref_prefix, infer_role, is_processor
from copperhead.design.analysis.parts.values import parse_farads, parse_ohms
from copperhead.design.circuit import Circuit, Endpoint, Part

LOGIC_OUTPUTS = ("output", "bidirectional", "tri_state", "open_emitter")
SWITCH_PIN = re.compile(r"(V?SW|LX|PH|PHASE|L)_?[A-D]?\d?")
_SUPPLY_PIN = re.compile(r"([ADP]|IO|[ADP]_)?V(CC|DD)\w*|V\+|\+VS|VS\+?|VIO|VM")
_RETURN_PIN = re.compile(r"[ADPS]?(GND|VSS)\w*|VEE|VS?-|-VS")
_MODULE = (
    r"module|breakout|shield|(?<!on.)\bboard\b|dev.?(kit|board)|arduino|^(Display_|Converter_[AD]CDC|RF_G)"
)
_PROTECTION = (
    r"\bESD\b.*(protect|suppress|diode|array)|\bTVS\b|transient.voltage|USBLC|SRV05|PRTR5|TPD\dE"
    r"|SM[ABCD]J\d|\b(P[46]|1\.5)KE\d"
)
_LOGIC = r"^(74x|4xxx)|(?<![A-Z0-9])(SN|MC|CD|MM)?74[A-Z]{1,5}\d|\b(CD|HEF)4\d{3}"
_NO_CHIPS = ("C", "D", "LED", "K", "RLY", "T", "TR")
_LINK_OHMS = 1
# By symbol, each anode and cathode as KiCad draws them.
_DIODE_PAIRS = {
    "BAV99": [("1", "3"), ("3", "2")],
    "BAT54A": [("3", "1"), ("3", "2")],
    "BAT54C": [("1", "3"), ("2", "3")],
}


@dataclass(frozen=True, eq=False)
class DevicePin:
    device: Device
    number: str
    name: str  # in capitals, with no overbar or subscript
    type: str
    net: str  # empty if it is open

    def __str__(self) -> str:
        return f"{self.device.ref}.{self.number}" + (f" ({self.name})" if self.name else "")

    @property
    def is_supply(self) -> bool:
        """A chip's positive supply. Many libraries leave pins untyped, so the name decides."""
        if self.name == "VS" and self.device.named("VB.*|HO"):  # a gate driver's switching node
            return False
        takes = self.type in ("power_in", "passive", "unspecified", "input")
        return self.device.is_chip and takes and bool(_SUPPLY_PIN.fullmatch(self.name))

    @property
    def is_logic(self) -> bool:
        """A chip's input or output, as its symbol types it."""
        return self.device.role is Role.IC and self.type in (*LOGIC_OUTPUTS, "input", "open_collector")

    @property
    def is_switch(self) -> bool:
        """A switching regulator's switch pin."""
        return self.device.is_chip and bool(SWITCH_PIN.fullmatch(self.name))

    @property
    def needs_decoupling(self) -> bool:
        """A chip's supply, or a regulator's input or output, that wants a capacitor beside it."""
        chip = self.device
        if (
            not chip.is_chip
            or chip.is_module
            or "UNUSED" in self.name
            or chip.says(r"^Simulation|^Valve|^Relay")
        ):
            return False
        if chip.is_regulator and self.name in ("VO", "VOUT", "OUT"):
            return chip.says(r"\bLDO|drop.?out|1117") and not chip.says(r"cap(acitor)?.?(free|less)")
        if chip.is_regulator and self.name in ("VI", "VIN", "IN", "PVIN"):
            return True
        return self.is_supply or (self.name in ("V-", "VEE", "VS-") and self.type == "power_in")

    @property
    def is_return(self) -> bool:
        return self.device.is_chip and bool(_RETURN_PIN.fullmatch(self.name))


class Device:
    def __init__(self, part: Part, circuit: Circuit) -> None:
        self.part, self.ref, self.value = part, part.ref, part.value
        self.role, self.prefix, self.is_fitted = infer_role(part), get_ref_prefix(part.ref), is_fitted(part)
        nets = {pin.number: circuit.net_at.get(Endpoint(part.ref, pin.number)) for pin in part.symbol.pins}
        self.pins = [
            DevicePin(self, pin.number, _plain(pin.name), pin.type, net.name if (net := nets[number]) else "")
            for number, pin in {pin.number: pin for pin in part.symbol.pins}.items()
        ]
        self.is_powered = any(pin.type == "power_in" for pin in self.pins)
        about = part.symbol.properties
        self.description = part.symbol.description
        self._words = f"{part.symbol.lib_id} {part.value} {self.description} {about.get('ki_keywords', '')}"

    def says(self, pattern: str) -> bool:
        """Tells whether the library id, the value, the description or a keyword matches."""
        return bool(re.search(pattern, self._words, re.IGNORECASE))

    def named(self, pattern: str) -> list[DevicePin]:
        """Lists the pins whose whole name matches."""
        matches = re.compile(pattern).fullmatch
        return [pin for pin in self.pins if matches(pin.name)]

    @cached_property
    def is_resistor(self) -> bool:
        """One resistor, or a network of them."""
        return self.role is Role.RESISTOR or self.prefix in ("R", "RN", "RA", "RP", "RR", "RM")

    @cached_property
    def ohms(self) -> float | None:
        return parse_ohms(self.value) if self.is_resistor else None

    @cached_property
    def is_capacitor(self) -> bool:
        """One capacitor, a feed-through or an array."""
        return self.role is Role.CAPACITOR or self.prefix == "C"

    @cached_property
    def farads(self) -> float | None:
        return parse_farads(self.value) if self.is_capacitor else None

    @cached_property
    def is_ferrite(self) -> bool:
        return self.role is Role.INDUCTOR and (self.prefix != "L" or self.says("ferrite"))

    @cached_property
    def is_load(self) -> bool:
        """A motor, a speaker, a buzzer or a lamp."""
        return not self.is_powered and (self.prefix in ("M", "LS", "BZ", "LA") or self.says("^Motor:"))

    @cached_property
    def is_terminal(self) -> bool:
        """Power can enter or leave the board here."""
        return self.is_connector or self.role is Role.BATTERY

    @cached_property
    def is_processor(self) -> bool:
        return self.is_chip and is_processor(self.part.symbol.lib_id, (pin.name for pin in self.pins))

    @cached_property
    def is_connector(self) -> bool:
        return self.role is Role.CONNECTOR or (self.role is not Role.TEST_POINT and self.says("^Conn"))

    @cached_property
    def is_protection(self) -> bool:
        has_logic = any(pin.type in ("input", "output", "bidirectional") for pin in self.pins)
        return self.says("^Power_Protection:(?!TPD\\dS|TCPP)") or (self.says(_PROTECTION) and not has_logic)

    @cached_property
    def is_chip(self) -> bool:
        """An addressable LED is one too."""
        passive = self.is_resistor or self.is_connector or self.is_protection or bool(self.junctions)
        return self.role is Role.IC and not passive and (self.is_powered or self.prefix not in _NO_CHIPS)

    @cached_property
    def is_module(self) -> bool:
        if not self.is_chip or self.part.footprint.startswith("Package_"):
            return False
        by_footprint = re.search("module|arduino", self.part.footprint, re.IGNORECASE)
        return self.says(_MODULE) or bool(by_footprint) or self.prefix in ("A", "MOD")

    @cached_property
    def is_logic(self) -> bool:
        return self.is_chip and self.says(_LOGIC)

    @cached_property
    def is_regulator(self) -> bool:
        if not self.is_chip or self.says(
            "^MCU_|^CPU|^Interface|^RF|^Sensor|^Battery|^Driver|microcontroller"
        ):
            return False
        by_pins = len(self.pins) <= 8 and self.named("VI|VIN") and self.named("VO|VOUT")
        return self.says(r"regulator|\bLDO\b|^Converter_DCDC|\b(LM?|MC|UA|KA)?7[89][LM]?\d\d") or bool(
            by_pins
        )

    @cached_property
    def is_linear_regulator(self) -> bool:
        switches = any(pin.is_switch for pin in self.pins) or self.named("BOO?S?T|BS") or self.is_module
        return (
            self.is_regulator
            and not switches
            and not self.says("switch|buck|boost|step.?(up|down)|DC.DC|pump")
        )

    @cached_property
    def is_led(self) -> bool:
        by_words = self.says(r"(?<![A-Z])(IR|RGB)?LED|7.?segment")
        return self.role is Role.LED or (by_words and self.role is Role.IC and bool(self.junctions))

    @cached_property
    def is_bridge(self) -> bool:
        """A bridge rectifier."""
        return len(self.pins) == 4 and bool(self.named(r"\+") and self.named("-")) and self.says("bridge")

    @cached_property
    def is_link(self) -> bool:
        """As good as a wire for direct current."""
        wire_like = self.role in (Role.FUSE, Role.JUMPER, Role.INDUCTOR)
        return wire_like or (self.ohms is not None and self.ohms <= _LINK_OHMS)

    @cached_property
    def junctions(self) -> list[tuple[DevicePin, DevicePin]]:
        """The anode and cathode of each diode in it. A two-way suppressor has two anodes, and so none."""
        if self.is_connector or self.is_powered:
            return []
        if self.says("thyristor|_SCR|DIAC|Shockley"):  # these block until they are fired
            return []
        if self.says("7.?segment"):
            segments = list({pin.name: pin for pin in self.named(r"[A-G]|DP\w?")}.values())
            highs, lows = ({pin.name: pin for pin in self.named(rf"{name}\d?")} for name in ("CA", "CC"))
            return [*product(highs.values(), segments), *product(segments, lows.values())]
        if self.role not in (Role.DIODE, Role.LED) and self.prefix not in ("D", "LED", "LD"):
            return []
        if pair := self._find_diode_pair():
            return pair
        plus, minus = (r"|\+", "|C|-") if len(self.pins) == 2 else ("", "")  # a bridge's + is no anode
        anodes, cathodes = self.named(rf"[RGBW]?A\d?|ANODE{plus}"), self.named(rf"[RGBW]?K\d?|CATHODE{minus}")
        if len(anodes) == 1 or len(cathodes) == 1:
            return [(anode, cathode) for anode in anodes for cathode in cathodes]
        return [
            (a, k) for a in anodes for k in cathodes if a.name != "A" and a.name.replace("A", "K") == k.name
        ]

    def _find_diode_pair(self) -> list[tuple[DevicePin, DevicePin]]:
        """Two diodes in series, and the pairs whose pins KiCad leaves unnamed or names wrongly."""
        pins = {pin.number: pin for pin in self.pins}
        if pins.keys() != {"1", "2", "3"}:
            return []
        if (middle := self.named("COM(MON)?")) and self.named("A") and self.named("K"):
            return [(self.named("A")[0], middle[0]), (middle[0], self.named("K")[0])]
        found = (pairs for name, pairs in _DIODE_PAIRS.items() if re.match(name, self.part.symbol.name))
        return [(pins[anode], pins[cathode]) for anode, cathode in next(found, ())]

    @cached_property
    def poles(self) -> tuple[DevicePin, DevicePin] | None:
        """Plus and minus of a battery or a polarised capacitor, whose pin 1 is plus if no name says so."""
        if self.role not in (Role.CAPACITOR, Role.BATTERY) or len(self.pins) != 2:
            return None
        if (plus := self.named(r"\+")) or self.says(r"(?<![A-Z-])polari[sz]ed|:CP(?![A-Z])|:CAPAPOL"):
            first = (plus or sorted(self.pins, key=lambda pin: pin.number))[0]
            return first, self.across(first)[0]
        return None

    def across(self, pin: DevicePin) -> list[DevicePin]:
        """Lists where a current that enters at `pin` can leave."""
        others = [other for other in self.pins if other is not pin]
        if self.role is Role.TRANSISTOR:
            channel = self.named("[CEDS]")
            return [other for other in channel if other.name != pin.name] if pin in channel else []
        if self.is_protection:  # a line may run through the part, between two pins of one name
            return [other for other in others if pin.name and other.name == pin.name]
        if element := re.fullmatch(r"(R\d+)\.[12]", pin.name):
            return [other for other in others if other.name.startswith(f"{element[1]}.")]
        if self.is_resistor and (common := self.named("COM(MON)?")) and pin not in common:
            return common
        return others


def _plain(name: str) -> str:
    return re.sub(r"[~_^]\{|[{}~]", "", name).upper()
