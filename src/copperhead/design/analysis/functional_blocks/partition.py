"""A group's parts, sorted into blocks that can be joined."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from copperhead.design.analysis.analysis import Analysis
from copperhead.design.analysis.parts.devices import Device
from copperhead.design.analysis.parts.roles import Role
from copperhead.design.circuit import natural_key

_LARGE_CHIP = 28  # pins
_SOCKET = 40  # pins
_SMALL_CHIP = 8  # pins: a serial memory has as many, and calls them IO0 to IO3
_ANALOGUE = r"^Amplifier|^Comparator|^Valve|op.?amp|operational|amplifier|comparator|triode|pentode"


@dataclass(eq=False)
class Gathering:
    """The parts that have come together so far."""

    parts: list[Device]
    is_fixed: bool = False  # a large channel or a block's instance, which is drawn like its twins

    @property
    def anchors(self) -> list[Device]:
        return [part for part in self.parts if is_anchor(part)]

    @property
    def chips(self) -> list[Device]:
        return [part for part in self.anchors if not part.is_terminal or is_hub(part)]

    @property
    def lead(self) -> Device:
        """The part that says most of what the block is for."""
        return max(self.parts, key=lambda p: (is_anchor(p), is_hub(p), not p.is_terminal, len(p.pins)))

    @property
    def nets(self) -> list[str]:
        return list(dict.fromkeys(pin.net for part in self.parts for pin in part.pins if pin.net))

    def count(self, *roles: Role) -> int:
        """Counts its parts of some roles."""
        return sum(part.role in roles for part in self.parts)


class Partition:
    def __init__(self, analysis: Analysis, parts: list[Device]) -> None:
        self.analysis, self.parts = analysis, parts
        self.of = {part: Gathering([part]) for part in parts}
        # The rails that each regulator, charger or converter takes, and those that it makes.
        self.stages = {
            each.chip: (each.inputs, each.outputs)
            for each in analysis.supply_chips.values()
            if each.chip in self.of and not is_hub(each.chip)
        }
        for converter in analysis.converters:
            if converter.chip and converter.chip in self.of and not is_hub(converter.chip):
                self.stages[converter.chip] = ((converter.input,), (converter.output,))

    @property
    def blocks(self) -> list[Gathering]:
        return list(dict.fromkeys(self.of.values()))

    def join(self, blocks: Iterable[Gathering]) -> None:
        """Moves the parts of the other blocks into the first."""
        first, *others = dict.fromkeys(self.of[block.parts[0]] for block in blocks)
        for other in others:
            first.parts = sorted(first.parts + other.parts, key=lambda part: natural_key(part.ref))
            first.is_fixed |= other.is_fixed
            self.of.update(dict.fromkeys(other.parts, first))

    def parts_on(self, *nets: str) -> list[Device]:
        """Lists the group's parts on some nets."""
        return list(dict.fromkeys(pin.device for pin in self.analysis.on(*nets) if pin.device in self.of))

    def blocks_on(self, *nets: str) -> list[Gathering]:
        """Lists the blocks on some nets."""
        return list(dict.fromkeys(self.of[part] for part in self.parts_on(*nets)))

    def neighbours(self, block: Gathering) -> list[Gathering]:
        """Lists the other blocks that share a signal with one."""
        return [each for each in self.blocks_on(*self.signals(block)) if each is not block]

    def signals(self, block: Gathering) -> list[str]:
        """Lists a block's nets that are no rails."""
        return [net for net in block.nets if not self.is_rail(net)]

    def rails(self, block: Gathering) -> list[str]:
        """Lists a block's rails, without the grounds."""
        return [net for net in block.nets if self.is_rail(net) and not self.analysis.is_ground(net)]

    def is_rail(self, net: str) -> bool:
        """Tells whether a net is a supply or a ground. One with no name is only a link between its parts."""
        return self.analysis.nets[net].named and self.analysis.nets[net].kind != "signal"

    def is_supply(self, block: Gathering) -> bool:
        """Tells whether a block makes a rail."""
        return block.lead in self.stages


def is_anchor(part: Device) -> bool:
    """Tells whether small parts gather round it: a chip, a display, a relay, a connector or a battery."""
    is_array = part.is_resistor or part.is_capacitor or part.is_protection or part.is_bridge
    is_diode = bool(part.junctions) and not part.is_led
    return part.is_terminal or (part.role is Role.IC and not (is_array or is_lamp(part) or is_diode))


def is_lamp(part: Device) -> bool:
    """Tells whether it is an LED of one or several colours, and no display."""
    is_led = part.is_led or (part.prefix in ("D", "LED") and part.says(r"(?<![A-Z])LED"))
    return is_led and not part.is_powered and not part.says("segment|matrix")


def is_hub(part: Device) -> bool:
    """Tells whether it is a chip, or the socket of a module, that many functions hang on."""
    is_controller = part.is_processor and (len(part.pins) > _SMALL_CHIP or part.says("^MCU"))
    is_socket = part.is_connector and len(part.pins) >= _SOCKET and bool(part.named("[AD]?V(DD|CC).*"))
    return is_controller or is_socket or (part.is_chip and len(part.pins) >= _LARGE_CHIP)


def is_analogue(part: Device) -> bool:
    """Tells whether it is an amplifier, a comparator or a valve."""
    amplifies = part.says(_ANALOGUE) or bool(part.named(r"\+") and part.named("-") and not part.is_bridge)
    return part.role is Role.IC and not is_hub(part) and not part.is_regulator and amplifies
